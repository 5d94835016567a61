//! Reads a screen's items, and checks a reading against the pixels before believing a difference.

use super::{Item, items, reads_as, says};
use crate::vision::dp::Rect;
use crate::vision::look::weakest_link;
use crate::vision::text::read_line;
use crate::vision::{ModelError, Scene};

/// Icons are read as letters too, but with less confidence than this.
const LEGIBLE: f32 = 0.9;

/// Nothing taller than this many dp is read.
const TALLEST: f32 = 56.0;

/// What is lower than this many dp is more likely a letter or two than an icon.
const LETTER: f32 = 15.0;

/// Text within this many dp of the screen's side is cut by it.
const EDGE: f32 = 4.0;

/// Lines that agree this well at every letter are the same, however they are read.
const SAME_PIXELS: f32 = 0.85;

/// A line of more heights than this is prose: slow to read, and judged by its pixels first.
const PROSE: f32 = 12.0;

/// A text with fewer characters than this, such as a count, says little outside its place.
const SHORT: usize = 4;

/// Dp by which a short text may lie beside its place.
const ASTRAY: f32 = 24.0;

/// Icons are about square, and larger than [`LETTER`]. A lone digit is narrower.
fn could_be_text(item: &Item<'_>) -> bool {
    item.wordy
        || item.rect.height() < LETTER
        || (item.rect.height() < TALLEST && !(0.9..1.1).contains(&item.rect.aspect()))
}

/// An item's text, if it is one and is legible.
pub fn text_of<'a>(item: &Item<'a>) -> Result<Option<&'a str>, ModelError> {
    let is_clipped = !item.scene.bounds.grown(-EDGE, 0.0).contains(item.rect);
    if !could_be_text(item) || is_clipped {
        return Ok(None);
    }
    let line = item.reading()?;
    // An icon beside a word is read as an ideograph.
    let is_ideograph = |letter: char| letter >= '\u{2e80}';
    let text = match line.text.chars().filter(|it| is_ideograph(*it)).count() {
        1 => line.text.trim_matches(is_ideograph).trim(),
        _ => &line.text,
    };
    let letters = || text.chars().filter(|it| it.is_alphanumeric());
    let is_digit = letters().any(|it| it.is_ascii_digit());
    Ok(((letters().count() > 1 || is_digit) && line.confidence >= LEGIBLE).then_some(text))
}

pub fn same_pixels(a: &Item<'_>, b: &Item<'_>) -> bool {
    weakest_link([a, b].map(|item| (&item.scene.luma, item.rect.into()))) > SAME_PIXELS
}

/// Whether two items show the same text.
pub fn same_text(a: &Item<'_>, b: &Item<'_>) -> Result<bool, ModelError> {
    if !could_be_text(a) && !could_be_text(b) {
        return Ok(same_pixels(a, b));
    }
    if a.rect.aspect() > PROSE && same_pixels(a, b) {
        return Ok(true);
    }
    // Two digits may look much alike, and are seldom misread.
    let digits = |text: &str| {
        text.chars()
            .filter(char::is_ascii_digit)
            .collect::<String>()
    };
    Ok(match (text_of(a)?, text_of(b)?) {
        (Some(a), Some(b)) if !reads_as(a, b) && digits(a) != digits(b) => false,
        _ => reads_as(&a.reading()?.text, &b.reading()?.text) || same_pixels(a, b),
    })
}

/// Whether `scene` says `text`: anywhere, or if it is short and there are `places`, at one of them.
pub fn shows(scene: &Scene, text: &str, places: &[Rect]) -> Result<bool, ModelError> {
    let is_short =
        text.chars().filter(|it| it.is_alphanumeric()).count() < SHORT && !places.is_empty();
    let fits = |rect: Rect| !is_short || places.iter().any(|place| rect.distance(*place) < ASTRAY);
    // The finder of lines may pass over a lone character.
    for item in items(scene).filter(|item| is_short && fits(item.rect)) {
        if says(&[&item.reading()?.text], text) {
            return Ok(true);
        }
    }
    let lines = scene
        .lines()?
        .iter()
        .map(|line| (Rect::from(line.area), line.text.as_str()));
    let mut lines: Vec<_> = lines.filter(|(rect, _)| fits(*rect)).collect();
    // Lines of one row differ a little in height, and are read from the left.
    lines.sort_by(|a, b| a.0.centre().y.total_cmp(&b.0.centre().y));
    for row in lines.chunk_by_mut(|a, b| b.0.centre().y - a.0.centre().y < a.0.height() / 3.0) {
        row.sort_by(|a, b| a.0.left.total_cmp(&b.0.left));
    }
    // A text that wraps in a corner has other lines between its own in that order.
    let wraps = |(upper, start): &(Rect, &str)| {
        let is_under = |lower: Rect| {
            lower.gap_x(*upper) < 0.0
                && lower.top > upper.top
                && lower.gap_y(*upper) < upper.height()
        };
        lines
            .iter()
            .any(|(lower, end)| is_under(*lower) && says(&[start, end], text))
    };
    let all: Vec<_> = lines.iter().map(|line| line.1).collect();
    Ok(says(&all, text) || lines.iter().any(wraps))
}

/// Whether `text` is no safe reading of `item`: a second one, cut out by other means, finds no
/// text there, or finds what `other` says.
pub fn is_misread(item: &Item<'_>, text: &str, other: &Scene) -> Result<bool, ModelError> {
    let lines = item.scene.lines()?;
    match lines
        .iter()
        .find(|line| Rect::from(line.area).contains(item.rect.centre().into()))
    {
        Some(line) => Ok(
            line.text.chars().count() >= SHORT.max(text.chars().count() - 1)
                && shows(other, &line.text, &[])?,
        ),
        None => Ok(!text.contains(|it: char| it.is_ascii_digit())),
    }
}

/// Whether `text`, which is on `scene`, gives the time of day that the status bar does.
pub fn tells_the_time(text: &str, scene: &Scene) -> Result<bool, ModelError> {
    if hour_in(text).is_none() {
        return Ok(false);
    }
    for (index, _) in scene
        .elements
        .iter()
        .enumerate()
        .filter(|(_, it)| it.in_status_bar() && it.wordy)
    {
        if hour_in(&scene.reading(index)?.text) == hour_in(text) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The hour of the first time of day in `text`.
fn hour_in(text: &str) -> Option<u32> {
    let (before, after) = text.split_once(':')?;
    let hour = before.rsplit(|it: char| !it.is_ascii_digit()).next()?;
    after.get(..2)?.parse::<u8>().ok()?;
    hour.parse::<u32>()
        .ok()
        .filter(|hour| *hour < 24)
        .map(|hour| hour % 12)
}

/// What `other`, another screen of the same device, says at the place of `item`.
pub fn text_at(item: &Item<'_>, other: &Scene) -> Result<String, ModelError> {
    Ok(read_line(other.picture(), item.rect.grown(3.0, 3.0).into())?.text)
}
