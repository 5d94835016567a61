//! A second look for taps whose dot was hard to see, on an icon or on a round widget of its size.
//!
//! The finder's doubt is outweighed when something of the dot's size appears where nothing was
//! going on, stays in its place, and is gone as soon as a tap's dot is.

use super::link::{Chain, FULL, STAY, apart};
use super::observe::{Observations, Sighting, Stir};
use crate::geometry::shifted;

/// Nothing changed at its place, and no other dot showed, for this many seconds before.
const CALM: f32 = 0.12;
/// A tap's dot is gone within this many seconds. A widget is still there.
const LIFE: f32 = 0.5;
/// The fewest sightings, and the least score of the best. Lower lets in spinners and carets' handles.
const LEAST_SIGHTINGS: usize = 3;
const LEAST_SCORE: f32 = 0.75;
/// Its arrival, counted in blocks and perhaps with a ripple's first frame, is at most this many diameters.
const ARRIVAL: f32 = 3.0;

/// The faint taps that lie apart from the `known` touches. `fits` says what has the dot's size.
pub fn faint_taps(
    seen: &Observations,
    known: &[Chain],
    fits: impl Fn(&Sighting) -> bool,
) -> Vec<Chain> {
    let mut busy = vec![false; seen.ticks.len()];
    for chain in known {
        let until = seen.showing(shifted(seen.time(&chain[chain.len() - 1]), CALM));
        busy[chain[0].tick as usize..=until].fill(true);
    }
    let mut found: Vec<Chain> = Vec::new();
    for (index, first) in seen.sightings.iter().enumerate() {
        let at = seen.time(first);
        if busy[first.tick as usize]
            || first.opacity < FULL
            || !fits(first)
            || !arrives(seen, first)
        {
            continue;
        }
        let later = seen.sightings[index..].iter();
        let there = later
            .take_while(|s| seen.time(s) < shifted(at, 1.5 * LIFE))
            .filter(|s| fits(s) && apart(s, first) < STAY);
        let mut chain: Chain = there.copied().collect();
        chain.dedup_by_key(|s| s.tick);
        let last = chain[chain.len() - 1];
        let span = first.tick as usize..=last.tick as usize;
        if chain.len() >= LEAST_SIGHTINGS
            && chain.iter().any(|s| s.score >= LEAST_SCORE)
            && seen.time(&last) < shifted(at, LIFE)
            && (last.opacity < FULL || last.score < 0.5)
            && !busy[span.clone()].contains(&true)
        {
            busy[span].fill(true);
            found.push(chain);
        }
    }
    found
}

/// Whether the first change at a sighting's place in a while is no larger than a dot's landing.
fn arrives(seen: &Observations, first: &Sighting) -> bool {
    let at = seen.time(first);
    let index = |time| seen.stirs.partition_point(|stir| stir.at <= time);
    let lately = seen.stirs[index(shifted(at, -CALM))..index(at)].iter();
    let there: Vec<&Stir> = lately
        .filter(|stir| stir.rect.distance(first.point) == 0.0)
        .collect();
    matches!(there[..], [stir] if stir.at == at
        && stir.rect.width.max(stir.rect.height) <= ARRIVAL * first.diameter)
}
