//! What a replay found → text for a terminal, which nothing in it can control.

use std::io::{self, Write};

use super::{breakdown, crashes, seconds, telling_run, title};
use crate::replay::{Placement, RunResult, StepResult, Summary, TargetResult};
use crate::script::printable;

/// How much of a stack trace a terminal gets. The other reports have all of it.
const TRACE_LINES: usize = 12;

/// Writes `summary` for a person: each target, a line for each step, and last the verdict.
/// Of several repeats, the steps of one are shown: the first that failed, if any did.
pub fn write_text(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let several = summary.targets.len() > 1;
    for target in &summary.targets {
        write_target(summary, target, out)?;
        if several {
            writeln!(out)?;
        }
    }
    for target in summary.targets.iter().filter(|_| several) {
        let verdict = target.verdict.to_string();
        writeln!(out, "{verdict:<14}  {}", printable(&title(summary, target)))?;
    }
    Ok(())
}

fn write_target(summary: &Summary, target: &TargetResult, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "target: {}", printable(&title(summary, target)))?;
    let repeated = target.runs.len() > 1;
    if let Some((number, run)) = telling_run(summary, target) {
        let screen = &run.screen;
        writeln!(
            out,
            "screen: {}x{} px at {:.0} dpi",
            screen.width, screen.height, screen.density
        )?;
        writeln!(out, "route:  {}", printable(&run.device.route))?;
        if repeated {
            writeln!(out, "run:    {number} of {}", target.runs.len())?;
        }
        writeln!(out, "\n{}", steps(run))?;
        write_findings(run, out)?;
    }
    for (number, run) in (1..).zip(&target.runs) {
        if repeated {
            write!(out, "run {number}: ")?;
        }
        let (time, reason) = (seconds(run.duration_ms), printable(&run.reason));
        writeln!(out, "{} in {time:.1} s: {reason}", run.verdict)?;
    }
    if repeated || breakdown(target).is_some() {
        writeln!(out, "{}: {}", target.verdict, printable(&target.reason))?;
    }
    Ok(())
}

fn write_findings(run: &RunResult, out: &mut impl Write) -> io::Result<()> {
    for (crash, trace) in crashes(run) {
        writeln!(out, "crash: {}", printable(crash))?;
        for line in trace.lines().take(TRACE_LINES) {
            writeln!(out, "    {}", printable(line.trim()))?;
        }
        if let Some(more @ 1..) = trace.lines().count().checked_sub(TRACE_LINES) {
            writeln!(out, "    ({more} more lines)")?;
        }
    }
    let is_blind = |step: &&StepResult| step.placement == Some(Placement::Coordinates);
    let blind = run.steps.iter().filter(is_blind);
    let numbers: Vec<String> = blind.map(|step| step.number.to_string()).collect();
    if !numbers.is_empty() {
        writeln!(
            out,
            "Placed by coordinates, so the widgets are unverified: step {}.",
            numbers.join(", ")
        )?;
    }
    Ok(())
}

/// A line for each step of `run`.
pub(super) fn steps(run: &RunResult) -> String {
    let digits = run.steps.len().to_string().len();
    let line = |step: &StepResult| {
        let placement = step.placement.filter(|it| *it != Placement::Coordinates);
        let grounds = [placement.map(|it| it.to_string()), step.evidence.clone()];
        let grounds = grounds.into_iter().flatten().reduce(|a, b| a + ": " + &b);
        let notes = step.notes.iter().map(ToString::to_string);
        let remarks = grounds.into_iter().chain(notes);
        let remarks: String = remarks.map(|remark| format!(" ({remark})")).collect();
        let text = printable(&format!("{:<7}  {}{remarks}", step.outcome, step.step));
        format!("  {:>digits$}  {text}\n", step.number)
    };
    run.steps.iter().map(line).collect()
}
