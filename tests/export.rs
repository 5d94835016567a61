//! `reenact export`: real consumers run what they can, and the rest is read back.

mod phone;
mod support;

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use phone::{AdbServer, StandIn, State, run};
use reenact::interop::{ExportOptions, Exported, Format, export};
use reenact::script::{Script, Template};
use serde_json::{Value, json};
use support::chromedriver::Chromedriver;
use support::http::Server;
use support::site::Site;
use support::{APP, AWKWARD_TEXT, PROBE, script_text};

/// A visit to the demo app that ends at its checkout.
const VISIT: [&str; 6] = [
    "{tap: [85%, 25.5%], time: 500ms}",
    r#"{tap: "Gift wrap", at: [86%, 36%], time: 1s}"#,
    r#"{long_press: "Basil", at: [42%, 52%], time: 1.5s}"#,
    "{swipe: {from: [50%, 80%], to: [50%, 58%], duration: 200ms, release: rest}, time: 2.5s}",
    "wait: 500ms",
    r#"{tap: "Checkout", at: [77.5%, 94%], time: 4s}"#,
];

const SECRET: &str = "s3'cr\"et $(id)%s";

/// [`AWKWARD_TEXT`], with what templates and blanks would each get wrong.
fn awkward() -> String {
    format!("{AWKWARD_TEXT} ${{HOME}} {{{{steps}}}} \\")
}

/// `text` as a script's label.
fn label(text: &str) -> String {
    json!(text).to_string()
}

/// `text` and then `more`, which may name variables, as a script's text.
fn template(text: &str, more: &str) -> String {
    label(&format!("{}{more}", Template::literal(text).source()))
}

fn exported(script: &str, format: Format) -> Exported {
    let script = Script::parse(script).unwrap();
    export(&script, format, &ExportOptions::default())
}

/// Runs `reenact export` on `script` in `folder`, and returns its messages.
fn export_to(folder: &Path, script: &str, args: &[&str]) -> String {
    std::fs::write(folder.join("s.replay.yaml"), script).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
    command.current_dir(folder).env("REENACT_VAR_PIN", SECRET);
    let (code, _, notes) = run(command
        .args(["export", "s.replay.yaml", "--force"])
        .args(args));
    assert_eq!(code, 0, "{notes}");
    notes
}

/// The demo app's state at its checkout, with the scroll in whole rows.
fn checkout(site: &Site) -> Value {
    let mut state = site.wait_for(|state| state["page"] == "checkout");
    state["scrollTop"].take();
    assert_eq!(
        json!([state["total"], state["pinned"], state["firstRow"]]),
        json!(["NaN", "Basil", 2])
    );
    state
}

/// Exports `script` and runs it under `sh`. Returns the exit code and the messages.
fn sh(phone: &StandIn, script: &str, args: &[&str]) -> (i32, String) {
    let folder = phone.server.folder.path();
    let args = [&["--to", "adb", "-o", "s.sh"], args].concat();
    export_to(folder, script, &args);
    let text = std::fs::read_to_string(folder.join("s.sh")).unwrap();
    assert!(!text.contains("s3"));
    std::fs::write(
        folder.join("s.sh"),
        text.replace("PATIENCE=5", "PATIENCE=1"),
    )
    .unwrap();
    let (code, _, errors) = run(Command::new("sh")
        .arg(folder.join("s.sh"))
        .env("ADB_SERVER_SOCKET", format!("tcp:{}", phone.server.port))
        .env("ANDROID_SERIAL", &phone.serial)
        .env("REENACT_VAR_PIN", SECRET));
    (code, errors)
}

fn small_phone() -> StandIn {
    let mut state = State::android(12);
    (state.panel, state.density) = ([450, 1000], 200);
    StandIn::attach(state, Arc::new(AdbServer::start()))
}

#[test]
fn the_shell_script_reaches_the_state_that_replay_does() {
    let phone = small_phone();
    let script = script_text(&[&["double_tap: [21%, 21%]"][..], &VISIT].concat());
    let [exported, replayed] = [(); 2].map(|()| Site::serve(APP));
    phone.show(&exported.url("report"));
    assert_eq!(sh(&phone, &script, &[]), (0, String::new()));
    let state = checkout(&exported);

    phone.show(&replayed.url("report"));
    let (code, output, errors) = run(&mut phone.reenact(&["replay", "s.replay.yaml"]));
    assert_eq!(code, 0, "{output}{errors}");
    assert_eq!(state, checkout(&replayed));
}

#[test]
fn the_shell_script_keeps_text_as_text_and_judges_the_symptom() {
    let phone = small_phone();
    let ascii: String = awkward().chars().filter(char::is_ascii).collect();
    let steps = [
        &format!("{{type: {}, time: 1ms}}", template(&ascii, "${PIN}")),
        "{rotate: landscape, time: 2ms}",
        "{drag: {from: [10%, 50%], to: [20%, 50%]}, time: 3ms}",
        &format!("{{expect: {{text: {}}}, time: 4ms}}", template(&ascii, "")),
    ];
    let script = format!("app: com.example.shop\n{}", script_text(&steps));
    assert_eq!(sh(&phone, &script, &[]), (0, String::new()));
    let mut state = phone.state();
    assert_eq!(state.text, format!("{ascii}{SECRET}"));
    let ends = [state.touches[0], state.touches[state.touches.len() - 1]];
    assert_eq!(ends.map(|it| it.point), [[100.0, 225.0], [200.0, 225.0]]);
    assert_eq!((state.rotation(), state.started.len()), (0, 1));
    state.text = awkward();
    drop(state);

    let shown = format!(
        "{{expect: {{text: {}}}, time: 1ms}}",
        template(&awkward(), "")
    );
    assert_eq!(
        sh(&phone, &script_text(&[&shown]), &["--expect", "fixed"]),
        (1, "step 1: the text shows\n".into())
    );
    let (code, message) = sh(&phone, &script_text(&[r#"{type: "a😀", time: 1ms}"#]), &[]);
    assert_eq!((code, message.contains("only ASCII")), (2, true));
    assert_eq!(phone.state().text, awkward());
}

/// Exports `script` and runs it under pytest. Returns the exit code and the output.
fn pytest(server: &str, capabilities: &Value, page: &str, script: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    export_to(
        folder.path(),
        script,
        &["--to", "appium", "-o", "test_s.py"],
    );
    let program = which::which("pytest-3").or_else(|_| which::which("pytest"));
    let (code, output, errors) = run(Command::new(
        program.expect("pytest is not on PATH; run scripts/setup"),
    )
    .args(["-q", "-W", "error::UserWarning"])
    .current_dir(&folder)
    .envs([("APPIUM_URL", server), ("START_URL", page)])
    .envs([("REENACT_VAR_PIN", SECRET), ("no_proxy", "127.0.0.1")])
    .env("APPIUM_CAPABILITIES", capabilities.to_string()));
    assert!(!output.contains("s3"), "{output}");
    (code, output + &errors)
}

/// Exports `script` and posts it to a new session on `page`, which lasts as long as `driver`.
fn post_actions(driver: &Chromedriver, capabilities: &Value, page: &str, script: &str) {
    let folder = tempfile::tempdir().unwrap();
    let args = ["--to", "w3c", "--screen", "400x800", "-o", "body"];
    assert_eq!(export_to(folder.path(), script, &args), "");
    let post = |path: &str, body: String| -> Value {
        let answer = ureq::post(format!("{}/session{path}", driver.url)).send(body);
        answer.unwrap().body_mut().read_json().unwrap()
    };
    let request = json!({"capabilities": {"alwaysMatch": capabilities}});
    let session = post("", request.to_string());
    let id = session["value"]["sessionId"].as_str().unwrap();
    post(&format!("/{id}/url"), json!({"url": page}).to_string());
    let body = std::fs::read_to_string(folder.path().join("body")).unwrap();
    post(&format!("/{id}/actions"), body);
}

#[test]
fn pytest_and_w3c_reach_the_state_that_replay_does() {
    let (driver, folder) = (Chromedriver::start(), tempfile::tempdir().unwrap());
    let phone = Chromedriver::capabilities(400, 800, 1.0);
    let [replayed, posted, tested] = [(); 3].map(|()| Site::serve(APP));
    std::fs::write(folder.path().join("s.yaml"), script_text(&VISIT)).unwrap();
    std::fs::write(folder.path().join("phone"), phone.to_string()).unwrap();
    let (code, output, errors) = run(Command::new(env!("CARGO_BIN_EXE_reenact"))
        .current_dir(&folder)
        .args(["replay", "s.yaml", "--capabilities", "phone", "--page"])
        .arg(replayed.url("report"))
        .arg(format!("--device=webdriver:{}", driver.url)));
    assert_eq!(code, 0, "{output}{errors}");

    post_actions(&driver, &phone, &posted.url("report"), &script_text(&VISIT));
    assert_eq!(checkout(&posted), checkout(&replayed));

    // The label counts for more than the place.
    let steps = [&VISIT[..], &[r#"expect: {text: "Total: NaN"}"#]].concat();
    let script = script_text(&steps).replace("[86%, 36%]", "[86%, 5%]");
    let (code, output) = pytest(&driver.url, &phone, &tested.url("report"), &script);
    assert_eq!(code, 0, "{output}");
    assert_eq!(checkout(&tested), checkout(&replayed));
}

#[test]
fn pytest_and_w3c_keep_text_as_text_and_play_two_fingers() {
    let driver = Chromedriver::start();
    let phone = Chromedriver::capabilities(400, 800, 1.0);
    let (text, pinch) = (awkward(), format!("{{{}, time: 1ms}}", support::PINCH));
    let typed = |more| format!("{{type: {}, time: 200ms}}", template(&text, more));
    let site = Site::serve(PROBE);
    let script = script_text(&[&pinch, &typed("")]);
    post_actions(&driver, &phone, &site.url(""), &script);
    site.wait_for(|state| state["text"] == text);
    support::assert_touch_ends(&site, &support::PINCH_ENDS, 1.0);

    let button = "<p style='position: fixed; margin: 0; inset: 700px 0 0 200px'>";
    let markup = text.replace('&', "&amp;").replace('<', "&lt;");
    let site = Site::serve(&format!("{PROBE}{button}{markup}</p>"));
    let steps = [
        &pinch,
        &typed("${PIN}"),
        &format!("{{tap: {}, time: 201ms}}", label(&text)),
        r#"{expect: {text: "not ${PIN}"}, time: 202ms}"#,
    ];
    let (code, output) = pytest(&driver.url, &phone, &site.url(""), &script_text(&steps));
    assert!(code == 1 && output.contains("<secret>"), "{output}");
    site.wait_for(|state| state["text"] == format!("{text}{SECRET}"));
    let tap = [("down", 300.0, 750.0), ("up", 300.0, 750.0)];
    support::assert_touch_ends(&site, &[&support::PINCH_ENDS[..], &tap].concat(), 1.0);
}

#[test]
fn pytest_sends_appium_its_own_commands() {
    const SOURCE: &str = r#"<hierarchy><node text="Allow" bounds="[0,100][100,200]"
        resource-id="com.android.permissioncontroller:id/permission_allow_button"/></hierarchy>"#;
    let sent = Arc::new(Mutex::new(Vec::new()));
    let kept = sent.clone();
    let server = Server::start(move |request| {
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let place = &body["actions"][0]["actions"][0];
        let mut sent = kept.lock().unwrap();
        let value = match request.path.rsplit('/').next().unwrap() {
            "session" => json!({"sessionId": "7", "capabilities": {"platformName": "Android"}}),
            "rect" => json!({"x": 0, "y": 0, "width": 1000, "height": 2000}),
            "source" => json!(SOURCE),
            "log" => json!([{"message": "E AndroidRuntime: Process: com.example, PID: 9"}]),
            "sync" => json!(sent.push(json!([body["script"], body["args"][0]]))),
            "actions" => json!(sent.push(json!([place["x"], place["y"]]))),
            "orientation" => json!(sent.push(body["orientation"].clone())),
            _ => Value::Null,
        };
        (200, json!({"value": value}).to_string())
    });
    let steps = [
        "{permission: allow, time: 1ms}",
        r#"{type: "é", time: 2ms}"#,
        "{key: back, time: 3ms}",
        "{rotate: landscape, time: 4ms}",
        r#"{open: "shop://a?b=$(id)", time: 5ms}"#,
        "{expect: crash, time: 6ms}",
    ];
    let script = format!("app: com.example\n{}", script_text(&steps));
    let server = format!("http://{}", server.address);
    let (code, output) = pytest(&server, &json!({}), "", &script);
    assert_eq!(code, 0, "{output}");
    assert_eq!(
        json!(*sent.lock().unwrap()),
        json!([
            ["mobile: terminateApp", {"appId": "com.example"}],
            ["mobile: activateApp", {"appId": "com.example"}],
            [50, 150],
            ["mobile: type", {"text": "é"}],
            ["mobile: pressKey", {"keycode": 4}],
            "LANDSCAPE",
            ["mobile: deepLink", {"url": "shop://a?b=%24%28id%29", "package": "com.example"}],
        ])
    );
}

#[test]
fn maestro_is_given_no_javascript_and_no_pattern() {
    let text = awkward();
    let steps = [
        format!("type: {}", template(&text, "${maestro}")),
        format!("tap: {}", label("a.b ${1} \"😀\"\n")),
        r#"expect: {no_text: "$${x} ${PIN}"}"#.to_owned(),
    ];
    let flow = exported(
        &script_text(&steps.each_ref().map(|it| &**it)),
        Format::Maestro,
    );
    let documents: Vec<Value> = serde_saphyr::from_multiple(&flow.text).unwrap();
    let [typing @ .., variable, tap, check] = &documents[1].as_array().unwrap()[..] else {
        panic!("{}", flow.text);
    };
    let typed = typing
        .iter()
        .map(|it| it["inputText"].as_str().unwrap_or("\n"));
    assert!(typed.clone().all(|part| !part.contains("${")));
    assert_eq!(typed.collect::<String>(), text);
    assert_eq!(
        json!([variable, tap, check]),
        json!([
            {"inputText": "${REENACT_VAR_maestro}"},
            {"tapOn": "a\\.b \\$\\{1\\} \"😀\"\n"},
            {"assertNotVisible": ".*\\$\\{x\\} \\Q${REENACT_VAR_PIN}\\E.*"},
        ])
    );
}

#[test]
fn kotlin_and_markdown_keep_text_as_text() {
    let text = template("`a` \"$(b)\" ${c}\n@d <i>😀\\", "${PIN}");
    let script = script_text(&[&format!("type: {text}")]);
    let kotlin = r#"typeText("`a` \"\$(b)\" \${c}\n@d <i>😀\\" + variable("REENACT_VAR_PIN"))"#;
    assert!(exported(&script, Format::Uiautomator).text.contains(kotlin));
    let markdown = "1. Type `` `a` \"$(b)\" ${c} ``, then <kbd>Enter</kbd>, then `@d <i>😀\\`, \
        then your own value for `PIN`.\n";
    assert!(exported(&script, Format::Markdown).text.contains(markdown));
}

#[test]
fn a_check_box_is_not_pressed_on_its_caption() {
    let tap = |right| format!("{{tap: Buy milk, at: [8%, 30%], box: [4%, 28%, {right}%, 32%]}}");
    let script = script_text(&[&tap(12), &tap(90)]);
    let lines = |format, with: &str| -> Vec<String> {
        let text = exported(&script, format).text;
        let lines = text
            .lines()
            .map(str::trim)
            .filter(|it| it.starts_with(with));
        lines.map(|line| line[with.len()..].to_owned()).collect()
    };
    assert_eq!(
        lines(Format::Maestro, "- tapOn: "),
        [r#"{point: "8%,30%"}"#, r#""Buy milk""#]
    );
    assert_eq!(
        lines(Format::Appium, r#"phone.tap("Buy milk", at=At(8, 30)"#),
        [", beside=True)", ")"]
    );
}

#[test]
fn markdown_comes_with_pictures_of_the_touches() {
    let folder = tempfile::tempdir().unwrap();
    let frame = image::RgbImage::from_pixel(200, 400, [0, 0, 0].into());
    frame.save(folder.path().join("1.png")).unwrap();
    let steps = [
        "{tap: [50%, 25%], before: 1.png}",
        "{tap: [5%, 5%], before: gone.png}",
    ];
    let args = ["--to", "markdown", "-o", "an issue.md"];
    let notes = export_to(folder.path(), &script_text(&steps), &args);
    assert!(notes.contains("step 2 (tap at 5%, 5%): it has no picture"));
    let text = std::fs::read_to_string(folder.path().join("an issue.md")).unwrap();
    let first = "1. Tap at the top of the screen.\n\n   <img src=\"an%20issue.pictures/01.jpg\"";
    assert!(text.contains(first), "{text}");
    let picture = image::open(folder.path().join("an issue.pictures/01.jpg")).unwrap();
    let red = |x, y| picture.to_rgb8().get_pixel(x, y)[0];
    assert!(red(111, 100) > 150 && red(100, 100) < 50 && red(111, 300) < 50);
}

#[test]
fn each_format_names_what_it_leaves_out_and_holds_no_value() {
    let steps = [
        "tap: \"OK\"",
        support::PINCH,
        "drag: {from: [10%, 20%], to: [60%, 70%]}",
        "type: \"${PIN}\"",
        "key: recents",
        "rotate: reverse_portrait",
        "app: {shortcut: \"New\"}",
        "permission: deny",
        "open: \"https://example.com\"",
        "wait: 1s",
        "expect: {frame: 1.png}",
        "expect: crash",
    ];
    let script = format!("vars: {{PIN: hunter2}}\n{}", script_text(&steps));
    for (format, left_out) in [
        (Format::Maestro, "2 3 5 7 11 12"),
        (Format::Appium, "6 7 11"),
        (Format::Uiautomator, "7 11"),
        (Format::Adb, "2 7 11"),
        (Format::W3c, "1 4 5 6 7 8 9 11 12"),
        (Format::Reran, "1 4 5 6 7 8 9 11 12"),
        (Format::V2s, "1 2 4 5 6 7 8 9 11 12"),
        (Format::Markdown, ""),
    ] {
        let Exported { text, notes, .. } = exported(&script, format);
        let named = notes.iter().filter(|note| note.contains(" is left out: "));
        let numbers: Vec<_> = named.filter_map(|note| note.split(' ').nth(1)).collect();
        assert_eq!(numbers.join(" "), left_out, "{format:?}");
        assert!(!text.contains("hunter2") && !notes.concat().contains("hunter2"));
    }
}
