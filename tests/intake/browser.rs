//! The pages in a real Chromium. With `REENACT_SCREENSHOTS=FOLDER`, each is saved at two widths.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::server::{Client, Server, eventually, video_path};
use crate::support::APP;
use crate::support::chromedriver::Chromedriver;
use crate::support::site::Site;

struct Browser {
    session: Client,
    _driver: Chromedriver,
}

impl Browser {
    fn start() -> Self {
        let (driver, mut capabilities) =
            (Chromedriver::start(), Chromedriver::capabilities(0, 0, 1.0));
        capabilities["goog:chromeOptions"]
            .as_object_mut()
            .unwrap()
            .remove("mobileEmulation");
        capabilities["goog:loggingPrefs"] = json!({"browser": "SEVERE"});
        let mut session = Client {
            origin: driver.url.clone(),
            ..Client::default()
        };
        let made = session.send(
            "POST /session",
            json!({"capabilities": {"alwaysMatch": capabilities}}),
        );
        session.origin += &format!(
            "/session/{}",
            made.json()["value"]["sessionId"].as_str().unwrap()
        );
        Self {
            session,
            _driver: driver,
        }
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        self.session.send(&format!("POST {path}"), body).json()["value"].take()
    }

    fn open(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    fn value(&self, expression: &str) -> Value {
        let script = json!({"script": format!("return {expression}"), "args": []});
        let reply = self.session.send("POST /execute/sync", script);
        if reply.status == 200 {
            reply.json()["value"].take()
        } else {
            Value::Null
        }
    }

    /// Does `action` to the element, once it is there and takes it.
    #[track_caller]
    fn act(&self, selector: &str, action: &str, text: &str) {
        eventually(&format!("{action} on {selector}"), || {
            let found = self.post(
                "/elements",
                json!({"using": "css selector", "value": selector}),
            );
            let id = found.get(0)?.as_object()?.values().next()?.as_str()?;
            let done = self.session.send(
                &format!("POST /element/{id}/{action}"),
                json!({"text": text}),
            );
            (done.status == 200).then_some(())
        });
    }

    #[track_caller]
    fn click(&self, selector: &str) {
        self.act(selector, "click", "");
    }

    #[track_caller]
    fn fill(&self, selector: &str, text: &str) {
        self.act(selector, "clear", "");
        self.act(selector, "value", text);
    }

    #[track_caller]
    fn await_text(&self, selector: &str, words: &str) {
        eventually(&format!("{selector} shows {words}"), || {
            let text = self.value(&format!("document.querySelector({selector:?}).innerText"));
            text.as_str()?.contains(words).then_some(())
        });
    }

    fn agree(&self) {
        self.post("/alert/accept", json!({}));
    }

    /// Checks that the page fits a phone and a desktop.
    fn look(&self, name: &str) {
        let devtools =
            |cmd, params| self.post("/goog/cdp/execute", json!({"cmd": cmd, "params": params}));
        for (width, height) in [(360, 760), (1280, 800)] {
            let screen =
                json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
            devtools("Emulation.setDeviceMetricsOverride", screen);
            let [wide, tall] = ["Width", "Height"]
                .map(|it| self.value(&format!("document.documentElement.scroll{it}")));
            assert!(wide.as_u64().unwrap() <= width, "{name} is {wide} px wide");
            if let Ok(folder) = std::env::var("REENACT_SCREENSHOTS") {
                let clip = json!({"x": 0, "y": 0, "width": width, "height": tall, "scale": 1});
                let shot = devtools(
                    "Page.captureScreenshot",
                    json!({"clip": clip, "captureBeyondViewport": true}),
                );
                let png = BASE64_STANDARD
                    .decode(shot["data"].as_str().unwrap())
                    .unwrap();
                std::fs::write(format!("{folder}/{name}-{width}.png"), png).unwrap();
            }
        }
    }
}

#[test]
fn an_upload_becomes_edited_steps_and_a_verdict() {
    let site = Site::serve(APP);
    let server = Server::start(&["--device", &format!("web=chrome:{}", site.url("report"))]);
    let (browser, origin) = (Browser::start(), &server.admin.origin);
    let title = "The total says <NaN> with gift wrap";

    browser.open(&format!(
        "{origin}/u/{}",
        server.visitor.secret.as_ref().unwrap()
    ));
    browser.act(
        "[type=file]",
        "value",
        concat!(env!("CARGO_MANIFEST_DIR"), "/README.md"),
    );
    browser.click("button.primary");
    browser.await_text("output", "This is not a video");
    browser.fill("[type=file]", video_path("demo").to_str().unwrap());
    browser.fill("textarea", title);
    browser.look("upload");
    browser.click("button.primary");
    browser.await_text("#steps", "Checkout");
    browser.look("receipt");
    let receipt = browser.value("location.href");

    browser.open(&format!("{origin}/projects/main"));
    browser.look("sign-in");
    browser.fill("[name=token]", server.admin.secret.as_ref().unwrap());
    browser.click("button.primary");
    browser.await_text("#reports", title);
    browser.click("a.title");

    // The long press has nothing to do with the bug, and the team knows what the symptom is.
    browser.click(".steps li:nth-child(4) .danger");
    browser.agree();
    eventually("a step is gone", || {
        (browser.value("document.querySelectorAll('.steps li').length") == 6).then_some(())
    });
    browser.click("[data-open=edit-6]");
    browser.fill("#edit-6 textarea", "expect: {txet: NaN}");
    browser.click("#edit-6 .primary");
    browser.await_text("#edit-6 output", "text");
    browser.fill("#edit-6 textarea", "expect: {text: \"Total: NaN\"}");
    browser.click("#edit-6 .primary");
    browser.await_text(".steps li:last-child .sentence", "Total: NaN");
    browser.click("[data-open=after-1]");
    browser.fill("#after-1 textarea", "tap: [85%, 25.5%]");
    browser.click("#after-1 .primary");
    browser.await_text(".steps li:nth-child(7) .sentence", "Total: NaN");
    browser.click("#approve .primary");
    browser.await_text("#replays", "Report");
    browser.await_text("#replays .tag", "Reproduced");
    let state = site.wait_for(|state| state["page"] == "checkout");
    assert_eq!(
        (&state["count"], &state["pinned"]),
        (&json!(3), &Value::Null)
    );

    eventually("the video plays", || {
        (browser
            .value("document.querySelector('video').readyState")
            .as_u64()?
            > 1)
        .then_some(())
    });
    browser.click(".steps li:nth-child(4) [data-seek]");
    eventually("its touch is drawn", || {
        (browser.value("!!document.querySelector('.player circle')") == true).then_some(())
    });
    browser.click("[name=status] [value=confirmed]");
    eventually("the status is saved", || {
        (server.admin.find("status=confirmed") == [1]).then_some(())
    });
    server.read("black_bars", "Checkout is broken");
    server.visitor.upload(b"....ftyp broken", "").is(200);
    server.settle();
    browser.post("/refresh", json!({}));
    browser.click("[data-open=edit-3]");
    browser.look("report");
    browser.click("#replays .links a");
    browser.await_text("h1", "eproduced");
    browser.look("replay");

    browser.open(&format!("{origin}/projects/main"));
    browser.look("queue");
    browser.click("[name=verdict] [value=reproduced]");
    eventually("one report is left", || {
        (browser.value("document.querySelectorAll('.title').length") == 1).then_some(())
    });
    browser.open(&format!("{origin}/projects/main/settings"));
    browser.fill("[name=keep_days]", "30");
    browser.click("#general .primary");
    browser.await_text("#general output", "Saved");
    browser.fill("#grant input", "Tester");
    browser.click("#grant button");
    browser.await_text("#grant output", "rt_");
    browser.await_text("#tokens", "Tester");
    browser.look("settings");
    browser.click(".brand");
    browser.await_text("h1", "Projects");
    browser.look("projects");
    let log = browser.post("/se/log", json!({"type": "browser"}));
    let faults = log
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["source"] != "network");
    assert_eq!(Vec::from_iter(faults), [&Value::Null; 0]);

    browser.open(receipt.as_str().unwrap());
    browser.click(".danger");
    browser.agree();
    browser.await_text("h1", "Deleted");
    server.admin.get("/api/reports/1").is(404);
}
