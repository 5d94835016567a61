//! What a replay found. Reports only format this.

use std::fmt;

use serde::Serialize;

use crate::device::Description;
use crate::geometry::Screen;

/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every step ran, and the symptom showed.
    Reproduced,
    /// Every step ran, and the script expects nothing.
    Completed,
    /// Every step ran, and the symptom did not show.
    NotReproduced,
    /// The app crashed or froze where the script does not expect it to.
    Crashed,
    /// A step could not be placed on the target's screen.
    Diverged,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reproduced => "reproduced",
            Self::Completed => "completed",
            Self::NotReproduced => "not reproduced",
            Self::Crashed => "crashed",
            Self::Diverged => "diverged",
        })
    }
}

/// A whole run.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RunResult {
    /// How it ended.
    pub verdict: Verdict,
    /// Why, in one line.
    pub reason: String,
    /// The target, and the route that touches took.
    pub device: Description,
    /// The target's screen at the first step.
    pub screen: Screen,
    /// Every step of the script, in order, whether it ran or not.
    pub steps: Vec<StepResult>,
    /// One line for each crash or ANR during the run.
    pub crashes: Vec<String>,
    /// From the first check to the verdict.
    pub duration_ms: u64,
}

/// One step of a run.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StepResult {
    /// Counted from 1.
    pub number: usize,
    /// Its line in the script's file.
    pub line: Option<u64>,
    /// What it does, in one line. Variables appear by name.
    pub step: String,
    /// What became of it.
    pub outcome: Outcome,
    /// How a gesture's place on the target was found.
    pub placement: Option<Placement>,
    /// What else a reader should know.
    pub notes: Vec<Note>,
    /// Time spent asleep or waiting for captures.
    pub waited_ms: u64,
    /// The rest of its time, less the gesture's own length: what looking and acting cost.
    pub overhead_ms: u64,
}

/// What became of a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It was performed.
    Done,
    /// Its symptom showed.
    Found,
    /// Its symptom did not show.
    Absent,
    /// It is optional and could not be done, or it is a marker with nothing to do.
    Skipped,
    /// The run ended before it.
    NotRun,
}

/// How a gesture's place on the target was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// At the same fraction of the screen, with no check of the widget there.
    Coordinates,
}

/// Something about a step that bears on trusting the verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "note", content = "detail", rename_all = "snake_case")]
pub enum Note {
    /// The script marks it as a guess.
    Inferred,
    /// The recording changed here without a touch.
    Unexplained,
    /// It kept its recorded distance from the step before, without waiting for the screen.
    KeptTiming,
    /// The screen was still moving when it ran.
    StillMoving,
    /// The target hid its screen, so it ran after a blind wait.
    Hidden,
    /// The screen looked the same after it as before.
    NoAnswer,
    /// Why it was skipped.
    Skipped(String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Inferred => "a guess: the recording shows no touch here",
            Self::Unexplained => {
                "the recording changed here without a touch; a step may be missing"
            }
            Self::KeptTiming => "at its recorded time",
            Self::StillMoving => "the screen was still moving",
            Self::Hidden => "the screen was hidden from capture, so the wait was blind",
            Self::NoAnswer => "the screen did not change",
            Self::Skipped(reason) => reason,
        })
    }
}
