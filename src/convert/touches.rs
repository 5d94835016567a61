//! Gestures → the steps that play them.

use std::time::Duration;

use crate::geometry::{Viewport, seconds_between};
use crate::gesture::{Gesture, Kind, Sample, TouchTrack, departure, release_speed, simplified};
use crate::script::{Release, Step, StepKind, Stroke, Touch, Waypoint};
use crate::touch::MAX_FINGERS;

/// A step below this confidence deserves a look before it is replayed.
pub const DOUBTFUL_BELOW: f32 = 0.8;
/// Android takes a second tap within 300 ms of the first one's lift for a double tap.
const DOUBLE_TAP_GAP: f32 = 0.3;
/// It allows 100 dp between them, but taps a key's width apart are meant as two.
const DOUBLE_TAP_DP: f32 = 20.0;
/// A waypoint is left out when the finger is within this many dp of it anyway at its time.
const PATH_SLACK_DP: f32 = 1.5;

/// A step for each gesture or double tap, with the time at which its indicator is gone.
pub(crate) fn touch_steps(gestures: &[&Gesture], viewports: &[Viewport]) -> Vec<(Step, Duration)> {
    let viewport = |gesture: &Gesture| Viewport::at(viewports, gesture.down().at);
    let mut steps = Vec::new();
    for burst in gestures.chunk_by(|a, b| is_double_tap(a, b)) {
        if let [first, second] = burst {
            let at = viewport(first).locate(first.down().point);
            let mut step = touch_step(first, Touch::DoubleTap { at });
            step.confidence = step.confidence.map(|it| it.min(second.confidence));
            steps.push((step, second.shown_until()));
            continue;
        }
        for gesture in burst {
            let touch = touch(gesture, viewport(gesture));
            steps.push((touch_step(gesture, touch), gesture.shown_until()));
        }
    }
    steps
}

fn is_double_tap(first: &Gesture, second: &Gesture) -> bool {
    (first.kind, second.kind) == (Kind::Tap, Kind::Tap)
        && seconds_between(first.end(), second.down().at) <= DOUBLE_TAP_GAP
        && first.down().point.distance(second.down().point) <= DOUBLE_TAP_DP * first.px_per_dp
}

fn touch_step(gesture: &Gesture, touch: Touch) -> Step {
    Step {
        time: Some(gesture.down().at),
        confidence: Some(gesture.confidence).filter(|confidence| *confidence < DOUBTFUL_BELOW),
        inferred: gesture.inferred(),
        ..Step::new(StepKind::Touch(touch))
    }
}

fn touch(gesture: &Gesture, viewport: &Viewport) -> Touch {
    let (first, down) = (&gesture.fingers[0], gesture.down());
    let at = viewport.locate(down.point);
    let stroke = |finger: &TouchTrack, from: usize, origin: Duration| {
        let kept = simplified(&finger.samples[from..], PATH_SLACK_DP * gesture.px_per_dp);
        let waypoint = |sample: &Sample| Waypoint {
            at: sample.at - origin,
            point: viewport.locate(sample.point),
        };
        let release =
            release_speed(finger, gesture.px_per_dp).map_or(Release::Rest, Release::Speed);
        Stroke::through(&kept.iter().map(waypoint).collect::<Vec<_>>(), release)
            .expect("a track has samples")
    };
    match gesture.kind {
        Kind::Tap => Touch::Tap { at, hold: None },
        Kind::LongPress => Touch::LongPress {
            at,
            hold: Some(gesture.end() - down.at),
        },
        Kind::Swipe => Touch::Swipe(stroke(first, 0, down.at)),
        Kind::Drag => {
            let from = departure(first, gesture.px_per_dp).unwrap_or(0);
            let sets_off = first.samples[from].at;
            Touch::Drag {
                hold: Some(sets_off - down.at),
                stroke: Stroke {
                    from: at,
                    ..stroke(first, from, sets_off)
                },
            }
        }
        Kind::Multi => Touch::Multi(
            gesture
                .fingers
                .iter()
                .take(MAX_FINGERS)
                .map(|finger| stroke(finger, 0, down.at))
                .collect(),
        ),
    }
}
