//! Settles by reading which line of the target a line of the source is.

use super::align::{ALIKE, Alignment, Basis};
use crate::vision::ModelError;
use crate::vision::dp::disparity;
use crate::vision::look::weakest_link;
use crate::vision::text::{folded, likeness};

/// Lines that agree this well at every letter need no reading.
const SAME_PIXELS: f32 = 0.8;
/// Readings this alike are one text, misread.
const SAME_READING: f32 = 0.85;
/// The most lines of the target that are read in search of one text.
const MOST_READS: usize = 10;
/// A line of this many letters may be part of a text that wraps or is cut short elsewhere.
const WRAPPING: usize = 12;

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

/// Whether two readings are of one text. A different number makes it another.
pub fn same_text(a: &str, b: &str) -> bool {
    let alike = likeness(a, b);
    let signs = |text: &str| text.chars().filter(|sign| "+-−".contains(*sign)).count();
    (alike == 1.0 && (digits(a).is_empty() || signs(a) == signs(b)))
        || (alike >= SAME_READING && alike < 1.0 && digits(a) == digits(b))
}

/// Whether two lines are parts of one text that is broken at other places.
fn rewrapped(a: &str, b: &str) -> bool {
    let (a, b) = (folded(a), folded(b));
    let (short, long) = if a.len() < b.len() {
        (&a, &b)
    } else {
        (&b, &a)
    };
    let start: String = long.chars().take(short.chars().count()).collect();
    short.len() >= WRAPPING
        && long.len() > short.len() + 1
        && (long.contains(short) || likeness(short, &start) > 0.92)
}

impl Alignment<'_> {
    fn same_pixels(&self, from: usize, to: usize) -> bool {
        let (was, is) = self.rects(from, to);
        self.look(from, to) > ALIKE
            && weakest_link([
                (&self.source.luma, was.into()),
                (&self.target.luma, is.into()),
            ]) > SAME_PIXELS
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
            if same_text(text, theirs) {
                if paired != Some(to) {
                    self.pair(from, to, Basis::Text);
                    self.regrow();
                }
                return Ok(());
            }
            if rewrapped(text, theirs) {
                partial = partial.or(Some(to));
            }
            self.tell_apart(from, to);
        }
        if let Some(to) = partial {
            self.pair(from, to, Basis::Text);
        }
        self.regrow();
        Ok(())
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
