//! Raw `screencap` output → a picture. Raw, because a phone takes longer to make a PNG than to
//! send the pixels.

use image::imageops::crop_imm;
use opencv::core::{Mat, Vec2b, Vec3b, Vec4b};
use opencv::imgproc::{COLOR_BGR5652RGB, COLOR_BGRA2RGB, COLOR_RGBA2RGB, cvt_color_def};

use super::connection::Connection;
use super::display::Viewport;
use crate::device::DeviceError;
use crate::picture::Picture;

/// The share of black pixels from which a screen may be a hidden one. The system bars still show.
const MOSTLY_BLACK: f32 = 0.5;

/// Every so many pixels are looked at for that. A prime, so that the columns vary.
const BLACK_SAMPLE_STEP: usize = 101;

/// The screen of `viewport`, which is one of `several` panels or the only one.
/// `None` when the device hands over nothing, as older ones do while a secure window shows.
pub(super) fn capture(
    connection: &mut Connection,
    viewport: &Viewport,
    several: bool,
) -> Result<Option<Picture>, DeviceError> {
    let panel = match viewport.panel_id {
        Some(id) if several => format!(" -d {id}"),
        _ => String::new(),
    };
    let bytes = connection
        .run(&format!("screencap{panel} 2>/dev/null"))?
        .bytes;
    if bytes.is_empty() || bytes.starts_with(&[0; 8]) {
        return Ok(None);
    }
    let picture = decode(&bytes).ok_or_else(|| {
        DeviceError::Unsupported(format!(
            "cannot read the device's screen capture of {} bytes; please report what `reenact doctor --device` prints",
            bytes.len()
        ))
    })?;
    let [left, top, width, height] = viewport.shown;
    let has_bars = [width, height] != viewport.panel;
    Ok(Some(
        if has_bars && <[u32; 2]>::from(picture.dimensions()) == viewport.panel {
            crop_imm(&picture, left, top, width, height).to_image()
        } else {
            picture
        },
    ))
}

/// Width, height, format and, from Android 8.1, colour space; then rows without padding.
pub(super) fn decode(bytes: &[u8]) -> Option<Picture> {
    let (&[width, height, format, ..], _) = bytes.as_chunks::<4>() else {
        return None;
    };
    let [width, height, format] = [width, height, format].map(u32::from_le_bytes);
    let count = (width as usize).checked_mul(height as usize)?;
    let pixels = |bytes_each: usize| {
        let header = bytes.len().checked_sub(count.checked_mul(bytes_each)?)?;
        matches!(header, 12 | 16).then(|| &bytes[header..])
    };
    let (rows, columns) = (height.try_into().ok()?, width.try_into().ok()?);
    let four = || Mat::new_rows_cols_with_bytes::<Vec4b>(rows, columns, pixels(4)?).ok();
    let (source, conversion) = match format {
        1 | 2 => (four()?, COLOR_RGBA2RGB),
        3 => return Picture::from_raw(width, height, pixels(3)?.to_vec()),
        4 => (
            Mat::new_rows_cols_with_bytes::<Vec2b>(rows, columns, pixels(2)?).ok()?,
            COLOR_BGR5652RGB,
        ),
        5 => (four()?, COLOR_BGRA2RGB),
        _ => return None,
    };
    let mut picture = Picture::new(width, height);
    let mut target =
        Mat::new_rows_cols_with_bytes_mut::<Vec3b>(rows, columns, &mut picture).ok()?;
    cvt_color_def(&source, &mut target, conversion).ok()?;
    drop(target);
    Some(picture)
}

pub(super) fn is_mostly_black(picture: &Picture) -> bool {
    let samples = picture.as_chunks::<3>().0.iter().step_by(BLACK_SAMPLE_STEP);
    let count = samples.len();
    samples.filter(|pixel| **pixel == [0; 3]).count() as f32 >= MOSTLY_BLACK * count as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_format_under_both_headers() {
        let red_then_blue: [(u8, &[u8]); 5] = [
            (1, &[248, 0, 0, 255, 0, 0, 248, 255]),
            (2, &[248, 0, 0, 0, 0, 0, 248, 0]),
            (3, &[248, 0, 0, 0, 0, 248]),
            (4, &[0x00, 0xf8, 0x1f, 0x00]),
            (5, &[0, 0, 248, 255, 248, 0, 0, 255]),
        ];
        for (format, pixels) in red_then_blue {
            for colour_space in [&[][..], &[1, 0, 0, 0]] {
                let header = [2, 0, 0, 0, 1, 0, 0, 0, format, 0, 0, 0];
                let bytes = [&header[..], colour_space, pixels].concat();
                let picture = decode(&bytes).unwrap();
                assert_eq!(
                    picture.into_raw(),
                    [248, 0, 0, 0, 0, 248],
                    "format {format}"
                );
                assert_eq!(decode(&bytes[..bytes.len() - 1]), None);
            }
        }
    }
}
