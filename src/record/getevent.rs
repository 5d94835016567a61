//! `getevent -t` → each finger's contact with a touchscreen, in raw axis values.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::device::DeviceError;
use crate::device::adb::{Connection, Process, Touchscreen, Waited, between};
use crate::touch::evdev::{Event, codes::*};

/// One finger from landing to lifting.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Contact<Time = Instant> {
    pub(super) screen: Touchscreen,
    /// Its landing and each move. Never empty.
    pub(super) path: Vec<(Time, [i32; 2])>,
    pub(super) lift: Time,
}

/// Follows every touchscreen of the device.
pub(super) struct TouchLog {
    process: Process,
    id: u32,
    decoders: Vec<Decoder>,
    /// A moment on the kernel's clock and on ours, from the event that reached us soonest.
    clocks: Option<(f64, Instant)>,
}

impl TouchLog {
    /// `None` when the shell may read no touchscreen.
    pub(super) fn start(connection: &mut Connection) -> Result<Option<Self>, DeviceError> {
        let decoders: Vec<Decoder> = Touchscreen::all(connection)?
            .into_iter()
            .map(Decoder::new)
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
        for (seconds, node, event) in String::from_utf8_lossy(&lines)
            .lines()
            .filter_map(parse_line)
        {
            let Some(decoder) = self
                .decoders
                .iter_mut()
                .find(|decoder| decoder.screen.node == node)
            else {
                continue;
            };
            decoder.take(seconds, event);
            if self
                .clocks
                .is_none_or(|(then, at)| (now - at).as_secs_f64() < seconds - then)
            {
                self.clocks = Some((seconds, now));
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
        let on_our_clock = |seconds: f64| {
            let gap = Duration::from_secs_f64((seconds - then).abs());
            if seconds < then {
                at.checked_sub(gap).unwrap_or(at)
            } else {
                at + gap
            }
        };
        let now = then + at.elapsed().as_secs_f64();
        let contacts = self
            .decoders
            .into_iter()
            .flat_map(|decoder| decoder.finish(now));
        let mut contacts: Vec<Contact> = contacts
            .map(|Contact { screen, path, lift }| Contact {
                screen,
                path: path
                    .into_iter()
                    .map(|(time, place)| (on_our_clock(time), place))
                    .collect(),
                lift: on_our_clock(lift),
            })
            .collect();
        contacts.sort_by_key(|contact| contact.path[0].0);
        Ok(contacts)
    }
}

/// Reads `[   5123.456789] /dev/input/event2: 0003 0035 00003fff`.
fn parse_line(line: &str) -> Option<(f64, &str, Event)> {
    let seconds: Duration =
        Duration::try_from_secs_f64(between(line, "[", "]")?.trim().parse().ok()?).ok()?;
    let [node, kind, code, value] = line
        .split_once(']')?
        .1
        .split_whitespace()
        .collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let [kind, code] = [kind, code].map(|digits| u16::from_str_radix(digits, 16).ok());
    let event = Event(kind?, code?, u32::from_str_radix(value, 16).ok()? as i32);
    Some((seconds.as_secs_f64(), node.strip_suffix(':')?, event))
}

/// What the kernel has said of one finger.
#[derive(Debug, Clone, Copy, Default)]
struct Finger {
    id: Option<i32>,
    place: [Option<i32>; 2],
    hovers: bool,
}

/// Reads all three of the kernel's protocols: slots (B), a list in every report (A), and one finger.
struct Decoder {
    screen: Touchscreen,
    slot: i32,
    slots: BTreeMap<i32, Finger>,
    down: BTreeMap<i32, Vec<(f64, [i32; 2])>>,
    lifted: Vec<Contact<f64>>,
}

impl Decoder {
    fn new(screen: Touchscreen) -> Self {
        Self {
            screen,
            slot: 0,
            slots: BTreeMap::new(),
            down: BTreeMap::new(),
            lifted: Vec::new(),
        }
    }

    fn take(&mut self, seconds: f64, Event(kind, code, value): Event) {
        let multi = self.screen.multi_touch;
        let listed = multi && self.screen.slots == 0;
        let finger = self.slots.entry(self.slot).or_default();
        match (kind, code) {
            (EV_ABS, ABS_MT_SLOT) => self.slot = value,
            (EV_ABS, ABS_MT_TRACKING_ID) => finger.id = (value >= 0).then_some(value),
            (EV_ABS, ABS_MT_POSITION_X) => finger.place[0] = Some(value),
            (EV_ABS, ABS_MT_POSITION_Y) => finger.place[1] = Some(value),
            (EV_ABS, ABS_MT_PRESSURE) => finger.hovers = value == 0,
            (EV_ABS, ABS_X | ABS_Y) if !multi => finger.place[usize::from(code)] = Some(value),
            (EV_KEY, BTN_TOUCH) if !multi => finger.id = (value != 0).then_some(0),
            (EV_SYN, SYN_MT_REPORT) if listed => {
                finger.id = finger.id.or(Some(self.slot));
                self.slot += 1;
            }
            (EV_SYN, SYN_REPORT) => {
                self.report(seconds);
                if listed {
                    (self.slot, self.slots) = (0, BTreeMap::new());
                }
            }
            _ => {}
        }
    }

    fn report(&mut self, seconds: f64) {
        let touching = |finger: &Finger| {
            Some((
                finger.id.filter(|_| !finger.hovers)?,
                [finger.place[0]?, finger.place[1]?],
            ))
        };
        let touching: BTreeMap<i32, [i32; 2]> = self.slots.values().filter_map(touching).collect();
        for (_, path) in self.down.extract_if(.., |id, _| !touching.contains_key(id)) {
            self.lifted.push(Contact {
                screen: self.screen.clone(),
                path,
                lift: seconds,
            });
        }
        for (id, place) in touching {
            let path = self.down.entry(id).or_default();
            if path.last().is_none_or(|last| last.1 != place) {
                path.push((seconds, place));
            }
        }
    }

    fn finish(mut self, seconds: f64) -> Vec<Contact<f64>> {
        self.slots.clear();
        self.report(seconds);
        self.lifted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type PathAndLift = (Vec<(f64, [i32; 2])>, f64);

    /// Each contact's path and lift. `reports` are a second apart, and list `code=value` in hex.
    fn decode(slots: u8, multi_touch: bool, reports: &[&str]) -> Vec<PathAndLift> {
        let mut decoder = Decoder::new(Touchscreen {
            slots,
            multi_touch,
            ..Touchscreen::square(99)
        });
        for (second, report) in reports.iter().enumerate() {
            for event in report.split_whitespace().chain(["report"]) {
                let event = match event.split_once('=') {
                    Some(("14a", value)) => format!("0001 014a {value:0>8}"),
                    Some((code, value)) => format!("0003 {code:0>4} {value:0>8}"),
                    None if event == "next" => "0000 0002 00000000".into(),
                    None => "0000 0000 00000000".into(),
                };
                let line = format!("[{second:8}.000000] /dev/input/event1: {event}\r");
                let (seconds, _, event) = parse_line(&line).unwrap();
                decoder.take(seconds, event);
            }
        }
        decoder
            .finish(9.0)
            .into_iter()
            .map(|contact| (contact.path, contact.lift))
            .collect()
    }

    #[test]
    fn slots_keep_their_values_and_the_last_finger_is_not_lost() {
        let reports = [
            "39=7 35=1 36=2 0=63",
            "2f=1 39=8 35=3 36=4",
            "2f=0 39=ffffffff 2f=1 36=5",
            "2f=0 39=9",
        ];
        assert_eq!(
            decode(10, true, &reports),
            [
                (vec![(0.0, [1, 2])], 2.0),
                (vec![(1.0, [3, 4]), (2.0, [3, 5])], 9.0),
                (vec![(3.0, [1, 2])], 9.0),
            ]
        );
    }

    #[test]
    fn a_list_lifts_whom_it_leaves_out() {
        let reports = [
            "35=1 36=2 39=0 next 35=3 36=4 39=1 next",
            "35=3 36=5 39=1 next",
            "next",
        ];
        assert_eq!(
            decode(0, true, &reports),
            [
                (vec![(0.0, [1, 2])], 1.0),
                (vec![(0.0, [3, 4]), (1.0, [3, 5])], 2.0)
            ]
        );
    }

    #[test]
    fn one_finger_follows_the_touch_button_and_a_hover_is_no_touch() {
        let reports = ["0=1 1=2", "14a=1", "0=3", "14a=0"];
        assert_eq!(
            decode(0, false, &reports),
            [(vec![(1.0, [1, 2]), (2.0, [3, 2])], 3.0)]
        );
        assert_eq!(decode(10, true, &["39=1 35=1 36=2 3a=0"]), []);
    }
}
