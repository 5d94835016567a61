//! A burst → whether its field hides what is typed, and whether two such fields got the same.

use std::ops::Range;

use super::burst::Burst;
use super::field::{Edit, State};
use super::grey::{area, runs};
use super::ink::Ink;
use super::passage::Passage;
use super::spell::{Spelling, read, written};
use super::watch::overlap;
use crate::picture::{Area, Picture};
use crate::vision::ModelError;
use crate::vision::text::read_line;

/// The variable for a secret whose field has no telling label.
pub const UNNAMED: &str = "SECRET";
/// Words in a field's label or hint that make it secret even while it shows its text.
const LABELS: [(&str, &[&str]); 2] = [
    (
        "PASSWORD",
        &[
            "password",
            "passphrase",
            "passcode",
            "passwort",
            "kennwort",
            "contraseña",
            "senha",
            "wachtwoord",
            "hasło",
            "пароль",
            "密码",
            "密碼",
            "パスワード",
        ],
    ),
    ("PIN", &["pin"]),
];
/// The heights of a bullet over the line's, and of its middle from the line's top.
const BULLET_HEIGHT: Range<f32> = 0.1..0.75;
const BULLET_MIDDLE: Range<f32> = 0.3..0.7;
/// A label has at most this many words; more are a sentence about something else.
const LABEL_WORDS: usize = 5;

/// Whether the glyph in `columns` is a filled disc at half height.
fn is_bullet(ink: &Ink, columns: &Range<usize>) -> bool {
    let half = ink.peak(columns.clone()) / 2;
    let inked = |x: usize, y: usize| ink.contrast.row(y)[x] > half;
    let parts = runs(ink.line.clone(), |y| columns.clone().any(|x| inked(x, y)));
    // The second part, if any, is an underline.
    let Some(rows) = parts.first() else {
        return false;
    };
    let share = |rows: f32| rows / ink.height() as f32;
    let filled = rows
        .clone()
        .map(|y| columns.clone().filter(|&x| inked(x, y)).count());
    let middle = (columns.start + columns.end) / 2;
    BULLET_HEIGHT.contains(&share(rows.len() as f32))
        && BULLET_MIDDLE.contains(&share(
            (rows.start + rows.end) as f32 / 2.0 - ink.line.start as f32,
        ))
        && rows.len().abs_diff(columns.len()) <= 1 + rows.len() / 5
        && 100 * filled.sum::<usize>() >= 68 * rows.len() * columns.len()
        && rows.clone().all(|y| inked(middle, y))
}

/// Whether the text from `left` on is bullets, but for the last letter, which phones show briefly.
fn shows_bullets(state: &State, left: usize) -> bool {
    let ink = &state.views[state.views.len() - 1];
    let glyphs = ink.glyphs(left.max(state.text.start).min(state.text.end)..state.text.end);
    let bullets = glyphs
        .iter()
        .take_while(|glyph| is_bullet(ink, glyph))
        .count();
    let any = glyphs.iter().filter(|glyph| is_bullet(ink, glyph)).count();
    (bullets > 0 && bullets + 1 >= glyphs.len()) || (any >= 3 && any + 3 >= glyphs.len())
}

/// Whether the field of `burst` masks its text, now or right afterwards.
pub fn is_masked(burst: &Burst) -> bool {
    let left = burst
        .states
        .iter()
        .map(|state| state.text.end)
        .min()
        .unwrap_or(0);
    let hidden_later = burst
        .next
        .iter()
        .filter(|next| matches!(next.edit, Edit::Rewrite(_)));
    let mut states = burst.states[1..].iter().chain(hidden_later);
    let one_letter = |state: &State| state.ink().glyphs(state.text.clone()).len() <= 1;
    // One bullet proves little while more text follows: small letters blur into discs.
    states.any(|state| {
        (shows_bullets(state, 0) || shows_bullets(state, left.saturating_sub(1)))
            && (!one_letter(state) || burst.letters() <= 1)
            && (state.text.end >= burst.last().text.end || state.text.len() > state.ink().height())
    })
}

/// Whether `text` is mostly the characters that fields mask with.
pub fn reads_as_mask(text: &str) -> bool {
    let masks = text.chars().filter(|c| "*•·●∙・⚫＊".contains(*c)).count();
    masks >= 2 && masks + 2 >= text.chars().filter(|c| *c != ' ').count() && !text.ends_with(' ')
}

/// What to call the text of `burst` if it is secret. `screen` shows the field before the burst.
pub fn name(burst: &Burst, screen: &Picture) -> Result<Option<&'static str>, ModelError> {
    let (first, height) = (&burst.states[0], burst.line.height());
    let left = first.text.start.saturating_sub(height / 3);
    let hint = first.ink().text_end(first.text.end);
    let above = burst.line.top.saturating_sub(height * 8 / 5)..burst.line.top;
    let label = label_above(
        screen,
        area(
            left..screen.width().min((left + 8 * height) as u32) as usize,
            above,
        ),
    );
    let hint = match !burst.sudden && hint > first.text.end + height {
        true => read(
            first,
            first.text.end..hint.min(first.text.end + 10 * height),
        )?,
        false => String::new(),
    };
    let label = label.map(|label| read_line(screen, label)).transpose()?;
    let named = name_in(&hint).or_else(|| name_in(&label?.text));
    Ok(named.or(is_masked(burst).then_some(UNNAMED)))
}

/// The box of the lowest line of text `within` a screen.
fn label_above(screen: &Picture, within: Area) -> Option<Area> {
    const EDGE: u8 = 32;
    let edge = |x: usize, y: usize| {
        screen[(x as u32 - 1, y as u32)][1].abs_diff(screen[(x as u32, y as u32)][1]) > EDGE
    };
    let columns = within.left + 1..within.right;
    let lines = runs(within.top..within.bottom, |y| {
        columns.clone().filter(|&x| edge(x, y)).count() >= 4
    });
    let rows = lines
        .into_iter()
        .rfind(|rows| 6 * rows.len() >= within.height())?;
    let right = columns
        .clone()
        .rfind(|&x| rows.clone().any(|y| edge(x, y)))?;
    let margin = rows.len() / 3;
    Some(area(
        within.left..right + margin,
        rows.start.saturating_sub(margin)..rows.end + margin,
    ))
}

fn name_in(label: &str) -> Option<&'static str> {
    let label = label.to_lowercase();
    let words: Vec<&str> = label
        .split(|c: char| !c.is_alphabetic())
        .filter(|w| !w.is_empty())
        .collect();
    let says = |word: &&str| {
        words.contains(word)
            || (word.len() > 5 && label.contains(word))
            || label.contains("mot de passe")
    };
    let found = LABELS.iter().find(|(_, words)| words.iter().any(says));
    found
        .filter(|_| words.len() <= LABEL_WORDS)
        .map(|(name, _)| *name)
}

/// Makes secret what is typed on into a secret's field, and what a secret is typed on from, as when
/// the field is unmasked halfway.
pub fn spread(passages: &mut [Passage]) {
    let forwards = 1..passages.len();
    for index in forwards.clone().chain(forwards.rev()) {
        let [first, second] = &mut passages[index - 1..=index] else {
            continue;
        };
        let ends = first.bursts.last().zip(second.bursts.first());
        let one_field = ends
            .is_some_and(|(a, b)| overlap(a.line, b.line) > 0.5 && !b.states[0].text.is_empty());
        if let Some(name) = first.secret.or(second.secret).filter(|_| one_field) {
            for passage in [first, second] {
                (passage.secret, passage.spelling) = (Some(name), Spelling::default());
            }
        }
    }
}

/// Something that is equal for two passages only if the same was typed: their keys, or the letters
/// that showed for a moment. It is compared and dropped, never stored.
pub fn fingerprint(passage: &Passage) -> Result<Option<String>, ModelError> {
    if let Some(keys) = written(passage.keys()).filter(|keys| !keys.typed.is_empty()) {
        return Ok(Some(keys.typed));
    }
    let mut letters = String::new();
    for pair in passage
        .bursts
        .iter()
        .flat_map(|burst| burst.states.windows(2))
    {
        let (state, ink) = (&pair[1], pair[1].ink());
        match ink.glyphs(state.text.clone()).pop() {
            Some(last) if !is_bullet(ink, &last) => letters += &read(state, last)?,
            _ if matches!(state.edit, Edit::Rewrite(_)) => {}
            _ => return Ok(None),
        }
    }
    Ok(Some(letters).filter(|letters| !letters.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_names_the_secret() {
        assert_eq!(name_in("Confirm Password:"), Some("PASSWORD"));
        assert_eq!(name_in("New PIN"), Some("PIN"));
        assert_eq!(name_in("Shopping list"), None);
        assert_eq!(
            name_in("We will mail you a link to reset your password"),
            None
        );
    }
}
