//! The gestures and texts that every target is given.

use reenact::device::adb::Route;
use reenact::device::{Action, Device, DeviceError};
use reenact::touch::TouchPlan;

use crate::phone::eventually;
use crate::recognise::{Gesture, contacts, distance, recognise};
use crate::support::{AWKWARD_TEXT, gesture};
use crate::witness::{Seen, Witness};

/// A stall of the machine can change what a gesture means, so its meaning gets this many tries.
/// Its places must be right in every one.
const TRIES: usize = 8;

const FLING_DP_PER_SECOND: f32 = 1000.0;

/// What Android's key map can type, with everything that a shell or `input` would misread.
const AWKWARD_ASCII: &str = "it's \"$(id)\" 100%s %%s\n`a`; \\n * ~ <b>&! -x";

struct Case {
    step: &'static str,
    means: Gesture,
    /// Where each finger lands and lifts, in percent of the screen.
    ends: &'static [[f32; 4]],
    /// How a route that cannot play it names it.
    refused_as: &'static str,
}

const CASES: [Case; 9] = [
    Case {
        step: "tap: [25.1%, 50.05%]",
        means: Gesture::Tap,
        ends: &[[25.1, 50.05, 25.1, 50.05]],
        refused_as: "",
    },
    Case {
        step: "double_tap: [70%, 35%]",
        means: Gesture::DoubleTap,
        ends: &[[70.0, 35.0, 70.0, 35.0]; 2],
        refused_as: "double tap",
    },
    Case {
        step: "long_press: [80.1%, 60.05%]",
        means: Gesture::LongPress,
        ends: &[[80.1, 60.05, 80.1, 60.05]],
        refused_as: "",
    },
    Case {
        step: "swipe: {from: [50%, 75%], to: [55%, 45%], duration: 240ms, release: 1000dp/s}",
        means: Gesture::Fling(FLING_DP_PER_SECOND),
        ends: &[[50.0, 75.0, 55.0, 45.0]],
        refused_as: "",
    },
    Case {
        step: "swipe: {from: [50%, 60%], to: [50%, 54%], duration: 100ms, release: rest}",
        means: Gesture::Scroll,
        ends: &[[50.0, 60.0, 50.0, 54.0]],
        refused_as: "",
    },
    Case {
        step: "swipe: {from: [20%, 70%], via: [[80%, 55%, 200ms]], to: [20%, 40%], duration: 400ms, release: rest}",
        means: Gesture::Scroll,
        ends: &[[20.0, 70.0, 20.0, 40.0]],
        refused_as: "curved swipe",
    },
    Case {
        step: "drag: {from: [30%, 40%], to: [70%, 60%], duration: 200ms}",
        means: Gesture::HoldAndDrag,
        ends: &[[30.0, 40.0, 70.0, 60.0]],
        refused_as: "hold and drag",
    },
    Case {
        step: "multi: [{from: [40%, 50%], to: [15%, 45%], duration: 200ms}, \
               {from: [60%, 50%], to: [85%, 55%], duration: 200ms, start: 20ms}]",
        means: Gesture::Fingers(2),
        ends: &[[40.0, 50.0, 15.0, 45.0], [60.0, 50.0, 85.0, 55.0]],
        refused_as: "several fingers",
    },
    Case {
        step: "multi: [{from: [30%, 40%], to: [30%, 40%], duration: 160ms}, \
               {from: [50%, 40%], to: [50%, 40%], duration: 160ms, start: 20ms}, \
               {from: [70%, 40%], to: [70%, 40%], duration: 160ms, start: 40ms}]",
        means: Gesture::Fingers(3),
        ends: &[
            [30.0, 40.0, 30.0, 40.0],
            [50.0, 40.0, 50.0, 40.0],
            [70.0, 40.0, 70.0, 40.0],
        ],
        refused_as: "several fingers",
    },
];

/// What a target is known not to do. It must refuse exactly these.
#[derive(Default)]
pub struct Limits {
    pub gestures: &'static [&'static str],
    pub ascii_only: bool,
    /// Whether a WebDriver server sets the pace, so that a fling is one at whatever speed it makes.
    pub paced_by_driver: bool,
}

impl Limits {
    pub fn android(route: Route, api: u32, has_scrcpy: bool) -> Self {
        let gestures: &[&str] = match (route, api) {
            (Route::Input, 31..) => &["several fingers"],
            (Route::Input, 29..) => &["several fingers", "double tap", "curved swipe"],
            (Route::Input, _) => &[
                "several fingers",
                "double tap",
                "curved swipe",
                "hold and drag",
            ],
            _ => &[],
        };
        Self {
            gestures,
            ascii_only: !has_scrcpy,
            paced_by_driver: false,
        }
    }
}

pub fn conform(device: &mut dyn Device, witness: &dyn Witness, limits: &Limits) {
    // Text goes first, since a long press takes the focus from the field.
    text_conforms(device, witness, limits);
    gestures_conform(device, witness, limits);
}

pub fn gestures_conform(device: &mut dyn Device, witness: &dyn Witness, limits: &Limits) {
    let (target, screen) = (device.describe(), device.screen().unwrap());
    let long_press_ms = target.long_press.as_secs_f64() * 1000.0;
    for case in &CASES {
        let context = format!("{} through {}: {}", target.name, target.route, case.step);
        let action = gesture(device, case.step);
        let Action::Touch(plan) = &action else {
            unreachable!()
        };
        if limits.gestures.contains(&case.refused_as) {
            assert_refused(device, &action, case.refused_as);
            continue;
        }
        let size = [screen.width, screen.height].map(|side| side as f32);
        let mut meanings = Vec::new();
        let meant = (0..TRIES).any(|_| {
            let before = witness.touches().len();
            device.perform(&action).unwrap();
            let contacts = arrived(witness, before, case.ends.len());
            assert_places(&contacts, case, plan, size, &context);
            let meaning = recognise(&contacts, screen.px_per_dp(), long_press_ms);
            meanings.push(meaning);
            let same = match (meaning, case.means) {
                (Gesture::Fling(seen), Gesture::Fling(meant)) => {
                    limits.paced_by_driver || (seen / meant - 1.0).abs() <= 0.1
                }
                (seen, meant) => seen == meant,
            };
            same && covers(&contacts, plan, 0.1 * size[0])
        });
        println!("{context} arrived as {meanings:?}");
        assert!(meant, "{context} arrived as {meanings:?}");
    }
}

/// The contacts after the first `before` touches, once `count` fingers have lifted.
pub fn arrived(witness: &dyn Witness, before: usize, count: usize) -> Vec<Vec<Seen>> {
    let mut touches = Vec::new();
    eventually("every finger has lifted", || {
        touches = witness.touches().split_off(before);
        touches.iter().filter(|touch| touch.phase == "up").count() >= count
    });
    contacts(&touches)
}

fn assert_refused(device: &mut dyn Device, action: &Action, name: &str) {
    for outcome in [device.check(action), device.perform(action)] {
        let named =
            matches!(&outcome, Err(DeviceError::Unsupported(reason)) if reason.contains(name));
        assert!(named, "expected a refusal that names {name}: {outcome:?}");
    }
}

fn planned_path(plan: &TouchPlan, finger: usize) -> Vec<[f32; 2]> {
    let events = plan.frames.iter().flat_map(|frame| &frame.events);
    let own = events.filter(|event| usize::from(event.finger) == finger);
    own.map(|event| [event.point.x, event.point.y]).collect()
}

fn distance_to_path(point: [f32; 2], path: &[[f32; 2]]) -> f32 {
    let to_segment = |ends: &[[f32; 2]]| {
        let [along, offset] = [ends[1], point].map(|p| [p[0] - ends[0][0], p[1] - ends[0][1]]);
        let share = (along[0] * offset[0] + along[1] * offset[1])
            / distance(along, [0.0; 2]).powi(2).max(1e-6);
        distance(offset, along.map(|length| length * share.clamp(0.0, 1.0)))
    };
    path.windows(2)
        .map(to_segment)
        .fold(f32::INFINITY, f32::min)
}

/// Each finger lands and lifts within a pixel of the script, and keeps within a pixel of its path.
fn assert_places(
    contacts: &[Vec<Seen>],
    case: &Case,
    plan: &TouchPlan,
    size: [f32; 2],
    context: &str,
) {
    assert_eq!(contacts.len(), case.ends.len(), "{context}: {contacts:?}");
    for (index, (contact, ends)) in contacts.iter().zip(case.ends).enumerate() {
        for (touch, end) in [
            (&contact[0], &ends[..2]),
            (&contact[contact.len() - 1], &ends[2..]),
        ] {
            let meant = [0, 1].map(|axis| end[axis] * size[axis] / 100.0);
            assert!(
                distance(touch.point, meant) <= 1.0,
                "{context}: {touch:?}, not {meant:?}"
            );
        }
        let path = planned_path(
            plan,
            if case.means == Gesture::DoubleTap {
                0
            } else {
                index
            },
        );
        let stray = contact
            .iter()
            .find(|touch| distance_to_path(touch.point, &path) > 1.0);
        assert_eq!(stray, None, "{context}");
    }
}

/// Whether the first finger cut no corner by more than `slack` pixels.
fn covers(contacts: &[Vec<Seen>], plan: &TouchPlan, slack: f32) -> bool {
    let seen: Vec<[f32; 2]> = contacts[0].iter().map(|touch| touch.point).collect();
    planned_path(plan, 0)
        .into_iter()
        .all(|point| distance_to_path(point, &seen) <= slack)
}

fn text_conforms(device: &mut dyn Device, witness: &dyn Witness, limits: &Limits) {
    let mut expected = witness.text();
    for text in [AWKWARD_TEXT, AWKWARD_ASCII] {
        let action = Action::Text(text.into());
        if limits.ascii_only && !text.is_ascii() {
            assert_refused(device, &action, "'é' (U+00E9)");
            continue;
        }
        device.perform(&action).unwrap();
        expected += text;
    }
    eventually("the text has arrived", || {
        witness.text().len() >= expected.len()
    });
    assert_eq!(witness.text(), expected);
}
