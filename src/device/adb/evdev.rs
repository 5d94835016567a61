//! The `evdev` route: kernel events written to the real touchscreen. SELinux ends it at Android 10.

use super::complaint;
use super::connection::{Connection, Undo, words};
use super::display::Viewport;
use super::process::{Process, Waited};
use super::route::{Injector, Surface, pace, unusable};
use super::touchscreen::Touchscreen;
use crate::device::DeviceError;
use crate::touch::evdev::{Encoder, Event, lift_all};
use crate::touch::{MAX_FINGERS, TouchPlan};

pub(super) struct Evdev {
    writer: Process,
    /// The real touchscreen outlives us, and would keep a finger down for ever.
    _lift: Undo,
    screen: Touchscreen,
    encoder: Encoder,
    word_bytes: usize,
}

impl Evdev {
    pub(super) fn open(
        connection: &mut Connection,
        viewport: &Viewport,
    ) -> Result<Self, DeviceError> {
        if viewport.id != 0 {
            return Err(unusable("it reaches only the main display"));
        }
        let screen = Touchscreen::all(connection)?
            .into_iter()
            .find(|screen| screen.slots > 0)
            .ok_or_else(|| unusable("no touchscreen speaks multi-touch protocol B"))?;
        let wide = connection.ask("getprop ro.product.cpu.abi")?.contains("64");
        let word_bytes = if wide { 8 } else { 4 };
        let node = words([&*screen.node])?;

        // The kernel takes only whole structs. `cat` would cut one when events back up.
        let struct_bytes = Event(0, 0, 0).to_bytes(word_bytes).len();
        let command = format!("true >{node} && echo opened && exec dd bs={struct_bytes} >{node}");
        let mut writer = connection.start(&command)?;
        if writer.wait_for_text("opened")? != Waited::Seen {
            let reason = complaint(&writer.text()).to_owned();
            return Err(unusable(format!(
                "Android does not let the shell write it ({reason})"
            )));
        }
        let lifts: Vec<String> = lift_all(screen.slots.min(MAX_FINGERS as u8))
            .into_iter()
            .map(|Event(kind, code, value)| format!("sendevent {node} {kind} {code} {value}"))
            .collect();
        Ok(Self {
            writer,
            _lift: Undo::arm(connection, &lifts.join("; "))?,
            encoder: Encoder::new(screen.pressure.map(|axis| (axis.max / 2).max(1))),
            screen,
            word_bytes,
        })
    }
}

impl Injector for Evdev {
    fn refusal(&self, plan: &TouchPlan, _px_per_dp: f32) -> Option<String> {
        let slots = self.screen.slots;
        let mut events = plan.frames.iter().flat_map(|frame| &frame.events);
        events.any(|event| event.finger >= slots).then(|| {
            format!("this touchscreen tracks only {slots} fingers; install scrcpy and pass --inject scrcpy")
        })
    }

    fn play(&mut self, plan: &TouchPlan, on: Surface) -> Result<(), DeviceError> {
        pace(plan, |frame| {
            let raw = |point| self.screen.raw(on.viewport, point);
            let events = self.encoder.encode(frame, raw).into_iter();
            let bytes: Vec<u8> = events.flat_map(|e| e.to_bytes(self.word_bytes)).collect();
            self.writer.write(&bytes)
        })?;
        self.writer.confirm_running("writing to the touchscreen")
    }
}
