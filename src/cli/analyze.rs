//! `reenact analyze`: lists the gestures in a recording.

use std::io::{Write, stdout};
use std::path::PathBuf;

use reenact::convert::{Analysis, write_overlay};
use reenact::gesture::{Kind, release_speed};

use super::Answer;
use super::video::{NO_TOUCHES, VideoArgs, notice, with_bar};

#[derive(clap::Args)]
pub struct Args {
    /// The screen recording: MP4, MOV, WebM, MKV or GIF
    video: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print, as JSON, what each frame showed before any gesture was made of it
    #[arg(long, conflicts_with = "json")]
    sightings: bool,
    /// Also write the video with the gestures drawn on it
    #[arg(long, value_name = "OUT.mp4")]
    overlay: Option<PathBuf>,
    /// Replace the overlay's file if it exists
    #[arg(long, requires = "overlay")]
    force: bool,
    #[command(flatten)]
    reading: VideoArgs,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let analysis = args.reading.skim(&args.video)?;
    if let Some(path) = &args.overlay {
        with_bar("Drawing", &args.video, |progress| {
            write_overlay(&analysis, path, args.force, progress)
        })?;
    }
    if args.json {
        writeln!(stdout(), "{}", analysis.to_json())?;
    } else if args.sightings {
        writeln!(stdout(), "{}", serde_json::to_string(&analysis.seen)?)?;
    } else if analysis.gestures.is_empty() {
        notice(&args.video, NO_TOUCHES);
    } else {
        list(&analysis, &mut stdout().lock())?;
    }
    Ok(Answer::Yes)
}

fn list(analysis: &Analysis, out: &mut impl Write) -> std::io::Result<()> {
    writeln!(
        out,
        "  #    start    lasts  gesture     confidence  where (video pixels)"
    )?;
    for (index, gesture) in analysis.gestures.iter().enumerate() {
        let ways = gesture.fingers.iter().map(|finger| {
            let [from, to] =
                [finger.down(), finger.up()].map(|s| format!("{:.0},{:.0}", s.point.x, s.point.y));
            match (gesture.kind, release_speed(finger, gesture.px_per_dp)) {
                (Kind::Tap | Kind::LongPress, _) => from,
                (Kind::Multi, _) | (_, None) => format!("{from} → {to}"),
                (_, Some(speed)) => format!("{from} → {to}, released at {speed:.0} dp/s"),
            }
        });
        let note = match (gesture.on_recorder, gesture.inferred()) {
            (true, _) => "  (on the recorder's controls)",
            (_, true) => "  (inferred)",
            _ => "",
        };
        writeln!(
            out,
            "{:3} {:6.2} s {:5} ms  {:10}  {:<10.2}  {}{note}",
            index + 1,
            gesture.down().at.as_secs_f32(),
            (gesture.end() - gesture.down().at).as_millis(),
            gesture.kind.to_string(),
            gesture.confidence,
            ways.collect::<Vec<_>>().join("; "),
        )?;
    }
    Ok(())
}
