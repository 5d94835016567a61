//! Frames → small upright full-range copies. The work is in proportion to what changed.

use std::ops::Range;

use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame;
use multiversion::multiversion;

use super::frame::is_full_range;
use super::resample::{Levels, Resampler, Rows};
use super::{Frame, Painter, VideoError};
use crate::picture::Yuv;

/// Rows that share one range of changed columns: a macroblock's height.
const BAND: usize = 16;
/// Bytes compared at a time when narrowing down a change.
const CHUNK: usize = 32;

/// Keeps a small copy of the latest frame up to date.
#[derive(Default)]
pub struct Shrinker {
    painter: Painter,
    /// The latest frame, as 8-bit YUV 4:2:0 or BGRA.
    latest: Option<Frame>,
    earlier: Option<Frame>,
    /// For each band, the columns that changed since the small copy was last made.
    changed: Vec<Range<usize>>,
    /// The latest frame as YUV, when it came as BGRA.
    staged: Option<Yuv>,
    small: Option<(Yuv, Resampler, Resampler)>,
}

impl Shrinker {
    /// Takes the next frame. Returns whether it differs from the one before.
    pub fn push(&mut self, frame: Frame) -> Result<bool, VideoError> {
        let size = [frame.pixels.width(), frame.pixels.height()];
        let pixels = match frame.pixels.format() {
            Pixel::YUV420P | Pixel::YUVJ420P | Pixel::BGRA => frame.pixels,
            _ => self.painter.convert(&frame.pixels, Pixel::YUV420P, size)?,
        };
        let kind = |f: &frame::Video| (f.width(), f.height(), f.format(), is_full_range(f));
        let [width, height] = size.map(|side| side as usize);
        match self
            .latest
            .as_ref()
            .map(|latest| &latest.pixels)
            .filter(|latest| kind(latest) == kind(&pixels))
        {
            Some(latest) => find_changes(latest, &pixels, &mut self.changed),
            None => {
                self.changed = vec![0..width; height.div_ceil(BAND)];
                self.staged = (pixels.format() == Pixel::BGRA).then(|| Yuv::black(width, height));
                self.small = None;
            }
        }
        if let Some(staged) = &mut self.staged {
            for y in (0..height).step_by(2) {
                stage_two_rows(&pixels, y, self.changed[y / BAND].clone(), staged);
            }
        }
        self.earlier = self.latest.replace(Frame { pixels, ..frame });
        Ok(self.changed.iter().any(|columns| !columns.is_empty()))
    }

    /// The frame before the latest, and the latest.
    pub fn frames(&self) -> [Option<&Frame>; 2] {
        [self.earlier.as_ref(), self.latest.as_ref()]
    }

    /// The latest frame at `width` × `height` as a player shows it; black before the first.
    pub fn shrunk(&mut self, width: usize, height: usize) -> Yuv {
        let Some(Frame { pixels, turn, .. }) = &self.latest else {
            return Yuv::black(width, height);
        };
        let (width, height) = if turn.is_sideways() {
            (height, width)
        } else {
            (width, height)
        };
        let from = [pixels.width() as usize, pixels.height() as usize];
        self.small
            .take_if(|(small, ..)| (small.luma.width, small.luma.height) != (width, height));
        let (small, luma, chroma) = self.small.get_or_insert_with(|| {
            self.changed.fill(0..from[0]);
            let small = Yuv::black(width, height);
            let levels = |from: f32, to: f32, span: f32| match is_full_range(pixels) {
                true => Levels::SAME,
                false => Levels {
                    from,
                    gain: 255.0 / span,
                    to,
                },
            };
            let luma = Resampler::new(from, &small.luma, levels(16.0, 0.0, 219.0));
            let half = from.map(|side| side.div_ceil(2));
            let chroma = Resampler::new(half, &small.chroma[0], levels(128.0, 128.0, 224.0));
            (small, luma, chroma)
        });
        let planes: [Rows<'_>; 3] = match &self.staged {
            Some(Yuv {
                luma,
                chroma: [u, v],
            }) => [luma, u, v].map(Rows::from),
            None => [0, 1, 2].map(|plane| Rows {
                data: pixels.data(plane),
                stride: pixels.stride(plane),
            }),
        };
        let changed = |rows: Range<usize>| {
            let bands = rows.start / BAND..rows.end.div_ceil(BAND).min(self.changed.len());
            self.changed[bands].iter().cloned().fold(0..0, cover)
        };
        luma.update(planes[0], changed, &mut small.luma);
        for (plane, out) in planes[1..].iter().zip(&mut small.chroma) {
            let halved = |rows: Range<usize>| {
                let columns = changed(2 * rows.start..2 * rows.end);
                columns.start / 2..columns.end.div_ceil(2)
            };
            chroma.update(*plane, halved, out);
        }
        self.changed.fill(0..0);
        small.turned(*turn)
    }
}

/// The smallest range that holds both.
fn cover(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

/// Widens each band's columns to hold every pixel of the first plane that differs.
fn find_changes(old: &frame::Video, new: &frame::Video, changed: &mut [Range<usize>]) {
    let bytes = if new.format() == Pixel::BGRA { 4 } else { 1 };
    let length = new.width() as usize * bytes;
    let rows = old
        .data(0)
        .chunks(old.stride(0))
        .zip(new.data(0).chunks(new.stride(0)));
    for (y, (old, new)) in rows.enumerate() {
        let known = &mut changed[y / BAND];
        let (old, new) = (&old[..length], &new[..length]);
        let differs = |part: Range<usize>| old[part.clone()] != new[part];
        if !differs(0..known.start * bytes) && !differs(known.end * bytes..length) {
            continue;
        }
        let mut chunks = old
            .chunks(CHUNK)
            .zip(new.chunks(CHUNK))
            .enumerate()
            .filter(|(_, (a, b))| a != b);
        if let Some((first, _)) = chunks.next() {
            let last = chunks.next_back().map_or(first, |(index, _)| index);
            let columns = first * CHUNK / bytes..((last + 1) * CHUNK).min(length) / bytes;
            *known = cover(known.clone(), columns);
        }
    }
}

/// Converts `columns` of rows `y` and `y + 1` from BGRA. `y` and the first column are even.
#[multiversion(targets("x86_64+avx2"))]
fn stage_two_rows(pixels: &frame::Video, y: usize, columns: Range<usize>, out: &mut Yuv) {
    let ys = [y, (y + 1).min(out.luma.height - 1)];
    let rows =
        ys.map(|y| &pixels.data(0)[y * pixels.stride(0)..][4 * columns.start..4 * columns.end]);
    for (y, row) in ys.into_iter().zip(rows) {
        for (luma, pixel) in out.luma.row_mut(y)[columns.clone()]
            .iter_mut()
            .zip(row.as_chunks().0)
        {
            let pixel = u32::from_le_bytes(*pixel);
            let [b, g, r] = [pixel & 255, (pixel >> 8) & 255, (pixel >> 16) & 255];
            *luma = ((29 * b + 150 * g + 77 * r + 128) >> 8) as u8;
        }
    }
    let [u, v] = out
        .chroma
        .each_mut()
        .map(|plane| &mut plane.row_mut(y / 2)[columns.start / 2..]);
    let squares = rows[0].as_chunks().0.iter().zip(rows[1].as_chunks().0);
    for ((u, v), (upper, lower)) in u.iter_mut().zip(v).zip(squares) {
        let (upper, lower) = (u64::from_le_bytes(*upper), u64::from_le_bytes(*lower));
        let four = [
            upper as u32,
            (upper >> 32) as u32,
            lower as u32,
            (lower >> 32) as u32,
        ];
        let blue_red: u32 = four.iter().map(|pixel| pixel & 0x00ff_00ff).sum();
        let green: u32 = four.iter().map(|pixel| (pixel >> 8) & 255).sum();
        let [b, g, r] = [
            (blue_red & 0xffff) as i32,
            green as i32,
            (blue_red >> 16) as i32,
        ];
        *u = (128 + ((127 * b - 84 * g - 43 * r + 512) >> 10)) as u8;
        *v = (128 + ((127 * r - 106 * g - 21 * b + 512) >> 10)) as u8;
    }
}
