//! `reenact rig`, and the rig's part in other commands.

use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use reenact::camera::hand::Survey;
use reenact::camera::{CameraError, Eye, View, Xy, find_shared};
use reenact::device::chrome::PhoneScreen;
use reenact::interrupt;
use reenact::picture::{self, Picture};
use reenact::rig::sim::Simulation;
use reenact::rig::{self, Config, Guide, Protocol, RobotSettings, Setup};
use reenact::script::Script;

use super::Answer;

const DEFAULT_FILE: &str = "rig.toml";

/// What to say of footage without touches, and of any other.
pub const NO_HAND: &str =
    "no touches found; film the whole screen with some desk round it, and use one finger";
pub const GUESSED: &str =
    "a camera cannot see contact, so every step is inferred; read the script through";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Find the screen and the stylus, and save how to get from one to the other
    Calibrate(Calibrate),
    /// Save a picture of what the camera sees, and tell whether the device has moved
    Check {
        /// The calibration
        #[arg(default_value = DEFAULT_FILE)]
        file: PathBuf,
        /// The picture to write
        #[arg(short, long, value_name = "FILE.png", default_value = "rig-check.png")]
        output: PathBuf,
    },
    /// Rectify the screen in photos from one fixed camera, or in a video
    See {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The folder for the pictures, which are named NAME.screen.png
        #[arg(short, long, value_name = "FOLDER", default_value = ".")]
        output: PathBuf,
    },
    /// Run a simulated rig round a web page, until Enter or Ctrl-C
    Simulate {
        /// A URL or a file's path
        page: String,
        /// The firmware to stand in for
        #[arg(long, value_enum, default_value = "grbl")]
        protocol: Protocol,
        /// The phone, in dp and pixels to a dp
        #[arg(long, value_name = "WxH@SCALE", default_value = "384x820@1.5")]
        screen: PhoneScreen,
        /// Places the phone, the camera and the lamp
        #[arg(long, default_value = "1")]
        seed: u64,
        /// The calibration to write; it must not exist
        #[arg(short, long, value_name = "FILE", default_value = "simulated-rig.toml")]
        output: PathBuf,
    },
}

#[derive(clap::Args)]
struct Calibrate {
    /// A device such as /dev/video0, avfoundation:NUMBER, an rtsp:// URL or a named pipe
    #[arg(long, env = "REENACT_CAMERA", hide_env_values = true)]
    camera: String,
    /// The frames to ask the camera for
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = pair::<u32>)]
    size: [u32; 2],
    /// The robot's firmware
    #[arg(long, value_enum)]
    protocol: Protocol,
    /// Its serial port
    #[arg(long)]
    port: String,
    /// The port's speed
    #[arg(long, default_value = "115200")]
    baud: u32,
    /// How far the robot can go from its home corner, in mm; negative where an axis counts down
    #[arg(long, value_name = "XxY", allow_hyphen_values = true, value_parser = pair::<i16>)]
    travel: [i16; 2],
    /// How far below the raised stylus the glass is [default: ask, lowering it step by step]
    #[arg(long, value_name = "MM")]
    contact: Option<f64>,
    /// The screen's width in dp [default: from its size, at a phone's density]
    #[arg(long, value_name = "DP", value_parser = clap::value_parser!(u32).range(100..=3000))]
    width_dp: Option<u32>,
    /// The screen's corners in the frames, clockwise from its top left [default: find them]
    #[arg(long, value_name = "X,Y X,Y X,Y X,Y", value_parser = corners)]
    corners: Option<[Xy; 4]>,
    /// The calibration to write
    #[arg(short, long, value_name = "FILE", default_value = DEFAULT_FILE)]
    output: PathBuf,
    /// Replace it if it exists
    #[arg(long)]
    force: bool,
}

fn pair<T: std::str::FromStr>(text: &str) -> Result<[T; 2], &'static str> {
    let read = |(a, b): (&str, &str)| Some([a.trim().parse().ok()?, b.trim().parse().ok()?]);
    (text.split_once(['x', 'X', '×']).and_then(read)).ok_or("give two whole numbers, as in 300x218")
}

/// Reads the value of `--corners`.
pub fn corners(text: &str) -> Result<[Xy; 4], &'static str> {
    let numbers = text
        .split([',', ' '])
        .filter(|it| !it.is_empty())
        .map(str::parse);
    let numbers: Vec<f64> = numbers.collect::<Result<_, _>>().unwrap_or_default();
    match numbers.as_chunks() {
        (&[a, b, c, d], []) => Ok([a, b, c, d].map(Xy::from)),
        _ => Err("give four places in pixels, as in \"10,8 250,12 260,400 5,410\""),
    }
}

pub fn run(args: Args) -> anyhow::Result<Answer> {
    match args.command {
        Command::Calibrate(args) => calibrate(args),
        Command::Check { file, output } => check(&file, &output),
        Command::See { files, output } => see(&files, &output),
        Command::Simulate {
            page,
            protocol,
            screen,
            seed,
            output,
        } => {
            ensure!(
                !output.exists(),
                "{} exists; choose another name with -o",
                output.display()
            );
            let (_simulation, config) = simulate(&page, protocol, screen, seed)?;
            config.save(&output)?;
            println!("rig:{}", output.display());
            eprintln!("Give that to --device. Enter or Ctrl-C ends the simulation");
            Person::new().answer();
            std::fs::remove_file(output)?;
            Ok(Answer::Yes)
        }
    }
}

/// Starts and calibrates a simulated rig whose phone then shows `page`.
pub fn simulate(
    page: &str,
    protocol: Protocol,
    screen: PhoneScreen,
    seed: u64,
) -> anyhow::Result<(Simulation, Config)> {
    let mut simulation = Simulation::start(protocol, screen, seed)?;
    let config = simulation.calibrate(&mut |news| eprintln!("{news}"))?;
    eprintln!("{}", findings(&config));
    simulation.open_page(page)?;
    Ok((simulation, config))
}

fn findings(config: &Config) -> String {
    let (size, residual) = (config.calibration.size_mm(), config.calibration.residual_mm);
    format!(
        "The screen is {:.1} x {:.1} mm, the camera lags by {} ms, and the residual is {residual:.2} mm",
        size.x, size.y, config.camera.latency_ms
    )
}

/// Whoever is at the terminal.
struct Person(Receiver<String>);

impl Person {
    fn new() -> Self {
        let (lines, typed) = mpsc::channel();
        // A read cannot be interrupted, so it has a thread of its own.
        std::thread::spawn(move || {
            stdin()
                .lines()
                .map_while(Result::ok)
                .try_for_each(|it| lines.send(it))
        });
        Self(typed)
    }

    /// `None` at the end of the input, or on Ctrl-C.
    fn answer(&self) -> Option<String> {
        while !interrupt::requested() {
            match self.0.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) => {}
                line => return line.ok(),
            }
        }
        None
    }
}

impl Guide for Person {
    fn say(&mut self, news: &str) {
        eprintln!("{news}");
    }

    fn lower(&mut self, depth: f64) -> Option<f64> {
        loop {
            eprint!(
                "Depth {depth:.1} mm. Enter: 0.1 mm down; d: 1 mm down; u: 0.5 mm up; y: it just touches; q: quit > "
            );
            match self.answer()?.trim().to_lowercase().as_str() {
                "" => return Some(0.1),
                "d" => return Some(1.0),
                "u" => return Some(-0.5),
                "y" => return Some(0.0),
                "q" => return None,
                _ => {}
            }
        }
    }
}

fn calibrate(args: Calibrate) -> anyhow::Result<Answer> {
    let output = &args.output;
    ensure!(
        args.force || !output.exists(),
        "{} exists; add --force to replace it",
        output.display()
    );
    tempfile::tempfile_in(Path::new(".").join(output.parent().unwrap_or(Path::new(""))))
        .with_context(|| format!("cannot write {}", output.display()))?;
    let mut person = Person::new();
    if stdin().is_terminal() {
        eprintln!(
            "1. Fasten the device under the camera, with all four corners of its screen in view.\n\
             2. Show a bright, still page with a little text, on which a tap does no harm.\n\
             3. Put the arm in its home corner, with the raised stylus 3 to 9 mm above the glass.\n\
             The arm will then cross its whole travel. Enter starts; Ctrl-C stops at any time."
        );
        person.answer().context("interrupted")?;
    }
    let setup = Setup {
        camera: args.camera,
        size: args.size,
        robot: RobotSettings {
            protocol: args.protocol,
            port: args.port,
            baud: args.baud,
        },
        travel: args.travel.map(f64::from).into(),
        contact: args.contact,
        width_dp: args.width_dp,
        corners: args.corners,
    };
    let config = rig::calibrate(&setup, &mut person)?;
    config.save(output)?;
    println!("{}", findings(&config));
    eprintln!(
        "Replay with: reenact replay SCRIPT --device rig:{}",
        output.display()
    );
    Ok(Answer::Yes)
}

fn save(picture: &Picture, path: &Path) -> anyhow::Result<()> {
    let is_png = path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("png"));
    ensure!(
        is_png,
        "{}: give the picture a name that ends in .png",
        path.display()
    );
    picture
        .save(path)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Saves what the camera of `config` sees.
pub fn photograph(config: &Config, output: &Path) -> anyhow::Result<rig::Inspection> {
    let seen = rig::inspect(config)?;
    save(&seen.picture, output).map(|()| seen)
}

fn check(file: &Path, output: &Path) -> anyhow::Result<Answer> {
    let seen = photograph(&Config::load(file)?, output)?;
    match seen.shift_mm {
        Some(shift) if seen.is_usable() => {
            println!("The screen is within {shift:.1} mm of its calibrated place")
        }
        Some(shift) => {
            println!("The screen has moved by {shift:.1} mm; put it back, or calibrate again")
        }
        None => println!("The screen cannot be seen; show something bright on it"),
    }
    eprintln!(
        "{} shows its calibrated outline in blue, and what was found in green",
        output.display()
    );
    Ok(if seen.is_usable() {
        Answer::Yes
    } else {
        Answer::No
    })
}

fn see(files: &[PathBuf], folder: &Path) -> anyhow::Result<Answer> {
    let read = |file: &PathBuf| picture::read(file).with_context(|| file.display().to_string());
    let (frames, view): (Vec<Picture>, Option<View>) =
        match (files, files.iter().map(read).collect()) {
            (_, Ok::<Vec<_>, _>(frames)) => {
                let one_size = frames
                    .iter()
                    .all(|it| it.dimensions() == frames[0].dimensions());
                ensure!(
                    one_size,
                    "these photos differ in size; give those of one camera at a time"
                );
                let view = find_shared(&frames).map(|(_, view)| view);
                (frames, view)
            }
            ([video], Err(_)) => match Survey::of(video, None, &|_, _| {}) {
                Ok(survey) => (vec![survey.best().0.clone()], Some(survey.best().1)),
                Err(CameraError::NoScreen) => (Vec::new(), None),
                Err(error) => bail!("{}: {error}", video.display()),
            },
            (_, Err(error)) => return Err(error),
        };
    let Some(view) = view else {
        eprintln!(
            "no whole screen is in the picture; add a photo in which it is bright up to its edges"
        );
        return Ok(Answer::No);
    };
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    for (file, frame) in files.iter().zip(&frames) {
        let name = Path::new(file.file_name().unwrap_or_default()).with_extension("screen.png");
        save(&Eye::new(view, None).picture(frame), &folder.join(&name))?;
        println!("{}", folder.join(name).display());
    }
    Ok(Answer::Yes)
}

/// `reenact replay --dry-run`.
pub fn dry_run(script: &Script, targets: &[String], drawing: &Path) -> anyhow::Result<Answer> {
    let file = match targets {
        [only] => only.strip_prefix("rig:"),
        _ => None,
    };
    let file = file.context("--dry-run draws a robot's moves; give one --device rig:FILE")?;
    let sketch = rig::sketch(&Config::load(Path::new(file))?, script)?;
    save(&sketch.picture, drawing)?;
    for (index, (step, outcome)) in script.steps.iter().zip(&sketch.steps).enumerate() {
        match outcome {
            Ok(what) => println!("{:>3}  {step}: {what}", index + 1),
            Err(why) => println!("{:>3}  {step}: REFUSED: {why}", index + 1),
        }
    }
    eprintln!("Nothing was moved. The drawing is {}", drawing.display());
    Ok(if sketch.steps.iter().all(Result::is_ok) {
        Answer::Yes
    } else {
        Answer::No
    })
}
