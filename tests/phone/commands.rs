//! The commands of the stand-in's shell. One that it does not know is a fault.

use std::io::Read;
use std::time::Duration;

use super::shell::Shell;
use super::{Lock, State, dumps, input, kernel, recorder, scrcpy, uinput};

/// The one app that is installed.
pub const APP: &str = "com.example.shop";
const ACTIVITY: &str = "com.example.shop/.Main$Alias";

pub fn run(shell: &mut Shell, words: &[&str]) -> u8 {
    let handset = shell.handset.clone();
    let may_write_glass = handset.state().api <= 28;
    let to_glass = shell.target.as_deref() == Some(kernel::GLASS_NODE);
    if to_glass && !may_write_glass {
        return shell.fail(
            1,
            &format!(
                "/system/bin/sh: can't create {}: Permission denied",
                kernel::GLASS_NODE
            ),
        );
    }
    match *words {
        ["exec", ref rest @ ..] => run(shell, rest),
        ["sh"] => shell.interact(),
        ["true"] => 0,
        ["echo", text] => shell.say(text),
        ["trap", "", ref signals @ ..] => {
            shell.ignores_hangup = signals.contains(&"HUP");
            0
        }
        ["read", _] => shell.read_line().is_none().into(),
        ["sleep", seconds] => {
            std::thread::sleep(Duration::from_secs_f32(seconds.parse().unwrap()));
            0
        }
        ["cat"] => {
            let mut bytes = Vec::new();
            shell.read_to_end(&mut bytes).unwrap();
            shell.write(&bytes);
            0
        }
        ["cat", path] => {
            let Some(bytes) = handset.state().files.get(path).cloned() else {
                return shell.fail(1, &format!("cat: {path}: No such file or directory"));
            };
            shell.write(&bytes);
            0
        }
        ["dd", size] if to_glass => {
            kernel::write_structs(shell, size["bs=".len()..].parse().unwrap())
        }
        ["sendevent", kernel::GLASS_NODE, kind, code, value] if may_write_glass => {
            kernel::on_glass(
                &handset,
                [kind, code, value].map(|number| number.parse().unwrap()),
            );
            0
        }
        ["input", ref arguments @ ..] => input::run(shell, arguments),
        ["uinput", "-"] => uinput::run(shell),
        [
            path,
            "app_process",
            "/",
            "com.genymobile.scrcpy.Server",
            version,
            ref options @ ..,
        ] => scrcpy::run(
            shell,
            path.trim_start_matches("CLASSPATH="),
            version,
            options,
        ),
        ["screencap", ref arguments @ ..] => dumps::screencap(shell, arguments),
        ["screenrecord", ref arguments @ ..] => recorder::screenrecord(shell, arguments),
        ["getevent", "-t"] => recorder::getevent(shell),
        _ => {
            let mut exceptions = Vec::new();
            if words.first() == Some(&"logcat") {
                handset.on_page(|page| exceptions = page.exceptions());
            }
            (exceptions.iter()).for_each(|trace| log_crash(&mut handset.state(), trace));
            let answer = answer(&mut handset.state(), words);
            let (size, scale) = {
                let state = handset.state();
                (state.logical(), state.scale())
            };
            handset.on_page(|page| {
                page.resize(size, scale);
                if matches!(words, ["am", "start", "-W", "-S", .., ACTIVITY]) {
                    page.restart();
                }
            });
            match answer {
                Some(Ok(text)) if text.is_empty() => 0,
                Some(Ok(text)) => shell.say(&text),
                Some(Err(text)) => shell.fail(1, &text),
                None => shell.fault(format!("an unknown command {words:?}")),
            }
        }
    }
}

/// Logs an exception of the page as Android logs one of an app. The buffer drops its oldest lines.
fn log_crash(state: &mut State, trace: &str) {
    const BUFFER_LINES: usize = 400;
    state.last_pid += 1;
    let pid = state.last_pid;
    let head = [
        "FATAL EXCEPTION: main".to_owned(),
        format!("Process: {APP}, PID: {pid}"),
    ];
    let lines = head.iter().map(String::as_str).chain(trace.lines());
    state.log.extend(
        lines.map(|line| format!("01-01 09:41:00.000 {pid} {pid} E AndroidRuntime: {line}")),
    );
    state
        .log
        .drain(..state.log.len().saturating_sub(BUFFER_LINES));
}

/// The commands that only read or change the state: what they print, or how they fail.
fn answer(state: &mut State, words: &[&str]) -> Option<Result<String, String>> {
    let mut text = String::new();
    match *words {
        ["getprop", "ro.build.version.sdk"] => text = state.api.to_string(),
        ["getprop", "ro.build.version.release"] => text = state.release.to_string(),
        ["getprop", "ro.product.model"] => text = "Stand-in".into(),
        ["getprop", "ro.build.fingerprint"] => text = "reenact/stand-in:user/test-keys".into(),
        ["getprop", "ro.product.cpu.abi"] => {
            text = if state.wide_processes {
                "arm64-v8a"
            } else {
                "armeabi-v7a"
            }
            .into()
        }
        ["dumpsys", ref service @ ..] => text = dumps::dumpsys(state, service)?,
        ["getevent", "-lp"] => text = kernel::listing(state),
        ["kill", "-INT", pid] => drop(state.interrupted.insert(pid.parse().ok()?)),
        ["rm", "-f", ref paths @ ..] => state
            .files
            .retain(|path, _| !paths.contains(&path.as_str())),
        ["settings", "get", space, name] => {
            text = state
                .setting(&format!("{space} {name}"))
                .unwrap_or("null")
                .into()
        }
        ["settings", "put", space, name, value] => drop(
            state
                .settings
                .insert(format!("{space} {name}"), value.into()),
        ),
        ["settings", "delete", space, name] => {
            state.settings.remove(&format!("{space} {name}"));
            text = "Deleted 1 rows".into();
        }
        ["wm", ref arguments @ ..] => text = window_manager(state, arguments)?,
        ["cmd", "package", "resolve-activity", "--brief", .., APP] => {
            text = format!("priority=0 preferredOrder=0 match=0x108000 isDefault=true\n{ACTIVITY}");
        }
        ["cmd", "package", "resolve-activity", ..] => text = "No activity found".into(),
        ["am", "force-stop", APP] | ["pm", "clear", APP] => {
            state.app_events.push(words[1].into());
            text = if words[0] == "pm" { "Success" } else { "" }.into();
        }
        ["pm", "clear", _] => return Some(Err("Failed".into())),
        ["pm", "install", .., apk] if state.files.get(apk)?.starts_with(b"PK") => {
            state.app_events.push("install".into());
            text = "Success".into();
        }
        ["pm", "install", ..] => return Some(Err("Failure [INSTALL_PARSE_FAILED_NOT_APK]".into())),
        [
            "am",
            "broadcast",
            "-a",
            "android.intent.action.MEDIA_SCANNER_SCAN_FILE",
            "-d",
            url,
        ] => {
            state.app_events.push(format!("scan {url}"));
        }
        ["am", "start", "-W", .., "-d", url, "-p", APP] if url.starts_with("shop:") => {
            state.app_events.push(format!("open {url}"));
        }
        ["am", "start", "-W", .., "-d", url, "-p", _] => {
            text = format!("Error: Activity not started, unable to resolve Intent {{ dat={url} }}");
        }
        ["am", "start", "-W", "-n", activity, "-a", _] => {
            state.app_events.push(format!("start {activity}"))
        }
        [
            "am",
            "start",
            "-W",
            "-a",
            "android.intent.action.MAIN",
            ..,
            ACTIVITY,
        ] => {
            state.app_events.push("resume".into());
            state.front = APP.into();
        }
        ["pidof", APP] => text = "4321".into(),
        ["logcat", .., "--pid=4321"] => text = format!("I shop: the field holds {}", state.text),
        ["am", "start", "-W", "-S", .., "-n", activity] => {
            text = format!("Starting: Intent {{ cmp={activity} }}\n");
            if activity == ACTIVITY {
                state.started.push(activity.into());
                state.app_events.push("launch".into());
                text += "Status: ok\nLaunchState: COLD\nComplete";
            } else {
                text +=
                    &format!("Error type 3\nError: Activity class {{{activity}}} does not exist.");
                if state.api >= 31 {
                    return Some(Err(text));
                }
            }
        }
        [
            "logcat",
            "-d",
            "-v",
            "threadtime",
            "-b",
            "crash",
            "-b",
            "events",
            "-s",
            ref filters @ ..,
        ] => {
            let wanted = |line: &&String| {
                filters.iter().any(|filter| {
                    let (tag, level) = filter.split_once(':').unwrap();
                    line.contains(&format!(" {level} {tag}"))
                })
            };
            let lines: Vec<&str> = state
                .log
                .iter()
                .filter(wanted)
                .map(String::as_str)
                .collect();
            text = format!("--------- beginning of crash\n{}", lines.join("\n"));
        }
        ["uiautomator", "dump", _] if state.secure => {
            text = "ERROR: could not get idle state.".into()
        }
        ["uiautomator", "dump", path] => {
            let field = state
                .text
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('"', "&quot;");
            let xml = format!(
                r#"<?xml version='1.0' ?><hierarchy rotation="0"><node index="0" text="{field}" content-desc="Cart" bounds="[0,0][90,40]" /></hierarchy>"#
            );
            state.files.insert(path.into(), xml.into());
            text = format!("UI hierchary dumped to: {path}");
        }
        _ => return None,
    }
    Some(Ok(text))
}

fn window_manager(state: &mut State, arguments: &[&str]) -> Option<String> {
    let both = |what, physical: String, changed: Option<String>| match changed {
        Some(changed) => format!("Physical {what}: {physical}\nOverride {what}: {changed}"),
        None => format!("Physical {what}: {physical}"),
    };
    let size = |[width, height]: [u32; 2]| format!("{width}x{height}");
    let locked = state.setting("system accelerometer_rotation") == Some("0");
    match *arguments {
        ["size"] => {
            return Some(both(
                "size",
                size(state.panel),
                state.size_override.map(size),
            ));
        }
        ["density"] => {
            return Some(both(
                "density",
                state.density.to_string(),
                state.density_override.map(|d| d.to_string()),
            ));
        }
        ["density", "-d", "2"] => return Some("Physical density: 160".into()),
        ["dismiss-keyguard"] if state.lock == Lock::Swipe => state.lock = Lock::Open,
        ["dismiss-keyguard"] => {}
        ["user-rotation", ..] if state.api < 31 => return None,
        ["user-rotation"] if locked => {
            return Some(format!("lock {}", state.settings["system user_rotation"]));
        }
        ["user-rotation"] => return Some("free".into()),
        ["user-rotation", "lock", quarters] => state.lock_rotation(quarters),
        ["user-rotation", "free"] => drop(
            state
                .settings
                .insert("system accelerometer_rotation".into(), "1".into()),
        ),
        _ => return None,
    }
    Some(String::new())
}
