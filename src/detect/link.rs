//! Sightings → chains, each the life of one dot from landing to the end of its fade.
//!
//! A dot appears at full opacity, moves only while at full opacity, and never brightens again.

use super::finder::Look;
use super::observe::{Observations, Sighting};
use crate::geometry::{VideoPoint, seconds_between};

/// At or above this opacity a dot may still be down. The estimate is good to about a tenth.
pub const FULL: f32 = 0.78;
/// A rise in opacity that only a new touch explains.
const RELIT: f32 = 0.28;
/// A step shorter than this many diameters is no move.
pub const STAY: f32 = 0.3;
/// Longest dropout, in seconds, bridged within one touch. Higher merges taps; lower splits swipes.
const MAX_GAP: f32 = 0.13;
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
    if (last.diameter / next.diameter).max(next.diameter / last.diameter) > SIZE_SLACK {
        return None;
    }
    let (step, missed) = (apart(last, next), (next.tick - last.tick - 1) as f32);
    let doubt = 0.3 * missed + (1.0 - last.score) + (1.0 - next.score);
    let resting = || {
        chain
            .iter()
            .rev()
            .take(6)
            .take_while(|s| apart(s, last) < STAY)
    };
    let faintest = resting().map(|s| s.opacity).fold(1.0, f32::min);
    if step < STAY {
        let relit = last.opacity < FULL && next.opacity > faintest + RELIT;
        // A new dot that lands on a fading one takes its place, so the faint chain ends here.
        return (!relit).then_some(step + 0.2 * doubt + 0.5 * (1.0 - last.opacity));
    }

    // A frame that stayed up for seconds still gave way within one refresh.
    let elapsed = seconds_between(seen.time(last), seen.time(next)).clamp(0.016, 0.25);
    let before = chain.len().checked_sub(2).map(|index| &chain[index]);
    let moving = before.filter(|before| apart(before, last) >= STAY);
    let fading = last.opacity < if moving.is_some() { 0.55 } else { FULL };
    let too_faint = next.opacity < 0.7 - elapsed / 0.2 - 0.3;
    if fading || too_faint || step > 1.0 + MAX_SPEED * elapsed {
        return None;
    }
    let expected = moving.map_or(last.point, |before| {
        let ahead =
            elapsed / seconds_between(seen.time(before), seen.time(last)).clamp(0.016, 0.25);
        VideoPoint {
            x: last.point.x + (last.point.x - before.point.x) * ahead,
            y: last.point.y + (last.point.y - before.point.y) * ahead,
        }
    });
    let surprise = step.min(expected.distance(next.point) / last.diameter);
    // Fingers gather speed; they do not leap from rest or across a dropout.
    let allowed =
        1.5 + 60.0 * elapsed.min(0.2) + moving.map_or(0.0, |before| 1.5 * apart(before, last));
    let sure = last.score.min(next.score) > 0.8;
    let plausible = surprise <= allowed * if sure && missed == 0.0 { 2.0 } else { 1.0 };
    plausible
        .then_some(STAY + 0.4 * surprise.sqrt() + 0.1 * step.sqrt() + doubt + (1.0 - last.opacity))
}

/// Splits where a dot at rest is followed by a dot at rest elsewhere: two taps whose fade was missed.
fn split_at_hops(seen: &Observations, mut chain: Chain) -> Vec<Chain> {
    let mut parts = Vec::new();
    for index in (1..chain.len()).rev() {
        let (before, after) = chain.split_at(index);
        let (last, next) = (&before[index - 1], &after[0]);
        let still = |part: &[Sighting], at: &Sighting| part.iter().all(|s| apart(s, at) < STAY);
        if apart(last, next) < 1.0 || !still(after, next) || !still(before, last) {
            continue;
        }
        let held_after = after.iter().take_while(|s| s.opacity >= FULL).count() >= 2;
        let skipped = next.tick - last.tick > 1;
        let slow_video = seconds_between(seen.time(last), seen.time(next)) > 0.15;
        if held_after || skipped || slow_video || next.opacity > last.opacity + 0.1 {
            parts.push(chain.split_off(index));
        }
    }
    parts.push(chain);
    parts
}
