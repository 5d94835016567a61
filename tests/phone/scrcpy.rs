//! scrcpy's server, with only a control socket.

use std::io::{self, Read};
use std::sync::mpsc::channel;
use std::time::Instant;

use super::adbd::{Inlet, Outlet};
use super::shell::Shell;
use super::{PATIENCE, Touch};

/// What a stand-in jar holds, before its version.
pub const JAR_MARK: &str = "stand-in scrcpy-server ";

pub fn run(shell: &mut Shell, jar: &str, client_version: &str, options: &[&str]) -> u8 {
    let jar = shell
        .handset
        .state()
        .files
        .get(jar)
        .cloned()
        .unwrap_or_default();
    let Some(version) = String::from_utf8_lossy(&jar)
        .strip_prefix(JAR_MARK)
        .map(str::to_owned)
    else {
        return shell.fail(134, "Aborted");
    };
    if version != client_version {
        return shell.fail(1, &format!(
            "[server] ERROR: The server version ({version}) does not match the client ({client_version})"
        ));
    }
    let needed = [
        "tunnel_forward=true",
        "video=false",
        "audio=false",
        "clipboard_autosync=false",
    ];
    if !needed.iter().all(|option| options.contains(option)) {
        return shell.fault(format!("scrcpy would open other sockets: {options:?}"));
    }
    let option = |name: &str| options.iter().find_map(|option| option.strip_prefix(name));
    let id = i32::from_str_radix(option("scid=").unwrap(), 16).unwrap();
    let display = option("display_id=").map_or(0, |id| id.parse().unwrap());

    let (listener, connections) = channel();
    shell
        .handset
        .state()
        .sockets
        .insert(format!("scrcpy_{id:08x}"), listener);
    if let Ok((inlet, outlet)) = connections.recv_timeout(PATIENCE) {
        outlet.send(&[&[0]]);
        outlet.send(&[b"Stand-in", &[0; 56]]);
        let _closed = control(shell, inlet, &outlet, display);
    }
    0
}

fn control(shell: &Shell, mut inlet: Inlet, outlet: &Outlet, display: u32) -> io::Result<()> {
    let handset = &shell.handset;
    let number = |inlet: &mut Inlet, bytes: usize| {
        let mut digits = vec![0; bytes];
        inlet.read_exact(&mut digits)?;
        io::Result::Ok(
            digits
                .iter()
                .fold(0, |value, &digit| value << 8 | i64::from(digit)),
        )
    };
    loop {
        let mut next = |bytes| number(&mut inlet, bytes);
        match next(1)? {
            2 => {
                let phase = ["down", "up", "move"][next(1)? as usize];
                let (finger, point) = (next(8)?, [next(4)? as f32, next(4)? as f32]);
                let (_size, pressure, buttons) = (next(4)?, next(2)?, next(8)?);
                if finger < 0 || buttons != 0 || (pressure == 0) != (phase == "up") {
                    shell.fault("scrcpy was sent something other than a finger".into());
                }
                if !handset.state().refuses_injection {
                    handset.deliver(Touch {
                        phase,
                        finger,
                        point,
                        stamp: Instant::now(),
                        display,
                    });
                }
            }
            8 => {
                next(1)?;
                let clipboard = handset.state().clipboard.clone();
                if let Some(text) = clipboard {
                    outlet.send(&[&[0], &(text.len() as u32).to_be_bytes(), text.as_bytes()]);
                }
            }
            9 => {
                let (sequence, paste, length) = (next(8)?, next(1)? != 0, next(4)?);
                let text = io::read_to_string(inlet.by_ref().take(length as u64))?;
                let mut state = handset.state();
                state.text += if paste { &text } else { "" };
                state.clipboard = Some(text.clone());
                drop(state);
                if paste {
                    handset.on_page(|page| page.type_text(&text));
                }
                if sequence != 0 {
                    outlet.send(&[&[1], &sequence.to_be_bytes()]);
                }
            }
            other => drop(shell.fault(format!("scrcpy was sent message {other}"))),
        }
    }
}
