//! One run of a script on one target, from launching the app to the verdict.

mod verdict;

use std::time::{Duration, Instant};

use super::clock::{Clock, Timer};
use super::pace::Pace;
use super::settle::{Settle, Watcher};
use super::{
    Fault, Note, Outcome, Placement, Replay, ReplayError, RunResult, StepResult, Verdict, name_step,
};
use crate::device::{Action, Device};
use crate::script::{Orientation, Step, StepKind};
use crate::touch::Mapping;

/// How long before a step's recorded time the target is asked about crashes, so that it is not late.
const CRASH_CHECK_ROOM: Duration = Duration::from_millis(350);

/// Why a step ends the run.
enum Halt {
    Verdict(Verdict, String),
    Fault(Fault),
}

impl<E: Into<Fault>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Fault(error.into())
    }
}

pub(super) struct Run<'a> {
    replay: &'a Replay<'a>,
    steps: &'a [Step],
    device: &'a mut dyn Device,
    timer: Timer<'a>,
    began: Instant,
    watcher: Watcher,
    mapping: Mapping,
    /// Which way up the recording is at this point, when the script says.
    orientation: Option<Orientation>,
    /// For each step, why it is to be skipped.
    skips: Vec<Option<String>>,
    results: Vec<StepResult>,
    /// The last step that acted, and when it ended.
    last_action: Option<(usize, Instant)>,
    /// Whether the screen has been waited for since then.
    settled: bool,
    crashes: Vec<String>,
    /// How many of `crashes` an `expect: crash` has accounted for.
    expected_crashes: usize,
    /// Whether one has since the last action. What follows it is then part of the same crash.
    crash_just_found: bool,
}

impl<'a> Run<'a> {
    /// Checks the script against the target, starts the app and turns the screen.
    pub fn start(
        replay: &'a Replay<'a>,
        device: &'a mut dyn Device,
        clock: &'a dyn Clock,
    ) -> Result<Self, ReplayError> {
        let began = clock.now();
        let mut mapping = Mapping {
            recorded: replay.script.screen,
            target: device.screen()?,
            long_press: device.describe().long_press,
        };
        let skips = replay.check_target(device, mapping)?;
        if let Some(launch) = replay.launch() {
            device.perform(&launch)?;
            mapping.target = device.screen()?;
        }
        if let Some(rotation) = replay.first_rotation(&mapping.target) {
            device.perform(&Action::Rotate(rotation))?;
            mapping.target = device.screen()?;
        }
        let steps = &replay.script.steps[..];
        Ok(Self {
            replay,
            steps,
            device,
            timer: Timer::new(clock),
            began,
            watcher: Watcher::default(),
            mapping,
            orientation: replay.first_orientation(),
            skips,
            results: (1..)
                .zip(steps)
                .map(|(number, step)| not_run(number, step))
                .collect(),
            last_action: None,
            settled: false,
            crashes: Vec::new(),
            expected_crashes: 0,
            crash_just_found: false,
        })
    }

    pub fn complete(mut self, on_step: &mut dyn FnMut(usize)) -> Result<RunResult, ReplayError> {
        let screen = self.mapping.target;
        let mut current = 0;
        let ran = (0..self.steps.len()).try_for_each(|index| {
            current = index;
            on_step(index);
            self.timed_step(index)
        });
        // One more look, as the last step may crash the app too.
        let ran = ran.and_then(|()| self.get_ready(self.steps.len(), Pace::UNTIMED));
        let (verdict, reason) = match ran {
            Ok(()) => self.verdict(),
            Err(Halt::Verdict(verdict, reason)) => (verdict, reason),
            Err(Halt::Fault(cause)) => {
                return Err(ReplayError::Stopped {
                    step: self.name(current),
                    cause,
                });
            }
        };
        Ok(RunResult {
            verdict,
            reason,
            device: self.device.describe(),
            screen,
            steps: self.results,
            stack_traces: vec![String::new(); self.crashes.len()],
            crashes: self.crashes,
            failed_step: None,
            last_screen: None,
            hierarchy: None,
            log: None,
            duration_ms: (self.timer.now() - self.began).as_millis() as u64,
        })
    }

    fn name(&self, index: usize) -> String {
        name_step(index, &self.steps[index])
    }

    fn timed_step(&mut self, index: usize) -> Result<(), Halt> {
        let start = self.timer.now();
        self.timer.waited = Duration::ZERO;
        self.timer.sleep_until(start)?;
        let (outcome, gesture) = self.step(index)?;
        let overhead = (self.timer.now() - start).saturating_sub(self.timer.waited + gesture);
        let result = &mut self.results[index];
        result.outcome = outcome;
        result.waited_ms = self.timer.waited.as_millis() as u64;
        result.overhead_ms = overhead.as_millis() as u64;
        Ok(())
    }

    /// Returns the outcome, and the length of the gesture that was played.
    fn step(&mut self, index: usize) -> Result<(Outcome, Duration), Halt> {
        let step = &self.steps[index];
        let outcome = match (&step.kind, self.skips[index].take()) {
            (_, Some(reason)) => self.skip(index, Note::Skipped(reason)),
            (StepKind::Unexplained, _) => self.skip(index, Note::Unexplained),
            (StepKind::Wait(time), _) => {
                self.timer.sleep(*time)?;
                Outcome::Done
            }
            (StepKind::Expect(symptom), _) => self.expect(index, symptom)?,
            _ => return self.act(index),
        };
        Ok((outcome, Duration::ZERO))
    }

    fn skip(&mut self, index: usize, why: Note) -> Outcome {
        self.results[index].notes.push(why);
        Outcome::Skipped
    }

    fn act(&mut self, index: usize) -> Result<(Outcome, Duration), Halt> {
        let step = &self.steps[index];
        let pace = self.last_action.map_or(Pace::UNTIMED, |(previous, _)| {
            let as_recorded = self.replay.options.recorded_timing;
            Pace::between(
                &self.steps[previous],
                step,
                &self.mapping.target,
                as_recorded,
            )
        });
        self.get_ready(index, pace)?;
        let obstacle = if self.crashes.len() > self.expected_crashes {
            Some("the app had already crashed".to_owned())
        } else {
            self.wrong_way_up(step)
        };
        match obstacle {
            Some(reason) if step.optional => {
                return Ok((self.skip(index, Note::Skipped(reason)), Duration::ZERO));
            }
            Some(reason) => {
                let reason = format!("{} cannot be placed: {reason}", self.name(index));
                return Err(Halt::Verdict(Verdict::Diverged, reason));
            }
            None => {}
        }
        let mut gesture = Duration::ZERO;
        if let Some(action) = self.replay.action(step, &self.mapping)? {
            self.device.perform(&action)?;
            if let Action::Touch(plan) = action {
                gesture = plan.duration();
                self.results[index].placement = Some(Placement::Coordinates);
            }
        }
        self.last_action = Some((index, self.timer.now()));
        (self.settled, self.crash_just_found) = (false, false);
        if let StepKind::Rotate(orientation) = step.kind {
            self.orientation = Some(orientation);
            self.mapping.target = self.device.screen()?;
        }
        Ok((Outcome::Done, gesture))
    }

    /// Fractions of an upright screen mean nothing on one that lies on its side.
    fn wrong_way_up(&self, step: &Step) -> Option<String> {
        let recorded = self
            .orientation
            .filter(|_| matches!(step.kind, StepKind::Touch(_)))?;
        let target = Orientation::of_size(self.mapping.target.width, self.mapping.target.height);
        (recorded.is_landscape() != target.is_landscape())
            .then(|| format!("it was recorded in {recorded}, but the target stays in {target}"))
    }

    /// Waits until the step at `index`, which may be one past the last, can begin.
    fn get_ready(&mut self, index: usize, pace: Pace) -> Result<(), Halt> {
        let since = self.last_action.map_or(self.began, |(_, ended)| ended);
        let note = match pace {
            Pace::After(gap) => {
                // A burst leaves no time to ask about crashes, but a long recorded pause does.
                if let Some(early) = gap.checked_sub(CRASH_CHECK_ROOM) {
                    self.timer.sleep_until(since + early)?;
                    self.check_crashes(index)?;
                }
                self.timer.sleep_until(since + gap)?;
                Some(Note::KeptTiming)
            }
            Pace::Settled { at_least, patience } => {
                let note = if self.settled {
                    None
                } else {
                    self.settle(patience)?
                };
                self.check_crashes(index)?;
                self.timer.sleep_until(since + at_least)?;
                note
            }
        };
        if let Some(result) = self.results.get_mut(index) {
            result.notes.extend(note);
        }
        Ok(())
    }

    fn settle(&mut self, patience: Duration) -> Result<Option<Note>, Fault> {
        let timeout = self.replay.options.timeout;
        let settle =
            (self.watcher).settle(self.device, &mut self.timer, patience.min(timeout), timeout)?;
        self.settled = true;
        let screen = self.mapping.target;
        // Asking a phone for its screen is slow, so it is asked only when the app has turned it.
        if self.watcher.saw_landscape() != Some(screen.width > screen.height) {
            self.mapping.target = self.device.screen()?;
        }
        Ok(match (settle, self.last_action) {
            (Settle::Still { answered: false }, Some((previous, _))) => {
                self.results[previous].notes.push(Note::NoAnswer);
                None
            }
            (Settle::Still { .. }, _) => None,
            (Settle::TimedOut, _) => Some(Note::StillMoving),
            (Settle::Hidden, _) => Some(Note::Hidden),
        })
    }
}

fn not_run(number: usize, step: &Step) -> StepResult {
    StepResult {
        number,
        line: step.line,
        step: step.to_string(),
        outcome: Outcome::NotRun,
        placement: None,
        evidence: None,
        recorded: None,
        replayed: None,
        notes: step
            .inferred
            .then_some(Note::Inferred)
            .into_iter()
            .collect(),
        waited_ms: 0,
        overhead_ms: 0,
    }
}
