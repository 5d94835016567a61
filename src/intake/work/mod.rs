//! Takes jobs from apalis's queues, and sees each through or puts it off.

mod notify;
mod replay;
mod video;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use apalis::prelude::{BackendExt, WorkerBuilder, WorkerBuilderExt, WorkerError};
use serde::de::DeserializeOwned;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::Service;
use super::child::{self, Caps, Failure, Order};
use super::error::{IntakeError, Result};
use super::store::db::Db;
use super::store::jobs::{self, Job, Work};
use super::store::{files, replays, reports, secret, tokens};
use crate::vision::{runtime_status, text::models_status};

/// How often an idle worker looks for a job: where a reporter waits, and elsewhere.
const EAGER: Duration = Duration::from_millis(100);
const PATIENT: Duration = Duration::from_millis(400);
/// The pause after the database has failed.
const BREATHER: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(60);
/// A job that is put off waits twice as long each time, up to this.
const LONGEST_DELAY: Duration = Duration::from_secs(60);
/// A child that dies this often on one job is taken to die of its input.
const STRIKES: u32 = 2;
const MISSED_HEARTBEATS: u32 = 3;
const DELIVERIES: usize = 4;

/// The jobs that one process takes.
#[derive(Debug, Clone)]
pub struct Worker {
    /// The `reenact` binary, whose `job` command runs [`super::obey`].
    pub program: PathBuf,
    /// Recordings that it reads at once. With 0 it decodes nothing.
    pub conversions: usize,
    /// The processor time that one decoding child may use.
    pub decode_seconds: u64,
    /// The memory that it may use.
    pub decode_megabytes: u64,
    /// The devices that it replays on, one job at a time each.
    pub devices: Vec<Attached>,
    /// The only project that may use them.
    pub project: Option<String>,
    /// How long a worker may be silent before another takes over its jobs.
    pub lost_after: Duration,
}

/// A device, written `NAME=TARGET`. An adb serial may stand alone.
#[derive(Debug, Clone)]
pub struct Attached {
    /// What the team sees.
    pub name: String,
    /// What [`crate::device::open`] takes. It stays on this machine.
    pub target: String,
}

impl FromStr for Attached {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, target) = text.split_once('=').unwrap_or((text, text));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.:".contains(c);
        if !(1..=64).contains(&name.len()) || !name.chars().all(is_plain) || target.is_empty() {
            return Err("give the device a name, as in pixel=SERIAL or web=chrome:URL".to_owned());
        }
        if target.starts_with("webdriver:") || target.starts_with("rig:") {
            let refusal = "only adb devices and chrome:URL can keep a stranger's steps in one app";
            return Err(refusal.to_owned());
        }
        let (name, target) = (name.to_owned(), target.to_owned());
        Ok(Self { name, target })
    }
}

impl Worker {
    /// Checks that the models that its jobs need are installed.
    pub fn check(&self) -> Result<()> {
        if self.conversions == 0 && self.devices.is_empty() {
            return Ok(());
        }
        let status = runtime_status().and_then(|_| models_status());
        status.map_err(|error| IntakeError::Setup(error.to_string()))
    }
}

/// What jobs work with.
struct Shop {
    service: Service,
    worker: Worker,
}

/// Why a job is not done.
enum Setback {
    Service(IntakeError),
    Child(Failure),
}

impl<E: Into<IntakeError>> From<E> for Setback {
    fn from(error: E) -> Self {
        Self::Service(error.into())
    }
}

/// Works for ever. A server also sends the webhooks and deletes what is due.
pub async fn run(service: Service, worker: Worker, is_server: bool) -> Result<()> {
    let (shop, mut tasks) = (Arc::new(Shop { service, worker }), JoinSet::new());
    let conversions = shop.worker.conversions;
    let mut queues = vec![
        (jobs::READ.to_owned(), conversions),
        (jobs::FINISH.to_owned(), conversions.div_ceil(2)),
        (jobs::NOTIFY.to_owned(), DELIVERIES * usize::from(is_server)),
    ];
    queues.extend((shop.worker.devices.iter()).map(|it| (jobs::device_queue(&it.name), 1)));
    for (queue, at_once) in queues.into_iter().filter(|(_, at_once)| *at_once > 0) {
        tasks.spawn(attend(shop.clone(), queue, at_once));
    }
    tasks.spawn(offer_devices(shop.clone()));
    if is_server {
        tasks.spawn(tidy(shop.service.clone()));
    }
    Ok(tasks.join_next().await.unwrap_or(Ok(()))?)
}

/// An apalis worker ends at the first database error. Its successor has a new name, so that the
/// jobs that it held are seen to be orphans.
async fn attend(shop: Arc<Shop>, queue: String, at_once: usize) {
    loop {
        if let Err(error) = consume(shop.clone(), &queue, at_once).await {
            tracing::warn!("the queue {queue} is out of reach ({error}); trying again");
        }
        sleep(BREATHER).await;
    }
}

async fn consume(shop: Arc<Shop>, queue: &str, at_once: usize) -> Result<(), WorkerError> {
    let heartbeat = (shop.worker.lost_after / MISSED_HEARTBEATS).max(Duration::from_secs(1));
    let interval = if queue == jobs::READ { EAGER } else { PATIENT };
    macro_rules! consume {
        ($storage:ty, $config:ty, $pool:expr) => {{
            let config = (<$config>::default().queue(queue).batch_size(1))
                .heartbeat_interval(heartbeat)
                .missed_heartbeats(MISSED_HEARTBEATS as usize);
            let backend = <$storage>::new(&$pool).with_config(config);
            let worker = WorkerBuilder::new(secret::new("worker-").as_str())
                .backend(backend.poll_with_interval(interval))
                .concurrency(at_once)
                .build(move |job: Job| see_through(shop.clone(), job));
            worker.run().await
        }};
    }
    match shop.service.db.clone() {
        Db::Sqlite { writer, .. } => {
            consume!(
                apalis_sqlite::SqliteStorage<Job>,
                apalis_sqlite::Config,
                writer
            )
        }
        Db::Postgres(pool) => {
            consume!(
                apalis_postgres::PostgresStorage<Job>,
                apalis_postgres::Config,
                pool
            )
        }
    }
}

/// Does `job` in a task of its own, which ends with the worker and whose panic does not end it.
async fn see_through(shop: Arc<Shop>, job: Job) -> Result<()> {
    let mut task = JoinSet::new();
    task.spawn(async move { shop.attempt(job).await });
    let ended = task.join_next().await.expect("there is a task");
    let ended = ended.unwrap_or_else(|panic| Err(panic.into()));
    if let Err(error) = &ended {
        // apalis tries a failed job again at once.
        tracing::warn!("a job failed: {error}");
        sleep(BREATHER).await;
    }
    ended
}

impl Shop {
    async fn attempt(&self, mut job: Job) -> Result<()> {
        let outcome = match &job.work {
            &Work::Read {
                report,
                max_seconds,
            } => self.read(report, max_seconds).await,
            &Work::Film { report } => self.film(report).await,
            &Work::Group { report } => self.group(report).await,
            &Work::Replay { replay, .. } => self.replay(replay).await,
            Work::Notify { .. } => return notify::deliver(&self.service.db, job).await,
        };
        let why = match outcome {
            // Its report is deleted, or another worker was first.
            Ok(()) | Err(Setback::Service(IntakeError::NotFound)) => return Ok(()),
            Err(Setback::Service(error)) => error.to_string(),
            Err(Setback::Child(Failure::Later(why))) => why,
            Err(Setback::Child(Failure::Refused(why))) => return self.give_up(&job, &why).await,
            Err(Setback::Child(Failure::Died(why))) => {
                job.strikes += 1;
                if job.strikes >= STRIKES {
                    tracing::warn!("{:?} is given up: its process died ({why})", job.work);
                    let why = "this could not be done in the time and memory that are allowed; \
                               try a shorter recording";
                    return self.give_up(&job, why).await;
                }
                why
            }
        };
        tracing::warn!("{:?} is put off: {why}", job.work);
        put_off(&self.service.db, job, LONGEST_DELAY).await
    }

    async fn give_up(&self, job: &Job, why: &str) -> Result<()> {
        let recorded = match job.work {
            Work::Read { report, .. } => self.fail_upload(report, Some(why)).await,
            Work::Film { report } => self.fail_upload(report, None).await,
            Work::Replay { replay, .. } => self.fail_replay(replay, why).await,
            Work::Group { .. } | Work::Notify { .. } => Ok(()),
        };
        match recorded {
            Err(IntakeError::NotFound) => Ok(()),
            recorded => recorded,
        }
    }

    async fn ask<T: DeserializeOwned>(&self, folder: &Path, order: Order) -> Result<T, Setback> {
        let caps = Caps {
            seconds: self.worker.decode_seconds,
            megabytes: self.worker.decode_megabytes,
        };
        let answer = child::ask(&self.worker.program, caps, folder, order).await?;
        answer.map_err(Setback::Child)
    }

    /// Stores the files of `folder` as a parcel, and removes it again unless `record` keeps it.
    async fn store<F: Future<Output = Result<()>>>(
        &self,
        report: i64,
        folder: &Path,
        record: impl FnOnce(String) -> F,
    ) -> Result<()> {
        let Service { db, files } = &self.service;
        let parcel = files::open_parcel(db, Some(report)).await?;
        let stored = match files.put_all(&parcel, folder).await {
            Ok(()) => record(parcel.clone()).await,
            failed => failed,
        };
        if stored.is_err() {
            files.abandon(db, &parcel).await;
        }
        stored
    }
}

/// Queues `job` again for later, so that those behind it go first.
async fn put_off(db: &Db, mut job: Job, longest: Duration) -> Result<()> {
    let delay = Duration::from_secs(1 << job.delays.min(20)).min(longest);
    job.delays += 1;
    let mut tx = db.begin().await?;
    job.queue(&mut tx, delay).await?;
    tx.commit().await
}

async fn offer_devices(shop: Arc<Shop>) {
    let project = shop.worker.project.as_deref();
    loop {
        for device in &shop.worker.devices {
            let _ = replays::offer(&shop.service.db, &device.name, project).await;
        }
        sleep(Duration::from_secs(replays::OFFER_SECONDS as u64)).await;
    }
}

async fn tidy(service: Service) {
    let Service { db, files } = &service;
    loop {
        let results = [
            reports::expire(&service).await,
            files.sweep(db).await,
            tokens::end_session(db, "").await,
            jobs::tidy(db).await,
            db.forget_deleted().await,
        ];
        if let Some(error) = results.into_iter().find_map(Result::err) {
            tracing::warn!("tidying failed: {error}");
        }
        sleep(TIDY_EVERY).await;
    }
}
