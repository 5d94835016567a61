//! A step → a sentence that tells a person what to do.

use super::flow::hides_keyboard;
use super::program::{VARIABLE_PREFIX, seconds, spelt};
use crate::geometry::ScreenPoint;
use crate::script::{
    Answer, AppAction, Expectation, Press, Step, StepKind, Stroke, Template, Touch,
};

/// `step` as an instruction in plain text. A page must still escape it.
///
/// ```
/// let script = reenact::script::Script::parse("reenact: 1\nsteps: [{tap: OK}]")?;
/// assert_eq!(reenact::interop::sentence(&script.steps[0]), "Tap “OK”.");
/// # Ok::<(), reenact::script::ScriptError>(())
/// ```
pub fn sentence(step: &Step) -> String {
    let plain = Style {
        quote: |text| format!("“{text}”"),
        enter: "Enter",
        result: "Result:",
    };
    plain.sentence(step)
}

/// How a kind of document marks things up.
pub(super) struct Style {
    /// Sets a script's own text apart.
    pub quote: fn(&str) -> String,
    /// The name of the Enter key.
    pub enter: &'static str,
    /// What begins an expectation.
    pub result: &'static str,
}

impl Style {
    pub fn sentence(&self, step: &Step) -> String {
        let (code, result) = (self.quote, self.result);
        let label = step.label.as_deref().map(code);
        let noted = label.as_ref().map(|it| format!(" ({it})"));
        let noted = noted.unwrap_or_default();
        let words = |name: String| name.replace('_', " ");
        match &step.kind {
            StepKind::Touch(touch) => gesture(touch, label),
            StepKind::Press(press) => {
                gesture(&Press::at(*press, ScreenPoint { x: 0.5, y: 0.5 }), label)
            }
            StepKind::Type(text) => format!("Type {}.", self.phrase(text, |text| self.typed(text))),
            _ if hides_keyboard(step) => "Hide the keyboard.".to_owned(),
            StepKind::Key(key) => format!("Press the {} key.", words(key.to_string())),
            StepKind::Rotate(turned) => {
                format!("Turn the device to {}.", words(turned.to_string()))
            }
            StepKind::App(AppAction::Start) => "Open the app.".to_owned(),
            StepKind::App(AppAction::Close) => "Close the app.".to_owned(),
            StepKind::App(AppAction::Shortcut(name)) => {
                format!("Touch and hold the app's icon, and choose {}.", code(name))
            }
            StepKind::Permission(Answer::Allow) => "Allow the permission.".to_owned(),
            StepKind::Permission(Answer::Deny) => "Deny the permission.".to_owned(),
            StepKind::Open(link) => format!("Open the link {}.", code(link.source())),
            StepKind::Wait(time) => format!("Wait {} s.", seconds(*time)),
            StepKind::Expect(Expectation::Crash) => format!("{result} the app crashes or freezes."),
            StepKind::Expect(Expectation::Text(text)) => {
                format!("{result} the screen shows {}.", self.phrase(text, code))
            }
            StepKind::Expect(Expectation::NoText(text)) => {
                format!("{result} the screen lacks {}.", self.phrase(text, code))
            }
            StepKind::Expect(Expectation::Frame(_)) => {
                format!("{result} the screen looks like this{noted}.")
            }
            StepKind::Unexplained => {
                format!("The recording does not show what was done here{noted}.")
            }
        }
    }

    fn phrase(&self, template: &Template, text: impl Fn(&str) -> String) -> String {
        let variable = |name: &str| {
            let name = name.strip_prefix(VARIABLE_PREFIX).unwrap_or(name);
            format!("your own value for {}", (self.quote)(name))
        };
        spelt(template, text, variable).join(", then ")
    }

    fn typed(&self, text: &str) -> String {
        let mut parts = Vec::new();
        for (index, line) in text.split('\n').enumerate() {
            parts.extend((index > 0).then(|| self.enter.to_owned()));
            parts.extend((!line.is_empty()).then(|| (self.quote)(line)));
        }
        parts.join(", then ")
    }
}

/// Which ninth of the screen `at` lies in.
fn region(at: ScreenPoint) -> &'static str {
    const REGIONS: [[&str; 3]; 3] = [
        ["top left", "top", "top right"],
        ["left", "middle", "right"],
        ["bottom left", "bottom", "bottom right"],
    ];
    let third = |fraction: f32| ((fraction * 3.0) as usize).min(2);
    REGIONS[third(at.y)][third(at.x)]
}

fn direction(stroke: &Stroke) -> &'static str {
    let (across, down) = (stroke.to.x - stroke.from.x, stroke.to.y - stroke.from.y);
    // A phone is about twice as tall as it is wide.
    match (across.abs() > 2.0 * down.abs(), across < 0.0, down < 0.0) {
        (true, true, _) => "left",
        (true, false, _) => "right",
        (false, _, true) => "up",
        (false, _, false) => "down",
    }
}

fn several_fingers(strokes: &[Stroke]) -> String {
    let apart = |a: ScreenPoint, b: ScreenPoint| (a.x - b.x).hypot(2.0 * (a.y - b.y));
    match strokes {
        [a, b] if apart(a.to, b.to) > 1.25 * apart(a.from, b.from) => "Spread two fingers".into(),
        [a, b] if apart(a.from, b.from) > 1.25 * apart(a.to, b.to) => "Pinch".into(),
        _ => format!("Use {} fingers", strokes.len()),
    }
}

fn gesture(touch: &Touch, label: Option<String>) -> String {
    let target = |at: &ScreenPoint| match &label {
        Some(label) => label.clone(),
        None => format!("at the {} of the screen", region(*at)),
    };
    let on = |at| format!("{}{}", if label.is_some() { "on " } else { "" }, target(at));
    match touch {
        Touch::Tap { at, .. } => format!("Tap {}.", target(at)),
        Touch::DoubleTap { at } => format!("Double-tap {}.", target(at)),
        Touch::LongPress { at, .. } => format!("Touch and hold {}.", target(at)),
        Touch::Swipe(stroke) => format!("Swipe {} {}.", direction(stroke), on(&stroke.from)),
        Touch::Drag { stroke, .. } => {
            let (target, direction) = (target(&stroke.from), direction(stroke));
            format!("Touch and hold {target}, then drag {direction}.")
        }
        Touch::Multi(strokes) => format!("{} {}.", several_fingers(strokes), on(&strokes[0].from)),
    }
}
