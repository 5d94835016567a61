//! Who chooses each action.

mod model;
mod program;
mod random;
mod since;

use serde::Serialize;

use super::{Choice, Entry, ExploreError, Graph, Verb};

pub use model::Model;
pub use program::Program;
pub use random::{Random, Taps};
pub use since::Since;

/// What a strategy has to go on.
pub struct Situation<'a> {
    /// The last action, with the view that is showing now.
    pub last: &'a Entry,
    /// The action before that, if it ended the app's life and so forced the reset that `last` is.
    pub fatal: Option<&'a Entry>,
    /// All that has been seen.
    pub graph: &'a Graph,
    /// The verbs that the target cannot do.
    pub refused: &'a [Verb],
    /// How many steps have been done since the app was started.
    pub age: usize,
    /// The run's folder, where the views' pictures are.
    pub folder: &'a std::path::Path,
}

/// Chooses actions. The explorer itself restarts the app when that crashes or is left, and never
/// does what would touch a forbidden widget.
///
/// ```
/// use reenact::explore::{Choice, ExploreError, Situation, Strategy, Verb};
///
/// struct Topmost;
///
/// impl Strategy for Topmost {
///     fn choose(&mut self, now: &Situation<'_>) -> Result<Option<Choice>, ExploreError> {
///         Ok(now.last.view.widgets.first().map(|widget| Choice::on(Verb::Tap, Some(widget))))
///     }
/// }
/// ```
pub trait Strategy {
    /// The next action; `None` ends the run.
    fn choose(&mut self, now: &Situation<'_>) -> Result<Option<Choice>, ExploreError>;

    /// What it has found to differ from an earlier run.
    fn changes(&self) -> Vec<Change> {
        Vec::new()
    }
}

/// An action whose answer differs from the one in an earlier run, or that is new.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    /// The picture before it, below the run's folder. The app's start has none.
    pub before: Option<String>,
    /// The action, in a few words.
    pub action: String,
    /// Where it touched, in fractions of the screen.
    pub at: Option<[f32; 2]>,
    /// The picture after it.
    pub after: String,
    /// The same in the earlier run, below that run's folder.
    pub earlier: Option<String>,
    /// The words and icons that have come.
    pub came: Vec<String>,
    /// And those that have gone.
    pub gone: Vec<String>,
    /// What else differs, such as a crash.
    pub note: Option<String>,
}

/// The app is started afresh after this many steps. More reach deeper states, and take longer to minimise.
const LONGEST_LIFE: usize = 120;

impl Situation<'_> {
    /// A reset, if the app has run for so long that a crash would be slow to explain.
    fn overdue_reset(&self) -> Option<Choice> {
        (self.age >= LONGEST_LIFE).then(|| Choice::on(Verb::Reset, None))
    }
}

/// What is typed, in turn: something ordinary, and then what programs get wrong.
const TEXTS: [&str; 6] = [
    "hello",
    "0",
    "ada@example.com",
    "-1",
    "a'b\"<c>&%s",
    "999999999999999999999999999999",
];

/// `choice` with the text for its `turn`, if it types.
fn with_text(choice: Choice, turn: usize) -> Choice {
    let types = matches!(choice.verb, Verb::Type | Verb::Submit);
    Choice {
        text: types.then(|| TEXTS[turn % TEXTS.len()].to_owned()),
        ..choice
    }
}
