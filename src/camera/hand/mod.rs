//! Footage of a hand on a screen → the finger's tracks, and the screen without the hand.
//!
//! ```text
//! a few frames ─► the view, and the hand's colours (skin) ─► each frame's fingertip and changes
//!     (watch) ─► touches (path, contacts) ─► one picture between each touch and the next (stills)
//! ```
//! The video is read three times, and only a few frames are ever held.

mod contacts;
mod path;
mod skin;
mod stills;
mod watch;

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use super::edges::{self, Followed};
use super::find::{find_shared, search_size};
use super::{CameraError, Eye, View};
use crate::detect::{Progress, Sample, TouchTrack};
use crate::geometry::VideoPoint;
use crate::interrupt;
use crate::picture::Picture;
use crate::video::{Frame, Painter, Video, VideoError};
use skin::{Canvas, Skin};
use watch::Watcher;

/// The screen's shorter side is taken to be this many dp.
pub const SHORT_SIDE_DP: f64 = 360.0;
/// Between half this many frames and this many are kept to learn from.
const SAMPLES: usize = 56;
/// The screen is followed this many pixels from frame to frame, and from one sample to another.
const NEAR: [f64; 2] = [5.0, 2.0];
const FAR: [f64; 4] = [12.0, 8.0, 4.0, 2.0];
/// A side of the screen seems longer or shorter by up to this share of its diagonal as the camera sways.
const STRETCH: f64 = 0.02;

/// What footage of a hand shows.
pub struct Footage {
    /// The touches, in the pixels of the video that was written.
    pub tracks: Vec<TouchTrack>,
    /// That video's width and height.
    pub size: [u32; 2],
}

/// A few frames from all over a video, and the screen in the one that shows it best.
pub struct Survey {
    frames: Vec<Picture>,
    best: usize,
    view: View,
    /// Whether its edges show, so that it can be followed.
    has_edges: bool,
}

impl Survey {
    /// Reads the video at `path`. `corners` are the screen's in the first frame, clockwise from its
    /// top left, for a screen that is too dark to be found. It must then stay where it is.
    pub fn of(
        path: &Path,
        corners: Option<[super::Xy; 4]>,
        progress: Progress<'_>,
    ) -> Result<Self, CameraError> {
        let (mut frames, mut painter) = (Vec::new(), Painter::default());
        let (mut every, mut full_size) = (1, [0; 2]);
        each_frame(path, 0, progress, |index, frame| {
            if index == 0 {
                full_size = frame.size();
            }
            if index % every == 0 {
                frames.push(painter.picture(frame, search_size(full_size))?);
            }
            if frames.len() == SAMPLES {
                frames = std::mem::take(&mut frames).into_iter().step_by(2).collect();
                every *= 2;
            }
            Ok(())
        })?;
        let (best, view) = match corners.filter(|_| !frames.is_empty()) {
            Some(corners) => {
                let view = View::new(full_size, corners, 0.0).ok_or(CameraError::BadCorners)?;
                (0, view.scaled(search_size(full_size)))
            }
            None => find_shared(&frames).ok_or(CameraError::NoScreen)?,
        };
        Ok(Self {
            frames,
            best,
            view,
            has_edges: corners.is_none(),
        })
    }

    /// The frame that shows the screen best, scaled down, and the screen in it.
    pub fn best(&self) -> (&Picture, View) {
        (&self.frames[self.best], self.view)
    }

    /// The screen in each of the frames.
    fn views(&self) -> Vec<View> {
        let mut views = vec![self.view; self.frames.len()];
        let later = (self.best + 1..views.len()).map(|index| (index, index - 1));
        for (index, from) in (0..self.best)
            .rev()
            .map(|index| (index, index + 1))
            .chain(later)
        {
            views[index] = followed(
                &self.frames[index],
                views[from],
                &self.view,
                if self.has_edges { &FAR } else { &[] },
            );
        }
        views
    }
}

/// `view` moved onto the edges in `frame`. A hand that crosses an edge may pull it along, so a view
/// that has lost the size it had at its `best` begins again from that, unless the edges say otherwise.
fn followed(frame: &Picture, view: View, best: &View, reaches: &[f64]) -> View {
    let follow = |view: View, reaches: &[f64]| {
        let start = Followed { view, sides_off: 0 };
        (reaches.iter()).fold(start, |last, reach| {
            edges::follow(frame, &last.view, *reach)
        })
    };
    let moved = follow(view, reaches);
    let growth = moved.view.span() - best.span();
    if growth.x.abs().max(growth.y.abs()) < STRETCH * best.span().length() {
        return moved.view;
    }
    let anew = follow(*best, &FAR);
    match anew.sides_off <= moved.sides_off.min(1) {
        true => anew.view,
        false => moved.view,
    }
}

/// Calls `visit` with each frame. `pass` says which third of the whole work this is.
fn each_frame(
    path: &Path,
    pass: u32,
    progress: Progress<'_>,
    mut visit: impl FnMut(usize, &Frame) -> Result<(), VideoError>,
) -> Result<(), VideoError> {
    let (mut video, mut index) = (Video::open(path)?, 0);
    let length = video.stated_length();
    while let Some(frame) = video.next_frame()? {
        if interrupt::requested() {
            return Err(VideoError::Interrupted);
        }
        progress((length.unwrap_or_default() * pass + frame.at) / 3, length);
        visit(index, &frame)?;
        index += 1;
    }
    Ok(())
}

/// Finds the touches in the footage at `path`, and writes to `screen` an MP4 of the rectified
/// screen as it was before and after each.
pub fn read(
    path: &Path,
    survey: Survey,
    screen: File,
    progress: Progress<'_>,
) -> Result<Footage, CameraError> {
    let (views, aspect) = (survey.views(), survey.view.aspect());
    let canvas = Canvas::new(aspect);
    let samples = survey.frames.iter().zip(&views);
    let samples = samples.map(|(frame, view)| Canvas::paint(frame, &canvas.warp(view)));
    let skin = Skin::learn(canvas, samples.collect());
    let (pointing, mut watcher) = (skin.pointing, Watcher::new(canvas, skin));
    let (best_frame, best_view) = (survey.best().0.clone(), survey.view);
    let reaches: &[f64] = if survey.has_edges { &NEAR } else { &[] };
    drop(survey);

    let (mut view, mut painter, mut full_size) = (views[0], Painter::default(), [0; 2]);
    let mut warp = canvas.warp(&view);
    each_frame(path, 1, progress, |_, frame| {
        let picture = painter.picture(frame, view.frame_size())?;
        let moved = followed(&picture, view, &best_view, reaches);
        // Noise in the view would show as changes along every edge on the screen.
        if moved.shift_from(&view) > 0.4 {
            (view, warp) = (moved, canvas.warp(&moved));
        }
        full_size = frame.size();
        watcher.watch(frame.at, Canvas::paint(&picture, &warp), view);
        Ok(())
    })?;
    let moments = watcher.moments;
    let touches = contacts::find(&moments, pointing);

    let mut eye = Eye::new(best_view.scaled(full_size), Some(aspect));
    let whole = crate::picture::Area::of_picture(&best_frame);
    // The first picture sets black and white, so it is the one in which the screen shows best.
    eye.picture(&crate::vision::ops::resized(
        &best_frame,
        whole,
        full_size.map(|it| it as usize),
    ));
    let size = eye.size();
    let mut album = stills::Album::new(eye, screen, &moments, &touches)?;
    each_frame(path, 2, progress, |index, frame| album.add(index, frame))?;
    album.finish()?;

    let px_per_dp = f64::from(size[0].min(size[1])) / SHORT_SIDE_DP;
    let track = |touch: &contacts::Contact| {
        let sample = |&(at, dp): &(f64, super::Xy)| Sample {
            at: Duration::from_secs_f64(at),
            point: VideoPoint {
                x: (dp.x * px_per_dp) as f32,
                y: (dp.y * px_per_dp) as f32,
            },
        };
        TouchTrack {
            samples: touch.path.iter().map(sample).collect(),
            confidence: touch.confidence,
            inferred: true,
            shown_until: Duration::from_secs_f64(touch.end()),
        }
    };
    Ok(Footage {
        tracks: touches.iter().map(track).collect(),
        size,
    })
}
