//! Touches on a keyboard, and text that appears → `type` and `key` steps, and what to keep secret.
//!
//! The field's echo says what was typed, since it shows corrections, glides and hardware keys alike.
//! The keys under the touches mend misreadings, and stand in where there is no echo.
//!
//! ```text
//! gestures ─► touches (keyboard, keys) ──────────┐
//! changes ──► hints ─► watch ─► field (ink) ─► burst ─► passage (spell, masks) ─► entries, conceal
//! ```

mod burst;
mod conceal;
mod entries;
mod field;
mod grey;
mod greys;
mod hints;
mod ink;
mod keyboard;
mod keys;
mod masks;
mod on_app;
mod passage;
mod spell;
mod touches;
mod watch;

use std::time::Duration;

use self::burst::Burst;
use self::field::Field;
pub(crate) use self::keyboard::{KeyRow, Keyboard, Keyboards, Owner};
pub(crate) use self::keys::Meaning;
use self::passage::Passage;
use self::touches::Touch;
use super::film::{Film, Secret};
use super::{Analysis, DetectError};
use crate::geometry::shifted;
use crate::script::{self, Step, StepKind};

/// All the typing in a recording.
#[derive(Debug, Clone, Default)]
pub struct Typing {
    /// In the order of their start. They do not overlap.
    pub entries: Vec<Entry>,
    /// What no stored frame, label or expectation may show.
    pub secrets: Vec<Secret>,
}

/// One stretch of typing.
#[derive(Debug, Clone)]
pub struct Entry {
    /// When it begins: the time of each of its steps that has none.
    pub start: Duration,
    /// When its last touch or character shows.
    pub end: Duration,
    /// The indices in [`Analysis::gestures`] of the gestures that its steps replace.
    pub gestures: Vec<usize>,
    /// What it means, in order.
    pub steps: Vec<Step>,
}

/// Finds the typing in a recording.
pub fn read(analysis: &Analysis, film: &mut Film<'_>) -> Result<Typing, DetectError> {
    let mut touches = touches::read(analysis, film)?;
    on_app::release_pads(&mut touches, film)?;
    let mut fields = Vec::new();
    let hints = hints::find(analysis, film, &touches);
    watch::watch(analysis, film, &hints, |row| fields.extend(Field::of(row)))?;
    let faked = burst::review(&mut touches, &fields);
    let mut entries: Vec<Entry> = faked.iter().map(|it| entries::of_touch(it, None)).collect();
    let (caused, typed): (Vec<_>, Vec<_>) =
        (burst::find(&fields, &touches).into_iter()).partition(|burst| burst.cause.is_some());

    let mut passages = Vec::new();
    for burst in caused {
        passages.extend(pasted(burst, &touches, analysis, film, &mut entries)?);
    }
    let (mut typed, mut since) = (typed, Duration::ZERO);
    for run in touches
        .split_inclusive(|touch| !touch.types())
        .chain([&[][..]])
    {
        let (presses, closing) = match run.split_last() {
            Some((last, presses)) if !last.types() => (presses, Some(last)),
            _ => (run, None),
        };
        let until = closing.map_or(Duration::MAX, |touch| touch.down);
        let bursts = typed.extract_if(.., |burst| (since..until).contains(&burst.start()));
        passages.extend(gather(bursts.collect(), presses, until, film)?);
        if let Some((touch, Meaning::Action(key))) = closing.zip(closing.and_then(Touch::meaning)) {
            entries.push(entries::of_touch(touch, Some(StepKind::Key(key))));
        }
        since = until;
    }
    passages.sort_by_key(Passage::span);
    masks::spread(&mut passages);

    let (mut variables, mut secrets) = (entries::Variables::default(), Vec::new());
    for passage in &passages {
        entries.extend(entries::of_passage(passage, &mut variables)?);
        if passage.secret.is_some() {
            secrets.extend(conceal::secrets(passage, &touches, analysis, film)?);
        }
    }
    entries.sort_by_key(|entry| entry.start);
    Ok(Typing { entries, secrets })
}

fn gather(
    bursts: Vec<Burst>,
    presses: &[Touch],
    until: Duration,
    film: &mut Film<'_>,
) -> Result<Vec<Passage>, DetectError> {
    let mut named = Vec::new();
    for burst in bursts {
        let screen = film.shown(shifted(burst.start(), -0.001))?;
        named.push((masks::name(&burst, &screen)?, burst));
    }
    Ok(passage::gather(named, presses, until)?)
}

/// The text of `burst` if a touch pasted it. The long press that opened the menu becomes a tap,
/// as it may also have given the field the focus.
fn pasted(
    burst: Burst,
    touches: &[Touch],
    analysis: &Analysis,
    film: &mut Film<'_>,
    entries: &mut Vec<Entry>,
) -> Result<Vec<Passage>, DetectError> {
    let Some(index) = burst.cause else {
        return Ok(Vec::new());
    };
    let Some(taken) = on_app::paste(&burst, touches, index, film)? else {
        return Ok(Vec::new());
    };
    let passages = gather(vec![burst.clone()], &[], burst.end(), film)?;
    if passages.is_empty() {
        return Ok(passages);
    }
    entries.push(entries::of_touch(&touches[index], None));
    if taken.start < index {
        let opener = &touches[taken.start];
        let focused = touches[..taken.start]
            .last()
            .is_some_and(|touch| burst::is_on(touch, burst.line));
        let down = analysis.gestures[opener.gesture].down();
        let at = analysis.viewport(down.at).locate(down.point);
        let tap = StepKind::Touch(script::Touch::Tap { at, hold: None });
        entries.push(entries::of_touch(opener, (!focused).then_some(tap)));
    }
    Ok(passages)
}
