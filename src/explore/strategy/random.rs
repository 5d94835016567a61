//! Strategies that learn nothing.

use super::{Situation, Strategy, with_text};
use crate::explore::{Choice, ExploreError, Verb};

/// Any move that the screen offers, each as likely.
pub struct Random(fastrand::Rng);

impl Random {
    /// The same seed gives the same choices on the same screens.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }
}

impl Strategy for Random {
    fn choose(&mut self, now: &Situation<'_>) -> Result<Option<Choice>, ExploreError> {
        let mut moves = now.last.view.moves();
        moves.retain(|(it, _)| !now.refused.contains(&it.verb));
        let choice = self
            .0
            .choice(moves)
            .map(|(it, widget)| Choice::on(it.verb, widget));
        Ok(now
            .overdue_reset()
            .or(choice.map(|choice| with_text(choice, self.0.usize(..)))))
    }
}

/// Taps anywhere on the screen, each place as likely: the baseline for other strategies.
pub struct Taps(fastrand::Rng);

impl Taps {
    /// The same seed gives the same places.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }
}

impl Strategy for Taps {
    fn choose(&mut self, now: &Situation<'_>) -> Result<Option<Choice>, ExploreError> {
        let mut places = (0..100).map(|_| [self.0.f32(), self.0.f32()]);
        let at = places.find(|at| !now.last.view.forbids(*at));
        Ok(now.overdue_reset().or(Some(Choice {
            verb: at.map_or(Verb::Back, |_| Verb::Tap),
            at,
            text: None,
        })))
    }
}
