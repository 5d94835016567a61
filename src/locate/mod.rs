//! A point on a recorded screen → the same widget on another screen, or "not there".
//!
//! Both screens are taken apart into [`Scene`]s. Their elements are paired by look and by
//! neighbours, and text is read only where that leaves doubt about the touched one.

mod aim;
mod align;
mod beside;
mod grid;
mod hierarchy;
mod identify;
mod label;
mod language;
mod layout;
mod patch;
mod search;
mod surface;
mod translate;
mod words;

use serde::Serialize;

use crate::geometry::{ScreenBox, ScreenPoint};

use crate::vision::{Mark, ModelError, Scene};
use align::Alignment;

pub use label::find_label;
use search::Search;
use surface::slider_at;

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
    let mut search = Search::new(Alignment::new(source, target), spot);
    let identified = search.run()?;
    let reachable =
        identified.filter(|found| !search.alignment.is_dimmed(target.spot(found.point).into()));
    match reachable {
        Some(found) => Ok(Some(hierarchy::with_true_bounds(found, target))),
        None if identified.is_none() => hierarchy::find(source, spot, target),
        None => Ok(None),
    }
}

/// Where the target's layout puts a point that is on no widget, such as the end of a swipe.
/// On a slider, it keeps its share of the track.
pub fn carry(source: &Scene, at: ScreenPoint, target: &Scene) -> Result<ScreenPoint, ModelError> {
    let (alignment, spot) = (Alignment::new(source, target), source.spot(at));
    let slid = slider_at(source, spot).and_then(|slider| alignment.slide(slider, spot, false));
    Ok(target.point(slid.map_or_else(|| alignment.carry(spot), |(spot, _)| spot)))
}

/// The thumb of a slider that was too faint to be recognised: ink with no text in its row, where
/// the same screen's layout puts it.
pub(crate) fn find_thumb(source: &Scene, at: ScreenPoint, target: &Scene) -> Option<Found> {
    Search::new(Alignment::new(source, target), source.spot(at)).on_thumb()
}

pub(crate) fn is_on_slider(scene: &Scene, at: ScreenPoint) -> bool {
    slider_at(scene, scene.spot(at)).is_some()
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
