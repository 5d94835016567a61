//! A serial port as lines of text.

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use serialport::SerialPort;

use super::arm::Watch;
use super::{RigError, RobotSettings};

/// How often a wait checks whether it should go on.
const POLL: Duration = Duration::from_millis(20);
/// How long a robot may take to answer, beyond the time that it moves.
pub const ANSWER: Duration = Duration::from_secs(3);
/// A longer line is noise, as from a wrong baud rate.
const LONGEST_LINE: usize = 256;

pub struct Link {
    port: Box<dyn SerialPort>,
    name: String,
    received: Vec<u8>,
}

impl Link {
    pub fn open(settings: &RobotSettings) -> Result<Self, RigError> {
        let name = settings.port.clone();
        let port = serialport::new(&name, settings.baud).timeout(POLL).open();
        let port = port.and_then(|port| port.clear(serialport::ClearBuffer::Input).map(|()| port));
        Ok(Self {
            port: port.map_err(|error| RigError::Port(name.clone(), error.to_string()))?,
            name,
            received: Vec::new(),
        })
    }

    pub fn send(&mut self, text: &str) -> Result<(), RigError> {
        (self.port.write_all(text.as_bytes())).map_err(|error| self.broken(&error))
    }

    /// The next line that is not empty. Fails at `deadline`, or as soon as `watch` does.
    pub fn line(&mut self, deadline: Instant, watch: Watch<'_>) -> Result<String, RigError> {
        loop {
            watch()?;
            while let Some(end) = self.received.iter().position(|byte| b"\r\n".contains(byte)) {
                let line: Vec<u8> = self.received.drain(..=end).collect();
                if end > 0 {
                    return Ok(String::from_utf8_lossy(&line[..end]).into_owned());
                }
            }
            if self.received.len() > LONGEST_LINE {
                self.received.clear();
            }
            let (late, mut bytes) = (Instant::now() > deadline, [0; 256]);
            match self.port.read(&mut bytes) {
                Ok(0) => return Err(self.broken(&ErrorKind::UnexpectedEof.into())),
                Ok(count) => self.received.extend(&bytes[..count]),
                Err(error)
                    if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
                Err(error) => return Err(self.broken(&error)),
            }
            if late && (self.received.is_empty() || Instant::now() > deadline + ANSWER) {
                return Err(RigError::Silent);
            }
        }
    }

    /// The next line that passes `test`, within [`ANSWER`].
    pub fn line_that(&mut self, test: impl Fn(&str) -> bool) -> Result<String, RigError> {
        let deadline = Instant::now() + ANSWER;
        loop {
            let line = self.line(deadline, &|| Ok(()))?;
            if test(&line) {
                return Ok(line);
            } else if Instant::now() > deadline + ANSWER {
                return Err(RigError::Silent);
            }
        }
    }

    fn broken(&self, error: &std::io::Error) -> RigError {
        RigError::Port(self.name.clone(), error.to_string())
    }
}
