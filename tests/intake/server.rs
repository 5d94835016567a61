//! The real `reenact serve` and `reenact worker`, and a client for them.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::{HeaderMap, StatusCode};

/// How long something may take to happen. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// One of the committed recordings.
pub fn video(name: &str) -> Vec<u8> {
    std::fs::read(video_path(name)).unwrap()
}

pub fn video_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("testdata/videos/{name}.mp4"))
}

/// Every file below `folder`.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten();
    let files = |path: PathBuf| {
        if path.is_dir() {
            files_in(&path)
        } else {
            vec![path]
        }
    };
    paths.flat_map(|entry| files(entry.path())).collect()
}

/// A process that is killed with SIGKILL when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// `reenact` with `args`, and with none of the caller's own settings for it.
pub fn reenact(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reenact"));
    let names = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
    let settings = ["AWS_", "REENACT_DATA", "REENACT_STORAGE"];
    for name in names.filter(|name| settings.iter().any(|it| name.starts_with(it))) {
        command.env_remove(name);
    }
    command.args(args);
    command
}

pub struct Server {
    pub process: Option<Process>,
    command: Command,
    /// With the first admin token.
    pub admin: Client,
    /// With the first project's upload key.
    pub visitor: Client,
    pub folder: TempDir,
}

impl Server {
    pub fn start(args: &[&str]) -> Self {
        Self::run(reenact(&["serve"]), args)
    }

    /// Runs `command`, which ends in `serve`, in a new folder and on a free port.
    pub fn run(mut command: Command, args: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        command.args(args).current_dir(folder.path());
        command.env("XDG_CACHE_HOME", folder.path().join("cache"));
        command.env("REENACT_LISTEN", "127.0.0.1:0");
        let mut server = Self {
            process: None,
            command,
            admin: Client::default(),
            visitor: Client::default(),
            folder,
        };
        server.restart();
        server
    }

    /// Kills it if it runs, starts it on another port, and returns what it printed.
    pub fn restart(&mut self) -> String {
        self.process = None;
        let mut child = self.command.stdout(Stdio::piped()).spawn().unwrap();
        let (lines, mut printed) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        self.process = Some(Process(child));
        for line in lines.lines().map(Result::unwrap) {
            printed += &line;
            let last = line.rsplit(' ').next().unwrap().to_owned();
            match line.split(' ').next().unwrap() {
                "Admin" => self.admin.secret = Some(last),
                "Upload" => self.visitor.secret = last.rsplit('/').next().map(str::to_owned),
                _ => {
                    (self.admin.origin, self.visitor.origin) = (last.clone(), last);
                    return printed;
                }
            }
        }
        panic!("the server did not start");
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("reenact-data")
    }

    pub fn sqlite_url(&self) -> String {
        format!("sqlite://{}", self.data().join("reenact.sqlite").display())
    }

    /// A client with a new token for `project`.
    pub fn token(&self, project: &str, role: &str) -> Client {
        let grant = json!({"name": role, "role": role});
        let made = self
            .admin
            .send(&format!("POST /api/projects/{project}/tokens"), grant);
        self.admin.holding(made.json()["secret"].as_str())
    }

    /// Uploads a committed recording to the first project, and waits until every job is done.
    pub fn read(&self, name: &str, title: &str) -> Upload {
        let upload = self
            .visitor
            .upload(&video(name), title)
            .receipt(&self.visitor);
        self.settle();
        upload
    }

    /// Waits until no job waits or runs.
    pub fn settle(&self) {
        eventually("the queues are empty", || {
            let metrics = self.admin.get("/metrics");
            (metrics.status == 200 && !metrics.text().contains("reenact_jobs{")).then_some(())
        });
    }
}

pub struct Upload {
    pub id: i64,
    /// The report's path in the API.
    pub path: String,
    /// With the receipt.
    pub owner: Client,
}

#[derive(Clone, Default)]
pub struct Client {
    pub origin: String,
    pub secret: Option<String>,
    pub headers: Vec<(&'static str, String)>,
}

pub struct Reply {
    /// 0 when the connection broke.
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Client {
    pub fn holding(&self, secret: Option<&str>) -> Self {
        Self {
            origin: self.origin.clone(),
            secret: secret.map(str::to_owned),
            headers: Vec::new(),
        }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name, value.to_owned()));
        client
    }

    /// `line` is `METHOD /path`.
    pub fn call(&self, line: &str, body: impl ureq::AsSendBody) -> Reply {
        let (method, path) = line.split_once(' ').unwrap();
        let mut request = ureq::http::Request::builder().method(method);
        let bearer = (self.secret.iter()).map(|it| ("authorization", format!("Bearer {it}")));
        for (name, value) in bearer.chain(self.headers.clone()) {
            request = request.header(name, value);
        }
        let request = request.uri(format!("{}{path}", self.origin)).body(body);
        let config = ureq::Agent::config_builder().http_status_as_error(false);
        let config = config
            .max_redirects(0)
            .proxy(None)
            .timeout_global(Some(PATIENCE));
        let answer = ureq::Agent::from(config.build()).run(request.unwrap());
        let reply = answer.and_then(|mut it| {
            Ok(Reply {
                status: it.status().as_u16(),
                body: it.body_mut().read_to_vec()?,
                headers: it.headers().clone(),
            })
        });
        reply.unwrap_or_else(|error| Reply {
            status: 0,
            headers: Default::default(),
            body: error.to_string().into_bytes(),
        })
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call(&format!("GET {path}"), ())
    }

    pub fn send(&self, line: &str, body: Value) -> Reply {
        self.call(line, body.to_string())
    }

    pub fn upload(&self, bytes: &[u8], title: &str) -> Reply {
        let title = String::from_iter(url::form_urlencoded::byte_serialize(title.as_bytes()));
        self.call(
            &format!("POST /api/projects/main/reports?title={title}"),
            bytes,
        )
    }

    /// The ids of the first project's reports that `query` finds.
    pub fn find(&self, query: &str) -> Vec<i64> {
        let page = self
            .get(&format!("/api/projects/main/reports?{query}"))
            .json();
        let reports = page["reports"].as_array().unwrap().iter();
        reports.map(|it| it["id"].as_i64().unwrap()).collect()
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    /// Asserts a refusal with `status`, whose message holds `words`.
    #[track_caller]
    pub fn refuses(self, status: u16, words: &str) {
        let text = self.is(status).text();
        assert!(text.contains(words), "{text}");
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_slice(&self.is(200).body).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |it| it.to_str().unwrap())
    }

    #[track_caller]
    pub fn receipt(self, sender: &Client) -> Upload {
        let receipt = self.json();
        Upload {
            id: receipt["id"].as_i64().unwrap(),
            path: format!("/api/reports/{}", receipt["id"]),
            owner: sender.holding(receipt["receipt"].as_str()),
        }
    }
}

/// Runs `statement` on the database at `url`, behind the service's back, and returns its numbers.
pub fn sql(url: &str, statement: &str) -> Vec<i64> {
    use sqlx::{Connection, Row};
    sqlx::any::install_default_drivers();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut connection = sqlx::AnyConnection::connect(url).await.unwrap();
        let rows = sqlx::raw_sql(sqlx::AssertSqlSafe(statement)).fetch_all(&mut connection);
        let numbers = rows.await.unwrap().iter().map(|row| row.get(0)).collect();
        connection.close().await.unwrap();
        numbers
    })
}

/// Takes webhooks on a free loopback port, and keeps their headers and bodies.
pub struct Receiver {
    pub url: String,
    pub heard: Arc<Mutex<Vec<(HeaderMap, String)>>>,
    _runtime: tokio::runtime::Runtime,
}

impl Receiver {
    /// It fails the first `failures` requests.
    pub fn start(failures: usize) -> Self {
        let (runtime, heard) = (
            tokio::runtime::Runtime::new().unwrap(),
            Arc::<Mutex<Vec<_>>>::default(),
        );
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let (url, log) = (
            format!("http://{}/", listener.local_addr().unwrap()),
            heard.clone(),
        );
        let router =
            axum::Router::new().fallback(move |headers: HeaderMap, body: String| async move {
                let mut log = log.lock().unwrap();
                log.push((headers, body));
                if log.len() > failures {
                    StatusCode::OK
                } else {
                    StatusCode::BAD_GATEWAY
                }
            });
        runtime.spawn(axum::serve(listener, router).into_future());
        Self {
            url,
            heard,
            _runtime: runtime,
        }
    }

    /// Adds it to the first project, and returns its signing secret.
    pub fn hook(&self, server: &Server) -> String {
        let made = server
            .admin
            .send("POST /api/projects/main/webhooks", json!({"url": self.url}));
        made.json()["secret"].as_str().unwrap().to_owned()
    }
}
