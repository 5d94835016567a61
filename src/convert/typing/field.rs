//! A watched row → the states of a text field on it, and the edit between each and the next.

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use super::ink::Ink;
use super::watch::{Row, SAME_ROW, overlap};
use crate::picture::Area;

/// The widest letter, over the line's height.
pub const WIDEST_LETTER: f32 = 1.1;
/// A caret stays on for at least this long, even in a video that is sped up.
const SHORTEST_BLINK: Duration = Duration::from_millis(150);

/// The pictures that are kept of a state, to choose the clearest from.
const MOST_VIEWS: usize = 6;

/// How a state came from the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// Text was added at the caret.
    Grow,
    /// Text was taken away at the caret.
    Shrink,
    /// The text changed from this column on: it was corrected or masked, or it moved.
    Rewrite(usize),
    /// The caret moved within the text.
    Move,
    /// Text is there that was not a moment ago, and its field was not seen without it.
    Sudden,
    /// Another field, or another screen.
    Arrive,
}

/// What a field holds for a while.
#[derive(Clone)]
pub struct State {
    pub at: Duration,
    pub edit: Edit,
    /// From where the text begins to the caret.
    pub text: Range<usize>,
    /// Its pictures, from the first. Never empty.
    pub views: Vec<Rc<Ink>>,
    /// Whether the caret was seen to blink.
    pub blinked: bool,
    /// Its latest picture with the caret.
    pub focused: Rc<Ink>,
    /// When the text left its place, if it did.
    pub gone: Option<Duration>,
}

/// A line on which text changes.
pub struct Field {
    /// Its rows on the screen, across the whole width.
    pub line: Area,
    /// Whether its states follow a caret. Otherwise they follow the end of the ink.
    pub has_caret: bool,
    pub states: Vec<State>,
}

impl State {
    pub fn ink(&self) -> &Ink {
        &self.views[0]
    }
}

impl Field {
    /// What `row` shows, read by its caret and read without one; only the readings with an edit.
    pub fn of(row: Row) -> Vec<Self> {
        if row.changes.len() < 2 {
            return Vec::new();
        }
        let own = row
            .changes
            .iter()
            .filter(|(_, change)| overlap(row.first, *change) >= SAME_ROW);
        let own: Vec<(Duration, Area)> = own.copied().collect();
        let line = row.first.top - row.rows.start..row.first.bottom - row.rows.start;
        let inks = row.strips.into_iter().map(|strip| {
            let nearest = own
                .iter()
                .min_by_key(|(at, change)| (at.abs_diff(strip.at), change.left));
            Ink::new(
                strip,
                line.clone(),
                nearest.map_or(row.first, |near| near.1).left,
            )
        });
        let inks: Vec<Rc<Ink>> = inks.map(Rc::new).collect();
        let carets = carets(&inks);
        let clear = |(ink, caret): (&Rc<Ink>, &Option<Range<usize>>)| match caret {
            Some(caret) => Rc::new(ink.without(caret)),
            None => ink.clone(),
        };
        let clear: Vec<Rc<Ink>> = inks.iter().zip(&carets).map(clear).collect();
        let line = Area {
            left: 0,
            right: inks[0].width(),
            ..row.first
        };
        let by_caret = states(
            &clear,
            carets.iter().map(|caret| Some(caret.as_ref()?.start)),
        );
        let by_ink = states(
            &inks,
            inks.iter().map(|ink| Some(ink.text_end(row.first.left))),
        );
        let readings = [(true, by_caret), (false, by_ink)];
        let edited = |state: &State| !matches!(state.edit, Edit::Arrive | Edit::Move);
        (readings.into_iter())
            .filter(|(_, states)| states.iter().any(edited))
            .map(|(has_caret, states)| Self {
                line,
                has_caret,
                states,
            })
            .collect()
    }
}

/// In each picture, the bar that came last, if it is one that comes or goes on its own.
fn carets(inks: &[Rc<Ink>]) -> Vec<Option<Range<usize>>> {
    let shows = |ink: &Ink, bar: &Range<usize>| {
        (ink.bars.iter()).any(|other| other.start < bar.end && bar.start < other.end)
    };
    let caret = |index: usize| {
        let lives = inks[index].bars.iter().map(|bar| {
            let before = inks[..index].iter().rev().take_while(|ink| shows(ink, bar));
            let after = inks[index..].iter().take_while(|ink| shows(ink, bar));
            (before.take(100).count(), after.take(100).count(), bar)
        });
        let fleeting = lives.filter(|(before, after, _)| before + after < inks.len().min(100));
        let youngest = fleeting.min_by_key(|&(before, after, _)| (before + after, before));
        youngest.map(|(.., bar)| bar.clone())
    };
    (0..inks.len()).map(caret).collect()
}

/// The states of `inks`, whose text ends at `ends` where that is known.
fn states(inks: &[Rc<Ink>], ends: impl Iterator<Item = Option<usize>>) -> Vec<State> {
    let mut states: Vec<State> = Vec::new();
    for (index, (ink, end)) in inks.iter().zip(ends).enumerate() {
        let edit = match (states.last_mut(), end) {
            (Some(state), None) => {
                look_again(state, ink, false);
                continue;
            }
            (None, None) => continue,
            (Some(state), Some(end)) => match edit(state, ink, end) {
                Some(edit) => edit,
                None => {
                    look_again(state, ink, true);
                    continue;
                }
            },
            (None, Some(_)) => Edit::Arrive,
        };
        let Some(end) = end else { continue };
        let text = ink.text_start(end)..end;
        let sudden = |before: &Rc<Ink>| {
            before.first_difference(ink, text.clone()).is_some()
                && !before.is_covered(&text)
                && before.has_surroundings_of(ink, text.clone())
        };
        let edit = match edit {
            Edit::Arrive if inks[..index].last().is_some_and(sudden) => Edit::Sudden,
            edit => edit,
        };
        states.push(State {
            at: ink.at,
            edit,
            text,
            views: vec![ink.clone()],
            blinked: false,
            focused: ink.clone(),
            gone: None,
        });
    }
    states
}

/// Adds a later picture to `state`, or notes that the text has gone from it.
fn look_again(state: &mut State, ink: &Rc<Ink>, focused: bool) {
    if state
        .ink()
        .first_difference(ink, state.text.clone())
        .is_some()
    {
        state.gone.get_or_insert(ink.at);
        return;
    }
    state.blinked |= !focused
        && ink.at >= state.at + SHORTEST_BLINK
        && state.focused.differs_only_by_caret(ink, state.text.end);
    state.gone = None;
    if focused {
        state.focused = ink.clone();
    }
    if state.ink().is_covered(&(0..state.text.end)) && !ink.is_covered(&(0..state.text.end)) {
        state.text.start = ink.text_start(state.text.end);
    }
    if state.views.len() < MOST_VIEWS {
        state.views.push(ink.clone());
    }
}

/// What happened to `state` for `new` to end at `end`; `None` when it is the same.
fn edit(state: &State, new: &Ink, end: usize) -> Option<Edit> {
    let old = state.ink();
    let (low, high) = (end.min(state.text.end), end.max(state.text.end));
    let start = state.text.start.min(new.text_start(end));
    // The letter before the caret may be drawn anew, to fit the next one.
    let kept = start..low.saturating_sub(1 + new.height() / 8);
    let rewritten = old.first_difference(new, kept);
    let moved = high - low > new.height() / 12;
    if rewritten.is_none() && !moved {
        return None;
    }
    let left_meanwhile = state
        .gone
        .is_some_and(|gone| gone + Duration::from_millis(700) < new.at);
    let round = start.min(low)..high;
    let settled = state
        .views
        .iter()
        .any(|view| view.has_surroundings_of(new, round.clone()));
    let near = (high - low) as f32 <= 3.0 * WIDEST_LETTER * new.height() as f32;
    let one_text =
        new.text_start(end) <= low + new.height() && state.text.start <= low + new.height();
    if left_meanwhile || !one_text || !(settled || (near && rewritten.is_none())) {
        return Some(Edit::Arrive);
    }
    if let Some(from) = rewritten {
        return Some(Edit::Rewrite(from));
    }
    let passed = low..old.text_end(high).max(new.text_end(high));
    let same_ink = old.has_ink(low..high)
        && new.has_ink(low..high)
        && old.first_difference(new, passed).is_none();
    Some(match () {
        () if same_ink => Edit::Move,
        () if end > state.text.end => Edit::Grow,
        () => Edit::Shrink,
    })
}
