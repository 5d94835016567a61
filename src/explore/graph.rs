//! Views and the moves between them → a graph of states.
//!
//! Views with mostly the same kinds of widgets are one page. A page is one state until a move from
//! it proves to lead to two pages. It is then split by a widget that only one of the two views had.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{End, Entry, Move, Verb, View};

/// Views that share this much of their kinds of widgets are one page. Higher makes a page of each
/// scroll position; lower joins a list and its selection mode.
const SAME_PAGE: f32 = 0.55;
/// The limits that keep memory flat, however long a run is and whatever the app shows.
const MOST_PAGES: usize = 500;
const MOST_MOVES: usize = 600;
const MOST_SPLITS: usize = 3;
const MOST_WAYS: usize = 4;

/// A page, and which of the widgets that split it are there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State {
    /// Its index in [`Graph::pages`].
    pub page: usize,
    /// A bit for each of [`Page::splits`].
    pub variant: u8,
}

/// What one move has done on one page.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    /// How often it was made.
    pub tries: u32,
    /// How often that changed nothing.
    pub duds: u32,
    /// How often it showed words that the page had never shown.
    pub reveals: u32,
    /// How often it crashed or left the app.
    pub harms: u32,
    /// The latest views that it was made on, each with the page and the view that it led to.
    ways: Vec<(Rc<View>, usize, Rc<View>)>,
}

impl Tally {
    /// The pages that it has led to.
    pub fn pages(&self) -> impl Iterator<Item = usize> {
        self.ways.iter().map(|way| way.1)
    }
}

/// Views that are alike.
#[derive(Debug)]
pub struct Page {
    /// The first of them, which the others resemble.
    pub first: Rc<View>,
    /// The names of the widgets that tell its states apart.
    pub splits: Vec<String>,
    /// Each move that was made on it.
    pub moves: BTreeMap<Move, Tally>,
    /// The signatures of the crashes that began on it.
    pub crashes: BTreeSet<String>,
    /// The latest view of each state.
    latest: BTreeMap<u8, Rc<View>>,
}

impl Page {
    fn variant(&self, view: &View) -> u8 {
        self.splits
            .iter()
            .rev()
            .fold(0, |bits, name| bits << 1 | u8::from(view.has(name)))
    }

    /// The tallies of `verb` on each widget of a `kind`.
    pub fn kin(&self, verb: Verb, kind: &str) -> impl Iterator<Item = &Tally> {
        let first = Move {
            verb,
            kind: kind.to_owned(),
            name: String::new(),
        };
        let later = self.moves.range(first..);
        later
            .take_while(move |(it, _)| it.verb == verb && it.kind == kind)
            .map(|(_, tally)| tally)
    }

    /// Splits its states by a widget that only one of two views has. Those of a list come and go by chance.
    fn split(&mut self, views: [&View; 2]) {
        let widgets = views.iter().flat_map(|view| &view.widgets);
        let mut telling = widgets
            .filter(|it| !it.is_listed() && views[0].has(&it.name) != views[1].has(&it.name));
        if let Some(widget) = telling.next().filter(|_| self.splits.len() < MOST_SPLITS) {
            self.splits.push(widget.name.clone());
            let latest = std::mem::take(&mut self.latest).into_values();
            self.latest = latest.map(|view| (self.variant(&view), view)).collect();
        }
    }
}

/// All that is known of an app.
#[derive(Debug, Default)]
pub struct Graph {
    /// In the order of finding. The first is where the app begins.
    pub pages: Vec<Page>,
    /// The page that is showing, and its view.
    here: Option<(usize, Rc<View>)>,
    /// The same after the latest reset.
    start: Option<(usize, Rc<View>)>,
}

impl Graph {
    /// The page that resembles `view` most, and how much.
    fn nearest(&self, view: &View) -> Option<(usize, f32)> {
        let kinds = view.kinds();
        let likeness = |page: &Page| {
            let theirs = page.first.kinds();
            let (shared, all) = (
                kinds.intersection(&theirs).count(),
                kinds.union(&theirs).count(),
            );
            let same_window = page.first.activity == view.activity;
            f32::from(same_window) * (shared as f32 + 1e-3) / (all as f32 + 1e-3)
        };
        crate::vision::dp::best_by(self.pages.iter().map(likeness).enumerate(), |it| it.1)
    }

    /// The page that `view` belongs to, if it is known.
    pub fn page_of(&self, view: &View) -> Option<usize> {
        self.nearest(view)
            .filter(|it| it.1 >= SAME_PAGE || self.pages.len() == MOST_PAGES)
            .map(|it| it.0)
    }

    fn state(&self, page: usize, view: &View) -> State {
        State {
            page,
            variant: self.pages[page].variant(view),
        }
    }

    /// The state that is showing.
    pub fn here(&self) -> Option<State> {
        self.here
            .as_ref()
            .map(|(page, view)| self.state(*page, view))
    }

    /// The state that the app begins in.
    pub fn start(&self) -> Option<State> {
        self.start
            .as_ref()
            .map(|(page, view)| self.state(*page, view))
    }

    /// How `state` last looked.
    pub fn view(&self, state: State) -> &View {
        let page = &self.pages[state.page];
        page.latest.get(&state.variant).unwrap_or(&page.first)
    }

    /// Where `step` last led from `state`. The widgets of a list answer for each other while they agree.
    pub fn leads_to(&self, state: State, step: &Move) -> Option<State> {
        let page = &self.pages[state.page];
        let from_here = |tally: &Tally| {
            let (_, to, view) = tally
                .ways
                .iter()
                .rfind(|way| page.variant(&way.0) == state.variant)?;
            Some(self.state(*to, view))
        };
        if let Some(tally) = page.moves.get(step) {
            return from_here(tally);
        }
        let mut ends = page.kin(step.verb, &step.kind).filter_map(from_here);
        ends.next()
            .filter(|first| ends.all(|other| other.page == first.page))
    }

    /// Takes in an action. Returns whether it found a page, or a way in which a kind of widget answers.
    pub(super) fn learn(&mut self, entry: &Entry) -> bool {
        let known = self.pages.len();
        let to = entry.end.is_none().then(|| self.enter(&entry.view));
        let from = std::mem::replace(&mut self.here, to.map(|page| (page, entry.view.clone())));
        let found = self.pages.len() > known;
        let (from, before) = match (entry.choice.verb, from) {
            (Verb::Reset, _) => {
                self.start.clone_from(&self.here);
                return found;
            }
            (Verb::Wait, _) | (_, None) => return found,
            (_, Some(from)) => from,
        };
        let step = Move::on(
            entry.choice.verb,
            entry.choice.at.and_then(|at| before.widget_at(at)),
        );
        let page = &mut self.pages[from];
        let answers = |tally: &Tally| {
            tally.tries > tally.duds && to.is_none_or(|to| tally.pages().any(|it| it == to))
        };
        let is_news = entry.answered && !page.kin(step.verb, &step.kind).any(answers);
        if let Some(End::Crash(signature)) = &entry.end {
            page.crashes.insert(signature.clone());
        }
        let step = match page.moves.len() < MOST_MOVES || page.moves.contains_key(&step) {
            true => step,
            false => Move::on(step.verb, None),
        };
        let mut tally = page.moves.remove(&step).unwrap_or_default();
        tally.tries += 1;
        tally.duds += u32::from(!entry.answered && entry.end.is_none());
        tally.harms += u32::from(entry.end.is_some());
        if let Some(to) = to {
            let was_shown = |word| {
                tally.ways.iter().any(|way| way.2.words.contains(word))
                    || before.words.contains(word)
            };
            tally.reveals += u32::from(!entry.view.words.iter().all(was_shown));
            let same_state = |page: &Page, view: &View| page.variant(view) == page.variant(&before);
            if let Some((other, ..)) = tally
                .ways
                .iter()
                .rfind(|way| way.1 != to && same_state(page, &way.0))
            {
                page.split([other, &before]);
            }
            tally
                .ways
                .retain(|way| way.1 != to || !same_state(page, &way.0));
            tally
                .ways
                .drain(..tally.ways.len().saturating_sub(MOST_WAYS - 1));
            tally.ways.push((before, to, entry.view.clone()));
        }
        page.moves.insert(step, tally);
        found || is_news
    }

    /// The page of `view`, which is made if it is new.
    fn enter(&mut self, view: &Rc<View>) -> usize {
        let index = self.page_of(view).unwrap_or_else(|| {
            self.pages.push(Page {
                first: view.clone(),
                splits: Vec::new(),
                moves: BTreeMap::new(),
                crashes: BTreeSet::new(),
                latest: BTreeMap::new(),
            });
            self.pages.len() - 1
        });
        let page = &mut self.pages[index];
        page.latest.insert(page.variant(view), view.clone());
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explore::{Choice, Widget};

    fn view(names: &str) -> Rc<View> {
        let widget = |(row, name): (usize, &str)| {
            let y = 0.1 + row as f32 / 10.0;
            Widget {
                name: name.into(),
                kind: name.into(),
                at: [0.5, y],
                bounds: [0.4, y, 0.6, y],
                is_field: false,
                is_forbidden: false,
            }
        };
        Rc::new(View {
            widgets: names.split(' ').enumerate().map(widget).collect(),
            ..View::default()
        })
    }

    #[test]
    fn a_page_is_split_when_one_move_leads_two_ways() {
        let (out, signed_in) = (view("Account Help About"), view("Account Help About Ada"));
        let (login, profile) = (view("Name Password"), view("Orders Address"));
        let mut graph = Graph::default();
        let mut visit = |from: &Rc<View>, to: &Rc<View>| {
            for (choice, view) in [
                (Choice::on(Verb::Reset, None), from),
                (Choice::on(Verb::Tap, from.widgets.first()), to),
            ] {
                graph.learn(&Entry {
                    choice,
                    answered: true,
                    view: view.clone(),
                    end: None,
                });
            }
            graph.pages[0].splits.clone()
        };
        assert!(visit(&out, &login).is_empty());
        assert_eq!(visit(&signed_in, &profile), ["Ada"]);
        let account = Move::on(Verb::Tap, out.widgets.first());
        let ends = [&out, &signed_in]
            .map(|view| graph.leads_to(graph.state(0, view), &account).unwrap().page);
        assert_eq!((ends, graph.pages.len()), ([1, 2], 3));
    }
}
