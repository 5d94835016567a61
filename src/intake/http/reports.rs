//! Reports, their steps, replays and groups.

use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call::{Call, invalid};
use crate::intake::error::Result;
use crate::intake::store::groups::{self, Match};
use crate::intake::store::replays::{self, Replay};
use crate::intake::store::reports::{self, Report, State, Status};
use crate::intake::store::search::{self, Page};
use crate::intake::store::steps::{self, Edit, Timeline};
use crate::interop::sentence;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    status: Status,
}

#[derive(Serialize, JsonSchema)]
pub struct Progress {
    pub state: State,
    pub status: Status,
    pub advice: Option<String>,
    /// A sentence for each step as it was read. What the team has written since is not shown.
    pub steps: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Steps {
    /// Counts the edits. A change or an approval names the revision that it is about.
    revision: i64,
    /// Each step's YAML, as it is edited.
    steps: Vec<String>,
    timeline: Timeline,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewStep {
    revision: i64,
    /// One step of a script, such as `tap: "Save"`.
    yaml: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Revision {
    revision: i64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    revision: i64,
    device: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Other {
    /// Any report of the other group.
    report: i64,
}

pub async fn list(call: Call) -> Result<Json<Page>> {
    (search::find(call.db(), &call.project().name, &call.query()?).await).map(Json)
}

pub async fn get(call: Call) -> Result<Json<Report>> {
    Ok(Json(call.report().clone()))
}

pub async fn set_status(call: Call) -> Result<()> {
    let Decision { status } = call.json().await?;
    reports::set_status(call.db(), call.report(), status).await
}

pub async fn delete(call: Call) -> Result<()> {
    let (service, report) = (&call.front.service, call.report());
    reports::delete(service, &report.project, report.id).await?;
    service.db.forget_deleted().await
}

pub async fn progress(call: Call) -> Result<Json<Progress>> {
    progress_of(&call).await.map(Json)
}

pub async fn progress_of(call: &Call) -> Result<Progress> {
    let (report, mut sentences) = (call.report(), Vec::new());
    if report.state == State::Ready {
        let script = steps::parse(&steps::require(call.db(), report.id).await?.as_read)?;
        sentences.extend(script.steps.iter().map(sentence));
    }
    Ok(Progress {
        state: report.state,
        status: report.status,
        advice: report.advice.clone(),
        steps: sentences,
    })
}

pub async fn steps(call: Call) -> Result<Json<Steps>> {
    let reading = steps::require(call.db(), call.report().id).await?;
    let script = steps::parse(&reading.script)?;
    Ok(Json(Steps {
        revision: reading.revision,
        steps: script.steps.iter().map(steps::source).collect(),
        timeline: reading.timeline,
    }))
}

async fn write_step(call: Call, edit: fn(usize, String) -> Edit) -> Result<()> {
    let NewStep { revision, yaml } = call.json().await?;
    let edit = edit(call.param("step")?, yaml);
    steps::edit(call.db(), call.report(), revision, edit).await
}

pub async fn replace_step(call: Call) -> Result<()> {
    write_step(call, Edit::Replace).await
}

pub async fn insert_step(call: Call) -> Result<()> {
    write_step(call, Edit::Insert).await
}

pub async fn delete_step(call: Call) -> Result<()> {
    let (Revision { revision }, edit) = (call.query()?, Edit::Delete(call.param("step")?));
    steps::edit(call.db(), call.report(), revision, edit).await
}

pub async fn replays(call: Call) -> Result<Json<Vec<Replay>>> {
    replays::list(call.db(), call.report().id).await.map(Json)
}

pub async fn approve(call: Call) -> Result<Json<Replay>> {
    let (Approval { revision, device }, report) = (call.json().await?, call.report());
    let devices = replays::devices(call.db(), &report.project).await?;
    if !devices.iter().any(|it| it.name == device) {
        return Err(invalid(
            "no worker offers this device; start one with `reenact worker --device NAME=TARGET`",
        ));
    }
    steps::require(call.db(), report.id).await?;
    let (mut tx, approver) = (call.db().begin().await?, Some(&*call.token()?.name));
    let replay = replays::create(&mut tx, report.id, revision, &device, approver).await?;
    tx.commit().await?;
    replay.map(Json).ok_or_else(steps::stale)
}

pub async fn matches(call: Call) -> Result<Json<Vec<Match>>> {
    groups::matches(call.db(), call.report().id).await.map(Json)
}

pub async fn merge(call: Call) -> Result<()> {
    let Other { report } = call.json().await?;
    groups::merge(call.db(), call.report(), report).await
}

pub async fn split(call: Call) -> Result<()> {
    groups::split(call.db(), call.report()).await
}
