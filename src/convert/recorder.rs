//! Tells the reporter's touches on the screen recorder's own controls from those on the app.

use super::Analysis;
use crate::geometry::seconds_between;
use crate::gesture::{Gesture, Kind};

/// The recording ends within this many seconds of the tap that stops it.
const STOPS_WITHIN: f32 = 1.5;
/// The longest pause, in seconds, between the touches that bring up the Stop button and press it.
const LONGEST_PAUSE: f32 = 4.0;
/// A floating bubble clings this close to the screen's side, and its menu opens this close to it.
const BUBBLE_DP: f32 = 32.0;
const MENU_DP: f32 = 130.0;
/// The notification shade is pulled from this close to the top.
const STATUS_BAR_DP: f32 = 48.0;

/// Sets `on_recorder` on the gestures that stop the recording, and on the ones that lead to that.
pub fn mark_controls(analysis: &mut Analysis) {
    let first = analysis.gestures.len() - closing_gestures(analysis);
    for gesture in &mut analysis.gestures[first..] {
        gesture.on_recorder = true;
    }
}

/// How many gestures at the end work the recorder.
fn closing_gestures(analysis: &Analysis) -> usize {
    let Some((stop, before)) = analysis.gestures.split_last() else {
        return 0;
    };
    if stop.kind != Kind::Tap
        || stop.inferred()
        || seconds_between(stop.end(), analysis.seen.length) > STOPS_WITHIN
    {
        return 0;
    }
    let place = |gesture: &Gesture, point| {
        let viewport = analysis.viewport(gesture.down().at);
        let (on_screen, [width, height]) = (
            viewport.locate(point),
            viewport.size().map(|px| px / gesture.px_per_dp),
        );
        [
            on_screen.x.min(1.0 - on_screen.x) * width,
            on_screen.y * height,
        ]
    };
    let pulls_down = |gesture: &Gesture| {
        let [from, to] =
            [gesture.down(), gesture.fingers[0].up()].map(|sample| place(gesture, sample.point)[1]);
        (gesture.kind != Kind::Tap && to > from + STATUS_BAR_DP).then_some(from)
    };
    let mut next = stop;
    for (count, gesture) in before.iter().rev().take(3).enumerate() {
        if seconds_between(gesture.end(), next.down().at) > LONGEST_PAUSE {
            break;
        }
        let near_stop = gesture.down().point.distance(stop.down().point) / gesture.px_per_dp;
        let bubble = gesture.kind == Kind::Tap
            && place(gesture, gesture.down().point)[0] < BUBBLE_DP
            && (BUBBLE_DP / 2.0..MENU_DP).contains(&near_stop);
        match pulls_down(gesture) {
            Some(from) if from < STATUS_BAR_DP => return count + 2,
            Some(_) => next = gesture,
            None if bubble && count == 0 && cut_off(analysis, stop) => return 2,
            None => break,
        }
    }
    usize::from(cut_off(analysis, stop))
}

/// Whether the video ends before the tap's dot has faded, so that the tap itself ended it.
fn cut_off(analysis: &Analysis, tap: &Gesture) -> bool {
    analysis.seen.broke_off.is_none() && seconds_between(tap.end(), analysis.seen.length) < 0.17
}
