//! A key frame and a gesture → a small picture with the gesture drawn on it.

use image::Rgb;
use image::imageops::thumbnail;

use crate::geometry::{ScreenPoint, VideoPoint};
use crate::page::touch_lines;
use crate::picture::Picture;

/// The shorter side of a picture: twice what a document shows, for dense displays.
const SHORT_SIDE: u32 = 440;

/// Red on a white edge stands out on any screen. Each comes with how much wider it is drawn.
const INKS: [([u8; 3], f32); 2] = [([255; 3], 2.5), ([225, 29, 72], 0.0)];

const PEN_RADIUS: f32 = 2.5;

/// A ring where each finger lands, and an arrow along its way.
pub(super) fn sketch(frame: &Picture, fingers: &[Vec<ScreenPoint>]) -> Picture {
    let scale = SHORT_SIDE as f32 / frame.width().min(frame.height()) as f32;
    let scaled = |side: u32| (side as f32 * scale.min(1.0)).round() as u32;
    let mut picture = thumbnail(frame, scaled(frame.width()), scaled(frame.height()));
    let lines = touch_lines(fingers, [picture.width(), picture.height()]);
    for (colour, wider) in INKS {
        for leg in lines.iter().flat_map(|line| line.windows(2)) {
            let dabs = leg[0].distance(leg[1]).ceil().max(1.0);
            for dab in 0..=dabs as u32 {
                let centre = leg[0].towards(leg[1], dab as f32 / dabs);
                disc(&mut picture, centre, PEN_RADIUS + wider, colour);
            }
        }
    }
    picture
}

fn disc(picture: &mut Picture, centre: VideoPoint, radius: f32, colour: [u8; 3]) {
    let span = |middle: f32| (middle - radius - 1.0) as u32..=(middle + radius + 1.0) as u32;
    for (x, y) in span(centre.y).flat_map(|y| span(centre.x).map(move |x| (x, y))) {
        let away = (x as f32 + 0.5 - centre.x).hypot(y as f32 + 0.5 - centre.y);
        let cover = (radius + 0.5 - away).clamp(0.0, 1.0);
        if let Some(Rgb(pixel)) = picture.get_pixel_mut_checked(x, y) {
            for (old, new) in pixel.iter_mut().zip(colour) {
                *old = (f32::from(*old) + (f32::from(new) - f32::from(*old)) * cover) as u8;
            }
        }
    }
}
