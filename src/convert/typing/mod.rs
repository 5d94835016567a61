//! Touches on a keyboard, and text that appears → `type` and `key` steps, and what to keep secret.

use std::time::Duration;

use super::film::{Film, Secret};
use super::{Analysis, DetectError};
use crate::script::Step;

/// All the typing in a recording.
#[derive(Debug, Clone, Default)]
pub struct Typing {
    /// In the order of their start. They do not overlap.
    pub entries: Vec<Entry>,
    /// What no stored frame, label or expectation may show.
    pub secrets: Vec<Secret>,
}

/// One stretch of typing.
#[derive(Debug, Clone)]
pub struct Entry {
    /// When it begins: the time of each of its steps that has none.
    pub start: Duration,
    /// When its last touch or character shows.
    pub end: Duration,
    /// The indices in [`Analysis::gestures`] of the gestures that its steps replace.
    pub gestures: Vec<usize>,
    /// What it means, in order.
    pub steps: Vec<Step>,
}

/// Finds the typing in a recording.
pub fn read(_analysis: &Analysis, _film: &mut Film<'_>) -> Result<Typing, DetectError> {
    Ok(Typing::default())
}
