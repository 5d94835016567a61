//! The step model and its YAML and JSON forms.
//!
//! ```
//! use reenact::script::Script;
//!
//! let script = Script::parse("reenact: 1\nsteps:\n  - tap: [50%, 90%]\n  - type: \"milk\"\n")?;
//! assert_eq!(script.steps[1].to_string(), "type \"milk\"");
//! assert_eq!(Script::parse(&script.to_yaml())?.steps.len(), 2);
//! # Ok::<(), reenact::script::ScriptError>(())
//! ```

mod document;
mod frame;
mod from_document;
mod link;
mod read;
mod scalars;
mod step;
mod template;
mod write;

use std::collections::BTreeMap;

pub use crate::touch::{RecordedScreen, Release, Stroke, Touch, Waypoint};
pub use frame::{FrameError, FramePath};
pub use link::parse_link;
pub(crate) use read::printable;
pub use read::{MAX_SCRIPT_BYTES, Position, ScriptError};
pub use step::{
    Answer, AppAction, Expectation, HIDE_KEYBOARD, Key, Orientation, Press, Step, StepKind,
    WidgetBox,
};
pub use template::{MissingVariable, Piece, Template};
pub use write::json_schema;

/// The version of the format that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// Values of variables, by name.
pub type Variables = BTreeMap<String, String>;

/// The steps that reproduce something. Data only: a script never holds a command.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Script {
    /// The app's package or bundle name.
    pub app: Option<String>,
    /// The screen it was recorded on.
    pub screen: Option<RecordedScreen>,
    /// Values for the variables that the caller does not give.
    pub vars: Variables,
    /// What to do, in order.
    pub steps: Vec<Step>,
}

impl Script {
    /// The name of each variable that a step uses, once for each use.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let templates = self.steps.iter().filter_map(|step| match &step.kind {
            StepKind::Type(text)
            | StepKind::Open(text)
            | StepKind::Expect(Expectation::Text(text) | Expectation::NoText(text)) => Some(text),
            _ => None,
        });
        templates.flat_map(Template::variables)
    }
}
