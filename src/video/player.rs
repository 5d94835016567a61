//! Frames by their time, in any order.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Frame, Video, VideoError};

/// Decodes forwards, and starts again from a key frame when it is asked to go back.
pub struct Player {
    path: PathBuf,
    /// The open video, the frame that shows, and the one after it.
    playing: Option<(Video, Frame, Option<Frame>)>,
}

impl Player {
    /// Opens nothing until a frame is asked for.
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            playing: None,
        }
    }

    /// The last frame before `time`; the first frame when there is none.
    pub fn frame_before(&mut self, time: Duration) -> Result<&Frame, VideoError> {
        let playing = match self.playing.take().filter(|(_, now, _)| now.at < time) {
            Some(playing) => playing,
            None => {
                let mut video = Video::open(&self.path)?;
                let first = video.next_frame()?.ok_or(VideoError::Empty)?;
                let next = video.next_frame()?;
                (video, first, next)
            }
        };
        let (video, now, next) = self.playing.insert(playing);
        video.skip_towards(time);
        while let Some(frame) = next.take_if(|next| next.at < time) {
            (*now, *next) = (frame, video.next_frame()?);
        }
        Ok(now)
    }
}
