//! Touches on the app that enter text: a paste, and a PIN on the app's own pad.

use std::ops::Range;

use super::burst::{Burst, is_on};
use super::grey::area;

use super::keys::Meaning;
use super::masks::reads_as_mask;
use super::touches::Touch;
use crate::convert::{DetectError, Film};
use crate::geometry::shifted;
use crate::gesture::Kind;
use crate::picture::Area;
use crate::vision::text::{folded, read_text};

/// The menu item that pastes, in the languages most used.
const PASTE: [&str; 14] = [
    "paste",
    "einfügen",
    "coller",
    "pegar",
    "colar",
    "incolla",
    "plakken",
    "wklej",
    "yapıştır",
    "tempel",
    "вставить",
    "粘贴",
    "貼上",
    "貼り付け",
];
/// How far a menu item's word reaches from a touch on it, in dp: across and down.
const ITEM_DP: [f32; 2] = [70.0, 26.0];
/// The fewest digits of a PIN.
const SHORTEST_PIN: usize = 4;

/// If the touch at `index` pasted the text of `burst`: the touches that it took, from the one
/// that opened the menu.
pub fn paste(
    burst: &Burst,
    touches: &[Touch],
    index: usize,
    film: &mut Film<'_>,
) -> Result<Option<Range<usize>>, DetectError> {
    let touch = &touches[index];
    let (before, after) = (&burst.states[0].text, &burst.last().text);
    if touch.press.is_some() || touch.kind != Kind::Tap || after.len() <= before.len() {
        return Ok(None);
    }
    let [across, down] = ITEM_DP.map(|reach| reach * film.px_per_dp(touch.down));
    let [x, y] = touch.point;
    let round = area(
        (x - across) as usize..(x + across) as usize,
        (y - down) as usize..(y + down) as usize,
    );
    let lines = read_text(&*film.shown(shifted(touch.down, -0.001))?, round)?;
    let pastes = lines.iter().any(|line| {
        PASTE
            .iter()
            .any(|word| folded(&line.text).contains(&folded(word)))
    });
    let opener = index.checked_sub(1).filter(|&opener| {
        touches[opener].kind == Kind::LongPress && is_on(&touches[opener], burst.line)
    });
    Ok(pastes.then(|| opener.unwrap_or(index)..index + 1))
}

/// Gives the app back the presses on its own pad, unless they enter digits that it does not show.
pub fn release_pads(touches: &mut [Touch], film: &mut Film<'_>) -> Result<(), DetectError> {
    let on_pad = Touch::is_on_app_pad;
    for run in touches
        .chunk_by_mut(|a, b| on_pad(a) && on_pad(b))
        .filter(|run| on_pad(&run[0]))
    {
        let digit = |touch: &Touch| matches!(touch.meaning(), Some(Meaning::Character('0'..='9')));
        let digits: Vec<&Touch> = run.iter().filter(|touch| digit(touch)).collect();
        let secret = digits.len() >= SHORTEST_PIN && !shows_digits(&digits, film)?;
        for touch in run {
            if !(secret && (digit(touch) || touch.meaning() == Some(Meaning::Delete))) {
                touch.press = None;
            }
        }
    }
    Ok(())
}

/// Whether what changed above the pad reads as a number by the time of the last press.
fn shows_digits(presses: &[&Touch], film: &mut Film<'_>) -> Result<bool, DetectError> {
    let (first, last) = (presses[0], shifted(presses[presses.len() - 1].down, -0.001));
    let pad = first
        .press
        .as_ref()
        .map_or(0, |press| press.keyboard.area().top);
    let screen = film.shown(last)?;
    let status_bar = (24.0 * film.px_per_dp(last)) as usize;
    let above = area(0..screen.width() as usize, status_bar..pad);
    let changes = film
        .changes(first.down, last)
        .filter_map(|change| change.area.shared_with(above));
    let Some(changed) = changes.reduce(Area::union) else {
        return Ok(false);
    };
    let rows = changed.top.saturating_sub(8)..pad.min(changed.bottom + 8);
    let lines = read_text(&screen, area(0..above.right, rows))?;
    let number = |text: &str| text.chars().filter(char::is_ascii_digit).count() >= SHORTEST_PIN - 1;
    let pressed = |text: &str| {
        let shown = |touch: &&&Touch| matches!(touch.meaning(), Some(Meaning::Character(c)) if text.contains(c));
        2 * presses.iter().filter(shown).count() > presses.len()
    };
    // Empty circles read as noughts.
    Ok(lines
        .iter()
        .any(|line| number(&line.text) && pressed(&line.text) && !reads_as_mask(&line.text)))
}
