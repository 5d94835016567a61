//! The phone, the desk and the arm → what a pinhole camera with a cheap lens sees of them.
//!
//! Lengths are mm along the robot's axes. The glass is at z = 0, and z grows away from the camera.

use std::f64::consts::TAU;

use super::{FRAME, GLASS, MM_PER_DP, TRAVEL};
use crate::camera::cv::{Warp, blurred};
use crate::camera::xy;
use crate::picture::Picture;

type Vector = [f64; 3];

const WIDTH: usize = FRAME[0] as usize;
const HEIGHT: usize = FRAME[1] as usize;
const MOST_TILT: f64 = 35.0;
const BEZEL_DP: f64 = 24.0;
const BALL: f64 = 2.5;
/// The arm as rods: each from and to a distance back from the tip and a height above it, with its
/// radius and brightness. The stylus rises at 30 degrees.
const RODS: [([f64; 2], [f64; 2], f64, f32); 4] = [
    ([0.0, 0.0], [0.01, 0.0], BALL, 28.0),
    ([0.0, 0.0], [60.0, 35.0], 1.9, 45.0),
    ([66.0, 38.0], [80.0, 38.0], 12.0, 38.0),
    ([80.0, 42.0], [150.0, 42.0], 8.0, 70.0),
];

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn turned([x, y]: [f64; 2], angle: f64) -> [f64; 2] {
    [
        x * angle.cos() - y * angle.sin(),
        x * angle.sin() + y * angle.cos(),
    ]
}

/// Where everything stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// The middle of the screen, its angle, and its size in dp.
    pub phone: [f64; 2],
    angle: f64,
    pub screen: [f64; 2],
    /// The camera's place, and its right, down and forward.
    pub eye: Vector,
    axes: [Vector; 3],
    focus: f64,
    centre: [f64; 2],
    distortion: [f64; 2],
    /// The middle of the lamp's reflection in dp, and its brightness.
    glare: ([f64; 2], f64),
    desk: [f64; 3],
    white: [f64; 3],
}

impl Pose {
    pub fn random(seed: u64, screen: [f64; 2]) -> Self {
        let mut chance = fastrand::Rng::with_seed(seed);
        let mut any = |least: f64, most: f64| least + (most - least) * chance.f64();
        let phone = [
            TRAVEL[0] / 2.0 + any(-25.0, 25.0),
            TRAVEL[1] / 2.0 + any(-5.0, 15.0),
        ];
        let (around, roll) = (any(0.0, TAU), any(0.0, TAU));
        let tilt = MOST_TILT.to_radians() * any(0.0, 1.0).sqrt();
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|[x, y, z]: Vector| {
            let [x, y] = turned([x, y], roll);
            let [y, z] = turned([y, z], tilt);
            let [x, y] = turned([x, y], around);
            [x, y, z]
        });
        let (aim, distance) = (
            [phone[0] + any(-8.0, 8.0), phone[1] + any(-8.0, 8.0), 0.0],
            any(260.0, 380.0),
        );
        let mut pose = Self {
            phone,
            angle: any(0.0, TAU),
            screen,
            eye: [0, 1, 2].map(|axis| aim[axis] - distance * axes[2][axis]),
            axes,
            focus: 1000.0,
            centre: [WIDTH, HEIGHT].map(|side| side as f64 / 2.0 + any(-15.0, 15.0)),
            distortion: [any(-0.03, 0.15), any(-0.02, 0.02)],
            glare: (
                [any(-0.3, 1.3) * screen[0], any(0.0, 1.0) * screen[1]],
                any(10.0, 55.0),
            ),
            desk: [any(60.0, 200.0), any(60.0, 170.0), any(50.0, 160.0)],
            white: [any(0.7, 0.85), any(0.78, 0.85), any(0.75, 0.9)],
        };
        // Zoomed in until the screen fills nine tenths of the frame.
        for _ in 0..4 {
            let corners = [[-0.5, -0.5], [-0.5, 0.5], [0.5, -0.5], [0.5, 0.5]].map(|[u, v]| {
                let [x, y] = turned(
                    [u * screen[0] * MM_PER_DP, v * screen[1] * MM_PER_DP],
                    pose.angle,
                );
                let ([x, y], _) = pose.project([phone[0] + x, phone[1] + y, 0.0]);
                (x / WIDTH as f64 - 0.5)
                    .abs()
                    .max((y / HEIGHT as f64 - 0.5).abs())
            });
            pose.focus *= 0.45 / corners.into_iter().fold(0.0, f64::max);
        }
        pose
    }

    /// A place on the glass, in dp of the screen.
    pub fn on_phone(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let mm = turned([x - self.phone[0], y - self.phone[1]], -self.angle);
        [0, 1].map(|axis| mm[axis] / MM_PER_DP + self.screen[axis] / 2.0)
    }

    /// How many times further from the centre a perfect lens would show what this shows at `radius`.
    fn stretch(&self, radius: f64) -> f64 {
        let square = ((radius / 800.0).powi(2)).min(1.5);
        1.0 + self.distortion[0] * square + self.distortion[1] * square * square
    }

    /// The pixel of `point`, and the pixels in a mm there.
    fn project(&self, point: Vector) -> ([f64; 2], f64) {
        let [x, y, z] = self
            .axes
            .map(|axis| dot(axis, [0, 1, 2].map(|i| point[i] - self.eye[i])));
        let ideal = x.hypot(y) * self.focus / z;
        let shrink = (0..12).fold(1.0, |shrink, _| self.stretch(ideal / shrink));
        let scale = self.focus / z / shrink;
        (
            [self.centre[0] + x * scale, self.centre[1] + y * scale],
            scale,
        )
    }

    /// The dp of the screen's plane that a pixel shows.
    fn shown_at(&self, pixel: [f64; 2]) -> [f64; 2] {
        let [x, y] = [pixel[0] - self.centre[0], pixel[1] - self.centre[1]];
        let scale = self.stretch((x * x + y * y).sqrt()) / self.focus;
        let ray = [0, 1, 2]
            .map(|i| self.axes[0][i] * x * scale + self.axes[1][i] * y * scale + self.axes[2][i]);
        self.on_phone([0, 1].map(|i| self.eye[i] - ray[i] * self.eye[2] / ray[2]))
    }
}

/// What is the same in every frame of one pose.
pub struct Studio {
    pub pose: Pose,
    /// For each pixel: its place in dp, the light that is not the screen's, and the share of the
    /// screen's light that arrives, in 256ths.
    places: Vec<[f32; 2]>,
    ambient: Vec<[u8; 3]>,
    gains: Vec<[u16; 3]>,
    warp: Option<((u32, u32), Warp)>,
}

impl Studio {
    pub fn new(pose: Pose) -> Self {
        let mut studio = Self {
            pose,
            places: Vec::new(),
            ambient: Vec::new(),
            gains: Vec::new(),
            warp: None,
        };
        for index in 0..WIDTH * HEIGHT {
            let pixel = [(index % WIDTH) as f64 + 0.5, (index / WIDTH) as f64 + 0.5];
            let [u, v] = pose.shown_at(pixel);
            let outside = (-u).max(u - pose.screen[0]).max(-v).max(v - pose.screen[1]);
            let out = [pixel[0] - pose.centre[0], pixel[1] - pose.centre[1]];
            let vignette = 1.0 - 0.3 * (out[0] * out[0] + out[1] * out[1]) / 640_000.0;
            let (light, gain) = if outside > BEZEL_DP {
                (
                    pose.desk
                        .map(|channel| channel * (1.0 + 0.06 * f64::from((u as f32 / 13.0).sin()))),
                    0.0,
                )
            } else {
                let ([x, y], glare) = pose.glare;
                let veil = glare * (-((u - x).powi(2) + (v - y).powi(2)) / 260.0_f64.powi(2)).exp();
                // The panel's pixels beat against the sensor's.
                let moire = 0.025 * f64::from(((3.1 * u + 0.3 * v - 2.6 * pixel[0]) as f32).sin());
                ([12.0 + veil; 3], 1.0 + moire)
            };
            studio.places.push([u as f32, v as f32]);
            studio
                .ambient
                .push(light.map(|channel| (channel * vignette) as u8));
            studio.gains.push(
                pose.white
                    .map(|channel| (256.0 * channel * gain * vignette) as u16),
            );
        }
        studio
    }

    /// The frame without the arm, while the phone shows `screen`.
    pub fn ground(&mut self, screen: &Picture) -> Picture {
        let (size, scale) = (
            screen.dimensions(),
            f64::from(screen.width()) / self.pose.screen[0],
        );
        self.warp.take_if(|(known, _)| *known != size);
        let (_, warp) = self.warp.get_or_insert_with(|| {
            let source = |at: crate::camera::Xy| {
                let [u, v] = self.places[at.y as usize * WIDTH + at.x as usize];
                xy(u.into(), v.into()) * scale
            };
            (size, Warp::new([WIDTH, HEIGHT], source))
        });
        let mut frame = warp.apply(screen);
        let light = self
            .ambient
            .as_flattened()
            .iter()
            .zip(self.gains.as_flattened());
        for (value, (&ambient, &gain)) in frame.iter_mut().zip(light) {
            *value = ambient.saturating_add(((u16::from(*value) * gain) >> 8) as u8);
        }
        blurred(&frame, 3)
    }

    /// Draws the arm and its shadow, with the stylus at x, y and depth.
    pub fn add_arm(&self, frame: &mut Picture, [x, y, depth]: Vector) {
        let height = (GLASS - depth).max(0.0) + BALL;
        let point = |[back, up]: [f64; 2]| [x - 0.26 * back, y - 0.97 * back, -height - up];
        for (from, to, radius, _) in RODS {
            let cast = |[x, y, z]: Vector| self.pose.project([x - 0.4 * z, y - 0.2 * z, 0.0]);
            rod(
                frame,
                [cast(point(from)), cast(point(to))],
                radius,
                14.0,
                |index, old| {
                    // A screen makes its own light, and loses only what its glass reflects.
                    old - 0.5 * f32::from(self.ambient[index][1]).min(old) - 0.04 * old
                },
            );
        }
        for (from, to, radius, brightness) in RODS {
            let ends = [from, to].map(|end| self.pose.project(point(end)));
            rod(frame, ends, radius, 2.5, |_, _| brightness);
        }
    }
}

/// Shades the pixels within `radius` mm of a line, with an edge that is `soft` pixels wide.
fn rod(
    frame: &mut Picture,
    ends: [([f64; 2], f64); 2],
    radius: f64,
    soft: f32,
    shade: impl Fn(usize, f32) -> f32,
) {
    let [a, b] = ends.map(|([x, y], scale)| [x, y, radius * scale].map(|it| it as f32));
    let reach = a[2].max(b[2]) + soft;
    let span = |axis: usize, side: usize| {
        (a[axis].min(b[axis]) - reach) as usize..((a[axis].max(b[axis]) + reach) as usize).min(side)
    };
    let along = [b[0] - a[0], b[1] - a[1]];
    let square = (along[0] * along[0] + along[1] * along[1]).max(1e-6);
    let pixels = frame.as_chunks_mut::<3>().0;
    for row in span(1, HEIGHT) {
        for column in span(0, WIDTH) {
            let [x, y] = [column as f32 + 0.5 - a[0], row as f32 + 0.5 - a[1]];
            let share = ((x * along[0] + y * along[1]) / square).clamp(0.0, 1.0);
            let [x, y] = [x - share * along[0], y - share * along[1]];
            let cover = 0.5 + (a[2] + share * (b[2] - a[2]) - (x * x + y * y).sqrt()) / soft;
            if cover > 0.0 {
                let index = row * WIDTH + column;
                let mix = |old: f32| old + cover.min(1.0) * (shade(index, old) - old);
                pixels[index] = pixels[index].map(|old| mix(old.into()) as u8);
            }
        }
    }
}
