//! Joins the chains of one touch whose dot was out of sight for a while.
//!
//! A finger that lifts leaves a fade. A dot that is gone without one was hidden: beyond the
//! picture's edge, under another finger's dot, or in frames that the recorder spoilt.

use super::link::{Chain, FADING, FULL, LIKELY, STAY, SURE, apart};
use super::observe::{Observations, Sighting};
use crate::geometry::{Viewport, seconds_between};

/// The longest, in seconds, that a dot may be hidden by the edge or another dot, and by bad frames.
const HIDDEN: f32 = 0.7;
const DROPPED: f32 = 0.3;
/// And, once it has rested for the first of these, by what changes under it.
const HOLDING: f32 = 0.25;
const HELD: f32 = 1.5;
/// And by its own blur.
const LOST_IN_FLIGHT: f32 = 0.07;
/// The least seconds from one landing to the next at one place. Higher joins quick double taps.
const QUICKEST_TAP: f32 = 0.115;
/// The least seconds from the middle of a stroke to a tap on what it moved.
const NEXT_TAP: f32 = 0.45;
/// The seconds for which a tap's dot looks fully lit.
const TAP: std::ops::Range<f32> = 0.06..0.2;
/// No finger stays down, or up, for less than this many seconds.
const FLICKER: f32 = 0.04;

/// When this share of the screen changes, so has what lies under a dot.
const NEW_GROUND: f32 = 0.1;

/// A second tap lands further than this many diameters from the first.
const SAME_SPOT: f32 = 0.1;

/// A dot whose artwork has faded to this share cannot move. When it hops this many diameters and
/// is seen at this opacity, it is another.
const BEGUN: f32 = 0.85;
const HOP: f32 = 0.14;
const RELIT: f32 = 0.97;

/// The most sightings from one landing to the next: 300 ms at 120 frames a second.
const MOST_OF_TAP: usize = 36;

/// A straight stroke's seen parts may add this share of their length to its way: a bend of 18°.
const BEND: f32 = 0.05;

/// Two fingers this many diameters apart may have been one to the touch panel a frame ago.
const MERGES_WITHIN: f32 = 5.0;

/// `chains`, which are in the order of their start, with each that resumes another joined to it.
pub fn rejoin(seen: &Observations, viewports: &[Viewport], chains: Vec<Chain>) -> Vec<Chain> {
    let mut joined: Vec<Chain> = Vec::new();
    for chain in chains {
        let recent = joined.len().saturating_sub(6);
        let resumed = (recent..joined.len())
            .rev()
            .find(|&index| resumes(seen, viewports, &joined[index], &chain, &joined[recent..]));
        match resumed {
            Some(index) => {
                joined[index].retain(|s| s.tick < chain[0].tick);
                joined[index].extend(chain);
            }
            None => joined.push(chain),
        }
    }
    joined
        .into_iter()
        .flat_map(|it| part_taps(seen, it))
        .collect()
}

/// Two chains for a double tap whose first fade only the fitted artwork shows, as on white.
fn part_taps(seen: &Observations, mut chain: Chain) -> Vec<Chain> {
    let lands_again = |&index: &usize| {
        let (first, last, next) = (&chain[0], &chain[index - 1], &chain[index]);
        let landed = chain[..index]
            .iter()
            .filter_map(|s| s.fitted)
            .reduce(f32::max);
        let Some((landed, faded)) = landed.zip(last.fitted) else {
            return false;
        };
        let is_relit = next.fitted.is_some_and(|it| faded < FULL * it);
        let hop = apart(last, next);
        seconds_between(seen.time(first), seen.time(next)) >= QUICKEST_TAP
            && faded < BEGUN * landed
            && ((is_relit && hop >= SAME_SPOT)
                || (next.opacity >= last.opacity.max(RELIT) && hop >= HOP))
            && chain.iter().all(|s| apart(s, first) < STAY)
    };
    let places = || (1..chain.len()).take(MOST_OF_TAP);
    let second = (places().find(lands_again))
        .or_else(|| places().find(|&index| only_hops(seen, chain.split_at(index))));
    let second = second.map(|index| chain.split_off(index));
    [Some(chain), second].into_iter().flatten().collect()
}

/// Whether a dot that shows no fade rests for as long as a tap, and then again a hop away.
/// Two dots that overlap fit no artwork, where one that the finger rolls does.
fn only_hops(seen: &Observations, (before, after): (&[Sighting], &[Sighting])) -> bool {
    let is_down = |s: &&Sighting| s.opacity >= FULL && s.score > SURE;
    let after = &after[..after.iter().take_while(is_down).count()];
    let (first, Some(end)) = (&before[0], after.last()) else {
        return false;
    };
    let lasts = |from: &Sighting, to: &Sighting| seconds_between(seen.time(from), seen.time(to));
    // What the app does in answer disturbs the later sightings.
    let landing = &after[..after.len().min(3)];
    let second = &landing[landing.len() - 1];
    (before[before.len() - 1].fitted.and(after[0].fitted)).is_none()
        && (QUICKEST_TAP..DROPPED).contains(&lasts(first, &after[0]))
        && TAP.contains(&lasts(&after[0], end))
        && before.iter().all(|s| apart(s, first) < SAME_SPOT)
        && (landing.iter()).all(|s| apart(s, second) < SAME_SPOT && apart(s, first) > SAME_SPOT)
        && (HOP..STAY).contains(&apart(first, second))
}

fn resumes(
    seen: &Observations,
    viewports: &[Viewport],
    earlier: &[Sighting],
    later: &[Sighting],
    others: &[Chain],
) -> bool {
    let next = &later[0];
    let Some(last) = earlier.iter().rfind(|s| s.tick < next.tick) else {
        return false;
    };
    let gap = seconds_between(seen.until(last), seen.time(next));
    let moves = |chain: &[Sighting]| chain.iter().any(|s| apart(s, &chain[0]) > 1.0);
    let unfaded = last.opacity >= FULL;
    // A held row lights up under the dot, which then shows again only when it moves or fades.
    let is_held = unfaded
        && !moves(earlier)
        && seconds_between(seen.time(&earlier[0]), seen.until(last)) > HOLDING;
    if is_held && gap < HELD && apart(last, next) < 1.0 && (moves(later) || next.opacity < FADING) {
        return true;
    }
    if gap > HIDDEN
        || earlier
            .iter()
            .rev()
            .take_while(|s| s.tick >= next.tick)
            .any(|s| s.opacity >= FULL && s.score > SURE)
    {
        return false;
    }
    let at_edge = |s: &Sighting| {
        let rect = Viewport::at(viewports, seen.time(s)).rect;
        let [x, y] = [s.point.x - rect.x, s.point.y - rect.y];
        x.min(y).min(rect.width - x).min(rect.height - y) < 0.6 * s.diameter
    };
    let covered = |s: &Sighting| {
        let spans = |other: &&Chain| {
            moves(other)
                && other[0].tick <= last.tick
                && !std::ptr::eq(&other[..], earlier)
                && other[other.len() - 1].tick >= next.tick
        };
        let then = others
            .iter()
            .filter(spans)
            .filter_map(|other| other.get(other.partition_point(|o| o.tick < s.tick)));
        then.into_iter()
            .any(|other| apart(other, s) < MERGES_WITHIN)
    };
    let out_and_back = moves(earlier) && at_edge(last) && at_edge(next) && apart(last, next) < 3.0;
    // No finger lifts and lands without a fade between.
    let has_dimmed = earlier.iter().rev().take(2).any(|s| s.opacity < FADING);
    let flickers = gap < FLICKER && apart(last, next) < if has_dimmed { SAME_SPOT } else { STAY };
    let only_fade =
        later.iter().all(|s| s.opacity < FADING) && apart(last, next) < 0.5 && gap < DROPPED;
    // Touch panels report two fingers that come close as one, and the other then lands anew.
    let merged = moves(later) && covered(last) && covered(next);
    // No finger lifts in mid-stroke and lands again at once, to go on the same way.
    let slides_on = gap < LOST_IN_FLIGHT
        && moves(earlier)
        && moves(later)
        && apart(last, next) < 1.5
        && apart(&earlier[0], &later[later.len() - 1]) > apart(&earlier[0], last) + 1.0;
    out_and_back
        || is_lost_over_content(seen, earlier, later)
        || slides_on
        || merged
        || (unfaded && (only_fade || flickers))
        || (unfaded && gap < LOST_IN_FLIGHT && flies_on(last, later))
        || relit(seen, earlier, later)
}

/// Whether `later` is the stroke of `earlier` further along its line. Photos that scroll by hide a
/// dot, sometimes until it fades.
fn is_lost_over_content(seen: &Observations, earlier: &[Sighting], later: &[Sighting]) -> bool {
    let (first, next, end) = (&earlier[0], &later[0], &later[later.len() - 1]);
    let is_clear = |s: &&Sighting| s.tick < next.tick && s.score > LIKELY;
    let Some(last) = earlier.iter().rfind(is_clear) else {
        return false;
    };
    let between = &seen.ticks[last.tick as usize + 1..next.tick as usize];
    let moving = between
        .iter()
        .filter(|tick| tick.changed > NEW_GROUND)
        .count();
    let way = |a: &Sighting, b: &Sighting| a.point.distance(b.point) / first.diameter;
    let ways = [way(first, last), way(last, next), way(next, end)];
    let only_fades = later.get(1).is_some_and(|s| s.opacity < FADING);
    // It may come to rest before it lifts. A tap would be longer in coming.
    let is_soon = seconds_between(seen.time(last), seen.time(next)) < NEXT_TAP;
    last.opacity >= FULL
        && ways[0] > STAY
        && 3 * moving > 2 * between.len()
        && (only_fades || is_soon || ways[2] > 1.0)
        && way(first, end) > ways.iter().sum::<f32>() - BEND * (ways[0] + ways[2])
}

/// Whether `later` goes straight on from `last`, as a fling does whose blurred dot was missed.
fn flies_on(last: &Sighting, later: &[Sighting]) -> bool {
    let (next, Some(then)) = (&later[0], later.get(1)) else {
        return false;
    };
    let (leap, pace) = (apart(last, next), apart(next, then));
    let frames = (next.tick - last.tick) as f32;
    pace > STAY && leap < 1.5 * frames * pace && apart(last, then) > 0.97 * (leap + pace)
}

/// Whether `later` is the dot of `earlier` seeming to light up again, because a key or a ripple
/// changed colour under it. A second tap takes longer to come, and is then held.
fn relit(seen: &Observations, earlier: &[Sighting], later: &[Sighting]) -> bool {
    // The end of the fade may have gone to either chain.
    let earlier = &earlier[..earlier.partition_point(|s| s.tick < later[0].tick)];
    let (first, last, next) = (&earlier[0], &earlier[earlier.len() - 1], &later[0]);
    let since = |from, to| seconds_between(seen.time(from), seen.time(to));
    let fleeting = later.iter().find(|s| s.opacity < FADING + 0.02);
    let flicker = since(last, next) < FLICKER
        && earlier.iter().filter(|s| s.opacity < FADING).count() <= 1
        && (fleeting.is_some_and(|fading| since(next, fading) < FLICKER)
            || seen.ticks[next.tick as usize].changed > NEW_GROUND);
    apart(last, next)
        < if since(first, next) < QUICKEST_TAP {
            0.5
        } else {
            SAME_SPOT
        }
        && (since(first, next) < QUICKEST_TAP || flicker)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::super::{Look, Tick};
    use super::*;
    use crate::geometry::{Rotation, VideoPoint, VideoRect};

    /// A run of opacities at one place, from a frame on.
    fn chain(opacities: &[f32], from: usize) -> Chain {
        let sighting = |(&opacity, tick): (&f32, u32)| Sighting {
            tick,
            look: Look::Flat,
            point: VideoPoint { x: 200.0, y: 200.0 },
            score: 1.0,
            opacity,
            fitted: None,
            diameter: 27.0,
        };
        opacities.iter().zip(from as u32..).map(sighting).collect()
    }

    /// How many touches `chains` make at 30 frames a second, when each frame has `changed` so much.
    fn count(chains: Vec<Chain>, changed: f32) -> usize {
        let tick = |n: u64| Tick {
            at: Duration::from_millis(n * 100 / 3),
            interval: 1.0 / 30.0,
            changed,
        };
        let seen = Observations {
            ticks: (0..30).map(tick).collect(),
            ..Observations::default()
        };
        let rect = VideoRect {
            x: 0.0,
            y: 0.0,
            width: 540.0,
            height: 1200.0,
        };
        let viewport = Viewport {
            since: Duration::ZERO,
            rect,
            turn: Rotation::R0,
        };
        rejoin(&seen, &[viewport], chains).len()
    }

    fn touches(first: &[f32], second: &[f32]) -> usize {
        count(vec![chain(first, 0), chain(second, first.len())], 0.0)
    }

    #[test]
    fn a_new_screen_under_a_fading_dot_is_no_second_tap() {
        let chains = vec![
            chain(&[1.0, 1.0, 1.0, 0.75], 0),
            chain(&[0.96, 0.96, 0.4], 4),
        ];
        assert_eq!(
            [0.8, 0.0].map(|changed| count(chains.clone(), changed)),
            [1, 2]
        );
    }

    #[test]
    fn a_stroke_that_scrolling_photos_hid_ends_where_its_dot_fades() {
        let count_with = |x: f32, changed: f32| {
            let (mut start, mut fade) = (chain(&[1.0; 3], 0), chain(&[0.9, 0.7, 0.5], 15));
            (start.iter_mut()).for_each(|s| s.point.y = 800.0 - 12.0 * s.tick as f32);
            fade.iter_mut().for_each(|s| s.point.x = x);
            count(vec![start, fade], changed)
        };
        assert_eq!(count_with(205.0, 0.6), 1);
        assert_eq!([count_with(205.0, 0.0), count_with(520.0, 0.6)], [2, 2]);
    }

    #[test]
    fn a_fade_that_only_the_artwork_shows_parts_a_double_tap() {
        let parted = |fitted: [f32; 8]| {
            let mut chain = chain(&[1.0; 8], 0);
            for (sighting, fitted) in chain.iter_mut().zip(fitted) {
                sighting.fitted = Some(fitted);
                sighting.point.x += if sighting.tick < 5 { 0.0 } else { 4.0 };
            }
            count(vec![chain], 0.0)
        };
        assert_eq!(parted([0.9, 0.9, 0.8, 0.7, 0.55, 0.9, 0.9, 0.7]), 2);
        assert_eq!(parted([0.9; 8]), 1);
    }

    #[test]
    fn a_hop_between_two_rests_parts_a_double_tap_that_shows_no_fade() {
        let parted = |hop: f32| {
            let mut chain = chain(&[1.0; 8], 0);
            chain[5..].iter_mut().for_each(|s| s.point.x += hop);
            count(vec![chain], 0.0)
        };
        assert_eq!([1.0, 5.0].map(parted), [1, 2]);
    }

    #[test]
    fn a_hidden_stroke_may_rest_before_it_lifts() {
        let count_from = |tick: usize| {
            let mut start = chain(&[1.0; 3], 0);
            (start.iter_mut()).for_each(|s| s.point.y = 400.0 - 12.0 * s.tick as f32);
            count(vec![start, chain(&[1.0, 1.0, 1.0, 0.6], tick)], 0.6)
        };
        assert_eq!([8, 16].map(count_from), [1, 2]);
    }

    #[test]
    fn a_dot_that_seems_to_light_up_again_is_no_second_tap() {
        assert_eq!(touches(&[0.7, 0.7, 0.7], &[1.0, 0.9, 0.6, 0.3]), 1);
        assert_eq!(touches(&[1.0, 1.0, 1.0, 1.0, 0.75], &[1.0, 0.85, 0.5]), 1);
        assert_eq!(
            touches(&[1.0, 1.0, 1.0, 0.8, 0.65], &[1.0, 1.0, 0.85, 0.6]),
            2
        );
    }
}
