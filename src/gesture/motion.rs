//! How one finger moves: when it sets off, and how fast it leaves the screen.

use super::{SLOP_DP, Sample, TouchTrack};
use crate::geometry::seconds_between;

/// Below this many dp a second nothing flings. Android's limit is 50; measured places jitter.
const LEAST_FLING: f32 = 90.0;
/// Android's cap on flings, in dp a second.
const MOST_FLING: f32 = 8000.0;
/// The seconds of path that give the release speed. Longer smooths jitter and misses a last spurt.
const RELEASE_SPAN: f32 = 0.045;

/// The index of the last sample before the finger leaves the touch slop; `None` if it never does.
pub fn departure(track: &TouchTrack, px_per_dp: f32) -> Option<usize> {
    let beyond = |sample: &Sample| sample.point.distance(track.down().point) > SLOP_DP * px_per_dp;
    Some(track.samples.iter().position(beyond)? - 1)
}

/// The finger's speed as it lifts, in dp a second; `None` when it lifts at rest.
pub fn release_speed(track: &TouchTrack, px_per_dp: f32) -> Option<f32> {
    let speed = |from: &Sample, to: &Sample| {
        from.point.distance(to.point) / px_per_dp / seconds_between(from.at, to.at).max(1e-3)
    };
    let ending_at = |samples: &[Sample]| {
        let (last, before) = samples.split_last()?;
        let start = before
            .iter()
            .rfind(|sample| seconds_between(sample.at, last.at) >= RELEASE_SPAN);
        Some(speed(start.or(before.first())?, last))
    };
    let moving = &track.samples[departure(track, px_per_dp)?..];
    let to_lift = ending_at(moving).filter(|speed| *speed >= LEAST_FLING)?;
    // Frames are timed exactly and the lift only by its fade, so frames decide where there are enough.
    let seen = ending_at(&moving[..moving.len() - 1])
        .filter(|seen| (0.6..1.6).contains(&(seen / to_lift)));
    Some(seen.unwrap_or(to_lift).min(MOST_FLING))
}

/// The fewest samples, near enough, that keep the finger within `slack` pixels at every moment.
pub fn simplified(samples: &[Sample], slack: f32) -> Vec<Sample> {
    // Bounds the work on a finger that rests or glides for minutes.
    const LONGEST_RUN: usize = 120;
    let straight = |run: &[Sample]| {
        let (from, to) = (run[0], run[run.len() - 1]);
        let span = seconds_between(from.at, to.at).max(1e-6);
        run.iter().all(|sample| {
            let share = seconds_between(from.at, sample.at) / span;
            sample.point.distance(from.point.towards(to.point, share)) <= slack
        })
    };
    let (mut kept, mut start) = (vec![samples[0]], 0);
    while start + 1 < samples.len() {
        let further = (start + 2..samples.len().min(start + LONGEST_RUN))
            .take_while(|&end| straight(&samples[start..=end]));
        start = further.last().unwrap_or(start + 1);
        kept.push(samples[start]);
    }
    kept
}
