//! One picture of a line of text → its ink, its caret, and how it differs from another.

use std::ops::Range;
use std::time::Duration;

use super::grey::{area, background, read_contrast, rows, runs};
use super::watch::Strip;
use crate::picture::Plane;
use crate::vision::ModelError;
use crate::vision::text::Line;

/// The least contrast all along a caret. One that is a pixel wide fades in a scaled video.
const CARET_CONTRAST: u8 = 18;
/// The least contrast of text. Anything fainter is noise, however empty the line.
const TEXT_CONTRAST: u8 = 56;
/// A caret is at most this wide, over its height.
const CARET_WIDTH: f32 = 0.22;
/// A gap this wide, over the line's height, ends the text.
const TEXT_GAP: f32 = 0.8;
/// Keyboards underline the word being written below this share of the line's height.
const UNDERLINE: f32 = 0.78;

/// A line at one moment.
#[derive(Clone)]
pub struct Ink {
    pub at: Duration,
    /// How far each pixel of the strip is from the field's colour.
    pub contrast: Plane,
    /// The strip's rows that the line takes up.
    pub line: Range<usize>,
    /// Upright bars that are as high as the line.
    pub bars: Vec<Range<usize>>,
    /// The most contrast in each column of the line.
    strongest: Vec<u8>,
    /// The columns that show an indicator, a border, a crosshair or the caret, and no text.
    hidden: Vec<bool>,
    /// The columns that a dot or the mouse cursor covers.
    covered: Vec<Range<usize>>,
}

impl Ink {
    /// The field's colour is taken from round the column `focus`.
    pub fn new(strip: Strip, line: Range<usize>, focus: usize) -> Self {
        let (mut contrast, height) = (strip.pixels, line.len());
        let near = focus.saturating_sub(height)..contrast.width.min(focus + 2 * height);
        let tone = background(&contrast, area(near, line.clone()));
        (contrast.data.iter_mut()).for_each(|value| *value = value.abs_diff(tone));
        let faintest = |rows| down_columns(&contrast, rows, u8::MAX, u8::min);
        let strongest = down_columns(&contrast, line.clone(), 0, u8::max);
        let slack = 1 + height / 16;
        let within = faintest(line.start + slack..line.end - slack);
        let beyond = height / 4;
        let through =
            faintest(line.start.saturating_sub(beyond)..contrast.height.min(line.end + beyond));
        let mut hidden: Vec<bool> = through
            .iter()
            .map(|&least| least >= CARET_CONTRAST)
            .collect();
        for columns in &strip.covered {
            hidden[columns.clone()].fill(true);
        }
        let mut bars = runs(0..contrast.width, |x| within[x] >= CARET_CONTRAST);
        bars.retain(|bar| {
            bar.len() as f32 <= 2.0 + CARET_WIDTH * height as f32
                && !hidden[bar.clone()].contains(&true)
                && ends_with_line(&contrast, &hidden, bar, &line)
        });
        Self {
            at: strip.at,
            contrast,
            line,
            bars,
            strongest,
            hidden,
            covered: strip.covered,
        }
    }

    pub fn height(&self) -> usize {
        self.line.len()
    }

    pub fn width(&self) -> usize {
        self.contrast.width
    }

    /// This line without the caret `bar`.
    pub fn without(&self, bar: &Range<usize>) -> Self {
        let mut ink = self.clone();
        ink.hidden[bar.start..self.width().min(bar.end + 1)].fill(true);
        ink
    }

    /// Whether an indicator lies over any of `columns`.
    pub fn is_covered(&self, columns: &Range<usize>) -> bool {
        (self.covered.iter()).any(|part| part.start < columns.end && columns.start < part.end)
    }

    /// The strongest contrast in a column of the line.
    fn strength(&self, x: usize) -> u8 {
        if self.hidden[x] { 0 } else { self.strongest[x] }
    }

    /// The contrast of the text in `columns`.
    pub fn peak(&self, columns: Range<usize>) -> u8 {
        columns
            .map(|x| self.strength(x))
            .fold(TEXT_CONTRAST, u8::max)
    }

    /// The runs of `columns` that hold ink: letters, or letters that touch.
    pub fn glyphs(&self, columns: Range<usize>) -> Vec<Range<usize>> {
        let peak = self.peak(columns.clone());
        runs(columns, |x| self.strength(x) > peak / 2)
    }

    /// Whether there is ink in `columns`, by the measure of the text before them.
    pub fn has_ink(&self, columns: Range<usize>) -> bool {
        let peak = self.peak(columns.start.saturating_sub(2 * self.height())..columns.end);
        columns
            .into_iter()
            .any(|x| self.strength(x) > (peak / 3).max(TEXT_CONTRAST / 2))
    }

    /// Where the text that ends at `end` begins; `end` when there is none.
    pub fn text_start(&self, end: usize) -> usize {
        self.last_ink((0..end).rev(), end).unwrap_or(end)
    }

    /// Where the text that begins at `start` ends; `start` when there is none.
    pub fn text_end(&self, start: usize) -> usize {
        self.last_ink(start..self.width(), start)
            .map_or(start, |x| x + 1)
    }

    fn last_ink(&self, columns: impl Iterator<Item = usize>, from: usize) -> Option<usize> {
        let (gap, reach) = (
            (TEXT_GAP * self.height() as f32) as usize,
            2 * self.height(),
        );
        let peak = self.peak(from.saturating_sub(reach)..self.width().min(from + reach));
        let mut last = None;
        for x in columns {
            if x.abs_diff(last.unwrap_or(from)) > gap {
                break;
            }
            if self.strength(x) > (peak / 3).max(TEXT_CONTRAST / 2) {
                last = Some(x);
            }
        }
        last
    }

    /// The first of `columns` in which the two show different text. Dimming is no difference.
    pub fn first_difference(&self, other: &Self, columns: Range<usize>) -> Option<usize> {
        let height = self.height();
        let context = columns.start.saturating_sub(height)..columns.end;
        let [mine, theirs] = [self, other].map(|ink| i32::from(ink.peak(context.clone())));
        let rows = self.line.start..self.line.start + (UNDERLINE * height as f32) as usize;
        let differing = |x: usize| {
            let differs = |&y: &usize| {
                let [a, b] = [self, other].map(|ink| i32::from(ink.contrast.row(y)[x]));
                2 * (a * theirs - b * mine).abs() > mine * theirs
            };
            let shown = !self.hidden[x] && !other.hidden[x];
            rows.clone().filter(|_| shown).filter(differs).count()
        };
        let counts: Vec<usize> = columns.clone().map(differing).collect();
        let enough = (height * height / 64).max(4);
        let begins = |&at: &usize| {
            counts[at] > 0 && counts[at..].iter().take(height / 2).sum::<usize>() >= enough
        };
        (0..counts.len()).find(begins).map(|at| columns.start + at)
    }

    /// Whether `other` is the same round the caret at `end`, but for the caret itself.
    pub fn differs_only_by_caret(&self, other: &Self, end: usize) -> bool {
        let height = self.height();
        let caret = end.saturating_sub(1)..end + 3 + (CARET_WIDTH * height as f32) as usize;
        let round = end.saturating_sub(2 * height)..self.width().min(end + 2 * height);
        let rows = self.line.start.saturating_sub(height / 4)..self.line.end;
        let changed = |x: usize| {
            let differs = |&y: &usize| {
                self.contrast.row(y)[x].abs_diff(other.contrast.row(y)[x]) > TEXT_CONTRAST / 2
            };
            rows.clone().filter(differs).count()
        };
        let shown = |x: &usize| {
            !caret.contains(x) && !self.is_covered(&(*x..x + 1)) && !other.is_covered(&(*x..x + 1))
        };
        !other.is_covered(&caret)
            && !other.hidden[end]
            && !other.bars.iter().any(|bar| caret.contains(&bar.start))
            && round.filter(shown).map(changed).sum::<usize>() <= height / 3
    }

    /// Whether what lies above and below `columns` is as in `other`, so that the field has not moved.
    pub fn has_surroundings_of(&self, other: &Self, columns: Range<usize>) -> bool {
        let columns = columns.start..self.width().min(columns.end + self.height());
        let parts = [0..self.line.start, self.line.end..self.contrast.height]
            .map(|rows| area(columns.clone(), rows));
        let pairs = (parts.iter())
            .flat_map(|&part| rows(&self.contrast, part).zip(rows(&other.contrast, part)));
        let differing = |(mine, theirs): (&[u8], &[u8])| {
            let pairs = mine.iter().zip(theirs);
            pairs
                .filter(|(a, b)| a.abs_diff(**b) > TEXT_CONTRAST / 2)
                .count()
        };
        let changed: usize = pairs.map(differing).sum();
        25 * changed <= parts[0].size() + parts[1].size()
    }

    /// Reads `columns`, set on a clean background.
    pub fn read(&self, columns: Range<usize>) -> Result<Line, ModelError> {
        // A line that was measured by its small letters has tall ones that reach beyond it.
        let crossed = |y: &usize| {
            let inked = columns
                .clone()
                .filter(|&x| !self.hidden[x] && self.contrast.row(*y)[x] > TEXT_CONTRAST);
            (1..=columns.len() / 3).contains(&inked.count())
        };
        let reach = self.height() / 3;
        let top = (self.line.start.saturating_sub(reach)..=self.line.start)
            .rev()
            .take_while(crossed)
            .last();
        let lines = top.unwrap_or(self.line.start)..self.line.end;
        let (side, above) = (self.height() / 3, self.height() / 10);
        let mut clean = Plane::filled(columns.len() + 2 * side, lines.len() + 2 * above, 0);
        for (row, y) in lines.enumerate() {
            let to = &mut clean.row_mut(above + row)[side..];
            for (to, x) in to.iter_mut().zip(columns.clone()) {
                let lost = self.hidden[x] && !self.is_covered(&(x..x + 1));
                *to = if lost { 0 } else { self.contrast.row(y)[x] };
            }
        }
        read_contrast(&clean)
    }
}

/// For each column, `start` and its pixels in `rows`, folded by `pick`.
fn down_columns(
    plane: &Plane,
    rows: Range<usize>,
    start: u8,
    pick: impl Fn(u8, u8) -> u8,
) -> Vec<u8> {
    rows.fold(vec![start; plane.width], |mut picked, y| {
        let pairs = picked.iter_mut().zip(plane.row(y));
        pairs.for_each(|(so_far, value)| *so_far = pick(*so_far, *value));
        picked
    })
}

/// Whether `bar` ends where `line` does, and is no part of a longer one. A handle may hang below it.
fn ends_with_line(
    contrast: &Plane,
    hidden: &[bool],
    bar: &Range<usize>,
    line: &Range<usize>,
) -> bool {
    let height = line.len();
    let most = |columns: Range<usize>, y: usize| {
        contrast.row(y)[columns].iter().copied().max().unwrap_or(0)
    };
    let slack = 1 + height / 16;
    let along = (line.start + slack..line.end - slack).map(|y| most(bar.clone(), y));
    let faintest = along.min().unwrap_or(0);
    let goes_on = |y: usize| {
        let aside = |x: usize| x < contrast.width && contrast.row(y)[x] > faintest / 2;
        y < contrast.height
            && most(bar.clone(), y) > faintest / 2
            && !aside(bar.end + 2)
            && !aside(bar.start.wrapping_sub(3))
    };
    let beyond = 1 + height / 8;
    // A caret stands taller than the text before it; the stem of a digit or a capital does not.
    let text_reaches = |y: usize| {
        let before = bar.start.saturating_sub(2 * height)..bar.start.saturating_sub(2);
        let inked = before.filter(|&x| !hidden[x] && contrast.row(y)[x] > TEXT_CONTRAST);
        3 * inked.count() > height
    };
    let stem = text_reaches(line.start + height / 12) && text_reaches(line.end - 1 - height / 12);
    !(stem || goes_on(line.start.wrapping_sub(1 + beyond)) || goes_on(line.end + beyond))
}
