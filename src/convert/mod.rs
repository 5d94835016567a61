//! A video → its gestures → a script with key frames.
//!
//! [`analyze`] reads the video, [`Conversion::new`] turns the result into steps, and
//! [`Conversion::save`] writes the script and its key frames.

mod analysis;
pub(crate) mod bar;
mod clicks;
mod crash;
mod dialog;
mod film;
mod filmed;
mod frames;
mod icons;
mod launcher;
mod mend;
mod navigation;
mod overlay;
mod recorder;
mod save;
mod steps;
pub(crate) mod still;
mod symptom;
mod touches;
pub(crate) mod typing;
pub mod wording;

use std::io;
use std::path::PathBuf;

pub use analysis::{Analysis, analyze, skim};
pub use film::{Change, Film, Secret, area_of, box_of};
pub use filmed::{Filmed, FilmedError, analyze_filmed};
pub use overlay::write_overlay;
pub use save::{check_free, save_copy, script_path};
pub use steps::Conversion;
pub use touches::DOUBTFUL_BELOW;
pub(crate) use touches::touch_steps;

pub use crate::detect::{DetectError, Detector, Indicator, Progress};
use crate::video::VideoError;

/// Why a script or an overlay could not be written. Nothing half-written is left.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// Something is in the way.
    #[error("{} exists; add --force to replace it, or choose another name", .0.display())]
    Exists(PathBuf),
    /// The output would take the place of the video.
    #[error("{} is the recording itself; choose another name", .0.display())]
    IsSource(PathBuf),
    /// The file system refused.
    #[error("cannot write {} ({}); check the folder and the free space", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// The video could not be read again.
    #[error(transparent)]
    Video(#[from] VideoError),
}
