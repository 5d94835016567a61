//! The `scrcpy` route: the server from the user's scrcpy install, with only its control socket.
//!
//! It also pastes text that Android's key map cannot type. All numbers are big-endian.

use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use super::connection::{Connection, SCRATCH_FOLDER, Undo, words};
use super::display::Viewport;
use super::process::Process;
use super::route::{Injector, Surface, pace, unusable};
use super::server::{Link, Socket};
use super::{Options, between, complaint, numbers};
use crate::device::DeviceError;
use crate::touch::{Phase, TouchEvent, TouchPlan};

/// The versions whose messages are known. Earlier ones drop touches when there is no video.
const KNOWN_VERSIONS: Range<[i32; 3]> = [3, 0, 2]..[4, 2, 0];
const KNOWN_VERSIONS_TEXT: &str = "3.0.2 to 4.1";

/// The longest text, in bytes, that fits the server's largest message.
pub(super) const MAX_PASTE_BYTES: usize = (1 << 18) - 14;

/// How long the server gets to start listening.
const START_LIMIT: Duration = Duration::from_secs(15);

/// The app reads the clipboard some time after the paste key, so it is left alone for this long.
const PASTE_PAUSE: Duration = Duration::from_millis(250);

const INJECT_TOUCH: u8 = 2;
const GET_CLIPBOARD: [u8; 2] = [8, 0];
const SET_CLIPBOARD: u8 = 9;
const CLIPBOARD_TEXT: u8 = 0;
const CLIPBOARD_SET: u8 = 1;

/// The `scrcpy-server` file that `options` or `SCRCPY_SERVER_PATH` name, else an installed one.
pub fn find_scrcpy_server(options: &Options) -> Option<PathBuf> {
    let named = || std::env::var_os("SCRCPY_SERVER_PATH").filter(|path| !path.is_empty());
    let installed = || {
        let program = which::which("scrcpy").ok()?.canonicalize().ok()?;
        let places = ["scrcpy-server", "../share/scrcpy/scrcpy-server"];
        let beside = places.map(|place| program.with_file_name(place));
        let snap = PathBuf::from("/snap/scrcpy/current/usr/local/share/scrcpy/scrcpy-server");
        beside.into_iter().chain([snap]).find(|path| path.is_file())
    };
    let given = options.scrcpy_server.clone();
    given
        .or_else(|| named().map(PathBuf::from))
        .or_else(installed)
}

pub(super) struct Scrcpy {
    link: Link,
    socket: Box<dyn Socket>,
    server: Process,
    /// Whether we have pasted, and so own the clipboard.
    pasted: bool,
    /// What the clipboard held before the first paste.
    users_clipboard: Option<String>,
}

impl Scrcpy {
    pub(super) fn open(
        connection: &mut Connection,
        display: u32,
        options: &Options,
    ) -> Result<Self, DeviceError> {
        let path = find_scrcpy_server(options).ok_or_else(|| {
            unusable(format!(
                "scrcpy is not installed; install version {KNOWN_VERSIONS_TEXT}"
            ))
        })?;
        let jar = std::fs::read(&path).map_err(|error| {
            unusable(format!(
                "cannot read {} ({error}); set SCRCPY_SERVER_PATH",
                path.display()
            ))
        })?;
        let id = format!("{:08x}", fastrand::u32(..1 << 31));
        let copy = format!("{SCRATCH_FOLDER}/reenact-{id}.jar");
        // Once it runs, the server no longer needs its file.
        let _remove = Undo::arm(connection, &format!("rm -f {copy}"))?;
        if let Err(reason) = connection.write_file(&copy, &jar)? {
            return Err(unusable(format!(
                "cannot copy its server to the device ({reason})"
            )));
        }

        let launch = format!("CLASSPATH={copy} app_process / com.genymobile.scrcpy.Server");
        let version = known_version(&connection.ask(&format!("{launch} 0"))?)?;
        let mut server = connection.start(&format!(
            "{launch} {} scid={id} display_id={display} tunnel_forward=true video=false \
             audio=false cleanup=false power_on=false clipboard_autosync=false log_level=warn",
            words([&*version])?
        ))?;
        let mut socket = None;
        connection.poll(START_LIMIT, |connection| {
            socket = greeted(&connection.link, &id).ok();
            Ok(socket.is_some() || server.has_ended()?)
        })?;
        let socket = socket.ok_or_else(|| {
            unusable(format!(
                "its server did not start ({})",
                complaint(&server.text())
            ))
        })?;
        Ok(Self {
            link: connection.link.clone(),
            socket,
            server,
            pasted: false,
            users_clipboard: None,
        })
    }

    /// Pastes `text` into the focused field.
    pub(super) fn paste(&mut self, text: &str) -> Result<(), DeviceError> {
        let first = !std::mem::replace(&mut self.pasted, true);
        let ask: &[u8] = if first { &GET_CLIPBOARD } else { &[] };
        let pasted = self.exchange(&[ask, &set_clipboard(text, true)].concat());
        pasted.map_err(|error| self.link.lost(error))?;
        std::thread::sleep(PASTE_PAUSE);
        Ok(())
    }

    /// Sends `messages`, which end by setting the clipboard, and reads up to the acknowledgement.
    fn exchange(&mut self, messages: &[u8]) -> io::Result<()> {
        self.socket.write_all(messages)?;
        loop {
            match read_array(&mut *self.socket)? {
                [CLIPBOARD_SET] => return read_array::<8>(&mut *self.socket).map(drop),
                [CLIPBOARD_TEXT] => {
                    let length = u32::from_be_bytes(read_array(&mut *self.socket)?);
                    let text = io::Read::take(&mut self.socket, length.into());
                    self.users_clipboard = Some(io::read_to_string(text)?);
                }
                _ => return Err(io::Error::other("scrcpy sent an unknown message")),
            }
        }
    }
}

impl Injector for Scrcpy {
    fn play(&mut self, plan: &TouchPlan, on: Surface) -> Result<(), DeviceError> {
        pace(plan, |frame| {
            let touches = frame.events.iter().flat_map(|e| touch(e, on.viewport));
            let written = self.socket.write_all(&touches.collect::<Vec<u8>>());
            written.map_err(|error| self.link.lost(error))
        })?;
        self.server.confirm_running("running scrcpy's server")
    }
}

impl Drop for Scrcpy {
    fn drop(&mut self) {
        if self.pasted {
            // What was pasted may be a password, so it goes even when nothing was there before.
            let before = self.users_clipboard.take().unwrap_or_default();
            let _ = self.exchange(&set_clipboard(&before, false));
        }
    }
}

/// The server's version, from its complaint about being started as another one.
fn known_version(output: &str) -> Result<String, DeviceError> {
    let version = between(output, "server version (", ")")
        .ok_or_else(|| unusable(format!("its server does not run ({})", complaint(output))))?;
    let parts = numbers(version);
    let parts = [0, 1, 2].map(|index| parts.get(index).copied().unwrap_or(0));
    if !KNOWN_VERSIONS.contains(&parts) {
        return Err(unusable(format!(
            "scrcpy {version} is not a known version; install {KNOWN_VERSIONS_TEXT}"
        )));
    }
    Ok(version.into())
}

/// The control socket, after the server's zero byte and the 64 bytes of the device's name.
fn greeted(link: &Link, id: &str) -> io::Result<Box<dyn Socket>> {
    let mut socket = link.open(&format!("localabstract:scrcpy_{id}"))?;
    read_array::<65>(&mut *socket)?;
    Ok(socket)
}

fn read_array<const N: usize>(socket: &mut dyn Socket) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    socket.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn touch(event: &TouchEvent, viewport: &Viewport) -> Vec<u8> {
    let (action, pressure) = match event.phase {
        Phase::Down => (0, u16::MAX),
        Phase::Up => (1, 0),
        Phase::Move => (2, u16::MAX),
    };
    let no_buttons = [0; 8];
    [
        &[INJECT_TOUCH, action][..],
        &i64::from(event.finger).to_be_bytes(),
        &(event.point.x.round() as i32).to_be_bytes(),
        &(event.point.y.round() as i32).to_be_bytes(),
        &(viewport.size[0] as u16).to_be_bytes(),
        &(viewport.size[1] as u16).to_be_bytes(),
        &pressure.to_be_bytes(),
        &no_buttons,
    ]
    .concat()
}

/// Any sequence number but zero asks for an acknowledgement.
fn set_clipboard(text: &str, paste: bool) -> Vec<u8> {
    [
        &[SET_CLIPBOARD][..],
        &1_u64.to_be_bytes(),
        &[paste.into()],
        &(text.len() as u32).to_be_bytes(),
        text.as_bytes(),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{DevicePoint, Rotation};

    #[test]
    fn messages_have_the_servers_layout() {
        let event = TouchEvent {
            finger: 1,
            phase: Phase::Move,
            point: DevicePoint { x: 99.6, y: 300.0 },
        };
        #[rustfmt::skip]
        assert_eq!(touch(&event, &Viewport::whole([1080, 2400], Rotation::R0)), [
            2, 2,                   // touch, move
            0, 0, 0, 0, 0, 0, 0, 1, // pointer
            0, 0, 0, 100,           // x
            0, 0, 1, 44,            // y
            4, 56, 9, 96,           // 1080 by 2400
            255, 255,               // pressure 1
            0, 0, 0, 0, 0, 0, 0, 0, // action button, buttons
        ]);
        assert_eq!(
            set_clipboard("é", true),
            [9, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 2, 0xc3, 0xa9]
        );
    }

    #[test]
    fn only_known_versions_are_used() {
        let known = |version| {
            known_version(&format!(
                "The server version ({version}) does not match the client (0)"
            ))
            .is_ok()
        };
        let versions = ["1.25", "3.0", "3.0.2", "3.3.4", "4.1", "4.2", "5.0"];
        assert_eq!(
            versions.map(known),
            [false, false, true, true, true, false, false]
        );
    }
}
