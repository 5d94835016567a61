//! `reenact minimize`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use reenact::convert::{check_free, save_copy};
use reenact::device;
use reenact::replay::{Effort, MinimizeError, SystemClock, minimize};
use reenact::script::Script;
use serde_json::json;

use super::Answer;
use super::target::{TargetArgs, count, span};

#[derive(clap::Args)]
pub struct Args {
    /// A script that crashes the app, or ends in an `expect` that holds
    script: PathBuf,
    /// Where the shorter script goes [default: NAME.min.replay.yaml beside the script]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace an earlier result
    #[arg(long)]
    force: bool,
    /// Try no new cut after this long
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = span)]
    time: Duration,
    /// How many times in a row the result must reproduce
    #[arg(long, value_name = "N", default_value = "3", value_parser = count())]
    confirm: usize,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetArgs,
}

fn beside(script: &Path) -> PathBuf {
    let stem = script.file_stem().unwrap_or_default().to_string_lossy();
    script.with_file_name(format!(
        "{}.min.replay.yaml",
        stem.strip_suffix(".replay").unwrap_or(&stem)
    ))
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let mut script = Script::load(&args.script)?;
    script.app = args.target.app.clone().or(script.app);
    let output = args.output.clone().unwrap_or_else(|| beside(&args.script));
    if output.canonicalize().ok() == args.script.canonicalize().ok() {
        bail!(
            "{} is the script itself; choose another name",
            output.display()
        );
    } else if !args.force {
        check_free(&output)?;
    }
    let options = args.target.options(&script, &args.script)?;
    let setups = args.target.setups(script.app.as_deref())?;
    let preparation = args.target.preparation(&setups)?;
    let (name, settings) = args.target.only_target()?;
    let mut device = device::open(name, &settings)?;

    let effort = Effort {
        time: args.time,
        confirmations: args.confirm,
    };
    // Saved at once, so that not even a killed process loses it. The last saving reports any failure.
    let mut keep = |shorter: &Script| {
        eprintln!("{} steps reproduce", shorter.steps.len());
        let _ = save_copy(shorter, &options.folder, &output);
    };
    let shortest = match minimize(
        &script,
        &options,
        effort,
        &preparation,
        device.as_mut(),
        &SystemClock,
        &mut keep,
    ) {
        Err(error @ MinimizeError::NotReproduced(_)) => {
            eprintln!("{}: {error}", args.script.display());
            return Ok(Answer::No);
        }
        result => result.with_context(|| args.script.display().to_string())?,
    };
    save_copy(&shortest.script, &options.folder, &output)?;
    let (before, after) = (script.steps.len(), shortest.script.steps.len());
    if args.json {
        let told = json!({
            "script": output.to_string_lossy(), "steps_before": before, "steps": after, "runs": shortest.runs,
            "confirmed": shortest.confirmed, "cut_short": shortest.cut_short,
        });
        println!("{told:#}");
    } else {
        shortest
            .script
            .steps
            .iter()
            .for_each(|step| println!("{step}"));
        let standing = match shortest.confirmed {
            true => format!("reproduced {} times out of {0}", args.confirm),
            false => "reproduced, but not confirmed".to_owned(),
        };
        let early = shortest
            .cut_short
            .map_or(String::new(), |why| format!("; it may get shorter: {why}"));
        println!(
            "{}: {after} steps of {before}, in {} runs; {standing}{early}",
            output.display(),
            shortest.runs
        );
    }
    Ok(if shortest.confirmed {
        Answer::Yes
    } else {
        Answer::No
    })
}
