//! One picture of the phone's screen, measured in dp: its text, and how it differs from another.

use std::sync::Arc;

use crate::geometry::{ScreenBox, ScreenPoint};
use crate::picture::{Area, Picture, Plane};
use crate::vision::change::regions;
use crate::vision::text::{find_lines, models_status, read_line, side_by_side};
use crate::vision::{ModelError, ops, runtime_status};

/// The dp in a pixel of the sketch. Coarser hides a changed digit; finer shows compression.
pub const GRAIN: usize = 2;
/// The dp along a cell, by which differences are counted.
const CELL: usize = 8;
/// A cell has changed when one of its pixels moves this far, or all of them on average.
const STROKE: u8 = 28;
const TINT: i32 = 9;
/// Another screen has come when this share of the cells has changed.
const REPLACED: f32 = 0.3;

/// Checks that text can be read. Where it cannot, screens count as having none.
pub fn text_status() -> Result<(), ModelError> {
    runtime_status().and_then(|_| models_status())
}

/// A line of text.
#[derive(Debug, Clone)]
pub struct Words {
    /// Its place, in dp.
    pub area: Area,
    pub text: String,
    pub confidence: f32,
}

/// The screen at one moment. All areas and places are in dp.
#[derive(Clone)]
pub struct Still {
    pub picture: Arc<Picture>,
    pub px_per_dp: f32,
    /// The picture at one pixel for [`GRAIN`] dp.
    pub sketch: Picture,
}

impl Still {
    pub fn new(picture: Arc<Picture>, px_per_dp: f32) -> Self {
        let whole = Area::of_picture(&picture);
        let size = [whole.width(), whole.height()]
            .map(|side| ((side as f32 / px_per_dp / GRAIN as f32).round() as usize).max(CELL));
        // Halving is several times quicker than averaging at any other ratio.
        let half = [whole.width() / 2, whole.height() / 2];
        let halved = (half[0] > size[0]).then(|| ops::resized(&picture, whole, half));
        let source = halved.as_ref().unwrap_or(&picture);
        Self {
            sketch: ops::resized(source, Area::of_picture(source), size),
            picture,
            px_per_dp,
        }
    }

    pub fn whole(&self) -> Area {
        Area::of_picture(&self.sketch).times(GRAIN)
    }

    /// A point of a script, in dp.
    pub fn place(&self, point: ScreenPoint) -> [f32; 2] {
        let whole = self.whole();
        [point.x * whole.right as f32, point.y * whole.bottom as f32]
    }

    /// A box of a script, in dp.
    pub fn area(&self, bounds: ScreenBox) -> Area {
        let whole = self.whole();
        super::area_of(bounds, [whole.right as u32, whole.bottom as u32])
    }

    /// Whether `area` is of one colour.
    pub fn is_blank(&self, area: Area) -> bool {
        let sketch = Area::of_picture(&self.sketch);
        scaled(area, 1.0 / GRAIN as f32)
            .shared_with(sketch)
            .is_some_and(|it| {
                let colour = |x: usize, y: usize| self.sketch[(x as u32, y as u32)].0;
                let places =
                    (it.top..it.bottom).flat_map(|y| (it.left..it.right).map(move |x| (x, y)));
                let marked =
                    places.filter(|&(x, y)| apart(colour(x, y), colour(it.left, it.top)) >= STROKE);
                // A cursor may lie on it.
                200 * marked.count() < it.size()
            })
    }

    /// The most that a channel differs from `other`'s within `area`.
    pub fn most_apart(&self, other: &Self, area: Area) -> u8 {
        let cells = scaled(area, 1.0 / GRAIN as f32);
        let colour = |still: &Self, x: usize, y: usize| {
            Some(still.sketch.get_pixel_checked(x as u32, y as u32)?.0)
        };
        let places =
            (cells.top..cells.bottom).flat_map(|y| (cells.left..cells.right).map(move |x| (x, y)));
        let steps =
            places.filter_map(|(x, y)| Some(apart(colour(self, x, y)?, colour(other, x, y)?)));
        steps.max().unwrap_or(u8::MAX)
    }

    /// `area` as a script writes it.
    pub fn bounds(&self, area: Area) -> ScreenBox {
        let whole = self.whole();
        let inside = area.shared_with(whole).unwrap_or(whole);
        super::box_of(inside, [whole.right as u32, whole.bottom as u32])
    }

    /// The pixels of the picture that `area` covers.
    pub fn pixels(&self, area: Area) -> Area {
        let whole = Area::of_picture(&self.picture);
        let pixels = scaled(area, self.px_per_dp);
        pixels.shared_with(whole).unwrap_or(scaled(whole, 0.0))
    }

    /// Where the lines of text `within` an area are, from the top.
    pub fn lines(&self, within: Area) -> Result<Vec<Area>, ModelError> {
        if text_status().is_err() {
            return Ok(Vec::new());
        }
        let lines = find_lines(&self.picture, self.pixels(within))?.into_iter();
        Ok(lines.map(|at| scaled(at, 1.0 / self.px_per_dp)).collect())
    }

    /// Reads one of the [`Self::lines`].
    pub fn read(&self, area: Area) -> Result<Words, ModelError> {
        let line = read_line(&self.picture, self.pixels(area))?;
        Ok(Words {
            area,
            text: line.text,
            confidence: line.confidence,
        })
    }

    /// Reads several lines, side by side where there are cores.
    pub fn read_all(&self, lines: &[Area]) -> Result<Vec<Words>, ModelError> {
        side_by_side(lines, |line| self.read(*line))
    }

    /// How this differs from `other`: everywhere, when their sizes do.
    pub fn difference(&self, other: &Self) -> Difference {
        let side = CELL / GRAIN;
        let Area { right, bottom, .. } = Area::of_picture(&self.sketch);
        let mut cells = Plane::filled(right.div_ceil(side), bottom.div_ceil(side), 1);
        if self.sketch.dimensions() != other.sketch.dimensions() {
            return Difference { cells };
        }
        let mut sums = vec![(0, [0; 3]); cells.data.len()];
        for (y, (new, old)) in self.sketch.rows().zip(other.sketch.rows()).enumerate() {
            for (x, (new, old)) in new.zip(old).enumerate() {
                let (most, tint) = &mut sums[y / side * cells.width + x / side];
                for channel in 0..3 {
                    *most = new[channel].abs_diff(old[channel]).max(*most);
                    tint[channel] += i32::from(new[channel]) - i32::from(old[channel]);
                }
            }
        }
        for (cell, (most, tint)) in cells.data.iter_mut().zip(sums) {
            let tinted = |sum: &i32| sum.abs() >= TINT * (side * side) as i32;
            *cell = u8::from(most >= STROKE || tint.iter().any(tinted));
        }
        Difference { cells }
    }
}

/// The cells in which two screens differ.
pub struct Difference {
    cells: Plane,
}

impl Difference {
    /// The share of the screen that differs.
    pub fn share(&self) -> f32 {
        self.share_of(Area::of(&self.cells).times(CELL))
    }

    /// The share of `area` that differs.
    pub fn share_of(&self, area: Area) -> f32 {
        let area = self.cells_in(area);
        let rows = (area.top..area.bottom).flat_map(|y| &self.cells.row(y)[area.left..area.right]);
        rows.filter(|&&cell| cell > 0).count() as f32 / area.size().max(1) as f32
    }

    /// Whether so much differs that these are two screens. Screens of one colour with sparse text
    /// share most of their cells, so it also counts when most rows differ somewhere.
    pub fn is_new_screen(&self) -> bool {
        let rows = (0..self.cells.height).filter(|&y| self.cells.row(y).contains(&1));
        let share = self.share();
        share >= REPLACED || (share >= REPLACED / 3.0 && 2 * rows.count() > self.cells.height)
    }

    /// Takes `area` for unchanged.
    pub fn ignore(&mut self, area: Area) {
        let area = self.cells_in(area);
        (area.top..area.bottom).for_each(|y| self.cells.row_mut(y)[area.left..area.right].fill(0));
    }

    /// The box round each connected change.
    pub fn parts(&self) -> Vec<Area> {
        let parts = regions(&self.cells, 1).into_iter();
        parts.map(|part| part.area.times(CELL)).collect()
    }

    /// A change with the shape and the place of a toast.
    pub fn toast(&self) -> Option<Area> {
        let whole = Area::of(&self.cells).times(CELL);
        self.parts().into_iter().find(|part| {
            let margins = [part.left, whole.right - part.right];
            margins[0].abs_diff(margins[1]) <= 2 * CELL
                && margins[0] >= CELL
                && part.width() >= 72
                && (32..=112).contains(&part.height())
                && 10 * part.top > 6 * whole.bottom
                && self.share_of(*part) > 0.7
        })
    }

    fn cells_in(&self, area: Area) -> Area {
        let (width, height) = (self.cells.width, self.cells.height);
        Area {
            left: (area.left / CELL).min(width),
            top: (area.top / CELL).min(height),
            right: area.right.div_ceil(CELL).min(width),
            bottom: area.bottom.div_ceil(CELL).min(height),
        }
    }
}

/// The area that reaches this far across and down from a place, cut off at the top and the left.
pub fn round([x, y]: [f32; 2], [across, down]: [f32; 2]) -> Area {
    Area {
        left: (x - across) as usize,
        top: (y - down) as usize,
        right: (x + across) as usize,
        bottom: (y + down) as usize,
    }
}

/// The middle of an area.
pub fn middle(area: Area) -> [f32; 2] {
    [area.left + area.right, area.top + area.bottom].map(|sum| sum as f32 / 2.0)
}

/// The largest difference of two colours in any channel.
pub fn apart(a: [u8; 3], b: [u8; 3]) -> u8 {
    (0..3).fold(0, |most, channel| a[channel].abs_diff(b[channel]).max(most))
}

/// The text of `lines`, with spaces between them.
pub fn joined(lines: &[Words]) -> String {
    let texts: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
    texts.join(" ")
}

fn scaled(area: Area, factor: f32) -> Area {
    let scale = |at: usize| (at as f32 * factor).round() as usize;
    Area {
        left: scale(area.left),
        top: scale(area.top),
        right: scale(area.right),
        bottom: scale(area.bottom),
    }
}
