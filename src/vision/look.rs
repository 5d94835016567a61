//! What an element looks like, whatever its size and colours.

use multiversion::multiversion;

use super::dp::{Rect, disparity};
use super::{Scene, ops};
use crate::picture::{Area, Plane};

/// The grids on which compact and long elements are compared.
const SQUARE: [usize; 2] = [20, 20];
const STRIP: [usize; 2] = [64, 12];
/// Pairs that are longer than this, in heights, are compared as strips.
const LONG: f32 = 2.2;
/// Shapes whose proportions differ by more than this factor are not alike at all.
const MOST_STRETCH: f32 = 1.6;
/// Outlines are summed over cells of this many pixels, so that they may shift and thicken a little.
const CELL: usize = 4;

/// An element's shading and the directions of its outlines.
#[derive(Debug, Clone)]
pub struct Look {
    aspect: f32,
    square: Option<Print>,
    strip: Option<Print>,
}

/// Two vectors of mean 0 and length 1.
#[derive(Debug, Clone)]
struct Print {
    shades: Vec<f32>,
    outlines: Vec<f32>,
}

impl Look {
    pub fn of(luma: &Plane, area: Area) -> Self {
        let aspect = area.width() as f32 / area.height() as f32;
        let reach = MOST_STRETCH.sqrt();
        let margin = (area.width().min(area.height()) / 12).clamp(1, 3);
        let print = |size| Print::of(&ops::resized_plane(luma, area.grown(margin, luma), size));
        Self {
            aspect,
            square: (aspect < LONG * reach).then(|| print(SQUARE)),
            strip: (aspect > LONG / reach).then(|| print(STRIP)),
        }
    }

    /// 1 for the same shape, also as a negative; under about 0.5 for unrelated ones.
    pub fn likeness(&self, other: &Self) -> f32 {
        let stretch = disparity(self.aspect, other.aspect);
        let prints = match self.aspect * other.aspect > LONG * LONG {
            true => (&self.strip, &other.strip),
            false => (&self.square, &other.square),
        };
        match prints {
            (Some(a), Some(b)) if stretch < MOST_STRETCH => {
                let alike = (dot(&a.shades, &b.shades).abs() + dot(&a.outlines, &b.outlines)) / 2.0;
                alike - 0.4 * (stretch - 1.15).max(0.0)
            }
            _ => 0.0,
        }
    }
}

impl Print {
    fn of(plane: &Plane) -> Self {
        let (width, height) = (plane.width, plane.height);
        let mut shades: Vec<f32> = plane.data.iter().map(|&level| level.into()).collect();
        let (columns, rows) = (width / CELL, height / CELL);
        let mut outlines = vec![0.0; 4 * columns * rows];
        for y in 1..height - 1 {
            for x in 1..width - 1 {
                let at = y * width + x;
                let (across, down) = (
                    shades[at + 1] - shades[at - 1],
                    shades[at + width] - shades[at - width],
                );
                let (straight, slanted) = (
                    across.abs() - down.abs(),
                    1.4 * across.abs().min(down.abs()),
                );
                let cell = y / CELL * columns + x / CELL;
                outlines[usize::from(straight < 0.0) * columns * rows + cell] += straight.abs();
                outlines[(2 + usize::from(across * down < 0.0)) * columns * rows + cell] += slanted;
            }
        }
        outlines.iter_mut().for_each(|sum| *sum = sum.sqrt());
        if width > height {
            // Every line of text is dense along its middle; only what varies along it tells lines apart.
            shades
                .chunks_mut(width)
                .chain(outlines.chunks_mut(columns))
                .for_each(centre);
        }
        normalise(&mut shades);
        normalise(&mut outlines);
        Self { shades, outlines }
    }
}

/// The correlation of two lines of text where they agree least, over about a letter's width.
/// One changed digit brings it down, however long the lines are.
pub fn weakest_link(lines: [(&Plane, Area); 2]) -> f32 {
    const HEIGHT: usize = 14;
    const LETTER: usize = 9;
    const DRIFT: usize = 2;
    /// A window with less than this share of the line's mean energy is a space.
    const BLANK: f32 = 0.25;
    let width = (HEIGHT * lines[0].1.width() / lines[0].1.height()).max(LETTER);
    let [a, b] = lines.map(|(luma, area)| {
        let line =
            ops::resized_plane(luma, area, [width, HEIGHT]).turned(crate::geometry::Rotation::R90);
        let mut columns: Vec<f32> = line.data.into_iter().map(f32::from).collect();
        normalise(&mut columns);
        columns
    });
    let sign = dot(&a, &b).signum();
    let window = |line: &[f32], x: usize| {
        let mut window = line[x * HEIGHT..][..LETTER * HEIGHT].to_vec();
        centre(&mut window);
        window
    };
    let floor = BLANK * LETTER as f32 / width as f32;
    let last = width - LETTER;
    let agreement = |x: usize| {
        let ours = window(&a, x);
        let against = |shifted| {
            let theirs = window(&b, shifted);
            (2.0 * sign * dot(&ours, &theirs) + floor)
                / (dot(&ours, &ours) + dot(&theirs, &theirs) + floor)
        };
        (x.saturating_sub(DRIFT)..=last.min(x + DRIFT))
            .map(against)
            .fold(0.0, f32::max)
    };
    (0..last)
        .step_by(3)
        .chain([last])
        .map(agreement)
        .fold(1.0, f32::min)
}

fn centre(values: &mut [f32]) {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
}

fn normalise(values: &mut [f32]) {
    centre(values);
    let length = dot(values, values).sqrt().max(1e-3);
    values.iter_mut().for_each(|value| *value /= length);
}

#[multiversion(targets("x86_64+avx2"))]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// The spread between a colour's channels from which it has a hue.
pub(crate) const VIVID: f32 = 70.0;

impl Scene {
    /// The mean colour of the most colourful quarter of `rect`, as a point on the colour wheel.
    pub(crate) fn tint(&self, rect: Rect) -> [f32; 2] {
        let (picture, area) = (self.picture(), Area::from(rect));
        let area = area.shared_with(Area::of_picture(picture)).unwrap_or(area);
        let places = (area.top..area.bottom)
            .flat_map(|y| (area.left..area.right).map(move |x| (x as u32, y as u32)));
        let mut tints: Vec<[f32; 2]> = places
            .filter_map(|(x, y)| picture.get_pixel_checked(x, y))
            .map(|pixel| {
                let [red, green, blue] = pixel.0.map(f32::from);
                [red - (green + blue) / 2.0, (green - blue) * 0.866]
            })
            .collect();
        tints.sort_by(|a, b| b[0].hypot(b[1]).total_cmp(&a[0].hypot(a[1])));
        tints.truncate(tints.len().div_ceil(4));
        [0, 1].map(|axis| {
            tints.iter().map(|tint| tint[axis]).sum::<f32>() / tints.len().max(1) as f32
        })
    }
}
