//! Finds Chromium, starts it headless with an empty profile, and owns it until it has gone.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use rustix::process::{Pid, Signal};
use tempfile::TempDir;

use crate::device::DeviceError;

/// The environment variable that names the browser to use.
const BROWSER_VARIABLE: &str = "REENACT_CHROME";

const BROWSERS: [&str; 6] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

const FLAGS: [&str; 14] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    // Predicted scrolling makes a drag end up to a move short or long, depending on the load.
    "--disable-features=ResamplingScrollEvents,FilteringScrollPrediction",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--hide-scrollbars",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
];

/// Chromium takes its DevTools pipe on descriptors 3 and 4, which `Command` cannot set safely.
/// Unlike a port, a pipe is closed to other users, and Chromium exits when its other end goes.
const MOVE_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

const LOG_FILE: &str = "stderr.log";

/// The browser that `chrome:URL` uses: `REENACT_CHROME`, else Chromium or Chrome on `PATH`.
pub fn find_browser() -> Result<PathBuf, DeviceError> {
    let found = match std::env::var_os(BROWSER_VARIABLE) {
        Some(name) => which::which(&name).map_err(|_| {
            format!("{BROWSER_VARIABLE} is {name:?}, which is no program; correct it or unset it")
        }),
        None => (BROWSERS.iter().find_map(|name| which::which(name).ok())).ok_or_else(|| {
            format!("Chromium is not on PATH; install it, or name it in {BROWSER_VARIABLE}")
        }),
    };
    found.map_err(DeviceError::NotSent)
}

/// A running browser. Dropping it ends its processes and removes its profile.
pub(super) struct Process {
    child: Child,
    folder: TempDir,
}

impl Process {
    /// Starts `program` with `scale` pixels to a dp, and returns the two ends of its DevTools pipe.
    pub fn start(program: &Path, scale: f32) -> std::io::Result<(Self, ChildStdin, ChildStdout)> {
        let folder = tempfile::Builder::new().prefix("reenact-").tempdir()?;
        let mut profile = std::ffi::OsString::from("--user-data-dir=");
        profile.push(folder.path().join("profile"));
        let mut child = Command::new("sh")
            .args(["-c", MOVE_PIPES])
            .arg(program)
            .args(FLAGS)
            // With the scale only emulated, a capture in mid-fling shortens the fling by up to a quarter.
            .arg(format!("--force-device-scale-factor={scale}"))
            // Chromium refuses to start its sandbox as root.
            .args(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            )
            .arg(profile)
            .arg("about:blank")
            .env("TMPDIR", folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(folder.path().join(LOG_FILE))?)
            // Its own group, so that Ctrl-C reaches only us and we can end all of it.
            .process_group(0)
            .spawn()?;
        let commands = child.stdin.take().expect("stdin is piped");
        let answers = child.stdout.take().expect("stdout is piped");
        Ok((Self { child, folder }, commands, answers))
    }

    /// The line of its stderr that best explains why it stopped.
    pub fn last_words(&self) -> String {
        let log = fs::read(self.folder.path().join(LOG_FILE)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let fatal = log.lines().find(|line| line.contains("FATAL"));
        fatal
            .or(log.lines().next_back())
            .unwrap_or("no message")
            .to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The profile is thrown away, so nothing is lost by not asking it to close.
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}
