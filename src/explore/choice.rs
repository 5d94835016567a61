//! What an explorer can do: in the abstract, and on one screen.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Widget;

/// A kind of action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the other names say it all")]
pub enum Verb {
    Tap,
    LongPress,
    /// Tap the place, if there is one, and type.
    Type,
    /// The same, and press Enter.
    Submit,
    ScrollDown,
    ScrollUp,
    SwipeLeft,
    SwipeRight,
    Back,
    /// Go to the launcher and come back.
    Home,
    /// Turn the screen and turn it back.
    Rotate,
    /// Start the app afresh.
    Reset,
    /// Only look again, a little later.
    Wait,
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// An action as the graph knows it, wherever its widget lies.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    /// What is done.
    pub verb: Verb,
    /// The kind of the widget that it is done on; empty for none.
    pub kind: String,
    /// That widget's name.
    pub name: String,
}

impl Move {
    /// `verb` on `widget`, or on the screen as a whole.
    pub fn on(verb: Verb, widget: Option<&Widget>) -> Self {
        let (kind, name) = widget
            .map(|it| (it.kind.clone(), it.name.clone()))
            .unwrap_or_default();
        Self { verb, kind, name }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.name {
            "" => write!(f, "{}", self.verb),
            name => write!(f, "{} {name:?}", self.verb),
        }
    }
}

/// An action on the screen that is showing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    /// What to do.
    #[serde(rename = "do")]
    pub verb: Verb,
    /// Where, in fractions of the screen. A press needs it; a swipe takes its height from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<[f32; 2]>,
    /// What to type. A field with a fixed value gets that instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Choice {
    /// `verb` on `widget`, or on the screen as a whole.
    pub fn on(verb: Verb, widget: Option<&Widget>) -> Self {
        Self {
            verb,
            at: widget.map(|it| it.at),
            text: None,
        }
    }
}
