//! Waiting, checking and verdicts, on a target in memory with a clock that never sleeps.

mod support;

use reenact::device::{Action, Key};
use reenact::geometry::{DevicePoint, Rotation};
use reenact::replay::{Note, Options, Outcome, Replay, ReplayError, RunResult, Verdict};
use reenact::script::Script;
use support::fake::{FakeClock, FakePhone};
use support::script_text;

const BACK: &str = "key: back";

struct Ran {
    result: Result<RunResult, ReplayError>,
    /// Milliseconds before each action.
    gaps: Vec<u64>,
    actions: Vec<Action>,
}

impl Ran {
    fn run(&self) -> &RunResult {
        self.result.as_ref().unwrap()
    }

    fn outcomes(&self) -> Vec<Outcome> {
        self.run().steps.iter().map(|step| step.outcome).collect()
    }

    fn error(&self) -> String {
        self.result.as_ref().unwrap_err().to_string()
    }
}

fn replay_text(text: &str, options: Options, set_up: impl FnOnce(&mut FakePhone<'_>)) -> Ran {
    let (script, clock) = (Script::parse(text).unwrap(), FakeClock::default());
    let mut phone = FakePhone::new(&clock);
    set_up(&mut phone);
    let result =
        Replay::new(&script, options).and_then(|it| it.run_with(&mut phone, &clock, &mut |_| {}));
    let (gaps, actions) = phone.log.into_iter().unzip();
    Ran {
        result,
        gaps,
        actions,
    }
}

fn replay(steps: &[&str], set_up: impl FnOnce(&mut FakePhone<'_>)) -> Ran {
    replay_text(&script_text(steps), Options::default(), set_up)
}

#[test]
fn launches_turns_and_sends_exactly_the_steps() {
    let text = "reenact: 1\napp: com.example\nscreen: {width: 800, height: 360}\n\
                vars: {A: \"1\", B: \"2\"}\nsteps:\n\
                - tap: [50%, 50%]\n- type: \"${A}${B}\"\n- rotate: portrait\n- tap: [50%, 50%]\n";
    let options = Options {
        variables: [("B".into(), "secret".into())].into(),
        ..Options::default()
    };
    let ran = replay_text(text, options, |_| {});
    let [
        Action::Launch(app),
        Action::Rotate(Rotation::R90),
        Action::Touch(wide),
        Action::Text(typed),
        Action::Rotate(Rotation::R0),
        Action::Touch(tall),
    ] = &ran.actions[..]
    else {
        panic!("{:?}", ran.actions);
    };
    assert_eq!((app.as_str(), typed.as_str()), ("com.example", "1secret"));
    assert_eq!(
        wide.frames[0].events[0].point,
        DevicePoint { x: 200.0, y: 90.0 }
    );
    assert_eq!(
        tall.frames[0].events[0].point,
        DevicePoint { x: 90.0, y: 200.0 }
    );
    assert_eq!(ran.run().verdict, Verdict::Completed);
    assert!(!format!("{:?}", ran.run()).contains("secret"));
}

#[test]
fn what_cannot_be_done_is_refused_before_the_first_step() {
    for (step, message) in [
        ("key: menu", "no Menu key"),
        (
            "type: \"${HOME}\"",
            "the variable HOME has no value; give it with --var HOME=VALUE or in REENACT_VAR_HOME",
        ),
        (
            "app: close",
            "the app has no name; give it with --app, or as `app` in the script",
        ),
    ] {
        let ran = replay(&[BACK, step], |phone| phone.text = |_| None);
        assert_eq!(
            ran.error(),
            format!("cannot replay step 2 (line 5): {message}")
        );
        assert_eq!(ran.actions, []);
    }
}

#[test]
fn waits_for_a_late_answer_and_for_its_animation() {
    let ran = replay(&[BACK, BACK], |phone| {
        phone.answered = |at| at.actions.saturating_sub(usize::from(at.since_ms < 600));
        phone.moving = |at| {
            if at.actions == 1 && (600..2000).contains(&at.since_ms) {
                150
            } else {
                0
            }
        };
    });
    assert_eq!(ran.gaps[1], 2150);
}

#[test]
fn a_step_without_an_answer_gets_its_recorded_time_and_a_note() {
    let steps = ["{key: back, time: 1s}", "{key: back, time: 4s}"];
    let ran = replay(&steps, |phone| phone.answered = |_| 0);
    assert_eq!(ran.gaps[1], 3000);
    assert_eq!(ran.run().steps[0].notes, [Note::NoAnswer]);
}

#[test]
fn a_spinner_or_a_video_stalls_only_the_first_step() {
    let spinner = replay(&[BACK; 3], |phone| phone.moving = |_| 24);
    assert_eq!(spinner.gaps, [1750, 100, 100]);
    let video = replay(&[BACK; 3], |phone| phone.moving = |_| 150);
    assert_eq!(video.gaps, [5100, 100, 100]);
    assert_eq!(video.run().steps[0].notes, [Note::StillMoving]);
}

#[test]
fn a_hidden_screen_is_waited_for_blindly_and_said_so() {
    let steps = ["{key: back, time: 1s}", "{key: back, time: 3.5s}"];
    let ran = replay(&steps, |phone| phone.hidden = true);
    assert_eq!(ran.gaps[1], 2500);
    assert_eq!(ran.run().steps[1].notes, [Note::Hidden]);
}

#[test]
fn bursts_keep_their_rhythm_and_separate_taps_never_pair() {
    let taps = [
        "{tap: [50%, 10%], time: 1s}",
        "{tap: [50%, 10%], time: 1.2s}",
        "{tap: [50%, 10%], time: 3s}",
        "{tap: [50%, 90%], time: 5s}",
    ];
    assert_eq!(replay(&taps, |_| {}).gaps[1..], [140, 350, 100]);
    let options = Options {
        recorded_timing: true,
        ..Options::default()
    };
    assert_eq!(
        replay_text(&script_text(&taps), options, |_| {}).gaps[1..],
        [140, 1740, 1940]
    );
}

#[test]
fn a_text_decides_between_reproduced_and_not() {
    let steps = [BACK, "expect: {text: \"Total: NaN\"}"];
    let late = replay(&steps, |phone| {
        phone.text = |at| {
            Some(if at.since_ms > 3000 {
                "Total:\u{a0}NaN"
            } else {
                ""
            })
        }
    });
    assert_eq!(late.run().verdict, Verdict::Reproduced);
    let never = replay(&steps, |phone| phone.text = |_| Some("Total: 5.00"));
    assert_eq!(never.run().verdict, Verdict::NotReproduced);
}

#[test]
fn a_crash_is_the_symptom_only_where_the_script_expects_it() {
    let crashing = |steps: &[&str]| replay(steps, |phone| phone.crashed = |at| at.actions >= 1);
    let expected = crashing(&[BACK, "{key: home, optional: true}", "expect: crash"]);
    assert_eq!(
        expected.outcomes(),
        [Outcome::Done, Outcome::Skipped, Outcome::Found]
    );
    assert_eq!(expected.run().verdict, Verdict::Reproduced);

    let early = crashing(&[BACK, "key: home", "expect: crash"]);
    assert_eq!(
        (early.run().verdict, &early.actions[..]),
        (Verdict::Crashed, &[Action::Key(Key::Back)][..])
    );
    assert_eq!(crashing(&[BACK]).run().verdict, Verdict::Crashed);
    assert_eq!(
        replay(&[BACK, "expect: crash"], |_| {}).run().verdict,
        Verdict::NotReproduced
    );
}

#[test]
fn a_screen_that_will_not_turn_diverges_before_the_next_touch() {
    let ran = replay(&["rotate: landscape", "tap: [50%, 50%]"], |phone| {
        phone.turns = false
    });
    assert_eq!(ran.run().verdict, Verdict::Diverged);
    assert_eq!(ran.actions, [Action::Rotate(Rotation::R90)]);
}

#[test]
fn a_crash_comes_with_its_trace_and_without_the_variables() {
    let options = Options {
        variables: [("PIN".into(), "secret".into())].into(),
        ..Options::default()
    };
    let ran = replay_text(&script_text(&[BACK, BACK]), options, |phone| {
        phone.crashed = |at| at.actions >= 1
    });
    assert_eq!(
        (ran.run().failed_step, &ran.run().stack_traces[..]),
        (Some(1), &["at ${PIN}".to_owned()][..])
    );
}

#[test]
fn a_variable_cannot_smuggle_a_scheme_into_a_link() {
    let text = "reenact: 1\napp: com.example\nvars: {S: intent}\nsteps:\n- open: \"${S}://a\"\n";
    let ran = replay_text(text, Options::default(), |_| {});
    assert!(
        ran.error().contains("may not open intent: URLs"),
        "{}",
        ran.error()
    );
    assert_eq!(ran.actions, []);
}

#[test]
fn a_part_begins_as_the_steps_before_it_left_the_screen() {
    let text =
        "reenact: 1\napp: com.example\nsteps:\n- rotate: landscape\n- key: tab\n- key: home\n";
    let ran = replay_text(
        text,
        Options {
            steps: 1..2,
            ..Options::default()
        },
        |_| {},
    );
    assert_eq!(
        ran.actions,
        [Action::Rotate(Rotation::R90), Action::Key(Key::Tab)]
    );
    assert_eq!(
        ran.outcomes(),
        [Outcome::NotRun, Outcome::Done, Outcome::NotRun]
    );
}
