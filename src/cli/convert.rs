//! `reenact convert`: recordings → scripts, several at a time.

use std::collections::HashMap;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use rayon::iter::{ParallelBridge, ParallelIterator};
use reenact::convert::{analyze_filmed, check_free, script_path};
use reenact::script::{Key, Script, Step, StepKind};

use super::Answer;
use super::video::{BARS, NO_TOUCHES, VideoArgs, notice, report_doubts, understand, with_bar};

const VIDEO_EXTENSIONS: [&str; 6] = ["mp4", "mov", "webm", "mkv", "gif", "m4v"];

#[derive(clap::Args)]
pub struct Args {
    /// Screen recordings, or folders of them
    #[arg(required = true, value_name = "VIDEO")]
    videos: Vec<PathBuf>,
    /// The folder for the scripts, or for one video a file name that ends in .yaml
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The package of the app, so that steps on the launcher become starting or closing it
    #[arg(long, value_name = "PACKAGE", value_parser = package)]
    app: Option<String>,
    /// Print the script of one video as JSON, and write nothing
    #[arg(long, conflicts_with_all = ["output", "force"])]
    json: bool,
    /// The videos are a camera's footage of a hand on a screen
    #[arg(long)]
    camera: bool,
    /// The screen's corners in the first frame, clockwise from its top left [default: find them]
    #[arg(long, value_name = "X,Y X,Y X,Y X,Y", requires = "camera", value_parser = super::rig::corners)]
    corners: Option<[reenact::camera::Xy; 4]>,
    /// Replace scripts that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reading: VideoArgs,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let videos = args
        .videos
        .iter()
        .map(|path| videos_in(path))
        .collect::<anyhow::Result<Vec<_>>>()?
        .concat();
    let output = args.output.clone().unwrap_or_default();
    let names_file = output
        .extension()
        .is_some_and(|ending| ending == "yaml" || ending == "yml");
    if let [video] = &videos[..] {
        return convert(
            &args,
            video,
            &if names_file {
                output
            } else {
                script_path(video, &output)
            },
        );
    }
    ensure!(!args.json, "--json prints one script; name one video");
    ensure!(
        !names_file,
        "-o names one file but there are {} videos; give it a folder",
        videos.len()
    );

    let mut owners = HashMap::new();
    let jobs = videos.iter().map(|video| {
        let script = script_path(video, &output);
        (
            video,
            *owners.entry(script.clone()).or_insert(video),
            script,
        )
    });
    // Threads take videos in turn, so that one long video does not hold others up behind it.
    let answers = jobs.par_bridge().map(|(video, owner, script)| {
        let answer = match std::ptr::eq(video, owner) {
            true => convert(&args, video, &script),
            false => Err(anyhow::anyhow!(
                "{}: its script would replace that of {}; convert it alone with -o NAME.replay.yaml",
                video.display(),
                owner.display()
            )),
        };
        answer.inspect_err(|error| BARS.suspend(|| eprintln!("reenact: {error:#}"))).ok()
    });
    let answers: Vec<Option<Answer>> = answers.collect();
    match answers.iter().filter(|answer| answer.is_none()).count() {
        0 if answers.contains(&Some(Answer::No)) => Ok(Answer::No),
        0 => Ok(Answer::Yes),
        failed => bail!("{failed} of {} videos could not be converted", videos.len()),
    }
}

/// Refuses a name that a script could not be read back with.
fn package(name: &str) -> Result<String, &'static str> {
    let script = Script {
        app: Some(name.to_owned()),
        steps: vec![Step::new(StepKind::Key(Key::Home))],
        ..Script::default()
    };
    let read = Script::parse(&script.to_yaml()).ok().and_then(|it| it.app);
    read.ok_or("give the app's package name, such as com.example.notes")
}

/// The videos directly in a folder, by name; or `path` itself when it is no folder.
fn videos_in(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = path
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut videos: Vec<PathBuf> =
        entries.with_context(|| format!("cannot list {}", path.display()))?;
    videos.retain(|video| {
        let hidden = video
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let ending = video.extension().unwrap_or_default();
        !hidden
            && VIDEO_EXTENSIONS
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known))
    });
    ensure!(
        !videos.is_empty(),
        "{} holds no MP4, MOV, WebM, MKV or GIF file; name the videos",
        path.display()
    );
    videos.sort();
    Ok(videos)
}

fn convert(args: &Args, video: &Path, script: &Path) -> anyhow::Result<Answer> {
    if !args.json && !args.force {
        check_free(script)?;
    }
    let (recorded, filmed);
    let analysis = if args.camera {
        filmed = with_bar("Reading", video, |progress| {
            analyze_filmed(video, args.corners, progress)
        })
        .with_context(|| video.display().to_string())?;
        &filmed.analysis
    } else {
        recorded = args.reading.analyze(video)?;
        &recorded
    };
    let mut conversion = understand(analysis, args.app.as_deref())?;
    if !conversion.has_touches() {
        notice(
            video,
            if args.camera {
                super::rig::NO_HAND
            } else {
                NO_TOUCHES
            },
        );
        return Ok(Answer::No);
    }
    let result = if args.json {
        conversion.script.to_json().trim_end().to_owned()
    } else {
        with_bar("Key frames of", video, |progress| {
            conversion.save(script, args.force, progress)
        })?;
        script.display().to_string()
    };
    match args.camera {
        true => notice(video, super::rig::GUESSED),
        false => report_doubts(analysis, &conversion),
    }
    BARS.suspend(|| writeln!(stdout(), "{result}"))?;
    Ok(Answer::Yes)
}
