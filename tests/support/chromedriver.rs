//! The real chromedriver, on a free loopback port.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal};
use serde_json::{Value, json};

/// With `--port=0` the driver takes a free IPv6 port, and exits if that number is in use on IPv4.
const TRIES: usize = 20;
const PORT_IN_USE: &str = "port not available";

/// Dropping it ends the driver and its browsers.
pub struct Chromedriver {
    /// What follows `webdriver:`.
    pub url: String,
    child: Child,
    _scratch: tempfile::TempDir,
}

impl Chromedriver {
    pub fn start() -> Self {
        for _ in 0..TRIES {
            match Self::try_start() {
                Ok(driver) => return driver,
                Err(said) => assert!(said.contains(PORT_IN_USE), "chromedriver said: {said}"),
            }
        }
        panic!("chromedriver found no free port in {TRIES} tries");
    }

    /// The error is what the driver printed, and how it ended.
    fn try_start() -> Result<Self, String> {
        let scratch = tempfile::tempdir().unwrap();
        let (output, writer) = std::io::pipe().unwrap();
        let mut child = Command::new("chromedriver")
            .arg("--port=0")
            .env("TMPDIR", scratch.path())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .process_group(0)
            .spawn()
            .expect("chromedriver is not on PATH; run scripts/setup");
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        let mut said = String::new();
        while let Some(line) = lines.next() {
            if let Some((_, port)) = line.split_once("started successfully on port ") {
                std::thread::spawn(move || lines.count());
                return Ok(Self {
                    url: format!("http://127.0.0.1:{}", port.trim_end_matches('.')),
                    child,
                    _scratch: scratch,
                });
            }
            said += &format!("{line}\n");
        }
        Err(format!("{said}{}", child.wait().unwrap()))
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
