//! What the service knows, and the transactions that change it.

pub mod db;
pub mod files;
pub mod groups;
pub mod jobs;
pub mod projects;
pub mod replays;
pub mod reports;
pub mod search;
pub mod secret;
pub mod steps;
pub mod tokens;
pub mod webhooks;

use serde::Serialize;

use super::error::{IntakeError, Result};

/// Unix seconds.
pub fn now() -> i64 {
    let since = std::time::UNIX_EPOCH.elapsed();
    since.unwrap_or_default().as_secs() as i64
}

/// The word that the API and the database use for a variant without fields.
pub fn word(variant: &impl Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}

/// A person's `text` on one line, if it has at most `most` characters.
pub fn one_line(what: &str, text: &str, most: usize) -> Result<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    if line.chars().count() > most {
        let refusal = format!("the {what} is longer than {most} characters; shorten it");
        return Err(IntakeError::Invalid(refusal));
    }
    Ok(line)
}
