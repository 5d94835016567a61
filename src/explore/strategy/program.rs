//! A strategy in another program, which is told of each screen and answers in lines of JSON.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::json;

use super::{Situation, Strategy};
use crate::explore::{Choice, ExploreError};

const LONGEST_ANSWER: u64 = 1 << 16;

/// A running program. Dropping it ends the program.
pub struct Program {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Program {
    /// Starts `command`, which is split into words as a shell would, but not given to one.
    pub fn start(command: &str) -> Result<Self, ExploreError> {
        let failed = |cause: String| {
            ExploreError::Strategy(format!("cannot start the strategy {command:?}: {cause}"))
        };
        let words = shlex::split(command).unwrap_or_default();
        let (program, arguments) = words
            .split_first()
            .ok_or_else(|| failed("check its quotes".to_owned()))?;
        let child = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut child = child.map_err(|error| failed(error.to_string()))?;
        let answers = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Self { child, answers })
    }
}

impl Strategy for Program {
    fn choose(&mut self, now: &Situation<'_>) -> Result<Option<Choice>, ExploreError> {
        let (view, state) = (&now.last.view, now.graph.here());
        let told = json!({
            "page": state.map(|it| it.page),
            "variant": state.map(|it| it.variant),
            "steps": now.age,
            "answered": now.last.answered,
            "ended": now.fatal.map(|it| &it.end),
            "picture": now.folder.join(&view.picture).to_string_lossy(),
            "keyboard": view.keyboard,
            "activity": view.activity,
            "words": view.words,
            "widgets": view.widgets,
        });
        let (input, mut answer) = (
            self.child.stdin.as_mut().expect("stdin is piped"),
            String::new(),
        );
        // A program that has had enough closes its pipes, and its exit status tells how it went.
        let _ = writeln!(input, "{told}").and_then(|()| {
            (&mut self.answers)
                .take(LONGEST_ANSWER)
                .read_line(&mut answer)
        });
        if answer.is_empty() {
            return match self.child.wait() {
                Ok(status) if !status.success() => Err(ExploreError::Strategy(format!(
                    "the strategy failed ({status})"
                ))),
                _ => Ok(None),
            };
        }
        serde_json::from_str(&answer).map_err(|error| {
            ExploreError::Strategy(format!("the strategy's answer is no action: {error}"))
        })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
