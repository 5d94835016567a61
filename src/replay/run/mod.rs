//! One run of a script on one target, from launching the app to the verdict.

mod act;
mod clear;
mod expect;
mod goal;
mod seek;
mod verdict;

use std::ops::Range;
use std::time::{Duration, Instant};

use super::clock::{Clock, Timer};
use super::confine::Confinement;
use super::frames::Frames;
use super::place::{Placed, fingers};
use super::watch::{Endless, Look, Watcher};
use super::{
    Fault, Help, Note, Observer, Outcome, Placement, Replay, ReplayError, RunResult, StepResult,
    Stuck, name_step,
};
use crate::device::{Action, Device};
use crate::script::{Orientation, Step, StepKind};
use crate::touch::Mapping;
use verdict::Crashes;

/// How long a screen must stand still before an answer that is overdue counts as not coming.
/// Shorter acts while a slow network is still loading; longer slows down steps that differ harmlessly.
pub(super) const GRACE: Duration = Duration::from_millis(2500);

/// Why a step does not come to its end.
enum Halt {
    /// It cannot be placed or had another effect, for this reason.
    Stuck(String),
    /// The app crashed where the script does not expect it to.
    Crashed(String),
    Fault(Fault),
}

impl<E: Into<Fault>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Fault(error.into())
    }
}

/// The last step that acted.
struct LastAction {
    index: usize,
    step: Step,
    placed: Option<Placed>,
    ended: Instant,
    /// For a scroll, whether it went down.
    scrolled_down: Option<bool>,
    /// Whether the target's answer to it has yet to be seen.
    awaited: bool,
}

pub(super) struct Run<'a> {
    replay: &'a Replay<'a>,
    steps: &'a [Step],
    /// The steps that are to be run.
    part: Range<usize>,
    app: Option<String>,
    device: &'a mut dyn Device,
    timer: Timer<'a>,
    began: Instant,
    watcher: Watcher,
    frames: Frames<'a>,
    mapping: Mapping,
    /// Which way up the recording is at this point, when the script says.
    orientation: Option<Orientation>,
    /// For each step, why it is to be skipped.
    skips: Vec<Option<String>>,
    results: Vec<StepResult>,
    last_action: Option<LastAction>,
    /// The time that gestures have taken in this step.
    gestures: Duration,
    /// Whether replay has scrolled the content by itself in this step.
    content_moved: bool,
    /// Whether it has in any step, so that a list may stand elsewhere than in the recording.
    has_scrolled: bool,
    /// The buttons that dismiss dialogs: the user's, and those of optional steps that were skipped.
    rules: Vec<String>,
    /// A step that changed the recorded screen and not the target's.
    unanswered: Option<usize>,
    /// Whether a variable's value has just been typed, and a phone may show its last character.
    secret_typed: bool,
    confinement: Confinement,
    crashes: Crashes,
}

impl<'a> Run<'a> {
    /// Checks the script against the target, starts the app and turns the screen.
    pub fn start(
        replay: &'a Replay<'a>,
        device: &'a mut dyn Device,
        clock: &'a dyn Clock,
    ) -> Result<Self, ReplayError> {
        let (began, options) = (clock.now(), &replay.options);
        let app = replay.app(device);
        let mut mapping = replay.mapping(device)?;
        let skips = replay.check_target(device, mapping)?;
        let crashes = Crashes::start(replay, device, began)?;
        if let Some(launch) = replay.launch(app.as_deref()) {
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
            part: replay.part(),
            confinement: Confinement::new(app.as_deref(), &options.other_apps),
            app,
            device,
            timer: Timer::new(clock),
            began,
            watcher: Watcher::new(began),
            frames: Frames::new(replay.script, &options.folder),
            mapping,
            orientation: replay.first_orientation(),
            skips,
            results: (1..)
                .zip(steps)
                .map(|(number, step)| not_run(number, step))
                .collect(),
            last_action: None,
            gestures: Duration::ZERO,
            content_moved: false,
            has_scrolled: false,
            rules: options.dismiss.clone(),
            unanswered: None,
            secret_typed: false,
            crashes,
        })
    }

    pub fn complete(mut self, observer: &mut dyn Observer) -> RunResult {
        let screen = self.mapping.target;
        let mut current = self.part.start;
        let ran = self.part.clone().try_for_each(|index| {
            current = index;
            observer.step_begins(index);
            self.timed_step(index, observer)
        });
        // One more look, as the last step may crash the app too.
        let ran = ran.and_then(|()| self.await_last_answer());
        let (verdict, reason, failed) = self.conclude(ran, current);
        let duration_ms = (self.timer.now() - self.began).as_millis() as u64;
        let (secrets, options) = (&self.replay.secrets, &self.replay.options);
        let last_sight =
            (self.watcher.latest()).filter(|_| options.keep_screens && !self.secret_typed);
        let [hierarchy, log] = match options.keep_diagnostics {
            true => self
                .diagnostics()
                .map(|text| text.map(|text| secrets.redact(&text))),
            false => [None, None],
        };
        let crashes = &self.crashes.seen;
        RunResult {
            verdict,
            reason,
            device: self.device.describe(),
            screen,
            steps: self.results,
            crashes: crashes.iter().map(|it| it.summary.clone()).collect(),
            stack_traces: crashes.iter().map(|it| it.trace.clone()).collect(),
            failed_step: failed.map(|index| index + 1),
            duration_ms,
            last_screen: last_sight.and_then(|it| secrets.shot(it.scene(), Vec::new(), None)),
            hierarchy,
            log,
        }
    }

    /// The hierarchy and the log, as far as a target that may be gone still gives them.
    fn diagnostics(&mut self) -> [Option<String>; 2] {
        let nodes = self.device.hierarchy().ok().flatten();
        let line = |node: crate::vision::Node| {
            let (from, to) = (node.area.top_left, node.area.bottom_right);
            let edges = [from.x, from.y, to.x, to.y].map(|edge| (100.0 * edge).round());
            let tap = if node.clickable { " clickable" } else { "" };
            let [text, description] =
                [node.text, node.description].map(|it| self.replay.secrets.redact(&it));
            format!(
                "{edges:?}% {} #{} {text:?} {description:?}{tap}\n",
                node.class, node.id
            )
        };
        let hierarchy = nodes.map(|nodes| nodes.into_iter().map(line).collect());
        [
            hierarchy,
            (self.app.as_ref()).and_then(|app| self.device.log(app).ok()?),
        ]
    }

    fn name(&self, index: usize) -> String {
        name_step(index, &self.steps[index])
    }

    fn note(&mut self, index: usize, note: Note) {
        if let Some(result) = self
            .results
            .get_mut(index)
            .filter(|it| !it.notes.contains(&note))
        {
            result.notes.push(note);
        }
    }

    fn timed_step(&mut self, index: usize, observer: &mut dyn Observer) -> Result<(), Halt> {
        let start = self.timer.now();
        (self.timer.waited, self.gestures) = (Duration::ZERO, Duration::ZERO);
        self.content_moved = false;
        let outcome = self.assisted_step(index, observer);
        let overhead = (self.timer.now() - start).saturating_sub(self.timer.waited + self.gestures);
        let result = &mut self.results[index];
        result.waited_ms = self.timer.waited.as_millis() as u64;
        result.overhead_ms = overhead.as_millis() as u64;
        result.outcome = outcome?;
        Ok(())
    }

    fn assisted_step(
        &mut self,
        index: usize,
        observer: &mut dyn Observer,
    ) -> Result<Outcome, Halt> {
        let mut step = self.steps[index].clone();
        loop {
            let reason = match self.step(index, &step) {
                Err(Halt::Stuck(reason)) => reason,
                other => return other,
            };
            let sight = self.watcher.latest();
            let screen = sight.as_ref().map(|sight| sight.scene());
            match observer.help(&Stuck {
                index,
                step: &step,
                reason: &reason,
                screen,
            }) {
                Help::GiveUp => return Err(Halt::Stuck(reason)),
                Help::Retry => {}
                Help::Replace(other) => step = *other,
                Help::Skip => {
                    return Ok(self.skip(index, Note::Skipped("a person chose to".to_owned())));
                }
                Help::Done => {
                    self.results[index].placement = Some(Placement::Hand);
                    self.acted(index, &step, None, None)?;
                    return Ok(Outcome::Done);
                }
            }
            // Whatever the person has done since takes the place of the last step's answer.
            self.watcher.disturbed();
            self.last_action
                .iter_mut()
                .for_each(|last| last.awaited = false);
        }
    }

    fn step(&mut self, index: usize, step: &Step) -> Result<Outcome, Halt> {
        self.timer.sleep(Duration::ZERO)?;
        match (&step.kind, self.skips[index].take()) {
            (_, Some(reason)) => Ok(self.skip(index, Note::Skipped(reason))),
            (StepKind::Unexplained, _) => Ok(self.skip(index, Note::Unexplained)),
            (StepKind::Wait(time), _) => {
                self.timer.sleep(*time)?;
                self.watcher.disturbed();
                Ok(Outcome::Done)
            }
            (StepKind::Expect(symptom), _) => self.expect(index, step, symptom),
            _ => self.act(index, step),
        }
    }

    /// Fails if the app in front is one that this run may not touch.
    fn stay_in_app(&mut self) -> Result<(), Halt> {
        match self.confinement.stranger(self.device, &mut self.timer)? {
            Some(front) => Err(Halt::Stuck(format!(
                "{front} is in front, not the script's app; to let the script touch it, add --allow-app {front}"
            ))),
            None => Ok(()),
        }
    }

    fn skip(&mut self, index: usize, why: Note) -> Outcome {
        self.note(index, why);
        Outcome::Skipped
    }

    /// The next capture. A spinner is waited for until it has turned for `patience`.
    fn look(&mut self, patience: Duration) -> Result<Look, Fault> {
        let timeout = self.replay.options.timeout;
        let endless = Endless {
            small: patience.min(timeout),
            large: timeout,
        };
        let screen = self.mapping.target;
        let look = self
            .watcher
            .look(self.device, &screen, &mut self.timer, endless)?;
        // Asking a phone for its screen is slow, so it is asked only when the app has turned it.
        if look.sight.is_landscape() != (screen.width > screen.height) {
            self.mapping.target = self.device.screen()?;
        }
        Ok(look)
    }

    /// Puts the recorded screen and the target's latest one in the step's result.
    fn keep_screens(&mut self, index: usize, step: &Step, placed: Option<&Placed>) {
        if !self.replay.options.keep_screens {
            return;
        }
        let (frame, touches) = match &step.kind {
            StepKind::Expect(crate::script::Expectation::Frame(path)) => {
                (Some(path.clone()), Vec::new())
            }
            StepKind::Expect(_) => (step.after.clone(), Vec::new()),
            StepKind::Touch(touch) => (step.before.clone(), fingers(touch)),
            _ => (step.before.clone(), Vec::new()),
        };
        let (secrets, result) = (&self.replay.secrets, &mut self.results[index]);
        result.recorded =
            (self.frames.get(&frame)).and_then(|it| secrets.shot(&it, touches, step.widget));
        let touches = placed.map_or(Vec::new(), |placed| fingers(&placed.touch));
        result.replayed = (self.watcher.latest().filter(|_| !self.secret_typed))
            .and_then(|it| secrets.shot(it.scene(), touches, placed.and_then(Placed::bounds)));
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
        notes: step
            .inferred
            .then_some(Note::Inferred)
            .into_iter()
            .collect(),
        waited_ms: 0,
        overhead_ms: 0,
        recorded: None,
        replayed: None,
    }
}
