//! A view that is nearly right → one that lies on the screen's edges to a fraction of a pixel.

use super::plane::{Line, SQUARE, least_squares};
use super::view::{BEND, Lens};
use super::{View, Xy};
use crate::picture::Picture;
use crate::stats::quantile;

/// Added to brightness before taking ratios, so that noise in the black makes no edges.
pub const NOISE_FLOOR: f64 = 12.0;
/// The least log ratio across a screen's edge. Lower finds dark themes, and also scratches.
pub const LEAST_STEP: f64 = 0.25;
/// The brightest that the border round a screen is, glare included.
pub const BORDER: f64 = 130.0;

const PROBES: usize = 32;
/// This share of a side at each end is not probed, because corners are rounded.
const CORNER: f64 = 0.1;
/// Edge points this many pixels off a fit count half.
const STRAY: f64 = 0.5;

/// The brightest channel at a place between pixels.
pub fn level(frame: &Picture, at: Xy) -> Option<f64> {
    let (x, y) = (at.x - 0.5, at.y - 0.5);
    let (column, row) = (x as u32, y as u32);
    if !(x >= 0.0 && y >= 0.0) || column >= frame.width() - 1 || row >= frame.height() - 1 {
        return None;
    }
    let peak = |x: u32, y: u32| f64::from(frame[(x, y)].0.into_iter().fold(0, u8::max));
    let along = |y: u32| peak(column, y) + (peak(column + 1, y) - peak(column, y)) * x.fract();
    Some(along(row) + (along(row + 1) - along(row)) * y.fract())
}

/// One place on the outline of a view.
pub struct Probe {
    pub place: Xy,
    pub at: Xy,
    pub inward: Xy,
}

/// Evenly spread places along one side of the screen, of which the top is the first.
pub fn probes(view: &View, side: usize, count: usize) -> impl Iterator<Item = Probe> {
    let (view, from, to) = (*view, SQUARE[side], SQUARE[(side + 1) % 4]);
    (0..count).map(move |index| {
        let share = CORNER + (1.0 - 2.0 * CORNER) * index as f64 / (count - 1) as f64;
        let [place, next] = [share, share + 0.01].map(|share| from.towards(to, share));
        let at = view.pixel(place);
        let inward = (view.pixel(next) - at).unit().normal();
        Probe { place, at, inward }
    })
}

impl Probe {
    /// How far inwards, within `reach` pixels, the dark border gives way to the lit screen.
    fn edge(&self, frame: &Picture, reach: f64) -> Option<f64> {
        // In half pixels.
        let blur = 3.max(frame.width().max(frame.height()) as usize / 400);
        let half = (2.0 * reach) as usize + 2 * blur;
        let offset = |index: f64| (index - half as f64) / 2.0;
        let across = |index: usize| {
            let at = self.at + self.inward * offset(index as f64);
            let taps =
                [-1.5, 0.0, 1.5].map(|aside| level(frame, at + self.inward.normal() * aside));
            Some(taps.into_iter().sum::<Option<f64>>()? / 3.0)
        };
        let profile: Vec<f64> = (0..=2 * half).map(across).collect::<Option<_>>()?;
        let step = |index: usize| {
            let (outside, inside) = (profile[index - blur], profile[index + blur]);
            let ratio = ((inside + NOISE_FLOOR) / (outside + NOISE_FLOOR)).ln();
            if outside > BORDER { 0.0 } else { ratio }
        };
        let within = 2 * blur..=2 * (half - blur);
        let best = within.max_by(|&a, &b| step(a).total_cmp(&step(b)))?;
        if step(best) < LEAST_STEP {
            return None;
        }
        let near = &profile[best - blur..=best + 2 * blur];
        let middle = (near[0] + near.iter().copied().fold(0.0, f64::max)) / 2.0;
        let past = near.iter().position(|&value| value > middle)?;
        let share = (near[past] - middle) / (near[past] - near[past - 1]);
        Some(offset((best - blur + past) as f64 - share))
    }
}

fn weight(miss: f64, scale: f64) -> f64 {
    1.0 / (1.0 + (miss / scale).powi(2))
}

/// `view` with each side and the lens fitted to the edges within `reach` pixels.
pub fn snap(frame: &Picture, view: &View, reach: f64) -> View {
    let points: [Vec<Xy>; 4] = std::array::from_fn(|side| {
        let edge = |it: Probe| Some(it.at + it.inward * it.edge(frame, reach)?);
        probes(view, side, PROBES).filter_map(edge).collect()
    });
    let corners = view.corners();
    let fit = |bend: f64| {
        let (lens, mut misfit) = (Lens { bend, ..view.lens }, 0.0);
        let lines: [Line; 4] = std::array::from_fn(|side| {
            let ends = [side, (side + 1) % 4].map(|corner| lens.straighten(corners[corner]));
            let mut line = Line::between(ends[0], ends[1]);
            if points[side].len() < PROBES / 4 {
                return line;
            }
            let ideal: Vec<Xy> = points[side].iter().map(|&it| lens.straighten(it)).collect();
            let usual = quantile(ideal.iter().map(|&it| line.offset(it)), 0.5);
            line.through = line.through + line.along.normal() * usual.unwrap_or_default();
            for scale in [4.0, 2.0, 1.0, 1.0].map(|times| times * STRAY) {
                let weighed = ideal.iter().map(|&it| (it, weight(line.offset(it), scale)));
                line = line.refitted(weighed).unwrap_or(line);
            }
            let strays = ideal.iter().map(|&it| 1.0 - weight(line.offset(it), STRAY));
            misfit += strays.sum::<f64>();
            line
        });
        let corner = |side: usize| lines[side].at(lines[side].crossing(&lines[(side + 3) % 4]));
        let corners = [0, 1, 2, 3].map(|side| lens.bow(corner(side)));
        // Where the edges say little about the lens, it is taken to be a good one.
        Some((
            misfit + 40.0 * bend * bend,
            View::new(lens.size, corners, bend)?,
        ))
    };
    let best_near = |middle: f64, step: f64| {
        let bends = (-7..=7).map(|index| middle + step * f64::from(index));
        let fits = bends.filter(|bend| BEND.contains(bend)).filter_map(fit);
        (fits.min_by(|a, b| a.0.total_cmp(&b.0))).map_or(*view, |(_, view)| view)
    };
    best_near(best_near(view.bend(), 0.02).bend(), 0.002)
}

/// What has become of a view in a later frame.
pub struct Followed {
    pub view: View,
    /// The sides along which the picture is lit and has no edge, so that the screen is elsewhere.
    pub sides_off: usize,
}

/// Moves `view` as a whole onto the edges within `reach` pixels. Sides that are dark or covered
/// go with the others.
pub fn follow(frame: &Picture, view: &View, reach: f64) -> Followed {
    let (middle, size) = (Xy::mean(view.corners()), view.span().length() / 2.0);
    // Two shifts, a turn, a zoom and two shears.
    let motions = |at: Xy| {
        let Xy { x, y } = (at - middle) / size;
        [[1.0, 0.0], [0.0, 1.0], [-y, x], [x, y], [x, -y], [y, x]].map(Xy::from)
    };
    let (mut rows, mut sides_off) = (Vec::new(), 0);
    for side in 0..4 {
        let mut off = 0;
        for probe in probes(view, side, PROBES) {
            match probe.edge(frame, reach) {
                Some(edge) => rows.push((motions(probe.at).map(|it| it.dot(probe.inward)), edge)),
                None => {
                    let inside = level(frame, probe.at + probe.inward * 2.0 * reach);
                    off += usize::from(inside.is_some_and(|it| it > BORDER / 2.0));
                }
            }
        }
        sides_off += usize::from(2 * off > PROBES);
    }
    let mut amounts = [0.0; 6];
    for scale in [reach, reach / 2.0, 2.0 * STRAY, STRAY] {
        let seen = rows.iter().map(|(terms, edge)| {
            let moved: f64 = terms.iter().zip(amounts).map(|(a, b)| a * b).sum();
            let weight = weight(edge - moved, scale).sqrt();
            (terms.map(|term| term * weight), edge * weight)
        });
        let stiffness = [0.7, 0.7, 0.4, 0.8, 0.8, 0.8];
        let at_rest = (0..6).map(|i| {
            let term = |j| if i == j { stiffness[i] } else { 0.0 };
            (std::array::from_fn(term), 0.0)
        });
        amounts = least_squares(seen.chain(at_rest)).unwrap_or(amounts);
    }
    let corners = view.corners().map(|corner| {
        let steps = motions(corner).into_iter().zip(amounts);
        steps.fold(corner, |at, (motion, amount)| at + motion * amount)
    });
    let moved = View::new(view.lens.size, corners, view.bend());
    Followed {
        view: moved.filter(|_| rows.len() >= PROBES / 2).unwrap_or(*view),
        sides_off,
    }
}
