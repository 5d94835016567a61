//! Devices that workers offer, and replays on them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::db::{Db, Tx, sql};
use super::jobs::Work;
use super::reports::Report;
use super::{files, now, webhooks};
use crate::intake::error::Result;

/// How often a worker says that it has a device.
pub const OFFER_SECONDS: i64 = 20;
/// A device that has been offline this long is no longer listed.
const FORGET_SECONDS: i64 = 7 * 86_400;

/// The files of a finished replay, and their types.
pub const OUTPUTS: [(&str, &str); 4] = [
    ("report.html", "text/html; charset=utf-8"),
    ("result.json", "application/json"),
    ("junit.xml", "application/xml"),
    ("bundle.tar.gz", "application/gzip"),
];

#[derive(Serialize, JsonSchema)]
pub struct Device {
    pub name: String,
    /// Whether a worker has it now. Replays on one that is offline wait.
    pub online: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    pub id: i64,
    pub report: i64,
    pub device: String,
    /// The revision of the steps that it runs.
    pub revision: i64,
    /// The name of the token that asked for it. Null when the project replays every upload.
    pub approved_by: Option<String>,
    /// Unix seconds.
    pub created: i64,
    /// Null until it has ended.
    pub verdict: Option<String>,
    pub reason: Option<String>,
    /// The steps as they were approved.
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub script: String,
    /// Holds the [`OUTPUTS`].
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub parcel: Option<String>,
}

/// Says that a worker has `device`, for `project` or for all.
pub async fn offer(db: &Db, device: &str, project: Option<&str>) -> Result<()> {
    let upsert = "INSERT INTO devices (name, project, seen) VALUES ($1, $2, $3)
                  ON CONFLICT (name) DO UPDATE SET project = $2, seen = $3";
    db.run(sql!(upsert, device, project, now())).await.map(drop)
}

/// The devices that `project` may use.
pub async fn devices(db: &Db, project: &str) -> Result<Vec<Device>> {
    #[derive(Deserialize)]
    struct Seen {
        name: String,
        seen: i64,
    }
    let select = "SELECT name, seen FROM devices
                  WHERE COALESCE(project, $1) = $1 AND seen > $2 ORDER BY name";
    let rows = db.rows(sql!(select, project, now() - FORGET_SECONDS));
    let device = |Seen { name, seen }| Device {
        name,
        online: now() - seen < 3 * OFFER_SECONDS,
    };
    Ok(rows.await?.into_iter().map(device).collect())
}

pub async fn list(db: &Db, report: i64) -> Result<Vec<Replay>> {
    let select = "SELECT * FROM replays WHERE report = $1 ORDER BY id DESC LIMIT 100";
    db.rows(sql!(select, report)).await
}

pub async fn get(db: &Db, id: i64) -> Result<Option<Replay>> {
    (db.row(sql!("SELECT * FROM replays WHERE id = $1", id))).await
}

/// Queues a replay of the steps as they are at `revision`. `None` when they have changed since.
pub async fn create(
    tx: &mut Tx,
    report: i64,
    revision: i64,
    device: &str,
    approved_by: Option<&str>,
) -> Result<Option<Replay>> {
    let insert = "INSERT INTO replays (report, revision, script, device, approved_by, created)
                  SELECT report, revision, script, $3, $4, $5 FROM readings
                  WHERE report = $1 AND revision = $2 RETURNING *";
    let insert = sql!(insert, report, revision, device, approved_by, now());
    let Some(made) = tx.row::<Replay>(insert).await? else {
        return Ok(None);
    };
    let (replay, device) = (made.id, device.to_owned());
    Work::Replay { replay, device }.queue(tx).await?;
    Ok(Some(made))
}

/// Records how a replay ended, and says so. `NotFound` when that was done already.
pub async fn end(
    tx: &mut Tx,
    report: &Report,
    replay: &Replay,
    [verdict, reason]: [&str; 2],
    parcel: Option<&str>,
) -> Result<()> {
    let latest = "UPDATE reports SET verdict = $2 WHERE id = $1";
    tx.run(sql!(latest, report.id, verdict)).await?;
    let update = "UPDATE replays SET verdict = $2, reason = $3, parcel = $4
                  WHERE id = $1 AND verdict IS NULL RETURNING id";
    (tx.one::<i64>(sql!(update, replay.id, verdict, reason, parcel))).await?;
    if let Some(parcel) = parcel {
        files::keep(tx, parcel, Some(report.id)).await?;
    }
    let data = json!({
        "report": report.id, "replay": replay.id, "device": replay.device, "verdict": verdict,
    });
    webhooks::announce(tx, &report.project, "replay.ended", data).await
}
