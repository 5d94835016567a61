//! The one way to the robot's firmware, and so the one place of the safety rules.
//!
//! - A run of moves is sent only if every one of them keeps within the [`Limits`].
//! - Whatever ends a run early stops the robot and lifts the stylus, and no move is taken after that.

use super::link::Link;
use super::{Protocol, RigError, RobotSettings, ebb, grbl};
use crate::camera::Xy;
use crate::camera::plane::depth_within;
use crate::interrupt;

/// Asked all through a move whether to go on.
pub type Watch<'a> = &'a dyn Fn() -> Result<(), RigError>;

/// A place of the stylus.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Spot {
    pub at: Xy,
    pub depth: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    /// In a straight line, at up to so many mm a second.
    To(Spot, f64),
    /// For so many seconds.
    Wait(f64),
}

impl Move {
    /// As fast as the robot can.
    pub fn to(at: Xy, depth: f64) -> Self {
        Self::To(Spot { at, depth }, f64::INFINITY)
    }
}

/// An axis's top speed in mm a second, and its acceleration.
#[derive(Debug, Clone, Copy)]
pub struct Axis {
    pub speed: f64,
    pub acceleration: f64,
}

impl Axis {
    /// The seconds that it takes to cover `distance` from rest.
    pub fn time(&self, distance: f64) -> f64 {
        match distance < self.speed.powi(2) / (2.0 * self.acceleration) {
            true => (2.0 * distance / self.acceleration).sqrt(),
            false => distance / self.speed + self.speed / (2.0 * self.acceleration),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Abilities {
    pub across: Axis,
    pub down: Axis,
    /// The greatest depth that it has.
    pub reach: f64,
}

impl Abilities {
    /// At most the seconds that `step` takes from `from`.
    pub fn time(&self, from: Spot, step: &Move) -> f64 {
        match *step {
            Move::Wait(seconds) => seconds,
            Move::To(to, speed) => {
                let (across, down) = ((to.at - from.at).length(), (to.depth - from.depth).abs());
                2.0 * (self.across.time(across / 2.0) + self.down.time(down / 2.0)) + across / speed
            }
        }
    }
}

pub trait Firmware {
    fn abilities(&self) -> Abilities;

    /// Makes `moves`, which use at most two depths, and returns when the last has ended.
    fn run(&mut self, from: Spot, moves: &[Move], watch: Watch<'_>) -> Result<(), RigError>;

    /// Stops, and raises the stylus. It is known to be at least `known_depth` down if it touches.
    fn halt(&mut self, known_depth: f64) -> Result<(), RigError>;

    /// Lets the motors go.
    fn release(&mut self) {}
}

/// Where the stylus may be.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The least and the greatest place.
    pub area: [Xy; 2],
    /// The only place over which it may be lowered at all.
    pub screen: Option<[Xy; 4]>,
    pub deepest: f64,
}

impl Limits {
    pub fn holds(&self, at: Xy) -> bool {
        let [least, most] = self.area;
        (least.x..=most.x).contains(&at.x) && (least.y..=most.y).contains(&at.y)
    }

    /// Where `moves` end, if all keep within the limits. Both figures are convex, so a straight
    /// move does when its ends do. No test passes for a NaN.
    pub fn check(&self, mut from: Spot, moves: &[Move]) -> Result<Spot, RigError> {
        let refuse = |what: String| Err(RigError::Unsafe(what));
        for step in moves {
            let (to, speed) = match *step {
                Move::To(to, speed) => (to, speed),
                Move::Wait(seconds) if (0.0..3600.0).contains(&seconds) => continue,
                Move::Wait(seconds) => return refuse(format!("that waits {seconds:.0} s")),
            };
            let Xy { x, y } = to.at;
            let over_screen = |spot: Spot| {
                (self.screen).is_some_and(|screen| depth_within(&screen, spot.at) >= 0.0)
            };
            if !self.holds(to.at) {
                return refuse(format!("to {x:.1}, {y:.1} mm, outside the calibrated area"));
            } else if !(0.0..=self.deepest).contains(&to.depth) {
                return refuse(format!(
                    "to a depth of {:.1} mm, below the set one",
                    to.depth
                ));
            } else if to.depth.max(from.depth) > 0.0 && !(over_screen(from) && over_screen(to)) {
                return refuse(format!(
                    "with the stylus lowered beside the screen at {x:.1}, {y:.1} mm"
                ));
            } else if speed.is_nan() || speed <= 0.0 {
                return refuse("without a speed".to_owned());
            }
            from = to;
        }
        Ok(from)
    }
}

/// A robot. Dropping it sends it home, unless it was stopped.
pub struct Arm {
    firmware: Box<dyn Firmware>,
    pub limits: Limits,
    spot: Spot,
    stopped: bool,
}

impl Arm {
    /// The robot is in its home corner with the stylus raised, or can find that by itself.
    pub fn open(settings: &RobotSettings, limits: Limits) -> Result<Self, RigError> {
        let link = Link::open(settings)?;
        Ok(Self {
            firmware: match settings.protocol {
                Protocol::Grbl => Box::new(grbl::Grbl::open(link)?),
                Protocol::Ebb => Box::new(ebb::Ebb::open(link)?),
            },
            limits,
            spot: Spot::default(),
            stopped: false,
        })
    }

    pub fn abilities(&self) -> Abilities {
        self.firmware.abilities()
    }

    pub fn spot(&self) -> Spot {
        self.spot
    }

    /// Makes `moves`, for as long as `watch` and the user agree.
    pub fn run(&mut self, moves: &[Move], watch: Watch<'_>) -> Result<(), RigError> {
        if self.stopped {
            return Err(RigError::Locked);
        }
        let reach = self.abilities().reach;
        let limits = Limits {
            deepest: self.limits.deepest.min(reach),
            ..self.limits
        };
        let end = limits.check(self.spot, moves)?;
        let watch = || match interrupt::requested() {
            true => Err(RigError::Interrupted),
            false => watch(),
        };
        match watch().and_then(|()| self.firmware.run(self.spot, moves, &watch)) {
            Ok(()) => self.spot = end,
            Err(cause) => {
                self.spot.depth = self.spot.depth.max(end.depth);
                return Err(self.stop(cause));
            }
        }
        Ok(())
    }

    /// Raises the stylus, and takes it to `at`.
    pub fn travel(&mut self, at: Xy, watch: Watch<'_>) -> Result<(), RigError> {
        self.run(&[Move::to(self.spot.at, 0.0), Move::to(at, 0.0)], watch)
    }

    /// Stops for good because of `cause`, and returns the error to report.
    pub fn stop(&mut self, cause: RigError) -> RigError {
        if std::mem::replace(&mut self.stopped, true) {
            return cause;
        }
        let lifted = self.firmware.halt(self.spot.depth).is_ok();
        RigError::Stopped(Box::new(cause), lifted)
    }
}

impl Drop for Arm {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.stop(RigError::Interrupted);
        }
        if self.travel(Xy::default(), &|| Ok(())).is_err() {
            self.stop(RigError::Locked);
        }
        self.firmware.release();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::camera::xy;

    const LIMITS: Limits = Limits {
        area: [xy(0.0, 0.0), xy(100.0, 100.0)],
        screen: Some([
            xy(50.0, 20.0),
            xy(80.0, 50.0),
            xy(50.0, 80.0),
            xy(20.0, 50.0),
        ]),
        deepest: 5.0,
    };

    #[test]
    fn a_move_that_is_not_a_number_is_refused() {
        for step in [
            Move::to(xy(f64::NAN, 9.0), 0.0),
            Move::to(xy(9.0, 9.0), f64::NAN),
            Move::Wait(f64::NAN),
        ] {
            assert!(LIMITS.check(Spot::default(), &[step]).is_err(), "{step:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_point_of_an_accepted_path_breaks_a_rule(
            path in prop::collection::vec((-5.0..105.0, 10.0..90.0, -4.0..6.0_f64), 1..4),
        ) {
            let spots: Vec<Spot> = [(50.0, 50.0, 0.0)].into_iter().chain(path)
                .map(|(x, y, depth)| Spot { at: xy(x, y), depth: depth.max(0.0) })
                .collect();
            let moves: Vec<Move> = spots.iter().map(|it| Move::to(it.at, it.depth)).collect();
            let keeps_rules = spots.windows(2).all(|ends| (0..=1000).all(|step| {
                let share = f64::from(step) / 1000.0;
                let at = ends[0].at.towards(ends[1].at, share);
                let over = (at.x - 50.0).abs() + (at.y - 50.0).abs() <= 30.0;
                let depth = ends[0].depth.max(ends[1].depth);
                (0.0..=100.0).contains(&at.x) && depth <= 5.0 && (depth == 0.0 || over)
            }));
            prop_assert_eq!(LIMITS.check(spots[0], &moves).is_ok(), keeps_rules);
        }
    }
}
