//! The flags of `reenact replay`, and the options that they make.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use reenact::replay::Options;
use reenact::script::Script;

use crate::cli::target::{TargetArgs, count};
use crate::cli::video::VideoArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A script (.yaml, .yml or .json), or a recording to convert first
    #[arg(value_name = "SCRIPT|VIDEO")]
    pub input: PathBuf,
    /// The verdict that exits 0
    #[arg(long, value_enum, default_value_t)]
    pub expect: Wanted,
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub reading: VideoArgs,

    /// Run this many times on each target, to find flakiness
    #[arg(long, value_name = "N", default_value = "1", value_parser = count(), help_heading = "Control")]
    pub repeat: usize,
    /// Begin at this step, on whatever the screen shows
    #[arg(long, value_name = "STEP", default_value = "1", value_parser = count(), help_heading = "Control")]
    from: usize,
    /// End after this step
    #[arg(long, value_name = "STEP", value_parser = count(), help_heading = "Control")]
    until: Option<usize>,
    /// When each step begins
    #[arg(long, value_enum, default_value_t, help_heading = "Control")]
    timing: Timing,
    /// Ask for help with a step that is stuck, and offer to save the correction
    #[arg(long, help_heading = "Control")]
    pub assist: bool,
    /// Do not look: send each gesture at its recorded time and fraction of the screen
    #[arg(long, help_heading = "Control")]
    blind: bool,

    /// Print the result as JSON
    #[arg(long, help_heading = "Reports")]
    pub json: bool,
    /// Write a page with each step's recorded and replayed screens
    #[arg(long, value_name = "FILE.html", help_heading = "Reports")]
    pub report: Option<PathBuf>,
    /// Write the result as JUnit XML
    #[arg(long, value_name = "FILE.xml", help_heading = "Reports")]
    pub junit: Option<PathBuf>,
    /// Write the screens, hierarchy, log and versions, for reporting a bad replay
    #[arg(long, value_name = "FILE.tar.gz", help_heading = "Reports")]
    pub bundle: Option<PathBuf>,

    /// Move nothing, and draw the planned moves instead
    #[arg(long, value_name = "FILE.png", num_args = 0..=1, require_equals = true, default_missing_value = "rig-plan.png", help_heading = "Rig")]
    pub dry_run: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Wanted {
    /// The symptom shows, or a script without one runs to its end
    #[default]
    Reproduced,
    /// Every step runs and the symptom does not show
    Fixed,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Timing {
    /// Once the screen is ready; only quick bursts keep their recorded rhythm
    #[default]
    Auto,
    /// At its recorded time, for races
    Recorded,
}

impl Args {
    /// The options for `script`, which is at `path`, as the one to replay.
    pub fn options(&self, script: &Script, path: &Path) -> anyhow::Result<Options> {
        Ok(Options {
            recorded_timing: self.timing == Timing::Recorded,
            blind: self.blind,
            steps: self.from - 1..self.until.unwrap_or(usize::MAX),
            keep_screens: self.report.is_some() || self.bundle.is_some(),
            keep_diagnostics: self.bundle.is_some(),
            ..self.target.options(script, path)?
        })
    }
}
