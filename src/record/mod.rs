//! An Android device → a screen recording, and the exact touches that were made during it.
//!
//! [`Recorder::start`] turns on Show taps and starts `screenrecord`, [`Recorder::watch`] follows
//! it, and [`Recorder::finish`] saves the video. [`Recording::refine`] then puts the kernel's
//! touches in place of those that [`analyze`](crate::convert::analyze) saw.

mod getevent;
mod hand;
mod join;
mod merge;
mod screenrecord;

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use hand::Hand;
pub use merge::Recording;

use crate::device::DeviceError;
use crate::device::adb::{self, Connection, Undo, Viewport};
use crate::video::MAX_LENGTH;
use getevent::TouchLog;
use screenrecord::Camera;

/// The pause between looks at the recorder and the touch log.
const TICK: Duration = Duration::from_millis(20);

/// How often the rotation is read. No one touches a screen this soon after it has turned.
const ROTATION_INTERVAL: Duration = Duration::from_millis(500);

/// How long recording goes on after a stop, so that the last dot fades and the screen answers.
const TAIL: Duration = Duration::from_millis(600);

/// What to record. Build it with `..Options::default()`.
#[derive(Debug, Clone)]
pub struct Options {
    /// The device. Only its main display is recorded.
    pub adb: adb::Options,
    /// An app to start afresh first, as a replay will.
    pub app: Option<String>,
    /// Whether a file at the video's path may be replaced.
    pub force: bool,
    /// The length of each part, where `screenrecord` has a limit. It must be under 180 s.
    pub part_length: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            adb: adb::Options::default(),
            app: None,
            force: false,
            part_length: Duration::from_secs(170),
        }
    }
}

/// Why nothing was saved. Each message is one line: the cause, then the next step.
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    /// The device could not be used.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// The video's path is taken.
    #[error("{} exists; add --force to replace it, or choose another name", .0.display())]
    Exists(PathBuf),
    /// The file system refused.
    #[error("cannot write {} ({}); check the folder and the free space", .0.display(), .1)]
    Write(PathBuf, io::Error),
    /// The parts are not what `screenrecord` should write.
    #[error("the parts of the recording cannot be joined ({0})")]
    Join(ffmpeg_next::Error),
    /// Something failed after recording had begun.
    #[error("{cause}. What was recorded is still on the device: adb pull {files} .")]
    Stranded {
        /// What failed.
        cause: Box<RecordError>,
        /// The recording's files on the device.
        files: String,
    },
}

/// A recording in progress. Show taps goes back to what it was when this is dropped, and also
/// when the connection or this process dies.
pub struct Recorder {
    camera: Camera,
    touch_log: Option<TouchLog>,
    _show_taps: Undo,
    connection: Connection,
    /// Each shape that the screen has had, and from when.
    viewports: Vec<(Instant, Viewport)>,
    density: f32,
    video: PathBuf,
    force: bool,
}

impl Recorder {
    /// Starts recording, for a video that will be saved at `video`.
    pub fn start(video: &Path, options: &Options) -> Result<Self, RecordError> {
        refuse_if_taken(video, options.force)?;
        // Better to learn now than afterwards that the folder cannot be written.
        scratch_beside(video)?;

        let mut connection = Connection::open(&options.adb)?;
        adb::wake(&mut connection)?;
        if let Some(app) = &options.app {
            adb::launch(&mut connection, "", app)?;
        }
        let restore = connection.setting_restorer("show_touches")?;
        let show_taps = Undo::arm(&connection, &restore)?;
        // Where this is refused, the kernel's log may still give the touches.
        connection.run("settings put system show_touches 1")?;
        let viewport = Viewport::read(&mut connection, 0)?;
        Ok(Self {
            density: viewport.density(&mut connection)?,
            touch_log: TouchLog::start(&mut connection)?,
            camera: Camera::start(&connection, options.part_length)?,
            viewports: vec![(Instant::now(), viewport)],
            _show_taps: show_taps,
            connection,
            video: video.into(),
            force: options.force,
        })
    }

    /// The device's serial.
    pub fn serial(&self) -> &str {
        self.connection.serial()
    }

    /// Records until `stop`, which is given the time so far, says yes. When the recording has to
    /// end sooner, returns why; [`Self::finish`] still saves what there is.
    pub fn watch(
        &mut self,
        stop: impl FnMut(Duration) -> bool,
    ) -> Result<Option<String>, RecordError> {
        self.follow(stop)
            .map_err(|error| self.stranded(error.into()))
    }

    fn follow(
        &mut self,
        mut stop: impl FnMut(Duration) -> bool,
    ) -> Result<Option<String>, DeviceError> {
        let (mut looked, mut end) = (Instant::now(), None);
        while end.is_none_or(|end| Instant::now() < end) {
            match &mut self.touch_log {
                Some(log) => log.listen(TICK)?,
                None => std::thread::sleep(TICK),
            }
            if let Some(reason) = self.camera.keep_rolling(&mut self.connection)? {
                return Ok(Some(reason));
            }
            if looked.elapsed() >= ROTATION_INTERVAL {
                let viewport = Viewport::read(&mut self.connection, 0)?;
                if self.viewports.last().is_none_or(|last| last.1 != viewport) {
                    self.viewports
                        .push((looked + looked.elapsed() / 2, viewport));
                }
                looked = Instant::now();
            }
            let length = self.camera.began().elapsed();
            if length + 4 * TAIL >= MAX_LENGTH {
                return Ok(Some(
                    "it reached the longest length that can be converted".into(),
                ));
            }
            if end.is_none() && stop(length) {
                end = Some(Instant::now() + TAIL);
            }
        }
        Ok(None)
    }

    /// Stops, saves the video, and removes it from the device.
    pub fn finish(mut self) -> Result<Recording, RecordError> {
        self.save().map_err(|error| self.stranded(error))
    }

    fn save(&mut self) -> Result<Recording, RecordError> {
        let contacts = match self.touch_log.take() {
            Some(log) => log.finish(&mut self.connection)?,
            None => Vec::new(),
        };
        let scratch = scratch_beside(&self.video)?;
        let parts = self.camera.finish(&mut self.connection, scratch.path())?;
        let whole = match &parts[..] {
            [only] => only.file.clone(),
            _ => {
                let whole = scratch.path().join("whole.mp4");
                join::join(&parts, &whole).map_err(RecordError::Join)?;
                whole
            }
        };
        refuse_if_taken(&self.video, self.force)?;
        std::fs::rename(whole, &self.video)
            .map_err(|error| RecordError::Write(self.video.clone(), error))?;
        // The video is safe, so a device that has just gone is no reason to fail.
        let _ = self
            .connection
            .run(&format!("rm -f {}", self.camera.files()));
        Ok(Recording {
            began: self.camera.began(),
            part_starts: parts.iter().map(|part| part.start).collect(),
            contacts,
            viewports: std::mem::take(&mut self.viewports),
            density: self.density,
        })
    }

    fn stranded(&self, cause: RecordError) -> RecordError {
        RecordError::Stranded {
            cause: Box::new(cause),
            files: self.camera.files(),
        }
    }
}

/// A folder from which the video can be renamed into place, so that it appears whole or not at all.
fn scratch_beside(video: &Path) -> Result<tempfile::TempDir, RecordError> {
    let folder = video.parent().unwrap_or(Path::new(""));
    tempfile::TempDir::with_prefix_in(".reenact-", folder)
        .map_err(|error| RecordError::Write(video.into(), error.kind().into()))
}

fn refuse_if_taken(video: &Path, force: bool) -> Result<(), RecordError> {
    match video.symlink_metadata() {
        Ok(_) if !force => Err(RecordError::Exists(video.into())),
        _ => Ok(()),
    }
}
