//! What a replay or an exploration found → terminal text, JSON, JUnit, HTML, and a bundle for a bug report.

mod bundle;
mod exploration;
mod graph;
mod html;
mod junit;
mod markup;
mod text;

use std::io::{self, Write};

use serde_json::json;

pub use bundle::write_bundle;
pub use exploration::{write_exploration_html, write_exploration_text};
pub use html::write_html;
pub use junit::write_junit;
pub use text::write_text;

use crate::replay::{RunResult, Summary, TargetResult, Verdict};

const STYLE: &str = include_str!("report.css");

/// Writes `summary` as one JSON object. With one run in all, that run's keys are at the top too.
pub fn write_json(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let mut value = match &summary.targets[..] {
        [target] if target.runs.len() == 1 => serde_json::to_value(&target.runs[0])?,
        _ => json!({}),
    };
    let deciding = deciding_target(summary);
    value["verdict"] = json!(deciding.map(|target| target.verdict));
    value["reason"] = json!(deciding.map(|target| &target.reason));
    value["passed"] = summary.passed().into();
    value["script"] = json!(summary.script);
    value["wanted"] = json!(summary.wanted);
    value["targets"] = serde_json::to_value(&summary.targets)?;
    writeln!(out, "{value:#}")
}

/// The target that the exit code speaks of: the first that stopped, or else failed, or else passed.
fn deciding_target(summary: &Summary) -> Option<&TargetResult> {
    summary.targets.iter().min_by_key(|target| {
        let passed = summary.wanted.accepts(target.verdict);
        (target.verdict != Verdict::Stopped, passed)
    })
}

/// The name of `target`, with its number if another has the same.
fn title(summary: &Summary, target: &TargetResult) -> String {
    let namesakes = summary.targets.iter().filter(|it| it.name == target.name);
    match namesakes.count() {
        1 => target.name.clone(),
        _ => format!("{} (target {})", target.name, number_of(summary, target)),
    }
}

/// Which of the summary's targets `target` is, counted from 1.
fn number_of(summary: &Summary, target: &TargetResult) -> usize {
    let earlier = summary.targets.iter();
    1 + earlier.take_while(|it| !std::ptr::eq(*it, target)).count()
}

/// The run of `target` that is most worth reading, and its number: the first to fail, if any does.
fn telling_run<'a>(summary: &Summary, target: &'a TargetResult) -> Option<(usize, &'a RunResult)> {
    ((1..).zip(&target.runs)).min_by_key(|(_, run)| summary.wanted.accepts(run.verdict))
}

/// Each crash of `run` with its stack trace, which may be empty.
fn crashes(run: &RunResult) -> impl Iterator<Item = (&str, &str)> {
    let traces = run.stack_traces.iter().map(String::as_str);
    (run.crashes.iter().map(String::as_str)).zip(traces.chain(std::iter::repeat("")))
}

/// Why `target` could not go on, where none of its runs says so.
fn breakdown(target: &TargetResult) -> Option<&str> {
    let last = target.runs.last().map(|run| run.verdict);
    (target.verdict == Verdict::Stopped && last != Some(Verdict::Stopped))
        .then_some(&*target.reason)
}

fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1e3
}
