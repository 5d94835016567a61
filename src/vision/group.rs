//! Connected marks → lines of text, icons and pictures.

use super::dp::{Rect, best_by, disparity};

/// Letters are at most this many dp high.
pub const TALLEST_TEXT: f32 = 56.0;
/// The widest space between words, in heights of the lower word.
const WORD_SPACE: f32 = 0.72;
/// A squarish mark of this many dp may be an icon, and joins a line only as closely as letters do.
const SMALLEST_ICON: f32 = 15.0;
const LETTER_SPACE: f32 = 0.24;
/// The parts of an icon fit in a square of this many dp, at most this far apart.
const ICON: f32 = 28.0;
const ICON_GAP: f32 = 4.0;
/// What is lower than this many dp is a dot, an accent or a bar, and no line of text.
const SLIGHT: f32 = 5.5;
/// At most this many marks are looked at, the largest first, so that a noisy picture stays cheap.
const MOST_MARKS: usize = 3000;

/// Joins letters into lines and the parts of icons into icons. A shape around others stays apart from them.
pub fn group(mut marks: Vec<Rect>) -> Vec<Rect> {
    marks.sort_by(|a, b| b.size().total_cmp(&a.size()));
    marks.truncate(MOST_MARKS);
    marks.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut lines: Vec<Line> = Vec::new();
    for mark in marks {
        let taking = lines.iter_mut().filter(|line| line.takes(mark));
        match best_by(taking, |line| {
            -line.whole.gap_y(mark) - line.whole.height() / 10.0
        }) {
            Some(line) => line.add(mark),
            None => lines.push(Line {
                whole: mark,
                last: mark,
            }),
        }
    }
    let mut pieces: Vec<Rect> = lines.into_iter().map(|line| line.whole).collect();
    pieces.sort_by(|a, b| b.size().total_cmp(&a.size()));
    // The first round can bring two parts of an icon within reach of each other.
    let mut groups = gather(gather(pieces));
    let sliver = |group: &Rect| group.width().min(group.height()) < 2.0;
    groups.retain(|group| group.longer_side() >= 4.0 && !sliver(group));
    groups
}

struct Line {
    whole: Rect,
    /// The last mark that is more than a dot.
    last: Rect,
}

impl Line {
    fn takes(&self, mark: Rect) -> bool {
        let (gap, overlap) = (self.whole.gap_x(mark), -self.whole.gap_y(mark));
        if overlap <= 0.0 || gap > TALLEST_TEXT {
            return false;
        }
        let (low, tall) = match mark.height() < self.last.height() {
            true => (mark, self.last),
            false => (self.last, mark),
        };
        let contrast = disparity(tall.height(), low.height());
        if tall.height() > TALLEST_TEXT
            || overlap < 0.55 * low.height()
            || self.last.grown(0.5, 0.5).contains(mark)
        {
            return false;
        }
        let iconic =
            |rect: Rect| rect.height() >= SMALLEST_ICON && (0.72..2.0).contains(&rect.aspect());
        if contrast > 2.2 {
            let punctuation = low.width() < 0.8 * tall.height() && tall.height() < ICON;
            punctuation && gap < 0.45 * tall.height()
        } else if iconic(tall) && (contrast > 1.4 || (iconic(low) && self.whole.aspect() < 2.0)) {
            gap < LETTER_SPACE * low.height()
        } else {
            gap < WORD_SPACE * low.height().max(0.75 * tall.height())
        }
    }

    fn add(&mut self, mark: Rect) {
        self.whole = self.whole.union(mark);
        if mark.height() > 0.45 * self.last.height() {
            self.last = mark;
        }
    }
}

fn gather(pieces: Vec<Rect>) -> Vec<Rect> {
    let mut groups: Vec<Rect> = Vec::new();
    for piece in pieces {
        let owners = groups.iter_mut().filter(|group| belongs(piece, **group));
        match best_by(owners, |group| -group.distance(piece)) {
            Some(group) => *group = group.union(piece),
            None => groups.push(piece),
        }
    }
    groups
}

fn belongs(piece: Rect, group: Rect) -> bool {
    let (across, down) = (group.gap_x(piece), group.gap_y(piece));
    let line = |rect: Rect| rect.height() > SLIGHT + 1.5 && rect.aspect() > 1.6;
    let height = piece.height().min(group.height());
    // Capitals are often spaced out, and short words in large print pass for icons.
    let level = (piece.top - group.top)
        .abs()
        .min((piece.bottom - group.bottom).abs())
        < 1.0
        && piece.height() < SMALLEST_ICON
        && piece.left > group.left;
    if (line(piece) || level)
        && line(group)
        && down < -0.7 * height
        && across < 0.95 * height
        && disparity(piece.height(), group.height()) < 1.35
        && piece.height().max(group.height()) < 0.7 * ICON
    {
        return true;
    }
    if across.max(down) > ICON_GAP {
        return false;
    }
    let both = group.union(piece);
    if group.grown(1.0, 1.0).contains(piece) {
        let framed_word = line(piece) && group.height() > 1.6 * piece.height();
        return piece.longer_side() < 8.0 || (group.height() < 1.2 * ICON && !framed_word);
    }
    let accent =
        piece.longer_side() < SLIGHT && across < 0.0 && down < 2.0 && group.height() < TALLEST_TEXT;
    let same_line = down < -0.7 * piece.height()
        && across < 0.3 * piece.height()
        && line(group)
        && disparity(group.height(), piece.height()) < 1.7;
    let tangled = across.max(down) < -2.0 && both.longer_side() < 1.8 * ICON;
    let icon =
        both.longer_side() < ICON && !(line(piece) && line(group) && both.width() > 0.8 * ICON);
    accent || same_line || tangled || icon
}
