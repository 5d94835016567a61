//! `reenact import`, and the way back from the exports that it reads.

use std::process::Command;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reenact::interop::{ExportOptions, Format, Glass, ImportError, Imported, export, import};
use reenact::script::{Orientation, Release, Script, StepKind, Touch};

/// A tap, the back key and a pinch on a touchscreen of 4096 values a side, with a sensor's noise.
const LOG: &str = include_str!("../testdata/imports/protocol_b.txt");

fn on(screen: &str) -> Glass {
    Glass {
        screen: screen.parse().ok(),
        ..Glass::default()
    }
}

fn steps(imported: Result<Imported, ImportError>) -> Vec<String> {
    let steps = imported.unwrap().script.steps;
    steps.iter().map(ToString::to_string).collect()
}

/// [`LOG`] without the lines that describe its devices.
fn events() -> &'static str {
    &LOG[LOG.find('[').unwrap()..]
}

#[test]
fn a_log_is_read_by_its_own_axis_ranges_however_it_was_saved() {
    let utf16 = format!("\u{feff}{}", LOG.replace('\n', "\r\n"));
    for bytes in [
        LOG.as_bytes().to_vec(),
        LOG.replace('\n', "\r\r\n").into_bytes(),
        LOG.replacen('\n', "\r", 20).into_bytes(),
        format!("[me@box1 ~]$ adb shell getevent -lt\n{LOG}^C\n").into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let imported = import(&bytes[..], Glass::default());
        assert_eq!(imported.as_ref().unwrap().notes, [""; 0]);
        assert_eq!(
            steps(imported),
            ["tap at 25%, 75%", "key back", "multi with 2 fingers"]
        );
    }
    let turned = Glass {
        orientation: Some(Orientation::Landscape),
        ..Glass::default()
    };
    assert_eq!(
        steps(import(LOG.as_bytes(), turned))[0],
        "tap at 75%, 74.98%"
    );
}

#[test]
fn unknown_ranges_are_asked_for() {
    let error = |glass| import(events().as_bytes(), glass).unwrap_err().to_string();
    assert!(error(Glass::default()).contains("add --screen WxH"));
    assert!(
        error(on("1080x2400")).starts_with(
            "touches reach 3584,3072, beyond axes that end at 1079,2399; check --screen"
        )
    );
    let assumed = import(events().as_bytes(), on("4096x4096")).unwrap();
    assert!(assumed.notes[0].contains("read as pixels of 4096x4096"));
    let told = Glass {
        axes: "4096x4096".parse().ok(),
        ..on("1080x2400")
    };
    assert_eq!(
        import(events().as_bytes(), told).unwrap(),
        import(LOG.as_bytes(), Glass::default()).unwrap()
    );
}

#[test]
fn damage_is_reported_with_its_line() {
    let glass = on("4096x4096");
    let error = |text: &str| import(text.as_bytes(), glass).unwrap_err().to_string();
    assert!(error(&events().replacen("00000400", "0000", 1)).starts_with("line 2 is not"));
    assert!(error(&events()[9..]).starts_with("line 1 is not"));
    assert!(error("0003 0035 00000001\n").contains("line 1 has no time"));
    assert!(error("2\n0\n1,3,53,5\n0\n1,3,x\n").starts_with("line 5 is not"));
    assert!(error("[{\"act_type\": \"CLICK\",\n\"taps\": 7}]").contains("line 2"));
    assert!(error("a letter\n").starts_with("no touches"));

    let cut = import(&LOG.as_bytes()[..LOG.len() - 6], Glass::default()).unwrap();
    let last = LOG.lines().count();
    assert_eq!(
        (cut.script.steps.len(), cut.notes),
        (
            3,
            vec![format!("line {last} is cut short and was left out")]
        )
    );
}

#[test]
fn a_v2s_swipe_lifts_where_its_dot_begins_to_fade() {
    let taps = [900, 700, 500, 300, 300, 300, 300].into_iter().zip(31..);
    let taps: Vec<_> = taps
        .map(|(y, frame)| {
            let opacity = if frame < 35 { 0.98 } else { 0.03 };
            serde_json::json!({"x": 200, "y": y, "frame": frame, "confidenceOpacity": opacity})
        })
        .collect();
    let actions = serde_json::json!([{"act_type": "SWIPE", "taps": taps}]).to_string();
    let yaml = import(actions.as_bytes(), on("400x1000"))
        .unwrap()
        .script
        .to_yaml();
    let swipe = "{from: [50%, 90%], to: [50%, 30%], duration: 100ms, release: 6000dp/s}";
    assert!(yaml.contains(swipe) && yaml.contains("time: 1s"), "{yaml}");
}

/// A script of every gesture that `format` has, around a place.
fn gestures(format: Format, x: f32, y: f32, speed: u32) -> Script {
    let (at, far) = (format!("[{x}%, {y}%]"), format!("[{x}%, {}%]", y + 45.0));
    let mut steps = vec![
        format!("tap: {at}"),
        format!("double_tap: {at}"),
        format!("{{long_press: {at}, hold: 1s}}"),
        format!("swipe: {{from: {at}, to: {far}, release: {speed}dp/s}}"),
        format!("swipe: {{from: {far}, to: {at}, release: rest}}"),
        format!("{{drag: {{from: {at}, to: {far}, release: rest}}, hold: 900ms}}"),
    ];
    if format == Format::Reran {
        let other = "{from: [90%, 90%], to: [60%, 80%]}";
        steps.push(format!("multi: [{{from: {at}, to: {far}}}, {other}]"));
    }
    let screen = "screen: {width: 1080, height: 2400}";
    Script::parse(&format!(
        "reenact: 1\n{screen}\nsteps: [{}]",
        steps.join(", ")
    ))
    .unwrap()
}

/// A gesture's kind, the ends of its fingers in percent, and its release speed.
fn outline(kind: &StepKind) -> (std::mem::Discriminant<Touch>, Vec<f32>, f32) {
    let StepKind::Touch(touch) = kind else {
        panic!("{kind:?} is no gesture");
    };
    let (places, release) = match touch {
        Touch::Tap { at, .. } | Touch::DoubleTap { at } | Touch::LongPress { at, .. } => {
            (vec![*at], Release::Rest)
        }
        Touch::Swipe(it) | Touch::Drag { stroke: it, .. } => (vec![it.from, it.to], it.release),
        Touch::Multi(all) => (
            all.iter().flat_map(|it| [it.from, it.to]).collect(),
            Release::Rest,
        ),
    };
    let speed = match release {
        Release::Speed(speed) => speed,
        _ => 0.0,
    };
    let ends = places.iter().flat_map(|at| [at.x * 100.0, at.y * 100.0]);
    (std::mem::discriminant(touch), ends.collect(), speed)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn reran_and_v2s_give_every_gesture_back(x in 1.0..99.0_f32, y in 1.0..54.0_f32, speed in 300..3000_u32) {
        for format in [Format::Reran, Format::V2s] {
            let script = gestures(format, x, y, speed);
            let text = export(&script, format, &ExportOptions::default()).text;
            let back = import(text.as_bytes(), on("1080x2400")).unwrap().script;
            prop_assert_eq!(back.steps.len(), script.steps.len());
            for (step, back) in script.steps.iter().zip(&back.steps) {
                let ((kind, ends, speed), back) = (outline(&step.kind), outline(&back.kind));
                let near = ends.iter().zip(&back.1).all(|(a, b)| (a - b).abs() < 0.2);
                let as_fast = (speed - back.2).abs() <= 0.1 * speed;
                prop_assert!(kind == back.0 && near && as_fast, "{:?}: {} became {:?}", format, step, back);
            }
            // Going round again keeps the pauses, now that the steps have times.
            let text = export(&back, format, &ExportOptions::default()).text;
            let again = import(text.as_bytes(), on("1080x2400")).unwrap().script;
            for (first, second) in back.steps.windows(2).zip(again.steps.windows(2)) {
                let [first, second] = [first, second].map(|pair| pair[1].gap_after(&pair[0]).unwrap());
                prop_assert!(first.abs_diff(second) < Duration::from_millis(70), "{:?}: {:?} {:?}", format, first, second);
            }
        }
    }

    #[test]
    fn no_change_to_a_log_panics(edits in prop::collection::vec((0..LOG.len(), any::<u8>()), 1..6)) {
        let mut bytes = LOG.as_bytes().to_vec();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = b"0f9-7[\n\xff"[usize::from(byte % 8)]);
        if let Ok(imported) = import(&bytes[..], Glass::default()) {
            prop_assert!(!imported.script.steps.is_empty());
        }
    }
}

#[test]
fn the_command_writes_a_script_once_and_never_over_its_input() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("log"), LOG).unwrap();
    let run = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
        let command = command.current_dir(&folder).args(["import", "log", "-o"]);
        command.args(args).output().unwrap().status.code().unwrap()
    };
    let codes = [&["s"][..], &["s"], &["s", "--force"], &["log", "--force"]].map(run);
    assert_eq!(codes, [0, 2, 0, 2]);
    let script = Script::load(&folder.path().join("s")).unwrap();
    assert_eq!(script.steps.len(), 3);
}
