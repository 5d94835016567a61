//! A real PostgreSQL and a real S3 server, on free loopback ports.

use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use serde_json::json;
use tempfile::TempDir;

use super::server::{Client, Process, eventually, reenact};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;
const KEYS: [&str; 2] = ["test-key", "test-secret"];

/// `None`, and a note, where this machine lacks something. In CI that is a failure.
pub fn or_skip<T>(found: Option<T>, what: &str) -> Option<T> {
    if found.is_none() {
        assert!(
            std::env::var_os("CI").is_none(),
            "{what} is missing; run scripts/setup --dev"
        );
        eprintln!("skipped: {what} is missing; run scripts/setup --dev");
    }
    found
}

fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|it| it.local_addr().unwrap().port())
}

pub struct Postgres {
    pub url: String,
    process: Option<Process>,
    programs: PathBuf,
    port: u16,
    folder: TempDir,
}

impl Postgres {
    pub fn start() -> Option<Self> {
        let debian = Path::new("/usr/lib/postgresql")
            .read_dir()
            .into_iter()
            .flatten();
        let debian = debian
            .flatten()
            .map(|version| version.path().join("bin/initdb"));
        let initdb = which::which("initdb")
            .ok()
            .or(debian.filter(|it| it.exists()).max());
        let ([port], folder) = (free_ports(), tempfile::tempdir().unwrap());
        if geteuid().is_root() {
            std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let mut postgres = Self {
            url: format!("postgres://test@127.0.0.1:{port}/postgres"),
            process: None,
            programs: or_skip(initdb, "PostgreSQL")?
                .canonicalize()
                .unwrap()
                .parent()?
                .to_owned(),
            port,
            folder,
        };
        let options = [
            "-D",
            ".",
            "-U",
            "test",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
            "--no-locale",
        ];
        assert!(
            postgres
                .command("initdb")
                .args(options)
                .status()
                .unwrap()
                .success()
        );
        postgres.restart();
        Some(postgres)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.current_dir(self.folder.path());
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// Stops it as a crash would, with no checkpoint and no goodbye.
    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = kill_process(Pid::from_child(&process.0), Signal::QUIT);
            let _ = process.0.wait();
        }
    }

    pub fn restart(&mut self) {
        self.crash();
        let (place, mut server) = (
            ["-h", "127.0.0.1", "-p", &self.port.to_string()],
            self.command("postgres"),
        );
        let server = server.args(["-D", ".", "-k", ""]).args(place).spawn();
        self.process = Some(Process(server.unwrap()));
        eventually("PostgreSQL is ready", || {
            let asked = self.command("pg_isready").args(place).status();
            asked.unwrap().success().then_some(())
        });
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

pub struct S3 {
    endpoint: String,
    _process: Process,
    _folder: TempDir,
}

impl S3 {
    /// SeaweedFS, with the bucket `bugs`.
    pub fn start() -> Option<Self> {
        let installed = dirs::data_dir()?.join("reenact/seaweedfs/bin/weed");
        let weed = which::which("weed").or(which::which(installed)).ok();
        let mut command = Command::new(or_skip(weed, "SeaweedFS")?);
        let (ports, folder) = (free_ports::<8>(), tempfile::tempdir().unwrap());
        let credentials = json!([{"accessKey": KEYS[0], "secretKey": KEYS[1]}]);
        let identity = json!({"name": "test", "credentials": credentials, "actions": ["Admin"]});
        let config = json!({"identities": [identity]}).to_string();
        std::fs::write(folder.path().join("s3.json"), config).unwrap();
        command.args(
            "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
             -master.volumeSizeLimitMB=100 -volume.max=20 -volume.minFreeSpace=0 -master.electionTimeout=1s \
             -s3 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=filer.sock"
                .split(' '),
        );
        for (part, ports) in ["s3", "filer", "master", "volume"]
            .iter()
            .zip(ports.chunks(2))
        {
            command.arg(format!("-{part}.port={}", ports[0]));
            command.arg(format!("-{part}.port.grpc={}", ports[1]));
        }
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let process = Process(command.current_dir(folder.path()).spawn().unwrap());
        let [s3, filer] = [ports[0], ports[2]].map(|port| Client {
            origin: format!("http://127.0.0.1:{port}"),
            ..Client::default()
        });
        eventually("SeaweedFS takes a file", || {
            let is_stored = filer.call("PUT /buckets/bugs/first", "first").status == 201;
            (is_stored && s3.get("/").status != 0).then_some(())
        });
        Some(Self {
            endpoint: s3.origin,
            _process: process,
            _folder: folder,
        })
    }

    /// The keys below the service's prefix.
    pub fn keys(&self) -> Vec<String> {
        use futures::TryStreamExt;
        use object_store::ObjectStore;
        let builder = object_store::aws::AmazonS3Builder::new().with_bucket_name("bugs");
        let builder = builder.with_endpoint(&self.endpoint).with_allow_http(true);
        let builder = builder
            .with_access_key_id(KEYS[0])
            .with_secret_access_key(KEYS[1]);
        let found = builder.build().unwrap().list(Some(&"intake".into()));
        let keys = found.map_ok(|it| it.location.to_string()).try_collect();
        tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(keys)
            .unwrap()
    }

    /// `reenact` with `args`, on `postgres` and this store.
    pub fn reenact(&self, postgres: &Postgres, args: &[&str]) -> Command {
        let mut command = reenact(args);
        command.envs([
            ("REENACT_DATABASE", &*postgres.url),
            ("REENACT_STORAGE", "s3://bugs/intake"),
            ("AWS_ENDPOINT", &self.endpoint),
            ("AWS_ALLOW_HTTP", "true"),
            ("AWS_ACCESS_KEY_ID", KEYS[0]),
            ("AWS_SECRET_ACCESS_KEY", KEYS[1]),
        ]);
        command
    }
}
