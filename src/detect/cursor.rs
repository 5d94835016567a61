//! A mouse cursor's path and the app's reactions → clicks, holds and drags.

use std::time::Duration;

use super::observe::Observations;
use super::reaction::{Blot, Reaction};
use super::track::{Sample, TouchTrack};
use crate::geometry::{VideoPoint, VideoRect, Viewport, seconds_between, shifted};

/// Distances are in hundredths of the screen's shorter side, about 4 dp each.
type Unit = f32;

/// A cursor that stays within this distance for this many seconds is at rest.
const REST_REACH: Unit = 1.6;
const REST_TIME: f32 = 0.09;
/// The app answers a click within this many seconds, by when the cursor may have left.
const LAG: f32 = 0.3;
/// A change follows no other when the screen was calm for this many seconds.
const CALM: f32 = 0.16;
/// People click soon after the cursor arrives. Later, only feedback under it shows a click.
const PROMPT: f32 = 1.3;
/// The least changed area, in square units, under the cursor and away from it.
const LEAST_NEAR: f32 = 7.0;
const LEAST_FAR: f32 = 60.0;
/// The largest pressed widget, in square units.
const LARGEST_TINT: f32 = 2500.0;
/// Content keeps moving this many seconds after a drag.
const COAST: f32 = 0.7;
/// How long a click is taken to last.
const CLICK: f32 = 0.1;
/// A stroke ends when the cursor does not move for this many seconds.
const PAUSE: f32 = 0.22;
/// The least distance that the cursor, and the content with it, move in a drag.
const LEAST_DRAG: Unit = 8.0;

/// Where the cursor stayed, and from when to when.
#[derive(Debug, Clone, Copy)]
struct Rest {
    from: Duration,
    until: Duration,
}

struct Scene<'a> {
    path: &'a [Sample],
    reactions: &'a [Reaction],
    /// Video pixels in one unit.
    unit: f32,
}

/// The touches that the mouse made.
pub fn mouse_touches(
    path: &[Sample],
    seen: &Observations,
    viewports: &[Viewport],
) -> Vec<TouchTrack> {
    let scene = Scene {
        path,
        reactions: &seen.reactions,
        unit: viewports[0].rect.short_side() / 100.0,
    };
    let mut tracks = scene.drags();
    let clicks = scene.clicks(&scene.rests(seen.length), &tracks);
    tracks.extend(clicks);
    tracks.retain(|track| {
        Viewport::at(viewports, track.down().at)
            .rect
            .distance(track.down().point)
            == 0.0
    });
    tracks.sort_by_key(|track| track.down().at);
    tracks
}

fn track(samples: Vec<Sample>, confidence: f32) -> TouchTrack {
    let shown_until = samples[samples.len() - 1].at;
    TouchTrack {
        samples,
        confidence,
        inferred: false,
        shown_until,
    }
}

impl Scene<'_> {
    fn tip(&self, time: Duration) -> VideoPoint {
        self.path[self.path.partition_point(|sample| sample.at <= time).max(1) - 1].point
    }

    fn between(&self, from: Duration, until: Duration) -> &[Reaction] {
        let index = |time| {
            self.reactions
                .partition_point(|reaction| reaction.at < time)
        };
        &self.reactions[index(from)..index(until.max(from))]
    }

    fn rests(&self, length: Duration) -> Vec<Rest> {
        let (mut rests, mut first) = (Vec::new(), 0);
        while let Some(start) = self.path.get(first) {
            let stays = self.path[first..]
                .iter()
                .take_while(|s| s.point.distance(start.point) <= REST_REACH * self.unit)
                .count();
            let until = self.path.get(first + stays).map_or(length, |next| next.at);
            let rested = seconds_between(start.at, until) >= REST_TIME;
            rests.extend(rested.then_some(Rest {
                from: start.at,
                until,
            }));
            first += if rested { stays } else { 1 };
        }
        rests
    }

    /// Runs of the path that keep one heading, without a pause.
    fn strokes(&self) -> Vec<Vec<Sample>> {
        let mut strokes: Vec<Vec<Sample>> = Vec::new();
        for pair in self.path.windows(2) {
            let step = [
                pair[1].point.x - pair[0].point.x,
                pair[1].point.y - pair[0].point.y,
            ];
            let paused = seconds_between(pair[0].at, pair[1].at) > PAUSE;
            let continues = strokes.last_mut().filter(|stroke| {
                let way = displacement(stroke);
                let length = way[0].hypot(way[1]) * step[0].hypot(step[1]);
                !paused && way[0] * step[0] + way[1] * step[1] > 0.3 * length
            });
            match continues {
                Some(stroke) => stroke.push(pair[1]),
                None => strokes.push(vec![
                    Sample {
                        at: pair[0].at.max(shifted(pair[1].at, -0.05)),
                        ..pair[0]
                    },
                    pair[1],
                ]),
            }
        }
        strokes
    }

    /// The strokes that the content follows.
    fn drags(&self) -> Vec<TouchTrack> {
        let mut drags = Vec::new();
        for stroke in self.strokes() {
            let (way, start, end) = (displacement(&stroke), stroke[0], stroke[stroke.len() - 1]);
            let axis = usize::from(way[1].abs() > way[0].abs());
            // A menu that unfolds slides too, but a list is most of the screen wide.
            let along = |reaction: &Reaction| {
                let wide = reaction.bounds.width > 60.0 * self.unit;
                reaction
                    .slide
                    .filter(|_| wide)
                    .map_or(0.0, |slide| slide[axis] * way[axis].signum())
            };
            let during = self.between(shifted(start.at, 0.01), shifted(end.at, LAG / 2.0));
            let followed: f32 = during.iter().map(along).sum();
            let reached = during.iter().any(|r| {
                along(r) > 0.0 && self.sliding(r).distance(start.point) < LEAST_DRAG * self.unit
            });
            // Content that was already sliding that way is coasting, unless it gathers speed.
            let coasting = self
                .between(shifted(start.at, -0.12), shifted(start.at, 0.01))
                .iter()
                .map(along)
                .fold(0.0, f32::max);
            let fastest = during.iter().map(along).fold(0.0, f32::max);
            let steps = during
                .iter()
                .filter(|reaction| along(reaction) > 0.0)
                .count();
            if way[axis].abs() >= LEAST_DRAG * self.unit
                && followed >= (0.2 * way[axis].abs()).max(LEAST_DRAG * self.unit / 2.0)
                && reached
                && steps >= 2
                && fastest > 1.5 * coasting
            {
                let drifting = stroke
                    .iter()
                    .take_while(|s| s.point.distance(start.point) < REST_REACH * self.unit)
                    .count();
                let mut samples = stroke[drifting - 1..].to_vec();
                if let Some(&next) = samples.get(1) {
                    samples[0].at = samples[0].at.max(shifted(next.at, -0.05));
                }
                // Content that stops with the cursor was let go at rest.
                if self
                    .between(shifted(end.at, 0.1), shifted(end.at, LAG))
                    .iter()
                    .all(|r| along(r) == 0.0)
                {
                    samples.push(Sample {
                        at: shifted(end.at, CLICK),
                        ..end
                    });
                }
                drags.push(track(samples, 0.85));
            }
        }
        drags
    }

    /// What slides in a reaction: its largest part when that is nearly all, else the box round it all.
    fn sliding(&self, reaction: &Reaction) -> VideoRect {
        let largest = reaction.blots[0];
        if largest.area() > 0.9 * reaction.area {
            largest.rect
        } else {
            reaction.bounds
        }
    }

    fn near(&self, reaction: &Reaction, point: VideoPoint) -> Option<Blot> {
        let reaches = |blot: &&Blot| blot.rect.distance(point) <= 2.0 * self.unit;
        reaction
            .blots
            .iter()
            .filter(reaches)
            .find(|blot| blot.area() >= LEAST_NEAR * self.unit.powi(2))
            .copied()
    }

    fn clicks(&self, rests: &[Rest], drags: &[TouchTrack]) -> Vec<TouchTrack> {
        let mut clicks = Vec::<TouchTrack>::new();
        for reaction in self.reactions {
            let at = reaction.at;
            // A pause on the way out of a rest is no rest of its own.
            let settled =
                |rest: &&Rest| seconds_between(rest.from, at.min(rest.until)) >= REST_TIME;
            let begun = rests[..rests.partition_point(|rest| rest.from <= at)]
                .iter()
                .rev();
            let Some(rest) = begun.take(2).find(settled) else {
                continue;
            };
            let landed = &drags[..drags.partition_point(|drag| drag.down().at <= shifted(at, 0.1))];
            if seconds_between(rest.until, at) > LAG
                || landed
                    .last()
                    .is_some_and(|drag| at < shifted(drag.up().at, COAST))
            {
                continue;
            }
            let down =
                shifted(at, -0.05).clamp(rest.from, shifted(rest.until, -0.03).max(rest.from));
            let point = self.tip(down);
            let since = clicks
                .last()
                .map_or(f32::MAX, |click| seconds_between(click.up().at, at));
            let again = clicks
                .last()
                .is_some_and(|click| click.down().at >= rest.from);
            let drifted = since < 0.6
                && clicks.last().is_some_and(|click| {
                    click.down().point.distance(point) < 2.0 * REST_REACH * self.unit
                });
            let (up, confidence) = match self.tint(reaction, point) {
                Some(tint)
                    if since > 0.3
                        && !(again
                            && since < PROMPT
                            && self.undoes(tint, point, clicks.last())) =>
                {
                    (self.held_until(at, rest, point, tint), 0.9)
                }
                None if !again
                    && !drifted
                    && since > 0.45
                    && self.answers(reaction, rest, point) =>
                {
                    (None, 0.7)
                }
                _ => continue,
            };
            let samples = [down, up.unwrap_or(shifted(down, CLICK))].map(|at| Sample { at, point });
            clicks.push(track(samples.into(), confidence));
        }
        clicks
    }

    /// The ripple or pressed state that begins under `point`.
    fn tint(&self, reaction: &Reaction, point: VideoPoint) -> Option<Blot> {
        let blot = self.near(reaction, point)?;
        let earlier = self.between(shifted(reaction.at, -CALM), reaction.at);

        // A second click's ripple may begin while the first one's is going away.
        let going = |old: Blot| {
            old.evenness > 0.8 && old.tone * blot.tone < 0.0 && old.area() > blot.area()
        };
        let calm = earlier
            .iter()
            .filter_map(|r| self.near(r, point))
            .all(going);
        let tinted = blot.evenness > 0.8
            && blot.area() < LARGEST_TINT * self.unit.powi(2)
            && blot.area() > reaction.area / 4.0;
        (tinted && calm).then_some(blot)
    }

    /// Whether `tint` is the feedback to `click` going away.
    fn undoes(&self, tint: Blot, point: VideoPoint, click: Option<&TouchTrack>) -> bool {
        let since = click.map_or(&[][..], |click| {
            self.between(click.down().at, shifted(click.down().at, 0.5))
        });
        since
            .iter()
            .find_map(|reaction| self.near(reaction, point))
            .is_none_or(|first| first.tone * tint.tone < 0.0)
    }

    /// Whether a change without feedback answers a click: the cursor came to rest on a calm
    /// screen shortly before, as it does when someone has seen what they want and goes for it.
    fn answers(&self, reaction: &Reaction, rest: &Rest, point: VideoPoint) -> bool {
        let square = self.unit.powi(2);
        let near = self
            .near(reaction, point)
            .is_some_and(|blot| blot.area() >= LEAST_FAR * square / 2.0);
        let stirring = self
            .between(shifted(reaction.at, -2.0 * CALM), reaction.at)
            .iter()
            .map(|r| r.area)
            .fold(0.0, f32::max);
        // A drawer's first frame is a sliver of it.
        let sliver = reaction.bounds.height > 4.0 * reaction.bounds.width;
        let growing = self.between(
            reaction.at,
            shifted(reaction.at, if sliver { CALM / 2.0 } else { 0.0 }),
        );
        let size = growing.iter().map(|r| r.area).fold(reaction.area, f32::max);
        let waited = seconds_between(rest.from, reaction.at);
        let stayed = seconds_between(rest.from, rest.until.min(reaction.at));
        (near || reaction.area >= LEAST_FAR * square)
            && stirring
                < (LEAST_FAR * square)
                    .max(size / 12.0)
                    .min(reaction.area / 2.0)
            && stayed
                > if near && reaction.at < rest.until {
                    REST_TIME
                } else {
                    2.0 * REST_TIME
                }
            && (near || reaction.at < rest.until)
            && rest.from > self.path[0].at
            && waited < if near { 2.0 * PROMPT } else { PROMPT }
    }

    /// The end of a long press: the tint that came at `at` stays on until the app answers elsewhere.
    fn held_until(
        &self,
        at: Duration,
        rest: &Rest,
        point: VideoPoint,
        tint: Blot,
    ) -> Option<Duration> {
        let square = self.unit.powi(2);
        let ends = |reaction: &&Reaction| {
            let near = self.near(reaction, point);
            let elsewhere = reaction
                .blots
                .iter()
                .filter(|blot| blot.rect.distance(point) > 8.0 * self.unit)
                .map(Blot::area)
                .sum::<f32>();
            elsewhere > 2.0 * LEAST_FAR * square
                || near.is_some_and(|blot| {
                    blot.tone * tint.tone < 0.0 || blot.area() > LARGEST_TINT * square
                })
        };
        let end = self
            .between(shifted(at, 0.12), rest.until)
            .iter()
            .find(ends)?;
        (0.33..0.65)
            .contains(&seconds_between(at, end.at))
            .then(|| shifted(end.at, 0.2).min(rest.until))
    }
}

fn displacement(stroke: &[Sample]) -> [f32; 2] {
    let (from, to) = (stroke[0].point, stroke[stroke.len() - 1].point);
    [to.x - from.x, to.y - from.y]
}
