//! Delivers a webhook.

use std::time::Duration;

use super::put_off;
use crate::intake::error::Result;
use crate::intake::store::db::Db;
use crate::intake::store::jobs::{Job, Work};
use crate::intake::store::now;
use crate::intake::store::webhooks::{self, Webhook};

const PATIENCE: Duration = Duration::from_secs(10);
/// With waits that double from a second up to [`LONGEST_DELAY`], this is about nine hours.
const TRIES: u32 = 20;
const LONGEST_DELAY: Duration = Duration::from_secs(3600);

pub async fn deliver(db: &Db, job: Job) -> Result<()> {
    let Work::Notify { webhook, id, body } = job.work.clone() else {
        return Ok(());
    };
    let Some(hook) = webhooks::get(db, webhook).await? else {
        return Ok(());
    };
    let sent = tokio::task::spawn_blocking(move || post(&hook, &id, &body)).await?;
    let result = sent.as_ref().err().map_or("delivered", String::as_str);
    webhooks::note_result(db, webhook, result).await?;
    if sent.is_err() && job.delays + 1 < TRIES {
        put_off(db, job, LONGEST_DELAY).await?;
    }
    Ok(())
}

/// Follows no redirect, since only the address that the admin gave may be called.
fn post(hook: &Webhook, id: &str, body: &str) -> Result<(), String> {
    let config = ureq::Agent::config_builder().timeout_global(Some(PATIENCE));
    let config = config.max_redirects(0).http_status_as_error(false);
    let (agent, time) = (ureq::Agent::from(config.build()), now());
    let request = (agent.post(&hook.url).content_type("application/json"))
        .header("webhook-id", id)
        .header("webhook-timestamp", time)
        .header("webhook-signature", hook.signature(id, time, body));
    match request.send(body).map(|answer| answer.status()) {
        Ok(status) if status.is_success() => Ok(()),
        Ok(status) => Err(format!("answered {status}")),
        Err(error) => Err(error.to_string()),
    }
}
