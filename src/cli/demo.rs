//! `reenact demo`: a bundled recording → a script → a replay on a Chromium phone of another size.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use reenact::device::Device;
use reenact::device::chrome::{self, Browser, PhoneScreen};
use reenact::replay::{Options, Preparation, Replay, SystemClock, Wanted};
use reenact::report;
use reenact::rig::{Protocol, Rig};
use reenact::script::{Expectation, Step, StepKind, Template};

use super::Answer;
use super::replay::{Progress, answer, summarise};
use super::video::{VideoArgs, with_bar};

const RECORDING: &[u8] = include_bytes!("../../testdata/videos/demo.mp4");
const APP: &[u8] = include_bytes!("../../testdata/app/index.html");

/// What the recording's reporter complains of.
const SYMPTOM: &str = "Total: NaN";

#[derive(clap::Args)]
pub struct Args {
    /// The phone to replay on, in dp and pixels to a dp; the recorded one is 360x800@1.5
    #[arg(long, value_name = "WxH@SCALE", default_value = "412x915@2")]
    screen: PhoneScreen,
    /// Replay through a simulated camera and robot
    #[arg(long)]
    rig: bool,
    /// Keep the recording, the app and the script in this folder
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: VideoArgs,
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    chrome::find_browser()?;
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let folder = args.output.as_deref().unwrap_or(scratch.path());
    let [video, app, script_file] =
        ["demo.mp4", "demo.html", "demo.replay.yaml"].map(|name| folder.join(name));
    put(&video, RECORDING)?;
    put(&app, APP)?;

    eprintln!("Converting a recording of a shop app whose checkout shows \"{SYMPTOM}\"");
    let analysis = args.reading.analyze(&video)?;
    let mut conversion = super::video::understand(&analysis, None)?;
    ensure!(
        conversion.has_touches(),
        "found no touches in the bundled recording; run `reenact doctor`"
    );
    with_bar("Key frames of", &video, |progress| {
        conversion.save(&script_file, false, progress)
    })?;
    // A recording shows all that the last step changed; only its reporter can say what is wrong.
    let mut script = conversion.script;
    script
        .steps
        .retain(|step| !matches!(step.kind, StepKind::Expect(_)));
    let symptom = Expectation::Text(Template::literal(SYMPTOM));
    script.steps.push(Step::new(StepKind::Expect(symptom)));
    if args.output.is_some() {
        fs::write(&script_file, script.to_yaml())
            .with_context(|| format!("cannot write {}", script_file.display()))?;
    }

    eprintln!(
        "Replaying its {} steps on Chromium as a {} phone\n",
        script.steps.len(),
        args.screen
    );
    let phone = chrome::Options {
        screen: Some(args.screen),
        ..Default::default()
    };
    let page = app.to_string_lossy();
    let (_simulation, config);
    let mut device: Box<dyn Device> = if args.rig {
        (_simulation, config) = super::rig::simulate(&page, Protocol::Grbl, args.screen, 1)?;
        if args.output.is_some() {
            super::rig::photograph(&config, &folder.join("camera.png"))?;
        }
        Box::new(Rig::open(config)?)
    } else {
        Box::new(Browser::open(&page, &phone)?)
    };
    let options = Options {
        folder: folder.to_owned(),
        ..Options::default()
    };
    let (nothing, mut progress) = (Preparation::default(), Progress::new(&script));
    let result = Replay::new(&script, options)?.repeat(
        1,
        &nothing,
        device.as_mut(),
        &SystemClock,
        &mut progress,
    );
    drop(progress);
    let summary = summarise(&script_file, &script, Wanted::Reproduced, vec![result]);
    report::write_text(&summary, &mut std::io::stdout())?;

    match args.output {
        Some(_) => eprintln!(
            "\nEdit the script, then run: reenact replay {} --device chrome:{}",
            script_file.display(),
            app.display()
        ),
        None => eprintln!(
            "\nAdd `-o FOLDER` to keep the script, or try your own: reenact convert VIDEO"
        ),
    }
    answer(&summary)
}

/// Writes a new file, and never over one that exists.
fn put(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| File::create_new(path)?.write_all(bytes))
        .with_context(|| {
            format!(
                "cannot create {}; choose a new, writable folder",
                path.display()
            )
        })
}
