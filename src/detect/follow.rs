//! Decides where and when a finder must look, so that the still parts of a video cost nothing.

use std::time::Duration;

use super::finder::{Finder, Look, Mark, Place, distance};
use super::window::{View, Window};
use crate::picture::Plane;
use crate::vision::ModelError;
use crate::vision::change::{BLOCK, covering, most_near};

/// A dot that lands or moves changes some pixel by this much, even a ring on white.
const ARRIVAL: u8 = 14;
/// A mark is judged afresh when a pixel near it changes by this much.
const STIR: u8 = 4;
/// The longest time between searches while no dot shows. A dot lasts 200 ms or more, and the
/// shots in between are searched after all when one turns up.
const SEARCH_EVERY: Duration = Duration::from_millis(75);
/// How many shots can be searched after all.
pub const MOST_PUT_OFF: usize = 6;
/// A change of at most this many blocks is searched at once: waiting would save little.
const SMALL_CHANGE: usize = 60;
/// New places judged in one shot.
const MOST_PLACES: usize = 8;
/// Places closer than this, in working pixels, are one.
const SAME_PLACE: f32 = 4.0;
/// A mark of at least this score is followed into the next shot.
const WORTH_FOLLOWING: f32 = 0.5;

/// Runs a finder over the shots of one window.
#[derive(Default)]
pub struct Follower {
    /// The marks of the latest shot that was settled.
    marks: Vec<Mark>,
    /// The shots since, which have not been searched.
    put_off: usize,
    /// The largest change of each block over those.
    pending: Option<Plane>,
    searched_at: Duration,
    /// Whether a dot in the latest settled shot is moving or fading.
    lively: bool,
}

impl Follower {
    /// Takes the shot at the window's place. Returns the marks of each shot that this settles,
    /// oldest first and ending with that shot; nothing when it is put off.
    pub fn step(
        &mut self,
        window: &Window,
        finder: &mut dyn Finder,
    ) -> Result<Vec<Vec<Mark>>, ModelError> {
        let Some(view) = window.view(0) else {
            return Ok(Vec::new());
        };
        let mut change = view.now.change.clone();
        for (block, earlier) in change
            .data
            .iter_mut()
            .zip(self.pending.take().iter().flat_map(|p| &p.data))
        {
            *block = (*block).max(*earlier);
        }
        let large = change
            .data
            .iter()
            .filter(|&&block| block >= ARRIVAL)
            .count()
            > SMALL_CHANGE;
        let soon = view.next.at > view.now.at && view.next.at <= self.searched_at + SEARCH_EVERY;
        if large
            && soon
            && !self.lively
            && self.put_off < MOST_PUT_OFF
            && self.marks.iter().all(|m| m.look == Look::Cursor)
        {
            (self.put_off, self.pending) = (self.put_off + 1, Some(change));
            return Ok(Vec::new());
        }
        let latest = search(view, &change, &self.marks, finder)?;
        let eventful = latest
            .iter()
            .any(|mark| mark.score >= WORTH_FOLLOWING && !self.had(mark));
        let mut settled = Vec::new();
        for earlier in (1..=std::mem::take(&mut self.put_off))
            .rev()
            .filter_map(|back| window.view(back))
        {
            if eventful {
                self.marks = search(earlier, &earlier.now.change, &self.marks, finder)?;
            }
            settled.push(self.marks.clone());
        }
        self.lively = eventful;
        self.marks = latest
            .iter()
            .copied()
            .filter(|mark| mark.score >= WORTH_FOLLOWING)
            .collect();
        self.searched_at = view.now.at;
        settled.push(latest);
        Ok(settled)
    }

    fn had(&self, mark: &Mark) -> bool {
        self.marks.iter().any(|old| same(old, mark, 1.5))
    }
}

fn same(a: &Mark, b: &Mark, within: f32) -> bool {
    (a.look == Look::Cursor) == (b.look == Look::Cursor) && distance(a.place, b.place) < within
}

/// The marks of one shot, given those of an earlier one and what changed since.
fn search(
    view: View<'_>,
    change: &Plane,
    known: &[Mark],
    finder: &mut dyn Finder,
) -> Result<Vec<Mark>, ModelError> {
    let stirred = |mark: &&Mark| most_near(change, mark.place, 0.6 * mark.diameter) >= STIR;
    let mut marks: Vec<Mark> = known
        .iter()
        .filter(|mark| !stirred(mark))
        .copied()
        .collect();
    let mut places: Vec<Place> = known
        .iter()
        .filter(stirred)
        .map(|mark| mark.place)
        .collect();

    let mut proposals = Vec::new();
    for blocks in covering(
        change,
        ARRIVAL,
        (finder.reach() as usize).div_ceil(BLOCK),
        12,
    ) {
        proposals.extend(finder.propose(view, blocks.times(BLOCK))?);
    }
    proposals.sort_by(|a, b| b.0.total_cmp(&a.0));
    let most = places.len() + MOST_PLACES;
    for (_, place) in proposals {
        let fresh = places
            .iter()
            .all(|other| distance(*other, place) >= SAME_PLACE);
        if fresh && places.len() < most && most_near(change, place, finder.reach()) >= ARRIVAL {
            places.push(place);
        }
    }
    if !places.is_empty() {
        marks.extend(finder.judge(view, &places)?);
    }

    // Of several answers for one indicator, the one judged nearest its own place is the most exact.
    let off_centre = |mark: &Mark| {
        places
            .iter()
            .map(|place| distance(*place, mark.place))
            .fold(SAME_PLACE, f32::min)
    };
    let merit = |mark: &Mark| mark.score - 0.05 * off_centre(mark);
    marks.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    let mut distinct: Vec<Mark> = Vec::new();
    for mark in marks {
        if !distinct
            .iter()
            .any(|other| same(other, &mark, SAME_PLACE.max(0.3 * mark.diameter)))
        {
            distinct.push(mark);
        }
    }
    Ok(distinct)
}
