//! Tells a translated screen from another page with the same layout.

use whatlang::{Detector, detect};

use crate::vision::{ModelError, Scene};

/// The reader gets about two letters out of each height of a line's length. Where it gets this
/// many times fewer on one screen, that screen is in a script that it does not know.
const ILLEGIBLE: f32 = 2.0;
/// How sure the choice between two languages must be, for each of the two texts.
const SURE: f64 = 0.6;

/// Some lines of one screen.
#[derive(Default)]
pub struct Sample {
    text: String,
    /// Their length, in their own heights.
    length: f32,
}

impl Sample {
    pub fn add(&mut self, scene: &Scene, line: usize) -> Result<(), ModelError> {
        self.text.extend([&scene.reading(line)?.text, " "]);
        self.length += scene.elements[line].rect.aspect();
        Ok(())
    }

    fn legibility(&self) -> f32 {
        self.text
            .chars()
            .filter(|letter| letter.is_alphabetic())
            .count() as f32
            / self.length
    }

    /// Whether the two are surely in different languages.
    pub fn is_foreign_to(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.legibility(), other.legibility());
        if ours.max(theirs) > ILLEGIBLE * ours.min(theirs) {
            return true;
        }
        let (Some(ours), Some(theirs)) = (detect(&self.text), detect(&other.text)) else {
            return false;
        };
        let judge = Detector::with_allowlist(vec![ours.lang(), theirs.lang()]);
        let sure = |sample: &Self| {
            judge
                .detect(&sample.text)
                .is_some_and(|verdict| verdict.confidence() > SURE)
        };
        ours.script() != theirs.script()
            || (ours.lang() != theirs.lang() && sure(self) && sure(other))
    }
}
