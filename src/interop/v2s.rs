//! The shape of V2S's `detected_actions.json`: a list of [`Action`]s.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// V2S resamples every video to 30 frames a second, and counts them from 1.
pub(super) const FRAME: Duration = Duration::from_nanos(33_333_333);

/// One finger from landing to lifting.
#[derive(Serialize, Deserialize)]
pub(super) struct Action {
    pub act_type: ActionType,
    pub taps: Vec<Tap>,
    /// The frame of each tap.
    #[serde(default)]
    pub frames: Vec<u32>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum ActionType {
    Click,
    LongClick,
    Swipe,
}

/// The dot in one frame, in the video's pixels.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Tap {
    pub x: f32,
    pub y: f32,
    pub frame: Option<u32>,
    #[serde(default)]
    pub confidence: f32,
    #[serde(default)]
    pub confidence_opacity: f32,
}
