//! Timed frames → Linux multi-touch events.
