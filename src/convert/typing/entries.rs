//! Passages and keys → the steps of a script.

use std::time::Duration;

use super::Entry;
use super::masks::fingerprint;
use super::passage::Passage;
use super::touches::Touch;
use crate::convert::DOUBTFUL_BELOW;
use crate::script::{Key, Step, StepKind, Template};
use crate::vision::ModelError;

/// The confidence in a key that is known only by its effect.
const UNSEEN_KEY: f32 = 0.75;
/// A step that no touch times is put this long before its first effect, so that the frame
/// before it shows none.
const AHEAD: Duration = Duration::from_millis(20);

/// Gives each secret a variable, and equal secrets the same.
#[derive(Default)]
pub struct Variables(Vec<(String, Passage)>);

impl Variables {
    fn name(&mut self, passage: &Passage, stem: &str) -> Result<String, ModelError> {
        if !self.0.is_empty()
            && let Some(print) = fingerprint(passage)?
        {
            for (name, other) in &self.0 {
                if fingerprint(other)?.as_ref() == Some(&print) {
                    return Ok(name.clone());
                }
            }
        }
        let taken = self
            .0
            .iter()
            .filter(|(name, _)| name.starts_with(stem))
            .count();
        let name = if taken == 0 {
            stem.to_owned()
        } else {
            format!("{stem}_{}", taken + 1)
        };
        self.0.push((name.clone(), passage.clone()));
        Ok(name)
    }
}

/// The deletions and the text of `passage`, and the unseen key that follows them.
pub fn of_passage(passage: &Passage, variables: &mut Variables) -> Result<Vec<Entry>, ModelError> {
    let ([first, end], spelling) = (passage.span(), &passage.spelling);
    let start = if passage.presses.is_empty() {
        first.saturating_sub(AHEAD)
    } else {
        first
    };
    let mut steps = vec![Step::new(StepKind::Key(Key::Delete)); spelling.deleted];
    if let Some(stem) = passage.secret {
        let variable = format!("${{{}}}", variables.name(passage, stem)?);
        steps.push(Step::new(StepKind::Type(
            variable.parse().expect("a stem is a name"),
        )));
    } else if !spelling.typed.is_empty() {
        steps.push(Step {
            confidence: Some(spelling.confidence).filter(|sure| *sure < DOUBTFUL_BELOW),
            ..Step::new(StepKind::Type(Template::literal(&spelling.typed)))
        });
    }
    if passage.erased {
        steps.extend(
            spelling
                .typed
                .chars()
                .map(|_| Step::new(StepKind::Key(Key::Delete))),
        );
    }
    let gestures = passage.presses.iter().map(|press| press.gesture).collect();
    let unseen = passage.then.map(|(key, at)| Entry {
        start: at.saturating_sub(AHEAD).max(end),
        end: at,
        gestures: Vec::new(),
        steps: vec![Step {
            confidence: Some(UNSEEN_KEY),
            ..Step::new(StepKind::Key(key))
        }],
    });
    Ok([Entry {
        start,
        end,
        gestures,
        steps,
    }]
    .into_iter()
    .chain(unseen)
    .collect())
}

/// An entry that puts `kind` in the place of `touch`, or nothing.
pub fn of_touch(touch: &Touch, kind: Option<StepKind>) -> Entry {
    Entry {
        start: touch.down,
        end: touch.up,
        gestures: vec![touch.gesture],
        steps: kind.into_iter().map(Step::new).collect(),
    }
}
