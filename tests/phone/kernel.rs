//! Kernel touchscreens, and Android's reader that turns their events into touches.

use std::io::Read;
use std::time::Instant;

use super::shell::Shell;
use super::{Handset, State, Touch};

pub const GLASS_NODE: &str = "/dev/input/event2";

/// The largest raw value on both axes of the real touchscreen, which is not its size in pixels.
const GLASS_MAX: i32 = 4095;

/// Type, code and value.
pub type Raw = [i32; 3];

#[derive(Debug, Clone, Copy, PartialEq, Default)]
struct Slot {
    contact: Option<i32>,
    x: i32,
    y: i32,
    pressure: i32,
}

/// A protocol B touchscreen.
pub struct Panel {
    max: [i32; 2],
    has_pressure: bool,
    current: usize,
    slots: [Slot; 10],
    reported: [Slot; 10],
}

impl Panel {
    pub fn new(max: [i32; 2], has_pressure: bool) -> Self {
        let slots = [Slot::default(); 10];
        Self {
            max,
            has_pressure,
            current: 0,
            slots,
            reported: slots,
        }
    }

    pub fn glass() -> Self {
        Self::new([GLASS_MAX; 2], true)
    }

    /// Takes one event. A report returns the phase, slot and raw place of each finger that changed.
    fn take(&mut self, event: Raw) -> Vec<(&'static str, usize, [i32; 2])> {
        let slot = &mut self.slots[self.current];
        match event {
            [3, 47, value] => self.current = value as usize,
            [3, 53, value] => slot.x = value,
            [3, 54, value] => slot.y = value,
            [3, 57, value] => slot.contact = (value >= 0).then_some(value),
            [3, 58, value] => slot.pressure = value,
            [0, 0, _] => {
                let before = std::mem::replace(&mut self.reported, self.slots);
                let touching = |slot: Slot| {
                    slot.contact.is_some() && (slot.pressure > 0 || !self.has_pressure)
                };
                let change = |index: usize| {
                    let (old, new) = (before[index], self.slots[index]);
                    match (touching(old), touching(new)) {
                        (false, true) => Some(("down", index, [new.x, new.y])),
                        (true, true) if old != new => Some(("move", index, [new.x, new.y])),
                        (true, false) => Some(("up", index, [old.x, old.y])),
                        _ => None,
                    }
                };
                return (0..10).filter_map(change).collect();
            }
            _ => {}
        }
        Vec::new()
    }

    /// The touches that `event` completes, on the display as it is turned and scaled in `state`.
    pub fn touches(&mut self, event: Raw, stamp: Instant, state: &State) -> Vec<Touch> {
        let changes = self.take(event).into_iter();
        let touch = |(phase, slot, raw): (&'static str, usize, [i32; 2])| {
            let scale = |axis: usize| state.panel[axis] as f32 / (self.max[axis] + 1) as f32;
            let forward = |axis: usize| raw[axis] as f32 * scale(axis);
            let backward = |axis: usize| (self.max[axis] - raw[axis]) as f32 * scale(axis);
            let [x, y] = match state.rotation() {
                0 => [forward(0), forward(1)],
                1 => [forward(1), backward(0)],
                2 => [backward(0), backward(1)],
                _ => [backward(1), forward(0)],
            };
            let [left, top, right, bottom] = state.physical_frame().map(|n| n as f32);
            let [width, height] = state.logical().map(|n| n as f32);
            let point = [
                (x - left) * width / (right - left),
                (y - top) * height / (bottom - top),
            ];
            Touch {
                phase,
                finger: slot as i64,
                point,
                stamp,
                display: 0,
            }
        };
        changes.map(touch).collect()
    }
}

/// An event on the real touchscreen, which `getevent` sees too.
pub fn on_glass(handset: &Handset, event: Raw) {
    let mut state = handset.state();
    let seconds = 5000.0 + state.booted.elapsed().as_secs_f64();
    let [kind, code, value] = event;
    let line = format!("[{seconds:15.6}] {GLASS_NODE}: {kind:04x} {code:04x} {value:08x}");
    state
        .listeners
        .retain(|listener| listener.send(line.clone()).is_ok());
    let mut glass = std::mem::replace(&mut state.glass, Panel::glass());
    let touches = glass.touches(event, Instant::now(), &state);
    state.glass = glass;
    drop(state);
    touches.into_iter().for_each(|touch| handset.deliver(touch));
}

/// A finger at a point of a display that fills its panel, or lifted.
pub fn finger(handset: &Handset, at: Option<[f32; 2]>) {
    let state = handset.state();
    let mut events = Vec::new();
    if let Some([x, y]) = at {
        let [width, height] = state.logical().map(|n| n as f32);
        let [across, down] =
            [x / width, y / height].map(|part| (part * (GLASS_MAX + 1) as f32) as i32);
        let [raw_x, raw_y] = match state.rotation() {
            0 => [across, down],
            1 => [GLASS_MAX - down, across],
            other => panic!("no finger in rotation {other}"),
        };
        // The kernel leaves out the values that have not changed.
        let slot = state.glass.slots[0];
        events.extend(
            slot.contact
                .is_none()
                .then_some([3, 57, state.touches.len() as i32]),
        );
        events.extend((slot.x != raw_x).then_some([3, 53, raw_x]));
        events.extend((slot.y != raw_y).then_some([3, 54, raw_y]));
        events.extend((slot.pressure == 0).then_some([3, 58, 60]));
    } else {
        events.push([3, 57, -1]);
    }
    drop(state);
    events.push([0, 0, 0]);
    events
        .into_iter()
        .for_each(|event| on_glass(handset, event));
}

/// `dd bs=SIZE` into the real touchscreen.
pub fn write_structs(shell: &mut Shell, size: usize) -> u8 {
    let wanted = if shell.handset.state().wide_processes {
        24
    } else {
        16
    };
    if size != wanted {
        return shell.fault(format!("input_event is {wanted} bytes here, not {size}"));
    }
    let mut event = vec![0; size];
    while shell.read_exact(&mut event).is_ok() {
        let [.., a, b, c, d, e, f, g, h] = event[..] else {
            unreachable!()
        };
        let [kind, code] = [[a, b], [c, d]].map(|pair| u16::from_le_bytes(pair).into());
        on_glass(
            &shell.handset,
            [kind, code, i32::from_le_bytes([e, f, g, h])],
        );
    }
    0
}

/// `getevent -lp`.
pub fn listing(state: &State) -> String {
    let keys = "add device 1: /dev/input/event0\n  name:     \"gpio-keys\"\n  events:\n    \
                KEY (0001): KEY_VOLUMEDOWN        KEY_POWER            \n  input props:\n    <none>";
    if state.hides_touchscreen {
        return format!("could not open {GLASS_NODE}, Permission denied\n{keys}");
    }
    let axes = [
        ("ABS_MT_SLOT", 9),
        ("ABS_MT_POSITION_X", GLASS_MAX),
        ("ABS_MT_POSITION_Y", GLASS_MAX),
        ("ABS_MT_TRACKING_ID", 65535),
        ("ABS_MT_PRESSURE", 255),
    ];
    let axes = axes.map(|(name, max)| {
        format!("{name:20}  : value 0, min 0, max {max}, fuzz 0, flat 0, resolution 0")
    });
    format!(
        "{keys}\nadd device 2: {GLASS_NODE}\n  name:     \"fts\"\n  events:\n    KEY (0001): BTN_TOUCH            \n    \
         ABS (0003): {}\n  input props:\n    INPUT_PROP_DIRECT",
        axes.join("\n                ")
    )
}
