//! Device → recording → script.
