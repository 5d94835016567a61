//! Timed pictures → an H.264 MP4 file.

use std::fs::File;
use std::time::Duration;

use ffmpeg_next::format::Pixel;
use ffmpeg_next::format::context::{Output, StreamIo};
use ffmpeg_next::{Dictionary, Error, Packet, Rational, codec, encoder, format, frame};

use super::{Painter, VideoError, silence_ffmpeg};
use crate::picture::Picture;

const TICK: Rational = Rational(1, 1000);

/// An MP4 file being written. It is whole only after [`Encoder::finish`].
pub struct Encoder {
    output: Output,
    encoder: encoder::Video,
    painter: Painter,
    last_tick: i64,
}

impl Encoder {
    /// Starts a video of `size`, rounded down to even, in `file`.
    pub fn new(file: File, size: [u32; 2]) -> Result<Self, VideoError> {
        silence_ffmpeg();
        let mut output =
            format::output_to_stream(StreamIo::from_write_seek(file)?, None, Some("mp4"))?;
        let h264 = encoder::find(codec::Id::H264).ok_or(Error::EncoderNotFound)?;
        let mut settings = codec::Context::new_with_codec(h264).encoder().video()?;
        settings.set_width(size[0] & !1);
        settings.set_height(size[1] & !1);
        settings.set_format(Pixel::YUV420P);
        settings.set_time_base(TICK);
        settings.set_frame_rate(Some(Rational(30, 1)));
        settings.set_flags(codec::Flags::GLOBAL_HEADER);
        let options =
            Dictionary::from_iter([("preset", "superfast"), ("bf", "0"), ("threads", "auto")]);
        let encoder = settings.open_with(options)?;
        output.add_stream(h264)?.set_parameters(&encoder);
        output.write_header()?;
        Ok(Self {
            output,
            encoder,
            painter: Painter::default(),
            last_tick: -1,
        })
    }

    /// Adds the picture that shows from `at` on.
    pub fn push(&mut self, at: Duration, picture: &Picture) -> Result<(), VideoError> {
        let mut rgb = frame::Video::new(Pixel::RGB24, picture.width(), picture.height());
        let stride = rgb.stride(0);
        let rows = picture.chunks_exact(3 * picture.width() as usize);
        for (to, from) in rgb.data_mut(0).chunks_mut(stride).zip(rows) {
            to[..from.len()].copy_from_slice(from);
        }
        let size = [self.encoder.width(), self.encoder.height()];
        let mut yuv = self.painter.convert(&rgb, Pixel::YUV420P, size)?;
        self.last_tick = (at.as_millis() as i64).max(self.last_tick + 1);
        yuv.set_pts(Some(self.last_tick));
        self.encoder.send_frame(&yuv)?;
        self.write_packets()
    }

    /// Writes the rest and the index.
    pub fn finish(mut self) -> Result<(), VideoError> {
        self.encoder.send_eof()?;
        self.write_packets()?;
        Ok(self.output.write_trailer()?)
    }

    fn write_packets(&mut self) -> Result<(), VideoError> {
        let tick = self
            .output
            .stream(0)
            .ok_or(Error::StreamNotFound)?
            .time_base();
        let mut packet = Packet::empty();
        while self.encoder.receive_packet(&mut packet).is_ok() {
            // Without a duration the muxer leaves the last frame out.
            packet.set_duration(1);
            packet.rescale_ts(TICK, tick);
            packet.write_interleaved(&mut self.output)?;
        }
        Ok(())
    }
}
