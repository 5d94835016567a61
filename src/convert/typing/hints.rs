//! The coarse changes of the first pass → the stretches of time in which text may be typed.
//!
//! Nothing is decoded here, so a video without such a stretch costs nothing more.

use std::ops::Range;
use std::time::Duration;

use super::touches::{Touch, indicators};
use crate::convert::{Analysis, Change, Film};
use crate::geometry::seconds_between;

/// The heights of a changed letter or caret in dp, once rounded up to the first pass's blocks.
const HEIGHT_DP: Range<f32> = 9.0..75.0;
/// The widest change that a few letters make, over its height.
const WIDEST: f32 = 3.0;
/// Seconds from one letter to the next. An animation is quicker.
const APART: Range<f32> = 0.06..1.6;
/// Seconds for which a caret stays on or off.
const BLINK: Range<f32> = 0.2..0.75;
/// Rows above this many dp belong to the status bar.
const STATUS_BAR_DP: f32 = 22.0;
/// In a frame where more than this share changes, small changes are the edges of a large one.
const BUSY: f32 = 0.12;
/// How long the field is watched before a hint, to see it empty, and after, to see what follows.
const LEAD: Duration = Duration::from_millis(1300);
const TRAIL: Duration = Duration::from_millis(2000);

/// The stretches round key presses round a blinking mark, and round three small changes in a row.
/// They are in order and apart.
pub fn stretches(analysis: &Analysis, film: &Film<'_>, touches: &[Touch]) -> Vec<Range<Duration>> {
    let seen = &analysis.seen;
    let small = |change: &Change| {
        let (area, dp) = (change.area, film.px_per_dp(change.at));
        HEIGHT_DP.contains(&(area.height() as f32 / dp))
            && area.width() as f32 <= WIDEST * area.height() as f32
            && (area.top + area.bottom) as f32 / 2.0 > STATUS_BAR_DP * dp
            && seen.ticks[seen.showing(change.at)].changed < BUSY
            && indicators(analysis, film, change.at).all(|mark| mark.shared_with(area).is_none())
    };
    let changes = film.changes(Duration::ZERO, seen.length);
    let changes: Vec<Change> = changes.filter(small).collect();
    let next = |index: usize| {
        let first = &changes[index];
        let gap = |next: usize| seconds_between(first.at, changes[next].at);
        let mut soon = (index + 1..changes.len()).take_while(|&next| gap(next) < APART.end);
        let next = soon.find(|&next| gap(next) > 0.0 && follows(first, &changes[next]))?;
        Some((next, gap(next)))
    };
    let hint = |index: usize| {
        let (second, gap) = next(index)?;
        let [a, b] = [index, second].map(|index| changes[index]);
        if a.area == b.area && BLINK.contains(&gap) && a.area.width() <= a.area.height() {
            return Some(a.at..b.at);
        }
        let (third, next_gap) = next(second)?;
        let c = changes[third];
        let paced = APART.contains(&gap) && APART.contains(&next_gap);
        (paced && a.area != c.area).then_some(a.at..c.at)
    };
    let mut hints: Vec<Range<Duration>> = (0..changes.len()).filter_map(hint).collect();
    let presses = touches.iter().filter(|touch| touch.press.is_some());
    hints.extend(presses.map(|touch| touch.down..touch.up));
    hints.sort_by_key(|hint| hint.start);
    let mut joined: Vec<Range<Duration>> = Vec::new();
    for hint in hints {
        let wide = hint.start.saturating_sub(LEAD)..hint.end + TRAIL;
        match joined.last_mut().filter(|last| wide.start <= last.end) {
            Some(last) => last.end = last.end.max(wide.end),
            None => joined.push(wide),
        }
    }
    joined
}

/// Whether `next` lies on the row of `first`, at the same place or close beside it.
fn follows(first: &Change, next: &Change) -> bool {
    let (a, b) = (first.area, next.area);
    let reach = a.height().max(b.height());
    2 * (a.top.abs_diff(b.top) + a.bottom.abs_diff(b.bottom)) <= reach
        && b.left <= a.right + reach
        && a.left <= b.right + reach
}
