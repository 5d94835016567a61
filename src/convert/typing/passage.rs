//! Bursts and presses → passages: all that is typed into one field at a go, and the key that ends it.

use std::time::Duration;

use super::burst::{Burst, LAG};
use super::field::WIDEST_LETTER;

use super::keys::Meaning;
use super::masks;
use super::spell::{Spelling, read, spell, written};
use super::touches::Touch;
use crate::script::Key;
use crate::vision::ModelError;
use crate::vision::text::folded;

/// Typing that goes on in another place within this long is the same text, wrapped or moved.
const CARRIED_WITHIN: Duration = Duration::from_millis(3000);
/// A line wraps only once it reaches beyond this share of the screen's width.
const FULL_LINE: f32 = 0.55;
/// The next line of one field lies within this many heights of a line.
const LINE_SPACING: f32 = 1.7;
/// Text that vanishes this soon after its last letter, untouched, was submitted.
const SUBMITTED_WITHIN: Duration = Duration::from_millis(4000);
/// Text from a hardware keyboard that reads worse than this is something else that grows.
const LEGIBLE: f32 = 0.6;
/// A key that lights up can make one press seem two, less than this apart.
const SEEN_TWICE: Duration = Duration::from_millis(130);
/// The confidence in text that is known from its keys alone.
const UNECHOED: f32 = 0.7;

/// What is typed into one field at a go.
#[derive(Clone, Default)]
pub struct Passage {
    pub bursts: Vec<Burst>,
    pub presses: Vec<Touch>,
    /// Empty when it is secret.
    pub spelling: Spelling,
    /// Whether the text was all deleted again, which may be the very thing that shows a bug.
    pub erased: bool,
    /// When it is secret, what its variable is called, before any number.
    pub secret: Option<&'static str>,
    /// A key of a hardware keyboard that followed, and when it showed.
    pub then: Option<(Key, Duration)>,
}

impl Passage {
    /// From the first press or letter to the last.
    pub fn span(&self) -> [Duration; 2] {
        let bursts = self
            .bursts
            .iter()
            .flat_map(|burst| [burst.start(), burst.end()]);
        let times = bursts.chain(self.presses.iter().flat_map(|press| [press.down, press.up]));
        [times.clone().min(), times.max()].map(Option::unwrap_or_default)
    }

    pub fn keys(&self) -> impl Iterator<Item = Meaning> + Clone {
        self.presses.iter().filter_map(Touch::meaning)
    }

    /// Works out the text, or that it is secret.
    fn spell(&mut self) -> Result<(), ModelError> {
        let writes = |key: &Meaning| !matches!(key, Meaning::Other | Meaning::Delete);
        if self.bursts.is_empty() {
            // A field that shows nothing of several keys may be hiding them.
            match written(self.keys()) {
                Some(keys)
                    if self.keys().filter(writes).count() <= 1 || keys.typed.trim().is_empty() =>
                {
                    self.spelling = Spelling {
                        confidence: UNECHOED,
                        ..keys
                    };
                }
                _ => self.secret = Some(masks::UNNAMED),
            }
            return Ok(());
        }
        if self.secret.is_some() || self.presses.iter().any(Touch::is_on_app_pad) {
            self.secret.get_or_insert(masks::UNNAMED);
            return Ok(());
        }
        let end = self.bursts[self.bursts.len() - 1].end();
        let (echoed, rest) = self
            .presses
            .split_at(self.presses.partition_point(|p| p.down <= end));
        let mut presses: Vec<&Touch> = echoed.iter().collect();
        let edits: usize = self.bursts.iter().map(|burst| burst.states.len() - 1).sum();
        if echoed
            .iter()
            .filter(|press| press.meaning() != Some(Meaning::Other))
            .count()
            > edits
        {
            presses.dedup_by(|b, a| a.meaning() == b.meaning() && b.down < a.down + SEEN_TWICE);
        }
        let keys = written(presses.into_iter().filter_map(Touch::meaning));
        let rest = written(rest.iter().filter_map(Touch::meaning));
        let keys = keys.map(|keys| keys.typed).filter(|keys| !keys.is_empty());
        let mut all = spell(
            &self.bursts[0],
            keys.as_deref().filter(|_| self.bursts.len() == 1),
        )?;
        for pair in self.bursts.windows(2) {
            carry_on(&mut all, &pair[0], &pair[1])?;
        }
        let first = &self.bursts[0];
        if let Some(keys) =
            keys.filter(|keys| keys.len() > all.typed.len() && keys.ends_with(&all.typed))
            && echoed[0].up + LAG < first.start()
        {
            all.typed = keys;
        }
        if let [burst] = &self.bursts[..]
            && all.typed.is_empty()
            && let Some(longest) = burst.until_longest()
        {
            all.typed = spell(&longest, None)?.typed;
            self.erased = true;
        }
        // A key that crashes the app, or that the field refuses, never shows.
        match rest {
            Some(rest) if rest.deleted == 0 && !self.erased => all.typed += &rest.typed,
            Some(_) => {}
            None => all.confidence = all.confidence.min(UNECHOED),
        }
        match masks::reads_as_mask(&all.typed) {
            true => self.secret = Some(masks::UNNAMED),
            false => self.spelling = all,
        }
        Ok(())
    }
}

/// Adds `next` to `all`, which ends with `previous`, without the text that came along with the caret.
fn carry_on(all: &mut Spelling, previous: &Burst, next: &Burst) -> Result<(), ModelError> {
    let (mut new, start) = (spell(next, None)?, &next.states[0]);
    let [old_line, brought] = [previous.last(), start].map(|state| read(state, state.text.clone()));
    let (old_line, mut line) = (old_line?, brought?);
    (0..new.deleted).for_each(|_| _ = line.pop());
    if start.text.len() > 1
        && !start.ink().has_ink(
            start.text.end - start.text.len().min(start.ink().height() / 4)..start.text.end,
        )
    {
        line.push(' ');
    }
    line += &std::mem::take(&mut new.typed);
    let last_word = old_line.rsplit(' ').next().unwrap_or_default();
    let carried = [old_line.as_str(), last_word].into_iter().find(|carried| {
        let head: String = line.chars().take(carried.chars().count()).collect();
        !carried.is_empty() && folded(&head) == folded(carried)
    });
    let rest = match carried {
        Some(carried) => line.chars().skip(carried.chars().count()).collect(),
        None if old_line.contains(' ') => format!(" {line}"),
        None => line,
    };
    if rest.starts_with(' ') && all.typed.ends_with(' ') {
        all.typed.pop();
    }
    all.typed += &rest;
    all.confidence = all.confidence.min(new.confidence);
    Ok(())
}

/// Whether `next` is more of the text of `previous`, which has wrapped or whose field has moved.
fn continues(previous: &Burst, next: &Burst) -> bool {
    let old = &previous.last().text;
    let new = &next.states[usize::from(next.sudden)].text;
    let letter = (WIDEST_LETTER * next.line.height() as f32) as usize;
    let moved = new.len() + 2 >= old.len() && new.len() <= old.len() + 2 * letter;
    let wrapped = old.end as f32 > FULL_LINE * previous.line.width() as f32
        && previous.line.top.abs_diff(next.line.top) as f32
            <= LINE_SPACING * next.line.height() as f32;
    let left = previous.last().gone.is_some() || previous.line == next.line;
    !new.is_empty()
        && next.start() < previous.end() + CARRIED_WITHIN
        && ((moved && left) || wrapped)
}

/// The passages between one touch on the app and the next, which lands at `until`.
/// A burst that is secret comes with what to call it.
pub fn gather(
    bursts: Vec<(Option<&'static str>, Burst)>,
    presses: &[Touch],
    until: Duration,
) -> Result<Vec<Passage>, ModelError> {
    let mut passages: Vec<Passage> = Vec::new();
    let certain = bursts.iter().any(|(_, burst)| burst.is_certain());
    for (name, mut burst) in bursts
        .into_iter()
        .filter(|(_, burst)| burst.is_certain() || !certain)
    {
        let previous = passages.last().and_then(|passage| passage.bursts.last());
        if !previous.is_some_and(|previous| continues(previous, &burst)) {
            let wide = burst.states[1].text.len() as f32
                > 2.0 * WIDEST_LETTER * burst.line.height() as f32;
            if burst.sudden && presses.is_empty() && burst.cause.is_none() {
                if burst.paced_letters() < 2 {
                    continue;
                } else if wide {
                    burst.states.remove(0);
                    burst.sudden = false;
                }
            }
            passages.push(Passage::default());
        }
        if let Some(passage) = passages.last_mut() {
            passage.secret = passage.secret.or(name);
            passage.bursts.push(burst);
        }
    }
    if passages.is_empty() && !presses.is_empty() {
        passages.push(Passage::default());
    }
    for press in presses {
        let echoes = |passage: &Passage| {
            passage
                .bursts
                .last()
                .is_none_or(|burst| press.down <= burst.end())
        };
        let index = passages
            .iter()
            .position(echoes)
            .unwrap_or(passages.len() - 1);
        passages[index].presses.push(press.clone());
    }
    passages.iter_mut().try_for_each(Passage::spell)?;
    passages.retain(|it| {
        it.secret.is_some() || !it.presses.is_empty() || it.spelling.confidence >= LEGIBLE
    });
    for index in 0..passages.len() {
        let next = passages.get(index + 1).and_then(|next| next.bursts.first());
        passages[index].then = unseen_key(&passages[index], next, until);
    }
    Ok(passages)
}

/// The key of a hardware keyboard that explains where the text or the caret went after `passage`.
fn unseen_key(passage: &Passage, next: Option<&Burst>, until: Duration) -> Option<(Key, Duration)> {
    let last = passage
        .bursts
        .last()
        .filter(|_| passage.presses.is_empty())?;
    let until = next.map_or(until, Burst::start);
    let cleared = last
        .cleared()
        .filter(|&at| at < until.min(last.end() + SUBMITTED_WITHIN));
    if let Some(at) = cleared.filter(|_| !last.last().text.is_empty()) {
        return Some((Key::Enter, at));
    }
    let next = next?;
    let lines = (next.line.top as f32 - last.line.top as f32) / last.line.height() as f32;
    let at = next.states[0].at.clamp(last.end(), next.start());
    let beside = next.states[0].text.start > last.last().text.end + next.line.height();
    match lines {
        0.5..LINE_SPACING => Some((Key::Enter, at)),
        -0.5..0.5 if !beside => None,
        _ => Some((Key::Tab, at)),
    }
}
