//! `reenact record`, through the real adb server. The stand-in's `screenrecord` writes a generated
//! video, while a finger on its touchscreen does what that video shows.

mod phone;

use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use phone::{AdbServer, StandIn, State, press_enter, run, wait_until_recording};
use reenact::record::{Options, Recorder};
use reenact::script::{Script, StepKind, Touch};
use reenact::video::Video;
use rustix::process::{Pid, Signal, kill_process};

const SHOW_TAPS: &str = "system show_touches";

/// A tap at 0.61 s, a long press and a fling, in 91 frames at 30 a second.
const DOTS: &[u8] = include_bytes!("../testdata/videos/flat_on_white.mp4");

fn stand_in(release: u32, footage: &[&[u8]]) -> StandIn {
    let mut state = State::android(release);
    (state.panel, state.density) = ([1080, 2400], 480);
    state.footage = footage.iter().map(|video| video.to_vec()).collect();
    StandIn::attach(state, Arc::new(AdbServer::start()))
}

fn record(stand_in: &StandIn, args: &[&str]) -> Child {
    let mut command = stand_in.reenact(&[&["record"], args].concat());
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Presses the glass at `point` between two times, in seconds after `start`.
fn press(stand_in: &StandIn, start: Instant, point: [f32; 2], times: [f32; 2]) {
    for (seconds, finger) in times.into_iter().zip([Some(point), None]) {
        std::thread::sleep(Duration::from_secs_f32(seconds).saturating_sub(start.elapsed()));
        stand_in.finger(finger);
    }
}

fn script(stand_in: &StandIn, name: &str) -> Script {
    Script::load(&stand_in.server.folder.path().join(name)).unwrap()
}

/// Each step in a few words, with the places of presses to a tenth of a percent.
fn steps(script: &Script) -> Vec<String> {
    let step = |kind: &StepKind| match kind {
        StepKind::Touch(Touch::Tap { at, .. } | Touch::LongPress { at, .. }) => {
            format!("press {:.1} {:.1}", at.x * 100.0, at.y * 100.0)
        }
        StepKind::Touch(Touch::Swipe(_)) => "swipe".into(),
        other => format!("{other:?}"),
    };
    let acts = script
        .steps
        .iter()
        .filter(|s| !matches!(s.kind, StepKind::Expect(_)));
    acts.map(|s| step(&s.kind)).collect()
}

fn files_made(stand_in: &StandIn) -> Vec<String> {
    let entries = stand_in.server.folder.path().read_dir().unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn the_kernels_touches_replace_the_pictures_up_to_the_very_last() {
    let stand_in = stand_in(16, &[DOTS]);
    let mut recorder = record(&stand_in, &["bug", "--app", "com.example.shop"]);
    let messages = wait_until_recording(&mut recorder);
    // Our clock runs 0.3 s ahead of the video's; the dots must put that right.
    let start = Instant::now();
    press(&stand_in, start, [324.2, 720.3], [0.91, 0.99]);
    press(&stand_in, start, [756.2, 1080.3], [1.5, 2.3]);
    // This one is in no picture, and ends as the recording does.
    press(&stand_in, start, [108.2, 2160.3], [2.9, 2.95]);
    let messages = press_enter(&mut recorder, messages);
    assert!(messages.contains("3 exact touches"), "{messages}");

    let script = script(&stand_in, "bug.replay.yaml");
    assert_eq!(
        steps(&script),
        ["press 30.0 30.0", "press 70.0 45.0", "press 10.0 90.0"]
    );
    assert!(matches!(
        script.steps[1].kind,
        StepKind::Touch(Touch::LongPress { .. })
    ));
    let on_its_dot = |(step, dot): (usize, f32)| {
        (script.steps[step].time.unwrap().as_secs_f32() - dot).abs() < 0.04
    };
    assert!(
        [(0, 0.61), (1, 1.2)].into_iter().any(on_its_dot),
        "{:?}",
        script.steps
    );
    assert_eq!(script.app.as_deref(), Some("com.example.shop"));
    assert_eq!(script.screen.unwrap().size_dp(false), [360.0, 800.0]);
    assert_eq!(
        files_made(&stand_in),
        ["bug.frames", "bug.mp4", "bug.replay.yaml"]
    );

    let state = stand_in.state();
    let [(arguments, true)] = &state.recordings[..] else {
        panic!("{:?}", state.recordings);
    };
    assert!(arguments.contains("--time-limit 0"), "{arguments}");
    assert_eq!(
        (
            state.setting(SHOW_TAPS),
            state.files.len(),
            state.started.len()
        ),
        (None, 0, 1)
    );
}

#[test]
fn a_touch_on_a_turned_screen_keeps_its_place() {
    let stand_in = stand_in(
        12,
        &[include_bytes!("../testdata/videos/rotation_shrinks.mp4")],
    );
    let mut recorder = record(&stand_in, &[]);
    let (messages, start) = (wait_until_recording(&mut recorder), Instant::now());
    press(&stand_in, start, [918.2, 600.3], [0.61, 0.69]);
    std::thread::sleep(Duration::from_millis(1000));
    stand_in.state().lock_rotation("1");
    press(&stand_in, start, [2040.3, 270.1], [3.0, 3.1]);
    press_enter(&mut recorder, messages);
    let expected = ["press 85.0 25.0", "Rotate(Landscape)", "press 85.0 25.0"];
    assert_eq!(steps(&script(&stand_in, "recording.replay.yaml")), expected);
}

#[test]
fn without_a_readable_touchscreen_ctrl_c_still_gives_the_pictures_touches() {
    let stand_in = stand_in(9, &[DOTS]);
    stand_in.state().hides_touchscreen = true;
    stand_in
        .state()
        .settings
        .insert(SHOW_TAPS.into(), "0".into());
    let mut recorder = record(&stand_in, &[]);
    let messages = wait_until_recording(&mut recorder);
    kill_process(Pid::from_child(&recorder), Signal::INT).unwrap();
    let messages: String = messages.collect();
    assert!(
        recorder.wait().unwrap().success() && messages.contains("come from the picture"),
        "{messages}"
    );
    let steps = steps(&script(&stand_in, "recording.replay.yaml"));
    assert_eq!(
        steps.iter().map(|step| &step[..5]).collect::<Vec<_>>(),
        ["press", "press", "swipe"]
    );
    assert_eq!(stand_in.state().setting(SHOW_TAPS), Some("0"));
}

#[test]
fn parts_are_joined_into_one_video_with_or_without_a_second_encoder() {
    for one_encoder in [false, true] {
        let stand_in = stand_in(11, &[DOTS, DOTS]);
        stand_in.state().one_encoder = one_encoder;
        let video = stand_in.server.folder.path().join("long.mp4");
        let options = Options {
            adb: stand_in.options(),
            part_length: Duration::from_millis(400),
            ..Options::default()
        };
        let mut recorder = Recorder::start(&video, &options).unwrap();
        // The stand-in has no footage for a third part, which ends the recording.
        let ended = recorder.watch(|_| false).unwrap().unwrap();
        assert!(
            ended.contains("did not start again (ERROR: unable to configure"),
            "{ended}"
        );
        recorder.finish().unwrap();
        assert!(stand_in.state().recordings[1].0.contains("--size 540x1200"));
        assert!(stand_in.state().files.is_empty());

        let mut video = Video::open(&video).unwrap();
        let times: Vec<f32> =
            std::iter::from_fn(|| Some(video.next_frame().unwrap()?.at.as_secs_f32())).collect();
        // The first part gives way where the second begins, and the second is whole.
        let (first, second) = times.split_at(times.len() - 91);
        assert_eq!(
            first.len(),
            ((second[0] * 30.0).ceil() as usize).min(91),
            "{times:?}"
        );
        assert!(
            second[0] >= 0.4 && (second[90] - second[0] - 3.0).abs() < 0.001,
            "{times:?}"
        );
    }
}

#[test]
fn show_taps_goes_back_when_reenact_is_killed_or_the_cable_is_pulled() {
    let stand_in = stand_in(12, &[DOTS, DOTS]);
    let restored = || {
        stand_in.wait_until("Show taps is unset", |state| {
            state.setting(SHOW_TAPS).is_none()
        })
    };
    let mut recorder = record(&stand_in, &[]);
    drop(wait_until_recording(&mut recorder));
    assert_eq!(stand_in.state().setting(SHOW_TAPS), Some("1"));
    recorder.kill().unwrap();
    recorder.wait().unwrap();
    restored();

    let mut recorder = record(&stand_in, &[]);
    let messages = wait_until_recording(&mut recorder);
    stand_in.pull_cable();
    let messages: String = messages.collect();
    assert_eq!(recorder.wait().unwrap().code(), Some(2));
    restored();
    let file = messages
        .split("adb pull ")
        .nth(1)
        .expect(&messages)
        .trim_end_matches(" .");
    stand_in.wait_until("the video is whole on the device", |state| {
        state.files.contains_key(file)
    });
    assert!(!files_made(&stand_in).contains(&"recording.mp4".into()));
}

#[test]
fn nothing_is_recorded_when_it_could_not_be_kept() {
    let stand_in = stand_in(12, &[]);
    let error = |args: &[&str]| {
        let (code, _, errors) = run(&mut stand_in.reenact(&[&["record"], args].concat()));
        assert_eq!((code, errors.lines().count()), (2, 1), "{errors}");
        errors
    };
    for name in ["a.mp4", "b.replay.yaml"] {
        std::fs::write(stand_in.server.folder.path().join(name), "mine").unwrap();
        assert!(error(&[&name[..1]]).contains(&format!("{name} exists; add --force")));
    }
    assert!(error(&["missing/c.mp4"]).contains("cannot write missing/c.mp4"));
    assert!(error(&["a", "--force"]).contains("screenrecord does not start"));
    assert_eq!(
        std::fs::read(stand_in.server.folder.path().join("a.mp4")).unwrap(),
        b"mine"
    );
    assert_eq!(files_made(&stand_in), ["a.mp4", "b.replay.yaml"]);
    assert_eq!(stand_in.state().setting(SHOW_TAPS), None);
}
