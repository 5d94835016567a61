//! A target that is driven one step at a time, by a caller who chooses each step by looking.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::clock::Timer;
use super::confine::Confinement;
use super::pace::Pace;
use super::run::GRACE;
use super::watch::{Endless, Sight, Watcher};
use super::{Clock, Fault, Preparation, Replay, ReplayError};
use crate::device::{Action, Crash, Device, DeviceError};
use crate::geometry::{Rotation, Screen};
use crate::script::{Step, StepKind};
use crate::touch::Mapping;

/// For how many pauses between captures a screen must stand still, less some jitter: when it has
/// answered, and when it has not.
const ANSWERED: f32 = 0.5;
const UNANSWERED: f32 = 1.5;
const FIRST_LOOK: Duration = Duration::from_millis(100);

/// What a step led to.
pub(crate) struct Rest {
    pub sight: Rc<Sight>,
    /// Whether the screen differs from the one before the step.
    pub answered: bool,
    /// With the values of variables hidden.
    pub crash: Option<Crash>,
    /// Whether another app is in front.
    pub has_left: bool,
}

/// One life of an app, from its launch.
pub(crate) struct Live<'a> {
    /// Gives the app, the variables and the options. Its steps are not run.
    replay: &'a Replay<'a>,
    app: String,
    timer: Timer<'a>,
    watcher: Watcher,
    mapping: Mapping,
    confinement: Confinement,
    earlier_crashes: usize,
    last: Option<(Step, Instant)>,
}

impl<'a> Live<'a> {
    /// Prepares `device` as a replay would, and starts the app afresh.
    pub fn launch(
        replay: &'a Replay<'a>,
        preparation: &Preparation<'_>,
        rotation: Rotation,
        device: &mut dyn Device,
        clock: &'a dyn Clock,
    ) -> Result<Self, ReplayError> {
        let nameless = || DeviceError::Unsupported("name the app with --app PACKAGE".to_owned());
        let app = replay.app(device).ok_or_else(nameless)?;
        replay.prepare(preparation, rotation, device, clock)?;
        let earlier_crashes = device.crashes(Some(&app))?.unwrap_or_default().len();
        if replay.options.launch {
            device.perform(&Action::Launch(app.clone()))?;
        }
        Ok(Self {
            replay,
            timer: Timer::new(clock),
            watcher: Watcher::new(clock.now()),
            mapping: replay.mapping(device)?,
            confinement: Confinement::new(Some(&app), &replay.options.other_apps),
            app,
            earlier_crashes,
            last: None,
        })
    }

    pub fn screen(&self) -> Screen {
        self.mapping.target
    }

    fn action(&self, step: &Step) -> Result<Option<Action>, Fault> {
        self.replay.action(step, &self.mapping, Some(&self.app))
    }

    /// Whether `device` can do `step`.
    pub fn can_do(&self, device: &dyn Device, step: &Step) -> bool {
        self.action(step)
            .is_ok_and(|action| action.is_none_or(|it| device.check(&it).is_ok()))
    }

    /// Does `step` at its own coordinates.
    pub fn perform(&mut self, device: &mut dyn Device, step: &Step) -> Result<(), Fault> {
        if let Some((last, ended)) = &self.last
            && let Pace::Settled { at_least, .. } =
                Pace::between(last, step, &self.mapping.target, false)
        {
            self.timer.sleep_until(*ended + at_least)?;
        }
        if let Some(action) = self.action(step)? {
            device.perform(&action)?;
        }
        if matches!(step.kind, StepKind::Rotate(_)) {
            self.mapping.target = device.screen()?;
        }
        self.watcher.acted();
        self.confinement.follow(step);
        self.last = Some((step.clone(), self.timer.now()));
        Ok(())
    }

    /// Waits until the screen has stood still for `still`.
    pub fn rest(&mut self, device: &mut dyn Device, still: Duration) -> Result<Rest, Fault> {
        let timeout = self.replay.options.timeout;
        let endless = Endless {
            small: GRACE.min(timeout),
            large: timeout,
        };
        let deadline = self.timer.now() + 2 * timeout;
        self.watcher.disturbed();
        // Two captures that match prove as much as the ones between them would, and each costs the target work.
        let mut due = self.timer.now() + still.min(FIRST_LOOK);
        let look = loop {
            self.timer.sleep_until(due)?;
            due = self.timer.now() + still;
            let look = self
                .watcher
                .look(device, &self.mapping.target, &mut self.timer, endless)?;
            let needed = still.mul_f32(if look.answered { ANSWERED } else { UNANSWERED });
            if look.still_for >= needed || self.timer.now() >= deadline {
                break look;
            }
        };
        if look.sight.is_landscape() != (self.screen().width > self.screen().height) {
            self.mapping.target = device.screen()?;
        }
        let has_left = self
            .confinement
            .stranger(device, &mut self.timer)?
            .is_some();
        let crashes = device.crashes(Some(&self.app))?.unwrap_or_default();
        Ok(Rest {
            sight: look.sight,
            answered: look.answered,
            crash: crashes
                .get(self.earlier_crashes)
                .map(|it| self.replay.secrets.redact_crash(it)),
            has_left,
        })
    }
}
