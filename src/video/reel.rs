//! Chosen frames, kept in a nameless temporary file so that they need not be decoded again.
//!
//! A frame is cut into tiles, and only those that changed are written.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::time::Duration;

use ffmpeg_next::format::Pixel;
use ffmpeg_next::{color, frame};
use multiversion::multiversion;

use super::Frame;
use crate::geometry::Rotation;

/// Bytes across a tile, and its rows.
const ACROSS: usize = 64;
const DOWN: usize = 32;
const TILE: usize = ACROSS * DOWN;
/// The file stops growing here, after some 600 new screens of 1080×2400. The index is then 8 MiB.
const MOST_TILES: u32 = (2 << 30) / TILE as u32;

/// All that frames must share to be kept together.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Shape {
    format: Pixel,
    size: [u32; 2],
    space: color::Space,
    range: color::Range,
    turn: Rotation,
}

impl Shape {
    fn of(Frame { pixels, turn, .. }: &Frame) -> Self {
        Self {
            format: pixels.format(),
            size: [pixels.width(), pixels.height()],
            space: pixels.color_space(),
            range: pixels.color_range(),
            turn: *turn,
        }
    }

    fn blank(self) -> frame::Video {
        let mut pixels = frame::Video::new(self.format, self.size[0], self.size[1]);
        pixels.set_color_space(self.space);
        pixels.set_color_range(self.range);
        pixels
    }
}

/// A tile's plane, the offset of its first byte there, its bytes across and its rows.
struct Tile {
    plane: usize,
    start: usize,
    across: usize,
    down: usize,
}

fn tiles(pixels: &frame::Video) -> Vec<Tile> {
    let bytes = if pixels.format() == Pixel::BGRA { 4 } else { 1 };
    let of_plane = |plane| {
        let width = pixels.plane_width(plane) as usize * bytes;
        let (height, stride) = (pixels.plane_height(plane) as usize, pixels.stride(plane));
        (0..height).step_by(DOWN).flat_map(move |y| {
            (0..width).step_by(ACROSS).map(move |x| Tile {
                plane,
                start: y * stride + x,
                across: ACROSS.min(width - x),
                down: DOWN.min(height - y),
            })
        })
    };
    (0..pixels.planes()).flat_map(of_plane).collect()
}

/// The kept frames of one video.
pub struct Reel {
    file: File,
    shape: Shape,
    /// When each kept frame first shows, in order.
    times: Vec<Duration>,
    /// For each tile, the kept frames that change it, each with the tile's place in the file.
    versions: Vec<Vec<[u32; 2]>>,
}

impl std::fmt::Debug for Reel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Reel of {} frames", self.times.len())
    }
}

impl Reel {
    /// Whether a frame was kept for `time`.
    pub fn holds(&self, time: Duration) -> bool {
        self.times.binary_search(&time).is_ok()
    }

    /// The frame that was kept for `time`, if one was and it can be read.
    pub fn frame(&self, time: Duration) -> Option<Frame> {
        let index = self.times.binary_search(&time).ok()? as u32;
        let (mut pixels, mut bytes) = (self.shape.blank(), [0; TILE]);
        for (tile, versions) in tiles(&pixels).iter().zip(&self.versions) {
            let [_, place] = versions[versions.partition_point(|[since, _]| *since <= index) - 1];
            let offset = u64::from(place) * TILE as u64;
            self.file.read_exact_at(&mut bytes, offset).ok()?;
            let stride = pixels.stride(tile.plane);
            let rows = pixels.data_mut(tile.plane)[tile.start..].chunks_mut(stride);
            for (to, from) in rows.zip(bytes.chunks(ACROSS)).take(tile.down) {
                to[..tile.across].copy_from_slice(&from[..tile.across]);
            }
        }
        Some(Frame {
            at: time,
            pixels,
            turn: self.shape.turn,
        })
    }
}

/// Makes a [`Reel`]. A full disk or a change of size only means that fewer frames are kept.
#[derive(Default)]
pub struct Spooler {
    reel: Option<Reel>,
    /// The latest version of each tile.
    latest: Vec<[u8; TILE]>,
    written: u32,
    stopped: bool,
}

impl Spooler {
    /// Keeps `frame`, which is YUV 4:2:0 or BGRA, for `time`. Its bytes may be off by `tolerance`.
    pub(crate) fn keep(&mut self, time: Duration, frame: &Frame, tolerance: u8) {
        if !self.stopped {
            self.stopped = self.write(time, frame, tolerance).is_err() || self.written > MOST_TILES;
        }
    }

    /// What was kept.
    pub fn finish(self) -> Option<Reel> {
        self.reel
    }

    fn write(&mut self, time: Duration, frame: &Frame, tolerance: u8) -> io::Result<()> {
        let (shape, tiles) = (Shape::of(frame), tiles(&frame.pixels));
        let reel = match &mut self.reel {
            Some(reel) => reel,
            none => none.insert(Reel {
                file: tempfile::tempfile()?,
                shape,
                times: Vec::new(),
                versions: vec![Vec::new(); tiles.len()],
            }),
        };
        if reel.shape != shape || reel.times.last() == Some(&time) {
            return Ok(());
        }
        self.latest.resize(tiles.len(), [0; TILE]);
        let mut out = io::BufWriter::with_capacity(64 * TILE, &reel.file);
        for ((tile, latest), versions) in tiles.iter().zip(&mut self.latest).zip(&mut reel.versions)
        {
            let data = &frame.pixels.data(tile.plane)[tile.start..];
            let stride = frame.pixels.stride(tile.plane);
            if versions.is_empty() || differs(data, stride, tile, latest, tolerance) {
                let rows = data.chunks(stride).zip(latest.chunks_mut(ACROSS));
                for (from, to) in rows.take(tile.down) {
                    to[..tile.across].copy_from_slice(&from[..tile.across]);
                }
                out.write_all(latest)?;
                versions.push([reel.times.len() as u32, self.written]);
                self.written += 1;
            }
        }
        out.flush()?;
        reel.times.push(time);
        Ok(())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn differs(data: &[u8], stride: usize, tile: &Tile, old: &[u8; TILE], tolerance: u8) -> bool {
    let mut most = [0; ACROSS];
    for (y, old) in old.as_chunks::<ACROSS>().0[..tile.down].iter().enumerate() {
        let new = &data[y * stride..][..tile.across];
        let mut whole = *old;
        let new = new.try_into().unwrap_or_else(|_| {
            whole[..tile.across].copy_from_slice(new);
            whole
        });
        for x in 0..ACROSS {
            most[x] = old[x].abs_diff(new[x]).max(most[x]);
        }
    }
    most.into_iter().fold(0, u8::max) > tolerance
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_of_any_size_come_back_in_any_order() {
        let mut rng = fastrand::Rng::with_seed(3);
        for format in [Pixel::YUV420P, Pixel::BGRA].repeat(4) {
            let mut pixels = frame::Video::new(format, rng.u32(64..200), rng.u32(64..200));
            (0..pixels.planes()).for_each(|plane| rng.fill(pixels.data_mut(plane)));
            let (mut spooler, mut kept) = (Spooler::default(), Vec::new());
            for at in (0..6).map(Duration::from_secs) {
                let data = pixels.data_mut(0);
                (0..3).for_each(|_| data[rng.usize(..data.len())] ^= 0x80);
                let (pixels, turn) = (pixels.clone(), Rotation::R0);
                kept.push(Frame { at, pixels, turn });
                spooler.keep(at, &kept[kept.len() - 1], 0);
            }
            let reel = spooler.finish().unwrap();
            let visible = |pixels: &frame::Video| -> Vec<u8> {
                let rows = |tile: Tile| {
                    let data = &pixels.data(tile.plane)[tile.start..];
                    let rows = data.chunks(pixels.stride(tile.plane)).take(tile.down);
                    rows.flat_map(move |row| &row[..tile.across])
                };
                tiles(pixels).into_iter().flat_map(rows).copied().collect()
            };
            rng.shuffle(&mut kept);
            for frame in kept {
                assert!(visible(&reel.frame(frame.at).unwrap().pixels) == visible(&frame.pixels));
            }
            assert!(reel.frame(Duration::from_millis(500)).is_none());
        }
    }
}
