//! The Chromium target, against the real browser and what its pages report.

mod support;

use std::time::Instant;

use reenact::device::chrome::{Browser, Options};
use reenact::device::{Action, Device, DeviceError, Key};
use reenact::geometry::Rotation;
use serde_json::{Value, json};
use support::site::Site;
use support::{AWKWARD_TEXT, PROBE, assert_touch_ends, play, scroll_by};

fn open(url: &str, screen: &str) -> Browser {
    let screen = Some(screen.parse().unwrap());
    Browser::open(
        url,
        &Options {
            screen,
            errors_are_crashes: true,
            ..Options::default()
        },
    )
    .unwrap()
}

#[test]
fn gestures_arrive_as_themselves_within_a_pixel() {
    let site = Site::serve(PROBE);
    let mut browser = open(&site.url(""), "400x800@3");
    play(&mut browser, "tap: [25.1%, 50.05%]");
    play(&mut browser, "long_press: [80.1%, 20.05%]");
    play(&mut browser, support::PINCH);
    let ends = [
        ("down", 100.4, 400.4),
        ("up", 100.4, 400.4),
        ("down", 320.4, 160.4),
        ("up", 320.4, 160.4),
    ];
    let state = assert_touch_ends(
        &site,
        &[&ends[..], &support::PINCH_ENDS].concat(),
        1.0 / 3.0,
    );
    assert_eq!(state["events"], json!(["click", "contextmenu"]));
}

#[test]
fn touches_land_right_after_a_rotation_and_on_a_zoomed_out_page() {
    let site = Site::serve(PROBE);
    let mut browser = open(&site.url("desktop"), "400x800@2");
    play(&mut browser, "tap: [75%, 10%]");
    browser.perform(&Action::Rotate(Rotation::R90)).unwrap();
    play(&mut browser, "long_press: [90%, 25%]");
    let ends = [
        ("down", 300.0, 80.0),
        ("up", 300.0, 80.0),
        ("down", 720.0, 100.0),
        ("up", 720.0, 100.0),
    ];
    assert_touch_ends(&site, &ends, 0.5);
    assert_eq!(
        browser.look(Instant::now()).unwrap().picture.dimensions(),
        (1600, 800)
    );
}

/// The fling of `testdata/videos/fling.mp4`, written from its truth file and not by `convert`.
#[test]
fn a_fling_scrolls_as_far_as_recorded_on_other_phones_and_a_rested_drag_not_at_all() {
    let truth: Value =
        serde_json::from_str(include_str!("../testdata/videos/fling.mp4.truth.json")).unwrap();
    let fling = &truth["gestures"][0];
    let number = |value: &Value| value.as_f64().unwrap();
    let [from, to] = ["from", "to"].map(|end| number(&fling[end][1]) / number(&truth["height"]));
    let swipe = |release: &str| {
        let seconds = number(&fling["end"]) - number(&fling["start"]);
        let way = format!("from: [50%, {}%], to: [50%, {}%]", from * 100.0, to * 100.0);
        format!("swipe: {{{way}, duration: {seconds}s, release: {release}}}")
    };
    let (recorded, speed) = (
        number(&fling["scrolled_dp"]),
        format!("{}dp/s", fling["release_dp_per_s"]),
    );
    for (screen, height) in [("412x915@1.5", 915.0), ("320x640@1", 640.0)] {
        let site = Site::serve(PROBE);
        let mut browser = open(&site.url("scroll"), screen);
        let [flung, dragged] =
            [&speed, "rest"].map(|release| scroll_by(&site, &mut browser, &swipe(release)));
        let finger = (from - to) * height;
        println!("{screen}: flung {flung} dp of {recorded}; dragged {dragged} dp of {finger:.0}");
        assert!((flung / recorded - 1.0).abs() <= 0.1);
        // Chromium takes up to 15 dp of the finger's way as slop.
        assert!((finger - 16.0..=finger + 1.0).contains(&dragged));
    }
}

#[test]
fn text_and_keys_arrive_or_are_refused_by_name() {
    let site = Site::serve(PROBE);
    let mut browser = open(&site.url(""), "360x800@1");
    browser
        .perform(&Action::Text(format!("{AWKWARD_TEXT}x")))
        .unwrap();
    browser.perform(&Action::Key(Key::Delete)).unwrap();
    site.wait_for(|state| {
        state["text"] == AWKWARD_TEXT && state["keys"].to_string().contains("Backspace")
    });
    assert!(browser.text().unwrap().unwrap().contains(AWKWARD_TEXT));

    let refusal = |action| browser.check(&action).unwrap_err().to_string();
    assert!(refusal(Action::Text("a\tb".into())).contains("U+0009"));
    assert!(refusal(Action::Key(Key::Recents)).contains("`recents`"));
}

#[test]
fn back_follows_links_home_and_no_further_and_launch_starts_afresh() {
    let site = Site::serve(
        "<meta name=viewport content='width=device-width'>\
         <a href=/?second style='position: fixed; inset: 0'></a>\
         <script>onpageshow = () => fetch('/state', {method: 'POST', body: JSON.stringify(location.search)})</script>",
    );
    let mut browser = open(&site.url("first"), "360x800@1");
    let mut expect_after = |action: Option<Action>, page: &str| {
        match action {
            Some(action) => browser.perform(&action).unwrap(),
            None => play(&mut browser, "tap: [50%, 50%]"),
        }
        browser.look(Instant::now()).unwrap();
        site.wait_for(|state| *state == page);
        browser.look(Instant::now()).unwrap();
    };
    expect_after(None, "?second");
    expect_after(Some(Action::Key(Key::Back)), "?first");
    expect_after(Some(Action::Key(Key::Back)), "?first");
    expect_after(None, "?second");
    expect_after(Some(Action::Launch("com.example".into())), "?first");
}

#[test]
fn an_exception_is_a_crash_when_asked_and_a_dialog_is_named() {
    let site = Site::serve(
        "<body style='height: 100vh' onclick='if (event.clientY < innerHeight / 2) null.x; else confirm()'>",
    );
    let mut browser = open(&site.url(""), "360x800@1");
    assert_eq!(browser.crashes(None).unwrap(), Some(vec![]));
    play(&mut browser, "tap: [50%, 25%]");
    browser.look(Instant::now()).unwrap();
    let crashes = browser.crashes(None).unwrap().unwrap();
    assert!(
        matches!(&crashes[..], [only] if only.summary.starts_with("TypeError") && only.trace.contains("onclick")),
        "{crashes:?}"
    );

    let tap = support::gesture(&mut browser, "tap: [50%, 75%]");
    let error = browser
        .perform(&tap)
        .and_then(|()| browser.look(Instant::now()))
        .unwrap_err();
    assert!(
        matches!(&error, DeviceError::Unsupported(why) if why.contains("dialog (confirm)")),
        "{error}"
    );
}

#[test]
fn a_page_that_cannot_load_is_named_without_its_credentials() {
    let server = support::http::Server::start(|_| (404, String::new()));
    let url = format!("http://ana:hunter2@{}/app?token=hunter2", server.address);
    let error = Browser::open(&url, &Options::default())
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains(&format!("cannot load http://{}/app (", server.address)),
        "{error}"
    );
    assert!(!error.contains("hunter2"), "{error}");
}
