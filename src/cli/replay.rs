//! `reenact replay`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reenact::device::{self, Device, OpenOptions, adb, chrome};
use reenact::replay::{Options, Replay, RunResult, Verdict};
use reenact::report;
use reenact::script::{Script, StepKind, Template};

use super::Answer;
use super::video::{NO_TOUCHES, VideoArgs, notice, report_doubts};

/// A file with any other ending is taken for a recording.
const SCRIPT_ENDINGS: [&str; 3] = ["yaml", "yml", "json"];

#[derive(clap::Args)]
pub struct Args {
    /// A script (.yaml, .yml or .json), or a recording to convert first
    #[arg(value_name = "SCRIPT|VIDEO")]
    input: PathBuf,
    /// An adb serial, chrome:URL or webdriver:URL [default: the only adb device]
    #[arg(
        short,
        long,
        value_name = "TARGET",
        env = "REENACT_DEVICE",
        hide_env_values = true
    )]
    device: Option<String>,
    /// The verdict that exits 0
    #[arg(long, value_enum, default_value_t)]
    expect: Wanted,
    /// A value for ${NAME} in the script; may be repeated
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
    /// When each step begins
    #[arg(long, value_enum, default_value_t)]
    timing: Timing,
    /// The longest wait for the screen to settle or a symptom to show
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    timeout: Duration,
    /// Begin on whatever the screen shows, without restarting the script's app
    #[arg(long)]
    no_launch: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: VideoArgs,

    /// Force the route that touches take: uinput, scrcpy, evdev or input
    #[arg(long, value_name = "ROUTE", help_heading = "Android")]
    inject: Option<adb::Route>,
    /// The display to use, as `dumpsys display` numbers them
    #[arg(long, value_name = "ID", help_heading = "Android")]
    display: Option<u32>,

    /// The phone to emulate, in dp and pixels to a dp [default: 360x800@2]
    #[arg(long, value_name = "WxH@SCALE", help_heading = "Chromium")]
    screen: Option<chrome::PhoneScreen>,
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

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Wanted {
    /// The symptom shows, or a script without one runs to its end
    #[default]
    Reproduced,
    /// Every step runs and the symptom does not show
    Fixed,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Timing {
    /// Once the screen has settled; only quick bursts keep their recorded rhythm
    #[default]
    Auto,
    /// At its recorded time
    Recorded,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let options = Options {
        folder: args.input.parent().unwrap_or(Path::new("")).to_owned(),
        variables: args
            .variables
            .iter()
            .map(|pair| variable(pair))
            .collect::<Result<_, _>>()?,
        launch: !args.no_launch,
        recorded_timing: args.timing == Timing::Recorded,
        timeout: args.timeout,
    };
    let Some(script) = read_script(&args.input, &args.reading)? else {
        return Ok(Answer::No);
    };
    let has_symptom = (script.steps.iter())
        .any(|step| matches!(step.kind, StepKind::Expect(_)) && !step.optional);
    let input = || args.input.display().to_string();
    if args.expect == Wanted::Fixed && !has_symptom {
        bail!(
            "{}: --expect fixed needs a symptom; replay a script that has an `expect` step",
            input()
        );
    }
    let replay = Replay::new(&script, options).with_context(input)?;
    let target = OpenOptions {
        adb: adb::Options {
            inject: args.inject,
            display: args.display,
            ..Default::default()
        },
        chrome: chrome::Options {
            screen: args.screen,
            errors_are_crashes: args.page_errors,
        },
        capabilities: args.capabilities,
        page: args.page,
    };
    let mut device = device::open(args.device.as_deref(), &target)?;
    let result = run_with_progress(&replay, &script, device.as_mut()).with_context(input)?;

    let write = if args.json {
        report::write_json
    } else {
        report::write_text
    };
    let verdict = result.verdict;
    let summary = reenact::replay::Summary {
        script: input(),
        wanted: match args.expect {
            Wanted::Fixed => reenact::replay::Wanted::Fixed,
            _ => Default::default(),
        },
        source: script.to_yaml(),
        targets: vec![reenact::replay::TargetResult::of(
            result.device.name.clone(),
            vec![result],
            None,
        )],
    };
    write(&summary, &mut std::io::stdout())?;
    Ok(match (args.expect, verdict) {
        (Wanted::Reproduced, Verdict::Reproduced | Verdict::Completed)
        | (Wanted::Fixed, Verdict::NotReproduced) => Answer::Yes,
        _ => Answer::No,
    })
}

/// Loads a script, or converts a recording. `None` when the recording shows no touches.
fn read_script(input: &Path, reading: &VideoArgs) -> anyhow::Result<Option<Script>> {
    let ending = input.extension().unwrap_or_default();
    if SCRIPT_ENDINGS
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
    {
        return Ok(Some(Script::load(input)?));
    }
    let analysis = reading.analyze(input)?;
    let conversion = super::video::understand(&analysis, None)?;
    if !conversion.has_touches() {
        notice(input, NO_TOUCHES);
        return Ok(None);
    }
    report_doubts(&analysis, &conversion);
    Ok(Some(conversion.script))
}

/// Runs `replay`, showing the current step on stderr when that is a terminal.
pub fn run_with_progress(
    replay: &Replay<'_>,
    script: &Script,
    device: &mut dyn Device,
) -> anyhow::Result<RunResult> {
    let style = ProgressStyle::with_template("step {pos} of {len}: {wide_msg}")?;
    let bar = ProgressBar::new(script.steps.len() as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    Ok(replay.run(device, |index| {
        bar.set_position(index as u64 + 1);
        bar.set_message(script.steps[index].to_string());
    })?)
}

/// Not a clap parser, whose errors would repeat the value, which may be a password.
fn variable(pair: &str) -> anyhow::Result<(String, String)> {
    let (name, value) = (pair
        .split_once('=')
        .filter(|(name, _)| Template::is_name(name)))
    .context("--var takes NAME=VALUE, with a name of letters, digits and _")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    (text.trim_end_matches('s').parse().ok())
        .filter(|seconds| (0.1..=3600.0).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or("give 0.1 to 3600 seconds")
}
