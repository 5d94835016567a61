//! A recorded gesture and its screens → the same gesture on a target's screen.

use super::Placement;
use super::compare::{Difference, is_dimmed, paired, shows_list};
use crate::geometry::{ScreenBox, ScreenPoint};
use crate::locate::{
    Evidence, Found, carry, find_label, find_thumb, is_on_slider, locate, resemblance,
};
use crate::script::{Press, Release, Stroke, Touch, Waypoint};
use crate::vision::dp::{Rect, Spot};
use crate::vision::{ModelError, Scene, scroll};

/// A stroke runs along an axis when it goes this many times as far along it as across.
const STRAIGHT: f32 = 2.0;

/// A stroke that begins within this many dp of an edge comes in from that edge.
const EDGE: f32 = 24.0;

/// A stroke ends at least this many dp from the edges.
const MARGIN: f32 = 8.0;

/// What a stroke moves by itself, such as a row, reaches this many dp beyond the finger.
const ROW_REACH: f32 = 60.0;

/// When rows of this many dp change beyond that reach, the stroke has moved the whole content.
const CONTENT: f32 = 40.0;

/// A release faster than this many dp a second throws the content.
const THROW: f32 = 600.0;

/// A widget no wider than this many dp is a handle or a thumb, and is gripped in its middle.
const HANDLE: f32 = 64.0;

/// Another layout stretches the way between two widgets by at most this factor.
const MOST_STRETCH: f32 = 1.8;

/// The resemblance from which a target shows the recorded photo or map.
const SAME_SURFACE: f32 = 0.5;

/// A gesture in fractions of the target's screen, and what its place rests on.
#[derive(Debug, Clone)]
pub(super) struct Placed {
    pub touch: Touch,
    pub placement: Placement,
    pub found: Option<Found>,
}

impl Placed {
    /// `touch` at the fractions of the screen that the script gives.
    pub fn blindly(touch: &Touch) -> Self {
        Self {
            touch: touch.clone(),
            placement: Placement::Coordinates,
            found: None,
        }
    }

    pub fn on(found: Found, press: Press, placement: Placement) -> Self {
        Self {
            touch: press.at(found.point),
            placement,
            found: Some(found),
        }
    }

    /// Whether the widget itself was recognised, and not only its place.
    pub fn is_recognised(&self) -> bool {
        (self.found)
            .is_some_and(|found| !matches!(found.evidence, Evidence::Place | Evidence::Screen))
    }

    pub fn bounds(&self) -> Option<ScreenBox> {
        self.found.map(|found| found.bounds)
    }
}

/// Each finger's places, from landing to lifting.
pub(super) fn fingers(touch: &Touch) -> Vec<Vec<ScreenPoint>> {
    let way = |stroke: &Stroke| stroke.path().iter().map(|it| it.point).collect();
    match touch {
        Touch::Tap { at, .. } | Touch::DoubleTap { at } | Touch::LongPress { at, .. } => {
            vec![vec![*at]]
        }
        Touch::Swipe(stroke) | Touch::Drag { stroke, .. } => vec![way(stroke)],
        Touch::Multi(strokes) => strokes.iter().map(way).collect(),
    }
}

/// `press` on the widget that says `label`.
pub(super) fn on_label(
    press: Press,
    label: &str,
    near: Option<ScreenPoint>,
    target: &Scene,
) -> Result<Option<Placed>, ModelError> {
    Ok(find_label(label, near, target)?.map(|found| Placed::on(found, press, Placement::Label)))
}

/// A gesture, with the recorded screens around it.
pub(super) struct Gesture<'a> {
    touch: &'a Touch,
    before: &'a Scene,
    /// What it moved, when that is all the content and not one widget.
    pan: Option<Pan>,
}

#[derive(Clone, Copy)]
struct Pan {
    /// The part of the recorded screen that moved.
    extent: Rect,
    /// Whether the content went as far as the finger, as a map's does, and not a page at a time.
    follows: bool,
}

impl<'a> Gesture<'a> {
    pub fn new(touch: &'a Touch, before: &'a Scene, after: Option<&Scene>) -> Self {
        let pan = match touch {
            Touch::Swipe(stroke) => Pan::of(stroke, before, after),
            _ => None,
        };
        Self { touch, before, pan }
    }

    /// For a scroll, whether it goes on down the content.
    pub fn scrolls_down(&self) -> Option<bool> {
        let (Touch::Swipe(stroke), Some(_)) = (self.touch, self.pan) else {
            return None;
        };
        let (from, [across, down]) = travel(stroke, self.before);
        (down.abs() > STRAIGHT * across.abs() && from.y > EDGE).then_some(down < 0.0)
    }

    /// The gesture on `target`; `None` when the widget that it needs is not there.
    pub fn place(&self, target: &Scene) -> Result<Option<Placed>, ModelError> {
        let (touch, found) = match self.touch {
            Touch::Swipe(stroke) => match self.pan {
                Some(pan) => (Touch::Swipe(self.place_pan(stroke, pan, target)?), None),
                None => match self.place_stroke(stroke, target)? {
                    Some((stroke, found)) => (Touch::Swipe(stroke), Some(found)),
                    None => return Ok(None),
                },
            },
            Touch::Drag { hold, stroke } => match self.place_stroke(stroke, target)? {
                Some((stroke, found)) => (
                    Touch::Drag {
                        hold: *hold,
                        stroke,
                    },
                    Some(found),
                ),
                None => return Ok(None),
            },
            Touch::Multi(strokes) => (Touch::Multi(self.place_together(strokes, target)?), None),
            press => {
                let (press, at) = Press::of(press).expect("it stays on one spot");
                let placement = |found: &Found| match found.evidence {
                    Evidence::Screen => Placement::Layout,
                    _ => Placement::Widget,
                };
                let found = locate(self.before, at, target)?;
                if found.is_none() && self.is_on_surface(press, at, target) {
                    let touch = press.at(carry(self.before, at, target)?);
                    return Ok(Some(Placed {
                        touch,
                        placement: Placement::Layout,
                        found,
                    }));
                }
                let found = match (press, found) {
                    (Press::DoubleTap, Some(found)) if !shows_list(self.before) => {
                        Some(self.off_centre(found, at, target)?)
                    }
                    _ => found,
                };
                return Ok(found.map(|found| Placed::on(found, press, placement(&found))));
            }
        };
        let placement = found.map_or(Placement::Layout, |_| Placement::Widget);
        Ok(Some(Placed {
            touch,
            placement,
            found,
        }))
    }

    /// `found`, touched as far from its middle as `at` was: beside a marker, a double tap is for the map.
    fn off_centre(
        &self,
        mut found: Found,
        at: ScreenPoint,
        target: &Scene,
    ) -> Result<Found, ModelError> {
        if let Some(own) = locate(self.before, at, self.before)? {
            let [was, middle] = [at, own.point].map(|point| self.before.spot(point));
            let is = target.spot(found.point);
            found.point = target.point(Spot {
                x: is.x + was.x - middle.x,
                y: is.y + was.y - middle.y,
            });
        }
        Ok(found)
    }

    /// Whether `press` zooms into or marks a photo or a map that `target` shows too. Any spot of
    /// those takes it, so it needs no widget.
    fn is_on_surface(&self, press: Press, at: ScreenPoint, target: &Scene) -> bool {
        let spot = Rect::from(self.before.spot(at));
        let mut lines = paired(self.before, target);
        lines.retain(|(item, _)| item.wordy && item.is_in_body());
        // The shapes of a map come out differently at each size, but its labels do not.
        let shared = lines
            .iter()
            .filter(|(_, partner)| partner.is_some())
            .count();
        let has_landmarks = shared > 1 && 2 * shared >= lines.len();
        let suits = match press {
            Press::DoubleTap => true,
            // Without landmarks it may be on one photo of a grid, which is a widget.
            Press::LongPress(_) => shared > 0,
            Press::Tap(_) => false,
        };
        suits
            && lines
                .iter()
                .all(|(item, _)| item.rect.distance(spot) > EDGE)
            && self
                .before
                .bounds
                .grown(-EDGE, -ROW_REACH - EDGE)
                .contains(spot)
            && !shows_list(self.before)
            && !is_dimmed(self.before, target)
            && (has_landmarks || resemblance(self.before, target) >= SAME_SURFACE)
    }

    /// A stroke that moves all the content may begin anywhere on it.
    fn place_pan(&self, stroke: &Stroke, pan: Pan, target: &Scene) -> Result<Stroke, ModelError> {
        let (source, screen) = (self.before.bounds, target.bounds);
        let (from, [across, down]) = travel(stroke, self.before);
        let mut start = match pan.extent.height() > source.height() / 2.0 {
            true => target.spot(stroke.from),
            false => target.spot(carry(self.before, stroke.from, target)?),
        };
        let from_edge = |at: f32, size: f32, new_size: f32| match at {
            _ if at < EDGE => Some(at),
            _ => (size - at < EDGE).then_some(new_size - (size - at)),
        };
        start.x = from_edge(from.x, source.right, screen.right).unwrap_or(start.x);
        start.y = from_edge(from.y, source.bottom, screen.bottom).unwrap_or(start.y);
        let turns_page = !pan.follows && across.abs() > STRAIGHT * down.abs();
        let widening = if turns_page {
            screen.width() / source.width()
        } else {
            1.0
        };
        Ok(self.moved(stroke, start, [widening, 1.0], target))
    }

    /// A stroke that moves one widget begins on it, and ends on what it ended on.
    fn place_stroke(
        &self,
        stroke: &Stroke,
        target: &Scene,
    ) -> Result<Option<(Stroke, Found)>, ModelError> {
        let (_, [across, down]) = travel(stroke, self.before);
        let sideways = across.abs() > STRAIGHT * down.abs();
        let thumb = || find_thumb(self.before, stroke.from, target).filter(|_| sideways);
        let Some(found) = locate(self.before, stroke.from, target)?.or_else(thumb) else {
            return Ok(None);
        };
        if is_on_slider(self.before, stroke.from) {
            let (start, end) = (
                target.spot(found.point),
                target.spot(carry(self.before, stroke.to, target)?),
            );
            let scale = if across.abs() > EDGE {
                (end.x - start.x) / across
            } else {
                1.0
            };
            return Ok(Some((
                self.moved(stroke, start, [scale, 1.0], target),
                found,
            )));
        }
        let widening = target.bounds.width() / self.before.bounds.width();
        let grips = target.rect(found.bounds).width() <= HANDLE;
        let mut start = target.spot(found.point);
        if sideways && !grips {
            // A row is swiped from the same side, and not from its label.
            start.x = target.spot(stroke.from).x;
        }
        let mut scale = [if sideways { widening } else { 1.0 }, 1.0];
        if (grips || !sideways)
            && let Some(end) = locate(self.before, stroke.to, target)?
        {
            let end = target.spot(end.point);
            // Each end is now in its widget's middle; what the finger added to that is kept.
            let middle = |point| -> Result<Spot, ModelError> {
                let own = locate(self.before, point, self.before)?;
                Ok(self.before.spot(own.map_or(point, |found| found.point)))
            };
            let (first, last) = (middle(stroke.from)?, middle(stroke.to)?);
            let ways = [
                (end.x - start.x, last.x - first.x),
                (end.y - start.y, last.y - first.y),
            ];
            for (axis, (is, was)) in ways.into_iter().enumerate() {
                let widest = MOST_STRETCH * if axis == 0 { widening.max(1.0) } else { 1.0 };
                let travelled = [across, down][axis].abs() > EDGE && was.abs() > EDGE;
                if travelled && (1.0 / MOST_STRETCH..widest).contains(&(is / was)) {
                    scale[axis] = is / was;
                }
            }
        }
        Ok(Some((self.moved(stroke, start, scale, target), found)))
    }

    /// Fingers keep their places around their common middle, so that a pinch zooms as much.
    fn place_together(
        &self,
        strokes: &[Stroke],
        target: &Scene,
    ) -> Result<Vec<Stroke>, ModelError> {
        let mean = |along: fn(&Stroke) -> f32| {
            strokes.iter().map(along).sum::<f32>() / strokes.len() as f32
        };
        let middle = ScreenPoint {
            x: mean(|it| it.from.x),
            y: mean(|it| it.from.y),
        };
        let (was, is) = (
            self.before.spot(middle),
            target.spot(carry(self.before, middle, target)?),
        );
        let all = strokes.iter().flat_map(Stroke::path);
        let fit = self.room(all, was, is, [1.0; 2], target);
        Ok(strokes
            .iter()
            .map(|stroke| self.mapped(stroke, was, is, [fit; 2], target))
            .collect())
    }

    /// `stroke` from `start`, stretched by `scale`, and shortened where the screen is too small.
    fn moved(&self, stroke: &Stroke, start: Spot, scale: [f32; 2], target: &Scene) -> Stroke {
        let from = self.before.spot(stroke.from);
        let fit = self.room(stroke.path().into_iter(), from, start, scale, target);
        self.mapped(stroke, from, start, scale.map(|it| it * fit), target)
    }

    /// The share of `path`'s reach around `was` that fits around `is`.
    fn room(
        &self,
        path: impl Iterator<Item = Waypoint>,
        was: Spot,
        is: Spot,
        scale: [f32; 2],
        target: &Scene,
    ) -> f32 {
        let fits = |offset: f32, at: f32, size: f32| match offset {
            MARGIN.. => (size - MARGIN - at) / offset,
            _ if offset < -MARGIN => (MARGIN - at) / offset,
            _ => 1.0,
        };
        path.map(|it| self.before.spot(it.point))
            .fold(1.0_f32, |fit, spot| {
                fit.min(fits((spot.x - was.x) * scale[0], is.x, target.bounds.right))
                    .min(fits(
                        (spot.y - was.y) * scale[1],
                        is.y,
                        target.bounds.bottom,
                    ))
                    .max(1.0 / MOST_STRETCH)
            })
    }

    fn mapped(
        &self,
        stroke: &Stroke,
        was: Spot,
        is: Spot,
        scale: [f32; 2],
        target: &Scene,
    ) -> Stroke {
        let map = |point: ScreenPoint| {
            let spot = self.before.spot(point);
            target.point(Spot {
                x: is.x + (spot.x - was.x) * scale[0],
                y: is.y + (spot.y - was.y) * scale[1],
            })
        };
        Stroke {
            from: map(stroke.from),
            via: (stroke.via.iter())
                .map(|via| Waypoint {
                    point: map(via.point),
                    ..*via
                })
                .collect(),
            to: map(stroke.to),
            ..stroke.clone()
        }
    }
}

impl Pan {
    fn of(stroke: &Stroke, before: &Scene, after: Option<&Scene>) -> Option<Self> {
        let (from, [across, down]) = travel(stroke, before);
        let whole = Self {
            extent: before.bounds,
            follows: false,
        };
        let comes_in = !before.bounds.grown(-EDGE, -EDGE).contains(from.into());
        let change = after.map(|after| (after, Difference::between(before, after)));
        let Some((after, change)) = change.filter(|(_, change)| !change.is_empty()) else {
            // Nothing moved, as at the end of a list.
            return Some(whole);
        };
        let (top, bottom) = (from.y.min(from.y + down), from.y.max(from.y + down));
        let wide = if across.abs() > STRAIGHT * down.abs() {
            // Rows that close the gap of a row that was swiped away lie below it.
            change.height_where(|y| y < top - ROW_REACH) >= CONTENT
        } else {
            change.height_where(|y| y < top - ROW_REACH || y > bottom + ROW_REACH) >= CONTENT
                || matches!(stroke.release, Release::Speed(THROW..))
        };
        let extent = change.bounds()?;
        let slide = (before.bounds == after.bounds)
            .then(|| scroll::slide(&before.luma, &after.luma, extent.into()))
            .flatten();
        let follows = slide.is_some_and(|[x, y]| {
            x * across + y * down > 0.5 * before.px_per_dp() * (across * across + down * down)
        });
        let tall = extent.height() > 2.0 * ROW_REACH;
        (wide || comes_in || (follows && tall)).then_some(Self { extent, follows })
    }
}

/// Where a stroke lands on `scene`, and how far it goes across and down.
fn travel(stroke: &Stroke, scene: &Scene) -> (Spot, [f32; 2]) {
    let (from, to) = (scene.spot(stroke.from), scene.spot(stroke.to));
    (from, [to.x - from.x, to.y - from.y])
}
