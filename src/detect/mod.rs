//! A video → the tracks of the fingers in it, and where the phone's screen lies.

mod cursor;
mod dots;
mod fade;
mod faint;
mod finder;
mod follow;
mod infer;
mod layout;
mod learn;
mod link;
mod model;
mod observe;
mod passes;
mod pointer;
mod reaction;
mod rejoin;
mod shots;
mod sprite;
mod status_bar;
mod template;
mod track;
mod votes;
mod window;

use std::time::Duration;

use serde::Serialize;

pub use finder::Look;
pub use observe::{Observations, Sighting, Stir, Tick};
pub use passes::detect_touches;
pub use reaction::{Blot, Reaction};
pub use track::{Sample, TouchTrack};

use crate::geometry::Viewport;
use crate::video::VideoError;
use crate::vision::ModelError;

/// How Android's dot is looked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Detector {
    /// The model, or the template where ONNX Runtime is missing
    #[default]
    Auto,
    /// The trained networks
    Model,
    /// Fitting the dot's known artwork; needs no ONNX Runtime and does not see mouse cursors
    Template,
}

/// What shows the touches in a video.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Indicator {
    /// Android's dot.
    Dot,
    /// A mouse cursor.
    Cursor,
    /// Another mark, whose look was learnt from the video.
    Custom,
    /// Nothing; any touches are inferred.
    None,
}

/// Why a video could not be searched.
#[derive(Debug, thiserror::Error)]
pub enum DetectError {
    /// It could not be read.
    #[error(transparent)]
    Video(#[from] VideoError),
    /// The model could not run.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// Hears how far into the video the work has come, and the video's length if the file states it.
pub type Progress<'a> = &'a dyn Fn(Duration, Option<Duration>);

/// The touches in a video.
#[derive(Debug, Clone)]
pub struct Detection {
    /// What each frame showed.
    pub seen: Observations,
    /// The detector that ran: never `Auto`.
    pub detector: Detector,
    /// What shows the touches.
    pub indicator: Indicator,
    /// The indicator's diameter over the screen's shorter side; zero without one.
    pub indicator_size: f32,
    /// The screen's shorter side in dp, where the dot's size tells it.
    pub short_side_dp: Option<f32>,
    /// Where the screen lies. The first holds from the start.
    pub viewports: Vec<Viewport>,
    /// The fingers, in the order of their landing.
    pub tracks: Vec<TouchTrack>,
    /// In a video without an indicator, when the screen changed with nothing to explain it.
    pub unexplained: Vec<Duration>,
}
