//! The device's log → each Java crash, native crash, ANR and death of a foreground process.

use std::collections::HashSet;

use super::apps::package;
use super::between;
use super::connection::Connection;
use crate::device::{Crash, DeviceError};

/// ANRs are not in the crash buffer. The event log has them sooner than the system log does.
const READ_LOG: &str = "logcat -d -v threadtime -b crash -b events \
    -s AndroidRuntime:E DEBUG:F am_anr:I am_proc_died:I am_kill:I";

/// The `OomAdj` of a process that the user is looking at. Android may end any other at will.
const FOREGROUND: &str = "0";

/// One line of the log.
struct Entry<'a> {
    /// All of it. Its time and its writer make it unique.
    line: &'a str,
    /// The id of the process that wrote it.
    writer: &'a str,
    tag: &'a str,
    message: &'a str,
}

impl<'a> Entry<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let (head, message) = line.split_once(": ")?;
        Some(Self {
            line,
            writer: head.split_whitespace().nth(2)?,
            tag: head.split_whitespace().next_back()?,
            message,
        })
    }

    /// An event's process id and name, and its last two fields.
    fn event(&self) -> Option<[&'a str; 4]> {
        let fields = self.message.strip_prefix('[')?.strip_suffix(']')?;
        fields
            .splitn(5, ',')
            .skip(1)
            .collect::<Vec<_>>()
            .try_into()
            .ok()
    }
}

pub(super) struct Logged {
    /// The log line that names the process.
    line: String,
    process: String,
    crash: Crash,
}

/// Tells new crashes from those that the log held at the start, without clearing it.
pub(super) struct CrashLog {
    seen: HashSet<String>,
    /// Kept here, as the device's buffers drop their oldest lines.
    new: Vec<Logged>,
}

impl CrashLog {
    pub(super) fn open(connection: &mut Connection) -> Result<Self, DeviceError> {
        let earlier = parse(&connection.ask(READ_LOG)?);
        Ok(Self {
            seen: earlier.into_iter().map(|logged| logged.line).collect(),
            new: Vec::new(),
        })
    }

    /// The new crashes of `app`, in any of its processes, or of any app.
    /// `None` when the log cannot be read.
    pub(super) fn since_open(
        &mut self,
        connection: &mut Connection,
        app: Option<&str>,
    ) -> Result<Option<Vec<Crash>>, DeviceError> {
        let log = connection.run(READ_LOG)?;
        for logged in parse(&log.text()) {
            if self.seen.insert(logged.line.clone()) {
                self.new.push(logged);
            } else if let Some(known) = self.new.iter_mut().find(|it| it.line == logged.line) {
                // Its trace may have been half written at the last reading.
                *known = logged;
            }
        }
        let crashes = (self.new.iter())
            .filter(|logged| app.is_none_or(|app| package(app) == package(&logged.process)))
            .map(|logged| logged.crash.clone());
        Ok(log.succeeded.then(|| crashes.collect()))
    }
}

pub(super) fn parse(log: &str) -> Vec<Logged> {
    let entries: Vec<Entry> = log.lines().filter_map(Entry::read).collect();
    // The processes whose death is accounted for: by a crash, or by Android's own decision.
    let mut explained: HashSet<&str> = (entries.iter())
        .filter(|entry| entry.tag == "am_kill")
        .filter_map(|entry| Some(entry.event()?[0]))
        .collect();
    let mut crashes = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        // Crashes in two processes can interleave, so a report's lines are found by process id.
        let report = || -> Vec<&str> {
            (entries[index + 1..].iter())
                .filter(|later| (later.writer, later.tag) == (entry.writer, entry.tag))
                .map(|later| later.message)
                .take_while(|line| {
                    !line.starts_with("FATAL EXCEPTION") && !line.starts_with("*** ")
                })
                .collect()
        };
        let (id, process, summary, trace) = match (entry.tag, entry.event()) {
            ("AndroidRuntime", _) if let Some(named) = entry.message.strip_prefix("Process: ") => {
                let (trace, process) = (report(), named.split(',').next().unwrap_or(named));
                let exception = trace.first().unwrap_or(&"no exception logged");
                (
                    entry.writer,
                    process,
                    format!("crashed: {exception}"),
                    trace,
                )
            }
            ("DEBUG", _) if let Some(process) = between(entry.message, ">>> ", " <<<") => {
                let (trace, id) = (report(), between(entry.message, "pid: ", ","));
                let signal = trace.iter().find(|line| line.starts_with("signal "));
                let summary = format!("crashed: {}", signal.unwrap_or(&"no signal logged"));
                (id.unwrap_or_default(), process, summary, trace)
            }
            ("am_anr", Some([id, process, _flags, reason])) => (
                id,
                process,
                format!("is not responding (ANR): {reason}"),
                Vec::new(),
            ),
            ("am_proc_died", Some([id, process, FOREGROUND, _state]))
                if !explained.contains(id) && !process.contains(':') =>
            {
                (
                    id,
                    process,
                    "died in the foreground, with no exception".to_owned(),
                    Vec::new(),
                )
            }
            _ => continue,
        };
        explained.insert(id);
        crashes.push(Logged {
            line: entry.line.into(),
            process: process.into(),
            crash: Crash {
                summary: format!("{process} {summary}"),
                trace: trace.join("\n"),
            },
        });
    }
    crashes
}
