//! What a replay found. Reports only format this.

use std::fmt;

use serde::Serialize;

use crate::device::{Crash, Description};
use crate::geometry::{Screen, ScreenPoint};
use crate::script::WidgetBox;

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
    /// A step could not be placed on the target's screen, or had another effect there.
    Diverged,
    /// Repeats on one target disagree. A single run never has it.
    Flaky,
    /// There is no verdict: the run was interrupted, or the target failed.
    Stopped,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reproduced => "reproduced",
            Self::Completed => "completed",
            Self::NotReproduced => "not reproduced",
            Self::Crashed => "crashed",
            Self::Diverged => "diverged",
            Self::Flaky => "flaky",
            Self::Stopped => "stopped",
        })
    }
}

/// One run on one target. Nothing in it holds or shows the value of a caller's variable.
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
    /// The stack trace of each of `crashes`; empty where the target gave none.
    pub stack_traces: Vec<String>,
    /// The number of the step at which it diverged or stopped, or after which it crashed.
    pub failed_step: Option<usize>,
    /// From the first check to the verdict.
    pub duration_ms: u64,
    /// The target's screen when the run ended, if screens were kept.
    #[serde(skip)]
    pub last_screen: Option<Shot>,
    /// The target's widgets when the run ended, one to a line, if diagnostics were kept.
    #[serde(skip)]
    pub hierarchy: Option<String>,
    /// The app's log during the run, if diagnostics were kept.
    #[serde(skip)]
    pub log: Option<String>,
}

impl RunResult {
    /// The first of its crashes.
    pub fn first_crash(&self) -> Option<Crash> {
        Some(Crash {
            summary: self.crashes.first()?.clone(),
            trace: self.stack_traces.first()?.clone(),
        })
    }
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
    /// What the place or the outcome rests on, in a few words.
    pub evidence: Option<String>,
    /// What else a reader should know.
    pub notes: Vec<Note>,
    /// Time spent asleep or waiting for captures.
    pub waited_ms: u64,
    /// The rest of its time, less the gesture's own length: what looking and acting cost.
    pub overhead_ms: u64,
    /// The recording's screen at this step, if the script has it and screens were kept.
    #[serde(skip)]
    pub recorded: Option<Shot>,
    /// The target's screen as the step began, or as it was judged or given up.
    #[serde(skip)]
    pub replayed: Option<Shot>,
}

/// A screen for a report, and what to draw on it.
#[derive(Clone, PartialEq)]
pub struct Shot {
    /// The picture as a JPEG file.
    pub jpeg: Vec<u8>,
    /// Its pixels across.
    pub width: u32,
    /// Its pixels down.
    pub height: u32,
    /// Each finger's way from landing to lifting. A press is one point.
    pub fingers: Vec<Vec<ScreenPoint>>,
    /// The widget that was touched, or the part that was judged.
    pub widget: Option<WidgetBox>,
}

impl fmt::Debug for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Shot({}x{}, {:?})",
            self.width, self.height, self.fingers
        )
    }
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
    /// It is optional and could not be done, the target had no need of it, or it is a marker.
    Skipped,
    /// The run diverged or stopped at it.
    Failed,
    /// The run ended before it, or it lies outside the part that was asked for.
    NotRun,
}

/// How a gesture's place on the target was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// At the same fraction of the screen, with no check of the widget there.
    Coordinates,
    /// On the widget that the recorded screen shows under the finger.
    Widget,
    /// On the text of the step's label.
    Label,
    /// Where the layout puts the recorded place, on a screen that resembles the recorded one.
    Layout,
    /// A person did the step.
    Hand,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Done => "done",
            Self::Found => "found",
            Self::Absent => "absent",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::NotRun => "not run",
        })
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Coordinates => "by coordinates, unverified",
            Self::Widget => "on the recorded widget",
            Self::Label => "on its label",
            Self::Layout => "by the layout",
            Self::Hand => "by hand",
        })
    }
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
    /// Replay scrolled this many times to bring its widget into view.
    Scrolled(usize),
    /// Replay first tapped this, to dismiss a dialog that the recording does not have.
    Dismissed(String),
    /// The typed text could not be read back from the screen.
    NotReadBack,
    /// Its recorded screen is lost, so nothing was compared with it.
    NoFrame,
    /// It ran on a screen that differs much from the recorded one.
    Unlike,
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
            Self::Scrolled(_) => "scrolled into view",
            Self::Dismissed(label) => return write!(f, "after dismissing a dialog with {label:?}"),
            Self::NotReadBack => "the text could not be read back",
            Self::NoFrame => "unverified: its recorded screen cannot be read",
            Self::Unlike => "the screen differs from the recorded one",
        })
    }
}
