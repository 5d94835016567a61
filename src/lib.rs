//! Turns a phone screen recording into an editable script and replays it on any device.
//!
//! ```
//! use std::path::Path;
//!
//! use reenact::convert::{Conversion, Detector, analyze};
//!
//! let video = Path::new("testdata/videos/demo.mp4");
//! let analysis = analyze(video, Detector::Auto, &|_done, _length| {})?;
//! assert_eq!(analysis.gestures[0].kind, reenact::gesture::Kind::Tap);
//! let conversion = Conversion::new(&analysis, None, &|_done, _length| {})?;
//! println!("{}", conversion.script.to_yaml());
//! # Ok::<(), reenact::convert::DetectError>(())
//! ```
//!
//! Start at [`convert`] to read a recording, [`script`] to load or build a script, and [`replay`]
//! to run one on a [`device`]. `examples/reproduce.rs` does all three. The library never prints.

#![deny(missing_docs)]

pub mod camera;
pub mod convert;
pub mod detect;
pub mod device;
pub mod explore;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod geometry;
pub mod gesture;
#[cfg(feature = "intake")]
pub mod intake;
pub mod interop;
pub mod interrupt;
pub mod locate;
mod page;
pub mod picture;
pub mod record;
pub mod replay;
pub mod report;
pub mod rig;
pub mod script;
mod stats;
mod target;
mod text;
pub mod touch;
pub mod video;
pub mod vision;
