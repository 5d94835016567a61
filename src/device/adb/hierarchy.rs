//! The text on the screen, from `uiautomator dump`.

use super::connection::{Connection, SCRATCH_FOLDER};
use crate::device::DeviceError;

/// One line for each label. `None` when the screen never comes to rest, so that there is no dump.
pub(super) fn screen_text(connection: &mut Connection) -> Result<Option<String>, DeviceError> {
    // A failed dump exits normally and leaves an old file alone, so each has its own name.
    let file = format!("{SCRATCH_FOLDER}/reenact-{:08x}.xml", fastrand::u32(..));
    let dump = connection.ask(&format!(
        "uiautomator dump {file}; cat {file}; rm -f {file}"
    ))?;
    Ok(dump
        .contains("</hierarchy>")
        .then(|| labels(&dump).join("\n")))
}

/// The tool writes `name="value"`, or `name='value'` when the value holds a double quote.
fn labels(mut xml: &str) -> Vec<String> {
    let mut labels = Vec::new();
    while let Some((before, rest)) = xml.split_once('=') {
        let Some(quote @ ('"' | '\'')) = rest.chars().next() else {
            xml = rest;
            continue;
        };
        let (value, rest) = rest[1..].split_once(quote).unwrap_or_default();
        if !value.is_empty() && (before.ends_with(" text") || before.ends_with(" content-desc")) {
            labels.push(unescape(value));
        }
        xml = rest;
    }
    labels
}

fn unescape(value: &str) -> String {
    let character = |name: &str| match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        _ => char::from_u32(name.strip_prefix('#')?.parse().ok()?),
    };
    let mut pieces = value.split('&');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once(';').unwrap_or(("amp", piece));
        text.extend(character(name));
        text.push_str(rest);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_texts_and_descriptions_unescaped() {
        let xml = r#"<hierarchy rotation="0"><node text="A &amp; B&#10;&#128512;" class="x" content-desc="">
            <node text='say " text="no"' content-desc="Back" /></node></hierarchy>"#;
        assert_eq!(labels(xml), ["A & B\n😀", r#"say " text="no""#, "Back"]);
    }
}
