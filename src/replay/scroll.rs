//! Which way, and with which stroke, to scroll a target in search of something off its screen.

use std::time::Duration;

use super::compare::{Difference, items, paired};
use crate::geometry::ScreenPoint;
use crate::script::{Release, Stroke, Touch};
use crate::vision::Scene;

/// The most scrolls in one direction. An endless feed would take any number.
const MOST_SCROLLS: usize = 10;

/// The shares of the screen above any keyboard between which the finger moves. They keep it off
/// the bars, and leave more than half of the content in view.
const SPAN: [f32; 2] = [0.32, 0.68];

const STROKE: Duration = Duration::from_millis(250);

/// Whether the place `at` on `source` lies further down than what `target` shows of it.
/// `None` when the two share no content.
pub(super) fn lies_below(source: &Scene, at: ScreenPoint, target: &Scene) -> Option<bool> {
    let shared: Vec<f32> = (paired(source, target).into_iter())
        .filter(|(item, partner)| item.is_in_body() && item.wordy && partner.is_some())
        .map(|(item, _)| item.rect.centre().y)
        .collect();
    let above = shared.iter().filter(|y| **y < source.spot(at).y).count();
    (!shared.is_empty()).then_some(2 * above >= shared.len())
}

/// A search that goes one way to the content's end, and then the other.
pub(super) struct Search {
    down: bool,
    turned: bool,
    /// Whether it turns upwards even when nothing has moved. Scrolling up at the top may refresh a list.
    insists: bool,
    /// How far it may go each way.
    most: usize,
    /// How many more scrolls it may make this way.
    left: usize,
    /// How many it has made.
    pub scrolls: usize,
}

impl Search {
    pub fn new(down: bool, insists: bool) -> Self {
        Self {
            down,
            insists,
            turned: false,
            most: MOST_SCROLLS,
            left: MOST_SCROLLS,
            scrolls: 0,
        }
    }

    /// Ends the search after `scrolls` each way.
    pub fn limited(self, scrolls: usize) -> Self {
        Self {
            most: scrolls,
            left: scrolls,
            ..self
        }
    }

    /// Whether the content has moved between two screens, by more than a ripple or a scroll bar.
    pub fn has_moved(earlier: &Scene, later: &Scene) -> bool {
        let change = Difference::between(earlier, later);
        let moved = items(later).filter(|item| change.touches(item.rect));
        let rows = change.height_where(|_| true);
        let is_wide = change
            .bounds()
            .is_some_and(|it| it.width() > later.bounds.width() / 2.0);
        // A grid of photos has no items.
        moved.count() > 1 || (is_wide && rows > later.bounds.height() / 2.0)
    }

    /// The next scroll on `target`, or `None` when all has been seen. `moved` is whether the last
    /// one moved anything.
    pub fn next(&mut self, moved: bool, target: &Scene) -> Option<Touch> {
        if self.left == 0 || (!moved && self.scrolls > 0) {
            let may_refresh = self.scrolls == 1 && self.down && !self.insists;
            if std::mem::replace(&mut self.turned, true) || may_refresh {
                return None;
            }
            (self.down, self.left) = (!self.down, self.most + self.scrolls);
        }
        (self.left, self.scrolls) = (self.left - 1, self.scrolls + 1);
        let height = target.keyboard().map_or(1.0, |keys| keys.top_left.y);
        let [upper, lower] = SPAN.map(|share| ScreenPoint {
            x: 0.5,
            y: share * height,
        });
        let (from, to) = if self.down {
            (lower, upper)
        } else {
            (upper, lower)
        };
        Some(Touch::Swipe(Stroke {
            release: Release::Rest,
            ..Stroke::straight(from, to, STROKE)
        }))
    }
}
