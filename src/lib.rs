//! Turns a phone screen recording into an editable script and replays it on any device.

#![deny(missing_docs)]

pub mod convert;
pub mod detect;
pub mod device;
pub mod geometry;
pub mod gesture;
pub mod interrupt;
pub mod picture;
pub mod record;
pub mod replay;
pub mod report;
pub mod script;
pub mod touch;
pub mod video;
pub mod vision;
