//! Arguments, progress and exit codes. The only module that prints.

mod analyze;
mod convert;
mod demo;
mod devices;
mod doctor;
mod explore;
mod export;
mod import;
mod locate;
mod manual;
mod minimize;
mod record;
mod replay;
mod rig;
#[cfg(feature = "intake")]
mod serve;
mod target;
mod video;
#[cfg(feature = "intake")]
mod worker;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Turns a phone screen recording into an editable script and replays it on any device.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Convert a bundled recording and replay it on Chromium; needs no device
    Demo(demo::Args),
    /// List the gestures in a recording
    Analyze(analyze::Args),
    /// Turn recordings into scripts with key frames
    Convert(convert::Args),
    /// Replay a script or a recording on a device
    Replay(Box<replay::Args>),
    /// Cut a script down to the steps that its crash or symptom needs
    Minimize(Box<minimize::Args>),
    /// Look for crashes in an app, or for what an update changed
    Explore(Box<explore::Args>),
    /// Find on one screenshot the widget touched on another
    Locate(locate::Args),
    /// Record an Android device's screen and convert the recording
    Record(record::Args),
    /// Write a script as a test, or as steps for an issue, in another tool's format
    Export(export::Args),
    /// Turn a getevent log, a RERAN trace or V2S's actions into a script
    Import(import::Args),
    /// Take in bug reports as recordings, on pages and through an API
    #[cfg(feature = "intake")]
    Serve(serve::Args),
    /// Read recordings or replay them for a server
    #[cfg(feature = "intake")]
    Worker(worker::Args),
    #[cfg(feature = "intake")]
    #[command(hide = true)]
    Job,
    /// Calibrate and check a camera and a robot, for devices that cannot be debugged
    Rig(rig::Args),
    /// List the targets that are available
    Devices(devices::Args),
    /// Check the set-up, or a device, and say how to mend it
    Doctor(doctor::Args),
    /// Write the man pages and the shell completions
    Manual(manual::Args),
}

/// How a command that could run came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Answer {
    /// Exit 0.
    Yes,
    /// Exit 1.
    No,
}

/// Runs the command line. A command that could not run prints one line and exits 2.
pub fn run() -> ExitCode {
    match dispatch(Cli::parse().command) {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Err(error) => {
            eprintln!("reenact: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command) -> anyhow::Result<Answer> {
    ctrlc::set_handler(|| {
        if reenact::interrupt::request() {
            std::process::exit(130);
        }
    })?;
    match command {
        Command::Demo(args) => demo::run(args),
        Command::Analyze(args) => analyze::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Replay(args) => replay::run(*args),
        Command::Minimize(args) => minimize::run(*args),
        Command::Explore(args) => explore::run(*args),
        Command::Manual(args) => manual::run(args),
        Command::Locate(args) => locate::run(args),
        Command::Record(args) => record::run(args),
        Command::Export(args) => export::run(args),
        Command::Import(args) => import::run(args),
        #[cfg(feature = "intake")]
        Command::Serve(args) => serve::run(args),
        #[cfg(feature = "intake")]
        Command::Worker(args) => worker::run(args),
        #[cfg(feature = "intake")]
        Command::Job => worker::job(),
        Command::Rig(args) => rig::run(args),
        Command::Devices(args) => devices::run(args),
        Command::Doctor(args) => doctor::run(args),
    }
}

#[cfg(all(test, feature = "intake"))]
mod tests {
    use super::*;

    #[test]
    fn every_command_in_the_manual_is_accepted() {
        let pages = std::fs::read_dir("docs")
            .unwrap()
            .map(|it| it.unwrap().path());
        let (pages, mut count) = (pages.filter(|it| it.extension() == Some("md".as_ref())), 0);
        for page in pages.chain(["README.md".into()]) {
            let text = std::fs::read_to_string(&page).unwrap().replace("\\\n", "");
            for line in text.lines().map(str::trim_start) {
                let is_command = |word: &str| Command::has_subcommand(word);
                if line.starts_with("reenact ") && line.split(' ').nth(1).is_some_and(is_command) {
                    let parsed = Cli::try_parse_from(shlex::split(line).unwrap());
                    assert!(
                        parsed.is_ok(),
                        "{page:?}: {line}\n{}",
                        parsed.err().unwrap()
                    );
                    count += 1;
                }
            }
        }
        assert!(count > 30, "{count}");
    }
}
