//! A run's crashes and expectations → its verdict.

use super::{Halt, Run};
use crate::replay::pace::Pace;
use crate::replay::{Outcome, StepResult, Verdict};
use crate::script::{Expectation, Step, StepKind};

impl Run<'_> {
    /// Ends the run at a new crash, unless the script expects one before it next must act.
    pub(super) fn check_crashes(&mut self, next: usize) -> Result<(), Halt> {
        self.crashes = self
            .device
            .crashes(self.replay.script.app.as_deref())?
            .unwrap_or_default();
        if self.crash_just_found {
            self.expected_crashes = self.crashes.len();
        }
        let Some(crash) = self.crashes.get(self.expected_crashes) else {
            return Ok(());
        };
        let expects = |step: &Step| step.kind == StepKind::Expect(Expectation::Crash);
        let passive = |step: &&Step| {
            step.optional
                || matches!(
                    step.kind,
                    StepKind::Wait(_) | StepKind::Expect(_) | StepKind::Unexplained
                )
        };
        let coming = &self.steps[next..];
        if coming.iter().take_while(passive).any(expects) {
            return Ok(());
        }
        let when = self
            .last_action
            .map_or("before the first step".to_owned(), |(index, _)| {
                format!("after {}", self.name(index))
            });
        let hint = coming
            .iter()
            .position(expects)
            .map_or(String::new(), |later| {
                format!(", earlier than {} expects", self.name(next + later))
            });
        Err(Halt::Verdict(
            Verdict::Crashed,
            format!("{when}{hint}: {crash}"),
        ))
    }

    pub(super) fn expect(&mut self, index: usize, symptom: &Expectation) -> Result<Outcome, Halt> {
        self.get_ready(index, Pace::UNTIMED)?;
        let found =
            self.replay
                .shows(symptom, self.expected_crashes, self.device, &mut self.timer)?;
        self.crash_just_found |= found && *symptom == Expectation::Crash;
        self.check_crashes(index + 1)?;
        Ok(if found {
            Outcome::Found
        } else {
            Outcome::Absent
        })
    }

    /// The verdict of a run that reached its end. Optional expectations have no say.
    pub(super) fn verdict(&self) -> (Verdict, String) {
        let binding = || {
            self.results
                .iter()
                .zip(self.steps)
                .filter(|(_, step)| !step.optional)
        };
        let with = |outcome| {
            binding()
                .rfind(|(result, _)| result.outcome == outcome)
                .map(|it| it.0)
        };
        let about = |result: &StepResult, what| {
            format!("{} {what}: {}", self.name(result.number - 1), result.step)
        };
        match (with(Outcome::Absent), with(Outcome::Found)) {
            (Some(absent), _) => (Verdict::NotReproduced, about(absent, "does not hold")),
            (None, Some(found)) => (Verdict::Reproduced, about(found, "holds")),
            (None, None) => (
                Verdict::Completed,
                "every step ran, and the script expects nothing".to_owned(),
            ),
        }
    }
}
