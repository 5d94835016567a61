//! A script's gesture → the frames that a target's recogniser takes for the same gesture.

use std::collections::BTreeMap;
use std::time::Duration;

use super::track::{Sample, Track, distance};
use super::{
    Intent, Phase, RecordedScreen, Release, Stroke, Touch, TouchEvent, TouchFrame, TouchPlan,
};
use crate::geometry::{DevicePoint, Screen, ScreenPoint};

/// Between moves, as on a 125 Hz touchscreen. Gaps over 40 ms would read as a stop.
const MOVE_MS: u64 = 8;

/// The shortest contact, so that an app which polls once a frame sees it.
const MIN_CONTACT: Duration = Duration::from_millis(20);

/// The contact of a tap that names none.
const TAP: Duration = Duration::from_millis(60);

/// From a double tap's first lift to its second landing: well inside Android's 40 to 300 ms.
const DOUBLE_TAP_GAP: Duration = Duration::from_millis(90);

/// The part of the long-press timeout that a tap may last, or a swipe may linger at its start.
const SHORT_SHARE: f32 = 0.6;

/// How far past the timeout a long press lasts, so that a busy app still sees it as one.
const LONG_MARGIN: Duration = Duration::from_millis(300);

/// The distance past which a touch is no longer a press: 8 dp on Android, 15 in Chromium.
const SLOP_DP: f32 = 16.0;

/// Turning back by less than this is measurement noise, not a change of direction.
const JITTER_DP: f32 = 2.0;

/// Android's slowest fling. A slower release is played as a rest.
const MIN_FLING_DP_PER_S: f32 = 50.0;

/// The end of a path whose speed is the release speed, when the script names none.
const RELEASE_WINDOW_MS: f32 = 40.0;

/// How long a finger rests before it lifts without a fling. Android needs 50 ms, Chromium 100.
const REST_MS: u64 = 120;

/// Carries gestures from the recorded screen to a target.
///
/// Places keep their fraction of the screen. Release speeds keep their dp a second, so that
/// content coasts as far as it did.
#[derive(Debug, Clone, Copy)]
pub struct Mapping {
    /// The screen that the gestures were recorded on. `None` takes it to be like the target's.
    pub recorded: Option<RecordedScreen>,
    /// The target's screen, in its current rotation.
    pub target: Screen,
    /// The target's long-press timeout.
    pub long_press: Duration,
}

/// One finger's events, with their times in whole milliseconds.
type Events = Vec<(u64, Phase, DevicePoint)>;

impl Mapping {
    /// The frames that play `touch` on the target.
    pub fn compile(&self, touch: &Touch) -> TouchPlan {
        let long =
            |hold: Option<Duration>| hold.unwrap_or_default().max(self.long_press + LONG_MARGIN);
        let (intent, fingers) = match touch {
            Touch::Tap { at, hold } => {
                let hold = hold.unwrap_or(TAP).min(self.short()).max(MIN_CONTACT);
                (Intent::Tap, vec![self.press(*at, Duration::ZERO, hold)])
            }
            Touch::DoubleTap { at } => {
                let presses =
                    [Duration::ZERO, TAP + DOUBLE_TAP_GAP].map(|start| self.press(*at, start, TAP));
                (Intent::DoubleTap, vec![presses.concat()])
            }
            Touch::LongPress { at, hold } => (
                Intent::LongPress,
                vec![self.press(*at, Duration::ZERO, long(*hold))],
            ),
            Touch::Swipe(stroke) => {
                let mut track = self.track(stroke, Duration::ZERO);
                track.leave_by(SLOP_DP * self.target.px_per_dp(), millis(self.short()));
                let speed = self.fling_speed(stroke);
                let fling = speed.is_some();
                (Intent::Swipe { fling }, vec![self.release(track, speed)])
            }
            Touch::Drag { hold, stroke } => {
                let mut track = self.track(stroke, Duration::ZERO);
                track.hold_first(millis(long(*hold)));
                // What is dragged is put down, unless the script says that it was thrown.
                let speed = self
                    .fling_speed(stroke)
                    .filter(|_| stroke.release != Release::AsPath);
                (Intent::Drag, vec![self.release(track, speed)])
            }
            Touch::Multi(strokes) => (Intent::Multi, self.together(strokes)),
        };
        TouchPlan {
            intent,
            frames: interleave(fingers),
        }
    }

    fn short(&self) -> Duration {
        self.long_press.mul_f32(SHORT_SHARE)
    }

    fn press(&self, at: ScreenPoint, start: Duration, hold: Duration) -> Events {
        let point = self.target.place(at);
        [(start, Phase::Down), (start + hold, Phase::Up)]
            .map(|(time, phase)| (millis(time) as u64, phase, point))
            .to_vec()
    }

    fn track(&self, stroke: &Stroke, start: Duration) -> Track {
        place_stroke(stroke, start, |point| self.target.place(point))
    }

    /// The release speed in dp a second, or `None` when the finger lifts at rest.
    fn fling_speed(&self, stroke: &Stroke) -> Option<f32> {
        let speed = match stroke.release {
            Release::Rest => 0.0,
            Release::Speed(speed) => speed,
            Release::AsPath => {
                let Screen { width, height, .. } = self.target;
                let [across, down] = match self.recorded {
                    Some(recorded) => recorded.size_dp(width > height),
                    None => [width, height].map(|px| px as f32 / self.target.px_per_dp()),
                };
                let in_dp = place_stroke(stroke, Duration::ZERO, |point| DevicePoint {
                    x: point.x * across,
                    y: point.y * down,
                });
                let end = in_dp.last();
                let window = RELEASE_WINDOW_MS.min(end.ms);
                distance(in_dp.point_at(end.ms - window), end.point) / window * 1e3
            }
        };
        (speed >= MIN_FLING_DP_PER_S).then_some(speed)
    }

    fn release(&self, mut track: Track, dp_per_s: Option<f32>) -> Events {
        let px_per_dp = self.target.px_per_dp();
        if let Some(speed) = dp_per_s {
            track.release_at(speed * px_per_dp / 1e3, JITTER_DP * px_per_dp);
        }
        // Counting back from the lift spaces the moves evenly where they decide the fling.
        let beat = track.last().ms.round() as u64 % MOVE_MS;
        self.follow(&track, beat, dp_per_s.is_none())
    }

    /// Fingers keep their recorded pace and move on one beat, or a pinch would wobble.
    fn together(&self, strokes: &[Stroke]) -> Vec<Events> {
        let mut strokes: Vec<_> = strokes.iter().collect();
        strokes.sort_by_key(|stroke| stroke.start);
        (strokes.iter())
            .map(|stroke| {
                let track = self.track(stroke, stroke.start - strokes[0].start);
                self.follow(&track, 0, self.fling_speed(stroke).is_none())
            })
            .collect()
    }

    /// Lands, moves at the times that are `beat` past a multiple of [`MOVE_MS`], and lifts.
    fn follow(&self, track: &Track, beat: u64, rests: bool) -> Events {
        let (landing, end) = (track.first(), track.last());
        let (start_ms, mut end_ms) = (landing.ms.round() as u64, end.ms.round() as u64);
        let mut events = vec![(start_ms, Phase::Down, landing.point)];
        let moves = (start_ms + 1..end_ms)
            .filter(|ms| ms % MOVE_MS == beat)
            .map(|ms| (ms, track.point_at(ms as f32)));
        for (ms, point) in moves.chain([(end_ms, end.point)]) {
            if point != events[events.len() - 1].2 {
                events.push((ms, Phase::Move, point));
            }
        }
        if rests && let [.., (_, _, before), (stop_ms, _, stop)] = &mut events[..] {
            // Through Android 13 only a move, not a lift, makes the velocity tracker notice a
            // pause. So the finger stops a pixel short, rests, and covers that pixel as it lifts.
            *stop = self.pixel_towards(end.point, *before);
            end_ms = end_ms.max(*stop_ms + REST_MS);
            events.push((end_ms, Phase::Move, end.point));
        }
        events.push((end_ms + 1, Phase::Up, end.point));
        events
    }

    /// The place one pixel from `from`, on the axis and side where `towards` lies, if on screen.
    fn pixel_towards(&self, from: DevicePoint, towards: DevicePoint) -> DevicePoint {
        let step = |from: f32, by: f32, pixels: u32| {
            let inside = (0.0..=pixels as f32 - 1.0).contains(&(from + by.signum()));
            from + if inside { by.signum() } else { -by.signum() }
        };
        let (dx, dy) = (towards.x - from.x, towards.y - from.y);
        if dx.abs() > dy.abs() {
            DevicePoint {
                x: step(from.x, dx, self.target.width),
                ..from
            }
        } else {
            DevicePoint {
                y: step(from.y, dy, self.target.height),
                ..from
            }
        }
    }
}

impl Touch {
    /// How long the gesture lasted in the recording, as far as the script tells.
    pub fn duration(&self) -> Duration {
        match self {
            Self::Tap { hold, .. } | Self::LongPress { hold, .. } => hold.unwrap_or(TAP),
            Self::DoubleTap { .. } => TAP + DOUBLE_TAP_GAP + TAP,
            Self::Swipe(stroke) => stroke.duration,
            Self::Drag { hold, stroke } => hold.unwrap_or_default() + stroke.duration,
            Self::Multi(strokes) => (strokes.iter())
                .map(|stroke| stroke.start + stroke.duration)
                .max()
                .unwrap_or_default(),
        }
    }
}

fn millis(time: Duration) -> f32 {
    (time.as_secs_f64() * 1e3).round() as f32
}

fn place_stroke(
    stroke: &Stroke,
    start: Duration,
    place: impl Fn(ScreenPoint) -> DevicePoint,
) -> Track {
    let mut path = stroke.path();
    if let Some(end) = path.last_mut() {
        end.at = end.at.max(MIN_CONTACT);
    }
    let samples = path.iter().map(|waypoint| Sample {
        ms: millis(start) + millis(waypoint.at),
        point: place(waypoint.point),
    });
    Track(samples.collect())
}

fn interleave(fingers: Vec<Events>) -> Vec<TouchFrame> {
    let mut frames = BTreeMap::<u64, Vec<TouchEvent>>::new();
    for (finger, events) in (0..).zip(fingers) {
        for (ms, phase, point) in events {
            frames.entry(ms).or_default().push(TouchEvent {
                finger,
                phase,
                point,
            });
        }
    }
    (frames.into_iter())
        .map(|(ms, events)| TouchFrame {
            at: Duration::from_millis(ms),
            events,
        })
        .collect()
}

#[cfg(test)]
mod tests;
