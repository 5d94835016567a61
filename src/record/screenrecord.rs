//! `screenrecord` on the device, in overlapping parts where it stops after 180 s.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::RecordError;
use crate::device::DeviceError;
use crate::device::adb::{Connection, Process, SCRATCH_FOLDER, Waited, between, complaint, words};

/// The last thing that `--verbose` prints before the first frame.
const ROLLING: &str = "ontent area is";

/// The first API level on which `--time-limit 0` may lift the limit.
const UNLIMITED_API: u32 = 34;

/// One run of `screenrecord`.
struct Take {
    process: Process,
    id: u32,
    file: String,
    began: Instant,
}

impl Take {
    /// The inner error is why `screenrecord` would not start.
    fn start(connection: &Connection, options: &str) -> Result<Result<Self, String>, DeviceError> {
        let file = format!("{SCRATCH_FOLDER}/reenact-{:08x}.mp4", fastrand::u32(..));
        let command = format!("screenrecord --verbose {options} {file}");
        let (mut process, id) = connection.start_on_terminal(&command)?;
        if process.wait_for_text(ROLLING)? != Waited::Seen {
            return Ok(Err(complaint(&process.text()).into()));
        }
        Ok(Ok(Self {
            process,
            id,
            file,
            began: Instant::now(),
        }))
    }

    /// The option that gives another take this one's size, whatever the rotation is by then.
    fn same_size(&self) -> Result<String, DeviceError> {
        let output = self.process.text();
        let last = output.rfind("Configuring recorder").unwrap_or(0);
        match between(&output[last..], "recorder for ", " ") {
            Some(size) => words(["--size", size]),
            None => Ok(String::new()),
        }
    }
}

/// A part that has been copied to this computer.
pub(super) struct Part {
    pub(super) file: PathBuf,
    /// When it began, after the first part did.
    pub(super) start: Duration,
}

pub(super) struct Camera {
    /// Never empty. Only the last is running.
    takes: Vec<Take>,
    /// `None` when one take can be of any length.
    part_length: Option<Duration>,
}

impl Camera {
    pub(super) fn start(
        connection: &Connection,
        part_length: Duration,
    ) -> Result<Self, DeviceError> {
        if connection.api >= UNLIMITED_API
            && let Ok(take) = Take::start(connection, "--time-limit 0")?
        {
            return Ok(Self {
                takes: vec![take],
                part_length: None,
            });
        }
        let take = Take::start(connection, "")?.map_err(|reason| {
            DeviceError::Unsupported(format!(
                "screenrecord does not start ({reason}); use the phone's own recorder, then `reenact convert`"
            ))
        })?;
        Ok(Self {
            takes: vec![take],
            part_length: Some(part_length),
        })
    }

    pub(super) fn began(&self) -> Instant {
        self.takes[0].began
    }

    /// The files on the device, as words of a command.
    pub(super) fn files(&self) -> String {
        let files: Vec<&str> = self.takes.iter().map(|take| &*take.file).collect();
        files.join(" ")
    }

    /// Begins the next part when it is due. Returns why recording has ended, if it has.
    pub(super) fn keep_rolling(
        &mut self,
        connection: &mut Connection,
    ) -> Result<Option<String>, DeviceError> {
        let size = self.takes[0].same_size()?;
        let take = self.takes.last_mut().expect("there is always a take");
        if take.process.has_ended()? {
            return Ok(Some(format!(
                "screenrecord stopped ({})",
                complaint(&take.process.text())
            )));
        }
        if self
            .part_length
            .is_none_or(|length| take.began.elapsed() < length)
        {
            return Ok(None);
        }
        // The next starts before this one stops, unless the device has only one encoder.
        let mut next = Take::start(connection, &size)?;
        connection.interrupt(&mut take.process, take.id)?;
        if next.is_err() {
            next = Take::start(connection, &size)?;
        }
        let refused = next.map(|next| self.takes.push(next)).err();
        Ok(refused.map(|reason| format!("screenrecord did not start again ({reason})")))
    }

    /// Stops, and copies every part into `folder`.
    pub(super) fn finish(
        &mut self,
        connection: &mut Connection,
        folder: &Path,
    ) -> Result<Vec<Part>, RecordError> {
        let began = self.began();
        let mut parts = Vec::new();
        for (index, take) in self.takes.iter_mut().enumerate().rev() {
            connection.interrupt(&mut take.process, take.id)?;
            let file = folder.join(format!("{index}.mp4"));
            pull(connection, &take.file, &file)?;
            parts.insert(
                0,
                Part {
                    file,
                    start: take.began - began,
                },
            );
        }
        Ok(parts)
    }
}

fn pull(connection: &Connection, from: &str, to: &Path) -> Result<(), RecordError> {
    let unwritable = |error| RecordError::Write(to.into(), error);
    let mut file = File::create(to).map_err(unwritable)?;
    let mut cat = connection.start(&format!("cat {from} 2>/dev/null"))?;
    while let Some(bytes) = cat.next_output()? {
        file.write_all(&bytes).map_err(unwritable)?;
    }
    match cat.wait()? {
        0 => Ok(()),
        _ => Err(DeviceError::NotSent(format!(
            "cannot read {from}; check the device's free space"
        ))
        .into()),
    }
}
