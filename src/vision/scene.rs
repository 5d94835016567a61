//! A picture of a screen → the lines of text, icons and pictures on it.

use std::sync::OnceLock;

use super::dp::{PX_PER_DP, Rect, Spot};
use super::edges::{self, Rules};
use super::group::{TALLEST_TEXT, group};
use super::look::Look;
use super::text::{Line, read_line, read_text};
use super::{ModelError, Node, crosshair, keyboard, ops, tiles};
use crate::geometry::{ScreenBox, ScreenPoint};
use crate::picture::{Area, Picture, Plane};

/// A screen's sides are taken to lie between these many dp.
const SIDES: (f32, f32) = (16.0, 2400.0);
/// The most elements kept, the largest first. Only photos and maps come near it.
const MOST_ELEMENTS: usize = 400;
/// What is shorter than this many dp, and stands on texture, is a fragment of a photo.
const FRAGMENT: f32 = 22.0;
/// An element that ends within this many dp of the top may be in the status bar.
const STATUS_BAR: f32 = 26.0;
/// What is shorter than this many dp comes and goes with the quality of the picture.
const SPECK: f32 = 9.0;
/// Icons are read as letters too, but with less confidence than this.
const LEGIBLE: f32 = 0.8;

/// One screen, taken apart. Text is read when it is first asked for, so keep a scene while the screen stays.
#[derive(Debug, Clone)]
pub struct Scene {
    pub(crate) picture: Picture,
    pub(crate) luma: Plane,
    pub(crate) bounds: Rect,
    pub(crate) rules: Rules,
    pub(crate) elements: Vec<Element>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) keyboard: Option<Rect>,
    /// The photos of a grid, in reading order.
    pub(crate) tiles: Vec<tiles::Tile>,
    lines: OnceLock<Vec<Line>>,
}

/// A line of text, an icon or a picture, as callers see it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mark {
    /// Its place.
    pub area: ScreenBox,
    /// Whether it looks like several letters.
    pub wordy: bool,
}

/// A line of text, an icon or a picture.
#[derive(Debug, Clone)]
pub(crate) struct Element {
    pub rect: Rect,
    /// Whether it has the strokes of several letters. A lone letter counts as an icon.
    pub wordy: bool,
    pub look: Look,
    /// The brightness around it, and of what stands out most from that.
    pub ground: u8,
    pub ink: u8,
    /// Whether it stands on a photo or the like.
    pub textured: bool,
    reading: OnceLock<Line>,
}

impl Scene {
    /// Takes `picture` apart. Without its pixels to a dp, these are guessed from its shape.
    pub fn new(picture: &Picture, px_per_dp: Option<f32>) -> Self {
        let blank = Picture::new(1, 1);
        let picture = if picture.is_empty() { &blank } else { picture };
        let sides = [picture.width(), picture.height()].map(|side| side as f32);
        let px_per_dp = px_per_dp
            .filter(|&density| density > 0.0)
            .unwrap_or_else(|| guess_density(sides));
        let size = sides
            .map(|side| ((side / px_per_dp).clamp(SIDES.0, SIDES.1) * PX_PER_DP).round() as usize);
        let mut picture = ops::resized(picture, Area::of_picture(picture), size);
        let crosshair = crosshair::remove(&mut picture);
        let luma = ops::luma(&picture);
        let (rules, marks) = edges::trace(&picture, crosshair);
        let mut rects = group(marks);
        rects.retain(|&rect| rect.longer_side() > FRAGMENT || !is_textured(&luma, rect));
        rects.truncate(MOST_ELEMENTS);
        let bounds = Area::of(&luma).into();
        let keyboard = keyboard::find(rects.iter().copied(), bounds);
        let tiles = tiles::find(&luma, &rules);
        let mut elements: Vec<Element> = rects
            .into_iter()
            .map(|rect| Element::new(&luma, rect))
            .collect();
        // The outline of a larger button has gone with the rules; that of a small one goes here.
        let words: Vec<Rect> = elements
            .iter()
            .filter(|element| element.wordy)
            .map(|element| element.rect)
            .collect();
        let frames = |outer: Rect| {
            outer.height() < TALLEST_TEXT
                && words.iter().any(|&word| {
                    outer.grown(-3.0, -3.0).contains(word) && word.width() > outer.width() / 3.0
                })
        };
        elements.retain(|element| !frames(element.rect));
        for element in &mut elements {
            // Words on a plain ground are a dialog's or a label's, and no part of a photo.
            let is_label = element.wordy && !is_textured(&luma, element.rect.grown(4.0, 4.0));
            element.textured |= !is_label
                && tiles
                    .iter()
                    .any(|tile| tile.shown.contains(element.rect.centre().into()));
        }
        Self {
            bounds,
            picture,
            luma,
            rules,
            elements,
            keyboard,
            tiles,
            nodes: Vec::new(),
            lines: OnceLock::new(),
        }
    }

    /// The screen at the size at which it is worked on.
    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// The pixels of [`Scene::picture`] to a dp.
    pub fn px_per_dp(&self) -> f32 {
        PX_PER_DP
    }

    /// The place on the screen of an area of [`Scene::picture`].
    pub fn box_of(&self, area: Area) -> ScreenBox {
        self.screen_box(area.into())
    }

    /// All the text in [`Scene::picture`]. The first call takes a few hundred milliseconds.
    pub fn lines(&self) -> Result<&[Line], ModelError> {
        if let Some(lines) = self.lines.get() {
            return Ok(lines);
        }
        let lines = read_text(&self.picture, Area::of(&self.luma))?;
        Ok(self.lines.get_or_init(|| lines))
    }

    /// What the app shows: no specks, and nothing of the status bar or the keyboard.
    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        (0..self.elements.len())
            .filter(|&index| self.is_content(index))
            .map(|index| self.mark(index))
    }

    /// Where a soft keyboard with letters covers the screen.
    pub fn keyboard(&self) -> Option<ScreenBox> {
        self.keyboard.map(|rect| self.screen_box(rect))
    }

    pub(crate) fn mark(&self, index: usize) -> Mark {
        let element = &self.elements[index];
        Mark {
            area: self.screen_box(element.rect),
            wordy: element.wordy,
        }
    }

    pub(crate) fn is_content(&self, index: usize) -> bool {
        let element = &self.elements[index];
        let on_keys = self
            .keyboard
            .is_some_and(|keys| element.rect.centre().y > keys.top);
        element.rect.longer_side() > SPECK
            && !element.in_status_bar()
            && !on_keys
            && !element.textured
    }

    /// The number of the grid's photo that shows at `spot`.
    pub(crate) fn tile_at(&self, spot: Spot) -> Option<usize> {
        self.tiles
            .iter()
            .position(|tile| tile.shown.contains(spot.into()))
    }

    /// Adds the view hierarchy as further evidence.
    #[must_use]
    pub fn with_nodes(mut self, nodes: Vec<Node>) -> Self {
        self.nodes = nodes;
        self
    }

    pub(crate) fn spot(&self, point: ScreenPoint) -> Spot {
        self.bounds.nearest(self.bounds.at([point.x, point.y]))
    }

    pub(crate) fn point(&self, spot: Spot) -> ScreenPoint {
        let [x, y] = self.bounds.shares(self.bounds.nearest(spot));
        ScreenPoint { x, y }
    }

    pub(crate) fn rect(&self, area: ScreenBox) -> Rect {
        Rect::from(self.spot(area.top_left)).union(self.spot(area.bottom_right).into())
    }

    pub(crate) fn screen_box(&self, rect: Rect) -> ScreenBox {
        let [top_left, bottom_right] =
            [[0.0; 2], [1.0; 2]].map(|corner| self.point(rect.at(corner)));
        ScreenBox {
            top_left,
            bottom_right,
        }
    }

    /// What the reader makes of an element.
    pub(crate) fn reading(&self, index: usize) -> Result<&Line, ModelError> {
        let element = &self.elements[index];
        if let Some(line) = element.reading.get() {
            return Ok(line);
        }
        let line = self.read(element.rect)?;
        Ok(element.reading.get_or_init(|| line))
    }

    /// Reads the line whose letters fill `rect`.
    pub(crate) fn read(&self, rect: Rect) -> Result<Line, ModelError> {
        read_line(
            &self.picture,
            rect.grown(0.3 * rect.height(), 0.28 * rect.height()).into(),
        )
    }

    /// An element's text, if it has any that is legible.
    pub(crate) fn text(&self, index: usize) -> Result<Option<&str>, ModelError> {
        let line = self.reading(index)?;
        Ok((line.confidence >= LEGIBLE).then_some(&line.text))
    }
}

/// Phones are about 400 dp across. The squarer a screen is, the likelier it is a tablet's.
fn guess_density([width, height]: [f32; 2]) -> f32 {
    let (short, long) = (width.min(height), width.max(height));
    let short_in_dp = match (long / short, width > height) {
        (1.72.., false) | (1.95.., true) => 400.0,
        (1.72.., true) => 500.0,
        (1.63.., false) => 450.0,
        (_, false) => 620.0,
        (_, true) => 750.0,
    };
    // No screen has fewer pixels than dp, though a shrunken copy has a little fewer.
    (short / short_in_dp).max((short / 400.0).min(0.75))
}

/// The median brightness just outside `area`, and the median deviation from it.
fn rim(luma: &Plane, area: Area) -> (u8, u8) {
    let rim = area.grown(2, luma);
    let sides =
        (rim.top..rim.bottom).flat_map(|y| [luma.row(y)[rim.left], luma.row(y)[rim.right - 1]]);
    let mut levels: Vec<u8> = [rim.top, rim.bottom - 1]
        .iter()
        .flat_map(|&y| &luma.row(y)[rim.left..rim.right])
        .copied()
        .chain(sides)
        .collect();
    let middle = levels.len() / 2;
    let ground = *levels.select_nth_unstable(middle).1;
    (
        ground,
        levels
            .select_nth_unstable_by_key(middle, |level| level.abs_diff(ground))
            .1
            .abs_diff(ground),
    )
}

/// Whether `rect` lies on a photo or the like, and not on a plain ground.
pub(crate) fn is_textured(luma: &Plane, rect: Rect) -> bool {
    const PLAIN: u8 = 6;
    Area::from(rect)
        .shared_with(Area::of(luma))
        .is_some_and(|area| rim(luma, area).1 > PLAIN)
}

impl Element {
    pub fn new(luma: &Plane, rect: Rect) -> Self {
        let area = Area::from(rect);
        let (ground, _) = rim(luma, area);
        let rows = [3, 5, 7]
            .map(|tenths| &luma.row(area.top + area.height() * tenths / 10)[area.left..area.right]);
        let levels = rows.iter().flat_map(|row| row.iter().copied());
        let ink = levels
            .max_by_key(|level| level.abs_diff(ground))
            .unwrap_or(ground);
        let inked =
            |level: u8| u32::from(level.abs_diff(ground)) * 5 > u32::from(ink.abs_diff(ground)) * 2;
        let strokes = |row: &&[u8]| {
            row.windows(2)
                .filter(|pair| !inked(pair[0]) && inked(pair[1]))
                .count()
        };
        let strokes = rows.iter().map(strokes).max().unwrap_or(0) as f32;
        let wordy = (5.5..TALLEST_TEXT).contains(&rect.height())
            && rect.aspect() > 1.25
            && strokes >= 3.0_f32.max(0.9 * rect.aspect());
        Self {
            rect,
            wordy,
            look: Look::of(luma, area),
            ground,
            ink,
            textured: is_textured(luma, rect)
                || (!wordy
                    && is_textured(luma, rect.grown(8.0, 8.0))
                    && is_textured(luma, rect.grown(14.0, 14.0))),
            reading: OnceLock::new(),
        }
    }

    /// The brighter of its ink and its ground. A scrim lowers it; a dark theme hardly does.
    pub fn light(&self) -> f32 {
        self.ground.max(self.ink).into()
    }

    pub fn contrast(&self) -> f32 {
        self.ground.abs_diff(self.ink).into()
    }

    pub fn in_status_bar(&self) -> bool {
        self.rect.bottom < STATUS_BAR
    }
}
