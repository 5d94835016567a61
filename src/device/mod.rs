//! The targets that a script replays on, behind one small trait.

pub mod adb;
pub mod chrome;
mod crash;
pub(crate) mod hierarchy;
mod web;
pub mod webdriver;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use url::Url;

use crate::geometry::{Rotation, Screen};
use crate::picture::Picture;
use crate::touch::TouchPlan;
use crate::vision::Node;

pub use crate::script::Key;
pub use crate::target::{OpenOptions, open};
pub use crash::Crash;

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
    /// Start this app, or bring it to the front as it was left.
    Resume(String),
    /// End this app, keeping its data.
    Close(String),
    /// Erase this app's data.
    Reset(String),
    /// Start one of an app's launcher shortcuts.
    Shortcut {
        /// The app.
        app: String,
        /// The shortcut's label.
        label: String,
    },
    /// Open a URL in an app, and in no other.
    Open {
        /// The app.
        app: String,
        /// What [`crate::script::parse_link`] has read.
        url: Url,
    },
    /// Install the app in this file, keeping the data of an earlier version.
    Install(PathBuf),
    /// Copy this file to where the target's file pickers offer it.
    Push(PathBuf),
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

    /// The app that this target was opened on, if it shows only one. A browser's is its page.
    fn own_app(&self) -> Option<String> {
        None
    }

    /// Each crash of `app` (or of any app) since the target was opened, oldest first.
    /// `None` when the target cannot tell.
    fn crashes(&mut self, _app: Option<&str>) -> Result<Option<Vec<Crash>>, DeviceError> {
        Ok(None)
    }

    /// The package of the app in front. `None` when the target cannot tell.
    fn front_app(&mut self) -> Result<Option<String>, DeviceError> {
        Ok(None)
    }

    /// The class of the Android activity in front. `None` when the target cannot tell.
    fn front_activity(&mut self) -> Result<Option<String>, DeviceError> {
        Ok(None)
    }

    /// Whether a soft keyboard is showing. `None` when the target cannot tell.
    fn shows_keyboard(&mut self) -> Result<Option<bool>, DeviceError> {
        Ok(None)
    }

    /// The widgets on the screen, which may take seconds. `None` when the target cannot tell.
    fn hierarchy(&mut self) -> Result<Option<Vec<Node>>, DeviceError> {
        Ok(None)
    }

    /// The end of `app`'s own log. `None` when the target has none.
    fn log(&mut self, _app: &str) -> Result<Option<String>, DeviceError> {
        Ok(None)
    }

    /// The text on the screen. `None` when the target cannot tell.
    fn text(&mut self) -> Result<Option<String>, DeviceError> {
        Ok(None)
    }
}
