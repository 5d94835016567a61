//! The `input` command.

use std::thread::sleep;
use std::time::{Duration, Instant};

use super::Touch;
use super::shell::Shell;

/// What starting Java costs for each call through Android 11.
const JAVA_START: Duration = Duration::from_millis(300);

const WAKEUP: u32 = 224;

pub fn run(shell: &mut Shell, arguments: &[&str]) -> u8 {
    let handset = shell.handset.clone();
    let (api, refuses) = {
        let state = handset.state();
        (state.api, state.refuses_injection)
    };
    let (display, arguments) = match arguments {
        ["-d", id, rest @ ..] if api >= 29 => (id.parse().unwrap(), rest),
        _ => (0, arguments),
    };
    if api < 31 && !arguments.is_empty() {
        sleep(JAVA_START);
    }
    let touch = |phase, point, stamp| {
        handset.deliver(Touch {
            phase,
            finger: 0,
            point,
            stamp,
            display,
        })
    };
    let point = |x: &str, y: &str| [x, y].map(|number| number.parse::<f32>().unwrap());
    let now = Instant::now();
    match *arguments {
        [] => {
            let motionevent = if api >= 30 {
                "\n      motionevent <DOWN|UP|MOVE> <x> <y>"
            } else {
                ""
            };
            return shell.fail(
                0,
                &format!(
                    "Usage: input [<source>] <command> [<arg>...]\n      tap <x> <y>{motionevent}"
                ),
            );
        }
        _ if refuses => {
            return shell.fail(255, "\nException occurred while executing 'keyevent':\n\
                java.lang.SecurityException: Injecting to another application requires INJECT_EVENTS permission\n\
                \tat com.android.server.input.InputManagerService.injectInputEventInternal");
        }
        ["tap", x, y] => ["down", "up"]
            .into_iter()
            .for_each(|phase| touch(phase, point(x, y), now)),
        ["swipe", x1, y1, x2, y2, milliseconds] => {
            let (from, to, length) = (
                point(x1, y1),
                point(x2, y2),
                milliseconds.parse::<u64>().unwrap(),
            );
            touch("down", from, now);
            for elapsed in (0..length).step_by(8).chain([length]) {
                let due = now + Duration::from_millis(elapsed);
                sleep(due.saturating_duration_since(Instant::now()));
                let at =
                    [0, 1].map(|i| from[i] + (to[i] - from[i]) * elapsed as f32 / length as f32);
                touch(if elapsed < length { "move" } else { "up" }, at, due);
            }
        }
        ["motionevent", action, x, y] if api >= 30 => {
            let phase = ["down", "move", "up"]
                .into_iter()
                .find(|phase| phase.to_uppercase() == action);
            touch(phase.unwrap(), point(x, y), now);
            sleep(Duration::from_millis(10));
        }
        ["keyevent", code] => {
            let code = code.parse().unwrap();
            match code {
                0 => {}
                WAKEUP => handset.state().awake = true,
                66 => handset.state().text.push('\n'),
                code => handset.state().keys.push(code),
            }
            handset.on_page(|page| page.press(code));
        }
        // Further arguments are ignored, so a space that was not quoted loses the rest.
        ["text", text, ..] if text.is_ascii() => {
            let text = text.replace("%s", " ");
            handset.state().text += &text;
            handset.on_page(|page| page.type_text(&text));
        }
        ["text", ..] => {
            return shell.fail(
                255,
                "java.lang.NullPointerException: Attempt to get length of null array",
            );
        }
        _ => return shell.fault(format!("input {arguments:?}")),
    }
    0
}
