//! Sightings of arrow-like things → the path of the one mouse cursor.
//!
//! Letters and icons pass for a cursor too, so the path is the best route through all sightings:
//! clear ones earn, and leaps and absences cost.

use std::time::Duration;

use super::finder::Look;
use super::observe::{Observations, Sighting};
use super::track::Sample;
use crate::geometry::seconds_between;

/// How many earlier sightings a route may continue from.
const LOOK_BACK: usize = 80;
/// What it costs to find the cursor anew, anywhere.
const RESTART: f32 = 4.0;
/// A step shorter than this share of a cursor's size is no move.
const JITTER: f32 = 0.06;
/// The longest that a cursor is taken to travel unseen.
const LOST_ON_THE_WAY: Duration = Duration::from_millis(120);
/// A video has a cursor when that moves this often while the rest of the picture stands still,
/// and gets this many times its size away.
const LEAST_MOVES: usize = 8;
const LEAST_TRAVEL: f32 = 4.0;

/// The cursor's tip at each frame where it moved; `None` when the video shows no cursor.
pub fn cursor_path(seen: &Observations) -> Option<Vec<Sample>> {
    let all: Vec<&Sighting> = seen
        .sightings
        .iter()
        .filter(|s| s.look == Look::Cursor)
        .collect();
    let on_its_own = |s: &Sighting| s.score > 0.9 && seen.ticks[s.tick as usize].changed < 0.02;
    // For each sighting, the worth of the best route that ends on it, and the sighting before.
    let mut routes: Vec<(f32, Option<usize>)> = Vec::with_capacity(all.len());
    let (mut best, mut frame_start): (Option<usize>, usize) = (None, 0);
    for (index, here) in all.iter().enumerate() {
        if here.tick > all[frame_start].tick {
            best = best
                .into_iter()
                .chain(frame_start..index)
                .max_by(|a, b| routes[*a].0.total_cmp(&routes[*b].0));
            frame_start = index;
        }
        let earlier = frame_start.saturating_sub(LOOK_BACK)..frame_start;
        let stood = earlier
            .clone()
            .any(|from| step(all[from], here) < 2.0 * JITTER);
        // Only a cursor moves about by itself; what merely stands may be anything.
        let earns = match (stood, on_its_own(here)) {
            (true, _) => 0.4 * here.score.powi(4),
            (false, true) => 2.0,
            (false, false) => 1.3 * here.score.powi(2),
        };
        let onward = earlier.map(|from| {
            let elapsed = seconds_between(seen.time(all[from]), seen.time(here)).clamp(0.03, 0.3);
            let leap = step(all[from], here);
            (
                routes[from].0 - 0.12 * leap.sqrt() - 0.012 * leap / elapsed,
                Some(from),
            )
        });
        let anew = (best.map_or(0.0, |best| routes[best].0 - RESTART), best);
        let (worth, from) = onward.fold(anew, |a, b| if b.0 >= a.0 { b } else { a });
        routes.push((worth + earns, from));
    }
    let end = (0..all.len()).max_by(|a, b| routes[*a].0.total_cmp(&routes[*b].0));
    let mut route: Vec<&Sighting> = std::iter::successors(end, |&index| routes[index].1)
        .map(|index| all[index])
        .collect();
    route.reverse();
    let (mut path, mut moves, mut kept) = (Vec::new(), Vec::new(), *route.first()?);
    path.push(Sample {
        at: seen.time(kept),
        point: kept.point,
    });
    for pair in route.windows(2) {
        if step(kept, pair[1]) >= JITTER {
            // A cursor is mostly lost where it arrives, on a letter or an icon, and found there later.
            let at = seen
                .time(pair[1])
                .min(seen.until(pair[0]) + LOST_ON_THE_WAY);
            kept = pair[1];
            moves.extend(on_its_own(kept).then_some(kept));
            path.push(Sample {
                at,
                point: kept.point,
            });
        }
    }
    // The arrowhead of a spinner moves too, but never gets far.
    let far = moves
        .iter()
        .filter(|s| step(moves[0], s) > LEAST_TRAVEL)
        .count();
    (moves.len() >= LEAST_MOVES && far >= LEAST_MOVES / 3).then_some(path)
}

fn step(from: &Sighting, to: &Sighting) -> f32 {
    from.point.distance(to.point) / to.diameter
}
