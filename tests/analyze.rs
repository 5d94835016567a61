//! Generated recordings with exact truth, read through the library.

use std::path::{Path, PathBuf};
use std::process::Command;

use reenact::convert::{Analysis, Conversion, Detector, Indicator, analyze};
use reenact::geometry::VideoPoint;
use reenact::gesture::{Gesture, Kind, release_speed};
use reenact::script::{Orientation, StepKind, Touch};
use serde_json::Value;

const LOOKS: [&str; 6] = [
    "legacy_on_white",
    "legacy_on_black",
    "flat_on_white",
    "flat_on_black",
    "vector_on_white",
    "vector_on_black",
];

fn video(name: &str) -> PathBuf {
    let ending = if name.contains('.') { "" } else { ".mp4" };
    Path::new("testdata/videos").join(format!("{name}{ending}"))
}

fn truth(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(format!("{}.truth.json", video(name).display())).unwrap())
        .unwrap()
}

fn read(path: &Path, detector: Detector) -> Analysis {
    analyze(path, detector, &|_, _| {}).unwrap()
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

fn point(value: &Value) -> VideoPoint {
    VideoPoint {
        x: number(&value[0]),
        y: number(&value[1]),
    }
}

/// Asserts the whole list of gestures, with times within `seconds` and landings within `pixels`.
#[track_caller]
fn assert_gestures(name: &str, found: &[Gesture], seconds: f32, pixels: f32) {
    let truth = truth(name);
    let wanted = truth["gestures"].as_array().unwrap();
    let kind = |gesture: &Value| {
        if gesture["name"] == "hold_drag" {
            "drag".into()
        } else {
            gesture["kind"].as_str().unwrap().to_owned()
        }
    };
    let kinds: Vec<String> = found
        .iter()
        .map(|gesture| gesture.kind.to_string())
        .collect();
    assert_eq!(kinds, wanted.iter().map(kind).collect::<Vec<_>>(), "{name}");
    for (found, wanted) in found.iter().zip(wanted) {
        let context = format!("{name}: {wanted} was read as {found:?}");
        assert!(
            (found.down().at.as_secs_f32() - number(&wanted["start"])).abs() <= seconds,
            "{context}"
        );
        assert!(
            (found.end().as_secs_f32() - number(&wanted["end"])).abs() <= 2.0 * seconds,
            "{context}"
        );
        // A finger that lands moving is first seen a part of a frame along its way.
        let pixels = if matches!(found.kind, Kind::Tap | Kind::LongPress) {
            pixels
        } else {
            pixels + 12.0 * found.px_per_dp
        };
        let landings = found
            .fingers
            .iter()
            .map(|finger| finger.down().point.distance(point(&wanted["from"])));
        assert!(landings.fold(f32::MAX, f32::min) <= pixels, "{context}");
        assert_eq!(
            found.fingers.len(),
            1 + wanted["others"].as_array().map_or(0, Vec::len),
            "{context}"
        );
        assert_eq!(found.on_recorder, wanted["recorder"] == true, "{context}");
    }
}

#[track_caller]
fn checked(name: &str, seconds: f32, pixels: f32) -> Analysis {
    let analysis = read(&video(name), Detector::Model);
    assert_gestures(name, &analysis.gestures, seconds, pixels);
    analysis
}

fn steps(analysis: &Analysis) -> Vec<String> {
    let first_word =
        |step: &reenact::script::Step| step.to_string().split(' ').next().unwrap().to_owned();
    Conversion::new(analysis, None, &|_, _| {})
        .unwrap()
        .script
        .steps
        .iter()
        .map(first_word)
        .filter(|word| word != "expect")
        .collect()
}

#[test]
fn both_detectors_read_every_look_on_white_and_black() {
    for name in LOOKS {
        for detector in [Detector::Model, Detector::Template] {
            let analysis = read(&video(name), detector);
            assert_eq!(
                (analysis.indicator, analysis.detector),
                (Indicator::Dot, detector),
                "{name}"
            );
            assert_gestures(name, &analysis.gestures, 0.04, 2.0);
            let dp = analysis.short_side_dp.unwrap() / number(&truth(name)["screen_dp"][0]);
            assert!(
                (0.92..1.08).contains(&dp),
                "{name} by {detector:?}: the screen is {dp} of its width"
            );
        }
    }
}

#[test]
fn holds_are_timed_to_one_frame() {
    for name in ["holds_30fps", "holds_60fps"] {
        let (found, truth) = (read(&video(name), Detector::Model).gestures, truth(name));
        let wanted = truth["gestures"].as_array().unwrap();
        assert_eq!(found.len(), wanted.len());
        for (found, wanted) in found.iter().zip(wanted) {
            let error = (found.end() - found.down().at).as_secs_f32()
                - (number(&wanted["end"]) - number(&wanted["start"]));
            println!("{name}: {:+.0} ms", error * 1000.0);
            assert!(
                error.abs() <= 1.0 / number(&truth["fps"]),
                "{name}: {wanted} is {error} s out"
            );
        }
    }
}

#[test]
fn every_kind_of_gesture_is_told_apart() {
    for name in ["one_finger", "variable_rate"] {
        let analysis = checked(name, 0.04, 2.0);
        assert_eq!(
            steps(&analysis)
                .iter()
                .filter(|step| *step == "double_tap")
                .count(),
            1,
            "{name}"
        );
        for (found, wanted) in analysis
            .gestures
            .iter()
            .zip(truth(name)["gestures"].as_array().unwrap())
        {
            let Some(speed) = wanted["release_dp_per_s"].as_f64() else {
                continue;
            };
            let seen = release_speed(&found.fingers[0], found.px_per_dp).unwrap_or(0.0);
            assert!(
                (seen - speed as f32).abs() <= 0.08 * speed as f32,
                "{name}: {wanted} left at {seen}"
            );
        }
    }
    checked("drag_pinch_rotate", 0.04, 2.0);
    checked("typing", 0.04, 2.0);
    checked("dithered.gif", 0.1, 2.0);
}

#[test]
fn points_are_fractions_of_the_phones_screen_wherever_that_lies() {
    for name in [
        "black_bars",
        "device_frame",
        "emulator_window",
        "rotation_shrinks",
        "rotation_turns",
    ] {
        let (analysis, truth) = (checked(name, 0.04, 2.5), truth(name));
        let wanted = truth["viewports"].as_array().unwrap();
        assert_eq!(analysis.viewports.len(), wanted.len(), "{name}");
        for (found, wanted) in analysis.viewports.iter().zip(wanted) {
            let rect = [
                found.rect.x,
                found.rect.y,
                found.rect.width,
                found.rect.height,
            ];
            let close = rect
                .iter()
                .zip(["x", "y", "width", "height"])
                .all(|(found, key)| (found - number(&wanted[key])).abs() <= 4.0);
            assert!(
                close && found.turn.is_sideways() == wanted["turned"],
                "{name}: {wanted} was read as {found:?}"
            );
        }
    }
}

#[test]
fn both_forms_of_rotation_give_the_same_script() {
    let [shrinks, turns] = ["rotation_shrinks", "rotation_turns"].map(|name| {
        Conversion::new(&read(&video(name), Detector::Model), None, &|_, _| {})
            .unwrap()
            .script
            .steps
    });
    let rotations = shrinks.iter().filter_map(|step| {
        if let StepKind::Rotate(to) = step.kind {
            Some(to)
        } else {
            None
        }
    });
    assert_eq!(
        rotations.collect::<Vec<_>>(),
        [Orientation::Landscape, Orientation::Portrait]
    );
    assert_eq!(shrinks.len(), turns.len());
    for (a, b) in shrinks.iter().zip(&turns) {
        match (&a.kind, &b.kind) {
            (
                StepKind::Touch(Touch::Tap { at: a, .. }),
                StepKind::Touch(Touch::Tap { at: b, .. }),
            ) => {
                assert!(
                    (a.x - b.x).abs() < 0.01 && (a.y - b.y).abs() < 0.01,
                    "{a:?} and {b:?}"
                );
            }
            (StepKind::Touch(Touch::Swipe(_)), StepKind::Touch(Touch::Swipe(_))) => {}
            (a, b) => assert_eq!(a, b),
        }
    }
}

#[test]
fn touches_on_the_recorder_are_listed_but_are_no_steps() {
    for name in ["recorder_bubble", "recorder_shade"] {
        let analysis = checked(name, 0.04, 2.0);
        assert_eq!(
            steps(&analysis).len(),
            analysis.gestures.len() - 2,
            "{name}"
        );
    }
}

#[test]
fn a_cursor_and_an_unknown_indicator_are_read() {
    assert_eq!(checked("cursor", 0.15, 4.0).indicator, Indicator::Cursor);
    assert_eq!(checked("custom", 0.06, 3.0).indicator, Indicator::Custom);
}

#[test]
fn without_an_indicator_steps_are_guesses_and_other_changes_are_marked() {
    let analysis = read(&video("no_indicator"), Detector::Model);
    assert_eq!(analysis.indicator, Indicator::None);
    assert!(analysis.gestures.iter().all(Gesture::inferred));
    assert_eq!(steps(&analysis), ["tap", "tap", "swipe", "unexplained"]);
    let change = number(&truth("no_indicator")["untouched_changes"][0]);
    assert!((analysis.unexplained[0].as_secs_f32() - change).abs() < 0.1);
    assert!(
        Conversion::new(&analysis, None, &|_, _| {})
            .unwrap()
            .script
            .to_yaml()
            .contains("inferred: true")
    );
}

#[test]
fn containers_codecs_and_rotation_tags_read_alike() {
    let folder = tempfile::tempdir().unwrap();
    let save = |from: &Path, name: &str, arguments: &str| {
        let to = folder.path().join(name);
        let mut ffmpeg = Command::new("ffmpeg");
        assert!(
            ffmpeg
                .args(["-v", "error", "-i"])
                .arg(from)
                .args(arguments.split(' '))
                .arg(&to)
                .status()
                .unwrap()
                .success()
        );
        to
    };
    let (name, source) = ("legacy_on_black", video("legacy_on_black"));
    let sideways = save(&source, "sideways.mp4", "-vf transpose=1 -preset ultrafast");
    // FFmpeg 6 moved the tag from an output's metadata to an option of the input.
    let tagged = folder.path().join("tagged.mov");
    let mut modern = Command::new("ffmpeg");
    modern
        .args(["-v", "quiet", "-display_rotation", "90", "-i"])
        .arg(&sideways)
        .args(["-c", "copy"])
        .arg(&tagged);
    if !modern.status().unwrap().success() {
        save(&sideways, "tagged.mov", "-c copy -metadata:s:v rotate=90");
    }
    let copies = [
        tagged,
        save(&source, "late.mkv", "-c copy -output_ts_offset 7"),
        save(
            &source,
            "vp9.webm",
            "-c:v libvpx-vp9 -deadline realtime -cpu-used 8",
        ),
        save(
            &source,
            "deep.mp4",
            "-pix_fmt yuv444p10le -preset ultrafast",
        ),
        save(
            &source,
            "full range: é.mp4",
            "-pix_fmt yuvj420p -preset ultrafast",
        ),
    ];
    for copy in copies {
        let analysis = read(&copy, Detector::Model);
        assert_eq!(analysis.seen.broke_off, None, "{copy:?}");
        assert_gestures(name, &analysis.gestures, 0.04, 2.0);
    }
}
