//! A few frames → what this hand looks like, and then its silhouette in any frame.
//!
//! Nothing is assumed about skin. Whatever moves over the desk and the bezel is the hand or its
//! sleeve; its colours are learnt there, and weighed against those that the screen shows.

use super::SHORT_SIDE_DP;
use crate::camera::tip::pixel_at;
use crate::camera::{View, Xy, cv, xy};
use crate::picture::{Picture, Plane};
use crate::stats::quantile;
use crate::vision::ops;

/// Pixels along the screen's shorter side while it is watched, and round it.
const SHORT_SIDE: f64 = 144.0;
const MARGIN: usize = 28;
/// The pixels of that which may be bezel.
const BEZEL: i32 = 12;
/// The dp in one of those pixels.
pub const DP: f64 = SHORT_SIDE_DP / SHORT_SIDE;

/// Bins of lightness, and of each of two axes of hue.
const LIGHTS: usize = 14;
const HUES: usize = 44;
const HUE_BIN: f32 = 0.015;
/// A pixel beside the screen has been covered when a channel changes by this much.
const COVERED: u8 = 20;
/// A pixel within this of what showed there before is not the hand: usually, and where the
/// channels of both sum to less than the second figure.
const SAME: [u8; 2] = [12, 6];
const DARK: f32 = 150.0;
/// A colour that is this many times commoner round the screen than a pixel's usual one is its desk.
const COMMONER: f32 = 2.0;
/// The least share of one bin of colours on a plain desk. In clutter the hand's own is the commonest.
const PLAIN: f32 = 0.04;
/// A colour is the hand's when it is this many times likelier on the hand than on the screen.
const ODDS: f32 = 1.5;
/// What the screen's light may add to the colour that the hand has beside it.
const GLOWS: [[u8; 3]; 4] = [[0; 3], [0; 3], [6, 8, 12], [14, 16, 20]];
/// How often the colours are learnt. A hand of the desk's colour needs the later rounds.
const ROUNDS: usize = 6;
/// The widest gap that a nail or a highlight leaves in the silhouette, in pixels.
const NAIL: i32 = 17;
/// The fewest pixels of a hand that reaches onto the screen: half a fingertip.
const LEAST_HAND: usize = 150;

/// The small rectified picture of the screen and what is round it.
#[derive(Clone, Copy)]
pub struct Canvas {
    /// The screen's own width and height.
    pub screen: [usize; 2],
}

impl Canvas {
    pub fn new(aspect: f64) -> Self {
        let sides = [aspect, aspect.recip()].map(|times| SHORT_SIDE * times.clamp(1.0, 5.0));
        Self {
            screen: sides.map(|side| side.round() as usize),
        }
    }

    pub fn warp(&self, view: &View) -> cv::Warp {
        view.warp(self.screen, MARGIN)
    }

    /// The blur takes out noise, dither and the pattern of the screen's own pixels.
    pub fn paint(frame: &Picture, warp: &cv::Warp) -> Picture {
        warp.apply(&cv::blurred(frame, 3))
    }

    pub fn width(&self) -> usize {
        self.screen[0] + 2 * MARGIN
    }

    pub fn plane(&self, value: impl FnMut(usize) -> u8) -> Plane {
        let (width, height) = (self.width(), self.screen[1] + 2 * MARGIN);
        Plane {
            width,
            height,
            data: (0..width * height).map(value).collect(),
        }
    }

    /// How many pixels inside the screen the one at `index` lies. Negative outside.
    pub fn inset(&self, index: usize) -> i32 {
        let along = |at: usize, side: usize| {
            let at = at as i32 - MARGIN as i32;
            at.min(side as i32 - 1 - at)
        };
        let width = self.width();
        along(index % width, self.screen[0]).min(along(index / width, self.screen[1]))
    }

    /// A point of the canvas in fractions of the screen.
    pub fn place(&self, at: Xy) -> Xy {
        let at = at - xy(MARGIN as f64, MARGIN as f64);
        xy(at.x / self.screen[0] as f64, at.y / self.screen[1] as f64)
    }

    /// The index of the pixel at a fraction of the screen.
    pub fn index(&self, place: Xy) -> usize {
        let [x, y] = [
            place.x * self.screen[0] as f64,
            place.y * self.screen[1] as f64,
        ];
        (y as usize + MARGIN) * self.width() + x as usize + MARGIN
    }

    /// A fraction of the screen in dp.
    pub fn dp(&self, place: Xy) -> Xy {
        xy(
            place.x * self.screen[0] as f64,
            place.y * self.screen[1] as f64,
        ) * DP
    }
}

pub fn apart(a: [u8; 3], b: [u8; 3]) -> u8 {
    (a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1]))).max(a[2].abs_diff(b[2]))
}

/// Whether `colour` is another than `known`. Dark colours have less noise, and less contrast.
pub fn differs(colour: [u8; 3], known: [u8; 3]) -> bool {
    apart(colour, known) > SAME[usize::from(sum(colour).max(sum(known)) < DARK)]
}

fn sum(colour: [u8; 3]) -> f32 {
    colour.iter().map(|&channel| f32::from(channel)).sum()
}

/// Whether `colour` is `lit` with less light on it.
fn is_shadow(colour: [u8; 3], lit: [u8; 3]) -> bool {
    let share = sum(colour) / sum(lit).max(1.0);
    (0.45..1.0).contains(&share) && apart(colour, lit.map(|it| (f32::from(it) * share) as u8)) < 8
}

fn bin(colour: [u8; 3]) -> usize {
    let ([red, green, blue], sum) = (colour.map(f32::from), sum(colour));
    let hue = |difference: f32| {
        let bins = difference / (sum + 60.0) / HUE_BIN + HUES as f32 / 2.0 + 0.5;
        (bins as usize).min(HUES - 1)
    };
    let light = ((sum / 766.0).sqrt() * LIGHTS as f32) as usize;
    (light * HUES + hue(red - green)) * HUES + hue((red + green) / 2.0 - blue)
}

/// Turns counts into shares, and gives `spill` of each to its neighbours along each axis.
fn smooth(counts: &mut [f32], spill: [f32; 3]) {
    let total = counts.iter().sum::<f32>().max(1.0);
    counts.iter_mut().for_each(|count| *count /= total);
    for (step, spill) in [HUES * HUES, HUES, 1].into_iter().zip(spill) {
        let old = counts.to_vec();
        let at = |index: usize| old.get(index).copied().unwrap_or_default();
        for (index, count) in counts.iter_mut().enumerate() {
            *count += spill * (at(index.wrapping_sub(step)) + at(index + step) - 2.0 * *count);
        }
    }
}

/// What lies beside the screen when the hand does not. Where the hand nearly always is, that is a
/// bezel's black, or on a plain desk the colour that is common at this distance from the screen.
fn desk(canvas: Canvas, samples: &[Picture]) -> Vec<[u8; 3]> {
    let mut desk = vec![[0; 3]; samples[0].len() / 3];
    for ring in 1..=MARGIN as i32 {
        let pixels = Vec::from_iter((0..desk.len()).filter(|&it| canvas.inset(it) == -ring));
        let by_lightness = |&index: &usize| {
            let mut seen = Vec::from_iter(samples.iter().map(|it| it.as_chunks().0[index]));
            seen.sort_unstable_by_key(|it| sum(*it) as u32);
            seen
        };
        let seen = Vec::from_iter(pixels.iter().map(by_lightness));
        let mut counts = vec![0.0; LIGHTS * HUES * HUES];
        (seen.iter().flatten()).for_each(|&colour| counts[bin(colour)] += 1.0);
        smooth(&mut counts, [0.25; 3]);
        let share = |colour: &[u8; 3]| counts[bin(*colour)];
        let is_plain = counts.iter().any(|share| *share > PLAIN);
        for (index, mut seen) in pixels.into_iter().zip(seen) {
            let (dark, median) = (seen[seen.len() / 8], seen[seen.len() / 2]);
            let is_black = sum(dark) < DARK && apart(dark, [dark[1]; 3]) < 10;
            seen.sort_unstable_by(|a, b| share(b).total_cmp(&share(a)));
            let common = seen[seen.len() / 10];
            desk[index] = if is_plain && share(&common) > COMMONER * share(&median) {
                common
            } else if !is_plain && ring < BEZEL && is_black && apart(dark, median) > COVERED {
                dark
            } else {
                median
            };
        }
    }
    desk
}

/// What tells this hand from this screen.
pub struct Skin {
    canvas: Canvas,
    /// For each pixel, its inset.
    pub insets: Vec<i32>,
    /// What is usually beside the screen.
    desk: Vec<[u8; 3]>,
    /// For each bin of colours, whether it is the hand's.
    colours: Vec<bool>,
    /// The way that the finger usually points.
    pub pointing: Xy,
}

impl Skin {
    /// `samples` are canvases from all over the video. There is at least one.
    pub fn learn(canvas: Canvas, mut samples: Vec<Picture>) -> Self {
        let pixels = samples[0].len() / 3;
        let mut skin = Self {
            canvas,
            insets: (0..pixels).map(|index| canvas.inset(index)).collect(),
            desk: desk(canvas, &samples),
            colours: vec![false; LIGHTS * HUES * HUES],
            pointing: xy(0.0, -1.0),
        };
        samples.iter_mut().for_each(|sample| skin.expose(sample));
        // Each round also learns from the silhouettes that the last one found on the screen.
        for _ in 0..ROUNDS {
            let mut hand = vec![0.0; skin.colours.len()];
            let (mut screen, mut pointing) = (hand.clone(), Xy::default());
            for sample in &samples {
                let colours: &[[u8; 3]] = sample.as_chunks().0;
                let beside = canvas.plane(|index| skin.is_covered(index, colours[index]).into());
                let (beside, (found, parts)) =
                    (cv::eroded(&beside, 5), skin.silhouette(sample, |_| true));
                let near = ops::dilated(&found, [5, 5]);
                for (index, &colour) in colours.iter().enumerate() {
                    match skin.insets[index] {
                        ..0 if beside.data[index] > 0 => {
                            let glow = GLOWS[index % GLOWS.len()];
                            hand[bin([0, 1, 2].map(|i| colour[i].saturating_add(glow[i])))] += 1.0;
                        }
                        2.. if found.data[index] > 0 => hand[bin(colour)] += 0.5,
                        2.. if near.data[index] == 0 => screen[bin(colour)] += 1.0,
                        _ => {}
                    }
                }
                pointing = parts
                    .iter()
                    .fold(pointing, |sum, part| sum + skin.reach(part));
            }
            smooth(&mut hand, [0.3, 0.2, 0.2]);
            smooth(&mut screen, [0.1, 0.03, 0.03]);
            let odds = hand.iter().zip(&screen);
            skin.colours = odds
                .map(|(hand, screen)| *hand > ODDS * screen + 1e-4)
                .collect();
            if pointing.length() > 0.0 {
                skin.pointing = pointing.unit();
            }
        }
        skin
    }

    /// Undoes a change of the camera's exposure.
    pub fn expose(&self, picture: &mut Picture) {
        let colours: &[[u8; 3]] = picture.as_chunks().0;
        let beside = (0..colours.len()).step_by(17).filter(|&index| {
            self.insets[index] < -3 && (75.0..720.0).contains(&sum(self.desk[index]))
        });
        let ratios =
            beside.map(|index| f64::from(sum(self.desk[index]) / sum(colours[index]).max(1.0)));
        let gain = quantile(ratios, 0.5).unwrap_or(1.0).clamp(0.6, 1.6) as f32;
        let levels: [u8; 256] = std::array::from_fn(|level| (level as f32 * gain + 0.5) as u8);
        (picture.iter_mut()).for_each(|value| *value = levels[usize::from(*value)]);
    }

    fn is_covered(&self, index: usize, colour: [u8; 3]) -> bool {
        let desk = self.desk[index];
        self.insets[index] < -1 && apart(colour, desk) > COVERED && !is_shadow(colour, desk)
    }

    /// From where a part crosses the screen's edge to its furthest pixel on the screen.
    fn reach(&self, part: &[usize]) -> Xy {
        let at = |index: &usize| pixel_at(*index, self.canvas.width());
        let entry = Xy::mean(part.iter().filter(|it| self.insets[**it] == 2).map(at));
        let reaches = part
            .iter()
            .filter(|it| self.insets[**it] > 2)
            .map(|it| at(it) - entry);
        (reaches.max_by(|a, b| a.length().total_cmp(&b.length()))).unwrap_or_default()
    }

    /// The hand as 255 on 0, and the pixels of each of its parts. `may_be` rules out pixels of the
    /// screen that are known to show the screen.
    pub fn silhouette(
        &self,
        picture: &Picture,
        may_be: impl Fn(usize) -> bool,
    ) -> (Plane, Vec<Vec<usize>>) {
        let colours: &[[u8; 3]] = picture.as_chunks().0;
        let is_hand = |index: usize| {
            let is_new = match self.insets[index] {
                ..0 => differs(colours[index], self.desk[index]),
                _ => may_be(index),
            };
            is_new && self.colours[bin(colours[index])]
        };
        // Specks go first, then creases are filled, then whatever is thinner than a finger goes.
        let mask = ops::dilated(
            &cv::eroded(&self.canvas.plane(|it| is_hand(it).into()), 3),
            [7, 7],
        );
        let mask = ops::dilated(&cv::eroded(&mask, 9), [5, 5]);
        let mut parts = cv::groups(&mask);
        parts.retain(|part| {
            let has =
                |test: fn(i32) -> bool| part.iter().filter(|it| test(self.insets[**it])).count();
            part.len() >= LEAST_HAND && has(|inset| inset == 2) > 0 && has(|inset| inset < -2) >= 20
        });
        let mut hand = self.canvas.plane(|_| 0);
        parts
            .iter()
            .flatten()
            .for_each(|&index| hand.data[index] = 255);
        (cv::eroded(&ops::dilated(&hand, [NAIL; 2]), NAIL), parts)
    }
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn the_desk_is_known_where_the_hand_nearly_always_lies() {
        const DESK: [u8; 3] = [150, 165, 180];
        let canvas = Canvas::new(0.5);
        let whole = canvas.plane(|_| 0);
        let sample = |number: u32| {
            Picture::from_fn(whole.width as u32, whole.height as u32, |x, y| {
                Rgb(if number > 4 && x > 150 && y > 300 {
                    [165, 145, 130]
                } else {
                    DESK
                })
            })
        };
        let desk = desk(canvas, &Vec::from_iter((0..20).map(sample)));
        assert_eq!(desk.last(), Some(&DESK));
    }
}
