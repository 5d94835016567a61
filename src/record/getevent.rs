//! `getevent -t` → each finger's contact with a touchscreen, in raw axis values.

use std::time::{Duration, Instant};

use crate::device::DeviceError;
use crate::device::adb::{Connection, Process, Touchscreen, Waited};
use crate::interop::{Decoder, parse_getevent_line};

/// One finger from landing to lifting.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Contact {
    pub(super) screen: Touchscreen,
    /// Its landing, each move, and last its lift. Never empty.
    pub(super) path: Vec<(Instant, [i32; 2])>,
    pub(super) lift: Instant,
}

/// Follows every touchscreen of the device.
pub(super) struct TouchLog {
    process: Process,
    id: u32,
    decoders: Vec<(Touchscreen, Decoder)>,
    /// A moment on the kernel's clock and on ours, from the event that reached us soonest.
    clocks: Option<(Duration, Instant)>,
}

impl TouchLog {
    /// `None` when the shell may read no touchscreen.
    pub(super) fn start(connection: &mut Connection) -> Result<Option<Self>, DeviceError> {
        let decoders: Vec<_> = Touchscreen::all(connection)?
            .into_iter()
            .map(|screen| (screen, Decoder::default()))
            .collect();
        if decoders.is_empty() {
            return Ok(None);
        }
        // On a pipe, getevent holds its last few kilobytes back, and they die with it.
        let (mut process, id) = connection.start_on_terminal("getevent -t")?;
        let listening = process.wait_for_text("add device")? == Waited::Seen;
        Ok(listening.then_some(Self {
            process,
            id,
            decoders,
            clocks: None,
        }))
    }

    /// Takes in what has come, waiting up to `limit` for a line.
    pub(super) fn listen(&mut self, limit: Duration) -> Result<(), DeviceError> {
        if let Waited::Exited(_) = self
            .process
            .wait_for(limit, |bytes| bytes.contains(&b'\n'))?
        {
            std::thread::sleep(limit);
        }
        let now = Instant::now();
        let whole_lines = self.process.output.iter().rposition(|&byte| byte == b'\n');
        let lines: Vec<u8> = self
            .process
            .output
            .drain(..whole_lines.map_or(0, |end| end + 1))
            .collect();
        for (time, node, event) in String::from_utf8_lossy(&lines)
            .lines()
            .filter_map(parse_getevent_line)
        {
            let Some((_, decoder)) = self
                .decoders
                .iter_mut()
                .find(|(screen, _)| screen.node == node)
            else {
                continue;
            };
            decoder.take(time, event);
            if self
                .clocks
                .is_none_or(|(then, at)| now - at < time.saturating_sub(then))
            {
                self.clocks = Some((time, now));
            }
        }
        Ok(())
    }

    /// Every contact, in the order of landing. A finger that is still down lifts now.
    pub(super) fn finish(
        mut self,
        connection: &mut Connection,
    ) -> Result<Vec<Contact>, DeviceError> {
        connection.interrupt(&mut self.process, self.id)?;
        self.listen(Duration::ZERO)?;
        let Some((then, at)) = self.clocks else {
            return Ok(Vec::new());
        };
        let on_our_clock = |time: Duration| match time.checked_sub(then) {
            Some(later) => at + later,
            None => at.checked_sub(then - time).unwrap_or(at),
        };
        let mut contacts = Vec::new();
        for (screen, decoder) in self.decoders {
            for path in decoder.finish(then + at.elapsed()) {
                contacts.push(Contact {
                    screen: screen.clone(),
                    lift: on_our_clock(path[path.len() - 1].0),
                    path: (path.into_iter())
                        .map(|(time, place)| (on_our_clock(time), place))
                        .collect(),
                });
            }
        }
        contacts.sort_by_key(|contact| contact.path[0].0);
        Ok(contacts)
    }
}
