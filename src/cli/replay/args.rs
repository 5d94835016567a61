//! The flags of `reenact replay`, and the options that they make.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use reenact::device::{OpenOptions, adb, chrome};
use reenact::replay::Options;
use reenact::script::{Script, Template, Variables};

use crate::cli::video::VideoArgs;

/// What the name of an environment variable must begin with for a script to read it.
const VARIABLE_PREFIX: &str = "REENACT_VAR_";

#[derive(clap::Args)]
pub struct Args {
    /// A script (.yaml, .yml or .json), or a recording to convert first
    #[arg(value_name = "SCRIPT|VIDEO")]
    pub input: PathBuf,
    /// An adb serial, chrome:URL, webdriver:URL or rig:FILE; repeat it to run several at once [default: the only adb device]
    #[arg(
        short,
        long = "device",
        value_name = "TARGET",
        env = "REENACT_DEVICE",
        hide_env_values = true
    )]
    pub devices: Vec<String>,
    /// The verdict that exits 0
    #[arg(long, value_enum, default_value_t)]
    pub expect: Wanted,
    /// A value for ${NAME} in the script, which REENACT_VAR_NAME can give too; may be repeated
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
    /// The app's package, in place of the script's
    #[arg(long, value_name = "PACKAGE")]
    pub app: Option<String>,
    #[command(flatten)]
    pub reading: VideoArgs,

    /// Install this app before every run; may be repeated
    #[arg(long, value_name = "APK", help_heading = "Starting")]
    pub install: Vec<PathBuf>,
    /// Copy this file to the device's Download folder before every run; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Starting")]
    pub push: Vec<PathBuf>,
    /// Erase the app's data before every run
    #[arg(long, help_heading = "Starting")]
    pub reset: bool,
    /// Run this script before every run, such as one that signs in; may be repeated
    #[arg(long, value_name = "SCRIPT", help_heading = "Starting")]
    pub setup: Vec<PathBuf>,
    /// Begin on whatever the screen shows, without restarting the script's app
    #[arg(long, help_heading = "Starting")]
    no_launch: bool,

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
    /// The longest wait for a step's widget, or for a symptom to show
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds, help_heading = "Control")]
    timeout: Duration,
    /// Tap the button with this label when a dialog comes that the recording does not have; may be repeated
    #[arg(long, value_name = "LABEL", help_heading = "Control")]
    dismiss: Vec<String>,
    /// Let steps touch this app too, such as a camera, or in a browser this origin; may be repeated
    #[arg(long = "allow-app", value_name = "PACKAGE", help_heading = "Control")]
    other_apps: Vec<String>,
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

    /// Force the route that touches take: uinput, scrcpy, evdev or input
    #[arg(long, value_name = "ROUTE", help_heading = "Android")]
    inject: Option<adb::Route>,
    /// The display to use, as `dumpsys display` numbers them
    #[arg(long, value_name = "ID", help_heading = "Android")]
    display: Option<u32>,

    /// The phone to emulate, in dp and pixels to a dp; one for all chrome: targets, or one for each [default: 360x800@2]
    #[arg(long = "screen", value_name = "WxH@SCALE", help_heading = "Chromium")]
    screens: Vec<chrome::PhoneScreen>,
    /// Ask the page for its dark theme
    #[arg(long, help_heading = "Chromium")]
    dark: bool,
    /// Run the page's scripts this many times slower
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=50), help_heading = "Chromium")]
    cpu_slowdown: Option<u8>,
    /// Count an uncaught JavaScript exception as a crash
    #[arg(long, help_heading = "Chromium")]
    page_errors: bool,

    /// A JSON file with the session's capabilities
    #[arg(long, value_name = "FILE", help_heading = "WebDriver")]
    capabilities: Option<PathBuf>,
    /// The page that a browser session starts on
    #[arg(long, value_name = "URL", help_heading = "WebDriver")]
    page: Option<String>,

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
            launch: !self.no_launch,
            recorded_timing: self.timing == Timing::Recorded,
            blind: self.blind,
            steps: self.from - 1..self.until.unwrap_or(usize::MAX),
            keep_screens: self.report.is_some() || self.bundle.is_some(),
            keep_diagnostics: self.bundle.is_some(),
            ..self.setup_options(script, path)?
        })
    }

    /// The same for a script that prepares the target.
    pub fn setup_options(&self, script: &Script, path: &Path) -> anyhow::Result<Options> {
        let from_environment = |name: &str| {
            let value = std::env::var(format!("{VARIABLE_PREFIX}{name}")).ok()?;
            Some((name.to_owned(), value))
        };
        let mut variables: Variables = script.variables().filter_map(from_environment).collect();
        for pair in &self.variables {
            // Not a clap parser, whose errors would repeat the value, which may be a password.
            let (name, value) = (pair
                .split_once('=')
                .filter(|(name, _)| Template::is_name(name)))
            .context("--var takes NAME=VALUE, with a name of letters, digits and _")?;
            variables.insert(name.to_owned(), value.to_owned());
        }
        Ok(Options {
            folder: path.parent().unwrap_or(Path::new("")).to_owned(),
            variables,
            timeout: self.timeout,
            dismiss: self.dismiss.clone(),
            other_apps: self.other_apps.clone(),
            ..Options::default()
        })
    }

    /// Each target, with the settings that apply to it.
    pub fn targets(&self) -> anyhow::Result<Vec<(Option<&str>, OpenOptions)>> {
        let mut names: Vec<_> = self
            .devices
            .iter()
            .map(|name| Some(name.as_str()))
            .collect();
        if names.is_empty() {
            names.push(None);
        }
        ensure!(
            !self.assist || names.len() == 1,
            "--assist works with one --device at a time"
        );
        let all = OpenOptions {
            adb: adb::Options {
                inject: self.inject,
                display: self.display,
                ..Default::default()
            },
            chrome: chrome::Options {
                screen: self.screens.first().copied(),
                errors_are_crashes: self.page_errors,
                dark: self.dark,
                cpu_slowdown: self.cpu_slowdown.map(f32::from),
            },
            capabilities: self.capabilities.clone(),
            page: self.page.clone(),
        };
        let mut settings = all.share_out(&names)?;
        let browsers: Vec<_> = settings
            .iter_mut()
            .filter_map(|it| it.chrome.screen.as_mut())
            .collect();
        ensure!(
            self.screens.len() <= 1 || self.screens.len() == browsers.len(),
            "give --screen once, or once for each chrome: target"
        );
        for (screen, own) in browsers.into_iter().zip(&self.screens) {
            *screen = *own;
        }
        Ok(names.into_iter().zip(settings).collect())
    }
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1_000_000)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    (text.trim_end_matches('s').parse().ok())
        .filter(|seconds| (0.1..=3600.0).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or("give 0.1 to 3600 seconds")
}
