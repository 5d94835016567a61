//! Image buffers.

/// A colour picture: a key frame or a capture of a target's screen.
pub type Picture = image::RgbImage;
