//! Where the fingertip was in each frame → its speeds, its straight stretches and its stops.

use std::ops::Range;

use crate::camera::Xy;

/// In dp a second: a fingertip that stands, and one that is slow enough to have touched between
/// two frames.
const STANDING: f64 = 45.0;
const SLOW: f64 = 150.0;
/// And one that the glass holds still. In the air it wanders faster.
const PLANTED: f64 = 25.0;
/// The most dp that a planted fingertip seems to move when the ground under it lights up.
const JUMP: f64 = 14.0;
/// A finger that lifts draws back towards its hand, by about this many dp in this many frames.
const WITHDRAWAL: f64 = 25.0;
const LIFT_FRAMES: usize = 3;
/// A fingertip that is lost for this many frames is taken to have gone straight on.
const LONGEST_GAP: usize = 3;
/// The cosine of the widest bend within a straight stretch.
const STRAIGHT: f64 = 0.85;

/// Content begins to follow a finger between these many seconds after it lands.
const FOLLOWS: Range<f64> = 0.09..0.27;

/// A time in which the fingertip hardly moves.
pub struct Stop {
    pub start: f64,
    pub end: f64,
    pub at: Xy,
    /// From about 0 for a drift in the air to 1.9 for a finger that hits the glass and leaves it.
    pub sharpness: f64,
}

/// Seconds and dp for each moment.
pub struct Path(Vec<(f64, Option<Xy>)>);

impl Path {
    pub fn new(moments: impl Iterator<Item = (f64, Option<Xy>)>) -> Self {
        let mut path: Vec<_> = moments.collect();
        let seen: Vec<_> = (path.iter().enumerate())
            .filter_map(|(i, it)| Some((i, it.1?)))
            .collect();
        for pair in seen
            .windows(2)
            .filter(|pair| pair[1].0 - pair[0].0 <= LONGEST_GAP + 1)
        {
            let [(first, from), (last, to)] = [pair[0], pair[1]];
            for (step, moment) in path[first..last].iter_mut().enumerate() {
                moment.1 = Some(from.towards(to, step as f64 / (last - first) as f64));
            }
        }
        Self(path)
    }

    pub fn time(&self, index: usize) -> f64 {
        self.0[index].0
    }

    /// The fingertip at a moment in which it is known.
    pub fn at(&self, index: usize) -> Xy {
        self.0[index].1.unwrap_or_default()
    }

    /// From one such moment to another, both included.
    pub fn between(&self, [first, last]: [usize; 2]) -> Vec<(f64, Xy)> {
        (first..=last)
            .map(|index| (self.time(index), self.at(index)))
            .collect()
    }

    pub fn mean(&self, from: f64, to: f64) -> Xy {
        let first = self.0.partition_point(|it| it.0 < from);
        let within =
            (self.0[first..].iter().enumerate()).take_while(|(nth, it)| *nth == 0 || it.0 <= to);
        Xy::mean(within.filter_map(|(_, it)| it.1))
    }

    /// From the moment before `index` to it.
    pub fn velocity(&self, index: usize) -> Option<Xy> {
        let (before, now) = (self.0.get(index.checked_sub(1)?)?, self.0.get(index)?);
        Some((now.1? - before.1?) / (now.0 - before.0).max(1e-3))
    }

    /// Infinite where the fingertip is not seen.
    pub fn speed(&self, index: usize) -> f64 {
        self.velocity(index).map_or(f64::INFINITY, Xy::length)
    }

    pub fn is_slow(&self, index: usize) -> bool {
        self.speed(index) < SLOW
    }

    /// Whether it moves that `way` on coming to `index`.
    pub fn heads(&self, index: usize, way: Xy) -> bool {
        (self.velocity(index))
            .is_some_and(|it| it.length() > STANDING / 2.0 && it.unit().dot(way) > STRAIGHT)
    }

    /// The moment, at most `seconds` earlier, from which it gathered speed that `way` until `index`.
    pub fn beginning(&self, index: usize, way: Xy, seconds: f64) -> usize {
        let (mut first, mut slowest) = (index - 1, self.speed(index));
        while self.heads(first, way)
            && (STANDING..1.25 * slowest + STANDING).contains(&self.speed(first))
            && self.time(index - 1) - self.time(first - 1) <= seconds
        {
            (first, slowest) = (first - 1, slowest.min(self.speed(first)));
        }
        first
    }

    /// Its speed that `way` from the moment before `index` to the one after; zero where it is not seen.
    pub fn pace(&self, index: usize, way: Xy) -> f64 {
        let known = [index, index + 1]
            .into_iter()
            .filter_map(|it| self.velocity(it));
        let paces = Vec::from_iter(known.map(|it| it.dot(way)));
        paces.iter().sum::<f64>() / paces.len().max(1) as f64
    }

    /// Where a stroke that `way` began, which the content first followed at `index`: the last
    /// moment before that in which the finger was at its slowest.
    pub fn landing(&self, index: usize, way: Xy) -> usize {
        let mut first = index;
        while self.velocity(first).is_some() {
            let (back, pace) = (self.time(index) - self.time(first), self.pace(first, way));
            let slows = pace > STANDING && self.pace(first - 1, way) < pace;
            if back > FOLLOWS.end || (back > FOLLOWS.start && !slows) {
                break;
            }
            first -= 1;
        }
        first
    }

    /// The runs of moments with a velocity that pass `test`, across up to `gap` that do not.
    pub fn runs(&self, gap: usize, test: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for index in (1..self.0.len()).filter(|&it| self.velocity(it).is_some() && test(it)) {
            match runs.last_mut() {
                Some(run) if index <= run.end + gap => run.end = index + 1,
                _ => runs.push(index..index + 1),
            }
        }
        runs
    }

    /// The first and last moments of each time in which it is as still as only the glass keeps it.
    /// What lights up under a finger makes its outline jump, so a few frames may differ.
    pub fn rests(&self) -> Vec<[usize; 2]> {
        let is_still = |index: usize| self.speed(index) < PLANTED;
        let mut runs = self.runs(LONGEST_GAP, is_still);
        runs.retain(|run| {
            let still = run.clone().filter(|&it| is_still(it)).count();
            let drift = (self.at(run.start) - self.at(run.end - 1)).length();
            still as f64 > 0.55 * run.len() as f64 && drift < JUMP
        });
        runs.iter()
            .map(|run| [run.start - 1, run.end - 1])
            .collect()
    }

    pub fn stops(&self, pointing: Xy) -> Vec<Stop> {
        let stands = |index: usize| {
            let [before, speed, after] = [index - 1, index, index + 1].map(|it| self.speed(it));
            let twitches = speed < 2.0 * STANDING && before.max(after) < STANDING;
            speed < STANDING || twitches || (speed < SLOW && speed <= before.min(after))
        };
        let stop = |run: Range<usize>| {
            let (first, last) = (run.start - 1, run.end - 1);
            let at = Xy::mean((first..=last).map(|it| self.at(it)));
            let pace = |near: usize, far: usize, most: f64| {
                self.speed(near).max(0.7 * self.speed(far)).min(most)
            };
            let [comes, leaves] = [
                pace(first, first.saturating_sub(1), 150.0),
                pace(last + 1, last + 2, 250.0),
            ];
            let stillest = run.map(|it| self.speed(it)).fold(f64::INFINITY, f64::min);
            let later = self.0.get(last + LIFT_FRAMES).and_then(|it| it.1);
            let back = later.map_or(WITHDRAWAL, |later| (at - later).dot(pointing));
            let withdraws = (back / WITHDRAWAL).clamp(-1.0, 1.0);
            Stop {
                start: self.time(first),
                end: self.time(last),
                at,
                sharpness: leaves / 250.0 + comes / 300.0 - stillest / 120.0 + 0.4 * withdraws,
            }
        };
        self.runs(0, stands).into_iter().map(stop).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::camera::xy;

    /// A fingertip at these heights, at 30 frames a second.
    fn path(heights: &[f64]) -> Path {
        let moment = |(frame, y): (u8, &f64)| (f64::from(frame) / 30.0, Some(xy(100.0, *y)));
        Path::new((0..).zip(heights).map(moment))
    }

    #[test]
    fn a_rest_goes_on_across_a_jump_of_the_outline_and_a_hover_is_none() {
        let pressed = [[200.0; 8].as_slice(), &[203.0], &[207.0; 12]].concat();
        assert_eq!(path(&pressed).rests(), [[0, 20]]);
        let hovering = Vec::from_iter((200..221).map(f64::from));
        assert!(path(&hovering).rests().is_empty());
    }

    #[test]
    fn a_stop_that_the_finger_draws_back_from_is_the_sharper() {
        let stops = path(&[230.0, 220.0, 210.0, 200.0, 200.0, 210.0, 220.0, 230.0]);
        let [up, down] = [-1.0, 1.0].map(|y| stops.stops(xy(0.0, y))[0].sharpness);
        assert!(up > down + 0.5, "{up} {down}");
    }
}
