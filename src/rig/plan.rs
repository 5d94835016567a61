//! A gesture's frames → the stylus's moves.

use std::time::Duration;

use super::arm::{Abilities, Move, Spot};
use super::{Calibration, Config};
use crate::camera::plane::{Homography, depth_within};
use crate::camera::{Xy, xy};
use crate::detect::Sample;
use crate::geometry::{BASE_DENSITY, Rotation, Screen, VideoPoint, seconds_between};
use crate::gesture::simplified;
use crate::touch::{Intent, Phase, TouchPlan};

/// How far past the glass the sprung stylus is pressed, in mm.
pub const OVERTRAVEL: f64 = 0.5;
/// How high it stays between touches. Higher spoils double taps; lower drags on an uneven bed.
pub const HOP: f64 = 1.5;
/// The least depth of the glass: calibration needs two heights above it.
pub const SHALLOWEST: f64 = 3.0;
/// A path may be this many mm from the gesture's. Less makes moves too short to stream.
const SLACK: f32 = 0.7;
/// The seconds between a moving finger's events, and that it rests before a lift without a fling.
const REPORT: Duration = Duration::from_millis(8);
const REST: f64 = 0.12;
/// The most seconds between the taps of a double tap: Android's 300 ms, less a margin.
const DOUBLE_TAP_GAP: f64 = 0.27;
/// A swipe must have gone this many mm before a press would count as long.
const SLOP: f64 = 3.0;

/// Plans for one calibration.
pub struct Planner<'a> {
    pub calibration: &'a Calibration,
    pub abilities: Abilities,
    pub screen: Screen,
    /// From fractions of the screen to the robot's places.
    pub to_robot: Homography,
}

/// The screen of `config`, for pictures of `size`.
pub fn screen_of(config: &Config, [width, height]: [u32; 2]) -> Screen {
    Screen {
        width,
        height,
        density: BASE_DENSITY * width as f32 / config.screen.width_dp as f32,
        rotation: Rotation::R0,
    }
}

impl Planner<'_> {
    fn hop(&self) -> f64 {
        self.calibration.contact_mm - HOP
    }

    /// The seconds that the stylus is on the glass when it only goes down and up.
    fn least_contact(&self) -> f64 {
        2.0 * self
            .abilities
            .down
            .time(self.calibration.depth_mm - self.calibration.contact_mm)
    }

    /// Why `plan` would arrive as another gesture, if it would.
    pub fn objection(&self, plan: &TouchPlan, long_press: Duration) -> Option<String> {
        let Abilities { across, down, .. } = self.abilities;
        let short = 0.8 * long_press.as_secs_f64();
        let too_slow = match plan.intent {
            Intent::Multi => {
                return Some("a robot has one finger; replay this step on another target".into());
            }
            Intent::Tap => self.least_contact() > short,
            Intent::DoubleTap => 2.0 * down.time(HOP) > DOUBLE_TAP_GAP,
            Intent::Swipe { .. } => self.least_contact() / 2.0 + across.time(SLOP) > short,
            Intent::LongPress | Intent::Drag => false,
        };
        too_slow.then(|| {
            "this robot is too slow for the gesture; raise its speeds and accelerations".into()
        })
    }

    /// `at`, or the nearest place towards the middle that is on the calibrated screen.
    fn on_screen(&self, at: Xy) -> Xy {
        let corners = &self.calibration.corners_mm;
        let inwards = (0..=500).map(|step| at.towards(Xy::mean(*corners), f64::from(step) / 500.0));
        inwards
            .into_iter()
            .find(|&it| depth_within(corners, it) > 0.05)
            .unwrap_or(at)
    }

    /// The moves from `from` to just above the gesture's start, and then those of the gesture.
    pub fn moves(&self, from: Spot, plan: &TouchPlan) -> [Vec<Move>; 2] {
        let (mut approach, mut moves, mut path) = (Vec::new(), Vec::new(), Vec::<Sample>::new());
        for (time, event) in plan
            .frames
            .iter()
            .flat_map(|it| it.events.iter().map(|event| (it.at, event)))
        {
            let size = xy(self.screen.width.into(), self.screen.height.into());
            let place = xy(
                f64::from(event.point.x) / size.x,
                f64::from(event.point.y) / size.y,
            );
            let at = self.on_screen(self.to_robot.apply(place));
            if let Some(&last) = path.last().filter(|last| time > last.at + 2 * REPORT) {
                path.push(Sample {
                    at: time - REPORT,
                    ..last
                });
            }
            let point = VideoPoint {
                x: at.x as f32,
                y: at.y as f32,
            };
            path.push(Sample { at: time, point });
            if event.phase == Phase::Up {
                let path = std::mem::take(&mut path);
                if approach.is_empty() {
                    let start = mm(&path[0]);
                    approach = vec![Move::to(start, from.depth), Move::to(start, self.hop())];
                }
                self.stroke(&path, plan.intent, &mut moves);
            }
        }
        [approach, moves]
    }

    fn stroke(&self, path: &[Sample], intent: Intent, moves: &mut Vec<Move>) {
        let (depth, mut at) = (self.calibration.depth_mm, mm(&path[0]));
        moves.extend([Move::to(at, self.hop()), Move::to(at, depth)]);
        let mut last_leg = None;
        // A hold must stay a wait: simplified with what follows, it would become a slow creep.
        let held = path.iter().take_while(|it| it.point == path[0].point);
        let mut corners = vec![path[0]];
        corners.extend(simplified(&path[held.count() - 1..], SLACK));
        for ends in corners.windows(2) {
            let seconds = f64::from(seconds_between(ends[0].at, ends[1].at));
            let leg = mm(&ends[1]) - at;
            if leg.length() > f64::from(SLACK) / 2.0 {
                let speed = (leg.length() / seconds.max(1e-3)).min(self.abilities.across.speed);
                (at, last_leg) = (mm(&ends[1]), Some((leg, speed)));
                moves.push(Move::To(Spot { at, depth }, speed));
            } else if last_leg.is_none() && seconds > self.least_contact() {
                moves.push(Move::Wait(seconds - self.least_contact()));
            } else if last_leg.is_some() && seconds > REST {
                moves.push(Move::Wait(seconds - REST / 2.0));
            }
        }
        match (last_leg, intent) {
            (Some((leg, speed)), Intent::Swipe { fling: true }) => {
                moves.pop();
                moves.extend(self.take_off(at, leg, speed));
            }
            (Some(_), _) => moves.extend([Move::Wait(REST), Move::to(at, self.hop())]),
            (None, _) => moves.push(Move::to(at, self.hop())),
        }
    }

    /// The last `leg` of a fling, which ends at `end`: the stylus rises on the move, so that it
    /// leaves the glass about there, and brakes in the air.
    fn take_off(&self, end: Xy, leg: Xy, speed: f64) -> [Move; 2] {
        let (depth, way) = (self.calibration.depth_mm, leg.unit());
        let rise = depth - self.hop();
        let touching = (depth - self.calibration.contact_mm) / rise;
        let braking = speed * speed / (2.0 * self.abilities.across.acceleration);
        let run = (braking / (1.0 - touching)).max(rise * speed / self.abilities.down.speed);
        let start = end - way * (touching * run).min(0.8 * leg.length());
        let lengths = (0..=20).rev().map(|step| run * f64::from(step) / 20.0);
        let mut stops = lengths.map(|length| start + way * length);
        let stop = stops.find(|&it| depth_within(&self.calibration.corners_mm, it) > 0.0);
        [
            Move::To(Spot { at: start, depth }, speed),
            Move::To(
                Spot {
                    at: stop.unwrap_or(start),
                    depth: self.hop(),
                },
                speed,
            ),
        ]
    }
}

fn mm(sample: &Sample) -> Xy {
    xy(sample.point.x.into(), sample.point.y.into())
}
