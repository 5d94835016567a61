//! A script's steps → a target's actions, and the checks of them all that come before the first.

use super::{Fault, Replay, ReplayError, name_step};
use crate::device::{Action, Device, DeviceError};
use crate::geometry::{Rotation, Screen};
use crate::interrupt;
use crate::script::{Expectation, FramePath, Orientation, Step, StepKind};
use crate::touch::Mapping;

/// How much a screen's shape may differ from a frame's, for the two to be laid out alike.
const SHAPE_TOLERANCE: f32 = 0.01;

/// The same for its size in dp, which a recording gives only roughly.
const SIZE_TOLERANCE: f32 = 0.05;

impl Replay<'_> {
    pub(super) fn check_inputs(&self) -> Result<(), ReplayError> {
        if self.script.steps.is_empty() {
            return Err(ReplayError::Empty);
        }
        let checked = self.check_each(|step| {
            match &step.kind {
                StepKind::Type(text) | StepKind::Expect(Expectation::Text(text)) => {
                    text.expand(&self.options.variables)?;
                }
                StepKind::Expect(Expectation::Frame(path)) => {
                    path.load(&self.options.folder)?;
                }
                _ => {}
            }
            Ok(())
        });
        checked.map(drop)
    }

    /// For each step, why it will be skipped. Only optional ones can be.
    pub(super) fn check_target(
        &self,
        device: &mut dyn Device,
        mut mapping: Mapping,
    ) -> Result<Vec<Option<String>>, ReplayError> {
        self.launch()
            .iter()
            .try_for_each(|launch| device.check(launch))?;
        if let Some(rotation) = self.first_rotation(&mapping.target) {
            device.check(&Action::Rotate(rotation)).map_err(|cause| {
                DeviceError::Unsupported(format!(
                    "the target must be turned to match the script's `screen`, but {cause}"
                ))
            })?;
            mapping.target = turned(mapping.target, rotation);
        }
        // Asked once and only if needed, since reading a phone's text takes seconds.
        let mut reads_text = None;
        self.check_each(|step| {
            if let Some(action) = self.action(step, &mapping)? {
                device.check(&action)?;
                if let Action::Rotate(rotation) = action {
                    mapping.target = turned(mapping.target, rotation);
                }
            }
            match &step.kind {
                StepKind::Expect(Expectation::Crash) => {
                    let tells = device.crashes(self.script.app.as_deref())?.is_some();
                    require(
                        tells,
                        "this target cannot report crashes; expect a text or a frame",
                    )
                }
                StepKind::Expect(Expectation::Text(_)) => {
                    if reads_text.is_none() {
                        reads_text = Some(device.text()?.is_some());
                    }
                    require(
                        reads_text == Some(true),
                        "this target cannot read its screen's text; expect a frame",
                    )
                }
                StepKind::Expect(Expectation::Frame(path)) => {
                    self.check_frame(path, &mapping.target)
                }
                _ => Ok(()),
            }
        })
    }

    fn check_each(
        &self,
        mut check: impl FnMut(&Step) -> Result<(), Fault>,
    ) -> Result<Vec<Option<String>>, ReplayError> {
        (self.script.steps.iter().enumerate())
            .map(|(index, step)| match check(step) {
                _ if interrupt::requested() => Err(Fault::Interrupted.into()),
                Ok(()) => Ok(None),
                Err(Fault::Device(DeviceError::Unsupported(reason))) if step.optional => {
                    Ok(Some(reason))
                }
                Err(cause) => Err(ReplayError::Refused {
                    step: name_step(index, step),
                    cause,
                }),
            })
            .collect()
    }

    /// On another layout a frame would never match, and a bug would pass for fixed.
    fn check_frame(&self, path: &FramePath, target: &Screen) -> Result<(), Fault> {
        let frame = path.load(&self.options.folder)?;
        let near = |a: f32, b: f32, tolerance: f32| (a / b - 1.0).abs() <= tolerance;
        let (width, height) = (target.width as f32, target.height as f32);
        let same_shape = near(
            frame.width() as f32 / frame.height() as f32,
            width / height,
            SHAPE_TOLERANCE,
        );
        let same_size =
            (self.script.screen.filter(|screen| screen.density.is_some())).is_none_or(|screen| {
                near(
                    screen.size_dp(width > height)[0],
                    width / target.px_per_dp(),
                    SIZE_TOLERANCE,
                )
            });
        require(
            same_shape && same_size,
            "a frame can be compared only on a screen of the recorded shape and size in dp; \
             use such a target, or expect a text",
        )
    }

    /// What `step` sends to the target, if anything.
    pub(super) fn action(&self, step: &Step, mapping: &Mapping) -> Result<Option<Action>, Fault> {
        Ok(Some(match &step.kind {
            StepKind::Touch(touch) => Action::Touch(mapping.compile(touch)),
            StepKind::Type(text) => Action::Text(text.expand(&self.options.variables)?),
            StepKind::Key(key) => Action::Key(*key),
            StepKind::Rotate(orientation) => {
                Action::Rotate(orientation.rotation_on(&mapping.target))
            }
            StepKind::Press(_) | StepKind::App(_) | StepKind::Permission(_) | StepKind::Open(_) => {
                let refusal = "replay cannot perform this kind of step".to_owned();
                return Err(DeviceError::Unsupported(refusal).into());
            }
            StepKind::Wait(_) | StepKind::Expect(_) | StepKind::Unexplained => return Ok(None),
        }))
    }

    pub(super) fn launch(&self) -> Option<Action> {
        (self.script.app.clone())
            .filter(|_| self.options.launch)
            .map(Action::Launch)
    }

    /// Which way up the recording began, when the script says.
    pub(super) fn first_orientation(&self) -> Option<Orientation> {
        (self.script.screen).map(|screen| Orientation::of_size(screen.width, screen.height))
    }

    /// The rotation that `target` needs before the first step, if it is the wrong way up.
    pub(super) fn first_rotation(&self, target: &Screen) -> Option<Rotation> {
        (self.first_orientation())
            .filter(|wanted| *wanted != Orientation::of_size(target.width, target.height))
            .map(|wanted| wanted.rotation_on(target))
    }
}

fn require(holds: bool, refusal: &str) -> Result<(), Fault> {
    if holds {
        Ok(())
    } else {
        Err(DeviceError::Unsupported(refusal.to_owned()).into())
    }
}

fn turned(screen: Screen, rotation: Rotation) -> Screen {
    let swaps = screen.rotation.is_sideways() != rotation.is_sideways();
    let (width, height) = if swaps {
        (screen.height, screen.width)
    } else {
        (screen.width, screen.height)
    };
    Screen {
        width,
        height,
        rotation,
        ..screen
    }
}
