//! Keys and plain text, which go through the `input` command on every route.

use std::time::Duration;

use super::connection::{Connection, words};
use super::display::Viewport;
use super::input::{send, tool};
use crate::device::{DeviceError, Key};

/// The most characters in one call, whose key events Android drops once they are 10 s old.
const MAX_TEXT_CHUNK: usize = 100;

const KEYCODE_UNKNOWN: u8 = 0;
pub(super) const KEYCODE_WAKEUP: u8 = 224;

/// Whether the device lets the shell inject, found by pressing a key that means nothing.
pub(super) fn is_permitted(connection: &mut Connection) -> Result<bool, DeviceError> {
    let output = connection.ask(&format!("input keyevent {KEYCODE_UNKNOWN}"))?;
    Ok(!output.contains("INJECT_EVENTS permission"))
}

pub(super) fn press(
    connection: &mut Connection,
    viewport: &Viewport,
    key: Key,
) -> Result<(), DeviceError> {
    let call = format!("{} keyevent {}", tool(viewport), key.android_code());
    send(connection, &[call], Duration::ZERO)
}

/// The first character that Android's key map cannot type. A tab counts: its key moves the focus.
pub(super) fn untypable(text: &str) -> Option<char> {
    text.chars().find(|c| !matches!(c, ' '..='~' | '\n'))
}

/// Types `text`, in which nothing is [`untypable`].
pub(super) fn type_text(
    connection: &mut Connection,
    viewport: &Viewport,
    text: &str,
) -> Result<(), DeviceError> {
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            press(connection, viewport, Key::Enter)?;
        }
        for chunk in text_chunks(line) {
            let call = format!("{} text {}", tool(viewport), words([&*chunk])?);
            send(connection, &[call], Duration::ZERO)?;
        }
    }
    Ok(())
}

/// Cuts `line` inside every `%s`, which `input text` would turn into a space.
fn text_chunks(line: &str) -> Vec<String> {
    let mut chunks: Vec<String> = Vec::new();
    for c in line.chars() {
        match chunks.last_mut() {
            Some(last) if last.len() < MAX_TEXT_CHUNK && !(c == 's' && last.ends_with('%')) => {
                last.push(c)
            }
            _ => chunks.push(c.into()),
        }
    }
    chunks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn chunks_keep_the_text_and_hold_no_escape(line in "[%sa ]{0,300}") {
            let chunks = text_chunks(&line);
            prop_assert_eq!(chunks.concat(), line);
            prop_assert!(chunks.iter().all(|c| !c.contains("%s") && c.len() <= MAX_TEXT_CHUNK));
        }
    }
}
