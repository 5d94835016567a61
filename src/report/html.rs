//! What a replay found → one HTML file that needs no other, and runs no script.

use std::collections::HashMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::markup::Escaped;
use super::{STYLE, breakdown, crashes, deciding_target, number_of, seconds, telling_run, title};
use crate::geometry::{ScreenBox, ScreenPoint};
use crate::page::{fill, touch_lines};
use crate::replay::{Outcome, RunResult, Shot, StepResult, Summary, TargetResult, Verdict, Wanted};

/// Writes `summary` as a page: the verdict, then each step's recorded and replayed screens.
pub fn write_html(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let mut page = Page {
        summary,
        pictures: HashMap::new(),
        definitions: String::new(),
    };
    let targets = (1..).zip(&summary.targets);
    let targets: String = targets.map(|(id, it)| page.target(id, it)).collect();
    let title = format!("{} · {}", page.headline(), Escaped(&summary.script));
    let values = [
        ("title", &*title),
        ("style", STYLE),
        ("verdict", &page.verdict()),
        ("overview", &page.overview()),
        ("targets", &targets),
        ("source", &Escaped(&summary.source).to_string()),
        ("version", env!("CARGO_PKG_VERSION")),
        ("pictures", &page.definitions),
    ];
    let page = concat!(include_str!("head.html"), include_str!("report.html"));
    out.write_all(fill(page, &values).as_bytes())
}

struct Page<'a> {
    summary: &'a Summary,
    /// Each picture is stored once, however many runs show it.
    pictures: HashMap<&'a [u8], usize>,
    definitions: String,
}

impl<'a> Page<'a> {
    /// The class that colours `verdict`.
    fn tone(&self, verdict: Verdict) -> &'static str {
        match verdict {
            Verdict::Stopped => "stop",
            _ if self.summary.wanted.accepts(verdict) => "pass",
            _ => "fail",
        }
    }

    fn headline(&self) -> String {
        let targets = &self.summary.targets;
        let Some(deciding) = deciding_target(self.summary) else {
            return "no target".to_owned();
        };
        let alike = targets.iter().filter(|it| it.verdict == deciding.verdict);
        match (alike.count(), targets.len()) {
            (_, 1) => deciding.verdict.to_string(),
            (alike, all) => format!("{} on {alike} of {all} targets", deciding.verdict),
        }
    }

    fn verdict(&self) -> String {
        let summary = self.summary;
        let Some(target) = deciding_target(summary) else {
            return String::new();
        };
        let tone = self.tone(target.verdict);
        let standing = match (tone, summary.wanted) {
            ("pass", Wanted::Fixed) => "Passed: the symptom is gone",
            ("pass", Wanted::Reproduced) => "Passed",
            ("fail", Wanted::Fixed) => "Failed: a fix was expected",
            ("fail", Wanted::Reproduced) => "Failed",
            _ => "No verdict",
        };
        let id = number_of(summary, target);
        let jump = telling_run(summary, target).and_then(|(number, run)| {
            let absent = run.steps.iter().find(|it| it.outcome == Outcome::Absent);
            let step = run.failed_step.or(absent.map(|step| step.number))?;
            Some(format!(
                r##" <a href="#t{id}r{number}s{step}">Go to step {step}</a>"##
            ))
        });
        format!(
            r#"<header class="{tone}"><p class="over"><b>{standing}</b> · {}</p><h1>{}</h1><p>{}{}</p></header>"#,
            Escaped(&summary.script),
            self.headline(),
            Escaped(&target.reason),
            jump.unwrap_or_default()
        )
    }

    /// A line for each target with a link to each run, where there is more than one to choose.
    fn overview(&self) -> String {
        let targets = &self.summary.targets;
        if matches!(&targets[..], [only] if only.runs.len() <= 1) {
            return String::new();
        }
        let row = |(id, target): (usize, &TargetResult)| {
            let link = |(number, run): (usize, &RunResult)| {
                let (tone, verdict) = (self.tone(run.verdict), run.verdict);
                let mark = if tone == "pass" { '✓' } else { '✗' };
                format!(
                    r##"<a class="tag {tone}" href="#t{id}r{number}" title="Run {number}: {verdict}">{number} {mark}</a>"##
                )
            };
            format!(
                r##"<li><span class="tag {}">{}</span><a class="name" href="#t{id}">{}</a><span class="runs">{}</span></li>"##,
                self.tone(target.verdict),
                target.verdict,
                Escaped(&title(self.summary, target)),
                (1..).zip(&target.runs).map(link).collect::<String>()
            )
        };
        let rows: String = (1..).zip(targets).map(row).collect();
        format!(r#"<ul class="overview">{rows}</ul>"#)
    }

    fn target(&mut self, id: usize, target: &'a TargetResult) -> String {
        let mut html = format!(
            r#"<section id="t{id}"><h2>{}</h2>"#,
            Escaped(&title(self.summary, target))
        );
        let telling = telling_run(self.summary, target);
        if let Some((_, run)) = telling {
            let (screen, route) = (run.screen, Escaped(&run.device.route));
            html += &format!(
                r#"<p class="faint">{}×{} px at {:.0} dpi · touches through {route}</p>"#,
                screen.width, screen.height, screen.density
            );
        }
        if let Some(reason) = breakdown(target).map(Escaped) {
            html += &format!(r#"<p><span class="tag stop">stopped</span> {reason}</p>"#);
        }
        // While any target has failed, those that passed stay folded out of its way.
        let matters = self.summary.passed() || !self.summary.wanted.accepts(target.verdict);
        for (number, run) in (1..).zip(&target.runs) {
            let open = matters && telling.is_some_and(|(telling, _)| telling == number);
            html += &format!(
                r#"<details class="run"{}><summary><span class="tag {}">{}</span> Run {number}, {:.1} s: {}</summary>{}</details>"#,
                if open { " open" } else { "" },
                self.tone(run.verdict),
                run.verdict,
                seconds(run.duration_ms),
                Escaped(&run.reason),
                self.run(&format!("t{id}r{number}"), run)
            );
        }
        html + "</section>\n"
    }

    fn run(&mut self, id: &str, run: &'a RunResult) -> String {
        let mut html = format!(r#"<div id="{id}">"#);
        for (crash, trace) in crashes(run) {
            html += &format!(r#"<div class="crash"><h3>{}</h3>"#, Escaped(crash));
            if !trace.is_empty() {
                html += &format!(r#"<pre tabindex="0">{}</pre>"#, Escaped(trace));
            }
            html += "</div>";
        }
        html += r#"<ol class="steps">"#;
        for step in &run.steps {
            html += &self.step(id, step, run.failed_step == Some(step.number));
        }
        if let Some(shot) = &run.last_screen {
            let screens = self.screens(None, Some(shot));
            html += &format!("<li><div><h3>When the run ended</h3></div>{screens}</li>");
        }
        html + "</ol></div>"
    }

    fn step(&mut self, run_id: &str, step: &'a StepResult, failed: bool) -> String {
        let tone = match step.outcome {
            Outcome::Done => "pass",
            Outcome::Failed => "fail",
            Outcome::Found => self.tone(Verdict::Reproduced),
            Outcome::Absent => self.tone(Verdict::NotReproduced),
            Outcome::Skipped | Outcome::NotRun => "idle",
        };
        let waited = (step.waited_ms >= 50).then(|| seconds(step.waited_ms));
        let facts = [
            step.placement.map(|it| it.to_string()),
            step.evidence.clone(),
            waited.map(|seconds| format!("waited {seconds:.1}\u{a0}s")),
            step.line.map(|line| format!("line\u{a0}{line}")),
        ];
        let facts: Vec<String> = facts.into_iter().flatten().collect();
        let note = |note: String| format!(r#"<p class="note">{}</p>"#, Escaped(&note));
        let notes = step.notes.iter().map(ToString::to_string);
        let number = step.number;
        format!(
            r#"<li id="{run_id}s{number}"{}><div><h3><span class="number">{number}</span>{}</h3><p class="faint"><span class="tag {tone}">{}</span> {}</p>{}</div>{}</li>
"#,
            if failed { r#" class="culprit""# } else { "" },
            Escaped(&step.step),
            step.outcome,
            Escaped(&facts.join(" · ")),
            notes.map(note).collect::<String>(),
            self.screens(step.recorded.as_ref(), step.replayed.as_ref())
        )
    }

    fn screens(&mut self, recorded: Option<&'a Shot>, replayed: Option<&'a Shot>) -> String {
        if recorded.or(replayed).is_none() {
            return String::new();
        }
        let sides = [("Recorded", recorded), ("Replayed", replayed)].map(|(side, shot)| {
            shot.map_or("<div></div>".to_owned(), |shot| self.figure(side, shot))
        });
        format!(r#"<div class="screens">{}</div>"#, sides.concat())
    }

    fn figure(&mut self, side: &str, shot: &'a Shot) -> String {
        let (width, height, next) = (shot.width, shot.height, self.pictures.len());
        let id = *self.pictures.entry(&shot.jpeg).or_insert(next);
        if id == next {
            self.definitions += &format!(
                r#"<image id="p{id}" width="{width}" height="{height}" href="data:image/jpeg;base64,{}"/>"#,
                BASE64_STANDARD.encode(&shot.jpeg)
            );
        }
        let marks = marks([width, height], &shot.fingers, shot.widget);
        format!(
            r##"<figure style="--shape:{:.3}"><figcaption>{side}</figcaption><svg viewBox="0 0 {width} {height}" role="img" aria-label="{side} screen"><use href="#p{id}"/>{marks}</svg></figure>"##,
            width as f32 / height.max(1) as f32
        )
    }
}

/// The widget's box, a ring where each finger lands, and an arrow along its way.
pub(super) fn marks(
    size: [u32; 2],
    fingers: &[Vec<ScreenPoint>],
    widget: Option<ScreenBox>,
) -> String {
    let [width, height] = size.map(|side| side as f32);
    let pixels = |at: &ScreenPoint| [at.x * width, at.y * height];
    let mut svg = String::new();
    if let Some(widget) = widget {
        let ([x, y], [right, bottom]) = (pixels(&widget.top_left), pixels(&widget.bottom_right));
        let (across, down) = (right - x, bottom - y);
        svg += &format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{across:.1}" height="{down:.1}"/>"#);
    }
    for line in touch_lines(fingers, size) {
        let points = line.iter().map(|at| format!("{:.1},{:.1} ", at.x, at.y));
        svg += &format!(r#"<polyline points="{}"/>"#, points.collect::<String>());
    }
    format!(r#"<g class="edge">{svg}</g><g class="ink">{svg}</g>"#)
}
