//! Waits until a target is ready for a step, and finds the step's place there.
//!
//! The less a screen agrees with the recording, the longer it must stand still before it is
//! trusted. So a fast target is never kept waiting, and a slow one is not overtaken.

use std::rc::Rc;
use std::time::Duration;

use super::clear::Dismissed;
use super::goal::{Assessment, Goal, Want};
use super::{GRACE, Halt, Run};
use crate::locate::Evidence;
use crate::replay::Note;
use crate::replay::compare::{ARRIVED, Effect, shows_list};
use crate::replay::place::Placed;
use crate::replay::watch::{Look, Sight};
use crate::vision::Scene;

/// Under this share of the last step's effect, the target has not answered.
const STALE: f32 = 0.3;

/// From this share on, what is still missing is not on its way.
const COMPLETE: f32 = 0.9;

/// The dp at the bottom in which a row of a list may be cut off by the navigation bar.
const FOOT: f32 = 56.0;

/// An effect of this many lines is too large to be missing by chance.
const LARGE_EFFECT: usize = 4;

/// Resemblances from which a screen is the recorded one, and could be it.
const SAME_SCREEN: f32 = 0.6;
const SIMILAR_SCREEN: f32 = 0.2;

/// How long a screen must stand still when nothing proves it ready. A slow spinner pauses less.
pub(super) const SHORT_REST: Duration = Duration::from_millis(250);

/// The same before trusting a widget that is known only by its place, or a first screen.
pub(super) const LONG_REST: Duration = Duration::from_millis(600);

/// A capture older than this is taken again before acting on it.
const FRESH: Duration = Duration::from_millis(150);

/// How a wait for a step ended well.
pub(super) enum Sought {
    /// The step can be done, here if it is a gesture.
    Ready(Option<Placed>),
    /// It is not to be done, for this reason.
    Skip(String),
}

/// Whether a widget from the body of a recorded list has been found at the very foot of `target`.
fn is_cut_off(goal: &Goal<'_>, placed: &Placed, target: &Scene) -> bool {
    let room = |scene: &Scene, at| scene.bounds.bottom - scene.spot(at).y;
    match (&goal.before, goal.recorded_place(), placed.found) {
        (Some(before), Some(at), Some(found)) => {
            room(target, found.point) < FOOT && room(before, at) > 3.0 * FOOT && shows_list(before)
        }
        _ => false,
    }
}

impl Run<'_> {
    pub(super) fn seek(&mut self, goal: &Goal<'_>) -> Result<Sought, Halt> {
        let timeout = self.replay.options.timeout;
        let spinner = if goal.before.is_some() {
            GRACE.max(goal.patience)
        } else {
            goal.patience
        };
        let mut deadline = self.timer.now() + timeout;
        let (mut seen, mut dismissed) = (None::<Assessment>, Dismissed::default());
        let (mut searched, mut confirming) = (false, false);
        loop {
            let look = self.look(spinner)?;
            let taken = self.timer.now();
            if self.has_crashed(goal.index, false)? {
                return Ok(Sought::Ready(None));
            }
            if look.sight.is_hidden() {
                return self.go_blindly(goal);
            }
            if look.still_for.is_zero() && taken < deadline + timeout {
                confirming = false;
                continue;
            }
            let is_new = seen
                .as_ref()
                .is_none_or(|seen| !Rc::ptr_eq(&seen.sight, &look.sight));
            if is_new {
                seen = Some(goal.assess(look.sight.clone(), self.watcher.before()));
            }
            let seen = seen.as_mut().expect("it was just made");
            let overdue = taken >= deadline;
            let thorough = overdue || matches!(goal.want, Want::Coordinates(_) | Want::Label(..));
            if (is_new || overdue) && self.dismiss(goal, &look.sight, thorough, &mut dismissed)? {
                deadline = self.timer.now() + timeout;
                continue;
            }
            if !overdue
                && (dismissed.pending.is_some()
                    || look.still_for < self.rest_needed(goal, seen, &look))
            {
                continue;
            }
            if seen.placed.is_none() {
                seen.placed = Some(goal.find(look.sight.scene())?);
            }
            let placed = seen
                .placed
                .clone()
                .flatten()
                .filter(|it| self.is_credible(it, overdue || searched))
                .filter(|it| overdue || searched || !is_cut_off(goal, it, look.sight.scene()));
            let weak = placed
                .as_ref()
                .is_some_and(|it| it.found.is_some() && !it.is_recognised());
            if placed.is_some() || matches!(goal.want, Want::Nothing) {
                let aged =
                    self.timer.now() - taken > FRESH && !std::mem::replace(&mut confirming, true);
                if aged || (weak && look.still_for < LONG_REST && !overdue) {
                    continue;
                }
                self.accept(goal, seen, &look, placed.as_ref())?;
                return Ok(Sought::Ready(placed));
            }
            let waited = look.still_for >= goal.patience.min(timeout) || overdue;
            if let (true, Want::Label(.., Some(_)), false) = (waited, &goal.want, goal.optional) {
                self.accept(goal, seen, &look, None)?;
                return Ok(Sought::Ready(goal.coordinates()));
            }
            if overdue || (waited && (goal.optional || goal.before.is_none()) && !searched) {
                if let Some(placed) = self.find_with_hierarchy(goal, &look.sight)? {
                    return Ok(Sought::Ready(Some(placed)));
                }
                if goal.optional {
                    return Ok(Sought::Skip("what it would touch never came".to_owned()));
                }
            }
            let scrolled = self.last_scroll().is_some();
            let is_elsewhere = seen.fit.is_some_and(|fit| fit < SIMILAR_SCREEN) && !scrolled;
            // A list can be scrolled back. A map that is panned too early stays so.
            let is_list = |it: &Rc<Scene>| shows_list(it) || !it.tiles.is_empty();
            let is_loaded = seen.progress.is_none_or(|it| it.share >= COMPLETE);
            let rest = if is_loaded && goal.before.as_ref().is_some_and(is_list) {
                SHORT_REST
            } else {
                GRACE
            };
            let is_time = match goal.want {
                Want::Widget(_) if !goal.optional => {
                    overdue || (!is_elsewhere && look.still_for >= rest)
                }
                Want::Label(.., None) => waited,
                _ => false,
            };
            let is_lost = is_elsewhere && self.last_action.is_none();
            if is_time && !is_lost && (overdue || !searched) {
                if !self.content_moved {
                    self.keep_screens(goal.index, &self.steps[goal.index], None);
                }
                if let Some(placed) = self.scroll_to(goal, look.sight.clone(), overdue)? {
                    return Ok(Sought::Ready(Some(placed)));
                }
            }
            searched |= is_time;
            if overdue {
                return Err(Halt::Stuck(self.why_stuck(goal, seen, &look)));
            }
        }
    }

    /// Whether the step just before was a scroll, and if so whether it went down.
    pub(super) fn last_scroll(&self) -> Option<bool> {
        self.last_action.as_ref()?.scrolled_down
    }

    /// After a scroll, another row lies in the recorded row's place. Its place counts only once
    /// the row itself has been sought.
    fn is_credible(&self, placed: &Placed, was_sought: bool) -> bool {
        let by_place = placed
            .found
            .is_some_and(|found| found.evidence == Evidence::Place);
        let is_shifted = self.has_scrolled || self.last_scroll().is_some();
        !by_place || !is_shifted || (was_sought && !self.content_moved)
    }

    /// For how long the screen must have stood still before it counts as the step's.
    fn rest_needed(&self, goal: &Goal<'_>, seen: &Assessment, look: &Look) -> Duration {
        let awaited = self.last_action.as_ref().map(|last| last.awaited);
        let Some(fit) = seen.fit else {
            return match awaited {
                None => LONG_REST,
                Some(true) if !look.answered => goal.patience,
                Some(_) => Duration::ZERO,
            };
        };
        let size = seen.progress.map_or(0, |it| it.lines);
        let visible = goal.effect.as_ref().is_some_and(|it| it.is_visible);
        let reorders = goal.effect.as_ref().is_some_and(Effect::reorders);
        let grace = GRACE.max(goal.patience);
        match seen.progress.map(|it| it.share) {
            _ if goal.optional => SHORT_REST,
            Some(..STALE) if size >= LARGE_EFFECT => self.replay.options.timeout,
            Some(..STALE) => grace,
            _ if visible && !look.answered => grace,
            _ if seen.lags && (size < LARGE_EFFECT || reorders) => grace,
            Some(ARRIVED..) if size > 1 => Duration::ZERO,
            Some(..ARRIVED) => LONG_REST,
            _ if self.last_scroll().is_some() => Duration::ZERO,
            _ if fit < SIMILAR_SCREEN => grace,
            _ if awaited.is_none() && fit < SAME_SCREEN => LONG_REST,
            _ => SHORT_REST,
        }
    }

    /// Notes what is odd about a screen that the wait has ended on, or refuses it.
    fn accept(
        &mut self,
        goal: &Goal<'_>,
        seen: &Assessment,
        look: &Look,
        placed: Option<&Placed>,
    ) -> Result<(), Halt> {
        let recognised = placed.is_some_and(Placed::is_recognised);
        let stale = (seen.progress).is_some_and(|it| it.share < STALE && it.lines >= LARGE_EFFECT)
            && !(goal.effect.as_ref()).is_some_and(|it| it.is_read_on(look.sight.scene()));
        let unlike =
            seen.fit.is_some_and(|fit| fit < SIMILAR_SCREEN) && self.last_scroll().is_none();
        let fits = seen.fit.is_some_and(|fit| fit >= SAME_SCREEN);
        if (stale && !(fits || (recognised && look.answered))) || (unlike && !recognised) {
            return Err(Halt::Stuck(self.why_stuck(goal, seen, look)));
        }
        if stale || unlike {
            self.note(goal.index, Note::Unlike);
        }
        if look.busy || look.still_for.is_zero() {
            self.note(goal.index, Note::StillMoving);
        } else if let Some(last) = self
            .last_action
            .as_ref()
            .filter(|it| it.awaited && !look.answered)
        {
            let index = last.index;
            // The effect may have been a dialog that was skipped, or have passed while that was awaited.
            if index + 1 == goal.index
                && goal.effect.as_ref().is_some_and(|it| it.is_visible)
                && !goal.optional
            {
                self.unanswered.get_or_insert(index);
            }
            self.note(index, Note::NoAnswer);
        }
        Ok(())
    }

    fn why_stuck(&self, goal: &Goal<'_>, seen: &Assessment, look: &Look) -> String {
        let stale =
            (seen.progress).is_some_and(|it| it.share < STALE && (!look.answered || it.lines > 1));
        match (&self.last_action, &goal.want) {
            (None, _) if seen.fit.is_some_and(|fit| fit < SAME_SCREEN) => {
                "the app begins on another screen than in the recording; bring it there with \
                 --setup or --reset"
                    .to_owned()
            }
            (Some(last), _) if stale && !look.answered => {
                format!("{} had no effect on the screen", self.name(last.index))
            }
            (Some(last), _) if stale => {
                format!(
                    "{} led to another screen than in the recording",
                    self.name(last.index)
                )
            }
            (_, Want::Permission(_)) => "no permission dialog came".to_owned(),
            (_, Want::Label(_, label, _)) => format!("nothing on the screen says {label:?}"),
            (_, Want::Widget(_)) if seen.fit.is_some_and(|fit| fit >= SIMILAR_SCREEN) => {
                "its widget is not on the screen; if a dialog covers it, name the dialog's \
                 button with --dismiss"
                    .to_owned()
            }
            _ => "the screen is not the recorded one".to_owned(),
        }
    }

    /// On a screen that cannot be seen, a step gets its recorded time and its coordinates.
    fn go_blindly(&mut self, goal: &Goal<'_>) -> Result<Sought, Halt> {
        let since = self
            .last_action
            .as_ref()
            .map_or(self.began, |last| last.ended);
        self.timer.sleep_until(since + goal.patience)?;
        self.note(goal.index, Note::Hidden);
        let placed = match (&goal.want, self.watcher.latest()) {
            (Want::Label(..) | Want::Permission(_), Some(sight)) => {
                self.find_with_hierarchy(goal, &sight)?
            }
            _ => None,
        };
        match (placed.or(goal.coordinates()), &goal.want) {
            (None, Want::Label(..) | Want::Permission(_)) if goal.optional => {
                Ok(Sought::Skip("the screen is hidden from capture".to_owned()))
            }
            (None, Want::Label(..) | Want::Permission(_)) => Err(Halt::Stuck(
                "the screen is hidden from capture; give the step an `at`".to_owned(),
            )),
            (placed, _) => Ok(Sought::Ready(placed)),
        }
    }

    fn find_with_hierarchy(
        &mut self,
        goal: &Goal<'_>,
        sight: &Sight,
    ) -> Result<Option<Placed>, Halt> {
        let Some(nodes) = self.device.hierarchy()? else {
            return Ok(None);
        };
        Ok(goal
            .find(&sight.scene().clone().with_nodes(nodes))?
            .filter(Placed::is_recognised))
    }
}
