//! `reenact record`: a device's screen → a video and its script.

use std::io::{Write, stdin, stdout};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reenact::convert::{check_free, script_path};
use reenact::device::adb;
use reenact::interrupt;
use reenact::record::{Options, Recorder};

use super::Answer;
use super::video::{VideoArgs, notice, report_doubts, with_bar};

#[derive(clap::Args)]
pub struct Args {
    /// Where the video goes; the script goes beside it
    #[arg(default_value = "recording.mp4")]
    video: PathBuf,
    /// An adb serial [default: the only adb device]
    #[arg(short, long, value_name = "SERIAL")]
    device: Option<String>,
    /// Start this app afresh first, and name it in the script
    #[arg(long, value_name = "PACKAGE")]
    app: Option<String>,
    /// Stop by itself after this long
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    seconds: Option<u64>,
    /// Replace a video and a script that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reading: VideoArgs,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let is_mp4 = args
        .video
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("mp4"));
    let video = if is_mp4 {
        args.video
    } else {
        args.video.with_added_extension("mp4")
    };
    let script = script_path(&video, video.parent().unwrap_or(Path::new("")));
    if !args.force {
        check_free(&script)?;
    }
    let options = Options {
        adb: adb::Options {
            serial: args.device,
            ..adb::Options::default()
        },
        app: args.app.clone(),
        force: args.force,
        ..Options::default()
    };
    let mut recorder = Recorder::start(&video, &options)?;
    eprintln!(
        "Recording {}. Press Enter or Ctrl-C to stop.",
        recorder.serial()
    );
    if let Some(reason) = watch(&mut recorder, args.seconds.map(Duration::from_secs))? {
        notice(&video, &format!("ends early: {reason}"));
    }
    interrupt::clear();
    let recording = recorder.finish()?;

    let mut analysis = args.reading.analyze(&video)?;
    let exact = recording.refine(&mut analysis);
    let mut conversion = super::video::understand(&analysis, args.app.as_deref())?;
    if !conversion.has_touches() {
        notice(
            &video,
            "saved, but it holds no touches; touch the device's own screen, since injected input leaves no trace",
        );
        return Ok(Answer::No);
    }
    with_bar("Key frames of", &video, |progress| {
        conversion.save(&script, args.force, progress)
    })?;
    if exact > 0 {
        notice(
            &video,
            &format!("saved, with {exact} exact touches from the device"),
        );
    } else {
        notice(
            &video,
            "saved; the device told of no touches, so they come from the picture",
        );
        report_doubts(&analysis, &conversion);
    }
    writeln!(stdout(), "{}", script.display())?;
    Ok(Answer::Yes)
}

/// Shows the time until Enter, Ctrl-C or `limit`. A closed standard input stops nothing.
fn watch(recorder: &mut Recorder, limit: Option<Duration>) -> anyhow::Result<Option<String>> {
    let (entered, enter) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        stdin()
            .lines()
            .next()
            .and_then(Result::ok)
            .map(|_| entered.send(()))
    });
    let clock = ProgressBar::new_spinner()
        .with_style(ProgressStyle::with_template("{spinner} {elapsed_precise}")?)
        .with_finish(ProgressFinish::AndClear);
    Ok(recorder.watch(|length| {
        clock.tick();
        interrupt::requested()
            || enter.try_recv().is_ok()
            || limit.is_some_and(|limit| length >= limit)
    })?)
}
