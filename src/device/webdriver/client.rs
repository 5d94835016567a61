//! JSON over HTTP to a WebDriver server, with credentials kept out of every message.

use std::time::Duration;

use base64::Engine;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::{Host, Url};

use crate::device::DeviceError;

/// How long an answer may take. A device cloud can queue a new session for minutes.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(600);

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// The largest answer: a 4K screenshot that does not compress, in base64.
const MAX_ANSWER_BYTES: u64 = 64 << 20;

/// How much of a server's message an error repeats.
const MAX_MESSAGE_CHARS: usize = 300;

/// A capability whose name holds one of these words is taken for a credential.
const SECRET_WORDS: [&str; 6] = ["key", "token", "pass", "secret", "auth", "user"];

/// A part of a URL's path that is this long is taken for a token; `wd` and `hub` are not.
const MIN_PATH_TOKEN_CHARS: usize = 8;

pub(super) struct Client {
    agent: ureq::Agent,
    /// The server's address, less its user and password.
    url: Url,
    authorization: Option<String>,
    secrets: Vec<String>,
}

impl Client {
    /// A client for the server at `address`. It will not repeat credentials in `capabilities`.
    pub fn new(address: &str, capabilities: &Value) -> Result<Self, DeviceError> {
        let mut url = (Url::parse(address).ok())
            // An `@` further on is a password with a raw `/`, `?` or `#`, misread as the host.
            .filter(|url| {
                ["http", "https"].contains(&url.scheme())
                    && !url[url::Position::BeforePath..].contains('@')
            })
            .ok_or_else(|| {
                DeviceError::NotSent(
                    "the WebDriver address is not a URL such as http://127.0.0.1:4723; \
                     percent-encode any / ? # or @ in a password"
                        .to_owned(),
                )
            })?;
        let mut secrets = url_secrets(&url);
        collect_secrets(capabilities, false, &mut secrets);
        let authorization = (!url.username().is_empty() || url.password().is_some()).then(|| {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            let token = base64::engine::general_purpose::STANDARD.encode(decode(&pair));
            secrets.push(token.clone());
            format!("Basic {token}")
        });
        secrets.retain(|secret| !secret.is_empty());
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        // Neither can fail on an http URL.
        let _ = (url.set_username(""), url.set_password(None));

        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // Following a redirect would hand the capabilities to another server.
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(ANSWER_TIMEOUT))
            .timeout_recv_body(Some(ANSWER_TIMEOUT));
        if is_loopback(&url) {
            config = config.proxy(None);
        }
        Ok(Self {
            agent: config.build().into(),
            url,
            authorization,
            secrets,
        })
    }

    /// The server's scheme, host and port: all of its address that is safe to show.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// Keeps the credentials in `url` out of messages too.
    pub fn hide(&mut self, url: &Url) {
        self.secrets.extend(url_secrets(url));
    }

    /// Sends one command and returns its `value`. A null `body` sends none.
    pub fn request(&self, method: &str, path: &str, body: &Value) -> Result<Value, DeviceError> {
        let origin = self.origin();
        let (status, answer) = self.exchange(method, path, body).map_err(|error| {
            let cause = self.redact(&error.to_string());
            if path == "session" {
                DeviceError::NotSent(format!(
                    "cannot reach the WebDriver server at {origin} ({cause}); start it or correct the URL"
                ))
            } else {
                DeviceError::MaybeSent(format!(
                    "lost the WebDriver server at {origin} ({cause}); check it and run again"
                ))
            }
        })?;
        let value = (serde_json::from_slice::<Value>(&answer).ok())
            .and_then(|mut answer| answer.get_mut("value").map(Value::take));
        let message = match (status, value) {
            (200..300, Some(value)) => return Ok(value),
            (401 | 403, _) => "refused the credentials; check the user and key".to_owned(),
            (_, Some(value)) => {
                let said = value["message"].as_str().or(value["error"].as_str());
                format!(
                    "answered: {}",
                    self.redact(said.unwrap_or("an error with no message"))
                )
            }
            (_, None) => format!(
                "answered HTTP {status}, not WebDriver; check the URL's path, which may be /wd/hub"
            ),
        };
        Err(DeviceError::MaybeSent(format!(
            "the WebDriver server at {origin} {message}"
        )))
    }

    fn exchange(
        &self,
        method: &str,
        path: &str,
        body: &Value,
    ) -> Result<(u16, Vec<u8>), ureq::Error> {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/{path}", self.url.path().trim_end_matches('/')));
        let mut request = ureq::http::Request::builder()
            .method(method)
            .uri(url.as_str());
        if let Some(authorization) = &self.authorization {
            request = request.header("Authorization", authorization);
        }
        let mut response = if body.is_null() {
            self.agent.run(request.body(())?)
        } else {
            let request = request.header("Content-Type", "application/json; charset=utf-8");
            self.agent.run(request.body(body.to_string())?)
        }?;
        let answer = response
            .body_mut()
            .with_config()
            .limit(MAX_ANSWER_BYTES)
            .read_to_vec()?;
        Ok((response.status().as_u16(), answer))
    }

    /// `text` on one short line, without any credential.
    pub fn redact(&self, text: &str) -> String {
        let text =
            (self.secrets.iter()).fold(text.to_owned(), |text, secret| text.replace(secret, "***"));
        let words: Vec<_> = (text.split(|c: char| c.is_control() || c == ' '))
            .filter(|word| !word.is_empty())
            .collect();
        words.join(" ").chars().take(MAX_MESSAGE_CHARS).collect()
    }
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// The parts of `url` where services put credentials, as written and as decoded.
fn url_secrets(url: &Url) -> Vec<String> {
    let in_path = url
        .path()
        .split('/')
        .filter(|part| part.len() >= MIN_PATH_TOKEN_CHARS);
    let pairs = url.query().unwrap_or_default().split('&');
    let in_query = pairs.filter_map(|pair| pair.split_once('=').map(|(_, value)| value));
    [url.username(), url.password().unwrap_or_default()]
        .into_iter()
        .chain(in_path)
        .chain(in_query)
        .filter(|part| !part.is_empty())
        .flat_map(|part| [part.to_owned(), decode(part)])
        .collect()
}

fn collect_secrets(value: &Value, is_secret: bool, secrets: &mut Vec<String>) {
    match value {
        Value::String(text) if is_secret => secrets.push(text.clone()),
        Value::String(text) => {
            let url = Url::parse(text).ok().filter(|url| url.password().is_some());
            secrets.extend(url.iter().flat_map(url_secrets));
        }
        Value::Array(items) => items
            .iter()
            .for_each(|item| collect_secrets(item, is_secret, secrets)),
        Value::Object(fields) => fields.iter().for_each(|(name, field)| {
            let name = name.to_lowercase();
            let named_so = SECRET_WORDS.iter().any(|word| name.contains(word));
            collect_secrets(field, is_secret || named_so, secrets);
        }),
        _ => {}
    }
}
