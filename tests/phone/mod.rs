//! A stand-in phone: an adbd on loopback, to which a private copy of the real adb server connects.
//!
//! It is written from Android's side of each protocol and shares no encoder or parser with the
//! product. What it is given ends up in [`State`]; it can also feed a page in Chromium.

#![allow(dead_code, reason = "each test binary uses a part")]

mod adbd;
mod browser;
mod commands;
mod dumps;
mod input;
mod kernel;
mod recorder;
mod scrcpy;
mod server;
mod shell;
mod state;
mod uinput;

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use reenact::device::adb::{Options, Phone, Route};

pub use server::AdbServer;
#[allow(unused_imports, reason = "each test binary uses a part")]
pub use state::{Lock, State, Touch, UinputKind};

/// How long something may take to happen. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// What the threads of one phone share.
pub struct Handset {
    state: Mutex<State>,
    browser: Mutex<Option<browser::Browser>>,
    cable: Mutex<Option<TcpStream>>,
}

impl Handset {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Does `work` on the page that is the app, if there is one.
    fn on_page(&self, work: impl FnOnce(&mut browser::Browser)) {
        if let Some(browser) = &mut *self.browser.lock().unwrap() {
            work(browser);
        }
    }

    /// Hands a touch to the app in front.
    fn deliver(&self, touch: Touch) {
        let mut state = self.state();
        state.touches.push(touch);
        let (pulled, scale) = (
            state.pull_cable_at_touch == Some(state.touches.len()),
            state.scale(),
        );
        drop(state);
        self.on_page(|page| page.touch(touch, scale));
        if pulled {
            self.pull_cable();
        }
    }

    fn pull_cable(&self) {
        if let Some(cable) = self.cable.lock().unwrap().take() {
            let _ = cable.shutdown(Shutdown::Both);
        }
    }
}

/// One phone, attached to its adb server.
pub struct StandIn {
    pub serial: String,
    pub server: Arc<AdbServer>,
    handset: Arc<Handset>,
}

impl StandIn {
    /// A phone with this Android release: 9, 11, 12, 15 or 16.
    pub fn android(release: u32) -> Self {
        Self::attach(State::android(release), Arc::new(AdbServer::start()))
    }

    pub fn attach(state: State, server: Arc<AdbServer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let serial = listener.local_addr().unwrap().to_string();
        let handset = Arc::new(Handset {
            state: Mutex::new(state),
            browser: Mutex::default(),
            cable: Mutex::default(),
        });
        let phone = Self {
            serial,
            server,
            handset,
        };
        phone.connect(listener);
        phone
    }

    fn connect(&self, listener: TcpListener) {
        let wanted = if self.state().authorised {
            "device"
        } else {
            "unauthorized"
        };
        let served = self.handset.clone();
        std::thread::spawn(move || adbd::serve(listener, served));
        let answer = self.server.adb(&["connect", &self.serial]);
        eventually(&format!("the phone is listed after {answer:?}"), || {
            self.server
                .adb(&["devices"])
                .contains(&format!("{}\t{wanted}", self.serial))
        });
    }

    /// Pulls the cable, and puts it back after `time`.
    pub fn unplug_for(&self, time: Duration) {
        self.pull_cable();
        self.server.adb(&["disconnect", &self.serial]);
        std::thread::sleep(time);
        self.connect(TcpListener::bind(&self.serial).unwrap());
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.handset.state()
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, ready: impl Fn(&State) -> bool) {
        eventually(what, || ready(&self.state()));
    }

    pub fn pull_cable(&self) {
        self.handset.pull_cable();
    }

    /// Makes the page at `url` the app in front.
    pub fn show(&self, url: &str) {
        let (size, scale) = {
            let state = self.state();
            (state.logical(), state.scale())
        };
        *self.handset.browser.lock().unwrap() = Some(browser::Browser::open(url, size, scale));
    }

    /// A real finger on the glass, at a point of the display, or lifted.
    pub fn finger(&self, at: Option<[f32; 2]>) {
        kernel::finger(&self.handset, at);
    }

    /// A file that the stand-in runs as this version of scrcpy's server.
    pub fn scrcpy_server(&self, version: &str) -> PathBuf {
        let path = self.server.folder.path().join(format!("scrcpy-{version}"));
        std::fs::write(&path, format!("{}{version}", scrcpy::JAR_MARK)).unwrap();
        path
    }

    /// Options for this phone, on a computer without scrcpy.
    pub fn options(&self) -> Options {
        Options {
            serial: Some(self.serial.clone()),
            server: Some(format!("127.0.0.1:{}", self.server.port)),
            scrcpy_server: Some(self.server.no_scrcpy()),
            ..Options::default()
        }
    }

    /// Options for this phone, on a computer with scrcpy.
    pub fn options_with_scrcpy(&self) -> Options {
        Options {
            scrcpy_server: Some(self.scrcpy_server("4.1")),
            ..self.options()
        }
    }

    /// Opens the phone on `route`, with scrcpy installed only if that is the route.
    pub fn open(&self, route: Route) -> Phone {
        let options = match route {
            Route::Scrcpy => self.options_with_scrcpy(),
            _ => self.options(),
        };
        Phone::open(&Options {
            inject: Some(route),
            ..options
        })
        .unwrap()
    }

    /// The `reenact` command, set up to find this phone's server.
    pub fn reenact(&self, args: &[&str]) -> Command {
        self.server.reenact(args)
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.handset.pull_cable();
        self.handset.browser.lock().unwrap().take();
        let faults = std::mem::take(&mut self.state().faults);
        assert!(
            faults.is_empty() || std::thread::panicking(),
            "the phone was sent what Android would misread: {faults:?}"
        );
    }
}

#[track_caller]
pub fn eventually(what: &str, mut ready: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !ready() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Runs `command`, and returns its exit code, stdout and stderr.
pub fn run(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

/// Reads the messages of `reenact record`, whose stderr is piped, until it says that it records.
pub fn wait_until_recording(recorder: &mut Child) -> impl Iterator<Item = String> + use<> {
    let messages = BufReader::new(recorder.stderr.take().unwrap()).lines();
    let mut messages = messages.map(Result::unwrap);
    let first = messages.next().unwrap_or_default();
    assert!(first.starts_with("Recording"), "{first}");
    messages
}

/// Ends `reenact record` as its user does, and returns the rest of its messages.
pub fn press_enter(recorder: &mut Child, messages: impl Iterator<Item = String>) -> String {
    recorder.stdin.take().unwrap().write_all(b"\n").unwrap();
    let messages = messages.collect::<Vec<_>>().join("\n");
    assert!(recorder.wait().unwrap().success(), "{messages}");
    messages
}
