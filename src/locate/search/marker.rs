//! Finds a map's marker, which looks like the others and runs together with its streets.

use super::{Answer, Search};
use crate::locate::align::Alignment;
use crate::locate::patch::{FAINTEST, spread};
use crate::locate::{Evidence, Found};
use crate::vision::dp::{Rect, Spot, best_by, disparity};
use crate::vision::look::VIVID;
use crate::vision::widget::REACH;
use crate::vision::{Element, ModelError, Scene};

/// The size of a marker, in dp.
const MARKER: f32 = 36.0;

impl Search<'_> {
    /// A vivid marker, where the things around it put it. Themes leave its colour alone.
    pub(super) fn by_colour(&self) -> Option<Found> {
        let (source, target) = (self.alignment.source, self.alignment.target);
        let spot = self.alignment.moved_along(self.spot)?;
        let around = |spot: Spot| Rect::from(spot).grown(MARKER / 3.0, MARKER / 3.0);
        let (was, is) = (source.tint(around(self.spot)), target.tint(around(spot)));
        let length = |[x, y]: [f32; 2]| x.hypot(y);
        let is_named = self
            .cues
            .first()
            .is_some_and(|&cue| source.elements[cue].wordy);
        (length(was) > VIVID && length([was[0] - is[0], was[1] - is[1]]) < VIVID / 3.0 && !is_named)
            .then(|| {
                self.found(
                    spot,
                    around(spot),
                    Evidence::Neighbours,
                    self.alignment.resemblance(),
                )
            })
    }

    /// `found`, unless the touch was on a marker whose name lies elsewhere.
    pub(super) fn checked_by_name(&mut self, found: Option<Found>) -> Answer {
        let (source, target) = (self.alignment.source, self.alignment.target);
        let is_in_list = |&cue: &usize| {
            let rect = source.elements[cue].rect;
            let in_column = |other: &&Element| {
                (other.rect.left - rect.left)
                    .abs()
                    .max((other.rect.right - rect.right).abs())
                    < 2.0
            };
            source.elements.iter().filter(in_column).count() > 1
        };
        let is_touched_text = |&cue: &usize| {
            let line = &source.elements[cue];
            line.wordy && line.rect.height() < MARKER / 2.0 && self.distance(cue) == 0.0
        };
        let ink = spread(&source.luma, Rect::from(self.spot).grown(7.0, 7.0));
        if ink < 3 * FAINTEST
            || self.cues.iter().any(is_touched_text)
            || (found.is_some() && self.cues.first().is_some_and(is_in_list))
        {
            return Ok(found);
        }
        let Some(name) = self.alignment.name_under(self.spot)? else {
            return Ok(found);
        };
        let Some(spot) = self.alignment.over_name(name, self.spot)? else {
            return Ok(found.filter(|it| !self.alignment.has_other_name(target.spot(it.point))));
        };
        let marker = Rect::from(spot).grown(MARKER / 2.0, MARKER / 2.0);
        Ok(match found {
            Some(found) if Rect::from(spot).distance(target.spot(found.point).into()) < REACH => {
                Some(Found {
                    evidence: Evidence::Text,
                    ..found
                })
            }
            _ => Some(self.found(spot, marker, Evidence::Text, 1.0)),
        })
    }
}

/// The line that is centred just under `spot`, as a marker's name is.
fn line_under(scene: &Scene, spot: Spot) -> Option<usize> {
    let lines = &scene.elements;
    let under = (0..lines.len()).filter(|&line| {
        let rect = lines[line].rect;
        lines[line].wordy
            && (0.0..MARKER).contains(&(rect.top - spot.y))
            && (rect.centre().x - spot.x).abs() < MARKER / 2.0
    });
    best_by(under, |&line| -lines[line].rect.top)
}

impl Alignment<'_> {
    /// The source's line that names the marker at `spot`.
    fn name_under(&self, spot: Spot) -> Result<Option<usize>, ModelError> {
        let Some(line) = line_under(self.source, spot) else {
            return Ok(None);
        };
        let is_name = |text: &str| text.chars().filter(|it| it.is_alphabetic()).count() > 2;
        Ok(self.source.text(line)?.is_some_and(is_name).then_some(line))
    }

    /// Whether the target's marker at `spot` has a name that the source shows too.
    fn has_other_name(&self, spot: Spot) -> bool {
        let owner = line_under(self.target, spot).and_then(|line| self.owner(line));
        owner.is_some_and(|line| self.is_recognised(line))
    }

    /// The target's place that lies over the same name as `spot` does over `line`.
    fn over_name(&mut self, line: usize, spot: Spot) -> Result<Option<Spot>, ModelError> {
        self.settle_text(line)?;
        let Some((name, _)) = self.partner(line).filter(|_| self.is_recognised(line)) else {
            return Ok(None);
        };
        let (was, mut is) = self.rects(line, name);
        // A name runs together with the streets of its map.
        if disparity(was.width() * self.layout.zoom, is.width()) > 1.2 {
            is = self.search_near(line)?.map_or(is, |(rect, _)| rect);
        }
        Ok(Some(Spot {
            x: is.centre().x,
            y: is.top - (was.top - spot.y),
        }))
    }
}
