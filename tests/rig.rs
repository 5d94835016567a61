//! The real serial and camera code against the simulated rig.

mod support;

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use reenact::device::chrome::PhoneScreen;
use reenact::device::{Device, DeviceError};
use reenact::picture::Picture;
use reenact::rig::sim::{Contact, MM_PER_DP, Mishap, Simulation};
use reenact::rig::{Config, Protocol, Rig, inspect};
use support::{PINCH, gesture, play, script_text};

const PHONE: PhoneScreen = PhoneScreen {
    width: 400,
    height: 800,
    scale: 1.5,
};
const PROTOCOLS: [Protocol; 2] = [Protocol::Grbl, Protocol::Ebb];
/// An odd seed gives GRBL homing switches, and reports in work coordinates.
const SEED: u64 = 3;
const SAMPLE: &str = include_str!("../testdata/rig/rig.toml");

/// A fresh rig, with the calibration that all tests of its protocol share.
fn rig(protocol: Protocol) -> (Simulation, Config) {
    static CALIBRATED: [OnceLock<Config>; 2] = [OnceLock::new(), OnceLock::new()];
    let start = || Simulation::start(protocol, PHONE, SEED).unwrap();
    let shared =
        CALIBRATED[protocol as usize].get_or_init(|| start().calibrate(&mut |_| {}).unwrap());
    let (simulation, mut config) = (start(), shared.clone());
    config.camera.source = simulation.setup().camera.clone();
    config.robot = simulation.setup().robot.clone();
    (simulation, config)
}

fn reenact(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
    command
        .args(args)
        .current_dir(folder)
        .env_remove("REENACT_DEVICE");
    command
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

fn folder_with(config: &Config, steps: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    config.save(&folder.path().join("rig.toml")).unwrap();
    std::fs::write(folder.path().join("it.yaml"), script_text(steps)).unwrap();
    folder
}

/// The mm between a sample of a contact and a place in dp.
fn miss((_, [x, y]): (f64, [f64; 2]), [across, down]: [f64; 2]) -> f64 {
    MM_PER_DP * (x - across).hypot(y - down)
}

fn last(contact: &Contact) -> (f64, [f64; 2]) {
    contact.path[contact.path.len() - 1]
}

#[test]
fn every_gesture_arrives_where_it_should_and_the_arm_goes_home() {
    for protocol in PROTOCOLS {
        let (simulation, config) = rig(protocol);
        assert!(config.calibration.residual_mm < 0.2, "{config:?}");
        let mut rig = Rig::open(config).unwrap();
        let pinch = gesture(&mut rig, PINCH);
        assert!(
            matches!(rig.perform(&pinch), Err(DeviceError::Unsupported(why)) if why.contains("one finger"))
        );
        for step in [
            "tap: [3%, 98%]",
            "double_tap: [90%, 5%]",
            "long_press: [50%, 50%]",
            "swipe: {from: [50%, 80%], to: [50%, 40%], duration: 250ms}",
            "drag: {from: [20%, 30%], to: [70%, 35%], duration: 300ms}",
        ] {
            play(&mut rig, step);
        }
        drop(rig);
        let log = simulation.log();
        let [tap, first, second, long, fling, drag] = &log.contacts[..] else {
            panic!("{log:?}")
        };
        let landings = [
            (tap, [12.0, 784.0]),
            (first, [360.0, 40.0]),
            (second, [360.0, 40.0]),
            (long, [200.0, 400.0]),
            (fling, [200.0, 640.0]),
            (drag, [80.0, 240.0]),
        ];
        for (contact, place) in landings {
            assert!(
                contact.lifted && miss(contact.path[0], place) < 0.5,
                "{protocol:?}: {contact:?}"
            );
        }
        assert!(last(long).0 - long.path[0].0 > 0.7, "{long:?}");
        assert!(
            drag.path[1].0 - drag.path[0].0 > 0.7 && miss(last(drag), [280.0, 280.0]) < 0.5,
            "{drag:?}"
        );
        assert!(
            miss(last(fling), [200.0, 320.0]) < 5.0,
            "{protocol:?}: {fling:?}"
        );
        assert_eq!(log.abuses, [""; 0]);
        assert!(log.stylus.iter().all(|mm| mm.abs() < 0.1), "{log:?}");
    }
}

#[test]
fn every_mishap_lifts_the_stylus_and_stops_the_arm() {
    let mishaps = [
        (Mishap::Alarm, "the robot"),
        (Mishap::Silence, "no answer"),
        (Mishap::Unplugged, "camera was lost"),
    ];
    let suffer = |protocol, (mishap, cause): (Mishap, &str)| {
        let (simulation, config) = rig(protocol);
        let mut rig = Rig::open(config).unwrap();
        simulation.arrange(mishap);
        let hold = if mishap == Mishap::Unplugged {
            "20s"
        } else {
            "800ms"
        };
        let drag = gesture(
            &mut rig,
            &format!(
                "drag: {{from: [50%, 20%], to: [50%, 80%], duration: 300ms}}\n    hold: {hold}"
            ),
        );
        let error = rig.perform(&drag).unwrap_err().to_string();
        assert!(
            error.contains(cause) && error.contains("was lifted"),
            "{protocol:?}: {error}"
        );
        let stopped = simulation.log();
        assert!(
            stopped.stylus[2].abs() < 0.1,
            "{protocol:?}, {mishap:?}: {stopped:?}"
        );
        assert!(rig.perform(&drag).is_err());
        drop(rig);
        let log = simulation.log();
        assert_eq!(
            (log.contacts.len(), log.stylus, log.abuses.len()),
            (1, stopped.stylus, 0)
        );
    };
    std::thread::scope(|scope| {
        for protocol in PROTOCOLS {
            scope.spawn(move || mishaps.map(|mishap| suffer(protocol, mishap)));
        }
    });
}

#[test]
fn ctrl_c_lifts_the_stylus_and_the_next_run_sees_that_the_arm_is_not_at_home() {
    let (simulation, config) = rig(Protocol::Ebb);
    let folder = folder_with(&config, &["long_press: [20%, 20%]\n    hold: 30s"]);
    let mut replay = reenact(
        folder.path(),
        &["replay", "it.yaml", "--device", "rig:rig.toml"],
    );
    let mut replay = replay
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    while simulation.log().contacts.is_empty() && replay.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    let _ = rustix::process::kill_process(
        rustix::process::Pid::from_child(&replay),
        rustix::process::Signal::INT,
    );
    let output = replay.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{}", said(&output));
    let log = simulation.log();
    assert!(
        log.contacts.len() == 1 && log.contacts[0].lifted && log.stylus[2].abs() < 0.1,
        "{log:?}"
    );

    assert!(Rig::open(config).is_err());
    assert_eq!(simulation.log().contacts.len(), 1);
}

#[test]
fn small_shifts_are_followed_and_a_large_one_is_refused() {
    let (simulation, config) = rig(Protocol::Grbl);
    let mut rig = Rig::open(config.clone()).unwrap();
    let look = |rig: &mut Rig| {
        rig.look(Instant::now() + Duration::from_millis(300))
            .map(drop)
    };
    for push in [Simulation::push_phone, Simulation::push_camera] {
        push(&simulation, [1.2, -1.4]);
        look(&mut rig).unwrap();
        play(&mut rig, "tap: [25%, 75%]");
        let landing = simulation.log().contacts.pop().unwrap().path[0];
        assert!(miss(landing, [100.0, 600.0]) < 0.6, "{landing:?}");
    }
    simulation.push_phone([5.0, -2.0]);
    let tap = gesture(&mut rig, "tap: [25%, 75%]");
    let error = look(&mut rig)
        .and_then(|()| rig.perform(&tap))
        .unwrap_err()
        .to_string();
    assert!(error.contains("rig calibrate"), "{error}");
    assert_eq!(simulation.log().contacts.len(), 2);
    drop(rig);

    let folder = folder_with(&config, &[]);
    let output = reenact(folder.path(), &["rig", "check"]).output().unwrap();
    assert!(
        output.status.code() == Some(1) && said(&output).contains("has moved by"),
        "{}",
        said(&output)
    );
    assert!(reenact::picture::read(&folder.path().join("rig-check.png")).is_ok());
}

#[test]
fn a_look_is_steady_and_never_stale() {
    let (simulation, config) = rig(Protocol::Grbl);
    assert!(inspect(&config).unwrap().shift_mm.unwrap() < 0.2);
    let mut rig = Rig::open(config).unwrap();
    let mut look = || rig.look(Instant::now()).unwrap().picture;
    let page = look();
    assert!(page == look(), "noise passed for a change");
    simulation.stall_camera(Duration::from_millis(1500));
    std::thread::sleep(Duration::from_millis(1000));
    simulation.show(Picture::from_pixel(400, 800, [40, 90, 250].into()));
    let [red, _, blue] = look()[(page.width() / 2, page.height() / 2)].0;
    assert!(red < 90 && blue > 200, "{red}, {blue}");
}

#[test]
fn text_is_typed_on_the_keys_that_the_camera_reads() {
    let (mut simulation, config) = rig(Protocol::Grbl);
    let site = support::site::Site::serve(include_str!("support/keyboard.html"));
    simulation.open_page(&site.url("")).unwrap();
    let mut rig = Rig::open(config).unwrap();
    rig.perform(&reenact::device::Action::Text("Hi 4 u\n".to_owned()))
        .unwrap();
    assert_eq!(
        site.wait_for(|state| state["sent"] == true)["typed"],
        "Hi 4 u"
    );
}

#[test]
fn the_demo_reproduces_its_bug_through_the_rig() {
    let folder = tempfile::tempdir().unwrap();
    let output = reenact(folder.path(), &["demo", "--rig"]).output().unwrap();
    assert!(
        output.status.success() && said(&output).contains("residual"),
        "{}",
        said(&output)
    );
}

fn dry_run(config: &str, steps: &[&str]) -> (Output, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rig.toml"), config).unwrap();
    std::fs::write(folder.path().join("it.yaml"), script_text(steps)).unwrap();
    let args = ["replay", "it.yaml", "--device", "rig:rig.toml", "--dry-run"];
    (reenact(folder.path(), &args).output().unwrap(), folder)
}

#[test]
fn a_dry_run_draws_the_moves_and_names_what_would_be_refused() {
    let (output, folder) = dry_run(SAMPLE, &["tap: [50%, 50%]", PINCH]);
    let told = said(&output);
    assert_eq!(output.status.code(), Some(1), "{told}");
    assert!(
        told.contains("touches at 150.0, 110.0 mm")
            && told.contains("REFUSED: a robot has one finger"),
        "{told}"
    );
    let drawing = reenact::picture::read(&folder.path().join("rig-plan.png")).unwrap();
    assert!(drawing.pixels().any(|pixel| pixel.0 == [215, 40, 40]));
}

#[test]
fn a_file_that_is_unsafe_or_mistyped_is_refused_without_its_password() {
    for (right, wrong, cause) in [
        ("rig = 1", "rig = 2\nnovelty = true", "this is format 2"),
        ("depth_mm = 6.5", "depth_mm = 65", "`depth_mm` is 65"),
        ("depth_mm = 6.5", "depth_mm = nan", "`depth_mm` is NaN"),
        ("depth_mm", "dept_mm", "unknown field `dept_mm`"),
        (
            "[184.0, 180.0]]\npark",
            "[100.0, 180.0]]\npark",
            "`corners_mm` does not fit",
        ),
        ("/stream\"", "/stream", "line 4"),
    ] {
        assert!(SAMPLE.contains(right), "{right}");
        let (output, _) = dry_run(&SAMPLE.replace(right, wrong), &["tap: [50%, 50%]"]);
        let told = said(&output);
        assert!(
            output.status.code() == Some(2) && told.contains(cause) && !told.contains("hunter2"),
            "{told}"
        );
    }
}

#[test]
fn footage_of_a_hand_becomes_the_steps_that_it_made() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let output = reenact(
        root,
        &["convert", "--camera", "--json", "testdata/camera/hand.mp4"],
    )
    .output()
    .unwrap();
    let script = reenact::script::Script::parse(&String::from_utf8_lossy(&output.stdout))
        .unwrap_or_else(|_| panic!("{}", said(&output)));
    let truth = std::fs::read(root.join("testdata/videos/custom.mp4.truth.json")).unwrap();
    let truth: serde_json::Value = serde_json::from_slice(&truth).unwrap();
    let found: Vec<_> = (script.steps.iter())
        .filter_map(|step| match &step.kind {
            reenact::script::StepKind::Touch(reenact::touch::Touch::Tap { at, .. }) => {
                Some(("tap", *at))
            }
            reenact::script::StepKind::Touch(reenact::touch::Touch::LongPress { at, .. }) => {
                Some(("long_press", *at))
            }
            reenact::script::StepKind::Touch(reenact::touch::Touch::Swipe(stroke)) => {
                Some(("swipe", stroke.from))
            }
            reenact::script::StepKind::Expect(_) => None,
            _ => panic!("{step}"),
        })
        .collect();
    // The first tap changes one digit, which is too small a change to be seen in this clip.
    let made = &truth["gestures"].as_array().unwrap()[1..];
    assert_eq!(found.len(), made.len(), "{found:?}");
    for ((kind, at), made) in found.into_iter().zip(made) {
        let dp = |axis: usize, side: &str, dp: f64| {
            made["from"][axis].as_f64().unwrap() / truth[side].as_f64().unwrap() * dp
        };
        let miss = (f64::from(at.x) * 360.0 - dp(0, "width", 360.0))
            .hypot(f64::from(at.y) * 800.0 - dp(1, "height", 800.0));
        assert!(
            made["kind"] == kind && miss < 24.0,
            "{kind} at {at:?} for {made}"
        );
    }
}
