//! One finger's contact with the screen.

use std::time::Duration;

use serde::Serialize;

use crate::geometry::{VideoPoint, as_seconds};

/// Where a finger is at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Sample {
    /// Time since the video's first frame.
    #[serde(rename = "t", serialize_with = "as_seconds")]
    pub at: Duration,
    /// Where.
    #[serde(flatten)]
    pub point: VideoPoint,
}

/// One finger from landing to lifting.
#[derive(Debug, Clone, PartialEq)]
pub struct TouchTrack {
    /// Its places in time order: the landing first and the lift last. Never empty.
    pub samples: Vec<Sample>,
    /// How sure it is that this was a touch, 0 to 1.
    pub confidence: f32,
    /// Whether it was deduced from the screen's reaction, with no indicator seen.
    pub inferred: bool,
    /// When its indicator is gone from the picture.
    pub shown_until: Duration,
}

impl TouchTrack {
    /// A touch that is known for certain, as from a kernel log. `samples` is not empty.
    pub fn exact(samples: Vec<Sample>) -> Self {
        let lift = samples.last().map_or(Duration::ZERO, |sample| sample.at);
        Self {
            samples,
            confidence: 1.0,
            inferred: false,
            shown_until: lift + Duration::from_millis(200),
        }
    }

    /// The landing.
    pub fn down(&self) -> Sample {
        self.samples[0]
    }

    /// The lift.
    pub fn up(&self) -> Sample {
        self.samples[self.samples.len() - 1]
    }
}
