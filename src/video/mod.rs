//! A video file → timed frames; small upright copies of them; and pictures → an MP4 file.

mod decode;
mod encode;
mod frame;
mod player;
mod reel;
mod resample;
mod shrink;

use std::io;
use std::time::Duration;

pub use decode::Video;
pub use encode::Encoder;
pub use frame::{Frame, Painter};
pub use player::Player;
pub use reel::{Reel, Spooler};
pub use shrink::Shrinker;

/// The largest file that is read. Android's own recorder stops at 5 GB.
pub const MAX_BYTES: u64 = 16 << 30;
/// The longest video that is read. Android's own recorder stops after an hour.
pub const MAX_LENGTH: Duration = Duration::from_secs(3 * 3600);
/// The most pixels in a frame; 4K has 8.3 million.
pub const MAX_PIXELS: u64 = 20_000_000;
/// The fewest pixels along a side, and the most times that one side may be the other.
const MIN_SIDE: u32 = 64;
const MAX_ASPECT: u32 = 6;

/// Why a video could not be read or written.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum VideoError {
    #[error("cannot open it ({0}); check the path")]
    Open(io::Error),
    #[error("this is not a plain file; name a video file")]
    NotAFile,
    #[error("the file is empty; copy or download the recording again")]
    Empty,
    #[error("this is not a video that reenact reads; give it an MP4, MOV, WebM, MKV or GIF file")]
    NotVideo,
    #[error("the file holds sound but no picture; ask for the screen recording itself")]
    AudioOnly,
    #[error(
        "this MP4 has no index, so the recorder was killed or the copy is incomplete; \
         copy it again, or record again and stop the recorder normally"
    )]
    NoIndex,
    #[error("no frame of it can be decoded ({0}); copy it again, or save it again as H.264")]
    Undecodable(String),
    #[error("the file is larger than the limit of {} GiB; cut it to the part that shows the bug", MAX_BYTES >> 30)]
    TooLarge,
    #[error("the video is longer than the limit of {} hours; cut it to the part that shows the bug", MAX_LENGTH.as_secs() / 3600)]
    TooLong,
    #[error("its {0}×{1} frames are over the limit of {limit} megapixels; scale it down", limit = MAX_PIXELS / 1_000_000)]
    TooManyPixels(u32, u32),
    #[error(
        "its {0}×{1} frames are too small or too narrow to show a screen; ask for the original"
    )]
    TooSmall(u32, u32),
    #[error("FFmpeg failed: {0}")]
    Ffmpeg(#[from] ffmpeg_next::Error),
    #[error("stopped before the end")]
    Interrupted,
}

fn check_size(width: u32, height: u32) -> Result<(), VideoError> {
    let (short, long) = (width.min(height), width.max(height));
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        Err(VideoError::TooManyPixels(width, height))
    } else if short < MIN_SIDE || long > short * MAX_ASPECT {
        Err(VideoError::TooSmall(width, height))
    } else {
        Ok(())
    }
}

/// FFmpeg would print on stderr; the library never does.
fn silence_ffmpeg() {
    ffmpeg_next::log::set_level(ffmpeg_next::log::Level::Quiet);
}
