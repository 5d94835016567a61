//! An upload → the video that is kept: small H.264, with no sound, no metadata and no secrets.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use image::{Rgb, imageops};

use super::{Failure, OUT};
use crate::intake::store::reports::{FILM, UPLOAD};
use crate::intake::store::steps::Blank;
use crate::picture::Picture;
use crate::video::{Encoder, Frame, Painter, Video, VideoError};

/// The most pixels in a frame. More is sharper; less is quicker to make and to keep.
const MOST_PIXELS: f32 = 540.0 * 1200.0;
/// A frame is left out when the next one follows the last kept one within this time.
const FRAME_GAP: Duration = Duration::from_millis(40);
/// Blanks last this many seconds longer at both ends, for the rounding of times.
const SLACK: f32 = 0.005;
const GREY: Rgb<u8> = Rgb([128; 3]);

pub fn run(blanks: &[Blank]) -> Result<(), Failure> {
    let (mut video, mut painter) = (Video::open(Path::new(UPLOAD))?, Painter::default());
    let mut frame = video.next_frame()?.ok_or(VideoError::NotVideo)?;
    let shape = frame.size();
    let scale = (MOST_PIXELS / (shape[0] * shape[1]) as f32).sqrt().min(1.0);
    let size = shape.map(|side| (side as f32 * scale) as u32 & !1);
    fs::create_dir_all(OUT)?;
    let file = File::create(Path::new(OUT).join(FILM))?;
    let mut encoder = Encoder::new(file, size).map_err(unwritten)?;
    let mut kept = None;
    loop {
        let next = video.next_frame()?;
        let is_brief = |(next, kept): (&Frame, Duration)| next.at < kept + FRAME_GAP;
        if !next.as_ref().zip(kept).is_some_and(is_brief) {
            let mut picture = painter.picture(&frame, size)?;
            let time = frame.at.as_secs_f32();
            let holds =
                |it: &&Blank| (it.seconds[0] - SLACK..=it.seconds[1] + SLACK).contains(&time);
            for blank in blanks.iter().filter(holds) {
                // Where the stream changes its size, nobody knows where the secret is.
                let is_known = frame.size() == shape;
                cover(
                    &mut picture,
                    if is_known {
                        blank.area
                    } else {
                        [0.0, 0.0, 1.0, 1.0]
                    },
                );
            }
            encoder.push(frame.at, &picture).map_err(unwritten)?;
            kept = Some(frame.at);
        }
        match next {
            Some(next) => frame = next,
            None => return encoder.finish().map_err(unwritten),
        }
    }
}

/// Scaling smears a pixel or two, so the cover reaches that much farther.
fn cover(picture: &mut Picture, [left, top, right, bottom]: [f32; 4]) {
    let (width, height) = (picture.width() as f32, picture.height() as f32);
    let [across, down] = [(right - left) * width, (bottom - top) * height].map(|it| it as u32 + 6);
    let [x, y] = [left * width, top * height].map(|it| it as i64 - 2);
    imageops::replace(picture, &Picture::from_pixel(across, down, GREY), x, y);
}

/// A full disk is no fault of the upload's.
fn unwritten(error: VideoError) -> Failure {
    use rustix::io::Errno;
    match error {
        VideoError::Ffmpeg(ffmpeg_next::Error::Other { errno })
            if [Errno::NOSPC, Errno::DQUOT, Errno::IO]
                .contains(&Errno::from_raw_os_error(errno)) =>
        {
            Failure::Later(error.to_string())
        }
        _ => error.into(),
    }
}
