//! Moves → commands for an AxiDraw's EiBotBoard, with firmware 2.4.4 or later.
//!
//! The board moves at constant speeds only, so speeding up and braking are cut into slices here.
//! It holds one command besides the running one, and answers the next when there is room.

use std::time::{Duration, Instant};

use super::RigError;
use super::arm::{Abilities, Axis, Firmware, Move, Spot, Watch};
use super::link::{ANSWER, Link};
use crate::camera::Xy;

/// Steps of each motor for a millimetre along an axis, in sixteenth steps.
const STEPS_PER_MM: f64 = 80.0;
/// On a diagonal one motor does all the work, and it has at most 25,000 steps a second.
const ACROSS: Axis = Axis {
    speed: 210.0,
    acceleration: 1500.0,
};
/// The servo's pulse, in twelfths of a microsecond, at the top and the bottom of the pen's travel.
const SERVO: [f64; 2] = [27831.0, 9855.0];
/// That travel in mm, roughly.
const REACH: f64 = 10.0;
/// The servo crosses it in 200 ms. The rate is in pulse units for each 24 ms.
const DOWN: Axis = Axis {
    speed: 50.0,
    acceleration: 5000.0,
};
const SERVO_RATE: u32 = 2157;
/// The seconds of a slice while the speed changes, and the longest, which delays a stop.
const SLICE: f64 = 0.035;
const LONGEST_SLICE: f64 = 0.1;
/// The speed in mm a second that the belts can gain or lose at once, as at a corner.
const JOLT: f64 = 25.0;

pub struct Ebb {
    link: Link,
    /// Where each motor has been sent.
    steps: [i64; 2],
}

impl Ebb {
    pub fn open(mut link: Link) -> Result<Self, RigError> {
        // The empty line ends anything half sent.
        link.send("\rV\r")?;
        let greeting = link.line_that(|line| line.contains("Firmware Version"))?;
        let numbers = greeting.rsplit(' ').next().unwrap_or_default().split('.');
        if numbers.map(|it| it.parse().unwrap_or(0)).lt([2, 4, 4]) {
            return Err(RigError::Refused(format!(
                "{greeting}, which is older than 2.4.4"
            )));
        }
        let mut ebb = Self {
            link,
            steps: [0; 2],
        };
        ebb.tell(&format!("SC,10,{SERVO_RATE}"), &|| Ok(()))?;
        ebb.raise()?;
        ebb.tell("EM,1,1", &|| Ok(()))?;
        Ok(ebb)
    }

    fn ask(&mut self, command: &str, watch: Watch<'_>) -> Result<String, RigError> {
        self.link.send(&format!("{command}\r"))?;
        self.link.line(Instant::now() + ANSWER, watch)
    }

    fn tell(&mut self, command: &str, watch: Watch<'_>) -> Result<(), RigError> {
        match self.ask(command, watch)? {
            answer if answer == "OK" => Ok(()),
            answer => Err(RigError::Refused(answer)),
        }
    }

    fn raise(&mut self) -> Result<(), RigError> {
        self.tell(&format!("SC,4,{}", pulse(0.0)), &|| Ok(()))?;
        self.tell(&format!("SP,1,{}", millis(DOWN.time(REACH))), &|| Ok(()))?;
        self.finish(&|| Ok(()))
    }

    fn finish(&mut self, watch: Watch<'_>) -> Result<(), RigError> {
        let deadline = Instant::now() + ANSWER;
        while Instant::now() < deadline {
            match self.ask("QM", watch)? {
                answer if answer == "QM,0,0,0,0" => return Ok(()),
                answer if answer.starts_with("QM,") => std::thread::sleep(Duration::from_millis(8)),
                answer => return Err(RigError::Refused(answer)),
            }
        }
        Err(RigError::Silent)
    }

    /// Goes to `at` in `seconds`. One belt adds the motors' steps, and subtracts them.
    fn slide(&mut self, at: Xy, seconds: f64, watch: Watch<'_>) -> Result<(), RigError> {
        let to = [at.x + at.y, at.x - at.y].map(|mm| (mm * STEPS_PER_MM).round() as i64);
        let [first, second] = [to[0] - self.steps[0], to[1] - self.steps[1]];
        self.steps = to;
        self.tell(&format!("SM,{},{first},{second}", millis(seconds)), watch)
    }
}

fn millis(seconds: f64) -> u32 {
    ((seconds * 1e3).ceil() as u32).max(1)
}

fn pulse(depth: f64) -> u32 {
    (SERVO[0] + (SERVO[1] - SERVO[0]) * depth / REACH).round() as u32
}

/// For each move, the speed at its start, and last the speed at the end, which is zero.
fn junction_speeds(legs: &[(Xy, f64)]) -> Vec<f64> {
    let mut speeds = vec![0.0; legs.len() + 1];
    for (speed, pair) in speeds[1..].iter_mut().zip(legs.windows(2)) {
        let turn = (pair[0].0.unit() - pair[1].0.unit()).length();
        *speed = pair[0].1.min(pair[1].1).min(JOLT / turn);
    }
    let reachable =
        |from: f64, leg: Xy| (from * from + 2.0 * ACROSS.acceleration * leg.length()).sqrt();
    for (index, (leg, _)) in legs.iter().enumerate() {
        speeds[index + 1] = speeds[index + 1].min(reachable(speeds[index], *leg));
    }
    for (index, (leg, _)) in legs.iter().enumerate().rev() {
        speeds[index] = speeds[index].min(reachable(speeds[index + 1], *leg));
    }
    speeds
}

/// The seconds of each slice of a straight leg, and the share of the leg that is done after it.
fn slices(length: f64, top: f64, [entry, exit]: [f64; 2]) -> Vec<(f64, f64)> {
    let rate = ACROSS.acceleration;
    let peak = top.min((rate * length + (entry * entry + exit * exit) / 2.0).sqrt());
    let ramps = [entry, exit].map(|speed| ((peak - speed) / rate).max(0.0));
    let cruise = length - ramps[0] * (entry + peak) / 2.0 - ramps[1] * (peak + exit) / 2.0;
    let phases = [
        (ramps[0], entry, peak, SLICE),
        (cruise / peak, peak, peak, LONGEST_SLICE),
        (ramps[1], peak, exit, SLICE),
    ];
    let (mut slices, mut done) = (Vec::<(f64, f64)>::new(), 0.0);
    for (seconds, from, to, longest) in phases {
        let count = (seconds / longest).ceil();
        for index in 0..count as usize {
            done += (from + (to - from) * (index as f64 + 0.5) / count) * seconds / count;
            // The board cannot be fed slices much shorter.
            let short = slices.pop_if(|last| last.0.min(seconds / count) < SLICE / 2.0);
            slices.push((
                short.map_or(0.0, |it| it.0) + seconds / count,
                (done / length).min(1.0),
            ));
        }
    }
    slices
}

impl Firmware for Ebb {
    fn abilities(&self) -> Abilities {
        Abilities {
            across: ACROSS,
            down: DOWN,
            reach: REACH,
        }
    }

    fn run(&mut self, mut from: Spot, moves: &[Move], watch: Watch<'_>) -> Result<(), RigError> {
        let (mut legs, mut at, mut depths) = (Vec::new(), from.at, [from.depth; 2]);
        for step in moves {
            legs.push(match *step {
                Move::To(to, speed) => {
                    depths = [depths[0].min(to.depth), depths[1].max(to.depth)];
                    let leg = to.at - std::mem::replace(&mut at, to.at);
                    (
                        leg,
                        if leg.length() > 0.0 {
                            speed.min(ACROSS.speed)
                        } else {
                            0.0
                        },
                    )
                }
                Move::Wait(_) => (Xy::default(), 0.0),
            });
        }
        // These take effect at once, not in turn, so they are set while nothing is queued.
        self.tell(&format!("SC,4,{}", pulse(depths[0])), watch)?;
        self.tell(&format!("SC,5,{}", pulse(depths[1])), watch)?;
        let speeds = junction_speeds(&legs);
        for (index, (step, (leg, top))) in moves.iter().zip(legs).enumerate() {
            let to = match *step {
                Move::To(to, _) => to,
                Move::Wait(seconds) => {
                    let count = (seconds / LONGEST_SLICE).ceil();
                    (0..count as usize)
                        .try_for_each(|_| self.slide(from.at, seconds / count, watch))?;
                    continue;
                }
            };
            if to.depth != from.depth {
                let state = u8::from(to.depth < depths[1]);
                // Without a delay, the pen moves while the carriage does.
                let delay = (top == 0.0).then(|| millis(DOWN.time((to.depth - from.depth).abs())));
                let delay = delay.map(|millis| format!(",{millis}")).unwrap_or_default();
                self.tell(&format!("SP,{state}{delay}"), watch)?;
            }
            if top > 0.0 {
                for (seconds, share) in
                    slices(leg.length(), top, [speeds[index], speeds[index + 1]])
                {
                    self.slide(from.at.towards(to.at, share), seconds, watch)?;
                }
            }
            from = to;
        }
        self.finish(watch)
    }

    fn halt(&mut self, _known_depth: f64) -> Result<(), RigError> {
        // Sent at once, so that the pen rises even if answers no longer reach us. The version
        // marks the end of whatever was still to be answered.
        self.link
            .send(&format!("ES\rSC,4,{}\rSP,1\rV\r", pulse(0.0)))?;
        self.link
            .line_that(|line| line.contains("Firmware Version"))?;
        self.raise()
    }

    fn release(&mut self) {
        let _ = self.tell("EM,0,0", &|| Ok(()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_cover_a_leg_within_the_boards_speed() {
        for length in [0.01, 0.4, 3.0, 17.0, 29.5, 250.0] {
            let (mut done, mut speed) = (0.0, 0.0);
            for (seconds, share) in slices(length, ACROSS.speed, [0.0; 2]) {
                let now = (share - done) * length / seconds;
                assert!(
                    now <= ACROSS.speed + 1e-6 && (now - speed).abs() < 80.0,
                    "{length}: {now}"
                );
                (done, speed) = (share, now);
            }
            assert!((done - 1.0).abs() < 1e-9 && speed < 40.0, "{length}");
        }
    }
}
