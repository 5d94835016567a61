//! The rig as a target: it parks the arm to look, and checks its aim whenever the screen has shifted.

use std::path::Path;
use std::time::{Duration, Instant};

use super::arm::Arm;
use super::plan::{Planner, screen_of};
use super::sight::{Backdrop, MOST_SHIFT};
use super::{Config, RigError, keys};
use crate::camera::plane::{Homography, SQUARE};
use crate::camera::{Camera, CameraError, Eye, View, xy};
use crate::device::{Action, Capture, Description, Device, DeviceError};
use crate::geometry::Screen;
use crate::picture::Picture;
use crate::touch::TouchPlan;

/// A smaller shift, in mm, is followed without checking the aim.
const LEAST_SHIFT: f64 = 0.3;
/// The stylus must be seen within this many mm of where it should be.
const MOST_MISS: f64 = 1.0;
/// The places tried for that, and how much of their surroundings must be lit.
const TRIES: usize = 4;
const LIT_SHARE: f64 = 0.85;

/// The maps from the screen, as it lies in `view`, to the robot's places.
#[derive(Clone, Copy)]
struct Aim {
    view: View,
    touching: Homography,
    raised: Homography,
}

impl Aim {
    /// The aim at a screen that has been moved to `view` under a camera that has not.
    fn after_phone_moved(&self, view: &View) -> Option<Self> {
        let was = view.corners().map(|corner| self.view.place(corner));
        Some(Self {
            view: *view,
            touching: Homography::onto(was.map(|place| self.touching.apply(place)))?,
            raised: Homography::onto(was.map(|place| self.raised.apply(place)))?,
        })
    }

    /// The most mm between a corner of this aim and that of `other`.
    fn apart(&self, other: &Self) -> f64 {
        let apart = |corner| (self.touching.apply(corner) - other.touching.apply(corner)).length();
        SQUARE.map(apart).into_iter().fold(0.0, f64::max)
    }
}

/// A calibrated camera and robot.
pub struct Rig {
    arm: Arm,
    camera: Camera,
    eye: Eye,
    config: Config,
    calibrated: Aim,
    aim: Aim,
    /// Since when the arm has been out of view.
    parked: Option<Instant>,
}

impl From<RigError> for DeviceError {
    fn from(error: RigError) -> Self {
        match error {
            RigError::Stopped(..) => Self::MaybeSent(error.to_string()),
            _ => Self::NotSent(error.to_string()),
        }
    }
}

impl Rig {
    /// Opens the rig that the file at `path` describes.
    pub fn load(path: &Path) -> Result<Self, RigError> {
        Self::open(Config::load(path)?)
    }

    /// Starts the camera and the robot, and checks that they still agree. Nothing is touched.
    pub fn open(config: Config) -> Result<Self, RigError> {
        config.check().map_err(RigError::Calibration)?;
        let ((camera, view), found) = (config.open_camera()?, &config.calibration);
        let map = |corners| Homography::onto(corners).ok_or(CameraError::BadCorners);
        let aim = Aim {
            view,
            touching: map(found.corners_mm)?,
            raised: map(found.raised_mm)?,
        };
        let mut rig = Self {
            arm: Arm::open(&config.robot, found.limits())?,
            eye: Eye::new(view, Some(found.size_mm().x / found.size_mm().y)),
            camera,
            config,
            calibrated: aim,
            aim,
            parked: None,
        };
        rig.check_aim()?;
        Ok(rig)
    }

    fn frame_after(&mut self, moment: Instant) -> Result<Picture, RigError> {
        (self.camera.frame_after(moment)).map_err(|error| self.arm.stop(error.into()))
    }

    /// A frame from after `moment` without the arm, to which the eye has followed the screen.
    fn clear_frame(&mut self, moment: Instant) -> Result<Picture, RigError> {
        if self.parked.is_none() {
            self.arm.travel(self.config.calibration.park_mm, &|| {
                Ok(self.camera.check()?)
            })?;
        }
        let parked = *self.parked.get_or_insert_with(Instant::now);
        let frame = self.frame_after(moment.max(parked))?;
        (self.eye.follow(&frame)).map_err(|error| RigError::Moved(error.to_string()))?;
        Ok(frame)
    }

    pub(super) fn picture(&mut self, after: Instant) -> Result<Picture, RigError> {
        let frame = self.clear_frame(after)?;
        Ok(self.eye.see(&frame))
    }

    /// A shift in the frame is the phone's or the camera's. The raised stylus tells which, and also
    /// shows an arm that did not start from home.
    fn check_aim(&mut self) -> Result<(), RigError> {
        let frame = self.clear_frame(Instant::now())?;
        let view = *self.eye.view();
        let camera_moved = Aim { view, ..self.aim };
        let phone_moved = self.aim.after_phone_moved(&view).unwrap_or(camera_moved);
        let backdrop = Backdrop::new(&frame, &view);
        let grid =
            (0..35).map(|i| xy(0.26 + 0.12 * f64::from(i % 5), 0.2 + 0.1 * f64::from(i / 5)));
        let mut places: Vec<_> = grid
            .map(|place| (backdrop.lit_share(view.pixel(place)), place))
            .collect();
        places.retain(|(lit, _)| *lit >= LIT_SHARE);
        places.sort_by(|a, b| b.0.total_cmp(&a.0));
        let shift = phone_moved.apart(&camera_moved);
        let mut found = (places.is_empty() && shift < MOST_MISS).then_some(phone_moved);
        for &(_, place) in places
            .iter()
            .step_by(1.max(places.len() / TRIES))
            .take(TRIES)
        {
            let at = self.aim.raised.apply(place);
            self.parked = None;
            self.arm.travel(at, &|| Ok(self.camera.check()?))?;
            let Some(tip) = backdrop.stylus(&self.frame_after(Instant::now())?) else {
                continue;
            };
            let miss = |aim: &Aim| (aim.raised.apply(view.place(tip.centre)) - at).length();
            let nearer = if miss(&phone_moved) < miss(&camera_moved) {
                phone_moved
            } else {
                camera_moved
            };
            if miss(&nearer) < MOST_MISS {
                found = Some(nearer);
                break;
            }
        }
        self.aim = match found {
            Some(aim) if aim.apart(&self.calibrated) <= MOST_SHIFT => aim,
            Some(aim) => {
                let shift = aim.apart(&self.calibrated);
                return Err(RigError::Moved(format!(
                    "the device has moved by {shift:.1} mm"
                )));
            }
            None if places.is_empty() => {
                return Err(RigError::Moved(format!(
                    "the screen has shifted by {shift:.1} mm"
                )));
            }
            None => {
                let cause = "the stylus is not where it should be, so the arm may not have started from home";
                return Err(self.arm.stop(RigError::Moved(cause.to_owned())));
            }
        };
        Ok(())
    }

    pub(super) fn geometry(&self) -> Screen {
        screen_of(&self.config, self.eye.size())
    }

    fn planner(&self) -> Planner<'_> {
        Planner {
            calibration: &self.config.calibration,
            abilities: self.arm.abilities(),
            screen: self.geometry(),
            to_robot: self.aim.touching,
        }
    }

    pub(super) fn touch(&mut self, plan: &TouchPlan) -> Result<(), RigError> {
        let shifted = self.aim.after_phone_moved(self.eye.view());
        if shifted.is_none_or(|aim| aim.apart(&self.aim) > LEAST_SHIFT) {
            self.check_aim()?;
        }
        self.parked = None;
        let runs = self.planner().moves(self.arm.spot(), plan);
        (runs.iter()).try_for_each(|moves| self.arm.run(moves, &|| Ok(self.camera.check()?)))
    }
}

/// Refuses what `planner`'s robot cannot do.
pub(super) fn check(
    planner: &Planner<'_>,
    config: &Config,
    action: &Action,
) -> Result<(), DeviceError> {
    let objection = match action {
        Action::Touch(plan) => {
            planner.objection(plan, Duration::from_millis(config.screen.long_press_ms))
        }
        Action::Key(key) => keys::objection(Some(*key)),
        Action::Text(_) => keys::objection(None),
        Action::Launch(_) => None,
        Action::Rotate(_) => {
            Some("a robot cannot turn the device; calibrate it the other way up".into())
        }
        _ => Some("a robot can only touch the screen; do this by hand, or with taps".into()),
    };
    objection.map_or(Ok(()), |why| Err(DeviceError::Unsupported(why)))
}

impl Device for Rig {
    fn describe(&self) -> Description {
        let robot = &self.config.robot;
        Description {
            name: format!("the rig on {}", robot.port),
            route: format!("a stylus, by {:?}", robot.protocol),
            long_press: Duration::from_millis(self.config.screen.long_press_ms),
        }
    }

    fn screen(&mut self) -> Result<Screen, DeviceError> {
        Ok(self.geometry())
    }

    fn check(&self, action: &Action) -> Result<(), DeviceError> {
        check(&self.planner(), &self.config, action)
    }

    fn look(&mut self, after: Instant) -> Result<Capture, DeviceError> {
        Ok(Capture {
            picture: self.picture(after)?,
            hidden: false,
        })
    }

    /// Launching does nothing: a person opens the app, and the replay checks its first screen.
    fn perform(&mut self, action: &Action) -> Result<(), DeviceError> {
        self.check(action)?;
        match action {
            Action::Touch(plan) => Ok(self.touch(plan)?),
            Action::Key(key) => keys::press(self, *key),
            Action::Text(text) => keys::type_text(self, text),
            _ => Ok(()),
        }
    }
}
