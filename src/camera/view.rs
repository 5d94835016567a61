//! Where a screen lies in a camera's frames, and the map between the two.

use super::cv::{self, Colour, Warp};
use super::plane::{Homography, SQUARE};
use super::{Xy, xy};
use crate::picture::Picture;

/// The most barrel and pincushion distortion that is corrected.
pub const BEND: std::ops::RangeInclusive<f64> = -0.15..=0.4;

/// A usual focal length, in half diagonals of the frame. It decides where perspective does not.
const USUAL_FOCUS: f64 = 1.6;

/// A lens with radial distortion about the middle of the frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Lens {
    /// The frame's width and height.
    pub size: [u32; 2],
    /// Zero keeps lines straight; more bows them outwards.
    pub bend: f64,
}

impl Lens {
    pub fn middle(&self) -> Xy {
        xy(self.size[0].into(), self.size[1].into()) / 2.0
    }

    /// Where a perfect lens would show what this one shows at `pixel`.
    pub fn straighten(&self, pixel: Xy) -> Xy {
        self.radially(pixel, -self.bend)
    }

    pub fn bow(&self, ideal: Xy) -> Xy {
        self.radially(ideal, self.bend)
    }

    fn radially(&self, point: Xy, bend: f64) -> Xy {
        let (middle, out) = (self.middle(), point - self.middle());
        middle
            + out
                / (1.0 + 2.0 * bend * out.dot(out) / middle.dot(middle))
                    .max(0.01)
                    .sqrt()
    }
}

/// A flat screen seen through a lens. Places on the screen are fractions of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    pub(super) lens: Lens,
    /// From the screen to the frame of a perfect lens.
    pub(super) ideal: Homography,
}

impl View {
    /// The view in frames of `size` whose screen has these corners, clockwise from its top left.
    /// `None` when no camera could show that.
    pub fn new(size: [u32; 2], corners: [Xy; 4], bend: f64) -> Option<Self> {
        let lens = Lens { size, bend };
        let clockwise = (corners[1] - corners[0]).cross(corners[2] - corners[1]) > 0.0;
        let ideal = Homography::onto(corners.map(|corner| lens.straighten(corner)))?;
        (clockwise && BEND.contains(&bend)).then_some(Self { lens, ideal })
    }

    /// The width and height of the frames.
    pub fn frame_size(&self) -> [u32; 2] {
        self.lens.size
    }

    /// The lens's distortion: zero keeps lines straight, and more bows them outwards.
    pub fn bend(&self) -> f64 {
        self.lens.bend
    }

    /// The screen's corners in the frame, clockwise from its top left.
    pub fn corners(&self) -> [Xy; 4] {
        SQUARE.map(|corner| self.pixel(corner))
    }

    /// Where in the frame a place on the screen shows.
    pub fn pixel(&self, place: Xy) -> Xy {
        self.lens.bow(self.ideal.apply(place))
    }

    /// The place on the screen that a pixel shows.
    pub fn place(&self, pixel: Xy) -> Xy {
        self.ideal.inverse().apply(self.lens.straighten(pixel))
    }

    /// The same screen with another corner as its top left.
    pub fn turned(&self, corners_on: usize) -> Self {
        let mut corners = self.corners();
        corners.rotate_left(corners_on % 4);
        Self::new(self.lens.size, corners, self.lens.bend).unwrap_or(*self)
    }

    /// The same view in frames scaled to `size`.
    pub fn scaled(&self, size: [u32; 2]) -> Self {
        let [across, down] = [0, 1].map(|i| f64::from(size[i]) / f64::from(self.lens.size[i]));
        let corners = self.corners().map(|it| xy(it.x * across, it.y * down));
        Self::new(size, corners, self.lens.bend).unwrap_or(*self)
    }

    /// This view, turned so that its corners are those of `other`.
    pub fn turned_like(&self, other: &Self) -> Self {
        let turns = (0..4).map(|turn| self.turned(turn));
        (turns.min_by(|a, b| a.shift_from(other).total_cmp(&b.shift_from(other)))).unwrap_or(*self)
    }

    /// The most pixels that a corner lies from that of `other`.
    pub fn shift_from(&self, other: &Self) -> f64 {
        let pairs = self.corners().into_iter().zip(other.corners());
        pairs.map(|(a, b)| (a - b).length()).fold(0.0, f64::max)
    }

    /// How many pixels of the frame the screen is wide and high, where it has most.
    pub fn span(&self) -> Xy {
        let corners = self.corners();
        let side = |i: usize| (corners[(i + 1) % 4] - corners[i]).length();
        xy(side(0).max(side(2)), side(1).max(side(3)))
    }

    /// The screen's width over its height, as far as perspective tells it.
    pub fn aspect(&self) -> f64 {
        let [across, down, _] = self.pose();
        (dot(across, across) / dot(down, down)).sqrt()
    }

    /// How far something that is a screen's width above `place` seems to lie from it.
    pub fn parallax(&self, place: Xy) -> Xy {
        let [across, down, origin] = self.pose();
        let ray: [f64; 3] =
            std::array::from_fn(|i| origin[i] + across[i] * place.x + down[i] * place.y);
        let [x, y] = [across, down].map(|axis| dot(ray, axis) / dot(axis, axis).sqrt());
        let depth = (dot(ray, ray) - x * x - y * y).max(1e-9).sqrt();
        xy(x, y * self.aspect()) / depth
    }

    /// The screen's two sides and its corner in the camera's space, up to a common scale, for the
    /// focal length that makes the sides most nearly square to each other.
    fn pose(&self) -> [[f64; 3]; 3] {
        let ([x, y, w], middle) = (self.ideal.0, self.lens.middle());
        let pose_at = |log_focus: f64| -> [[f64; 3]; 3] {
            let focus = USUAL_FOCUS * middle.length() * log_focus.exp();
            std::array::from_fn(|i| [x[i] - middle.x * w[i], y[i] - middle.y * w[i], focus * w[i]])
        };
        let misfit = |log_focus: &f64| {
            let [a, b, _] = pose_at(*log_focus);
            dot(a, b).powi(2) / (dot(a, a) * dot(b, b)) + (0.02 * log_focus).powi(2)
        };
        let choices = (-40..=50).map(|step| f64::from(step) / 50.0);
        pose_at((choices.min_by(|a, b| misfit(a).total_cmp(&misfit(b)))).unwrap_or_default())
    }

    /// Takes frames to pictures in which the screen has `size`, with `margin` pixels round it.
    pub(crate) fn warp(&self, size: [usize; 2], margin: usize) -> Warp {
        let [width, height, inset] = [size[0], size[1], margin].map(|pixels| pixels as f64);
        // The outermost pixels are blurred with the bezel, and would draw a frame round the screen.
        let rim = if margin == 0 { 2.5 } else { f64::NEG_INFINITY };
        let share = |at: f64, side: f64| (at - inset).clamp(rim, side - rim) / side;
        Warp::new(size.map(|side| side + 2 * margin), |at| {
            self.pixel(xy(share(at.x, width), share(at.y, height)))
        })
    }

    /// Draws the screen's outline on a frame, with a dot at its top left.
    pub fn outline(&self, frame: &mut Picture, colour: Colour) {
        let round = (0..=64).map(|step| {
            let (side, share) = (step / 16 % 4, (step % 16) as f64 / 16.0);
            self.pixel(SQUARE[side].towards(SQUARE[(side + 1) % 4], share))
        });
        cv::draw_path(frame, &round.collect::<Vec<_>>(), colour, 1);
        cv::draw_path(frame, &[self.corners()[0]; 2], colour, 9);
    }
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_place_comes_back_from_its_pixel(
            nudges in prop::array::uniform4((-80.0..80.0, -80.0..80.0)),
            bend in BEND,
            (x, y) in (0.0..1.0, 0.0..1.0),
        ) {
            let corners: [Xy; 4] = std::array::from_fn(|i| {
                xy(300.0 + 400.0 * SQUARE[i].x + nudges[i].0, 100.0 + 500.0 * SQUARE[i].y + nudges[i].1)
            });
            let view = View::new([1000, 700], corners, bend).unwrap();
            prop_assert!((view.place(view.pixel(xy(x, y))) - xy(x, y)).length() < 1e-6);
            prop_assert!((view.corners()[2] - corners[2]).length() < 1e-3);
        }
    }
}
