//! The device's shell: quoting, `;`, `&&` and redirections. Anything that a real shell would
//! expand is a fault, since the product means all its text literally.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::Arc;

use super::adbd::{Inlet, Outlet};
use super::{Handset, commands};

/// One command's surroundings.
pub struct Shell {
    pub handset: Arc<Handset>,
    pub inlet: Inlet,
    outlet: Outlet,
    pub terminal: bool,
    pub pid: u32,
    /// The file that the running command's output goes to.
    pub target: Option<String>,
    quiet_errors: bool,
    stdin: VecDeque<u8>,
    stdin_closed: bool,
    status: u8,
    pub ignores_hangup: bool,
}

pub fn serve(handset: Arc<Handset>, inlet: Inlet, outlet: Outlet, terminal: bool, script: &str) {
    let pid = {
        let mut state = handset.state();
        state.last_pid += 1;
        state.last_pid
    };
    let mut shell = Shell {
        handset,
        inlet,
        outlet,
        terminal,
        pid,
        target: None,
        quiet_errors: false,
        stdin: VecDeque::new(),
        stdin_closed: false,
        status: 0,
        ignores_hangup: false,
    };
    if !shell.run(script) {
        shell.fault(format!("an open quote in {script}"));
    }
    shell.outlet.send_packets(3, &[shell.status]);
}

impl Shell {
    pub fn write(&self, bytes: &[u8]) {
        match &self.target {
            Some(path) => self
                .handset
                .state()
                .files
                .entry(path.clone())
                .or_default()
                .extend(bytes),
            None => self.outlet.send_packets(1, bytes),
        }
    }

    /// Prints `text` and a line end.
    pub fn say(&self, text: &str) -> u8 {
        let ending = if self.terminal { "\r\n" } else { "\n" };
        self.write(format!("{text}\n").replace('\n', ending).as_bytes());
        0
    }

    /// Prints a line of error, and returns `status`.
    pub fn fail(&self, status: u8, text: &str) -> u8 {
        if !self.quiet_errors {
            // Under `exec sh 2>&1` and on a terminal the two streams are one.
            self.outlet.send_packets(2, format!("{text}\n").as_bytes());
        }
        status
    }

    pub fn fault(&self, what: String) -> u8 {
        self.handset.state().faults.push(what);
        1
    }

    pub fn read_line(&mut self) -> Option<String> {
        let mut line = Vec::new();
        let mut byte = [0];
        while byte != *b"\n" {
            self.read_exact(&mut byte).ok()?;
            line.extend(byte);
        }
        Some(String::from_utf8(line).unwrap())
    }

    /// `sh` with no arguments.
    pub fn interact(&mut self) -> u8 {
        let mut script = String::new();
        while let Some(line) = self.read_line() {
            script += &line;
            if self.run(&script) {
                script.clear();
            }
        }
        0
    }

    /// Returns false, having run nothing, when `script` ends inside a quote.
    fn run(&mut self, script: &str) -> bool {
        let Some(commands) = parse(script, &mut self.handset.state().faults) else {
            return false;
        };
        for command in commands {
            let hung_up = !self.inlet.is_open() && !self.ignores_hangup;
            if hung_up || command.words.is_empty() || (command.needs_success && self.status != 0) {
                continue;
            }
            let expand = |word: &String| {
                word.replace(STATUS, &self.status.to_string())
                    .replace(PID, &self.pid.to_string())
            };
            let words: Vec<String> = command.words.iter().map(expand).collect();
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            (self.target, self.quiet_errors) = (command.target, command.quiet_errors);
            self.status = commands::run(self, &words);
        }
        true
    }
}

impl Read for Shell {
    /// Standard input, which comes in packets of stream 0 until one of stream 4.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.stdin.is_empty() && !self.stdin_closed {
            let (mut id, mut length) = ([4], [0; 4]);
            let header = self
                .inlet
                .read_exact(&mut id)
                .and(self.inlet.read_exact(&mut length));
            let mut payload = vec![0; u32::from_le_bytes(length) as usize];
            self.stdin_closed =
                header.and(self.inlet.read_exact(&mut payload)).is_err() || id == [4];
            if id == [0] && !self.stdin_closed {
                self.stdin = payload.into();
            }
        }
        self.stdin.read(buffer)
    }
}

/// Stand for `$?` and `$$` until the command runs.
const STATUS: char = '\u{f8fe}';
const PID: char = '\u{f8ff}';

#[derive(Default)]
struct Simple {
    words: Vec<String>,
    target: Option<String>,
    quiet_errors: bool,
    needs_success: bool,
}

fn parse(script: &str, faults: &mut Vec<String>) -> Option<Vec<Simple>> {
    let mut commands = vec![Simple::default()];
    let mut rest = script;
    loop {
        rest = rest.trim_start_matches(' ');
        let command = commands.last_mut().unwrap();
        let mut take = |prefix: &str| {
            rest.strip_prefix(prefix)
                .map(|after| rest = after)
                .is_some()
        };
        if take("2>/dev/null") {
            command.quiet_errors = true;
        } else if take("2>&1") {
        } else if take(">") {
            command.target = Some(word(&mut rest, faults)?);
        } else if take(";") || take("\n") {
            commands.push(Simple::default());
        } else if take("&&") {
            commands.push(Simple {
                needs_success: true,
                ..Simple::default()
            });
        } else if rest.is_empty() {
            return Some(commands);
        } else {
            command.words.push(word(&mut rest, faults)?);
        }
    }
}

fn word(rest: &mut &str, faults: &mut Vec<String>) -> Option<String> {
    let (mut word, mut quote) = (String::new(), None);
    let mut chars = rest.chars();
    loop {
        let ahead = chars.as_str();
        if quote.is_none()
            && (ahead.is_empty()
                || ahead.starts_with([' ', ';', '\n', '>'])
                || ahead.starts_with("&&"))
        {
            *rest = ahead;
            return Some(word);
        }
        match (quote, chars.next()?) {
            (None, c @ ('\'' | '"')) => quote = Some(c),
            (Some(open), c) if c == open => quote = None,
            (Some('\''), c) => word.push(c),
            (None, '\\') => word.push(chars.next()?),
            (_, '\\') if ahead[1..].starts_with(['$', '`', '"', '\\']) => word.push(chars.next()?),
            (_, '$') if ahead[1..].starts_with(['?', '$']) => {
                word.push(if chars.next() == Some('?') {
                    STATUS
                } else {
                    PID
                });
            }
            (_, c @ ('$' | '`'))
            | (
                None,
                c @ ('|' | '&' | '<' | '(' | ')' | '*' | '?' | '[' | '{' | '~' | '#' | '\t'),
            ) => {
                faults.push(format!("a bare {c} in {rest}"));
            }
            (_, c) => word.push(c),
        }
    }
}
