//! A private copy of the real adb server, which looks for no device by itself.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Once;

use super::eventually;

pub struct AdbServer {
    pub port: u16,
    /// The working folder of the commands that it makes.
    pub folder: tempfile::TempDir,
    child: Option<Child>,
}

impl AdbServer {
    pub fn start() -> Self {
        let mut server = Self::not_started();
        let child = server
            .command("adb")
            .args(["-L", &format!("tcp:{}", server.port), "server", "nodaemon"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        server.child = Some(child.expect("adb is not on PATH; run scripts/setup"));
        eventually("the adb server listens", || server.listens());
        server
    }

    /// A free port, on which a command may start the server.
    pub fn not_started() -> Self {
        let free = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = free.local_addr().unwrap();
        drop(free);
        // A child that another thread is starting holds a copy of the listener for a moment.
        eventually("the port is closed", || {
            TcpStream::connect(address).is_err()
        });
        Self {
            port: address.port(),
            folder: tempfile::tempdir().unwrap(),
            child: None,
        }
    }

    pub fn listens(&self) -> bool {
        let mut answer = [0; 4];
        let asked = TcpStream::connect(("127.0.0.1", self.port)).and_then(|mut socket| {
            socket.write_all(b"000chost:version")?;
            socket.read_exact(&mut answer)
        });
        asked.is_ok() && answer == *b"OKAY"
    }

    /// What the real adb client prints.
    pub fn adb(&self, args: &[&str]) -> String {
        let output = self.command("adb").args(args).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub fn reenact(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_reenact"));
        command
            .args(args)
            .env("SCRCPY_SERVER_PATH", self.no_scrcpy());
        command
    }

    /// Named in place of scrcpy's server, so that an installed one is not found.
    pub(super) fn no_scrcpy(&self) -> PathBuf {
        self.folder.path().join("no-scrcpy")
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .stdin(Stdio::null())
            .envs([("ADB_EMU", "0"), ("ADB_USB", "0"), ("ADB_MDNS", "0")])
            .env("ANDROID_ADB_SERVER_PORT", self.port.to_string())
            .env("TMPDIR", self.folder.path());
        for name in [
            "ADB_SERVER_SOCKET",
            "ANDROID_ADB_SERVER_ADDRESS",
            "ANDROID_SERIAL",
            "REENACT_DEVICE",
        ] {
            command.env_remove(name);
        }
        // The product finds ONNX Runtime under the real home; adb must not touch the keys there.
        if program == "adb" || self.child.is_none() {
            command.env("HOME", home());
        }
        command
    }
}

/// A home with one adb key for all tests, since making a key takes up to a second.
fn home() -> &'static Path {
    static KEY: Once = Once::new();
    let home = Path::new(env!("CARGO_TARGET_TMPDIR"));
    KEY.call_once(|| {
        let key = home.join(".android/adbkey");
        if !key.exists() {
            std::fs::create_dir_all(home.join(".android")).unwrap();
            let _ = Command::new("adb")
                .arg("keygen")
                .arg(key)
                .env("HOME", home)
                .output();
        }
    });
    home
}

impl Drop for AdbServer {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill();
            let _ = child.wait();
        } else if self.listens() {
            self.adb(&["kill-server"]);
        }
    }
}
