//! A stranger's steps → a verdict on one device, starting from the project's own state.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::fence::Fence;
use super::{Failure, OUT};
use crate::device::{self, OpenOptions};
use crate::intake::store::replays::OUTPUTS;
use crate::intake::store::steps::SCRIPT;
use crate::intake::store::{secret, word};
use crate::replay::{Options, Preparation, Replay, Summary, SystemClock, Verdict, Wanted};
use crate::report;
use crate::script::{Script, Variables};

#[derive(Serialize, Deserialize)]
pub struct Order {
    /// The device's name for the team, and what opens it.
    pub name: String,
    pub target: String,
    pub app: Option<String>,
    pub apk: Option<PathBuf>,
    pub setup: Option<String>,
    pub variables: Variables,
    /// Whether a person has read the steps. If not, only the set-up script gets the variables.
    pub approved: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Ended {
    pub verdict: String,
    pub reason: String,
    /// Of the crash that the steps expect, if it came.
    pub signature: Option<String>,
}

fn refused(why: impl ToString) -> Failure {
    Failure::Refused(why.to_string())
}

pub fn run(order: Order) -> Result<Ended, Failure> {
    let _turn = wait_for_turn(&order.target)?;
    let mut device = device::open(Some(&order.target), &OpenOptions::default()).map_err(refused)?;
    // A browser shows one site, and starts with an empty profile.
    let is_browser = device.own_app().is_some();
    let app = order.app.filter(|_| !is_browser);
    if !is_browser && app.is_none() {
        return Err(refused(
            "the project names no app to keep the steps in; give its package in the settings",
        ));
    }
    if !is_browser && device.front_app().map_err(refused)?.is_none() {
        return Err(refused(
            "this device cannot tell when steps leave the app; use an Android device or a browser",
        ));
    }
    let in_app = |script| Script {
        app: app.clone(),
        ..script
    };
    let options = |variables| Options {
        variables,
        keep_screens: true,
        keep_diagnostics: true,
        ..Options::default()
    };
    let script = in_app(Script::load(Path::new(SCRIPT)).map_err(refused)?);
    let setup = order.setup.as_deref().map(Script::parse).transpose();
    let setup = setup.map_err(refused)?.map(in_app);
    let given = order.approved.then(|| order.variables.clone());
    let replay = Replay::new(&script, options(given.unwrap_or_default())).map_err(explained)?;
    let setup = (setup.as_ref()).map(|it| Replay::new(it, options(order.variables.clone())));
    let preparation = Preparation {
        install: Vec::from_iter(order.apk.filter(|_| !is_browser)),
        reset: !is_browser,
        setup: Vec::from_iter(setup.transpose().map_err(explained)?),
        ..Preparation::default()
    };
    let mut device = Fence { device, app };
    let mut result = replay.repeat(1, &preparation, &mut device, &SystemClock, &mut |_| {});
    drop(device);
    if crate::interrupt::requested() {
        return Err(Failure::Later("interrupted".to_owned()));
    }
    result.name = order.name;
    let reproduced = result
        .runs
        .iter()
        .find(|it| it.verdict == Verdict::Reproduced);
    let ended = Ended {
        verdict: word(&result.verdict),
        reason: result.reason.clone(),
        signature: reproduced
            .and_then(|run| run.first_crash()?.origin())
            .map(|it| secret::hash(&it)),
    };
    write_outputs(&Summary {
        script: SCRIPT.to_owned(),
        wanted: Wanted::Reproduced,
        targets: vec![result],
        source: script.to_yaml(),
    })?;
    Ok(ended)
}

/// The command line's advice about variables does not apply here.
fn explained(error: crate::replay::ReplayError) -> Failure {
    use crate::replay::{Fault, ReplayError};
    match error {
        ReplayError::Refused {
            step,
            cause: Fault::Variable(missing),
        } => refused(format!(
            "{step} needs the variable {}; set it in the project's settings, and approve a replay",
            missing.0
        )),
        error => refused(error),
    }
}

/// Holds `target` against other workers on this machine, and against a run that is still ending.
fn wait_for_turn(target: &str) -> Result<File, Failure> {
    let folder = dirs::cache_dir()
        .unwrap_or_else(std::env::temp_dir)
        .join("reenact");
    fs::create_dir_all(&folder)?;
    let file = File::create(folder.join(format!("device-{}.lock", &secret::hash(target)[..16])))?;
    file.lock()?;
    Ok(file)
}

fn write_outputs(summary: &Summary) -> Result<(), Failure> {
    fs::create_dir_all(OUT)?;
    let [html, json, junit, bundle] = OUTPUTS.map(|(name, _)| Path::new(OUT).join(name));
    report::write_html(summary, &mut File::create(html)?)?;
    report::write_json(summary, &mut File::create(json)?)?;
    report::write_junit(summary, &mut File::create(junit)?)?;
    Ok(report::write_bundle(summary, &bundle)?)
}
