//! Fields and touches → the runs of edits that someone typed.

use std::time::Duration;

use super::field::{Edit, Field, State, WIDEST_LETTER};
use super::keys::Meaning;
use super::touches::Touch;
use crate::geometry::seconds_between;
use crate::gesture::Kind;
use crate::picture::Area;

/// A touch shows in the field within this long of its lift. Emulators take over half a second.
pub const LAG: Duration = Duration::from_millis(800);
/// Letters from a hardware keyboard follow each other within this long.
const RHYTHM: Duration = Duration::from_millis(1200);
/// A guessed touch is timed this many seconds ahead of the change that it was guessed from.
const GUESSED_AHEAD: std::ops::Range<f32> = -0.15..0.4;
/// No edit follows this soon after a field arrives.
const SETTLING: Duration = Duration::from_millis(120);
/// No one types two letters within this long, but for the odd pair.
const FASTEST: Duration = Duration::from_millis(55);
/// The least share of edits that are such letters: without a caret, and with one.
const PACED_SHARE: [f32; 2] = [0.7, 0.35];
/// Where no caret blinks, it takes this many letters to tell typing from an animation.
const LETTERS_WITHOUT_BLINK: usize = 3;
/// A keyboard's suggestions and pop-ups reach this many rows of keys above it.
const POP_UP: f32 = 1.4;

/// Edits of one line that no touch on the app interrupts.
#[derive(Clone)]
pub struct Burst {
    pub line: Area,
    pub has_caret: bool,
    /// The state before the first edit, and one for each edit.
    pub states: Vec<State>,
    /// Whether the first state is made up, because the text was there when the caret was first seen.
    pub sudden: bool,
    /// The state that follows, if any.
    pub next: Option<State>,
    /// The index among the touches of one on the app that made the only edit.
    pub cause: Option<usize>,
}

impl Burst {
    pub fn start(&self) -> Duration {
        self.states[1].at
    }

    pub fn end(&self) -> Duration {
        self.last().at
    }

    pub fn last(&self) -> &State {
        &self.states[self.states.len() - 1]
    }

    /// The edits that add one letter or a few.
    pub fn letters(&self) -> usize {
        let pairs = self.states.windows(2);
        pairs
            .filter(|pair| adds_letters(&pair[0], &pair[1]))
            .count()
    }

    /// This burst up to its longest text, if it began by growing and is shorter in the end.
    pub fn until_longest(&self) -> Option<Self> {
        let longest = (0..self.states.len()).max_by_key(|&index| self.states[index].text.end)?;
        (self.states[1].edit == Edit::Grow && (1..self.states.len() - 1).contains(&longest)).then(
            || Self {
                states: self.states[..=longest].to_vec(),
                ..self.clone()
            },
        )
    }

    /// When the text left the field all at once, if it did.
    pub fn cleared(&self) -> Option<Duration> {
        let emptied = self.next.as_ref().filter(|next| next.text.is_empty());
        let emptied = emptied.filter(|next| next.edit != Edit::Arrive);
        self.last().gone.or(emptied.map(|next| next.at))
    }

    fn blinks(&self) -> bool {
        self.has_caret && self.states.iter().any(|state| state.blinked)
    }

    /// Whether it follows a caret that blinks, or that is seen to walk ahead of letters.
    pub fn is_certain(&self) -> bool {
        self.blinks() || (self.has_caret && self.paced_letters() >= LETTERS_WITHOUT_BLINK)
    }

    /// The letters that come at a person's pace and stay where they are put.
    pub fn paced_letters(&self) -> usize {
        let paced = |pair: &&[State]| {
            let (old, new) = (&pair[0], &pair[1]);
            let left_behind = new
                .ink()
                .bars
                .iter()
                .any(|bar| bar.start.abs_diff(old.text.end) <= 1);
            adds_letters(old, new)
                && !(self.has_caret && left_behind)
                && (self.has_caret || new.edit == Edit::Grow)
                && new.at >= old.at + FASTEST
                && 8 * new.text.len().saturating_sub(old.text.len()) >= self.line.height()
        };
        let count = self.states.windows(2).filter(paced).count();
        let least = PACED_SHARE[usize::from(self.has_caret)];
        if count as f32 >= least * (self.states.len() - 1) as f32 {
            count
        } else {
            0
        }
    }

    /// Whether this is typing rather than something that the app does.
    fn is_credible(&self, touches: &[Touch]) -> bool {
        let edits = &self.states[1..];
        let keys: Vec<_> = edits
            .iter()
            .filter_map(|s| key_before(touches, s.at))
            .collect();
        let Some(press) = keys.first().and_then(|touch| touch.press.as_ref()) else {
            let all = |edit: Edit| edits.iter().all(|state| state.edit == edit);
            let focused = self.has_caret && (self.states[0].blinked || self.sudden);
            let plain = all(Edit::Grow) || all(Edit::Shrink) || self.letters() > 0;
            return self.paced_letters() + usize::from(self.blinks()) >= LETTERS_WITHOUT_BLINK
                || (focused && plain && self.last().blinked)
                || (focused && !self.sudden && all(Edit::Grow) && edits.len() >= 2);
        };
        let above = press.keyboard.area().top as f32 - self.line.bottom as f32;
        let clear = above > POP_UP * press.keyboard.pitch;
        above >= 0.0
            && (self.is_certain()
                || (keys.len() == edits.len()
                    && ((clear && (!self.sudden || self.paced_letters() >= 2))
                        || self.paced_letters() >= LETTERS_WITHOUT_BLINK)))
    }
}

fn adds_letters(old: &State, new: &State) -> bool {
    let growth = new.text.len() as f32 - old.text.len() as f32;
    let widest = 2.0 * WIDEST_LETTER * new.ink().height() as f32;
    let spaced = new.edit == Edit::Grow && (new.text.end - old.text.end) as f32 <= widest;
    spaced || (matches!(new.edit, Edit::Rewrite(_)) && growth > 1.0 && growth <= widest)
}

/// The index of the last touch that landed by `time`.
fn touch_before(touches: &[Touch], time: Duration) -> Option<usize> {
    touches
        .partition_point(|touch| touch.down <= time)
        .checked_sub(1)
}

/// The key press that explains an edit at `time`.
fn key_before(touches: &[Touch], time: Duration) -> Option<&Touch> {
    let touch = &touches[touch_before(touches, time)?];
    (touch.types() && time <= touch.up + LAG).then_some(touch)
}

/// Gives back to the app the touches above a keyboard that changed no text, and takes out the
/// touches that were only guessed from letters appearing. Returns those.
pub fn review(touches: &mut Vec<Touch>, fields: &[Field]) -> Vec<Touch> {
    let fields = || {
        fields
            .iter()
            .filter(|it| it.has_caret && it.states.iter().any(|state| state.blinked))
    };
    for touch in touches
        .iter_mut()
        .filter(|t| t.meaning() == Some(Meaning::Suggestion))
    {
        let answers = |state: &State| {
            matches!(state.edit, Edit::Grow | Edit::Rewrite(_))
                && (touch.down..touch.up + LAG).contains(&state.at)
        };
        if !fields().any(|field| field.states.iter().any(answers)) {
            touch.press = None;
        }
    }
    let ahead = |touch: &Touch, state: &State| {
        GUESSED_AHEAD.contains(&seconds_between(touch.down, state.at))
    };
    let all = touches.clone();
    let faked = |touch: &mut Touch| {
        let by = |field: &Field| {
            let letters = field
                .states
                .windows(2)
                .filter(|pair| adds_letters(&pair[0], &pair[1]));
            let letters: Vec<&State> = letters.map(|pair| &pair[1]).collect();
            // On an app's keypad, each letter has a touch of its own.
            let near = |state: &&&State| state.at.abs_diff(touch.down) < RHYTHM;
            let others = |state: &&&State| {
                all.iter()
                    .any(|it| it.gesture != touch.gesture && ahead(it, state))
            };
            let run = letters
                .iter()
                .filter(near)
                .filter(|state| !others(state))
                .count();
            let earlier = letters
                .iter()
                .any(|s| s.at < touch.down && touch.down - s.at < RHYTHM);
            letters.iter().any(|state| ahead(touch, state))
                && run >= 2
                && (earlier || !is_on(touch, field.line))
        };
        touch.guessed && touch.kind == Kind::Tap && touch.press.is_none() && fields().any(by)
    };
    touches.extract_if(.., faked).collect()
}

/// Whether `touch` landed on the field whose text is on `line`.
pub fn is_on(touch: &Touch, line: Area) -> bool {
    let slack = line.height() as f32;
    (line.top as f32 - slack..line.bottom as f32 + slack).contains(&touch.point[1])
}

/// The bursts of all fields, in order. Of those at the same time only the likeliest is kept: the
/// others are the same line taken another way, or mirror what is typed.
pub fn find(fields: &[Field], touches: &[Touch]) -> Vec<Burst> {
    let mut found: Vec<Burst> = fields
        .iter()
        .flat_map(|field| split(field, touches))
        .collect();
    found.retain(|burst| match burst.cause {
        Some(_) => burst.blinks() && burst.last().text.len() > burst.states[0].text.len(),
        None => burst.is_credible(touches),
    });
    found.sort_by_key(|burst| {
        let evidence = (
            burst.is_certain(),
            burst.letters(),
            burst.has_caret,
            burst.blinks(),
        );
        std::cmp::Reverse((evidence, burst.line.height()))
    });
    let mut kept: Vec<Burst> = Vec::new();
    for burst in found {
        let apart = |other: &Burst| {
            let slack = if burst.is_certain() {
                Duration::ZERO
            } else {
                LAG
            };
            other.end() + slack < burst.start() || burst.end() + slack < other.start()
        };
        if kept.iter().all(apart) {
            kept.push(burst);
        }
    }
    kept.sort_by_key(Burst::start);
    kept
}

fn split(field: &Field, touches: &[Touch]) -> Vec<Burst> {
    let (mut bursts, mut open) = (Vec::<Burst>::new(), false);
    for (index, state) in field.states.iter().enumerate() {
        let before = field.states[..index].last();
        let key = key_before(touches, state.at).and_then(Touch::meaning);
        let sudden =
            state.edit == Edit::Sudden || before.is_some_and(|old| replaces(old, state, key));
        let (old, state) = match (sudden, before) {
            (true, _) => (
                emptied(state),
                State {
                    edit: Edit::Grow,
                    ..state.clone()
                },
            ),
            (false, Some(old)) if !matches!(state.edit, Edit::Arrive | Edit::Move) => {
                (old.clone(), state.clone())
            }
            _ => {
                open = false;
                continue;
            }
        };
        let wiped = state.text.is_empty()
            && key != Some(Meaning::Delete)
            && (old.text.len() as f32 > WIDEST_LETTER * field.line.height() as f32
                || (index >= 2
                    && old.edit == Edit::Grow
                    && !field.states[index - 2].text.is_empty()));
        // A field that is still sliding into place seems to lose text.
        let settling = !open && state.edit != Edit::Grow && state.at < old.at + SETTLING;
        if wiped || settling {
            open = false;
            continue;
        }
        let since = before.map_or(state.at.saturating_sub(LAG), |before| before.at);
        let between = &touches[touches.partition_point(|touch| touch.down <= since)..];
        let interrupted =
            (between.iter().take_while(|touch| touch.down <= state.at)).any(|touch| !touch.types());
        let cause = touch_before(touches, state.at).filter(|&touch| {
            let (next_touch, touch) = (touches.get(touch + 1), &touches[touch]);
            let goes_on = field.states.get(index + 1).is_some_and(|next| {
                adds_letters(&state, next)
                    && next.at < state.at + RHYTHM
                    && next_touch.is_none_or(|touch| next.at < touch.down)
            });
            let typed = adds_letters(&old, &state) && (goes_on || is_on(touch, field.line));
            interrupted && !touch.types() && state.at <= touch.up + LAG && !typed
        });
        if !open || interrupted || sudden {
            bursts.push(Burst {
                line: field.line,
                has_caret: field.has_caret,
                states: vec![old],
                sudden,
                next: None,
                cause,
            });
        }
        if let Some(burst) = bursts.last_mut() {
            burst.states.push(state);
            burst.next = field.states.get(index + 1).cloned();
        }
        open = cause.is_none();
    }
    bursts
}

/// Whether `new` is fresh text in the place of `old`: of a hint, of a selection, or of a line that
/// has scrolled up.
fn replaces(old: &State, new: &State, key: Option<Meaning>) -> bool {
    let letter = WIDEST_LETTER * new.ink().height() as f32;
    let shorter = old.text.end as f32 - new.text.end as f32 > letter;
    !new.text.is_empty()
        && match new.edit {
            Edit::Rewrite(from) => shorter && (from as f32) < new.text.start as f32 + letter,
            Edit::Shrink => {
                shorter && new.text.len() as f32 <= letter && key != Some(Meaning::Delete)
            }
            _ => false,
        }
}

/// The state that `state` must have come from.
fn emptied(state: &State) -> State {
    let start = state.text.start.saturating_sub(1);
    State {
        text: start..start,
        blinked: false,
        ..state.clone()
    }
}
