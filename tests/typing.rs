//! Recordings of typing → scripts. `scripts/recordings/typed.py` draws the recordings.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use reenact::picture::{self, Picture};
use reenact::script::{Script, StepKind};
use serde_json::Value;
use tempfile::TempDir;

/// The recordings' pixels in one dp.
const PX_PER_DP: f32 = 1.25;

/// What `reenact convert` made of a recording.
struct Converted {
    folder: TempDir,
    script: Script,
    /// The script's file, and all that was printed.
    words: String,
}

fn video(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("testdata/videos/{name}.mp4"))
}

fn convert(name: &str) -> Converted {
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_reenact"))
        .current_dir(&folder)
        .arg("convert")
        .arg(video(name))
        .args(["-o", "it.replay.yaml"])
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{printed}");
    let text = fs::read_to_string(folder.path().join("it.replay.yaml")).unwrap();
    Converted {
        script: Script::parse(&text).unwrap(),
        words: text + &printed,
        folder,
    }
}

/// Converts the recording `name`, and asserts that its steps are all those of its truth file.
#[track_caller]
fn assert_steps(name: &str) -> Converted {
    let name = format!("typing/{name}");
    let converted = convert(&name);
    let truth = fs::read(video(&name).with_extension("mp4.truth.json")).unwrap();
    let truth: Value = serde_json::from_slice(&truth).unwrap();
    let steps = converted.script.steps.iter();
    let steps = steps.filter_map(|step| match &step.kind {
        StepKind::Expect(_) => None,
        StepKind::Type(text) => Some(format!("type {}", text.source())),
        StepKind::Key(key) => Some(format!("key {key}")),
        _ => step.to_string().split(' ').next().map(str::to_owned),
    });
    assert_eq!(Value::from_iter(steps), truth["steps"]);
    converted
}

impl Converted {
    fn frames(&self) -> Vec<Picture> {
        let files = fs::read_dir(self.folder.path().join("it.frames")).unwrap();
        let paths = files.map(|file| file.unwrap().path());
        let frames = paths.filter(|path| path.extension().is_some_and(|it| it == "webp"));
        frames.map(|path| picture::read(&path).unwrap()).collect()
    }
}

/// Whether anything is drawn in this box of left, top, right and bottom in dp.
fn shows_marks(frame: &Picture, part: [u32; 4]) -> bool {
    let [left, top, right, bottom] = part.map(|dp| (dp as f32 * PX_PER_DP) as u32);
    let tones = (top..bottom).flat_map(|y| (left..right).map(move |x| frame[(x, y)][1]));
    tones.clone().max().unwrap() - tones.min().unwrap() > 40
}

#[test]
fn key_presses_become_text_with_its_case_and_a_key_that_never_shows() {
    assert_steps("soft");
}

#[test]
fn a_glide_a_suggestion_and_a_paste_carry_the_text_that_appeared() {
    assert_steps("words");
}

#[test]
fn a_hardware_keyboard_is_read_from_the_field_with_its_delete_tab_and_enter() {
    assert_steps("hardware");
}

#[test]
fn text_may_scroll_be_centred_grow_leftwards_or_wrap() {
    assert_steps("long");
}

#[test]
fn the_systems_number_pad_types_and_an_apps_own_stays_taps() {
    assert_steps("number_pad");
    assert_steps("dialler");
}

#[test]
fn passwords_become_variables_and_show_nowhere_even_once_unmasked() {
    let converted = assert_steps("password");
    assert!(!converted.words.contains("ole"), "{}", converted.words);
    let frames = converted.frames();
    assert!(
        frames.iter().any(|it| shows_marks(it, [24, 104, 100, 122])),
        "the labels stay"
    );
    for frame in &frames {
        // An empty field's caret stands left of these boxes.
        for y in [140, 224, 308] {
            assert!(
                !shows_marks(frame, [30, y - 7, 70, y + 7]),
                "the field at {y}"
            );
        }
        assert!(!shows_marks(frame, [30, 492, 100, 510]), "the suggestions");
    }
}

#[test]
fn bullets_and_asterisks_are_secret_without_a_label() {
    assert_steps("unlabelled");
}

#[test]
fn a_pin_on_an_apps_own_pad_leaves_no_taps() {
    assert!(!assert_steps("pin_pad").words.contains("4071"));
}

#[test]
fn counters_and_scrolling_lists_are_no_typing() {
    let steps = convert("demo").script.steps;
    assert!(steps.len() > 3);
    assert!(
        !steps
            .iter()
            .any(|it| matches!(it.kind, StepKind::Type(_) | StepKind::Key(_)))
    );
}
