//! A script → a trace for RERAN's replayer, in multi-touch protocol B.

use std::time::Duration;

use super::cue::Act;
use super::flow::{Flow, Gaps};
use crate::interop::glass::viewport_of;
use crate::touch::evdev::{Encoder, Event};

/// Any pressure above zero is a touch. A touchscreen without the axis drops it.
const PRESSURE: i32 = 50;

/// The replayer gathers events without a delay in a buffer of five, and does not check its end.
const LEAST_DELAY: Duration = Duration::from_nanos(1);

pub(super) fn write(flow: &Flow, gaps: &mut Gaps) -> String {
    flow.note_size(gaps);
    let (glass, device) = (flow.options.glass, flow.options.input_device.unwrap_or(1));
    if glass.axes.is_none() || flow.options.input_device.is_none() {
        (gaps.0).push(format!(
            "the trace is for /dev/input/event{device} with axes of {}; if `adb shell getevent -lp` \
             shows another touchscreen, add --input-device N and --axes WxH",
            glass.axes.unwrap_or(flow.size)
        ));
    }
    let touchscreen = glass.axes.unwrap_or(flow.size).touchscreen();
    let mut encoder = Encoder::new(Some(PRESSURE));
    let (mut lines, mut delay) = (Vec::new(), Duration::ZERO);
    for cue in &flow.cues {
        delay += cue.pause;
        let frames = match cue.plan() {
            Ok(plan) => plan.frames,
            Err(_) if matches!(cue.act, Act::Wait) => continue,
            Err(why) => {
                gaps.leave_out(cue, why);
                continue;
            }
        };
        let (viewport, mut before) = (viewport_of(cue.screen()), Duration::ZERO);
        for frame in &frames {
            delay += frame.at - std::mem::replace(&mut before, frame.at);
            let events = encoder.encode(frame, |point| touchscreen.raw(&viewport, point));
            for Event(kind, code, value) in events {
                let nanos = std::mem::take(&mut delay).max(LEAST_DELAY).as_nanos();
                let value = value.cast_unsigned();
                lines.push(format!("{nanos}\n{device},{kind},{code},{value}\n"));
            }
        }
    }
    format!("{}\n{}", lines.len(), lines.concat())
}
