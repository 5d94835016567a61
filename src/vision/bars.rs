//! Finds a phone's screen that a recorder or an editor has centred between black bars.

use std::ops::RangeInclusive;

use crate::picture::{Area, Plane};

/// Long side over short side, from a tablet to the tallest phones.
pub const SCREEN_ASPECTS: RangeInclusive<f32> = 1.3..=2.5;
/// Pixels up to this level are bar. Compression leaves bars a little above zero.
const BLACK: u8 = 14;
/// The share of a side by which the lit part may fall short of the picture and still span it.
const SPAN_SLACK: f32 = 0.06;

/// The smallest centred area outside which all is black; `None` when everything is.
pub fn lit_area(luma: &Plane) -> Option<Area> {
    let (width, height) = (luma.width, luma.height);
    let lit = |pixels: &[u8]| pixels.iter().copied().fold(0, u8::max) > BLACK;
    let top = (0..height / 2).find(|&y| lit(luma.row(y)) || lit(luma.row(height - 1 - y)))?;
    let mut left = width / 2;
    for row in (top..height - top).map(|y| luma.row(y)) {
        while lit(&row[..left]) || lit(&row[width - left..]) {
            left -= 1;
        }
    }
    Some(Area {
        left,
        top,
        right: width - left,
        bottom: height - top,
    })
}

/// Whether `lit` is a whole screen that was fitted into the picture.
///
/// A wide area in a tall picture may as well be a photo or a film, so it counts only with the
/// picture's own shape turned sideways, which is what recorders make of a rotation.
pub fn is_fitted_screen(lit: Area, luma: &Plane) -> bool {
    let [width, height, full_width, full_height] =
        [lit.width(), lit.height(), luma.width, luma.height].map(|side| side as f32);
    let spans = |part: f32, whole: f32| part >= whole * (1.0 - SPAN_SLACK);
    if spans(width, full_width) {
        let turned_height = full_width * full_width / full_height;
        !spans(height, full_height) && (height / turned_height - 1.0).abs() < SPAN_SLACK
    } else {
        spans(height, full_height)
            && width < 0.8 * full_width
            && SCREEN_ASPECTS.contains(&(height / width))
    }
}
