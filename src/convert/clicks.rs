//! Drops the mouse clicks that were only the app changing by itself.
//!
//! A click leaves no mark in a video, so whatever changes while the cursor rests passes for one.

use super::frames::Draft;
use super::typing::Entry;
use super::{DOUBTFUL_BELOW, DetectError, Film};
use crate::gesture::{Gesture, Kind};
use crate::picture::Area;
use crate::script::{StepKind, Touch};

/// A page is loading when it is blank for this many dp above and below the cursor.
const BLANK_REACH: f32 = 110.0;

/// Whether a click that got no feedback is the echo of a key on the computer's keyboard.
/// One just before the typing may have given the field the focus.
pub fn is_echo(click: &Gesture, entry: &Entry) -> bool {
    click.kind == Kind::Tap
        && click.confidence < DOUBTFUL_BELOW
        && entry.gestures.is_empty()
        && (entry.start..entry.end).contains(&click.down().at)
}

/// Drops each click without feedback on a blank page that the step before left and that then fills.
pub fn drop_blind(drafts: &mut Vec<Draft>, film: &mut Film<'_>) -> Result<(), DetectError> {
    for index in (1..drafts.len()).rev() {
        let draft = &drafts[index];
        let (StepKind::Touch(Touch::Tap { at, .. }), Some(_)) =
            (&draft.step.kind, draft.step.confidence)
        else {
            continue;
        };
        let before = film.still(draft.before)?;
        let y = before.place(*at)[1];
        let page = Area {
            left: 8,
            top: (y - BLANK_REACH) as usize,
            right: before.whole().right - 8,
            bottom: (y + BLANK_REACH) as usize,
        };
        if before.is_blank(page)
            && !film.still(drafts[index - 1].before)?.is_blank(page)
            && film.still(draft.after)?.difference(&before).share_of(page) > 0.9
        {
            drafts[index - 1].after = drafts.remove(index).after;
        }
    }
    Ok(())
}
