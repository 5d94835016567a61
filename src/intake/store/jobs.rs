//! Jobs, and how they enter apalis's queues: inside the transaction that needs them.

use std::time::Duration;

use apalis::prelude::TaskBuilder;
use serde::{Deserialize, Serialize};

use super::db::{Db, Tx, sql};
use crate::intake::error::Result;

/// Steps, for which a reporter waits.
pub const READ: &str = "read";
/// What follows the steps, and must not hold up the next reporter's.
pub const FINISH: &str = "finish";
pub const NOTIFY: &str = "notify";

/// What there is to do. It names rows and holds nothing personal.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Work {
    /// Upload → steps.
    Read {
        report: i64,
        max_seconds: u64,
    },
    /// Upload → the video that is kept.
    Film {
        report: i64,
    },
    /// Steps → a group.
    Group {
        report: i64,
    },
    Replay {
        replay: i64,
        device: String,
    },
    Notify {
        webhook: i64,
        id: String,
        body: String,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub work: Work,
    /// How often it was put off.
    pub delays: u32,
    /// How often its child process died.
    pub strikes: u32,
}

pub fn device_queue(device: &str) -> String {
    format!("device:{device}")
}

impl Work {
    pub async fn queue(self, tx: &mut Tx) -> Result<()> {
        let job = Job {
            work: self,
            delays: 0,
            strikes: 0,
        };
        job.queue(tx, Duration::ZERO).await
    }
}

impl Job {
    pub async fn queue(&self, tx: &mut Tx, after: Duration) -> Result<()> {
        let queue = match &self.work {
            Work::Read { .. } => READ.to_owned(),
            Work::Film { .. } | Work::Group { .. } => FINISH.to_owned(),
            Work::Replay { device, .. } => device_queue(device),
            Work::Notify { .. } => NOTIFY.to_owned(),
        };
        let task = TaskBuilder::new(serde_json::to_vec(self)?)
            .max_attempts(i32::MAX as usize)
            .run_after(after)
            .build();
        match tx {
            Tx::Sqlite(tx) => {
                apalis_sqlite::queries::push_tasks(&mut **tx, &queue, &[task]).await?
            }
            Tx::Postgres(tx) => {
                apalis_postgres::queries::push_tasks(&mut **tx, &queue, vec![task]).await?;
            }
        }
        Ok(())
    }
}

/// A queue's length.
#[derive(Deserialize)]
pub struct Backlog {
    pub queue: String,
    pub jobs: i64,
}

/// The jobs that wait or run, by queue.
pub async fn backlog(db: &Db) -> Result<Vec<Backlog>> {
    let mut count = sql!("SELECT job_type AS queue, COUNT(*) AS jobs FROM ");
    count.push(db.dialect("Jobs", "apalis.jobs"));
    count.push(" WHERE status <> 'Done' GROUP BY job_type");
    db.rows(count).await
}

/// Forgets finished jobs, and workers that have been gone for a day.
pub async fn tidy(db: &Db) -> Result<()> {
    let statements = db.dialect(
        [
            "DELETE FROM Jobs WHERE status = 'Done'",
            "DELETE FROM Workers WHERE last_seen < unixepoch() - 86400
             AND NOT EXISTS (SELECT 1 FROM Jobs WHERE lock_by = Workers.id)",
        ],
        [
            "DELETE FROM apalis.jobs WHERE status = 'Done'",
            "DELETE FROM apalis.workers w WHERE last_seen < now() - interval '1 day'
             AND NOT EXISTS (SELECT 1 FROM apalis.jobs WHERE lock_by = w.id)",
        ],
    );
    for statement in statements {
        db.run(sql!(statement)).await?;
    }
    Ok(())
}
