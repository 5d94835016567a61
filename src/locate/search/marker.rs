//! Finds a map's marker, which looks like the others and runs together with its streets.

use super::{Answer, Search};
use crate::locate::align::Alignment;
use crate::locate::patch::{FAINTEST, spread};
use crate::locate::surface::is_on_photo;
use crate::locate::words::same_text;
use crate::locate::{Evidence, Found};
use crate::vision::dp::{Rect, Spot, best_by, disparity};
use crate::vision::look::VIVID;
use crate::vision::text::{find_lines, read_line};
use crate::vision::widget::REACH;
use crate::vision::{Element, ModelError, Scene};

/// The size of a marker, in dp.
const MARKER: f32 = 36.0;

impl Search<'_> {
    /// A vivid marker that was not `found` for sure, by reading its name. Themes leave its colour alone.
    pub(super) fn by_read_name(&self, found: Option<Found>) -> Answer {
        let (source, target) = (self.alignment.source, self.alignment.target);
        let around = |spot: Spot| Rect::from(spot).grown(MARKER / 3.0, MARKER / 3.0);
        let tint = source.tint(around(self.spot));
        let is_like = |[x, y]: [f32; 2]| (tint[0] - x).hypot(tint[1] - y) < VIVID / 3.0;
        let has_tint = |spot: &Spot| is_like(target.tint(around(*spot)));
        let is_sure = found.is_some_and(|it| match it.evidence {
            Evidence::Place | Evidence::Screen | Evidence::Neighbours => false,
            Evidence::Look => has_tint(&target.spot(it.point)),
            _ => true,
        });
        let is_on_bar = || {
            let beside = [-MARKER, MARKER].map(|way| Spot {
                x: self.spot.x + way,
                ..self.spot
            });
            beside
                .iter()
                .any(|it| is_like(source.tint(around(source.bounds.nearest(*it)))))
        };
        if is_sure || tint[0].hypot(tint[1]) < VIVID || self.is_on_text() || is_on_bar() {
            return Ok(found);
        }
        let Some((name, was)) = read_under(source, self.spot)? else {
            return Ok(found);
        };
        let namesakes = (target.lines()?.iter()).filter(|line| same_text(&name, &line.text));
        let is_unnamed = namesakes.clone().next().is_none();
        let mut spots = namesakes
            .map(|line| over(self.spot, was, line.area.into()))
            .filter(has_tint);
        Ok(match (spots.next(), spots.next()) {
            (Some(spot), None) => Some(self.found(spot, around(spot), Evidence::Text, 1.0)),
            _ if is_unnamed || is_on_photo(source, self.spot) => {
                found.filter(|it| has_tint(&target.spot(it.point)))
            }
            _ => found,
        })
    }

    fn is_on_text(&self) -> bool {
        self.cues.iter().any(|&cue| {
            let line = &self.alignment.source.elements[cue];
            line.wordy && line.rect.height() < MARKER / 2.0 && self.distance(cue) == 0.0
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
        let ink = spread(&source.luma, Rect::from(self.spot).grown(7.0, 7.0));
        if ink < 3 * FAINTEST
            || self.is_on_text()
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

/// Whether `line` is centred just under `spot`, as a marker's name is.
fn is_under(line: Rect, spot: Spot) -> bool {
    (0.0..MARKER + line.height() / 2.0).contains(&(line.centre().y - spot.y))
        && (line.centre().x - spot.x).abs() < MARKER / 2.0
}

fn is_name(text: &str) -> bool {
    text.chars().filter(|it| it.is_alphabetic()).count() > 2
}

/// The place over the name at `is` that `spot` has over the one at `was`.
fn over(spot: Spot, was: Rect, is: Rect) -> Spot {
    Spot {
        x: is.centre().x,
        y: is.top - (was.top - spot.y),
    }
}

/// The name under `spot` as the reader finds it, which streets do not confuse.
fn read_under(scene: &Scene, spot: Spot) -> Result<Option<(String, Rect)>, ModelError> {
    let band = Rect::from(spot)
        .grown(3.0 * MARKER, 1.5 * MARKER)
        .within(scene.bounds);
    let lines = find_lines(scene.picture(), band.into())?;
    let Some(area) = lines.into_iter().find(|&area| is_under(area.into(), spot)) else {
        return Ok(None);
    };
    let text = read_line(scene.picture(), area)?.text;
    Ok(is_name(&text).then(|| (text, area.into())))
}

fn line_under(scene: &Scene, spot: Spot) -> Option<usize> {
    let lines = &scene.elements;
    let under =
        (0..lines.len()).filter(|&line| lines[line].wordy && is_under(lines[line].rect, spot));
    best_by(under, |&line| -lines[line].rect.top)
}

impl Alignment<'_> {
    /// The source's line that names the marker at `spot`.
    fn name_under(&self, spot: Spot) -> Result<Option<usize>, ModelError> {
        let Some(line) = line_under(self.source, spot) else {
            return Ok(None);
        };
        Ok(self.source.text(line)?.is_some_and(is_name).then_some(line))
    }

    /// Whether the target's marker at `spot` has a name that the source shows too.
    fn has_other_name(&self, spot: Spot) -> bool {
        let owner = line_under(self.target, spot).and_then(|line| self.owner(line));
        owner.is_some_and(|line| self.is_recognised(line))
    }

    /// The target's place that lies over the same name as `spot` does over `line`.
    fn over_name(&mut self, line: usize, spot: Spot) -> Result<Option<Spot>, ModelError> {
        let Some(name) = self.namesake(line)? else {
            return Ok(None);
        };
        let (was, mut is) = self.rects(line, name);
        // A name runs together with the streets of its map.
        if disparity(was.width() * self.layout.zoom, is.width()) > 1.2 {
            is = self.search_near(line)?.map_or(is, |(rect, _)| rect);
        }
        Ok(Some(over(spot, was, is)))
    }
}
