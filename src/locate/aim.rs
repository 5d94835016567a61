//! From a touch beside or on an element of the source → the spot to touch on the target.

use super::align::Alignment;
use crate::vision::dp::{Rect, Spot};
use crate::vision::widget::{PICTURE, REACH};

impl Alignment<'_> {
    /// The spot that is to `is` on the target what `spot` is to `was`, a line or an icon.
    pub fn aim(&self, spot: Spot, was: Rect, wordy: bool, is: Rect) -> Spot {
        let (touch, centre) = (Rect::from(spot), is.centre());
        let edge = was.nearest(spot);
        let inner = is.at(was.shares(edge));
        if !wordy && was.longer_side() > PICTURE {
            return inner;
        }
        if !wordy && was.distance(touch) < REACH {
            return centre;
        }
        let shrink = self.layout.pitch.min(self.layout.zoom);
        let beside = Spot {
            x: inner.x + (spot.x - edge.x) * shrink,
            y: inner.y + (spot.y - edge.y) * shrink,
        };
        let y = if was.gap_y(touch) > 6.0 {
            beside.y
        } else {
            centre.y
        };
        // Blank room beside a label may be a field of its own, so the touch stays there if the target has that room.
        if was.gap_x(touch) > REACH && self.is_clear(is, beside) {
            return Spot {
                x: beside.x,
                y: if was.gap_y(touch) > 0.0 {
                    y
                } else {
                    beside.y.midpoint(y)
                },
            };
        }
        Spot {
            x: is
                .grown(-is.width().min(is.height()) / 2.0, 0.0)
                .nearest(inner)
                .x,
            y,
        }
    }

    /// Whether `spot` is in the panel of `from`, and near nothing that could be another widget.
    fn is_clear(&self, from: Rect, spot: Spot) -> bool {
        let room = self.target.cell_at(from.centre()).grown(-REACH, 0.0);
        let near = |rect: Rect| rect.distance(spot.into()) < REACH && rect.gap_y(from) < 0.0;
        room.gap_x(spot.into()) <= 0.0
            && !self
                .target
                .elements
                .iter()
                .any(|other| other.rect != from && near(other.rect))
    }
}
