//! What the formats that run as tests share: the order of their lines, and safe literals.

use std::time::Duration;

use super::cue::{Act, Cue, Why};
use super::flow::{Flow, Gaps};
use crate::script::{Answer, Expectation, Piece, StepKind, Template};

/// The environment's name for a variable, as replay reads it.
pub(super) const VARIABLE_PREFIX: &str = "REENACT_VAR_";

/// The language of one format.
pub(super) trait Dialect {
    /// What begins a comment.
    fn comment(&self) -> &'static str;

    /// The lines that let `time` pass before `cue`, if the tool needs telling.
    fn pause(&self, cue: &Cue, time: Duration) -> Option<String>;

    /// The lines that do `cue`, skipping it if it is optional and cannot be done.
    fn act(&self, flow: &Flow, cue: &Cue, gaps: &mut Gaps) -> Result<String, Why>;

    /// The line that stands for a missing step. It fails the test if the step is `essential`.
    fn missing(&self, note: &str, essential: bool) -> String;
}

/// Every step in `dialect`, each line behind `indent`.
pub(super) fn body(dialect: &impl Dialect, flow: &Flow, gaps: &mut Gaps, indent: &str) -> String {
    let mut blocks = Vec::new();
    for cue in &flow.cues {
        if let Some((number, step)) = cue.step {
            blocks.push(format!("{} {number}. {step}", dialect.comment()));
        }
        let paused = cue.pause.as_millis() > 0;
        blocks.extend(dialect.pause(cue, cue.pause).filter(|_| paused));
        let done = match cue.act {
            Act::Wait => continue,
            Act::Impossible(why) => Err(why),
            _ => dialect.act(flow, cue, gaps),
        };
        let is_blind = matches!(cue.act, Act::Stroke(_))
            || (matches!(cue.act, Act::Press(..)) && cue.label().is_none());
        if done.is_ok() && is_blind && cue.is_optional() {
            gaps.change(cue, "it always runs, since no label tells when to skip it");
        }
        let kind = cue.step.map(|(_, step)| &step.kind);
        if done.is_ok() && matches!(kind, Some(StepKind::Expect(Expectation::Frame(_)))) {
            gaps.change(
                cue,
                "its label is looked for, and its picture is not compared",
            );
        }
        blocks.push(
            done.unwrap_or_else(|why| dialect.missing(&gaps.leave_out(cue, why), cue.essential)),
        );
    }
    for name in flow.variables() {
        (gaps.0).push(format!(
            "the variable {name} is read from {VARIABLE_PREFIX}{name} when the test runs"
        ));
    }
    let lines = blocks.iter().flat_map(|block| block.split('\n'));
    lines.map(|line| format!("{indent}{line}\n")).collect()
}

/// The notes so far as a comment, or nothing.
pub(super) fn heading(dialect: &impl Dialect, gaps: &Gaps) -> String {
    let mark = dialect.comment();
    let notes = gaps.0.iter().map(|note| format!("{mark}   {note}\n"));
    match gaps.0.len() {
        0 => String::new(),
        _ => format!("{mark}\n{mark} Notes:\n{}", notes.collect::<String>()),
    }
}

/// Whether `c` would end a line, or hide or reorder what a reviewer sees.
pub(super) fn is_unseen(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` in double quotes, as Python and YAML read it. Kotlin also needs its `$` escaped.
pub(super) fn quoted(text: &str) -> String {
    let escape = |c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if is_unseen(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// Each run of text and each variable of `template`, as the two functions spell them.
pub(super) fn spelt(
    template: &Template,
    mut text: impl FnMut(&str) -> String,
    variable: impl Fn(&str) -> String,
) -> Vec<String> {
    let (mut parts, mut run) = (Vec::new(), String::new());
    for piece in template.pieces() {
        match piece {
            Piece::Text(more) => run += more,
            Piece::Variable(name) => {
                parts.extend((!run.is_empty()).then(|| text(&std::mem::take(&mut run))));
                parts.push(variable(&format!("{VARIABLE_PREFIX}{name}")));
            }
        }
    }
    parts.extend((!run.is_empty() || parts.is_empty()).then(|| text(&run)));
    parts
}

/// Part of a URL, percent-encoded where a shell would act on it. Maestro and Appium pass URLs to
/// the device's shell.
pub(super) fn inert_link(text: &str) -> String {
    use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
    const SPECIAL: &AsciiSet = &(CONTROLS.add(b' ').add(b'"').add(b'\'').add(b'`'))
        .add(b'$')
        .add(b'\\')
        .add(b';')
        .add(b'|')
        .add(b'<')
        .add(b'>')
        .add(b'(')
        .add(b')');
    utf8_percent_encode(text, SPECIAL).to_string()
}

/// A regular expression for the ids of the buttons that give `answer`, on any Android release.
pub(super) fn permission_buttons(answer: Answer) -> &'static str {
    match answer {
        Answer::Allow => ".*:id/permission_allow(_foreground_only|_all)?_button",
        Answer::Deny => ".*:id/permission_deny(_and_dont_ask_again)?_button",
    }
}

/// A fraction as a percentage with up to two decimals, without the sign.
pub(super) fn percent(fraction: f32) -> f64 {
    (f64::from(fraction) * 1e4).round() / 100.0
}

/// A time in seconds, to the millisecond.
pub(super) fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1e3
}
