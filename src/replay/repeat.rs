//! Runs a script several times on one target, each time from a known state.

use std::path::PathBuf;

use super::{
    Clock, Fault, Observer, Replay, ReplayError, RunResult, TargetResult, Verdict, Wanted,
};
use crate::device::{Action, Device, DeviceError};
use crate::geometry::Rotation;

/// What to do before every run, in the order of these fields.
#[derive(Default)]
pub struct Preparation<'a> {
    /// Apps to install.
    pub install: Vec<PathBuf>,
    /// Files to copy to the target.
    pub push: Vec<PathBuf>,
    /// Whether to erase the data of the script's app.
    pub reset: bool,
    /// Scripts to run, such as one that signs in.
    pub setup: Vec<Replay<'a>>,
}

impl Replay<'_> {
    /// Prepares `device` and runs the script, `times` times over or until a run is stopped.
    pub fn repeat(
        &self,
        times: usize,
        preparation: &Preparation<'_>,
        device: &mut dyn Device,
        clock: &dyn Clock,
        observer: &mut dyn Observer,
    ) -> TargetResult {
        let mut runs: Vec<RunResult> = Vec::new();
        let mut run_all = || -> Result<(), ReplayError> {
            let rotation = device.screen()?.rotation;
            while runs.len() < times
                && runs
                    .last()
                    .is_none_or(|run| run.verdict != Verdict::Stopped)
            {
                self.prepare(preparation, rotation, device, clock)?;
                runs.push(self.run_with(device, clock, observer)?);
            }
            Ok(())
        };
        let failure = run_all()
            .err()
            .map(|error| self.secrets.redact(&error.to_string()));
        TargetResult::of(device.describe().name, runs, failure)
    }

    /// Turns `device` back to `rotation`, and does all of `preparation`.
    pub(super) fn prepare(
        &self,
        preparation: &Preparation<'_>,
        rotation: Rotation,
        device: &mut dyn Device,
        clock: &dyn Clock,
    ) -> Result<(), ReplayError> {
        if device.screen()?.rotation != rotation {
            device.perform(&Action::Rotate(rotation))?;
        }
        let mut actions: Vec<_> = preparation
            .install
            .iter()
            .cloned()
            .map(Action::Install)
            .collect();
        actions.extend(preparation.push.iter().cloned().map(Action::Push));
        if preparation.reset {
            let nameless =
                "--reset needs the app's name; give it with --app, or as `app` in the script";
            let app = self
                .app(device)
                .ok_or_else(|| DeviceError::NotSent(nameless.to_owned()))?;
            actions.push(Action::Reset(app));
        }
        if !actions.is_empty() || !preparation.setup.is_empty() {
            // Nothing is erased or installed for a script that could not run.
            actions.iter().try_for_each(|action| device.check(action))?;
            let mapping = self.mapping(device)?;
            self.check_target(device, mapping)?;
        }
        for action in &actions {
            if crate::interrupt::requested() {
                return Err(Fault::Interrupted.into());
            }
            device.perform(action)?;
        }
        for setup in &preparation.setup {
            let result = (setup.run_with(device, clock, &mut |_| {}))
                .map_err(|error| ReplayError::Setup(format!("could not run: {error}")))?;
            if !Wanted::Reproduced.accepts(result.verdict) {
                return Err(ReplayError::Setup(format!(
                    "ended as {}: {}",
                    result.verdict, result.reason
                )));
            }
        }
        Ok(())
    }
}
