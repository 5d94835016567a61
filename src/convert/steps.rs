//! Gestures → the steps of a script.

use std::time::Duration;

use super::{Analysis, DetectError, Film, Progress, typing};
use crate::geometry::{Rotation, Viewport, seconds_between};
use crate::gesture::{Gesture, Kind, Sample, TouchTrack, departure, release_speed};
use crate::script::{Orientation, Release, Script, Step, StepKind, Stroke, Touch, Waypoint};
use crate::touch::MAX_FINGERS;

/// A step below this confidence deserves a look before it is replayed.
pub const DOUBTFUL_BELOW: f32 = 0.8;
/// Android takes a second tap within 300 ms of the first one's lift for a double tap.
const DOUBLE_TAP_GAP: f32 = 0.3;
/// It allows 100 dp between them, but taps a key's width apart are meant as two.
const DOUBLE_TAP_DP: f32 = 20.0;
/// A waypoint is left out when the finger is within this many dp of it anyway at its time.
const PATH_SLACK_DP: f32 = 1.5;

/// A script, and the part of the video that each step comes from.
pub struct Conversion<'a> {
    /// The steps. They name no key frames until [`Conversion::save`] has written those.
    pub script: Script,
    pub(super) analysis: &'a Analysis,
    pub(super) film: Film<'a>,
    /// For each step, when its last indicator is gone.
    pub(super) ends: Vec<Duration>,
}

impl<'a> Conversion<'a> {
    /// The steps for what `analysis` found, without the touches on the recorder's controls.
    /// `app` is the package of the app that the recording is about.
    pub fn new(
        analysis: &'a Analysis,
        app: Option<&str>,
        progress: Progress<'_>,
    ) -> Result<Self, DetectError> {
        let mut film = Film::new(analysis);
        let typing = typing::read(analysis, &mut film)?;
        film.conceal(typing.secrets);
        let (mut steps, mut typed) = (Vec::new(), vec![false; analysis.gestures.len()]);
        for entry in typing.entries {
            entry.gestures.iter().for_each(|&index| typed[index] = true);
            steps.extend(entry.steps.into_iter().map(|step| {
                let time = step.time.or(Some(entry.start));
                (Step { time, ..step }, entry.end)
            }));
        }
        progress(analysis.seen.length, Some(analysis.seen.length));
        let gestures: Vec<&Gesture> = (analysis.gestures.iter().zip(typed))
            .filter_map(|(gesture, typed)| (!typed && !gesture.on_recorder).then_some(gesture))
            .collect();
        for burst in gestures.chunk_by(|a, b| is_double_tap(a, b)) {
            if let [first, second] = burst {
                let at = analysis
                    .viewport(first.down().at)
                    .locate(first.down().point);
                let mut step = touch_step(first, Touch::DoubleTap { at });
                step.confidence = step
                    .confidence
                    .map(|confidence| confidence.min(second.confidence));
                steps.push((step, second.shown_until()));
                continue;
            }
            for gesture in burst {
                let touch = touch(gesture, analysis.viewport(gesture.down().at));
                steps.push((touch_step(gesture, touch), gesture.shown_until()));
            }
        }
        let event = |kind, at| {
            (
                Step {
                    time: Some(at),
                    ..Step::new(kind)
                },
                at,
            )
        };
        for pair in analysis.viewports.windows(2) {
            if orientation(&pair[0]) != orientation(&pair[1]) {
                steps.push(event(
                    StepKind::Rotate(orientation(&pair[1])),
                    pair[1].since,
                ));
            }
        }
        steps.extend(analysis.unexplained.iter().map(|&at| {
            let (step, end) = event(StepKind::Unexplained, at);
            (
                Step {
                    label: Some("the screen changed".to_owned()),
                    ..step
                },
                end,
            )
        }));
        steps.sort_by_key(|(step, _)| step.time);
        let (steps, ends) = steps.into_iter().unzip();
        let script = Script {
            app: app.map(str::to_owned),
            screen: Some(analysis.screen()),
            steps,
            ..Script::default()
        };
        Ok(Self {
            script,
            analysis,
            film,
            ends,
        })
    }

    /// Whether any step is something that the reporter did on the screen.
    pub fn has_touches(&self) -> bool {
        self.script.steps.iter().any(|step| {
            !matches!(
                step.kind,
                StepKind::Unexplained | StepKind::Rotate(_) | StepKind::Expect(_)
            )
        })
    }
}

fn orientation(viewport: &Viewport) -> Orientation {
    let [width, height] = viewport.size();
    match Orientation::of_size(width as u32, height as u32) {
        Orientation::Landscape if viewport.turn == Rotation::R270 => Orientation::ReverseLandscape,
        usual => usual,
    }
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

/// The fewest samples, near enough, that keep the finger within `slack` pixels at every moment.
fn simplified(samples: &[Sample], slack: f32) -> Vec<Sample> {
    // Bounds the work on a finger that rests or glides for minutes.
    const LONGEST_RUN: usize = 120;
    let straight = |run: &[Sample]| {
        let (from, to) = (run[0], run[run.len() - 1]);
        let span = seconds_between(from.at, to.at).max(1e-6);
        run.iter().all(|sample| {
            let share = seconds_between(from.at, sample.at) / span;
            sample.point.distance(from.point.towards(to.point, share)) <= slack
        })
    };
    let (mut kept, mut start) = (vec![samples[0]], 0);
    while start + 1 < samples.len() {
        let further = (start + 2..samples.len().min(start + LONGEST_RUN))
            .take_while(|&end| straight(&samples[start..=end]));
        start = further.last().unwrap_or(start + 1);
        kept.push(samples[start]);
    }
    kept
}
