//! `reenact worker`, what it shares with `reenact serve`, and the child process of both.

use std::io::{BufReader, stdin, stdout};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use reenact::intake::{self, Attached, Places, Service, Worker};
use tokio::runtime::Runtime;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::Answer;

/// How long a stop waits for writes that are under way.
const LAST_WRITES: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// Where the database, the files and work in progress go
    #[arg(
        long,
        value_name = "FOLDER",
        env = "REENACT_DATA",
        default_value = "reenact-data"
    )]
    data: PathBuf,
    /// A postgres:// URL, in place of SQLite
    #[arg(
        long,
        value_name = "URL",
        env = "REENACT_DATABASE",
        hide_env_values = true
    )]
    database: Option<String>,
    /// s3://BUCKET/PREFIX, in place of the folder; the AWS_* variables give the keys
    #[arg(long, value_name = "URL", env = "REENACT_STORAGE")]
    storage: Option<String>,
    /// A device to replay on: an adb serial, NAME=SERIAL or NAME=chrome:URL. Repeatable
    #[arg(long = "device", value_name = "NAME=TARGET")]
    devices: Vec<Attached>,
    /// Keep these devices for one project
    #[arg(long, value_name = "NAME", requires = "devices")]
    project: Option<String>,
    /// Recordings to read at once; 0 for none [default: one for each core, up to 4]
    #[arg(long, value_name = "N")]
    conversions: Option<usize>,
    /// The processor time that reading one recording may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    decode_seconds: u64,
    /// The memory that it may take
    #[arg(long, value_name = "MB", default_value_t = 3000, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    decode_megabytes: u64,
    /// Take over the jobs of a worker that has been silent this long; give all workers the same
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(3..=3600))]
    lost_after: u64,
    /// Another build to run the jobs, such as an optimised one
    #[arg(long, hide = true, env = "REENACT_JOB_PROGRAM")]
    job_program: Option<PathBuf>,
}

impl Args {
    fn worker(&self) -> anyhow::Result<Worker> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut names = Vec::from_iter(self.devices.iter().map(|device| &device.name));
        names.sort();
        names.dedup();
        ensure!(
            names.len() == self.devices.len(),
            "two devices have one name; rename one"
        );
        let worker = Worker {
            program: (self.job_program.clone()).map_or_else(std::env::current_exe, Ok)?,
            conversions: self.conversions.unwrap_or(cores.min(4)),
            decode_seconds: self.decode_seconds,
            decode_megabytes: self.decode_megabytes,
            devices: self.devices.clone(),
            project: self.project.clone(),
            lost_after: Duration::from_secs(self.lost_after),
        };
        worker.check()?;
        Ok(worker)
    }

    /// Opens the service, and runs `body` on it with the log on stderr.
    pub fn run(
        self,
        body: impl AsyncFnOnce(Service, Worker) -> anyhow::Result<()>,
    ) -> anyhow::Result<Answer> {
        let worker = self.worker()?;
        let places = Places {
            folder: self.data,
            database: self.database,
            storage: self.storage,
        };
        let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        let log = log.with_target(false).log_internal_errors(false);
        let own = Targets::new().with_target("reenact", tracing::Level::WARN);
        tracing_subscriber::registry().with(log).with(own).init();
        let runtime = Runtime::new().context("cannot start threads")?;
        let ended = runtime.block_on(async { body(Service::open(&places).await?, worker).await });
        runtime.shutdown_timeout(LAST_WRITES);
        ended.map(|()| Answer::Yes)
    }
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    ensure!(
        args.conversions != Some(0) || !args.devices.is_empty(),
        "this worker would have nothing to do; add --device, or leave out --conversions 0"
    );
    let has_data = |name: &str| args.data.join(name).exists();
    ensure!(
        (args.database.is_some() || has_data("reenact.sqlite"))
            && (args.storage.is_some() || has_data("files")),
        "there is no service to join; give the server's --database and --storage, or its --data folder"
    );
    args.run(async |service, worker| {
        eprintln!("reenact: working; Ctrl-C stops");
        Ok(intake::work(service, worker).await?)
    })
}

/// `reenact job`, which only a worker starts.
pub fn job() -> anyhow::Result<Answer> {
    intake::obey(BufReader::new(stdin()), stdout().lock())?;
    Ok(Answer::Yes)
}
