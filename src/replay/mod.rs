//! Script and device → run result: check every step, then wait, act and verify, step by step.
//!
//! ```no_run
//! use std::path::Path;
//!
//! use reenact::device::{self, OpenOptions};
//! use reenact::replay::{Options, Replay, Verdict};
//! use reenact::script::Script;
//!
//! let script = Script::load(Path::new("bug.replay.yaml"))?;
//! let mut phone = device::open(None, &OpenOptions::default())?;
//! let result = Replay::new(&script, Options::default())?.run(phone.as_mut(), |_| {})?;
//! assert_eq!(result.verdict, Verdict::Reproduced);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod clock;
mod expect;
mod glance;
mod pace;
mod result;
mod run;
mod settle;
mod summary;

use std::path::PathBuf;
use std::time::Duration;

use crate::device::{Device, DeviceError};
use crate::script::{FrameError, MissingVariable, Script, Step, Variables};

pub use clock::{Clock, SystemClock};
pub use result::{Note, Outcome, Placement, RunResult, Shot, StepResult, Verdict};
pub use summary::{Summary, TargetResult, Wanted};

/// How to replay. Build it with `..Options::default()`.
#[derive(Debug, Clone)]
pub struct Options {
    /// The script's folder, where its frames are.
    pub folder: PathBuf,
    /// Values of variables. They outrank the script's own, and never appear in a result.
    pub variables: Variables,
    /// Whether to start the script's app afresh before the first step.
    pub launch: bool,
    /// Whether every step keeps its recorded time, instead of waiting for the screen.
    pub recorded_timing: bool,
    /// The longest wait for the screen to settle, or for a symptom to show.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            folder: PathBuf::new(),
            variables: Variables::new(),
            launch: true,
            recorded_timing: false,
            timeout: Duration::from_secs(5),
        }
    }
}

/// Why a replay could not run to a verdict.
#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    /// The script has no steps.
    #[error("the script has no steps; add some under `steps:`")]
    Empty,
    /// A step cannot be done. This is found before anything is sent to the target.
    #[error("cannot replay {step}: {cause}")]
    Refused {
        /// The step, by number and line.
        step: String,
        /// Why.
        cause: Fault,
    },
    /// The target failed after the run had begun.
    #[error("stopped at {step}: {cause}")]
    Stopped {
        /// The step, by number and line.
        step: String,
        /// Why.
        cause: Fault,
    },
    /// The target failed outside any step.
    #[error(transparent)]
    Target(#[from] Fault),
}

/// What went wrong.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The target could not do it.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// A variable has no value.
    #[error(transparent)]
    Variable(#[from] MissingVariable),
    /// An expected frame cannot be read.
    #[error(transparent)]
    Frame(#[from] FrameError),
    /// A stop was asked for.
    #[error("interrupted")]
    Interrupted,
}

impl From<DeviceError> for ReplayError {
    fn from(error: DeviceError) -> Self {
        Self::Target(error.into())
    }
}

/// A script that has all it needs, and can be run on any number of targets.
pub struct Replay<'a> {
    script: &'a Script,
    options: Options,
}

impl<'a> Replay<'a> {
    /// Checks what can be checked without a target: the variables and the expected frames.
    pub fn new(script: &'a Script, mut options: Options) -> Result<Self, ReplayError> {
        options.variables = script
            .vars
            .clone()
            .into_iter()
            .chain(options.variables)
            .collect();
        let replay = Self { script, options };
        replay.check_inputs()?;
        Ok(replay)
    }

    /// Checks every step against `device`, then runs them. `on_step` is given each step's index
    /// as it begins. Blocks until there is a verdict or [`crate::interrupt`] asks for a stop.
    pub fn run(
        &self,
        device: &mut dyn Device,
        on_step: impl FnMut(usize),
    ) -> Result<RunResult, ReplayError> {
        self.run_with_clock(device, &SystemClock, on_step)
    }

    /// Like [`Self::run`], with time taken from `clock`.
    pub fn run_with_clock(
        &self,
        device: &mut dyn Device,
        clock: &dyn Clock,
        mut on_step: impl FnMut(usize),
    ) -> Result<RunResult, ReplayError> {
        run::Run::start(self, device, clock)?.complete(&mut on_step)
    }
}

/// `step 3 (line 12)`, for the step at `index`.
fn name_step(index: usize, step: &Step) -> String {
    match step.line {
        Some(line) => format!("step {} (line {line})", index + 1),
        None => format!("step {}", index + 1),
    }
}
