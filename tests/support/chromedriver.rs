//! The real chromedriver, on a free loopback port.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};
use serde_json::{Value, json};

/// Dropping it ends the driver and its browsers.
pub struct Chromedriver {
    /// What follows `webdriver:`.
    pub url: String,
    child: Child,
    _scratch: tempfile::TempDir,
}

impl Chromedriver {
    pub fn start() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let mut child = Command::new("chromedriver")
            .arg("--port=0")
            .env("TMPDIR", scratch.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .expect("chromedriver is not on PATH; run scripts/setup");
        let mut lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let port = lines.find_map(|line| {
            let (_, port) = line.split_once("started successfully on port ")?;
            Some(port.trim_end_matches('.').to_owned())
        });
        std::thread::spawn(move || lines.count());
        let url = format!(
            "http://127.0.0.1:{}",
            port.expect("chromedriver did not start")
        );
        Self {
            url,
            child,
            _scratch: scratch,
        }
    }

    /// Capabilities for a headless phone of `width` x `height` dp, at `scale` pixels a dp.
    pub fn capabilities(width: u32, height: u32, scale: f32) -> Value {
        let mut args = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-component-update",
        ];
        args.extend(
            rustix::process::geteuid()
                .is_root()
                .then_some("--no-sandbox"),
        );
        let metrics = json!({"width": width, "height": height, "pixelRatio": scale, "touch": true});
        json!({
            "browserName": "chrome",
            "goog:chromeOptions": {"args": args, "mobileEmulation": {"deviceMetrics": metrics}},
        })
    }
}

impl Drop for Chromedriver {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}
