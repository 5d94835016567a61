//! A view hierarchy, as a device reports it.

use crate::geometry::ScreenBox;

/// One view.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// Its place.
    pub area: ScreenBox,
    /// The text that it shows.
    pub text: String,
    /// What a screen reader calls it.
    pub description: String,
    /// Its resource name.
    pub id: String,
    /// Its type.
    pub class: String,
    /// Whether it takes taps.
    pub clickable: bool,
}
