//! Footage of a hand on a screen → an analysis like that of a screen recording.

use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::{Analysis, DetectError, Detector, Indicator, Progress, analyze};
use crate::camera::hand::{self, SHORT_SIDE_DP, Survey};
use crate::camera::{CameraError, Xy};
use crate::geometry::{Rotation, VideoRect, Viewport};
use crate::video::VideoError;

/// An analysis of footage, and the temporary video of the bare screen that it refers to.
pub struct Filmed {
    /// Its gestures are in the pixels of the rectified screen.
    pub analysis: Analysis,
    _screen: NamedTempFile,
}

/// Why footage could not be read.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum FilmedError {
    #[error(transparent)]
    Camera(#[from] CameraError),
    #[error(transparent)]
    Screen(#[from] DetectError),
}

/// Reads the footage at `path`. `corners` are as [`Survey::of`] takes them.
pub fn analyze_filmed(
    path: &Path,
    corners: Option<[Xy; 4]>,
    progress: Progress<'_>,
) -> Result<Filmed, FilmedError> {
    let survey = Survey::of(path, corners, progress)?;
    let unwritable = |error| CameraError::from(VideoError::Open(error));
    let screen = NamedTempFile::with_suffix(".mp4").map_err(unwritable)?;
    let footage = hand::read(path, survey, screen.reopen().map_err(unwritable)?, progress)?;
    let [width, height] = footage.size.map(|side| side as f32);
    let rect = VideoRect {
        x: 0.0,
        y: 0.0,
        width,
        height,
    };
    // Only the frames and their changes are wanted from this; it has no indicator to find.
    let mut analysis = Analysis {
        indicator: Indicator::None,
        indicator_size: 0.0,
        short_side_dp: Some(SHORT_SIDE_DP as f32),
        viewports: vec![Viewport {
            since: Duration::ZERO,
            rect,
            turn: Rotation::R0,
        }],
        unexplained: Vec::new(),
        ..analyze(screen.path(), Detector::Template, &|_, _| {})?
    };
    analysis.set_tracks(footage.tracks);
    Ok(Filmed {
        analysis,
        _screen: screen,
    })
}
