//! What replay does of its own accord to reach a step: dismissing dialogs, and scrolling.

use std::rc::Rc;

use super::goal::{Goal, Want};
use super::{GRACE, Halt, Run};
use crate::device::Action;
use crate::replay::Note;
use crate::replay::compare::{Difference, items, paired};
use crate::replay::dialogs::dismissal;
use crate::replay::place::Placed;
use crate::replay::scroll::{Search, lies_below};
use crate::replay::watch::Sight;
use crate::script::{StepKind, Touch};
use crate::vision::Scene;

/// The most dialogs dismissed for one step, so that one which keeps returning ends the run.
const MOST_DIALOGS: usize = 4;

/// The dialogs that have been dismissed while waiting for one step.
#[derive(Default)]
pub(super) struct Dismissed {
    count: usize,
    /// The button last tapped, until it has gone: that tap may still be on its way.
    pub pending: Option<String>,
}

impl Run<'_> {
    /// Taps the button of a dialog that the recording does not have, if a rule names one. Unless
    /// `thorough`, only text that is new on the target and foreign to the recording is read.
    pub(super) fn dismiss(
        &mut self,
        goal: &Goal<'_>,
        sight: &Sight,
        thorough: bool,
        dismissed: &mut Dismissed,
    ) -> Result<bool, Halt> {
        // A permission may be asked for at another moment than it was in the recording.
        let answers = (self.steps.iter().enumerate()).filter_map(|(index, step)| match step.kind {
            StepKind::Permission(answer) => Some((index.abs_diff(goal.index), answer)),
            _ => None,
        });
        let answer = (answers.min_by_key(|it| it.0).map(|it| it.1))
            .filter(|_| goal.before.is_some() && !matches!(goal.want, Want::Permission(_)));
        let own_label = self
            .steps
            .get(goal.index)
            .and_then(|step| step.label.as_deref());
        let rules: Vec<&str> = (self.rules.iter().map(String::as_str))
            .filter(|it| Some(*it) != own_label)
            .collect();
        if self.replay.options.blind || (rules.is_empty() && answer.is_none()) {
            return Ok(false);
        }
        let (target, recorded) = (sight.scene(), goal.before.as_deref());
        let mut candidates: Vec<_> = match recorded.filter(|_| !thorough) {
            Some(recorded) => (paired(target, recorded).into_iter())
                .filter_map(|(item, partner)| partner.is_none().then_some(item))
                .collect(),
            None => items(target).collect(),
        };
        if let Some(earlier) = self.watcher.before().filter(|_| !thorough) {
            let change = Difference::between(earlier.scene(), target);
            candidates.retain(|item| change.touches(item.rect));
        }
        let Some((label, placed)) = dismissal(&rules, answer, &candidates, recorded)? else {
            dismissed.pending = None;
            return Ok(false);
        };
        if dismissed.pending.as_ref() == Some(&label) || dismissed.count == MOST_DIALOGS {
            return Ok(false);
        }
        self.play(&placed.touch)?;
        self.note(goal.index, Note::Dismissed(label.clone()));
        (dismissed.count, dismissed.pending) = (dismissed.count + 1, Some(label));
        Ok(true)
    }

    /// Plays a gesture of replay's own.
    fn play(&mut self, touch: &Touch) -> Result<(), Halt> {
        self.stay_in_app()?;
        self.perform(&Action::Touch(self.mapping.compile(touch)))?;
        self.watcher.disturbed();
        Ok(())
    }

    pub(super) fn scroll_to(
        &mut self,
        goal: &Goal<'_>,
        sight: Rc<Sight>,
        last_try: bool,
    ) -> Result<Option<Placed>, Halt> {
        let hint = (goal.before.as_ref().zip(goal.recorded_place()))
            .and_then(|(before, at)| lies_below(before, at, sight.scene()));
        let down = hint.or(self.last_scroll()).unwrap_or(true);
        let find =
            |_: &mut Self, scene: &Scene| Ok(goal.find(scene)?.filter(Placed::is_recognised));
        self.scroll_until(goal.index, Search::new(down, last_try), sight, find)
    }

    /// Scrolls through the content, from `sight`, until `find` gives something.
    pub(super) fn scroll_until<T>(
        &mut self,
        index: usize,
        mut search: Search,
        mut sight: Rc<Sight>,
        mut find: impl FnMut(&mut Self, &Scene) -> Result<Option<T>, Halt>,
    ) -> Result<Option<T>, Halt> {
        let mut moved = true;
        while let Some(scroll) = search.next(moved, sight.scene()) {
            self.play(&scroll)?;
            let earlier = std::mem::replace(&mut sight, self.await_rest()?);
            moved = Search::has_moved(earlier.scene(), sight.scene());
            self.content_moved |= moved;
            self.has_scrolled |= moved;
            if moved && let Some(found) = find(self, sight.scene())? {
                self.note(index, Note::Scrolled(search.scrolls));
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn await_rest(&mut self) -> Result<Rc<Sight>, Halt> {
        let deadline = self.timer.now() + self.replay.options.timeout;
        loop {
            let look = self.look(GRACE)?;
            if !look.still_for.is_zero() || self.timer.now() >= deadline {
                return Ok(look.sight);
            }
        }
    }
}
