//! A live camera → its newest frame, and the earliest moment that the frame can be from.
//!
//! The `ffmpeg` program reads the camera. Frames are taken off it as fast as they come, and each
//! is dated by the camera's own time stamp, so one that has waited in any buffer is known to be old.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::{CameraError, cv};
use crate::interrupt;
use crate::picture::Picture;
use crate::video::MAX_PIXELS;

/// How long a camera may take to give a frame that is waited for.
const PATIENCE: Duration = Duration::from_secs(20);
/// One that gives none for this long stops a moving arm.
const SILENCE: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_millis(50);
/// The most that a camera's clock may run slow against ours.
const DRIFT: f64 = 0.002;
/// Makes the sides even, and has each frame's size and time in milliseconds logged.
const FILTERS: &str =
    "crop=trunc(iw/2)*2:trunc(ih/2)*2,format=yuv420p,settb=1/1000,showinfo=checksum=0";

/// One frame of a live camera.
#[derive(Clone)]
pub struct Shot {
    /// When it would have reached us, had no buffer held it up.
    pub due: Instant,
    size: [u32; 2],
    planes: Arc<Vec<u8>>,
}

impl Shot {
    /// Its pixels.
    pub fn picture(&self) -> Picture {
        cv::from_i420(&self.planes, self.size)
    }
}

#[derive(Default)]
struct Feed {
    newest: Option<Shot>,
    arrived: Option<Instant>,
    ended: bool,
    last_words: String,
}

#[derive(Default)]
struct Shared(Mutex<Feed>, Condvar);

impl Shared {
    fn feed(&self) -> MutexGuard<'_, Feed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A running camera. Dropping it ends its `ffmpeg`.
pub struct Camera {
    child: Child,
    shared: Arc<Shared>,
    /// The least time from light to a frame's arrival, which no time stamp tells.
    pub latency: Duration,
}

impl Camera {
    /// Opens `/dev/videoN`, `avfoundation:N`, an RTSP URL or a named pipe, and waits for its first
    /// frame. A camera that can choose is asked for frames of `size`.
    pub fn open(source: &str, size: [u32; 2], latency: Duration) -> Result<Self, CameraError> {
        let mut child = Command::new("ffmpeg")
            .args([
                "-nostdin",
                "-hide_banner",
                "-nostats",
                "-flags",
                "low_delay",
            ])
            .args(input(source, size)?)
            .args(["-an", "-filter_threads", "1", "-vf", FILTERS])
            .args([
                "-fps_mode",
                "passthrough",
                "-threads",
                "1",
                "-flush_packets",
                "1",
            ])
            .args(["-f", "rawvideo", "pipe:1"])
            .env("AV_LOG_FORCE_NOCOLOR", "1")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // Its own group, so that Ctrl-C reaches only us.
            .process_group(0)
            .spawn()
            .map_err(CameraError::NoFfmpeg)?;
        let frames = child.stdout.take().expect("stdout is piped");
        let log = child.stderr.take().expect("stderr is piped");
        let (shared, (stamps, stamped)) = (Arc::<Shared>::default(), mpsc::channel());
        let (for_log, for_frames) = (shared.clone(), shared.clone());
        // Both end by themselves when ffmpeg does.
        std::thread::spawn(move || read_log(log, &stamps, &for_log));
        std::thread::spawn(move || read_frames(frames, &stamped, &for_frames));
        let camera = Self {
            child,
            shared,
            latency,
        };
        camera.wait(PATIENCE, |_| true)?;
        Ok(camera)
    }

    /// Whether `source` is read over a network, and so may lag by seconds.
    pub fn is_remote(source: &str) -> bool {
        source.starts_with("rtsp://") || source.starts_with("rtsps://")
    }

    /// The width and height of its frames.
    pub fn frame_size(&self) -> [u32; 2] {
        self.shared
            .feed()
            .newest
            .as_ref()
            .map_or([0; 2], |shot| shot.size)
    }

    /// A frame whose light came after `moment`.
    pub fn frame_after(&self, moment: Instant) -> Result<Picture, CameraError> {
        Ok(self.shot_after(moment + self.latency)?.picture())
    }

    /// The newest frame, once that is due after `moment`.
    pub fn shot_after(&self, moment: Instant) -> Result<Shot, CameraError> {
        let patience = moment.saturating_duration_since(Instant::now()) + PATIENCE;
        self.wait(patience, |shot| shot.due > moment)
    }

    /// Fails when frames have stopped coming.
    pub fn check(&self) -> Result<(), CameraError> {
        let feed = self.shared.feed();
        match feed.arrived {
            _ if feed.ended => Err(CameraError::Lost(feed.last_words.clone())),
            Some(arrived) if arrived.elapsed() > SILENCE => Err(silent()),
            _ => Ok(()),
        }
    }

    fn wait(&self, patience: Duration, fits: impl Fn(&Shot) -> bool) -> Result<Shot, CameraError> {
        let (deadline, mut feed) = (Instant::now() + patience, self.shared.feed());
        loop {
            match &feed.newest {
                _ if feed.ended => return Err(CameraError::Lost(feed.last_words.clone())),
                Some(shot) if fits(shot) => return Ok(shot.clone()),
                _ if interrupt::requested() => return Err(CameraError::Interrupted),
                _ if Instant::now() > deadline => return Err(silent()),
                _ => {}
            }
            let woken = self.shared.1.wait_timeout(feed, POLL);
            feed = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn silent() -> CameraError {
    CameraError::Lost("it gives no fresh frames".to_owned())
}

/// The arguments that open `source`. A plain file is no camera: all its frames are old.
fn input(source: &str, [width, height]: [u32; 2]) -> Result<Vec<String>, CameraError> {
    let kind = std::fs::metadata(source).map(|it| it.file_type());
    let size = format!("-video_size {width}x{height}");
    let (options, name) = match (source.strip_prefix("avfoundation:"), kind) {
        _ if Camera::is_remote(source) => {
            ("-rtsp_transport tcp -fflags nobuffer".into(), source.into())
        }
        (Some(name), _) => (
            format!("-f avfoundation -framerate 30 {size}"),
            format!("{name}:none"),
        ),
        (_, Ok(kind)) if kind.is_char_device() => (format!("-f v4l2 {size}"), source.into()),
        (_, Ok(kind)) if kind.is_fifo() => (
            "-protocol_whitelist file -probesize 32 -fpsprobesize 0".into(),
            format!("file:{source}"),
        ),
        _ => return Err(CameraError::NoSuchCamera),
    };
    Ok((options.split(' ').chain(["-i", &name]).map(str::to_owned)).collect())
}

/// A frame's time in seconds and its size, from the line that `showinfo` logs for it.
fn parse_stamp(line: &str) -> Option<(f64, [u32; 2])> {
    let fields = line.strip_prefix("[Parsed_showinfo")?;
    let field = |name: &str| fields.split_once(name)?.1.split_whitespace().next();
    let (width, height) = field(" s:")?.split_once('x')?;
    let millis: f64 = field(" pts:")?.parse().ok()?;
    Some((millis / 1e3, [width.parse().ok()?, height.parse().ok()?]))
}

/// `line` without its URLs, which may hold a password.
fn without_urls(line: &str) -> String {
    let words = line
        .split_whitespace()
        .filter(|word| !word.contains("://") && !word.contains('@'));
    words.collect::<Vec<_>>().join(" ")
}

fn read_log(log: ChildStderr, stamps: &mpsc::Sender<(f64, [u32; 2])>, shared: &Shared) {
    shared.feed().last_words = "its stream ended".to_owned();
    let mut started = false;
    for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        if let Some(stamp) = parse_stamp(&line) {
            if !std::mem::replace(&mut started, true) {
                shared.feed().last_words = "its stream ended".to_owned();
            }
            let _ = stamps.send(stamp);
        } else if !started {
            shared.feed().last_words = without_urls(&line);
        }
    }
}

fn read_frames(mut frames: ChildStdout, stamps: &mpsc::Receiver<(f64, [u32; 2])>, shared: &Shared) {
    let (mut dater, mut first_size) = (Dater::default(), None);
    for (stamp, size) in stamps {
        // FFmpeg scales later frames to the size of the first.
        let size = *first_size.get_or_insert(size);
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let mut planes = vec![0; (pixels.min(MAX_PIXELS) * 3 / 2) as usize];
        if !(1..=MAX_PIXELS).contains(&pixels) || frames.read_exact(&mut planes).is_err() {
            break;
        }
        let (now, mut feed) = (Instant::now(), shared.feed());
        feed.arrived = Some(now);
        feed.newest = Some(Shot {
            due: dater.due(stamp, now),
            size,
            planes: Arc::new(planes),
        });
        shared.1.notify_all();
    }
    shared.feed().ended = true;
    shared.1.notify_all();
}

/// Ties the camera's clock to ours by the frame that came quickest.
#[derive(Default)]
struct Dater(Option<(f64, Instant)>);

impl Dater {
    fn due(&mut self, stamp: f64, arrived: Instant) -> Instant {
        let expected = self.0.and_then(|(earlier, due)| {
            due.checked_add(Duration::try_from_secs_f64((stamp - earlier) * (1.0 + DRIFT)).ok()?)
        });
        let due = expected.map_or(arrived, |expected| expected.min(arrived));
        self.0.insert((stamp, due)).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_that_waited_in_a_buffer_keep_their_age() {
        let (start, mut dater) = (Instant::now(), Dater::default());
        let mut due = |stamp: f64, arrived: u64| {
            (dater.due(stamp, start + Duration::from_millis(arrived)) - start).as_millis()
        };
        let dues = [
            due(5.0, 40),
            due(5.1, 100),
            due(5.2, 900),
            due(5.3, 901),
            due(6.0, 1000),
        ];
        assert_eq!(dues, [40, 100, 200, 300, 1000]);
    }

    #[test]
    fn the_log_gives_stamps_and_no_password() {
        let line = "[Parsed_showinfo_3 @ 0x55] n:   7 pts:   1266 pts_time:1.266   pos: 9 \
                    fmt:yuv420p sar:0/1 s:1280x720 i:P iskey:1 type:I";
        assert_eq!(parse_stamp(line), Some((1.266, [1280, 720])));
        let refusal = without_urls("rtsp://me:secret@cam/1: Connection refused");
        assert_eq!(refusal, "Connection refused");
    }
}
