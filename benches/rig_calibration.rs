//! Calibrates simulated rigs in random poses, and measures where their taps land and how long it
//! takes to see and locate. See docs/rig.md.
//!
//!     cargo bench --bench rig_calibration -- [FIRST_SEED [POSES [AT_A_TIME]]]

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use reenact::camera::{Camera, Eye, View};
use reenact::device::chrome::{self, Browser, PhoneScreen};
use reenact::device::{Action, Device};
use reenact::geometry::ScreenPoint;
use reenact::locate::locate;
use reenact::rig::sim::{MM_PER_DP, Simulation};
use reenact::rig::{Config, Protocol, Rig};
use reenact::touch::{Mapping, Touch};
use reenact::vision::Scene;

const PHONE: PhoneScreen = PhoneScreen {
    width: 384,
    height: 820,
    scale: 1.5,
};
const TAPS: usize = 20;
const APP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/app/index.html");

/// The mm by which each of some taps, all over the screen, misses.
fn misses(simulation: &Simulation, config: Config, seed: u64) -> anyhow::Result<Vec<f64>> {
    simulation.set_haste(8.0);
    let (mut rig, mut chance) = (Rig::open(config)?, fastrand::Rng::with_seed(seed));
    let mapping = Mapping {
        recorded: None,
        target: rig.screen()?,
        long_press: rig.describe().long_press,
    };
    let mut any = || 0.02 + 0.96 * chance.f32();
    let places: Vec<_> = (0..TAPS)
        .map(|_| ScreenPoint { x: any(), y: any() })
        .collect();
    for &at in &places {
        rig.perform(&Action::Touch(
            mapping.compile(&Touch::Tap { at, hold: None }),
        ))?;
    }
    let log = simulation.log();
    anyhow::ensure!(
        log.contacts.len() == TAPS && log.abuses.is_empty(),
        "{} taps, {:?}",
        log.contacts.len(),
        log.abuses
    );
    let miss = |(wanted, [x, y]): (&ScreenPoint, [f64; 2])| {
        let [across, down] = [
            wanted.x * PHONE.width as f32,
            wanted.y * PHONE.height as f32,
        ]
        .map(f64::from);
        MM_PER_DP * (x - across).hypot(y - down)
    };
    Ok(places
        .iter()
        .zip(log.contacts.iter().map(|it| it.path[0].1))
        .map(miss)
        .collect())
}

/// For each mark of the demo app on another phone, the ms from a camera's frame to its place.
fn seeing_times() -> anyhow::Result<Vec<f64>> {
    let recorded = Browser::open(APP, &chrome::Options::default())?
        .look(Instant::now())?
        .picture;
    let mut simulation = Simulation::start(Protocol::Grbl, PHONE, 1)?;
    let Config {
        camera,
        calibration,
        ..
    } = simulation.calibrate(&mut |_| {})?;
    let camera_now = || {
        Camera::open(&camera.source, camera.size, Default::default())?.shot_after(Instant::now())
    };
    let other = camera_now()?.picture();
    simulation.open_page(APP)?;
    std::thread::sleep(std::time::Duration::from_secs(1));
    let shot = camera_now()?;
    drop(simulation);
    let view =
        View::new(camera.size, calibration.corners_px, calibration.bend).expect("it is calibrated");
    let mut eye = Eye::new(
        view,
        Some(calibration.size_mm().x / calibration.size_mm().y),
    );
    let (marks, mut times): (Vec<_>, _) = (
        Scene::new(&recorded, Some(2.0)).marks().collect(),
        Vec::new(),
    );
    for mark in marks {
        eye.see(&other);
        let start = Instant::now();
        let frame = shot.picture();
        eye.follow(&frame)?;
        let picture = eye.see(&frame);
        let target = Scene::new(&picture, Some(picture.width() as f32 / PHONE.width as f32));
        let (from, to) = (mark.area.top_left, mark.area.bottom_right);
        let at = ScreenPoint {
            x: (from.x + to.x) / 2.0,
            y: (from.y + to.y) / 2.0,
        };
        locate(&Scene::new(&recorded, Some(2.0)), at, &target)?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(times)
}

fn spread(mut values: Vec<f64>, unit: &str) -> String {
    values.sort_by(f64::total_cmp);
    let [median, high, most] =
        [0.5, 0.95, 1.0].map(|share| values[((values.len() - 1) as f64 * share).ceil() as usize]);
    format!(
        "median {median:.2}, p95 {high:.2}, most {most:.2} {unit} of {}",
        values.len()
    )
}

fn main() -> anyhow::Result<()> {
    let numbers: Vec<u64> = std::env::args()
        .filter_map(|word| word.parse().ok())
        .collect();
    let [first, poses, at_a_time] =
        [(0, 100), (1, 50), (2, 3)].map(|(i, usual)| numbers.get(i).copied().unwrap_or(usual));
    let pose = |seed: u64| {
        let protocol = if seed % 3 == 2 {
            Protocol::Ebb
        } else {
            Protocol::Grbl
        };
        let simulation = Simulation::start(protocol, PHONE, seed)?;
        let config = simulation.calibrate(&mut |_| {})?;
        let residual = config.calibration.residual_mm;
        let misses = misses(&simulation, config, seed)?;
        eprintln!(
            "pose {seed}, {protocol:?}: residual {residual:.2}; {}",
            spread(misses.clone(), "mm")
        );
        anyhow::Ok(misses)
    };
    let next = AtomicU64::new(first);
    let results: Vec<_> = std::thread::scope(|scope| {
        let work = || {
            let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let tried = |seed| {
                pose(seed)
                    .inspect_err(|error| eprintln!("pose {seed}: {error}"))
                    .ok()
            };
            seeds
                .take_while(|seed| *seed < first + poses)
                .map(tried)
                .collect::<Vec<_>>()
        };
        let threads: Vec<_> = (0..at_a_time).map(|_| scope.spawn(work)).collect();
        threads
            .into_iter()
            .flat_map(|it| it.join().expect("a pose does not panic"))
            .flatten()
            .collect()
    });
    if !results.is_empty() {
        println!(
            "{} of {poses} poses calibrated; taps miss by: {}",
            results.len(),
            spread(results.concat(), "mm")
        );
    }
    // With no threads, or after them, so that nothing runs beside it.
    println!("Seeing and locating: {}", spread(seeing_times()?, "ms"));
    Ok(())
}
