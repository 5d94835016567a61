//! What the team and its programs do with reports.

use std::process::Command;

use aws_lc_rs::hmac;
use base64::prelude::*;
use reenact::script::Script;
use serde_json::{Value, json};

use crate::server::{Receiver, Server, video_path};

/// Searches, edits, downloads and regroups. Both databases must pass it.
pub fn triage(server: &Server) {
    let admin = &server.admin;
    let first = server.read("flat_on_white", "Größe <b>wrong</b> 100%");
    let [copy, other] = ["flat_on_white", "fling"].map(|name| server.read(name, "Blank screen"));
    let (a, b, c) = (first.id, copy.id, other.id);
    let change = |method: &str, tail: &str, body| {
        admin.send(&format!("{method} {}{tail}", first.path), body)
    };

    change("PATCH", "", json!({"status": "confirmed"})).is(200);
    for (query, found) in [
        ("q=GR%C3%96+wron", &[a][..]),
        ("q=blank+screen&state=ready&verdict=", &[c, b]),
        ("q=%22+OR+*+'%00:%26", &[]),
        ("status=confirmed", &[a]),
        ("distinct=true", &[c, a]),
        (&format!("bug={a}"), &[b, a]),
        (&format!("q=blank&before={c}"), &[b]),
    ] {
        assert_eq!(admin.find(query), found, "{query}");
    }
    for page in ["/projects/main".to_owned(), format!("/reports/{a}")] {
        let text = admin.get(&page).is(200).text();
        assert!(text.contains("&lt;b&gt;wrong") && !text.contains("<b>wrong"));
    }

    let steps = || admin.get(&format!("{}/steps", first.path)).json()["steps"].clone();
    let count = steps().as_array().unwrap().len();
    let step = |revision: u32, yaml: &str| json!({"revision": revision, "yaml": yaml});
    change("POST", "/steps/1", step(1, "type: \"internal\"")).is(200);
    change("PUT", "/steps/2", step(1, "key: back")).refuses(409, "reload");
    change("PUT", "/steps/2", step(2, "kye: back")).refuses(400, "`key`");
    change("PUT", "/steps/2", step(2, "key: back")).is(200);
    change("PUT", "/steps/99", step(3, "key: back")).is(404);
    (admin.call(&format!("DELETE {}/steps/3?revision=3", first.path), ())).is(200);
    assert_eq!(steps().as_array().unwrap().len(), count);
    assert_eq!(
        [&steps()[0], &steps()[1]],
        ["type: \"internal\"", "key: back"]
    );
    assert_eq!(admin.find("q=internal"), [a]);
    assert!(
        !first
            .owner
            .get(&format!("{}/progress", first.path))
            .is(200)
            .text()
            .contains("internal")
    );

    let export = |format: &str| {
        admin
            .get(&format!("{}/exports/{format}", first.path))
            .is(200)
    };
    for format in [
        "yaml",
        "json",
        "maestro",
        "appium",
        "uiautomator",
        "adb",
        "markdown",
    ] {
        assert!(export(format).text().contains("internal"), "{format}");
    }
    for format in ["w3c", "reran", "v2s"] {
        assert!(
            export(format)
                .header("content-disposition")
                .contains(format)
        );
    }
    let folder = tempfile::tempdir().unwrap();
    tar::Archive::new(&export("tar").body[..])
        .unpack(folder.path())
        .unwrap();
    let folder = folder.path().join(format!("report_{a}"));
    let script = Script::load(&folder.join("steps.replay.yaml")).unwrap();
    script
        .steps
        .last()
        .unwrap()
        .after
        .as_ref()
        .unwrap()
        .load(&folder)
        .unwrap();
    let video = |range| {
        admin
            .with("range", range)
            .get(&format!("{}/video", first.path))
    };
    assert_eq!(video("bytes=4-7").is(206).body, b"ftyp");
    video("bytes=99999999-").is(416);
    admin
        .get(&format!("{}/frames/..%2F..%2Freenact.sqlite", first.path))
        .is(404);

    let bugs = || [&first, &copy, &other].map(|it| admin.get(&it.path).json()["bug"].clone());
    assert_eq!(
        admin.get(&format!("{}/matches", first.path)).json()[0]["id"],
        b
    );
    change("POST", "/merge", json!({"report": c})).is(200);
    assert_eq!(bugs(), [a, a, a]);
    change("POST", "/split", json!({})).is(200);
    assert_eq!(bugs(), [a, b, b]);
}

#[test]
fn the_team_searches_edits_downloads_and_regroups() {
    triage(&Server::start(&[]));
}

#[test]
fn a_webhook_is_signed_and_sent_until_it_is_taken() {
    let (server, receiver) = (Server::start(&[]), Receiver::start(1));
    (server.admin.send(
        "POST /api/projects/main/webhooks",
        json!({"url": "file:///hook"}),
    ))
    .is(400);
    let key = BASE64_STANDARD
        .decode(&receiver.hook(&server)["whsec_".len()..])
        .unwrap();
    let upload = server.read("flat_on_white", "Private words");
    let heard = receiver.heard.lock().unwrap();
    assert_eq!(heard.len(), 2);
    for (headers, body) in &*heard {
        let header = |name| headers[&format!("webhook-{name}")].to_str().unwrap();
        let signature = BASE64_STANDARD
            .decode(header("signature").strip_prefix("v1,").unwrap())
            .unwrap();
        let message = format!("{}.{}.{body}", header("id"), header("timestamp"));
        hmac::verify(
            &hmac::Key::new(hmac::HMAC_SHA256, &key),
            message.as_bytes(),
            &signature,
        )
        .unwrap();
        assert_eq!(header("id"), heard[0].0["webhook-id"]);
        let event: Value = serde_json::from_str(body).unwrap();
        assert_eq!(event["type"], "report.read");
        assert_eq!(
            event["data"],
            json!({"report": upload.id, "state": "ready"})
        );
    }
    let hooks = server.admin.get("/api/projects/main/webhooks").json();
    assert!(hooks[0]["last_result"] == "delivered" && !hooks.to_string().contains("whsec"));
    let metrics = server.admin.get("/metrics").text();
    assert!(
        metrics.contains("\nreenact_reports{project=\"main\",state=\"ready\"} 1\n"),
        "{metrics}"
    );
}

#[test]
fn the_workflow_example_writes_a_comment() {
    let server = Server::start(&[]);
    let comment = Command::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/examples/github-actions/reenact-comment"
    ))
    .arg(video_path("flat_on_white"))
    .arg("A title & \"more\"")
    .env("REENACT_URL", &server.admin.origin)
    .env("REENACT_PROJECT", "main")
    .env(
        "REENACT_TOKEN",
        server.token("main", "reporter").secret.unwrap(),
    )
    .output()
    .unwrap();
    let text = String::from_utf8_lossy(&comment.stdout);
    assert!(
        comment.status.success() && text.contains("\n    1. Tap"),
        "{comment:?}"
    );
    assert_eq!(
        server.admin.get("/api/reports/1").json()["title"],
        "A title & \"more\""
    );
}
