//! A device → a graph of its app's screens, a script for each crash, and what an update changed.
//!
//! ```text
//! replay::Live ─► sense ─► View ─► Graph ─► Strategy ─► Choice ─► deeds ─► replay::Live
//!                            └───► journal, which a later run reads as `since`
//! ```

mod apk;
mod choice;
mod deeds;
mod graph;
mod journal;
mod sense;
mod session;
pub mod strategy;
mod view;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::device::{Crash, Device, DeviceError};
use crate::replay::{self, Effort, Fault, ReplayError};
use crate::vision::ModelError;

pub use apk::{ApkError, Dex, changed_activities};
pub use choice::{Choice, Move, Verb};
pub use deeds::Field;
pub use graph::{Graph, Page, State, Tally};
pub use journal::{End, Entry, Journal};
pub use session::explore;
pub use strategy::{Change, Situation, Strategy};
pub use view::{View, Widget};

/// The labels that are never touched unless the caller allows them.
pub const NEVER: [&str; 22] = [
    "Pay",
    "Buy",
    "Purchase",
    "Place order",
    "Order now",
    "Confirm order",
    "Confirm payment",
    "Make payment",
    "Subscribe",
    "Donate",
    "Transfer",
    "Send money",
    "Top up",
    "Start free trial",
    "Delete account",
    "Delete my account",
    "Delete your account",
    "Close account",
    "Close my account",
    "Remove account",
    "Deactivate",
    "Delete profile",
];

/// How to explore. Build it with `..Options::default()`.
#[derive(Debug, Clone)]
pub struct Options {
    /// The app's package. A browser's app is its page.
    pub app: Option<String>,
    /// An empty folder, for the journal, the screens and the crash scripts.
    pub folder: PathBuf,
    /// Stop after this many actions. Each step of a script is one, and so is each launch.
    pub most_actions: usize,
    /// Stop after this long.
    pub time: Duration,
    /// Stop at the first crash.
    pub until_crash: bool,
    /// How long the screen must stand still before it counts as an action's answer.
    pub rest: Duration,
    /// What to type into fields with these names.
    pub fields: Vec<Field>,
    /// A widget whose short label holds one of these is never touched, nor is its row.
    pub never: Vec<String>,
    /// Whether to ask the target for its view hierarchy.
    pub hierarchy: bool,
    /// The folder of an earlier run, whose icons keep their names in this one.
    pub earlier: Option<PathBuf>,
    /// For each crash's script.
    pub effort: Effort,
    /// The variables, the time-out, the dismissal rules and the other apps that may be touched.
    pub replay: replay::Options,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            app: None,
            folder: PathBuf::new(),
            most_actions: 500,
            time: Duration::MAX,
            until_crash: false,
            rest: Duration::from_millis(180),
            fields: Vec::new(),
            never: NEVER.map(str::to_owned).into(),
            hierarchy: true,
            earlier: None,
            effort: Effort {
                time: Duration::from_secs(300),
                ..Effort::default()
            },
            replay: replay::Options::default(),
        }
    }
}

/// Opens the target: at the start, and again whenever it is lost.
pub type Connect<'c, 'd> = &'c mut dyn FnMut() -> Result<Box<dyn Device + 'd>, DeviceError>;

/// How far an exploration has come.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    /// An action is over.
    Exploring(&'a Exploration),
    /// A crash's script is being shortened, and now has this many steps.
    Minimizing(&'a Crash, usize),
}

/// What an exploration found. Nothing in it holds or shows a field's value.
#[derive(Debug, Default, Serialize)]
pub struct Exploration {
    /// The target's name.
    pub target: String,
    /// Why it ended, in a few words.
    pub ended: String,
    /// Whether that was an interruption or a failure, and no stop rule.
    pub broke_off: bool,
    /// How many actions were done.
    pub actions: usize,
    /// How many of them it took to find all that the graph holds.
    pub last_discovery: usize,
    /// How often the target was lost and opened again.
    pub reconnections: usize,
    /// Each distinct crash, in the order of finding.
    pub crashes: Vec<Finding>,
    /// What differs from the earlier run.
    pub changes: Vec<Change>,
    /// The screens, and the moves between them.
    #[serde(skip)]
    pub graph: Graph,
}

/// One distinct crash.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// As it first happened.
    #[serde(flatten)]
    pub crash: Crash,
    /// After how many actions that was.
    pub found_after: usize,
    /// How often it happened.
    pub times: usize,
    /// Its script, below the run's folder.
    pub script: String,
    /// That script's steps, one to a line.
    pub steps: Vec<String>,
    /// How many steps led to it before they were cut down.
    pub steps_taken: usize,
    /// Why the script has not been confirmed by replaying it; `None` when it has.
    pub doubt: Option<String>,
}

/// Why an exploration could not begin or go on.
#[derive(Debug, thiserror::Error)]
pub enum ExploreError {
    /// The target failed, or the app could not be started.
    #[error(transparent)]
    Replay(#[from] ReplayError),
    /// A file of the run could not be read or written.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// A strategy failed, or chose what cannot be done.
    #[error("{0}")]
    Strategy(String),
}

impl From<Fault> for ExploreError {
    fn from(fault: Fault) -> Self {
        Self::Replay(fault.into())
    }
}

impl From<DeviceError> for ExploreError {
    fn from(error: DeviceError) -> Self {
        Fault::from(error).into()
    }
}

impl From<ModelError> for ExploreError {
    fn from(error: ModelError) -> Self {
        Fault::from(error).into()
    }
}

/// The error for a failure to read or write `path`.
fn at<E: Into<Box<dyn std::error::Error + Send + Sync>>>(
    path: &std::path::Path,
) -> impl Fn(E) -> ExploreError {
    |error| ExploreError::Io(path.to_owned(), io::Error::other(error))
}
