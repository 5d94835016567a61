//! Any text → text that stays text in HTML and XML, as content or in a quoted attribute.

use std::fmt::{self, Write};

/// Displays its text escaped. Characters that XML forbids are shown as `\u{1b}`.
pub(super) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\n' | '\t' | '\r' => f.write_char(c),
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                write!(f, "{}", c.escape_unicode())
            }
            _ => f.write_char(c),
        })
    }
}
