//! Finds an indicator by fitting its artwork, with no network.

use super::finder::{Finder, Look, Mark, Place};
use super::sprite::{Fit, Sprite};
use super::votes::{Ballot, changed_edges};
use super::window::View;
use crate::picture::Area;
use crate::vision::ModelError;

/// Android's dot is tried at this many sizes, each this much larger than the last, from this one.
const SIZES: i32 = 14;
const SIZE_STEP: f32 = 1.09;
const SMALLEST: f32 = 8.5;
/// While the size is unknown, only shots in which less than this share changes are searched.
const CALM: f32 = 0.2;
/// Agreement with another frame as the background, from barely a sighting to a certain one.
const OVER_FRAME: [f32; 2] = [0.45, 0.85];
/// From this agreement on, a fit's opacity is believed even against the network's.
const EXACT: f32 = 0.93;
/// Agreement over an even background that is a sighting. Any grey disc achieves it, so it scores
/// only enough to carry on a touch that was seen landing.
const OVER_EVEN: f32 = 0.6;
const CARRY_ON_SCORE: f32 = 0.55;

pub struct TemplateFinder {
    sprites: Vec<Sprite>,
    ballots: Vec<Ballot>,
}

impl TemplateFinder {
    /// Looks for Android's dot in all its looks and sizes, where that is safe: on a calm screen.
    pub fn any_android() -> Self {
        let sprites: Vec<_> = (0..SIZES)
            .flat_map(|step| Sprite::android(SMALLEST * SIZE_STEP.powi(step)))
            .collect();
        let ballots = sprites
            .iter()
            .skip(3)
            .step_by(9)
            .map(|sprite| Ballot::new(&sprite.outline))
            .collect();
        Self { sprites, ballots }
    }

    /// Looks for any of `sprites`, which share one outline.
    pub fn only(sprites: Vec<Sprite>) -> Self {
        Self {
            ballots: sprites
                .iter()
                .take(1)
                .map(|sprite| Ballot::new(&sprite.outline))
                .collect(),
            sprites,
        }
    }

    /// The way from a sprite's centre to the touched point.
    fn tip(&self) -> Place {
        self.sprites
            .first()
            .map_or([0.0; 2], |sprite| sprite.outline.tip())
    }

    /// The mark of the sprite that fits best near `place`.
    fn best_at(&self, view: View<'_>, place: Place) -> Option<Mark> {
        let trial = |index: usize, place| (Trial::new(&self.sprites[index], view, place), index);
        let better = |a: &(Trial, usize), b: &(Trial, usize)| a.0.merit().total_cmp(&b.0.merit());
        let sizes = |place| {
            (0..self.sprites.len())
                .map(|index| trial(index, place))
                .max_by(better)
        };
        let mut best = sizes(place)?;
        for step in [1.4, 0.7, 0.35] {
            let ([x, y], index) = (best.0.place, best.1);
            let ways = [
                [1.0, 0.0],
                [-1.0, 0.0],
                [0.0, 1.0],
                [0.0, -1.0],
                [0.7, 0.7],
                [0.7, -0.7],
                [-0.7, 0.7],
                [-0.7, -0.7],
            ];
            let around = ways.iter().take(if step > 1.0 { 8 } else { 4 });
            best = around
                .map(|[dx, dy]| trial(index, [x + step * dx, y + step * dy]))
                .chain([best])
                .max_by(better)?;
            if best.0.merit() < 0.1 {
                return None;
            }
        }
        let (trial, index) = if self.sprites.len() > 1 {
            sizes(best.0.place)?
        } else {
            best
        };
        let sprite = &self.sprites[index];
        trial
            .mark(sprite)
            .filter(|mark| sprite.has_its_colour(view, trial.place, mark.opacity))
    }
}

impl Finder for TemplateFinder {
    fn reach(&self) -> f32 {
        self.sprites
            .get(self.sprites.len() / 2)
            .map_or(0.0, |sprite| sprite.outline.diameter() / 2.0)
    }

    fn propose(&mut self, view: View<'_>, area: Area) -> Result<Vec<(f32, Place)>, ModelError> {
        if self.ballots.is_empty() || (self.ballots.len() > 1 && view.now.changed() > CALM) {
            return Ok(Vec::new());
        }
        let (edges, [dx, dy]) = (
            changed_edges(&view.now.image.luma, &view.previous.image.luma, area),
            self.tip(),
        );
        let elected = self
            .ballots
            .iter()
            .flat_map(|ballot| ballot.count(&edges, area));
        let coloured =
            elected.filter(|(_, place)| self.sprites[0].has_its_colour(view, *place, 1.0));
        Ok(coloured
            .map(|(rank, [x, y])| (rank, [x + dx, y + dy]))
            .collect())
    }

    fn judge(&mut self, view: View<'_>, places: &[Place]) -> Result<Vec<Mark>, ModelError> {
        let [dx, dy] = self.tip();
        Ok(places
            .iter()
            .filter_map(|[x, y]| self.best_at(view, [x - dx, y - dy]))
            .collect())
    }
}

/// The opacity of Android's dot at a mark that another finder made, if its artwork fits there.
pub fn fitted_opacity(view: View<'_>, mark: &Mark) -> Option<f32> {
    let sprites = Sprite::android(mark.diameter);
    let [picture, early, late] = [view.now, view.early, view.late]
        .map(|shot| sprites[0].outline.read(&shot.image.luma, mark.place));
    let best = |fits: &[Fit; 2]| fits[0].agreement.max(fits[1].agreement);
    let fits = (sprites.iter().filter(|sprite| sprite.look == mark.look))
        .map(|sprite| [&early, &late].map(|background| sprite.fit(&picture, Some(background))))
        .max_by(|a, b| best(a).total_cmp(&best(b)))?;
    // A frame that still shows some of the dot makes this one seem fainter than it is.
    let opacity = fits
        .iter()
        .filter(|fit| fit.agreement >= OVER_FRAME[1])
        .map(|fit| fit.opacity)
        .reduce(f32::max)?;
    ((opacity - mark.opacity).abs() < 0.25 || best(&fits) > EXACT).then_some(opacity)
}

/// One sprite at one place, fitted over each background that may lie under it.
#[derive(Clone, Copy)]
struct Trial {
    place: Place,
    over_even: Fit,
    over_frames: [Fit; 3],
}

impl Trial {
    fn new(sprite: &Sprite, view: View<'_>, place: Place) -> Self {
        // A learnt look's strength is known only for the backgrounds that it was learnt on.
        let strongest = if sprite.look == Look::Learnt {
            1.4
        } else {
            1.18
        };
        let picture = sprite.outline.read(&view.now.image.luma, place);
        let fit = |background| {
            Some(sprite.fit(&picture, background))
                .filter(|fit| (0.15..strongest).contains(&fit.opacity))
        };
        let frames = [view.early, view.previous, view.late]
            .map(|shot| sprite.outline.read(&shot.image.luma, place));
        Self {
            place,
            over_even: fit(None).unwrap_or_default(),
            over_frames: frames
                .each_ref()
                .map(|frame| fit(Some(frame)).unwrap_or_default()),
        }
    }

    fn best_over_frame(&self) -> f32 {
        self.over_frames
            .iter()
            .map(|fit| fit.agreement)
            .fold(0.0, f32::max)
    }

    fn merit(&self) -> f32 {
        self.best_over_frame().max(0.9 * self.over_even.agreement)
    }

    fn mark(&self, sprite: &Sprite) -> Option<Mark> {
        let seen =
            0.5 + 0.5 * (self.best_over_frame() - OVER_FRAME[0]) / (OVER_FRAME[1] - OVER_FRAME[0]);
        let score = (seen >= 0.5 || self.over_even.agreement >= OVER_EVEN)
            .then_some(seen.clamp(CARRY_ON_SCORE, 1.0))?;
        // A frame that still shows some of the dot makes this one seem fainter than it is.
        let fits = self
            .over_frames
            .iter()
            .chain([&self.over_even])
            .filter(|fit| fit.agreement >= OVER_FRAME[0]);
        let full = if sprite.look == Look::Learnt {
            0.8
        } else {
            0.95
        };
        let fitted = fits.map(|fit| fit.opacity).fold(0.0, f32::max);
        let (diameter, [dx, dy]) = (sprite.outline.diameter(), sprite.outline.tip());
        Some(
            Mark {
                look: sprite.look,
                place: [self.place[0] + dx, self.place[1] + dy],
                score,
                opacity: (fitted / full).min(1.0),
                fitted: Some(fitted),
                diameter,
            }
            .on_hotspot(),
        )
    }
}
