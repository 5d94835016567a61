//! The device's log → one line for each Java crash, native crash and ANR.

use std::collections::HashSet;

use super::between;
use super::connection::Connection;
use crate::device::DeviceError;

/// ANRs are not in the crash buffer. The event log has them sooner than the system log does.
const READ_LOG: &str =
    "logcat -d -v threadtime -b crash -b events -s AndroidRuntime:E DEBUG:F am_anr:I";

#[derive(Debug, PartialEq)]
struct Crash {
    /// The log line that names the process; its time and process id make it unique.
    entry: String,
    process: String,
    summary: String,
}

/// Tells new crashes from those that the log held at the start, without clearing it.
pub(super) struct CrashLog {
    earlier: HashSet<String>,
}

impl CrashLog {
    pub(super) fn open(connection: &mut Connection) -> Result<Self, DeviceError> {
        let crashes = parse(&connection.ask(READ_LOG)?);
        let earlier = crashes.into_iter().map(|crash| crash.entry).collect();
        Ok(Self { earlier })
    }

    /// The new crashes of `app`, in any of its processes, or of any app.
    /// `None` when the log cannot be read.
    pub(super) fn since_open(
        &self,
        connection: &mut Connection,
        app: Option<&str>,
    ) -> Result<Option<Vec<String>>, DeviceError> {
        let log = connection.run(READ_LOG)?;
        fn package(name: &str) -> Option<&str> {
            name.split(['/', ':']).next()
        }
        let crashes = parse(&log.text())
            .into_iter()
            .filter(|crash| !self.earlier.contains(&crash.entry))
            .filter(|crash| app.is_none_or(|app| package(app) == package(&crash.process)))
            .map(|crash| format!("{} {}", crash.process, crash.summary));
        Ok(log.succeeded.then(|| crashes.collect()))
    }
}

fn parse(log: &str) -> Vec<Crash> {
    let lines: Vec<&str> = log.lines().collect();
    let crash_at = |index: usize| {
        let entry = lines[index];
        let (head, message) = entry.split_once(": ")?;
        // Crashes in two processes can interleave, so a report's lines are found by process id.
        let writer = |line: &str| line.split_whitespace().nth(2).map(str::to_owned);
        let mut later = lines[index + 1..]
            .iter()
            .filter(|line| writer(line) == writer(entry))
            .filter_map(|line| Some(line.split_once(": ")?.1));
        let (process, summary) = match head.split_whitespace().next_back()? {
            "AndroidRuntime" => {
                let process = message.strip_prefix("Process: ")?.split(',').next()?;
                (
                    process,
                    format!("crashed: {}", later.next().unwrap_or("no exception logged")),
                )
            }
            "DEBUG" => {
                let process = between(message, ">>> ", " <<<")?;
                let signal = later.find(|line| line.starts_with("signal "));
                (
                    process,
                    format!("crashed: {}", signal.unwrap_or("no signal logged")),
                )
            }
            "am_anr" => {
                let fields = message.strip_prefix('[')?.strip_suffix(']')?;
                let [_user, _id, process, _flags, reason] =
                    fields.splitn(5, ',').collect::<Vec<_>>()[..]
                else {
                    return None;
                };
                (process, format!("is not responding (ANR): {reason}"))
            }
            _ => return None,
        };
        Some(Crash {
            entry: entry.into(),
            process: process.into(),
            summary,
        })
    };
    (0..lines.len()).filter_map(crash_at).collect()
}
