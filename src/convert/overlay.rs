//! Draws what was found on a copy of the video.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use opencv::core::{Mat, Point, Rect, Scalar, Vec3b};
use opencv::imgproc::{self, FONT_HERSHEY_SIMPLEX, LINE_AA};

use super::save::scratch_beside;
use super::{Analysis, DOUBTFUL_BELOW, Progress, WriteError};
use crate::geometry::VideoPoint;
use crate::picture::Picture;
use crate::video::{Encoder, Painter, Video, VideoError};

/// How long a gesture stays drawn after it ends.
const LINGER: Duration = Duration::from_millis(500);
const SURE: Scalar = Scalar::new(0.0, 220.0, 90.0, 0.0);
const DOUBTFUL: Scalar = Scalar::new(255.0, 150.0, 0.0, 0.0);
const ASIDE: Scalar = Scalar::new(170.0, 170.0, 170.0, 0.0);
const OUTLINE: Scalar = Scalar::all(0.0);

/// Writes the video to `path` as MP4, with each gesture's number, kind and path, and the screen's outline.
pub fn write_overlay(
    analysis: &Analysis,
    path: &Path,
    force: bool,
    progress: Progress<'_>,
) -> Result<(), WriteError> {
    let failed = |error| WriteError::Io(path.to_owned(), error);
    let scratch = scratch_beside(path, &analysis.video)?;
    if !force && path.exists() {
        return Err(WriteError::Exists(path.to_owned()));
    }
    let draft = scratch.path().join("overlay.mp4");
    let mut encoder = Encoder::new(File::create(&draft).map_err(failed)?, analysis.seen.size)?;
    let (mut video, mut painter) = (Video::open(&analysis.video)?, Painter::default());
    while let Some(frame) = video.next_frame()? {
        let mut picture = painter.picture(&frame, frame.size())?;
        draw(analysis, frame.at, &mut picture)
            .map_err(|error| VideoError::Undecodable(error.to_string()))?;
        encoder.push(frame.at, &picture)?;
        progress(frame.at, Some(analysis.seen.length));
    }
    encoder.finish()?;
    fs::rename(draft, path).map_err(failed)
}

fn draw(analysis: &Analysis, time: Duration, picture: &mut Picture) -> opencv::Result<()> {
    let (width, height) = (picture.width() as i32, picture.height() as i32);
    let mut canvas = Mat::new_rows_cols_with_bytes_mut::<Vec3b>(height, width, picture)?;
    let dp = analysis.px_per_dp(time);
    let (thin, pixel) = ((1.5 * dp).ceil() as i32, |point: VideoPoint| {
        Point::new(point.x as i32, point.y as i32)
    });
    let rect = analysis.viewport(time).rect;
    let screen = Rect::new(
        rect.x as i32,
        rect.y as i32,
        rect.width as i32,
        rect.height as i32,
    );
    imgproc::rectangle(&mut canvas, screen, SURE, thin, LINE_AA, 0)?;

    let begun = analysis
        .gestures
        .partition_point(|gesture| gesture.down().at <= time);
    let recent = analysis.gestures[..begun].iter().enumerate().rev().take(8);
    for (index, gesture) in recent.filter(|(_, gesture)| time <= gesture.end() + LINGER) {
        let (colour, note) = match () {
            () if gesture.on_recorder => (ASIDE, " (recorder)"),
            () if gesture.inferred() => (DOUBTFUL, " (guess)"),
            () if gesture.confidence < DOUBTFUL_BELOW => (DOUBTFUL, "?"),
            () => (SURE, ""),
        };
        for finger in &gesture.fingers {
            let path =
                &finger.samples[..finger.samples.partition_point(|sample| sample.at <= time)];
            for pair in path.windows(2) {
                imgproc::line(
                    &mut canvas,
                    pixel(pair[0].point),
                    pixel(pair[1].point),
                    colour,
                    thin,
                    LINE_AA,
                    0,
                )?;
            }
            if let Some(last) = path.last() {
                let weight = if time <= finger.up().at {
                    2 * thin
                } else {
                    thin / 2 + 1
                };
                imgproc::circle(
                    &mut canvas,
                    pixel(last.point),
                    (18.0 * dp) as i32,
                    colour,
                    weight,
                    LINE_AA,
                    0,
                )?;
            }
        }
        let (label, size) = (
            format!("{} {}{note}", index + 1, gesture.kind),
            f64::from(dp) * 0.6,
        );
        let extent = imgproc::get_text_size(&label, FONT_HERSHEY_SIMPLEX, size, thin, &mut 0)?;
        let (touch, gap) = (pixel(gesture.down().point), (26.0 * dp) as i32);
        let y = if touch.y - gap > extent.height {
            touch.y - gap
        } else {
            touch.y + gap + extent.height
        };
        let corner = Point::new(
            (touch.x - extent.width / 2)
                .min(width - extent.width)
                .max(0),
            y,
        );
        for (colour, weight) in [(OUTLINE, 3 * thin), (colour, thin)] {
            imgproc::put_text(
                &mut canvas,
                &label,
                corner,
                FONT_HERSHEY_SIMPLEX,
                size,
                colour,
                weight,
                LINE_AA,
                false,
            )?;
        }
    }
    Ok(())
}
