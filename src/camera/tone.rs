//! A camera's picture of a screen → the colours that the screen was showing, as near as can be told.

use super::edges::{self, level};
use super::plane::least_squares;
use super::{View, Xy, xy};
use crate::picture::{Area, Picture, Plane};
use crate::stats::quantile;
use crate::vision::ops;

/// Cells along each side of the grids of black and white.
const CELLS: usize = 16;
/// What white becomes. The rest is room for whites that were not on the screen when it was measured.
const WHITE: f64 = 248.0;
/// The least that is taken for white, so that a dark screen's noise is not blown up.
const DIMMEST_WHITE: f64 = 130.0;
/// The most that is taken for glare. A brighter border is a hand or a pale case.
const MOST_GLARE: f64 = 70.0;
/// Places round the screen that are darker than this say nothing about the exposure.
const DARKEST_REFERENCE: f64 = 24.0;

/// What black and white look like all over a screen.
pub struct Tone {
    black: Plane,
    white: Plane,
    /// What undoes the colour of the light.
    balance: [f32; 3],
    /// Places round the screen, and how bright they were.
    surroundings: Vec<(Xy, f64)>,
}

impl Tone {
    /// `screen` is `frame` rectified by `view`.
    pub fn measure(frame: &Picture, view: &View, screen: &Picture) -> Self {
        let places = (0..CELLS * CELLS).map(|cell| {
            xy((cell % CELLS) as f64 + 0.5, (cell / CELLS) as f64 + 0.5) / CELLS as f64
        });
        let places: Vec<Xy> = places.collect();
        let brightest: Vec<[f64; 3]> = places.iter().map(|&at| brightest(screen, at)).collect();
        let peaks: Vec<f64> = brightest
            .iter()
            .map(|it| it[0].max(it[1]).max(it[2]))
            .collect();
        let top = quantile(peaks.iter().copied(), 0.97).unwrap_or_default();
        let whites = || {
            brightest
                .iter()
                .zip(&peaks)
                .filter(|(_, peak)| **peak >= 0.9 * top)
        };
        let cast =
            [0, 1, 2].map(|i| quantile(whites().map(|(it, peak)| it[i] / peak.max(1.0)), 0.5));
        let cast = cast.map(Option::unwrap_or_default);
        // Anything more colourful than a lamp's tint is what the screen shows.
        let is_white = top >= DIMMEST_WHITE && cast.iter().all(|share| *share > 0.72);
        let shade = is_white.then(|| shade(&places, &peaks, top)).flatten();
        let spread = |value: &dyn Fn(Xy) -> f64| {
            let grid = Plane {
                width: CELLS,
                height: CELLS,
                data: places.iter().map(|&at| value(at) as u8).collect(),
            };
            let size = [screen.width(), screen.height()].map(|side| side as usize);
            ops::resized_plane(&grid, Area::of(&grid), size)
        };
        let border = border(frame, view);
        let aspect = f64::from(screen.width()) / f64::from(screen.height());
        let glare = |at: Xy| {
            let nearness = |to: Xy| xy((to.x - at.x) * aspect, to.y - at.y).length().powi(-3);
            let sum: f64 = border.iter().map(|(to, level)| nearness(*to) * level).sum();
            sum / border
                .iter()
                .map(|(to, _)| nearness(*to))
                .sum::<f64>()
                .max(1e-9)
        };
        let white = |at: Xy| shade.map_or(top, |it| bowl(it, at).clamp(0.65 * top, 1.1 * top));
        let size = xy(frame.width().into(), frame.height().into());
        let around = places.iter().map(|at| xy(at.x * size.x, at.y * size.y));
        let around = around.filter(|&pixel| {
            let place = view.place(pixel);
            (place.x - 0.5).abs().max((place.y - 0.5).abs()) > 0.6
        });
        let around = around.filter_map(|pixel| Some((pixel, patch(frame, pixel)?)));
        Self {
            black: spread(&glare),
            white: spread(&|at| white(at).max(DIMMEST_WHITE)),
            balance: cast.map(|share| if is_white { 1.0 / share as f32 } else { 1.0 }),
            surroundings: around
                .filter(|(_, it)| (DARKEST_REFERENCE..245.0).contains(it))
                .collect(),
        }
    }

    /// Evens `screen` out, which comes from `frame`. Returns the share of it that is too bright
    /// for this tone.
    pub fn apply(&self, frame: &Picture, screen: &mut Picture) -> f64 {
        let ratios = self.surroundings.iter();
        let ratios = ratios.filter_map(|&(at, was)| Some(was / patch(frame, at)?.max(1.0)));
        let exposure = quantile(ratios, 0.5).filter(|_| self.surroundings.len() >= CELLS);
        let gains = self
            .balance
            .map(|it| it * exposure.unwrap_or(1.0).clamp(0.4, 2.5) as f32);
        let limits = self.black.data.iter().zip(&self.white.data);
        let mut over = 0;
        for (pixel, (&black, &white)) in screen.as_chunks_mut::<3>().0.iter_mut().zip(limits) {
            let stretch = WHITE as f32 / (f32::from(white) - f32::from(black));
            let even =
                [0, 1, 2].map(|i| (f32::from(pixel[i]) * gains[i] - f32::from(black)) * stretch);
            over += usize::from(even[1] > 1.1 * WHITE as f32);
            *pixel = even.map(|value| value as u8);
        }
        over as f64 / self.black.data.len() as f64
    }
}

fn patch(frame: &Picture, at: Xy) -> Option<f64> {
    let taps = (0..9).map(|i| {
        level(
            frame,
            at + xy(f64::from(i % 3 - 1), f64::from(i / 3 - 1)) * 2.0,
        )
    });
    Some(taps.sum::<Option<f64>>()? / 9.0)
}

/// A bright colour of the cell round `at`, though not its one brightest pixel.
fn brightest(screen: &Picture, at: Xy) -> [f64; 3] {
    let mut pixels: Vec<[u8; 3]> = (0..144)
        .map(|i| {
            let at =
                at + xy(f64::from(i % 12) - 5.5, f64::from(i / 12) - 5.5) / (12 * CELLS) as f64;
            let [x, y] = [
                at.x * f64::from(screen.width()),
                at.y * f64::from(screen.height()),
            ];
            screen[(x as u32, y as u32)].0
        })
        .collect();
    let sum = |pixel: &[u8; 3]| pixel.iter().map(|&it| u16::from(it)).sum::<u16>();
    pixels.select_nth_unstable_by_key(130, sum).1.map(f64::from)
}

fn terms(Xy { x, y }: Xy) -> [f64; 6] {
    [1.0, x, y, x * x, x * y, y * y]
}

fn bowl(weights: [f64; 6], at: Xy) -> f64 {
    terms(at).iter().zip(weights).map(|(a, b)| a * b).sum()
}

/// How white falls off with the lens and the angle of view, where most of the screen is white.
fn shade(places: &[Xy], peaks: &[f64], top: f64) -> Option<[f64; 6]> {
    let fit = |is_white: &dyn Fn(Xy, f64) -> bool| {
        let cells = places
            .iter()
            .zip(peaks)
            .filter(|(at, peak)| is_white(**at, **peak));
        let rows: Vec<_> = cells.map(|(at, peak)| (terms(*at), *peak)).collect();
        (2 * rows.len() > places.len()).then(|| least_squares(rows))?
    };
    let rough = fit(&|_, peak| peak > 0.7 * top)?;
    fit(&|at, peak| peak > 0.97 * bowl(rough, at))
}

/// Places round the screen, and how bright its black border is there: that is glare on the glass.
fn border(frame: &Picture, view: &View) -> Vec<(Xy, f64)> {
    let width = view.span().x.min(view.span().y) / 200.0;
    let mut border = Vec::new();
    for side in 0..4 {
        let darkest = |probe: edges::Probe| {
            let outwards = (2..7).map(|step| probe.at - probe.inward * (width * f64::from(step)));
            let least = outwards
                .filter_map(|at| level(frame, at))
                .reduce(f64::min)?;
            Some((probe.place, least.min(MOST_GLARE)))
        };
        let along: Vec<_> = edges::probes(view, side, 12).filter_map(darkest).collect();
        border.extend(along.windows(3).map(|three| {
            (
                three[1].0,
                quantile(three.iter().map(|it| it.1), 0.5).unwrap_or_default(),
            )
        }));
    }
    border
}
