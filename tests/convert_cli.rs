//! `reenact analyze` and `reenact convert` as a user runs them, on good and bad input.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use reenact::script::{Script, Step, StepKind, Touch};
use serde_json::Value;
use tempfile::TempDir;

/// A folder to work in.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn copy(&self, recording: &str, name: &str) {
        fs::copy(
            Path::new("testdata/videos").join(recording),
            self.path(name),
        )
        .unwrap();
    }

    fn ffmpeg(&self, arguments: &str) {
        let mut ffmpeg = Command::new("ffmpeg");
        assert!(
            ffmpeg
                .current_dir(&self.0)
                .args(["-v", "error"])
                .args(arguments.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }

    fn truncate(&self, name: &str, percent: usize) {
        let bytes = fs::read(self.path(name)).unwrap();
        fs::write(self.path(name), &bytes[..bytes.len() * percent / 100]).unwrap();
    }

    /// Exit code, stdout and stderr.
    fn run_with(&self, environment: &[(&str, &str)], arguments: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
        command
            .current_dir(&self.0)
            .env_remove("REENACT_DETECTOR")
            .envs(environment.iter().copied());
        let output = command.args(arguments.split(' ')).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        (
            output.status.code().expect("it was not killed"),
            stdout,
            stderr,
        )
    }

    fn run(&self, arguments: &str) -> (i32, String, String) {
        self.run_with(&[], arguments)
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}

#[test]
fn a_file_that_is_no_recording_gets_one_line_and_leaves_nothing() {
    let desk = Desk::new();
    desk.copy("demo.mp4", "good.mp4");
    fs::write(desk.path("empty.mp4"), "").unwrap();
    fs::write(desk.path("page.mp4"), "<html>Sign in to download</html>").unwrap();
    fs::write(
        desk.path("playlist.mp4"),
        "ffconcat version 1.0\nfile good.mp4\n",
    )
    .unwrap();
    desk.ffmpeg("-f lavfi -i sine=d=1 sound.mp4");
    desk.ffmpeg("-f lavfi -i sine=d=1 sound.wav");
    desk.ffmpeg("-i good.mp4 -c copy killed.mp4");
    desk.truncate("killed.mp4", 80);
    desk.ffmpeg("-f lavfi -i color=s=6000x4000 -frames:v 1 -preset ultrafast huge.mp4");
    desk.ffmpeg("-f lavfi -i color=s=16x16 -frames:v 1 tiny.mp4");
    desk.ffmpeg("-f lavfi -i color=s=64x64:r=1/1800 -frames:v 8 long.mkv");
    fs::File::create(desk.path("large.mp4"))
        .unwrap()
        .set_len(17 << 30)
        .unwrap();
    let before = desk.names();
    for (name, cause) in [
        ("missing.mp4", "cannot open"),
        ("empty.mp4", "is empty"),
        ("page.mp4", "not a video"),
        ("playlist.mp4", "not a video"),
        ("sound.mp4", "no picture"),
        ("sound.wav", "no picture"),
        ("killed.mp4", "no index"),
        ("huge.mp4", "20 megapixels"),
        ("tiny.mp4", "too small"),
        ("long.mkv", "3 hours"),
        ("large.mp4", "16 GiB"),
    ] {
        for command in ["convert", "analyze --overlay out.mp4"] {
            let (code, stdout, stderr) = desk.run(&format!("{command} {name}"));
            assert_eq!(
                (code, &*stdout, stderr.lines().count()),
                (2, "", 1),
                "{name}: {stderr}"
            );
            assert!(stderr.contains(name) && stderr.contains(cause), "{stderr}");
        }
    }
    assert_eq!(desk.names(), before);
}

#[test]
fn a_truncated_video_gives_what_it_holds_and_says_where_it_broke_off() {
    let desk = Desk::new();
    desk.copy("holds_30fps.mp4", "whole.mp4");
    desk.copy("dithered.gif", "cut.gif");
    desk.ffmpeg("-i whole.mp4 -c copy -movflags faststart cut.mp4");
    desk.ffmpeg("-i whole.mp4 -c copy cut.mkv");
    for name in ["cut.mp4", "cut.mkv", "cut.gif"] {
        let read = || {
            let (code, stdout, stderr) = desk.run(&format!("analyze {name} --json"));
            assert_eq!(code, 0, "{stderr}");
            (serde_json::from_str::<Value>(&stdout).unwrap(), stderr)
        };
        let (whole, quiet) = read();
        desk.truncate(name, 70);
        let (part, notice) = read();
        assert_eq!((&whole["broke_off"], &*quiet), (&Value::Null, ""), "{name}");
        assert!(
            notice.contains(&format!(
                "breaks off at {:.2} s",
                part["broke_off"].as_f64().unwrap()
            )),
            "{notice}"
        );
        assert!(
            part["duration"].as_f64() < whole["duration"].as_f64(),
            "{name}"
        );
        assert_eq!(
            part["gestures"][0]["fingers"][0][0], whole["gestures"][0]["fingers"][0][0],
            "{name}"
        );
    }
}

#[test]
fn damage_anywhere_never_crashes() {
    let (desk, mut rng) = (Desk::new(), fastrand::Rng::with_seed(7));
    for recording in ["legacy_on_black.mp4", "dithered.gif"].repeat(6) {
        let mut bytes = fs::read(Path::new("testdata/videos").join(recording)).unwrap();
        for _ in 0..rng.usize(1..40) {
            let at = rng.usize(..bytes.len());
            bytes[at] = rng.u8(..);
        }
        fs::write(desk.path("damaged"), bytes).unwrap();
        let (code, _, stderr) = desk.run("convert damaged --force");
        assert!((0..=2).contains(&code), "{stderr}");
    }
}

#[test]
fn without_touches_convert_explains_show_taps() {
    let desk = Desk::new();
    desk.ffmpeg("-f lavfi -i color=white:s=360x800:d=1 still.mp4");
    let (code, _, stderr) = desk.run("convert still.mp4");
    assert!(code == 1 && stderr.contains("Show taps"), "{stderr}");
    assert_eq!(desk.names(), ["still.mp4"]);
    let (code, stdout, _) = desk.run("analyze still.mp4 --json");
    assert!(code == 0 && stdout.contains(r#""gestures":[]"#), "{stdout}");
}

#[test]
fn nothing_is_replaced_without_force() {
    let desk = Desk::new();
    desk.copy("legacy_on_black.mp4", "bug.mp4");
    assert_eq!(desk.run("convert bug.mp4 --json").0, 0);
    assert_eq!(desk.names(), ["bug.mp4"]);
    assert_eq!(desk.run("convert bug.mp4").1, "bug.replay.yaml\n");
    for name in ["bug.replay.yaml", "bug.frames/mine.png", "out.mp4"] {
        fs::write(desk.path(name), "edited").unwrap();
    }
    for command in ["convert bug.mp4", "analyze bug.mp4 --overlay out.mp4"] {
        let (code, _, stderr) = desk.run(command);
        assert!(code == 2 && stderr.contains("--force"), "{stderr}");
    }
    assert_eq!(fs::read(desk.path("bug.replay.yaml")).unwrap(), b"edited");
    assert_eq!(desk.run("analyze bug.mp4 --overlay ./bug.mp4 --force").0, 2);

    assert_eq!(desk.run("convert bug.mp4 --force").0, 0);
    assert_eq!(
        Script::load(&desk.path("bug.replay.yaml"))
            .unwrap()
            .steps
            .len(),
        3
    );
    assert_eq!(
        fs::read(desk.path("bug.frames/mine.png")).unwrap(),
        b"edited"
    );
    assert_eq!(
        desk.names(),
        ["bug.frames", "bug.mp4", "bug.replay.yaml", "out.mp4"]
    );
}

#[test]
fn the_app_is_written_when_it_is_a_package_name() {
    let desk = Desk::new();
    desk.copy("legacy_on_black.mp4", "bug.mp4");
    let (_, stdout, _) = desk.run("convert bug.mp4 --json --app org.example.notes");
    assert_eq!(
        Script::parse(&stdout).unwrap().app.unwrap(),
        "org.example.notes"
    );
    let (code, _, stderr) = desk.run("convert bug.mp4 --app notes;reboot");
    assert!(code == 2 && stderr.contains("package name"), "{stderr}");
}

#[test]
fn without_text_models_the_steps_are_bare_and_convert_says_so() {
    let desk = Desk::new();
    desk.copy("demo.mp4", "bug.mp4");
    let (code, stdout, stderr) =
        desk.run_with(&[("REENACT_TEXT_MODELS", ".")], "convert bug.mp4 --json");
    assert!(code == 0 && stderr.contains("no text was read"), "{stderr}");
    assert!(
        stdout.contains("tap") && !stdout.contains("Checkout"),
        "{stdout}"
    );
    for secret in ["typing.mp4", "typing/pin_pad.mp4"] {
        desk.copy(secret, "keys.mp4");
        let (code, stdout, stderr) =
            desk.run_with(&[("REENACT_TEXT_MODELS", ".")], "convert keys.mp4 --json");
        assert!(
            code == 2 && stdout.is_empty() && stderr.contains("scripts/setup"),
            "{secret}: {stderr}"
        );
    }
}

#[test]
fn a_folder_is_converted_past_a_bad_file_and_a_clash_of_names() {
    let desk = Desk::new();
    fs::create_dir(desk.path("in")).unwrap();
    for name in ["in/a.mkv", "in/a.mp4", "in/c.MP4"] {
        desk.copy("legacy_on_black.mp4", name);
    }
    fs::write(desk.path("in/b.mp4"), "broken").unwrap();
    fs::write(desk.path("in/notes.txt"), "no video").unwrap();
    let (code, stdout, stderr) = desk.run("convert in -o out");
    let mut written: Vec<_> = stdout.lines().collect();
    written.sort_unstable();
    assert_eq!(
        (code, written),
        (2, vec!["out/a.replay.yaml", "out/c.replay.yaml"])
    );
    assert!(
        [
            "in/b.mp4: this is not a video",
            "in/a.mp4: its script would replace",
            "2 of 4"
        ]
        .iter()
        .all(|part| stderr.contains(part)),
        "{stderr}"
    );
}

#[test]
fn key_frames_show_no_dot_even_while_the_last_one_fades() {
    let desk = Desk::new();
    desk.copy("legacy_on_black.mp4", "slow.mp4");
    // The same tap at three places, each landing before the one before has faded.
    let shifted = |index: u32| {
        format!(
            "[0]tpad=start={},pad=iw+200:ih:{}:0,crop=iw-200:ih:0:0[{index}v]",
            3 * index,
            60 * index
        )
    };
    let graph = format!(
        "{};{};{};[0v][1v]blend=c0_mode=lighten[b];[b][2v]blend=c0_mode=lighten",
        shifted(0),
        shifted(1),
        shifted(2)
    );
    desk.ffmpeg(&format!(
        "-t 1.2 -i slow.mp4 -filter_complex {graph} -crf 12 fast.mp4"
    ));
    assert_eq!(desk.run("convert fast.mp4").0, 0);
    let steps = Script::load(&desk.path("fast.replay.yaml")).unwrap().steps;
    let is_tap = |step: &&Step| matches!(step.kind, StepKind::Touch(Touch::Tap { .. }));
    assert_eq!(steps.iter().filter(is_tap).count(), 3);
    for step in steps {
        for frame in [step.before, step.after] {
            let picture = frame.unwrap().load(desk.0.path()).unwrap();
            assert!(
                picture
                    .rows()
                    .skip(picture.height() as usize / 6)
                    .flatten()
                    .all(|pixel| pixel[1] < 24),
                "a dot shows on the black screen"
            );
        }
    }
}

#[test]
fn the_overlay_is_the_video_with_marks_on_it() {
    let desk = Desk::new();
    desk.copy("legacy_on_black.mp4", "bug.mp4");
    let (code, listing, _) = desk.run("analyze bug.mp4 --overlay out.mp4");
    assert_eq!((code, listing.lines().count()), (0, 4), "{listing}");
    let marked = |time: &str| {
        desk.ffmpeg(&format!(
            "-y -i out.mp4 -ss {time} -frames:v 1 -vf crop=iw-20:ih-20 frame.png"
        ));
        let picture = image::open(desk.path("frame.png")).unwrap().into_rgb8();
        picture
            .pixels()
            .filter(|pixel| pixel[1] > 150 && pixel[0] < 80)
            .count()
    };
    assert_eq!(marked("0.2"), 0);
    assert!(marked("0.7") > 100);
}

#[test]
fn without_onnx_runtime_auto_takes_the_template_and_says_so() {
    let desk = Desk::new();
    desk.copy("legacy_on_white.mp4", "bug.mp4");
    let missing = [("ORT_DYLIB_PATH", "./absent.so")];
    let (code, stdout, stderr) = desk.run_with(&missing, "analyze bug.mp4 --json");
    let found: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(
        (
            code,
            &found["detector"],
            found["gestures"].as_array().unwrap().len()
        ),
        (0, &"template".into(), 3)
    );
    assert!(stderr.contains("scripts/setup"), "{stderr}");
    let (code, _, stderr) = desk.run_with(&missing, "analyze bug.mp4 --detector model");
    assert!(code == 2 && stderr.contains("ONNX Runtime"), "{stderr}");
}

#[test]
fn the_runtime_keeps_no_telemetry() {
    let home = tempfile::tempdir().unwrap();
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_reenact"))
        .args(["analyze", "testdata/videos/demo.mp4", "--detector", "model"])
        .env_clear()
        .envs(["HOME", "TMPDIR"].map(|name| (name, home.path())))
        .env("XDG_DATA_HOME", dirs::data_dir().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 0);
}
