//! Touches whose place within a widget matters: on sliders, photos, maps and canvases.

use super::align::Alignment;
use crate::vision::dp::{Rect, Spot, best_by, disparity};
use crate::vision::slider::Slider;
use crate::vision::widget::{PICTURE, REACH};
use crate::vision::{Scene, is_textured};

/// Things within this many dp of a touch serve as landmarks.
const LANDMARKS: f32 = 200.0;

/// Whether `spot` is on a photo or a map.
pub fn is_on_photo(scene: &Scene, spot: Spot) -> bool {
    [10.0, 18.0, 28.0]
        .into_iter()
        .filter(|&reach| is_textured(&scene.luma, Rect::from(spot).grown(reach, reach)))
        .count()
        > 1
}

/// The slider that a touch at `spot` is on.
pub fn slider_at(scene: &Scene, spot: Spot) -> Option<Slider> {
    let touched = scene
        .sliders()
        .filter(|slider| slider.track.distance(spot.into()) < REACH);
    best_by(touched, |slider| -slider.track.distance(spot.into()))
}

impl Alignment<'_> {
    /// The target's slider for `was`, and the spot on it: its thumb for the thumb, else the same share of the track.
    pub fn slide(&self, was: Slider, spot: Spot, grabs: bool) -> Option<(Spot, Rect)> {
        let voters = self.voters(was.track, None);
        let row_fit = |is: &Slider| match voters.first() {
            Some(near) => self
                .layout
                .row_fit(near, was.track, is.track)
                .midpoint(self.layout.support(&voters, was.track, is.track)),
            None => self.layout.support(&voters, was.track, is.track),
        };
        let is = best_by(self.target.sliders(), row_fit).filter(|is| row_fit(is) > 0.3)?;
        let spot = match grabs && was.thumb.gap_x(spot.into()) <= 0.0 {
            true => is.thumb.centre(),
            false => is.track.at([was.track.shares(spot)[0], 0.5]),
        };
        Some((spot, is.track.union(is.thumb)))
    }

    /// The height on the target that the neighbours of `spot` give it.
    pub fn expected_y(&self, spot: Spot) -> f32 {
        let from_bottom = self.source.bounds.bottom - spot.y;
        match self.voters(spot.into(), None).first() {
            Some(near) if near.from.gap_y(spot.into()) < spot.y.min(from_bottom) => {
                near.to.centre().y + (spot.y - near.from.centre().y) * self.layout.pitch
            }
            _ if from_bottom < 2.0 * PICTURE => {
                self.target.bounds.bottom - from_bottom * self.layout.pitch
            }
            _ => spot.y * self.layout.pitch,
        }
    }

    /// Where the layout puts a spot that is on no element: among the same landmarks,
    /// or at the same shares of its canvas or panel.
    pub fn carry(&self, spot: Spot) -> Spot {
        let cell = self.source.cell_at(spot);
        let empty = cell.width() > 0.7 * self.source.bounds.width()
            && !self
                .source
                .elements
                .iter()
                .any(|element| cell.contains(element.rect));
        if let Some(moved) = self
            .moved_along(spot)
            .filter(|&moved| !empty && self.target.bounds.contains(moved.into()))
        {
            return moved;
        }
        let scaled = self.target.bounds.at(self.source.bounds.shares(spot));
        let expected = self.target.bounds.nearest(Spot {
            x: scaled.x,
            y: self.expected_y(spot),
        });
        let filling = cell.height() > self.source.bounds.height() / 2.0;
        let middle = match filling {
            true => self
                .target
                .bounds
                .at(self.source.bounds.shares(cell.centre())),
            false => Spot {
                x: self.target.bounds.width() * self.source.bounds.shares(cell.centre())[0],
                y: self.expected_y(cell.centre()),
            },
        };
        let there = self.target.cell_at(self.target.bounds.nearest(middle));
        let expected_height = if filling {
            cell.height() * self.target.bounds.height() / self.source.bounds.height()
        } else {
            cell.height() * self.layout.pitch
        };
        match cell.height() > PICTURE && disparity(there.height(), expected_height) < 1.6 {
            true => there.at(cell.shares(spot)),
            false if filling => scaled,
            false => expected,
        }
    }

    /// Where `spot` is when the things on both sides of it have all moved as one, as on a map.
    fn moved_along(&self, spot: Spot) -> Option<Spot> {
        let pairs = self
            .all()
            .filter(|&(from, ..)| self.is_recognised(from))
            .map(|(from, to, _)| self.rects(from, to));
        let mut near: Vec<_> = pairs
            .filter(|(was, _)| was.distance(spot.into()) < LANDMARKS)
            .map(|(was, is)| (was.centre(), is.centre()))
            .collect();
        let away = |from: Spot, to: Spot| (from.x - to.x).hypot(from.y - to.y);
        near.sort_by(|a, b| away(a.0, spot).total_cmp(&away(b.0, spot)));
        near.truncate(8);
        let agreeing = |scale: f32, (was, is): (Spot, Spot)| {
            let moved = move |spot: Spot| Spot {
                x: is.x + scale * (spot.x - was.x),
                y: is.y + scale * (spot.y - was.y),
            };
            let with: Vec<Spot> = near
                .iter()
                .filter(|(other, there)| away(moved(*other), *there) < 6.0)
                .map(|pair| pair.0)
                .collect();
            let around = with.iter().any(|other| other.x < spot.x)
                && with.iter().any(|other| other.x > spot.x);
            let deep = with.iter().any(|other| (other.y - was.y).abs() > 40.0);
            (with.len() >= 3 && 2 * with.len() > near.len() && deep && (around || with.len() > 5))
                .then(|| (moved(spot), with.len()))
        };
        let tries = [1.0, self.layout.pitch, self.layout.zoom]
            .into_iter()
            .flat_map(|scale| near.iter().take(3).map(move |&pair| (scale, pair)));
        best_by(
            tries.filter_map(|(scale, pair)| agreeing(scale, pair)),
            |(_, count)| *count as f32,
        )
        .map(|(spot, _)| spot)
    }
}
