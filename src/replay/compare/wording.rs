//! Whether a text is among those on a screen, however the lines break there.
//!
//! A wrong value often differs from the right one by a single character, so this forgives only
//! what readers get wrong: letters that look the same, and a rare slip in a long text.

/// A text of this many characters may be wrapped around others, so its words are sought singly.
const WRAPPING: usize = 24;

/// The share of such a text's words that must be there.
const MOST_WORDS: f32 = 0.8;

/// A line that is cut short says too little with fewer characters than this.
const SHORTEST_START: usize = 8;

/// One letter in this many may be misread as another. None may be missing, and no digit may differ.
const LETTERS_TO_A_SLIP: usize = 8;

/// One character that counts, and whether a word begins with it.
#[derive(Clone, Copy)]
struct Sign {
    letter: char,
    is_digit: bool,
    begins: bool,
}

/// Letters and digits, and the signs that change a number.
fn signs(text: &str) -> Vec<Sign> {
    let letters: Vec<char> = text.chars().collect();
    let (mut signs, mut begins) = (Vec::new(), true);
    for (index, &letter) in letters.iter().enumerate() {
        let digit_follows = letters.get(index + 1).is_some_and(char::is_ascii_digit);
        let in_number = match letter {
            '-' | '−' => begins && digit_follows,
            '.' | ',' => !begins && digit_follows && letters[index - 1].is_ascii_digit(),
            _ => letter.is_ascii_digit(),
        };
        if in_number || letter.is_alphanumeric() {
            let letter = match letter.to_lowercase().next().unwrap_or(letter) {
                '0' => 'o',
                '1' | 'i' => 'l',
                '−' => '-',
                ',' => '.',
                other => other,
            };
            // Readers drop the space between a word and a number, and these scripts have none.
            let turns = signs
                .last()
                .is_some_and(|last: &Sign| last.is_digit != in_number);
            let begins = begins || turns || letter >= '\u{2e80}';
            signs.push(Sign {
                letter,
                is_digit: in_number,
                begins,
            });
        }
        begins = !(in_number || letter.is_alphanumeric());
    }
    signs
}

fn same(a: &[Sign], b: &[Sign]) -> bool {
    let mut slips = a.iter().zip(b).filter(|(a, b)| a.letter != b.letter);
    a.len() == b.len()
        && slips.clone().count() <= a.len() / LETTERS_TO_A_SLIP
        && slips.all(|(a, b)| !a.is_digit && !b.is_digit)
}

/// Whether `wanted` is in `shown` as whole words, or as the start of one if it is `cut` short.
fn has(shown: &[Sign], wanted: &[Sign], cut: bool) -> bool {
    (0..shown.len()).any(|start| {
        let end = start + wanted.len();
        shown[start].begins
            && shown.get(start..end).is_some_and(|part| same(part, wanted))
            && (cut || shown.get(end).is_none_or(|next| next.begins))
    })
}

/// What is left of a line that ends in an ellipsis, less the letter that may be half drawn.
fn start_of(line: &str) -> Option<Vec<Sign>> {
    let mut start = signs(
        line.trim_end()
            .strip_suffix(['…', '.'])
            .filter(|rest| line.contains('…') || rest.ends_with('.'))?,
    );
    start.pop();
    Some(start)
}

/// Whether two readings are of the same words.
pub fn reads_as(a: &str, b: &str) -> bool {
    same(&signs(a), &signs(b))
}

/// Whether `lines`, which were read from a screen, say `wanted`, which was read from another.
pub fn says(lines: &[&str], wanted: &str) -> bool {
    let shown = signs(&lines.join("\n"));
    let start = start_of(wanted);
    let (cut, wanted) = (start.is_some(), start.unwrap_or_else(|| signs(wanted)));
    let begins_it = |start: Vec<Sign>| {
        start.len() >= SHORTEST_START
            && wanted.get(..start.len()).is_some_and(|it| same(it, &start))
    };
    if has(&shown, &wanted, cut)
        || lines
            .iter()
            .filter_map(|line| start_of(line))
            .any(begins_it)
    {
        return true;
    }
    let words: Vec<_> = wanted.chunk_by(|_, next| !next.begins).collect();
    let missing: Vec<_> = words
        .iter()
        .filter(|word| !has(&shown, word, false))
        .collect();
    wanted.len() >= WRAPPING
        && missing.len() as f32 <= (1.0 - MOST_WORDS) * words.len() as f32
        && missing.iter().all(|word| !word[0].is_digit)
}

/// Whether `shown` holds the text that a person wrote as `wanted`. Case and signs matter, spaces
/// do not, and a number is never part of a longer one. What was `read` from pixels may also mix up
/// the letters that look the same.
pub fn holds_text(shown: &str, wanted: &str, read: bool) -> bool {
    let plain = |letter| match letter {
        'O' if read => '0',
        'l' | 'I' | '|' if read => '1',
        '’' | '‘' => '\'',
        '“' | '”' => '"',
        '−' | '–' => '-',
        other => other,
    };
    let places = |text: &str| -> Vec<(usize, char)> {
        text.chars()
            .enumerate()
            .filter(|(_, it)| !it.is_whitespace())
            .collect()
    };
    let (shown, wanted) = (places(shown), places(wanted));
    let one_number = |left: usize| match shown.get(left..left.wrapping_add(2)) {
        Some(&[(at, a), (next, b)]) => next == at + 1 && a.is_ascii_digit() && b.is_ascii_digit(),
        _ => false,
    };
    (shown.windows(wanted.len().max(1)).enumerate()).any(|(start, part)| {
        part.iter()
            .map(|it| plain(it.1))
            .eq(wanted.iter().map(|it| plain(it.1)))
            && !one_number(start.wrapping_sub(1))
            && !one_number(start + wanted.len() - 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_may_wrap_or_be_cut_short_but_not_differ() {
        for (lines, wanted) in [
            (&["Total:", "NaN"][..], "Total: NaN"),
            (&["3items Ieft"], "3 items left"),
            (&["Minutes of the mee…"], "Minutes of the meeting"),
            (&["Minutes of the meeting"], "Minutes of th..."),
            (
                &["Turn left at the", "9:41", "bridge and go on"],
                "Turn left at the bridge and go on",
            ),
        ] {
            assert!(says(lines, wanted), "{wanted}");
        }
        for (shown, wanted) in [
            ("1 item left", "1 items left"),
            ("13 items", "3 items"),
            ("Saved", "Save"),
            ("Balance -5", "Balance 5"),
            ("Total 12.50", "Total 12"),
            ("Total 125.0", "Total 12.50"),
            (
                "Your parcel is due to arrive in 4 days",
                "Your parcel is due to arrive in 3 days",
            ),
        ] {
            assert!(!says(&[shown], wanted), "{wanted}");
        }
    }

    #[test]
    fn a_written_text_keeps_its_case_and_its_whole_numbers() {
        assert!(holds_text("a\nTotal:\u{a0}5\n0", "Total: 5", false));
        assert!(holds_text("TotaI: NaN", "Total: NaN", true));
        for shown in ["total: 5", "Total: 50", "Total: -5", "TotaI: 5"] {
            assert!(!holds_text(shown, "Total: 5", false), "{shown}");
        }
    }
}
