//! V2S's `detected_actions.json` → finger tracks.

use std::time::Duration;

use super::{Found, ImportError};
use crate::geometry::VideoPoint;
use crate::gesture::{LONG_PRESS, Sample, TouchTrack};
use crate::interop::Size;
use crate::interop::v2s::{Action, ActionType, FRAME};

/// Below this confidence in its opacity, V2S takes a dot to be fading: the finger has lifted.
const FADING: f32 = 0.5;

/// Keeps a press on the side of the long-press timeout that V2S put it on.
const CLEAR_MARGIN: Duration = Duration::from_millis(60);

/// Whether `text` begins as a JSON list of objects does, and not as a `getevent` time.
pub(super) fn is_actions(text: &str) -> bool {
    (text.trim_start().strip_prefix('['))
        .is_some_and(|rest| rest.trim_start().starts_with(['{', ']']))
}

/// `size` is the video's.
pub(super) fn read(text: &str, size: Option<Size>) -> Result<Found, ImportError> {
    let actions: Vec<Action> = serde_json::from_str(text).map_err(ImportError::Json)?;
    let size = size.ok_or(ImportError::NoVideoSize)?;
    let mut tracks = Vec::new();
    for (number, action) in (1..).zip(&actions) {
        let track = track(action).map_err(|fault| ImportError::Action(number, fault))?;
        let is_outside = |sample: &Sample| {
            sample.point.x > size.width as f32 || sample.point.y > size.height as f32
        };
        if track.samples.iter().any(is_outside) {
            return Err(ImportError::BeyondVideo(number, size));
        }
        tracks.push(track);
    }
    Ok(Found {
        size: [size.width, size.height],
        tracks,
        keys: Vec::new(),
        notes: Vec::new(),
    })
}

fn track(action: &Action) -> Result<TouchTrack, &'static str> {
    let mut samples = Vec::new();
    for (index, tap) in action.taps.iter().enumerate() {
        let frame = (tap.frame.as_ref().or(action.frames.get(index)))
            .ok_or("has a tap without a frame number")?;
        samples.push(Sample {
            at: FRAME * frame.saturating_sub(1),
            point: VideoPoint { x: tap.x, y: tap.y },
        });
    }
    let opaque = (action.taps.iter()).rposition(|tap| tap.confidence_opacity >= FADING);
    samples.truncate(opaque.map_or(samples.len(), |last| last + 1));
    samples.sort_by_key(|sample| sample.at);
    let (first, last) = samples.first().zip(samples.last()).ok_or("has no taps")?;
    let seen = last.at - first.at + FRAME;
    let held = match action.act_type {
        ActionType::Swipe => return Ok(TouchTrack::exact(samples)),
        ActionType::Click => seen.min(LONG_PRESS - CLEAR_MARGIN),
        ActionType::LongClick => seen.max(LONG_PRESS + CLEAR_MARGIN),
    };
    // V2S's boxes wander by more than the touch slop, so it presses their mean.
    let point = (samples.iter().zip(1..)).fold(first.point, |mean, (sample, count)| {
        mean.towards(sample.point, 1.0 / count as f32)
    });
    let press = [first.at, first.at + held].map(|at| Sample { at, point });
    Ok(TouchTrack::exact(press.to_vec()))
}
