//! A script → YAML or JSON text, and the format's JSON Schema.

use serde_saphyr::{Location, Spanned};

use super::document::{self, App, AppWord, Document, Expect, Shortcut, Shown, Target};
use super::scalars::{Lift, Percent, Span, Text};
use super::{AppAction, Expectation, FORMAT_VERSION, Press, Script, Step, StepKind};
use crate::geometry::ScreenPoint;
use crate::touch::{Release, Stroke, Touch};

/// Heads a script that holds guesses.
const GUESS_NOTE: &str =
    "# Steps marked `inferred` are guesses: no touch indicator was seen there. Check them.\n";

impl Script {
    /// The script as YAML, with points to two decimals and times to the millisecond.
    pub fn to_yaml(&self) -> String {
        let mut options = serde_saphyr::SerializerOptions::default();
        options.compact_list_indent = false;
        options.prefer_block_scalars = false;
        let yaml = serde_saphyr::to_string_with_options(&self.document(), options)
            .expect("a document holds only text, numbers, lists and maps");
        if self.steps.iter().any(|step| step.inferred) {
            format!("{GUESS_NOTE}{yaml}")
        } else {
            yaml
        }
    }

    /// The script as JSON, with the same keys and values as its YAML.
    pub fn to_json(&self) -> String {
        // JSON allows these unescaped, but YAML, as which the script is read back, does not.
        let mut json = String::new();
        for c in pretty_json(&self.document()).chars() {
            match c {
                '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => {
                    json += &format!("\\u{:04x}", u32::from(c));
                }
                _ => json.push(c),
            }
        }
        json
    }

    fn document(&self) -> Document {
        Document {
            reenact: FORMAT_VERSION,
            app: self.app.clone().map(unplaced),
            screen: self.screen.map(|screen| {
                unplaced(document::Screen {
                    width: screen.width,
                    height: screen.height,
                    density: screen.density.map(|dpi| dpi.round().max(1.0) as u32),
                })
            }),
            vars: (self.vars.iter())
                .map(|(name, value)| (name.clone(), Text(value.clone())))
                .collect(),
            steps: self.steps.iter().map(step).map(unplaced).collect(),
        }
    }
}

/// The JSON Schema of the script format, for editors and validators.
pub fn json_schema() -> String {
    pretty_json(&schemars::schema_for!(Document))
}

fn pretty_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is text") + "\n"
}

fn unplaced<T>(value: T) -> Spanned<T> {
    Spanned::new(value, Location::UNKNOWN, Location::UNKNOWN)
}

fn step(step: &Step) -> document::Step {
    let mut keys = document::Step {
        label: step.label.clone().map(Text),
        inferred: step.inferred.then_some(true),
        confidence: (step.confidence).map(|it| (f64::from(it) * 100.0).round() / 100.0),
        optional: step.optional.then_some(true),
        time: step.time.map(Span),
        r#box: step.widget.map(|widget| {
            let (low, high) = (widget.top_left, widget.bottom_right);
            document::Edges([low.x, low.y, high.x, high.y].map(Percent))
        }),
        before: step.before.clone(),
        after: step.after.clone(),
        ..Default::default()
    };
    match &step.kind {
        StepKind::Touch(touch) => put_touch(touch, &mut keys),
        StepKind::Press(press) => put_press(*press, None, &mut keys),
        StepKind::App(action) => keys.app = Some(app(action.clone())),
        StepKind::Permission(answer) => keys.permission = Some(*answer),
        StepKind::Open(link) => keys.open = Some(link.clone()),
        StepKind::Type(text) => keys.r#type = Some(text.clone()),
        StepKind::Key(key) => keys.key = Some(*key),
        StepKind::Rotate(orientation) => keys.rotate = Some(*orientation),
        StepKind::Wait(time) => keys.wait = Some(Span(*time)),
        StepKind::Expect(expectation) => keys.expect = Some(expect(expectation.clone())),
        StepKind::Unexplained => {
            keys.unexplained = keys.label.take().or(Some(Text(String::new())));
        }
    }
    keys
}

fn put_touch(touch: &Touch, keys: &mut document::Step) {
    match touch {
        Touch::Tap { at, hold } => put_press(Press::Tap(*hold), Some(*at), keys),
        Touch::DoubleTap { at } => put_press(Press::DoubleTap, Some(*at), keys),
        Touch::LongPress { at, hold } => put_press(Press::LongPress(*hold), Some(*at), keys),
        Touch::Swipe(finger) => keys.swipe = Some(only_stroke(finger)),
        Touch::Drag { stroke, hold } => {
            (keys.drag, keys.hold) = (Some(only_stroke(stroke)), hold.map(Span));
        }
        Touch::Multi(fingers) => keys.multi = Some(fingers.iter().map(stroke).collect()),
    }
}

fn put_press(press: Press, at: Option<ScreenPoint>, keys: &mut document::Step) {
    let target = Some(match (keys.label.take(), at) {
        (None, Some(at)) => Target::Point(point(at)),
        (label, at) => {
            keys.at = at.map(point);
            Target::Label(label.unwrap_or(Text(String::new())))
        }
    });
    match press {
        Press::Tap(hold) => (keys.tap, keys.hold) = (target, hold.map(Span)),
        Press::DoubleTap => keys.double_tap = target,
        Press::LongPress(hold) => (keys.long_press, keys.hold) = (target, hold.map(Span)),
    }
}

fn app(action: AppAction) -> App {
    match action {
        AppAction::Start => App::Word(AppWord::Start),
        AppAction::Close => App::Word(AppWord::Close),
        AppAction::Shortcut(label) => App::Keys(Shortcut {
            shortcut: Text(label),
        }),
    }
}

fn point(point: ScreenPoint) -> document::Point {
    document::Point([point.x, point.y].map(Percent))
}

fn only_stroke(finger: &Stroke) -> document::Stroke {
    document::Stroke {
        start: None,
        ..stroke(finger)
    }
}

fn stroke(stroke: &Stroke) -> document::Stroke {
    document::Stroke {
        from: point(stroke.from),
        to: point(stroke.to),
        duration: Some(Span(stroke.duration)),
        start: (!stroke.start.is_zero()).then_some(Span(stroke.start)),
        release: (stroke.release != Release::AsPath).then_some(Lift(stroke.release)),
        via: (stroke.via.iter())
            .map(|via| document::Via((Percent(via.point.x), Percent(via.point.y), Span(via.at))))
            .collect(),
    }
}

fn expect(expectation: Expectation) -> Expect {
    let mut shown = Shown::default();
    match expectation {
        Expectation::Crash => return Expect::Word(document::Event::Crash),
        Expectation::Text(text) => shown.text = Some(text),
        Expectation::NoText(text) => shown.no_text = Some(text),
        Expectation::Frame(frame) => shown.frame = Some(frame),
    }
    Expect::Keys(shown)
}
