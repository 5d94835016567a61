//! The film's frames in grey, one after another. The work is in proportion to what changed.

use std::time::Duration;

use super::grey::{area, cropped};
use crate::convert::{Analysis, Film};
use crate::geometry::Rotation;
use crate::picture::{Area, Plane};
use crate::video::{Shrinker, VideoError};
use crate::vision::ops;

/// A frame that changes this much, as does the next, is part of an animation.
const IN_MOTION: f32 = 0.1;

#[derive(Default)]
pub struct Greys(Shrinker);

impl Greys {
    /// [`Film::shown`] in grey; `None` for a frame in mid-motion that would have to be decoded.
    pub fn at(
        &mut self,
        time: Duration,
        analysis: &Analysis,
        film: &mut Film<'_>,
    ) -> Result<Option<Plane>, VideoError> {
        let seen = &analysis.seen;
        let Some(frame) = seen.reel.as_ref().and_then(|reel| reel.frame(time)) else {
            let mut ticks = seen.ticks[seen.showing(time)..].iter().take(2);
            if seen.reel.is_some() && ticks.any(|tick| tick.changed >= IN_MOTION) {
                return Ok(None);
            }
            return Ok(Some(ops::luma(&*film.shown(time)?)));
        };
        let viewport = analysis.viewport(time);
        let scale = film.px_per_dp(time) / analysis.px_per_dp(time);
        let pixels = |video_pixels: f32| (video_pixels * scale).round() as usize;
        let [width, height] = frame.size().map(|side| pixels(side as f32));
        self.0.push(frame)?;
        let mut grey = self.0.shrunk(width, height).luma;
        let rect = viewport.rect;
        let [left, top, width, height] = [rect.x, rect.y, rect.width, rect.height].map(pixels);
        let screen = area(left..left + width, top..top + height).shared_with(Area::of(&grey));
        if let Some(screen) = screen.filter(|screen| *screen != Area::of(&grey)) {
            grey = cropped(&grey, screen);
        }
        Ok(Some(match viewport.turn {
            Rotation::R0 => grey,
            turn => grey.turned(Rotation::from_quarters(-(turn as i32))),
        }))
    }
}
