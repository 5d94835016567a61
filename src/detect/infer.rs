//! The app's reactions alone → guesses at taps and scrolls, and the changes that nothing explains.

use std::time::Duration;

use super::observe::Observations;
use super::reaction::{Blot, Reaction};
use super::track::{Sample, TouchTrack};
use crate::geometry::{VideoPoint, VideoRect, Viewport, seconds_between, shifted};

/// Reactions further apart than this many seconds belong to separate bursts.
const CALM: f32 = 0.22;
/// The least and the most of the screen that a pressed widget covers.
const WIDGET: std::ops::Range<f32> = 0.0008..0.3;
/// A change of this share of the screen is a new screen, a dialog or a menu.
const LARGE: f32 = 0.06;
/// A pressed state is undone, or answered, within this many seconds.
const RELEASED_WITHIN: f32 = 0.9;
/// What follows a touch within this many seconds is put down to it.
const ANSWER_WITHIN: f32 = 1.0;
/// How long a tap is taken to last.
const TAP: f32 = 0.08;

fn screen_area(viewports: &[Viewport], time: Duration) -> f32 {
    let rect = Viewport::at(viewports, time).rect;
    rect.width * rect.height
}

/// Runs of reactions without a pause, leaving out specks such as a blinking caret.
fn bursts<'a>(seen: &'a Observations, viewports: &[Viewport]) -> Vec<Vec<&'a Reaction>> {
    let visible = seen
        .reactions
        .iter()
        .filter(|r| r.area >= WIDGET.start * screen_area(viewports, r.at));
    let visible: Vec<&Reaction> = visible.collect();
    visible
        .chunk_by(|a, b| seconds_between(a.at, b.at) <= CALM)
        .map(<[_]>::to_vec)
        .collect()
}

/// Whether `tracks` behave as a video's touches must: they come before most of what the app does.
pub fn explains(tracks: &[TouchTrack], seen: &Observations, viewports: &[Viewport]) -> bool {
    let mut large = bursts(seen, viewports);
    large.retain(|burst| {
        burst
            .iter()
            .any(|r| r.area > LARGE * screen_area(viewports, r.at))
    });
    let touched = |burst: &&Vec<&Reaction>| {
        let start = burst[0].at;
        tracks.iter().any(|track| {
            track.down().at <= shifted(start, 0.1)
                && start <= shifted(track.up().at, ANSWER_WITHIN / 2.0)
        })
    };
    let brief = tracks
        .iter()
        .filter(|track| seconds_between(track.down().at, track.shown_until) < 1.5)
        .count();
    tracks.len() >= 3
        && 2 * brief > tracks.len()
        && 5 * large.iter().filter(touched).count() >= 3 * large.len()
}

/// The guessed touches, and the times of the large changes that none of them explains.
pub fn infer_touches(
    seen: &Observations,
    viewports: &[Viewport],
) -> (Vec<TouchTrack>, Vec<Duration>) {
    let (mut tracks, mut unexplained) = (Vec::<TouchTrack>::new(), Vec::new());
    let mut pressed: Option<(Duration, Blot)> = None;
    for burst in bursts(seen, viewports) {
        let (start, screen) = (burst[0].at, Viewport::at(viewports, burst[0].at).rect);
        let area = screen.width * screen.height;
        let recent = pressed.filter(|(at, _)| seconds_between(*at, start) < RELEASED_WITHIN);
        if let Some(scroll) = scroll(&burst, screen) {
            tracks.push(scroll);
        } else if recent.is_some_and(|(_, tint)| undoes(burst[0], &tint)) {
            pressed = None;
        } else if let Some((tint, confidence)) = press(&burst, &seen.reactions, screen) {
            let down = shifted(start, -0.03);
            let samples = [down, shifted(down, TAP)].map(|at| Sample {
                at,
                point: tint.centre,
            });
            tracks.push(guess(samples.into(), confidence));
            pressed = Some((start, tint));
        } else if burst.iter().any(|reaction| reaction.area > LARGE * area)
            && tracks
                .last()
                .is_none_or(|last| seconds_between(last.up().at, start) > ANSWER_WITHIN)
        {
            unexplained.push(start);
        }
    }
    (tracks, unexplained)
}

fn guess(samples: Vec<Sample>, confidence: f32) -> TouchTrack {
    let shown_until = samples[samples.len() - 1].at;
    TouchTrack {
        samples,
        confidence,
        inferred: true,
        shown_until,
    }
}

fn undoes(reaction: &Reaction, tint: &Blot) -> bool {
    reaction
        .blots
        .iter()
        .any(|blot| blot.rect.distance(tint.centre) == 0.0 && blot.tone * tint.tone < 0.0)
}

/// The ripple or pressed state that a burst opens with.
fn press(burst: &[&Reaction], all: &[Reaction], screen: VideoRect) -> Option<(Blot, f32)> {
    let (first, area) = (burst[0], screen.width * screen.height);
    let tint = first.blots[0];
    let compact = first.bounds.width * first.bounds.height < WIDGET.end * area;
    let after = all[all.partition_point(|reaction| reaction.at <= first.at)..].iter();
    let mut soon =
        after.take_while(|reaction| seconds_between(first.at, reaction.at) < RELEASED_WITHIN);
    let passes = soon.any(|reaction| {
        undoes(reaction, &tint) || reaction.area > (LARGE * area).max(3.0 * first.area)
    });
    let thick = first.bounds.short_side() > 0.03 * screen.short_side();
    let tint = Blot {
        centre: if tint.area() > 0.7 * first.area {
            tint.centre
        } else {
            first.bounds.centre()
        },
        ..tint
    };
    (compact && thick && passes && tint.evenness > 0.75 && tint.fill > 0.5).then_some((tint, 0.7))
}

/// The swipe that makes a burst's content slide. Where the finger was cannot be seen, so it is
/// centred on what moves.
fn scroll(burst: &[&Reaction], screen: VideoRect) -> Option<TouchTrack> {
    let first = burst
        .iter()
        .take(6)
        .position(|reaction| reaction.slide.is_some())?;
    let opening = burst[first].slide?;
    let axis = usize::from(opening[1] != 0.0);
    let moves: Vec<(Duration, f32)> = burst[first..]
        .iter()
        .filter_map(|r| Some((r.at, r.slide?[axis])).filter(|(_, by)| *by != 0.0))
        .collect();
    let total: f32 = moves.iter().map(|(_, by)| by).sum();
    if moves.len() < 3
        || total.abs() < 0.08 * screen.short_side()
        || seconds_between(burst[0].at, burst[first].at) > 0.15
    {
        return None;
    }
    // A page that slides in sets off at speed and crosses the screen; a finger gathers speed.
    let span = seconds_between(moves[0].0, moves[moves.len() - 1].0);
    if axis == 0 && span < 0.4 && first > 0 || axis == 0 && span < 0.33 {
        return None;
    }
    // A fling lifts at its fastest and coasts for longer than it was pushed; a drag ends where it stops.
    let speed = |index: usize| {
        moves[index].1.abs() / seconds_between(moves[index - 1].0, moves[index].0).max(0.008)
    };
    let fastest = (1..moves.len()).max_by(|a, b| speed(*a).total_cmp(&speed(*b)))?;
    let pushed = seconds_between(moves[0].0, moves[fastest].0);
    let flung = speed(fastest) > 1.5 * screen.short_side() && span - pushed > 1.2 * pushed;
    let held = &moves[..if flung { fastest + 1 } else { moves.len() }];

    let moving = burst[first..]
        .iter()
        .filter(|r| r.slide.is_some())
        .map(|r| r.bounds)
        .reduce(VideoRect::union)?;
    let way: f32 = held.iter().map(|(_, by)| by).sum();
    let slop = 0.02 * screen.short_side() * way.signum();
    let place = |offset: f32| {
        let (VideoPoint { x, y }, offset) = (moving.centre(), offset - (way + slop) / 2.0);
        let within = |at: f32, start: f32, length: f32| {
            at.clamp(start + 0.03 * length, start + 0.97 * length)
        };
        match axis {
            0 => VideoPoint {
                x: within(x + offset, screen.x, screen.width),
                y,
            },
            _ => VideoPoint {
                x,
                y: within(y + offset, screen.y, screen.height),
            },
        }
    };
    let mut samples = vec![Sample {
        at: shifted(burst[0].at, -0.07),
        point: place(0.0),
    }];
    let mut travelled = slop;
    samples.extend(held.iter().map(|&(at, by)| {
        travelled += by;
        Sample {
            at,
            point: place(travelled),
        }
    }));
    if !flung {
        samples.push(Sample {
            at: shifted(held[held.len() - 1].0, 0.1),
            point: place(travelled),
        });
    }
    Some(guess(samples, 0.6))
}
