//! How far the content of a picture has slid since another.

use multiversion::multiversion;

use crate::picture::{Area, Plane};

/// The area is summed in this many lanes along the direction of the slide.
const LANES: usize = 8;
/// A slide must leave at most this share of the difference between the pictures.
const LEFT_OVER: f32 = 0.45;
/// The least side, in pixels, of an area that can be said to slide.
const LEAST_SIDE: usize = 40;

/// The slide, right and down, that turns `area` of `old` into that of `new`. It is along one axis.
pub fn slide(old: &Plane, new: &Plane, area: Area) -> Option<[f32; 2]> {
    if area.width().min(area.height()) < LEAST_SIDE {
        return None;
    }
    let ([old_columns, old_rows], [columns, rows]) = (profiles(old, area), profiles(new, area));
    let across = best_shift(&old_columns, &columns).map(|(left, shift)| (left, [shift, 0.0]));
    let down = best_shift(&old_rows, &rows).map(|(left, shift)| (left, [0.0, shift]));
    across
        .into_iter()
        .chain(down)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, shift)| shift)
}

/// The mean of each lane for every column, and for every row.
#[multiversion(targets("x86_64+avx2"))]
fn profiles(plane: &Plane, area: Area) -> [Vec<u8>; 2] {
    let (lane_width, lane_height) = (area.width() / LANES, area.height() / LANES);
    let (mut columns, mut rows) = (
        vec![0; area.width() * LANES],
        Vec::with_capacity(area.height() * LANES),
    );
    let mut sums = vec![0_u32; area.width()];
    for y in 0..lane_height * LANES {
        let row = &plane.row(area.top + y)[area.left..area.right];
        let mean = |lane: &[u8]| {
            (lane.iter().map(|&pixel| u32::from(pixel)).sum::<u32>() / lane_width as u32) as u8
        };
        rows.extend(row.chunks_exact(lane_width).take(LANES).map(mean));
        sums.iter_mut()
            .zip(row)
            .for_each(|(sum, &pixel)| *sum += u32::from(pixel));
        if (y + 1) % lane_height == 0 {
            for (column, sum) in columns.as_chunks_mut::<LANES>().0.iter_mut().zip(&mut sums) {
                column[y / lane_height] = (std::mem::take(sum) / lane_height as u32) as u8;
            }
        }
    }
    [columns, rows]
}

/// The share of the difference that the best shift leaves, and that shift.
fn best_shift(old: &[u8], new: &[u8]) -> Option<(f32, f32)> {
    let length = (new.len() / LANES) as isize;
    let unshifted = difference(old, new, u32::MAX) as f32 / length as f32;
    let (mut least, mut best) = (LEFT_OVER * unshifted, None);
    for shift in (1..=length / 2).flat_map(|by| [by, -by]) {
        // Lists repeat, so of shifts that fit alike the smaller is likelier.
        let weight = (1.0 + shift.abs() as f32 / length as f32) / (length - shift.abs()) as f32;
        let skip = |steps: isize| steps.max(0) as usize * LANES;
        let cost = weight
            * difference(
                &old[skip(-shift)..],
                &new[skip(shift)..],
                (least / weight) as u32,
            ) as f32;
        if cost < least {
            (least, best) = (cost, Some((cost / unshifted, shift as f32)));
        }
    }
    best
}

/// The sum of absolute differences, in whole vectors. It stops once that is over `enough`.
#[multiversion(targets("x86_64+avx2"))]
fn difference(a: &[u8], b: &[u8], enough: u32) -> u32 {
    let mut total = 0;
    for (a, b) in a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0) {
        let mut sum = 0_u16;
        for lane in 0..32 {
            sum += u16::from(a[lane].abs_diff(b[lane]));
        }
        total += u32::from(sum);
        if total > enough {
            break;
        }
    }
    total
}
