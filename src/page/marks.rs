//! Fingers' ways → the lines that show them on a picture of the screen.

use crate::geometry::{ScreenPoint, VideoPoint};

/// The radius of the ring where a finger lands, as a share of the screen's shorter side.
const RING: f32 = 0.055;

/// How far each barb of an arrow turns from its shaft, in radians.
const BARB: f32 = 0.5;

/// A ring where each finger lands and an arrow along its way, in the pixels of a picture of `size`.
pub(crate) fn touch_lines(fingers: &[Vec<ScreenPoint>], size: [u32; 2]) -> Vec<Vec<VideoPoint>> {
    let [width, height] = size.map(|side| side as f32);
    let radius = RING * width.min(height);
    let around = |centre: VideoPoint, angle: f32| VideoPoint {
        x: centre.x + radius * angle.cos(),
        y: centre.y + radius * angle.sin(),
    };
    let in_pixels = |at: &ScreenPoint| VideoPoint {
        x: at.x * width,
        y: at.y * height,
    };
    let mut lines = Vec::new();
    for finger in fingers.iter().filter(|finger| !finger.is_empty()) {
        let way: Vec<VideoPoint> = finger.iter().map(in_pixels).collect();
        let (start, end) = (way[0], way[way.len() - 1]);
        let angles = (0..=360_u16).step_by(12).map(f32::from);
        lines.push(angles.map(|it| around(start, it.to_radians())).collect());
        if let Some(behind) = way.iter().rfind(|at| at.distance(end) > radius) {
            let back = (behind.y - end.y).atan2(behind.x - end.x);
            lines.push(vec![
                around(end, back + BARB),
                end,
                around(end, back - BARB),
            ]);
            lines.push(way);
        }
    }
    lines
}
