//! The recorded screens around a step → how much of its effect a target shows.

use std::rc::Rc;

use super::{Difference, paired};
use crate::vision::Scene;

/// A list has shifted when this many of its lines have moved up or down by this many dp.
const SHIFT: (usize, f32) = (3, 16.0);

/// Whether lines that both screens show lie at other heights, as after a row came or went.
fn has_shifted(old: &Scene, new: &Scene) -> bool {
    let moved = paired(old, new).into_iter().filter(|(item, partner)| {
        item.wordy && partner.is_some_and(|it| (it.rect.top - item.rect.top).abs() > SHIFT.1)
    });
    moved.count() >= SHIFT.0
}

/// What one step changed in the recording.
pub struct Effect {
    /// The screens before and after, each with the items that only it has.
    sides: [(Rc<Scene>, Vec<usize>); 2],
    /// Whether anything changed at all, be it only a colour or a digit, and not by a keyboard.
    pub is_visible: bool,
    shifts: bool,
}

impl Effect {
    pub fn between(old: Rc<Scene>, new: Rc<Scene>) -> Self {
        let difference = Difference::between(&old, &new);
        let only_on = |scene: &Scene, other: &Scene| -> Vec<usize> {
            // Shapes in photos and maps come and go by chance, so only text counts.
            (paired(scene, other).into_iter())
                .filter(|(item, partner)| {
                    item.wordy && partner.is_none() && difference.touches(item.rect)
                })
                .map(|(item, _)| item.index)
                .collect()
        };
        // A keyboard squeezes the app, and the target may have none.
        let opens_keyboard = new.keyboard().is_some() && old.keyboard().is_none();
        let gone = if opens_keyboard {
            Vec::new()
        } else {
            only_on(&old, &new)
        };
        let come = only_on(&new, &old);
        Self {
            is_visible: !difference.is_empty() && !opens_keyboard,
            shifts: old.keyboard().is_some() == new.keyboard().is_some() && has_shifted(&old, &new),
            sides: [(old, gone), (new, come)],
        }
    }

    /// Whether the recorded list shifted, and the target's has not since it was `earlier`.
    pub fn awaits_shift(&self, earlier: &Scene, target: &Scene) -> bool {
        self.shifts && !has_shifted(earlier, target)
    }

    /// How many lines of text came or went.
    pub fn size(&self) -> usize {
        self.sides.iter().map(|(_, items)| items.len()).sum()
    }

    /// The share of those that have come or gone on `target` too. `None` when there are none.
    ///
    /// Only what can still happen counts: `earlier`, the target before the step, may never have
    /// shown what goes, or may have had room for what comes.
    pub fn share_on(&self, earlier: Option<&Scene>, target: &Scene) -> Option<f32> {
        let shown = |(scene, items): &(Rc<Scene>, Vec<usize>), target: &Scene| -> Vec<usize> {
            (paired(scene, target).into_iter())
                .filter(|(item, partner)| partner.is_some() && items.contains(&item.index))
                .map(|(item, _)| item.index)
                .collect()
        };
        let [old, new] = &self.sides;
        let could_go = earlier.map_or_else(|| old.1.clone(), |earlier| shown(old, earlier));
        let stayed = shown(old, target);
        let gone = could_go.iter().filter(|it| !stayed.contains(it)).count();
        let had = earlier.map_or(Vec::new(), |earlier| shown(new, earlier));
        let come = shown(new, target)
            .iter()
            .filter(|it| !had.contains(it))
            .count();
        let all = could_go.len() + new.1.len() - had.len();
        (all > 0).then(|| (gone + come) as f32 / all as f32)
    }
}
