//! One command running on the device, over adb's shell protocol.
//!
//! Packets go both ways: a stream id, a little-endian 32-bit length, then that many bytes.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use super::complaint;
use super::server::{Link, PATIENCE, Socket};
use crate::device::DeviceError;

const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const EXIT: u8 = 3;
const CLOSE_STDIN: u8 = 4;
const HEADER_BYTES: usize = 5;

/// The most bytes in one read, and in one packet that we send.
const CHUNK_BYTES: usize = 256 * 1024;

/// How a wait for output ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(crate) enum Waited {
    /// The output that was waited for has come.
    Seen,
    /// The command ended first, with this status.
    Exited(u8),
    /// Neither happened in time.
    TimedOut,
}

/// Splits the device's packets, however the socket cuts them.
#[derive(Default)]
struct Unpacker {
    header: Vec<u8>,
    payload_left: usize,
    status: Option<u8>,
}

impl Unpacker {
    fn feed(&mut self, mut bytes: &[u8], output: &mut Vec<u8>) {
        while !bytes.is_empty() {
            if self.header.len() < HEADER_BYTES {
                self.header.push(bytes[0]);
                bytes = &bytes[1..];
                let [_, a, b, c, d] = self.header[..] else {
                    continue;
                };
                self.payload_left = u32::from_le_bytes([a, b, c, d]) as usize;
            } else {
                let (payload, rest) = bytes.split_at(self.payload_left.min(bytes.len()));
                match self.header[0] {
                    STDOUT | STDERR => output.extend_from_slice(payload),
                    EXIT => self.status = Some(payload[0]),
                    _ => {}
                }
                self.payload_left -= payload.len();
                bytes = rest;
            }
            if self.payload_left == 0 {
                self.header.clear();
            }
        }
    }
}

fn packet(stream: u8, payload: &[u8]) -> Vec<u8> {
    [
        &[stream][..],
        &(payload.len() as u32).to_le_bytes(),
        payload,
    ]
    .concat()
}

/// A running command. Dropping it closes the stream, which hangs the command up.
pub(crate) struct Process {
    link: Link,
    socket: Box<dyn Socket>,
    unpacker: Unpacker,
    scratch: Vec<u8>,
    /// What it has printed on either stream, less what callers have taken out.
    pub(crate) output: Vec<u8>,
}

impl Process {
    /// Starts `command` on pipes.
    pub(super) fn start(link: &Link, command: &str) -> Result<Self, DeviceError> {
        Self::open(link, &format!("shell,v2,raw:{command}"))
    }

    /// Starts `command` on a terminal, where C programs print each line at once.
    pub(super) fn start_on_terminal(link: &Link, command: &str) -> Result<Self, DeviceError> {
        Self::open(link, &format!("shell,v2,pty:{command}"))
    }

    fn open(link: &Link, service: &str) -> Result<Self, DeviceError> {
        Ok(Self {
            link: link.clone(),
            socket: link.open(service).map_err(|error| link.lost(error))?,
            unpacker: Unpacker::default(),
            scratch: vec![0; CHUNK_BYTES],
            output: Vec::new(),
        })
    }

    /// Sends `bytes` to its standard input.
    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<(), DeviceError> {
        bytes
            .chunks(CHUNK_BYTES)
            .try_for_each(|chunk| self.send(STDIN, chunk))
    }

    fn send(&mut self, stream: u8, payload: &[u8]) -> Result<(), DeviceError> {
        self.socket
            .wait_at_most(PATIENCE)
            .and_then(|()| self.socket.write_all(&packet(stream, payload)))
            .map_err(|error| self.link.lost(error))
    }

    /// Gathers output until `seen` accepts it. A `limit` of zero takes only what has arrived.
    pub(crate) fn wait_for(
        &mut self,
        limit: Duration,
        seen: impl Fn(&[u8]) -> bool,
    ) -> Result<Waited, DeviceError> {
        let deadline = Instant::now() + limit;
        loop {
            if seen(&self.output) {
                return Ok(Waited::Seen);
            }
            if let Some(status) = self.unpacker.status {
                return Ok(Waited::Exited(status));
            }
            let left = deadline.saturating_duration_since(Instant::now());
            let read = self.socket.wait_at_most(left);
            match read.and_then(|()| self.socket.read(&mut self.scratch)) {
                Ok(0) => return Err(self.link.lost(io::Error::other("it was closed"))),
                Ok(count) => self.unpacker.feed(&self.scratch[..count], &mut self.output),
                Err(error) => match error.kind() {
                    ErrorKind::Interrupted => {}
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => return Ok(Waited::TimedOut),
                    _ => return Err(self.link.lost(error)),
                },
            }
        }
    }

    /// Gathers output until it holds `text`.
    pub(crate) fn wait_for_text(&mut self, text: &str) -> Result<Waited, DeviceError> {
        self.wait_for(PATIENCE, |bytes| {
            String::from_utf8_lossy(bytes).contains(text)
        })
    }

    /// Gathers the output that has arrived, and tells whether the command has ended.
    pub(crate) fn has_ended(&mut self) -> Result<bool, DeviceError> {
        Ok(self.wait_for(Duration::ZERO, |_| false)? != Waited::TimedOut)
    }

    /// Fails when a command that should go on, and is `doing` something for us, has ended.
    pub(super) fn confirm_running(&mut self, doing: &str) -> Result<(), DeviceError> {
        if !self.has_ended()? {
            return Ok(());
        }
        Err(DeviceError::MaybeSent(format!(
            "the device stopped {doing} ({}); run again, or choose another route with --inject",
            complaint(&self.text())
        )))
    }

    /// Takes out the output so far, waiting for some. `None` once the command has ended.
    pub(crate) fn next_output(&mut self) -> Result<Option<Vec<u8>>, DeviceError> {
        match self.wait_for(PATIENCE, |bytes| !bytes.is_empty())? {
            Waited::Seen => Ok(Some(std::mem::take(&mut self.output))),
            Waited::Exited(_) => Ok(None),
            Waited::TimedOut => Err(self.silent()),
        }
    }

    /// Gathers output to the end, and returns the exit status.
    pub(crate) fn wait(&mut self) -> Result<u8, DeviceError> {
        match self.wait_for(PATIENCE, |_| false)? {
            Waited::Exited(status) => Ok(status),
            _ => Err(self.silent()),
        }
    }

    /// Ends its standard input, then waits as [`Self::wait`] does.
    pub(super) fn finish(&mut self) -> Result<u8, DeviceError> {
        if !self.has_ended()? {
            self.send(CLOSE_STDIN, &[])?;
        }
        self.wait()
    }

    /// The output so far, as text.
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.output).into_owned()
    }

    /// The error for a command that should have answered by now.
    pub(super) fn silent(&self) -> DeviceError {
        self.link.lost(io::Error::other("it stopped answering"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn packets_are_id_length_payload() {
        assert_eq!(packet(STDIN, b"ls\n"), [0, 3, 0, 0, 0, b'l', b's', b'\n']);
        assert_eq!(packet(CLOSE_STDIN, b""), [4, 0, 0, 0, 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn output_survives_any_cutting(cut in 1..30_usize, status: u8) {
            let stream = [
                &[1, 2, 0, 0, 0, b'o', b'k'][..],
                &[1, 0, 0, 0, 0],
                &[2, 1, 0, 0, 0, b'!'],
                &[3, 1, 0, 0, 0, status],
            ]
            .concat();
            let (mut unpacker, mut output) = (Unpacker::default(), Vec::new());
            for piece in stream.chunks(cut) {
                unpacker.feed(piece, &mut output);
            }
            prop_assert_eq!((&output[..], unpacker.status), (&b"ok!"[..], Some(status)));
        }
    }
}
