//! What an exploration found → text for a terminal, and one HTML file that needs no other.

use std::io::{self, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::html::marks;
use super::markup::Escaped;
use super::{STYLE, graph};
use crate::explore::{Change, Exploration, Finding};
use crate::geometry::ScreenPoint;
use crate::page::fill;
use crate::script::{FramePath, printable};

/// The most words of a change that are named.
const MOST_WORDS: usize = 6;

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn headline(found: &Exploration, compared: bool) -> String {
    let crashes = counted(found.crashes.len(), "crash", "crashes");
    match compared {
        true => format!(
            "{} and {crashes}",
            counted(found.changes.len(), "change", "changes")
        ),
        false => crashes,
    }
}

fn effort(found: &Exploration) -> String {
    let lost = (found.reconnections > 0).then(|| {
        format!(
            "; the target was lost {}",
            counted(found.reconnections, "time", "times")
        )
    });
    let (screens, actions) = (
        counted(found.graph.pages.len(), "screen", "screens"),
        counted(found.actions, "action", "actions"),
    );
    format!(
        "{screens} in {actions}; {}{}",
        found.ended,
        lost.unwrap_or_default()
    )
}

fn standing(crash: &Finding) -> String {
    let steps = counted(crash.steps.len() - 1, "step", "steps");
    match &crash.doubt {
        None => format!("{steps} of {}, confirmed by replay", crash.steps_taken),
        Some(doubt) => format!("{steps}, not confirmed: {doubt}"),
    }
}

fn differences(change: &Change) -> Vec<String> {
    let listed = |title: &str, words: &[String]| {
        let more = if words.len() > MOST_WORDS {
            " and more"
        } else {
            ""
        };
        let quoted = Vec::from_iter(words.iter().take(MOST_WORDS).map(|it| format!("{it:?}")));
        (!words.is_empty()).then(|| format!("{title} {}{more}", quoted.join(", ")))
    };
    [
        change.note.clone(),
        listed("new:", &change.came),
        listed("gone:", &change.gone),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Writes each change and crash of the run in `folder`, and last the totals.
pub fn write_exploration_text(
    found: &Exploration,
    folder: &Path,
    compared: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    for change in &found.changes {
        writeln!(
            out,
            "change: {}: {}",
            printable(&change.action),
            printable(&differences(change).join("; "))
        )?;
    }
    for crash in &found.crashes {
        writeln!(out, "crash: {}", printable(&crash.crash.summary))?;
        writeln!(
            out,
            "  {}: {}",
            folder.join(&crash.script).display(),
            printable(&standing(crash))
        )?;
    }
    writeln!(
        out,
        "{}: {}",
        headline(found, compared),
        printable(&effort(found))
    )
}

/// Writes the run in `folder` as a page: its changes since the run in `earlier`, its crashes and its graph.
pub fn write_exploration_html(
    found: &Exploration,
    folder: &Path,
    earlier: Option<&Path>,
    out: &mut impl Write,
) -> io::Result<()> {
    let title = headline(found, earlier.is_some());
    let tone = match (found.crashes.is_empty(), found.broke_off) {
        (false, _) => "fail",
        (true, true) => "stop",
        (true, false) => "pass",
    };
    let summary = format!(
        r#"<header class="{tone}"><p class="over">{}</p><h1>{title}</h1><p>{}</p></header>"#,
        Escaped(&found.target),
        Escaped(&effort(found))
    );
    let section = |title: &str, items: String| match items.is_empty() {
        true => items,
        false => format!("<h2>{title}</h2>{items}"),
    };
    let changes: String = (1..)
        .zip(&found.changes)
        .map(|(number, it)| change(number, it, folder, earlier))
        .collect();
    let changes = if changes.is_empty() {
        changes
    } else {
        format!(r#"<ol class="steps">{changes}</ol>"#)
    };
    let values = [
        ("title", &*title),
        ("style", STYLE),
        ("summary", &summary),
        ("changes", &section("Changes", changes)),
        (
            "crashes",
            &section("Crashes", found.crashes.iter().map(crash).collect()),
        ),
        (
            "graph",
            &graph::draw(&found.graph, |name| Embedded::of(folder, name)),
        ),
        ("version", env!("CARGO_PKG_VERSION")),
    ];
    let page = concat!(include_str!("head.html"), include_str!("exploration.html"));
    out.write_all(fill(page, &values).as_bytes())
}

/// A picture of a run, for a page.
pub(super) struct Embedded {
    pub url: String,
    pub size: [u32; 2],
}

impl Embedded {
    /// An earlier run's journal may be a stranger's, so `name` is kept inside `folder`.
    fn of(folder: &Path, name: &str) -> Option<Self> {
        let path: FramePath = name.parse().ok()?;
        let bytes = path.read(folder).ok()?;
        let size = path.decode(&bytes).ok()?.dimensions().into();
        Some(Self {
            url: format!("data:image/webp;base64,{}", BASE64_STANDARD.encode(bytes)),
            size,
        })
    }
}

fn crash(crash: &Finding) -> String {
    let steps: String = crash
        .steps
        .iter()
        .map(|step| format!("<li>{}</li>", Escaped(step)))
        .collect();
    format!(
        r#"<div class="crash"><h3>{}</h3><p class="faint"><a href="{1}">{1}</a> · {2} · first after {3}, {4} in all</p><ol>{steps}</ol><pre tabindex="0">{5}</pre></div>"#,
        Escaped(&crash.crash.summary),
        Escaped(&crash.script),
        Escaped(&standing(crash)),
        counted(crash.found_after, "action", "actions"),
        counted(crash.times, "time", "times"),
        Escaped(&crash.crash.trace),
    )
}

fn change(number: usize, change: &Change, folder: &Path, earlier: Option<&Path>) -> String {
    let touch = Vec::from_iter(change.at.map(|[x, y]| vec![ScreenPoint { x, y }]));
    let sides = [
        (
            "Before",
            change.before.as_deref().zip(Some(folder)),
            &touch[..],
        ),
        ("After", Some((&*change.after, folder)), &[]),
        (
            "After, in the earlier run",
            change.earlier.as_deref().zip(earlier),
            &[],
        ),
    ];
    let figures = sides.map(|(side, file, fingers)| {
        let Some(Embedded { url, size: size @ [width, height] }) = file.and_then(|(name, folder)| Embedded::of(folder, name)) else {
            return "<div></div>".to_owned();
        };
        format!(
            r#"<figure style="--shape:{:.3}"><svg viewBox="0 0 {width} {height}" role="img" aria-label="{side}"><image width="{width}" height="{height}" href="{url}"/>{}</svg><figcaption>{side}</figcaption></figure>"#,
            width as f32 / height as f32,
            marks(size, fingers, None)
        )
    });
    let notes: String = differences(change)
        .iter()
        .map(|it| format!(r#"<p class="note">{}</p>"#, Escaped(it)))
        .collect();
    format!(
        r#"<li><div><h3><span class="number">{number}</span>{}</h3>{notes}</div><div class="screens three">{}</div></li>"#,
        Escaped(&change.action),
        figures.concat()
    )
}
