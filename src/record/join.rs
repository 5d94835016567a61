//! The parts of a recording → one MP4, without encoding anything again.

use std::path::Path;
use std::time::Duration;

use ffmpeg_next::{Error, Rational, Rescale, codec, encoder, format, log, media};

use super::screenrecord::Part;

const MICROSECOND: Rational = Rational(1, 1_000_000);

/// Each part runs from its start to the next one's. All come from one encoder at one size, begin
/// with a key frame and have no B-frames, so their packets can simply follow each other.
pub(super) fn join(parts: &[Part], whole: &Path) -> Result<(), Error> {
    log::set_level(log::Level::Quiet);
    let mut output = format::output_as(whole, "mp4")?;
    for (index, part) in parts.iter().enumerate() {
        let mut input = format::input(&part.file)?;
        let video = input
            .streams()
            .best(media::Type::Video)
            .ok_or(Error::StreamNotFound)?;
        let (video_index, tick) = (video.index(), video.time_base());
        if index == 0 {
            let mut stream = output.add_stream(encoder::find(codec::Id::None))?;
            stream.set_parameters(video.parameters());
            stream.set_time_base(tick);
            output.write_header()?;
        }
        let output_tick = output.stream(0).ok_or(Error::StreamNotFound)?.time_base();
        let ticks = |time: Duration| (time.as_micros() as i64).rescale(MICROSECOND, output_tick);
        let end = parts
            .get(index + 1)
            .map_or(i64::MAX, |next| ticks(next.start));
        let mut shift = None;
        for (_, mut packet) in input
            .packets()
            .filter(|(stream, _)| stream.index() == video_index)
        {
            packet.rescale_ts(tick, output_tick);
            let decoded_at = packet.dts().ok_or(Error::InvalidData)?;
            let shift = *shift.get_or_insert(ticks(part.start) - decoded_at);
            if decoded_at + shift >= end {
                break;
            }
            packet.set_dts(Some(decoded_at + shift));
            packet.set_pts(packet.pts().map(|shown_at| shown_at + shift));
            packet.set_duration(packet.duration().max(1));
            packet.set_stream(0);
            packet.write(&mut output)?;
        }
    }
    output.write_trailer()
}
