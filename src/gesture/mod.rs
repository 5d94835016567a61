//! Finger tracks → gestures, by Android's thresholds in dp and seconds.

mod motion;

use std::time::Duration;

use serde::ser::{Serialize, SerializeStruct, Serializer};

pub use crate::detect::{Sample, TouchTrack};
use crate::geometry::seconds_between;
pub use motion::{departure, release_speed, simplified};

/// Android's touch slop is 8 dp; the rest allows for the error of two measured places.
pub const SLOP_DP: f32 = 9.5;
/// Android's long-press timeout is 400 ms from version 11 and 500 ms before.
pub const LONG_PRESS: Duration = Duration::from_millis(450);
/// Fingers that move form one gesture when they are down together for this many seconds.
const SHARED_MOVE: f32 = 0.1;
/// Fingers at rest form one when down together this long; fast typing overlaps for less.
const SHARED_HOLD: f32 = 0.3;
/// Or when they land, and lift, within this many seconds of each other.
const TOGETHER: f32 = 0.03;
/// The most confidence in a hold that Android's versions read differently.
const AMBIGUOUS: f32 = 0.6;

/// What a gesture is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A short press. A double tap is two of these until it becomes a step.
    Tap,
    /// A press held past the long-press timeout.
    LongPress,
    /// One finger that moves.
    Swipe,
    /// One finger held past the long-press timeout, then moved.
    Drag,
    /// Several fingers.
    Multi,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Everything from the first finger down to the last finger up.
#[derive(Debug, Clone, PartialEq)]
pub struct Gesture {
    /// What it is.
    pub kind: Kind,
    /// Its fingers, in the order of their landing. Never empty.
    pub fingers: Vec<TouchTrack>,
    /// Video pixels in one dp where it happened.
    pub px_per_dp: f32,
    /// How sure it is that it happened, and as this kind: 0 to 1.
    pub confidence: f32,
    /// Whether it worked the screen recorder rather than the app.
    pub on_recorder: bool,
}

impl Gesture {
    /// The first finger's landing.
    pub fn down(&self) -> Sample {
        self.fingers[0].down()
    }

    /// When the last finger lifts.
    pub fn end(&self) -> Duration {
        self.fingers
            .iter()
            .map(|finger| finger.up().at)
            .max()
            .unwrap_or_default()
    }

    /// When its indicators are gone from the picture.
    pub fn shown_until(&self) -> Duration {
        self.fingers
            .iter()
            .map(|finger| finger.shown_until)
            .max()
            .unwrap_or_default()
    }

    /// Whether it was deduced with no indicator seen.
    pub fn inferred(&self) -> bool {
        self.fingers.iter().any(|finger| finger.inferred)
    }
}

impl Serialize for Gesture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let seconds = |time: Duration| (time.as_secs_f64() * 1000.0).round() / 1000.0;
        let fingers: Vec<_> = self.fingers.iter().map(|finger| &finger.samples).collect();
        let mut gesture = serializer.serialize_struct("Gesture", 8)?;
        gesture.serialize_field("kind", &self.kind)?;
        gesture.serialize_field("start", &seconds(self.down().at))?;
        gesture.serialize_field("end", &seconds(self.end()))?;
        gesture.serialize_field("confidence", &((self.confidence * 100.0).round() / 100.0))?;
        gesture.serialize_field("inferred", &self.inferred())?;
        gesture.serialize_field("on_recorder", &self.on_recorder)?;
        if matches!(self.kind, Kind::Swipe | Kind::Drag) {
            let speed = release_speed(&self.fingers[0], self.px_per_dp).unwrap_or(0.0);
            gesture.serialize_field("release_speed", &speed.round())?;
        }
        gesture.serialize_field("fingers", &fingers)?;
        gesture.end()
    }
}

/// Groups tracks into gestures, in the order of their start.
/// `px_per_dp` gives the video's pixels in one dp at a time, since a rotation can change that.
pub fn classify_gestures(
    mut tracks: Vec<TouchTrack>,
    px_per_dp: impl Fn(Duration) -> f32,
) -> Vec<Gesture> {
    tracks.sort_by_key(|track| track.down().at);
    let mut groups: Vec<Vec<TouchTrack>> = Vec::new();
    for track in tracks {
        let scale = px_per_dp(track.down().at);
        let partner = |group: &&mut Vec<TouchTrack>| {
            group.iter().any(|other| act_together(other, &track, scale))
        };
        match groups
            .iter_mut()
            .rev()
            .take(crate::touch::MAX_FINGERS)
            .find(partner)
        {
            Some(group) => group.push(track),
            None => groups.push(vec![track]),
        }
    }
    groups
        .into_iter()
        .map(|fingers| classify(px_per_dp(fingers[0].down().at), fingers))
        .collect()
}

/// Whether two tracks, of which `first` landed first, are fingers of one gesture.
fn act_together(first: &TouchTrack, second: &TouchTrack, px_per_dp: f32) -> bool {
    let shared = seconds_between(second.down().at, first.up().at.min(second.up().at));
    if shared <= 0.0 {
        return false;
    }
    let moves = |track| departure(track, px_per_dp).is_some();
    let in_step = seconds_between(first.down().at, second.down().at) <= TOGETHER
        && seconds_between(first.up().at, second.up().at).abs() <= 2.0 * TOGETHER;
    in_step
        || shared
            >= if moves(first) || moves(second) {
                SHARED_MOVE
            } else {
                SHARED_HOLD
            }
}

fn classify(px_per_dp: f32, fingers: Vec<TouchTrack>) -> Gesture {
    let first = &fingers[0];
    let left = departure(first, px_per_dp).map(|index| first.samples[index].at);
    let held = left.unwrap_or(first.up().at) - first.down().at;
    let kind = match (left, held >= LONG_PRESS) {
        _ if fingers.len() > 1 => Kind::Multi,
        (None, false) => Kind::Tap,
        (None, true) => Kind::LongPress,
        (Some(_), false) => Kind::Swipe,
        (Some(_), true) => Kind::Drag,
    };
    let ambiguous = kind != Kind::Multi && held.abs_diff(LONG_PRESS) < Duration::from_millis(50);
    let most = if ambiguous { AMBIGUOUS } else { 1.0 };
    let confidence = fingers
        .iter()
        .map(|finger| finger.confidence)
        .fold(most, f32::min);
    Gesture {
        kind,
        fingers,
        px_per_dp,
        confidence,
        on_recorder: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::VideoPoint;

    /// A track through milliseconds and dp, in a video of `scale` pixels a dp.
    fn track(path: &[(u64, f32, f32)], scale: f32) -> TouchTrack {
        let sample = |&(ms, x, y): &(u64, f32, f32)| Sample {
            at: Duration::from_millis(ms),
            point: VideoPoint {
                x: x * scale,
                y: y * scale,
            },
        };
        TouchTrack::exact(path.iter().map(sample).collect())
    }

    #[test]
    fn kinds_depend_on_dp_and_seconds_not_on_the_resolution() {
        let paths: [&[(u64, f32, f32)]; 8] = [
            &[(0, 50.0, 50.0), (80, 55.0, 53.0)],
            &[(60, 90.0, 50.0), (150, 90.0, 50.0)],
            &[(1000, 50.0, 50.0), (1600, 52.0, 50.0)],
            &[(2000, 50.0, 50.0), (2050, 50.0, 120.0), (2100, 50.0, 200.0)],
            &[
                (3000, 50.0, 50.0),
                (3600, 50.0, 51.0),
                (3800, 50.0, 200.0),
                (3950, 50.0, 200.0),
            ],
            &[(5000, 100.0, 100.0), (5300, 20.0, 100.0)],
            &[(5040, 140.0, 100.0), (5310, 220.0, 100.0)],
            &[(6000, 50.0, 50.0), (6001, 50.0, 50.0)],
        ];
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let scale = 0.3 + 4.0 * rng.f32();
            let mut tracks = paths.map(|path| track(path, scale)).to_vec();
            rng.shuffle(&mut tracks);
            let gestures = classify_gestures(tracks, |_| scale);
            let kinds: Vec<Kind> = gestures.iter().map(|gesture| gesture.kind).collect();
            use Kind::*;
            assert_eq!(kinds, [Tap, Tap, LongPress, Swipe, Drag, Multi, Tap]);
            let speed =
                |index: usize| release_speed(&gestures[index].fingers[0], scale).map(f32::round);
            assert_eq!((speed(3), speed(4)), (Some(1400.0), None));
        }
    }
}
