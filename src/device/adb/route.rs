//! The ways in which touches can reach an Android device, and the order they are tried in.

use std::fmt;
use std::str::FromStr;

/// How touches reach an Android device. None needs root.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// A virtual touchscreen, timed on the device. Android 12 and later.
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
