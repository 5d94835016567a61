//! `rig.toml`: which camera and robot, and what calibration found.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::RigError;
use super::arm::Limits;
use super::plan::{OVERTRAVEL, SHALLOWEST};
use crate::camera::plane::is_convex;
use crate::camera::{Camera, CameraError, View, Xy};

/// The version of the format.
pub(super) const FORMAT: u32 = 1;

/// A calibrated rig.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the types say it all")]
pub struct Config {
    /// The version of the format.
    pub rig: u32,
    pub camera: CameraSettings,
    pub robot: RobotSettings,
    pub screen: ScreenSettings,
    pub calibration: Calibration,
}

/// How to read the camera.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraSettings {
    /// What [`Camera::open`] takes.
    pub source: String,
    /// The width and height of its frames.
    pub size: [u32; 2],
    /// The time from light to a frame's arrival, with a margin.
    pub latency_ms: u64,
}

/// The language of a robot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// GRBL 1.1, with a Z axis
    #[serde(alias = "GRBL")]
    Grbl,
    /// An AxiDraw's EiBotBoard
    #[serde(alias = "EBB")]
    Ebb,
}

/// How to reach the robot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RobotSettings {
    /// Its language.
    pub protocol: Protocol,
    /// Its serial port.
    pub port: String,
    /// The port's speed.
    pub baud: u32,
}

/// What the device cannot be asked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScreenSettings {
    /// The screen's width in dp.
    pub width_dp: u32,
    /// How long a press must last to be a long press.
    pub long_press_ms: u64,
}

/// What was measured. Corners run clockwise from the screen's top left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    /// The root mean square of the fit's misses.
    pub residual_mm: f64,
    /// The lens's distortion.
    pub bend: f64,
    /// The screen in the camera's frames.
    pub corners_px: [Xy; 4],
    /// Where the robot is when it touches each corner.
    pub corners_mm: [Xy; 4],
    /// Where it is when the raised stylus seems, to the camera, to be at each.
    pub raised_mm: [Xy; 4],
    /// The least and the greatest place that the robot may go to.
    pub area_mm: [Xy; 2],
    /// Where it is out of view.
    pub park_mm: Xy,
    /// The depth at which the stylus meets the glass.
    pub contact_mm: f64,
    /// The depth to which it presses, and never goes below.
    pub depth_mm: f64,
}

impl Calibration {
    /// The screen's width and height.
    pub fn size_mm(&self) -> Xy {
        let [a, b, c, d] = self.corners_mm;
        Xy::from([(b - a + c - d).length(), (d - a + c - b).length()]) / 2.0
    }

    pub(super) fn limits(&self) -> Limits {
        Limits {
            area: self.area_mm,
            screen: Some(self.corners_mm),
            deepest: self.depth_mm,
        }
    }
}

impl Config {
    /// Reads and checks a file.
    pub fn load(path: &Path) -> Result<Self, RigError> {
        let text = crate::text::read(path).map_err(|error| {
            format!("cannot read it ({error}); `reenact rig calibrate` writes one")
        });
        (text.and_then(|text| Self::parse(&text))).map_err(|why| RigError::File(path.into(), why))
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            rig: u32,
        }
        // The error's own display quotes the line, which may hold the camera's password.
        let explain = |error: toml::de::Error| {
            let before = text.get(..error.span().map_or(0, |span| span.start));
            let line = before.unwrap_or_default().matches('\n').count() + 1;
            let cause = error.message().replace('\n', "; ");
            format!("line {line}: {cause}; mend it, or run `reenact rig calibrate`")
        };
        let Version { rig } = toml::from_str(text).map_err(explain)?;
        if rig != FORMAT {
            return Err(format!(
                "this is format {rig}, and this reenact reads {FORMAT}; update reenact"
            ));
        }
        let config: Self = toml::from_str(text).map_err(explain)?;
        config.check()?;
        Ok(config)
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let found = &self.calibration;
        let pressing = found.contact_mm..=found.contact_mm + 4.0 * OVERTRAVEL;
        let ranges: [(&str, f64, RangeInclusive<f64>); 6] = [
            ("latency_ms", self.camera.latency_ms as f64, 0.0..=10e3),
            ("baud", self.robot.baud.into(), 1200.0..=4e6),
            ("width_dp", self.screen.width_dp.into(), 100.0..=3000.0),
            (
                "long_press_ms",
                self.screen.long_press_ms as f64,
                200.0..=5000.0,
            ),
            ("contact_mm", found.contact_mm, SHALLOWEST..=100.0),
            ("depth_mm", found.depth_mm, pressing),
        ];
        if let Some((name, value, range)) = ranges.iter().find(|it| !it.2.contains(&it.1)) {
            return Err(format!(
                "`{name}` is {value}; give {} to {}",
                range.start(),
                range.end()
            ));
        }
        let reaches = |at: &Xy| found.limits().holds(*at);
        let sound = [
            ("corners_px", self.checked_view().is_some()),
            (
                "corners_mm",
                is_convex(&found.corners_mm) && found.corners_mm.iter().all(reaches),
            ),
            ("raised_mm", is_convex(&found.raised_mm)),
            (
                "area_mm",
                reaches(&Xy::default()) && found.area_mm.iter().all(|it| it.length() < 5e3),
            ),
            ("park_mm", reaches(&found.park_mm)),
        ];
        match sound.iter().find(|(_, is_sound)| !is_sound) {
            Some((name, _)) => Err(format!(
                "`{name}` does not fit the rest; run `reenact rig calibrate`"
            )),
            None => Ok(()),
        }
    }

    /// Writes the file whole or not at all. Only its owner may read it, as a camera's URL may hold
    /// a password.
    pub fn save(&self, path: &Path) -> Result<(), RigError> {
        let write = || {
            let text = toml::to_string(self).map_err(std::io::Error::other)?;
            let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(text.as_bytes())?;
            file.persist(path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| RigError::File(path.into(), format!("cannot write it ({error})")))
    }

    fn checked_view(&self) -> Option<View> {
        View::new(
            self.camera.size,
            self.calibration.corners_px,
            self.calibration.bend,
        )
    }

    /// Opens the camera, and gives the view of the screen that it had when calibrated.
    pub(super) fn open_camera(&self) -> Result<(Camera, View), RigError> {
        let CameraSettings {
            source,
            size,
            latency_ms,
        } = &self.camera;
        let view = self.checked_view().ok_or(CameraError::BadCorners)?;
        let camera = Camera::open(source, *size, Duration::from_millis(*latency_ms))?;
        let [width, height] = camera.frame_size();
        if [width, height] != *size {
            let change = format!("the camera's frame size has changed to {width}x{height}");
            return Err(RigError::Moved(change));
        }
        Ok((camera, view))
    }
}
