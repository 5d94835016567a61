//! The hinted parts of the film → the rows on which small things change, each with its pictures.
//!
//! Every change of a letter's or a caret's height is taken for a guess at a line of text. Only a
//! strip round each guess is kept, and only while changes on it go on.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use super::grey::{area, cropped, runs};
use super::greys::Greys;
use super::hints::{Hint, TRAIL};
use super::touches::indicators;
use crate::convert::{Analysis, Film};
use crate::geometry::shifted;
use crate::picture::{Area, Plane};
use crate::video::VideoError;
use crate::vision::ops;

/// The least change of a pixel that counts. Lower lets a GIF's dither in; higher loses thin carets.
const CHANGE: u8 = 24;
/// The least height of a line of text, in dp, and the heights of a change on one.
const LOWEST_LINE_DP: f32 = 10.0;
const HEIGHT_DP: Range<f32> = 7.0..56.0;
/// Changes that lie within this many dp side by side are one.
const JOIN_DP: f32 = 5.0;

/// With more changes than this in one frame, the content moves, and only narrow ones count.
const FEW: usize = 5;
/// A change that shares this much of its height with a row is on it; with less than the second
/// figure it is also a guess of its own.
const ON_ROW: f32 = 0.45;
pub const SAME_ROW: f32 = 0.82;
/// A row is closed after this long without a change of its own.
const PATIENCE: Duration = Duration::from_millis(4000);
/// A new row is given the pictures of this long before, to show it ahead of the first letter.
const HINDSIGHT: Duration = Duration::from_millis(1500);
/// Bounds on memory: whole pictures, open rows, and the strips of one row.
const MOST_FRAMES: usize = 24;
const MOST_ROWS: usize = 16;
const MOST_STRIPS: usize = 1200;

/// A row as it looks from some moment on.
pub struct Strip {
    pub at: Duration,
    /// The screen's whole width, with half the row's height above and below.
    pub pixels: Plane,
    /// The columns that a dot or the mouse cursor hides.
    pub covered: Vec<Range<usize>>,
}

/// A guess at a line of text.
pub struct Row {
    /// The change that it began with. Its top and bottom are the line's.
    pub first: Area,
    /// The screen's rows that its strips hold.
    pub rows: Range<usize>,

    /// The changes on it.
    pub changes: Vec<(Duration, Area)>,
    pub strips: Vec<Strip>,
}

struct Frame {
    at: Duration,
    pixels: Plane,
    indicators: Vec<Area>,
}

/// Watches the rows that `hints` name, and any row for as long as it goes on changing. Hands
/// over each row when it closes.
pub fn watch(
    analysis: &Analysis,
    film: &mut Film<'_>,
    hints: &[Hint],
    mut close: impl FnMut(Row),
) -> Result<(), VideoError> {
    let (seen, mut greys) = (&analysis.seen, Greys::default());
    let (mut recent, mut open) = (VecDeque::<Frame>::new(), Vec::<Row>::new());
    let (mut coming, mut current) = (hints.iter().peekable(), Vec::<&Hint>::new());
    for (index, tick) in seen.ticks.iter().enumerate() {
        let over =
            |row: &mut Row| row.last() + PATIENCE < tick.at || row.strips.len() > MOST_STRIPS;
        open.extract_if(.., over).for_each(&mut close);
        current.retain(|hint| tick.at < hint.time.end);
        let known = current.len();
        current.extend(std::iter::from_fn(|| {
            coming.next_if(|hint| hint.time.start < seen.span(index).end)
        }));
        let lively = open.iter().filter(|row| row.is_lively(tick.at));
        let lively = lively.map(|row| row.rows.clone());
        let rows: Vec<_> = current
            .iter()
            .map(|hint| hint.rows.clone())
            .chain(lively)
            .collect();
        if rows.is_empty() {
            recent.clear();
            open.drain(..).for_each(&mut close);
            continue;
        }
        let watched = |part: Area| {
            rows.iter()
                .any(|rows| rows.start < part.bottom && part.top < rows.end)
        };
        let stirred = film
            .changes(shifted(tick.at, -1e-4), tick.at)
            .any(|change| watched(change.area));
        if !stirred && known == current.len() {
            continue;
        }
        let Some(pixels) = greys.at(tick.at, analysis, film)? else {
            continue;
        };
        let frame = Frame {
            at: tick.at,
            pixels,
            indicators: indicators(analysis, film, tick.at).collect(),
        };
        if (recent.back()).is_some_and(|last| Area::of(&last.pixels) != Area::of(&frame.pixels)) {
            recent.clear();
            open.drain(..).for_each(&mut close);
        }
        let dp = film.px_per_dp(tick.at);
        let changes = recent
            .back()
            .map(|last| small_changes(last, &frame, dp, watched));
        for change in changes.unwrap_or_default() {
            let is_new = open.iter().all(|row| overlap(row.first, change) < SAME_ROW);
            if is_new && change.height() as f32 >= LOWEST_LINE_DP * dp {
                if open.len() == MOST_ROWS {
                    let worth = |&row: &usize| (open[row].changes.len().min(3), open[row].last());
                    close(open.swap_remove((0..MOST_ROWS).min_by_key(worth).unwrap_or(0)));
                }
                open.push(Row::new(change, &frame.pixels, &recent));
            }
            let near = open
                .iter_mut()
                .filter(|row| overlap(row.first, change) >= ON_ROW);
            near.for_each(|row| row.changes.push((tick.at, change)));
        }
        open.iter_mut().for_each(|row| row.add(&frame));
        recent.push_back(frame);
        while recent.len() > MOST_FRAMES
            || recent.get(1).is_some_and(|f| f.at + HINDSIGHT < tick.at)
        {
            recent.pop_front();
        }
    }
    open.into_iter().for_each(close);
    Ok(())
}

impl Row {
    fn new(first: Area, screen: &Plane, recent: &VecDeque<Frame>) -> Self {
        let strip = first.grown(first.height() / 2, screen);
        let mut row = Self {
            first,
            rows: strip.top..strip.bottom,
            changes: Vec::new(),
            strips: Vec::new(),
        };
        recent.iter().for_each(|frame| row.add(frame));
        row
    }

    fn last(&self) -> Duration {
        self.changes.last().map_or(Duration::ZERO, |(at, _)| *at)
    }

    /// Whether a caret or letters have lately changed on it, one after another.
    fn is_lively(&self, now: Duration) -> bool {
        let lately = self
            .changes
            .iter()
            .rev()
            .take_while(|(at, _)| *at + TRAIL > now);
        let own = |change: &Area| {
            overlap(self.first, *change) >= SAME_ROW && change.width() < 2 * change.height()
        };
        lately.filter(|(_, change)| own(change)).count() >= 2
    }

    /// Keeps the row's part of `frame`, unless the line looks as it did.
    fn add(&mut self, frame: &Frame) {
        let line = area(0..frame.pixels.width, self.first.top..self.first.bottom);
        let covered = frame
            .indicators
            .iter()
            .filter_map(|mark| mark.shared_with(line));
        let covered: Vec<_> = covered.map(|part| part.left..part.right).collect();
        let same = |last: &Strip| {
            let most = |y: usize| {
                let pairs = frame
                    .pixels
                    .row(y)
                    .iter()
                    .zip(last.pixels.row(y - self.rows.start));
                pairs.map(|(a, b)| a.abs_diff(*b)).fold(0, u8::max)
            };
            last.covered == covered && (line.top..line.bottom).all(|y| most(y) < 2 * CHANGE / 3)
        };
        if !self.strips.last().is_some_and(same) {
            self.strips.push(Strip {
                at: frame.at,
                pixels: cropped(&frame.pixels, area(0..line.right, self.rows.clone())),
                covered,
            });
        }
    }
}

/// The share of their joint height that two areas both cover.
pub fn overlap(a: Area, b: Area) -> f32 {
    let shared = a.bottom.min(b.bottom).saturating_sub(a.top.max(b.top));
    shared as f32 / a.union(b).height() as f32
}

/// The changes between two frames that are as high as a line of text, the indicators aside.
fn small_changes(old: &Frame, new: &Frame, dp: f32, watched: impl Fn(Area) -> bool) -> Vec<Area> {
    let (width, height) = (new.pixels.width, new.pixels.height);
    let mut mask = Plane::filled(width, height, 0);
    let (mut in_column, mut in_row) = (vec![0_u16; width], vec![0; height]);
    for y in (0..height).filter(|&y| old.pixels.row(y) != new.pixels.row(y)) {
        let pairs = old.pixels.row(y).iter().zip(new.pixels.row(y));
        let mut count = 0_u16;
        for ((changed, sum), (a, b)) in mask.row_mut(y).iter_mut().zip(&mut in_column).zip(pairs) {
            *changed = u8::from(a.abs_diff(*b) >= CHANGE);
            *sum += u16::from(*changed);
            count += u16::from(*changed);
        }
        in_row[y] = usize::from(count);
    }
    if 4 * in_row.iter().sum::<usize>() > width * height {
        return Vec::new();
    }
    // Pointer location's crosshair, and a field's underline, would join all that they cross.
    let lines = runs(0..width, |x| 3 * usize::from(in_column[x]) > height);
    let lines = lines.into_iter().filter(|line| line.len() <= 4);
    let lines = lines.map(|line| area(line, 0..height).grown(1, &mask));
    let rules = runs(0..height, |y| 3 * in_row[y] > 2 * width).into_iter();
    let rules = rules
        .filter(|rule| rule.len() <= 4)
        .map(|rule| area(0..width, rule));
    let marks = old.indicators.iter().chain(&new.indicators);
    let marks = marks.filter_map(|mark| mark.shared_with(Area::of(&mask)));
    for part in lines.chain(rules).chain(marks).collect::<Vec<_>>() {
        (part.top..part.bottom).for_each(|y| mask.row_mut(y)[part.left..part.right].fill(0));
    }
    let reach = (JOIN_DP * dp / 2.0).ceil() as usize;
    let mut changes = Vec::new();
    for rows in runs(0..height, |y| in_row[y] > 0 && mask.row(y).contains(&1)) {
        if (rows.len() as f32) < HEIGHT_DP.start * dp || !watched(area(0..width, rows.clone())) {
            continue;
        }
        let band = cropped(&mask, area(0..width, rows.clone()));
        for (blob, _) in ops::blobs(&ops::dilated(&band, [2 * reach as i32 + 1, 1])) {
            let left = if blob.left == 0 { 0 } else { blob.left + reach };
            let lines = rows.start + blob.top..rows.start + blob.bottom;
            changes.push(area(left..blob.right.saturating_sub(reach), lines));
        }
    }
    changes.retain(|change| HEIGHT_DP.contains(&(change.height() as f32 / dp)) && watched(*change));
    if changes.len() > FEW {
        changes.retain(|change| change.width() <= change.height());
    }
    changes.sort_by_key(|change| change.width());
    changes.truncate(FEW);
    changes
}
