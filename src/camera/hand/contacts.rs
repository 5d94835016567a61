//! The fingertip's path and the screen's changes → when and where the finger touched.
//!
//! A camera cannot see contact. A stroke touches when the content moves with it, and a stop when
//! the screen answers it. Stops without an answer are the finger hovering.

use std::ops::Range;

use super::path::{Path, Stop};
use super::watch::{Change, Moment};
use crate::camera::Xy;

/// The screen answers within this many seconds of a lift, and usually within the second.
const ANSWER: f64 = 0.42;
const PROMPT: f64 = 0.1;
/// What a stop's sharpness loses for each second that the answer is later than that.
const LATENESS: f64 = 1.0;
/// A change is a new one after this many seconds without any.
const CALM: f64 = 0.09;
/// A change of this share of the screen is more than a pressed state, a toast or a spinner.
const LARGE: f64 = 0.02;
/// A change within this many dp of the fingertip, or of its row, is the touched widget's.
const NEAR: f64 = 60.0;
/// How sharp a stop must be to be a touch: when the answer is plain, when nothing else says so, and
/// right after another touch.
const BLUNT: f64 = 0.3;
const SHARP: f64 = 0.8;
const VERY_SHARP: f64 = 1.2;
/// A press is long when it lasts this many seconds.
const LONG: f64 = 0.46;
const TAP: Range<f64> = 0.05..0.15;
/// The least travel in dp of a stroke that drags the content, and of one that it only answers.
const LEAST_DRAG: f64 = 24.0;
const LEAST_FLICK: f64 = 55.0;

/// A stroke's way is taken over this many frames, and the content may seem to leave it for so many.
const WAY_FRAMES: usize = 4;
const UNDRAGGED_FRAMES: usize = 4;

/// The cosine of the widest bend in a stroke that throws the content.
const KEEPS_ON: f64 = 0.9;

/// One touch.
pub struct Contact {
    /// Seconds and dp, from the landing to the lift.
    pub path: Vec<(f64, Xy)>,
    pub confidence: f32,
}

impl Contact {
    pub fn start(&self) -> f64 {
        self.path[0].0
    }

    pub fn end(&self) -> f64 {
        self.path[self.path.len() - 1].0
    }
}

struct Finder<'a> {
    moments: &'a [Moment],
    path: Path,
    stops: Vec<Stop>,
    contacts: Vec<Contact>,
}

/// The touches in `moments`, in order and apart. The finger is `pointing` away from its hand.
pub fn find(moments: &[Moment], pointing: Xy) -> Vec<Contact> {
    let path = Path::new(moments.iter().map(|it| (it.at, it.tip)));
    let mut finder = Finder {
        moments,
        stops: path.stops(pointing),
        path,
        contacts: Vec::new(),
    };
    for run in finder
        .path
        .runs(UNDRAGGED_FRAMES, |index| moments[index].dragged)
    {
        finder.contacts.extend(finder.drag(run));
    }
    for rest in finder.path.rests() {
        finder.contacts.extend(finder.long_press(rest));
    }
    let mut last = (f64::NEG_INFINITY, 0.0);
    for (index, moment) in moments.iter().enumerate() {
        let Some(change) = moment.seen else { continue };
        if moment.at - last.0 > CALM || change.share > 8.0 * last.1 + LARGE {
            finder.contacts.extend(finder.cause_of_seen(index, change));
        }
        last = (moment.at, change.share);
    }
    for (now, change) in moments.iter().filter_map(|it| Some((it.at, it.uncovered?))) {
        finder
            .contacts
            .extend(finder.cause_of_uncovered(now, change));
    }
    finder
        .contacts
        .sort_by(|a, b| a.start().total_cmp(&b.start()));
    finder
        .contacts
        .dedup_by(|next, kept| next.start() <= kept.end());
    finder.contacts
}

impl Finder<'_> {
    fn is_free(&self, from: f64, to: f64) -> bool {
        self.contacts
            .iter()
            .all(|it| it.end() < from || it.start() > to)
    }

    /// The changes in plain sight between two times.
    fn changes(&self, from: f64, to: f64) -> impl Iterator<Item = Change> {
        let later = &self.moments[self.moments.partition_point(|it| it.at < from)..];
        later
            .iter()
            .take_while(move |it| it.at <= to)
            .filter_map(|it| it.seen)
    }

    fn swipe(&self, moments: [usize; 2], confidence: f32) -> Option<Contact> {
        let contact = Contact {
            path: self.path.between(moments),
            confidence,
        };
        self.is_free(contact.start(), contact.end())
            .then_some(contact)
    }

    /// The swipe of a `run` of moments in which the content moves with the finger.
    fn drag(&self, run: Range<usize>) -> Option<Contact> {
        let (path, is_dragged) = (&self.path, |index: &usize| self.moments[*index].dragged);
        // One frame's step is too noisy to give the way.
        let early = run.clone().take(WAY_FRAMES).rfind(is_dragged)?;
        let way = (path.at(early) - path.at(run.start - 1)).unit();
        let mut dragged: Vec<usize> = run.clone().filter(is_dragged).collect();
        // The content coasts on while the finger comes back.
        let along = |index: &usize| path.at(*index).dot(way);
        let furthest = *dragged
            .iter()
            .max_by(|a, b| along(a).total_cmp(&along(b)))?;
        dragged.retain(|&index| index <= furthest);
        // Content that was already on its way, as in a transition, moves with the finger by chance.
        let began = path.time(run.start);
        let moving = self.changes(began - 0.2, began - 1e-3).count();
        if dragged.len() < if moving == 0 { 2 } else { 3 } || moving > 4 {
            return None;
        }
        let first = path.landing(run.start.saturating_sub(moving), way);
        let mut last = *dragged.last()?;
        // A finger that throws the content has lifted by the time that it slows down.
        let coasts = self
            .changes(path.time(last) + 0.12, path.time(last) + 0.25)
            .count()
            > 0;
        // Or it turns away.
        let turns = |index: &usize| {
            let so_far = path.at(*index) - path.at(dragged[0].saturating_sub(2).max(first));
            let next = path.at(last.min(index + 2)) - path.at(*index);
            next.unit().dot(so_far.unit()) < KEEPS_ON
        };
        if coasts {
            last = (dragged[0] + 1..last).find(turns).unwrap_or(last);
        }
        let fastest = (first + 1..=last)
            .map(|it| path.pace(it, way))
            .fold(0.0, f64::max);
        while coasts && last > first && path.pace(last, way) < 0.7 * fastest {
            last -= 1;
        }
        let mut swipe = self.swipe([first, last], 0.85)?;
        if !coasts {
            swipe.path.push((swipe.end() + 0.12, path.at(last)));
        }
        ((path.at(last) - path.at(first)).length() >= LEAST_DRAG).then_some(swipe)
    }

    /// A straight stroke along an axis of the screen that is well on its way, or just over, at `index`.
    fn flick(&self, index: usize) -> Option<Contact> {
        let path = &self.path;
        let recent = (1..=index)
            .rev()
            .take_while(|&it| path.time(index) - path.time(it) < 0.13);
        recent.filter(|&it| !path.is_slow(it)).find_map(|now| {
            let way = path.velocity(now)?.unit();
            let first = path.beginning(now, way, 0.5);
            let so_far = path.at(now) - path.at(first);
            let on_axis = so_far.x.abs().max(so_far.y.abs()) > 0.92 * so_far.length();
            let goes_on =
                |it: &usize| path.heads(*it, way) && path.time(*it) - path.time(now) <= PROMPT;
            let last = (now + 1..).take_while(goes_on).last().unwrap_or(now);
            self.swipe([first, last], 0.55)
                .filter(|_| on_axis && so_far.length() >= LEAST_FLICK)
        })
    }

    /// The long press that a `rest` is, if the screen shows that it was felt.
    fn long_press(&self, rest: [usize; 2]) -> Option<Contact> {
        let [start, end] = rest.map(|index| self.path.time(index));
        let is_felt = self.changes(start + PROMPT, end + PROMPT).count() > 0;
        let at = self.path.mean(start, end);
        (end - start > LONG && is_felt && self.is_free(start, end)).then(|| Contact {
            path: vec![(start, at), (end, at)],
            confidence: 0.8,
        })
    }

    /// The tap at `stop` that the screen `answered`.
    fn tap(&self, stop: &Stop, answered: f64) -> Contact {
        let start = stop.start.max(answered.min(stop.end) - TAP.end);
        let times = [start, stop.end.clamp(start + TAP.start, start + TAP.end)];
        let at = self.path.mean(times[0] - 0.02, times[1] + 0.02);
        Contact {
            path: times.map(|time| (time, at)).to_vec(),
            confidence: if stop.sharpness > SHARP { 0.8 } else { 0.6 },
        }
    }

    /// The touch, if any, that the `change` at `index` answers.
    fn cause_of_seen(&self, index: usize, change: Change) -> Option<Contact> {
        let (now, is_large) = (self.path.time(index), change.share > LARGE);
        let follows_touch = !self.is_free(now - ANSWER, now + PROMPT);
        let could = |stop: &&Stop| {
            let on_widget = !is_large && (stop.at - change.at).length() < NEAR;
            stop.start < now - 0.02
                && now - stop.end <= ANSWER
                && self.is_free(stop.start.max(now - ANSWER) - PROMPT, stop.end + PROMPT)
                && (!follows_touch || (on_widget && stop.sharpness > VERY_SHARP))
        };
        let likeliness = |stop: &Stop| {
            // A tap changes the screen when it lifts, and before that only its own widget.
            let early = change.share > 2.5 * LARGE
                && now < stop.end + 0.02
                && now - stop.start < LONG - PROMPT;
            stop.sharpness
                - LATENESS * (now - stop.end - PROMPT).max(0.0)
                - if early { 0.6 } else { 0.0 }
        };
        let flick = self.flick(index).filter(|_| is_large);
        let stop = (self.stops.iter().filter(could))
            .max_by(|a, b| likeliness(a).total_cmp(&likeliness(b)));
        let is_enough = |stop: &&Stop| {
            let is_plain = flick.is_none() && (is_large || (stop.at.y - change.at.y).abs() < NEAR);
            likeliness(stop) > if is_plain { BLUNT } else { SHARP }
        };
        stop.filter(is_enough)
            .map(|stop| self.tap(stop, now))
            .or(flick)
    }

    /// The touch, if any, that made a `change` which the hand hid until `now`.
    fn cause_of_uncovered(&self, now: f64, change: Change) -> Option<Contact> {
        let explained = self.changes(change.since, now).any(|it| it.share > LARGE);
        if explained || !self.is_free(change.since - ANSWER, now) {
            return None;
        }
        let could = |stop: &&Stop| {
            (change.since..now).contains(&stop.end) && stop.sharpness > VERY_SHARP - 0.1
        };
        let likeliness =
            |stop: &Stop| stop.sharpness - (stop.at - change.at).length() / (5.0 * NEAR);
        let stop = (self.stops.iter().filter(could))
            .max_by(|a, b| likeliness(a).total_cmp(&likeliness(b)))?;
        Some(self.tap(stop, stop.end))
    }
}
