//! Learns the look of an unknown indicator from the compact things that appear in a video.

use std::time::Duration;

use super::finder::{Look, Place, distance};
use super::sprite::{Outline, PROBES, Paint, RAYS, Readings, Sprite, along};
use super::window::View;
use crate::picture::{Area, Plane, Yuv};
use crate::stats::median;
use crate::vision::change::{BLOCK, regions};

/// An indicator's width and height in working pixels: about 12 to 80 dp.
const SIDES: std::ops::RangeInclusive<usize> = 9..=66;
/// The least difference that an indicator makes to the picture.
const LEAST_CONTRAST: u8 = 14;
/// Enough for any look; bounds the memory.
const MOST_EXAMPLES: usize = 400;
/// A look must show at this many separate times and places.
const LEAST_SITES: usize = 3;
/// The least agreement of an example with a look.
const AGREES: f32 = 0.7;

/// Something compact that one frame shows and an earlier one does not.
struct Example {
    at: Duration,
    /// Its centre in the shot, and in the two cuttings.
    place: Place,
    centre: Place,
    outline: Outline,
    with: Plane,
    without: Plane,
    /// U and V under each probe, with it and without.
    colours: [[[f32; 2]; PROBES]; 2],
}

impl Example {
    fn readings(&self, outline: &Outline) -> [Readings; 2] {
        [&self.with, &self.without].map(|plane| outline.read(plane, self.centre))
    }
}

#[derive(Default)]
pub struct Learner {
    examples: Vec<Example>,
}

impl Learner {
    pub fn watch(&mut self, view: View<'_>) {
        let found = regions(&view.now.change, LEAST_CONTRAST);
        if self.examples.len() >= MOST_EXAMPLES || found.len() > 8 {
            return;
        }
        for region in found.iter().filter(|region| region.cells >= 3) {
            let area = region.area.times(BLOCK).grown(BLOCK, &view.now.image.luma);
            if area.width().max(area.height()) <= SIDES.end() + 4 * BLOCK {
                self.examples.extend(
                    [view.previous, view.early].iter().find_map(|before| {
                        example(view.now.at, &view.now.image, &before.image, area)
                    }),
                );
            }
        }
    }

    /// The looks that most examples share, likeliest first, each with the times of its examples.
    pub fn looks(&self) -> Vec<(Sprite, Vec<Duration>)> {
        let mut left: Vec<&Example> = self.examples.iter().collect();
        let mut looks = Vec::new();
        while looks.len() < 2 {
            let alike = |seed: &Example| -> Vec<&Example> {
                let slack = 0.6 + 0.03 * seed.outline.diameter();
                let gap = |other: &Example| {
                    median(
                        (0..RAYS)
                            .map(|ray| (seed.outline.radii[ray] - other.outline.radii[ray]).abs()),
                    )
                };
                left.iter()
                    .copied()
                    .filter(|other| gap(other).is_some_and(|gap| gap <= slack))
                    .collect()
            };
            // An indicator that grows in or shrinks out shows at many sizes, and rests at the largest.
            let merit =
                |group: &Vec<&Example>| (sites(group) as f32 * group[0].outline.diameter()) as u32;
            let groups = left
                .iter()
                .map(|seed| alike(seed))
                .filter(|group| sites(group) >= LEAST_SITES);
            let Some(group) = groups.max_by_key(merit) else {
                break;
            };

            left.retain(|example| !group.iter().any(|member| std::ptr::eq(*member, *example)));
            looks.extend(consensus(&group));
        }
        looks
    }
}

/// How many separate touches the examples, which are in time order, could come from.
fn sites(examples: &[&Example]) -> usize {
    let mut kept: Vec<&Example> = Vec::new();
    for example in examples {
        let later = kept
            .last()
            .is_none_or(|last| example.at > last.at + Duration::from_millis(400));
        if later
            && kept
                .iter()
                .all(|other| distance(other.place, example.place) > 4.0)
        {
            kept.push(example);
        }
    }
    kept.len()
}

/// The look of a group, refitted without the examples that it does not explain or that are fading.
fn consensus(group: &[&Example]) -> Option<(Sprite, Vec<Duration>)> {
    let mut sprite = fitted(group);
    let mut members = group.to_vec();
    for least in [0.3, AGREES, AGREES] {
        members = group.to_vec();
        members.retain(|example| {
            let [with, without] = example.readings(&sprite.outline);
            let fit = sprite.fit(&with, Some(&without));
            fit.agreement >= least && fit.opacity > 0.8
        });
        sprite = fitted(&members);
    }
    (sites(&members) >= LEAST_SITES)
        .then(|| (sprite, members.iter().map(|example| example.at).collect()))
}

/// Least squares on `with − without = light − alpha × without`, for each probe over all rays.
fn fitted(examples: &[&Example]) -> Sprite {
    let radius = |ray: usize| {
        median(examples.iter().map(|example| example.outline.radii[ray])).unwrap_or(1.0)
    };
    let outline = Outline::new(std::array::from_fn(radius));
    let readings: Vec<[Readings; 2]> = examples
        .iter()
        .map(|example| example.readings(&outline))
        .collect();
    let rays = readings
        .iter()
        .flat_map(|[with, without]| with.iter().zip(without).filter_map(|(a, b)| a.zip(*b)));
    let rays: Vec<_> = rays.collect();
    let mut paint = [Paint::default(); PROBES];
    for (probe, cover) in [1.0, 1.0, 1.0, 1.0, 0.9, 0.5, 0.1, 0.0]
        .into_iter()
        .enumerate()
    {
        let mean = |of: &dyn Fn(f32, f32) -> f32| {
            let values = rays
                .iter()
                .map(|(with, without)| of(without[probe], with[probe] - without[probe]));
            values.sum::<f32>() / rays.len().max(1) as f32
        };
        let (under, change) = (mean(&|under, _| under), mean(&|_, change| change));
        let (spread, slope) = (
            mean(&|u, _| (u - under).powi(2)),
            mean(&|u, c| (u - under) * (c - change)),
        );
        // Over one background the alpha cannot be told, so a guess stands in: half, where it shows.
        const GUESS_WEIGHT: f32 = 60.0;
        let guess = 0.5 * cover * (change.abs() / f32::from(LEAST_CONTRAST)).min(1.0);
        let least = change.abs() / if change < 0.0 { under } else { 255.0 - under }.max(1.0);
        let alpha = ((GUESS_WEIGHT * guess - slope) / (GUESS_WEIGHT + spread))
            .max(least)
            .min(1.0);
        paint[probe] = Paint {
            alpha,
            light: change + alpha * under,
        };
    }
    let mut sprite = Sprite {
        look: Look::Learnt,
        outline,
        paint,
        colour: [0.0; 2],
    };
    let probe = sprite.colour_probe();
    sprite.colour = [0, 1].map(|plane| {
        let own = |example: &&Example| {
            example.colours[0][probe][plane]
                - (1.0 - paint[probe].alpha) * example.colours[1][probe][plane]
        };
        median(examples.iter().map(own)).unwrap_or_default()
    });
    sprite
}

fn cutting(plane: &Plane, area: Area) -> Plane {
    let rows = (area.top..area.bottom).flat_map(|y| &plane.row(y)[area.left..area.right]);
    Plane {
        width: area.width(),
        height: area.height(),
        data: rows.copied().collect(),
    }
}

/// The compact thing by which `now` differs from `before` within `area`, if it is in `now`.
fn example(at: Duration, now: &Yuv, before: &Yuv, area: Area) -> Option<Example> {
    let (with, without) = (cutting(&now.luma, area), cutting(&before.luma, area));
    let data: Vec<u8> = with
        .data
        .iter()
        .zip(&without.data)
        .map(|(a, b)| a.abs_diff(*b))
        .collect();
    let contrast = median(
        data.iter()
            .filter(|&&d| d >= LEAST_CONTRAST)
            .map(|&d| f32::from(d)),
    )?;
    let difference = Plane { data, ..with };
    let shape = regions(&difference, (contrast / 2.0) as u8)
        .into_iter()
        .max_by_key(|region| region.cells)?
        .area;
    let (long, short) = (
        shape.width().max(shape.height()),
        shape.width().min(shape.height()),
    );
    if !SIDES.contains(&long)
        || 3 * short < 2 * long
        || shape.grown(3, &difference).size() != (shape.width() + 6) * (shape.height() + 6)
    {
        return None;
    }
    let centre = [
        (shape.left + shape.right) as f32 / 2.0,
        (shape.top + shape.bottom) as f32 / 2.0,
    ];
    let mut radii = [0.0; RAYS];
    for (ray, radius) in radii.iter_mut().enumerate() {
        let [cosine, sine] = along(ray as f32, 1.0);
        let covered = |r: &f32| {
            difference
                .sample(centre[0] + r * cosine, centre[1] + r * sine)
                .is_some_and(|d| d >= contrast / 2.0)
        };
        *radius = (8..3 * long)
            .rev()
            .map(|quarters| quarters as f32 / 4.0)
            .find(covered)?;
    }
    let (place, outline) = (
        [centre[0] + area.left as f32, centre[1] + area.top as f32],
        Outline::new(radii),
    );
    let colours = [now, before]
        .map(|image| std::array::from_fn(|probe| outline.read_colour(&image.chroma, place, probe)));
    let example = Example {
        at,
        place,
        centre,
        outline,
        with: cutting(&now.luma, area),
        without,
        colours,
    };
    // The frame that holds the thing has the stronger edge along its outline.
    let [with, without] = example.readings(&example.outline).map(|rays| {
        median(rays.iter().flatten().map(|ray| (ray[4] - ray[7]).abs())).unwrap_or_default()
    });
    (with > 2.0 * without + 3.0).then_some(example)
}
