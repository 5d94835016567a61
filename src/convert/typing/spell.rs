//! A burst of edits, and the keys pressed meanwhile → the characters deleted and typed.

use std::ops::Range;

use super::burst::Burst;
use super::field::{Edit, State, WIDEST_LETTER};
use super::keys::Meaning;
use crate::vision::ModelError;
use crate::vision::text::folded;

/// Where text scrolls or is centred, every so many states are read and joined.
const READ_EVERY: usize = 5;
/// Readings of scrolling text are joined where this many characters agree.
const SEAM: usize = 5;
/// A reading at least this sure, and as long as the caret's steps say, needs no second opinion.
const SURE: f32 = 0.97;
/// The most confidence in a reading whose letters do not number the caret's steps.
const MISCOUNTED: f32 = 0.75;
/// The confidence in text that is put together from several readings.
const STITCHED: f32 = 0.85;
/// The most pictures of one state that are read.
const MOST_READINGS: usize = 3;
/// Characters that a reader mistakes for each other, when small or cut off at the foot.
const LOOK_ALIKES: [&str; 11] = [
    "vy", "lI1|i!", "O0o", "S5s", "Z2z", "B8", "gq9", ".,", ":;", "-_", "'\"`",
];
/// Letters whose capital differs only in size.
const CASELESS: &str = "cjkopsuvwxyz";

/// What a burst did to its field.
#[derive(Clone, Default, PartialEq)]
pub struct Spelling {
    /// How many characters of older text went.
    pub deleted: usize,
    pub typed: String,
    /// How sure the reading is, 0 to 1.
    pub confidence: f32,
}

/// What a run of presses writes: how many older characters it deletes, and its characters.
/// `None` when any of them is unknown.
pub fn written(keys: impl Iterator<Item = Meaning>) -> Option<Spelling> {
    let mut spelling = Spelling::default();
    for key in keys {
        match key {
            Meaning::Character(letter) => spelling.typed.push(letter),
            Meaning::Delete => spelling.deleted += usize::from(spelling.typed.pop().is_none()),
            Meaning::Unreadable | Meaning::Glide | Meaning::Suggestion => return None,
            Meaning::Action(_) | Meaning::Other => {}
        }
    }
    Some(spelling)
}

/// Reads `burst`. `keys` is what the presses say that it typed, if that is known.
pub fn spell(burst: &Burst, keys: Option<&str>) -> Result<Spelling, ModelError> {
    let ends = burst.states.iter().map(|state| state.text.end);
    let low = ends.min().unwrap_or(0);
    let slack = burst.line.height() / 4;
    let moves = |state: &State| matches!(state.edit, Edit::Rewrite(from) if from + slack < low);
    let scrolls = burst.states[1..]
        .iter()
        .zip(&burst.states)
        .any(|(new, old)| {
            matches!(new.edit, Edit::Rewrite(_))
                && new.text.end.abs_diff(old.text.end) <= 1
                && new.text.len() > 6 * burst.line.height()
        });
    let mut spelling = match scrolls || burst.states[1..].iter().any(moves) {
        true => moving(burst)?,
        false => anchored(burst, low, keys)?,
    };
    if let Some(keys) = keys {
        spelling.typed = corrected(&spelling.typed, keys, burst.letters());
    }
    Ok(spelling)
}

/// The pictures of `state`, the clearest first: nothing over the text, no caret, and sharpened.
fn readings(
    state: &State,
    columns: Range<usize>,
) -> impl Iterator<Item = Result<(String, f32), ModelError>> {
    let mut views: Vec<_> = state.views.iter().rev().collect();
    views.sort_by_key(|view| {
        (
            view.is_covered(&columns),
            u8::MAX / 32 - view.peak(columns.clone()) / 32,
        )
    });
    views
        .into_iter()
        .take(MOST_READINGS)
        .map(move |view| match view.has_ink(columns.clone()) {
            true => view
                .read(columns.clone())
                .map(|line| (plain(&line.text), line.confidence)),
            false => Ok((String::new(), 1.0)),
        })
}

/// The text of `state` in `columns`.
pub fn read(state: &State, columns: Range<usize>) -> Result<String, ModelError> {
    let first = readings(state, columns).next().transpose()?;
    Ok(first.map(|(text, _)| text).unwrap_or_default())
}

/// The reader knows Chinese too, and may give its wide forms of punctuation.
fn plain(text: &str) -> String {
    let chinese = text.chars().any(|c| ('\u{3040}'..='\u{9fff}').contains(&c));
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' if !chinese => char::from((c as u32 - 0xfee0) as u8),
        '’' | '‘' => '\'',
        '“' | '”' => '"',
        _ => c,
    };
    text.chars().map(narrow).collect()
}

/// Text that stays where it is: all that lies right of the caret's leftmost place `low` is new.
fn anchored(burst: &Burst, low: usize, keys: Option<&str>) -> Result<Spelling, ModelError> {
    let (first, last) = (&burst.states[0], burst.last());
    let steps = steps(burst);
    let letters = steps
        .as_ref()
        .map(|steps| steps.iter().filter(|&&inked| inked).count());
    let mut best = (String::new(), f32::MIN, 0.0);
    // The caret stands a little left or right of where the first letter then begins.
    let left = (low.saturating_sub(1 + burst.line.height() / 12)..low).rev();
    let left = left
        .take_while(|&x| !first.ink().has_ink(x..x + 1) || burst.sudden)
        .last()
        .unwrap_or(low);
    for reading in readings(last, left..last.text.end) {
        let (text, confidence) = reading?;
        let fits =
            letters.is_none_or(|letters| letters == text.chars().filter(|c| *c != ' ').count());
        let agrees = keys == Some(&text);
        let score = confidence + f32::from(fits) + f32::from(agrees);
        if score > best.1 {
            // Two letters in one frame look the same as one letter read as two.
            let sure = if fits || agrees {
                confidence
            } else {
                confidence.min(MISCOUNTED)
            };
            best = (text, score, if agrees { 1.0 } else { sure });
        }
        if agrees || (fits && confidence >= SURE) {
            break;
        }
    }
    let typed = match steps.and_then(|steps| spaced(&best.0, &steps)) {
        Some(typed) => typed,
        None if burst.has_caret => with_outer_spaces(best.0, last, low),
        None => best.0,
    };
    Ok(Spelling {
        deleted: deleted(burst, low)?,
        typed,
        confidence: best.2,
    })
}

/// For each step of the caret that was not taken back, whether it left ink. `None` when the steps
/// are not one letter each.
fn steps(burst: &Burst) -> Option<Vec<bool>> {
    let widest = WIDEST_LETTER * burst.line.height() as f32;
    let mut steps: Vec<Range<usize>> = Vec::new();
    for pair in burst.states.windows(2) {
        let [from, to] = [pair[0].text.end, pair[1].text.end];
        match pair[1].edit {
            Edit::Grow if (to - from) as f32 <= widest => steps.push(from..to),
            Edit::Shrink => steps.retain(|step| step.end <= to + 1),
            Edit::Rewrite(_) if from.abs_diff(to) <= 1 => {}
            _ => return None,
        }
    }
    // Letters reach a pixel or so into the space beside them.
    let inked = |step: &Range<usize>| {
        let rim = if step.len() >= 4 { step.len() / 3 } else { 0 };
        let narrow = (step.len() as f32) < 0.4 * burst.line.height() as f32;
        let rim = if narrow {
            rim.max(step.len().saturating_sub(1) / 2)
        } else {
            0
        };
        let state = burst
            .states
            .iter()
            .rfind(|state| state.edit == Edit::Grow && state.text.end == step.end);
        let inside = step.start + rim..step.end - rim.min(1);
        burst.last().ink().has_ink(step.start + rim..step.end - rim)
            || state.is_some_and(|state| state.ink().has_ink(inside))
    };
    burst.has_caret.then(|| steps.iter().map(inked).collect())
}

/// `text` with a space for each step that left no ink, if the other steps number its letters.
fn spaced(text: &str, steps: &[bool]) -> Option<String> {
    let mut letters = text.chars().filter(|c| *c != ' ');
    // Where a leading space left no ink, the caret's old place may have been read as a letter.
    let is_one_over = letters.clone().count() == steps.iter().filter(|&&it| it).count() + 1;
    if is_one_over && steps.first() == Some(&false) && text.starts_with(|it| alike(it, '|')) {
        letters.next();
    }
    let step = |&inked: &bool| if inked { letters.next() } else { Some(' ') };
    let text: Option<String> = steps.iter().map(step).collect();
    text.filter(|_| letters.next().is_none())
}

/// Adds the spaces at either end, which a reader cannot see.
fn with_outer_spaces(text: String, last: &State, low: usize) -> String {
    let (ink, end) = (last.ink(), last.text.end);
    let space = ink.height() / 4;
    let blank = |columns: Range<usize>| {
        if end >= low + space && !ink.has_ink(columns) {
            " "
        } else {
            ""
        }
    };
    match text.is_empty() {
        true => blank(low..end).to_owned(),
        false => {
            let follows_text = ink.has_ink(low.saturating_sub(space)..low);
            let lead = if follows_text {
                blank(low..end.min(low + space))
            } else {
                ""
            };
            format!("{lead}{text}{}", blank(end.saturating_sub(space)..end))
        }
    }
}

/// How many characters lay between `low` and the caret's first place.
fn deleted(burst: &Burst, low: usize) -> Result<usize, ModelError> {
    let first = &burst.states[0];
    let (mut lowest, mut steps) = (first.text.end, 0);
    for state in &burst.states {
        if state.text.end + 1 < lowest {
            (lowest, steps) = (state.text.end, steps + 1);
        }
    }
    if steps == 0 {
        return Ok(0);
    }
    // A held key deletes faster than frames follow.
    Ok(read(first, low..first.text.end)?.chars().count().max(steps))
}

/// Text that is centred, grows leftwards, scrolls or is corrected: whole readings are compared.
fn moving(burst: &Burst) -> Result<Spelling, ModelError> {
    let changed = burst.states[1..]
        .iter()
        .filter_map(|state| match state.edit {
            Edit::Rewrite(from) => Some(from.saturating_sub(burst.line.height() / 2)),
            _ => None,
        });
    // Anything further left never changed, like the field's icon. No letter is cut through.
    let limit = changed.min().unwrap_or(0).min(burst.states[0].text.end);
    let whole = |state: &State| {
        let glyphs = state.ink().glyphs(state.text.clone());
        let left = glyphs
            .iter()
            .find(|glyph| glyph.end > limit)
            .map_or(limit, |glyph| glyph.start);
        read(
            state,
            left.saturating_sub(1).min(state.text.end)..state.text.end,
        )
    };
    let old = whole(&burst.states[0])?;
    let shortest = burst.states.iter().min_by_key(|state| state.text.len());
    let (mut text, mut kept) = (old.clone(), old.clone());
    for (index, state) in burst.states.iter().enumerate().skip(1) {
        let least = shortest.is_some_and(|shortest| std::ptr::eq(shortest, state));
        if least || index % READ_EVERY == 0 || index + 1 == burst.states.len() {
            text = stitched(&text, &whole(state)?);
            kept = if least { text.clone() } else { kept };
        }
    }
    let common = |a: &str, b: &str| {
        a.chars()
            .zip(b.chars())
            .take_while(|(a, b)| alike(*a, *b))
            .count()
    };
    let stays = common(&old, &text).min(common(&old, &kept));
    // A hint goes with the first letter; older text goes a letter at a time.
    let second = &burst.states[1];
    let hint = stays == 0 && (old.is_empty() || !old.starts_with(&whole(second)?));
    Ok(Spelling {
        deleted: if hint { 0 } else { old.chars().count() - stays },
        typed: text.chars().skip(stays).collect(),
        confidence: STITCHED,
    })
}

/// What a field holds when it held `known` and now shows `shown`, whose start may have scrolled away.
fn stitched(known: &str, shown: &str) -> String {
    let [old, new] = [known, shown].map(|text| text.chars().collect::<Vec<_>>());
    let agree =
        |a: &[char], b: &[char]| a.iter().zip(b).take_while(|(a, b)| alike(**a, **b)).count();
    // The first letters may be cut through, and read as anything.
    let seams = (0..3.min(new.len())).flat_map(|skip| (0..old.len()).map(move |at| (at, skip)));
    let seams =
        seams.map(|(at, skip)| (agree(&old[at..], &new[skip..]), std::cmp::Reverse(at), skip));
    match seams.max() {
        Some((length, std::cmp::Reverse(at), skip)) if length >= SEAM && at > 0 => {
            old[..at].iter().chain(&new[skip..]).collect()
        }
        _ => shown.to_owned(),
    }
}

fn alike(a: char, b: char) -> bool {
    a.eq_ignore_ascii_case(&b)
        || LOOK_ALIKES
            .iter()
            .any(|set| set.contains(a) && set.contains(b))
}

/// `echo` mended by `keys`, where they differ as a misreading does and not as a correction does.
/// `letters` is how many times the text was seen to grow.
fn corrected(echo: &str, keys: &str, letters: usize) -> String {
    let count = keys.chars().count();
    if echo.chars().count() == count {
        // Some keyboards show capitals whatever they write.
        let shows_case = keys.chars().any(char::is_lowercase);
        let better = |(read, key): (char, char)| match read.eq_ignore_ascii_case(&key) {
            true if shows_case && CASELESS.contains(key.to_ascii_lowercase()) => key,
            false if alike(read, key) => key,
            _ => read,
        };
        return echo.chars().zip(keys.chars()).map(better).collect();
    }
    // A reader cannot see a space at either end.
    let [read, pressed] = [echo, keys].map(|text| text.trim_matches(' '));
    let is_spaced = keys.len() > echo.len() && !echo.is_empty() && pressed != keys;
    if is_spaced && corrected(read, pressed, 0) == pressed {
        return keys.to_owned();
    }
    let near = strsim::levenshtein(&folded(echo), &folded(keys)) <= count.div_ceil(5);
    match letters == count && near {
        true => keys.to_owned(),
        false => echo.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn keys_mend_a_misreading_but_not_a_correction() {
        assert_eq!(corrected("He1Io", "Hello", 5), "Hello");
        assert_eq!(corrected("myboook", "mybook", 6), "mybook");
        assert_eq!(corrected("the", "teh", 3), "the");
        assert_eq!(corrected("soon", " soon", 4), " soon");
        assert_eq!(corrected("X9", " x9", 2), " x9");
        assert_eq!(corrected("12", "1/2", 2), "12");
        assert_eq!(corrected("sos", "SOS", 3), "sos");
    }

    #[test]
    fn steps_without_ink_are_the_spaces() {
        assert_eq!(
            spaced("a bc", &[true, true, false, true, false]).as_deref(),
            Some("ab c ")
        );
        assert_eq!(spaced("I2", &[false, true]).as_deref(), Some(" 2"));
        assert_eq!(spaced("I2", &[true]), None);
        assert_eq!(spaced("abc", &[true, true]), None);
        assert_eq!(spaced("a", &[true, true]), None);
    }

    #[test]
    fn delete_takes_back_letters_before_older_text() {
        use Meaning::{Character, Delete, Other};
        let keys = [Character('a'), Delete, Delete, Other, Character('B')];
        let spelling = written(keys.into_iter()).unwrap();
        assert_eq!((spelling.deleted, spelling.typed.as_str()), (1, "B"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn scrolling_text_is_joined_whole(text in "[a-h ]{20,60}", window in 16..20_usize) {
            let mut known = String::new();
            for end in (1..=text.len()).filter(|end| end % READ_EVERY == 0 || *end == text.len()) {
                known = stitched(&known, &text[end.saturating_sub(window)..end]);
            }
            prop_assert_eq!(known, text);
        }
    }
}
