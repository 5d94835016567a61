//! A second look for taps whose dot was hard to see, on an icon or on a round widget of its size.
//!
//! The finder's doubt is outweighed when something of the dot's size appears where nothing was
//! going on, stays in its place, and is gone as soon as a tap's dot is.

use super::link::{Chain, FADING, FULL, STAY, apart};
use super::observe::{Observations, Sighting, Stir};
use crate::geometry::shifted;

/// Nothing small changed at its place, and no other dot showed, for this many seconds before.
const CALM: f32 = 0.12;
/// And nothing large, such as a page that slid in, for this many.
const SETTLED: f32 = 0.04;
/// A tap's dot is gone within this many seconds. A widget is still there.
const LIFE: f32 = 0.5;
/// The fewest sightings, and the least score of the best. Lower lets in spinners and carets' handles.
const LEAST_SIGHTINGS: usize = 3;
const LEAST_SCORE: f32 = 0.75;
/// The least score of a single one when the screen was still, and the app then answers within this
/// many seconds.
const ANSWERED_SCORE: f32 = 0.3;
const ANSWER: f32 = 0.3;
/// The same when it lands while a page still moves, and is then seen to fade to this opacity.
const FADING_SIGHTINGS: usize = 6;
const FADING_SCORE: f32 = 0.55;
const FADED: f32 = 0.5;
/// A new page changes more than this share of the picture.
const PAGE: f32 = 0.3;
/// The finder may miss the first frames, for this many seconds.
const LATE: f32 = 0.07;
/// Or all but the fade.
const HELD: f32 = 0.15;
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
        if busy[first.tick as usize] || first.opacity < FADED || !fits(first) {
            continue;
        }
        let later = seen.sightings[index..].iter();
        let there = later
            .take_while(|s| seen.time(s) < shifted(at, 1.5 * LIFE))
            .filter(|s| fits(s) && apart(s, first) < STAY);
        let mut chain: Chain = there.copied().collect();
        chain.dedup_by_key(|s| s.tick);
        let last = chain[chain.len() - 1];
        let is_down = first.opacity >= FULL;
        let landing = arrival(seen, first, if is_down { LATE } else { HELD });
        let (fewest, least) = match landing {
            Some(_) if !is_down && fades_evenly(&chain) => (LEAST_SIGHTINGS + 1, LEAST_SCORE),
            _ if !is_down => continue,
            Some(_) if is_answered(seen, first) => (1, ANSWERED_SCORE),
            Some(_) => (LEAST_SIGHTINGS, LEAST_SCORE),
            None if chain.get(1).is_some_and(|s| s.opacity >= FULL) && fades_evenly(&chain) => {
                (FADING_SIGHTINGS, FADING_SCORE)
            }
            None if turns_page(seen, first) => (LEAST_SIGHTINGS, FADING_SCORE),
            None => continue,
        };
        // A new page hides the rest of the fade.
        let faded = if turns_page(seen, first) {
            FADING
        } else {
            FULL
        };
        let span = first.tick as usize..=last.tick as usize;
        if chain.len() >= fewest
            && chain.iter().any(|s| s.score >= least)
            && seen.time(&last) < shifted(at, LIFE)
            && (last.opacity < faded || last.score < 0.5)
            && !busy[span.clone()].contains(&true)
        {
            busy[span].fill(true);
            let missed = landing.filter(|tick| *tick < first.tick);
            let missed = missed.map(|tick| Sighting {
                tick,
                opacity: 1.0,
                ..*first
            });
            found.push(missed.into_iter().chain(chain).collect());
        }
    }
    found
}

/// Whether a chain only ever grows fainter, until it has faded.
fn fades_evenly(chain: &[Sighting]) -> bool {
    chain[chain.len() - 1].opacity < FADED
        && chain.is_sorted_by(|a, b| b.opacity < a.opacity + 0.05)
}

/// The changes from `from` seconds after a sighting until `to`.
fn stirs_around<'a>(seen: &'a Observations, first: &Sighting, from: f32, to: f32) -> &'a [Stir] {
    let index = |seconds| {
        seen.stirs
            .partition_point(|stir| stir.at <= shifted(seen.time(first), seconds))
    };
    &seen.stirs[index(from)..index(to)]
}

/// The tick of the first change at a sighting's place in a while, if that is no larger than a dot's landing.
fn arrival(seen: &Observations, first: &Sighting, late: f32) -> Option<u32> {
    let there = |from, to| {
        stirs_around(seen, first, from, to)
            .iter()
            .filter(|stir| stir.rect.distance(first.point) == 0.0)
    };
    let is_small = |stir: &Stir| stir.rect.width.max(stir.rect.height) <= ARRIVAL * first.diameter;
    let is_calm =
        there(-SETTLED - late, -late).count() == 0 && !there(-CALM - late, -late).any(is_small);
    let stir = there(-late, 0.0)
        .next()
        .filter(|stir| is_calm && is_small(stir))?;
    Some(seen.showing(stir.at) as u32)
}

/// Whether nothing at all stirred before a sighting, and something elsewhere does soon after it.
fn is_answered(seen: &Observations, first: &Sighting) -> bool {
    let is_elsewhere = |stir: &Stir| stir.rect.centre().distance(first.point) > first.diameter;
    !stirs_around(seen, first, -ANSWER, 0.0)
        .iter()
        .any(is_elsewhere)
        && stirs_around(seen, first, 0.0, ANSWER)
            .iter()
            .any(is_elsewhere)
}

/// Whether the screen comes to rest after a sighting, and then much of it changes at once.
fn turns_page(seen: &Observations, first: &Sighting) -> bool {
    let soon = &seen.ticks[first.tick as usize..=seen.showing(shifted(seen.time(first), ANSWER))];
    (soon.array_windows()).any(|[calm, next]| calm.changed < PAGE / 10.0 && next.changed > PAGE)
}
