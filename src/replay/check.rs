//! A script's steps → a target's actions, and the checks of them all that come before the first.

use super::{Fault, Replay, ReplayError, name_step};
use crate::device::{Action, Device, DeviceError};
use crate::geometry::{Rotation, Screen, ScreenPoint};
use crate::interrupt;
use crate::script::{AppAction, Expectation, Orientation, Press, Step, StepKind, parse_link};
use crate::touch::Mapping;
use crate::vision::text::models_status;

impl Replay<'_> {
    pub(super) fn check_inputs(&self) -> Result<(), ReplayError> {
        match (self.script.steps.len(), self.part().len()) {
            (0, _) => return Err(ReplayError::Empty),
            (steps, 0) => return Err(ReplayError::NoPart(steps)),
            _ => {}
        }
        let (variables, folder) = (&self.options.variables, &self.options.folder);
        let checked = self.check_each(|step| {
            match &step.kind {
                StepKind::Type(text)
                | StepKind::Expect(Expectation::Text(text) | Expectation::NoText(text)) => {
                    text.expand(variables)?;
                }
                StepKind::Open(link) => {
                    drop(parse_link(&link.expand(variables)?).map_err(Fault::Link)?)
                }
                StepKind::Expect(Expectation::Frame(path)) => {
                    path.load(folder)?;
                    models_status()?;
                }
                StepKind::Press(_) | StepKind::Permission(_) => models_status()?,
                StepKind::Touch(_)
                    if !self.options.blind
                        && step
                            .before
                            .as_ref()
                            .is_some_and(|path| path.resolve(folder).is_ok()) =>
                {
                    models_status()?
                }
                _ => {}
            }
            Ok(())
        });
        checked.map(drop)
    }

    /// The app that the script's steps mean on `device`.
    pub(super) fn app(&self, device: &dyn Device) -> Option<String> {
        self.script.app.clone().or_else(|| device.own_app())
    }

    pub(super) fn mapping(&self, device: &mut dyn Device) -> Result<Mapping, DeviceError> {
        Ok(Mapping {
            recorded: self.script.screen,
            target: device.screen()?,
            long_press: device.describe().long_press,
        })
    }

    /// For each step, why it will be skipped. Only optional ones can be.
    pub(super) fn check_target(
        &self,
        device: &mut dyn Device,
        mut mapping: Mapping,
    ) -> Result<Vec<Option<String>>, ReplayError> {
        let app = self.app(device);
        self.launch(app.as_deref())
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
        self.check_each(|step| {
            if let Some(action) = self.action(step, &mapping, app.as_deref())? {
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
                StepKind::Expect(Expectation::Text(_) | Expectation::NoText(_)) => {
                    // Listing a phone's text takes seconds, so it is tried only if none can be read.
                    models_status()
                        .or_else(|error| device.text()?.map(drop).ok_or(Fault::from(error)))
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
            .map(
                |(index, step)| match self.part().contains(&index).then(|| check(step)) {
                    _ if interrupt::requested() => Err(Fault::Interrupted.into()),
                    None | Some(Ok(())) => Ok(None),
                    Some(Err(Fault::Device(DeviceError::Unsupported(reason)))) if step.optional => {
                        Ok(Some(self.secrets.redact(&reason)))
                    }
                    Some(Err(cause)) => Err(ReplayError::Refused {
                        step: name_step(index, step),
                        cause,
                    }),
                },
            )
            .collect()
    }

    /// What `step` sends to the target, if anything. A widget that has yet to be found is taken
    /// to be in the screen's middle.
    pub(super) fn action(
        &self,
        step: &Step,
        mapping: &Mapping,
        app: Option<&str>,
    ) -> Result<Option<Action>, Fault> {
        let variables = &self.options.variables;
        let press = |press: Press| {
            Action::Touch(mapping.compile(&press.at(ScreenPoint { x: 0.5, y: 0.5 })))
        };
        let app = || {
            let nameless = "the app has no name; give it with --app, or as `app` in the script";
            app.map(str::to_owned)
                .ok_or(DeviceError::Unsupported(nameless.to_owned()))
        };
        Ok(Some(match &step.kind {
            StepKind::Touch(touch) => Action::Touch(mapping.compile(touch)),
            StepKind::Press(kind) => press(*kind),
            StepKind::Permission(_) => press(Press::Tap(None)),
            StepKind::Type(text) => Action::Text(text.expand(variables)?),
            StepKind::Key(key) => Action::Key(*key),
            StepKind::Rotate(orientation) => {
                Action::Rotate(orientation.rotation_on(&mapping.target))
            }
            StepKind::App(AppAction::Start) => Action::Resume(app()?),
            StepKind::App(AppAction::Close) => Action::Close(app()?),
            StepKind::App(AppAction::Shortcut(label)) => Action::Shortcut {
                app: app()?,
                label: label.clone(),
            },
            StepKind::Open(link) => {
                let url = parse_link(&link.expand(variables)?).map_err(Fault::Link)?;
                Action::Open { app: app()?, url }
            }
            StepKind::Wait(_) | StepKind::Expect(_) | StepKind::Unexplained => return Ok(None),
        }))
    }

    pub(super) fn launch(&self, app: Option<&str>) -> Option<Action> {
        let app = app.filter(|_| self.options.launch && self.part().start == 0)?;
        // A script that begins by starting its app must find it closed, for a cold start.
        Some(match self.script.steps[0].kind {
            StepKind::App(AppAction::Start | AppAction::Shortcut(_)) => {
                Action::Close(app.to_owned())
            }
            _ => Action::Launch(app.to_owned()),
        })
    }

    /// Which way up the recording is at the first step to run, when the script says.
    pub(super) fn first_orientation(&self) -> Option<Orientation> {
        let turned = (self.script.steps[..self.part().start].iter().rev()).find_map(|step| {
            match step.kind {
                StepKind::Rotate(orientation) => Some(orientation),
                _ => None,
            }
        });
        turned
            .or((self.script.screen)
                .map(|screen| Orientation::of_size(screen.width, screen.height)))
    }

    /// The rotation that `target` needs before the first step, if it is the wrong way up.
    pub(super) fn first_rotation(&self, target: &Screen) -> Option<Rotation> {
        (self.first_orientation())
            .filter(|wanted| wanted.is_landscape() != (target.width > target.height))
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
