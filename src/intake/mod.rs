//! Strangers' recordings → a queue of steps, groups and verdicts, behind pages and a REST API.
//!
//! ```text
//! http, pages ──► store (database, files, jobs) ◄── work ──► child (convert, replay)
//! ```
//!
//! A [`Service`] is a database and a file store. Any number of processes may [`serve`] it or
//! [`work`] for it. Each may be killed at any moment: a job is queued in the transaction that needs
//! it, may run twice, and records its result only if none is recorded yet.

mod child;
mod error;
mod http;
mod pages;
mod store;
mod work;

use std::net::TcpListener;
use std::path::PathBuf;
use std::time::Duration;

pub use child::obey;
pub use error::IntakeError;
pub use http::{Limits, Site};
pub use work::{Attached, Worker};

use error::Result;
use store::db::Db;
use store::files::Files;
use store::{projects, tokens};

/// How often a running service looks whether it was asked to stop.
const STOP_CHECK: Duration = Duration::from_millis(100);

/// Where a service keeps what it knows.
#[derive(Debug, Clone)]
pub struct Places {
    /// A folder for work in progress, and for the database and the files unless they are elsewhere.
    pub folder: PathBuf,
    /// A `postgres://` URL.
    pub database: Option<String>,
    /// An `s3://BUCKET/PREFIX` URL. The `AWS_*` variables give the keys and the endpoint.
    pub storage: Option<String>,
}

/// An open database and file store.
#[derive(Clone)]
pub struct Service {
    db: Db,
    files: Files,
}

/// What a new admin needs to begin.
pub struct Welcome {
    /// An admin token for the whole server. Only its hash is kept.
    pub token: String,
    /// The path of the upload page, if a first project was made just now.
    pub upload_page: Option<String>,
}

impl Service {
    /// Opens `places`, and makes or migrates what is missing.
    pub async fn open(places: &Places) -> Result<Self> {
        let files = Files::open(&places.folder, places.storage.as_deref()).await?;
        let db = Db::open(&places.folder, places.database.as_deref()).await?;
        Ok(Self { db, files })
    }

    /// Makes an admin token if there is none or `again` asks for one, and a project if there is none.
    pub async fn welcome(&self, again: bool) -> Result<Option<Welcome>> {
        if !again && tokens::has_operator(&self.db).await? {
            return Ok(None);
        }
        let mut upload_page = None;
        if projects::all(&self.db).await?.is_empty() {
            let project = projects::create(&self.db, "main", "the app").await?;
            upload_page = Some(project.upload_page());
        }
        let made = tokens::create(&self.db, None, tokens::Role::Admin, "admin").await?;
        Ok(Some(Welcome {
            token: made.secret,
            upload_page,
        }))
    }
}

/// Answers on `listener`, sends webhooks, deletes what is due, and does `worker`'s share of the
/// jobs, until [`crate::interrupt`] asks for a stop.
pub async fn serve(
    service: Service,
    listener: TcpListener,
    site: Site,
    worker: Worker,
) -> Result<()> {
    tokio::select! {
        ended = http::answer(service.clone(), listener, site) => ended,
        ended = work::run(service, worker, true) => ended,
        () = interrupted() => Ok(()),
    }
}

/// Does `worker`'s share of the jobs until [`crate::interrupt`] asks for a stop.
pub async fn work(service: Service, worker: Worker) -> Result<()> {
    tokio::select! {
        ended = work::run(service, worker, false) => ended,
        () = interrupted() => Ok(()),
    }
}

async fn interrupted() {
    while !crate::interrupt::requested() {
        tokio::time::sleep(STOP_CHECK).await;
    }
}
