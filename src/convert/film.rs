//! A recording → the phone's screen at any moment, upright, and where it changed.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use image::{Rgb, imageops};

use super::still::Still;
use super::{Analysis, mend};
use crate::geometry::{Rotation, ScreenBox, ScreenPoint, VideoPoint, VideoRect};
use crate::picture::{Area, Picture, turned};
use crate::video::{Frame, Painter, Player, VideoError};

/// The most pixels along a picture's shorter side. Text stays legible, at half the cost of 1080.
const MOST_SIDE: f32 = 720.0;
/// Pictures that are remembered: at most 3.5 MB each.
const REMEMBERED: usize = 8;
const BLANK: Rgb<u8> = Rgb([128; 3]);

/// Parts of the screen that give a secret away for a while.
#[derive(Debug, Clone, PartialEq)]
pub struct Secret {
    /// From when.
    pub start: Duration,
    /// Until when, inclusive.
    pub end: Duration,
    /// What to blank.
    pub areas: Vec<ScreenBox>,
}

/// One part of the screen that differs from the frame before. A moving dot is one too.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change {
    /// When the new look first shows.
    pub at: Duration,
    /// Where, in the pixels of [`Film::screen`] at that time; exact to a fortieth of the width.
    pub area: Area,
}

/// The pictures of a recording. Those from the middle of a scroll or a transition are decoded
/// again, so asking for these in the order of time is cheapest.
pub struct Film<'a> {
    analysis: &'a Analysis,
    player: Player,
    painter: Painter,
    /// The latest used last, each with the index of its tick.
    recent: VecDeque<(usize, Arc<Picture>)>,
    secrets: Vec<Secret>,
}

impl<'a> Film<'a> {
    /// Decodes nothing until a picture is asked for.
    pub fn new(analysis: &'a Analysis) -> Self {
        Self {
            analysis,
            player: Player::new(&analysis.video),
            painter: Painter::default(),
            recent: VecDeque::new(),
            secrets: Vec::new(),
        }
    }

    /// Blanks `secrets` in every picture from now on.
    pub fn conceal(&mut self, secrets: Vec<Secret>) {
        if !secrets.is_empty() {
            self.recent.clear();
        }
        self.secrets.extend(secrets);
    }

    /// All that is blanked.
    pub fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    /// The screen as the video shows it at `time`, indicator and all.
    pub fn shown(&mut self, time: Duration) -> Result<Arc<Picture>, VideoError> {
        let seen = &self.analysis.seen;
        let tick = seen.showing(time);
        let known = self.recent.iter().position(|(known, _)| *known == tick);
        let picture = match known.and_then(|index| self.recent.remove(index)) {
            Some((_, picture)) => picture,
            None => {
                // Encoders sharpen a still picture, so its last repeat is the best.
                let span = seen.span(tick);
                let kept = seen.reel.as_ref().and_then(|reel| reel.frame(span.start));
                let frame = match &kept {
                    Some(frame) => frame,
                    None => self.player.frame_before(span.end)?,
                };
                let mut picture = screen_of(frame, span.start, self.analysis, &mut self.painter)?;
                for part in self.blanked(time) {
                    let area = area_of(part, picture.dimensions().into());
                    let blank =
                        Picture::from_pixel(area.width() as u32, area.height() as u32, BLANK);
                    imageops::replace(&mut picture, &blank, area.left as i64, area.top as i64);
                }
                Arc::new(picture)
            }
        };
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back((tick, picture.clone()));
        Ok(picture)
    }

    /// The screen at `time`. A dot or a cursor is covered with that place from a moment before or
    /// after, unless the app has drawn something else there.
    pub fn screen(&mut self, time: Duration) -> Result<Arc<Picture>, VideoError> {
        let mut picture = self.shown(time)?;
        for stain in mend::stains(self.analysis, time) {
            let (area, mut patches) = (self.area(time, stain.rect), Vec::new());
            let covers = |part| area_of(part, self.size(time)).shared_with(area).is_some();
            if self.blanked(time).any(covers) {
                continue;
            }
            for then in stain.clean {
                if self.is_at_hand(then) {
                    let clean = self.shown(then)?;
                    patches.extend(
                        mend::misfit(&picture, &clean, area, stain.strength).map(|it| (it, clean)),
                    );
                }
            }
            if let Some((_, clean)) = patches.iter().min_by_key(|(misfit, _)| *misfit) {
                mend::cover(Arc::make_mut(&mut picture), clean, area);
            }
        }
        Ok(picture)
    }

    /// The [`Self::screen`] at `time`, measured in dp.
    pub(super) fn still(&mut self, time: Duration) -> Result<Still, VideoError> {
        let seen = &self.analysis.seen;
        let px_per_dp = self.px_per_dp(seen.span(seen.showing(time)).start);
        Ok(Still::new(self.screen(time)?, px_per_dp))
    }

    /// The parts that are blanked in the picture at `time`.
    pub fn blanked(&self, time: Duration) -> impl Iterator<Item = ScreenBox> {
        let span = self.analysis.seen.span(self.analysis.seen.showing(time));
        let hides = move |secret: &&Secret| secret.start < span.end && span.start <= secret.end;
        self.secrets
            .iter()
            .filter(hides)
            .flat_map(|secret| secret.areas.iter().copied())
    }

    /// Whether the picture at `time` can be had without decoding.
    fn is_at_hand(&self, time: Duration) -> bool {
        let (seen, tick) = (&self.analysis.seen, self.analysis.seen.showing(time));
        self.recent.iter().any(|(known, _)| *known == tick)
            || (seen.reel.as_ref()).is_some_and(|reel| reel.holds(seen.ticks[tick].at))
    }

    /// The width and height of the pictures at `time`.
    pub fn size(&self, time: Duration) -> [u32; 2] {
        let viewport = self.analysis.viewport(time);
        let scale = scale(viewport.rect);
        viewport.size().map(|side| (side * scale).round() as u32)
    }

    /// Pixels of the pictures in one dp at `time`.
    pub fn px_per_dp(&self, time: Duration) -> f32 {
        self.analysis.px_per_dp(time) * scale(self.analysis.viewport(time).rect)
    }

    /// Where a point of the video lies in the pictures at `time`.
    pub fn pixel(&self, time: Duration, point: VideoPoint) -> [f32; 2] {
        let ([width, height], point) =
            (self.size(time), self.analysis.viewport(time).locate(point));
        [point.x * width as f32, point.y * height as f32]
    }

    /// Where a part of the video lies in the pictures at `time`.
    pub fn area(&self, time: Duration, rect: VideoRect) -> Area {
        let corners = [
            (rect.x, rect.y),
            (rect.x + rect.width, rect.y + rect.height),
        ];
        let [a, b] = corners.map(|(x, y)| self.pixel(time, VideoPoint { x, y }));
        Area {
            left: a[0].min(b[0]) as usize,
            top: a[1].min(b[1]) as usize,
            right: a[0].max(b[0]) as usize,
            bottom: a[1].max(b[1]) as usize,
        }
    }

    /// What changed after `from` and up to `to`, in order. This decodes nothing.
    pub fn changes(&self, from: Duration, to: Duration) -> impl Iterator<Item = Change> {
        let stirs = &self.analysis.seen.stirs;
        let later = &stirs[stirs.partition_point(|stir| stir.at <= from)..];
        let changes = later.iter().take_while(move |stir| stir.at <= to);
        changes
            .map(|stir| Change {
                at: stir.at,
                area: self.area(stir.at, stir.rect),
            })
            .filter(|change| change.area.size() > 0)
    }
}

/// The pixels that `part` covers in a picture of `size`.
pub fn area_of(part: ScreenBox, [width, height]: [u32; 2]) -> Area {
    let along = |share: f32, side: u32| share.clamp(0.0, 1.0) * side as f32;
    let (left, top) = (
        along(part.top_left.x, width),
        along(part.top_left.y, height),
    );
    Area {
        left: left as usize,
        top: top as usize,
        right: along(part.bottom_right.x, width).max(left).ceil() as usize,
        bottom: along(part.bottom_right.y, height).max(top).ceil() as usize,
    }
}

/// The part of the screen that `area` covers in a picture of `size`.
pub fn box_of(area: Area, [width, height]: [u32; 2]) -> ScreenBox {
    let point = |x: usize, y: usize| ScreenPoint {
        x: x as f32 / width as f32,
        y: y as f32 / height as f32,
    };
    ScreenBox {
        top_left: point(area.left, area.top),
        bottom_right: point(area.right, area.bottom),
    }
}

fn scale(screen: VideoRect) -> f32 {
    (MOST_SIDE / screen.short_side()).min(1.0)
}

/// The phone's screen in `frame`, upright.
fn screen_of(
    frame: &Frame,
    time: Duration,
    analysis: &Analysis,
    painter: &mut Painter,
) -> Result<Picture, VideoError> {
    let viewport = analysis.viewport(time);
    let (rect, scale) = (viewport.rect, scale(viewport.rect));
    let pixels = |video_pixels: f32| (video_pixels * scale).round() as u32;
    let mut picture = painter.picture(frame, frame.size().map(|side| pixels(side as f32)))?;
    let [left, top, width, height] = [rect.x, rect.y, rect.width, rect.height].map(pixels);
    if (left, top, picture.dimensions()) != (0, 0, (width, height)) {
        let whole = std::mem::replace(&mut picture, Picture::new(width, height));
        imageops::replace(&mut picture, &whole, -i64::from(left), -i64::from(top));
    }
    let upright = Rotation::from_quarters(-(viewport.turn as i32));
    Ok(turned(picture, upright))
}
