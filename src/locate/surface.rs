//! Touches whose place within a widget matters: on sliders, photos, maps and canvases.

use super::align::Alignment;
use crate::vision::dp::{Rect, Spot, best_by, disparity};
use crate::vision::slider::Slider;
use crate::vision::widget::{PICTURE, REACH};
use crate::vision::{Scene, is_textured};

/// Dp by which the seams of a grid may miss the even division of the screen.
const SEAM: f32 = 5.0;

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

/// A grid of square photos across the screen: its first tile, and its number of columns.
fn grid_at(scene: &Scene, spot: Spot) -> Option<(Rect, f32)> {
    let width = scene.bounds.width();
    let has_seams = |&columns: &u8| {
        let side = width / f32::from(columns);
        let seam = |number: u8| {
            Rect::from(Spot {
                x: side * f32::from(number),
                ..spot
            })
            .grown(SEAM, side / 2.0)
        };
        (1..columns).all(|number| {
            scene
                .rules
                .upright
                .iter()
                .any(|rule| rule.distance(seam(number)) == 0.0)
        })
    };
    let columns = f32::from((2..=12).rfind(has_seams)?);
    let side = width / columns;
    let seams = scene.rules.level.iter().filter(|rule| {
        rule.width() > 0.7 * side && rule.top < spot.y && spot.y - rule.top < side + SEAM
    });
    let top = best_by(seams, |rule| rule.width())?.centre().y;
    let above = |tile: &Rect| {
        let next = Rect {
            top: tile.top - side,
            bottom: tile.top,
            ..*tile
        };
        (next.top > 0.0
            && [0.5, 1.5]
                .iter()
                .any(|&across| is_on_photo(scene, next.at([across, 0.4]))))
        .then_some(next)
    };
    let first = std::iter::successors(
        Some(Rect {
            left: 0.0,
            right: side,
            top,
            bottom: top + side,
        }),
        above,
    )
    .last()?;
    Some((first, columns))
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
        let spot = match grabs && was.thumb.gap_x(spot.into()) < 0.0 {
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

    /// Where the layout puts a spot that is on no element: at the same shares of its canvas or panel.
    pub fn carry(&self, spot: Spot) -> Spot {
        let (cell, scaled) = (
            self.source.cell_at(spot),
            self.target.bounds.at(self.source.bounds.shares(spot)),
        );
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

    /// The spot on the photo that has the place of the one at `spot`, counting along the rows of a grid.
    pub fn same_tile(&self, spot: Spot) -> Option<Spot> {
        let carried = self.carry(spot);
        let counted = grid_at(self.source, spot).and_then(|(first, columns)| {
            let inside = Spot {
                x: first.width() / 4.0,
                y: self.expected_y(first.at([0.5, 0.3])),
            };
            let (first_there, columns_there) =
                grid_at(self.target, self.target.bounds.nearest(inside))?;
            let [across, down] = first.shares(spot);
            let number = down.floor() * columns + across.floor();
            Some(first_there.at([
                number % columns_there + across.fract(),
                (number / columns_there).floor() + down.fract(),
            ]))
        });
        Some(counted.unwrap_or(carried)).filter(|&spot| {
            self.target.bounds.contains(spot.into()) && is_on_photo(self.target, spot)
        })
    }
}
