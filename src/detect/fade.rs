//! When a finger lifted, from its dot's fade: that falls evenly from the lift on.

use std::time::Duration;

use super::finder::Look;
use super::link::{Chain, FADING, STAY, apart};
use super::observe::{Observations, Sighting};
use crate::geometry::{seconds_between, shifted};
use crate::stats::median;

/// Android's fade, in seconds, which stands where the video does not show its own.
pub const USUAL_FADE: f32 = 0.2;
/// A speed, in diameters a second, from which a finger needs several frames to stop.
const FULL_FLIGHT: f32 = 25.0;

/// The sightings at the chain's last place, from the last one that is clearly down.
pub fn ending(chain: &[Sighting]) -> &[Sighting] {
    let last = &chain[chain.len() - 1];
    let resting = chain
        .iter()
        .rposition(|s| apart(s, last) >= STAY)
        .map_or(0, |index| index + 1);
    // One bright reading in the midst of a fade is noise.
    let down = chain
        .windows(2)
        .rposition(|pair| pair[0].opacity >= FADING && pair[1].opacity >= 0.93)
        .map_or(0, |index| index + 1);
    &chain[resting.max(down)..]
}

/// How long this chain's fade would take from full to nothing, when it shows enough of it.
fn fade_length(seen: &Observations, chain: &[Sighting]) -> Option<f32> {
    let mut fading = ending(chain).iter().filter(|s| s.opacity < FADING);
    let (first, last) = (fading.next()?, fading.next_back()?);
    let fall = first.opacity - last.opacity;
    (fall > 0.25).then(|| seconds_between(seen.time(first), seen.time(last)) / fall)
}

/// The length of the fade: Android's, unless the video was sped up or lags so that most disagree with it.
pub fn usual_fade(seen: &Observations, chains: &[Chain]) -> f32 {
    let lengths: Vec<f32> = chains
        .iter()
        .filter_map(|chain| fade_length(seen, chain))
        .collect();
    let count = |range: std::ops::Range<f32>| {
        lengths
            .iter()
            .filter(|length| range.contains(&(*length / USUAL_FADE)))
            .count()
    };
    let unusual = count(0.0..0.75).max(count(1.35..f32::MAX));
    median(lengths.iter().copied())
        .filter(|_| unusual >= 3 && 3 * unusual > 2 * lengths.len())
        .unwrap_or(USUAL_FADE)
}

/// When a dot in full flight stopped within a frame. Fingers cannot, so that is its lift.
fn dead_stop(seen: &Observations, chain: &[Sighting]) -> Option<Duration> {
    let last = &chain[chain.len() - 1];
    let flying = chain.iter().rposition(|s| apart(s, last) >= STAY)?;
    let [before, from, to] = chain.get(flying.checked_sub(1)?..flying + 2)? else {
        return None;
    };
    let seconds = |a, b| seconds_between(seen.time(a), seen.time(b));
    let speed = apart(before, from) / seconds(before, from).max(1e-3);
    let needs = (apart(from, last) / speed).min(1.3 * seconds(from, to));
    (speed > FULL_FLIGHT).then(|| shifted(seen.time(from), needs))
}

/// When the finger lifted. `fades` says whether most of the video's touches are seen to fade.
pub fn lift(
    seen: &Observations,
    chain: &[Sighting],
    fade: f32,
    frame: f32,
    fades: bool,
) -> Duration {
    let ending = ending(chain);
    let (first, last) = (&ending[0], &ending[ending.len() - 1]);
    let same_place = chain
        .iter()
        .filter(|s| apart(s, last) < STAY && s.look == last.look && s.opacity > 0.97);
    let full = median(same_place.filter_map(|s| s.fitted).take(3));
    // In a quick video every dot is seen at its full strength, however faint that is.
    let peak = if frame < fade / 4.0 {
        chain.iter().map(|s| s.opacity).fold(0.1, f32::max)
    } else {
        1.0
    };
    let opacity = |s: &Sighting| match (s.fitted, full) {
        (Some(fitted), Some(full)) if s.look == last.look => fitted / full,
        _ => s.opacity / peak,
    };
    let fading = ending.iter().filter(|s| opacity(s) < FADING);
    // Where frames stall the fade stretches, so its first frames tell most.
    let guesses = fading
        .take(5)
        .map(|s| seconds_between(seen.time(first), seen.time(s)) - (1.0 - opacity(s)) * fade);
    let lift = match median(guesses) {
        Some(after) if opacity(first) > 0.97 => shifted(seen.time(first), after.max(-0.1 * fade)),
        Some(after) => shifted(seen.time(first), after),
        // A ripple of its own size under a learnt mark hides the fade, so that is taken as half over.
        None if fades && last.look == Look::Learnt => {
            shifted(seen.until(last), -fade / 2.0).max(seen.time(&chain[0]))
        }
        None if frame > 0.6 * fade => {
            shifted(seen.until(last), -fade / 2.0 - frame / 2.0).max(seen.time(last))
        }
        None => shifted(seen.until(last), -frame / 2.0).max(seen.time(last)),
    };
    if let Some(stop) = dead_stop(seen, chain).filter(|stop| lift < shifted(*stop, 0.1)) {
        return stop;
    }
    let before = chain[..chain.len() - ending.len()].last();
    before.map_or(lift, |before| {
        lift.max(shifted(seen.time(before), frame / 4.0))
    })
}
