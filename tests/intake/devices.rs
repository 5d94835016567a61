//! When a stranger's steps may touch a device, and what they start from.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::phone::{AdbServer, StandIn, State};
use crate::server::{Server, Upload, eventually};
use crate::support::script_text;

/// Replaces the steps, and returns their revision.
fn rewrite(server: &Server, upload: &Upload, steps: &[&str]) -> Value {
    let now = || server.admin.get(&format!("{}/steps", upload.path)).json();
    let old = now()["steps"].as_array().unwrap().len();
    for (index, yaml) in steps.iter().enumerate() {
        let line = format!("POST {}/steps/{}", upload.path, old + index + 1);
        (server
            .admin
            .send(&line, json!({"revision": now()["revision"], "yaml": yaml})))
        .is(200);
    }
    for _ in 0..old {
        let line = format!(
            "DELETE {}/steps/1?revision={}",
            upload.path,
            now()["revision"]
        );
        server.admin.call(&line, ()).is(200);
    }
    now()["revision"].clone()
}

#[test]
fn steps_wait_for_approval_start_from_the_projects_state_and_stay_in_its_app() {
    let mut state = State::android(12);
    (state.panel, state.density) = ([360, 800], 160);
    let phone = StandIn::attach(state, Arc::new(AdbServer::start()));
    let device = format!("pixel={}", phone.serial);
    let server = Server::run(
        phone.server.reenact(&["serve"]),
        &["--device", &device, "--project", "main"],
    );
    let admin = &server.admin;
    let upload = server.read("flat_on_white", "");
    assert!(phone.state().app_events.is_empty() && phone.state().touches.is_empty());
    (admin.send(
        "POST /api/projects",
        json!({"name": "other", "title": "Other"}),
    ))
    .is(200);
    assert_eq!(admin.get("/api/projects/other/devices").json(), json!([]));

    let approve = |revision: &Value| {
        admin.send(
            &format!("POST {}/replays", upload.path),
            json!({"revision": revision, "device": "pixel"}),
        )
    };
    let latest = |upload: &Upload| {
        server.settle();
        admin.get(&format!("{}/replays", upload.path)).json()[0].clone()
    };
    let revision = rewrite(&server, &upload, &["type: ${PIN}"]);
    approve(&json!(1)).is(409);
    approve(&revision).is(200);
    assert!(
        latest(&upload)["reason"]
            .to_string()
            .contains("names no app")
    );

    let setup = script_text(&["type: \"in ${PIN}\""]);
    let mut settings = json!({"title": "Shop", "app": "com.example.shop", "setup": setup});
    admin
        .send("PUT /api/projects/main/settings", settings.clone())
        .is(200);
    admin
        .call("PUT /api/projects/main/apk", "PK\x03\x04 and the rest")
        .is(200);
    (admin.send(
        "POST /api/projects/main/variables",
        json!({"name": "PIN", "value": "4711"}),
    ))
    .is(200);
    // Two at once must not interleave on the device.
    approve(&revision).is(200);
    approve(&revision).is(200);
    let replay = latest(&upload);
    assert_eq!(replay["verdict"], "completed", "{replay}");
    assert_eq!(
        phone.state().app_events,
        ["install", "clear", "launch", "launch"].repeat(2)
    );
    assert_eq!(
        phone.state().text.replace('\n', ""),
        "in 47114711".repeat(2)
    );
    let output = |name| {
        admin
            .get(&format!("{}/replays/{}/{name}", upload.path, replay["id"]))
            .is(200)
    };
    assert!(
        output("report.html")
            .header("content-security-policy")
            .starts_with("sandbox;")
    );
    assert!(!output("result.json").text().contains("4711"));
    assert!(!admin.get("/projects/main/settings").text().contains("4711"));

    let steps = ["type: \"go\"", "wait: 3s", "tap: [50%, 50%]"];
    approve(&rewrite(&server, &upload, &steps)).is(200);
    eventually("the steps have begun", || {
        phone.state().text.contains("go").then_some(())
    });
    phone.state().front = "com.android.intentresolver".into();
    let replay = latest(&upload);
    assert!(
        replay["reason"].to_string().contains("left the project"),
        "{replay}"
    );
    assert_eq!(phone.state().touches, []);

    settings["auto_replay"] = json!(["pixel"]);
    admin
        .send("PUT /api/projects/main/settings", settings)
        .is(200);
    let replay = latest(&server.read("typing/password", ""));
    assert!(
        replay["approved_by"].is_null()
            && replay["reason"].to_string().contains("approve a replay"),
        "{replay}"
    );
}
