//! `screenrecord` and `getevent`, which both run until they get a signal.

use std::sync::mpsc::channel;
use std::time::Duration;

use super::kernel::GLASS_NODE;
use super::shell::Shell;

const POLL: Duration = Duration::from_millis(5);

/// Off a terminal, C holds output back until it has this much, and a signal loses what it holds.
const STDIO_BUFFER: usize = 4096;

fn signalled(shell: &mut Shell) -> bool {
    !shell.inlet.is_open() || shell.handset.state().interrupted.contains(&shell.pid)
}

/// Writes the next of the state's footage when it is stopped.
pub fn screenrecord(shell: &mut Shell, arguments: &[&str]) -> u8 {
    let handset = shell.handset.clone();
    let mut state = handset.state();
    if arguments
        .windows(2)
        .any(|pair| pair == ["--time-limit", "0"])
        && state.api < 34
    {
        drop(state);
        return shell.fail(2, "Time limit 0s outside acceptable range [1,180]");
    }
    let busy = state.one_encoder && state.recorders_running > 0;
    let Some(footage) = state.footage.pop_front_if(|_| !busy) else {
        drop(state);
        return shell.fail(
            218,
            "ERROR: unable to configure video/avc codec at 720x1280 (err=-38)",
        );
    };
    let shows_taps = state.setting("system show_touches") == Some("1");
    state.recordings.push((arguments.join(" "), shows_taps));
    state.recorders_running += 1;
    drop(state);
    if shell.terminal && arguments.contains(&"--verbose") {
        shell.say("Configuring recorder for 1080x2400 video/avc at 20.00Mbps");
        shell.say("WARNING: failed at 1080x2400, retrying at 540x1200");
        shell.say("Configuring recorder for 540x1200 video/avc at 20.00Mbps");
        shell.say("Content area is 540x1200 at offset x=0 y=0");
    }
    while !signalled(shell) {
        std::thread::sleep(POLL);
    }
    let mut state = handset.state();
    state
        .files
        .insert(arguments[arguments.len() - 1].into(), footage);
    state.recorders_running -= 1;
    0
}

pub fn getevent(shell: &mut Shell) -> u8 {
    let (listener, lines) = channel();
    shell.handset.state().listeners.push(listener);
    let mut held = format!("add device 1: {GLASS_NODE}\n  name:     \"fts\"\n");
    loop {
        let last = signalled(shell);
        held.extend(lines.try_iter().map(|line| line + "\n"));
        if (shell.terminal && !held.is_empty()) || held.len() >= STDIO_BUFFER {
            shell.say(std::mem::take(&mut held).trim_end());
        }
        if last {
            return 130;
        }
        std::thread::sleep(POLL);
    }
}
