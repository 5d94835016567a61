//! Two neighbouring steps → when the second may begin.

use std::time::Duration;

use crate::geometry::Screen;
use crate::script::{Step, StepKind};
use crate::touch::{Touch, distance};

/// Gestures closer together than this were made without looking, so their rhythm is kept.
/// Higher acts before a slower target has answered; lower breaks up triple taps and quick flicks.
const BURST_GAP: Duration = Duration::from_millis(350);

/// Past Android's 300 ms, after which a second tap no longer makes a double tap.
const DOUBLE_TAP_TIMEOUT: Duration = Duration::from_millis(350);

/// Landings further apart than this never make a double tap (100 dp, half as much again on tablets).
const DOUBLE_TAP_REACH_DP: f32 = 150.0;

/// The least time that an app is given to answer, and all of it when the script has no times.
const MIN_PATIENCE: Duration = Duration::from_secs(1);

/// When a step may begin, counted from the end of the action before it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// After exactly this long, without looking.
    After(Duration),
    /// Once the screen has settled.
    Settled {
        /// And not before this long.
        at_least: Duration,
        /// How long to wait where looking cannot tell: as long as the person in the recording did.
        patience: Duration,
    },
}

impl Pace {
    /// The pace of a step about which nothing is known.
    pub const UNTIMED: Self = Self::Settled {
        at_least: Duration::ZERO,
        patience: MIN_PATIENCE,
    };

    /// How long to wait where looking cannot tell.
    pub fn patience(self) -> Duration {
        match self {
            Self::After(gap) => gap.max(MIN_PATIENCE),
            Self::Settled { patience, .. } => patience,
        }
    }

    /// The pace of `step` after `previous`. With `as_recorded`, any recorded gap is kept.
    pub fn between(previous: &Step, step: &Step, screen: &Screen, as_recorded: bool) -> Self {
        let gap = step.gap_after(previous);
        let touches = touch(previous).zip(touch(step));
        match gap {
            Some(gap) if as_recorded || (touches.is_some() && gap < BURST_GAP) => Self::After(gap),
            _ => Self::Settled {
                at_least: match touches {
                    Some((first, second)) if could_pair(first, second, screen) => {
                        DOUBLE_TAP_TIMEOUT
                    }
                    // Where a label lies is not known yet.
                    None if [previous, step].iter().all(|it| is_gesture(it)) => DOUBLE_TAP_TIMEOUT,
                    _ => Duration::ZERO,
                },
                patience: gap.unwrap_or_default().max(MIN_PATIENCE),
            },
        }
    }
}

fn is_gesture(step: &Step) -> bool {
    matches!(
        step.kind,
        StepKind::Touch(_) | StepKind::Press(_) | StepKind::Permission(_)
    )
}

fn touch(step: &Step) -> Option<&Touch> {
    match &step.kind {
        StepKind::Touch(touch) => Some(touch),
        _ => None,
    }
}

/// Whether the target could take `second`, coming soon after `first`, for a double tap.
fn could_pair(first: &Touch, second: &Touch, screen: &Screen) -> bool {
    let (Touch::Tap { at: first, .. } | Touch::DoubleTap { at: first }) = first else {
        return false;
    };
    let second = match second {
        Touch::Tap { at, .. } | Touch::DoubleTap { at } | Touch::LongPress { at, .. } => at,
        Touch::Swipe(stroke) | Touch::Drag { stroke, .. } => &stroke.from,
        Touch::Multi(_) => return true,
    };
    distance(screen.place(*first), screen.place(*second)) < DOUBLE_TAP_REACH_DP * screen.px_per_dp()
}
