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

/// Two pictures of a screen differ where a cell does by more than this on average. Lower is
/// upset by another resolution's smoothing; higher misses a changed digit.
const UNLIKE_LEVEL: usize = 12;

/// The part of a screen's height that comparisons leave out: the status bar, with its clock.
const STATUS_BAR_SHARE: f32 = 0.05;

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
        Self::sample(picture, width as usize, height as usize)
    }

    fn sample(picture: &Picture, width: usize, height: usize) -> Self {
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
        self.cells(earlier, |level| usize::from(level > MOTION_LEVEL), 0)
    }

    /// The cells whose samples' `weight`s, each of its largest channel difference, exceed `limit`.
    fn cells(&self, other: &Self, weight: impl Fn(u8) -> usize, limit: usize) -> Cells {
        let columns = self.width.div_ceil(CELL);
        let mut sums = vec![0; columns * self.height.div_ceil(CELL)];
        if (self.width, self.height) != (other.width, other.height) {
            sums.fill(usize::MAX);
        } else {
            let rows = self
                .samples
                .chunks(self.width)
                .zip(other.samples.chunks(self.width));
            for (y, (row, other)) in rows.enumerate().filter(|(_, (row, other))| row != other) {
                for (x, (a, b)) in row.iter().zip(other).enumerate() {
                    let level = a[0]
                        .abs_diff(b[0])
                        .max(a[1].abs_diff(b[1]))
                        .max(a[2].abs_diff(b[2]));
                    sums[y / CELL * columns + x / CELL] += weight(level);
                }
            }
        }
        Cells {
            columns,
            marked: sums.into_iter().map(|sum| sum > limit).collect(),
        }
    }
}

/// Whether `seen` shows the same as `expected` everywhere below the status bar, at any resolution.
pub(super) fn looks_like(seen: &Picture, expected: &Picture) -> bool {
    let (width, height) = grid_size(expected);
    let [seen, expected] = [seen, expected].map(|picture| {
        let small = image::imageops::resize(picture, width, height, image::imageops::Triangle);
        Glance::sample(&small, width as usize, height as usize)
    });
    let unlike = seen.cells(&expected, usize::from, UNLIKE_LEVEL * CELL * CELL);
    let bar_rows = (height as f32 * STATUS_BAR_SHARE / CELL as f32).ceil() as usize;
    !unlike.marked[bar_rows * unlike.columns..].contains(&true)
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
        self.marked.iter().filter(|marked| **marked).count() as f32
            / self.marked.len().max(1) as f32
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
            let beside = x.saturating_sub(1)..=(x + 1).min(self.columns - 1);
            (y.saturating_sub(1)..=y + 1)
                .any(|y| beside.clone().any(|x| self.has(y * self.columns + x)))
        })
    }
}
