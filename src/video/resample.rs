//! Scales one plane, redoing only the part whose source changed.

use std::ops::Range;

use multiversion::multiversion;

use crate::picture::Plane;

/// Rows of a plane as a decoder leaves them.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub data: &'a [u8],
    pub stride: usize,
}

impl<'a> From<&'a Plane> for Rows<'a> {
    fn from(plane: &'a Plane) -> Self {
        Self {
            data: &plane.data,
            stride: plane.width,
        }
    }
}

/// For each output pixel along one axis, its first source pixel and the weights from there on.
struct Filter {
    first: Vec<usize>,
    /// `taps` weights a pixel, which add up to 256.
    weights: Vec<u16>,
    taps: usize,
}

impl Filter {
    /// Averages areas when shrinking, and interpolates when enlarging.
    fn new(from: usize, to: usize) -> Self {
        let step = from as f64 / to as f64;
        let reach = step.max(1.0);
        let span = |index: usize| {
            let start = ((index as f64 + 0.5) * step - reach / 2.0).clamp(0.0, from as f64 - reach);
            (start, start + reach)
        };
        let pixels = |(start, end): (f64, f64)| (end - 1e-6).ceil() as usize - start as usize;
        let taps = (0..to).map(span).map(pixels).max().unwrap_or(1);
        let mut filter = Self {
            first: Vec::new(),
            weights: Vec::new(),
            taps,
        };
        for (start, end) in (0..to).map(span) {
            let first = (start as usize).min(from - taps);
            let until = |edge: usize| {
                (((edge as f64).clamp(start, end) - start) / reach * 256.0).round() as u16
            };
            filter.first.push(first);
            filter
                .weights
                .extend((first..first + taps).map(|at| until(at + 1) - until(at)));
        }
        filter
    }

    /// The output pixels that read any of `source`.
    fn touched_by(&self, source: &Range<usize>) -> Range<usize> {
        self.first
            .partition_point(|first| first + self.taps <= source.start)
            ..self.first.partition_point(|first| *first < source.end)
    }
}

/// Scales planes of one size to another.
pub struct Resampler {
    across: Filter,
    down: Filter,
    /// Source level → output level.
    levels: [u8; 256],
    /// One output row before it is scaled across.
    mixed: Vec<u16>,
}

impl Resampler {
    pub fn new(from: [usize; 2], to: &Plane, levels: [u8; 256]) -> Self {
        Self {
            across: Filter::new(from[0], to.width),
            down: Filter::new(from[1], to.height),
            levels,
            mixed: vec![0; from[0]],
        }
    }

    /// Redoes the pixels of `out` that read a changed part of `source`.
    /// `changed` gives the changed columns of a range of rows.
    pub fn update(
        &mut self,
        source: Rows<'_>,
        changed: impl Fn(Range<usize>) -> Range<usize>,
        out: &mut Plane,
    ) {
        let (across, down) = (&self.across, &self.down);
        for (y, (&top, weights)) in down
            .first
            .iter()
            .zip(down.weights.chunks(down.taps))
            .enumerate()
        {
            let dirty = changed(top..top + down.taps);
            let columns = across.touched_by(&dirty);
            if dirty.is_empty() || columns.is_empty() {
                continue;
            }
            let read = across.first[columns.start]..across.first[columns.end - 1] + across.taps;
            let rows = &source.data[top * source.stride + read.start..];
            mix_rows(rows, source.stride, weights, &mut self.mixed[read]);
            let weights = &across.weights[columns.start * across.taps..];
            let (first, row) = (&across.first[columns.clone()], &mut out.row_mut(y)[columns]);
            let mut mix = |taps| mix_columns(&self.mixed, first, weights, taps, &self.levels, row);
            // Constant counts let the compiler unroll the usual cases.
            match across.taps {
                1 => mix(1),
                2 => mix(2),
                3 => mix(3),
                4 => mix(4),
                5 => mix(5),
                taps => mix(taps),
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mix_rows(rows: &[u8], stride: usize, weights: &[u16], out: &mut [u16]) {
    out.fill(0);
    for (index, &weight) in weights
        .iter()
        .enumerate()
        .filter(|(_, weight)| **weight > 0)
    {
        for (sum, &pixel) in out.iter_mut().zip(&rows[index * stride..]) {
            *sum += u16::from(pixel) * weight;
        }
    }
}

#[inline(always)]
fn mix_columns(
    mixed: &[u16],
    first: &[usize],
    weights: &[u16],
    taps: usize,
    levels: &[u8; 256],
    out: &mut [u8],
) {
    for ((pixel, &first), weights) in out.iter_mut().zip(first).zip(weights.chunks_exact(taps)) {
        let products = mixed[first..first + taps].iter().zip(weights);
        let sum: u32 = products
            .map(|(&value, &weight)| u32::from(value) * u32::from(weight))
            .sum();
        *pixel = levels[usize::from(((sum + (1 << 15)) >> 16) as u8)];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaled(source: &Plane, out: &mut Plane, changed: impl Fn(Range<usize>) -> Range<usize>) {
        let levels = std::array::from_fn(|level| level as u8);
        Resampler::new([source.width, source.height], out, levels).update(
            source.into(),
            changed,
            out,
        );
    }

    #[test]
    fn updating_a_part_equals_scaling_the_whole() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut source = Plane::filled(rng.usize(8..200), rng.usize(8..200), 77);
            let mut partly = Plane::filled(rng.usize(4..90), rng.usize(4..90), 0);
            scaled(&source, &mut partly, |_| 0..source.width);
            assert!(partly.data.iter().all(|&pixel| pixel == 77));

            let (x, y) = (rng.usize(..source.width), rng.usize(..source.height));
            source.row_mut(y)[x] = 255;
            let mut wholly = partly.clone();
            scaled(&source, &mut wholly, |_| 0..source.width);
            scaled(&source, &mut partly, |rows| {
                if rows.contains(&y) { x..x + 1 } else { 0..0 }
            });
            assert_eq!(partly, wholly);
        }
    }
}
