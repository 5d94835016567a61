//! A script's frames → which of its steps look as if they could go, without asking a target.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use crate::locate::{locate, resemblance};
use crate::replay::compare::Difference;
use crate::replay::frames::Frames;
use crate::replay::place::fingers;
use crate::script::{Script, Step, StepKind, Touch};
use crate::vision::Scene;

/// A step may find its widget by scrolling on a screen that resembles its own this much.
const SAME_PAGE: f32 = 0.3;
/// The longest loop that is looked for, which keeps the work linear in the script's length.
const LONGEST_LOOP: usize = 30;

pub(super) struct Cuts<'a> {
    steps: &'a [Step],
    frames: Frames<'a>,
    joins: HashMap<[usize; 2], bool>,
}

impl<'a> Cuts<'a> {
    pub fn new(script: &'a Script, folder: &'a Path) -> Self {
        Self {
            steps: &script.steps,
            frames: Frames::new(script, folder).keeping(2 * LONGEST_LOOP),
            joins: HashMap::new(),
        }
    }

    fn before(&mut self, index: usize) -> Option<Rc<Scene>> {
        self.frames.get(&self.steps.get(index)?.before)
    }

    /// `kept` without each run of up to `longest` steps that ends on the screen on which it began.
    pub fn without_loops(&mut self, kept: &[usize], longest: usize) -> Vec<usize> {
        let mut direct = Vec::<usize>::new();
        for &index in kept {
            let steps = self.steps;
            let acts = |index: &usize| {
                steps
                    .get(*index)
                    .is_some_and(|it| !matches!(it.kind, StepKind::Expect(_)))
            };
            let reach = direct
                .iter()
                .rev()
                .take(longest.min(LONGEST_LOOP))
                .take_while(|it| acts(it))
                .count();
            let now = self.before(index).filter(|_| acts(&index));
            let began = (direct.len() - reach..direct.len()).find(|&place| {
                let screens = now.clone().zip(self.before(direct[place]));
                screens.is_some_and(|(now, then)| Difference::between(&then, &now).is_empty())
            });
            direct.truncate(began.unwrap_or(usize::MAX));
            direct.push(index);
        }
        direct
    }

    /// Whether the step at `next` could be done on the screen that came before the one at `first`.
    pub fn could_join(&mut self, first: usize, next: Option<usize>) -> bool {
        let Some((next, StepKind::Touch(touch))) =
            next.and_then(|it| Some((it, &self.steps.get(it)?.kind)))
        else {
            return true;
        };
        if let Some(&known) = self.joins.get(&[first, next]) {
            return known;
        }
        let could = self
            .before(next)
            .zip(self.before(first))
            .is_none_or(|(own, other)| {
                matches!(touch, Touch::Swipe(_) | Touch::Multi(_))
                    || resemblance(&own, &other) >= SAME_PAGE
                    || !matches!(locate(&own, fingers(touch)[0][0], &other), Ok(None))
            });
        self.joins.insert([first, next], could);
        could
    }
}
