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

/// The weights of one output pixel add up to this, so that a mixed value fits in 16 signed bits.
const WHOLE: f64 = 128.0;
/// Taps across come in groups that one vector instruction multiplies.
const GROUP: usize = 4;

/// For each output pixel along one axis, its first source pixel and the weights from there on.
struct Filter {
    first: Vec<u32>,
    /// `taps` weights a pixel.
    weights: Vec<i16>,
    taps: usize,
}

impl Filter {
    /// Averages areas when shrinking, and interpolates when enlarging.
    /// The taps are padded to a multiple of `group` with zeros, which may lie beyond the source.
    fn new(from: usize, to: usize, group: usize) -> Self {
        let step = from as f64 / to as f64;
        let reach = step.max(1.0);
        let span = |index: usize| {
            let start = ((index as f64 + 0.5) * step - reach / 2.0).clamp(0.0, from as f64 - reach);
            (start, start + reach)
        };
        let pixels = |(start, end): (f64, f64)| (end - 1e-6).ceil() as usize - start as usize;
        let used = (0..to).map(span).map(pixels).max().unwrap_or(1);
        let mut filter = Self {
            first: Vec::new(),
            weights: Vec::new(),
            taps: used.next_multiple_of(group),
        };
        for (start, end) in (0..to).map(span) {
            let first = (start as usize).min(from - used);
            let until = |edge: usize| {
                (((edge as f64).clamp(start, end) - start) / reach * WHOLE).round() as i16
            };
            filter.first.push(first as u32);
            filter
                .weights
                .extend((first..first + filter.taps).map(|at| until(at + 1) - until(at)));
        }
        filter
    }

    /// The output pixels that read any of `source`.
    fn touched_by(&self, source: &Range<usize>) -> Range<usize> {
        self.first
            .partition_point(|&first| first as usize + self.taps <= source.start)
            ..self
                .first
                .partition_point(|&first| (first as usize) < source.end)
    }
}

/// How levels change on the way: `(level − from) × gain + to`.
#[derive(Clone, Copy)]
pub struct Levels {
    pub from: f32,
    pub gain: f32,
    pub to: f32,
}

impl Levels {
    pub const SAME: Self = Self {
        from: 0.0,
        gain: 1.0,
        to: 0.0,
    };
}

/// Scales planes of one size to another.
pub struct Resampler {
    width: usize,
    across: Filter,
    down: Filter,
    levels: Levels,
    /// One output row before it is scaled across, and after.
    mixed: Vec<i16>,
    sums: Vec<i32>,
}

impl Resampler {
    pub fn new(from: [usize; 2], to: &Plane, levels: Levels) -> Self {
        Self {
            width: from[0],
            across: Filter::new(from[0], to.width, GROUP),
            down: Filter::new(from[1], to.height, 1),
            levels,
            mixed: vec![0; from[0] + GROUP],
            sums: vec![0; to.width],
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
            let dirty = changed(top as usize..top as usize + down.taps);
            let columns = if dirty.is_empty() {
                0..0
            } else {
                across.touched_by(&dirty)
            };
            let first = &across.first[columns.clone()];
            let (Some(&left), Some(&last)) = (first.first(), first.last()) else {
                continue;
            };
            let read = left as usize..(last as usize + across.taps).min(self.width);
            let rows = &source.data[top as usize * source.stride + read.start..];
            mix_rows(rows, source.stride, weights, &mut self.mixed[read]);
            let weights = &across.weights[columns.start * across.taps..columns.end * across.taps];
            mix_columns(&self.mixed, first, weights, &mut self.sums[..first.len()]);
            store(&self.sums, self.levels, &mut out.row_mut(y)[columns]);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mix_rows(rows: &[u8], stride: usize, weights: &[i16], out: &mut [i16]) {
    for (sum, &pixel) in out.iter_mut().zip(rows) {
        *sum = i16::from(pixel) * weights[0];
    }
    for (index, &weight) in weights
        .iter()
        .enumerate()
        .skip(1)
        .filter(|(_, weight)| **weight > 0)
    {
        for (sum, &pixel) in out.iter_mut().zip(&rows[index * stride..]) {
            *sum += i16::from(pixel) * weight;
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mix_columns(mixed: &[i16], first: &[u32], weights: &[i16], out: &mut [i32]) {
    #[inline(always)]
    fn mix(mixed: &[i16], first: &[u32], weights: &[i16], taps: usize, out: &mut [i32]) {
        for ((out, &first), weights) in out.iter_mut().zip(first).zip(weights.chunks_exact(taps)) {
            *out = 0;
            for (&value, &weight) in mixed[first as usize..][..taps].iter().zip(weights) {
                *out += i32::from(value) * i32::from(weight);
            }
        }
    }
    // Constant counts turn the usual cases into one multiplication each.
    match weights.len() / first.len() {
        4 => mix(mixed, first, weights, 4, out),
        8 => mix(mixed, first, weights, 8, out),
        taps => mix(mixed, first, weights, taps, out),
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn store(sums: &[i32], levels: Levels, out: &mut [u8]) {
    let gain = (levels.gain * 256.0) as i32;
    let offset = ((levels.to + 0.5) * 256.0 - levels.from * gain as f32) as i32;
    for (pixel, sum) in out.iter_mut().zip(sums) {
        *pixel = ((((sum * gain) >> 14) + offset) >> 8).clamp(0, 255) as u8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaled(source: &Plane, out: &mut Plane, changed: impl Fn(Range<usize>) -> Range<usize>) {
        Resampler::new([source.width, source.height], out, Levels::SAME).update(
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
