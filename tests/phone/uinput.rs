//! The `uinput` tool: JSON commands on standard input, played by a second thread at a cursor.

use std::sync::mpsc::channel;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::UinputKind;
use super::kernel::{Panel, Raw};
use super::shell::Shell;

/// How long Android takes to open a new device. Events before then are lost.
const OPENING: Duration = Duration::from_millis(80);

pub fn run(shell: &mut Shell) -> u8 {
    let handset = shell.handset.clone();
    let Some(kind) = handset.state().uinput else {
        return shell.fail(127, "/system/bin/sh: uinput: inaccessible or not found");
    };
    let next = |shell: &mut Shell| serde_json::from_str::<Value>(&shell.read_line()?).ok();
    let Some((name, mut panel)) = next(shell).as_ref().and_then(register) else {
        return shell.fault("uinput was given no touchscreen".into());
    };
    if handset.state().uinput_denied {
        return 1;
    }
    let mut cursor = Instant::now();
    let opened = cursor + OPENING;
    let (queue, queued) = channel::<(Instant, Instant, Vec<Raw>)>();
    let player = std::thread::spawn(move || {
        sleep(OPENING);
        handset.state().virtual_screens.insert(name.clone());
        let lifts = (0..10)
            .flat_map(|slot| [[3, 47, slot], [3, 57, -1]])
            .chain([[0, 0, 0]]);
        let removal = std::iter::once_with(|| (Instant::now(), Instant::now(), lifts.collect()));
        for (due, stamp, events) in queued.into_iter().chain(removal) {
            sleep(due.saturating_duration_since(Instant::now()));
            for event in events {
                let touches = panel.touches(event, stamp, &handset.state());
                touches.into_iter().for_each(|touch| handset.deliver(touch));
            }
        }
        handset.state().virtual_screens.remove(&name);
    });

    let mut status = 0;
    while let Some(command) = next(shell) {
        let now = Instant::now();
        match (command["command"].as_str(), command["duration"].as_u64()) {
            (Some("delay"), Some(milliseconds @ 1..)) => {
                let from = if kind < UinputKind::Summing {
                    cursor.max(now)
                } else {
                    cursor
                };
                cursor = from + Duration::from_millis(milliseconds);
            }
            (Some("inject"), _) if cursor.max(now) < opened => {}
            (Some("inject"), _) => {
                let numbers: Vec<i32> = serde_json::from_value(command["events"].clone()).unwrap();
                let stamp = match kind {
                    UinputKind::First | UinputKind::WithSync => cursor.max(now),
                    UinputKind::Summing => cursor,
                    UinputKind::StampsOnRead => now,
                };
                queue
                    .send((cursor, stamp, numbers.as_chunks().0.to_vec()))
                    .unwrap();
            }
            (Some("sync"), _) if kind >= UinputKind::WithSync => {
                sleep(cursor.saturating_duration_since(now));
                let answer = json!({"reason": "sync", "id": 1, "syncToken": command["syncToken"]});
                shell.write(answer.to_string().as_bytes());
            }
            (Some("updateTimeBase"), _) if kind == UinputKind::StampsOnRead => cursor = now,
            _ => {
                status = 1;
                break;
            }
        }
    }
    drop(queue);
    player.join().unwrap();
    status
}

/// The name and panel, when `command` registers all that makes a direct multi-touch screen.
fn register(command: &Value) -> Option<(String, Panel)> {
    let enables = |request: i64, code: i64| {
        let mut entries = command["configuration"].as_array().into_iter().flatten();
        entries.any(|entry| {
            entry["type"] == request
                && entry["data"]
                    .as_array()
                    .is_some_and(|data| data.contains(&code.into()))
        })
    };
    let maximum = |code: i64| {
        let entry = command["abs_info"]
            .as_array()?
            .iter()
            .find(|entry| entry["code"] == code)?;
        enables(103, code).then_some(entry["info"]["maximum"].as_i64()? as i32)
    };
    let sound = command["command"] == "register" && command["bus"] == "usb";
    let direct = enables(100, 1) && enables(100, 3) && enables(101, 330) && enables(110, 1);
    (sound && direct && maximum(47)? >= 1 && maximum(57)? > 0).then_some(())?;
    let panel = Panel::new([maximum(53)?, maximum(54)?], enables(103, 58));
    Some((command["name"].as_str()?.into(), panel))
}
