//! YAML or JSON text → a script, or an error with its place and the nearest valid word.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};
use serde_saphyr::{Error, Location, MessageFormatter, Spanned, UserMessageFormatter};

use super::document::{Document, STEP_WORDS};
use super::{FORMAT_VERSION, Script, from_document};

/// The largest script file: room for several hours of gestures with their whole paths.
pub const MAX_SCRIPT_BYTES: usize = 4 << 20;

/// How many values aliases may repeat in all. Enough to reuse steps, too few to fill memory.
const MAX_ALIASED_VALUES: usize = 50_000;

/// How alike, 0 to 1, a word must be to be suggested. Lower suggests unrelated words.
const MIN_LIKENESS: f64 = 0.5;

/// What word processors and chat programs put in the place of quotes.
const CURLY_QUOTES: [char; 6] = ['“', '”', '‘', '’', '„', '«'];

/// A place in a script's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    /// Counted from 1.
    pub line: u64,
    /// Counted from 1.
    pub column: u64,
}

/// Why a script could not be read. It prints as `file:line:column: message`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct ScriptError {
    /// The file, when the script came from one.
    pub file: Option<PathBuf>,
    /// Where the fault is, when it has a place.
    pub position: Option<Position>,
    /// The cause and the next step.
    pub message: String,
}

impl ScriptError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self {
            file: None,
            position: None,
            message: message.into(),
        }
    }

    pub(super) fn at(self, location: Location) -> Self {
        let position = (location.line() > 0).then(|| Position {
            line: location.line(),
            column: location.column(),
        });
        Self { position, ..self }
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.iter().map(|file| file.display().to_string());
        let position = (self.position.iter()).map(|at| format!("{}:{}", at.line, at.column));
        let place = file.chain(position).collect::<Vec<_>>().join(":");
        if !place.is_empty() {
            write!(f, "{place}: ")?;
        }
        f.write_str(&printable(&self.message))
    }
}

/// `text` with what is invisible escaped, so that a stranger's words cannot steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    let show = |c: char| match c {
        '\'' | '"' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    text.chars().map(show).collect()
}

impl Script {
    /// Reads the script in the file at `path`.
    pub fn load(path: &Path) -> Result<Self, ScriptError> {
        read_text(path)
            .and_then(|text| Self::parse(&text))
            .map_err(|error| ScriptError {
                file: Some(path.to_owned()),
                ..error
            })
    }

    /// Reads a script from YAML or JSON.
    pub fn parse(text: &str) -> Result<Self, ScriptError> {
        check_size(text.len())?;
        check_pasting(text)?;
        check_version(text)?;
        from_document::script(parse_as::<Document>(text)?)
    }
}

fn read_text(path: &Path) -> Result<String, ScriptError> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| {
            file.take(MAX_SCRIPT_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        })
        .map_err(|error| ScriptError::new(format!("cannot read the script: {error}")))?;
    check_size(bytes.len())?;
    crate::text::decode(&bytes).map_err(|error| ScriptError::new(error.to_string()))
}

fn check_size(bytes: usize) -> Result<(), ScriptError> {
    if bytes > MAX_SCRIPT_BYTES {
        return Err(ScriptError::new(format!(
            "a script may be {} MB at most; split it into several",
            MAX_SCRIPT_BYTES >> 20
        )));
    }
    Ok(())
}

/// Refuses what pasting from a chat or a document leaves behind. To YAML these are ordinary
/// letters, so `type: “milk”` would type the quotes as well.
fn check_pasting(text: &str) -> Result<(), ScriptError> {
    let fault = |value: &str| {
        if value.starts_with(CURLY_QUOTES) {
            Some("this text is in curly quotes; put straight ones (\") around it")
        } else if value.contains('\u{a0}') {
            Some("there is a no-break space here; replace it with a plain one")
        } else {
            None
        }
    };
    if text.is_ascii() {
        return Ok(());
    }
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        if let Event::Scalar {
            value,
            style: ScalarStyle::Plain { .. },
            ..
        } = event
            && let Some(message) = fault(&value)
        {
            let (line, column) = (span.start.line() as u64, span.start.col() as u64 + 1);
            return Err(ScriptError {
                position: Some(Position { line, column }),
                ..ScriptError::new(message)
            });
        }
    }
    Ok(())
}

/// Read on its own, so that a newer script is refused for its version and not for its new words.
fn check_version(text: &str) -> Result<(), ScriptError> {
    #[derive(Deserialize)]
    struct Header {
        reenact: Option<Spanned<u32>>,
    }

    let header = parse_as::<Option<Header>>(text)?;
    let Some(version) = header.and_then(|header| header.reenact) else {
        return Err(ScriptError::new(format!(
            "this is not a reenact script: it lacks the line `reenact: {FORMAT_VERSION}`"
        )));
    };
    let message = match version.value {
        FORMAT_VERSION => return Ok(()),
        0 => format!("there is no script format 0; write `reenact: {FORMAT_VERSION}`"),
        newer => format!(
            "this script is in format {newer}, and this reenact reads format {FORMAT_VERSION}; \
             update reenact"
        ),
    };
    Err(ScriptError::new(message).at(version.referenced))
}

fn parse_as<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, ScriptError> {
    let mut options = serde_saphyr::Options::default();
    options.alias_limits.max_total_replayed_events = MAX_ALIASED_VALUES;
    options.strict_booleans = true;
    options.emit_comments = false;
    options.with_snippet = false;
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        ScriptError::new(explain(error.original_error()))
            .at(error.location().unwrap_or(Location::UNKNOWN))
    })
}

fn explain(error: &Error) -> String {
    match error {
        Error::SerdeUnknownField {
            field, expected, ..
        } => {
            let is_step = expected.starts_with(&STEP_WORDS)
                && nearest(field, expected).is_none_or(|word| STEP_WORDS.contains(&word));
            if is_step {
                unknown("step", field, &STEP_WORDS)
            } else {
                unknown("key", field, expected)
            }
        }
        Error::SerdeUnknownVariant {
            variant, expected, ..
        } => unknown("word", variant, expected),
        Error::SerdeMissingField { field, .. } => format!("`{field}` is missing here"),
        Error::SerdeInvalidType {
            unexpected,
            expected,
            ..
        }
        | Error::SerdeInvalidValue {
            unexpected,
            expected,
            ..
        } => {
            format!("expected {expected}, not {unexpected}")
        }
        Error::SerdeInvalidLength { .. } => {
            "this list has the wrong length; a point is [50%, 90%], a `via` place is \
             [50%, 90%, 40ms] and a box has four edges"
                .to_owned()
        }
        Error::InvalidScalar { ty: "u32", .. } => {
            "expected a whole number, without quotes".to_owned()
        }
        Error::NullIntoString { .. } => "a value is missing here; put text in quotes".to_owned(),
        Error::Unexpected { expected, .. } => match *expected {
            "mapping start" => "expected keys with values, such as `key: back`".to_owned(),
            "sequence start" => "expected a list".to_owned(),
            "string scalar" => "expected a single value; put text in quotes".to_owned(),
            other => format!("expected {other}"),
        },
        Error::Budget { .. }
        | Error::AliasReplayLimitExceeded { .. }
        | Error::AliasReplayStackDepthExceeded { .. } => {
            "the script nests or repeats too much through YAML aliases; write the steps out"
                .to_owned()
        }
        Error::ExternalMessage { msg, .. }
            if msg.split(' ').any(|word| word.starts_with("tab")) =>
        {
            "this line or the next is indented with a tab; indent with spaces".to_owned()
        }
        other => UserMessageFormatter.format_message(other).into_owned(),
    }
}

fn unknown(what: &str, word: &str, valid: &[&'static str]) -> String {
    match nearest(word, valid) {
        Some(nearest) => format!("unknown {what} `{word}`; the closest is `{nearest}`"),
        None => format!("unknown {what} `{word}`; use one of {}", valid.join(", ")),
    }
}

fn nearest(word: &str, valid: &[&'static str]) -> Option<&'static str> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    (valid.iter())
        .map(|&valid| (strsim::normalized_damerau_levenshtein(&word, valid), valid))
        .filter(|&(likeness, _)| likeness >= MIN_LIKENESS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, valid)| valid)
}
