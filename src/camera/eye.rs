//! A camera's frames → pictures of the screen that, like screenshots, change only when it does.

use super::cv::{self, Warp};
use super::tone::Tone;
use super::{CameraError, View, edges, find_screen};
use crate::picture::{Picture, Plane};
use crate::stats::quantile;
use crate::vision::ops;

/// The pixels along a picture's shorter side. More than the camera gives only costs time.
const SHORT_SIDE: [f64; 2] = [360.0, 720.0];
/// A smaller shift, in pixels, is the noise of measuring it.
const LEAST_SHIFT: f64 = 0.5;
/// Edges are followed this share of the screen's length. Further, the screen is searched for.
const REACH: f64 = 0.005;
/// A patch has changed when its mean does by this much. Lower sees noise; higher misses pale marks.
const CHANGE: u8 = 9;
const PATCH: i32 = 5;
/// A screen that is this share brighter or darker all over is the same one, exposed otherwise.
const DRIFT: f64 = 0.06;
/// Noise and moiré fainter than this are smoothed away.
const RIPPLE: f64 = 9.0;
/// When this share of the screen is brighter than its white, that is measured again.
const TOO_BRIGHT: f64 = 0.03;

/// Watches one screen.
pub struct Eye {
    view: View,
    size: [usize; 2],
    warp: Warp,
    tone: Option<Tone>,
    held: Option<Held>,
}

/// The screen as it last changed: as it came, blurred for comparing, and as it was given out.
struct Held {
    rough: Picture,
    soft: Picture,
    shown: Picture,
}

impl Eye {
    /// `aspect` is the screen's width over its height, if that has been measured.
    pub fn new(view: View, aspect: Option<f64>) -> Self {
        let (aspect, span) = (aspect.unwrap_or_else(|| view.aspect()), view.span());
        let (aspect, seen) = (aspect.clamp(0.2, 5.0), span.x.min(span.y));
        let short = (1.2 * seen).clamp(SHORT_SIDE[0], SHORT_SIDE[1]);
        let size = [aspect.max(1.0), aspect.recip().max(1.0)];
        let size = size.map(|times| 2 * (short * times / 2.0).round() as usize);
        Self {
            warp: view.warp(size, 0),
            view,
            size,
            tone: None,
            held: None,
        }
    }

    /// Where the screen was last seen.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The width and height of its pictures.
    pub fn size(&self) -> [u32; 2] {
        self.size.map(|side| side as u32)
    }

    /// Takes the screen to be at `view` from now on.
    pub fn aim(&mut self, view: View) {
        if view.shift_from(&self.view) > LEAST_SHIFT {
            (self.view, self.warp) = (view, view.warp(self.size, 0));
        }
    }

    /// Follows the screen to where it is in `frame`. One too dark to show its edges is taken to
    /// be where it was.
    pub fn follow(&mut self, frame: &Picture) -> Result<(), CameraError> {
        let span = self.view.span();
        let near = edges::follow(frame, &self.view, (REACH * span.length()).max(3.0));
        let same_size = |view: &View| (view.span() - span).length() < 0.04 * span.length();
        let found = || Some(find_screen(frame)?.turned_like(&self.view)).filter(same_size);
        let view = match (near.sides_off > 0).then(found).flatten() {
            Some(far) => {
                let view = View::new(far.frame_size(), far.corners(), self.view.bend());
                edges::follow(frame, &view.unwrap_or(far), 3.0).view
            }
            None if near.sides_off > 1 => return Err(CameraError::Moved),
            None => near.view,
        };
        self.aim(view);
        Ok(())
    }

    /// The screen in `frame`. Where nothing but noise has changed, it equals the last picture.
    pub fn see(&mut self, frame: &Picture) -> Picture {
        let mut rough = self.even(frame);
        if let Some(held) = &self.held {
            match_brightness(&mut rough, &held.rough);
        }
        let mut soft = cv::blurred(&rough, PATCH);
        if let Some(held) = &self.held {
            let differs = |(a, b): (&[u8; 3], &[u8; 3])| {
                u8::from(a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > CHANGE))
            };
            let pairs = soft.as_chunks().0.iter().zip(held.soft.as_chunks().0);
            let changed = Plane {
                width: self.size[0],
                height: self.size[1],
                data: pairs.map(differs).collect(),
            };
            let count = changed.data.iter().filter(|it| **it > 0).count();
            if count == 0 {
                return held.shown.clone();
            }
            // After a large change nothing is kept, or pale traces of the old screen would stay.
            if 100 * count < changed.data.len() {
                let changed = ops::dilated(&changed, [2 * PATCH + 1; 2]);
                let pixels = rough
                    .pixels_mut()
                    .zip(held.rough.pixels())
                    .zip(changed.data);
                pixels
                    .filter(|(_, changed)| *changed == 0)
                    .for_each(|((new, old), _)| *new = *old);
                soft = cv::blurred(&rough, PATCH);
            }
        }
        let shown = cv::flattened(&rough, RIPPLE);
        self.held.insert(Held { rough, soft, shown }).shown.clone()
    }

    /// The screen in `frame`, whatever came before.
    pub fn picture(&mut self, frame: &Picture) -> Picture {
        cv::flattened(&self.even(frame), RIPPLE)
    }

    fn even(&mut self, frame: &Picture) -> Picture {
        if let Some(tone) = &self.tone {
            let mut screen = self.warp.apply(frame);
            if tone.apply(frame, &mut screen) < TOO_BRIGHT {
                return screen;
            }
        }
        let mut screen = self.warp.apply(frame);
        let tone = self.tone.insert(Tone::measure(frame, &self.view, &screen));
        tone.apply(frame, &mut screen);
        screen
    }
}

/// Takes out what is left of a change of exposure since `earlier`, as where no desk is in view.
fn match_brightness(picture: &mut Picture, earlier: &Picture) {
    let pairs = picture.iter().zip(earlier.iter()).step_by(499);
    let lit = pairs.filter(|(now, was)| (60..255).contains(*now) && (60..255).contains(*was));
    let gain = quantile(lit.map(|(now, was)| f64::from(*was) / f64::from(*now)), 0.5);
    if let Some(gain) = gain.filter(|gain| (gain - 1.0).abs() < DRIFT) {
        let mut levels: [u8; 256] = std::array::from_fn(|level| (level as f64 * gain + 0.5) as u8);
        levels[255] = 255;
        (picture.iter_mut()).for_each(|value| *value = levels[usize::from(*value)]);
    }
}
