//! One input device's kernel events → each finger's contact with it, in raw axis values.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::touch::evdev::{Event, codes::*};

/// The kernel reports only changes, so a silence longer than this means that the finger rested.
/// Lower takes a slow touchscreen's pace for stops; higher misses the stop before a lift.
const STILL_MOVING: Duration = Duration::from_millis(40);

/// How long before its next report a resting finger is taken to set off.
const ONE_REPORT: Duration = Duration::from_millis(16);

/// One finger from landing to lifting: where it is, and when. Never empty.
/// It moves evenly from each entry to the next, and lifts at the last.
pub(crate) type Contact = Vec<(Duration, [i32; 2])>;

/// What the kernel has said of one finger.
#[derive(Debug, Clone, Copy, Default)]
struct Finger {
    id: Option<i32>,
    place: [Option<i32>; 2],
    hovers: bool,
}

/// Reads all three of the kernel's protocols, and tells them apart by their events:
/// slots (B), a list in every report (A), and one finger.
#[derive(Default)]
pub(crate) struct Decoder {
    multi_touch: bool,
    listed: bool,
    /// `BTN_TOUCH`, on a device that has shown it.
    button: Option<bool>,
    only_finger: [Option<i32>; 2],
    slot: i32,
    slots: BTreeMap<i32, Finger>,
    down: Vec<(i32, Contact)>,
    lifted: Vec<Contact>,
    /// When the first finger landed for which the log gives no place.
    pub(super) placeless: Option<Duration>,
}

impl Decoder {
    /// Takes the next event. Times must not go back.
    pub(crate) fn take(&mut self, time: Duration, Event(kind, code, value): Event) {
        match (kind, code) {
            (EV_ABS, ABS_MT_SLOT) => self.slot = value,
            (EV_ABS, ABS_MT_TRACKING_ID) => self.finger().id = (value >= 0).then_some(value),
            (EV_ABS, ABS_MT_POSITION_X) => self.finger().place[0] = Some(value),
            (EV_ABS, ABS_MT_POSITION_Y) => self.finger().place[1] = Some(value),
            (EV_ABS, ABS_MT_PRESSURE) => self.finger().hovers = value == 0,
            (EV_ABS, ABS_X | ABS_Y) => self.only_finger[usize::from(code)] = Some(value),
            (EV_KEY, BTN_TOUCH) => self.button = Some(value != 0),
            (EV_SYN, SYN_MT_REPORT) => (self.listed, self.slot) = (true, self.slot.wrapping_add(1)),
            (EV_SYN, SYN_REPORT) => {
                let touching = self.touching(time);
                self.report(time, &touching);
                if self.listed {
                    self.slot = 0;
                    self.slots.clear();
                }
            }
            _ => {}
        }
    }

    /// Every contact, in the order of lifting. A finger that is still down lifts at `time`.
    pub(crate) fn finish(mut self, time: Duration) -> Vec<Contact> {
        self.report(time, &[]);
        self.lifted
    }

    fn finger(&mut self) -> &mut Finger {
        self.multi_touch = true;
        self.slots.entry(self.slot).or_default()
    }

    /// Each finger that is on the glass now, by its id.
    fn touching(&mut self, time: Duration) -> Vec<(i32, [i32; 2])> {
        let only = Finger {
            id: self.button.map(|_| 0),
            place: self.only_finger,
            hovers: false,
        };
        let fingers = (self.slots.values().copied())
            .chain((!self.multi_touch).then_some(only))
            .filter(|finger| !finger.hovers && self.button != Some(false));
        let (mut touching, mut nameless) = (Vec::new(), Vec::new());
        for finger in fingers {
            match (finger.id, finger.place) {
                (Some(id), [Some(x), Some(y)]) => touching.push((id, [x, y])),
                (None, [Some(x), Some(y)]) if self.listed => nameless.push([x, y]),
                (Some(_), _) if !self.listed => self.placeless = self.placeless.or(Some(time)),
                _ => {}
            }
        }
        self.name_by_nearness(nameless, &mut touching);
        touching
    }

    /// Gives the places of a list without ids to the nearest fingers that were down.
    fn name_by_nearness(&self, mut places: Vec<[i32; 2]>, named: &mut Vec<(i32, [i32; 2])>) {
        let apart = |a: [i32; 2], b: [i32; 2]| {
            u64::from(a[0].abs_diff(b[0])) + u64::from(a[1].abs_diff(b[1]))
        };
        while !places.is_empty() {
            let is_free = |id: &i32| named.iter().all(|(taken, _)| taken != id);
            let pairs = (self.down.iter().filter(|(id, _)| is_free(id))).flat_map(|(id, path)| {
                let last = path[path.len() - 1].1;
                (places.iter().enumerate()).map(move |(index, &at)| (apart(at, last), *id, index))
            });
            let (id, index) = match pairs.min() {
                Some((_, id, index)) => (id, index),
                None => ((0..).find(is_free).unwrap_or_default(), 0),
            };
            named.push((id, places.remove(index)));
        }
    }

    fn report(&mut self, time: Duration, touching: &[(i32, [i32; 2])]) {
        let is_gone = |(id, _): &mut (i32, Contact)| touching.iter().all(|(other, _)| other != id);
        for (_, mut path) in self.down.extract_if(.., is_gone) {
            let (last_move, place) = path[path.len() - 1];
            if path.len() == 1 || time.saturating_sub(last_move) > STILL_MOVING {
                path.push((time.max(last_move), place));
            }
            self.lifted.push(path);
        }
        for &(id, place) in touching {
            let Some((_, path)) = self.down.iter_mut().find(|(other, _)| *other == id) else {
                self.down.push((id, vec![(time, place)]));
                continue;
            };
            let (last_move, before) = path[path.len() - 1];
            if place != before {
                if time.saturating_sub(last_move) > STILL_MOVING {
                    path.push((time - ONE_REPORT, before));
                }
                path.push((time, place));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each contact, timed in ms. `reports` are 10 ms apart, and list `code=value` in hex.
    fn decode(reports: &[&str]) -> Vec<Vec<(u128, [i32; 2])>> {
        let mut decoder = Decoder::default();
        let hex = |digits| u32::from_str_radix(digits, 16).unwrap();
        for (time, report) in (0..).step_by(10).zip(reports) {
            for event in report.split_whitespace().chain(["report"]) {
                let event = match event.split_once('=') {
                    Some(("14a", value)) => Event(1, 0x14a, hex(value) as i32),
                    Some((code, value)) => Event(3, hex(code) as u16, hex(value) as i32),
                    None if event == "next" => Event(0, 2, 0),
                    None => Event(0, 0, 0),
                };
                decoder.take(Duration::from_millis(time), event);
            }
        }
        let in_ms = |path: Contact| path.iter().map(|(at, to)| (at.as_millis(), *to)).collect();
        let contacts = decoder.finish(Duration::from_millis(900));
        contacts.into_iter().map(in_ms).collect()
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
            decode(&reports),
            [
                vec![(0, [1, 2]), (20, [1, 2])],
                vec![(10, [3, 4]), (20, [3, 5]), (900, [3, 5])],
                vec![(30, [1, 2]), (900, [1, 2])],
            ]
        );
    }

    #[test]
    fn a_list_lifts_whom_it_leaves_out_with_or_without_ids() {
        let with_ids = [
            "35=1 36=2 39=0 next 35=30 36=4 39=1 next",
            "35=30 36=5 39=1 next",
            "next",
        ];
        let without = ["35=1 36=2 next 35=30 36=4 next", "35=30 36=5 next", "next"];
        for reports in [with_ids, without] {
            assert_eq!(
                decode(&reports),
                [[(0, [1, 2]), (10, [1, 2])], [(0, [48, 4]), (10, [48, 5])]]
            );
        }
    }

    #[test]
    fn one_finger_follows_the_touch_button_and_a_hover_is_no_touch() {
        let reports = ["0=1 1=2", "14a=1", "0=3", "14a=0"];
        assert_eq!(decode(&reports), [[(10, [1, 2]), (20, [3, 2])]]);
        assert!(decode(&["39=1 35=1 36=2 3a=0"]).is_empty());
    }

    #[test]
    fn a_silence_is_a_rest() {
        let mut reports = [""; 63];
        (reports[0], reports[60], reports[61]) = ("39=1 35=1 36=2", "35=50", "39=ffffffff");
        assert_eq!(
            decode(&reports),
            [[(0, [1, 2]), (584, [1, 2]), (600, [80, 2])]]
        );
    }
}
