//! Camera frames → the screen that they show, upright and even; and the touches of a hand on it.
//!
//! ```text
//! live, or a file ─► find ─► edges ─► view ─► eye (tone) ─► a picture like a screenshot
//!                                       └───► hand ─► finger tracks and hand-free pictures
//! ```

pub(crate) mod cv;
mod edges;
mod eye;
mod find;
pub mod hand;
mod live;
pub(crate) mod plane;
pub(crate) mod tip;
mod tone;
mod view;

pub use eye::Eye;
pub use find::{find_screen, find_shared, upright, view_at};
pub use live::{Camera, Shot};
pub use plane::{Xy, xy};
pub use view::View;

use crate::video::VideoError;

/// Why a screen could not be seen. No message repeats a stream's credentials.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum CameraError {
    #[error(
        "the camera must be a device such as /dev/video0, avfoundation:NUMBER, an rtsp:// URL or \
         a named pipe; check that it is plugged in"
    )]
    NoSuchCamera,
    #[error("cannot start ffmpeg ({0}); install it, version 5.1 or later")]
    NoFfmpeg(std::io::Error),
    #[error("the camera was lost ({0}); check its cable, and that no other program uses it")]
    Lost(String),
    #[error(
        "no whole screen is in the picture; show something that is bright up to its edges, with \
         all four corners in view, or give --corners"
    )]
    NoScreen,
    #[error("these are not the corners of a screen; give them clockwise, from its top left")]
    BadCorners,
    #[error("the screen is no longer where it was")]
    Moved,
    #[error(transparent)]
    Video(#[from] VideoError),
    #[error("interrupted")]
    Interrupted,
}
