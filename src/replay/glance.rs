//! A picture → a small grid of colours, and two such grids → the parts of the screen that differ.

use crate::picture::Picture;

/// Samples along a screen's shorter side: one in 2 dp, which catches text moving by a pixel.
const SHORT_SIDE: u32 = 176;

/// The most samples along the longer side, for pictures of no phone's shape.
const MAX_LONG_SIDE: u32 = 4 * SHORT_SIDE;

/// Samples along the side of a cell, which makes a cell about 16 dp.
const CELL: usize = 8;

/// A sample has moved when a channel changes by more than this. Lower sees compression noise;
/// higher misses the end of a fade.
const MOTION_LEVEL: u8 = 10;

/// The rows of samples that motion is not looked for in: the status bar, with its clock.
const STATUS_BAR_ROWS: usize = 11;

/// A screen's colours on a coarse grid.
pub(super) struct Glance {
    width: usize,
    height: usize,
    samples: Vec<[u8; 3]>,
}

/// A set of a screen's cells.
#[derive(Clone, Default)]
pub(super) struct Cells {
    columns: usize,
    marked: Vec<bool>,
}

fn grid_size(picture: &Picture) -> (u32, u32) {
    let short = picture.width().min(picture.height()).max(1);
    let along = |side: u32| (side.saturating_mul(SHORT_SIDE) / short).clamp(1, MAX_LONG_SIDE);
    (along(picture.width()), along(picture.height()))
}

impl Glance {
    /// Picks single pixels, which is quick and enough to see motion.
    pub fn of(picture: &Picture) -> Self {
        let (width, height) = grid_size(picture);
        let (width, height) = (width as usize, height as usize);
        let (across, down) = (picture.width() as usize, picture.height() as usize);
        let pixels = picture.as_chunks::<3>().0;
        let columns: Vec<_> = (0..width).map(|x| x * across / width).collect();
        let mut samples = Vec::with_capacity(width * height);
        for y in 0..height {
            let row = &pixels[y * down / height * across..][..across];
            samples.extend(
                columns
                    .iter()
                    .map(|&x| row.get(x).copied().unwrap_or_default()),
            );
        }
        Self {
            width,
            height,
            samples,
        }
    }

    pub fn is_landscape(&self) -> bool {
        self.width > self.height
    }

    /// The cells in which anything moved since `earlier`: all of them if the shape changed.
    pub fn moved_since(&self, earlier: &Self) -> Cells {
        let mut cells = self.no_cells();
        if (self.width, self.height) != (earlier.width, earlier.height) {
            return cells.map(|_| true);
        }
        let rows = self
            .rows()
            .zip(earlier.rows())
            .enumerate()
            .skip(STATUS_BAR_ROWS);
        for (y, (row, old)) in rows.filter(|(_, (row, old))| row != old) {
            let runs = row.chunks(CELL * 3).zip(old.chunks(CELL * 3));
            for (marked, (run, old)) in cells.marked[y / CELL * cells.columns..]
                .iter_mut()
                .zip(runs)
            {
                *marked = *marked
                    || run
                        .iter()
                        .zip(old)
                        .any(|(a, b)| a.abs_diff(*b) > MOTION_LEVEL);
            }
        }
        cells
    }

    fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.samples.as_flattened().chunks(self.width * 3)
    }

    fn no_cells(&self) -> Cells {
        let columns = self.width.div_ceil(CELL);
        Cells {
            columns,
            marked: vec![false; columns * self.height.div_ceil(CELL)],
        }
    }
}

/// The indices of a place in a grid and of those that touch it.
fn around(x: usize, y: usize, width: usize, height: usize) -> impl Iterator<Item = usize> {
    let near = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
    near(y, height).flat_map(move |y| near(x, width).map(move |x| y * width + x))
}

impl Cells {
    fn has(&self, index: usize) -> bool {
        self.marked.get(index) == Some(&true)
    }

    fn map(&self, keep: impl Fn(usize) -> bool) -> Self {
        Self {
            columns: self.columns,
            marked: (0..self.marked.len()).map(keep).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.marked.contains(&true)
    }

    /// The part of the screen that they cover, 0 to 1.
    pub fn share(&self) -> f32 {
        self.count() as f32 / self.marked.len().max(1) as f32
    }

    pub fn count(&self) -> usize {
        self.marked.iter().filter(|marked| **marked).count()
    }

    pub fn with(&self, other: &Self) -> Self {
        self.map(|index| self.has(index) || other.has(index))
    }

    pub fn without(&self, other: &Self) -> Self {
        self.map(|index| self.has(index) && !other.has(index))
    }

    /// These cells and those that touch them.
    pub fn grown(&self) -> Self {
        self.map(|index| {
            let (x, y) = (index % self.columns, index / self.columns);
            around(x, y, self.columns, self.marked.len() / self.columns).any(|near| self.has(near))
        })
    }
}
