//! The key frames of a script: the phone's screen before and after each step, without the dot.

use std::time::Duration;

use super::Conversion;
use super::film::AFTERGLOW;
use crate::geometry::shifted;

/// The screen has answered once less than this share of it changes for this long.
const CALM: f32 = 0.004;
const CALM_FOR: Duration = Duration::from_millis(400);
/// An answer that takes longer to settle is shown as it is by then.
const LONGEST_ANSWER: Duration = Duration::from_secs(4);

/// For each step, the times of the frames before and after it. They never go back.
pub fn key_times(conversion: &Conversion<'_>) -> Vec<[Duration; 2]> {
    let seen = &conversion.analysis.seen;
    let showing = |time| seen.showing(time);
    let starts: Vec<usize> = conversion
        .script
        .steps
        .iter()
        .map(|step| showing(shifted(step.time.unwrap_or_default(), -0.001)))
        .collect();
    let mut controls = conversion
        .analysis
        .gestures
        .iter()
        .filter(|gesture| gesture.on_recorder);
    let closing = controls.find(|gesture| {
        conversion
            .ends
            .last()
            .is_some_and(|end| gesture.end() > *end)
    });
    let last = closing.map_or(seen.ticks.len() - 1, |gesture| showing(gesture.down().at));
    let times = starts
        .iter()
        .zip(&conversion.ends)
        .enumerate()
        .map(|(index, (&before, &end))| {
            let limit = starts
                .get(index + 1)
                .copied()
                .unwrap_or(last)
                .min(showing(end + LONGEST_ANSWER))
                .max(before);
            let calm = |&tick: &usize| {
                let soon = seen.ticks[tick + 1..]
                    .iter()
                    .take_while(|next| next.at < seen.ticks[tick].at + CALM_FOR);
                soon.map(|next| next.changed).all(|changed| changed < CALM)
            };
            let after = (showing(end + AFTERGLOW).max(before)..limit)
                .find(calm)
                .unwrap_or(limit);
            [before, after].map(|tick| seen.ticks[tick].at)
        });
    times.collect()
}
