//! When the screen is at rest, and so which frames show it before and after each step.

use std::ops::Range;
use std::time::Duration;

use super::{Analysis, Indicator};
use crate::detect::Observations;
use crate::script::{Step, StepKind};

/// The screen rests while less than this share of it changes at a time. A dot is about 0.005.
const CALM: f32 = 0.012;
/// A shorter rest is a hitch in an animation.
const LEAST_REST: Duration = Duration::from_millis(180);
/// How long the app's answer may show before the start of a step whose touch was not seen.
const UNSEEN_LEAD: Duration = Duration::from_millis(350);
/// A rotation is noticed once the picture has turned, up to this long after it began.
const TURNING: Duration = Duration::from_millis(900);
/// Less than any frame lasts.
pub const INSTANT: Duration = Duration::from_millis(1);

/// A step, and the moments of the video that it comes from.
#[derive(Debug, Clone)]
pub struct Draft {
    pub step: Step,
    /// When its last indicator is gone.
    pub end: Duration,
    /// When the screen is ready for it.
    pub before: Duration,
    /// When the screen has answered it.
    pub after: Duration,
}

impl Draft {
    /// A step whose frames are not chosen yet.
    pub fn new((step, end): (Step, Duration)) -> Self {
        Self {
            before: step.time.unwrap_or_default().saturating_sub(INSTANT),
            after: end,
            step,
            end,
        }
    }

    pub fn start(&self) -> Duration {
        self.step.time.unwrap_or_default()
    }

    /// Makes this a step of another kind, which has no place on the screen.
    pub fn recast(&mut self, kind: StepKind, label: Option<String>) {
        self.step = Step {
            time: self.step.time,
            inferred: self.step.inferred,
            label,
            ..Step::new(kind)
        };
    }
}

/// The stretches in which the screen rests, in order.
pub fn rests(seen: &Observations) -> Vec<Range<Duration>> {
    let moves = seen.ticks.iter().filter(|tick| tick.changed >= CALM);
    let mut times: Vec<Duration> = moves.map(|tick| tick.at).collect();
    times.push(seen.length + INSTANT);
    let stretches = times.windows(2).map(|pair| pair[0]..pair[1]);
    stretches
        .filter(|rest| rest.end - rest.start >= LEAST_REST)
        .collect()
}

/// Sets the moments of `drafts`, which are in order. A step has been answered when the reporter
/// goes on: to the next step, to the recorder's controls, or to the end of the video.
pub fn choose(drafts: &mut [Draft], analysis: &Analysis, rests: &[Range<Duration>]) {
    let mut earliest = Duration::ZERO;
    for draft in drafts.iter_mut() {
        let lead = match draft.step.kind {
            StepKind::Rotate(_) => TURNING,
            StepKind::Touch(_) if draft.step.inferred => UNSEEN_LEAD,
            StepKind::Touch(_) if analysis.indicator == Indicator::Cursor => UNSEEN_LEAD,
            _ => Duration::ZERO,
        };
        let over = rests.partition_point(|rest| rest.end <= draft.before);
        let resting = rests
            .get(over)
            .is_some_and(|rest| rest.start <= draft.before)
            && !matches!(draft.step.kind, StepKind::Rotate(_));
        if let Some(rest) = rests[..over].last()
            && !resting
            && rest.end > draft.before.saturating_sub(lead).max(earliest)
        {
            draft.before = rest.end - INSTANT;
        }
        earliest = draft.end;
    }
    let controls = analysis.gestures.iter().filter(|it| it.on_recorder);
    let closing = controls
        .map(|it| it.down().at)
        .find(|at| *at > earliest.saturating_sub(LEAST_REST));
    let mut next = closing.map_or(analysis.seen.length, |at| at.saturating_sub(INSTANT));
    for draft in drafts.iter_mut().rev() {
        draft.after = next.max(draft.before);
        next = draft.before;
    }
}

/// A moment of each rest after a step began and before it was answered, and then that answer.
pub fn answers(draft: &Draft, rests: &[Range<Duration>]) -> Vec<Duration> {
    let later = &rests[rests.partition_point(|rest| rest.end <= draft.end)..];
    let between = later.iter().take_while(|rest| rest.end <= draft.after);
    let middles = between.map(|rest| (rest.start.max(draft.end) + rest.end) / 2);
    middles.chain([draft.after]).collect()
}
