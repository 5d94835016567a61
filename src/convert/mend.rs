//! Where a dot or a mouse cursor hides the screen, and which other moments show what lies under it.

use std::time::Duration;

use image::{GenericImageView, imageops};

use super::Analysis;
use super::frames::INSTANT;
use crate::geometry::{VideoPoint, VideoRect, seconds_between};
use crate::picture::{Area, Picture};

/// The faintest end of a fade goes unseen by the detector but not by the eye.
const AFTERGLOW: Duration = Duration::from_millis(70);
/// The most that the rim of a patch may differ, on average, from the picture that it mends.
const SAME_SURROUNDINGS: u32 = 12;
/// How far a dot at full strength moves a pixel, and compression does.
const DOT: f32 = 200.0;
const NOISE: f32 = 45.0;
/// The seconds of a fade on a slow phone.
const SLOW_FADE: f32 = 0.35;
/// How far a cursor reaches from its tip, in the screen's shorter side: left and up, right, and down.
const CURSOR_REACH: [f32; 3] = [0.015, 0.045, 0.065];

/// A part of the video that an indicator covers.
pub struct Stain {
    pub rect: VideoRect,
    /// The most that it changes a pixel by now. A larger difference from a clean picture is the app's.
    pub strength: u8,
    /// Moments before and after at which none covers it.
    pub clean: Vec<Duration>,
}

/// The indicators that show at `time`.
pub fn stains(analysis: &Analysis, time: Duration) -> Vec<Stain> {
    let mut stains: Vec<Stain> = dots(analysis, time).chain(cursor(analysis, time)).collect();
    for Stain { rect, clean, .. } in &mut stains {
        clean.retain(|&then| {
            let apart = |other: Stain| rect.distance(other.rect.centre()) > 0.4 * other.rect.width;
            analysis.viewport(then) == analysis.viewport(time) && dots(analysis, then).all(apart)
        });
    }
    stains
}

fn dots(analysis: &Analysis, time: Duration) -> impl Iterator<Item = Stain> {
    let seen = &analysis.seen;
    let time = seen.span(seen.showing(time)).start;
    let reach = 0.8 * analysis.indicator_size * analysis.viewport(time).rect.short_side();
    let gestures = &analysis.gestures;
    let landed = &gestures[..gestures.partition_point(|gesture| gesture.down().at <= time)];
    let fingers = landed.iter().rev().take(8).flat_map(|g| &g.fingers);
    fingers.filter_map(move |finger| {
        let gone = finger.shown_until + AFTERGLOW;
        let sample = finger.samples.iter().rfind(|sample| sample.at <= time)?;
        let next = seen.ticks.get(seen.showing(gone - INSTANT) + 1);
        let before = finger.down().at.checked_sub(INSTANT);
        let faded = seconds_between(finger.up().at, time) / SLOW_FADE;
        let left = if time < finger.shown_until {
            (1.0 - faded).clamp(0.0, 1.0)
        } else {
            0.0
        };
        (reach > 0.0 && time < gone).then(|| Stain {
            rect: around(sample.point, [reach; 3]),
            strength: (DOT * left + NOISE) as u8,
            clean: before.into_iter().chain(next.map(|it| it.at)).collect(),
        })
    })
}

fn cursor(analysis: &Analysis, time: Duration) -> Option<Stain> {
    let (path, stirs) = (&analysis.seen.cursor, &analysis.seen.stirs);
    let now = path.partition_point(|it| it.at <= time).checked_sub(1)?;
    let reach = CURSOR_REACH.map(|share| share * analysis.viewport(time).rect.short_side());
    let rect = around(path[now].point, reach);
    let away = |&index: &usize| {
        let (here, there) = (path[now].point, path[index].point);
        (here.x - there.x).abs() > rect.width || (here.y - there.y).abs() > rect.height
    };
    let before = (0..now)
        .rfind(away)
        .map(|it| path[it + 1].at.saturating_sub(INSTANT));
    let after = (now..path.len()).find(away).map(|index| path[index].at);
    // A cursor is opaque, so only the lack of larger changes says that the same lies under it.
    let undisturbed = |then: &Duration| {
        let first = stirs.partition_point(|stir| stir.at <= time.min(*then));
        let between = stirs[first..]
            .iter()
            .take_while(|it| it.at <= time.max(*then));
        !between.into_iter().any(|stir| {
            stir.rect.distance(rect.centre()) == 0.0 && stir.rect.size() > 8.0 * rect.size()
        })
    };
    let clean = before
        .into_iter()
        .chain(after)
        .filter(undisturbed)
        .collect();
    Some(Stain {
        rect,
        clean,
        strength: u8::MAX,
    })
}

fn around(point: VideoPoint, [back, right, down]: [f32; 3]) -> VideoRect {
    VideoRect {
        x: point.x - back,
        y: point.y - back,
        width: back + right,
        height: back + down,
    }
}

/// How far `area` of `clean` is from that of `picture`. `None` where the app has drawn something
/// else there or round it, so that the patch would be the worse stain.
pub fn misfit(picture: &Picture, clean: &Picture, area: Area, strength: u8) -> Option<u32> {
    let (left, top) = (area.left as u32, area.top as u32);
    let patch = imageops::crop_imm(clean, left, top, area.width() as u32, area.height() as u32);
    let [right, bottom] = [patch.width(), patch.height()].map(|side| side.saturating_sub(1));
    let (mut rim, mut all, mut redrawn) = (0, 0, 0);
    for (x, y, old) in patch.pixels() {
        let gap = u32::from(old[1].abs_diff(picture.get_pixel_checked(left + x, top + y)?[1]));
        all += gap;
        redrawn += usize::from(gap > strength.into());
        rim += gap * u32::from([0, right].contains(&x) || [0, bottom].contains(&y));
    }
    (rim <= SAME_SURROUNDINGS * 2 * (right + bottom) && 100 * redrawn <= area.size()).then_some(all)
}

/// Covers `area` of `picture` with that of `clean`.
pub fn cover(picture: &mut Picture, clean: &Picture, area: Area) {
    let (left, top) = (area.left as u32, area.top as u32);
    let patch = imageops::crop_imm(clean, left, top, area.width() as u32, area.height() as u32);
    imageops::replace(picture, &*patch, left.into(), top.into());
}
