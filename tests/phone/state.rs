//! What a stand-in phone is, and everything that has happened to it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::adbd::{Inlet, Outlet};
use super::kernel::Panel;

/// One finger's event as an app gets it, in pixels of the display.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Touch {
    /// `down`, `move` or `up`.
    pub phase: &'static str,
    pub finger: i64,
    pub point: [f32; 2],
    /// The time that the event carries, from which apps work out speeds.
    pub stamp: Instant,
    pub display: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lock {
    Open,
    Swipe,
    Code,
}

/// The revisions of the `uinput` tool, oldest first.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum UinputKind {
    /// A delay counts from now at the earliest; `sync` is fatal.
    First,
    /// As `First`, with `sync`.
    WithSync,
    /// Delays add up from registration, and events are stamped with that sum.
    Summing,
    /// As `Summing`, with `updateTimeBase`; events are stamped when they are read.
    StampsOnRead,
}

type SizeAndColour = ([u32; 2], [u8; 3]);

pub struct State {
    pub release: u32,
    pub api: u32,
    pub wide_processes: bool,
    pub uinput: Option<UinputKind>,
    /// Whether `/dev/uinput` is closed to the shell, which the tool says only to the log.
    pub uinput_denied: bool,
    pub authorised: bool,
    /// Xiaomi's default.
    pub refuses_injection: bool,
    pub hides_touchscreen: bool,
    /// Whether a second `screenrecord` fails while one runs.
    pub one_encoder: bool,

    /// In the natural orientation, as are the overrides.
    pub panel: [u32; 2],
    pub density: u32,
    pub size_override: Option<[u32; 2]>,
    pub density_override: Option<u32>,
    /// The size of an external display, which is number 2.
    pub external: Option<[u32; 2]>,
    pub awake: bool,
    pub lock: Lock,
    pub secure: bool,
    /// Whether the app in front is upright whatever the lock says.
    pub fixed_orientation: bool,
    pub colour: [u8; 3],
    /// The package in front.
    pub front: String,
    pub keyboard: bool,

    /// By `namespace name`.
    pub settings: BTreeMap<String, String>,
    pub files: BTreeMap<String, Vec<u8>>,
    pub log: Vec<String>,
    pub clipboard: Option<String>,
    /// What `screenrecord` writes, one file for each run.
    pub footage: VecDeque<Vec<u8>>,
    /// The number of touches after which the cable comes out.
    pub pull_cable_at_touch: Option<usize>,

    pub touches: Vec<Touch>,
    pub keys: Vec<u32>,
    /// The focused field.
    pub text: String,
    pub started: Vec<String>,
    /// What was done to the app, in order.
    pub app_events: Vec<String>,
    /// For each `screenrecord`: its arguments, and whether Show taps was on.
    pub recordings: Vec<(String, bool)>,
    pub recorders_running: usize,
    pub capture_time: Duration,
    /// What Android would have misread. Any entry fails the test.
    pub faults: Vec<String>,

    /// The names of the virtual touchscreens that Android has opened.
    pub virtual_screens: BTreeSet<String>,
    pub(super) glass: Panel,
    pub(super) booted: Instant,
    pub(super) last_pid: u32,
    pub(super) interrupted: BTreeSet<u32>,
    pub(super) listeners: Vec<Sender<String>>,
    pub(super) sockets: BTreeMap<String, Sender<(Inlet, Outlet)>>,
    pub(super) last_frame: Option<(SizeAndColour, Arc<Vec<u8>>)>,
}

impl State {
    pub fn android(release: u32) -> Self {
        let (api, panel, density, uinput) = match release {
            9 => (28, [720, 1280], 320, None),
            11 => (30, [1080, 2280], 440, None),
            12 => (31, [1080, 2400], 420, Some(UinputKind::First)),
            15 => (35, [1080, 2400], 420, Some(UinputKind::Summing)),
            16 => (36, [1280, 2856], 480, Some(UinputKind::StampsOnRead)),
            _ => panic!("there is no profile for Android {release}"),
        };
        let settings = [
            ("system accelerometer_rotation", "1"),
            ("system user_rotation", "0"),
            (
                "secure long_press_timeout",
                if api >= 30 { "400" } else { "500" },
            ),
        ];
        Self {
            release,
            api,
            wide_processes: true,
            uinput,
            uinput_denied: false,
            authorised: true,
            refuses_injection: false,
            hides_touchscreen: false,
            one_encoder: false,
            panel,
            density,
            size_override: None,
            density_override: None,
            external: None,
            awake: true,
            lock: Lock::Open,
            secure: false,
            fixed_orientation: false,
            colour: [200, 220, 240],
            settings: settings
                .map(|(name, value)| (name.into(), value.into()))
                .into(),
            files: BTreeMap::new(),
            log: Vec::new(),
            clipboard: None,
            footage: VecDeque::new(),
            pull_cable_at_touch: None,
            touches: Vec::new(),
            keys: Vec::new(),
            text: String::new(),
            started: Vec::new(),
            app_events: Vec::new(),
            front: super::commands::APP.into(),
            keyboard: false,
            recordings: Vec::new(),
            recorders_running: 0,
            capture_time: Duration::ZERO,
            faults: Vec::new(),
            virtual_screens: BTreeSet::new(),
            glass: Panel::glass(),
            booted: Instant::now(),
            last_pid: 1000,
            interrupted: BTreeSet::new(),
            listeners: Vec::new(),
            sockets: BTreeMap::new(),
            last_frame: None,
        }
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str)
    }

    pub fn lock_rotation(&mut self, quarters: &str) {
        self.settings
            .insert("system accelerometer_rotation".into(), "0".into());
        self.settings
            .insert("system user_rotation".into(), quarters.into());
    }

    /// Quarter turns. The phone lies flat, so the sensor says upright.
    pub fn rotation(&self) -> u32 {
        match self.setting("system accelerometer_rotation") {
            Some("0") if !self.fixed_orientation => {
                self.settings["system user_rotation"].parse().unwrap()
            }
            _ => 0,
        }
    }

    fn turned(&self, [width, height]: [u32; 2]) -> [u32; 2] {
        if self.rotation() % 2 == 1 {
            [height, width]
        } else {
            [width, height]
        }
    }

    /// The size that apps see now.
    pub fn logical(&self) -> [u32; 2] {
        self.turned(self.size_override.unwrap_or(self.panel))
    }

    pub(super) fn turned_panel(&self) -> [u32; 2] {
        self.turned(self.panel)
    }

    /// Left, top, right and bottom of the logical display, fitted and centred on the panel.
    pub(super) fn physical_frame(&self) -> [u32; 4] {
        let ([w, h], [panel_w, panel_h]) = (self.logical(), self.turned_panel());
        let (shown_w, shown_h) = match panel_w * h < panel_h * w {
            true => (panel_w, h * panel_w / w),
            false => (w * panel_h / h, panel_h),
        };
        let (left, top) = ((panel_w - shown_w) / 2, (panel_h - shown_h) / 2);
        [left, top, left + shown_w, top + shown_h]
    }

    /// Pixels in a dp.
    pub fn scale(&self) -> f32 {
        self.density_override.unwrap_or(self.density) as f32 / 160.0
    }

    /// How many fingers the app thinks are down.
    pub fn fingers_down(&self) -> usize {
        let count = |phase| {
            self.touches
                .iter()
                .filter(|touch| touch.phase == phase)
                .count()
        };
        count("down") - count("up")
    }
}
