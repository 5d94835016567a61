//! What a replay found → JUnit XML: a suite for each target, and a case for each run.

use std::io::{self, Write};

use super::markup::Escaped;
use super::{breakdown, crashes, seconds, text, title};
use crate::replay::{RunResult, Summary, TargetResult, Verdict};

/// Writes `summary` for a CI server. An unwanted verdict is a failure; no verdict is an error.
pub fn write_junit(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let counts = totals(summary, &summary.targets);
    writeln!(out, r#"<testsuites name="reenact" {counts}>"#)?;
    for target in &summary.targets {
        let name = title(summary, target);
        let name = Escaped(&name);
        let counts = totals(summary, std::slice::from_ref(target));
        writeln!(out, r#"  <testsuite name="{name}" {counts}>"#)?;
        let count = target.runs.len() + usize::from(breakdown(target).is_some());
        let case = |number: usize, milliseconds: u64| {
            let (script, time) = (Escaped(&summary.script), seconds(milliseconds));
            let repeat = (count > 1).then(|| format!(" (run {number})"));
            let repeat = repeat.unwrap_or_default();
            format!(r#"    <testcase classname="{name}" name="{script}{repeat}" time="{time}">"#)
        };
        for (number, run) in (1..).zip(&target.runs) {
            writeln!(out, "{}", case(number, run.duration_ms))?;
            write_run(summary, run, out)?;
            writeln!(out, "    </testcase>")?;
        }
        if let Some(reason) = breakdown(target).map(Escaped) {
            writeln!(out, "{}", case(count, 0))?;
            writeln!(out, r#"      <error type="stopped" message="{reason}"/>"#)?;
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn write_run(summary: &Summary, run: &RunResult, out: &mut impl Write) -> io::Result<()> {
    let (verdict, reason) = (run.verdict, Escaped(&run.reason));
    let traces = crashes(run).map(|(crash, trace)| format!("{crash}\n{trace}\n"));
    let traces: String = traces.collect();
    let traces = Escaped(&traces);
    if let Some(tag) = fault(summary, run) {
        writeln!(
            out,
            r#"      <{tag} type="{verdict}" message="{verdict}: {reason}">{traces}</{tag}>"#
        )?;
    }
    writeln!(
        out,
        "      <system-out>{}{verdict}: {reason}\n{traces}</system-out>",
        Escaped(&text::steps(run))
    )
}

/// JUnit's word for what went wrong in `run`.
fn fault(summary: &Summary, run: &RunResult) -> Option<&'static str> {
    match run.verdict {
        Verdict::Stopped => Some("error"),
        verdict => (!summary.wanted.accepts(verdict)).then_some("failure"),
    }
}

fn totals(summary: &Summary, targets: &[TargetResult]) -> String {
    let runs = || targets.iter().flat_map(|target| &target.runs);
    let with = |tag| {
        runs()
            .filter(|run| fault(summary, run) == Some(tag))
            .count()
    };
    let breakdowns = targets.iter().filter_map(breakdown).count();
    format!(
        r#"tests="{}" failures="{}" errors="{}" time="{}""#,
        runs().count() + breakdowns,
        with("failure"),
        with("error") + breakdowns,
        seconds(runs().map(|run| run.duration_ms).sum())
    )
}
