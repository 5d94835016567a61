//! Finds a widget by its text alone, for steps that have no picture.

use super::words::same_text;
use super::{Evidence, Found, hierarchy};
use crate::geometry::ScreenPoint;
use crate::vision::dp::{Rect, disparity};
use crate::vision::text::likeness;
use crate::vision::{ModelError, Scene};

/// A Latin letter's width in heights of its line; other scripts are about twice as wide.
const LETTER: f32 = 0.55;
/// Lines whose length is off by more than this factor are not read.
const MOST_STRETCH: f32 = 2.3;

/// The widget on `target` that says `label`. Of several, the one nearest to `near`, else the first.
pub fn find_label(
    label: &str,
    near: Option<ScreenPoint>,
    target: &Scene,
) -> Result<Option<Found>, ModelError> {
    let origin = near.map_or(target.bounds.at([0.0; 2]), |point| target.spot(point));
    let distance = |rect: Rect| rect.distance(origin.into());
    let found = |rect: Rect, evidence, score| Found {
        point: target.point(rect.centre()),
        bounds: target.screen_box(rect),
        evidence,
        score,
    };
    if let Some(found) = hierarchy::find_named(label, origin, target) {
        return Ok(Some(found));
    }
    let length: f32 = label
        .chars()
        .map(|letter| {
            if letter < '\u{2e80}' {
                LETTER
            } else {
                2.0 * LETTER
            }
        })
        .sum();
    let shaped = |&index: &usize| {
        let element = &target.elements[index];
        (element.wordy || length < 2.0) && disparity(element.rect.aspect(), length) < MOST_STRETCH
    };
    let mut lines: Vec<usize> = (0..target.elements.len()).filter(shaped).collect();
    lines.sort_by(|&a, &b| {
        distance(target.elements[a].rect).total_cmp(&distance(target.elements[b].rect))
    });
    let mut close = None;
    for index in lines {
        let (text, rect) = (&target.reading(index)?.text, target.elements[index].rect);
        match likeness(text, label) {
            _ if !same_text(text, label) => {}
            1.0 => return Ok(Some(found(rect, Evidence::Text, 1.0))),
            score => close = close.or(Some(found(rect, Evidence::Text, score))),
        }
    }
    Ok(close)
}
