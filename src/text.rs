//! The bytes of a file that a person saved → its text.

use std::io;
use std::path::Path;

/// The text in `bytes`: UTF-8, or UTF-16 with a byte-order mark, as PowerShell writes it.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("this is not UTF-8 text; save it as UTF-8")),
    }
}

/// The text of the file at `path`.
pub fn read(path: &Path) -> io::Result<String> {
    decode(&std::fs::read(path)?)
}
