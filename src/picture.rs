//! Image buffers.

use std::io;

use crate::geometry::Rotation;

/// A colour picture: a key frame or a capture of a target's screen.
pub type Picture = image::RgbImage;

/// The longest side of a picture that is read: twice a 4K screen's.
const MOST_SIDE: u32 = 8192;

/// Reads a PNG, JPEG or WebP file, whatever its name.
pub fn read(path: &std::path::Path) -> image::ImageResult<Picture> {
    decode(io::BufReader::new(std::fs::File::open(path)?))
}

/// The same from a file's bytes.
pub(crate) fn decode(file: impl io::BufRead + io::Seek) -> image::ImageResult<Picture> {
    let mut reader = image::ImageReader::new(file).with_guessed_format()?;
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MOST_SIDE), Some(MOST_SIDE));
    reader.limits(limits);
    Ok(reader.decode()?.into_rgb8())
}

/// `picture` as a WebP file, quickly made, in which small text stays legible.
pub(crate) fn to_webp(picture: &Picture) -> io::Result<webp::WebPMemory> {
    let mut config =
        webp::WebPConfig::new().map_err(|()| io::Error::other("libwebp has no defaults"))?;
    (config.quality, config.method) = (82.0, 0);
    let encoder = webp::Encoder::from_rgb(picture, picture.width(), picture.height());
    encoder
        .encode_advanced(&config)
        .map_err(|error| io::Error::other(format!("WebP: {error:?}")))
}

/// `picture` turned clockwise by `turn`.
pub fn turned(picture: Picture, turn: Rotation) -> Picture {
    match turn {
        Rotation::R0 => picture,
        Rotation::R90 => image::imageops::rotate90(&picture),
        Rotation::R180 => image::imageops::rotate180(&picture),
        Rotation::R270 => image::imageops::rotate270(&picture),
    }
}

/// One channel of a picture, row after row without padding.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plane {
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
    /// The pixels.
    pub data: Vec<u8>,
}

impl Plane {
    /// A plane of one value.
    pub fn filled(width: usize, height: usize, value: u8) -> Self {
        Self {
            width,
            height,
            data: vec![value; width * height],
        }
    }

    /// One row.
    #[inline]
    pub fn row(&self, y: usize) -> &[u8] {
        &self.data[y * self.width..][..self.width]
    }

    /// One row, to change.
    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.data[y * self.width..][..self.width]
    }

    /// The value at a place between pixels, where the top-left pixel covers 0 to 1.
    /// `None` within half a pixel of the edge and beyond it.
    #[inline]
    pub fn sample(&self, x: f32, y: f32) -> Option<f32> {
        let (x, y) = (x - 0.5, y - 0.5);
        let (column, row) = (x as usize, y as usize);
        if x < 0.0 || y < 0.0 || column + 1 >= self.width || row + 1 >= self.height {
            return None;
        }
        let pixels = &self.data[row * self.width + column..][..self.width + 2];
        let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
        let along = |at: usize| mix(pixels[at].into(), pixels[at + 1].into(), x - column as f32);
        Some(mix(along(0), along(self.width), y - row as f32))
    }

    /// This plane turned clockwise by `turn`.
    pub fn turned(&self, turn: Rotation) -> Self {
        let (width, height) = (self.width, self.height);
        match turn {
            Rotation::R0 => self.clone(),
            Rotation::R180 => Self {
                width,
                height,
                data: self.data.iter().rev().copied().collect(),
            },
            Rotation::R90 | Rotation::R270 => {
                let mut out = Self::filled(height, width, 0);
                for y in 0..width {
                    let x = if turn == Rotation::R90 {
                        y
                    } else {
                        width - 1 - y
                    };
                    let row = out.row_mut(y);
                    for (to, from) in row.iter_mut().zip(self.data[x..].iter().step_by(width)) {
                        *to = *from;
                    }
                    if turn == Rotation::R90 {
                        row.reverse();
                    }
                }
                out
            }
        }
    }
}

/// A full-range picture as luma, and chroma at half its resolution.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Yuv {
    /// Brightness.
    pub luma: Plane,
    /// Blue and red difference.
    pub chroma: [Plane; 2],
}

impl Yuv {
    /// A black picture.
    pub fn black(width: usize, height: usize) -> Self {
        let chroma = Plane::filled(width.div_ceil(2), height.div_ceil(2), 128);
        Self {
            luma: Plane::filled(width, height, 0),
            chroma: [chroma.clone(), chroma],
        }
    }

    /// This picture turned clockwise by `turn`.
    pub fn turned(&self, turn: Rotation) -> Self {
        Self {
            luma: self.luma.turned(turn),
            chroma: self.chroma.each_ref().map(|c| c.turned(turn)),
        }
    }
}

/// A rectangle of whole pixels or blocks; `right` and `bottom` lie just outside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Area {
    pub left: usize,
    pub top: usize,
    pub right: usize,
    pub bottom: usize,
}

impl Area {
    /// All of a plane.
    pub fn of(plane: &Plane) -> Self {
        Self {
            left: 0,
            top: 0,
            right: plane.width,
            bottom: plane.height,
        }
    }

    /// All of a picture.
    pub fn of_picture(picture: &Picture) -> Self {
        Self {
            left: 0,
            top: 0,
            right: picture.width() as usize,
            bottom: picture.height() as usize,
        }
    }

    /// The pixels that lie in both, if any.
    pub fn shared_with(self, other: Self) -> Option<Self> {
        let shared = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        (shared.left < shared.right && shared.top < shared.bottom).then_some(shared)
    }

    /// Size across.
    pub fn width(self) -> usize {
        self.right - self.left
    }

    /// Size down.
    pub fn height(self) -> usize {
        self.bottom - self.top
    }

    /// Width times height.
    pub fn size(self) -> usize {
        self.width() * self.height()
    }

    /// The smallest area that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// This area with a margin, as far as `plane` reaches.
    pub fn grown(self, margin: usize, plane: &Plane) -> Self {
        Self {
            left: self.left.saturating_sub(margin),
            top: self.top.saturating_sub(margin),
            right: (self.right + margin).min(plane.width),
            bottom: (self.bottom + margin).min(plane.height),
        }
    }

    /// This area in units `factor` times smaller.
    pub fn times(self, factor: usize) -> Self {
        Self {
            left: self.left * factor,
            top: self.top * factor,
            right: self.right * factor,
            bottom: self.bottom * factor,
        }
    }
}
