//! A scene's texts and icons, placed in dp.

use crate::locate;
use crate::vision::dp::{Rect, disparity};
use crate::vision::text::Line;
use crate::vision::{ModelError, Scene};

/// App bars end within this many dp of the top. They stay put when the content scrolls.
const TOP_BARS: f32 = 80.0;

/// The same for an app's tabs and the navigation bar, at the bottom.
pub const BOTTOM_BARS: f32 = 110.0;

/// Text that is struck through has no separate letters. It is known by these proportions and dp.
const LINE_ASPECT: f32 = 4.0;
const LINE_HEIGHTS: std::ops::Range<f32> = 9.0..26.0;

/// One text or icon of a scene.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub scene: &'a Scene,
    pub index: usize,
    pub rect: Rect,
    /// Whether it looks like several letters.
    pub wordy: bool,
}

impl<'a> Item<'a> {
    /// What the reader makes of it.
    pub fn reading(&self) -> Result<&'a Line, ModelError> {
        self.scene.reading(self.index)
    }

    /// Whether the two have about the same proportions.
    pub fn is_shaped_like(&self, other: &Item<'_>) -> bool {
        disparity(self.rect.aspect(), other.rect.aspect()) < 1.3
    }

    /// Whether it lies where content scrolls.
    pub fn is_in_body(&self) -> bool {
        is_in_body(self.rect, self.scene)
    }
}

/// Whether `rect` lies on `scene` between the bars, and above any keyboard.
pub fn is_in_body(rect: Rect, scene: &Scene) -> bool {
    let (centre, screen) = (rect.centre(), scene.bounds);
    let bottom = scene
        .keyboard
        .map_or(screen.bottom - BOTTOM_BARS, |keys| keys.top);
    (TOP_BARS..bottom).contains(&centre.y) && (0.0..screen.right).contains(&centre.x)
}

/// What the app shows on `scene`.
pub fn items(scene: &Scene) -> impl Iterator<Item = Item<'_>> {
    (scene.elements.iter().enumerate())
        .filter(|(index, _)| scene.is_content(*index))
        .map(move |(index, element)| Item {
            scene,
            index,
            rect: element.rect,
            wordy: element.wordy
                || (element.rect.aspect() > LINE_ASPECT
                    && LINE_HEIGHTS.contains(&element.rect.height())),
        })
}

/// Each item of `source`, and the one of `target` that looks and lies like it.
pub fn paired<'a>(source: &'a Scene, target: &'a Scene) -> Vec<(Item<'a>, Option<Item<'a>>)> {
    let pairs = locate::pairs(source, target);
    let partner = |item: &Item<'_>| {
        let mark = source.mark(item.index);
        let (_, partner) = pairs.iter().find(|(it, _)| *it == mark)?;
        items(target).find(|item| target.mark(item.index) == *partner)
    };
    items(source).map(|item| (item, partner(&item))).collect()
}

/// A list has at least this many lines of text that begin at the same place.
const LIST_ROWS: usize = 3;

/// Whether `scene` shows a list or a page of text, and not a map or a picture.
pub fn shows_list(scene: &Scene) -> bool {
    let lines = items(scene).filter(|item| item.wordy && item.is_in_body());
    let lefts: Vec<f32> = lines.map(|line| line.rect.left).collect();
    (lefts.iter())
        .any(|left| lefts.iter().filter(|it| (*it - left).abs() < 2.0).count() >= LIST_ROWS)
}
