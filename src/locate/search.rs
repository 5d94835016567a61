//! Tries each kind of evidence for one touch, the cheapest and surest first.

mod marker;

use super::align::Alignment;
use super::grid::find_tile;
use super::identify::Match;
use super::patch::{FAINTEST, spread};
use super::surface::{is_on_photo, slider_at};
use super::words::same_text;
use super::{Evidence, Found};
use crate::vision::dp::{Rect, Spot, best_by};
use crate::vision::tiles::Tile;
use crate::vision::widget::{PICTURE, REACH};
use crate::vision::{ModelError, Scene};

/// How many of the elements around a touch are tried. The nearest may be a watermark or a stain.
const MOST_CUES: usize = 3;
/// A screen that shows this share of another's texts and icons is the same screen.
const SAME_SCREEN: f32 = 0.5;
/// A touch within this many dp of an element is on it.
const ON: f32 = 4.0;
/// A watermark has at most this share of the contrast of the text near it.
const WATERMARK: f32 = 0.6;

/// A line of more heights than this is prose.
const PROSE: f32 = 10.0;

type Answer = Result<Option<Found>, ModelError>;

/// One touch on the source, and what is known about it.
pub struct Search<'a> {
    pub alignment: Alignment<'a>,
    spot: Spot,
    cues: Vec<usize>,
}

impl<'a> Search<'a> {
    pub fn new(alignment: Alignment<'a>, spot: Spot) -> Self {
        Self {
            cues: alignment.source.cues_at(spot),
            alignment,
            spot,
        }
    }

    pub fn run(&mut self) -> Answer {
        let (alignment, spot) = (&self.alignment, self.spot);
        if let Some((spot, bounds)) =
            slider_at(alignment.source, spot).and_then(|slider| alignment.slide(slider, spot, true))
        {
            return Ok(Some(self.found(
                spot,
                bounds,
                Evidence::Neighbours,
                alignment.resemblance(),
            )));
        }
        let found = match (alignment.source.tile_at(spot), self.cues.first()) {
            (Some(number), _) => self.on_tile(number)?,
            _ if is_on_photo(alignment.source, spot) => self.on_photo()?,
            (_, Some(&cue)) if self.distance(cue) < ON => self.on_element(cue)?,
            _ => self.on_blank()?,
        };
        let found = self.checked_by_name(found)?;
        self.by_read_name(found)
    }

    /// See [`super::find_thumb`].
    pub fn on_thumb(&self) -> Option<Found> {
        let (source, target) = (self.alignment.source, self.alignment.target);
        let lines = (self
            .alignment
            .all()
            .filter(|it| source.elements[it.0].wordy))
        .map(|(from, to, _)| self.alignment.rects(from, to));
        let (was, is) = best_by(lines, |(was, _)| -was.gap_y(self.spot.into()))?;
        let spot = Spot {
            x: target.bounds.at(source.bounds.shares(self.spot)).x,
            y: is.centre().y + (self.spot.y - was.centre().y) * self.alignment.layout.pitch,
        };
        let thumb = |spot: Spot| Rect::from(spot).grown(REACH, REACH / 2.0);
        let is_bare = |scene: &Scene, spot: Spot| {
            spread(&scene.luma, thumb(spot)) >= FAINTEST
                && (scene.elements.iter()).all(|it| !it.wordy || it.rect.gap_y(thumb(spot)) > 0.0)
        };
        let score = self.alignment.resemblance();
        (score > SAME_SCREEN && is_bare(source, self.spot) && is_bare(target, spot))
            .then(|| self.found(spot, thumb(spot), Evidence::Place, score))
    }

    fn on_element(&mut self, first: usize) -> Answer {
        let around: Vec<usize> = self
            .cues
            .iter()
            .copied()
            .filter(|&cue| self.distance(cue) < ON)
            .collect();
        let found = match self.by_cues(&around)? {
            // The pixels of another row are just the same, so they prove nothing.
            None if self.alignment.source.row_name(first).is_none() => self.by_pixels()?,
            found => found,
        };
        self.under_heading(first, found)
    }

    /// `found`, unless `cue` is a line of prose, which other rows may repeat and any edge may cut.
    /// It then belongs to the line over it.
    fn under_heading(&mut self, cue: usize, found: Option<Found>) -> Answer {
        let (source, target) = (self.alignment.source, self.alignment.target);
        let is_prose = source.elements[cue].wordy && source.elements[cue].rect.aspect() > PROSE;
        let Some(heading) = source.line_over(cue).filter(|_| is_prose) else {
            return Ok(found);
        };
        if let Some(found) = found {
            let line = target.cues_at(target.spot(found.point)).first().copied();
            let theirs = line.and_then(|line| target.line_over(line));
            let is_foreign = match theirs.filter(|_| found.evidence != Evidence::Place) {
                Some(theirs) => {
                    !self.alignment.same_pixels(heading, theirs)
                        && says_elsewhere(source, heading, &target.reading(theirs)?.text)?
                }
                None => false,
            };
            if !is_foreign {
                return Ok(Some(found));
            }
        }
        let name = self.alignment.namesake(heading)?;
        Ok(name.map(|name| {
            let known = self.alignment.matched(heading, name, Evidence::Neighbours);
            self.aimed(source.elements[heading].rect, true, known)
        }))
    }

    fn on_blank(&mut self) -> Answer {
        let (source, touch) = (self.alignment.source, Rect::from(self.spot));
        let ink = spread(&source.luma, touch.grown(7.0, 7.0));
        if ink >= FAINTEST
            && let Some(found) = self.by_pixels()?
        {
            return Ok(Some(found));
        }
        let Some(&first) = self.cues.first() else {
            return Ok(self.by_place(Some(self.alignment.carry(self.spot)), Evidence::Screen));
        };
        // Plain ink under the finger is the widget, and the text further along its row is another.
        let mut rules = source.rules.level.iter().chain(&source.rules.upright);
        if self.distance(first) > REACH
            && ink > 6 * FAINTEST
            && rules.all(|rule| rule.distance(touch) > REACH)
        {
            return Ok(None);
        }
        let past_watermark = |&cue: &usize| {
            let line = &source.elements[cue];
            cue == first
                || (line.wordy
                    && line.rect.gap_y(touch) < 2.0
                    && source.elements[first].contrast() < WATERMARK * line.contrast())
        };
        let in_row: Vec<usize> = self.cues.iter().copied().filter(past_watermark).collect();
        let found = self.by_cues(&in_row)?;
        self.under_heading(first, found)
    }

    fn on_tile(&mut self, number: usize) -> Answer {
        let (source, target) = (self.alignment.source, self.alignment.target);
        // A floating button lies over the grid, and stays where it is when the grid reflows.
        let floating = |&cue: &usize| {
            let rect = source.elements[cue].rect;
            let fixed = |(to, _)| {
                self.alignment.look(cue, to) > 0.8
                    && self
                        .alignment
                        .layout
                        .edge_fit(rect, target.elements[to].rect)
                        > 0.6
            };
            self.distance(cue) < ON
                && rect.longer_side() < PICTURE
                && self.alignment.partner(cue).is_some_and(fixed)
        };
        if let Some(cue) = self.cues.iter().copied().find(floating) {
            return self.by_cues(&[cue]);
        }
        if target.tiles.is_empty() {
            return self.on_photo();
        }
        let score = self.alignment.resemblance();
        let tile = find_tile(source, number, target)
            .filter(|(_, evidence)| *evidence == Evidence::Look || score > SAME_SCREEN);
        let spot = |tile: Tile| {
            let spot = tile.whole.at(source.tiles[number].whole.shares(self.spot));
            tile.shown.grown(-2.0 * ON, -2.0 * ON).nearest(spot)
        };
        Ok(tile.map(|(tile, evidence)| self.found(spot(tile), tile.shown, evidence, score)))
    }

    fn on_photo(&mut self) -> Answer {
        let source = self.alignment.source;
        let laid_over = |&cue: &usize| {
            self.distance(cue) < ON
                && (source.elements[cue].wordy || !source.elements[cue].textured)
        };
        let over: Vec<usize> = self.cues.iter().copied().filter(laid_over).collect();
        let plain = over
            .first()
            .is_some_and(|&cue| !source.elements[cue].textured);
        if let Some(found) = self
            .by_cues(&over)?
            .filter(|found| plain || found.evidence != Evidence::Place)
        {
            return Ok(Some(found));
        }
        // The pixels of another row are just the same, so they prove nothing.
        if plain
            && over
                .first()
                .is_some_and(|&cue| source.row_name(cue).is_some())
        {
            return Ok(None);
        }
        if let Some((spot, score)) = self.alignment.search_photo(self.spot) {
            return Ok(Some(self.found(
                spot,
                self.alignment.target.cell_at(spot),
                Evidence::Look,
                score,
            )));
        }
        for &cue in over.iter().filter(|&&cue| source.elements[cue].wordy) {
            if source
                .text(cue)?
                .is_some_and(|text| text.chars().count() > 2)
            {
                return Ok(None);
            }
        }
        let carried = Some(self.alignment.carry(self.spot))
            .filter(|&spot| is_on_photo(self.alignment.target, spot));
        Ok(self.by_place(carried, Evidence::Place))
    }

    /// The counterpart of the first of `cues`, or of a later one that leaves no doubt.
    fn by_cues(&mut self, cues: &[usize]) -> Answer {
        let source = self.alignment.source;
        for (rank, &cue) in cues.iter().enumerate().take(MOST_CUES) {
            let element = &source.elements[cue];
            if let Some(known) = self
                .alignment
                .recognise(cue)?
                .filter(|known| rank == 0 || known.evidence != Evidence::Place)
            {
                return Ok(Some(self.aimed(element.rect, element.wordy, known)));
            }
            if source.row_name(cue).is_some() {
                return Ok(None);
            }
            if rank == 0
                && element.wordy
                && let Some((was, rect)) = self.alignment.same_stretch(cue, self.spot)?
            {
                return Ok(Some(self.aimed(
                    was,
                    true,
                    Match {
                        rect,
                        evidence: Evidence::Text,
                        score: 1.0,
                    },
                )));
            }
        }
        Ok(None)
    }

    fn by_pixels(&self) -> Answer {
        Ok(self
            .alignment
            .search_back(self.spot)?
            .map(|(was, to, score)| {
                let element = &self.alignment.target.elements[to];
                self.aimed(
                    was,
                    element.wordy,
                    Match {
                        rect: element.rect,
                        evidence: Evidence::Look,
                        score,
                    },
                )
            }))
    }

    /// `spot` on the target, provided that the screen is the same.
    fn by_place(&self, spot: Option<Spot>, evidence: Evidence) -> Option<Found> {
        let score = self.alignment.resemblance();
        spot.filter(|_| score > SAME_SCREEN)
            .map(|spot| self.found(spot, self.alignment.target.cell_at(spot), evidence, score))
    }

    fn distance(&self, cue: usize) -> f32 {
        self.alignment.source.elements[cue]
            .rect
            .distance(self.spot.into())
    }

    fn aimed(&self, was: Rect, wordy: bool, known: Match) -> Found {
        let spot = self.alignment.aim(self.spot, was, wordy, known.rect);
        self.found(
            spot,
            self.alignment.target.extent(spot, Some(known.rect)),
            known.evidence,
            known.score,
        )
    }

    fn found(&self, spot: Spot, bounds: Rect, evidence: Evidence, score: f32) -> Found {
        let target = self.alignment.target;
        Found {
            point: target.point(spot),
            bounds: target.screen_box(bounds),
            evidence,
            score,
        }
    }
}

/// Whether `text` is not that of `line`, but of another line in its column.
fn says_elsewhere(scene: &Scene, line: usize, text: &str) -> Result<bool, ModelError> {
    if same_text(&scene.reading(line)?.text, text) {
        return Ok(false);
    }
    let left = scene.elements[line].rect.left;
    for (index, other) in scene.elements.iter().enumerate() {
        let is_peer =
            other.wordy && (other.rect.left - left).abs() < REACH && other.rect.aspect() < PROSE;
        if is_peer && same_text(&scene.reading(index)?.text, text) {
            return Ok(true);
        }
    }
    Ok(false)
}
