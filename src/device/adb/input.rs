//! The `input` route: one-finger gestures through the command of that name, as the last resort.

use std::time::Duration;

use super::complaint;
use super::connection::Connection;
use super::display::Viewport;
use super::route::{Injector, Surface};
use crate::device::DeviceError;
use crate::geometry::DevicePoint;
use crate::touch::{Intent, Phase, TouchPlan};

/// From this API level a call takes tens of milliseconds. Before, it starts Java: over 300 ms.
const QUICK_CALL_API: u32 = 31;

/// What Xiaomi and some others need before they let the shell inject.
pub(super) const PERMISSION_ADVICE: &str = "the device refuses injected input; turn on \
    \"USB debugging (Security settings)\" in Developer options and restart it";

/// How far a swipe may bow from a straight line and still be played as one: Android's touch slop,
/// or this share of its length, as a thumb's natural arc does.
const SLOP_DP: f32 = 8.0;
const MAX_BOW: f32 = 0.12;

/// Just under Android's least fling speed, yet past the slop well before a long press.
const NO_FLING_DP_PER_SECOND: f32 = 40.0;

/// The end of a path over which its release speed is taken.
const RELEASE_WINDOW: Duration = Duration::from_millis(48);

/// The time between moves sent one call at a time: about the cost of a quick call.
const MOVE_INTERVAL: Duration = Duration::from_millis(40);

/// A pause that is past the double tap's least gap and makes Android forget a finger's speed.
const REST: &str = "sleep 0.06";

pub(super) fn tool(viewport: &Viewport) -> String {
    format!("input{}", viewport.option("-d"))
}

/// Runs `input` calls that last about `length`. Some releases complain and still exit with 0.
pub(super) fn send(
    connection: &mut Connection,
    calls: &[String],
    length: Duration,
) -> Result<(), DeviceError> {
    let reply = connection.run_for(&calls.join("; "), length)?;
    let output = reply.text();
    if output.contains("INJECT_EVENTS permission") {
        Err(DeviceError::NotSent(PERMISSION_ADVICE.into()))
    } else if !reply.succeeded || output.contains("Exception") || output.contains("Error") {
        Err(DeviceError::MaybeSent(format!(
            "`input` failed on the device ({}); run `reenact doctor --device`",
            complaint(&output)
        )))
    } else {
        Ok(())
    }
}

pub(super) struct Input {
    quick: bool,
    has_motionevent: bool,
}

/// One finger's places and their times.
type Path = [(Duration, DevicePoint)];

impl Input {
    pub(super) fn open(connection: &mut Connection) -> Result<Self, DeviceError> {
        let quick = connection.api >= QUICK_CALL_API;
        Ok(Self {
            quick,
            has_motionevent: quick || connection.ask("input")?.contains("motionevent"),
        })
    }

    /// The commands that play `plan` through `tool`, or the name of what cannot be played.
    fn calls(
        &self,
        plan: &TouchPlan,
        px_per_dp: f32,
        tool: &str,
    ) -> Result<Vec<String>, &'static str> {
        let path: Vec<(Duration, DevicePoint)> = plan
            .frames
            .iter()
            .flat_map(|frame| frame.events.iter().map(|event| (frame.at, event.point)))
            .collect();
        let (Some(&(_, from)), Some(&(length, to))) = (path.first(), path.last()) else {
            return Err("an empty gesture");
        };
        let tap = |point| format!("{tool} tap {}", place(point));
        let swipe = |seconds: f32| {
            let milliseconds = (seconds * 1000.0).round().max(1.0);
            vec![format!(
                "{tool} swipe {} {} {milliseconds}",
                place(from),
                place(to)
            )]
        };
        let straight = || bow(&path) <= (SLOP_DP * px_per_dp).max(MAX_BOW * distance(from, to));
        match plan.intent {
            Intent::Multi => Err("a gesture with several fingers"),
            Intent::Tap => Ok(vec![tap(from)]),
            Intent::DoubleTap if self.quick => Ok(vec![tap(from), REST.into(), tap(to)]),
            Intent::DoubleTap => Err("a double tap before Android 12"),
            Intent::LongPress => Ok(swipe(length.as_secs_f32())),
            Intent::Drag if self.has_motionevent => Ok(self.move_by_move(plan, tool)),
            Intent::Drag => Err("a hold and drag on this Android version"),
            Intent::Swipe { fling: false } if self.quick => Ok(self.move_by_move(plan, tool)),
            Intent::Swipe { .. } if !straight() => Err("a curved swipe"),
            // `swipe` keeps one speed to the end, and the end is what decides a fling.
            Intent::Swipe { fling } => {
                let slowest = NO_FLING_DP_PER_SECOND * px_per_dp;
                let speed = if fling {
                    release_speed(&path).max(slowest)
                } else {
                    slowest
                };
                Ok(swipe(distance(from, to) / speed))
            }
        }
    }

    /// One call for each of as many moves as there is time for, ending at rest.
    fn move_by_move(&self, plan: &TouchPlan, tool: &str) -> Vec<String> {
        // Slow calls stretch the gesture, so fewer of them are made.
        let interval = MOVE_INTERVAL * if self.quick { 1 } else { 3 };
        let call = |action, point| format!("{tool} motionevent {action} {}", place(point));
        let (mut calls, mut sent_at, mut seen_at) = (Vec::new(), Duration::ZERO, Duration::ZERO);
        for frame in &plan.frames {
            let pause = frame.at - std::mem::replace(&mut seen_at, frame.at);
            if pause > MOVE_INTERVAL {
                calls.push(format!("sleep {:.3}", pause.as_secs_f32()));
            }
            for event in &frame.events {
                match event.phase {
                    Phase::Down => calls.push(call("DOWN", event.point)),
                    Phase::Move if frame.at - sent_at < interval => continue,
                    Phase::Move => calls.push(call("MOVE", event.point)),
                    Phase::Up => {
                        let last = call("MOVE", event.point);
                        calls.extend([last.clone(), REST.into(), last, call("UP", event.point)]);
                    }
                }
                sent_at = frame.at;
            }
        }
        calls
    }
}

impl Injector for Input {
    fn refusal(&self, plan: &TouchPlan, px_per_dp: f32) -> Option<String> {
        self.calls(plan, px_per_dp, "input").err().map(refusal)
    }

    fn play(&mut self, plan: &TouchPlan, on: Surface) -> Result<(), DeviceError> {
        let calls = self.calls(plan, on.px_per_dp, &tool(on.viewport));
        let calls = calls.map_err(|what| DeviceError::Unsupported(refusal(what)))?;
        let slowest = on.viewport.size[0].max(on.viewport.size[1]) as f32
            / on.px_per_dp
            / NO_FLING_DP_PER_SECOND;
        let length = plan.frames.last().map_or(Duration::ZERO, |frame| frame.at);
        // A slow call for every move takes up to four times the gesture's own length.
        send(
            on.connection,
            &calls,
            4 * length + Duration::from_secs_f32(slowest),
        )
    }
}

fn refusal(what: &str) -> String {
    format!(
        "the input route cannot play {what}; install scrcpy, or run `reenact doctor --device` to see the other routes"
    )
}

fn place(point: DevicePoint) -> String {
    format!("{:.1} {:.1}", point.x, point.y)
}

fn distance(a: DevicePoint, b: DevicePoint) -> f32 {
    (a.x - b.x).hypot(a.y - b.y)
}

/// The farthest that `path` strays from the segment between its ends, in pixels.
fn bow(path: &Path) -> f32 {
    let (from, to) = (path[0].1, path[path.len() - 1].1);
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let stray = |&(_, point): &(Duration, DevicePoint)| {
        let along =
            ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy).max(1.0);
        let along = along.clamp(0.0, 1.0);
        distance(
            point,
            DevicePoint {
                x: from.x + along * dx,
                y: from.y + along * dy,
            },
        )
    };
    path.iter().map(stray).fold(0.0, f32::max)
}

/// Pixels a second at the last move of `path`, whose final entry is the lift.
fn release_speed(path: &Path) -> f32 {
    let moves = &path[..path.len().saturating_sub(1).max(1)];
    let (end, to) = moves[moves.len() - 1];
    let earlier = moves
        .iter()
        .rev()
        .find(|(at, _)| *at + RELEASE_WINDOW <= end);
    let &(start, from) = earlier.unwrap_or(&moves[0]);
    distance(from, to) / (end - start).as_secs_f32().max(0.001)
}
