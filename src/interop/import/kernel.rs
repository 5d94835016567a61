//! The kernel events of all input devices → finger tracks in the screen's pixels, and key presses.

use std::collections::BTreeMap;
use std::time::Duration;

use super::contacts::{Contact, Decoder};
use super::{Found, ImportError};
use crate::device::adb::{Touchscreen, between};
use crate::geometry::VideoPoint;
use crate::gesture::{Sample, TouchTrack};
use crate::interop::{Glass, Size};
use crate::script::{Key, Step, StepKind};
use crate::touch::evdev::{Event, codes::*};

/// The kernel's keys that a script can press: name, code and meaning.
pub(super) const KEYS: [(&str, u16, Key); 11] = [
    ("KEY_ESC", 1, Key::Escape),
    ("KEY_BACKSPACE", 14, Key::Delete),
    ("KEY_TAB", 15, Key::Tab),
    ("KEY_ENTER", 28, Key::Enter),
    ("KEY_HOME", 102, Key::Home),
    ("KEY_VOLUMEDOWN", 114, Key::VolumeDown),
    ("KEY_VOLUMEUP", 115, Key::VolumeUp),
    ("KEY_MENU", 139, Key::Menu),
    ("KEY_BACK", 158, Key::Back),
    ("KEY_HOMEPAGE", 172, Key::Home),
    ("KEY_APPSELECT", 580, Key::Recents),
];

/// The codes of buttons and tools, such as `BTN_TOOL_FINGER`, which come with touches.
pub(super) const BUTTONS: std::ops::Range<u16> = 0x100..0x160;

/// Devices are read in turn, so their times interleave a little. A clock that goes back further
/// than this belongs to another recording, which is taken to follow after as long.
const NEW_RECORDING: Duration = Duration::from_secs(1);

/// How far past its range a touchscreen reports at its very edge, as a share of the range.
const EDGE: f32 = 0.02;

/// Collects the events of a log.
#[derive(Default)]
pub(super) struct KernelLog<'a> {
    /// The lines that describe the devices.
    pub(super) heading: String,
    devices: BTreeMap<&'a str, Decoder>,
    keys: Vec<Step>,
    notes: Vec<String>,
    /// The latest time on the log's clock, and on the script's.
    clocks: Option<(Duration, Duration)>,
    /// Each kind of trouble, and the first line that has it.
    troubles: BTreeMap<&'static str, usize>,
}

impl<'a> KernelLog<'a> {
    /// A log whose clock is the script's. By default, the script's starts at the first event.
    pub(super) fn from_zero() -> Self {
        Self {
            clocks: Some(Default::default()),
            ..Self::default()
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.devices.is_empty()
    }

    pub(super) fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    pub(super) fn take(&mut self, line: usize, logged: Duration, device: &'a str, event: Event) {
        let mut trouble = |what| _ = self.troubles.entry(what).or_insert(line);
        let (latest, now) = self.clocks.get_or_insert((logged, Duration::ZERO));
        if logged >= *latest {
            (*latest, *now) = (logged, now.saturating_add(logged - *latest));
        } else if *latest - logged > NEW_RECORDING {
            trouble("the clock goes back; what follows is taken to come a second later");
            (*latest, *now) = (logged, now.saturating_add(NEW_RECORDING));
        }
        match event {
            Event(EV_SYN, SYN_DROPPED, _) => trouble("the kernel dropped events; check the steps"),
            Event(EV_KEY, code, 1) if !BUTTONS.contains(&code) => {
                match KEYS.iter().find(|(_, known, _)| *known == code) {
                    Some(&(.., key)) => self.keys.push(Step {
                        time: Some(*now),
                        ..Step::new(StepKind::Key(key))
                    }),
                    None => trouble("a key that scripts cannot press was left out"),
                }
            }
            _ => {}
        }
        self.devices.entry(device).or_default().take(*now, event);
    }

    /// What the log holds, on `glass` as far as the heading does not describe it better.
    pub(super) fn finish(mut self, glass: Glass) -> Result<Found, ImportError> {
        let end = self.clocks.unwrap_or_default().1;
        let troubles = self.troubles.iter();
        (self.notes).extend(troubles.map(|(what, line)| format!("line {line}: {what}")));
        let listed = Touchscreen::parse_all(&self.heading);
        let mut touched = Vec::new();
        for (node, decoder) in self.devices {
            self.notes.extend(decoder.placeless.map(|time| {
                format!(
                    "the touch at {:.1} s has no place in the log and was left out",
                    time.as_secs_f32()
                )
            }));
            let contacts = decoder.finish(end);
            let described = match &listed[..] {
                [only] if node.is_empty() => Some(only),
                _ => listed.iter().find(|screen| screen.node == node),
            };
            if !contacts.is_empty() {
                touched.push((described, contacts));
            }
        }
        let first_described = touched.iter().find_map(|(described, _)| *described);
        let size = (glass.screen.or_else(|| stated_size(&self.heading)))
            .or_else(|| shape_of(first_described?));
        let Some(size) = size else {
            if touched.is_empty() && self.keys.is_empty() {
                return Err(ImportError::Nothing);
            }
            return Err(ImportError::NoScreen);
        };
        let viewport = glass.viewport(size);
        let mut tracks = Vec::new();
        for (described, contacts) in touched {
            let screen = match (glass.axes, described) {
                (None, Some(described)) => described.clone(),
                (Some(axes), _) => axes.touchscreen(),
                (None, None) => size.touchscreen(),
            };
            check_range(&screen, &contacts)?;
            if glass.axes.is_none() && described.is_none() {
                self.notes.push(format!(
                    "the file does not give the touchscreen's axis ranges, so its values were read \
                     as pixels of {size}; if `adb shell getevent -lp` shows others, add --axes WxH"
                ));
            }
            let sample = |(at, raw)| {
                let point = screen.point(&viewport, raw);
                let point = VideoPoint {
                    x: point.x,
                    y: point.y,
                };
                Sample { at, point }
            };
            let track = |path: Contact| TouchTrack::exact(path.into_iter().map(sample).collect());
            tracks.extend(contacts.into_iter().map(track));
        }
        self.notes.dedup();
        Ok(Found {
            size: viewport.size,
            tracks,
            keys: self.keys,
            notes: self.notes,
        })
    }
}

/// The size that `wm size` prints.
fn stated_size(heading: &str) -> Option<Size> {
    between(heading, "Physical size:", "\n")?.parse().ok()
}

/// Square axes, as on emulators, say nothing of the screen's shape.
fn shape_of(screen: &Touchscreen) -> Option<Size> {
    let [width, height] = screen.axes.map(|axis| axis.max.abs_diff(axis.min) + 1);
    (width != height).then(|| Size::new(width, height))?
}

fn check_range(screen: &Touchscreen, contacts: &[Contact]) -> Result<(), ImportError> {
    let reach = [0, 1].map(|axis| {
        let values = contacts.iter().flatten().map(|(_, place)| place[axis]);
        values.max().unwrap_or_default()
    });
    let ends = screen.axes.map(|axis| axis.max);
    if (0..2).any(|axis| reach[axis] as f32 > ends[axis] as f32 * (1.0 + EDGE)) {
        return Err(ImportError::BeyondAxes { reach, ends });
    }
    Ok(())
}
