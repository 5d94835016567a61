//! The step model and its YAML and JSON forms.
