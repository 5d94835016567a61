//! The script format: what it reads, what it writes, and what it refuses.
//!
//! `REENACT_UPDATE=1` rewrites the schema and the expected messages.

use std::fs;
use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reenact::geometry::ScreenPoint;
use reenact::script::{
    Expectation, FrameError, FramePath, Key, MAX_SCRIPT_BYTES, MissingVariable, Orientation,
    Script, Step, StepKind, Stroke, Template, Touch, Variables, json_schema,
};

const SHORT: &str = include_str!("../testdata/scripts/short.replay.yaml");
const EVERY_KEY: &str = include_str!("../testdata/scripts/every_key.replay.yaml");

fn assert_file_holds(path: &str, actual: &str) {
    if std::env::var_os("REENACT_UPDATE").is_some() {
        fs::write(path, actual).unwrap();
    }
    let expected = fs::read_to_string(path).unwrap();
    assert_eq!(
        actual, expected,
        "{path} is stale; REENACT_UPDATE=1 rewrites it"
    );
}

fn kinds(text: &str) -> Vec<StepKind> {
    let script = Script::parse(text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    script.steps.into_iter().map(|step| step.kind).collect()
}

#[test]
fn reads_the_short_form() {
    let point = |x, y| ScreenPoint { x, y };
    let swipe = Stroke::straight(
        point(0.5, 0.8),
        point(0.5, 0.31),
        Duration::from_millis(180),
    );
    assert_eq!(
        kinds(SHORT),
        [
            StepKind::Touch(Touch::Tap {
                at: point(0.8611, 0.9142),
                hold: None
            }),
            StepKind::Type(Template::literal("Groceries")),
            StepKind::Touch(Touch::Swipe(swipe)),
            StepKind::Rotate(Orientation::Landscape),
            StepKind::Key(Key::Back),
            StepKind::Expect(Expectation::Crash),
        ]
    );
    let first = &Script::parse(SHORT).unwrap().steps[0];
    assert_eq!(
        (first.label.as_deref(), first.line),
        (Some("New note"), Some(5))
    );
}

#[test]
fn writes_every_key_as_it_was_read() {
    let script = Script::parse(EVERY_KEY).unwrap();
    assert_eq!(script.to_yaml(), EVERY_KEY);
    assert_eq!(
        Script::parse(&script.to_json()).unwrap().to_yaml(),
        EVERY_KEY
    );
}

#[test]
fn a_typing_step_in_json_is_its_text() {
    let json: serde_json::Value =
        serde_json::from_str(&Script::parse(SHORT).unwrap().to_json()).unwrap();
    assert_eq!(json["steps"][1], serde_json::json!({"type": "Groceries"}));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let windows = format!("\u{feff}{}", EVERY_KEY.replace('\n', "\r\n"));
    assert_eq!(Script::parse(&windows), Script::parse(EVERY_KEY));
}

#[test]
fn unquoted_text_keeps_its_spelling() {
    for text in ["007", "1.10", "no", "true", "0x1F", "1e3", "it’s"] {
        assert_eq!(
            kinds(&format!("reenact: 1\nsteps:\n  - type: {text}\n")),
            [StepKind::Type(Template::literal(text))]
        );
    }
}

#[test]
fn refusals_name_the_place_and_the_cure() {
    let mut files: Vec<_> = fs::read_dir("testdata/scripts/refused")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    let messages: String = (files.iter())
        .map(|file| {
            format!(
                "{}\n",
                Script::load(file).expect_err(file.to_str().unwrap())
            )
        })
        .collect();
    assert_file_holds(
        "testdata/scripts/refused.txt",
        &messages.replace("testdata/scripts/refused/", ""),
    );
}

#[test]
fn refuses_what_is_over_a_size_limit() {
    let error = Script::parse(&SHORT.replace("Groceries", &"x".repeat(10_001))).unwrap_err();
    assert!(
        error.message.contains("10000 characters at most"),
        "{error}"
    );
    let error = Script::parse(&format!("{SHORT}#{}", "x".repeat(MAX_SCRIPT_BYTES))).unwrap_err();
    assert!(error.message.contains("4 MB at most"), "{error}");
}

#[test]
fn the_published_schema_is_current() {
    assert_file_holds("docs/script.schema.json", &json_schema());
}

#[test]
fn variables_come_only_from_the_caller_and_expand_once() {
    let template: Template = "${A}-$${A}-${PATH}".parse().unwrap();
    let mut variables = Variables::from([("A".into(), "${PATH}".into())]);
    assert_eq!(
        template.expand(&variables),
        Err(MissingVariable("PATH".into()))
    );
    variables.insert("PATH".into(), "b".into());
    assert_eq!(template.expand(&variables).unwrap(), "${PATH}-${A}-b");
}

#[test]
fn a_frame_cannot_leave_the_folder_through_a_link() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("script");
    fs::create_dir(&folder).unwrap();
    let picture = image::RgbImage::new(2, 3);
    picture.save(root.path().join("outside.png")).unwrap();
    picture.save(folder.join("inside.png")).unwrap();
    std::os::unix::fs::symlink(Path::new(".."), folder.join("up")).unwrap();

    let load = |path: &str| path.parse::<FramePath>().unwrap().load(&folder);
    assert_eq!(load("inside.png").unwrap(), picture);
    assert!(matches!(
        load("up/outside.png"),
        Err(FrameError::Outside(_))
    ));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),

        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_survives_writing_and_reading(
        text in r#"([${}"'\\#: “\n\r\t\x00\x7f\u{85}\u{2028}\u{feff}\u{ffff}]|.){1,12}"#,
    ) {
        let template = Template::literal(&text);
        prop_assert_eq!(&template.expand(&Variables::new()).unwrap(), &text);
        let kind = StepKind::Expect(Expectation::Text(Template::literal(&format!("a{text}"))));
        let script = Script {
            steps: vec![
                Step { label: Some(text.clone()), ..Step::new(StepKind::Type(template)) },
                Step::new(kind),
            ],
            ..Script::default()
        };
        for written in [script.to_yaml(), script.to_json()] {
            let mut read = Script::parse(&written).unwrap();
            read.steps.iter_mut().for_each(|step| step.line = None);
            prop_assert_eq!(&read, &script);
        }
    }

    #[test]
    fn a_damaged_script_reads_or_gives_one_line(
        at in 0..EVERY_KEY.chars().count(),
        cut in 0..8usize,
        junk in r"[-:\[\]{},%&*! \n\x1b0-9a-z]{0,3}",
    ) {
        let letters = EVERY_KEY.chars();
        let text: String =
            letters.clone().take(at).chain(junk.chars()).chain(letters.skip(at + cut)).collect();
        match Script::parse(&text) {
            Ok(script) => prop_assert!(Script::parse(&script.to_yaml()).is_ok()),
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
        }
    }
}

#[test]
fn the_scripts_in_the_manual_load() {
    for page in ["README.md", "docs/script.md", "docs/typing.md"] {
        let text = fs::read_to_string(page).unwrap();
        let blocks: Vec<_> = text.split("```yaml\n").skip(1).collect();
        assert!(!blocks.is_empty(), "{page}");
        for block in blocks.iter().map(|it| it.split("```").next().unwrap()) {
            let head = if block.contains("reenact: 1") {
                ""
            } else {
                "reenact: 1\nsteps:\n"
            };
            let loaded = Script::parse(&format!("{head}{block}"));
            assert!(loaded.is_ok(), "{page}: {loaded:?}");
        }
    }
}

#[test]
fn a_script_saved_by_powershell_reads_the_same() {
    let text = format!("\u{feff}{}", EVERY_KEY.replace('\n', "\r\n"));
    let file = tempfile::NamedTempFile::with_prefix("café bug ").unwrap();
    fs::write(
        &file,
        Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
    )
    .unwrap();
    assert_eq!(
        Script::load(file.path()).unwrap(),
        Script::parse(EVERY_KEY).unwrap()
    );
}
