//! The flags that say which target to use and how to start it, for each command that drives one.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::RangedU64ValueParser;
use reenact::device::{OpenOptions, adb, chrome};
use reenact::replay::{Options, Preparation, Replay};
use reenact::script::{Script, Template, Variables};

/// What the name of an environment variable must begin with for a script to read it.
pub const VARIABLE_PREFIX: &str = "REENACT_VAR_";

#[derive(clap::Args)]
pub struct TargetArgs {
    /// An adb serial, chrome:URL, webdriver:URL or rig:FILE; `replay` takes several [default: the only adb device]
    #[arg(
        short,
        long = "device",
        value_name = "TARGET",
        env = "REENACT_DEVICE",
        hide_env_values = true
    )]
    pub devices: Vec<String>,
    /// A value for ${NAME} in the script, which REENACT_VAR_NAME can give too; may be repeated
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
    /// The app's package, in place of the script's
    #[arg(long, value_name = "PACKAGE")]
    pub app: Option<String>,

    /// Install this app before every run; may be repeated
    #[arg(long, value_name = "APK", help_heading = "Starting")]
    install: Vec<PathBuf>,
    /// Copy this file to the device's Download folder before every run; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Starting")]
    push: Vec<PathBuf>,
    /// Erase the app's data before every run
    #[arg(long, help_heading = "Starting")]
    reset: bool,
    /// Run this script before every run, such as one that signs in; may be repeated
    #[arg(long, value_name = "SCRIPT", help_heading = "Starting")]
    pub setup: Vec<PathBuf>,
    /// Begin on whatever the screen shows, without restarting the script's app
    #[arg(long, help_heading = "Starting")]
    no_launch: bool,

    /// The longest wait for a step's widget, or for a symptom to show
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds, help_heading = "Control")]
    timeout: Duration,
    /// Tap the button with this label when a dialog comes that the recording does not have; may be repeated
    #[arg(long, value_name = "LABEL", help_heading = "Control")]
    dismiss: Vec<String>,
    /// Let steps touch this app too, such as a camera, or in a browser this origin; may be repeated
    #[arg(long = "allow-app", value_name = "PACKAGE", help_heading = "Control")]
    other_apps: Vec<String>,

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
}

impl TargetArgs {
    /// The options for `script`, which is at `path`, as the one that the command is about.
    pub fn options(&self, script: &Script, path: &Path) -> anyhow::Result<Options> {
        Ok(Options {
            launch: !self.no_launch,
            ..self.setup_options(script, path)?
        })
    }

    /// The scripts that prepare the target for `app`.
    pub fn setups(&self, app: Option<&str>) -> anyhow::Result<Vec<Script>> {
        let load = |path: &PathBuf| {
            let setup = Script::load(path)?;
            Ok(Script {
                app: setup.app.clone().or(app.map(str::to_owned)),
                ..setup
            })
        };
        self.setup.iter().map(load).collect()
    }

    /// All that is done before a run, given those [`Self::setups`].
    pub fn preparation<'a>(&self, setups: &'a [Script]) -> anyhow::Result<Preparation<'a>> {
        for file in self.install.iter().chain(&self.push) {
            ensure!(
                file.is_file(),
                "{} is not a file; check the path",
                file.display()
            );
        }
        let prepare = |(setup, path): (_, &PathBuf)| {
            Replay::new(setup, self.setup_options(setup, path)?)
                .with_context(|| path.display().to_string())
        };
        Ok(Preparation {
            install: self.install.clone(),
            push: self.push.clone(),
            reset: self.reset,
            setup: setups
                .iter()
                .zip(&self.setup)
                .map(prepare)
                .collect::<Result<_, _>>()?,
        })
    }

    /// The one target of a command that takes only one.
    pub fn only_target(&self) -> anyhow::Result<(Option<&str>, OpenOptions)> {
        ensure!(
            self.devices.len() <= 1,
            "this works with one --device at a time"
        );
        Ok(self.targets()?.remove(0))
    }

    /// The same for a script that prepares the target.
    fn setup_options(&self, script: &Script, path: &Path) -> anyhow::Result<Options> {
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

pub fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1_000_000)
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    (text.trim_end_matches('s').parse().ok())
        .filter(|seconds| (0.1..=3600.0).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or("give 0.1 to 3600 seconds")
}

/// A length of time such as `90s`, `20m` or `1h`; a bare number counts seconds.
pub fn span(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = [
        ("", 1.0),
        ("s", 1.0),
        ("m", 60.0),
        ("min", 60.0),
        ("h", 3600.0),
    ]
    .into_iter()
    .find(|it| it.0 == unit);
    let seconds = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(unit)
        .map(|(number, (_, seconds))| number * seconds);
    (seconds
        .filter(|it| (0.0..1e8).contains(it))
        .map(Duration::from_secs_f64))
    .ok_or("give a time such as 90s, 20m or 1h")
}
