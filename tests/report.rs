//! The reports, from results that are written by hand.

mod support;

use std::time::Duration;

use reenact::device::webdriver::Session;
use reenact::device::{Description, Device};
use reenact::geometry::{Rotation, Screen, ScreenPoint};
use reenact::replay::{
    Note, Outcome, Placement, RunResult, Shot, StepResult, Summary, TargetResult, Verdict, Wanted,
};
use reenact::report;
use serde_json::{Value, json};
use support::chromedriver::Chromedriver;
use support::site::Site;

/// Would add an element, leave an attribute, fill a blank and clear a terminal.
const HOSTILE: &str = "<img src=x>\"</pre>&amp; {{source}} \u{1b}[2J";

fn shot(colour: [u8; 3]) -> Option<Shot> {
    let (picture, mut jpeg) = (image::RgbImage::from_pixel(90, 200, colour.into()), vec![]);
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    encoder.encode_image(&picture).unwrap();
    let way = [0.8, 0.3].map(|y| ScreenPoint { x: 0.5, y });
    Some(Shot {
        jpeg,
        width: 90,
        height: 200,
        fingers: vec![way.to_vec()],
        widget: None,
    })
}

fn step(number: usize, text: &str, outcome: Outcome) -> StepResult {
    StepResult {
        number,
        line: Some(number as u64 + 3),
        step: text.to_owned(),
        outcome,
        placement: None,
        evidence: None,
        notes: Vec::new(),
        waited_ms: 120,
        overhead_ms: 5,
        recorded: None,
        replayed: None,
    }
}

fn run(verdict: Verdict) -> RunResult {
    let crashed = verdict == Verdict::Crashed;
    RunResult {
        verdict,
        reason: format!("because {HOSTILE}"),
        device: Description {
            name: "fake".into(),
            route: "memory".into(),
            long_press: Duration::ZERO,
        },
        screen: Screen {
            width: 180,
            height: 400,
            density: 160.0,
            rotation: Rotation::R0,
        },
        steps: vec![
            StepResult {
                placement: Some(Placement::Coordinates),
                notes: vec![Note::Inferred],
                recorded: shot([0, 0, 255]),
                replayed: shot([0, 255, 0]),
                ..step(1, "swipe from 50%, 80% to 50%, 30%", Outcome::Done)
            },
            StepResult {
                placement: Some(Placement::Label),
                ..step(2, &format!("tap {HOSTILE}"), Outcome::Done)
            },
            step(3, "key back", Outcome::NotRun),
        ],
        crashes: Vec::from_iter(crashed.then(|| "boom".to_owned())),
        stack_traces: Vec::from_iter(crashed.then(|| format!("Boom\n\tat {HOSTILE}"))),
        failed_step: crashed.then_some(2),
        duration_ms: 1700,
        last_screen: shot([0, 255, 0]),
        hierarchy: Some("Button OK".into()),
        log: Some("a log".into()),
    }
}

fn summary(targets: Vec<TargetResult>) -> Summary {
    Summary {
        script: "bug.replay.yaml".into(),
        wanted: Wanted::Reproduced,
        targets,
        source: format!("reenact: 1 # {HOSTILE}"),
    }
}

fn target(name: &str, verdicts: &[Verdict], failure: Option<&str>) -> TargetResult {
    let runs = verdicts.iter().copied().map(run).collect();
    TargetResult::of(name.into(), runs, failure.map(Into::into))
}

fn several() -> Summary {
    summary(vec![
        target("steady", &[Verdict::Reproduced; 2], None),
        target(HOSTILE, &[Verdict::Reproduced, Verdict::Crashed], None),
        target("lost", &[], Some("it is not attached")),
    ])
}

fn written(write: fn(&Summary, &mut Vec<u8>) -> std::io::Result<()>, summary: &Summary) -> String {
    let mut bytes = Vec::new();
    write(summary, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn the_text_names_guesses_crashes_and_each_targets_verdict() {
    let one = summary(vec![target("fake", &[Verdict::Crashed], None)]);
    assert_eq!(
        written(report::write_text, &one),
        include_str!("../testdata/scripts/report.txt")
    );
    let text = written(report::write_text, &several());
    assert!(text.contains("run:    2 of 2\n") && !text.contains('\u{1b}'));
    assert!(text.contains("flaky: of 2 runs, 1 reproduced and 1 crashed\n"));
    assert!(text.contains("target: lost\nstopped: it is not attached\n"));
    assert!(text.ends_with("stopped         lost\n"), "{text}");
}

#[test]
fn json_has_one_runs_keys_at_the_top_and_always_a_verdict() {
    let read = |it| serde_json::from_str::<Value>(&written(report::write_json, it)).unwrap();
    let (one, several) = (
        summary(vec![target("fake", &[Verdict::Completed], None)]),
        several(),
    );
    let (one, several) = (read(&one), read(&several));
    for (key, value) in one["targets"][0]["runs"][0].as_object().unwrap() {
        assert_eq!(one[key], *value, "{key}");
    }
    assert_eq!(
        json!([one["verdict"], one["passed"], one["steps"][2]["outcome"]]),
        json!(["completed", true, "not_run"])
    );
    let flaky = &several["targets"][1]["verdict"];
    assert_eq!(
        json!([several["verdict"], several["passed"], flaky]),
        json!(["stopped", false, "flaky"])
    );
}

/// Reads the page, and parses the JUnit file that it is given.
const INSPECT: &str = "<script>onload = async () => {
  const page = frames[0].document, all = (root, what) => [...root.querySelectorAll(what)];
  const xml = new DOMParser().parseFromString(JUNIT, 'text/xml');
  const [left, right] = all(page, 'details[open] figure svg').map(it => it.getBoundingClientRect());
  fetch('/state', {method: 'POST', body: JSON.stringify({
    headline: page.querySelector('h1').textContent,
    names: all(page, 'h2').map(it => it.textContent),
    trace: page.querySelector('.crash pre').textContent,
    foreign: all(page, 'img, script, [src]').length,
    pictures: all(page, 'image').length,
    sideBySide: left.top === right.top && left.right < right.left && left.width > 100,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    deadLinks: all(page, 'a').filter(it => !page.getElementById(it.hash.slice(1))).length,
    totals: ['tests', 'failures', 'errors'].map(it => xml.documentElement.getAttribute(it)),
    cases: all(xml, 'testcase').map(it => it.firstElementChild.tagName),
    message: xml.querySelector('failure').getAttribute('message'),
  })});
}</script>";

#[test]
fn a_browser_finds_text_as_text_in_the_html_and_the_junit_file() {
    let html = written(report::write_html, &several());
    let html = html.replace('&', "&amp;").replace('"', "&quot;");
    let junit = json!(written(report::write_junit, &several())).to_string();
    let site = Site::serve(&format!(
        "<meta charset=utf-8><iframe width=360 srcdoc=\"{html}\"></iframe>{}",
        INSPECT.replace("JUNIT", &junit)
    ));
    let (driver, phone) = (
        Chromedriver::start(),
        Chromedriver::capabilities(400, 800, 1.0),
    );
    let mut session = Session::open(&driver.url, phone, Some(&site.url(""))).unwrap();
    session.screen().unwrap();
    let shown = HOSTILE.replace('\u{1b}', "\\u{1b}");
    let out = "system-out";
    assert_eq!(
        site.wait_for(|_| true),
        json!({
            "headline": "stopped on 1 of 3 targets",
            "names": ["steady", shown, "lost"],
            "trace": format!("Boom\n\tat {shown}"),
            "foreign": 0,
            "pictures": 2,
            "sideBySide": true,
            "overflows": false,
            "deadLinks": 0,
            "totals": ["5", "1", "1"],
            "cases": [out, out, out, "failure", "error"],
            "message": format!("crashed: because {shown}"),
        })
    );
}

#[test]
fn the_bundle_holds_screens_hierarchy_log_and_versions() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let one = summary(vec![target("../fake", &[Verdict::Crashed], None)]);
    report::write_bundle(&one, file.path()).unwrap();
    let unpacked = tempfile::tempdir().unwrap();
    let mut tar = std::process::Command::new("tar");
    let tar = tar.arg("-xzf").arg(file.path()).current_dir(&unpacked);
    assert!(tar.status().unwrap().success());
    let folder = unpacked.path().join("reenact-bundle");
    let read = |name: &str| std::fs::read(folder.join(name)).expect(name);
    assert_eq!(read("target-1/run-1/hierarchy.txt"), b"Button OK");
    assert_eq!(read("target-1/run-1/log.txt"), b"a log");
    assert!(read("target-1/run-1/crashes.txt").starts_with(b"boom\nBoom\n"));
    assert_eq!(
        read("target-1/run-1/01-recorded.jpg"),
        shot([0, 0, 255]).unwrap().jpeg
    );
    assert_eq!(read("script.replay.yaml"), one.source.as_bytes());
    assert!(read("versions.txt").starts_with(b"reenact 0."));
    assert!(read("report.html").starts_with(b"<!doctype html>"));
}
