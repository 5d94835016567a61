//! A point on a recorded screen → the same widget on another screen, or "not there".
//!
//! Both screens are taken apart into [`Scene`]s. Their elements are paired by look and by
//! neighbours, and text is read only where that leaves doubt about the touched one.

mod aim;
mod align;
mod hierarchy;
mod identify;
mod label;
mod layout;
mod patch;
mod surface;
mod translate;
mod words;

use serde::Serialize;

use crate::geometry::{ScreenBox, ScreenPoint};
use crate::vision::dp::{Rect, Spot};
use crate::vision::{Mark, ModelError, Scene};
use align::Alignment;
use identify::Match;
pub use label::find_label;
use patch::{FAINTEST, spread};
use surface::{is_on_photo, slider_at};

/// How many of the elements around a touch are tried. The nearest may be a watermark or a stain.
const MOST_CUES: usize = 3;
/// A screen that shows this share of another's texts and icons is the same screen.
const SAME_SCREEN: f32 = 0.5;

/// A widget on the target.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Found {
    /// Where to touch it.
    pub point: ScreenPoint,
    /// Its extent.
    pub bounds: ScreenBox,
    /// What it was known by.
    pub evidence: Evidence,
    /// How strong that evidence is, 0 to 1.
    pub score: f32,
}

/// What a widget was known by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// Nothing else looks like it.
    Look,
    /// It reads the same.
    Text,
    /// It looks the same as others, and has the right neighbours.
    Neighbours,
    /// The view hierarchy names it.
    Hierarchy,
    /// Its content differs, but it has the right place on the right screen.
    /// This is the weakest: a screen that is still loading can give it too.
    Place,
    /// The touch was on no widget, and the screen is the same.
    Screen,
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The widget on `target` that is at `at` on `source`; `None` when it is not there.
pub fn locate(
    source: &Scene,
    at: ScreenPoint,
    target: &Scene,
) -> Result<Option<Found>, ModelError> {
    let spot = source.spot(at);
    let mut alignment = Alignment::new(source, target);
    let identified = search(&mut alignment, spot)?;
    let reachable =
        identified.filter(|found| !alignment.is_dimmed(target.spot(found.point).into()));
    match reachable {
        Some(found) => Ok(Some(hierarchy::with_true_bounds(found, target))),
        None if identified.is_none() => hierarchy::find(source, spot, target),
        None => Ok(None),
    }
}

fn search(alignment: &mut Alignment<'_>, spot: Spot) -> Result<Option<Found>, ModelError> {
    let (source, target) = (alignment.source, alignment.target);
    let found = |spot, bounds, evidence, score| Found {
        point: target.point(spot),
        bounds: target.screen_box(bounds),
        evidence,
        score,
    };
    let in_cell = |spot, evidence, score| found(spot, target.cell_at(spot), evidence, score);
    if let Some((spot, bounds)) =
        slider_at(source, spot).and_then(|slider| alignment.slide(slider, spot, true))
    {
        return Ok(Some(found(
            spot,
            bounds,
            Evidence::Neighbours,
            alignment.resemblance(),
        )));
    }
    let (cues, on_photo) = (source.cues_at(spot), is_on_photo(source, spot));
    let distance = |cue: usize| source.elements[cue].rect.distance(spot.into());
    let answer = |alignment: &Alignment<'_>, was: Rect, wordy: bool, known: Match| {
        let spot = alignment.aim(spot, was, wordy, known.rect);
        found(
            spot,
            target.extent(spot, Some(known.rect)),
            known.evidence,
            known.score,
        )
    };
    let from_target = |alignment: &Alignment<'_>| -> Result<_, ModelError> {
        Ok(alignment.search_back(spot)?.map(|(was, to, score)| {
            let element = &target.elements[to];
            answer(
                alignment,
                was,
                element.wordy,
                Match {
                    rect: element.rect,
                    evidence: Evidence::Look,
                    score,
                },
            )
        }))
    };
    let on_element = cues.first().is_some_and(|&cue| distance(cue) < 4.0);
    if !on_element
        && spread(&source.luma, Rect::from(spot).grown(8.0, 8.0)) >= FAINTEST
        && let Some(found) = from_target(alignment)?
    {
        return Ok(Some(found));
    }
    let mut wrong_row = false;
    for (rank, &cue) in cues.iter().enumerate().take(MOST_CUES) {
        let (element, first) = (&source.elements[cue], &source.elements[cues[0]]);
        let past_watermark = element.wordy
            && element.rect.gap_y(spot.into()) < 2.0
            && !on_element
            && first.contrast() < 0.6 * element.contrast();
        if !(distance(cue) < 4.0 || !on_photo && (rank == 0 || past_watermark)) {
            continue;
        }
        wrong_row |= source.row_name(cue).is_some();
        match alignment.recognise(cue)? {
            Some(known) if known.evidence == Evidence::Place && on_photo && element.textured => {}
            Some(known) if rank == 0 || known.evidence != Evidence::Place && !wrong_row => {
                return Ok(Some(answer(alignment, element.rect, element.wordy, known)));
            }
            _ => {}
        }
    }
    if let Some(&cue) = cues
        .first()
        .filter(|&&cue| source.elements[cue].wordy && !wrong_row)
        && let Some((was, rect)) = alignment.same_stretch(cue, spot)?
    {
        return Ok(Some(answer(
            alignment,
            was,
            true,
            Match {
                rect,
                evidence: Evidence::Text,
                score: 1.0,
            },
        )));
    }
    if on_element
        && !wrong_row
        && let Some(found) = from_target(alignment)?
    {
        return Ok(Some(found));
    }
    let score = alignment.resemblance();
    if on_photo {
        let same = alignment
            .search_photo(spot)
            .map(|(spot, score)| in_cell(spot, Evidence::Look, score));
        let on_text = cues
            .first()
            .is_some_and(|&cue| source.elements[cue].wordy && distance(cue) == 0.0);
        let other = || {
            alignment
                .same_tile(spot)
                .filter(|_| score > SAME_SCREEN && !on_text)
        };
        return Ok(same.or_else(|| other().map(|spot| in_cell(spot, Evidence::Place, score))));
    }
    Ok((cues.is_empty() && score > SAME_SCREEN)
        .then(|| in_cell(alignment.carry(spot), Evidence::Screen, score)))
}

/// Where the target's layout puts a point that is on no widget, such as the end of a swipe.
/// On a slider, it keeps its share of the track.
pub fn carry(source: &Scene, at: ScreenPoint, target: &Scene) -> Result<ScreenPoint, ModelError> {
    let (alignment, spot) = (Alignment::new(source, target), source.spot(at));
    let slid = slider_at(source, spot).and_then(|slider| alignment.slide(slider, spot, false));
    Ok(target.point(slid.map_or_else(|| alignment.carry(spot), |(spot, _)| spot)))
}

/// Each of the source's [marks](Scene::marks) that the target shows, and where. Reads no text, so
/// lines that differ in a letter or two are paired too.
pub fn pairs(source: &Scene, target: &Scene) -> Vec<(Mark, Mark)> {
    let alignment = Alignment::new(source, target);
    let content = alignment
        .all()
        .filter(|&(from, ..)| source.is_content(from));
    content
        .map(|(from, to, _)| (source.mark(from), target.mark(to)))
        .collect()
}

/// The share of the source's texts and icons that the target shows, at any size and in any theme.
/// The status bar and keyboards are left out. Reads no text.
pub fn resemblance(source: &Scene, target: &Scene) -> f32 {
    Alignment::new(source, target).resemblance()
}
