//! The recorded screens around a step → how much of its effect a target shows.

use std::cell::OnceCell;
use std::rc::Rc;

use super::anchors::Anchors;
use super::marks::BOTTOM_BARS;
use super::reading::{shows, text_of};
use super::{Difference, items, paired, says};
use crate::vision::Scene;

/// A list has shifted when this many of its lines have moved up or down by this many dp.
const SHIFT: (usize, f32) = (3, 16.0);

/// What a keyboard moves as it closes goes further than this share of its height. A row moves less.
const BY_KEYBOARD: f32 = 1.0 / 3.0;

/// From this share of an effect on, the target has answered.
pub const ARRIVED: f32 = 0.5;

/// How far down each line has moved that both screens show at different heights.
fn shifts(old: &Scene, new: &Scene) -> Vec<f32> {
    let furthest = match (old.keyboard, new.keyboard) {
        (None, Some(_)) => return Vec::new(),
        (Some(keys), None) => BY_KEYBOARD * keys.height(),
        _ => f32::MAX,
    };
    (paired(old, new).into_iter())
        .filter(|(item, _)| item.wordy)
        .filter_map(|(item, partner)| Some(partner?.rect.top - item.rect.top))
        .filter(|way| (SHIFT.1..furthest).contains(&way.abs()))
        .collect()
}

/// The indices of the lines that only the old screen has, and of those that only the new one has.
type Lines = [Vec<usize>; 2];

/// What one step changed in the recording.
pub struct Effect {
    /// The screens before and after.
    scenes: [Rc<Scene>; 2],
    /// By their looks alone, which is quick, and once they have been read.
    seeming: Lines,
    read: OnceCell<Lines>,
    /// Whether anything changed at all, be it only a colour or a digit, and not by a keyboard.
    pub is_visible: bool,
    shifts: Vec<f32>,
}

/// How much of an effect a target shows.
#[derive(Clone, Copy)]
pub struct Progress {
    /// How many lines of text could come or go there. Never zero.
    pub lines: usize,
    /// The share of them that have.
    pub share: f32,
}

impl Effect {
    pub fn between(old: Rc<Scene>, new: Rc<Scene>) -> Self {
        let difference = Difference::between(&old, &new);
        let only_on = |scene: &Scene, other: &Scene| -> Vec<usize> {
            // A keyboard squeezes the app, and the target may have none.
            let squeezed = match (scene.keyboard, other.keyboard) {
                (None, Some(keys)) => keys.top - BOTTOM_BARS,
                _ => f32::MAX,
            };
            // Shapes in photos and maps come and go by chance, so only text counts.
            (paired(scene, other).into_iter())
                .filter(|(item, partner)| item.wordy && partner.is_none())
                .filter(|(item, _)| item.rect.top < squeezed && difference.touches(item.rect))
                .map(|(item, _)| item.index)
                .collect()
        };
        let opens_keyboard = new.keyboard.is_some() && old.keyboard.is_none();
        let gone = match opens_keyboard {
            true => Vec::new(),
            false => only_on(&old, &new),
        };
        Self {
            seeming: [gone, only_on(&new, &old)],
            read: OnceCell::new(),
            is_visible: !difference.is_empty() && !opens_keyboard,
            shifts: shifts(&old, &new),
            scenes: [old, new],
        }
    }

    /// Whether the recorded list shifted, and the target's has not since it was `earlier`.
    pub fn awaits_shift(&self, earlier: &Scene, target: &Scene) -> bool {
        self.shifts.len() >= SHIFT.0 && shifts(earlier, target).len() < SHIFT.0
    }

    /// Whether rows have changed places, as when a list is sorted.
    pub fn reorders(&self) -> bool {
        let rising = self.shifts.iter().filter(|way| **way < 0.0).count();
        rising.min(self.shifts.len() - rising) > 1
    }

    /// How far `target` has come since it was `earlier`. `None` when no text would tell.
    /// The lines are read only when it seems to lag.
    pub fn progress(&self, earlier: Option<&Scene>, target: &Scene) -> Option<Progress> {
        let [old, new] = &self.scenes;
        let anchors = Anchors::new(new, target);
        let shown = |scene: &Scene, target: &Scene| -> Vec<usize> {
            let pairs = paired(scene, target).into_iter();
            pairs
                .filter_map(|(it, to)| to.and(Some(it.index)))
                .collect()
        };
        let stayed = shown(old, target);
        let had = earlier.map(|earlier| [old, new].map(|scene| shown(scene, earlier)));
        // Only what can still happen counts: the target may never have shown what goes, and may
        // have had room for what comes, or have none.
        let of = |[going, coming]: &Lines| {
            let gone = (going.iter())
                .filter(|line| had.as_ref().is_none_or(|[old, _]| old.contains(line)))
                .map(|line| !stayed.contains(line));
            let come = (anchors.pairs.iter())
                .filter(|(item, _)| coming.contains(&item.index))
                .filter(|(item, _)| {
                    had.as_ref()
                        .is_none_or(|[_, new]| !new.contains(&item.index))
                })
                .filter(|(item, partner)| partner.is_some() || anchors.would_show(item.rect))
                .map(|(_, partner)| partner.is_some());
            let all = Vec::from_iter(gone.chain(come));
            (!all.is_empty()).then(|| Progress {
                lines: all.len(),
                share: all.iter().filter(|done| **done).count() as f32 / all.len() as f32,
            })
        };
        match of(&self.seeming)? {
            arrived if arrived.share >= ARRIVED => Some(arrived),
            _ => of(self.read()),
        }
    }

    /// Whether the reader finds on `target` most of the texts that came. That is slow, but a map
    /// or a photo behind them does not confuse it.
    pub fn is_read_on(&self, target: &Scene) -> bool {
        let [_, come] = self.read();
        let texts = items(&self.scenes[1]).filter(|item| come.contains(&item.index));
        let texts = texts.filter_map(|item| text_of(&item).ok()?);
        let shown = texts.filter(|text| shows(target, text, &[]).unwrap_or(false));
        !come.is_empty() && shown.count() as f32 >= ARRIVED * come.len() as f32
    }

    fn read(&self) -> &Lines {
        (self.read).get_or_init(|| [0, 1].map(|side| self.read_lines(side)))
    }

    /// Those seeming lines of one screen that are text, and that the other does not say after all.
    fn read_lines(&self, side: usize) -> Vec<usize> {
        let (scene, other) = (&self.scenes[side], &self.scenes[1 - side]);
        let unpaired = (paired(other, scene).into_iter())
            .filter(|(item, partner)| item.wordy && partner.is_none());
        let said: Vec<&str> = unpaired
            .filter_map(|(item, _)| Some(item.reading().ok()?.text.as_str()))
            .collect();
        items(scene)
            .filter(|item| self.seeming[side].contains(&item.index))
            // Without the text models, looks must do.
            .filter(|item| text_of(item).map_or(true, |it| it.is_some_and(|it| !says(&said, it))))
            .map(|item| item.index)
            .collect()
    }
}
