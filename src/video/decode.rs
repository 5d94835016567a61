//! Opens a file and decodes its frames in order.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use ffmpeg_next::codec::packet::side_data;
use ffmpeg_next::format::context::{Input, StreamIo};
use ffmpeg_next::format::stream::{Disposition, Stream};
use ffmpeg_next::{Dictionary, Error, Packet, codec, decoder, format, frame, media};

use super::{Frame, MAX_BYTES, MAX_LENGTH, MAX_PIXELS, VideoError, check_size, silence_ffmpeg};
use crate::geometry::Rotation;

/// Only containers that hold their own data: a playlist could name other files or addresses.
const CONTAINERS: &str = "mov,matroska,gif,avi,mpegts";
/// A file whose packets end this many seconds before its stated length is cut short.
const LENGTH_SLACK: f64 = 0.5;
/// Each decoding thread holds frames of its own, and more than this no longer pay for them.
const MAX_THREADS: usize = 8;
const GIF_TRAILER: u8 = 0x3b;

/// An open video.
pub struct Video {
    input: Input,
    decoder: decoder::Video,
    stream: usize,
    seconds_per_tick: f64,
    turn: Rotation,
    /// The first frame's timestamp.
    origin: Option<i64>,
    latest: Duration,
    /// Where the packets read so far end, in the container's seconds.
    read_until: f64,
    /// Whether the last thing read was faulty.
    fault: Option<Error>,
    cut_short: bool,
}

impl Video {
    /// Opens `path`, and refuses at once what is past the limits.
    pub fn open(path: &Path) -> Result<Self, VideoError> {
        silence_ffmpeg();
        let (file, head, last_byte) = open_file(path)?;
        let mut options = Dictionary::new();
        options.set("format_whitelist", CONTAINERS);
        options.set("protocol_whitelist", "none");
        let input = format::input_from_stream(StreamIo::from_read_seek(file)?, None, Some(options))
            .map_err(|_| match head.get(4..8) {
                Some(b"ftyp") => VideoError::NoIndex,
                _ if is_sound(&head) => VideoError::AudioOnly,
                _ => VideoError::NotVideo,
            })?;
        let stream = picture_stream(&input)?;
        let mut context = codec::Context::from_parameters(stream.parameters())?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut threading = codec::threading::Config::kind(codec::threading::Type::Frame);
        threading.count = if cores > 1 {
            (cores + 1).min(MAX_THREADS)
        } else {
            1
        };
        context.set_threading(threading);
        // SAFETY: the context is ours alone, and these are plain integer fields.
        let (width, height) = unsafe {
            let raw = &mut *context.as_mut_ptr();
            raw.max_pixels = 2 * MAX_PIXELS as i64;
            (raw.width as u32, raw.height as u32)
        };
        if width > 0 {
            check_size(width, height)?;
        }
        let decoder = context.decoder().video();
        let video = Self {
            decoder: decoder.map_err(|error| VideoError::Undecodable(error.to_string()))?,
            stream: stream.index(),
            seconds_per_tick: stream.time_base().into(),
            turn: rotation_tag(&stream),
            origin: None,
            latest: Duration::ZERO,
            read_until: 0.0,
            fault: None,
            cut_short: head.starts_with(b"GIF8") && last_byte != GIF_TRAILER,
            input,
        };
        match video.stated_length() {
            Some(length) if length > MAX_LENGTH => Err(VideoError::TooLong),
            _ => Ok(video),
        }
    }

    /// The length that the file claims, if it does.
    pub fn stated_length(&self) -> Option<Duration> {
        u64::try_from(self.input.duration())
            .ok()
            .map(Duration::from_micros)
    }

    /// After the last frame: the time at which the file broke off, if it is incomplete.
    pub fn broke_off(&self) -> Option<Duration> {
        let stated = self.stated_length().unwrap_or_default().as_secs_f64();
        (self.cut_short || self.fault.is_some() || self.read_until + LENGTH_SLACK < stated)
            .then_some(self.latest)
    }

    /// The next frame, or `None` after the last. Damaged frames are passed over.
    pub fn next_frame(&mut self) -> Result<Option<Frame>, VideoError> {
        let mut pixels = frame::Video::empty();
        loop {
            if crate::interrupt::requested() {
                return Err(VideoError::Interrupted);
            }
            match self.decoder.receive_frame(&mut pixels) {
                Ok(()) => return self.timed(pixels).map(Some),
                Err(Error::Eof) if self.origin.is_some() => return Ok(None),
                Err(Error::Eof) => {
                    let cause = self.fault.map_or("it holds none".into(), |e| e.to_string());
                    return Err(VideoError::Undecodable(cause));
                }
                Err(_) => self.feed(),
            }
        }
    }

    /// Skips ahead to the last key frame at or before `time`, where that saves decoding.
    pub fn skip_towards(&mut self, time: Duration) {
        let Some(origin) = self.origin else { return };
        let tick = |time: Duration| origin + (time.as_secs_f64() / self.seconds_per_tick) as i64;
        // The index is in decoding order, which runs a few frames ahead of display order.
        let margin = Duration::from_millis(500);
        let (wanted, reached) = (
            tick(time.saturating_sub(margin)),
            tick(self.latest + margin),
        );
        let backward = ffmpeg_next::ffi::AVSEEK_FLAG_BACKWARD;
        // SAFETY: the context and its stream are alive, and the entry is read before the seek.
        let moved = unsafe {
            use ffmpeg_next::ffi::{av_seek_frame, avformat_index_get_entry_from_timestamp};
            let context = self.input.as_mut_ptr();
            let stream = *(*context).streams.add(self.stream);
            let key = avformat_index_get_entry_from_timestamp(stream, wanted, backward);
            !key.is_null()
                && (*key).timestamp > reached
                && av_seek_frame(context, self.stream as i32, wanted, backward) >= 0
        };
        if moved {
            self.decoder.flush();
        }
    }

    /// Gives the decoder the next packet of pictures, or tells it that there are no more.
    fn feed(&mut self) {
        loop {
            let mut packet = Packet::empty();
            if let Err(error) = packet.read(&mut self.input) {
                self.cut_short |= error != Error::Eof;
                // Fails only when it was sent before, while the decoder is draining.
                let _ = self.decoder.send_eof();
                return;
            }
            if let (Some(stream), Some(pts)) = (self.input.stream(packet.stream()), packet.pts()) {
                let end = pts.saturating_add(packet.duration()) as f64;
                self.read_until = self.read_until.max(end * f64::from(stream.time_base()));
            }
            if packet.stream() == self.stream && packet.size() > 0 {
                self.fault = match packet.is_corrupt() {
                    true => Some(Error::InvalidData),
                    false => self.decoder.send_packet(&packet).err(),
                };
                return;
            }
        }
    }

    fn timed(&mut self, pixels: frame::Video) -> Result<Frame, VideoError> {
        check_size(pixels.width(), pixels.height())?;
        let stamp = pixels.timestamp();
        let origin = *self.origin.get_or_insert(stamp.unwrap_or(0));
        let seconds = stamp.map_or(0.0, |t| {
            t.saturating_sub(origin) as f64 * self.seconds_per_tick
        });
        if seconds > MAX_LENGTH.as_secs_f64() {
            return Err(VideoError::TooLong);
        }
        self.latest = self
            .latest
            .max(Duration::try_from_secs_f64(seconds).unwrap_or_default());
        Ok(Frame {
            at: self.latest,
            pixels,
            turn: self.turn,
        })
    }
}

/// The file at its start, its first bytes and its last one.
fn open_file(path: &Path) -> Result<(File, Vec<u8>, u8), VideoError> {
    let facts = path.metadata().map_err(VideoError::Open)?;
    match facts.len() {
        _ if !facts.is_file() => return Err(VideoError::NotAFile),
        0 => return Err(VideoError::Empty),
        bytes if bytes > MAX_BYTES => return Err(VideoError::TooLarge),
        _ => {}
    }
    let read = || {
        let (mut file, mut head, mut last) = (File::open(path)?, Vec::new(), [0]);
        (&file).take(12).read_to_end(&mut head)?;
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
        file.rewind()?;
        Ok((file, head, last[0]))
    };
    read().map_err(VideoError::Open)
}

/// Whether a file starts as MP3, AAC, Ogg, FLAC, AMR or WAV does.
fn is_sound(head: &[u8]) -> bool {
    [
        &b"ID3"[..],
        b"\xff\xfb",
        b"\xff\xf1",
        b"OggS",
        b"fLaC",
        b"#!AMR",
    ]
    .iter()
    .any(|magic| head.starts_with(magic))
        || head.get(8..12) == Some(b"WAVE")
}

fn picture_stream(input: &Input) -> Result<Stream<'_>, VideoError> {
    let best = |kind| input.streams().best(kind);
    best(media::Type::Video)
        .filter(|stream| !stream.disposition().contains(Disposition::ATTACHED_PIC))
        .ok_or_else(|| match best(media::Type::Audio) {
            Some(_) => VideoError::AudioOnly,
            None => VideoError::NotVideo,
        })
}

/// How far clockwise a player turns the stream's frames.
fn rotation_tag(stream: &Stream<'_>) -> Rotation {
    let matrix = stream
        .side_data()
        .find(|data| data.kind() == side_data::Type::DisplayMatrix);
    let turn = matrix.and_then(|matrix| match matrix.data().as_chunks().0 {
        [cosine, sine, ..] => {
            let [cosine, sine] = [cosine, sine].map(|cell| f64::from(i32::from_ne_bytes(*cell)));
            Some((sine.atan2(cosine).to_degrees() / 90.0).round() as i32)
        }
        _ => None,
    });
    Rotation::from_quarters(turn.unwrap_or(0))
}
