//! A process-wide request to stop, so that long work ends through its ordinary clean-up.

use std::sync::atomic::{AtomicBool, Ordering};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Asks running work to stop at its next safe point. Returns whether that was already asked.
pub fn request() -> bool {
    REQUESTED.swap(true, Ordering::Relaxed)
}

/// Whether a stop was asked for.
pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Marks the request as dealt with, for work that a stop ends normally, such as recording.
pub fn clear() {
    REQUESTED.store(false, Ordering::Relaxed);
}
