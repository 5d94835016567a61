//! A report's script and timeline, and edits to its steps.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::db::{Db, Tx, sql};
use super::projects::from_json;
use super::reports::Report;
use super::search;
use crate::intake::error::{IntakeError, Result};
use crate::interop::sentence;
use crate::script::{FORMAT_VERSION, FramePath, Script, Step, StepKind};

/// The script's file, and the folder that its frames' paths name.
pub const SCRIPT: &str = "steps.replay.yaml";
pub const FRAMES: &str = "steps.frames";
pub const MOST_STEPS: usize = 1000;

/// What happens when in the kept video. Touches that type a secret are not in it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Timeline {
    /// The video's length.
    pub seconds: f32,
    /// Each finger's way, as seconds and fractions of the picture's width and height.
    pub touches: Vec<Vec<[f32; 3]>>,
    pub blanks: Vec<Blank>,
}

/// A part of the video that gives a secret away for a while.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Blank {
    /// From and until which second.
    pub seconds: [f32; 2],
    /// Left, top, right and bottom, as fractions of the picture.
    pub area: [f32; 4],
}

#[derive(Deserialize)]
pub struct Reading {
    /// The script before any edit.
    pub as_read: String,
    pub script: String,
    /// Counts the edits, from 1.
    pub revision: i64,
    #[serde(deserialize_with = "from_json")]
    pub timeline: Timeline,
}

/// One change. Steps are counted from 1.
pub enum Edit {
    Replace(usize, String),
    /// The new step gets this number.
    Insert(usize, String),
    Delete(usize),
}

pub async fn get(db: &Db, report: i64) -> Result<Option<Reading>> {
    let select = sql!("SELECT * FROM readings WHERE report = $1", report);
    db.row(select).await
}

pub async fn require(db: &Db, report: i64) -> Result<Reading> {
    let refusal = || IntakeError::Conflict("this report has no steps".to_owned());
    get(db, report).await?.ok_or_else(refusal)
}

/// Reads a script that was checked before it was stored.
pub fn parse(stored: &str) -> Result<Script> {
    Script::parse(stored).map_err(|error| IntakeError::Corrupt(error.to_string()))
}

/// The name of `frame` in a report's parcel.
pub fn frame_name(frame: &FramePath) -> Option<&str> {
    let name = frame.as_str().strip_prefix(FRAMES)?.strip_prefix('/')?;
    (!name.contains('/')).then_some(name)
}

pub async fn create(
    tx: &mut Tx,
    report: &Report,
    script: &Script,
    timeline: &Timeline,
) -> Result<()> {
    let insert = "INSERT INTO readings (report, as_read, script, revision, timeline)
                  VALUES ($1, $2, $2, 1, $3)";
    let timeline = serde_json::to_string(timeline)?;
    (tx.run(sql!(insert, report.id, script.to_yaml(), timeline))).await?;
    summarise(tx, report, script).await
}

/// Applies `edit`, unless someone else has changed the steps since `revision`.
pub async fn edit(db: &Db, report: &Report, revision: i64, edit: Edit) -> Result<()> {
    let reading = require(db, report.id).await?;
    if reading.revision != revision {
        return Err(stale());
    }
    let mut script = parse(&reading.script)?;
    apply(&mut script.steps, edit)?;
    let text = script.to_yaml();
    Script::parse(&text).map_err(|error| IntakeError::Invalid(error.message))?;
    let mut tx = db.begin().await?;
    summarise(&mut tx, report, &script).await?;
    let update = "UPDATE readings SET script = $3, revision = revision + 1
                  WHERE report = $1 AND revision = $2";
    match tx.run(sql!(update, report.id, revision, text)).await? {
        0 => Err(stale()),
        _ => tx.commit().await,
    }
}

pub fn stale() -> IntakeError {
    IntakeError::Conflict("someone has changed these steps; reload and look again".to_owned())
}

async fn summarise(tx: &mut Tx, report: &Report, script: &Script) -> Result<()> {
    let update = "UPDATE reports SET step_count = $2 WHERE id = $1";
    (tx.run(sql!(update, report.id, script.steps.len() as i64))).await?;
    let sentences = Vec::from_iter(script.steps.iter().map(sentence)).join(" ");
    search::index(tx, report.id, &format!("{} {sentences}", report.title)).await
}

fn apply(steps: &mut Vec<Step>, edit: Edit) -> Result<()> {
    let known = 1..=steps.len();
    match edit {
        Edit::Replace(number, text) if known.contains(&number) => {
            steps[number - 1] = with_evidence(read_step(&text)?, &steps[number - 1]);
        }
        Edit::Insert(..) if steps.len() >= MOST_STEPS => {
            let refusal = format!("a report has at most {MOST_STEPS} steps");
            return Err(IntakeError::Invalid(refusal));
        }
        Edit::Insert(number, text) if (1..=steps.len() + 1).contains(&number) => {
            steps.insert(number - 1, read_step(&text)?);
        }
        Edit::Delete(number) if known.contains(&number) => drop(steps.remove(number - 1)),
        _ => return Err(IntakeError::NotFound),
    }
    Ok(())
}

/// `new`, with as much of what the recording showed of `old` as is still true of it.
fn with_evidence(new: Step, old: &Step) -> Step {
    let read_back = read_step(&source(old)).map(|step| step.kind);
    match (&new.kind, &old.kind) {
        _ if read_back.is_ok_and(|kind| kind == new.kind) => Step {
            label: new.label,
            optional: new.optional,
            confidence: None,
            ..old.clone()
        },
        (StepKind::Touch(_), StepKind::Touch(_)) => Step {
            time: old.time,
            before: old.before.clone(),
            ..new
        },
        _ => Step {
            time: old.time,
            ..new
        },
    }
}

fn read_step(text: &str) -> Result<Step> {
    let item = text
        .trim()
        .trim_start_matches("- ")
        .replace("\r\n", "\n")
        .replace(['\n', '\r'], "\n  ");
    let script = Script::parse(&format!("reenact: {FORMAT_VERSION}\nsteps:\n- {item}\n"));
    let steps = script.map_err(|it| IntakeError::Invalid(it.message))?.steps;
    let refusal = |_| IntakeError::Invalid("write one step, such as tap: \"Save\"".to_owned());
    <[Step; 1]>::try_from(steps).map(|[it]| it).map_err(refusal)
}

/// The YAML of what a person may want to change in `step`.
pub fn source(step: &Step) -> String {
    let bare = Step {
        label: step.label.clone(),
        optional: step.optional,
        ..Step::new(step.kind.clone())
    };
    let script = Script {
        steps: vec![bare],
        ..Script::default()
    };
    let yaml = script.to_yaml();
    let (_, item) = yaml.split_once("  - ").unwrap_or_default();
    item.trim_end().replace("\n    ", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const TAP: &str = "tap: \"Save\"\nat: [50%, 90%]\nbefore: steps.frames/01-before.webp\n\
                       after: steps.frames/01-after.webp";

    #[test]
    fn every_step_reads_back_from_its_source() {
        let text = include_str!("../../../testdata/scripts/every_key.replay.yaml");
        for step in Script::parse(text).unwrap().steps {
            let again = with_evidence(read_step(&source(&step)).unwrap(), &step);
            assert_eq!((again.kind, again.before), (step.kind, step.before));
        }
    }

    #[test]
    fn an_edit_keeps_only_the_frames_that_still_fit() {
        let frames = |text: &str| {
            let step = with_evidence(read_step(text).unwrap(), &read_step(TAP).unwrap());
            (step.before.is_some(), step.after.is_some())
        };
        assert_eq!(frames("tap: \"Keep\"\nat: [50%, 90%]"), (true, true));
        assert_eq!(frames("tap: [10%, 90%]"), (true, false));
        assert_eq!(frames("- tap: \"Cancel\""), (false, false));
    }

    #[test]
    fn one_step_cannot_smuggle_in_more() {
        for text in ["", "key: back\n- key: home", "key: back\rapp: com.other"] {
            assert!(read_step(text).is_err(), "{text:?}");
        }
    }
}
