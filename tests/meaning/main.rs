//! What `convert` makes of system keys, launchers, dialogs and the last change, on drawn screens.

mod phone;

use std::path::Path;

use phone::{BLACK, BLUE, Screen, Take, WHITE, outline};
use reenact::convert::{Conversion, Detector, Film, analyze, skim};
use reenact::script::{Expectation, StepKind};

/// The first row of a page, and the second and third line of a dialog.
const ROW: [i32; 2] = [50, 120];
const SECOND: [i32; 2] = [70, 350];
const THIRD: [i32; 2] = [70, 400];

fn list() -> Screen {
    Screen::page("Shopping", &["Milk", "Bread", "Apples"])
}

fn note() -> Screen {
    Screen::page("Milk", &["Two litres", "By Friday"]).fill([0, 300, 360, 640], [255, 230, 160])
}

#[test]
fn navigation_buttons_are_keys_in_either_order() {
    for back in [80, 280] {
        let [list, note, home] = [list(), note(), Screen::home()].map(|it| it.bar(back, [-7, 0]));
        let typing = note
            .clone()
            .fill([0, 420, 360, 672], [220; 3])
            .bar(back, [0, 7]);
        let steps = Take::of(&typing)
            .tap([back, 696])
            .show(&note)
            .tap([back + 20, 690])
            .show(&list)
            .tap([180, 696])
            .show(&home)
            .tap([60, 150])
            .show(&list)
            .tap([360 - back, 696])
            .show(&Screen::home().fill([70, 150, 290, 560], WHITE))
            .swipe([180, 400], [180, 150], false, None)
            .show(&home)
            .tap([60, 150])
            .show(&list)
            .steps();
        let wanted = [
            "key back?",
            "key back",
            "key home",
            "app start",
            "app close",
            "app start",
            "expect frame",
        ];
        assert_eq!(steps, wanted);
    }
}

#[test]
fn an_apps_own_bottom_bar_is_no_navigation_bar() {
    let bar = list()
        .fill([0, 672, 360, 720], BLUE)
        .disc([180, 696], 7, WHITE)
        .arrow([80, 696], [-7, 0]);
    let player = bar.clone().arrow([280, 696], [7, 0]);
    let toolbar = bar
        .fill([123, 689, 137, 703], WHITE)
        .fill([273, 689, 287, 703], WHITE);
    for screen in [player, toolbar] {
        let steps = Take::of(&screen).tap([80, 696]).show(&note()).steps();
        assert_eq!(steps, ["tap", "expect frame"]);
    }
}

#[test]
fn edge_swipes_are_keys_only_when_the_system_takes_them() {
    let first = |from: &Screen, path: [[i32; 2]; 2], meanwhile: Option<&Screen>, to: &Screen| {
        let take = Take::of(from)
            .swipe(path[0], path[1], false, meanwhile)
            .show(to);
        take.steps().swap_remove(0)
    };
    let (left, right) = ([[4, 400], [140, 405]], [[356, 400], [220, 390]]);
    let arrow = note().disc([20, 370], 14, BLACK);
    let drawer = note().dimmed().fill([0, 0, 280, 720], WHITE).handle();
    let sliding = note().fill([0, 0, 120, 720], WHITE);
    assert_eq!(
        first(&note().handle(), right, None, &list().handle()),
        "key back"
    );
    assert_eq!(first(&note(), left, Some(&arrow), &list()), "key back");
    assert_eq!(first(&note().handle(), left, None, &drawer), "swipe");
    assert_eq!(first(&note(), left, Some(&sliding), &list()), "swipe");
    assert_eq!(
        first(
            &note().buttons(),
            left,
            Some(&arrow.buttons()),
            &list().buttons()
        ),
        "swipe"
    );
    let scrolled = Screen::page("Milk", &[]).fill([0, 80, 360, 400], [255, 230, 160]);
    assert_eq!(
        first(&note(), [[180, 715], [180, 450]], None, &scrolled),
        "swipe"
    );
}

#[test]
fn a_swipe_up_from_the_handle_goes_home_or_shows_recent_apps() {
    let (list, home) = (list().handle(), Screen::home().handle());
    let steps = Take::of(&list)
        .swipe([180, 712], [180, 500], false, None)
        .show(&home)
        .tap([60, 150])
        .show(&list)
        .swipe([180, 712], [180, 500], true, None)
        .show(&home.fill([70, 150, 290, 560], WHITE))
        .tap([180, 350])
        .show(&list)
        .steps();
    assert_eq!(
        steps,
        [
            "key home",
            "app start",
            "key recents",
            "app start",
            "expect frame"
        ]
    );
}

#[test]
fn the_way_through_the_launcher_is_one_step_for_a_named_app() {
    let apps = Screen::grid(&[
        "Camera", "Clock", "Files", "Jotter", "Gallery", "Maps", "Phone", "Music",
    ]);
    let take = || {
        Take::of(&Screen::home())
            .swipe([200, 500], [200, 200], false, None)
            .show(&apps)
            .tap([300, 150])
            .show(&list())
            .tap(ROW)
            .show(&note())
    };
    assert_eq!(
        take().steps(),
        ["app start", "tap \"Milk\"", "expect frame"]
    );
    let unnamed = take().script(None).0;
    assert_eq!(outline(&unnamed)[..2], ["swipe", "tap \"Jotter\""]);
}

#[test]
fn other_apps_and_an_apps_own_grid_stay_taps() {
    let grid = Screen::grid(&[
        "Pizza", "Sushi", "Salad", "Soup", "Cake", "Tea", "Rice", "Fish",
    ]);
    assert_eq!(
        Take::of(&grid).tap([60, 150]).show(&list()).steps()[0],
        "tap \"Pizza\""
    );
    let (home, clock) = (
        Screen::home().buttons(),
        Screen::page("Alarms", &[]).buttons(),
    );
    let steps = Take::of(&home)
        .tap([140, 150])
        .show(&clock)
        .tap([180, 696])
        .show(&home)
        .tap([60, 150])
        .show(&list().buttons())
        .steps();
    assert_eq!(
        steps,
        ["tap \"Clock\"", "key home", "app start", "expect frame"]
    );
}

#[test]
fn an_app_that_dies_as_a_shortcut_starts_it_has_crashed() {
    let menu = Screen::home()
        .fill([30, 210, 220, 270], WHITE)
        .text([50, 246], "New list", BLACK);
    let steps = Take::of(&Screen::home())
        .hold([60, 150])
        .show(&menu)
        .tap([80, 240])
        .show_for(300, &Screen::page("", &[]))
        .show(&Screen::home())
        .tap([140, 150])
        .show(&list())
        .steps();
    assert_eq!(steps, ["app shortcut \"New list\"", "expect crash"]);
}

#[test]
fn an_app_that_goes_has_crashed_unless_it_was_left() {
    let (list, home) = (list().buttons(), Screen::home().buttons());
    let after = |at| {
        Take::of(&note().buttons())
            .tap([80, 696])
            .show(&list)
            .tap(at)
            .show(&home)
            .steps()
    };
    assert_eq!(after(ROW), ["key back", "tap \"Milk\"", "expect crash"]);
    assert_eq!(after([180, 696]), ["key back", "expect frame"]);
    assert!(!after([80, 696]).contains(&"expect crash".to_owned()));
}

#[test]
fn a_crash_dialog_toast_or_page_ends_the_script() {
    let ending = |answer: Screen| {
        let take = Take::of(&list()).tap(ROW).show(&answer);
        take.swipe([200, 560], [200, 460], false, None)
            .show(&note())
            .steps()
    };
    for crash in [
        list().dialog(&["Notes keeps stopping", "App info", "Close app"]),
        list().dialog(&["Notes wurde beendet", "App wieder offnen"]),
        list().toast("An error report is being prepared"),
        Screen::page("Sorry", &["The app has crashed"]).fill([0, 200, 360, 720], [250, 200, 200]),
    ] {
        assert_eq!(ending(crash), ["tap \"Milk\"", "expect crash"]);
    }
    for harmless in [
        list().dialog(&["The timer has stopped", "Restart"]),
        list().toast("Something went wrong"),
    ] {
        assert_eq!(ending(harmless), ["tap \"Milk\"", "swipe", "expect frame"]);
    }
}

#[test]
fn a_permission_dialog_is_an_optional_answer() {
    let answer = |lines: &[&str], at| {
        let script = Take::of(&list().dialog(lines))
            .tap(at)
            .show(&list())
            .script(None)
            .0;
        (
            outline(&script).swap_remove(0),
            script.steps[0].label.clone().unwrap(),
        )
    };
    let asks = [
        "Let Notes take pictures?",
        "While using the app",
        "Don't allow",
    ];
    assert_eq!(
        answer(&asks, SECOND),
        ("permission allow?".into(), asks[0].into())
    );
    assert_eq!(answer(&asks, THIRD).0, "permission deny?");
    assert_eq!(
        answer(&["Edits by guests", "Allow", "Cancel"], SECOND).0,
        "tap \"Allow\""
    );
}

#[test]
fn one_changed_line_is_expected_as_text_whatever_the_clock_says() {
    let cart = |total, clock| Screen::page("Cart", &["Add", total]).text([290, 18], clock, WHITE);
    let take = Take::of(&cart("Total: 12", "9:41"))
        .tap(ROW)
        .show(&cart("Total: NaN", "9:42"));
    assert_eq!(take.steps(), ["tap \"Add\"", "expect text \"Total: NaN\""]);
}

#[test]
fn what_blinks_by_itself_is_no_symptom_but_a_late_answer_is() {
    let cart = |total| Screen::page("Cart", &["Add", total]);
    let blinking = |take: Take, screen: Screen| {
        let lit = screen.clone().disc([300, 500], 12, BLUE);
        [&lit, &screen, &lit, &screen, &lit]
            .into_iter()
            .fold(take, |take, it| take.show_for(500, it))
    };
    let waiting = Take::of(&cart("Total: 1")).tap(ROW).show(&cart("Total: 1"));
    assert_eq!(
        blinking(waiting, cart("Total: 7")).steps()[1..],
        ["expect text \"Total: 7\""]
    );
}

#[test]
fn a_wider_change_is_expected_as_a_frame_whose_box_holds_all_of_it() {
    let before = Screen::page("Cart", &["Add", "Total: 12"]);
    let after = Screen::page("Cart", &["Add", "Total: 15"]).disc([300, 400], 16, [220, 0, 0]);
    let (script, folder) = Take::of(&before).tap(ROW).show(&after).script(None);
    let step = &script.steps[1];
    let StepKind::Expect(Expectation::Frame(frame)) = &step.kind else {
        panic!("{step}");
    };
    let (from, to) = step
        .widget
        .map(|it| (it.top_left, it.bottom_right))
        .unwrap();
    let edges = [from.x * 360.0, from.y * 720.0, to.x * 360.0, to.y * 720.0];
    for (edge, wanted) in edges.into_iter().zip([84.0, 172.0, 316.0, 416.0]) {
        assert!((edge - wanted).abs() < 14.0, "{edges:?}");
    }
    assert_eq!(step.label.as_deref(), Some("Total: 15"));
    let green =
        |path: &reenact::script::FramePath| path.load(folder.path()).unwrap()[(450, 600)][1];
    assert!(green(frame) < 30 && green(step.before.as_ref().unwrap()) > 230);
}

#[test]
fn a_toast_counts_though_it_is_gone_and_the_shade_does_not() {
    let shade = list()
        .fill([0, 0, 360, 500], [30; 3])
        .text([24, 120], "Stop recording", WHITE);
    let steps = Take::of(&list())
        .tap(ROW)
        .show(&list().toast("Could not open the note"))
        .show(&list())
        .swipe([180, 6], [180, 300], false, None)
        .show(&shade)
        .tap(ROW)
        .show_for(3000, &shade)
        .steps();
    assert_eq!(
        steps,
        ["tap \"Milk\"", "expect text \"Could not open the note\""]
    );
}

#[test]
fn no_answer_is_a_symptom_only_when_the_video_waits_for_one() {
    let after = |millis| Take::of(&list()).tap(ROW).show_for(millis, &list()).steps();
    assert_eq!(after(1500), ["tap \"Milk\"", "expect frame"]);
    assert_eq!(after(100), ["tap \"Milk\""]);
}

#[test]
fn a_page_with_little_text_is_seen_to_turn_by_its_status_bar() {
    let upright = list().status_bar();
    let steps = Take::of(&upright)
        .tap(ROW)
        .show(&Screen::sideways())
        .show(&upright)
        .steps();
    assert_eq!(steps[1..3], ["rotate landscape", "rotate portrait"]);
}

#[test]
fn kept_frames_tell_the_same_as_decoding_again() {
    let (video, quiet) = (Path::new("testdata/videos/demo.mp4"), &|_, _| {});
    let [kept, decoded] = [analyze, skim].map(|read| read(video, Detector::Model, quiet).unwrap());
    assert!(kept.seen.reel.is_some() && decoded.seen.reel.is_none());
    let [mut first, mut second] = [&kept, &decoded].map(Film::new);
    for tick in kept.seen.ticks.iter().rev().step_by(29) {
        let (a, b) = (
            first.shown(tick.at).unwrap(),
            second.shown(tick.at).unwrap(),
        );
        assert!(
            a.iter().zip(b.iter()).all(|(a, b)| a.abs_diff(*b) < 36),
            "{:?}",
            tick.at
        );
    }
    let script = Conversion::new(&kept, None, quiet).unwrap().script;
    assert_eq!(
        script.steps.last().unwrap().label.as_deref(),
        Some("Total: NaN")
    );
}
