//! One pass over a video: decoding on one thread, searching on another.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::thread;
use std::time::Duration;

use serde::Serialize;

use super::finder::{Finder, Look, Mark};
use super::follow::{Follower, MOST_PUT_OFF};
use super::reaction::Reaction;
use super::shots::{Shot, Shots};
use super::track::Sample;
use super::window::{View, Window};
use super::{DetectError, Progress};
use crate::geometry::{VideoPoint, VideoRect, as_seconds};
use crate::video::{Reel, Video};
use crate::vision::ModelError;

/// Shots between the threads: about 0.3 MB each. A longer queue evens out busy and still stretches.
const QUEUE: usize = 64;

/// A distinct frame.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Tick {
    /// When it first shows.
    #[serde(serialize_with = "as_seconds")]
    pub at: Duration,
    /// Seconds since the video's previous frame, repeats included.
    pub interval: f32,
    /// The share of the picture that visibly differs from the previous distinct frame.
    pub changed: f32,
}

/// One part of a distinct frame that differs from the frame before.
#[derive(Debug, Clone, Copy)]
pub struct Stir {
    /// When the frame first shows.
    pub at: Duration,
    /// The box round the change.
    pub rect: VideoRect,
}

/// An indicator in one distinct frame.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Sighting {
    /// The index of its frame among the ticks.
    pub tick: u32,
    /// What it is.
    pub look: Look,
    /// The touched point.
    #[serde(flatten)]
    pub point: VideoPoint,
    /// How sure the finder is, 0 to 1.
    pub score: f32,
    /// 1 while the finger is down, falling to 0 as the dot fades.
    pub opacity: f32,
    /// The opacity by fitting the artwork: finer, on a scale that depends on the video.
    pub fitted: Option<f32>,
    /// In video pixels.
    pub diameter: f32,
}

/// All that one pass found, frame by frame, before anything is decided.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Observations {
    /// The size of the first frame.
    pub size: [u32; 2],
    /// The time of the last frame.
    #[serde(serialize_with = "as_seconds")]
    pub length: Duration,
    /// Where the file broke off, if it is incomplete.
    #[serde(skip)]
    pub broke_off: Option<Duration>,
    /// Every distinct frame.
    pub ticks: Vec<Tick>,
    /// Where each of them changed, in order.
    #[serde(skip)]
    pub stirs: Vec<Stir>,
    /// Every indicator, in the order of the frames.
    pub sightings: Vec<Sighting>,
    /// What the app did, up to the point where the video plainly showed a dot.
    pub reactions: Vec<Reaction>,
    /// The mouse cursor's tip wherever it moved, in a video whose touches are clicks.
    #[serde(skip)]
    pub cursor: Vec<Sample>,
    /// Most of the distinct frames in full, when they were to be kept.
    #[serde(skip)]
    pub reel: Option<Arc<Reel>>,
}

impl Observations {
    /// The index of the tick that shows at `time`.
    pub fn showing(&self, time: Duration) -> usize {
        self.ticks.partition_point(|tick| tick.at <= time).max(1) - 1
    }

    /// While a tick shows. The last one ends just after the video does.
    pub fn span(&self, tick: usize) -> Range<Duration> {
        let next = self.ticks.get(tick + 1);
        self.ticks[tick].at..next.map_or(self.length + Duration::from_millis(1), |next| next.at)
    }

    /// Where the mouse cursor's tip is at `time`.
    pub fn cursor_at(&self, time: Duration) -> Option<VideoPoint> {
        let passed = &self.cursor[..self.cursor.partition_point(|sample| sample.at <= time)];
        passed.last().map(|sample| sample.point)
    }

    /// When a sighting first shows.
    pub fn time(&self, sighting: &Sighting) -> Duration {
        self.ticks[sighting.tick as usize].at
    }

    /// When the frame of a sighting gives way to the next.
    pub fn until(&self, sighting: &Sighting) -> Duration {
        self.ticks
            .get(sighting.tick as usize + 1)
            .map_or(self.length, |tick| tick.at)
    }

    fn record(&mut self, shot: &Shot, marks: &[Mark]) {
        if self.ticks.is_empty() {
            self.size = shot.size;
        }
        let tick = self.ticks.len() as u32;
        self.sightings.extend(marks.iter().map(|mark| Sighting {
            tick,
            look: mark.look,
            point: shot.point(mark.place),
            score: mark.score,
            opacity: mark.opacity,
            fitted: mark.fitted,
            diameter: mark.diameter * shot.scale()[0],
        }));
        let at = shot.at;
        self.stirs
            .extend(shot.changed_parts().map(|rect| Stir { at, rect }));
        self.ticks.push(Tick {
            at: shot.at,
            interval: shot.interval.as_secs_f32(),
            changed: shot.changed(),
        });
    }
}

/// What a watcher wants next.
#[derive(PartialEq, Eq)]
pub enum Next {
    Anything,
    DotsOnly,
    Stop,
}

/// Hears of each shot in turn, with the marks found in it.
pub type Watcher<'a> = dyn FnMut(View<'_>, &[Mark]) -> Result<Next, ModelError> + 'a;

/// Searches the whole video. The finder is made while the first frames are being decoded.
/// `screen_side` is the phone screen's shorter side in video pixels, when that is known.
pub fn observe(
    path: &Path,
    screen_side: Option<f32>,
    keep_frames: bool,
    finder: impl FnOnce() -> Result<Box<dyn Finder>, DetectError>,
    watcher: &mut Watcher<'_>,
    progress: Progress<'_>,
) -> Result<Observations, DetectError> {
    let video = Video::open(path)?;
    let length = video.stated_length();
    thread::scope(|scope| {
        let (sender, shots) = sync_channel(QUEUE);
        let decode = move || {
            let mut source = Shots::new(video, screen_side, keep_frames);
            while source
                .next_shot()?
                .is_some_and(|shot| sender.send(shot).is_ok())
            {}
            Ok::<_, DetectError>(source.end())
        };
        let decoder = thread::Builder::new()
            .name("decode".into())
            .spawn_scoped(scope, decode);
        let decoder = decoder.expect("a thread starts");
        let shots = shots
            .into_iter()
            .inspect(|shot: &Shot| progress(shot.at, length));
        let searched = finder().and_then(|mut finder| Ok(search(shots, &mut *finder, watcher)?));
        let (length, broke_off, reel) = decoder
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(Observations {
            length,
            broke_off,
            reel: reel.map(Arc::new),
            ..searched?
        })
    })
}

fn search(
    shots: impl Iterator<Item = Shot>,
    finder: &mut dyn Finder,
    watcher: &mut Watcher<'_>,
) -> Result<Observations, ModelError> {
    let (mut shots, mut seen) = (shots.peekable(), Observations::default());
    while shots.peek().is_some() {
        let (mut window, mut follower) = (Window::default(), Follower::default());
        let mut ending = false;
        while !ending {
            match shots.next_if(|shot| window.accepts(shot)) {
                Some(shot) => window.push(shot),
                None => ending = true,
            }
            while window.is_ready(ending) {
                let settled = follower.step(&window, finder)?;
                let views = (0..settled.len())
                    .rev()
                    .filter_map(|back| window.view(back));
                for (view, marks) in views.zip(&settled) {
                    seen.record(view.now, marks);
                    match watcher(view, marks)? {
                        Next::Anything => {}
                        Next::DotsOnly => finder.ignore_cursors(),
                        Next::Stop => return Ok(seen),
                    }
                }
                window.advance(MOST_PUT_OFF);
            }
        }
    }
    Ok(seen)
}
