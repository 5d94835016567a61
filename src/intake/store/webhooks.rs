//! Addresses that are told of a project's events, signed as Standard Webhooks describes.

use base64::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::db::{Db, Tx, sql};
use super::jobs::Work;
use super::{now, secret};
use crate::intake::error::{IntakeError, Result};

const SECRET: &str = "whsec_";

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Webhook {
    pub id: i64,
    pub url: String,
    /// What became of the last delivery.
    pub last_result: Option<String>,
    #[serde(skip_serializing)]
    #[schemars(skip)]
    secret: String,
}

#[derive(Serialize, JsonSchema)]
pub struct NewWebhook {
    pub id: i64,
    /// The signing key, shown this once.
    pub secret: String,
}

impl Webhook {
    /// The value of the `webhook-signature` header.
    pub fn signature(&self, id: &str, time: i64, body: &str) -> String {
        let key = BASE64_STANDARD.decode(self.secret.trim_start_matches(SECRET));
        let message = format!("{id}.{time}.{body}");
        format!("v1,{}", secret::sign(&key.unwrap_or_default(), &message))
    }
}

pub async fn create(db: &Db, project: &str, url: &str) -> Result<NewWebhook> {
    let url = url::Url::parse(url).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let refusal = || IntakeError::Invalid("a webhook needs an http or https URL".to_owned());
    let secret = format!("{SECRET}{}", BASE64_STANDARD.encode(secret::random_bytes()));
    let insert = "INSERT INTO webhooks (project, url, secret) VALUES ($1, $2, $3) RETURNING id";
    let insert = sql!(insert, project, url.ok_or_else(refusal)?.as_str(), &secret);
    let mut tx = db.begin().await?;
    let id = tx.one(insert).await?;
    tx.commit().await.map(|()| NewWebhook { id, secret })
}

pub async fn list(db: &Db, project: &str) -> Result<Vec<Webhook>> {
    let select = "SELECT * FROM webhooks WHERE project = $1 ORDER BY id";
    db.rows(sql!(select, project)).await
}

pub async fn get(db: &Db, id: i64) -> Result<Option<Webhook>> {
    (db.row(sql!("SELECT * FROM webhooks WHERE id = $1", id))).await
}

pub async fn delete(db: &Db, project: &str, id: i64) -> Result<()> {
    let delete = "DELETE FROM webhooks WHERE project = $1 AND id = $2";
    match db.run(sql!(delete, project, id)).await? {
        0 => Err(IntakeError::NotFound),
        _ => Ok(()),
    }
}

pub async fn note_result(db: &Db, id: i64, result: &str) -> Result<()> {
    let update = "UPDATE webhooks SET last_result = $2 WHERE id = $1";
    db.run(sql!(update, id, result)).await.map(drop)
}

/// Queues `event` for each of the project's webhooks. `data` must hold nothing personal.
pub async fn announce(tx: &mut Tx, project: &str, event: &str, data: Value) -> Result<()> {
    let body = json!({"type": event, "time": now(), "project": project, "data": data});
    let hooks = sql!("SELECT id FROM webhooks WHERE project = $1", project);
    for webhook in tx.rows(hooks).await? {
        let (id, body) = (secret::new("msg_"), body.to_string());
        Work::Notify { webhook, id, body }.queue(tx).await?;
    }
    Ok(())
}
