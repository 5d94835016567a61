//! A script → V2S's `detected_actions.json`.

use std::time::Duration;

use super::cue::{Act, Cue, Why};
use super::flow::{Flow, Gaps};
use crate::geometry::{VideoPoint, seconds_between};
use crate::gesture::Sample;
use crate::interop::v2s::{Action, ActionType, FRAME, Tap};
use crate::script::{Press, Touch};

pub(super) fn write(flow: &Flow, gaps: &mut Gaps) -> String {
    flow.note_size(gaps);
    let (mut actions, mut now) = (Vec::new(), Duration::ZERO);
    for cue in &flow.cues {
        now += cue.pause;
        match contacts(cue) {
            Ok((act_type, contacts)) => {
                let start = now;
                for path in contacts {
                    actions.push(action(act_type, start, &path));
                    now = start + path[path.len() - 1].at;
                }
            }
            Err(_) if matches!(cue.act, Act::Wait) => {}
            Err(why) => drop(gaps.leave_out(cue, why)),
        }
    }
    serde_json::to_string_pretty(&actions).expect("actions hold only numbers and words") + "\n"
}

fn contacts(cue: &Cue) -> Result<(ActionType, Vec<Vec<Sample>>), Why> {
    let act_type = match cue.act {
        Act::Stroke(Touch::Multi(_)) => return Err("V2S has only one finger"),
        Act::Press(Press::LongPress(_), _) => ActionType::LongClick,
        Act::Press(..) => ActionType::Click,
        _ => ActionType::Swipe,
    };
    Ok((act_type, cue.contacts()?))
}

/// Frames are counted back from the lift, so that the last of them keep the release speed.
fn action(act_type: ActionType, start: Duration, path: &[Sample]) -> Action {
    let (landing, lift) = (path[0].at, path[path.len() - 1].at);
    let first = 1 + (start + landing).div_duration_f64(FRAME).round() as u32;
    let count = (lift - landing).div_duration_f64(FRAME).ceil() as u32;
    let tap = |index: u32| {
        let VideoPoint { x, y } = place(path, lift.saturating_sub(FRAME * (count - index)));
        Tap {
            x: x.round(),
            y: y.round(),
            frame: Some(first + index),
            confidence: 1.0,
            confidence_opacity: 1.0,
        }
    };
    Action {
        act_type,
        taps: (0..=count).map(tap).collect(),
        frames: (first..=first + count).collect(),
    }
}

fn place(path: &[Sample], time: Duration) -> VideoPoint {
    let next = path.partition_point(|sample| sample.at <= time);
    let before = path[next.max(1) - 1];
    match path.get(next).filter(|_| next > 0) {
        Some(after) => {
            let share = seconds_between(before.at, time) / seconds_between(before.at, after.at);
            before.point.towards(after.point, share)
        }
        None => before.point,
    }
}
