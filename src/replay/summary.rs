//! The runs of one script → a verdict for each target.

use serde::Serialize;

use super::{RunResult, Verdict};

/// The verdict that counts as a pass.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    /// The symptom shows, or a script without one runs to its end.
    #[default]
    Reproduced,
    /// Every step runs and the symptom does not show.
    Fixed,
}

impl Wanted {
    /// Whether `verdict` is a pass.
    pub fn accepts(self, verdict: Verdict) -> bool {
        matches!(
            (self, verdict),
            (Self::Reproduced, Verdict::Reproduced | Verdict::Completed)
                | (Self::Fixed, Verdict::NotReproduced)
        )
    }
}

/// Everything that one script did, on every target and in every repeat.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    /// The name of the script's file, or of the recording's.
    pub script: String,
    /// The verdict that counts as a pass.
    pub wanted: Wanted,
    /// One for each target, in the order given.
    pub targets: Vec<TargetResult>,
    /// The script as YAML, with its variables by name.
    #[serde(skip)]
    pub source: String,
}

impl Summary {
    /// Whether every target gave the wanted verdict.
    pub fn passed(&self) -> bool {
        (self.targets.iter()).all(|target| self.wanted.accepts(target.verdict))
    }

    /// Whether any target could not be run to a verdict.
    pub fn stopped(&self) -> bool {
        (self.targets.iter()).any(|target| target.verdict == Verdict::Stopped)
    }
}

/// The repeats on one target.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TargetResult {
    /// The target's name. Never holds credentials.
    pub name: String,
    /// The verdict of every run, [`Verdict::Flaky`] when they disagree, or [`Verdict::Stopped`].
    pub verdict: Verdict,
    /// Why, in one line.
    pub reason: String,
    /// The repeats in order. Empty when the target could not be used at all.
    pub runs: Vec<RunResult>,
}

impl TargetResult {
    /// Sums up `runs`. `failure` says why the next one could not begin, if so.
    pub fn of(name: String, runs: Vec<RunResult>, failure: Option<String>) -> Self {
        let (verdict, reason) = match (failure, runs.last()) {
            (Some(reason), _) => (Verdict::Stopped, reason),
            (None, None) => (Verdict::Stopped, "no run was asked for".to_owned()),
            (None, Some(last))
                if last.verdict == Verdict::Stopped
                    || runs.iter().all(|run| run.verdict == last.verdict) =>
            {
                (last.verdict, last.reason.clone())
            }
            (None, Some(_)) => (Verdict::Flaky, tally(&runs)),
        };
        Self {
            name,
            verdict,
            reason,
            runs,
        }
    }
}

/// `of 5 runs, 3 reproduced and 2 not reproduced`.
fn tally(runs: &[RunResult]) -> String {
    let mut counts: Vec<(Verdict, usize)> = Vec::new();
    for run in runs {
        match counts.iter_mut().find(|(it, _)| *it == run.verdict) {
            Some((_, count)) => *count += 1,
            None => counts.push((run.verdict, 1)),
        }
    }
    let counts: Vec<_> = (counts.iter())
        .map(|(verdict, count)| format!("{count} {verdict}"))
        .collect();
    format!("of {} runs, {}", runs.len(), counts.join(" and "))
}
