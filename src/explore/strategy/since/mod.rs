//! An earlier run → what an update has changed.
//!
//! First comes a tour: the actions of the earlier run that did something, in their order, as far as
//! they found anything. The app then has the history that it had, so each screen should be as it was.
//! The rest of the budget goes to what was not.

mod past;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use super::{Change, Model, Situation, Strategy};
use crate::explore::view::pattern;
use crate::explore::{Choice, End, Entry, ExploreError, Move, Verb, View, Widget};
use crate::replay::compare::says;
use crate::vision::dp::best_by;
use past::{Past, Stop};

/// How often a screen that differs is looked at again, in case it is only late.
const SECOND_LOOKS: usize = 2;
/// How often each move is made on a widget that is new. Each try of a field types another text.
const TRIES_OF_NEW: u32 = 2;
/// What changes the behaviour of other screens lies behind one of these.
const RELATED: [&str; 4] = ["Settings", "Preferences", "Options", "Configuration"];

/// Spends the budget on what differs from an earlier run, and ends when that has been tried.
pub struct Since {
    past: Past,
    tour: VecDeque<Stop>,
    /// The activities whose code has changed.
    activities: Vec<String>,
    model: Model,
    /// The view before the last action, that action, and what the earlier run saw after it.
    awaited: Option<(Option<Rc<View>>, Choice, Option<Stop>)>,
    /// How often the screen has been looked at again, and whether it has answered meanwhile.
    looks: usize,
    answered: bool,
    /// Whether the app's history differs from the earlier run's, so that its content may too.
    astray: bool,
    changes: Vec<Change>,
    /// The words that a change has told of, with `#` for numbers.
    told: BTreeSet<String>,
    /// The names of the widgets that are new.
    new: BTreeSet<String>,
    /// The pages of this run that are new, and those that lie behind something related.
    fresh: BTreeSet<usize>,
    related: BTreeSet<usize>,
}

/// Whether `choice` is a stroke that left the content elsewhere than at `stop`, with other things in view.
fn is_shifted(choice: &Choice, view: &View, stop: &Stop) -> bool {
    use Verb::{ScrollDown, ScrollUp, SwipeLeft, SwipeRight};
    let has_moved = |was: &Widget| {
        let mut namesakes = view
            .widgets
            .iter()
            .filter(|it| it.name == was.name)
            .peekable();
        namesakes.peek().is_some() && namesakes.all(|it| it.distance(was.at) > 0.0)
    };
    matches!(choice.verb, ScrollDown | ScrollUp | SwipeLeft | SwipeRight)
        && stop.entry.view.widgets.iter().any(has_moved)
}

impl Since {
    /// From the earlier run's journal. The parts of the tour that visit `activities` come first.
    pub fn new(journal: Vec<Entry>, activities: Vec<String>, seed: u64) -> Self {
        let (past, mut lives) = Past::of(journal);
        let is_changed = |stop: &Stop| {
            stop.entry
                .view
                .activity
                .as_ref()
                .is_some_and(|it| activities.contains(it))
        };
        lives.sort_by_key(|life| !life.iter().any(is_changed));
        let mut tour: VecDeque<Stop> = lives.into_iter().flatten().collect();
        Self {
            awaited: Some((None, Choice::on(Verb::Reset, None), tour.pop_front())),
            past,
            tour,
            activities,
            model: Model::new(seed),
            looks: 0,
            answered: false,
            astray: false,
            changes: Vec::new(),
            told: BTreeSet::new(),
            new: BTreeSet::new(),
            fresh: BTreeSet::new(),
            related: BTreeSet::new(),
        }
    }

    /// What is news in `seen`, the answer to `choice`, where the earlier run had `stop`.
    fn news(
        &self,
        before: Option<&View>,
        choice: &Choice,
        seen: &Entry,
        stop: Option<&Stop>,
    ) -> Option<Change> {
        let step = Move::on(
            choice.verb,
            before
                .zip(choice.at)
                .and_then(|(view, at)| view.widget_at(at)),
        );
        let stop = stop.filter(|_| !self.astray);
        let aligned = stop.filter(|it| !is_shifted(choice, &seen.view, it));
        let (mut came, mut gone) = self.past.differences(&seen.view, aligned);
        let is_typed = |word: &str| {
            stop.is_none()
                && super::TEXTS
                    .iter()
                    .any(|it| it.len() > 1 && word.contains(it))
        };
        let is_untold = |word: &String| !self.told.contains(&pattern(word)) && !is_typed(word);
        came.retain(is_untold);
        gone.retain(is_untold);
        let expected = stop.map(|it| &it.entry.end);
        let note = match (&seen.end, expected) {
            (Some(End::Crash(signature)), _) if !self.past.crashes.contains(signature) => {
                Some("the app crashes")
            }
            (Some(End::Left), Some(None)) => Some("it leaves the app"),
            (None, Some(Some(End::Crash(_)))) => Some("the app no longer crashes"),
            (None, Some(None)) if !seen.answered => Some("it does nothing"),
            (None, Some(None)) if stop.is_some_and(|it| self.past.is_elsewhere(&seen.view, it)) => {
                Some("it leads to another screen")
            }
            _ if self.new.contains(&step.name) && seen.answered && step.verb == Verb::Tap => {
                Some("its widget is new")
            }
            _ => None,
        };
        let action = if before.is_some() {
            step.to_string()
        } else {
            "start".to_owned()
        };
        let note = note.filter(|note| {
            !self
                .changes
                .iter()
                .any(|it| it.action == action && it.note.as_deref() == Some(note))
        });
        if seen.end.is_some()
            || expected.is_some_and(Option::is_some)
            || note == Some("it does nothing")
        {
            (came, gone) = Default::default();
        }
        (note.is_some() || !came.is_empty() || !gone.is_empty()).then(|| Change {
            before: before.map(|view| view.picture.clone()),
            action,
            at: choice.at,
            after: seen.view.picture.clone(),
            earlier: stop.map(|it| it.entry.view.picture.clone()),
            came,
            gone,
            note: note.map(str::to_owned),
        })
    }

    /// Compares the last action's answer. Returns whether the screen must be looked at again first.
    fn review(&mut self, now: &Situation<'_>) -> bool {
        let Some((before, choice, stop)) = self.awaited.take() else {
            return false;
        };
        let mut seen = now.fatal.unwrap_or(now.last).clone();
        seen.answered |= self.answered || before.is_none();
        self.answered = seen.answered;
        let change = self.news(before.as_deref(), &choice, &seen, stop.as_ref());
        if change.is_some() && stop.is_some() && now.fatal.is_none() && self.looks < SECOND_LOOKS {
            (self.awaited, self.looks) = (Some((before, choice, stop)), self.looks + 1);
            return true;
        }
        (self.looks, self.answered) = (0, false);
        let strays = |stop: &Stop| {
            seen.end != stop.entry.end
                || !seen.answered
                || self.past.is_elsewhere(&seen.view, stop)
                || is_shifted(&choice, &seen.view, stop)
        };
        self.astray |= stop.as_ref().is_none_or(strays);
        let page = now
            .graph
            .here()
            .filter(|_| now.fatal.is_none())
            .map(|it| it.page);
        let opener = before
            .zip(choice.at)
            .and_then(|(view, at)| Some(view.widget_at(at)?.name.clone()));
        let is_changed = seen
            .view
            .activity
            .as_ref()
            .is_some_and(|it| self.activities.contains(it));
        if opener.is_some_and(|name| RELATED.iter().any(|it| says(&[&name], it))) || is_changed {
            self.related.extend(page);
        }
        if let Some(change) = change {
            self.fresh
                .extend(page.filter(|_| !self.past.knows(&seen.view)));
            self.told
                .extend(change.came.iter().chain(&change.gone).map(|it| pattern(it)));
            let names = change.came.iter().map(|word| pattern(word));
            self.new
                .extend(names.filter(|name| seen.view.has(name) && !self.past.had(name)));
            self.changes.push(change);
        }
        false
    }

    /// The next action of the tour that can be done on `view`.
    fn go_on(&mut self, view: &View, is_fresh: bool) -> Option<(Choice, Option<Stop>)> {
        while let Some(stop) = self.tour.pop_front() {
            let choice = &stop.entry.choice;
            if choice.verb == Verb::Reset {
                self.astray = false;
                match is_fresh {
                    true => continue,
                    false => return Some((choice.clone(), Some(stop))),
                }
            }
            let is_there = !self.astray || self.past.is_page(view, stop.from);
            let at = match (choice.at, &stop.widget) {
                (Some(at), Some(was)) => {
                    let namesakes = view.widgets.iter().filter(|it| it.name == was.name);
                    let renamed = || view.widget_at(at).filter(|it| !self.past.had(&it.name));
                    let widget = best_by(namesakes, |it| -it.distance(at)).or_else(renamed);
                    // Among equals, a shift of the layout may have put another in its place.
                    self.astray |= widget.is_none_or(|it| it.at != was.at && was.is_listed());
                    widget.map(|it| Some(it.at))
                }
                (at, _) => Some(at),
            };
            match at.filter(|_| is_there) {
                Some(at) => {
                    return Some((
                        Choice {
                            at,
                            ..choice.clone()
                        },
                        Some(stop),
                    ));
                }
                None => self.astray = true,
            }
            if !self.past.knows(view)
                && self
                    .tour
                    .front()
                    .is_some_and(|it| it.entry.choice.verb != Verb::Reset)
            {
                return Some((Choice::on(Verb::Back, None), None));
            }
        }
        None
    }
}

impl Strategy for Since {
    fn choose(&mut self, now: &Situation<'_>) -> Result<Option<Choice>, ExploreError> {
        if self.review(now) {
            return Ok(Some(Choice::on(Verb::Wait, None)));
        }
        let view = &now.last.view;
        let next = self.go_on(view, now.age == 0).or_else(|| {
            let wanted = |page: usize, step: &Move| {
                let known = &now.graph.pages[page];
                let tries = known.moves.get(step).map_or(0, |it| it.tries);
                let is_untried =
                    || step.verb == Verb::Tap && known.kin(step.verb, &step.kind).count() == 0;
                let everywhere = now.graph.pages.iter().filter_map(|it| it.moves.get(step));
                let most = if matches!(step.verb, Verb::Type | Verb::Submit) {
                    TRIES_OF_NEW
                } else {
                    1
                };
                if self.new.contains(&step.name) {
                    (everywhere.map(|it| it.tries).sum::<u32>() < most).then_some(0.0)
                } else if self.fresh.contains(&page) {
                    (tries == 0 && is_untried()).then_some(5.0)
                } else {
                    let matters = !self.changes.is_empty() || !self.activities.is_empty();
                    (matters
                        && self.related.contains(&page)
                        && tries == 0
                        && step.verb == Verb::Tap)
                        .then_some(10.0)
                }
            };
            Some((self.model.head_for(now, wanted)?, None))
        });
        self.awaited = next.clone().map(|(choice, stop)| {
            (
                (choice.verb != Verb::Reset).then(|| view.clone()),
                choice,
                stop,
            )
        });
        Ok(next.map(|(choice, _)| choice))
    }

    fn changes(&self) -> Vec<Change> {
        self.changes.clone()
    }
}
