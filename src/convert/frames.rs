//! The key frames of a script: the phone's screen before and after each step, without the dot.

use std::time::Duration;

use image::{GenericImageView, imageops};

use super::{Analysis, Conversion};
use crate::detect::Progress;
use crate::geometry::{Rotation, VideoPoint, shifted};
use crate::picture::{Picture, turned};
use crate::video::{Frame, Painter, Video, VideoError};

/// The most pixels along a key frame's shorter side. Text stays legible, at half the cost of 1080.
const MOST_SIDE: f32 = 720.0;
/// The screen has answered once less than this share of it changes for this long.
const CALM: f32 = 0.004;
const CALM_FOR: Duration = Duration::from_millis(400);
/// The faintest end of a fade goes unseen by the detector but not by the eye.
const AFTERGLOW: Duration = Duration::from_millis(70);
/// The most that the rim of a patch may differ, on average, from the picture that it mends.
const SAME_SURROUNDINGS: u32 = 16;
/// An answer that takes longer to settle is shown as it is by then.
const LONGEST_ANSWER: Duration = Duration::from_secs(4);

/// For each step, the times of the frames before and after it. They never go back.
pub fn key_times(conversion: &Conversion<'_>) -> Vec<[Duration; 2]> {
    let seen = &conversion.analysis.seen;
    let showing = |time| seen.ticks.partition_point(|tick| tick.at <= time).max(1) - 1;
    let starts: Vec<usize> = conversion
        .script
        .steps
        .iter()
        .map(|step| showing(shifted(step.time.unwrap_or_default(), -0.001)))
        .collect();
    let mut controls = conversion
        .analysis
        .gestures
        .iter()
        .filter(|gesture| gesture.on_recorder);
    let closing = controls.find(|gesture| {
        conversion
            .ends
            .last()
            .is_some_and(|end| gesture.end() > *end)
    });
    let last = closing.map_or(seen.ticks.len() - 1, |gesture| showing(gesture.down().at));
    let times = starts
        .iter()
        .zip(&conversion.ends)
        .enumerate()
        .map(|(index, (&before, &end))| {
            let limit = starts
                .get(index + 1)
                .copied()
                .unwrap_or(last)
                .min(showing(end + LONGEST_ANSWER))
                .max(before);
            let calm = |&tick: &usize| {
                let soon = seen.ticks[tick + 1..]
                    .iter()
                    .take_while(|next| next.at < seen.ticks[tick].at + CALM_FOR);
                soon.map(|next| next.changed).all(|changed| changed < CALM)
            };
            let after = (showing(end + AFTERGLOW).max(before)..limit)
                .find(calm)
                .unwrap_or(limit);
            [before, after].map(|tick| seen.ticks[tick].at)
        });
    times.collect()
}

/// Decodes the key frame at each of `times`, which are in order, and hands it to `take`.
pub fn read_key_frames<E: From<VideoError>>(
    analysis: &Analysis,
    times: &[Duration],
    progress: Progress<'_>,
    mut take: impl FnMut(Duration, Picture) -> Result<(), E>,
) -> Result<(), E> {
    let (mut video, mut painter) = (Video::open(&analysis.video)?, Painter::default());
    let mut frame = video.next_frame()?.ok_or(VideoError::Empty)?;
    let mut clean: Option<Picture> = None;
    for &time in times {
        video.skip_towards(time);
        while frame.at < time
            && let Some(next) = video.next_frame()?
        {
            frame = next;
            progress(frame.at, Some(analysis.seen.length));
        }
        let picture = screen_of(&frame, analysis, &mut painter, &mut clean)?;
        take(time, picture)?;
    }
    Ok(())
}

/// The phone's screen in `frame`, upright. A dot that is still fading, as in fast typing, is
/// covered with that place from `clean`, the previous key frame.
fn screen_of(
    frame: &Frame,
    analysis: &Analysis,
    painter: &mut Painter,
    clean: &mut Option<Picture>,
) -> Result<Picture, VideoError> {
    let viewport = analysis.viewport(frame.at);
    let scale = (MOST_SIDE / viewport.rect.short_side()).min(1.0);
    let pixels = |video_pixels: f32| (video_pixels * scale).round() as u32;
    let mut picture = painter.picture(frame, frame.size().map(|side| pixels(side as f32)))?;
    if let Some(clean) = clean
        .as_ref()
        .filter(|clean| clean.dimensions() == picture.dimensions())
    {
        let reach = 0.8 * analysis.indicator_size * viewport.rect.short_side();
        for point in dots_at(analysis, frame.at) {
            let [left, top] = [point.x, point.y].map(|at| pixels(at - reach));
            let patch =
                imageops::crop_imm(clean, left, top, pixels(2.0 * reach), pixels(2.0 * reach));
            // Where the app has drawn something else since, the old picture would be the worse stain.
            let (right, bottom) = (
                patch.width().saturating_sub(1),
                patch.height().saturating_sub(1),
            );
            let rim = patch
                .pixels()
                .filter(|(x, y, _)| [0, right].contains(x) || [0, bottom].contains(y));
            let gaps = rim.map(|(x, y, old)| {
                u32::from(old[1].abs_diff(picture.get_pixel(left + x, top + y)[1]))
            });
            if gaps.sum::<u32>() <= SAME_SURROUNDINGS * 2 * (right + bottom) {
                imageops::replace(&mut picture, &*patch, left.into(), top.into());
            }
        }
    }
    let rect = viewport.rect;
    let [left, top, width, height] = [rect.x, rect.y, rect.width, rect.height].map(pixels);
    let picture = clean.insert(picture);
    let screen = match picture.dimensions() == (width, height) {
        true => picture.clone(),
        false => imageops::crop_imm(picture, left, top, width, height).to_image(),
    };
    Ok(turned(
        screen,
        Rotation::from_quarters(-(viewport.turn as i32)),
    ))
}

/// Where the video shows a dot at `time`.
fn dots_at(analysis: &Analysis, time: Duration) -> impl Iterator<Item = VideoPoint> {
    let landed = analysis
        .gestures
        .partition_point(|gesture| gesture.down().at < time);
    let fingers = analysis.gestures[..landed]
        .iter()
        .rev()
        .take(8)
        .flat_map(|gesture| &gesture.fingers);

    let showing = fingers
        .filter(move |finger| finger.down().at < time && time < finger.shown_until + AFTERGLOW);
    showing.filter_map(move |finger| {
        Some(
            finger
                .samples
                .iter()
                .rfind(|sample| sample.at <= time)?
                .point,
        )
    })
}
