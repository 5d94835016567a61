//! The output of `getevent -t` or `getevent -lt` → timed kernel events.
//!
//! ```text
//! [    5123.456789] /dev/input/event2: 0003 0035 00003fff
//! [    5123.456789] EV_ABS       ABS_MT_POSITION_X    00003fff
//! 5123-456789: /dev/input/event2: 0003 0035 00003fff
//! ```

use std::time::Duration;

use super::kernel::{BUTTONS, KEYS, KernelLog};
use super::{ImportError, numbered_lines};
use crate::touch::evdev::{Event, codes::*};

/// The event types by number. Only the first four matter here.
const TYPES: [&str; 12] = [
    "EV_SYN",
    "EV_KEY",
    "EV_REL",
    "EV_ABS",
    "EV_MSC",
    "EV_SW",
    "EV_LED",
    "EV_SND",
    "EV_REP",
    "EV_FF",
    "EV_PWR",
    "EV_FF_STATUS",
];

/// Stands for every code that has a name and no bearing on touches or keys.
const OTHER_CODE: u16 = 0x2ff;

/// How `getevent` begins the lines that are neither events nor indented.
const REMARKS: [&str; 3] = ["add device", "remove device", "could not"];

/// One line's time, device (empty when the log is of one device) and event.
pub(crate) fn parse_line(line: &str) -> Option<(Duration, &str, Event)> {
    let (time, rest) = split_time(line.trim_ascii_start())?;
    let (node, event) = parse_event(rest)?;
    Some((time, node, event))
}

fn split_time(line: &str) -> Option<(Duration, &str)> {
    if let Some(line) = line.strip_prefix('[') {
        let (seconds, rest) = line.split_once(']')?;
        let seconds = seconds.trim_ascii().parse().ok()?;
        return Some((Duration::try_from_secs_f64(seconds).ok()?, rest));
    }
    // Android 4.0 and before write the microseconds without their leading zeros.
    let (stamp, rest) = line.split_once(':')?;
    let (seconds, micros) = stamp.split_once('-')?;
    let [seconds, micros]: [u32; 2] = [seconds.parse().ok()?, micros.parse().ok()?];
    let time = Duration::from_secs(seconds.into()) + Duration::from_micros(micros.into());
    Some((time, rest))
}

fn parse_event(text: &str) -> Option<(&str, Event)> {
    let mut words = text.split_ascii_whitespace();
    let first = words.next()?;
    let (node, kind) = match first.strip_suffix(':') {
        Some(node) => (node, words.next()?),
        None => ("", first),
    };
    let kind = match hex(kind, 4) {
        Some(number) => number as u16,
        None => TYPES.iter().position(|name| *name == kind)? as u16,
    };
    let event = Event(kind, code(words.next()?)?, value(words.next()?)?);
    // `getevent -r` adds the rate to each report.
    matches!(words.next(), None | Some("rate")).then_some((node, event))
}

/// Every digit is required, so that a line that was cut short is not read as a smaller number.
fn hex(word: &str, digits: usize) -> Option<u32> {
    (word.len() == digits).then(|| u32::from_str_radix(word, 16).ok())?
}

fn code(word: &str) -> Option<u16> {
    Some(match word {
        "SYN_REPORT" => SYN_REPORT,
        "SYN_MT_REPORT" => SYN_MT_REPORT,
        "SYN_DROPPED" => SYN_DROPPED,
        "BTN_TOUCH" => BTN_TOUCH,
        "ABS_X" => ABS_X,
        "ABS_Y" => ABS_Y,
        "ABS_MT_SLOT" => ABS_MT_SLOT,
        "ABS_MT_POSITION_X" => ABS_MT_POSITION_X,
        "ABS_MT_POSITION_Y" => ABS_MT_POSITION_Y,
        "ABS_MT_TRACKING_ID" => ABS_MT_TRACKING_ID,
        "ABS_MT_PRESSURE" => ABS_MT_PRESSURE,
        "SYN_CONFIG" | "ABS_MT_TOUCH_MAJOR" | "ABS_MT_TOUCH_MINOR" | "ABS_MT_WIDTH_MAJOR"
        | "ABS_MT_WIDTH_MINOR" | "ABS_MT_ORIENTATION" | "ABS_MT_TOOL_TYPE" | "ABS_MT_BLOB_ID"
        | "ABS_MT_DISTANCE" | "ABS_MT_TOOL_X" | "ABS_MT_TOOL_Y" | "ABS_MT_PALM" => OTHER_CODE,
        // A damaged name of a touch's own event must not pass for one that does not matter.
        _ if word.starts_with("ABS_MT_") || word.starts_with("SYN_") => return None,
        _ if word.starts_with("BTN_") => BUTTONS.start,
        _ if is_name(word) => {
            (KEYS.iter().find(|(name, ..)| *name == word)).map_or(OTHER_CODE, |(_, code, _)| *code)
        }
        _ => hex(word, 4)? as u16,
    })
}

fn value(word: &str) -> Option<i32> {
    Some(match word {
        "UP" => 0,
        "DOWN" => 1,
        "REPEAT" => 2,
        _ if is_name(word) => 0,
        _ => hex(word, 8)? as i32,
    })
}

fn is_name(word: &str) -> bool {
    let allowed = |c: u8| c.is_ascii_uppercase() || c.is_ascii_digit() || c == b'_';
    word.contains('_') && word.bytes().all(allowed)
}

/// Reads a whole log. What comes before its first event is kept as the log's heading.
pub(super) fn read(text: &str) -> Result<KernelLog<'_>, ImportError> {
    let mut log = KernelLog::default();
    let mut lines = numbered_lines(text).peekable();
    while let Some((number, line)) = lines.next() {
        if let Some((time, node, event)) = parse_line(line) {
            log.take(number, time, node, event);
            continue;
        }
        let words = line.trim();
        let is_prompt = words.contains("getevent");
        let looks_timed = !is_prompt && (words.starts_with('[') || words.contains("] "));
        let is_remark = REMARKS.iter().any(|remark| words.starts_with(remark))
            || (line.starts_with(' ') && words.contains(':') && !looks_timed);
        if parse_event(words).is_some() && log.is_empty() {
            return Err(ImportError::Untimed(number));
        } else if is_remark || (log.is_empty() && !looks_timed) {
            log.heading.extend([line.trim_end(), "\n"]);
        } else if lines.peek().is_none() && !words.is_empty() {
            // Ending getevent on a pipe cuts its output anywhere.
            log.note(format!("line {number} is cut short and was left out"));
        } else if !matches!(words, "" | "^C") {
            return Err(ImportError::damaged(number, words, "a getevent event"));
        }
    }
    Ok(log)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_event() {
        for line in [
            "[    5123.000789] /dev/input/event2: 0003 0039 ffffffff\r\r\n",
            "[5123.000789] /dev/input/event2: EV_ABS  ABS_MT_TRACKING_ID   ffffffff    ",
            "5123-789: /dev/input/event2: 0003 0039 ffffffff",
        ] {
            let (time, node, event) = parse_line(line).unwrap();
            let micros = (time.as_secs_f64() * 1e6).round();
            assert_eq!(
                (micros, node, event),
                (5_123_000_789.0, "/dev/input/event2", Event(3, 57, -1))
            );
        }
    }

    #[test]
    fn damage_is_not_read_as_another_event() {
        for line in [
            "[1.0] 0003 0035 00000",
            "[1.0] EV_ABS ABS_MT_POSITION_ 00000001",
            "[1.0] 0003 0035 00000001 [1.0] 0003 0036 00000001",
            "[nan] 0003 0035 00000001",
        ] {
            assert_eq!(parse_line(line), None, "{line}");
        }
    }
}
