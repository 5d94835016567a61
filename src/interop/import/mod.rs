//! Another tool's record of touches → a script, through the classifier that reads videos.

pub(crate) mod contacts;
pub(crate) mod getevent;
mod kernel;
mod reran;
mod v2s;

use std::io::{self, Read};

use super::{Glass, Size};
use crate::convert::touch_steps;
use crate::geometry::{Rotation, VideoRect, Viewport};
use crate::gesture::{Gesture, TouchTrack, classify_gestures};
use crate::script::{RecordedScreen, Script, Step, printable};

/// The largest file that is read: some ten million lines of `getevent`.
const MAX_BYTES: u64 = 1 << 30;

/// How much of a damaged line an error repeats.
const QUOTED_CHARS: usize = 80;

/// A script, and what its reader should know.
#[derive(Debug, Clone, PartialEq)]
pub struct Imported {
    /// The steps, placed by coordinates.
    pub script: Script,
    /// One line for each thing that was assumed or left out.
    pub notes: Vec<String>,
}

/// Why a file could not be imported. Each message is one line: the cause, then the next step.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// The file could not be read.
    #[error("cannot read it: {0}")]
    Read(io::Error),
    /// The file is too large.
    #[error("it is larger than {} GB; split it into several", MAX_BYTES >> 30)]
    TooLarge,
    /// A line is not what its format has there.
    #[error("line {line} is not {expected}: \"{text}\"; mend or delete it")]
    Damaged {
        /// Counted from 1.
        line: usize,
        /// How it begins.
        text: String,
        /// What belongs there.
        expected: &'static str,
    },
    /// The events, from this line on, have no times.
    #[error("the event on line {0} has no time; record with `getevent -lt`")]
    Untimed(usize),
    /// It is not V2S's JSON.
    #[error("this is not V2S's detected_actions.json ({})", printable(&.0.to_string()))]
    Json(serde_json::Error),
    /// The V2S action with this number is incomplete.
    #[error("action {0} {1}; mend or delete it")]
    Action(usize, &'static str),
    /// It holds no touch and no key.
    #[error(
        "no touches were found; give a `getevent -lt` log, a RERAN trace or V2S's detected_actions.json"
    )]
    Nothing,
    /// The kernel's events come without the screen's size.
    #[error(
        "the file gives neither the screen's size nor the touchscreen's axis ranges; add --screen \
         WxH as `adb shell wm size` prints it, and --axes WxH if `adb shell getevent -lp` differs"
    )]
    NoScreen,
    /// V2S's actions come without the video's size.
    #[error("V2S does not record its video's size; add --screen WxH")]
    NoVideoSize,
    /// The touchscreen's axes are longer than was given or assumed.
    #[error(
        "touches reach {},{}, beyond axes that end at {},{}; check --screen, or give the true ranges with \
         --axes WxH: each max that `adb shell getevent -lp` prints, plus one",
        .reach[0], .reach[1], .ends[0], .ends[1]
    )]
    BeyondAxes {
        /// The highest X and Y in the file.
        reach: [i32; 2],
        /// The highest that the axes allow.
        ends: [i32; 2],
    },
    /// The V2S action with this number lies outside a video of this size.
    #[error("action {0} lies outside a video of {1}; give the video's size with --screen WxH")]
    BeyondVideo(usize, Size),
}

impl ImportError {
    fn damaged(line: usize, text: &str, expected: &'static str) -> Self {
        let text = printable(&text.chars().take(QUOTED_CHARS).collect::<String>());
        Self::Damaged {
            line,
            text,
            expected,
        }
    }
}

/// What a file holds, whatever its format.
struct Found {
    /// The screen as it was held, in the pixels of `tracks`.
    size: [u32; 2],
    tracks: Vec<TouchTrack>,
    keys: Vec<Step>,
    notes: Vec<String>,
}

/// The lines of `text` with their numbers. They end in LF, CR or CRLF, and through an old
/// `adb shell` on Windows in CR CR LF.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n');
    (1..).zip(lines.flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// Reads a `getevent` log, a RERAN trace or V2S's actions, telling them apart by how they begin.
/// The text is UTF-8, or UTF-16 with a byte-order mark, as PowerShell writes it.
pub fn import(file: impl Read, glass: Glass) -> Result<Imported, ImportError> {
    let mut bytes = Vec::new();
    (file.take(MAX_BYTES + 1).read_to_end(&mut bytes)).map_err(ImportError::Read)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(ImportError::TooLarge);
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let found = if v2s::is_actions(&text) {
        v2s::read(&text, glass.screen)?
    } else if reran::is_trace(&text) {
        reran::read(&text)?.finish(glass)?
    } else {
        getevent::read(&text)?.finish(glass)?
    };
    let [width, height] = found.size;
    let screen = RecordedScreen {
        width,
        height,
        density: glass.density,
    };
    let whole = Viewport {
        since: Default::default(),
        rect: VideoRect {
            x: 0.0,
            y: 0.0,
            width: width as f32,
            height: height as f32,
        },
        turn: Rotation::R0,
    };
    let gestures = classify_gestures(found.tracks, |_| screen.px_per_dp());
    let gestures: Vec<&Gesture> = gestures.iter().collect();
    let touches = touch_steps(&gestures, &[whole]).into_iter();
    let mut steps: Vec<Step> = touches.map(|(step, _)| step).chain(found.keys).collect();
    if steps.is_empty() {
        return Err(ImportError::Nothing);
    }
    steps.sort_by_key(|step| step.time);
    Ok(Imported {
        script: Script {
            screen: Some(screen),
            steps,
            ..Script::default()
        },
        notes: found.notes,
    })
}
