//! Exploring and minimising, on an app in memory and, through the command line, on Chromium.

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use reenact::device::Device;
use reenact::explore::strategy::{Model, Since};
use reenact::explore::{Dex, Exploration, Journal, Options, Strategy, changed_activities, explore};
use reenact::replay::{self, Effort, MinimizeError, Preparation, minimize};
use reenact::script::{Script, Step};
use serde_json::Value;
use support::fake::FakeClock;
use support::grocer::Grocer;

fn run(
    folder: &Path,
    options: Options,
    strategy: &mut dyn Strategy,
    set_up: fn(&mut Grocer<'_>),
) -> Exploration {
    let clock = FakeClock::default();
    let mut connect = || {
        let mut grocer = Grocer::new(&clock);
        grocer.size = [320.0, 480.0];
        set_up(&mut grocer);
        Ok(Box::new(grocer) as Box<dyn Device>)
    };
    let options = Options {
        folder: folder.to_owned(),
        ..options
    };
    let fresh = Preparation {
        reset: true,
        ..Preparation::default()
    };
    explore(
        &options,
        &fresh,
        strategy,
        &mut connect,
        &clock,
        &mut |_| {},
    )
    .unwrap()
}

fn actions(most_actions: usize) -> Options {
    Options {
        most_actions,
        ..Options::default()
    }
}

fn verbs_and_labels(script: &Script) -> Vec<String> {
    let short = |step: &Step| step.to_string().split(" at ").next().unwrap().to_owned();
    script.steps.iter().map(short).collect()
}

#[test]
fn a_crash_comes_out_short_and_confirmed_and_nothing_is_paid() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options {
        until_crash: true,
        ..actions(300)
    };
    let found = run(folder.path(), options, &mut Model::new(1), |it| {
        it.fatal = &["Add one", "Share"]
    });
    let [crash] = &found.crashes[..] else {
        panic!("{found:?}")
    };
    let script = Script::load(&folder.path().join(&crash.script)).unwrap();
    assert_eq!(crash.doubt, None);
    assert_eq!(
        verbs_and_labels(&script)[1..],
        ["tap \"Add one\"", "tap \"Share\"", "expect crash"]
    );
    let seen = fs::read_to_string(folder.path().join("journal.jsonl")).unwrap();
    assert!(seen.contains("Pay now") && !seen.contains("Thank you"));
}

#[test]
fn a_lost_target_is_opened_again_and_another_app_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let found = run(folder.path(), actions(30), &mut Model::new(1), |it| {
        (it.lasts, it.front) = (12, Some("com.other"))
    });
    assert!(
        found.actions >= 30 && found.reconnections >= 2 && !found.broke_off,
        "{found:?}"
    );
    let seen = fs::read_to_string(folder.path().join("journal.jsonl")).unwrap();
    assert!(seen.contains(r#""end":"left""#) && !seen.contains("Add one"));
}

#[test]
fn an_update_shows_as_its_changes_and_no_update_as_none() {
    let scratch = tempfile::tempdir().unwrap();
    let old = scratch.path().join("old");
    let free = || Options {
        never: Vec::new(),
        ..actions(40)
    };
    run(&old, free(), &mut Model::new(1), |_| {});
    let since = |name: &str, set_up| {
        let mut strategy = Since::new(Journal::read(&old).unwrap(), Vec::new(), 1);
        run(
            &scratch.path().join(name),
            Options {
                earlier: Some(old.clone()),
                ..free()
            },
            &mut strategy,
            set_up,
        )
    };
    let same = since("same", |_| {});
    assert!(same.changes.is_empty() && same.actions <= 20, "{same:?}");
    let changes = since("new", |it| (it.fixed, it.missing) = (true, "Share")).changes;
    assert!(changes.iter().any(|it| it.gone == ["Share"]), "{changes:?}");
    assert!(
        changes
            .iter()
            .any(|it| it.action == "tap \"Pay now\"" && it.came[0].starts_with("Total")),
        "{changes:?}"
    );
}

#[test]
fn a_wandering_script_shrinks_to_what_its_symptom_needs() {
    let clock = FakeClock::default();
    let deeds = [
        "scroll",
        "Kale",
        "Share",
        "Add one",
        "Share",
        "type ripe",
        "Add one",
        "Pay now",
    ];
    let (mut script, frames) = Grocer::new(&clock).record(&deeds);
    let symptom =
        Script::parse(&support::script_text(&["expect: {text: \"Total: NaN\"}"])).unwrap();
    *script.steps.last_mut().unwrap() = symptom.steps[0].clone();
    let options = replay::Options {
        folder: frames.path().to_owned(),
        ..replay::Options::default()
    };
    let shrink = |fixed, time| {
        let (mut grocer, effort) = (
            Grocer::new(&clock),
            Effort {
                time,
                confirmations: 2,
            },
        );
        grocer.fixed = fixed;
        minimize(
            &script,
            &options,
            effort,
            &Preparation::default(),
            &mut grocer,
            &clock,
            &mut |_| {},
        )
    };
    let shortest = shrink(false, Duration::from_secs(600)).unwrap();
    assert_eq!(
        verbs_and_labels(&shortest.script),
        [
            "tap \"Kale\"",
            "tap \"Pay now\"",
            "expect text \"Total: NaN\""
        ]
    );
    assert!(shortest.confirmed && shortest.cut_short.is_none());
    let hurried = shrink(false, Duration::ZERO).unwrap();
    assert_eq!(
        (hurried.script.steps.len(), hurried.cut_short.as_deref()),
        (9, Some("the time ran out"))
    );
    assert!(matches!(
        shrink(true, Duration::from_secs(600)),
        Err(MinimizeError::NotReproduced(_))
    ));
}

#[test]
fn a_changed_method_counts_for_the_activities_that_reach_it() {
    let [old, new] =
        ["old", "new"].map(|name| Path::new("testdata/apk").join(name).with_extension("apk"));
    // `About` is the same, though every string, method and resource that it names has another number.
    assert_eq!(
        changed_activities(&old, &new).unwrap(),
        ["com.example.Cart", "com.example.Search"]
    );
    assert!(changed_activities(&new, &new).unwrap().is_empty());
    let refusal = changed_activities(Path::new("README.md"), &new)
        .unwrap_err()
        .to_string();
    assert!(
        refusal.starts_with("cannot read the code in README.md"),
        "{refusal}"
    );
}

#[test]
fn a_damaged_dex_is_refused_or_read_but_never_panics() {
    let mut archive =
        zip::ZipArchive::new(fs::File::open("testdata/apk/new.apk").unwrap()).unwrap();
    let mut whole = Vec::new();
    std::io::copy(&mut archive.by_name("classes.dex").unwrap(), &mut whole).unwrap();
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let mut bytes = whole.clone();
        (0..rng.usize(1..6)).for_each(|_| bytes[rng.usize(..whole.len())] = rng.u8(..));
        refused += usize::from(Dex::parse(&bytes).is_none());
    }
    assert!(Dex::parse(&whole).is_some() && refused > 2000, "{refused}");
}

const SIGN_IN: &str = r#"<meta name=viewport content="width=device-width"><body style="font: 20px sans-serif; margin: 120px 30px">
<h1>Sign in</h1><div>Welcome back</div>
<p><input placeholder=Password style="font: inherit" oninput="document.querySelector('p + p').hidden = value != 'swordfish'">
<p hidden><button style="font: inherit" onclick="(function open() { throw Error('bad key swordfish') })()">Open &lt;vault&gt;</button>"#;

#[test]
fn a_program_explores_a_page_with_a_secret_that_is_written_nowhere() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("page.html"), SIGN_IN).unwrap();
    let program = r#"program:jq -c --unbuffered '.widgets | (map(select(.name | test("vault"))) | .[0].at) as $button
        | if $button then {do: "tap", at: $button} else {do: "type", at: map(select(.is_field))[0].at} end'"#;
    let reenact = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
        command
            .current_dir(&folder)
            .args(arguments)
            .env("REENACT_VAR_FIELD_PASSWORD", "swordfish");
        let output = command
            .args(["--device", "chrome:page.html", "--page-errors", "--json"])
            .output()
            .unwrap();
        let told = serde_json::from_slice::<Value>(&output.stdout);
        (
            output.status.code(),
            told.unwrap_or_else(|_| panic!("{output:?}")),
        )
    };
    let flags = [
        "--field",
        "password",
        "--first-crash",
        "--max-actions",
        "12",
        "--minimize-time",
        "0",
    ];
    let (code, told) = reenact(&[&["explore", "--strategy", program], &flags[..]].concat());
    assert_eq!(
        (code, told["crashes"][0]["summary"].as_str()),
        (Some(1), Some("Error: bad key ${FIELD_PASSWORD}"))
    );
    let (code, told) = reenact(&[
        "minimize",
        "explore-1/crash-1.replay.yaml",
        "--confirm",
        "1",
    ]);
    assert_eq!((code, told["steps"].as_u64()), (Some(0), Some(4)), "{told}");
    for file in [
        "journal.jsonl",
        "report.html",
        "crash-1.replay.yaml",
        "crash-1.min.replay.yaml",
    ] {
        let text = fs::read_to_string(folder.path().join("explore-1").join(file)).unwrap();
        assert!(
            !text.contains("swordfish") && !(file.ends_with("html") && text.contains("<vault>")),
            "{file}"
        );
    }
}
