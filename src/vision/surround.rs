//! Finds a phone's screen inside a device frame or an emulator's window, from a few still shots.
//!
//! The screen is the narrowest phone-shaped box with long straight sides that holds what changes.

use std::ops::Range;

use super::bars::SCREEN_ASPECTS;
use crate::picture::{Area, Plane};

/// The least step in brightness that is an edge, and the least range that is a change.
const EDGE: u8 = 16;
const CHANGE: u8 = 40;
/// The share of a side that must be an edge.
const STRAIGHT: f32 = 0.7;
/// Bounds the search on a picture full of stripes.
const MOST_SIDES: usize = 96;
/// A screen's rounded corner takes up to one part in this many of its width.
const CORNER: usize = 7;
/// A bezel is no brighter than this.
const BEZEL: u8 = 70;
/// Long side over short side of the usual screens and emulator skins.
const USUAL_ASPECTS: [f32; 9] = [
    1.6,
    5.0 / 3.0,
    16.0 / 9.0,
    2.0,
    18.5 / 9.0,
    19.0 / 9.0,
    19.5 / 9.0,
    20.0 / 9.0,
    2424.0 / 1080.0,
];

/// Each pixel's darkest and brightest value over the shots seen.
pub struct Surround {
    darkest: Plane,
    brightest: Plane,
}

impl Surround {
    /// Starts from one shot.
    pub fn new(luma: &Plane) -> Self {
        Self {
            darkest: luma.clone(),
            brightest: luma.clone(),
        }
    }

    /// Adds a shot of the same size.
    pub fn add(&mut self, luma: &Plane) {
        for ((darkest, brightest), &pixel) in self
            .darkest
            .data
            .iter_mut()
            .zip(&mut self.brightest.data)
            .zip(&luma.data)
        {
            (*darkest, *brightest) = (pixel.min(*darkest), pixel.max(*brightest));
        }
    }

    /// The screen, unless it is the whole picture. `on_desktop` says that a title bar is possible.
    pub fn screen(&self, on_desktop: bool) -> Option<Area> {
        match self.between_sides() {
            Some(area) => Some(self.below_title_bar(area).unwrap_or(area)),
            None => self
                .below_title_bar(Area::of(&self.darkest))
                .filter(|_| on_desktop),
        }
    }

    /// The step across the boundary before the pixel at `index`, where `step` leads to the next pixel.
    fn edge(&self, index: usize, step: usize) -> u8 {
        let across = |plane: &Plane| plane.data[index - step].abs_diff(plane.data[index]);
        across(&self.darkest).max(across(&self.brightest))
    }

    fn is_side(&self, x: usize, y: usize) -> bool {
        self.edge(y * self.darkest.width + x, 1) >= EDGE
    }

    /// The share of `columns` along which an edge runs above row `y`.
    fn line(&self, y: usize, columns: Range<usize>) -> f32 {
        let width = self.darkest.width;
        columns
            .clone()
            .filter(|x| self.edge(y * width + x, width) >= EDGE / 2)
            .count() as f32
            / columns.len() as f32
    }

    fn changes(&self, area: Area) -> usize {
        let row = |y: usize| {
            self.darkest.row(y)[area.left..area.right]
                .iter()
                .zip(&self.brightest.row(y)[area.left..])
        };
        (area.top..area.bottom)
            .flat_map(row)
            .filter(|(darkest, brightest)| *brightest - *darkest >= CHANGE)
            .count()
    }

    fn between_sides(&self) -> Option<Area> {
        let whole = Area::of(&self.darkest);
        // A tall picture is far likelier the screen itself, so it must show a bezel all round.
        let tall = whole.height() as f32 >= SCREEN_ASPECTS.start() * whole.width() as f32;
        let (least_height, least_inside) = if tall { (0.8, 0.98) } else { (0.5, 0.7) };
        let least_height = least_height * whole.height() as f32;
        let strength = |x: usize| {
            (0..whole.bottom)
                .map(|y| usize::from(self.edge(y * whole.right + x, 1)))
                .sum::<usize>()
        };
        let long = |x: &usize| {
            (0..whole.bottom).filter(|&y| self.is_side(*x, y)).count() as f32
                >= STRAIGHT * least_height
        };
        let sharpest = |&x: &usize| strength(x) > strength(x - 1) && strength(x) >= strength(x + 1);
        let sides: Vec<usize> = (2..whole.right - 1)
            .filter(long)
            .filter(sharpest)
            .take(MOST_SIDES)
            .collect();
        let pairs = sides.iter().flat_map(|left| {
            sides
                .iter()
                .filter(move |right| *right > left)
                .map(move |right| (*left, *right))
        });
        let changes = if sides.len() > 1 {
            self.changes(whole)
        } else {
            0
        };
        pairs
            .filter_map(|(left, right)| self.box_between(left, right))
            .filter(|area| {
                area.height() as f32 >= least_height
                    && SCREEN_ASPECTS.contains(&(area.height() as f32 / area.width() as f32))
            })
            .filter(|area| {
                changes > 0 && self.changes(*area) as f32 >= least_inside * changes as f32
            })
            .filter(|area| !tall || self.has_bezel(*area))
            .min_by_key(|area| area.width())
    }

    /// The box along which both sides run, carried on to its top and bottom edges round any corners.
    fn box_between(&self, left: usize, right: usize) -> Option<Area> {
        let (mut best, mut run) = ((0, 0..0), (0, 0));
        for y in 0..self.darkest.height {
            run = if run.0 > 0 { run } else { (0, y) };
            run.0 += if self.is_side(left, y) && self.is_side(right, y) {
                2
            } else {
                -1
            };
            if run.0 > best.0 {
                best = (run.0, run.1..y + 1);
            }
        }
        let (rows, corner) = (best.1, (right - left) / CORNER);
        let across = |y: &usize| {
            [0, self.darkest.height].contains(y)
                || self.line(*y, left + corner..right - corner) >= STRAIGHT
        };
        let top = (rows.start.saturating_sub(corner)..=rows.start + 1)
            .rev()
            .find(across)?;
        let bottom = (rows.end.saturating_sub(1)..=(rows.end + corner).min(self.darkest.height))
            .find(across)?;
        // Compression rings beside an edge, so the first line met may be an echo of the one beyond it.
        let strength = |y: &usize| match [0, self.darkest.height].contains(y) {
            true => 0,
            false => (left..right)
                .map(|x| usize::from(self.edge(y * self.darkest.width + x, self.darkest.width)))
                .sum(),
        };
        let top = (top.saturating_sub(3)..=top)
            .max_by_key(strength)
            .filter(|_| top > 0)
            .unwrap_or(0);
        let last = self.darkest.height;
        let bottom = (bottom..=last.min(bottom + 3))
            .max_by_key(strength)
            .unwrap_or(last);
        (best.0 as f32 >= (3.0 * STRAIGHT - 1.0) * rows.len() as f32 && top < bottom).then_some(
            Area {
                left,
                top,
                right,
                bottom,
            },
        )
    }

    fn has_bezel(&self, area: Area) -> bool {
        let (outer, plane) = (area.grown(2, &self.brightest), &self.brightest);
        let corner = area.width() / CORNER;
        let sides = (area.top + corner..area.bottom - corner)
            .flat_map(|y| [plane.row(y)[outer.left], plane.row(y)[outer.right - 1]]);
        let ends = (area.left + corner..area.right - corner)
            .flat_map(|x| [plane.row(outer.top)[x], plane.row(outer.bottom - 1)[x]]);
        sides.chain(ends).filter(|&pixel| pixel > BEZEL).count() < area.width() / 10
    }

    /// `area` without a bar along its top, when that never changes and leaves a usual shape.
    fn below_title_bar(&self, area: Area) -> Option<Area> {
        let misfit = |height: usize| {
            let aspect = height as f32 / area.width() as f32;
            USUAL_ASPECTS
                .iter()
                .map(|usual| (aspect / usual - 1.0).abs())
                .fold(1.0, f32::min)
        };
        let bars = (area.width() / 25..area.width() / 8)
            .filter(|bar| self.line(area.top + bar, area.left..area.right) > 0.9);
        let bar =
            bars.min_by(|a, b| misfit(area.height() - a).total_cmp(&misfit(area.height() - b)))?;
        let still = self.changes(Area {
            bottom: area.top + bar - 1,
            ..area
        }) < area.width();
        (still && misfit(area.height() - bar) < 0.012 && misfit(area.height()) > 0.015).then_some(
            Area {
                top: area.top + bar,
                ..area
            },
        )
    }
}
