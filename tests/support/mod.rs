//! Shared by the integration tests: a page server, a page that reports its input, and chromedriver.

#![allow(dead_code, reason = "each test binary uses a part")]

pub mod chromedriver;
pub mod fake;
pub mod grocer;
pub mod http;
pub mod site;

use reenact::device::{Action, Device};
use reenact::script::{Script, StepKind};
use reenact::touch::Mapping;
use serde_json::Value;
use site::Site;

/// The demo app. With `?report` it posts its state on each change.
pub const APP: &str = include_str!("../../testdata/app/index.html");

/// A page that posts every touch, key and text that it gets. Its header lists the fields.
pub const PROBE: &str = include_str!("probe.html");

/// A script of `steps`, which are YAML list items, recorded on a 360 x 800 dp phone.
pub fn script_text(steps: &[&str]) -> String {
    let steps: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    format!("reenact: 1\nscreen: {{width: 1080, height: 2400, density: 480}}\nsteps:\n{steps}")
}

/// The action that plays `step`, a gesture such as `tap: [50%, 50%]`, on `device`.
pub fn gesture(device: &mut dyn Device, step: &str) -> Action {
    let script = Script::parse(&script_text(&[step])).unwrap();
    let StepKind::Touch(touch) = &script.steps[0].kind else {
        panic!("{step} is no gesture");
    };
    let mapping = Mapping {
        recorded: script.screen,
        target: device.screen().unwrap(),
        long_press: device.describe().long_press,
    };
    Action::Touch(mapping.compile(touch))
}

/// Plays the gesture `step` on `device`.
pub fn play(device: &mut dyn Device, step: &str) {
    let action = gesture(device, step);
    device.perform(&action).unwrap();
}

/// Text that a shell, a format string or a key map would each get wrong.
pub const AWKWARD_TEXT: &str = "it's \"$(id)\" 100%s\n`a` \\n <b>&é 日本 😀👍🏽";

/// Two fingers that land and lift one after the other.
pub const PINCH: &str = "multi: [{from: [40%, 50%], to: [10%, 45%], duration: 120ms}, \
    {from: [60%, 50%], to: [90%, 55%], duration: 130ms, start: 20ms}]";

/// Where [`PINCH`] lands and lifts on a 400 x 800 dp screen.
pub const PINCH_ENDS: [(&str, f64, f64); 4] = [
    ("down", 160.0, 400.0),
    ("down", 240.0, 400.0),
    ("up", 40.0, 360.0),
    ("up", 360.0, 440.0),
];

/// Asserts all the landings and lifts that [`PROBE`] saw, in dp, and returns its state.
#[track_caller]
pub fn assert_touch_ends(site: &Site, expected: &[(&str, f64, f64)], within: f64) -> Value {
    let ends = |state: &Value| -> Vec<Value> {
        let touches = state["touches"].as_array().unwrap().iter();
        touches
            .filter(|touch| touch["phase"] != "move")
            .cloned()
            .collect()
    };
    let state = site.wait_for(|state| ends(state).len() >= expected.len());
    let ends = ends(&state);
    let near = |seen: &Value, wanted: f64| (seen.as_f64().unwrap() - wanted).abs() <= within;
    let alike = |(seen, &(phase, x, y)): (&Value, &(&str, f64, f64))| {
        seen["phase"] == phase && near(&seen["x"], x) && near(&seen["y"], y)
    };
    assert!(
        ends.len() == expected.len() && ends.iter().zip(expected).all(alike),
        "{}",
        Value::from(ends)
    );
    state
}

/// Plays `step` on [`PROBE`] with `?scroll`, and returns how many dp it scrolled before it stopped.
pub fn scroll_by(site: &Site, device: &mut dyn Device, step: &str) -> f64 {
    let scrolled = |state: &Value| state["scrolled"].as_f64().unwrap();
    let before = scrolled(&site.wait_for(|_| true));
    play(device, step);
    scrolled(&site.wait_for(|state| scrolled(state) != before)) - before
}
