//! An earlier run's journal → a tour of the app, and what in a view that run would not have seen.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::explore::sense::ICON;
use crate::explore::view::pattern;
use crate::explore::{End, Entry, Graph, Verb, View, Widget};

/// What shows within this many actions of a stop may be a message that comes and goes with time.
const PASSING: usize = 6;

/// This many lines that go, with nothing in their place, are more than such a message.
const PARAGRAPH: usize = 3;

/// One action of the tour.
#[derive(Clone)]
pub struct Stop {
    pub entry: Entry,
    /// The widget that it was done on.
    pub widget: Option<Widget>,
    /// The page that it was done on, and the one that it led to.
    pub from: Option<usize>,
    to: Option<usize>,
    /// Its place in the journal.
    index: usize,
}

pub struct Past {
    graph: Graph,
    views: Vec<Rc<View>>,
    /// Every word that was seen, and the same with `#` for numbers.
    words: BTreeSet<String>,
    /// For each page, the words that it always showed, with `#` for numbers.
    fixtures: Vec<BTreeSet<String>>,
    pub crashes: BTreeSet<String>,
}

impl Past {
    /// What `journal` knows, and the tour as one list of stops for each life of the app.
    pub fn of(journal: Vec<Entry>) -> (Self, Vec<Vec<Stop>>) {
        let mut past = Self {
            graph: Graph::default(),
            views: Vec::new(),
            words: BTreeSet::new(),
            fixtures: Vec::new(),
            crashes: BTreeSet::new(),
        };
        let mut lives: Vec<(Vec<Stop>, usize)> = Vec::new();
        for (index, entry) in journal.into_iter().enumerate() {
            let (from, verb) = (past.graph.here().map(|it| it.page), entry.choice.verb);
            let widget = past
                .views
                .last()
                .zip(entry.choice.at)
                .and_then(|(view, at)| view.widget_at(at).cloned());
            let mut is_news = past.graph.learn(&entry);
            let to = past.graph.here().map(|it| it.page);
            let patterns: BTreeSet<String> =
                entry.view.words.iter().map(|it| pattern(it)).collect();
            match to.map(|page| past.fixtures.get_mut(page)) {
                Some(Some(fixtures)) => fixtures.retain(|it| patterns.contains(it)),
                Some(None) => past.fixtures.push(patterns.clone()),
                None => {}
            }
            is_news |= !patterns.is_subset(&past.words);
            past.words.extend(
                patterns
                    .into_iter()
                    .chain(entry.view.widgets.iter().map(|it| it.name.clone())),
            );
            past.views.push(entry.view.clone());
            if let Some(End::Crash(signature)) = &entry.end {
                is_news = past.crashes.insert(signature.clone());
            }
            if verb == Verb::Reset {
                lives.push(Default::default());
            }
            let Some((stops, needed)) = lives.last_mut() else {
                continue;
            };
            match (verb, stops.last_mut()) {
                (Verb::Wait, Some(last)) => (last.entry.view, last.to) = (entry.view, to),
                _ if entry.answered || entry.end.is_some() || verb == Verb::Reset => {
                    stops.push(Stop {
                        entry,
                        widget,
                        from,
                        to,
                        index,
                    });
                }
                _ => {}
            }
            if is_news {
                *needed = stops.len();
            }
        }
        let tour = lives
            .into_iter()
            .map(|(stops, needed)| stops.into_iter().take(needed).collect());
        (past, tour.collect())
    }

    /// Whether any widget was called `name`.
    pub fn had(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    /// Whether `view` is of a page that was seen.
    pub fn knows(&self, view: &View) -> bool {
        self.graph.page_of(view).is_some()
    }

    pub fn is_page(&self, view: &View, page: Option<usize>) -> bool {
        self.graph.page_of(view) == page
    }

    /// Whether `view` shares less than half of its words with the one that `stop` led to.
    pub fn is_elsewhere(&self, view: &View, stop: &Stop) -> bool {
        let theirs = &stop.entry.view.words;
        let shared = view.words.intersection(theirs).count();
        !self.is_page(view, stop.to) && 2 * shared < view.words.len().max(theirs.len())
    }

    /// The words that have come to `view`, and those that have gone. With the `stop` that led to it
    /// under the same history, numbers and lists count too.
    pub fn differences(&self, view: &View, stop: Option<&Stop>) -> (Vec<String>, Vec<String>) {
        let is_time = |word: &str| pattern(word).contains("#:#");
        // What an edge or another widget cuts off is no new word.
        let is_unknown = |word: &&String| {
            let name = pattern(word);
            let is_part =
                || !word.starts_with(ICON) && self.words.iter().any(|it| it.contains(&name));
            !self.words.contains(&name) && !is_time(word) && !is_part()
        };
        let Some(stop) = stop.filter(|stop| !self.is_elsewhere(view, stop)) else {
            // Icons that no tour has met may be shapes of a map, and a known page's list may hold anything.
            let is_fixed = |word: &&String| {
                let name = pattern(word);
                view.widgets
                    .iter()
                    .any(|it| it.name == name && !it.is_listed())
            };
            let is_known = self.knows(view);
            let came = view
                .words
                .iter()
                .filter(is_unknown)
                .filter(|it| !it.starts_with(ICON) && (!is_known || is_fixed(it)));
            return (came.cloned().collect(), Vec::new());
        };
        let (ours, theirs) = (&view.words, &stop.entry.view.words);
        let near = &self.views[stop.index.saturating_sub(PASSING)..=stop.index];
        let replaces = |word: &str, others: &BTreeSet<String>, own: &BTreeSet<String>| {
            others
                .difference(own)
                .any(|other| pattern(other) == pattern(word))
        };
        let came = ours.difference(theirs).filter(|word| {
            let lingers = near.iter().any(|view| view.words.contains(*word));
            is_unknown(word) || (!is_time(word) && replaces(word, theirs, ours) && !lingers)
        });
        let came: Vec<String> = came.cloned().collect();
        let texts = theirs.difference(ours).filter(|it| !it.starts_with(ICON));
        let is_emptied = ours.is_subset(theirs) && texts.count() >= PARAGRAPH;
        let gone = theirs.difference(ours).filter(|word| {
            let was_fixed = is_emptied
                || stop
                    .to
                    .is_some_and(|page| self.fixtures[page].contains(&pattern(word)));
            let stays = ours.iter().any(|it| pattern(it) == pattern(word));
            !is_time(word)
                && if stays {
                    came.iter().any(|it| pattern(it) == pattern(word))
                } else {
                    was_fixed
                }
        });
        let gone = gone.cloned().collect();
        (came, gone)
    }
}
