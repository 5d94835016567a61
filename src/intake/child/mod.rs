//! Work on strangers' files, in a child process that may fail, hang or run out of memory alone.
//!
//! The parent writes one [`Order`] as a line of JSON and keeps the pipe open. The child works in its
//! current folder, stops when the pipe closes, and answers in JSON.

mod fence;
mod film;
pub mod likeness;
pub mod read;
pub mod replay;

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::error::Result;
use super::store::steps::Blank;
use crate::video::VideoError;

/// The folder in which a child leaves the files to be kept.
pub const OUT: &str = "out";
/// All that a decoding child learns of the environment: where its libraries and models are.
const INHERITED: [&str; 5] = [
    "HOME",
    "XDG_DATA_HOME",
    "LD_LIBRARY_PATH",
    "ORT_DYLIB_PATH",
    "REENACT_TEXT_MODELS",
];
/// A decoding child yields to the process that answers pages.
const NICENESS: i32 = 10;
/// On a busy machine a child may take this many times its processor time.
const WAITING: u32 = 4;
const LARGEST_FILE: u64 = 4 << 30;
const LONGEST_ANSWER: u64 = 16 << 20;
/// A replay is asked to stop after this long, and has [`GRACE`] to lift its fingers.
const LONGEST_REPLAY: Duration = Duration::from_secs(20 * 60);
const GRACE: Duration = Duration::from_secs(20);

/// What a decoding child may use.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Caps {
    /// Processor time.
    pub seconds: u64,
    pub megabytes: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Read {
        app: Option<String>,
        max_seconds: u64,
    },
    Film {
        blanks: Vec<Blank>,
    },
    Compare {
        own: i64,
        others: Vec<i64>,
    },
    Replay(Box<replay::Order>),
}

/// Why a child gave no result.
#[derive(Debug, Serialize, Deserialize)]
pub enum Failure {
    /// The input is at fault. The words are for its sender.
    Refused(String),
    /// The machine is at fault, as when its disk is full.
    Later(String),
    /// Either may be.
    Died(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Later(error.to_string())
    }
}

impl From<VideoError> for Failure {
    fn from(error: VideoError) -> Self {
        match error {
            VideoError::Interrupted | VideoError::Open(_) => Self::Later(error.to_string()),
            VideoError::Ffmpeg(_) => Self::Died(error.to_string()),
            _ => Self::Refused(error.to_string()),
        }
    }
}

impl From<crate::vision::ModelError> for Failure {
    fn from(error: crate::vision::ModelError) -> Self {
        Self::Died(error.to_string())
    }
}

/// Has `program job` carry out `order` in `folder`.
pub async fn ask<T: DeserializeOwned>(
    program: &Path,
    caps: Caps,
    folder: &Path,
    order: Order,
) -> Result<Result<T, Failure>> {
    let mut command = tokio::process::Command::new(program);
    // In a group of its own, a terminal's Ctrl-C reaches only the parent.
    command.arg("job").current_dir(folder).process_group(0);
    let (patience, grace) = if matches!(order, Order::Replay(_)) {
        (LONGEST_REPLAY, GRACE)
    } else {
        let inherited =
            std::env::vars_os().filter(|(name, _)| INHERITED.iter().any(|it| name == it));
        command.env_clear().envs(inherited).env("TMPDIR", folder);
        command.kill_on_drop(true);
        (Duration::from_secs(caps.seconds) * WAITING, Duration::ZERO)
    };
    let pipes = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = pipes.stderr(Stdio::null()).spawn()?;
    let (mut input, output) =
        (child.stdin.take().zip(child.stdout.take())).expect("both are pipes");
    let line = serde_json::to_string(&(caps, order))? + "\n";
    let _ = input.write_all(line.as_bytes()).await;
    let (mut output, mut answer) = (output.take(LONGEST_ANSWER), Vec::new());
    let in_time = tokio::time::timeout(patience, output.read_to_end(&mut answer)).await;
    drop(input);
    if in_time.is_err() {
        let _ = tokio::time::timeout(grace, child.wait()).await;
    }
    let _ = child.start_kill();
    let status = child.wait().await?;
    Ok(match serde_json::from_slice(&answer) {
        _ if in_time.is_err() => Err(Failure::Died(format!("no end after {patience:?}"))),
        Ok(answer) => answer,
        Err(_) => Err(Failure::Died(status.to_string())),
    })
}

/// The child's side: carries out the order on `input` and answers on `output`.
pub fn obey(mut input: impl BufRead + Send + 'static, mut output: impl Write) -> io::Result<()> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    let (caps, order): (Caps, Order) = serde_json::from_str(&line)?;
    if !matches!(order, Order::Replay(_)) {
        confine(caps)?;
    }
    std::thread::spawn(move || {
        let _ = io::copy(&mut input, &mut io::sink());
        crate::interrupt::request();
    });
    serde_json::to_writer(&mut output, &carry_out(order))?;
    output.flush()
}

fn carry_out(order: Order) -> Result<Value, Failure> {
    let answer = match order {
        Order::Read { app, max_seconds } => serde_json::to_value(read::run(app, max_seconds)?),
        Order::Film { blanks } => film::run(&blanks).map(|()| Ok(Value::Null))?,
        Order::Compare { own, others } => serde_json::to_value(likeness::run(own, &others)?),
        Order::Replay(order) => serde_json::to_value(replay::run(*order)?),
    };
    answer.map_err(|error| Failure::Died(error.to_string()))
}

fn confine(caps: Caps) -> io::Result<()> {
    let limits = [
        (Resource::Cpu, caps.seconds),
        (Resource::Data, caps.megabytes << 20),
        (Resource::Fsize, LARGEST_FILE),
        (Resource::Core, 0),
    ];
    for (resource, most) in limits {
        let most = Some(getrlimit(resource).maximum.map_or(most, |it| it.min(most)));
        let (current, maximum) = (most, most);
        setrlimit(resource, Rlimit { current, maximum })?;
    }
    let _ = rustix::process::nice(NICENESS);
    Ok(())
}
