//! What becomes of strangers' files.

use std::process::Command;
use std::time::Duration;

use reenact::video::{Painter, Player};
use serde_json::json;

use crate::server::{Receiver, Server, Upload, files_in, reenact, sql, video, video_path};

/// The state that an upload ends in, and what its sender is told.
fn outcome(upload: &Upload) -> String {
    let progress = upload
        .owner
        .get(&format!("{}/progress", upload.path))
        .json();
    format!("{} {}", progress["state"], progress["advice"])
}

#[test]
fn a_poison_file_fails_alone_and_names_no_other_file() {
    let server = Server::start(&["--max-seconds", "5", "--max-megabytes", "1"]);
    let (visitor, bait) = (&server.visitor, Receiver::start(0));
    let playlist = format!(
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}a.ts\n#EXT-X-ENDLIST\n",
        bait.url
    );
    let concat = format!(
        "ffconcat version 1.0\nfile '{}'\n",
        video_path("demo").display()
    );
    for text in [&playlist, &concat, ""] {
        visitor
            .upload(text.as_bytes(), "")
            .refuses(415, "not a video");
    }
    let good = video("flat_on_white");
    let mut endless = std::io::Read::chain(&good[..], &[0; 1_000_000][..]);
    let unstated = ureq::SendBody::from_reader(&mut endless);
    let status = visitor
        .call("POST /api/projects/main/reports", unstated)
        .status;
    // The server may hang up before the client has sent it all.
    assert!([413, 0].contains(&status), "{status}");

    let disguised = format!("#EXTftyp\n{playlist}");
    let (mut scrambled, mut chance) = (good.clone(), fastrand::Rng::with_seed(1));
    chance.fill(&mut scrambled[40..]);
    let files = [disguised.as_bytes(), &scrambled, &video("demo"), &good];
    let uploads = files.map(|bytes| visitor.upload(bytes, "").receipt(visitor));
    server.settle();
    let [disguised, scrambled, long, good] = uploads.each_ref().map(outcome);
    assert!(disguised.starts_with("\"failed\"") && scrambled.starts_with("\"failed\""));
    assert!(
        long.contains("longer than the limit of 5 seconds"),
        "{long}"
    );
    assert_eq!(good, "\"ready\" null");
    assert!(bait.heard.lock().unwrap().is_empty());
    assert_eq!(server.data().join("files").read_dir().unwrap().count(), 2);
}

#[test]
fn a_reading_that_passes_its_memory_cap_fails_and_the_service_goes_on() {
    let server = Server::start(&["--decode-megabytes", "20"]);
    let outcome = outcome(&server.read("flat_on_white", ""));
    assert!(outcome.starts_with("\"failed\""), "{outcome}");
    assert_eq!(files_in(&server.data().join("files")).len(), 0);
    server.admin.get("/healthz").is(200);
}

#[test]
fn a_reading_that_hangs_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("hang"),
        "#!/bin/sh\nexec /bin/sleep 600\n",
    )
    .unwrap();
    let hang = folder.path().join("hang");
    std::fs::set_permissions(&hang, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut serve = reenact(&["serve", "--decode-seconds", "1"]);
    serve.env("REENACT_JOB_PROGRAM", hang);
    let server = Server::run(serve, &[]);
    let outcome = outcome(&server.read("flat_on_white", ""));
    assert!(outcome.contains("time and memory"), "{outcome}");
}

#[test]
fn uploads_are_limited_by_address_and_by_project() {
    let limits = ["--max-per-address", "1", "--max-per-project", "3"];
    let server = Server::start(&[&limits[..], &["--conversions", "0", "--behind-proxy"]].concat());
    let bytes = video("flat_on_white");
    let from = |chain: &str| {
        server
            .visitor
            .with("x-forwarded-for", chain)
            .upload(&bytes, "")
    };
    from("192.0.2.1").is(200);
    let again = from("192.0.2.7, 192.0.2.1").is(429);
    assert!(again.header("retry-after").parse::<u32>().unwrap() > 3000);
    from("192.0.2.2").is(200);
    server.admin.upload(&bytes, "").is(200);
    server.admin.upload(&bytes, "").refuses(429, "try again in");
}

#[test]
fn a_recording_without_touches_gets_advice() {
    let server = Server::start(&[]);
    let still = "-v error -f lavfi -i color=white:180x400:r=10:d=1 -f gif -";
    let still = Command::new("ffmpeg")
        .args(still.split(' '))
        .output()
        .unwrap()
        .stdout;
    let upload = server.visitor.upload(&still, "").receipt(&server.visitor);
    server.settle();
    let outcome = outcome(&upload);
    assert!(
        outcome.starts_with("\"no_touches\"") && outcome.contains("Show taps"),
        "{outcome}"
    );
    server.admin.get(&format!("/reports/{}", upload.id)).is(200);
}

#[test]
fn a_password_is_in_nothing_that_is_kept() {
    let server = Server::start(&[]);
    let (upload, admin) = (server.read("typing/password", ""), &server.admin);
    let steps = admin.get(&format!("{}/steps", upload.path)).json();
    assert!(
        steps["steps"].to_string().contains("${PASSWORD}"),
        "{steps}"
    );
    let stored = files_in(&server.data());
    assert!(
        !stored
            .iter()
            .any(|it| std::fs::read(it).is_ok_and(|it| it == video("typing/password")))
    );

    let kept = server.folder.path().join("kept.mp4");
    std::fs::write(
        &kept,
        admin.get(&format!("{}/video", upload.path)).is(200).body,
    )
    .unwrap();
    let truth =
        std::fs::read(video_path("typing/password").with_extension("mp4.truth.json")).unwrap();
    let truth: serde_json::Value = serde_json::from_slice(&truth).unwrap();
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    let indices = truth["secret_gestures"].as_array().unwrap().iter();
    let keys = Vec::from_iter(indices.map(|it| &truth["gestures"][number(it) as usize]));
    let (mut player, touches) = (
        Player::new(&kept),
        steps["timeline"]["touches"].as_array().unwrap(),
    );
    assert!(keys.len() >= 4 && !touches.is_empty());
    for key in keys {
        let time = number(&key["end"]);
        let frame = player.frame_before(Duration::from_secs_f64(time)).unwrap();
        let size = [&truth["width"], &truth["height"]].map(|side| number(side) as u32);
        let picture = Painter::default().picture(frame, size).unwrap();
        let [x, y] = [0, 1].map(|axis| number(&key["from"][axis]) as u32);
        for (across, down) in (0..20).flat_map(|across| (0..20).map(move |down| (across, down))) {
            let pixel = picture.get_pixel(x + across - 10, y + down - 10);
            assert!(pixel.0.iter().all(|it| it.abs_diff(128) < 8), "{key} shows");
        }
        assert!(
            touches
                .iter()
                .all(|way| (number(&way[0][0]) - time).abs() > 0.15),
            "{key} is kept"
        );
    }
}

#[test]
fn deleting_and_expiry_leave_no_trace() {
    let mut server = Server::start(&[]);
    let [mine, old, young] =
        ["Xylophone", "Quagmire", "Zeppelin"].map(|it| server.read("flat_on_white", it));
    let holds = |server: &Server, word: &str| {
        let stored = Vec::from_iter(
            files_in(&server.data())
                .iter()
                .flat_map(std::fs::read)
                .flatten(),
        );
        String::from_utf8_lossy(&stored)
            .to_lowercase()
            .contains(word)
    };
    assert!(holds(&server, "xylophone"));
    mine.owner
        .call(&format!("DELETE {}", mine.path), ())
        .is(200);
    assert!(!holds(&server, "xylophone"));
    server.admin.get(&mine.path).is(404);
    assert_eq!(server.admin.get(&young.path).json()["bug"], old.id);

    let settings = json!({"title": "Notes", "keep_days": 30});
    server
        .admin
        .send("PUT /api/projects/main/settings", settings)
        .is(200);
    let age = "UPDATE reports SET created = created - 86400 * (35 - 2 * id)";
    sql(&server.sqlite_url(), age);
    server.restart();
    crate::server::eventually("the old report is gone", || {
        (!holds(&server, "quagmire")).then_some(())
    });
    assert_eq!(server.admin.find(""), [young.id]);
    server
        .admin
        .call(&format!("DELETE {}", young.path), ())
        .is(200);
    for folder in ["files", "scratch"] {
        assert_eq!(
            files_in(&server.data().join(folder)),
            [""; 0].map(std::path::PathBuf::from)
        );
    }
}
