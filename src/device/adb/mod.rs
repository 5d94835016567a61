//! An Android phone or emulator, reached through the adb server.

mod route;

use std::path::PathBuf;
use std::time::Instant;

pub use route::Route;

use super::{Action, Capture, Description, Device, DeviceError};
use crate::geometry::Screen;

/// Which phone to open, and how. Build it with `..Options::default()`.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The phone's serial. By default `ANDROID_SERIAL`, else the only phone attached.
    pub serial: Option<String>,
    /// The route that touches must take. By default the best one that works.
    pub inject: Option<Route>,
    /// The logical display, as `dumpsys display` numbers them. By default the main one.
    pub display: Option<u32>,
    /// The adb server as `HOST:PORT`. By default the one that the `adb` command would use.
    pub server: Option<String>,
    /// The `scrcpy-server` file. By default `SCRCPY_SERVER_PATH`, else scrcpy's install folders.
    pub scrcpy_server: Option<PathBuf>,
}

/// One line of the adb server's device list.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Listed {
    /// What `--device` takes.
    pub serial: String,
    /// adb's word for its state; `device` means ready.
    pub state: String,
    /// Its model, when adb knows it.
    pub model: Option<String>,
}

/// The devices that the adb server knows, ready or not.
pub fn list_devices(_options: &Options) -> Result<Vec<Listed>, DeviceError> {
    Err(unbuilt())
}

fn unbuilt() -> DeviceError {
    DeviceError::Unsupported("adb is not built yet".into())
}

/// An Android device.
pub struct Phone {}

impl Phone {
    /// Connects, wakes the screen and picks the route for touches.
    pub fn open(_options: &Options) -> Result<Self, DeviceError> {
        Err(unbuilt())
    }
}

impl Device for Phone {
    fn describe(&self) -> Description {
        unreachable!()
    }
    fn screen(&mut self) -> Result<Screen, DeviceError> {
        Err(unbuilt())
    }
    fn check(&self, _: &Action) -> Result<(), DeviceError> {
        Err(unbuilt())
    }
    fn look(&mut self, _: Instant) -> Result<Capture, DeviceError> {
        Err(unbuilt())
    }
    fn perform(&mut self, _: &Action) -> Result<(), DeviceError> {
        Err(unbuilt())
    }
}
