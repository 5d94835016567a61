//! Captures of a target → whether its screen has answered the last action and come to rest.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::Fault;
use super::clock::Timer;
use super::glance::{Cells, Glance};
use crate::device::{Capture, Device};
use crate::geometry::Screen;
use crate::vision::Scene;

/// From asking for one capture to asking for the next. Shorter takes a pause in an animation for
/// its end.
const INTERVAL: Duration = Duration::from_millis(100);

/// The same once nothing has moved for [`IDLE`], so that a long wait costs little.
const IDLE_INTERVAL: Duration = Duration::from_millis(250);
const IDLE: Duration = Duration::from_millis(500);

/// A blinking caret moves at most this many cells, and never keeps a screen from being at rest.
const CARET_CELLS: usize = 3;

/// Motion within this part of the screen, which holds a 48 dp spinner, is small.
const SMALL_SHARE: f32 = 0.025;

/// Motion that has been ignored counts again once it has paused for this long.
const PAUSE: Duration = Duration::from_secs(1);

/// One appearance of a target's screen. It is taken apart when that is first needed.
pub(crate) struct Sight {
    capture: Capture,
    glance: Glance,
    px_per_dp: f32,
    scene: OnceCell<Scene>,
}

impl Sight {
    pub fn scene(&self) -> &Scene {
        (self.scene).get_or_init(|| Scene::new(&self.capture.picture, Some(self.px_per_dp)))
    }

    pub fn is_hidden(&self) -> bool {
        self.capture.hidden
    }

    pub fn is_landscape(&self) -> bool {
        self.glance.is_landscape()
    }
}

/// What one look found.
pub(super) struct Look {
    /// The screen. It is the same value for as long as the screen stays as it is.
    pub sight: Rc<Sight>,
    /// For how long nothing has moved, but for what moves endlessly. Zero until two captures match.
    pub still_for: Duration,
    /// Whether the screen differs from the one before the last action.
    pub answered: bool,
    /// Whether much of the screen moves endlessly, as a video does.
    pub busy: bool,
}

/// How long motion must last to count as endless.
#[derive(Clone, Copy)]
pub(super) struct Endless {
    /// That of a spinner's size.
    pub small: Duration,
    /// Any other.
    pub large: Duration,
}

/// Watches one target's screen over a whole run.
pub(super) struct Watcher {
    latest: Option<Rc<Sight>>,
    before: Option<Rc<Sight>>,
    /// When the latest capture was asked for. `None` when an action has come since.
    asked: Option<Instant>,
    still_since: Instant,
    /// Where the screen has moved since it was last at rest, and since when.
    moving: (Cells, Instant),
    /// The small patch in which motion has stayed, and since when.
    stirring: (Cells, Instant),
    /// Where endless motion was found, and when it was last seen.
    restless: (Cells, Instant),
}

impl Watcher {
    pub fn new(now: Instant) -> Self {
        let nowhere = || (Cells::default(), now);
        Self {
            latest: None,
            before: None,
            asked: None,
            still_since: now,
            moving: nowhere(),
            stirring: nowhere(),
            restless: nowhere(),
        }
    }

    /// The screen when it was last seen.
    pub fn latest(&self) -> Option<Rc<Sight>> {
        self.latest.clone()
    }

    /// The screen before the last step's action.
    pub fn before(&self) -> Option<Rc<Sight>> {
        self.before.clone()
    }

    /// Notes a step's action, whose answer is now awaited.
    pub fn acted(&mut self) {
        self.before = self.latest();
        self.disturbed();
    }

    /// Notes an action of replay's own, after which the screen must come to rest anew.
    pub fn disturbed(&mut self) {
        self.asked = None;
    }

    /// Takes the next capture, when that is due.
    pub fn look(
        &mut self,
        device: &mut dyn Device,
        screen: &Screen,
        timer: &mut Timer<'_>,
        endless: Endless,
    ) -> Result<Look, Fault> {
        if let Some(asked) = self.asked {
            let idle = asked.saturating_duration_since(self.still_since) >= IDLE;
            timer.sleep_until(asked + if idle { IDLE_INTERVAL } else { INTERVAL })?;
        }
        let first = self.asked.replace(timer.now()).is_none();
        let capture = timer.look(device)?;
        let (now, glance) = (timer.now(), Glance::of(&capture.picture));
        let moved = (self.latest.as_ref()).map(|latest| glance.moved_since(&latest.glance));
        match &moved {
            Some(moved) if !first => self.follow(moved, now, endless),
            _ => {
                self.still_since = now;
                (self.moving, self.stirring) = ((Cells::default(), now), (Cells::default(), now));
            }
        }
        let sight = match (self.latest.take(), moved) {
            (Some(same), Some(moved)) if moved.is_empty() && same.is_hidden() == capture.hidden => {
                same
            }
            _ => {
                let across = capture.picture.width().min(capture.picture.height());
                let scale = across as f32 / screen.width.min(screen.height) as f32;
                Rc::new(Sight {
                    capture,
                    glance,
                    px_per_dp: screen.px_per_dp() * scale,
                    scene: OnceCell::new(),
                })
            }
        };
        self.latest = Some(sight.clone());
        let differs = |before: &Rc<Sight>| {
            let moved = sight.glance.moved_since(&before.glance);
            !moved.without(&self.restless.0).is_empty()
        };
        Ok(Look {
            answered: self.before.as_ref().is_none_or(differs),
            still_for: now - self.still_since,
            busy: self.restless.0.share() > 4.0 * SMALL_SHARE,
            sight,
        })
    }

    fn follow(&mut self, moved: &Cells, now: Instant, endless: Endless) {
        let news = moved.without(&self.restless.0);
        if news.count() < moved.count() {
            self.restless.1 = now;
        } else if now >= self.restless.1 + PAUSE {
            self.restless.0 = Cells::default();
        }
        if news.count() <= CARET_CELLS {
            return;
        }
        if now >= self.still_since + PAUSE {
            (self.moving, self.stirring) = ((Cells::default(), now), (Cells::default(), now));
        }
        self.still_since = now;
        self.moving.0 = news.with(&self.moving.0);
        self.stirring.0 = news.with(&self.stirring.0);
        let ignored = if self.stirring.0.share() > SMALL_SHARE {
            self.stirring = (Cells::default(), now);
            (now >= self.moving.1 + endless.large).then_some(&news)
        } else {
            (now >= self.stirring.1 + endless.small).then_some(&self.stirring.0)
        };
        if let Some(cells) = ignored {
            self.restless = (cells.grown().with(&self.restless.0), now);
        }
    }
}
