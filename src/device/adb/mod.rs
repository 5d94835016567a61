//! An Android phone or emulator, reached through the adb server.
//!
//! [`Phone`] is the [`Device`](super::Device). `docs/android.md` describes the routes that touches take.

mod apps;
mod capture;
mod connection;
mod crashes;
mod display;
mod evdev;
mod input;
mod keyboard;
mod listing;
mod phone;
mod process;
mod route;
mod scrcpy;
mod self_test;
mod server;
mod touchscreen;
mod uinput;
mod window;

use std::path::PathBuf;

pub(crate) use apps::launch;
pub(crate) use connection::{Connection, SCRATCH_FOLDER, Undo, words};
pub(crate) use display::Viewport;
pub use listing::Listed;
pub use phone::Phone;
pub(crate) use process::{Process, Waited};
pub use route::Route;
pub use scrcpy::find_scrcpy_server;
pub use self_test::{Finding, Health, self_test};
pub use server::list_devices;
pub(crate) use touchscreen::{Axis, Touchscreen};
pub(crate) use window::wake;

/// Hands `bytes` to each reader of what a phone or the adb server answers.
#[cfg(any(test, fuzzing))]
pub(crate) fn read_as_any_reply(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    capture::decode(bytes);
    Touchscreen::parse_all(&text);
    crashes::parse(&text);
    let _ = apps::shortcut_intents(&text, "com.example", "New");
    complaint(&text);
    for line in text.lines() {
        if let Some(viewport) = Viewport::parse(line) {
            viewport.on_panel(viewport.in_pixels([0.5, 0.5]));
        }
        Listed::parse(line).map(|it| it.trouble());
    }
}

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

/// The text between the first `open` and the next `close`, or the end when there is none.
pub(crate) fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    text.split_once(open)?.1.split(close).next()
}

/// Every whole number in `text`, in order.
pub(super) fn numbers(text: &str) -> Vec<i32> {
    text.split(|c: char| !c.is_ascii_digit() && c != '-')
        .filter_map(|word| word.parse().ok())
        .collect()
}

/// The line of a command's output that best says what went wrong.
pub(crate) fn complaint(output: &str) -> &str {
    let lines = || output.lines().map(str::trim).filter(|l| !l.is_empty());
    let names_a_cause = |line: &&str| {
        let line = line.to_lowercase();
        line.contains("exception:") || line.contains("error:")
    };
    lines()
        .find(names_a_cause)
        .or_else(|| lines().next_back())
        .unwrap_or("it gave no reason")
}
