//! Run result → terminal text and JSON.
