//! The WebDriver target: browsers against the real chromedriver, Appium against a mock.

mod support;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use reenact::device::webdriver::Session;
use reenact::device::{Action, Device, Key};
use reenact::geometry::Rotation;
use serde_json::{Value, json};
use support::chromedriver::Chromedriver;
use support::http::Server;
use support::site::Site;
use support::{AWKWARD_TEXT, PROBE, assert_touch_ends, play, scroll_by};

fn open(driver: &Chromedriver, page: &str) -> Session {
    Session::open(
        &driver.url,
        Chromedriver::capabilities(400, 800, 2.0),
        Some(page),
    )
    .unwrap()
}

#[test]
fn chromedriver_delivers_gestures_and_text() {
    let (driver, site) = (Chromedriver::start(), Site::serve(PROBE));
    let mut session = open(&driver, &site.url(""));
    play(&mut session, "tap: [25%, 50%]");
    play(&mut session, support::PINCH);
    let tap = [("down", 100.0, 400.0), ("up", 100.0, 400.0)];
    assert_touch_ends(&site, &[&tap[..], &support::PINCH_ENDS].concat(), 1.0);

    session
        .perform(&Action::Text(format!("{AWKWARD_TEXT}x")))
        .unwrap();
    session.perform(&Action::Key(Key::Delete)).unwrap();
    site.wait_for(|state| {
        state["text"] == AWKWARD_TEXT && state["keys"].to_string().contains("Backspace")
    });
    assert!(session.text().unwrap().unwrap().contains(AWKWARD_TEXT));
    assert_eq!(
        session.look(Instant::now()).unwrap().picture.dimensions(),
        (800, 1600)
    );

    let refusal = |action| session.check(&action).unwrap_err().to_string();
    assert!(refusal(Action::Text("\u{e008}a".into())).contains("U+E008"));
    assert!(refusal(Action::Key(Key::Home)).contains("`home`"));
    assert!(refusal(Action::Rotate(Rotation::R90)).contains("only Appium"));
}

#[test]
fn a_rested_drag_does_not_fling_through_chromedriver() {
    let (driver, site) = (Chromedriver::start(), Site::serve(PROBE));
    let mut session = open(&driver, &site.url("scroll"));
    let step = "swipe: {from: [50%, 80%], to: [50%, 50%], duration: 120ms, release: rest}";
    let scrolled = scroll_by(&site, &mut session, step);
    // The finger goes 240 dp, of which Chromium takes up to 15 as slop.
    assert!((224.0..=240.0).contains(&scrolled), "{scrolled}");
}

/// A server that grants `granted`, and keeps each later request as its method, path and body.
fn mock_appium(granted: Value) -> (Server, Arc<Mutex<Vec<Value>>>) {
    let log = Arc::new(Mutex::new(Vec::new()));
    let kept = log.clone();
    let element = |id| json!({"element-6066-11e4-a52e-4f735466cecf": id});
    let server = Server::start(move |request| {
        let path = request.path.trim_start_matches("/wd/hub/session");
        let value = match path {
            "" => json!({"sessionId": "7", "capabilities": granted}),
            "/7/window/rect" => json!({"x": 0, "y": 0, "width": 1080, "height": 2400}),
            "/7/element/active" => element("e1"),
            "/7/elements" => json!([element("e1"), element("e2")]),
            "/7/element/e1/text" => json!("Total:"),
            "/7/element/e2/text" => json!("NaN"),
            _ => Value::Null,
        };
        if request.method != "GET" {
            let body = serde_json::from_str(&request.body).unwrap_or(Value::Null);
            kept.lock()
                .unwrap()
                .push(json!([request.method, path, body]));
        }
        (200, json!({"value": value}).to_string())
    });
    (server, log)
}

#[test]
fn an_android_session_gets_these_commands() {
    let (server, log) = mock_appium(json!({"platformName": "Android", "deviceScreenDensity": 420}));
    let url = format!("http://{}/wd/hub/", server.address);
    let mut session = Session::open(&url, json!({"platformName": "Android"}), None).unwrap();
    assert_eq!(session.screen().unwrap().density, 420.0);
    session
        .perform(&Action::Launch("com.example".into()))
        .unwrap();
    play(&mut session, "tap: [50%, 25%]");
    for action in [
        Action::Text("é😀".into()),
        Action::Key(Key::Back),
        Action::Rotate(Rotation::R90),
    ] {
        session.perform(&action).unwrap();
    }
    assert_eq!(session.text().unwrap().unwrap(), "Total:\nNaN");
    drop(session);

    let mobile =
        |script: &str, args| json!(["POST", "/7/execute/sync", {"script": script, "args": [args]}]);
    let tap = json!({"type": "pointer", "id": "finger0", "parameters": {"pointerType": "touch"}, "actions": [
        {"type": "pointerMove", "duration": 0, "x": 540, "y": 600},
        {"type": "pointerDown", "button": 0},
        {"type": "pause", "duration": 60},
        {"type": "pointerUp", "button": 0},
    ]});
    assert_eq!(
        *log.lock().unwrap(),
        [
            json!(["POST", "", {"capabilities": {"alwaysMatch": {"platformName": "Android"}}}]),
            mobile("mobile: terminateApp", json!({"appId": "com.example"})),
            mobile("mobile: activateApp", json!({"appId": "com.example"})),
            json!(["POST", "/7/actions", {"actions": [tap]}]),
            json!(["POST", "/7/element/e1/value", {"text": "é😀"}]),
            mobile("mobile: pressKey", json!({"keycode": 4})),
            json!(["POST", "/7/orientation", {"orientation": "LANDSCAPE"}]),
            json!(["POST", "/7/elements", {"using": "xpath", "value": "//*[@text!='']"}]),
            json!(["DELETE", "/7", null]),
        ]
    );
}

#[test]
fn an_ios_session_launches_by_bundle_and_has_no_back_key() {
    let (server, log) = mock_appium(json!({"platformName": "iOS"}));
    let url = format!("http://{}/wd/hub", server.address);
    let whole_request = json!({"capabilities": {"firstMatch": [{"platformName": "iOS"}]}});
    let mut session = Session::open(&url, whole_request.clone(), None).unwrap();
    session
        .perform(&Action::Launch("com.example".into()))
        .unwrap();
    assert!(
        session
            .check(&Action::Key(Key::Back))
            .unwrap_err()
            .to_string()
            .contains("`back`")
    );
    let log = log.lock().unwrap().clone();
    assert_eq!(log[0][2], whole_request);
    assert_eq!(
        log[2][2],
        json!({"script": "mobile: activateApp", "args": [{"bundleId": "com.example"}]})
    );
}

#[test]
fn credentials_reach_the_server_but_no_message() {
    let seen = Arc::new(Mutex::new(None));
    let kept = seen.clone();
    let server = Server::start(move |request| {
        let echo = format!(
            "no p@ss-SECRET\nat {} {:?} {}",
            request.path, request.authorization, request.body
        );
        *kept.lock().unwrap() = request.authorization;
        (
            500,
            json!({"value": {"error": "session not created", "message": echo}}).to_string(),
        )
    });
    let capabilities = json!({"cloud:options": {"accessKey": "key-SECRET"}});
    let failure = |url: &str| {
        Session::open(url, capabilities.clone(), None)
            .err()
            .unwrap()
            .to_string()
    };

    let address = server.address;
    let message = failure(&format!(
        "http://ana:p%40ss-SECRET@{address}/v0/path-SECRET/hub?t=q-SECRET"
    ));
    let token = "YW5hOnBAc3MtU0VDUkVU";
    assert_eq!(*seen.lock().unwrap(), Some(format!("Basic {token}")));
    assert!(
        message.contains("no *** at /v0/***/hub/session?t=***"),
        "{message}"
    );
    assert!(
        !message.contains("SECRET") && !message.contains(token),
        "{message}"
    );

    let message = failure(&format!("http://{address}/SECRET@{address}"));
    assert!(
        message.contains("percent-encode") && !message.contains("SECRET"),
        "{message}"
    );
}
