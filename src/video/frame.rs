//! One decoded frame, and its conversion to other pixel formats.

use std::time::Duration;

use ffmpeg_next::format::Pixel;
use ffmpeg_next::software::scaling;
use ffmpeg_next::{color, ffi, frame};

use super::VideoError;
use crate::geometry::Rotation;
use crate::picture::{Picture, turned};

/// Scaling and colouring apart are four times as quick as both at once, but blur colours, which
/// only a picture of this many pixels can afford.
const IN_TWO_STEPS: u32 = 800_000;

/// A frame in the decoder's own planes.
pub struct Frame {
    /// Time since the first frame.
    pub at: Duration,
    pub(super) pixels: frame::Video,
    /// How far clockwise a player turns it.
    pub(super) turn: Rotation,
}

impl Frame {
    /// Width and height as a player shows it.
    pub fn size(&self) -> [u32; 2] {
        self.swapped_if_sideways([self.pixels.width(), self.pixels.height()])
    }

    /// Turns a size as shown into a size as stored, or back.
    pub(super) fn swapped_if_sideways<T>(&self, [a, b]: [T; 2]) -> [T; 2] {
        if self.turn.is_sideways() {
            [b, a]
        } else {
            [a, b]
        }
    }
}

/// Converts frames between sizes and pixel formats, keeping its tables from one to the next.
#[derive(Default)]
pub struct Painter {
    /// One for each format that it gives: YUV, and RGB.
    scalers: [Option<scaling::Context>; 2],
}

// SAFETY: a scaling context is plain memory with no tie to the thread that made it.
unsafe impl Send for Painter {}

impl Painter {
    /// `frame` as a player shows it, scaled to `size`.
    pub fn picture(&mut self, frame: &Frame, size: [u32; 2]) -> Result<Picture, VideoError> {
        let [width, height] = frame.swapped_if_sideways(size);
        let source = &frame.pixels;
        let scales = source.format() == Pixel::YUV420P && source.width() != width;
        let rgb = if scales && width * height >= IN_TWO_STEPS {
            let mut scaled = self.convert(source, Pixel::YUV420P, [width, height])?;
            scaled.set_color_space(source.color_space());
            self.convert(&scaled, Pixel::RGB24, [width, height])?
        } else {
            self.convert(source, Pixel::RGB24, [width, height])?
        };
        let mut picture = Picture::new(width, height);
        let rows = picture.chunks_exact_mut(3 * width as usize);
        for (to, from) in rows.zip(rgb.data(0).chunks(rgb.stride(0))) {
            to.copy_from_slice(&from[..to.len()]);
        }
        Ok(turned(picture, frame.turn))
    }

    /// `source` in another format and size. YUV comes out in limited range.
    pub(super) fn convert(
        &mut self,
        source: &frame::Video,
        format: Pixel,
        [width, height]: [u32; 2],
    ) -> Result<frame::Video, VideoError> {
        let from = scaling::context::Definition {
            format: source.format(),
            width: source.width(),
            height: source.height(),
        };
        let to = scaling::context::Definition {
            format,
            width,
            height,
        };
        let kept = &mut self.scalers[usize::from(format == Pixel::RGB24)];
        let mut scaler = match kept.take() {
            Some(scaler) if (*scaler.input(), *scaler.output()) == (from, to) => scaler,
            _ => {
                let flags = scaling::Flags::BILINEAR;
                let mut scaler = scaling::Context::get(
                    from.format,
                    from.width,
                    from.height,
                    format,
                    width,
                    height,
                    flags,
                )?;
                let space = match source.color_space() {
                    color::Space::BT709 => ffi::SWS_CS_ITU709,
                    _ => ffi::SWS_CS_DEFAULT,
                };
                let full_range = is_full_range(source).into();
                // SAFETY: the scaler is alive, and FFmpeg's coefficient tables are static.
                unsafe {
                    let (table, one) = (ffi::sws_getCoefficients(space), 1 << 16);
                    ffi::sws_setColorspaceDetails(
                        scaler.as_mut_ptr(),
                        table,
                        full_range,
                        table,
                        0,
                        0,
                        one,
                        one,
                    );
                }
                scaler
            }
        };
        let mut out = frame::Video::empty();
        scaler.run(source, &mut out)?;
        *kept = Some(scaler);
        Ok(out)
    }
}

/// Whether black is 0 and white 255, rather than 16 and 235.
pub(super) fn is_full_range(pixels: &frame::Video) -> bool {
    pixels.color_range() == color::Range::JPEG
        || matches!(pixels.format(), Pixel::YUVJ420P | Pixel::BGRA)
}
