//! Chromium as the stand-in's app: it gets the touches, keys and rotation, and gives the pixels.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use super::{Touch, eventually};

pub struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    last_id: u64,
    unanswered: HashSet<u64>,
    /// The stack trace of each uncaught exception that has not been logged yet.
    exceptions: Vec<String>,
    url: String,
    size: [u32; 2],
    /// One moment on both clocks.
    epoch: (Instant, f64),
    _profile: tempfile::TempDir,
}

impl Browser {
    /// Shows `url` on a screen of `size` pixels, with `scale` of them in a dp.
    pub fn open(url: &str, size: [u32; 2], scale: f32) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let script = r#"exec "$0" --headless --no-sandbox --disable-gpu --disable-background-networking \
            --disable-component-update --hide-scrollbars --remote-debugging-pipe --user-data-dir="$TMPDIR" 3<&0 4>&1 >/dev/null 2>&1"#;
        let mut child = Command::new("sh")
            .args(["-c", script])
            .arg(reenact::device::chrome::find_browser().unwrap())
            .env("TMPDIR", profile.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()
            .unwrap();
        let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
        let mut browser = Self {
            answers: BufReader::new(child.stdout.take().unwrap()),
            child,
            session: None,
            last_id: 0,
            unanswered: HashSet::new(),
            exceptions: Vec::new(),
            url: url.into(),
            size: [0; 2],
            epoch: (Instant::now(), since_1970.as_secs_f64()),
            _profile: profile,
        };
        let mut target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        target["flatten"] = true.into();
        browser.session = Some(browser.call("Target.attachToTarget", target)["sessionId"].take());
        browser.resize(size, scale);
        browser.call(
            "Emulation.setTouchEmulationEnabled",
            json!({"enabled": true, "maxTouchPoints": 10}),
        );
        browser.call("Runtime.enable", json!({}));
        browser.restart();
        browser
    }

    /// Loads the page afresh.
    pub fn restart(&mut self) {
        for (url, protocol) in [
            ("about:blank".to_owned(), "about:"),
            (self.url.clone(), "http:"),
        ] {
            self.call("Page.navigate", json!({"url": url}));
            let loaded = json!({"expression": "location.protocol + document.readyState"});
            eventually("the page has loaded", || {
                self.call("Runtime.evaluate", loaded.clone())["result"]["value"]
                    == format!("{protocol}complete")
            });
        }
        self.call("Page.resetNavigationHistory", json!({}));
        self.pixels();
    }

    /// The stack traces of the uncaught exceptions since this was last asked.
    pub fn exceptions(&mut self) -> Vec<String> {
        self.call("Runtime.evaluate", json!({"expression": "0"}));
        std::mem::take(&mut self.exceptions)
    }

    /// Follows the display when it turns.
    pub fn resize(&mut self, size: [u32; 2], scale: f32) {
        if std::mem::replace(&mut self.size, size) == size {
            return;
        }
        let [width, height] = size.map(|pixels| (pixels as f32 / scale).ceil() as u32);
        let (way, angle) = if width > height {
            ("landscapePrimary", 90)
        } else {
            ("portraitPrimary", 0)
        };
        let metrics = json!({
            "width": width, "height": height, "deviceScaleFactor": scale, "mobile": true,
            "screenOrientation": {"type": way, "angle": angle},
        });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn type_text(&mut self, text: &str) {
        for letter in text.chars().map(String::from) {
            self.stroke(&letter, 0, &letter);
        }
    }

    /// Presses the key with Android's `code`, if it is one that reaches a page.
    pub fn press(&mut self, code: u32) {
        match code {
            4 => drop(self.call("Runtime.evaluate", json!({"expression": "history.back()"}))),
            61 => self.stroke("Tab", 9, ""),
            66 => self.stroke("Enter", 13, "\r"),
            67 => self.stroke("Backspace", 8, ""),
            _ => {}
        }
    }

    fn stroke(&mut self, key: &str, code: u32, text: &str) {
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event =
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Does not wait for the answer, which would hold a fling up.
    pub fn touch(&mut self, touch: Touch, scale: f32) {
        let kind = match touch.phase {
            "down" => "touchStart",
            "move" => "touchMove",
            _ => "touchEnd",
        };
        let [x, y] = touch.point.map(|pixels| pixels / scale);
        let timestamp = self.epoch.1 + (touch.stamp - self.epoch.0).as_secs_f64();
        let points = [json!({"x": x, "y": y, "id": touch.finger})];
        self.send(
            "Input.dispatchTouchEvent",
            json!({"type": kind, "touchPoints": points, "timestamp": timestamp}),
        );
    }

    /// The screen as rows of RGBA.
    pub fn pixels(&mut self) -> Vec<u8> {
        // A screenshot rescales the page for a moment, which would displace a touch on its way.
        while !self.unanswered.is_empty() {
            self.receive();
        }
        let shot = self.call("Page.captureScreenshot", json!({"optimizeForSpeed": true}));
        let png = BASE64_STANDARD
            .decode(shot["data"].as_str().unwrap())
            .unwrap();
        let picture = image::load_from_memory(&png).unwrap().into_rgba8();
        let [width, height] = self.size.map(|side| side as usize);
        let rows = picture.chunks(4 * picture.width() as usize).take(height);
        rows.map(|row| &row[..4 * width])
            .collect::<Vec<_>>()
            .concat()
    }

    fn send(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        self.unanswered.insert(self.last_id);
        let mut message = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        let pipe = self.child.stdin.as_mut().unwrap();
        pipe.write_all(format!("{message}\0").as_bytes()).unwrap();
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id {
                return message["result"].take();
            }
        }
    }

    fn receive(&mut self) -> Value {
        let bytes = (&mut self.answers).split(0).next().expect("Chromium ended");
        let message: Value = serde_json::from_slice(&bytes.unwrap()).unwrap();
        self.unanswered.remove(&message["id"].as_u64().unwrap_or(0));
        let thrown = message["params"]["exceptionDetails"]["exception"]["description"].as_str();
        self.exceptions.extend(thrown.map(str::to_owned));
        message
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}
