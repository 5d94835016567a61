//! Script and device → run result.
