//! The command line with Android devices, through the real adb server.

mod phone;
mod support;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;

use phone::{AdbServer, StandIn, State, run};
use reenact::script::{Script, StepKind, Touch};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use support::site::Site;

const TAP: &str = "tap: [50%, 50%]";

/// `reenact replay` on a script of `steps`.
fn replay(server: &AdbServer, steps: &[&str], args: &[&str]) -> Command {
    let script = server.folder.path().join("steps.replay.yaml");
    std::fs::write(script, support::script_text(steps)).unwrap();
    server.reenact(&[&["replay", "steps.replay.yaml"], args].concat())
}

/// The one line of a command that could not run.
#[track_caller]
fn error_line(command: &mut Command) -> String {
    let (code, output, errors) = run(command);
    assert_eq!(
        (code, &*output, errors.lines().count()),
        (2, "", 1),
        "{errors}"
    );
    errors.trim().into()
}

fn small(release: u32) -> State {
    let mut state = State::android(release);
    (state.panel, state.density) = ([360, 800], 160);
    state
}

#[test]
fn a_recording_becomes_a_script_that_does_the_same_on_another_phone() {
    let mut state = State::android(12);
    (state.panel, state.density) = ([600, 1300], 240);
    let (stand_in, site) = (
        StandIn::attach(state, Arc::new(AdbServer::start())),
        Site::serve(support::APP),
    );
    let video = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/videos/demo.mp4");
    let (code, _, errors) = run(&mut stand_in.reenact(&["convert", video]));
    assert_eq!(code, 0, "{errors}");

    stand_in.show(&site.url("report"));
    let (code, output, errors) = run(&mut stand_in.reenact(&["replay", "demo.replay.yaml"]));
    assert_eq!(code, 0, "{output}{errors}");
    assert!(output.contains("uinput"), "{output}");
    let mut state = site.wait_for(|state| state["page"] == "checkout");
    let scrolled = state["scrollTop"].take().as_f64().unwrap();
    state["firstRow"].take();
    let expected = json!({
        "page": "checkout", "count": 2, "giftWrap": true, "liked": false, "selected": null,
        "pinned": "Basil", "scrollTop": null, "firstRow": null, "total": "NaN",
    });
    assert_eq!(state, expected);
    // The finger covers 217 dp here; the rest is the fling.
    assert!(scrolled > 300.0, "{scrolled}");
}

#[test]
fn no_device_several_and_an_unauthorised_one_each_get_a_line() {
    let server = Arc::new(AdbServer::start());
    let error = |args: &[&str]| error_line(&mut replay(&server, &[TAP], args));
    assert_eq!(
        error(&[]),
        "reenact: no Android device is attached; plug one in with USB debugging turned on, or start an emulator"
    );

    let mut state = small(12);
    state.authorised = false;
    let locked_out = StandIn::attach(state, server.clone());
    let advice = "is not authorised; unlock it and accept the \"Allow USB debugging?\" prompt";
    assert_eq!(
        error(&[]),
        format!("reenact: {} {advice}", locked_out.serial)
    );

    let [first, second] = [12, 16].map(|release| StandIn::attach(small(release), server.clone()));
    let several = error(&[]);
    assert!(
        several.contains(&first.serial) && several.contains(&second.serial),
        "{several}"
    );
    assert!(
        several.ends_with("choose one with --device SERIAL"),
        "{several}"
    );
    assert!(error(&["--device", "nope"]).contains("no device has the serial `nope`; choose from"));

    let (code, listing, _) = run(&mut server.reenact(&["devices"]));
    let detail = |phone: &StandIn| {
        listing
            .lines()
            .find_map(|line| line.strip_prefix(&phone.serial))
            .map(str::trim)
    };
    assert_eq!(
        (code, detail(&locked_out), detail(&first)),
        (0, Some(advice), Some("Stand in"))
    );

    let mut chosen = replay(&server, &[TAP], &[]);
    chosen
        .env("ANDROID_SERIAL", &second.serial)
        .env("ANDROID_ADB_SERVER_PORT", "1");
    assert_eq!(
        run(chosen.env("ADB_SERVER_SOCKET", format!("tcp:{}", server.port))).0,
        0
    );
    assert_eq!(
        [&first, &second].map(|phone| phone.state().touches.len()),
        [0, 2]
    );
}

#[test]
fn the_server_is_started_when_it_is_not_running() {
    let server = AdbServer::not_started();
    let without_adb = error_line(server.reenact(&["devices"]).env("PATH", ""));
    assert!(
        without_adb.contains("install Android's platform tools"),
        "{without_adb}"
    );
    let (code, listing, errors) = run(&mut server.reenact(&["devices", "--json"]));
    assert_eq!(
        (code, listing.trim(), server.listens()),
        (0, "[]", true),
        "{errors}"
    );
}

#[test]
fn what_the_route_cannot_play_is_refused_before_the_first_step() {
    let stand_in = StandIn::attach(small(12), Arc::new(AdbServer::start()));
    let error = |step| {
        error_line(&mut replay(
            &stand_in.server,
            &[TAP, step],
            &["--inject", "input"],
        ))
    };
    assert!(
        error(support::PINCH)
            .contains("the input route cannot play a gesture with several fingers")
    );
    assert!(error("type: \"ok 😀\"").contains("'😀' (U+1F600)"));
    assert_eq!(stand_in.state().touches, []);
}

const SHOP: [&str; 2] = ["--app", "com.example.shop"];

#[test]
fn every_repeat_begins_from_the_prepared_state() {
    let stand_in = StandIn::attach(small(12), Arc::new(AdbServer::start()));
    let put = |name: &str, text: &str| {
        std::fs::write(stand_in.server.folder.path().join(name), text).unwrap()
    };
    put("shop.apk", "PK");
    put("a $(b).png", "picture");
    put("login.yaml", &support::script_text(&["type: ${PIN}"]));
    let steps = [
        "app: close",
        "app: start",
        "app: {shortcut: Open cart}",
        "open: \"shop://cart?a=1&b=$(id)\"",
        "{key: back, optional: true, label: hide the keyboard}",
        "key: search",
    ];
    let flags = [
        "--install",
        "shop.apk",
        "--push",
        "a $(b).png",
        "--reset",
        "--setup",
        "login.yaml",
        "--repeat",
        "2",
        "--timeout",
        "0.1",
        "--bundle",
        "run.tar.gz",
    ];
    let mut command = replay(&stand_in.server, &steps, &[&SHOP[..], &flags].concat());
    let (code, output, errors) = run(command.env("REENACT_VAR_PIN", "4711"));
    assert_eq!(code, 0, "{output}{errors}");
    let once = [
        "install",
        "scan file:///sdcard/Download/a%20$(b).png",
        "clear",
        "launch",
        "launch",
        "force-stop",
        "resume",
        "start com.example.shop/.Cart",
        "open shop://cart?a=1&b=$(id)",
    ];
    let state = stand_in.state();
    assert_eq!(state.app_events, once.repeat(2));
    assert_eq!((&*state.text, &state.keys[..]), ("4711\n4711\n", &[][..]));
    assert_eq!(
        state.files.keys().collect::<Vec<_>>(),
        ["/sdcard/Download/a $(b).png"]
    );
}

#[test]
fn another_app_in_front_gets_no_touch() {
    let mut state = small(12);
    state.front = "com.example.bank".into();
    let stand_in = StandIn::attach(state, Arc::new(AdbServer::start()));
    let (code, output, _) = run(&mut replay(&stand_in.server, &[TAP], &SHOP));
    assert!(
        code == 1 && output.contains("--allow-app com.example.bank"),
        "{output}"
    );
    assert_eq!(stand_in.state().touches, []);
}

#[test]
fn ctrl_c_or_a_pulled_cable_restores_the_phone_and_still_reports() {
    for pulled in [false, true] {
        let stand_in = StandIn::attach(small(12), Arc::new(AdbServer::start()));
        let steps = [
            "rotate: landscape",
            "{long_press: [50%, 50%], hold: 1s}",
            "wait: 1s",
            TAP,
        ];
        let mut command = replay(
            &stand_in.server,
            &steps,
            &["--json", "--report", "run.html"],
        );
        let child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        stand_in.wait_until("a finger is down", |state| !state.touches.is_empty());
        match pulled {
            true => stand_in.pull_cable(),
            false => kill_process(Pid::from_child(&child), Signal::INT).unwrap(),
        }
        let output = child.wait_with_output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), &report["verdict"]),
            (Some(2), &json!("stopped"))
        );
        assert!(stand_in.server.folder.path().join("run.html").is_file());
        stand_in.wait_until("all is undone", |state| {
            state.fingers_down() == 0 && state.rotation() == 0
        });
    }
}

#[test]
fn a_step_done_by_hand_is_saved_as_a_correction() {
    let stand_in = StandIn::attach(small(12), Arc::new(AdbServer::start()));
    let mut command = replay(
        &stand_in.server,
        &["tap: Missing", "key: tab"],
        &["--assist", "--timeout", "0.1"],
    );
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(
        messages
            .next()
            .unwrap()
            .unwrap()
            .contains("is stuck: nothing on the screen says \"Missing\"")
    );
    stand_in.finger(Some([90.0, 200.0]));
    stand_in.finger(None);
    child.stdin.take().unwrap().write_all(b"\ny\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(stand_in.state().keys, [61]);
    let folder = stand_in.server.folder.path();
    let saved = Script::load(&folder.join("steps.corrected.replay.yaml")).unwrap();
    let StepKind::Touch(Touch::Tap { at, .. }) = saved.steps[0].kind else {
        panic!("{saved:?}")
    };
    assert!(
        (at.x - 0.25).abs() < 0.01 && (at.y - 0.25).abs() < 0.01,
        "{at:?}"
    );
    assert!(saved.steps[0].before.as_ref().unwrap().load(folder).is_ok());
}

#[test]
fn the_self_test_reports_every_route_and_changes_nothing() {
    let mut state = small(11);
    state.awake = false;
    let settings = state.settings.clone();
    let stand_in = StandIn::attach(state, Arc::new(AdbServer::start()));
    let mut doctor = stand_in.reenact(&["doctor", "--device", "--json"]);
    let (code, report, errors) =
        run(doctor.env("SCRCPY_SERVER_PATH", stand_in.scrcpy_server("3.3.4")));
    assert_eq!(code, 0, "{report}{errors}");
    assert!(!report.contains(&stand_in.serial), "{report}");
    let findings: Vec<Value> = serde_json::from_str(&report).unwrap();
    let health = |subject| {
        findings
            .iter()
            .find(|finding| finding["subject"] == subject)
            .unwrap()["health"]
            .clone()
    };
    let subjects = [
        "state",
        "capture",
        "route uinput",
        "route scrcpy",
        "route evdev",
        "route input",
    ];
    assert_eq!(
        subjects.map(health),
        ["note", "ok", "note", "ok", "note", "ok"]
    );
    {
        let state = stand_in.state();
        assert!(
            state.touches.is_empty()
                && state.keys.is_empty()
                && state.files.is_empty()
                && !state.awake
        );
        assert_eq!(state.settings, settings);
    }

    stand_in.state().refuses_injection = true;
    let (code, report, _) = run(&mut stand_in.reenact(&["doctor", "--device", &stand_in.serial]));
    assert_eq!(code, 1);
    assert!(
        report.contains("FAIL  touches") && report.contains("Security settings"),
        "{report}"
    );
}
