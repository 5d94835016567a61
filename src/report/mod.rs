//! Run result → terminal text and JSON.

use std::io::{self, Write};

use crate::replay::{Outcome, Placement, RunResult, StepResult};
use crate::script::printable;

/// Writes `run` for a person: the target, a line for each step, and last the verdict.
pub fn write_text(run: &RunResult, out: &mut impl Write) -> io::Result<()> {
    let screen = &run.screen;
    writeln!(out, "target: {}", printable(&run.device.name))?;
    writeln!(
        out,
        "screen: {}x{} px at {:.0} dpi",
        screen.width, screen.height, screen.density
    )?;
    writeln!(out, "route:  {}\n", run.device.route)?;
    let digits = run.steps.len().to_string().len();
    for step in &run.steps {
        writeln!(out, "  {:>digits$}  {}", step.number, step_line(step))?;
    }
    writeln!(out)?;
    for crash in &run.crashes {
        writeln!(out, "crash: {}", printable(crash))?;
    }
    if run
        .steps
        .iter()
        .any(|step| step.placement == Some(Placement::Coordinates))
    {
        writeln!(
            out,
            "Gestures were placed by coordinates; the widgets under them are unverified."
        )?;
    }
    let seconds = run.duration_ms as f64 / 1e3;
    writeln!(
        out,
        "{} in {seconds:.1} s: {}",
        run.verdict,
        printable(&run.reason)
    )
}

/// Writes `run` as one JSON object.
pub fn write_json(run: &RunResult, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, run)?;
    writeln!(out)
}

fn step_line(step: &StepResult) -> String {
    let outcome = match step.outcome {
        Outcome::Done => "done",
        Outcome::Found => "found",
        Outcome::Absent => "absent",
        Outcome::Skipped => "skipped",
        Outcome::Failed => "failed",
        Outcome::NotRun => "not run",
    };
    let notes: String = step.notes.iter().map(|note| format!(" ({note})")).collect();
    printable(&format!("{outcome:<7}  {}{notes}", step.step))
}
