//! `reenact replay` and `reenact demo` as a user runs them, on the real Chromium and chromedriver.

mod support;

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use reenact::device::Device;
use reenact::device::chrome::{Browser, Options};
use serde_json::{Value, json};
use support::chromedriver::Chromedriver;
use support::site::Site;
use support::{APP, play, script_text};

const CHECKOUT: &str = "testdata/scripts/checkout.replay.yaml";

/// Well over the time that the demo app's receipt takes to slide in.
const SLIDE_IN: Duration = Duration::from_millis(1500);

struct Output {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Output {
    /// The exit code and the verdict of a run with `--json`.
    #[track_caller]
    fn verdict(&self) -> (i32, String) {
        let report: Value = serde_json::from_str(&self.stdout).expect(&self.stderr);
        (self.code, report["verdict"].as_str().unwrap().to_owned())
    }
}

fn reenact(args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
    let output = command
        .args(args)
        .env_remove("REENACT_DEVICE")
        .output()
        .unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Output {
        code: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

fn replay_on_chrome(input: &str, url: &str, screen: &str, more: &[&str]) -> Output {
    let device = format!("chrome:{url}");
    reenact(
        &[
            &[
                "replay", input, "--json", "--device", &device, "--screen", screen,
            ],
            more,
        ]
        .concat(),
    )
}

#[track_caller]
fn assert_checked_out(site: &Site) {
    let state = site.wait_for(|state| state["page"] == "checkout");
    let seen = json!([
        state["count"],
        state["liked"],
        state["giftWrap"],
        state["pinned"]
    ]);
    assert_eq!(seen, json!([1, true, true, "Basil"]));
}

#[test]
fn a_script_reproduces_the_bug_and_confirms_its_fix() {
    let site = Site::serve(APP);
    let broken = replay_on_chrome(
        CHECKOUT,
        &site.url("report"),
        "412x915@1",
        &["--expect", "fixed"],
    );
    assert_eq!(broken.verdict(), (1, "reproduced".into()));
    assert_checked_out(&site);

    let flags = ["--expect", "fixed", "--timeout", "2"];
    let fixed = replay_on_chrome(CHECKOUT, &site.url("fixed"), "320x640@1", &flags);
    assert_eq!(fixed.verdict(), (0, "not_reproduced".into()));
}

#[test]
fn a_script_replays_through_chromedriver_without_showing_the_credentials() {
    let (driver, site) = (Chromedriver::start(), Site::serve(APP));
    let capabilities = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &capabilities,
        Chromedriver::capabilities(412, 915, 1.0).to_string(),
    )
    .unwrap();
    let device = format!("webdriver:{}", driver.url.replace("//", "//ana:hunter2@"));
    let file = capabilities.path().to_str().unwrap();
    let output = reenact(&[
        "replay",
        CHECKOUT,
        "-d",
        &device,
        "--capabilities",
        file,
        "--page",
        &site.url("report"),
    ]);

    assert_eq!(
        (output.code, output.stderr.as_str()),
        (0, ""),
        "{}",
        output.stdout
    );
    assert!(
        output.stdout.contains("route:  W3C Actions"),
        "{}",
        output.stdout
    );
    assert!(!output.stdout.contains("hunter2"), "{}", output.stdout);
    assert_checked_out(&site);
}

#[test]
fn an_expected_frame_tells_one_line_of_text_apart_on_another_screen() {
    let site = Site::serve(APP);
    let folder = tempfile::tempdir().unwrap();
    let steps = [
        "tap: [86%, 36%]",
        "tap: [77.5%, 94%]",
        "expect: {frame: bug.png}",
    ];
    let screen = Some("360x800@1.5".parse().unwrap());
    let mut browser = Browser::open(
        &site.url("report"),
        &Options {
            screen,
            ..Options::default()
        },
    )
    .unwrap();
    steps[..2].iter().for_each(|step| play(&mut browser, step));
    site.wait_for(|state| state["page"] == "checkout");
    let picture = browser.look(Instant::now() + SLIDE_IN).unwrap().picture;
    drop(browser);
    picture.save(folder.path().join("bug.png")).unwrap();
    let script = folder.path().join("bug.replay.yaml");
    fs::write(&script, script_text(&steps)).unwrap();

    let run = |query, screen| {
        replay_on_chrome(
            script.to_str().unwrap(),
            &site.url(query),
            screen,
            &["--timeout", "2"],
        )
    };
    assert_eq!(run("", "393x851@1.5").verdict(), (0, "reproduced".into()));
    assert_eq!(
        run("fixed", "393x851@1.5").verdict(),
        (1, "not_reproduced".into())
    );
}

/// Replays a recording of the demo app, and returns the app's recorded and replayed states.
fn replay_video(name: &str, screen: &str) -> (Value, Value) {
    let video = format!("testdata/videos/{name}");
    let truth: Value =
        serde_json::from_slice(&fs::read(format!("{video}.truth.json")).unwrap()).unwrap();
    let site = Site::serve(APP);
    let output = replay_on_chrome(&video, &site.url("report"), screen, &[]);
    assert_eq!(output.verdict(), (0, "reproduced".into()));
    (
        truth["state"].clone(),
        site.wait_for(|state| state["page"] == truth["state"]["page"]),
    )
}

#[track_caller]
fn assert_scrolled_alike(recorded: &Value, replayed: &Value) {
    let [recorded, replayed] =
        [recorded, replayed].map(|state| state["scrollTop"].as_f64().unwrap());
    println!("scrolled {replayed} dp of {recorded}");
    assert!((replayed / recorded - 1.0).abs() <= 0.1);
}

#[test]
fn a_recording_brings_the_app_to_the_same_state_at_another_resolution() {
    let (recorded, replayed) = replay_video("demo.mp4", "412x915@1");
    for field in ["count", "giftWrap", "liked", "selected", "pinned", "total"] {
        assert_eq!(replayed[field], recorded[field], "{field}");
    }
    assert_scrolled_alike(&recorded, &replayed);
}

#[test]
fn a_recorded_fling_scrolls_within_a_tenth_of_its_distance() {
    let (recorded, replayed) = replay_video("fling.mp4", "393x851@2.75");
    assert_scrolled_alike(&recorded, &replayed);
}

#[test]
fn the_demo_reproduces_its_bug_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let args = [
        "demo",
        "--screen",
        "320x640@1",
        "-o",
        folder.path().to_str().unwrap(),
    ];
    let first = reenact(&args);
    assert_eq!(first.code, 0, "{}{}", first.stdout, first.stderr);
    assert!(
        first
            .stdout
            .lines()
            .last()
            .unwrap()
            .starts_with("reproduced"),
        "{}",
        first.stdout
    );
    let script = fs::read_to_string(folder.path().join("demo.replay.yaml")).unwrap();
    assert!(
        script.ends_with("  - expect: {text: \"Total: NaN\"}\n"),
        "{script}"
    );
    assert_eq!(reenact(&args).code, 2);
}

/// A page that counts its loads in its storage, and shows its theme and its address.
const COUNTER: &str = "<meta name=viewport content='width=device-width'><body><script>\
    localStorage.loads = +(localStorage.loads ?? 0) + 1; \
    const dark = matchMedia('(prefers-color-scheme: dark)').matches; \
    document.body.innerText = `load ${localStorage.loads} ${location.search} dark=${dark}`</script>";

fn script_file(steps: &[&str]) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("steps.replay.yaml");
    fs::write(&path, script_text(steps)).unwrap();
    (folder, path.to_str().unwrap().to_owned())
}

#[test]
fn a_page_is_reset_closed_started_and_opened_on_two_targets_at_once() {
    let site = Site::serve(COUNTER);
    let (folder, script) = script_file(&[
        "expect: {text: \"load 1\"}",
        "app: close",
        "app: start",
        "open: \"${LINK}\"",
        "expect: {text: \"load 3 ?cart dark=true\"}",
    ]);
    let junit = folder.path().join("reports/junit.xml");
    let (second, link) = (
        format!("chrome:{}", site.url("")),
        format!("LINK={}", site.url("cart")),
    );
    let flags = [
        "-d",
        &second,
        "--screen",
        "400x700@1",
        "--dark",
        "--repeat",
        "2",
        "--reset",
        "--var",
        &link,
        "--junit",
        junit.to_str().unwrap(),
    ];
    let output = replay_on_chrome(&script, &site.url(""), "320x640@1", &flags);
    assert_eq!(
        output.verdict(),
        (0, "reproduced".into()),
        "{}",
        output.stdout
    );
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(
        [0, 1].map(|target| &report["targets"][target]["runs"][1]["screen"]["width"]),
        [320, 400]
    );
    assert!(fs::read_to_string(junit).unwrap().contains("<testsuite"));

    let elsewhere = format!("LINK={}", Site::serve(COUNTER).url(""));
    let refused = replay_on_chrome(&script, &site.url(""), "320x640@1", &["--var", &elsewhere]);
    assert!(
        refused.code == 2 && refused.stderr.contains("`open` stays on"),
        "{}",
        refused.stderr
    );
}

#[test]
fn bad_arguments_get_one_line_and_no_secret() {
    let cases: [(&[&str], &str); 5] = [
        (
            &["-d", "https://ana:hunter2@localhost"],
            "put chrome: or webdriver: before a URL",
        ),
        (
            &["-d", "webdriver:http://ana:hunter2@localhost"],
            "--capabilities FILE.json",
        ),
        (&["-d", "chrome:localhost:3000"], "write it in full"),
        (
            &["-d", "chrome:missing.html", "--inject", "uinput"],
            "--inject applies only to",
        ),
        (
            &["-d", "chrome:missing.html", "--var", "hunter2"],
            "--var takes NAME=VALUE",
        ),
    ];
    for (args, message) in cases {
        let Output {
            code,
            stdout,
            stderr,
        } = reenact(&[&["replay", CHECKOUT], args].concat());
        assert_eq!(
            (code, stdout.as_str(), stderr.lines().count()),
            (2, "", 1),
            "{stderr}"
        );
        assert!(
            stderr.contains(message) && !stderr.contains("hunter2"),
            "{stderr}"
        );
    }
}
