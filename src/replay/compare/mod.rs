//! What a step did in the recording, and whether a target shows the same.

mod anchors;
mod difference;
mod effect;
mod looks;
mod marks;
mod reading;
mod symptom;
mod wording;

pub(super) use difference::Difference;
pub(super) use effect::{ARRIVED, Effect, Progress};
pub(super) use looks::is_dimmed;
pub(super) use marks::{Item, items, paired, shows_list};
pub(super) use reading::shows;
pub(super) use symptom::{Finding, Symptom};
pub(crate) use wording::says;
pub(super) use wording::{holds_text, reads_as};
