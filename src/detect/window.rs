//! The few shots before and after the one being searched.

use std::collections::VecDeque;
use std::time::Duration;

use super::shots::Shot;

/// How far back and ahead a finder looks: far enough that a tap's dot is gone.
const BEHIND: Duration = Duration::from_millis(300);
const AHEAD: Duration = Duration::from_millis(350);
/// Bounds memory where timestamps crowd together.
const MOST_EACH_WAY: usize = 48;

/// A shot with its neighbours. Where the video has none, a nearer shot stands in.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub early: &'a Shot,
    pub previous: &'a Shot,
    pub now: &'a Shot,
    pub next: &'a Shot,
    pub late: &'a Shot,
}

/// Shots of one scale, in order, with a place among them that moves forward.
#[derive(Default)]
pub struct Window {
    shots: VecDeque<Shot>,
    place: usize,
}

impl Window {
    /// Whether `shot` can follow those held.
    pub fn accepts(&self, shot: &Shot) -> bool {
        self.shots.back().is_none_or(|last| last.matches(shot))
    }

    pub fn push(&mut self, shot: Shot) {
        self.shots.push_back(shot);
    }

    /// Whether the shot at the place has all that follows it, or all that ever will when `ending`.
    pub fn is_ready(&self, ending: bool) -> bool {
        let (Some(now), Some(last)) = (self.shots.get(self.place), self.shots.back()) else {
            return false;
        };
        ending || last.at > now.at + AHEAD || self.shots.len() > self.place + MOST_EACH_WAY
    }

    /// The view of the shot `back` before the place, if that is still held.
    pub fn view(&self, back: usize) -> Option<View<'_>> {
        let index = self.place.checked_sub(back)?;
        let now = self.shots.get(index)?;
        let showing = |time| {
            self.shots
                .partition_point(|shot| shot.at <= time)
                .saturating_sub(1)
        };
        let (previous, next) = (
            index.saturating_sub(1),
            (index + 1).min(self.shots.len() - 1),
        );
        Some(View {
            early: &self.shots[showing(now.at.saturating_sub(BEHIND)).min(previous)],
            previous: &self.shots[previous],
            now,
            next: &self.shots[next],
            late: &self.shots[showing(now.at + AHEAD).max(next)],
        })
    }

    /// Moves to the next shot. The last `keep` stay viewable.
    pub fn advance(&mut self, keep: usize) {
        self.place += 1;
        let oldest = self.place.saturating_sub(keep.max(1));
        let since = self.shots[oldest].at.saturating_sub(BEHIND);
        let unneeded = self
            .shots
            .partition_point(|shot| shot.at <= since)
            .min(oldest)
            .saturating_sub(1);
        let unneeded = unneeded.max(self.place.saturating_sub(MOST_EACH_WAY));
        self.shots.drain(..unneeded);
        self.place -= unneeded;
    }
}
