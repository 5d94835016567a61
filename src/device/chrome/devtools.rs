//! The DevTools protocol, spoken to the one tab of a browser that we started.

use std::collections::{HashSet, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::process::ChildStdin;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::process::{Process, find_browser};
use crate::device::{Crash, DeviceError};
use crate::interrupt;

/// How long an answer may take. Long, as starting up or loading a page counts too.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);

/// How often a wait checks whether it was asked to stop.
const INTERRUPT_POLL: Duration = Duration::from_millis(100);

/// How long a question waits before it is put again. Chromium drops some while it changes pages.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(3);

/// How often a question is put again when Chromium refuses it, as it does between two pages.
const MAX_REFUSALS: usize = 20;

/// The most lines of the console that are kept.
const CONSOLE_LINES: usize = 2000;

/// What the page has done so far.
#[derive(Default)]
pub(super) struct Happenings {
    /// The newest frame of a screencast.
    pub frame: Option<String>,
    /// Whether a document has been parsed since this was last cleared.
    pub parsed: bool,
    /// How many times a new document has taken the place of another.
    navigations: u64,
    /// Whether the page's process has died. It answers nothing after that.
    pub crashed: bool,
    /// Each death of that process and each uncaught exception, with whether it is a death.
    pub faults: Vec<(Crash, bool)>,
    /// The newest lines of the page's console.
    pub console: VecDeque<String>,
}

pub(super) struct Tab {
    commands: ChildStdin,
    messages: Receiver<Value>,
    session: Option<String>,
    last_id: u64,
    unanswered: HashSet<u64>,
    /// The result of the newest command.
    result: Value,
    /// Why Chromium refused a command, until that has been reported.
    refusal: Option<String>,
    pub happened: Happenings,
    process: Process,
}

impl Tab {
    /// Starts the browser with `scale` pixels to a dp, and attaches to a new tab.
    pub fn open(scale: f32) -> Result<Self, DeviceError> {
        let program = find_browser()?;
        let failed =
            |error| DeviceError::NotSent(format!("cannot start {}: {error}", program.display()));
        let (process, commands, answers) = Process::start(&program, scale).map_err(failed)?;
        let (sender, messages) = mpsc::channel();
        // Ends by itself when the browser's end of the pipe closes.
        let read = move || {
            (BufReader::new(answers).split(0).map_while(Result::ok))
                .filter_map(|bytes| serde_json::from_slice(&bytes).ok())
                .try_for_each(|message| sender.send(message).ok())
        };
        std::thread::Builder::new()
            .name("devtools".into())
            .spawn(read)
            .map_err(failed)?;
        let mut tab = Self {
            commands,
            messages,
            session: None,
            last_id: 0,
            unanswered: HashSet::new(),
            result: Value::Null,
            refusal: None,
            happened: Happenings::default(),
            process,
        };
        let target = tab.call("Target.createTarget", json!({"url": "about:blank"}))?;
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        let attached = tab.call("Target.attachToTarget", attach)?;
        tab.session = attached["sessionId"].as_str().map(str::to_owned);
        Ok(tab)
    }

    /// Sends a command without waiting. [`Self::finish`] collects its answer.
    pub fn send(&mut self, method: &str, params: Value) -> Result<(), DeviceError> {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.as_str().into();
        }
        self.unanswered.insert(self.last_id);
        (self.commands.write_all(format!("{command}\0").as_bytes())).map_err(|_| self.gone())
    }

    /// Sends a command that Chromium may never answer.
    pub fn send_only(&mut self, method: &str, params: Value) -> Result<(), DeviceError> {
        self.send(method, params)?;
        self.unanswered.remove(&self.last_id);
        Ok(())
    }

    /// Waits for every answer, and returns the newest command's: null if the page has crashed.
    pub fn finish(&mut self) -> Result<Value, DeviceError> {
        self.wait_until(|tab| tab.unanswered.is_empty())?;
        match self.refusal.take() {
            Some(refusal) => Err(refused(&refusal)),
            None => Ok(self.result.take()),
        }
    }

    /// Sends a command and waits for its result.
    pub fn call(&mut self, method: &str, params: Value) -> Result<Value, DeviceError> {
        self.send(method, params)?;
        self.finish()
    }

    /// Like [`Self::call`] for a command that changes nothing, and so can be repeated if the page
    /// goes on to another before it answers.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, DeviceError> {
        let deadline = Instant::now() + ANSWER_TIMEOUT;
        let mut refusals = 0;
        while Instant::now() < deadline {
            let (asked, page) = (Instant::now(), self.happened.navigations);
            self.send(method, params.clone())?;
            self.wait_until(|tab| {
                tab.unanswered.is_empty()
                    || tab.happened.navigations != page
                    || asked.elapsed() > ASK_AGAIN_AFTER
            })?;
            match self.refusal.take() {
                None if self.unanswered.is_empty() || self.happened.crashed => {
                    return Ok(self.result.take());
                }
                None => self.unanswered.clear(),
                Some(refusal) if refusals == MAX_REFUSALS => return Err(refused(&refusal)),
                Some(_) => {
                    refusals += 1;
                    std::thread::sleep(INTERRUPT_POLL);
                }
            }
        }
        Err(silent())
    }

    /// The value of a JavaScript expression, once its promise has settled.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value, DeviceError> {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        Ok(self.ask("Runtime.evaluate", params)?["result"]["value"].clone())
    }

    /// Takes in what has already arrived.
    pub fn catch_up(&mut self) -> Result<(), DeviceError> {
        while let Ok(message) = self.messages.try_recv() {
            self.take_in(message)?;
        }
        Ok(())
    }

    /// Takes in messages until `done` holds or the page has crashed.
    pub fn wait_until(&mut self, done: impl Fn(&Self) -> bool) -> Result<(), DeviceError> {
        let deadline = Instant::now() + ANSWER_TIMEOUT;
        while !done(self) && !self.happened.crashed {
            match self.messages.recv_timeout(INTERRUPT_POLL) {
                Ok(message) => self.take_in(message)?,
                Err(RecvTimeoutError::Disconnected) => return Err(self.gone()),
                Err(RecvTimeoutError::Timeout) if interrupt::requested() => {
                    return Err(DeviceError::MaybeSent("interrupted".to_owned()));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if Instant::now() > deadline {
                return Err(silent());
            }
        }
        Ok(())
    }

    fn take_in(&mut self, mut message: Value) -> Result<(), DeviceError> {
        if let Some(id) = message["id"].as_u64() {
            if self.unanswered.remove(&id) {
                if let Some(refusal) = message["error"]["message"].as_str() {
                    self.refusal = Some(refusal.to_owned());
                } else if id == self.last_id {
                    self.result = message["result"].take();
                }
            }
            return Ok(());
        }
        let params = &message["params"];
        match message["method"].as_str().unwrap_or_default() {
            "Page.domContentEventFired" => self.happened.parsed = true,
            "Page.frameNavigated" if params["frame"]["parentId"].is_null() => {
                self.happened.navigations += 1
            }
            "Page.screencastFrame" => {
                self.happened.frame = params["data"].as_str().map(str::to_owned);
                let receipt = json!({"sessionId": params["sessionId"]});
                self.send_only("Page.screencastFrameAck", receipt)?;
            }
            "Inspector.targetCrashed" => {
                self.happened.crashed = true;
                let (summary, trace) = ("the page's process died".to_owned(), String::new());
                self.happened.faults.push((Crash { summary, trace }, true));
            }
            "Runtime.consoleAPICalled" => {
                let words = (params["args"].as_array().into_iter().flatten()).map(|it| {
                    let text = it["value"].as_str().or(it["description"].as_str());
                    text.map_or_else(|| it["value"].to_string(), str::to_owned)
                });
                self.note(words.collect::<Vec<_>>().join(" "));
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let text = details["exception"]["description"]
                    .as_str()
                    .or(details["text"].as_str());
                let trace = text.unwrap_or("uncaught exception").to_owned();
                let summary = trace.lines().next().unwrap_or_default().to_owned();
                self.note(trace.clone());
                self.happened.faults.push((Crash { summary, trace }, false));
            }
            // Answering it for the user would be a guess, and the page stands still until then.
            "Page.javascriptDialogOpening" => {
                return Err(DeviceError::Unsupported(format!(
                    "the page opened a dialog ({}), which touches cannot reach in headless \
                     Chromium; replay this script on an Android device",
                    params["type"].as_str().unwrap_or_default()
                )));
            }
            _ => {}
        }
        Ok(())
    }

    fn note(&mut self, line: String) {
        let console = &mut self.happened.console;
        if console.len() == CONSOLE_LINES {
            console.pop_front();
        }
        console.push_back(line);
    }

    fn gone(&self) -> DeviceError {
        DeviceError::MaybeSent(format!(
            "Chromium stopped ({}); check that it starts with --headless",
            self.process.last_words()
        ))
    }
}

fn refused(refusal: &str) -> DeviceError {
    DeviceError::MaybeSent(format!("Chromium refused a command: {refusal}"))
}

fn silent() -> DeviceError {
    DeviceError::MaybeSent(format!(
        "the page gave no answer for {} s; check that it loads and responds in a browser",
        ANSWER_TIMEOUT.as_secs()
    ))
}
