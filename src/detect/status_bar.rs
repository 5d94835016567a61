//! Tells which way up a picture is by where the ends of its status bar have gone.

use crate::geometry::Rotation;
use crate::picture::{Area, Plane};
use crate::vision::ops;

/// The rows of working pixels that hold the clock and the icons, and how far from a corner they reach.
const ROWS: [usize; 2] = [2, 17];
const END: usize = 72;
/// How far they may move along the bar, past a navigation bar or a cut-out, and away from the edge.
const PLAY: [usize; 2] = [64, 12];
/// An end with less contrast shows nothing.
const LEAST_CONTRAST: u8 = 60;
/// The least correlation of the ends, and their lead over any other way up.
const FOUND: f32 = 0.72;
const LEAD: f32 = 0.2;

/// The two ends of the status bar on an upright screen.
pub struct StatusBar([Plane; 2]);

/// The left and the right corner of a picture, `across` wide and down to `bottom`.
fn corners(luma: &Plane, across: usize, [top, bottom]: [usize; 2]) -> [Area; 2] {
    let whole = Area {
        top,
        bottom,
        ..Area::of(luma)
    };
    [
        Area {
            right: across,
            ..whole
        },
        Area {
            left: luma.width - across,
            ..whole
        },
    ]
}

impl StatusBar {
    /// That of an upright picture, if both its ends show something.
    pub fn of(luma: &Plane) -> Option<Self> {
        if luma.width.min(luma.height) < END + PLAY[0] {
            return None;
        }
        let ends =
            corners(luma, END, ROWS).map(|it| ops::resized_plane(luma, it, [END, it.height()]));
        let marked = |end: &Plane| {
            let level = |pick: fn(u8, u8) -> u8| end.data.iter().copied().reduce(pick).unwrap_or(0);
            level(u8::max) - level(u8::min) >= LEAST_CONTRAST
        };
        ends.iter().all(marked).then_some(Self(ends))
    }

    /// How far clockwise a picture's content is turned, when the bar is plainly along one edge.
    pub fn turn_in(&self, luma: &Plane) -> Option<Rotation> {
        if luma.width.min(luma.height) < END + PLAY[0] {
            return None;
        }
        let mut scores = [Rotation::R0, Rotation::R90, Rotation::R270].map(|turn| {
            let upright = luma.turned(Rotation::from_quarters(-(turn as i32)));
            let places = corners(&upright, END + PLAY[0], [0, ROWS[1] + PLAY[1]]);
            let best = (self.0.iter().zip(places))
                .flat_map(|(end, place)| ops::best_matches(&upright, place, end, 1));
            (best.map(|(_, score)| score).sum::<f32>() / 2.0, turn)
        });
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        let [(best, turn), (second, _), _] = scores;
        (best >= FOUND && best - second >= LEAD).then_some(turn)
    }
}
