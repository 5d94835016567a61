//! A gesture in fractions of the screen → timed multi-finger frames, which every backend plays.

mod compile;
pub mod evdev;
mod shape;
mod track;
pub(crate) mod w3c;

use std::time::Duration;

use crate::geometry::DevicePoint;

pub use compile::Mapping;
pub use shape::{MAX_FINGERS, RecordedScreen, Release, Stroke, Touch, Waypoint};
pub(crate) use track::distance;

/// What a finger does in one frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// It lands.
    Down,
    /// It moves.
    Move,
    /// It lifts, at the point of its previous event.
    Up,
}

/// One finger's change.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TouchEvent {
    /// The finger, counted from 0 and below 10.
    pub finger: u8,
    /// What it does.
    pub phase: Phase,
    /// Where.
    pub point: DevicePoint,
}

/// Everything that changes at one moment. A finger appears at most once; resting ones are left out.
#[derive(Debug, Clone, PartialEq)]
pub struct TouchFrame {
    /// Time since the first finger landed.
    pub at: Duration,
    /// The changes.
    pub events: Vec<TouchEvent>,
}

/// What a gesture means, for routes that cannot play frames as they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// A short press.
    Tap,
    /// Two short presses that must arrive as a double tap.
    DoubleTap,
    /// A press held past the target's long-press timeout.
    LongPress,
    /// One finger that moves, and lifts while moving (`fling`) or at rest.
    Swipe {
        /// Whether it lifts while moving.
        fling: bool,
    },
    /// One finger held past the long-press timeout, then moved.
    Drag,
    /// Several fingers.
    Multi,
}

/// One whole gesture, from the first finger down to the last finger up.
#[derive(Debug, Clone, PartialEq)]
pub struct TouchPlan {
    /// What it means.
    pub intent: Intent,
    /// Its frames in time order. The first is at zero, and every finger has lifted after the last.
    pub frames: Vec<TouchFrame>,
}

impl TouchPlan {
    /// From the first finger down to the last finger up.
    pub fn duration(&self) -> Duration {
        self.frames.last().map_or(Duration::ZERO, |frame| frame.at)
    }
}
