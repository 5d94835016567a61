//! Touch plans and text → the body of a W3C "Perform Actions" command.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Phase, TouchEvent, TouchPlan};

/// The longest time that one move takes. The rest of a longer gap is a pause before it.
const MAX_GLIDE: Duration = Duration::from_millis(16);

/// WebDriver's code for the Enter key.
pub(crate) const ENTER: char = '\u{e006}';

/// Whether WebDriver reads `c` as a key such as Shift, which it numbers in the private use area.
pub(crate) fn is_key(c: char) -> bool {
    ('\u{e000}'..='\u{e05d}').contains(&c)
}

/// One pointer for each finger. Their lists advance in step, so an idle finger pauses.
///
/// chromedriver waits for the page to handle the last action of each tick, which takes frames and
/// so slows every fling to a drag. With `hurry`, that last action is one that does nothing:
/// releasing a key that is not down.
pub(crate) fn touch(plan: &TouchPlan, hurry: bool) -> Value {
    let events = plan.frames.iter().flat_map(|frame| &frame.events);
    let fingers = events
        .map(|event| usize::from(event.finger) + 1)
        .max()
        .unwrap_or(0);
    let mut lists = vec![Vec::new(); fingers];
    let mut previous = Duration::ZERO;
    for frame in &plan.frames {
        let gap = frame.at - std::mem::replace(&mut previous, frame.at);
        let moves = frame.events.iter().any(|event| event.phase == Phase::Move);
        let glide = if moves {
            gap.min(MAX_GLIDE)
        } else {
            Duration::ZERO
        };
        if gap > glide {
            lists
                .iter_mut()
                .for_each(|list| list.push(pause(gap - glide)));
        }
        tick(&mut lists, &frame.events, |event| {
            let [x, y] = [event.point.x, event.point.y].map(|it| it.round() as i32);
            (event.phase != Phase::Up).then(|| {
                json!({"type": "pointerMove", "duration": glide.as_millis() as u64, "x": x, "y": y})
            })
        });
        tick(&mut lists, &frame.events, |event| match event.phase {
            Phase::Down => Some(json!({"type": "pointerDown", "button": 0})),
            Phase::Up => Some(json!({"type": "pointerUp", "button": 0})),
            Phase::Move => None,
        });
    }
    let ticks = lists.first().map_or(0, Vec::len);
    let idle = hurry.then(|| {
        keyboard(vec![
            json!({"type": "keyUp", "value": "a"});
            ticks.saturating_sub(1)
        ])
    });
    let pointers = (0..).zip(lists).map(|(number, list)| finger(number, list));
    json!({"actions": pointers.chain(idle).collect::<Vec<_>>()})
}

/// Adds one action to every list, if any of `events` calls for one.
fn tick(
    lists: &mut [Vec<Value>],
    events: &[TouchEvent],
    action: impl Fn(&TouchEvent) -> Option<Value>,
) {
    let mut actions = vec![None; lists.len()];
    for event in events {
        actions[usize::from(event.finger)] = action(event);
    }
    if actions.iter().any(Option::is_some) {
        for (list, action) in lists.iter_mut().zip(actions) {
            list.push(action.unwrap_or_else(|| pause(Duration::ZERO)));
        }
    }
}

/// The input source of one finger.
pub(crate) fn finger(number: u8, actions: Vec<Value>) -> Value {
    json!({
        "type": "pointer",
        "id": format!("finger{number}"),
        "parameters": {"pointerType": "touch"},
        "actions": actions,
    })
}

pub(crate) fn pause(time: Duration) -> Value {
    json!({"type": "pause", "duration": time.as_millis() as u64})
}

/// Types `text`, in which a newline is Enter.
pub(crate) fn text(text: &str) -> Value {
    keys(text.chars().map(|c| if c == '\n' { ENTER } else { c }))
}

/// Presses and releases each of `keys` in turn.
pub(crate) fn keys(keys: impl Iterator<Item = char>) -> Value {
    let strokes =
        keys.flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
    json!({"actions": [keyboard(strokes.collect())]})
}

fn keyboard(actions: Vec<Value>) -> Value {
    json!({"type": "key", "id": "keyboard", "actions": actions})
}
