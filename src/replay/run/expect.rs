//! Looks for a script's symptom on a target. Not knowing never passes for "it is gone".

use std::rc::Rc;
use std::time::Duration;

use super::clear::Dismissed;
use super::goal::Goal;
use super::seek::{LONG_REST, SHORT_REST};
use super::{GRACE, Halt, Run};
use crate::device::DeviceError;
use crate::replay::Outcome;
use crate::replay::compare::{Finding, Symptom, holds_text, says, shows, shows_list};
use crate::replay::scroll::Search;
use crate::replay::watch::{Look, Sight};
use crate::script::{Expectation, Step, StepKind};
use crate::vision::{ModelError, Scene};

/// Between two questions about crashes.
const POLL: Duration = Duration::from_millis(200);

/// What one screen showed lies within this many scrolls on a smaller one. Each is read in full.
const MOST_SCROLLS: usize = 4;

/// Whether a symptom shows, and what that rests on.
type Judgement = (bool, Option<String>);

fn unknown(what: &str) -> Halt {
    DeviceError::NotSent(format!("{what}, so the symptom cannot be checked")).into()
}

fn reads(scene: &Scene, text: &str) -> Result<bool, ModelError> {
    let lines: Vec<_> = scene
        .lines()?
        .iter()
        .map(|line| line.text.as_str())
        .collect();
    Ok(holds_text(&lines.join("\n"), text, true))
}

impl Run<'_> {
    pub(super) fn expect(
        &mut self,
        index: usize,
        step: &Step,
        symptom: &Expectation,
    ) -> Result<Outcome, Halt> {
        let mut goal = Goal::rest(index, GRACE);
        let (before, scrolled) = (self.frames.get(&step.before), self.last_scroll().is_some());
        let (found, evidence) = match symptom {
            Expectation::Crash => (self.await_crash()?, None),
            Expectation::Frame(path) => {
                let after = self.frames.load(path)?;
                goal.before = Some(after.clone());
                self.await_frame(
                    &goal,
                    step,
                    &Symptom::new(before.as_deref(), &after, step.widget).after_scroll(scrolled),
                )?
            }
            Expectation::Text(text) | Expectation::NoText(text) => {
                let text = text.expand(&self.replay.options.variables)?;
                let wanted = matches!(symptom, Expectation::Text(_));
                goal.before = self.frames.get(&step.after);
                // While the text is the recording's own, its frames say where it is and what else changed.
                match goal
                    .before
                    .as_ref()
                    .filter(|_| wanted && before.is_some() && step.widget.is_some())
                {
                    Some(after) if shows(after, &text, &[])? && self.is_last(index) => self
                        .await_frame(
                            &goal,
                            step,
                            &Symptom::new(before.as_deref(), after, step.widget)
                                .after_scroll(scrolled),
                        )?,
                    _ => (self.await_text(&goal, step, &text, wanted)?, None),
                }
            }
        };
        if self.results[index].replayed.is_none() {
            self.keep_screens(index, step, None);
        }
        let secrets = &self.replay.secrets;
        self.results[index].evidence =
            evidence.map(|evidence| match secrets.shows_in(&evidence) && !found {
                true => "the screens differ in a text that shows a variable".to_owned(),
                false => evidence,
            });
        self.last_action
            .iter_mut()
            .for_each(|last| last.awaited &= !found && *symptom == Expectation::Crash);
        self.crashes.just_found |= found && *symptom == Expectation::Crash;
        self.has_crashed(index + 1, true)?;
        Ok(if found {
            Outcome::Found
        } else {
            Outcome::Absent
        })
    }

    fn is_last(&self, index: usize) -> bool {
        index + 1 == self.steps.len()
    }

    fn await_crash(&mut self) -> Result<bool, Halt> {
        let deadline = self.timer.now() + self.replay.options.timeout;
        loop {
            let asked = self.timer.now();
            if !self.read_crashes()? {
                return Err(unknown("the crash log is unreadable"));
            }
            if self.crashes.is_unexplained() || asked >= deadline {
                if self.replay.options.keep_screens {
                    self.look(GRACE)?;
                }
                return Ok(self.crashes.is_unexplained());
            }
            self.timer.sleep(POLL)?;
        }
    }

    /// Looks until `judge`, which is told whether time is up, has an answer. Dialogs are dismissed
    /// on the way.
    fn await_judgement<T>(
        &mut self,
        goal: &Goal<'_>,
        mut judge: impl FnMut(&mut Self, &Look, bool) -> Result<Option<T>, Halt>,
    ) -> Result<T, Halt> {
        let timeout = self.replay.options.timeout;
        let mut deadline = self.timer.now() + timeout;
        let (mut dismissed, mut checked) = (Dismissed::default(), None::<Rc<Sight>>);
        loop {
            let look = self.look(GRACE)?;
            let now = self.timer.now();
            let overdue = self.has_crashed(goal.index, false)? || now >= deadline;
            if look.still_for.is_zero() && now < deadline + timeout {
                continue;
            }
            if checked
                .replace(look.sight.clone())
                .is_none_or(|it| !Rc::ptr_eq(&it, &look.sight))
                && self.dismiss(goal, &look.sight, false, &mut dismissed)?
            {
                deadline = self.timer.now() + timeout;
            } else if (dismissed.pending.is_none() || overdue)
                && let Some(answer) = judge(self, &look, overdue)?
            {
                return Ok(answer);
            }
        }
    }

    /// Whether `text` comes to be on the screen if it is `wanted`, or stays off it if it is not.
    fn await_text(
        &mut self,
        goal: &Goal<'_>,
        step: &Step,
        text: &str,
        wanted: bool,
    ) -> Result<bool, Halt> {
        self.await_judgement(goal, |run, look, overdue| {
            let listed = run
                .device
                .text()?
                .map(|shown| holds_text(&shown, text, false));
            // A list leaves out toasts, and what is drawn on a canvas.
            let shown = match (listed, look.sight.is_hidden()) {
                (Some(true), _) => true,
                (Some(false), true) => false,
                (Some(false), false) => reads(look.sight.scene(), text).unwrap_or(false),
                (None, true) => return Err(unknown("the target hides this screen from capture")),
                (None, false) => reads(look.sight.scene(), text)?,
            };
            // A screen that has yet to answer, or to load, proves nothing.
            let rest = if wanted && look.answered {
                Duration::ZERO
            } else {
                GRACE
            };
            if shown == wanted && (overdue || look.still_for >= rest) {
                return Ok(Some(true));
            }
            if overdue && wanted {
                let find = |run: &mut Self, scene: &Scene| {
                    let listed = run.device.text()?.map(|it| holds_text(&it, text, false));
                    Ok(listed.map_or_else(|| reads(scene, text), Ok)?.then_some(()))
                };
                return Ok(Some(
                    run.search_content(goal, step, look, find)?.unwrap_or(false),
                ));
            }
            Ok(overdue.then_some(false))
        })
    }

    fn await_frame(
        &mut self,
        goal: &Goal<'_>,
        step: &Step,
        symptom: &Symptom<'_>,
    ) -> Result<Judgement, Halt> {
        let mut last: Option<(Rc<Sight>, Finding)> = None;
        self.await_judgement(goal, |run, look, overdue| {
            if look.sight.is_hidden() {
                return Err(unknown("the target hides this screen from capture"));
            }
            let rest = if symptom.is_a_change() && look.answered {
                SHORT_REST
            } else {
                GRACE
            };
            if look.still_for < rest && !overdue {
                return Ok(None);
            }
            if last
                .as_ref()
                .is_none_or(|(sight, _)| !Rc::ptr_eq(sight, &look.sight))
            {
                let earlier = run.watcher.before();
                let finding =
                    symptom.compare(earlier.as_ref().map(|it| it.scene()), look.sight.scene())?;
                last = Some((look.sight.clone(), finding));
            }
            Ok(match last.as_ref().expect("it was just made").1.clone() {
                Finding::Same(0) if symptom.is_a_change() && !look.answered => {
                    overdue.then(|| (false, Some("the screen did not change".to_owned())))
                }
                // With nothing to go by, a pressed button's tint would pass for the answer.
                Finding::Same(0) if look.still_for < GRACE && !overdue => None,
                Finding::Same(count) => {
                    Some((true, Some(format!("{count} texts and icons agree"))))
                }
                Finding::Differs(_)
                    if overdue
                        && (run.watcher.before()).is_some_and(|it| {
                            symptom.is_covered(it.scene(), look.sight.scene())
                        }) =>
                {
                    let reason =
                        "a dialog covers the symptom's place; name its button with --dismiss";
                    return Err(Halt::Stuck(reason.to_owned()));
                }
                Finding::Differs(how) => overdue.then_some((false, Some(how))),
                Finding::Beyond(_) if look.still_for < LONG_REST && !overdue => None,
                Finding::Beyond(texts) => run.find_beyond(goal, step, look, texts, overdue)?,
            })
        })
    }

    /// Seeks `texts`, which the recording shows and for which the target's screen has no room.
    fn find_beyond(
        &mut self,
        goal: &Goal<'_>,
        step: &Step,
        look: &Look,
        mut texts: Vec<String>,
        overdue: bool,
    ) -> Result<Option<Judgement>, Halt> {
        let found = Some((
            true,
            Some("all agrees, in part beyond the screen".to_owned()),
        ));
        if let Some(listed) = self.device.text()? {
            texts.retain(|text| !says(&listed.lines().collect::<Vec<_>>(), text));
        }
        if texts.is_empty() {
            return Ok(found);
        }
        if look.still_for < GRACE && !overdue {
            return Ok(None);
        }
        let find = |_: &mut Self, scene: &Scene| {
            texts.retain(|text| !shows(scene, text, &[]).unwrap_or(false));
            Ok(texts.is_empty().then_some(()))
        };
        match self.search_content(goal, step, look, find)? {
            Some(true) => Ok(found),
            Some(false) => Ok(Some((
                false,
                Some(format!("the target does not show {:?}", texts[0])),
            ))),
            None => Err(Halt::Stuck(
                "part of the symptom lies beyond this screen; use a larger one, or expect a text"
                    .to_owned(),
            )),
        }
    }

    /// Whether scrolling brings up what `find` seeks. `None` where scrolling could disturb: on
    /// anything but a list, and before further steps.
    fn search_content(
        &mut self,
        goal: &Goal<'_>,
        step: &Step,
        look: &Look,
        find: impl FnMut(&mut Self, &Scene) -> Result<Option<()>, Halt>,
    ) -> Result<Option<bool>, Halt> {
        let acts = |step: &Step| !matches!(step.kind, StepKind::Expect(_) | StepKind::Unexplained);
        if self.steps[goal.index..].iter().any(acts)
            || !shows_list(look.sight.scene())
            || self.replay.options.blind
        {
            return Ok(None);
        }
        self.keep_screens(goal.index, step, None);
        let found = self.scroll_until(
            goal.index,
            Search::new(true, false).limited(MOST_SCROLLS),
            look.sight.clone(),
            find,
        )?;
        if found.is_some() {
            self.keep_screens(goal.index, step, None);
        }
        Ok(Some(found.is_some()))
    }
}
