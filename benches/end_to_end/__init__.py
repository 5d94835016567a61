"""The end-to-end benchmark: record, convert, replay elsewhere, and ask the app what happened."""
