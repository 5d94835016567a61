//! Waits until a target's screen has answered the last action and come to rest.

use std::time::Duration;

use super::Fault;
use super::clock::Timer;
use super::glance::{Cells, Glance};
use crate::device::Device;

/// Two pictures this far apart must match. Shorter takes a pause in an animation for its end.
const QUIET: Duration = Duration::from_millis(100);

/// The same for the first look, when an app may still be building its first screen.
const FIRST_QUIET: Duration = Duration::from_millis(400);

/// Motion within this part of the screen, which holds a 48 dp spinner, may go on for ever.
const SMALL_SHARE: f32 = 0.025;

/// How a wait ended.
#[must_use]
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Settle {
    /// The screen is at rest, but for small motion that has outlasted the patience.
    Still {
        /// Whether it differs from the screen before the last action.
        answered: bool,
    },
    /// Much of the screen was still moving at the deadline.
    TimedOut,
    /// The target hides its screen, so the wait was blind.
    Hidden,
}

/// Watches one target's screen over a whole run.
#[derive(Default)]
pub(super) struct Watcher {
    /// The screen when the last wait ended.
    last: Option<Glance>,
    /// Where a spinner or the like was found, which later waits ignore while it goes on.
    restless: Cells,
    /// Whether the last wait timed out, as it would at every step of a game or a video.
    busy: bool,
}

impl Watcher {
    /// Whether the screen was wider than tall when it was last seen.
    pub fn saw_landscape(&self) -> Option<bool> {
        self.last.as_ref().map(Glance::is_landscape)
    }

    /// Waits for rest, for at most `timeout`. Where looking cannot tell (no answer yet, a spinner,
    /// a hidden screen), waits for `patience`.
    pub fn settle(
        &mut self,
        device: &mut dyn Device,
        timer: &mut Timer<'_>,
        patience: Duration,
        timeout: Duration,
    ) -> Result<Settle, Fault> {
        let start = timer.now();
        let deadline = start
            + if std::mem::take(&mut self.busy) {
                patience
            } else {
                timeout
            };
        let before = self.last.take();
        let quiet = if before.is_some() { QUIET } else { FIRST_QUIET };
        let mut answered = before.is_none();
        // The small patch in which all motion has stayed, and since when.
        let (mut stirring, mut stirring_since) = (Cells::default(), start);
        loop {
            let capture = timer.look(device)?;
            if capture.hidden {
                self.last = None;
                timer.sleep_until(start + patience)?;
                return Ok(Settle::Hidden);
            }
            let now = timer.now();
            let glance = Glance::of(&capture.picture);
            if let (false, Some(before)) = (answered, &before) {
                answered = !glance
                    .moved_since(before)
                    .without(&self.restless)
                    .is_empty();
            }
            let moved = self.last.as_ref().map(|last| glance.moved_since(last));
            self.last = Some(glance);
            if let Some(moved) = moved {
                let news = moved.without(&self.restless);
                stirring = news.with(&stirring);
                if news.is_empty() {
                    if answered || now >= start + patience {
                        if moved.is_empty() {
                            self.restless = Cells::default();
                        }
                        return Ok(Settle::Still { answered });
                    }
                } else if stirring.share() > SMALL_SHARE {
                    (stirring, stirring_since) = (Cells::default(), now);
                } else if now >= stirring_since + patience {
                    self.restless = stirring.grown().with(&self.restless);
                    return Ok(Settle::Still { answered });
                }
                if now >= deadline {
                    self.busy = true;
                    return Ok(Settle::TimedOut);
                }
            }
            timer.sleep_until(now + quiet)?;
        }
    }
}
