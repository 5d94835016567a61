//! Sightings → chains, each the life of one dot from landing to the end of its fade.
//!
//! A dot appears at full opacity, moves only while at full opacity, and never brightens again.

use super::finder::Look;
use super::observe::{Observations, Sighting};
use crate::geometry::seconds_between;

/// At or above this opacity a dot may still be down. The estimate is good to about a tenth.
pub const FULL: f32 = 0.78;
/// Below this opacity a clearly seen dot has begun to fade.
pub const FADING: f32 = 0.88;
/// A sighting above this score is clearly seen.
pub const SURE: f32 = 0.85;
/// One above this score may carry on a clearly seen dot, however far that moves.
pub const LIKELY: f32 = 0.5;
/// A rise in opacity that only a new touch explains.
const RELIT: f32 = 0.28;
/// A step shorter than this many diameters is no move.
pub const STAY: f32 = 0.3;
/// Longest dropout, in seconds, bridged within one touch. Higher merges taps; lower splits swipes.
const MAX_GAP: f32 = 0.13;
/// Something dim that has shown for longer than this many seconds is no dot on a pressed widget.
const PRESS: f32 = 0.2;
/// The fastest finger, in diameters a second: about 8000 dp/s, Android's cap on flings.
const MAX_SPEED: f32 = 400.0;
/// The most that two sightings of one dot differ in size.
const SIZE_SLACK: f32 = 1.35;

/// One dot's sightings in order. Never empty.
pub type Chain = Vec<Sighting>;

/// How far apart two sightings are, in diameters.
pub fn apart(a: &Sighting, b: &Sighting) -> f32 {
    a.point.distance(b.point) / a.diameter.max(b.diameter)
}

/// Links the sightings of dots that `admit` lets through.
pub fn link(seen: &Observations, admit: impl Fn(&Sighting) -> bool) -> Vec<Chain> {
    let (mut open, mut closed): (Vec<Chain>, Vec<Chain>) = (Vec::new(), Vec::new());
    for frame in seen.sightings.chunk_by(|a, b| a.tick == b.tick) {
        let mut fresh: Vec<Option<&Sighting>> = frame
            .iter()
            .filter(|s| s.look != Look::Cursor && admit(s))
            .map(Some)
            .collect();
        closed.extend(open.extract_if(.., |chain| {
            unseen_for(seen, &chain[chain.len() - 1], &frame[0]) > MAX_GAP
        }));
        let mut pairs = Vec::new();
        for (c, chain) in open.iter().enumerate() {
            for (s, sighting) in fresh.iter().flatten().enumerate() {
                pairs.extend(cost(seen, chain, sighting).map(|cost| (cost, c, s)));
            }
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, c, s) in pairs {
            if open[c].last().is_some_and(|last| last.tick < frame[0].tick) {
                open[c].extend(fresh[s].take());
            }
        }
        open.extend(fresh.into_iter().flatten().map(|sighting| vec![*sighting]));
    }
    closed.append(&mut open);
    let mut chains: Vec<Chain> = closed
        .into_iter()
        .flat_map(|chain| split_at_hops(seen, chain))
        .collect();
    chains.sort_by_key(|chain| chain[0].tick);
    chains
}

/// Seconds between the two for which the video showed neither. One missed frame always counts as short.
fn unseen_for(seen: &Observations, last: &Sighting, next: &Sighting) -> f32 {
    let gap = seconds_between(seen.until(last), seen.time(next));
    if next.tick - last.tick <= 2 && gap < 1.6 * MAX_GAP {
        gap.min(MAX_GAP)
    } else {
        gap
    }
}

/// What it costs to add `next` to `chain`; `None` when it cannot be the same dot.
fn cost(seen: &Observations, chain: &[Sighting], next: &Sighting) -> Option<f32> {
    let last = chain.last()?;
    let resized = (last.diameter / next.diameter).max(next.diameter / last.diameter);
    if resized > SIZE_SLACK {
        return None;
    }
    let (step, missed) = (apart(last, next), (next.tick - last.tick - 1) as f32);
    let doubt = 0.3 * missed + (1.0 - last.score) + (1.0 - next.score) + 3.0 * (resized - 1.0);
    // A frame that stayed up for seconds still gave way within one refresh.
    let since = |a, b| seconds_between(seen.time(a), seen.time(b)).clamp(0.016, 0.25);
    let elapsed = since(last, next);
    // A dot that lands on a look-alike starts its own chain.
    let dim = |s: &Sighting| s.score < SURE && apart(s, last) < STAY;
    let is_old = chain.len() > 3 && seconds_between(seen.time(&chain[0]), seen.time(next)) > PRESS;
    if next.score > 0.95 && is_old && chain.iter().rev().take(30).all(dim) {
        return None;
    }
    if step < STAY {
        let lately = chain
            .iter()
            .rev()
            .take(6)
            .take_while(|s| apart(s, last) < STAY);
        let faintest = lately.map(|s| s.opacity).fold(1.0, f32::min);
        // A new dot that lands on a fading one takes its place, so the faint chain ends here.
        let relit = match last.score.min(next.score) > SURE {
            true => last.opacity < FADING && next.opacity > (faintest + RELIT / 2.0).max(0.95),
            false => last.opacity < FULL && next.opacity > (faintest + RELIT).max(FULL),
        };
        // A moving dot leaves a trace in a compressed video, less clear and far fainter than a fade's first frame.
        let trace = if last.opacity >= FADING && next.opacity < FULL && next.score < LIKELY {
            1.5
        } else {
            0.0
        };
        let too_sudden = (last.opacity - next.opacity - elapsed / 0.2 - 0.15).max(0.0);
        return (!relit)
            .then_some(step + 0.6 * doubt + 0.5 * (1.0 - last.opacity) + 3.0 * too_sudden + trace);
    }

    let moving = chain
        .iter()
        .rev()
        .take(4)
        .find(|before| apart(before, last) >= STAY);
    let fading = last.opacity < if moving.is_some() { 0.55 } else { FULL };
    let too_faint = next.opacity < 0.4 - elapsed / 0.2;
    let relit = last.score > SURE
        && last.opacity < FADING
        && next.opacity > last.opacity + 0.07
        && moving.is_none();
    if fading || too_faint || relit || step > 1.0 + MAX_SPEED * elapsed {
        return None;
    }
    let pace = moving.map_or(0.0, |before| apart(before, last));
    let expected = moving.map_or(last.point, |before| {
        last.point
            .towards(before.point, -elapsed / since(before, last))
    });
    let surprise = step.min(expected.distance(next.point) / last.diameter);
    // A fling can gain any speed along its way, but fingers do not leap from rest or sideways.
    let onward = moving.is_some_and(|before| {
        apart(before, next) > 0.9 * (pace + step) + 0.1 * (step - pace).abs() - 0.05
    });
    let clearest = chain
        .iter()
        .rev()
        .take(3)
        .map(|s| s.score)
        .fold(0.0, f32::max);
    let sure = clearest.min(next.score) > LIKELY && clearest.max(next.score) > SURE;
    let allowed = match (sure, onward) {
        (true, true) => f32::MAX,
        (true, false) if missed == 0.0 => 3.0 + 90.0 * elapsed.min(0.15) + 2.0 * pace,
        (true, false) => 1.0 + pace,
        (false, _) if clearest > LIKELY && missed == 0.0 && next.opacity > FADING => {
            1.0 + 12.0 * elapsed + 0.6 * pace
        }
        (false, _) => 0.8 + 0.6 * pace,
    };
    (surprise <= allowed)
        .then_some(STAY + 0.4 * surprise.sqrt() + 0.1 * step.sqrt() + doubt + (1.0 - last.opacity))
}

/// Splits where a dot at rest is followed by a dot at rest elsewhere: two taps whose fade was missed.
fn split_at_hops(seen: &Observations, chain: Chain) -> Vec<Chain> {
    let rests: Vec<&[Sighting]> = chain.chunk_by(|a, b| apart(a, b) < 1.0).collect();
    let still = |rest: &[Sighting]| rest.iter().all(|s| apart(s, &rest[0]) < STAY);
    let lasts =
        |rest: &[Sighting]| seconds_between(seen.time(&rest[0]), seen.until(&rest[rest.len() - 1]));
    let mut parts = vec![rests[0].to_vec()];
    for pair in rests.windows(2) {
        let (last, next) = (&pair[0][pair[0].len() - 1], &pair[1][0]);
        let held_after = pair[1].iter().take_while(|s| s.opacity >= FADING).count() >= 2;
        let alone = rests.len() == 2 && (held_after || next.tick - last.tick > 1);
        // In a video that shows a frame for a whole fade, only what the app does tells taps from a swipe.
        let slow = pair.iter().all(|rest| lasts(rest) > 0.17)
            && seen.ticks[next.tick as usize].changed < 0.15;
        match parts.last_mut() {
            Some(part) if !(still(pair[0]) && still(pair[1]) && (alone || slow)) => {
                part.extend(pair[1])
            }
            _ => parts.push(pair[1].to_vec()),
        }
    }
    parts
}
