//! A point on a scene → the widget there: its extent, and the elements that stand for it.

use std::iter::successors;

use super::dp::{PX_PER_DP, Rect, Spot, best_by, disparity};
use super::look::weakest_link;
use super::{Element, ModelError, Scene};
use crate::geometry::{ScreenBox, ScreenPoint};
use crate::picture::Area;

/// A touch this many dp beside an element is still on it: touch targets are larger than their marks.
pub const REACH: f32 = 14.0;
/// Half the height of a list row, and the most that a row between dividers measures.
const HALF_ROW: f32 = 24.0;
const TALLEST_ROW: f32 = 110.0;
/// An element with both sides this long is a picture, within which the place of a touch matters.
pub const PICTURE: f32 = 72.0;

/// What is thinner than this many dp is a piece of an outline, and names nothing beside it.
const SLIVER: f32 = 5.0;

/// Elements of one screen that look this alike can be told apart only by their neighbours.
const TWINS: f32 = 0.8;

/// The widget at a point.
#[derive(Debug, Clone, PartialEq)]
pub struct Widget {
    /// Its extent, as far as the pixels show it.
    pub bounds: ScreenBox,
    /// Its text, or that of its row.
    pub label: Option<String>,
}

impl Scene {
    /// The widget that a touch at `point` is meant for. Reads at most two lines of text.
    pub fn widget_at(&self, point: ScreenPoint) -> Result<Widget, ModelError> {
        let spot = self.spot(point);
        if let Some(number) = self.tile_at(spot) {
            return Ok(Widget {
                bounds: self.screen_box(self.tiles[number].shown),
                label: None,
            });
        }
        let cue = self.cues_at(spot).first().copied();
        let mut label = None;
        if let Some(cue) = cue {
            let element = &self.elements[cue];
            if element.wordy || element.rect.height() < 2.0 * HALF_ROW {
                // Icons pass for single letters and signs, though hardly for digits.
                let word = |text: &&str| {
                    (element.wordy && text.chars().count() > 1)
                        || text.chars().all(|letter| letter.is_ascii_digit())
                };
                label = self.text(self.title_of(cue).unwrap_or(cue))?.filter(word);
            }
            if let (None, Some(caption)) = (
                label,
                self.caption_of(cue)
                    .filter(|&caption| self.surely_names(caption, cue)),
            ) {
                label = self.text(caption)?;
            }
        }
        Ok(Widget {
            bounds: self.screen_box(self.extent(spot, cue.map(|cue| self.elements[cue].rect))),
            label: label.map(str::to_owned),
        })
    }

    /// Whether `rect` is where an app's title and actions are.
    pub(crate) fn in_app_bar(&self, rect: Rect) -> bool {
        rect.centre().y < 76.0
    }

    /// The box, row or panel that holds `spot`: the nearest rules on each side, else the screen's edges.
    pub(crate) fn cell_at(&self, spot: Spot) -> Rect {
        // A line through the touch itself is a track, or the crosshair of "Pointer location".
        let clear = |rule: &&Rect| rule.distance(spot.into()) > 2.0;
        let level = || {
            self.rules
                .level
                .iter()
                .filter(clear)
                .filter(|rule| rule.gap_x(spot.into()) < REACH)
        };
        let above = best_by(level().filter(|rule| rule.bottom < spot.y), |rule| {
            rule.bottom
        });
        let below = best_by(level().filter(|rule| rule.top > spot.y), |rule| -rule.top);
        let mut cell = self.bounds;
        cell.top = above.map_or(cell.top, |rule| rule.bottom);
        cell.bottom = below.map_or(cell.bottom, |rule| rule.top);
        if let (Some(above), Some(below)) = (above, below)
            && (above.left - below.left)
                .abs()
                .max((above.right - below.right).abs())
                < 4.0
            && !self.rules.level.iter().any(|rule| {
                rule.gap_y(*above) < 1.0 && (0.0..HALF_ROW).contains(&rule.gap_x(*above))
            })
        {
            cell.left = cell.left.max(above.left - REACH);
            cell.right = cell.right.min(above.right + REACH);
        }
        for rule in self
            .rules
            .upright
            .iter()
            .filter(clear)
            .filter(|rule| rule.gap_y(spot.into()) < 4.0)
        {
            match rule.right < spot.x {
                true => cell.left = cell.left.max(rule.right),
                false => cell.right = cell.right.min(rule.left),
            }
        }
        cell.union(spot.into())
    }

    /// The elements that may stand for a touch at `spot`, the best first; none on a blank expanse.
    pub(crate) fn cues_at(&self, spot: Spot) -> Vec<usize> {
        let (touch, cell) = (Rect::from(spot), self.cell_at(spot));
        let cost = |index: usize| {
            let element = &self.elements[index];
            let rect = element.rect;
            let (distance, down) = (rect.distance(touch), rect.gap_y(touch).max(0.0));
            let inside = cell.contains(rect.centre().into());
            let speck = if rect.longer_side() < 9.0 && distance > 0.0 {
                6.0
            } else {
                0.0
            };
            if rect.width().min(rect.height()) > PICTURE {
                (distance == 0.0).then(|| 8.0 + rect.size() / self.bounds.size())
            } else if distance < 1.0 || (inside && distance < REACH) {
                Some(
                    distance
                        + speck
                        + if element.wordy {
                            0.0
                        } else {
                            1.0 - rect.size() / 1e4
                        },
                )
            } else if inside
                && rect.width().min(rect.height()) > SLIVER
                && (down < HALF_ROW || cell.height() < TALLEST_ROW)
                && self.is_plain_towards(spot, rect)
            {
                let unnamed = if element.wordy {
                    0.0
                } else {
                    25.0 + 0.3 * distance
                };
                let behind = if rect.left > spot.x { 25.0 } else { 0.0 };
                Some(30.0 + 3.0 * down + 0.1 * distance + unnamed + behind + 10.0 * speck)
            } else {
                None
            }
        };
        let mut costs: Vec<_> = (0..self.elements.len())
            .filter_map(|index| Some((index, cost(index)?)))
            .collect();
        costs.sort_by(|a, b| a.1.total_cmp(&b.1));
        costs.into_iter().map(|(index, _)| index).collect()
    }

    /// Whether the ground stays the same from `spot` across to `rect`, as in a row and unlike on a map.
    fn is_plain_towards(&self, spot: Spot, rect: Rect) -> bool {
        let way = Rect::from(spot)
            .union(
                Spot {
                    x: rect.nearest(spot).x,
                    ..spot
                }
                .into(),
            )
            .grown(0.0, 1.0);
        let Some(way) = Area::from(way).shared_with(Area::of(&self.luma)) else {
            return true;
        };
        let inked = |x: usize| {
            self.elements.iter().any(|element| {
                element.rect.grown(3.0, 3.0).contains(
                    Spot {
                        x: x as f32 / PX_PER_DP,
                        ..spot
                    }
                    .into(),
                )
            })
        };
        let mut levels: Vec<u8> = (way.left..way.right)
            .step_by(4)
            .filter(|&x| !inked(x))
            .map(|x| self.luma.row(way.top)[x])
            .collect();
        levels.sort_unstable();
        levels.len() < 8
            || levels
                .windows(levels.len() * 4 / 5)
                .any(|run| run[run.len() - 1] - run[0] < 14)
    }

    /// The line of text that names an element: the one under it, or the first of its row.
    pub(crate) fn caption_of(&self, index: usize) -> Option<usize> {
        let rect = self.elements[index].rect;
        let cost = |other: Rect| {
            let (across, down) = (rect.gap_x(other), rect.gap_y(other));
            let under = (0.0..16.0).contains(&(other.top - rect.bottom))
                && (other.centre().x - rect.centre().x).abs() < 4.0;
            let cut = || {
                self.rules.upright.iter().any(|rule| {
                    rule.gap_y(rect) < 0.0
                        && rule.gap_x(rect) > 2.0
                        && rule.gap_x(other) > 0.0
                        && rect.union(other).gap_x(*rule) < 0.0
                })
            };
            if under && !self.elements[index].wordy {
                Some(down)
            } else if across > 0.0 && down < 6.0 && !cut() {
                let lower = if other.top > rect.centre().y {
                    12.0
                } else {
                    0.0
                };
                Some(
                    20.0 + lower + 0.03 * across + (other.centre().y - rect.centre().y).abs()
                        - other.width().min(80.0) / 8.0,
                )
            } else {
                None
            }
        };
        let lines = self
            .elements
            .iter()
            .enumerate()
            .filter(|(other, line)| line.wordy && *other != index);
        best_by(
            lines.filter_map(|(other, line)| Some((other, cost(line.rect)?))),
            |(_, cost)| -cost,
        )
        .map(|(other, _)| other)
    }

    /// The line of text that lies right over element `index`.
    pub(crate) fn line_over(&self, index: usize) -> Option<usize> {
        let lower = self.elements[index].rect;
        self.elements.iter().position(|line| {
            line.wordy
                && line.rect.gap_x(lower) < -line.rect.width() / 2.0
                && (0.0..lower.height()).contains(&(lower.top - line.rect.bottom))
        })
    }

    /// The stronger line right above `index`, when that is the second line of a row.
    fn title_of(&self, index: usize) -> Option<usize> {
        let line = &self.elements[index];
        self.elements.iter().position(|title| {
            let (upper, lower) = (title.rect, line.rect);
            let above = upper.centre().y < lower.top
                && lower.top - upper.bottom < 1.3 * lower.height()
                && (upper.left - lower.left).abs() < 3.0;
            let stronger =
                title.contrast() > 1.2 * line.contrast() || upper.height() > 1.25 * lower.height();
            title.wordy
                && line.wordy
                && above
                && stronger
                && self.cell_at(lower.centre()).top <= upper.centre().y
        })
    }

    /// Whether other rows hold the same thing, as with a switch or a delete button in a list.
    pub(crate) fn repeats_in_column(&self, index: usize) -> bool {
        let element = &self.elements[index];
        let in_column = |other: &&Element| {
            other.rect.gap_y(element.rect) > 0.0 && other.rect.gap_x(element.rect) < 0.0
        };
        let same_letters = |other: &Element| {
            weakest_link([element, other].map(|line| (&self.luma, line.rect.into()))) > 0.65
        };
        self.elements.iter().filter(in_column).any(|other| {
            other.look.likeness(&element.look) > TWINS && (!element.wordy || same_letters(other))
        })
    }

    /// For an element that other rows hold too, the line that tells its row from theirs.
    pub(crate) fn row_name(&self, index: usize) -> Option<usize> {
        self.repeats_in_column(index)
            .then(|| self.title_of(index).or_else(|| self.caption_of(index)))?
    }

    /// Whether a touch on `caption` would do what one on the icon does. It would not for a row's delete button.
    fn surely_names(&self, caption: usize, icon: usize) -> bool {
        let (text, rect) = (self.elements[caption].rect, self.elements[icon].rect);
        let same_ground = self.elements[caption]
            .ground
            .abs_diff(self.elements[icon].ground)
            < 24;
        let leading = (0.0..36.0).contains(&(text.left - rect.right));
        let switch =
            text.right < rect.left && rect.aspect() > 1.4 && rect.left > 0.6 * self.bounds.width();
        text.top > rect.bottom || (!self.in_app_bar(rect) && same_ground && (leading || switch))
    }

    /// The lines that make one text with line `index`, from the top.
    pub(crate) fn paragraph(&self, index: usize) -> Vec<usize> {
        let continues = |upper: &Element, lower: &Element| {
            let (a, b) = (upper.rect, lower.rect);
            let aligned = (a.left - b.left)
                .abs()
                .min((a.centre().x - b.centre().x).abs())
                .min((a.right - b.right).abs())
                < 3.0;
            let close =
                b.centre().y > a.bottom && b.top - a.bottom < 0.85 * a.height().max(b.height());
            upper.wordy
                && lower.wordy
                && aligned
                && close
                && disparity(a.height(), b.height()) < 1.4
                && upper.ink.abs_diff(lower.ink) < 40
        };
        let above = |&line: &usize| {
            self.elements
                .iter()
                .position(|other| continues(other, &self.elements[line]))
        };
        let below = |&line: &usize| {
            self.elements
                .iter()
                .position(|other| continues(&self.elements[line], other))
        };
        let mut lines: Vec<usize> = successors(Some(index), above).collect();
        lines.reverse();
        lines.extend(successors(below(&index), below));
        lines
    }

    /// The extent of the widget at `spot`, for which `cue` stands.
    pub(crate) fn extent(&self, spot: Spot, cue: Option<Rect>) -> Rect {
        let cell = self.cell_at(spot);
        let Some(rect) = cue else {
            return cell;
        };
        let alone = || {
            !self
                .elements
                .iter()
                .any(|other| cell.contains(other.rect) && other.rect.distance(rect) > REACH)
        };
        if cell.height() < TALLEST_ROW
            && cell.contains(rect)
            && (rect.distance(spot.into()) > REACH || (rect.aspect() > 1.5 && alone()))
        {
            return cell;
        }
        let padding = |side: f32| (20.0 - side / 2.0).max(4.0);
        rect.grown(padding(rect.width()), padding(rect.height()))
            .union(spot.into())
            .within(self.bounds)
    }
}
