//! Tells the reporter's touches on the screen recorder's own controls from those on the app.

use super::{Analysis, Indicator};
use crate::geometry::seconds_between;
use crate::gesture::{Gesture, Kind, Sample};

/// The recording ends within this many seconds of Stop in the shade, and of a tap on a bubble.
const SHADE_STOPS_WITHIN: f32 = 1.5;
const BUBBLE_STOPS_WITHIN: f32 = 0.6;
/// A video that ends this many seconds after a lift, before the dot is this faint, was ended by that tap.
/// One with a variable frame rate may also end there, but on the fade's last frame.
const CUT_OFF: f32 = 0.2;
const FADED: f32 = 0.55;
/// The longest pause, in seconds, between the touches that bring up the Stop button and press it.
const LONGEST_PAUSE: f32 = 4.0;
/// A floating bubble clings this close to the screen's side, and its menu opens this close to it.
const BUBBLE_DP: f32 = 32.0;
const MENU_DP: f32 = 130.0;
/// A bubble that has slid half off the screen is tapped closer to the side than apps' buttons lie.
const TUCKED_DP: f32 = 14.0;
/// The notification shade is pulled from this close to the top. Bubbles keep below the app bar.
const STATUS_BAR_DP: f32 = 48.0;
const APP_BAR_DP: f32 = 110.0;
/// A change of this share of the picture is the app's answer.
const ANSWER: f32 = 0.03;

/// Sets `on_recorder` on the gestures that stop the recording, and on opening taps on its bubble.
pub fn mark_controls(analysis: &mut Analysis) {
    let (app, closing) = analysis
        .gestures
        .split_at(analysis.gestures.len() - closing_gestures(analysis));
    let bubble = closing.iter().find(|gesture| at_side(analysis, gesture));
    let on_bubble = |gesture: &&Gesture| {
        at_side(analysis, gesture)
            && bubble.is_some_and(|bubble| dp_between(gesture, bubble) < BUBBLE_DP)
    };
    let on_app = app.iter().take_while(on_bubble).count()..app.len();
    for (index, gesture) in analysis.gestures.iter_mut().enumerate() {
        gesture.on_recorder = !on_app.contains(&index);
    }
}

/// How many gestures at the end work the recorder. When in doubt none: the last may be the bug's.
fn closing_gestures(analysis: &Analysis) -> usize {
    let (seen, Some((stop, before))) = (&analysis.seen, analysis.gestures.split_last()) else {
        return 0;
    };
    let left = seconds_between(stop.end(), seen.length);
    if stop.kind != Kind::Tap
        || analysis.indicator != Indicator::Dot
        || seen.broke_off.is_some()
        || left > SHADE_STOPS_WITHIN
    {
        return 0;
    }
    let since_landing = seen
        .sightings
        .iter()
        .rev()
        .take_while(|s| seen.time(s) >= stop.down().at);
    let mut its_dot =
        since_landing.filter(|s| s.point.distance(stop.down().point) < s.diameter / 2.0);
    let cut_off = left < CUT_OFF && its_dot.all(|s| s.opacity > FADED);
    let mut next = stop;
    for (count, gesture) in before.iter().rev().take(3).enumerate() {
        let [from, to] = [gesture.down(), gesture.fingers[0].up()]
            .map(|sample| place(analysis, gesture, sample)[1]);
        if seconds_between(gesture.end(), next.down().at) > LONGEST_PAUSE {
            break;
        } else if to > from + STATUS_BAR_DP && from < STATUS_BAR_DP {
            return count + 2;
        } else if to > from + STATUS_BAR_DP {
            next = gesture;
        } else if count == 0
            && cut_off
            && at_side(analysis, gesture)
            && dp_between(gesture, stop) < MENU_DP
        {
            return 2;
        } else {
            break;
        }
    }
    let answered = seen
        .ticks
        .iter()
        .rev()
        .take_while(|tick| tick.at >= stop.down().at)
        .any(|tick| tick.changed > ANSWER);
    // The tap on Stop that follows is often in no frame.
    let tucked = at_side(analysis, stop) && place(analysis, stop, stop.down())[0] < TUCKED_DP;
    usize::from(
        cut_off || tucked || (left < BUBBLE_STOPS_WITHIN && at_side(analysis, stop) && !answered),
    )
}

/// A sample's distance in dp from the nearer side of the screen, from its top and from its bottom.
fn place(analysis: &Analysis, gesture: &Gesture, sample: Sample) -> [f32; 3] {
    let viewport = analysis.viewport(gesture.down().at);
    let (point, [width, height]) = (
        viewport.locate(sample.point),
        viewport.size().map(|px| px / gesture.px_per_dp),
    );
    [
        point.x.min(1.0 - point.x) * width,
        point.y * height,
        (1.0 - point.y) * height,
    ]
}

fn at_side(analysis: &Analysis, gesture: &Gesture) -> bool {
    let [side, top, bottom] = place(analysis, gesture, gesture.down());
    gesture.kind == Kind::Tap && side < BUBBLE_DP && top.min(bottom) > APP_BAR_DP
}

fn dp_between(a: &Gesture, b: &Gesture) -> f32 {
    a.down().point.distance(b.down().point) / a.px_per_dp
}
