//! A script → a POSIX shell script that drives adb.

use std::time::Duration;

use super::cue::{Act, Cue, Why};
use super::flow::{Flow, Gaps};
use super::program::{
    Dialect, VARIABLE_PREFIX, body, heading, is_unseen, percent, permission_buttons, seconds, spelt,
};
use crate::geometry::ScreenPoint;
use crate::gesture::Sample;
use crate::page::fill;
use crate::script::{Press, Template, Touch};

/// A drag moves in strides of about this length, since each costs a call of `input`.
/// Shorter slows it down; longer jumps over the rows that a dragged item must pass.
const STRIDE_DP: f32 = 24.0;

struct Shell;

pub(super) fn write(flow: &Flow, gaps: &mut Gaps) -> String {
    let mut steps = String::new();
    for name in flow.variables() {
        let name = format!("{VARIABLE_PREFIX}{name}");
        steps += &format!("  [ \"${{{name}+set}}\" ] || stop 'set {name}'\n");
    }
    if flow.has(|act| matches!(act, Act::Rotate(_))) {
        steps += "  keep_rotation\n";
    }
    steps += &body(&Shell, flow, gaps, "  ");
    steps += match flow.forbids_crash() {
        true => "  ! crashed || unexpected 'the app crashed or froze'\n",
        false => "  return 0\n",
    };
    let app = word(flow.script.app.as_deref().unwrap_or_default());
    let values = [
        ("notes", &*heading(&Shell, gaps)),
        ("app", &app),
        ("steps", &steps),
    ];
    fill(include_str!("templates/adb.sh"), &values)
}

/// `text` as one word on one line.
fn word(text: &str) -> String {
    let escape = |c: char| match c {
        '\'' => "'\\''".to_owned(),
        '\n' => "'\"$NL\"'".to_owned(),
        _ if is_unseen(c) => {
            let bytes = c.to_string().into_bytes().into_iter();
            let octal: String = bytes.map(|byte| format!("\\{byte:03o}")).collect();
            format!("'\"$(printf '{octal}')\"'")
        }
        _ => c.to_string(),
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

fn template(template: &Template) -> String {
    spelt(template, word, |name| format!("\"${{{name}}}\"")).concat()
}

fn place(at: ScreenPoint) -> String {
    format!("{} {}", percent(at.x), percent(at.y))
}

fn press(cue: &Cue, press: Press, at: Option<ScreenPoint>) -> String {
    let gesture = match (press, cue.hold(press)) {
        (_, Some(hold)) => format!("hold {}", hold.as_millis()),
        (Press::DoubleTap, _) => "double_tap".to_owned(),
        _ => "tap".to_owned(),
    };
    // Looking a label up takes seconds and fails on a moving screen, so a known place comes first.
    let label = cue.label().filter(|_| at.is_none() || cue.is_optional());
    match (label.map(word), at.map(place)) {
        (Some(label), Some(at)) if cue.has_caption() => format!("beside {label} {gesture} {at}"),
        (Some(label), _) => format!("on label {label} {gesture}"),
        (None, at) => format!("{gesture} {}", at.unwrap_or_default()),
    }
}

fn stroke(cue: &Cue, touch: &Touch, gaps: &mut Gaps) -> Result<String, Why> {
    if let Touch::Multi(_) = touch {
        return Err("`input` has only one finger");
    }
    let way = cue.straight()?;
    if matches!(touch, Touch::Swipe(_)) && !way.curved {
        let (from, to) = (place(way.from), place(way.to));
        return Ok(format!("swipe {from} {to} {}", way.duration.as_millis()));
    }
    if way.flings {
        gaps.change(cue, "it follows its path but lifts at rest, with no fling");
    }
    let path = cue.contacts()?.swap_remove(0);
    let mut words = vec![format!("drag {}", place(way.from))];
    for leg in path.windows(2) {
        let [from, to]: [Sample; 2] = [leg[0], leg[1]];
        let dp = from.point.distance(to.point) / cue.screen().px_per_dp();
        let strides = (dp / STRIDE_DP).ceil().max(1.0) as u32;
        words.extend((1..=strides).map(|stride| {
            let point = from.point.towards(to.point, stride as f32 / strides as f32);
            let pause = seconds((to.at - from.at) / strides);
            format!("{pause} {}", place(cue.fraction(point)))
        }));
    }
    let rows: Vec<String> = words.chunks(5).map(|row| row.join("  ")).collect();
    Ok(rows.join(" \\\n  "))
}

impl Dialect for Shell {
    fn comment(&self) -> &'static str {
        "#"
    }

    fn pause(&self, _: &Cue, time: Duration) -> Option<String> {
        Some(format!("sleep {}", seconds(time)))
    }

    fn act(&self, _: &Flow, cue: &Cue, gaps: &mut Gaps) -> Result<String, Why> {
        let check = |test: String| format!("{test} || unexpected {}", word(&failed(cue)));
        let line = match &cue.act {
            Act::Press(kind, at) => press(cue, *kind, *at),
            Act::Stroke(touch) => stroke(cue, touch, gaps)?,
            Act::Type(text) => {
                if (text.source().chars()).any(|c| !matches!(c, ' '..='~' | '\n')) {
                    gaps.change(cue, "adb types only ASCII, so the script stops here");
                }
                format!("type_text {}", template(text))
            }
            Act::Key(key) => format!("press_key {}", key.android_code()),
            Act::HideKeyboard => "hide_keyboard".to_owned(),
            Act::Rotate(orientation) => format!("rotate {}", *orientation as u8),
            Act::Launch => "start_app -S".to_owned(),
            Act::Start => "start_app".to_owned(),
            Act::Close => "close_app".to_owned(),
            Act::Permission(answer) => format!("on id {} tap", word(permission_buttons(*answer))),
            Act::Open(link) => format!("open_link {}", template(link)),
            Act::Shows(text, true) => check(format!("shows {}", template(text))),
            Act::Shows(text, false) => check(format!("lacks {}", template(text))),
            Act::Crashed(true) => check("crashed".to_owned()),
            Act::Crashed(false) => check("! crashed".to_owned()),
            Act::Wait | Act::Impossible(_) => unreachable!("these have no lines of their own"),
        };
        Ok(match cue.is_optional() {
            true => format!("optional {line}"),
            false => line,
        })
    }

    fn missing(&self, note: &str, essential: bool) -> String {
        format!("{} {}", if essential { "stop" } else { "say" }, word(note))
    }
}

fn failed(cue: &Cue) -> String {
    let number = cue.step.map_or(0, |(number, _)| number);
    let fault = match cue.act {
        Act::Shows(_, true) => "the text does not show",
        Act::Shows(_, false) => "the text shows",
        Act::Crashed(true) => "the app did not crash",
        _ => "the app crashed or froze",
    };
    format!("step {number}: {fault}")
}
