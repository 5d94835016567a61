//! Frames → where the stylus is over the lit screen, and whether the screen is where it was.

use std::time::Instant;

use super::{Config, RigError};
use crate::camera::plane::{Line, SQUARE};
use crate::camera::tip::{Tip, pixel_at, round_end};
use crate::camera::{CameraError, Eye, View, Xy, cv, find_screen};
use crate::picture::{Picture, Plane};
use crate::stats::quantile;
use crate::vision::ops;

/// A dark stylus shows against pixels at least this bright.
pub const LIT: u8 = 80;
/// The shares of its light that a pixel keeps in the arm's shadow, and behind the stylus.
const SHADOW: f32 = 0.9;
const STYLUS: f32 = 0.2;
/// The largest radius of a tip, and its least distance from the screen's edge, in screen widths.
const LARGEST_TIP: f64 = 0.12;
const LEAST_INSET: f64 = 0.04;
/// A stylus widens by fewer degrees than a corner of the carriage does.
const BLUNTEST: f64 = 85.0;
/// Gaps in the silhouette up to this wide, where it crosses text, are closed.
const GAP: i32 = 5;
/// A screen that has moved further, in mm, needs a new calibration.
pub const MOST_SHIFT: f64 = 3.0;

/// The screen without the arm.
pub struct Backdrop {
    /// Zero where the stylus cannot be seen.
    lit: Plane,
    sides: [Line; 4],
    width: f64,
}

impl Backdrop {
    pub fn new(frame: &Picture, view: &View) -> Self {
        let corners = view.corners();
        let mut backdrop = Self {
            lit: ops::luma(frame),
            sides: [0, 1, 2, 3].map(|side| Line::between(corners[side], corners[(side + 1) % 4])),
            width: view.span().x.min(view.span().y),
        };
        for index in 0..backdrop.lit.data.len() {
            let at = pixel_at(index, backdrop.lit.width);
            if backdrop.lit.data[index] < LIT || backdrop.inset(at) < 2.0 {
                backdrop.lit.data[index] = 0;
            }
        }
        backdrop
    }

    fn inset(&self, at: Xy) -> f64 {
        (self.sides.iter().map(|side| side.offset(at))).fold(f64::INFINITY, f64::min)
    }

    /// The share of the pixels within a tenth of the screen's width of `at` that are lit.
    pub fn lit_share(&self, at: Xy) -> f64 {
        let offsets = (0..400)
            .map(|index| (pixel_at(index, 20) - Xy::from([10.0; 2])) * (self.width / 100.0));
        let lit = |offset: &Xy| {
            self.lit
                .sample((at.x + offset.x) as f32, (at.y + offset.y) as f32)
                > Some(LIT.into())
        };
        offsets.filter(lit).count() as f64 / 400.0
    }

    /// How much of each pixel the arm covers in `frame`, and the pixels of its largest part.
    fn silhouette(&self, frame: &Picture) -> (Plane, Vec<usize>) {
        let mut cover = ops::luma(frame);
        let pairs = cover
            .data
            .iter()
            .zip(&self.lit.data)
            .step_by(101)
            .filter(|(_, was)| **was > 0);
        let exposure = quantile(
            pairs.map(|(now, was)| f64::from(*now) / f64::from(*was)),
            0.7,
        );
        let exposure = exposure.unwrap_or(1.0).max(0.5) as f32;
        for (value, &was) in cover.data.iter_mut().zip(&self.lit.data) {
            let kept = f32::from(*value) / (exposure * f32::from(was.max(1)));
            *value = if was == 0 {
                0
            } else {
                (255.0 * (SHADOW - kept) / (SHADOW - STYLUS)) as u8
            };
        }
        let cover = cv::eroded(&ops::dilated(&cover, [GAP; 2]), GAP);
        let mask = Plane {
            data: cover.data.iter().map(|it| it >> 7).collect(),
            ..cover
        };
        let largest = cv::groups(&mask).into_iter().max_by_key(Vec::len);
        (cover, largest.unwrap_or_default())
    }

    /// Whether nothing of the arm is before the screen.
    pub fn is_clear(&self, frame: &Picture) -> bool {
        (self.silhouette(frame).1.len() as f64) < (0.02 * self.width).powi(2)
    }

    /// The stylus's ball: the part of the arm furthest from where that comes over the screen's edge.
    pub fn stylus(&self, frame: &Picture) -> Option<Tip> {
        let (cover, arm) = self.silhouette(frame);
        let pixels = || arm.iter().map(|&index| pixel_at(index, cover.width));
        let outermost = pixels().map(|at| self.inset(at)).reduce(f64::min)?;
        let entry = Xy::mean(pixels().filter(|&at| self.inset(at) < outermost + 3.0));
        let extreme =
            pixels().max_by(|a, b| (*a - entry).length().total_cmp(&(*b - entry).length()))?;
        let tip = round_end(&cover, extreme, LARGEST_TIP * self.width, BLUNTEST)?;
        let is_stick = (extreme - entry).length() > 3.0 * tip.radius;
        (is_stick && self.inset(tip.centre) > tip.radius + LEAST_INSET * self.width).then_some(tip)
    }
}

/// What a calibrated rig's camera sees.
pub struct Inspection {
    /// The frame with the calibrated outline in blue and the one found in green, and beside it the
    /// picture that a replay would get.
    pub picture: Picture,
    /// The most that a corner has moved, in mm. `None` when the screen cannot be found.
    pub shift_mm: Option<f64>,
}

impl Inspection {
    /// Whether a replay would follow the screen.
    pub fn is_usable(&self) -> bool {
        self.shift_mm.is_some_and(|shift| shift <= MOST_SHIFT)
    }
}

/// Looks through the camera of `config`. The robot is not touched.
pub fn inspect(config: &Config) -> Result<Inspection, RigError> {
    let (camera, calibrated) = config.open_camera()?;
    let mut frame = camera.frame_after(Instant::now())?;
    let size = config.calibration.size_mm();
    let mut eye = Eye::new(calibrated, Some(size.x / size.y));
    let found = match (eye.follow(&frame), find_screen(&frame)) {
        (Ok(()), Some(_)) => Some(*eye.view()),
        (Err(CameraError::Moved), far) => far.map(|view| view.turned_like(&calibrated)),
        _ => None,
    };
    eye.aim(found.unwrap_or(calibrated));
    let screen = eye.picture(&frame);
    calibrated.outline(&mut frame, [40, 110, 255]);
    found.inspect(|view| view.outline(&mut frame, [0, 220, 60]));
    let shift = |view: View| {
        let moved = SQUARE.map(|corner| calibrated.place(view.pixel(corner)) - corner);
        moved
            .map(|it| (it.x * size.x).hypot(it.y * size.y))
            .into_iter()
            .fold(0.0, f64::max)
    };
    Ok(Inspection {
        picture: cv::side_by_side(&frame, &screen),
        shift_mm: found.map(shift),
    })
}
