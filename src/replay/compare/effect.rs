//! The recorded screens around a step → how much of its effect a target shows.

use std::rc::Rc;

use super::{Difference, paired};
use crate::vision::Scene;

/// What one step changed in the recording.
pub struct Effect {
    /// The screens before and after, each with the items that only it has.
    sides: [(Rc<Scene>, Vec<usize>); 2],
    /// Whether anything changed at all, be it only a colour or a digit.
    pub is_visible: bool,
}

impl Effect {
    pub fn between(old: Rc<Scene>, new: Rc<Scene>) -> Self {
        let difference = Difference::between(&old, &new);
        let only_on = |scene: &Rc<Scene>, other: &Scene| {
            let lone = (paired(scene, other).into_iter())
                .filter(|(item, partner)| partner.is_none() && difference.touches(item.rect));
            (scene.clone(), lone.map(|(item, _)| item.index).collect())
        };
        Self {
            sides: [only_on(&old, &new), only_on(&new, &old)],
            is_visible: !difference.is_empty(),
        }
    }

    /// How many texts and icons came or went.
    pub fn size(&self) -> usize {
        self.sides.iter().map(|(_, items)| items.len()).sum()
    }

    /// The share of those that have come or gone on `target` too. `None` when there are none.
    ///
    /// What was not on `earlier`, the target before the step, cannot go: a smaller screen never
    /// showed it.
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
        let all = could_go.len() + new.1.len();
        (all > 0).then(|| (gone + shown(new, target).len()) as f32 / all as f32)
    }
}
