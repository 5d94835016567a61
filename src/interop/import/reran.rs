//! A RERAN trace → timed kernel events.
//!
//! The first line counts the events. Each event is two lines: the nanoseconds since the one
//! before, and `device,type,code,value` in decimal.

use std::time::Duration;

use super::kernel::KernelLog;
use super::{ImportError, numbered_lines};
use crate::touch::evdev::Event;

/// Whether `text` begins as a trace does.
pub(super) fn is_trace(text: &str) -> bool {
    lines(text)
        .next()
        .is_some_and(|(_, count)| count.parse::<usize>().is_ok())
}

pub(super) fn read(text: &str) -> Result<KernelLog<'_>, ImportError> {
    let mut lines = lines(text);
    let stated = lines.next().and_then(|(_, count)| count.parse().ok());
    let (mut log, mut time, mut count) = (KernelLog::from_zero(), Duration::ZERO, 0_usize);
    while let Some((number, line)) = lines.next() {
        let delay = (line.parse().map(Duration::from_nanos))
            .map_err(|_| ImportError::damaged(number, line, "a delay in nanoseconds"))?;
        let Some((number, line)) = lines.next() else {
            break;
        };
        let (device, event) = parse_event(line)
            .ok_or_else(|| ImportError::damaged(number, line, "device,type,code,value"))?;
        (time, count) = (time.saturating_add(delay), count + 1);
        log.take(number, time, device, event);
    }
    if let Some(stated) = stated.filter(|stated: &usize| *stated != count) {
        log.note(format!(
            "the first line counts {stated} events, but the trace holds {count}"
        ));
    }
    Ok(log)
}

/// The lines that are not blank, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    numbered_lines(text)
        .map(|(number, line)| (number, line.trim()))
        .filter(|(_, line)| !line.is_empty())
}

fn parse_event(line: &str) -> Option<(&str, Event)> {
    let mut fields = line.split(',').map(str::trim);
    let device = fields.next().filter(|it| it.parse::<u16>().is_ok())?;
    let (kind, code) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    // RERAN's translator writes -1 as 4294967295.
    let value = fields.next()?;
    let value = (value.parse().ok()).or_else(|| value.parse().map(u32::cast_signed).ok())?;
    (fields.next().is_none()).then_some((device, Event(kind, code, value)))
}
