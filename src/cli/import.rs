//! `reenact import`: another tool's record of touches → a script.

use std::fs::File;
use std::path::PathBuf;

use anyhow::Context;
use reenact::interop::{Glass, Size, import};
use reenact::script::{MAX_SCRIPT_BYTES, Orientation};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::Answer;
use super::export::Destination;

#[derive(clap::Args)]
pub struct Args {
    /// A `getevent -t` or `-lt` log, a RERAN trace, or V2S's detected_actions.json
    file: PathBuf,
    /// The screen as `adb shell wm size` prints it; for V2S, the video's size
    #[arg(long, value_name = "WxH")]
    screen: Option<Size>,
    /// How many values the touchscreen's axes take, if they do not count pixels
    #[arg(long, value_name = "WxH")]
    axes: Option<Size>,
    /// The screen's density [default: 400 dp across]
    #[arg(long, value_name = "DPI", value_parser = clap::value_parser!(u16).range(1..))]
    density: Option<u16>,
    /// How the device was held: portrait, landscape, reverse_portrait or reverse_landscape
    #[arg(long, value_name = "WAY", value_parser = orientation)]
    orientation: Option<Orientation>,
    #[command(flatten)]
    destination: Destination,
}

fn orientation(word: &str) -> Result<Orientation, Error> {
    Orientation::deserialize(StrDeserializer::new(word))
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    let name = args.file.display();
    args.destination.check(&args.file)?;
    let glass = Glass {
        screen: args.screen,
        axes: args.axes,
        density: args.density.map(f32::from),
        orientation: args.orientation,
    };
    let file = File::open(&args.file).with_context(|| format!("cannot open {name}"))?;
    let imported = import(file, glass).with_context(|| name.to_string())?;
    let yaml = imported.script.to_yaml();
    for note in &imported.notes {
        eprintln!("{name}: {note}");
    }
    if yaml.len() > MAX_SCRIPT_BYTES {
        let megabytes = MAX_SCRIPT_BYTES >> 20;
        eprintln!("{name}: replay reads at most {megabytes} MB; split the script first");
    }
    args.destination.write(&yaml)?;
    Ok(Answer::Yes)
}
