//! The adb server's socket: where it is, which devices it has, and streams to their services.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::Options;
use super::listing::{Listed, choose};
use crate::device::DeviceError;

/// How long the server or a device may stay silent before it counts as gone.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

const DEFAULT_PORT: &str = "5037";

/// A stream to the server, over TCP or a Unix socket.
pub(super) trait Socket: Read + Write + Send {
    /// Bounds the next reads. Zero takes only what has already arrived.
    fn wait_at_most(&self, limit: Duration) -> io::Result<()>;
}

macro_rules! bound_waits {
    ($stream:expr, $limit:expr) => {{
        $stream.set_nonblocking($limit.is_zero())?;
        $stream.set_write_timeout(Some(PATIENCE))?;
        $stream.set_read_timeout(Some($limit.max(Duration::from_millis(1))))
    }};
}

impl Socket for TcpStream {
    fn wait_at_most(&self, limit: Duration) -> io::Result<()> {
        // The server holds a small packet back until the one before is acknowledged, which the
        // kernel would put off for 40 ms. The option wears off, so it is set before each read.
        #[cfg(target_os = "linux")]
        std::os::linux::net::TcpStreamExt::set_quickack(self, true)?;
        bound_waits!(self, limit)
    }
}

impl Socket for UnixStream {
    fn wait_at_most(&self, limit: Duration) -> io::Result<()> {
        bound_waits!(self, limit)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Address {
    Tcp(String),
    File(PathBuf),
}

impl Address {
    /// The address that the `adb` command takes from these environment variables.
    fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Result<Self, DeviceError> {
        let Some(spec) = variable("ADB_SERVER_SOCKET") else {
            let host = variable("ANDROID_ADB_SERVER_ADDRESS").unwrap_or("127.0.0.1".into());
            let port = variable("ANDROID_ADB_SERVER_PORT").unwrap_or(DEFAULT_PORT.into());
            return match port.parse::<u16>() {
                Ok(1..) => Ok(Self::Tcp(format!("{host}:{port}"))),
                _ => Err(DeviceError::NotSent(format!(
                    "ANDROID_ADB_SERVER_PORT is `{port}`; set it to a port from 1 to 65535"
                ))),
            };
        };
        match spec.split_once(':') {
            Some(("tcp", place)) if place.contains(':') => Ok(Self::Tcp(place.into())),
            Some(("tcp", port)) => Ok(Self::Tcp(format!("127.0.0.1:{port}"))),
            Some(("localfilesystem", path)) => Ok(Self::File(path.into())),
            _ => Err(DeviceError::NotSent(format!(
                "ADB_SERVER_SOCKET is `{spec}`; set it to tcp:PORT, tcp:HOST:PORT or localfilesystem:PATH"
            ))),
        }
    }

    fn connect(&self) -> io::Result<Box<dyn Socket>> {
        let socket: Box<dyn Socket> = match self {
            Self::Tcp(place) => {
                let stream = TcpStream::connect(place)?;
                stream.set_nodelay(true)?;
                Box::new(stream)
            }
            Self::File(path) => Box::new(UnixStream::connect(path)?),
        };
        socket.wait_at_most(PATIENCE)?;
        Ok(socket)
    }

    fn is_local(&self) -> bool {
        match self {
            Self::Tcp(place) => place.starts_with("127.0.0.1:") || place.starts_with("localhost:"),
            Self::File(_) => true,
        }
    }

    fn unreachable(&self, error: io::Error) -> DeviceError {
        let place = match self {
            Self::Tcp(place) => place.clone(),
            Self::File(path) => path.display().to_string(),
        };
        DeviceError::NotSent(format!(
            "no adb server answers at {place} ({error}); run `adb devices` to see why"
        ))
    }

    /// The payload of a question to the server itself.
    fn ask(&self, question: &str) -> io::Result<String> {
        let mut socket = self.connect()?;
        request(&mut *socket, question)?;
        read_counted(&mut *socket)
    }

    /// The server that `options` name, started first if `adb` would start it.
    fn running(options: &Options) -> Result<Self, DeviceError> {
        if let Some(place) = &options.server {
            return Ok(Self::Tcp(place.clone()));
        }
        let address = Self::from_environment(variable)?;
        if address.is_local() && address.connect().is_err() {
            // The server outlives this call, so it must not inherit our pipes.
            Command::new("adb")
                .arg("start-server")
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status()
                .map_err(|error| {
                    DeviceError::NotSent(format!(
                        "cannot run `adb` ({error}); install Android's platform tools, or run scripts/setup"
                    ))
                })?;
        }
        Ok(address)
    }

    fn devices(&self) -> Result<Vec<Listed>, DeviceError> {
        let list = self.ask("host:devices-l");
        let list = list.map_err(|error| self.unreachable(error))?;
        Ok(list.lines().filter_map(Listed::parse).collect())
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Sends one request. A refusal becomes an error with the first line of the server's reason.
fn request(socket: &mut dyn Socket, text: &str) -> io::Result<()> {
    socket.write_all(format!("{:04x}{text}", text.len()).as_bytes())?;
    let mut status = [0; 4];
    socket.read_exact(&mut status)?;
    match &status {
        b"OKAY" => Ok(()),
        b"FAIL" => {
            let reason = read_counted(socket)?;
            Err(io::Error::other(reason.lines().next().unwrap_or_default()))
        }
        _ => Err(io::Error::other("the answer is not adb's")),
    }
}

fn read_counted(socket: &mut dyn Socket) -> io::Result<String> {
    let mut digits = [0; 4];
    socket.read_exact(&mut digits)?;
    let length = usize::from_str_radix(&String::from_utf8_lossy(&digits), 16);
    let mut text = vec![0; length.map_err(io::Error::other)?];
    socket.read_exact(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// The devices that the adb server knows, ready or not.
pub fn list_devices(options: &Options) -> Result<Vec<Listed>, DeviceError> {
    Address::running(options)?.devices()
}

/// The way to one device.
#[derive(Debug, Clone)]
pub(super) struct Link {
    server: Address,
    pub(super) serial: String,
}

impl Link {
    /// Picks the device that `options` name, which must be ready and have the shell of Android 7.
    pub(super) fn find(options: &Options) -> Result<Self, DeviceError> {
        let server = Address::running(options)?;
        let wanted = options.serial.clone().or(variable("ANDROID_SERIAL"));
        let devices = server.devices()?;
        let chosen = choose(&devices, wanted.as_deref()).map_err(DeviceError::NotSent)?;
        let serial = chosen.serial.clone();
        let link = Self { server, serial };
        let features = link
            .server
            .ask(&format!("host-serial:{}:features", link.serial));
        if !features.map_err(|e| link.lost(e))?.contains("shell_v2") {
            return Err(DeviceError::Unsupported(format!(
                "{} is older than Android 7; use a newer device",
                link.serial
            )));
        }
        Ok(link)
    }

    /// A stream to one of the device's services, such as `localabstract:NAME`.
    pub(super) fn open(&self, service: &str) -> io::Result<Box<dyn Socket>> {
        let mut socket = self.server.connect()?;
        request(&mut *socket, &format!("host:transport:{}", self.serial))?;
        request(&mut *socket, service)?;
        Ok(socket)
    }

    /// The error for a stream that broke.
    pub(super) fn lost(&self, error: io::Error) -> DeviceError {
        DeviceError::NotSent(format!(
            "lost the connection to {} ({error}); check its cable or Wi-Fi and run again",
            self.serial
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(pairs: &[(&str, &str)]) -> Result<Address, DeviceError> {
        Address::from_environment(|name| {
            let pair = pairs.iter().find(|pair| pair.0 == name)?;
            Some(pair.1.into())
        })
    }

    #[test]
    fn the_address_follows_adbs_variables() {
        let tcp = |place: &str| Address::Tcp(place.into());
        let port = ("ANDROID_ADB_SERVER_PORT", "6000");
        let socket = |spec| ("ADB_SERVER_SOCKET", spec);
        assert_eq!(address(&[]).unwrap(), tcp("127.0.0.1:5037"));
        assert_eq!(address(&[port]).unwrap(), tcp("127.0.0.1:6000"));
        assert_eq!(
            address(&[port, socket("tcp:7000")]).unwrap(),
            tcp("127.0.0.1:7000")
        );
        assert_eq!(address(&[socket("tcp:lab:7000")]).unwrap(), tcp("lab:7000"));
        let file = address(&[socket("localfilesystem:/run/adb")]).unwrap();
        assert_eq!(file, Address::File("/run/adb".into()));
        assert!(address(&[socket("vsock:2:5037")]).is_err());
        assert!(address(&[("ANDROID_ADB_SERVER_PORT", "0")]).is_err());
    }
}
