//! `reenact replay`.

mod args;
mod assist;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reenact::convert::script_path;
use reenact::device::{self, OpenOptions};
use reenact::replay::{
    Help, Observer, Replay, Stuck, Summary, SystemClock, TargetResult, Verdict, Wanted,
};
use reenact::report;
use reenact::script::{Script, StepKind};

use super::Answer;
use super::video::{BARS, NO_TOUCHES, notice, report_doubts, understand, with_bar};
pub use args::Args;
use assist::Assistant;

/// A file with any other ending is taken for a recording.
const SCRIPT_ENDINGS: [&str; 3] = ["yaml", "yml", "json"];

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let targets = args.target.targets()?;
    ensure!(
        !args.assist || targets.len() == 1,
        "--assist works with one --device at a time"
    );
    check_paths(&args)?;
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let Some((mut script, path)) = read_script(&args, scratch.path())? else {
        return Ok(Answer::No);
    };
    if let Some(drawing) = &args.dry_run {
        return super::rig::dry_run(&script, &args.target.devices, drawing);
    }
    script.app = args.target.app.clone().or(script.app);
    let input = || args.input.display().to_string();
    let options = args.options(&script, &path)?;
    let wanted = match args.expect {
        args::Wanted::Reproduced => Wanted::Reproduced,
        args::Wanted::Fixed => Wanted::Fixed,
    };
    let has_symptom = script.steps.iter().enumerate().any(|(index, step)| {
        matches!(step.kind, StepKind::Expect(_)) && !step.optional && options.steps.contains(&index)
    });
    ensure!(
        wanted != Wanted::Fixed || has_symptom,
        "{}: --expect fixed needs a symptom; replay a script that has an `expect` step",
        input()
    );
    let has_secrets = !options.variables.is_empty();
    let replay = Replay::new(&script, options).with_context(input)?;
    let setups = args.target.setups(script.app.as_deref())?;
    let preparation = args.target.preparation(&setups)?;

    let run_on = |number: usize, assistant: Option<&mut Assistant>| {
        let (name, settings): &(_, OpenOptions) = &targets[number];
        match device::open(*name, settings) {
            Ok(mut device) => {
                let mut progress = Progress {
                    assistant,
                    ..Progress::new(&script)
                };
                replay.repeat(
                    args.repeat,
                    &preparation,
                    device.as_mut(),
                    &SystemClock,
                    &mut progress,
                )
            }
            // What the user wrote may hold a password.
            Err(error) => TargetResult::of(
                format!("target {}", number + 1),
                Vec::new(),
                Some(error.to_string()),
            ),
        }
    };
    let mut assistant = args
        .assist
        .then(|| Assistant::new(targets[0].1.phone(targets[0].0), !has_secrets));
    let results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..targets.len())
            .map(|number| scope.spawn(move || run_on(number, None)))
            .collect();
        let first = run_on(0, assistant.as_mut());
        let others = others
            .into_iter()
            .map(|thread| thread.join().expect("a run does not panic"));
        [first].into_iter().chain(others).collect()
    });
    let summary = summarise(&args.input, &script, wanted, results);
    write_reports(&args, &summary)?;
    if let Some(assistant) = assistant.filter(|_| path == args.input) {
        assistant.offer_to_save(&script, &path)?;
    }
    answer(&summary)
}

pub fn summarise(
    input: &Path,
    script: &Script,
    wanted: Wanted,
    targets: Vec<TargetResult>,
) -> Summary {
    Summary {
        script: input
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        wanted,
        targets,
        // A default may be a test account's password.
        source: Script {
            vars: Default::default(),
            ..script.clone()
        }
        .to_yaml(),
    }
}

/// How the command ends: with an error if any target has no verdict.
pub fn answer(summary: &Summary) -> anyhow::Result<Answer> {
    match summary
        .targets
        .iter()
        .find(|target| target.verdict == Verdict::Stopped)
    {
        Some(target) => bail!("{}", target.reason.replace(char::is_control, " ")),
        None if summary.passed() => Ok(Answer::Yes),
        None => Ok(Answer::No),
    }
}

/// Finds now what would otherwise fail halfway, or at the end of a long run.
fn check_paths(args: &Args) -> anyhow::Result<()> {
    for file in [&args.report, &args.junit, &args.bundle]
        .into_iter()
        .flatten()
    {
        let real = file.canonicalize().ok();
        let is_input = |input: &PathBuf| real.is_some() && input.canonicalize().ok() == real;
        ensure!(
            !file.is_dir() && !args.target.setup.iter().chain([&args.input]).any(is_input),
            "{} is a folder or an input; choose another name for the report",
            file.display()
        );
        let folder = Path::new(".").join(file.parent().unwrap_or(Path::new("")));
        (std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}

fn write_reports(args: &Args, summary: &Summary) -> anyhow::Result<()> {
    type Writer = fn(&Summary, &mut BufWriter<File>) -> io::Result<()>;
    let failed = |path: &Path| format!("cannot write {}", path.display());
    for (path, write) in [
        (&args.report, report::write_html as Writer),
        (&args.junit, report::write_junit),
    ] {
        if let Some(path) = path {
            let save = |mut file| write(summary, &mut file).and_then(|()| file.flush());
            File::create(path)
                .map(BufWriter::new)
                .and_then(save)
                .with_context(|| failed(path))?;
        }
    }
    if let Some(path) = &args.bundle {
        report::write_bundle(summary, path).with_context(|| failed(path))?;
    }
    match (&summary.targets[..], args.json) {
        // The error says it all.
        ([only], _) if only.runs.is_empty() => Ok(()),
        (_, true) => report::write_json(summary, &mut io::stdout()),
        (_, false) => report::write_text(summary, &mut io::stdout()),
    }?;
    Ok(())
}

/// Loads a script, or converts a recording into `scratch`, and returns it with its path.
/// `None` when the recording shows no touches.
fn read_script(args: &Args, scratch: &Path) -> anyhow::Result<Option<(Script, PathBuf)>> {
    let input = &args.input;
    let ending = input.extension().unwrap_or_default();
    if SCRIPT_ENDINGS
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
    {
        return Ok(Some((Script::load(input)?, input.clone())));
    }
    let analysis = args.reading.analyze(input)?;
    let mut conversion = understand(&analysis, args.target.app.as_deref())?;
    if !conversion.has_touches() {
        notice(input, NO_TOUCHES);
        return Ok(None);
    }
    report_doubts(&analysis, &conversion);
    let path = script_path(input, scratch);
    with_bar("Key frames of", input, |progress| {
        conversion.save(&path, false, progress)
    })?;
    Ok(Some((conversion.script, path)))
}

/// Shows the current step on stderr, when that is a terminal.
pub struct Progress<'a> {
    script: &'a Script,
    bar: ProgressBar,
    assistant: Option<&'a mut Assistant>,
}

impl<'a> Progress<'a> {
    pub fn new(script: &'a Script) -> Self {
        let style = ProgressStyle::with_template("step {pos} of {len}: {wide_msg}");
        let bar = ProgressBar::new(script.steps.len() as u64)
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        Self {
            script,
            bar: BARS.add(bar),
            assistant: None,
        }
    }
}

impl Observer for Progress<'_> {
    fn step_begins(&mut self, index: usize) {
        self.bar.set_position(index as u64 + 1);
        self.bar.set_message(self.script.steps[index].to_string());
    }

    fn help(&mut self, stuck: &Stuck<'_>) -> Help {
        (self.assistant.as_mut()).map_or(Help::GiveUp, |assistant| {
            BARS.suspend(|| assistant.help(stuck))
        })
    }
}
