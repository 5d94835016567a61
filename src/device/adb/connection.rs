//! One device's shell, kept open between commands, and changes that undo themselves.

use std::time::{Duration, Instant};

use super::process::{Process, Waited};
use super::server::{Link, PATIENCE};
use super::{Options, complaint};
use crate::device::DeviceError;

/// Where the shell may keep files on every Android version.
pub(crate) const SCRATCH_FOLDER: &str = "/data/local/tmp";

/// The pause between looks while waiting for the device to change.
const POLL_PAUSE: Duration = Duration::from_millis(50);

/// A command line in which each of `parts` is exactly one word, whatever it holds.
/// Everything that comes from a user, a script or the device reaches the shell through here.
pub(crate) fn words<'a>(parts: impl IntoIterator<Item = &'a str>) -> Result<String, DeviceError> {
    shlex::try_join(parts).map_err(|_| {
        DeviceError::Unsupported("a NUL character cannot be sent to Android; remove it".into())
    })
}

/// What a command printed, on both streams, and how it ended.
pub(crate) struct Reply {
    pub(crate) bytes: Vec<u8>,
    pub(crate) succeeded: bool,
}

impl Reply {
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).trim().to_owned()
    }
}

/// A device that is ready, with a shell that stays open: a command costs one round trip.
pub(crate) struct Connection {
    pub(super) link: Link,
    /// `None` after a failure, when what it prints next could belong to an earlier command.
    shell: Option<Process>,
    /// Printed after each command, to mark the end of its output.
    end_mark: String,
    /// Android's API level.
    pub(crate) api: u32,
}

impl Connection {
    pub(crate) fn open(options: &Options) -> Result<Self, DeviceError> {
        let mut connection = Self {
            link: Link::find(options)?,
            shell: None,
            end_mark: format!("end-{:016x}:", fastrand::u64(..)),
            api: 0,
        };
        connection.api = connection
            .ask("getprop ro.build.version.sdk")?
            .parse()
            .map_err(|_| {
                DeviceError::Unsupported(format!(
                    "{} does not report an Android version; choose another device with --device",
                    connection.serial()
                ))
            })?;
        Ok(connection)
    }

    pub(crate) fn serial(&self) -> &str {
        &self.link.serial
    }

    /// The model and Android version, such as `Pixel 8, Android 15`.
    pub(crate) fn model(&mut self) -> Result<String, DeviceError> {
        let model = self.ask("getprop ro.product.model")?;
        let release = self.ask("getprop ro.build.version.release")?;
        Ok(format!("{model}, Android {release}"))
    }

    /// Runs `command`, which may take `extra` time beyond the usual limit.
    pub(super) fn run_for(&mut self, command: &str, extra: Duration) -> Result<Reply, DeviceError> {
        let mut shell = match self.shell.take() {
            Some(shell) => shell,
            None => Process::start(&self.link, "exec sh 2>&1")?,
        };
        let mark = self.end_mark.as_bytes();
        shell.write(format!("{command}; echo {}$?\n", self.end_mark).as_bytes())?;
        // Only the tail is searched: a capture is megabytes.
        let mark_at = |bytes: &[u8]| {
            let digits = bytes.strip_suffix(b"\n")?.iter().rev().take(3);
            let end = bytes.len() - 1 - digits.take_while(|b| b.is_ascii_digit()).count();
            bytes[..end].ends_with(mark).then(|| end - mark.len())
        };
        let _: Waited = shell.wait_for(PATIENCE + extra, |bytes| mark_at(bytes).is_some())?;
        let end = mark_at(&shell.output).ok_or_else(|| shell.silent())?;
        let mut bytes = std::mem::take(&mut shell.output);
        let succeeded = bytes[end + mark.len()..] == *b"0\n";
        bytes.truncate(end);
        self.shell = Some(shell);
        Ok(Reply { bytes, succeeded })
    }

    pub(crate) fn run(&mut self, command: &str) -> Result<Reply, DeviceError> {
        self.run_for(command, Duration::ZERO)
    }

    /// What `command` prints, whether or not it succeeds.
    pub(crate) fn ask(&mut self, command: &str) -> Result<String, DeviceError> {
        Ok(self.run(command)?.text())
    }

    /// Proves that the device is still there, and has been handed what was sent before.
    pub(super) fn ping(&mut self) -> Result<(), DeviceError> {
        self.run("true").map(drop)
    }

    /// Asks `done` again and again. Returns whether it said yes within `limit`.
    pub(super) fn poll(
        &mut self,
        limit: Duration,
        mut done: impl FnMut(&mut Self) -> Result<bool, DeviceError>,
    ) -> Result<bool, DeviceError> {
        let deadline = Instant::now() + limit;
        loop {
            let last_try = Instant::now() >= deadline;
            if done(self)? {
                return Ok(true);
            }
            if last_try {
                return Ok(false);
            }
            std::thread::sleep(POLL_PAUSE);
        }
    }

    /// Starts `command` beside the shell, on pipes.
    pub(crate) fn start(&self, command: &str) -> Result<Process, DeviceError> {
        Process::start(&self.link, command)
    }

    /// Writes a file on the device. The inner error is the device's complaint.
    pub(super) fn write_file(
        &self,
        path: &str,
        bytes: &[u8],
    ) -> Result<Result<(), String>, DeviceError> {
        let mut writer = self.start(&format!("cat >{}", words([path])?))?;
        writer.write(bytes)?;
        Ok(match writer.finish()? {
            0 => Ok(()),
            _ => Err(complaint(&writer.text()).to_owned()),
        })
    }

    /// Starts `command` beside the shell, on a terminal, and returns it with its process id.
    pub(crate) fn start_on_terminal(&self, command: &str) -> Result<(Process, u32), DeviceError> {
        let command = format!("echo $$; exec {command}");
        let mut process = Process::start_on_terminal(&self.link, &command)?;
        let _: Waited = process.wait_for_text("\n")?;
        let line = process.output.iter().position(|&byte| byte == b'\n');
        let line: Vec<u8> = process
            .output
            .drain(..line.map_or(0, |at| at + 1))
            .collect();
        let id = String::from_utf8_lossy(&line).trim().parse();
        let id = id.map_err(|_| process.silent())?;
        Ok((process, id))
    }

    /// Ends `process`, whose id is `id`, as Ctrl-C would, and gathers the rest of its output.
    pub(crate) fn interrupt(&mut self, process: &mut Process, id: u32) -> Result<(), DeviceError> {
        if !process.has_ended()? {
            self.run(&format!("kill -INT {id}"))?;
        }
        process.wait().map(drop)
    }

    /// The command that would put the system setting `name` back to what it is now.
    pub(crate) fn setting_restorer(&mut self, name: &str) -> Result<String, DeviceError> {
        let reply = self.run(&words(["settings", "get", "system", name])?)?;
        match reply.text().as_str() {
            "null" => words(["settings", "delete", "system", name]),
            value if reply.succeeded => words(["settings", "put", "system", name, value]),
            output => Err(DeviceError::NotSent(format!(
                "cannot read the setting {name} ({}); wait until Android has started",
                complaint(output)
            ))),
        }
    }
}

/// A command that waits on the device and runs when this is dropped, or when the connection
/// ends for any other reason: a pulled cable, or this program being killed.
pub(crate) struct Undo(Process);

impl Undo {
    pub(crate) fn arm(connection: &Connection, command: &str) -> Result<Self, DeviceError> {
        let waiting = format!("trap '' HUP PIPE; echo armed; read line; {command}");
        let mut process = connection.start(&waiting)?;
        match process.wait_for_text("armed")? {
            Waited::Seen => Ok(Self(process)),
            _ => Err(process.silent()),
        }
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        // A broken stream makes the device run the command by itself.
        let _ = self.0.finish();
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_real_shell_reads_any_text_as_one_word(text in r#"[ a=~#!^*?;&|<>(){}$`'"\\\n%é😀]{0,12}"#) {
            let line = words(["printf", "[%s]", &text]).unwrap();
            let printed = Command::new("sh").args(["-c", &line]).output().unwrap().stdout;
            prop_assert_eq!(String::from_utf8(printed).unwrap(), format!("[{text}]"));
        }
    }
}
