//! Chains → touches: keeps those that behave as this video's dot does, and times them by its fade.

use super::Detector;
use super::fade::{USUAL_FADE, ending, lift, usual_fade};
use super::faint::faint_taps;
use super::finder::Look;
use super::link::{Chain, FADING, FULL, LIKELY, STAY, SURE, apart, link};
use super::observe::{Observations, Sighting};
use super::rejoin::rejoin;
use super::track::{Sample, TouchTrack};
use crate::geometry::{Viewport, seconds_between, shifted};
use crate::stats::median;

/// A video shows a dot only if some chain is this convincing.
const PROOF: f32 = 0.9;
/// Or, where the recorder draws no fade, if this many chains are all else that a tap should be.
const UNFADED_PROOFS: usize = 3;
const UNFADED: f32 = 0.75;
/// A long touch crosses much that hides it, so it is judged by this many of its clearest sightings.
const MOST_SCORES: usize = 6;
const CERTAIN_SIGHTINGS: usize = 15;
/// A sighting above this score is trusted for its place.
const CLEAR: f32 = (LIKELY + SURE) / 2.0;
/// In such a video, a chain of the right size is a touch from this confidence.
const LEAST_CONFIDENCE: f32 = 0.6;
/// The most that a touch's diameter may differ from the video's dot.
const SIZE_SLACK: f32 = 1.17;
/// And that one sighting's may.
const SIGHTING_SLACK: f32 = 1.3;

/// The seconds for which a finger rests before it drags.
const HELD: std::ops::Range<f32> = 0.3..1.5;

/// A shot in which more than this share changes shows the app at work.
const BUSY: f32 = 0.1;

/// The touches of a video that shows a dot.
pub struct Dots {
    pub look: Look,
    /// The dot's diameter over the screen's shorter side.
    pub size: f32,
    pub tracks: Vec<TouchTrack>,
    /// Whether it was seen too clearly and too often to be a look-alike.
    pub certain: bool,
}

/// The touches among the sightings; `None` when nothing behaves as a dot.
pub fn find_dots(seen: &Observations, viewports: &[Viewport], detector: Detector) -> Option<Dots> {
    // Artwork alone cannot tell a dot from a round widget, but those arrive with other content.
    let admit =
        |chain: &Chain| detector != Detector::Template || !arrives_with_content(seen, chain);
    let size = |s: &Sighting| s.diameter / Viewport::at(viewports, seen.time(s)).rect.short_side();
    let ratio = |a: f32, b: f32| (a / b).max(b / a);
    let chain_size = |chain: &Chain| median(chain.iter().map(size)).unwrap_or_default();

    let mut proofs = link(seen, |s| s.score >= 0.5);
    proofs.retain(|chain| admit(chain) && confidence(seen, chain) >= 0.98 * UNFADED);
    if proofs.len() < UNFADED_PROOFS && proofs.iter().all(|chain| confidence(seen, chain) < PROOF) {
        return None;
    }
    let mut sizes: Vec<f32> = proofs.iter().map(chain_size).collect();
    sizes.sort_by(f32::total_cmp);
    let alike = |size: f32| {
        &sizes[sizes.partition_point(|s| *s < size / 1.1)
            ..sizes.partition_point(|s| *s <= size * 1.1)]
    };
    let usual = median(
        sizes
            .iter()
            .map(|&size| alike(size))
            .max_by_key(|alike| alike.len())?
            .iter()
            .copied(),
    )?;

    let mut chains = link(seen, |s| ratio(size(s), usual) < SIGHTING_SLACK);
    let reaches = |chain: &Chain, score: f32| chain.iter().any(|s| s.score > score);
    // The rest before a drag may be dim, and counts once it is joined to its move.
    let is_held = |chain: &Chain| {
        let (first, last) = (&chain[0], &chain[chain.len() - 1]);
        reaches(chain, CLEAR)
            && first.opacity >= FULL
            && HELD.contains(&seconds_between(seen.time(first), seen.until(last)))
    };
    chains.retain(|chain| {
        ratio(chain_size(chain), usual) < SIZE_SLACK && (reaches(chain, SURE) || is_held(chain))
    });
    chains.iter_mut().for_each(steady_ends);
    let mut chains = rejoin(seen, viewports, chains);
    chains.retain(|chain| {
        reaches(chain, SURE) && admit(chain) && confidence(seen, chain) >= LEAST_CONFIDENCE
    });
    let fade = usual_fade(seen, &chains);
    if detector == Detector::Model {
        let fits = |s: &Sighting| s.look != Look::Cursor && ratio(size(s), usual) < SIGHTING_SLACK;
        chains.extend(faint_taps(seen, &chains, fits));
        chains.sort_by_key(|chain| chain[0].tick);
    }
    let frame = median(
        seen.ticks
            .iter()
            .map(|tick| tick.interval)
            .filter(|&i| i > 0.0),
    )
    .unwrap_or_default();
    let fades = 2 * chains
        .iter()
        .filter(|chain| chain[chain.len() - 1].opacity < FULL)
        .count()
        > chains.len();
    let count = |look: &Look| {
        chains
            .iter()
            .flatten()
            .filter(|s| s.look == *look && s.opacity >= FULL)
            .count()
    };
    Some(Dots {
        look: [Look::Flat, Look::Legacy, Look::Learnt]
            .into_iter()
            .max_by_key(count)?,
        size: usual,
        certain: chains.iter().flatten().filter(|s| s.score > 0.98).count() >= CERTAIN_SIGHTINGS,
        tracks: chains
            .iter()
            .map(|chain| track(seen, chain, fade, frame, fades))
            .collect(),
    })
}

/// Moves the unclear sightings at either end onto the nearest clear one, unless they trace a path.
fn steady_ends(chain: &mut Chain) {
    // A doubtful sighting a leap before a touch is a look-alike that happened to be in reach.
    if chain.len() > 2 && chain[0].score < CLEAR && apart(&chain[0], &chain[1]) > 3.0 {
        chain.remove(0);
    }
    // So are several, before a dot that is already fading.
    if let Some(clear @ 1..) = chain.iter().position(|s| s.score > CLEAR)
        && chain[clear].opacity < FADING
        && chain[clear..]
            .iter()
            .all(|s| apart(s, &chain[clear]) < STAY)
        && chain[..clear]
            .iter()
            .all(|s| apart(s, &chain[clear]) > 12.0)
    {
        chain.drain(..clear);
    }
    for _ in 0..2 {
        if let Some(clear) = chain.iter().position(|s| s.score > CLEAR) {
            let anchor = chain[clear];
            let places = chain[..=clear].chunk_by(|a, b| apart(a, b) < STAY).count();
            let under_way = chain[clear..]
                .iter()
                .take(4)
                .any(|s| apart(s, &anchor) > 1.0);
            if !under_way && (places < 4 || apart(&chain[0], &anchor) < 1.5) {
                chain[..clear]
                    .iter_mut()
                    .for_each(|s| s.point = anchor.point);
            }
        }
        chain.reverse();
    }
}

/// How much a chain behaves as a touch, 0 to 1.
fn confidence(seen: &Observations, chain: &[Sighting]) -> f32 {
    let (first, last) = (&chain[0], &chain[chain.len() - 1]);
    let mut scores: Vec<f32> = chain.iter().map(|s| s.score).collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    let best = &scores[..scores.len().div_ceil(2).min(MOST_SCORES)];
    let mut confidence = 0.3 * best[0] + 0.7 * best.iter().sum::<f32>() / best.len() as f32;

    // It lands at full opacity, less what may have faded since the frame before.
    let peak = chain.iter().take(3).map(|s| s.opacity).fold(0.0, f32::max);
    let unseen = match first.tick.checked_sub(1) {
        Some(before) => {
            seconds_between(seen.ticks[before as usize].at, seen.time(first)).min(USUAL_FADE)
        }
        None => 0.0,
    };
    confidence *= ((peak - 0.5 + 0.5 * unseen / USUAL_FADE) / 0.25).clamp(0.0, 1.0);

    // It lasts about as long as a fade, unless the video ends first.
    let clear = chain.iter().filter(|s| s.score >= 0.5);
    let shown = clear
        .map(|s| seconds_between(seen.time(s), seen.until(s)))
        .sum::<f32>()
        + unseen / 2.0;
    let cut_off = last.tick as usize + 1 == seen.ticks.len();
    if !cut_off {
        confidence *= (shown / 0.13).powi(2).clamp(
            if best[best.len() - 1] > 0.995 && chain.len() > 1 {
                0.85
            } else {
                0.0
            },
            1.0,
        );
    }
    // It comes and goes. One that is there from the start, or stays on, may be part of the app.
    let moved = chain
        .iter()
        .any(|s| s.score > LIKELY && apart(s, first) > 1.0);
    let fades = last.opacity < FULL;
    let fade_missable = cut_off || seconds_between(seen.time(last), seen.until(last)) > 0.09;
    confidence
        * match (fades, moved) {
            (false, false) if first.tick == 0 => 0.3,
            (false, false) if shown > 3.0 => 0.45,
            (false, false) if !fade_missable => UNFADED,
            (false, false) => 0.89,
            _ if chain.len() == 1 => 0.89,
            _ => 1.0,
        }
}

/// Whether a chain begins in a large change, and is in a crowd, lingers, or joins one under way.
fn arrives_with_content(seen: &Observations, chain: &[Sighting]) -> bool {
    let (first, last) = (&chain[0], &chain[chain.len() - 1]);
    let tick = first.tick as usize;
    let under_way = tick
        .checked_sub(1)
        .map(|before| seen.ticks[before])
        .is_some_and(|before| {
            before.changed > BUSY && seconds_between(before.at, seen.time(first)) < 0.15
        });
    let from = seen.sightings.partition_point(|s| s.tick < first.tick);
    let crowd = seen.sightings[from..]
        .iter()
        .take_while(|s| s.tick == first.tick)
        .count()
        > 2;
    let arrived = chain
        .iter()
        .rev()
        .take_while(|s| apart(s, last) < STAY)
        .last()
        .unwrap_or(last);
    let lingers = seconds_between(seen.time(arrived), seen.until(last)) > 0.6;
    seen.ticks[tick].changed > BUSY && (under_way || crowd || lingers)
}

fn track(
    seen: &Observations,
    chain: &[Sighting],
    fade: f32,
    frame: f32,
    fades: bool,
) -> TouchTrack {
    let (first, last) = (&chain[0], &chain[chain.len() - 1]);
    let lift = lift(seen, chain, fade, frame, fades);
    // It landed some time since the frame before: halfway is never more than half a frame out.
    let early = seen.ticks[first.tick as usize].interval.min(frame) / 2.0;
    let landing = shifted(seen.time(first), -early).min(shifted(lift, -0.01));
    let down = chain.iter().take_while(|s| seen.time(s) < lift);
    let mut samples = vec![Sample {
        at: landing,
        point: first.point,
    }];
    samples.extend(
        down.map(|s| Sample {
            at: seen.time(s),
            point: s.point,
        })
        .filter(|s| s.at > landing),
    );
    let resting = ending(chain)
        .iter()
        .find(|s| seen.time(s) >= lift)
        .unwrap_or(last);
    samples.push(Sample {
        at: lift,
        point: resting.point,
    });
    TouchTrack {
        samples,
        // Where no touch fades, the lack of a fade is no cause for doubt.
        confidence: (confidence(seen, chain)
            / if fades || last.opacity < FULL {
                1.0
            } else {
                UNFADED
            })
        .min(1.0),
        inferred: false,
        shown_until: seen.until(last),
    }
}
