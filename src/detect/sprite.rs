//! An indicator's artwork, as probes along rays from its centre, and its fit to a picture.
//!
//! Compositing gives `picture = background + opacity × (light − alpha × background)`, which holds
//! on white as on black. The fit solves for the opacity and asks how many rays agree.

use std::f32::consts::TAU;

use super::finder::{Look, Place};
use super::shots::Shot;
use super::window::View;
use crate::picture::Plane;
use crate::stats::median;

pub const RAYS: usize = 16;
pub const PROBES: usize = 9;
/// The probes before this one lie deep inside, where only another frame can tell the background.
const FIRST_RIM_PROBE: usize = 3;
/// The probe that lies on the outline.
const RIM_PROBE: usize = 5;
/// A ray on which the artwork would change the picture less than this, squared and summed, is mute.
const MUTE: f32 = 150.0;

/// What compression leaves unexplained on a ray, in the same measure.
const NOISE: f32 = 120.0;
/// A ray no longer agrees when, noise aside, this share of the expected change is unexplained.
const MISFIT: f32 = 0.3;

/// Radius in dp, alpha and luma of Android's artwork, out of 255.
const LEGACY: [[f32; 3]; 10] = [
    [0.0, 146.0, 255.0],
    [5.0, 162.0, 255.0],
    [9.5, 185.0, 255.0],
    [10.0, 177.0, 248.0],
    [10.5, 151.0, 198.0],
    [11.0, 121.0, 152.0],
    [11.5, 93.0, 171.0],
    [12.5, 47.0, 231.0],
    [14.0, 17.0, 255.0],
    [16.0, 0.0, 255.0],
];
const FLAT: [[f32; 3]; 6] = [
    [0.0, 153.0, 255.0],
    [7.95, 153.0, 255.0],
    [8.05, 255.0, 196.0],
    [8.95, 255.0, 196.0],
    [9.05, 0.0, 196.0],
    [16.0, 0.0, 0.0],
];
const VECTOR: [[f32; 3]; 7] = [
    [0.0, 182.0, 214.0],
    [7.95, 182.0, 214.0],
    [8.05, 255.0, 194.0],
    [8.95, 255.0, 194.0],
    [9.05, 55.0, 0.0],
    [10.0, 16.0, 0.0],
    [11.5, 0.0, 0.0],
];

/// The picture's values under each probe of each ray; `None` where a ray leaves the picture.
pub type Readings = [Option<[f32; PROBES]>; RAYS];

/// What the artwork does at one probe.
#[derive(Debug, Clone, Copy, Default)]
pub struct Paint {
    pub alpha: f32,
    /// Its luma times its alpha.
    pub light: f32,
}

/// A shape that every ray from its centre leaves once.
#[derive(Debug, Clone)]
pub struct Outline {
    /// How far along each ray it ends, in working pixels.
    pub radii: [f32; RAYS],
    probes: [[Place; PROBES]; RAYS],
}

impl Outline {
    pub fn new(radii: [f32; RAYS]) -> Self {
        let probes = std::array::from_fn(|ray| {
            distances(radii[ray]).map(|distance| along(ray as f32, distance))
        });
        Self { radii, probes }
    }

    pub fn diameter(&self) -> f32 {
        2.0 * self.radii.iter().sum::<f32>() / RAYS as f32
    }

    /// The way from the centre to the touched point: none, unless the shape points as a hand does.
    pub fn tip(&self) -> Place {
        let lopsided = (0..RAYS / 2).any(|ray| {
            (self.radii[ray] - self.radii[ray + RAYS / 2]).abs() > 0.3 * self.diameter()
        });
        let rim = self.probes.iter().map(|ray| ray[RIM_PROBE]);
        rim.min_by(|a, b| a[1].total_cmp(&b[1]))
            .filter(|_| lopsided)
            .unwrap_or_default()
    }

    /// The median U and V under one probe of every ray, as differences from grey.
    pub fn read_colour(&self, chroma: &[Plane; 2], [x, y]: Place, probe: usize) -> [f32; 2] {
        chroma.each_ref().map(|plane| {
            let places = self.probes.iter().step_by(2).map(|ray| ray[probe]);
            median(places.filter_map(|[dx, dy]| plane.sample((x + dx) / 2.0, (y + dy) / 2.0)))
                .map_or(0.0, |value| value - 128.0)
        })
    }

    pub fn read(&self, luma: &Plane, [x, y]: Place) -> Readings {
        self.probes.each_ref().map(|ray| {
            let mut values = [0.0; PROBES];
            for (value, [dx, dy]) in values.iter_mut().zip(ray) {
                *value = luma.sample(x + dx, y + dy)?;
            }
            Some(values)
        })
    }
}

/// The way `distance` along a ray, which may lie between two. None runs along a crosshair's lines.
pub fn along(ray: f32, distance: f32) -> Place {
    let (sine, cosine) = (TAU * (ray + 0.5) / RAYS as f32).sin_cos();
    [cosine * distance, sine * distance]
}

/// How far from the centre the probes of a ray lie. The last is clear of the artwork.
fn distances(radius: f32) -> [f32; PROBES] {
    let inner = (radius - 2.2).max(0.0);
    let clear = radius + (0.35 * radius).clamp(3.0, 4.5);
    [
        0.25 * inner,
        0.55 * inner,
        0.8 * inner,
        inner,
        radius - 1.1,
        radius,
        radius + 1.1,
        radius + 2.2,
        clear,
    ]
}

/// An indicator's look at one size.
#[derive(Debug, Clone)]
pub struct Sprite {
    pub look: Look,
    pub outline: Outline,
    pub paint: [Paint; PROBES],
    /// For U and V, its difference from grey times its alpha, at the probe that it covers most.
    pub colour: [f32; 2],
}

/// How well a sprite explains a picture.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fit {
    /// The mean share, over the rays, of the difference from the background that it accounts for.
    pub agreement: f32,
    pub opacity: f32,
}

impl Sprite {
    /// Android's three looks at `diameter` working pixels.
    pub fn android(diameter: f32) -> [Self; 3] {
        [
            (Look::Legacy, &LEGACY[..]),
            (Look::Flat, &FLAT[..]),
            (Look::Flat, &VECTOR[..]),
        ]
        .map(|(look, profile)| {
            let px_per_dp = diameter / look.diameter_dp().unwrap_or_default();
            let paint = distances(diameter / 2.0).map(|distance| {
                // Scaling and sampling blur the artwork over about two pixels.
                let blur = (-7..=7)
                    .map(|step: i8| (f32::from(step) * 0.15, f32::from(8 - step.abs()) / 64.0));
                blur.fold(Paint::default(), |sum, (offset, weight)| {
                    let [alpha, luma] = interpolate(profile, (distance + offset).abs() / px_per_dp);
                    let alpha = weight * alpha / 255.0;
                    Paint {
                        alpha: sum.alpha + alpha,
                        light: sum.light + alpha * luma,
                    }
                })
            });
            Self {
                look,
                outline: Outline::new([diameter / 2.0; RAYS]),
                paint,
                colour: [3.0, -1.0],
            }
        })
    }

    /// The probe, clear of the rim, that the artwork covers most.
    pub fn colour_probe(&self) -> usize {
        if self.paint[FIRST_RIM_PROBE].alpha > 2.0 * self.paint[1].alpha {
            FIRST_RIM_PROBE
        } else {
            1
        }
    }

    /// Whether the colour at `place` is one that the artwork could give at `opacity`.
    pub fn has_its_colour(&self, view: View<'_>, place: Place, opacity: f32) -> bool {
        let probe = self.colour_probe();
        let read = |shot: &Shot, probe| self.outline.read_colour(&shot.image.chroma, place, probe);
        let (inside, showing) = (
            read(view.now, probe),
            1.0 - opacity * self.paint[probe].alpha,
        );
        // What lies under it may be grey, the colour around it, or what was there before.
        [(view.now, PROBES - 1), (view.early, probe)]
            .into_iter()
            .any(|(shot, probe)| {
                let under = read(shot, probe).map(|colour| showing * colour);
                (0..2).all(|plane| {
                    let slack = 10.0 + 0.3 * self.colour[plane].abs();
                    let left = inside[plane] - opacity * self.colour[plane];
                    (under[plane].min(0.0) - slack..under[plane].max(0.0) + slack).contains(&left)
                })
            })
    }

    /// The fit to `picture` over `background`, a frame without the indicator that may since have
    /// been tinted. Without one, the background is taken to run on evenly under the rim.
    pub fn fit(&self, picture: &Readings, background: Option<&Readings>) -> Fit {
        let first = if background.is_some() {
            0
        } else {
            FIRST_RIM_PROBE
        };
        let around = |ray: usize| Some(picture[ray]?[PROBES - 1] - background?[ray]?[PROBES - 1]);
        let tint = median((0..RAYS).filter_map(around));
        // For each ray, the sums of seen × expected, expected² and seen².
        let mut sums = Vec::with_capacity(RAYS);
        for (ray, now) in picture.iter().enumerate() {
            let (Some(now), Some(under)) =
                (now, background.map_or(Some([0.0; PROBES]), |b| b[ray]))
            else {
                continue;
            };
            let tint = tint.unwrap_or(now[PROBES - 1]);
            let mut sum = [0.0; 3];
            for probe in first..PROBES {
                let under = (under[probe] + tint).clamp(0.0, 255.0);
                let (seen, expected) = (
                    now[probe] - under,
                    self.paint[probe].light - self.paint[probe].alpha * under,
                );
                sum = [
                    sum[0] + seen * expected,
                    sum[1] + expected * expected,
                    sum[2] + seen * seen,
                ];
            }
            sums.extend((sum[1] > MUTE).then_some(sum));
        }
        let opacity = median(sums.iter().map(|sum| sum[0] / sum[1])).unwrap_or_default();
        if sums.len() < RAYS / 3 || opacity <= 0.0 {
            return Fit::default();
        }
        let agreement = |[both, expected, seen]: &[f32; 3]| {
            let signal = opacity * opacity * expected;
            let left = seen - 2.0 * opacity * both + signal;
            let (faint, strong) = (
                1.25 * (1.0 - (left + MUTE / 10.0) / signal),
                1.0 - (left - NOISE) / signal / MISFIT,
            );
            faint.min(strong).clamp(0.0, 1.0)
        };
        // The worst rays are forgiven: text and lines cross the rim.
        let mut rays: Vec<f32> = sums.iter().map(agreement).collect();
        rays.sort_by(|a, b| b.total_cmp(a));
        let eighths = if self.look == Look::Learnt { 6 } else { 7 };
        let counted = (picture.iter().flatten().count() * eighths / 8).max(RAYS / 2);
        Fit {
            agreement: rays.iter().take(counted).sum::<f32>() / counted as f32,
            opacity,
        }
    }
}

/// Alpha and luma at `radius` dp.
fn interpolate(profile: &[[f32; 3]], radius: f32) -> [f32; 2] {
    profile
        .windows(2)
        .find(|pair| radius <= pair[1][0])
        .map_or([0.0; 2], |pair| {
            let share = (radius - pair[0][0]) / (pair[1][0] - pair[0][0]);
            [1, 2].map(|column| pair[0][column] + (pair[1][column] - pair[0][column]) * share)
        })
}
