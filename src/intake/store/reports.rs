//! A report's life: uploaded, read, given a status, deleted.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::db::{Db, Tx, sql};
use super::jobs::Work;
use super::{files, groups, now, projects, search, secret, tokens, webhooks, word};
use crate::intake::Service;
use crate::intake::error::{IntakeError, Result};

/// The names of the files in a report's `upload` and `film` parcels.
pub const UPLOAD: &str = "upload";
pub const FILM: &str = "video.mp4";
pub const LONGEST_TITLE: usize = 500;

/// How far the reading of a recording has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It waits, or is being read.
    Reading,
    /// It has steps.
    Ready,
    /// It was read, and shows no touches.
    NoTouches,
    /// It could not be read, and its file is gone.
    Failed,
}

/// What the team has decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    New,
    Confirmed,
    NeedsInfo,
    Fixed,
    Rejected,
}

impl Status {
    pub const ALL: [Self; 5] = [
        Self::New,
        Self::Confirmed,
        Self::NeedsInfo,
        Self::Fixed,
        Self::Rejected,
    ];
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub id: i64,
    pub project: String,
    /// Unix seconds.
    pub created: i64,
    /// The reporter's words. May be empty.
    pub title: String,
    pub state: State,
    /// What the reporter should do differently.
    pub advice: Option<String>,
    pub status: Status,
    /// That of the replay that ended last.
    pub verdict: Option<String>,
    pub step_count: i64,
    /// Its group, as the id of the group's first report.
    pub bug: i64,
    /// The parcel of the file as it came, until the film is made. It is never served.
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub upload: Option<String>,
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub frames: Option<String>,
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub film: Option<String>,
}

/// What an uploader gets.
#[derive(Serialize, JsonSchema)]
pub struct Receipt {
    pub id: i64,
    /// A token that shows this report's progress and deletes it. `/r/RECEIPT` is its page.
    pub receipt: String,
}

pub async fn get(db: &Db, id: i64) -> Result<Report> {
    let report = sql!("SELECT * FROM reports WHERE id = $1", id);
    db.row(report).await?.ok_or(IntakeError::NotFound)
}

/// Records the upload in `parcel`, and queues its reading.
pub async fn create(
    db: &Db,
    project: &str,
    title: &str,
    parcel: &str,
    max_seconds: u64,
) -> Result<Receipt> {
    let receipt = secret::new(tokens::RECEIPT);
    let insert = "INSERT INTO reports (project, created, title, receipt, upload, state, status)
                  VALUES ($1, $2, $3, $4, $5, 'reading', 'new') RETURNING id";
    let insert = sql!(
        insert,
        project,
        now(),
        title,
        secret::hash(&receipt),
        parcel
    );
    let mut tx = db.begin().await?;
    let id: i64 = tx.one(insert).await?;
    (tx.run(sql!("UPDATE reports SET bug = id WHERE id = $1", id))).await?;
    files::keep(&mut tx, parcel, Some(id)).await?;
    search::index(&mut tx, id, title).await?;
    let reading = Work::Read {
        report: id,
        max_seconds,
    };
    reading.queue(&mut tx).await?;
    tx.commit().await.map(|()| Receipt { id, receipt })
}

/// Moves `report` on from reading, and says so. `NotFound` when that was done already.
pub async fn end_reading(
    tx: &mut Tx,
    report: &Report,
    state: State,
    advice: Option<&str>,
) -> Result<()> {
    let update = "UPDATE reports SET state = $2, advice = $3
                  WHERE id = $1 AND state = 'reading' RETURNING id";
    (tx.one::<i64>(sql!(update, report.id, word(&state), advice))).await?;
    let data = json!({"report": report.id, "state": state});
    webhooks::announce(tx, &report.project, "report.read", data).await
}

/// Gives up the file as it came, for `film` if there is one. `NotFound` when that was done already.
pub async fn drop_upload(tx: &mut Tx, report: &Report, film: Option<&str>) -> Result<()> {
    let update = "UPDATE reports SET upload = NULL, film = $2
                  WHERE id = $1 AND upload IS NOT NULL RETURNING id";
    tx.one::<i64>(sql!(update, report.id, film)).await?;
    if let Some(film) = film {
        files::keep(tx, film, Some(report.id)).await?;
    }
    files::release(tx, report.upload.as_deref()).await
}

pub async fn set_status(db: &Db, report: &Report, status: Status) -> Result<()> {
    let mut tx = db.begin().await?;
    let update = "UPDATE reports SET status = $2 WHERE id = $1 AND status <> $2";
    if tx.run(sql!(update, report.id, word(&status))).await? > 0 {
        let data = json!({"report": report.id, "status": status});
        webhooks::announce(&mut tx, &report.project, "report.status", data).await?;
    }
    tx.commit().await
}

/// Deletes a report with its steps, replays and files.
pub async fn delete(service: &Service, project: &str, id: i64) -> Result<()> {
    let mut tx = service.db.begin().await?;
    projects::lock(&mut tx, project).await?;
    let delete = sql!("DELETE FROM reports WHERE id = $1 RETURNING bug", id);
    let bug = tx.one(delete).await?;
    groups::renumber(&mut tx, project, bug).await?;
    search::forget(&mut tx, id).await?;
    let release = "UPDATE parcels SET due = 0 WHERE report = $1 AND due IS NULL";
    tx.run(sql!(release, id)).await?;
    webhooks::announce(&mut tx, project, "report.deleted", json!({"report": id})).await?;
    tx.commit().await?;
    service.files.purge(&service.db, id).await
}

/// Deletes the reports that are older than their project keeps them.
pub async fn expire(service: &Service) -> Result<()> {
    for project in projects::all(&service.db).await? {
        let Some(days) = project.settings.keep_days else {
            continue;
        };
        let old = "SELECT id FROM reports WHERE project = $1 AND created < $2";
        let old = sql!(old, &project.name, now() - i64::from(days) * 86_400);
        for id in service.db.rows(old).await? {
            match delete(service, &project.name, id).await {
                Err(IntakeError::NotFound) => {}
                deleted => deleted?,
            }
        }
    }
    Ok(())
}
