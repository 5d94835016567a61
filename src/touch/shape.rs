//! Gestures as a script holds them: in fractions of the screen, tied to no target.

use std::time::Duration;

use crate::geometry::{BASE_DENSITY, ScreenPoint};

/// The most fingers in one gesture.
pub const MAX_FINGERS: usize = 10;

/// The shorter side of a typical phone, for recordings whose density is unknown.
const ASSUMED_SHORT_SIDE_DP: f32 = 400.0;

/// The screen that a script was recorded on, as it was held at the first step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RecordedScreen {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// Dots per inch of those pixels. `None` assumes that the shorter side is 400 dp.
    pub density: Option<f32>,
}

impl RecordedScreen {
    /// Pixels in one dp.
    pub fn px_per_dp(&self) -> f32 {
        let assumed = self.width.min(self.height) as f32 / ASSUMED_SHORT_SIDE_DP;
        self.density.map_or(assumed, |dpi| dpi / BASE_DENSITY)
    }

    /// Width and height in dp, when the screen is held in landscape or in portrait.
    pub fn size_dp(&self, landscape: bool) -> [f32; 2] {
        let short = self.width.min(self.height) as f32;
        let long = self.width.max(self.height) as f32;
        if landscape {
            [long, short]
        } else {
            [short, long]
        }
        .map(|px| px / self.px_per_dp())
    }
}

/// A place that a finger passes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Waypoint {
    /// When.
    pub at: Duration,
    /// Where.
    pub point: ScreenPoint,
}

/// How a moving finger leaves the screen, which decides whether content flings.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Release {
    /// As fast as the end of its path moves on the recorded screen.
    #[default]
    AsPath,
    /// At this many dp a second, in the direction of the end of its path.
    Speed(f32),
    /// At rest: nothing flings.
    Rest,
}

/// One finger's way from landing to lifting.
#[derive(Debug, Clone, PartialEq)]
pub struct Stroke {
    /// When it lands, after the gesture's first finger. Zero in one-finger gestures.
    pub start: Duration,
    /// Where it lands.
    pub from: ScreenPoint,
    /// The places between, in order, timed from its landing.
    pub via: Vec<Waypoint>,
    /// Where it lifts.
    pub to: ScreenPoint,
    /// From landing to lifting.
    pub duration: Duration,
    /// How it lifts.
    pub release: Release,
}

impl Stroke {
    /// A straight stroke at an even speed.
    pub fn straight(from: ScreenPoint, to: ScreenPoint, duration: Duration) -> Self {
        Self {
            start: Duration::ZERO,
            from,
            via: Vec::new(),
            to,
            duration,
            release: Release::AsPath,
        }
    }

    /// The stroke through `path`, which is in time order and timed from the gesture's first finger.
    /// `None` when `path` is empty.
    pub fn through(path: &[Waypoint], release: Release) -> Option<Self> {
        let (first, last) = (path.first()?, path.last()?);
        let between = path.get(1..path.len() - 1).unwrap_or_default();
        Some(Self {
            start: first.at,
            from: first.point,
            via: between
                .iter()
                .map(|waypoint| Waypoint {
                    at: waypoint.at.saturating_sub(first.at),
                    ..*waypoint
                })
                .collect(),
            to: last.point,
            duration: last.at.saturating_sub(first.at),
            release,
        })
    }

    /// Every place from landing to lifting, timed from the landing. There are at least two.
    pub fn path(&self) -> Vec<Waypoint> {
        let end = |at, point| [Waypoint { at, point }];
        [
            &end(Duration::ZERO, self.from)[..],
            &self.via,
            &end(self.duration, self.to),
        ]
        .concat()
    }
}

/// One gesture.
#[derive(Debug, Clone, PartialEq)]
pub enum Touch {
    /// A short press.
    Tap {
        /// Where.
        at: ScreenPoint,
        /// How long, when that matters.
        hold: Option<Duration>,
    },
    /// Two quick short presses.
    DoubleTap {
        /// Where.
        at: ScreenPoint,
    },
    /// A press held past the long-press timeout.
    LongPress {
        /// Where.
        at: ScreenPoint,
        /// How long; replay lengthens it when the target needs more.
        hold: Option<Duration>,
    },
    /// One finger that moves.
    Swipe(Stroke),
    /// One finger held past the long-press timeout, then moved.
    Drag {
        /// How long it rests first; replay lengthens it when the target needs more.
        hold: Option<Duration>,
        /// The movement, timed from the end of the hold.
        stroke: Stroke,
    },
    /// Two to [`MAX_FINGERS`] fingers.
    Multi(Vec<Stroke>),
}
