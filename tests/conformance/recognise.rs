//! Touches → the gesture that Android's thresholds make of them, written apart from the product.

use crate::witness::Seen;

const SLOP_DP: f32 = 8.0;
const LEAST_FLING_DP_PER_SECOND: f32 = 50.0;
/// The velocity tracker looks this far back, and forgets what came before a longer gap.
const HORIZON_MS: f64 = 100.0;
const STOPPED_MS: f64 = 40.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gesture {
    Tap,
    DoubleTap,
    LongPress,
    /// With its speed in dp a second.
    Fling(f32),
    /// One finger that moves and lifts at rest.
    Scroll,
    HoldAndDrag,
    Fingers(usize),
    /// Something else, or something that Android's versions read differently.
    Unclear,
}

pub fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Each finger's events from landing to lifting, in the order of landing.
pub fn contacts(touches: &[Seen]) -> Vec<Vec<Seen>> {
    let mut contacts: Vec<Vec<Seen>> = Vec::new();
    for touch in touches {
        if touch.phase == "down" {
            contacts.push(Vec::new());
        }
        let own = |contact: &&mut Vec<Seen>| {
            contact
                .first()
                .is_none_or(|down| down.finger == touch.finger)
        };
        contacts
            .iter_mut()
            .rfind(own)
            .expect("a finger that never landed")
            .push(touch.clone());
    }
    contacts
}

pub fn recognise(contacts: &[Vec<Seen>], px_per_dp: f32, long_press_ms: f64) -> Gesture {
    let alone = |contact: &Vec<Seen>| one_finger(contact, px_per_dp, long_press_ms);
    let lift = |contact: &Vec<Seen>| contact[contact.len() - 1].ms;
    match contacts {
        [only] => alone(only),
        [first, .., last] if last[0].ms < lift(first) => Gesture::Fingers(contacts.len()),
        [first, second]
            if [first, second].map(alone) == [Gesture::Tap; 2]
                && (40.0..=300.0).contains(&(second[0].ms - lift(first))) =>
        {
            Gesture::DoubleTap
        }
        _ => Gesture::Unclear,
    }
}

fn one_finger(contact: &[Seen], px_per_dp: f32, long_press_ms: f64) -> Gesture {
    let (down, (up, path)) = (&contact[0], contact.split_last().unwrap());
    let leaving = path
        .iter()
        .find(|touch| distance(touch.point, down.point) > SLOP_DP * px_per_dp);
    let held = leaving.unwrap_or(up).ms - down.ms >= long_press_ms;
    let last = &path[path.len() - 1];
    let in_history = |pair: &&[Seen]| {
        pair[1].ms - pair[0].ms <= STOPPED_MS && last.ms - pair[0].ms <= HORIZON_MS
    };
    let first = path
        .windows(2)
        .rev()
        .take_while(in_history)
        .last()
        .map_or(last, |pair| &pair[0]);
    let speed =
        distance(first.point, last.point) / px_per_dp / (last.ms - first.ms).max(1.0) as f32
            * 1000.0;
    match (leaving.is_some(), held, speed >= LEAST_FLING_DP_PER_SECOND) {
        (false, false, _) => Gesture::Tap,
        (false, true, _) => Gesture::LongPress,
        (true, true, false) => Gesture::HoldAndDrag,
        (true, false, false) => Gesture::Scroll,
        // Only from Android 14 does a pause before the lift stop a fling.
        (true, false, true) if up.ms - last.ms <= STOPPED_MS => Gesture::Fling(speed),
        _ => Gesture::Unclear,
    }
}
