//! The targets that a script replays on, behind one small trait.

pub mod adb;
pub mod chrome;
mod open;
mod web;
pub mod webdriver;

use std::time::{Duration, Instant};

use crate::geometry::{Rotation, Screen};
use crate::picture::Picture;
use crate::touch::TouchPlan;

pub use crate::script::Key;
pub use open::{OpenOptions, open};

/// Why a target could not do what was asked. Each message is one line: the cause, then the next step.
#[derive(Debug, thiserror::Error)]
pub enum DeviceError {
    /// The target cannot be reached or used. Nothing was sent.
    #[error("{0}")]
    NotSent(String),
    /// The connection broke during an action, so part or all of it may have arrived.
    #[error("{0}")]
    MaybeSent(String),
    /// The target, or the route to it, cannot do this at all.
    #[error("{0}")]
    Unsupported(String),
}

/// One thing to do on a target.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Play a whole gesture.
    Touch(TouchPlan),
    /// Press and release a key.
    Key(Key),
    /// Type into the focused field.
    Text(String),
    /// Turn the display, returning once it has turned.
    Rotate(Rotation),
    /// Start this app afresh, keeping its data.
    Launch(String),
}

/// What a target is, for reports.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Description {
    /// Its name. Never holds credentials.
    pub name: String,
    /// How touches reach it, such as `uinput`.
    pub route: String,
    /// How long a press must last to be a long press.
    #[serde(skip)]
    pub long_press: Duration,
}

/// A picture of a target's screen.
#[derive(Debug, Clone)]
pub struct Capture {
    /// The whole screen in its current rotation, possibly scaled down.
    pub picture: Picture,
    /// Whether the target hides what it shows, so that the picture proves nothing.
    pub hidden: bool,
}

/// A target. Dropping it lifts every finger and undoes what it changed.
pub trait Device {
    /// What this target is.
    fn describe(&self) -> Description;

    /// The screen as it is now.
    fn screen(&mut self) -> Result<Screen, DeviceError>;

    /// Refuses an action that this target cannot perform faithfully. Sends nothing.
    fn check(&self, action: &Action) -> Result<(), DeviceError>;

    /// A picture that shows the screen as it was at some time after `after`.
    fn look(&mut self, after: Instant) -> Result<Capture, DeviceError>;

    /// Performs `action` and returns when it is over.
    fn perform(&mut self, action: &Action) -> Result<(), DeviceError>;

    /// One line for each crash or ANR of `app` (or of any app) since the target was opened.
    /// `None` when the target cannot tell.
    fn crashes(&mut self, _app: Option<&str>) -> Result<Option<Vec<String>>, DeviceError> {
        Ok(None)
    }

    /// The text on the screen. `None` when the target cannot tell.
    fn text(&mut self) -> Result<Option<String>, DeviceError> {
        Ok(None)
    }
}
