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
pub(crate) mod compare;
mod confine;
mod dialogs;
mod frames;
mod glance;
mod live;
mod minimize;
mod observer;
mod pace;
mod place;
mod repeat;
mod result;
mod run;
mod scroll;
mod secrets;
mod summary;
mod watch;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use crate::device::{Device, DeviceError};
use crate::script::{FrameError, MissingVariable, Script, Step, Template, Variables};
use crate::vision::ModelError;
pub(crate) use live::{Live, Rest};
pub(crate) use secrets::Secrets;
pub(crate) use watch::Sight;

pub use clock::{Clock, SystemClock};
pub use minimize::{Effort, MinimizeError, Minimized, minimize};
pub use observer::{Help, Observer, Stuck};
pub use repeat::Preparation;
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
    /// Whether to replay by coordinates and recorded times alone, without looking.
    pub blind: bool,
    /// The longest wait for a step's widget, or for a symptom to show.
    pub timeout: Duration,
    /// The indices of the steps to run. Unless they begin at the first, the app is not started.
    pub steps: Range<usize>,
    /// The labels of buttons to tap when a dialog comes that the recording does not have.
    pub dismiss: Vec<String>,
    /// The packages that steps may touch besides the script's app.
    pub other_apps: Vec<String>,
    /// Whether results hold each step's screens.
    pub keep_screens: bool,
    /// Whether results hold the target's last hierarchy and the app's log.
    pub keep_diagnostics: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            folder: PathBuf::new(),
            variables: Variables::new(),
            launch: true,
            recorded_timing: false,
            blind: false,
            timeout: Duration::from_secs(5),
            steps: 0..usize::MAX,
            dismiss: Vec::new(),
            other_apps: Vec::new(),
            keep_screens: false,
            keep_diagnostics: false,
        }
    }
}

/// Why a replay could not begin. One that fails later ends as [`Verdict::Stopped`].
#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    /// The script has no steps.
    #[error("the script has no steps; add some under `steps:`")]
    Empty,
    /// The part that was asked for holds none of the script's steps, which are this many.
    #[error("no step lies between --from and --until; the script has {0}")]
    NoPart(usize),
    /// A step cannot be done. This is found before anything is sent to the target.
    #[error("cannot replay {step}: {cause}")]
    Refused {
        /// The step, by number and line.
        step: String,
        /// Why.
        cause: Fault,
    },
    /// A script that prepares the target did not reach its end.
    #[error("the set-up script {0}")]
    Setup(String),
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
    /// A URL may not be opened.
    #[error("{0}")]
    Link(String),
    /// A screen's text cannot be read.
    #[error(transparent)]
    Model(#[from] ModelError),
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
    secrets: Secrets,
    /// The variables that the caller gave.
    given: Vec<String>,
}

impl<'a> Replay<'a> {
    /// Checks what can be checked without a target: the variables and the expected frames.
    pub fn new(script: &'a Script, mut options: Options) -> Result<Self, ReplayError> {
        let secrets = Secrets::new(&options.variables);
        let given = options.variables.keys().cloned().collect();
        options.variables = script
            .vars
            .clone()
            .into_iter()
            .chain(options.variables)
            .collect();
        let replay = Self {
            script,
            options,
            secrets,
            given,
        };
        replay.check_inputs()?;
        Ok(replay)
    }

    /// Checks every step against `device`, then runs them. `on_step` is given each step's index
    /// as it begins. Blocks until there is a verdict or [`crate::interrupt`] asks for a stop.
    pub fn run(
        &self,
        device: &mut dyn Device,
        mut on_step: impl FnMut(usize),
    ) -> Result<RunResult, ReplayError> {
        self.run_with(device, &SystemClock, &mut on_step)
    }

    /// Like [`Self::run`], with time taken from `clock`, and with `observer` asked for help.
    pub fn run_with(
        &self,
        device: &mut dyn Device,
        clock: &dyn Clock,
        observer: &mut dyn Observer,
    ) -> Result<RunResult, ReplayError> {
        Ok(run::Run::start(self, device, clock)?.complete(observer))
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// The indices of the steps to run.
    fn part(&self) -> Range<usize> {
        self.options.steps.start..self.options.steps.end.min(self.script.steps.len())
    }

    fn is_secret(&self, text: &Template) -> bool {
        text.variables()
            .any(|name| self.given.iter().any(|given| given == name))
    }
}

/// `step 3 (line 12)`, for the step at `index`.
fn name_step(index: usize, step: &Step) -> String {
    match step.line {
        Some(line) => format!("step {} (line {line})", index + 1),
        None => format!("step {}", index + 1),
    }
}
