//! Looking before acting: scripts with key frames, on an app in memory and a clock that never sleeps.

mod support;

use std::time::Duration;

use reenact::replay::{
    Help, Note, Observer, Options, Outcome, Placement, Preparation, Replay, RunResult, Stuck,
    Verdict,
};
use reenact::script::Script;
use support::fake::FakeClock;
use support::grocer::Grocer;
use support::script_text;
use tempfile::TempDir;

const ORDER: [&str; 3] = ["Honey", "Add one", "Pay now"];
const SMALL: [f32; 2] = [320.0, 480.0];
const TABLET: [f32; 2] = [600.0, 1120.0];

type Recording = (Script, TempDir);

fn record(deeds: &[&str], set_up: impl FnOnce(&mut Grocer<'_>)) -> Recording {
    let clock = FakeClock::default();
    let mut grocer = Grocer::new(&clock);
    set_up(&mut grocer);
    grocer.record(deeds)
}

fn written(steps: &[&str]) -> Recording {
    (
        Script::parse(&script_text(steps)).unwrap(),
        tempfile::tempdir().unwrap(),
    )
}

fn replay_with(
    (script, folder): &Recording,
    options: Options,
    observer: &mut dyn Observer,
    set_up: impl FnOnce(&mut Grocer<'_>),
) -> (RunResult, Vec<String>) {
    let clock = FakeClock::default();
    let mut grocer = Grocer::new(&clock);
    set_up(&mut grocer);
    let options = Options {
        folder: folder.path().into(),
        ..options
    };
    let run = Replay::new(script, options)
        .unwrap()
        .run_with(&mut grocer, &clock, observer);
    (run.unwrap(), grocer.log)
}

fn replay(recording: &Recording, set_up: impl FnOnce(&mut Grocer<'_>)) -> (RunResult, Vec<String>) {
    replay_with(recording, Options::default(), &mut |_| {}, set_up)
}

#[track_caller]
fn assert_ends((run, log): &(RunResult, Vec<String>), verdict: Verdict, deeds: &[&str]) {
    assert_eq!(
        (run.verdict, &log[..]),
        (
            verdict,
            &deeds.iter().map(|it| it.to_string()).collect::<Vec<_>>()[..]
        ),
        "{run:#?}"
    );
}

#[test]
fn a_wrong_value_is_told_from_its_fix_on_another_screen_and_theme() {
    let order = record(&ORDER, |_| {});
    for (fixed, verdict) in [(false, Verdict::Reproduced), (true, Verdict::NotReproduced)] {
        let ran = replay(&order, |it| {
            (it.size, it.dark, it.fixed) = (TABLET, true, fixed)
        });
        assert_ends(&ran, verdict, &ORDER);
        assert_eq!(ran.0.steps[0].placement, Some(Placement::Widget));
        assert_eq!(
            ran.0.reason.contains("\"Total: NaN\""),
            fixed,
            "{}",
            ran.0.reason
        );
    }
}

#[test]
fn a_slow_target_is_waited_for_and_a_fast_one_is_not() {
    let order = record(&ORDER, |_| {});
    let slow = replay(&order, |it| it.delay = Duration::from_secs(2));
    assert_ends(&slow, Verdict::Reproduced, &ORDER);
    assert!(
        slow.0.steps[1..].iter().all(|step| step.waited_ms >= 2000),
        "{:#?}",
        slow.0
    );
    assert!(replay(&order, |_| {}).0.duration_ms < 1500);
}

#[test]
fn a_blind_replay_misses_where_the_loop_scrolls() {
    let order = record(&ORDER, |_| {});
    let ran = replay(&order, |it| it.size = SMALL);
    assert_ends(
        &ran,
        Verdict::Reproduced,
        &["scroll", "Honey", "Add one", "Pay now"],
    );
    assert_eq!(ran.0.steps[0].notes, [Note::Scrolled(1)]);
    let blind = Options {
        blind: true,
        ..Options::default()
    };
    let (run, log) = replay_with(&order, blind, &mut |_| {}, |it| it.size = SMALL);
    assert_eq!(
        (run.steps[0].placement, &*log[0]),
        (Some(Placement::Coordinates), "Eggs")
    );
}

#[test]
fn a_scroll_is_skipped_only_where_it_is_needless() {
    let deeds = ["scroll", "Peppers", "Pay now"];
    let order = record(&deeds, |_| {});
    assert_ends(&replay(&order, |_| {}), Verdict::Reproduced, &deeds);
    assert_ends(
        &replay(&order, |it| it.size = TABLET),
        Verdict::Reproduced,
        &deeds[1..],
    );
}

#[test]
fn a_missing_widget_or_a_lost_tap_diverges_and_nothing_is_repeated() {
    let order = record(&ORDER, |_| {});
    let (run, log) = replay(&order, |it| it.missing = "Add one");
    assert_eq!(
        (run.verdict, run.failed_step),
        (Verdict::Diverged, Some(2)),
        "{run:#?}"
    );
    assert!(log[1..].iter().all(|deed| deed == "scroll"), "{log:?}");

    let (run, log) = replay(&order, |it| it.dead = "Honey");
    assert!(
        run.reason
            .ends_with("step 1 (line 4) had no effect on the screen"),
        "{run:#?}"
    );
    assert_eq!(log.iter().filter(|deed| *deed != "scroll").count(), 1);

    // Without that tap, the fixed total proves nothing.
    let ran = replay(&order, |it| (it.dead, it.fixed) = ("Add one", true));
    assert_ends(&ran, Verdict::Diverged, &ORDER);
    assert_eq!(ran.0.failed_step, Some(2));
}

#[test]
fn a_wrong_first_screen_is_named_and_left_alone() {
    let later_part = Options {
        steps: 1..3,
        ..Options::default()
    };
    let ran = replay_with(&record(&ORDER, |_| {}), later_part, &mut |_| {}, |_| {});
    assert_ends(&ran, Verdict::Diverged, &[]);
    assert!(
        ran.0.reason.contains("begins on another screen"),
        "{}",
        ran.0.reason
    );
}

#[test]
fn dialogs_may_be_added_missing_or_worded_otherwise() {
    let rules = || Options {
        dismiss: vec!["Not now".into()],
        ..Options::default()
    };
    let nagged = ["Honey", "Not now", "Add one", "Pay now"];
    let ran = replay_with(&record(&ORDER, |_| {}), rules(), &mut |_| {}, |it| {
        it.nags = true
    });
    assert_ends(&ran, Verdict::Reproduced, &nagged);
    assert_ends(
        &replay(&record(&nagged, |it| it.nags = true), |_| {}),
        Verdict::Reproduced,
        &ORDER,
    );

    let shared = record(&["Honey", "Share", "permission Allow", "Pay now"], |it| {
        it.allow = Some("Allow")
    });
    let ran = replay(&shared, |it| it.allow = Some("Only this time"));
    assert_ends(
        &ran,
        Verdict::Reproduced,
        &["Honey", "Share", "Only this time", "Pay now"],
    );
    let ran = replay(&shared, |_| {});
    assert_ends(&ran, Verdict::Reproduced, &["Honey", "Share", "Pay now"]);
    assert_eq!(ran.0.steps[2].outcome, Outcome::Skipped);
}

#[test]
fn typed_text_must_arrive() {
    let noted = record(&["Honey", "type runny", "Pay now"], |_| {});
    let ran = replay(&noted, |_| {});
    assert_ends(&ran, Verdict::Reproduced, &["Honey", "runny", "Pay now"]);
    assert_eq!(ran.0.steps[1].notes, []);
    assert_ends(
        &replay(&noted, |it| it.dead = "typing"),
        Verdict::Diverged,
        &["Honey"],
    );
}

#[test]
fn a_script_without_frames_goes_by_labels() {
    let steps = [
        "tap: Radishes",
        "tap: Pay now",
        "expect: {text: \"Total: NaN\"}",
        "expect: {no_text: Sorry}",
    ];
    let (run, log) = replay(&written(&steps), |_| {});
    assert_eq!(
        (run.verdict, &log[log.len() - 2..]),
        (
            Verdict::Reproduced,
            &["Radishes".to_owned(), "Pay now".to_owned()][..]
        ),
        "{run:#?}"
    );

    let (script, _lost) = record(&ORDER, |_| {});
    let lost = (script, tempfile::tempdir().unwrap());
    let part = Options {
        steps: 0..3,
        ..Options::default()
    };
    let ran = replay_with(&lost, part, &mut |_| {}, |it| it.size = TABLET);
    assert_ends(&ran, Verdict::Completed, &ORDER);
    assert_eq!(ran.0.steps[0].notes, [Note::NoFrame]);
}

#[test]
fn another_app_is_touched_only_when_the_user_allows_it() {
    let script = written(&["tap: Honey", "tap: Add one"]);
    let ran = replay(&script, |it| it.front = Some("com.example.bank"));
    assert_ends(&ran, Verdict::Diverged, &["Honey"]);
    let allowed = Options {
        other_apps: vec!["com.example.bank".into()],
        ..Options::default()
    };
    let ran = replay_with(&script, allowed, &mut |_| {}, |it| {
        it.front = Some("com.example.bank")
    });
    assert_ends(&ran, Verdict::Completed, &["Honey", "Add one"]);
}

#[test]
fn a_variable_shows_in_no_screen_and_no_reason() {
    let steps = ["tap: Honey", "type: ${PIN}", "tap: Add one", "tap: Pay now"];
    let options = Options {
        variables: [("PIN".into(), "swordfish".into())].into(),
        keep_screens: true,
        ..Options::default()
    };
    let (run, _) = replay_with(&written(&steps), options, &mut |_| {}, |_| {});
    assert!(!format!("{run:?}").contains("swordfish"));
    assert_eq!(run.steps[2].replayed, None);
    let picture = image::load_from_memory(&run.last_screen.unwrap().jpeg)
        .unwrap()
        .into_rgb8();
    let lines = reenact::vision::Scene::new(&picture, Some(1.35))
        .lines()
        .unwrap()
        .to_vec();
    let read: String = lines.iter().map(|line| line.text.as_str()).collect();
    assert!(
        read.contains("Thank you") && !read.contains("fish"),
        "{read}"
    );
}

#[test]
fn repeats_that_disagree_are_flaky_and_a_reset_cures_that() {
    let (script, _) = written(&[
        "tap: Honey",
        "tap: Add one",
        "expect: {text: \"basket: 1\"}",
    ]);
    let replay = Replay::new(&script, Options::default()).unwrap();
    for (reset, verdict) in [(false, Verdict::Flaky), (true, Verdict::Reproduced)] {
        let (clock, preparation) = (
            FakeClock::default(),
            Preparation {
                reset,
                ..Preparation::default()
            },
        );
        let result = replay.repeat(
            2,
            &preparation,
            &mut Grocer::new(&clock),
            &clock,
            &mut |_| {},
        );
        assert_eq!(
            (result.verdict, result.runs.len()),
            (verdict, 2),
            "{result:#?}"
        );
    }
}

#[test]
fn a_person_can_put_another_step_in_place_of_a_stuck_one() {
    struct Person;

    impl Observer for Person {
        fn step_begins(&mut self, _: usize) {}

        fn help(&mut self, stuck: &Stuck<'_>) -> Help {
            assert_eq!(stuck.reason, "nothing on the screen says \"Check out\"");
            Help::Replace(Box::new(written(&["tap: Pay now"]).0.steps.remove(0)))
        }
    }
    let script = written(&["tap: Honey", "tap: Check out", "expect: {text: Total}"]);
    let (run, log) = replay_with(&script, Options::default(), &mut Person, |_| {});
    assert_eq!(
        (run.verdict, log.last().unwrap().as_str()),
        (Verdict::Reproduced, "Pay now")
    );
}
