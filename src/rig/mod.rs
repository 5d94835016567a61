//! A camera and a pen plotter → a [`crate::device::Device`] that needs no access to the phone.
//!
//! ```text
//! device (keys) ─► plan ─► arm ─► grbl | ebb ─► link      calibrate ─► config (rig.toml)
//!     ▲                                                        ▲
//!     └───────────────── camera, sight ────────────────────────┘
//! ```
//! Every move passes through `arm`, which holds the safety rules. Places of the robot are
//! millimetres from where it starts, and depths are millimetres below the raised stylus.

mod arm;
mod calibrate;
mod config;
mod device;
mod ebb;
mod grbl;
mod keys;
mod link;
mod plan;
mod sight;
pub mod sim;
mod sketch;

use std::path::PathBuf;

pub use calibrate::{Guide, Setup, calibrate};
pub use config::{Calibration, CameraSettings, Config, Protocol, RobotSettings, ScreenSettings};
pub use device::Rig;
pub use sight::{Inspection, inspect};
pub use sketch::{Sketch, sketch};

/// Reads `text` as a robot's reply and as a rig file.
#[cfg(any(test, fuzzing))]
pub(crate) fn read_as_reply_and_file(text: &str) {
    grbl::parse_status(text);
    let _ = Config::parse(text);
}

use crate::camera::CameraError;

/// Why the rig could not be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum RigError {
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, String),
    #[error(
        "cannot use the serial port {0} ({1}); check the cable, and that no other program has it"
    )]
    Port(String, String),
    #[error(
        "the robot gave no answer; check its power, and that the protocol and baud rate are its own"
    )]
    Silent,
    #[error("the robot said {0:?}; see its manual")]
    Refused(String),
    #[error("the robot raised {0}; check its limit switches")]
    Alarm(String),
    #[error("refused a move {0}; run `reenact rig calibrate` if that is meant")]
    Unsafe(String),
    /// A fault ended the arm's work. It says whether the stylus is known to be up.
    #[error("{0}. {lift}; put the arm back in its home corner",
        lift = if *.1 { "The stylus was lifted" } else { "THE STYLUS MAY STILL BE DOWN" })]
    Stopped(Box<RigError>, bool),
    #[error("the arm has been stopped and takes no more moves")]
    Locked,
    #[error("{0}; put it back, or run `reenact rig calibrate`")]
    Moved(String),
    #[error("{0}")]
    Calibration(String),
    #[error("cannot simulate a rig: {0}")]
    Simulation(String),
    #[error(transparent)]
    Camera(#[from] CameraError),
    #[error("interrupted")]
    Interrupted,
}
