//! A video → its distinct frames, at the scale where the touch dot is about 17 px across.

use std::time::Duration;

use crate::geometry::{VideoPoint, VideoRect};
use crate::picture::{Area, Plane, Yuv};
use crate::video::{Reel, Shrinker, Spooler, Video, VideoError};
use crate::vision::bars;
use crate::vision::change::{BLOCK, block_differences, regions};

/// The shorter side of the phone's screen in working pixels. The networks are trained for it.
pub const SCREEN_SIDE: f32 = 320.0;
/// Bounds memory where the screen is a sliver of the picture.
const MOST_PIXELS: f32 = 2e6;
/// A frame in which no pixel moved this far repeats the one before. Higher loses the fade on white.
const REPEAT_BELOW: u8 = 5;
/// A block has visibly changed when a pixel in it moves this far.
const VISIBLE: u8 = 12;
/// A shot that stays this long is kept almost exactly. A briefer one is kept roughly, and not at
/// all when this share of the picture changes on both sides of it, as in a scroll.
const STAYS: Duration = Duration::from_millis(100);
const EXACTLY: u8 = 3;
const ROUGHLY: u8 = 10;
const IN_MOTION: f32 = 0.1;
/// The most separate changes that are remembered of a shot.
const MOST_PARTS: usize = 8;
/// The scale is changed only when it is off by more than this factor, as a change loses context.
const SCALE_SLACK: f32 = 1.2;

/// A frame that differs from the one before it.
pub struct Shot {
    /// When it first shows.
    pub at: Duration,
    /// Time since the video's previous frame, repeats included.
    pub interval: Duration,
    /// The whole picture in working pixels.
    pub image: Yuv,
    /// For each block, the largest difference from the previous shot. Full where there is none.
    pub change: Plane,
    /// The size of the video's picture.
    pub size: [u32; 2],
    /// The screen's place, while it lies between black bars.
    pub inset: Option<VideoRect>,
}

impl Shot {
    /// Video pixels in a working pixel, across and down.
    pub fn scale(&self) -> [f32; 2] {
        scale(self.size, Area::of(&self.image.luma))
    }

    /// A working pixel's place in the video.
    pub fn point(&self, [x, y]: [f32; 2]) -> VideoPoint {
        let [across, down] = self.scale();
        VideoPoint {
            x: x * across,
            y: y * down,
        }
    }

    /// The place in the video of an area of working pixels.
    pub fn rect(&self, area: Area) -> VideoRect {
        rect(area, self.size, Area::of(&self.image.luma))
    }

    /// The working pixels within a part of the video.
    pub fn area(&self, rect: VideoRect) -> Area {
        let [across, down] = self.scale();
        let [left, right] = [rect.x, rect.x + rect.width].map(|x| (x / across) as usize);
        let [top, bottom] = [rect.y, rect.y + rect.height].map(|y| (y / down) as usize);
        Area {
            left,
            top,
            right,
            bottom,
        }
        .grown(0, &self.image.luma)
    }

    /// The share of the picture that visibly differs from the previous shot.
    pub fn changed(&self) -> f32 {
        let visible = self
            .change
            .data
            .iter()
            .map(|&block| u32::from(block >= VISIBLE));
        visible.sum::<u32>() as f32 / self.change.data.len() as f32
    }

    /// Boxes round all that visibly differs from the previous shot. Many small ones are joined.
    pub fn changed_parts(&self) -> impl Iterator<Item = VideoRect> {
        let mut parts = regions(&self.change, VISIBLE);
        parts.sort_by_key(|part| std::cmp::Reverse(part.cells));
        let rest = parts.split_off(parts.len().min(MOST_PARTS - 1));
        let rest = rest.iter().map(|part| part.area).reduce(Area::union);
        let areas = parts.into_iter().map(|part| part.area).chain(rest);
        areas.map(|area| self.rect(area.times(BLOCK)))
    }

    /// Whether the two can be compared pixel by pixel.
    pub fn matches(&self, other: &Self) -> bool {
        self.size == other.size && Area::of(&self.image.luma) == Area::of(&other.image.luma)
    }
}

fn scale(size: [u32; 2], whole: Area) -> [f32; 2] {
    [
        size[0] as f32 / whole.width() as f32,
        size[1] as f32 / whole.height() as f32,
    ]
}

/// The place of `area` in a video of `size` whose working picture is `whole`.
pub fn rect(area: Area, size: [u32; 2], whole: Area) -> VideoRect {
    let [across, down] = scale(size, whole);
    VideoRect {
        x: (area.left as f32 * across).round(),
        y: (area.top as f32 * down).round(),
        width: (area.width() as f32 * across).round(),
        height: (area.height() as f32 * down).round(),
    }
}

/// Reads shots from a video.
pub struct Shots {
    video: Video,
    shrinker: Shrinker,
    /// The screen's shorter side in video pixels, where an earlier pass found it.
    known_side: Option<f32>,
    /// The shorter side for which the present scale was chosen.
    side: f32,
    size: [u32; 2],
    inset: Option<VideoRect>,
    previous: Option<Plane>,
    latest: Duration,
    spooler: Option<Spooler>,
    /// When the latest shot first showed, and how much it changed.
    showing: Option<(Duration, f32)>,
}

impl Shots {
    /// With `keep`, the frames that a script may need are kept on a reel.
    pub fn new(video: Video, known_side: Option<f32>, keep: bool) -> Self {
        Self {
            video,
            shrinker: Shrinker::default(),
            known_side,
            side: SCREEN_SIDE,
            size: [0; 2],
            inset: None,
            previous: None,
            latest: Duration::ZERO,
            spooler: keep.then(Spooler::default),
            showing: None,
        }
    }

    /// The time of the last frame read, where the file broke off if it did, and the kept frames.
    pub fn end(mut self) -> (Duration, Option<Duration>, Option<Reel>) {
        if let (Some(spooler), Some((since, _)), [_, Some(last)]) =
            (&mut self.spooler, self.showing, self.shrinker.frames())
        {
            spooler.keep(since, last, EXACTLY);
        }
        let reel = self.spooler.and_then(Spooler::finish);
        (self.latest, self.video.broke_off(), reel)
    }

    /// Keeps the last repeat of the shot that `next` follows: encoders sharpen a still picture.
    fn spool_before(&mut self, next: &Shot) {
        let showing = self.showing.replace((next.at, next.changed()));
        if let (Some(spooler), Some((since, changed)), [Some(frame), _]) =
            (&mut self.spooler, showing, self.shrinker.frames())
        {
            if next.at - since >= STAYS {
                spooler.keep(since, frame, EXACTLY);
            } else if changed.min(next.changed()) < IN_MOTION || since.is_zero() {
                spooler.keep(since, frame, ROUGHLY);
            }
        }
    }

    pub fn next_shot(&mut self) -> Result<Option<Shot>, VideoError> {
        while let Some(frame) = self.video.next_frame()? {
            let (at, size) = (frame.at, frame.size());
            let interval = at - std::mem::replace(&mut self.latest, at);
            if size != self.size {
                (self.size, self.inset, self.previous) = (size, None, None);
                self.side = self.screen_side();
            }
            if !self.shrinker.push(frame)? {
                continue;
            }
            let mut image = self.shrunk();
            self.follow_bars(&image.luma);
            if !(1.0 / SCALE_SLACK..SCALE_SLACK).contains(&(self.screen_side() / self.side)) {
                (self.side, self.previous) = (self.screen_side(), None);
                image = self.shrunk();
            }
            let change = match &self.previous {
                Some(previous) => block_differences(previous, &image.luma),
                None => Plane::filled(image.luma.width / BLOCK, image.luma.height / BLOCK, u8::MAX),
            };
            if change.data.iter().copied().fold(0, u8::max) >= REPEAT_BELOW {
                self.previous = Some(image.luma.clone());
                let shot = Shot {
                    at,
                    interval,
                    image,
                    change,
                    size,
                    inset: self.inset,
                };
                self.spool_before(&shot);
                return Ok(Some(shot));
            }
        }
        Ok(None)
    }

    fn screen_side(&self) -> f32 {
        let whole = self.size[0].min(self.size[1]) as f32;
        self.known_side
            .or(self.inset.map(VideoRect::short_side))
            .unwrap_or(whole)
    }

    fn shrunk(&mut self) -> Yuv {
        let largest = (MOST_PIXELS / (self.size[0] as f32 * self.size[1] as f32)).sqrt();
        let scale = (SCREEN_SIDE / self.side).min(largest);
        let blocks = |side: u32| (side as f32 * scale / BLOCK as f32).round() as usize;
        let [width, height] = self.size.map(|side| blocks(side) * BLOCK);
        self.shrinker.shrunk(width, height)
    }

    /// A screen between bars stays there, however dark it gets, until something lights up outside.
    fn follow_bars(&mut self, luma: &Plane) {
        let Some(lit) = bars::lit_area(luma) else {
            return;
        };
        let scale = scale(self.size, Area::of(luma));
        let now = rect(lit, self.size, Area::of(luma));
        let fitted = bars::is_fitted_screen(lit, luma);
        let close = |a: VideoRect, slack: f32| {
            now.width <= a.width + slack * scale[0] && now.height <= a.height + slack * scale[1]
        };
        // Compression makes the screen's edge ring into the bars, by up to a macroblock.
        if !self
            .inset
            .is_some_and(|inset| close(inset, if fitted { 0.0 } else { 16.0 }))
        {
            self.inset = fitted.then_some(now);
        }
    }
}
