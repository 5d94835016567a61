//! One step of a script, and how it reads in a report.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scalars::{Percent, Span};
use super::{FramePath, Template};
use crate::geometry::{Rotation, Screen, ScreenPoint};
use crate::touch::Touch;

/// The label of a `key: back` that only hides the keyboard, and is skipped where none shows.
pub const HIDE_KEYBOARD: &str = "hide the keyboard";

/// One thing to do or to check, with what the recording showed around it.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// What to do.
    pub kind: StepKind,
    /// The touched widget's text, or any short description.
    pub label: Option<String>,
    /// When it began in the recording.
    pub time: Option<Duration>,
    /// The touched widget's box.
    pub widget: Option<WidgetBox>,
    /// The screen before it, without the touch indicator.
    pub before: Option<FramePath>,
    /// The screen once it had answered.
    pub after: Option<FramePath>,
    /// How sure the converter was, 0 to 1.
    pub confidence: Option<f32>,
    /// Whether it is a guess from the screen's reaction, with no touch indicator seen.
    pub inferred: bool,
    /// Whether replay may skip it when it cannot be done.
    pub optional: bool,
    /// Its line in the file it was read from. Never written.
    pub line: Option<u64>,
}

impl Step {
    /// A step with nothing known about it but what to do.
    pub fn new(kind: StepKind) -> Self {
        Self {
            kind,
            label: None,
            time: None,
            widget: None,
            before: None,
            after: None,
            confidence: None,
            inferred: false,
            optional: false,
            line: None,
        }
    }

    /// From the end of `previous` to this step's start in the recording. `None` if either has no
    /// time, or an edit has put them out of order.
    pub fn gap_after(&self, previous: &Step) -> Option<Duration> {
        let apart = self.time?.checked_sub(previous.time?)?;
        let length = match &previous.kind {
            StepKind::Touch(touch) => touch.duration(),
            _ => Duration::ZERO,
        };
        (!apart.is_zero()).then(|| apart.saturating_sub(length))
    }
}

/// What a step does.
#[derive(Debug, Clone, PartialEq)]
pub enum StepKind {
    /// Plays a gesture.
    Touch(Touch),
    /// Presses the widget that shows the step's label, for which the script gives no place.
    Press(Press),
    /// Types into the focused field.
    Type(Template),
    /// Presses a key.
    Key(Key),
    /// Turns the display.
    Rotate(Orientation),
    /// Starts or closes the script's own app.
    App(AppAction),
    /// Answers the system's permission dialog, whatever its buttons say.
    Permission(Answer),
    /// Opens a URL in the script's own app. [`super::parse_link`] says which URLs may be opened.
    Open(Template),
    /// Lets time pass.
    Wait(Duration),
    /// Checks for the symptom.
    Expect(Expectation),
    /// The screen changed here and no touch explains it. Replay does nothing and reports it.
    /// The step's label says what changed.
    Unexplained,
}

/// A gesture on one spot, without the spot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Press {
    /// A short press, of this length when that matters.
    Tap(Option<Duration>),
    /// Two quick short presses.
    DoubleTap,
    /// A press held past the long-press timeout, and for at least this long.
    LongPress(Option<Duration>),
}

impl Press {
    /// The press that `touch` is, and its spot. `None` for a gesture that moves.
    pub fn of(touch: &Touch) -> Option<(Self, ScreenPoint)> {
        match *touch {
            Touch::Tap { at, hold } => Some((Self::Tap(hold), at)),
            Touch::DoubleTap { at } => Some((Self::DoubleTap, at)),
            Touch::LongPress { at, hold } => Some((Self::LongPress(hold), at)),
            _ => None,
        }
    }

    /// This press on the spot `at`.
    pub fn at(self, at: ScreenPoint) -> Touch {
        match self {
            Self::Tap(hold) => Touch::Tap { at, hold },
            Self::DoubleTap => Touch::DoubleTap { at },
            Self::LongPress(hold) => Touch::LongPress { at, hold },
        }
    }
}

/// What to do with the script's app.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AppAction {
    /// Starts it, or brings it to the front, as a tap on its icon does.
    Start,
    /// Ends it, keeping its data.
    Close,
    /// Starts the launcher shortcut with this label.
    Shortcut(String),
}

/// The answer to a permission dialog.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Answer {
    Allow,
    Deny,
}

/// The symptom that a script is meant to bring about.
#[derive(Debug, Clone, PartialEq)]
pub enum Expectation {
    /// The app crashes or stops responding.
    Crash,
    /// This text is on the screen.
    Text(Template),
    /// This text is not on the screen.
    NoText(Template),
    /// The screen looks like this picture: within the step's box, and in what differs from the
    /// step's `before`, when it has those.
    Frame(FramePath),
}

pub use crate::geometry::ScreenBox as WidgetBox;

/// A key that is not text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Key {
    Back,
    Home,
    Recents,
    Enter,
    Search,
    Next,
    Delete,
    Tab,
    Escape,
    Menu,
    VolumeUp,
    VolumeDown,
}

impl Key {
    /// Its number in Android's `KeyEvent`.
    pub fn android_code(self) -> u32 {
        match self {
            Self::Home => 3,
            Self::Back => 4,
            Self::VolumeUp => 24,
            Self::VolumeDown => 25,
            Self::Tab | Self::Next => 61,
            // Enter runs a field's own action. KEYCODE_SEARCH would start the system's search.
            Self::Enter | Self::Search => 66,
            Self::Delete => 67,
            Self::Menu => 82,
            Self::Escape => 111,
            Self::Recents => 187,
        }
    }
}

/// Which way up the screen is, whatever the device's natural orientation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Orientation {
    /// Upright.
    Portrait,
    /// A phone turned a quarter anticlockwise.
    Landscape,
    /// Upside down.
    ReversePortrait,
    /// A phone turned a quarter clockwise.
    ReverseLandscape,
}

impl Orientation {
    /// The usual orientation of a picture of this size.
    pub fn of_size(width: u32, height: u32) -> Self {
        if width > height {
            Self::Landscape
        } else {
            Self::Portrait
        }
    }

    /// Whether the screen is wider than it is tall.
    pub fn is_landscape(self) -> bool {
        matches!(self, Self::Landscape | Self::ReverseLandscape)
    }

    /// The rotation that gives `screen` this orientation. A tablet's natural one may be landscape.
    pub fn rotation_on(self, screen: &Screen) -> Rotation {
        let naturally_wide = if screen.rotation.is_sideways() {
            screen.height > screen.width
        } else {
            screen.width > screen.height
        };
        Rotation::from_quarters(self as i32 - i32::from(naturally_wide))
    }
}

/// Writes the word that a script uses for `value`.
fn write_word(value: &impl Serialize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    value.serialize(f)
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_word(self, f)
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_word(self, f)
    }
}

impl fmt::Display for Orientation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_word(self, f)
    }
}

/// One line, with control characters escaped and variables left as their names.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match &self.label {
            Some(label) => format!(" {label:?}"),
            None => String::new(),
        };
        let place = |point: &ScreenPoint| format!("{}, {}", Percent(point.x), Percent(point.y));
        let way = |stroke: &crate::touch::Stroke| {
            format!("from {} to {}", place(&stroke.from), place(&stroke.to))
        };
        match &self.kind {
            StepKind::Touch(touch) => match touch {
                Touch::Tap { at, .. } => write!(f, "tap{label} at {}", place(at)),
                Touch::DoubleTap { at } => write!(f, "double_tap{label} at {}", place(at)),
                Touch::LongPress { at, .. } => write!(f, "long_press{label} at {}", place(at)),
                Touch::Swipe(stroke) => write!(f, "swipe{label} {}", way(stroke)),
                Touch::Drag { stroke, .. } => write!(f, "drag{label} {}", way(stroke)),
                Touch::Multi(strokes) => write!(f, "multi{label} with {} fingers", strokes.len()),
            },
            StepKind::Press(Press::Tap(_)) => write!(f, "tap{label}"),
            StepKind::Press(Press::DoubleTap) => write!(f, "double_tap{label}"),
            StepKind::Press(Press::LongPress(_)) => write!(f, "long_press{label}"),
            StepKind::App(AppAction::Start) => write!(f, "app start"),
            StepKind::App(AppAction::Close) => write!(f, "app close"),
            StepKind::App(AppAction::Shortcut(name)) => write!(f, "app shortcut {name:?}"),
            StepKind::Permission(answer) => write!(f, "permission {answer}"),
            StepKind::Open(link) => write!(f, "open {:?}", link.source()),
            StepKind::Type(text) => write!(f, "type {:?}", text.source()),
            StepKind::Key(key) => write!(f, "key {key}"),
            StepKind::Rotate(orientation) => write!(f, "rotate {orientation}"),
            StepKind::Wait(time) => write!(f, "wait {}", Span(*time)),
            StepKind::Expect(Expectation::Crash) => write!(f, "expect crash"),
            StepKind::Expect(Expectation::Text(text)) => {
                write!(f, "expect text {:?}", text.source())
            }
            StepKind::Expect(Expectation::NoText(text)) => {
                write!(f, "expect no text {:?}", text.source())
            }
            StepKind::Expect(Expectation::Frame(_)) if self.label.is_some() => {
                write!(f, "expect frame showing{label}")
            }
            StepKind::Expect(Expectation::Frame(path)) => {
                write!(f, "expect frame {:?}", path.as_str())
            }
            StepKind::Unexplained => write!(f, "unexplained change{label}"),
        }
    }
}
