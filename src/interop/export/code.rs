//! A script → a pytest file or a Kotlin test. Each calls helpers of the same names in its template.

use std::time::Duration;

use super::cue::{Act, Cue, Why};
use super::flow::{Flow, Gaps};
use super::program::{
    Dialect, body, heading, inert_link, percent, permission_buttons, quoted, seconds, spelt,
};
use crate::geometry::ScreenPoint;
use crate::gesture::Sample;
use crate::page::fill;
use crate::script::{Key, Orientation, Press, Template};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Python,
    Kotlin,
}

impl Language {
    pub fn write(self, flow: &Flow, gaps: &mut Gaps) -> String {
        let (template, indent, nothing) = match self {
            Self::Python => (include_str!("templates/appium.py.in"), "    ", "None"),
            Self::Kotlin => (include_str!("templates/uiautomator.kt"), "        ", "null"),
        };
        let mut steps = body(&self, flow, gaps, indent);
        if flow.forbids_crash() {
            steps += &format!("{indent}{}\n", self.call("assert_no_crash", &[]));
        } else if self == Self::Python && !flow.has(|act| !matches!(act, Act::Wait)) {
            steps += "    pass\n";
        }
        let words = flow
            .options
            .name
            .split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let name = match self {
            Self::Python => words.join("_").to_lowercase(),
            Self::Kotlin => camel_case(&format!("Replay_{}", words.join("_"))),
        };
        let app = (flow.package()).map_or(nothing.to_owned(), |app| self.text(app));
        let values = [
            ("notes", &*heading(&self, gaps)),
            ("app", &app),
            ("name", &name),
            ("steps", &steps),
        ];
        fill(template, &values)
    }

    fn text(self, text: &str) -> String {
        match self {
            Self::Python => quoted(text),
            Self::Kotlin => quoted(text).replace('$', "\\$"),
        }
    }

    fn template(self, template: &Template, prepare: fn(&str) -> String) -> String {
        let variable = |name: &str| format!("variable(\"{name}\")");
        spelt(template, |text| self.text(&prepare(text)), variable).join(" + ")
    }

    fn call(self, helper: &str, arguments: &[String]) -> String {
        let arguments = arguments.join(", ");
        match self {
            Self::Python => format!("phone.{helper}({arguments})"),
            Self::Kotlin => format!("{}({arguments})", camel_case(helper)),
        }
    }

    fn named(self, name: &str, value: String) -> String {
        match self {
            Self::Python => format!("{name}={value}"),
            Self::Kotlin => format!("{name} = {value}"),
        }
    }

    fn assertion(self, condition: String, holds: bool) -> String {
        match (self, holds) {
            (Self::Python, true) => format!("assert {condition}"),
            (Self::Python, false) => format!("assert not {condition}"),
            (Self::Kotlin, true) => format!("assertTrue({condition})"),
            (Self::Kotlin, false) => format!("assertFalse({condition})"),
        }
    }

    fn press(self, cue: &Cue, press: Press, at: Option<ScreenPoint>) -> String {
        let helper = match press {
            Press::Tap(_) => "tap",
            Press::DoubleTap => "double_tap",
            Press::LongPress(_) => "long_press",
        };
        let at = at.map(|at| format!("At({}, {})", percent(at.x), percent(at.y)));
        let yes = if self == Self::Python { "True" } else { "true" };
        let ms = cue.hold(press).map(|hold| hold.as_millis().to_string());
        let arguments = [
            cue.label().map(|label| self.text(label)),
            at.map(|at| self.named("at", at)),
            ms.map(|ms| self.named("ms", ms)),
            cue.has_caption().then(|| self.named("beside", yes.into())),
        ];
        self.call(helper, &arguments.into_iter().flatten().collect::<Vec<_>>())
    }

    fn stroke(self, cue: &Cue) -> Result<String, Why> {
        let place = |sample: &Sample| {
            let (at, ms) = (cue.fraction(sample.point), sample.at.as_millis());
            format!("At({}, {}, {ms})", percent(at.x), percent(at.y))
        };
        let finger = |path: &Vec<Sample>| {
            let rows = path.chunks(4).map(|row| row.iter().map(place).collect());
            let rows: Vec<String> = rows.map(|row: Vec<String>| row.join(", ")).collect();
            match self {
                Self::Python => format!("\n    [{}],", rows.join(",\n     ")),
                Self::Kotlin => format!("\n    listOf({}),", rows.join(",\n        ")),
            }
        };
        let fingers: String = cue.contacts()?.iter().map(finger).collect();
        Ok(self.call("touch", &[fingers + "\n"]))
    }

    fn key(self, key: Key) -> String {
        let (name, code) = (self.text(&key.to_string()), key.android_code());
        match self {
            Self::Python => self.call("press_key", &[name, code.to_string()]),
            Self::Kotlin => format!("device.pressKeyCode({code})"),
        }
    }

    fn rotate(self, orientation: Orientation) -> Result<String, Why> {
        use Orientation::{ReverseLandscape, ReversePortrait};
        if self == Self::Python && matches!(orientation, ReverseLandscape | ReversePortrait) {
            return Err("Appium has no reversed orientations");
        }
        Ok(self.call("rotate", &[self.text(&orientation.to_string())]))
    }
}

impl Dialect for Language {
    fn comment(&self) -> &'static str {
        match self {
            Self::Python => "#",
            Self::Kotlin => "//",
        }
    }

    fn pause(&self, _: &Cue, time: Duration) -> Option<String> {
        Some(self.call("pause", &[seconds(time).to_string()]))
    }

    fn act(&self, _: &Flow, cue: &Cue, _: &mut Gaps) -> Result<String, Why> {
        let literal = |text| self.template(text, str::to_owned);
        let code = match &cue.act {
            Act::Press(press, at) => self.press(cue, *press, *at),
            Act::Type(text) => self.call("type_text", &[literal(text)]),
            Act::Key(key) => self.key(*key),
            Act::HideKeyboard => self.call("hide_keyboard", &[]),
            Act::Rotate(orientation) => self.rotate(*orientation)?,
            Act::Launch => self.call("restart_app", &[]),
            Act::Start => self.call("start_app", &[]),
            Act::Close => self.call("close_app", &[]),
            Act::Permission(answer) => {
                self.call("tap_id", &[self.text(permission_buttons(*answer))])
            }
            Act::Open(link) => self.call("open_link", &[self.template(link, inert_link)]),
            Act::Shows(text, true) => self.assertion(self.call("shows", &[literal(text)]), true),
            Act::Shows(text, false) => self.assertion(self.call("lacks", &[literal(text)]), true),
            Act::Crashed(crashed) => self.assertion(self.call("crashed", &[]), *crashed),
            _ => self.stroke(cue)?,
        };
        let nested = code.replace('\n', "\n    ");
        Ok(match self {
            _ if !cue.is_optional() => code,
            Self::Python => format!("with phone.optional():\n    {nested}"),
            Self::Kotlin => format!("optional {{\n    {nested}\n}}"),
        })
    }

    fn missing(&self, note: &str, essential: bool) -> String {
        let helper = match (self, essential) {
            (Self::Python, true) => "pytest.fail",
            (Self::Python, false) => "warnings.warn",
            (Self::Kotlin, true) => "fail",
            (Self::Kotlin, false) => "println",
        };
        format!("{helper}({})", self.text(note))
    }
}

/// `snake_case` → `snakeCase`.
fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut text = words.next().unwrap_or_default().to_owned();
    for word in words.filter(|word| !word.is_empty()) {
        text += &(word[..1].to_uppercase() + &word[1..]);
    }
    text
}
