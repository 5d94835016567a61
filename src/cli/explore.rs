//! `reenact explore`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish};
use reenact::device;
use reenact::explore::strategy::{Model, Program, Random, Since, Taps};
use reenact::explore::{
    self, Field, Journal, NEVER, Options, Progress, Strategy, changed_activities,
};
use reenact::replay::{Effort, SystemClock};
use reenact::report;
use reenact::script::Script;
use reenact::vision::text::folded;

use super::Answer;
use super::target::{TargetArgs, VARIABLE_PREFIX, count, seconds, span};

#[derive(clap::Args)]
pub struct Args {
    /// A new folder for the report, the crash scripts and the journal [default: explore-N]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// model, random, taps, or program:COMMAND for one that speaks JSON lines
    #[arg(long, default_value = "model", conflicts_with = "since")]
    strategy: String,
    /// The same seed makes the same choices on the same screens
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Spend the budget on what differs from the run in this folder
    #[arg(long, value_name = "OLD_RUN")]
    since: Option<PathBuf>,
    /// The app's old and new build: favour the activities whose code differs
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], requires = "since")]
    apks: Vec<PathBuf>,
    /// Type this into the fields whose label, hint or id holds NAME; may be repeated. Without a value, it is REENACT_VAR_FIELD_NAME's
    #[arg(long = "field", value_name = "NAME[=VALUE]")]
    fields: Vec<String>,
    /// Never touch a widget with this label, besides those for paying and for deleting an account; may be repeated
    #[arg(long, value_name = "LABEL")]
    never: Vec<String>,
    /// Take this label off that list; may be repeated
    #[arg(long, value_name = "LABEL")]
    allow: Vec<String>,
    /// Do not ask for the view hierarchy, which takes a phone a second or two for each action
    #[arg(long)]
    pixels_only: bool,
    /// How long the screen must stand still to count as an action's answer
    #[arg(long, value_name = "SECONDS", default_value = "0.18", value_parser = seconds)]
    rest: Duration,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// Stop after this many actions [default: 500, or no limit with --time]
    #[arg(long, value_name = "N", value_parser = count(), help_heading = "Stopping")]
    max_actions: Option<usize>,
    /// Stop after this long, such as 20m
    #[arg(long, value_name = "TIME", value_parser = span, help_heading = "Stopping")]
    time: Option<Duration>,
    /// Stop at the first crash
    #[arg(long, help_heading = "Stopping")]
    first_crash: bool,
    /// The time for minimising each crash's script; 0 leaves them as they happened, unconfirmed
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = span, help_heading = "Stopping")]
    minimize_time: Duration,
    #[command(flatten)]
    target: TargetArgs,
}

impl Args {
    fn strategy(&self) -> anyhow::Result<Box<dyn Strategy>> {
        if let Some(earlier) = &self.since {
            let activities = match &self.apks[..] {
                [old, new] => changed_activities(old, new)?,
                _ => Vec::new(),
            };
            activities
                .iter()
                .for_each(|name| eprintln!("The code of {name:?} has changed"));
            return Ok(Box::new(Since::new(
                Journal::read(earlier)?,
                activities,
                self.seed,
            )));
        }
        Ok(
            match self
                .strategy
                .split_once(':')
                .unwrap_or((&self.strategy, ""))
            {
                ("model", "") => Box::new(Model::new(self.seed)),
                ("random", "") => Box::new(Random::new(self.seed)),
                ("taps", "") => Box::new(Taps::new(self.seed)),
                ("program", command) => Box::new(Program::start(command)?),
                _ => bail!("--strategy takes model, random, taps or program:COMMAND"),
            },
        )
    }

    fn folder(&self) -> anyhow::Result<PathBuf> {
        let is_free = |folder: &Path| {
            !folder.exists() || fs::read_dir(folder).is_ok_and(|mut it| it.next().is_none())
        };
        let numbered = || {
            (1..)
                .map(|number| PathBuf::from(format!("explore-{number}")))
                .find(|it| is_free(it))
        };
        let folder = self
            .output
            .clone()
            .or_else(numbered)
            .expect("some number is free");
        ensure!(
            is_free(&folder),
            "{} is not an empty folder; choose a new one",
            folder.display()
        );
        Ok(folder)
    }

    fn options(&self) -> anyhow::Result<Options> {
        // Not a clap parser, whose errors would repeat the value, which may be a password.
        let field = |pair: &String| {
            let (name, value) = pair
                .split_once('=')
                .map_or((&**pair, None), |(name, value)| (name, Some(value)));
            ensure!(
                !folded(name).is_empty(),
                "--field takes NAME=VALUE, with letters or digits in the name"
            );
            let variable = format!("{VARIABLE_PREFIX}{}", Field::variable(name));
            let value = value
                .map(str::to_owned)
                .or_else(|| std::env::var(&variable).ok());
            Ok(Field {
                name: name.to_owned(),
                value: value
                    .with_context(|| format!("--field {name} has no value; set {variable}"))?,
            })
        };
        let mut never = Vec::from_iter(NEVER.map(str::to_owned));
        for label in &self.allow {
            let place = never
                .iter()
                .position(|it| it.eq_ignore_ascii_case(label.trim()));
            never.remove(
                place.with_context(|| format!("--allow takes one of: {}", NEVER.join(", ")))?,
            );
        }
        never.extend(self.never.clone());
        let usual = Options::default();
        Ok(Options {
            app: self.target.app.clone(),
            folder: self.folder()?,
            most_actions: self
                .max_actions
                .or(self.time.map(|_| usize::MAX))
                .unwrap_or(usual.most_actions),
            time: self.time.unwrap_or(usual.time),
            until_crash: self.first_crash,
            rest: self.rest,
            fields: self
                .fields
                .iter()
                .map(field)
                .collect::<anyhow::Result<_>>()?,
            never,
            hierarchy: !self.pixels_only,
            earlier: self.since.clone(),
            effort: Effort {
                time: self.minimize_time,
                ..usual.effort
            },
            replay: self.target.options(&Script::default(), Path::new(""))?,
        })
    }
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let (options, (name, settings)) = (args.options()?, args.target.only_target()?);
    let setups = args.target.setups(args.target.app.as_deref())?;
    let (preparation, mut strategy) = (args.target.preparation(&setups)?, args.strategy()?);
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    let mut show = |progress: Progress<'_>| {
        bar.set_message(match progress {
            Progress::Exploring(found) => {
                format!(
                    "{} actions, {} screens, {} crashes",
                    found.actions,
                    found.graph.pages.len(),
                    found.crashes.len()
                )
            }
            Progress::Minimizing(crash, steps) => {
                format!("{steps} steps lead to {:?}", crash.summary)
            }
        })
    };
    let mut connect = || device::open(name, &settings);
    let found = explore::explore(
        &options,
        &preparation,
        strategy.as_mut(),
        &mut connect,
        &SystemClock,
        &mut show,
    )?;
    drop(bar);

    let (folder, page) = (&options.folder, options.folder.join("report.html"));
    let save = |mut file: BufWriter<File>| {
        report::write_exploration_html(&found, folder, args.since.as_deref(), &mut file)
            .and_then(|()| file.flush())
    };
    File::create(&page)
        .map(BufWriter::new)
        .and_then(save)
        .with_context(|| format!("cannot write {}", page.display()))?;
    if args.json {
        let mut told = serde_json::to_value(&found)?;
        (told["screens"], told["folder"]) = (
            found.graph.pages.len().into(),
            folder.to_string_lossy().into(),
        );
        println!("{told:#}");
    } else {
        report::write_exploration_text(&found, folder, args.since.is_some(), &mut io::stdout())?;
        eprintln!("The report is {}", page.display());
    }
    ensure!(
        !found.broke_off,
        "{}",
        found.ended.replace(char::is_control, " ")
    );
    Ok(if found.crashes.is_empty() {
        Answer::Yes
    } else {
        Answer::No
    })
}
