//! One step that acts: when it begins, what is sent, and whether typed text arrived.

use std::time::Duration;

use super::goal::{Goal, Want};
use super::seek::{LONG_REST, Sought};
use super::{GRACE, Halt, LastAction, Run};
use crate::device::{Action, DeviceError};
use crate::locate::{locate, resemblance};
use crate::replay::compare::{Difference, items, says, shows, shows_list};
use crate::replay::pace::Pace;
use crate::replay::place::Placed;
use crate::replay::{Note, Outcome, Placement};
use crate::script::{HIDE_KEYBOARD, Key, Orientation, Press, Step, StepKind};
use crate::touch::Mapping;
use crate::vision::text::folded;

/// How long before a step's recorded time the target is asked and looked at, so that it is not late.
const LEAD: Duration = Duration::from_millis(350);

/// Two presses of a burst within this many dp are on one widget.
const SAME_SPOT: f32 = 24.0;

/// A target that resembles the screen after a scroll this much shows what the scroll was for.
const SHOWS_ALL: f32 = 0.8;

/// How many characters from its end are read back of a text. A field scrolls its start away.
const TAIL: usize = 12;

impl Run<'_> {
    pub(super) fn act(&mut self, index: usize, step: &Step) -> Result<Outcome, Halt> {
        let options = &self.replay.options;
        let as_recorded = options.recorded_timing || options.blind;
        let pace = self.last_action.as_ref().map_or(Pace::UNTIMED, |last| {
            Pace::between(&last.step, step, &self.mapping.target, as_recorded)
        });
        let goal = self.goal(index, step, pace.patience());
        if options.blind && goal.optional && matches!(goal.want, Want::Permission(_)) {
            return Ok(self.skip(
                index,
                Note::Skipped("a blind replay finds no dialog".to_owned()),
            ));
        }
        let scrolled_down = goal.gesture().and_then(|gesture| gesture.scrolls_down());
        let sought = self.await_step(&goal, pace, as_recorded);
        let placed = match sought.and_then(|sought| self.check_obstacles(&goal, step, sought)) {
            Ok(Sought::Ready(placed)) => placed,
            Ok(Sought::Skip(reason)) => {
                self.keep_screens(index, step, None);
                // Its dialog may yet come.
                let is_tap = matches!(goal.want, Want::Widget(_) | Want::Label(..));
                self.rules.extend(step.label.clone().filter(|_| is_tap));
                return Ok(self.skip(index, Note::Skipped(reason)));
            }
            Err(halt) => return Err(halt),
        };
        self.keep_screens(index, step, placed.as_ref());
        if scrolled_down.is_some() && !as_recorded && self.is_needless(&goal)? {
            self.last_action
                .iter_mut()
                .for_each(|last| last.awaited = false);
            let reason = "this screen already shows what it would scroll to";
            return Ok(self.skip(index, Note::Skipped(reason.to_owned())));
        }
        let action = match &placed {
            Some(placed) => {
                let result = &mut self.results[index];
                result.placement = Some(placed.placement);
                result.evidence = placed.found.map(|found| found.evidence.to_string());
                // Only coordinates are still fractions of the recorded screen.
                let recorded = self
                    .mapping
                    .recorded
                    .filter(|_| placed.placement == Placement::Coordinates);
                Some(Action::Touch(
                    Mapping {
                        recorded,
                        ..self.mapping
                    }
                    .compile(&placed.touch),
                ))
            }
            None => self
                .replay
                .action(step, &self.mapping, self.app.as_deref())?,
        };
        match action
            .as_ref()
            .map_or(Ok(()), |action| self.perform(action))
        {
            Err(DeviceError::Unsupported(reason))
                if matches!(action, Some(Action::Shortcut { .. } | Action::Open { .. })) =>
            {
                return match step.optional {
                    true => Ok(self.skip(index, Note::Skipped(reason))),
                    false => Err(Halt::Stuck(reason)),
                };
            }
            done => done?,
        }
        self.acted(index, step, placed, scrolled_down)?;
        if let (Some(Action::Text(text)), false) = (&action, as_recorded) {
            self.read_back(index, step, text)?;
        }
        Ok(Outcome::Done)
    }

    pub(super) fn perform(&mut self, action: &Action) -> Result<(), DeviceError> {
        if let Action::Touch(plan) = action {
            self.gestures += plan.duration();
        }
        self.device.perform(action)
    }

    /// Notes that `step` has been done, by replay or by hand.
    pub(super) fn acted(
        &mut self,
        index: usize,
        step: &Step,
        placed: Option<Placed>,
        scrolled_down: Option<bool>,
    ) -> Result<(), Halt> {
        self.watcher.acted();
        self.crashes.just_found = false;
        self.confinement.follow(step);
        self.secret_typed =
            matches!(&step.kind, StepKind::Type(text) if self.replay.is_secret(text));
        let ended = self.timer.now();
        self.last_action = Some(LastAction {
            index,
            step: step.clone(),
            placed,
            ended,
            scrolled_down,
            awaited: true,
        });
        if let StepKind::Rotate(orientation) = step.kind {
            self.orientation = Some(orientation);
            self.mapping.target = self.device.screen()?;
        }
        Ok(())
    }

    pub(super) fn await_last_answer(&mut self) -> Result<(), Halt> {
        let goal = Goal::rest(self.part.end, Pace::UNTIMED.patience());
        let Some(last) = self.last_action.as_ref().filter(|last| last.awaited) else {
            return self.has_crashed(goal.index, true).map(drop);
        };
        // Where the recording shows what the last step led to, that is waited for.
        let ending = Step {
            before: last.step.after.clone(),
            ..Step::new(StepKind::Unexplained)
        };
        let goal = self.goal(goal.index, &ending, goal.patience);
        match self.seek(&goal) {
            Ok(_) | Err(Halt::Stuck(_)) => self.has_crashed(goal.index, true).map(drop),
            Err(halt) => Err(halt),
        }
    }

    fn await_step(
        &mut self,
        goal: &Goal<'_>,
        pace: Pace,
        as_recorded: bool,
    ) -> Result<Sought, Halt> {
        let since = self
            .last_action
            .as_ref()
            .map_or(self.began, |last| last.ended);
        if let Pace::After(gap) = pace {
            // A burst leaves no time to ask about crashes, but a long recorded pause does.
            if let Some(early) = gap.checked_sub(LEAD) {
                self.timer.sleep_until(since + early)?;
                self.has_crashed(goal.index, true)?;
            }
            if let Some(sought) = self.place_at_once(goal, as_recorded)? {
                if self.timer.now() <= since + gap + LEAD {
                    self.note(goal.index, Note::KeptTiming);
                }
                self.timer.sleep_until(since + gap)?;
                return Ok(sought);
            }
        }
        let sought = self.seek(goal)?;
        self.has_crashed(goal.index, true)?;
        if let Pace::Settled { at_least, .. } = pace {
            self.timer.sleep_until(since + at_least)?;
        }
        Ok(sought)
    }

    /// Places a step that cannot wait for the screen to come to rest, if there is a way to.
    fn place_at_once(
        &mut self,
        goal: &Goal<'_>,
        as_recorded: bool,
    ) -> Result<Option<Sought>, Halt> {
        let ready = |placed| Ok(Some(Sought::Ready(placed)));
        if matches!(goal.want, Want::Nothing | Want::Coordinates(_)) {
            return ready(goal.coordinates());
        }
        let (last, screen) = (self.last_action.as_ref(), self.mapping.target);
        let press_of = |placed: &Placed| Press::of(&placed.touch);
        if let Some((press, at)) = goal.coordinates().as_ref().and_then(press_of)
            && let Some(LastAction {
                step:
                    Step {
                        kind: StepKind::Touch(touch),
                        ..
                    },
                placed: Some(placed),
                ended,
                ..
            }) = last
            && let (Some((_, was)), Some((_, there))) = (Press::of(touch), press_of(placed))
            && crate::touch::distance(screen.place(at), screen.place(was))
                < SAME_SPOT * screen.px_per_dp()
            && self.timer.now() < *ended + LEAD / 2
        {
            return ready(Some(Placed {
                touch: press.at(there),
                ..placed.clone()
            }));
        }
        // One more flick of a list that is still coasting needs no widget.
        let scrolls_on = self.last_scroll().is_some()
            && goal.gesture().is_some_and(|it| it.scrolls_down().is_some());
        let sight = match self.watcher.latest() {
            Some(sight) if scrolls_on => sight,
            _ if as_recorded => self.look(goal.patience)?.sight,
            _ => return Ok(None),
        };
        let mut placed = goal.find(sight.scene())?;
        let limit = self.timer.now() + LEAD + LEAD;
        while placed.is_none() && self.timer.now() < limit {
            placed = goal.find(self.look(goal.patience)?.sight.scene())?;
        }
        Ok(placed.map(|placed| Sought::Ready(Some(placed))))
    }

    /// Refuses a step that has its place, but must not be done there.
    fn check_obstacles(
        &mut self,
        goal: &Goal<'_>,
        step: &Step,
        sought: Sought,
    ) -> Result<Sought, Halt> {
        let Sought::Ready(placed) = &sought else {
            return Ok(sought);
        };
        let hides_keyboard =
            step.kind == StepKind::Key(Key::Back) && step.label.as_deref() == Some(HIDE_KEYBOARD);
        let obstacle = if self.crashes.is_unexplained() {
            Some("the app had already crashed".to_owned())
        } else if hides_keyboard && !self.shows_keyboard()? {
            return Ok(Sought::Skip("no keyboard is showing".to_owned()));
        } else {
            placed.as_ref().and_then(|_| self.wrong_way_up())
        };
        match obstacle {
            Some(reason) if goal.optional => return Ok(Sought::Skip(reason)),
            Some(reason) => return Err(Halt::Stuck(reason)),
            None => {}
        }
        let leaves = matches!(
            step.kind,
            StepKind::Key(Key::Back | Key::Home | Key::Recents)
        );
        let in_burst = self
            .last_action
            .as_ref()
            .is_some_and(|last| self.timer.now() < last.ended + LEAD)
            && self.results[goal.index].notes.contains(&Note::KeptTiming);
        if (placed.is_some() || matches!(step.kind, StepKind::Type(_) | StepKind::Key(_)))
            && !leaves
            && !in_burst
        {
            self.stay_in_app()?;
        }
        Ok(sought)
    }

    fn shows_keyboard(&mut self) -> Result<bool, Halt> {
        let seen = || {
            self.watcher
                .latest()
                .is_some_and(|it| it.scene().keyboard().is_some())
        };
        Ok(self.device.shows_keyboard()?.unwrap_or_else(seen))
    }

    /// Fractions of an upright screen mean nothing on one that lies on its side.
    fn wrong_way_up(&self) -> Option<String> {
        let recorded = self.orientation?;
        let target = Orientation::of_size(self.mapping.target.width, self.mapping.target.height);
        (recorded.is_landscape() != target.is_landscape())
            .then(|| format!("it was recorded in {recorded}, but the target stays in {target}"))
    }

    /// Whether the scroll of `goal`, with any that follow it, only brings into view a widget that
    /// the target shows already.
    fn is_needless(&mut self, goal: &Goal<'_>) -> Result<bool, Halt> {
        let (Some(before), Some(sight)) = (&goal.before, self.watcher.latest()) else {
            return Ok(false);
        };
        let is_swipe =
            |step: &&Step| matches!(step.kind, StepKind::Touch(crate::touch::Touch::Swipe(_)));
        let steps = self.steps;
        let swipes = steps[goal.index..].iter().take_while(is_swipe).count();
        let Some(
            next @ Step {
                kind: StepKind::Touch(touch),
                ..
            },
        ) = steps.get(goal.index + swipes)
        else {
            return Ok(false);
        };
        let (Some((_, at)), Some(source)) = (Press::of(touch), self.frames.get(&next.before))
        else {
            return Ok(false);
        };
        let shown_on = |scene| -> Result<bool, Halt> {
            let found = locate(&source, at, scene)?;
            Ok(found.is_some_and(|it| {
                Placed::on(it, Press::Tap(None), Placement::Widget).is_recognised()
            }))
        };
        Ok(shows_list(before)
            && resemblance(&source, sight.scene()) >= SHOWS_ALL
            && shown_on(sight.scene())?
            && !shown_on(before)?)
    }

    /// Waits until the end of `text`, which has just been typed, is on the screen.
    fn read_back(&mut self, index: usize, step: &Step, text: &str) -> Result<(), Halt> {
        let line = text.rsplit('\n').next().unwrap_or_default().trim();
        let letters: Vec<char> = folded(line).chars().collect();
        let tail = String::from_iter(&letters[letters.len().saturating_sub(TAIL)..]);
        let is_judged = matches!(
            self.steps.get(index + 1),
            Some(Step {
                kind: StepKind::Expect(_),
                ..
            })
        );
        if tail.is_empty() || is_judged || self.secret_typed {
            return Ok(());
        }
        let deadline = self.timer.now() + self.replay.options.timeout;
        loop {
            let look = self.look(GRACE)?;
            if self.has_crashed(index + 1, false)? || look.sight.is_hidden() {
                return Ok(());
            }
            let overdue = self.timer.now() >= deadline;
            if look.still_for.is_zero() && !overdue {
                continue;
            }
            let target = look.sight.scene();
            let change = self
                .watcher
                .before()
                .map(|it| Difference::between(it.scene(), target));
            let new =
                items(target).filter(|item| change.as_ref().is_none_or(|it| it.touches(item.rect)));
            let read: String = new
                .filter_map(|item| item.reading().ok())
                .map(|line| folded(&line.text))
                .collect();
            if read.contains(&tail) {
                return Ok(());
            }
            if overdue || look.still_for >= if look.answered { LONG_REST } else { GRACE } {
                let listed = self.device.text()?;
                if listed.as_ref().is_some_and(|it| folded(it).contains(&tail)) {
                    return Ok(());
                }
                let recorded = self.frames.get(&step.after);
                let was_shown = recorded.is_some_and(|it| shows(&it, line, &[]).unwrap_or(false));
                // A reader may fail on text that is there; a target that lists its text does not.
                if was_shown && (!look.answered || listed.is_some_and(|it| !says(&[&it], line))) {
                    return Err(Halt::Stuck(
                        "the text did not arrive in a field as it was typed".to_owned(),
                    ));
                }
                self.note(index, Note::NotReadBack);
                return Ok(());
            }
        }
    }
}
