//! Takes the crosshair of Android's "Pointer location" out of a picture.

use std::ops::Range;

use crate::picture::Picture;

/// Pixels to each side that a hairline stains once it has been blurred and compressed.
const STAIN: usize = 5;
/// A hairline stands out from both its sides by this much in some colour, along this share of its length.
const STANDS_OUT: i32 = 7;
const LENGTH: f32 = 0.6;
/// It also shows within this many pixels of its ends, over the bars, where the seam of a grid does not.
const END: usize = 72;
/// Only every so many pixels along a line are probed.
const STRIDE: usize = 12;
/// The stain is the median over this many pixels each way: more than a letter, less than a panel.
const WINDOW: usize = 12;

/// The picture's columns or rows: how many, how long, and the bytes to the next line and the next pixel.
#[derive(Clone, Copy)]
struct Lines {
    count: usize,
    length: usize,
    to_line: usize,
    to_pixel: usize,
}

/// The columns and rows that a crosshair stained; empty when there was none.
#[derive(Default)]
pub struct Crosshair {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

/// Removes a hairline that runs the whole height, and the one that crosses it. What they cover shows again.
pub fn remove(picture: &mut Picture) -> Crosshair {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let columns = Lines {
        count: width,
        length: height,
        to_line: 3,
        to_pixel: 3 * width,
    };
    let rows = Lines {
        count: height,
        length: width,
        to_line: 3 * width,
        to_pixel: 3,
    };
    let Some((column, tint)) = columns
        .hairlines(picture)
        .max_by_key(|(_, tint)| agreement(*tint, *tint))
    else {
        return Crosshair::default();
    };
    let crossing = rows
        .hairlines(picture)
        .map(|(row, other)| (agreement(tint, other), row))
        .max();
    let crossing = crossing.filter(|(agrees, _)| *agrees > agreement(tint, tint) / 8);
    Crosshair {
        columns: columns.unstain(picture, column),
        rows: crossing.map_or(0..0, |(_, row)| rows.unstain(picture, row)),
    }
}

/// How strongly two tints lean the same way. Hue counts most, as dividers are grey.
fn agreement(a: [i32; 3], b: [i32; 3]) -> i32 {
    (a[2] - a[1]) * (b[2] - b[1]) + (a[0] - a[1]) * (b[0] - b[1]) + a[1] * b[1] / 16
}

impl Lines {
    fn at(self, line: usize, pixel: usize) -> usize {
        line * self.to_line + pixel * self.to_pixel
    }

    /// The lines that differ from those on both sides, each with its mean difference.
    fn hairlines(self, bytes: &[u8]) -> impl Iterator<Item = (usize, [i32; 3])> {
        (STAIN..self.count - STAIN).filter_map(move |line| {
            let (mut hits, mut at_ends, mut tint) = (0, 0, [0; 3]);
            for pixel in (0..self.length).step_by(STRIDE) {
                let ridge = [0, 1, 2].map(|colour| {
                    let [before, on, after] = [line - 4, line, line + 4]
                        .map(|line| i32::from(bytes[self.at(line, pixel) + colour]));
                    on - on.clamp(before.min(after), before.max(after))
                });
                if ridge.iter().any(|height| height.abs() > STANDS_OUT) {
                    hits += 1;
                    at_ends += usize::from(pixel.min(self.length - pixel) < END);
                    tint = [0, 1, 2].map(|colour| tint[colour] + ridge[colour]);
                }
            }
            ((hits * STRIDE as i32) as f32 > LENGTH * self.length as f32
                && at_ends > END / STRIDE / 2)
                .then(|| (line, tint.map(|sum| sum / hits)))
        })
    }

    fn unstain(self, bytes: &mut [u8], centre: usize) -> Range<usize> {
        let (first, last) = (centre - STAIN, centre + STAIN);
        for (line, colour) in
            (first + 1..last).flat_map(|line| [0, 1, 2].map(|colour| (line, colour)))
        {
            let level = |line: usize, pixel: usize| i32::from(bytes[self.at(line, pixel) + colour]);
            let behind = |pixel| {
                level(first, pixel)
                    + (level(last, pixel) - level(first, pixel)) * (line - first) as i32
                        / (2 * STAIN as i32)
            };
            let excess: Vec<_> = (0..self.length)
                .map(|pixel| (level(line, pixel), level(line, pixel) - behind(pixel)))
                .collect();
            let mut window = Vec::new();
            for (pixel, &(level, own)) in excess.iter().enumerate() {
                window.clear();
                window.extend(
                    excess[pixel.saturating_sub(WINDOW)..self.length.min(pixel + WINDOW)]
                        .iter()
                        .step_by(2)
                        .map(|pair| pair.1),
                );
                // Letters add to the stain, so the faint end of the window is nearer the truth than its middle.
                let faint = window.len() / 4;
                let stain = *window
                    .select_nth_unstable_by_key(faint, |excess| excess.abs())
                    .1;
                let stain = if (own - stain).abs() < 3 * STANDS_OUT {
                    own
                } else {
                    stain
                };
                bytes[self.at(line, pixel) + colour] = (level - stain).clamp(0, 255) as u8;
            }
        }
        first.saturating_sub(2)..self.count.min(last + 2)
    }
}
