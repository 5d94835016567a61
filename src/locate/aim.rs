//! From a touch beside or on an element of the source → the spot to touch on the target.

use super::align::Alignment;
use crate::vision::dp::{Rect, Spot};
use crate::vision::widget::{PICTURE, REACH};

impl Alignment<'_> {
    /// The spot that is to the target's element `to` what `spot` is to `from`.
    pub fn aim(&self, spot: Spot, from: usize, to: usize) -> Spot {
        let (was, is) = self.rects(from, to);
        let inner = is.at(was.shares(spot).map(|share| share.clamp(0.0, 1.0)));
        if was.width().min(was.height()) > PICTURE {
            return inner;
        }
        let (centre, touch) = (is.centre(), Rect::from(spot));
        if !self.source.elements[from].wordy && was.distance(touch) < REACH {
            return centre;
        }
        // Blank room beside a label is narrower on some screens, while the label is always in its widget.
        let edge = was.nearest(spot);
        let on_label = Spot {
            x: is
                .grown(-is.width().min(is.height()) / 2.0, 0.0)
                .nearest(inner)
                .x,
            y: centre.y,
        };
        let y = match was.gap_y(touch) > 6.0 {
            true => inner.y + (spot.y - edge.y) * self.layout.pitch.min(self.layout.zoom),
            false => centre.y,
        };
        Spot { x: on_label.x, y }
    }

    /// Where the layout puts a spot that is on no element.
    pub fn carry(&self, spot: Spot) -> Spot {
        let cell = self.source.cell_at(spot);
        let scaled = self.target.bounds.at(self.source.bounds.shares(spot));
        let guess = match self.voters(spot.into(), None).first() {
            Some(near) if near.from.gap_y(spot.into()) < 100.0 => Spot {
                x: scaled.x,
                y: near.to.centre().y + (spot.y - near.from.centre().y) * self.layout.pitch,
            },
            _ => scaled,
        };
        let there = self.target.cell_at(self.target.bounds.nearest(guess));
        match cell.height() > 2.0 * PICTURE && there.height() > PICTURE {
            true => there.at(cell.shares(spot)),
            false => guess,
        }
    }
}
