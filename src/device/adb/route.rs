//! The ways in which touches can reach an Android device, and the order they are tried in.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, Instant};

use super::connection::Connection;
use super::display::Viewport;
use crate::device::DeviceError;
use crate::touch::{TouchFrame, TouchPlan};

/// A frame sent later than this moves the rest of its gesture back. Catching up instead would
/// shorten a hold, and the burst would read as a fling.
const MAX_LATENESS: Duration = Duration::from_millis(8);

/// How touches reach an Android device. None needs root.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// A virtual touchscreen. Android 12 and later.
    Uinput,
    /// The server of the user's scrcpy install, timed by this computer.
    Scrcpy,
    /// Kernel events written to the real touchscreen, timed by this computer. Android 7 to 9.
    Evdev,
    /// The `input` command: one finger, and no faithful curves or flings.
    Input,
}

impl Route {
    /// Every route.
    pub const ALL: [Self; 4] = [Self::Uinput, Self::Scrcpy, Self::Evdev, Self::Input];

    /// The routes to try on this API level, best first.
    pub(super) fn preferred(api: u32) -> &'static [Self] {
        match api {
            31.. => &[Self::Uinput, Self::Scrcpy, Self::Input],
            29.. => &[Self::Scrcpy, Self::Input],
            _ => &[Self::Evdev, Self::Scrcpy, Self::Input],
        }
    }

    /// The word that `--inject` takes and reports show.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uinput => "uinput",
            Self::Scrcpy => "scrcpy",
            Self::Evdev => "evdev",
            Self::Input => "input",
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Route {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let named = |route: &Self| route.name().eq_ignore_ascii_case(word);
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            format!("`{word}` is not a route; choose one of {names}")
        })
    }
}

/// An open route.
pub(super) trait Injector: Send {
    /// Why this route cannot play `plan` on a screen of `px_per_dp`, when it cannot.
    fn refusal(&self, _plan: &TouchPlan, _px_per_dp: f32) -> Option<String> {
        None
    }

    /// Plays `plan` and returns when it is over.
    fn play(&mut self, plan: &TouchPlan, on: Surface) -> Result<(), DeviceError>;
}

/// Where a gesture is played.
pub(super) struct Surface<'a> {
    pub(super) connection: &'a mut Connection,
    pub(super) viewport: &'a Viewport,
    pub(super) px_per_dp: f32,
}

/// Why a route does not work on a device, as a reason that reads after "cannot be used:".
pub(super) fn unusable(reason: impl Into<String>) -> DeviceError {
    DeviceError::Unsupported(reason.into())
}

/// Hands each frame of `plan` to `send` when it is due by this computer's clock.
pub(super) fn pace(
    plan: &TouchPlan,
    mut send: impl FnMut(&TouchFrame) -> Result<(), DeviceError>,
) -> Result<(), DeviceError> {
    let mut start = Instant::now();
    for frame in &plan.frames {
        let due = start + frame.at;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        send(frame)?;
        let lateness = due.elapsed();
        if lateness > MAX_LATENESS {
            start += lateness;
        }
    }
    Ok(())
}
