//! Each frame → where the fingertip is, and what changed on the screen beside and under the hand.

use std::time::Duration;

use super::skin::{Canvas, DP, Skin, apart, differs};
use crate::camera::tip::{pixel_at, round_end};
use crate::camera::{View, Xy, cv, xy};
use crate::picture::{Picture, Plane};
use crate::stats::quantile;
use crate::vision::ops;

/// The largest radius of a fingertip, in dp: a thumb on a small screen.
const LARGEST_TIP: f64 = 70.0;
/// A finger that points down at the screen widens by up to this many degrees.
const BLUNTEST: f64 = 125.0;
/// The middle of a fingertip that touches is this share of its radius above the glass.
const TIP_HEIGHT: f64 = 0.7;
/// Changes this many pixels from the hand may be its blur; further when it moves.
const FRINGE: i32 = 5;
/// A change with a sharp outline counts from the first step, any other from the second. Shadows
/// and reflections are soft and faint.
const SHARP: i32 = 11;
const STRONG: i32 = 50;
/// In noisy footage, the first step is this many times the usual difference between frames.
const NOISE_TIMES: f64 = 3.5;
/// The fewest pixels that make a change.
const LEAST_CHANGE: usize = 20;
/// Cells along each side of the record of what the hand covers.
pub const CELLS: usize = 24;

/// A part of the screen that looks new.
#[derive(Debug, Clone, Copy)]
pub struct Change {
    /// When it was last seen as it was, in seconds.
    pub since: f64,
    /// Its middle in dp, and its share of the screen.
    pub at: Xy,
    pub share: f64,
}

/// What one frame shows.
pub struct Moment {
    /// In seconds.
    pub at: f64,
    pub view: View,
    /// Where the finger would touch, in dp.
    pub tip: Option<Xy>,
    /// What changed in plain sight since the last frame.
    pub seen: Option<Change>,
    /// What changed while the hand was over it.
    pub uncovered: Option<Change>,
    /// Whether the content moved with the finger.
    pub dragged: bool,
    /// For each cell, how many dp the hand is from it, up to 255.
    pub clearance: Vec<u8>,
}

pub struct Watcher {
    canvas: Canvas,
    skin: Skin,
    /// The screen as each pixel was last seen, and the index of that moment.
    plate: Vec<[u8; 3]>,
    last_seen: Vec<Option<u32>>,
    last_hand: Plane,
    /// How much a still pixel differs from frame to frame.
    noise: f64,
    pub moments: Vec<Moment>,
}

impl Watcher {
    pub fn new(canvas: Canvas, skin: Skin) -> Self {
        let pixels = skin.insets.len();
        Self {
            canvas,
            skin,
            plate: vec![[0; 3]; pixels],
            last_seen: vec![None; pixels],
            last_hand: canvas.plane(|_| 0),
            noise: 0.0,
            moments: Vec::new(),
        }
    }

    pub fn watch(&mut self, at: Duration, mut picture: Picture, view: View) {
        self.skin.expose(&mut picture);
        let colours: &[[u8; 3]] = picture.as_chunks().0;
        let is_new = |index: usize| {
            self.last_seen[index].is_none() || differs(colours[index], self.plate[index])
        };
        let (hand, parts) = self.skin.silhouette(&picture, is_new);
        let tip = self.fingertip(&hand, &parts, &view);
        let swept = self
            .canvas
            .plane(|index| hand.data[index] | self.last_hand.data[index]);
        let step = tip
            .zip(self.moments.last().and_then(|last| last.tip))
            .map(|(a, b)| (a - b) / DP);
        let fringe = FRINGE
            + step
                .map_or(FRINGE, |step| (step.length() / 2.5) as i32)
                .min(3 * FRINGE);
        let swept = ops::dilated(&swept, [2 * fringe + 1; 2]);
        let visible = self
            .canvas
            .plane(|it| (self.skin.insets[it] >= 2 && swept.data[it] == 0).into());

        let now = self.moments.len() as u32;
        let some = (0..colours.len())
            .step_by(37)
            .filter(|&it| visible.data[it] > 0 && self.last_seen[it].is_some());
        if let Some(noise) = quantile(
            some.map(|it| f64::from(apart(colours[it], self.plate[it]))),
            0.6,
        ) {
            // A change of the screen must not pass for noise, so this moves slowly.
            self.noise += if now < 2 {
                noise.min(6.0)
            } else {
                (noise - self.noise).clamp(-0.2, 0.1)
            };
        }
        let (seen, uncovered): (Vec<usize>, Vec<usize>) =
            (self.changed(colours, &visible).into_iter())
                .partition(|&index| self.last_seen[index].is_some_and(|then| then + 1 == now));
        let covered = parts
            .iter()
            .flatten()
            .filter(|index| *index % 4 == 0 && *index / hand.width % 4 == 0);
        let mut free = Plane::filled(hand.width.div_ceil(4), hand.height.div_ceil(4), 1);
        let coarse =
            |index: usize| index / hand.width / 4 * hand.width.div_ceil(4) + index % hand.width / 4;
        covered.for_each(|&index| free.data[coarse(index)] = 0);
        let room = cv::distances(&free);
        let clearance = (0..CELLS * CELLS).map(|cell| {
            let index = self.canvas.index(pixel_at(cell, CELLS) / CELLS as f64);
            (f64::from(room[coarse(index)]) * 4.0 * DP) as u8
        });
        self.moments.push(Moment {
            at: at.as_secs_f64(),
            view,
            tip,
            dragged: step.is_some_and(|step| self.is_dragged(colours, &seen, step)),
            seen: self.change(&seen),
            uncovered: self.change(&uncovered),
            clearance: clearance.collect(),
        });
        for index in (0..colours.len()).filter(|&index| visible.data[index] > 0) {
            (self.plate[index], self.last_seen[index]) = (colours[index], Some(now));
        }
        self.last_hand = hand;
    }

    fn fingertip(&self, hand: &Plane, parts: &[Vec<usize>], view: &View) -> Option<Xy> {
        let ahead = |at: &Xy| at.dot(self.skin.pointing);
        let pixels = parts
            .iter()
            .flatten()
            .filter(|&&index| self.skin.insets[index] > -12);
        let extreme = (pixels.map(|&index| pixel_at(index, hand.width)))
            .max_by(|a, b| ahead(a).total_cmp(&ahead(b)))?;
        let tip = round_end(hand, extreme, LARGEST_TIP / DP, BLUNTEST)?;
        let seems = self.canvas.place(tip.centre);
        let height = TIP_HEIGHT * tip.radius / self.canvas.screen[0] as f64;
        let place = seems - view.parallax(seems) * height;
        let on_screen = |share: f64| (-0.02..1.02).contains(&share);
        (on_screen(place.x) && on_screen(place.y)).then(|| self.canvas.dp(place))
    }

    /// The visible pixels that differ from the plate as a screen's content does.
    fn changed(&self, colours: &[[u8; 3]], visible: &Plane) -> Vec<usize> {
        let (width, plate) = (visible.width, &self.plate);
        let known = |index: usize| visible.data[index] > 0 && self.last_seen[index].is_some();
        let rise =
            |index: usize, i: usize| i32::from(colours[index][i]) - i32::from(plate[index][i]);
        let sharp = SHARP.max((NOISE_TIMES * self.noise) as i32);
        let changed = |&index: &usize| {
            let difference = i32::from(apart(colours[index], plate[index]));
            if difference < sharp {
                return false;
            }
            let around = [index - 2, index + 2, index - 2 * width, index + 2 * width];
            let around = around.into_iter().filter(|&other| known(other));
            // A view that is a fraction of a pixel off changes what lies on an edge.
            let edge = around
                .clone()
                .map(|other| i32::from(apart(plate[index], plate[other])));
            let allowance = edge.max().unwrap_or(255) / 3;
            let mut steps = (around
                .filter(|&other| self.last_seen[other] == self.last_seen[index]))
            .flat_map(|other| [0, 1, 2].map(|i| (rise(index, i) - rise(other, i)).abs()));
            difference > STRONG + allowance || steps.any(|step| step > sharp + allowance)
        };
        let mut mask = self.canvas.plane(|_| 0);
        let pixels = (0..colours.len())
            .filter(|&index| known(index))
            .filter(changed);
        pixels.for_each(|index| mask.data[index] = 1);
        if !mask.data.contains(&1) {
            return Vec::new();
        }
        (cv::groups(&mask)
            .into_iter()
            .filter(|group| group.len() >= LEAST_CHANGE / 2)
            .flatten())
        .collect()
    }

    fn change(&self, pixels: &[usize]) -> Option<Change> {
        let times = pixels.iter().filter_map(|&index| self.last_seen[index]);
        let middle = Xy::mean(
            pixels
                .iter()
                .map(|&index| pixel_at(index, self.canvas.width())),
        );
        let change = Change {
            since: quantile(times.map(|then| self.moments[then as usize].at), 0.5)?,
            at: self.canvas.dp(self.canvas.place(middle)),
            share: pixels.len() as f64 / (self.canvas.screen[0] * self.canvas.screen[1]) as f64,
        };
        (pixels.len() >= LEAST_CHANGE).then_some(change)
    }

    /// Whether the pixels that `changed` are the last frame's, moved about as the finger's `step`.
    fn is_dragged(&self, colours: &[[u8; 3]], changed: &[usize], step: Xy) -> bool {
        if changed.len() < 3 * LEAST_CHANGE || step.length() < 0.7 {
            return false;
        }
        let (width, last) = (self.canvas.width() as isize, self.moments.len() as u32 - 1);
        let misfit = |shift: Xy| {
            let offset = shift.y.round() as isize * width + shift.x.round() as isize;
            let (mut moved, mut still, mut count) = (0, 0, 0);
            for &index in changed.iter().step_by(1 + changed.len() / 600) {
                let from = index.wrapping_add_signed(-offset);
                if self.last_seen.get(from) == Some(&Some(last)) {
                    moved += u32::from(apart(colours[index], self.plate[from]));
                    still += u32::from(apart(colours[index], self.plate[index]));
                    count += 1;
                }
            }
            if count < LEAST_CHANGE {
                1.0
            } else {
                f64::from(moved) / f64::from(still)
            }
        };
        // Lists keep to one axis, and the picture may lag the finger by a frame.
        let ways = [step, xy(step.x, 0.0), xy(0.0, step.y)].into_iter();
        ways.filter(|way| way.length() > 0.8 * step.length())
            .any(|way| {
                let lengths =
                    (0.5 * way.length()).max(1.0) as i32..=(1.5 * way.length()) as i32 + 1;
                lengths
                    .into_iter()
                    .any(|length| misfit(way.unit() * f64::from(length)) < 0.55)
            })
    }
}
