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
const RELEASED_WITHIN: f32 = 1.2;
/// A pressed state that lasts longer than this many seconds is a long press.
const LONG_HOLD: f32 = 0.45;
/// A pressed state changes brightness by less than this.
const DEEPEST_TINT: f32 = 42.0;
/// Android's long toast stays 3.5 s.
const LONGEST_TOAST: f32 = 4.5;
/// What follows a touch within this many seconds is put down to it.
const ANSWER_WITHIN: f32 = 1.0;
/// How long a tap is taken to last.
const TAP: f32 = 0.08;

fn screen_area(viewports: &[Viewport], time: Duration) -> f32 {
    Viewport::at(viewports, time).rect.size()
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

/// The share of the app's large changes that come during or soon after one of `touches`.
/// Each is a landing and a lift, and they are in the order of landing.
pub fn coverage(touches: &[[Duration; 2]], seen: &Observations, viewports: &[Viewport]) -> f32 {
    let touched = |reaction: &&Reaction| {
        let landed = &touches[..touches.partition_point(|[down, _]| *down <= reaction.at)];
        landed
            .iter()
            .rev()
            .take(4)
            .any(|[_, up]| reaction.at <= shifted(*up, ANSWER_WITHIN))
    };
    let large = seen
        .reactions
        .iter()
        .filter(|r| r.area > LARGE * screen_area(viewports, r.at));
    (large.clone().filter(touched).count() + 1) as f32 / (large.count() + 1) as f32
}

/// The guessed touches, and the times of the large changes that none of them explains.
pub fn infer_touches(
    seen: &Observations,
    viewports: &[Viewport],
) -> (Vec<TouchTrack>, Vec<Duration>) {
    let (mut tracks, mut unexplained) = (Vec::<TouchTrack>::new(), Vec::new());
    // What the last burst opened with. Its going away again, as a toast's or a highlight's, is no touch.
    let mut showing: Vec<(Duration, Blot)> = Vec::new();
    for burst in bursts(seen, viewports) {
        let (start, screen) = (burst[0].at, Viewport::at(viewports, burst[0].at).rect);
        let area = screen.size();
        showing.retain(|(since, _)| seconds_between(*since, start) < LONGEST_TOAST);
        let same_place = |blot: &Blot| {
            blot.rect.union(burst[0].bounds).size()
                < 1.5 * blot.rect.size().min(burst[0].bounds.size())
        };
        let goes = showing
            .iter()
            .position(|(_, blot)| undoes(burst[0], blot) && same_place(blot))
            .map(|index| showing.remove(index));
        let held = tracks
            .last()
            .is_some_and(|last| start < shifted(last.up().at, CALM));
        let pressed = press(&burst, &seen.reactions, screen).filter(|_| goes.is_none() && !held);
        let scrolled = scroll(&burst, screen, pressed.is_some()).filter(|_| !held);
        if let Some(track) = scrolled.or(pressed) {
            tracks.push(track);
        } else if goes.is_none() {
            showing.push((start, burst[0].blots[0]));
            let answers = tracks
                .last()
                .is_some_and(|last| seconds_between(last.up().at, start) < ANSWER_WITHIN);
            if !answers
                && burst.iter().any(|reaction| {
                    reaction.area > LARGE * area || reaction.bounds.size() > 0.5 * area
                })
            {
                unexplained.push(start);
            }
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

/// The touch that a burst's opening ripple or pressed state stands for.
fn press(burst: &[&Reaction], all: &[Reaction], screen: VideoRect) -> Option<TouchTrack> {
    let (first, tint) = (burst[0], burst[0].blots[0]);
    let compact = first.bounds.size() < WIDGET.end * screen.size();
    let thick = first.bounds.short_side() > 0.03 * screen.short_side();
    if !(compact && thick && tint.evenness > 0.75 && tint.fill > 0.4) {
        return None;
    }
    let after = all[all.partition_point(|reaction| reaction.at <= first.at)..].iter();
    let mut soon =
        after.take_while(|reaction| seconds_between(first.at, reaction.at) < RELEASED_WITHIN);
    let answers = |r: &Reaction| {
        r.bounds.size() > WIDGET.end * screen.size() && seconds_between(first.at, r.at) < 0.7
    };
    let release = soon.find(|reaction| undoes(reaction, &tint) || answers(reaction))?;
    let held = seconds_between(first.at, release.at);
    // A toast and a spinner also come and go, but one is opaque and the other turns on the spot.
    let coming = burst.iter().take_while(|reaction| reaction.at < release.at);
    let covered = coming
        .clone()
        .map(|r| r.blots[0].rect)
        .fold(tint.rect, VideoRect::union);
    let depth = coming
        .map(|r| r.blots[0].tone * r.blots[0].area())
        .sum::<f32>()
        / covered.size();
    let turning = burst[1..].iter().take_while(|r| {
        r.area < first.area
            && tint.rect.distance(r.bounds.centre()) == 0.0
            && r.blots[0].area() < tint.area() / 3.0
    });
    if (held > LONG_HOLD && depth.abs() > DEEPEST_TINT) || turning.count() >= 5 {
        return None;
    }
    let point = if tint.area() > 0.4 * first.area {
        tint.centre
    } else {
        first.bounds.centre()
    };
    let down = shifted(first.at, -0.05);
    let up = if held > LONG_HOLD {
        shifted(release.at, 0.1)
    } else {
        shifted(down, TAP)
    };
    Some(guess([down, up].map(|at| Sample { at, point }).into(), 0.7))
}

/// The swipe that makes a burst's content slide. Where the finger was cannot be seen, so it is
/// centred on what moves. A slide that follows a press may as well be the press's answer.
fn scroll(burst: &[&Reaction], screen: VideoRect, pressed: bool) -> Option<TouchTrack> {
    let first = burst.iter().position(|reaction| reaction.slide.is_some())?;
    let begins = burst[..first]
        .iter()
        .rposition(|r| r.bounds.size() < WIDGET.end * screen.size())
        .map_or(0, |index| index + 1);
    let opening = burst[first].slide?;
    let axis = usize::from(opening[1] != 0.0);
    let moves: Vec<(Duration, f32)> = burst[first..]
        .iter()
        .filter_map(|r| Some((r.at, r.slide?[axis])).filter(|(_, by)| *by != 0.0))
        .collect();
    let total: f32 = moves.iter().map(|(_, by)| by).sum();
    if moves.len() < 3
        || total.abs() < 0.08 * screen.short_side()
        || seconds_between(burst[begins].at, burst[first].at) > 0.15
    {
        return None;
    }
    // A page that slides in sets off at speed and crosses the screen; a finger gathers speed.
    let span = seconds_between(moves[0].0, moves[moves.len() - 1].0);
    if (pressed && (axis == 0 || span < 0.4)) || (axis == 0 && span < 0.33) {
        return None;
    }
    // A fling lifts at its fastest and coasts for longer than it was pushed; a drag ends where it stops.
    let speed = |index: usize| {
        moves[index].1.abs() / seconds_between(moves[index - 1].0, moves[index].0).max(0.008)
    };
    let fastest = (1..moves.len()).max_by(|a, b| speed(*a).total_cmp(&speed(*b)))?;
    let fastest = (fastest..moves.len())
        .take_while(|&index| speed(index) > 0.93 * speed(fastest))
        .last()?;
    let pushed = seconds_between(moves[0].0, moves[fastest].0);
    let flung = speed(fastest) > 1.5 * screen.short_side() && span - pushed > pushed;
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
        at: shifted(burst[begins].at, -0.07),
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
