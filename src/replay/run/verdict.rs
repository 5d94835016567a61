//! A run's crashes and expectations → its verdict.

use std::time::{Duration, Instant};

use super::{Halt, Run};
use crate::device::{Crash, Device, DeviceError};
use crate::interrupt;
use crate::replay::{Fault, Outcome, Replay, StepResult, Verdict};
use crate::script::{Expectation, Step, StepKind};

/// Between two questions about crashes while a step waits.
const POLL: Duration = Duration::from_secs(1);

/// The crashes of one run.
pub(super) struct Crashes {
    /// How many the target had seen before the run.
    earlier: usize,
    /// Those since, with the values of variables hidden.
    pub seen: Vec<Crash>,
    /// How many of them an `expect: crash` has accounted for.
    expected: usize,
    /// Whether one has since the last action. What follows it is then part of the same crash.
    pub just_found: bool,
    asked: Instant,
}

impl Crashes {
    pub fn start(
        replay: &Replay<'_>,
        device: &mut dyn Device,
        now: Instant,
    ) -> Result<Self, DeviceError> {
        let earlier = device
            .crashes(replay.script.app.as_deref())?
            .unwrap_or_default();
        Ok(Self {
            earlier: earlier.len(),
            seen: Vec::new(),
            expected: 0,
            just_found: false,
            asked: now,
        })
    }

    /// Whether there is one that no `expect: crash` has accounted for yet.
    pub fn is_unexplained(&self) -> bool {
        self.seen.len() > self.expected
    }
}

impl Run<'_> {
    /// Asks the target about crashes, and returns whether it could tell.
    pub(super) fn read_crashes(&mut self) -> Result<bool, Fault> {
        let listed = self.device.crashes(self.replay.script.app.as_deref())?;
        let (crashes, secrets) = (&mut self.crashes, &self.replay.secrets);
        crashes.asked = self.timer.now();
        if let Some(listed) = &listed {
            let redacted = |crash| secrets.redact_crash(crash);
            crashes.seen = listed.iter().skip(crashes.earlier).map(redacted).collect();
        }
        if crashes.just_found {
            crashes.expected = crashes.seen.len();
        }
        Ok(listed.is_some())
    }

    /// Whether the app has crashed as the script expects it to before the step at `next` or a later
    /// one must act. Any other crash ends the run. The target is asked `now`, or else now and then.
    pub(super) fn has_crashed(&mut self, next: usize, now: bool) -> Result<bool, Halt> {
        let is_hidden = self.watcher.latest().is_some_and(|sight| sight.is_hidden());
        if now || is_hidden || self.timer.now() >= self.crashes.asked + POLL {
            self.read_crashes()?;
        }
        let Some(crash) = self.crashes.seen.get(self.crashes.expected) else {
            return Ok(false);
        };
        let expects = |step: &Step| step.kind == StepKind::Expect(Expectation::Crash);
        let passive = |step: &&Step| {
            step.optional
                || matches!(
                    step.kind,
                    StepKind::Wait(_) | StepKind::Expect(_) | StepKind::Unexplained
                )
        };
        let coming = &self.steps[next..self.part.end];
        if coming.iter().take_while(passive).any(expects) {
            return Ok(true);
        }
        let when = (self.last_action.as_ref()).map_or("before the first step".to_owned(), |last| {
            format!("after {}", self.name(last.index))
        });
        let hint = coming
            .iter()
            .position(expects)
            .map_or(String::new(), |later| {
                format!(", earlier than {} expects", self.name(next + later))
            });
        Err(Halt::Crashed(format!("{when}{hint}: {}", crash.summary)))
    }

    /// The verdict, its reason and the step to blame, for a run that ended at the step at `current`.
    pub(super) fn conclude(
        &mut self,
        ran: Result<(), Halt>,
        current: usize,
    ) -> (Verdict, String, Option<usize>) {
        // A crash is the likeliest reason for a screen that went astray.
        let ran = match ran {
            Err(Halt::Stuck(reason)) => self
                .has_crashed(current, true)
                .and(Err(Halt::Stuck(reason))),
            other => other,
        };
        let name = self.name(current);
        let (verdict, reason) = match ran {
            Ok(()) => return self.judge(),
            Err(Halt::Crashed(reason)) => {
                return (
                    Verdict::Crashed,
                    reason,
                    self.last_action.as_ref().map(|last| last.index),
                );
            }
            Err(Halt::Stuck(reason)) => (Verdict::Diverged, format!("at {name}: {reason}")),
            Err(Halt::Fault(_)) if interrupt::requested() => {
                (Verdict::Stopped, format!("at {name}: interrupted"))
            }
            Err(Halt::Fault(cause)) => (
                Verdict::Stopped,
                format!(
                    "at {name}: {}",
                    self.replay.secrets.redact(&cause.to_string())
                ),
            ),
        };
        if self.results[current].outcome == Outcome::NotRun {
            self.results[current].outcome = Outcome::Failed;
        }
        if self.results[current].replayed.is_none() {
            self.keep_screens(current, &self.steps[current], None);
        }
        (verdict, reason, Some(current))
    }

    /// The same for a run that reached its end. Optional expectations have no say.
    fn judge(&self) -> (Verdict, String, Option<usize>) {
        let with = |outcome| {
            (self.results.iter().zip(self.steps))
                .rfind(|(result, step)| !step.optional && result.outcome == outcome)
                .map(|it| it.0)
        };
        let about = |result: &StepResult, what| {
            let how = result
                .evidence
                .as_ref()
                .filter(|_| result.outcome == Outcome::Absent);
            let how = how.map_or(String::new(), |how| format!(" ({how})"));
            format!(
                "{} {what}: {}{how}",
                self.name(result.number - 1),
                result.step
            )
        };
        match (with(Outcome::Absent), with(Outcome::Found), self.unanswered) {
            // The symptom may be absent only because that step was lost.
            (Some(_), _, Some(lost)) => {
                let reason = "it changed the recorded screen but not this one, and the symptom did not follow";
                (
                    Verdict::Diverged,
                    format!("at {}: {reason}", self.name(lost)),
                    Some(lost),
                )
            }
            (Some(absent), ..) => (Verdict::NotReproduced, about(absent, "does not hold"), None),
            (None, Some(found), _) => (Verdict::Reproduced, about(found, "holds"), None),
            (None, None, _) => (
                Verdict::Completed,
                "every step ran, and the script expects nothing".to_owned(),
                None,
            ),
        }
    }
}
