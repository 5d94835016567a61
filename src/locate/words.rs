//! Settles by reading which line of the target a line of the source is.

use super::align::{ALIKE, Alignment, Basis};
use crate::vision::dp::{PX_PER_DP, Rect, Spot, best_by, disparity};
use crate::vision::look::weakest_link;
use crate::vision::text::{Line, folded, likeness};
use crate::vision::{ModelError, Scene};

/// Lines that agree this well at every letter need no reading.
const SAME_PIXELS: f32 = 0.85;
/// Readings this alike are one text, misread.
const SAME_READING: f32 = 0.85;
/// A long text may be misread once more for each so many letters.
const LETTERS_PER_SLIP: usize = 30;
/// The most lines of the target that are read in search of one text.
const MOST_READS: usize = 10;
/// Lines that share this many letters in a row may be parts of one text, broken at other places.
const SHARED: usize = 6;
/// Letters that start this many heights apart may belong to different widgets.
const WIDE_GAP: f32 = 1.15;
/// The most lines of a paragraph that are read.
const MOST_WRAPS: usize = 3;

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

/// Whether two readings are of one text. A different number makes it another.
pub fn same_text(a: &str, b: &str) -> bool {
    let signs = |text: &str| text.chars().filter(|sign| "+-−".contains(*sign)).count();
    match likeness(a, b) {
        1.0 => digits(a).is_empty() || signs(a) == signs(b),
        // "Lock" and "Unlock" are two letters apart, so a short text is allowed one slip only.
        SAME_READING.. => {
            let (ours, theirs) = (folded(a), folded(b));
            digits(a) == digits(b)
                && strsim::levenshtein(&ours, &theirs) <= 1 + ours.len() / LETTERS_PER_SLIP
        }
        _ => false,
    }
}

/// Whether `short` is `long` cut off with an ellipsis.
fn is_cut_from(short: &str, long: &str) -> bool {
    let start = folded(short);
    (short.ends_with("..") || short.ends_with('…'))
        && start.len() >= SHARED
        && folded(long).starts_with(&start)
}

/// Whether two lines have a run of letters in common.
fn overlap(a: &str, b: &str) -> bool {
    let (a, b) = (folded(a), folded(b));
    a.as_bytes()
        .windows(SHARED)
        .any(|run| b.as_bytes().windows(SHARED).any(|other| run == other))
}

/// The text of the paragraph that holds `line`, or of its first lines.
fn paragraph_text(scene: &Scene, line: usize) -> Result<String, ModelError> {
    let lines = scene.paragraph(line).into_iter().take(MOST_WRAPS);
    lines
        .map(|line| Ok(scene.reading(line)?.text.as_str()))
        .collect()
}

/// The stretches of a line between gaps that are wider than a space, each with its place.
fn stretches(line: &Line, rect: Rect) -> Vec<(String, Rect)> {
    let letters: Vec<(char, f32)> = line
        .text
        .chars()
        .zip(line.lefts.iter().map(|px| px / PX_PER_DP))
        .filter(|(letter, _)| *letter != ' ')
        .collect();
    let parts = letters.chunk_by(|a, b| b.1 - a.1 < WIDE_GAP * rect.height());
    let place = |part: &[(char, f32)]| {
        Rect {
            left: part[0].1,
            right: part[part.len() - 1].1,
            ..rect
        }
        .grown(rect.height() / 3.0, 0.0)
        .within(rect)
    };
    parts
        .map(|part| (part.iter().map(|(letter, _)| letter).collect(), place(part)))
        .collect()
}

impl Alignment<'_> {
    pub fn same_pixels(&self, from: usize, to: usize) -> bool {
        let (was, is) = self.rects(from, to);
        self.look(from, to) > ALIKE
            && weakest_link([
                (&self.source.luma, was.into()),
                (&self.target.luma, is.into()),
            ]) > SAME_PIXELS
    }

    /// Whether the two lines are parts of one text that is broken at other places.
    fn rewrapped(&self, from: usize, to: usize) -> Result<bool, ModelError> {
        let wrapped = [
            self.source.paragraph(from).len(),
            self.target.paragraph(to).len(),
        ];
        if wrapped == [1, 1] {
            return Ok(false);
        }
        let (ours, theirs) = (
            paragraph_text(self.source, from)?,
            paragraph_text(self.target, to)?,
        );
        let partly_read = wrapped.iter().any(|&lines| lines > MOST_WRAPS)
            || [&ours, &theirs]
                .iter()
                .any(|text| text.ends_with(['.', '…']));
        let (ours, theirs) = (folded(&ours), folded(&theirs));
        let length = if partly_read {
            ours.chars().count().min(theirs.chars().count())
        } else {
            usize::MAX
        };
        let [ours, theirs] =
            [ours, theirs].map(|text| text.chars().take(length).collect::<String>());
        Ok(likeness(&ours, &theirs) >= SAME_READING)
    }

    /// Checks the partner of a line of text, and reads other lines if it has none or the wrong one.
    pub fn settle_text(&mut self, from: usize) -> Result<(), ModelError> {
        let paired = self.partner(from).map(|(to, _)| to);
        if paired.is_some_and(|to| self.same_pixels(from, to)) {
            return Ok(());
        }
        let (source, target) = (self.source, self.target);
        let Some(text) = source.text(from)? else {
            return Ok(());
        };
        let mut partial = None;
        for to in self.worth_reading(from) {
            let theirs = &target.reading(to)?.text;
            // The last word of a sentence is not the label that reads the same.
            let in_sentence = || {
                target.paragraph(to).len() > 1
                    && source.paragraph(from).len() == 1
                    && self.support(from, to) < 0.2
            };
            if same_text(text, theirs) && !in_sentence() {
                if paired != Some(to) {
                    self.pair(from, to, Basis::Text);
                    self.regrow();
                }
                return Ok(());
            }
            if partial.is_none()
                && (is_cut_from(text, theirs)
                    || is_cut_from(theirs, text)
                    || (overlap(text, theirs) && self.rewrapped(from, to)?))
            {
                partial = Some(to);
            }
            self.tell_apart(from, to);
        }
        if let Some(to) = partial {
            self.pair(from, to, Basis::Text);
        }
        self.regrow();
        Ok(())
    }

    /// The text at `spot` on both screens, when one of them runs it together with a neighbour.
    pub fn same_stretch(
        &self,
        from: usize,
        spot: Spot,
    ) -> Result<Option<(Rect, Rect)>, ModelError> {
        let ours = stretches(self.source.reading(from)?, self.source.elements[from].rect);
        let Some((text, was)) = best_by(ours, |(_, rect)| -rect.distance(spot.into()))
            .filter(|(text, _)| text.chars().count() > 1)
        else {
            return Ok(None);
        };
        let voters = self.voters(was, None);
        let y = self.expected_y(was.centre());
        let near = |&to: &usize| {
            self.target.elements[to].wordy
                && (self.target.elements[to].rect.centre().y - y).abs() < 32.0
        };
        let free = |&to: &usize| {
            self.owner(to)
                .is_none_or(|owner| !self.is_recognised(owner))
        };
        for to in (0..self.target.elements.len())
            .filter(near)
            .filter(free)
            .take(MOST_READS / 2)
        {
            let mut theirs =
                stretches(self.target.reading(to)?, self.target.elements[to].rect).into_iter();
            if let Some((_, is)) = theirs.find(|(other, is)| {
                same_text(&text, other) && self.layout.support(&voters, was, *is) > 0.3
            }) {
                return Ok(Some((was, is)));
            }
        }
        Ok(None)
    }

    /// The lines of the target that could say the same, the likeliest first.
    fn worth_reading(&self, from: usize) -> Vec<usize> {
        let was = &self.source.elements[from];
        let repeated = |to: usize| self.partner(from).is_none() && self.look(from, to) > 0.85;
        let promise = |to: usize| {
            let (is, look) = (&self.target.elements[to], self.look(from, to));
            let stretch = disparity(was.rect.aspect(), is.rect.aspect());
            let long = was.rect.aspect().min(is.rect.aspect()) > 5.0;
            let open = match self.owner(to) {
                Some(owner) if owner == from => return Some(f32::MAX),
                Some(owner) => {
                    look > self.look(owner, to) - 0.15
                        && !self.same_pixels(owner, to)
                        && !repeated(to)
                }
                None => true,
            };
            let shaped = (is.wordy || look > ALIKE)
                && (stretch < 2.0 || long)
                && self.misfit(from, to) < 2.2;
            (open && shaped).then(|| look.max(0.2) + self.support(from, to) - 0.25 * stretch.ln())
        };
        let mut lines: Vec<_> = (0..self.target.elements.len())
            .filter_map(|to| Some((to, promise(to)?)))
            .collect();
        lines.sort_by(|a, b| b.1.total_cmp(&a.1));
        lines
            .into_iter()
            .take(MOST_READS)
            .map(|(to, _)| to)
            .collect()
    }
}
