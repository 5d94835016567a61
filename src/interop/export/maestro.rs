//! A script → a Maestro flow.
//!
//! Maestro runs whatever stands in `${…}` as JavaScript, and reads selectors as regular
//! expressions, so a script's text never reaches it unprepared.

use std::time::Duration;

use super::cue::{Act, Cue, Why};
use super::flow::{Flow, Gaps};
use super::program::{Dialect, body, heading, inert_link, permission_buttons, quoted, spelt};
use crate::geometry::ScreenPoint;
use crate::script::{Key, Orientation, Piece, Press, Template, Touch};

struct Maestro;

pub(super) fn write(flow: &Flow, gaps: &mut Gaps) -> String {
    let steps = body(&Maestro, flow, gaps, "");
    let app = flow.package().map(inert_link).unwrap_or_else(|| {
        (gaps.0).push("the script names no `app`; run the flow with -e APP_ID=PACKAGE".to_owned());
        "${APP_ID}".to_owned()
    });
    format!(
        "# Exported by reenact. Run it with `maestro test FILE`; give variables with -e NAME=VALUE.\n\
         {}appId: {}\n---\n{steps}",
        heading(&Maestro, gaps),
        quoted(&app)
    )
}

/// A regular expression for exactly `text`. It never holds `${`.
fn pattern(text: &str) -> String {
    let escape = |c: char| match "\\.^$|?*+()[]{}".contains(c) {
        true => format!("\\{c}"),
        false => c.to_string(),
    };
    text.chars().map(escape).collect()
}

fn variable(name: &str) -> String {
    format!("${{{name}}}")
}

/// Maestro reads whole percentages, and 100 is off the screen.
fn point(at: ScreenPoint) -> String {
    let [x, y] = [at.x, at.y].map(|fraction| (fraction * 100.0).round().min(99.0));
    format!("\"{x}%,{y}%\"")
}

/// `command` on the widget whose `key` matches `pattern`.
fn on_widget(command: &str, key: &str, pattern: &str, cue: &Cue) -> String {
    match (key, cue.is_optional()) {
        ("text", false) => format!("- {command}: {}", quoted(pattern)),
        (_, false) => format!("- {command}: {{{key}: {}}}", quoted(pattern)),
        (_, true) => format!(
            "- {command}: {{{key}: {}, optional: true}}",
            quoted(pattern)
        ),
    }
}

fn press(cue: &Cue, press: Press, at: Option<ScreenPoint>, gaps: &mut Gaps) -> String {
    let (command, hold) = match press {
        Press::Tap(hold) => ("tapOn", hold),
        Press::DoubleTap => ("doubleTapOn", None),
        Press::LongPress(hold) => ("longPressOn", hold),
    };
    if hold.is_some() {
        gaps.change(cue, "Maestro chooses how long a press lasts");
    }
    let label = cue.label().filter(|_| !cue.has_caption());
    if label != cue.label() {
        gaps.change(cue, "its label only stands beside it, so its place is used");
    }
    match (label, at) {
        (None, Some(at)) => format!("- {command}: {{point: {}}}", point(at)),
        (label, _) => on_widget(command, "text", &pattern(label.unwrap_or("")), cue),
    }
}

fn swipe(cue: &Cue, touch: &Touch, gaps: &mut Gaps) -> Result<String, Why> {
    match touch {
        Touch::Multi(_) => return Err("Maestro has only one finger"),
        Touch::Drag { .. } => return Err("Maestro cannot hold and then move"),
        _ => {}
    }
    let way = cue.straight()?;
    if way.curved {
        gaps.change(cue, "Maestro swipes straight, so the curve is lost");
    }
    let (start, end, ms) = (point(way.from), point(way.to), way.duration.as_millis());
    Ok(format!(
        "- swipe: {{start: {start}, end: {end}, duration: {ms}}}"
    ))
}

/// One command for each variable and each run of text, which is cut inside every `${`.
fn input(text: &Template) -> String {
    let command = |text: &str| format!("- inputText: {}", quoted(text));
    let literal = |text: &str| {
        let mut commands = Vec::new();
        for (index, line) in text.split('\n').enumerate() {
            commands.extend((index > 0).then(|| "- pressKey: Enter".to_owned()));
            let cut = line.replace("${", "$\n{");
            commands.extend(cut.split('\n').filter(|it| !it.is_empty()).map(command));
        }
        commands.join("\n")
    };
    spelt(text, literal, |name| command(&variable(name))).join("\n")
}

fn key(key: Key) -> Result<String, Why> {
    let name = match key {
        Key::Back => return Ok("- back".to_owned()),
        Key::Home => "Home",
        Key::Enter | Key::Search => "Enter",
        Key::Delete => "Backspace",
        Key::Tab | Key::Next => "Tab",
        Key::VolumeUp => "Volume Up",
        Key::VolumeDown => "Volume Down",
        Key::Recents | Key::Escape | Key::Menu => return Err("Maestro has no such key"),
    };
    Ok(format!("- pressKey: {name}"))
}

impl Dialect for Maestro {
    fn comment(&self) -> &'static str {
        "#"
    }

    /// Maestro waits for the screen by itself. It has no sleep, but it can look for nothing.
    fn pause(&self, cue: &Cue, time: Duration) -> Option<String> {
        let ms = time.as_millis();
        matches!(cue.act, Act::Wait).then(|| {
            format!(
                "- extendedWaitUntil: {{visible: {{id: \"reenact-wait\"}}, timeout: {ms}, optional: true}}"
            )
        })
    }

    fn act(&self, flow: &Flow, cue: &Cue, gaps: &mut Gaps) -> Result<String, Why> {
        // Unless it is told otherwise, every launch grants all permissions.
        let asks = flow.has(|act| matches!(act, Act::Permission(_)));
        Ok(match &cue.act {
            Act::Press(kind, at) => press(cue, *kind, *at, gaps),
            Act::Stroke(touch) => swipe(cue, touch, gaps)?,
            Act::Type(text) => {
                let is_foreign = |piece: &Piece| matches!(piece, Piece::Text(it) if !it.is_ascii());
                if text.pieces().iter().any(is_foreign) {
                    gaps.change(cue, "on Android, Maestro types only ASCII");
                }
                input(text)
            }
            Act::Key(pressed) => key(*pressed)?,
            Act::HideKeyboard => "- hideKeyboard".to_owned(),
            Act::Rotate(orientation) => {
                let name = match orientation {
                    Orientation::Portrait => "PORTRAIT",
                    Orientation::Landscape => "LANDSCAPE_LEFT",
                    Orientation::ReversePortrait => "UPSIDE_DOWN",
                    Orientation::ReverseLandscape => "LANDSCAPE_RIGHT",
                };
                format!("- setOrientation: {name}")
            }
            Act::Launch if asks => "- launchApp: {permissions: {all: unset}}".to_owned(),
            Act::Launch => "- launchApp".to_owned(),
            Act::Start if asks => "- launchApp: {stopApp: false, permissions: {}}".to_owned(),
            Act::Start => "- launchApp: {stopApp: false}".to_owned(),
            Act::Close => "- stopApp".to_owned(),
            Act::Permission(answer) => on_widget("tapOn", "id", permission_buttons(*answer), cue),
            Act::Open(link) => {
                let link = spelt(link, inert_link, variable).concat();
                format!("- openLink: {}", quoted(&link))
            }
            Act::Shows(text, shows) => {
                let parts = spelt(text, pattern, |name| format!("\\Q{}\\E", variable(name)));
                let command = ["assertNotVisible", "assertVisible"][usize::from(*shows)];
                on_widget(command, "text", &format!(".*{}.*", parts.concat()), cue)
            }
            Act::Crashed(_) => return Err("Maestro has no check for crashes"),
            Act::Wait | Act::Impossible(_) => unreachable!("these have no lines of their own"),
        })
    }

    fn missing(&self, note: &str, essential: bool) -> String {
        match essential {
            true => format!("- assertTrue: \"${{false}}\" # {note}"),
            false => format!("# {note}"),
        }
    }
}
