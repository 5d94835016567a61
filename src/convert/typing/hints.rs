//! The coarse changes of the first pass → when and on which rows text may be typed.
//!
//! Nothing is decoded here, so a video without a hint costs nothing more.

use std::ops::Range;
use std::time::Duration;

use super::touches::{Touch, indicators};
use crate::convert::{Analysis, Change, Film};
use crate::detect::Tick;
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
/// Where two frames this close each change this share, small changes are the edges of a motion.
const BUSY: f32 = 0.08;
const FRAME: Duration = Duration::from_millis(110);
/// How long the field is watched before a hint, to see it empty, and after, to see what follows.
const LEAD: Duration = Duration::from_millis(1300);
pub const TRAIL: Duration = Duration::from_millis(2000);

/// Rows of the screen that are worth watching for a while.
pub struct Hint {
    pub time: Range<Duration>,
    pub rows: Range<usize>,
}

/// Hints from key presses, from a blinking mark, and from three small changes in a row.
/// They are in the order of their start.
pub fn find(analysis: &Analysis, film: &Film<'_>, touches: &[Touch]) -> Vec<Hint> {
    let seen = &analysis.seen;
    let in_motion = |time: Duration| {
        let tick = seen.showing(time);
        let round = &seen.ticks[tick.saturating_sub(1)..seen.ticks.len().min(tick + 2)];
        let busy = |other: &&Tick| other.changed >= BUSY && other.at.abs_diff(time) < FRAME;
        round.iter().filter(busy).count() >= 2
    };
    let small = |change: &Change| {
        let (area, dp) = (change.area, film.px_per_dp(change.at));
        HEIGHT_DP.contains(&(area.height() as f32 / dp))
            && area.width() as f32 <= WIDEST * area.height() as f32
            && (area.top + area.bottom) as f32 / 2.0 > STATUS_BAR_DP * dp
            && !in_motion(change.at)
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
    let hint = |time: Range<Duration>, rows| Hint {
        time: time.start.saturating_sub(LEAD)..time.end + TRAIL,
        rows,
    };
    let from_change = |index: usize| {
        let (second, gap) = next(index)?;
        let [a, b] = [index, second].map(|index| changes[index]);
        let blinks = a.area == b.area && BLINK.contains(&gap) && a.area.width() <= a.area.height();
        let third = next(second).filter(|(third, next_gap)| {
            APART.contains(&gap) && APART.contains(next_gap) && a.area != changes[*third].area
        });
        let last = third
            .map(|(third, _)| changes[third])
            .or(blinks.then_some(b))?;
        // A scroll or a new screen over that place shows that these were no edits of one field.
        let swept = film.changes(a.at, b.at).any(|large| {
            large.at < b.at && in_motion(large.at) && large.area.union(a.area) == large.area
        });
        (!swept).then(|| hint(a.at..last.at, a.area.top..a.area.bottom))
    };
    let from_press = |touch: &Touch| {
        let keys = touch.press.as_ref()?.keyboard.area();
        let status_bar = (STATUS_BAR_DP * film.px_per_dp(touch.down)) as usize;
        Some(hint(touch.down..touch.up, status_bar..keys.top))
    };
    let mut hints: Vec<Hint> = (0..changes.len()).filter_map(from_change).collect();
    hints.extend(touches.iter().filter_map(from_press));
    hints.sort_by_key(|hint| hint.time.start);
    hints
}

/// Whether `next` lies on the row of `first`, at the same place or close beside it.
fn follows(first: &Change, next: &Change) -> bool {
    let (a, b) = (first.area, next.area);
    let reach = a.height().max(b.height());
    2 * (a.top.abs_diff(b.top) + a.bottom.abs_diff(b.bottom)) <= reach
        && b.left <= a.right + reach
        && a.left <= b.right + reach
}
