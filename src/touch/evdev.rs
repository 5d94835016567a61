//! Touch frames → the Linux kernel's input events, in multi-touch protocol B.

use super::{Phase, TouchFrame};
use crate::geometry::DevicePoint;

/// The numbers of `linux/input-event-codes.h` that touchscreens use.
#[expect(missing_docs, reason = "they carry the kernel's names")]
pub mod codes {
    pub const EV_SYN: u16 = 0;
    pub const EV_KEY: u16 = 1;
    pub const EV_ABS: u16 = 3;
    pub const SYN_REPORT: u16 = 0;
    pub const SYN_MT_REPORT: u16 = 2;
    pub const SYN_DROPPED: u16 = 3;
    pub const BTN_TOUCH: u16 = 0x14a;
    pub const ABS_X: u16 = 0;
    pub const ABS_Y: u16 = 1;
    pub const ABS_MT_SLOT: u16 = 0x2f;
    pub const ABS_MT_POSITION_X: u16 = 0x35;
    pub const ABS_MT_POSITION_Y: u16 = 0x36;
    pub const ABS_MT_TRACKING_ID: u16 = 0x39;
    pub const ABS_MT_PRESSURE: u16 = 0x3a;
    pub const INPUT_PROP_DIRECT: u16 = 1;
}

use codes::*;

/// One kernel event: its type, code and value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Event(pub u16, pub u16, pub i32);

impl Event {
    /// The `input_event` struct, with a zero time, as a process with `word_bytes` words writes it.
    pub fn to_bytes(self, word_bytes: usize) -> Vec<u8> {
        let Self(kind, code, value) = self;
        let time = vec![0; 2 * word_bytes];
        [
            &time[..],
            &kind.to_le_bytes(),
            &code.to_le_bytes(),
            &value.to_le_bytes(),
        ]
        .concat()
    }
}

/// Turns frames into events for one touchscreen, remembering which fingers are down.
#[derive(Debug)]
pub struct Encoder {
    pressure: Option<i32>,
    fingers_down: usize,
    last_contact: u16,
}

impl Encoder {
    /// A touchscreen with a pressure axis needs a `pressure` above zero, or fingers only hover.
    pub fn new(pressure: Option<i32>) -> Self {
        Self {
            pressure,
            fingers_down: 0,
            last_contact: 0,
        }
    }

    /// The events of `frame`, closed by one report. `raw` gives a point's values on the axes.
    pub fn encode(
        &mut self,
        frame: &TouchFrame,
        raw: impl Fn(DevicePoint) -> [i32; 2],
    ) -> Vec<Event> {
        let was_touched = self.fingers_down > 0;
        let mut events = Vec::new();
        for touch in &frame.events {
            let mut set = |code, value| events.push(Event(EV_ABS, code, value));
            set(ABS_MT_SLOT, touch.finger.into());
            if touch.phase == Phase::Up {
                self.fingers_down = self.fingers_down.saturating_sub(1);
                set(ABS_MT_TRACKING_ID, -1);
                continue;
            }
            if touch.phase == Phase::Down {
                self.fingers_down += 1;
                self.last_contact = self.last_contact.wrapping_add(1);
                set(ABS_MT_TRACKING_ID, self.last_contact.into());
                if let Some(pressure) = self.pressure {
                    set(ABS_MT_PRESSURE, pressure);
                }
            }
            let [x, y] = raw(touch.point);
            set(ABS_MT_POSITION_X, x);
            set(ABS_MT_POSITION_Y, y);
        }
        if was_touched != (self.fingers_down > 0) {
            events.push(Event(EV_KEY, BTN_TOUCH, (!was_touched).into()));
        }
        events.push(Event(EV_SYN, SYN_REPORT, 0));
        events
    }
}

/// The events that lift whatever is down in the first `slots` slots.
pub fn lift_all(slots: u8) -> Vec<Event> {
    let lift = |slot: u8| {
        [
            Event(EV_ABS, ABS_MT_SLOT, slot.into()),
            Event(EV_ABS, ABS_MT_TRACKING_ID, -1),
        ]
    };
    let close = [Event(EV_KEY, BTN_TOUCH, 0), Event(EV_SYN, SYN_REPORT, 0)];
    (0..slots).flat_map(lift).chain(close).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::touch::TouchEvent;

    #[test]
    fn structs_have_the_kernels_layout() {
        let tail = [
            3, 0, /* EV_ABS */ 0x35, 0, /* MT X */ 0x1c, 2, 0, 0, /* 540 */
        ];
        let event = Event(EV_ABS, ABS_MT_POSITION_X, 540);
        assert_eq!(event.to_bytes(8), [&[0; 16][..], &tail].concat());
        assert_eq!(event.to_bytes(4), [&[0; 8][..], &tail].concat());
    }

    #[test]
    fn two_fingers_share_one_touch_button() {
        let mut encoder = Encoder::new(Some(50));
        let mut encode = |finger, phase| -> Vec<(u16, u16, i32)> {
            let point = DevicePoint { x: 5.0, y: 6.0 };
            let events = vec![TouchEvent {
                finger,
                phase,
                point,
            }];
            let frame = TouchFrame {
                at: Duration::ZERO,
                events,
            };
            let events = encoder.encode(&frame, |p| [p.x as i32, p.y as i32]);
            events.into_iter().map(|e| (e.0, e.1, e.2)).collect()
        };
        let (x, y, pressed, report) = ((3, 53, 5), (3, 54, 6), (3, 58, 50), (0, 0, 0));
        let first = [(3, 47, 0), (3, 57, 1), pressed, x, y, (1, 330, 1), report];
        assert_eq!(encode(0, Phase::Down), first);
        assert_eq!(
            encode(1, Phase::Down),
            [(3, 47, 1), (3, 57, 2), pressed, x, y, report]
        );
        assert_eq!(encode(1, Phase::Move), [(3, 47, 1), x, y, report]);
        assert_eq!(encode(0, Phase::Up), [(3, 47, 0), (3, 57, -1), report]);
        assert_eq!(
            encode(1, Phase::Up),
            [(3, 47, 1), (3, 57, -1), (1, 330, 0), report]
        );
    }
}
