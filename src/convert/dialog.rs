//! Finds dialogs on a screen, and turns taps on those that ask for a permission into their answer.

use super::frames::Draft;
use super::still::{GRAIN, Still, apart, joined, middle};
use super::wording::permission_answer;
use super::{DetectError, Film};
use crate::picture::{Area, Plane};
use crate::script::{StepKind, Touch};
use crate::vision::ops;

/// Neighbouring pixels of one surface differ by at most this. Higher leaks across faint edges.
const FLAT: u8 = 7;
/// The smallest dialog, in dp.
const LEAST_SIZE: [usize; 2] = [220, 72];
/// Some makers' dialogs end within this many dp of the bottom, instead of lying in the middle.
const LOW: usize = 90;

/// The plain panels that float in the middle of the screen or at its bottom, smallest first.
pub fn panels(still: &Still) -> Vec<Area> {
    let (sketch, whole) = (&still.sketch, still.whole());
    let mut flat = Plane::filled(sketch.width() as usize, sketch.height() as usize, 0);
    for y in 1..sketch.height() - 1 {
        for x in 1..sketch.width() - 1 {
            let alike = |other| apart(sketch[(x, y)].0, sketch[other].0) <= FLAT;
            let neighbours = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
            flat.row_mut(y as usize)[x as usize] = u8::from(neighbours.into_iter().all(alike));
        }
    }
    let floats = |(blob, pixels): (Area, usize)| {
        let area = blob.times(GRAIN);
        let ([x, y], [centre_x, centre_y]) = (middle(area), middle(whole));
        let placed = (y - centre_y).abs() < 0.25 * centre_y || area.bottom + LOW > whole.bottom;
        (placed
            && (x - centre_x).abs() < 0.08 * centre_x
            && area.left >= 3 * GRAIN
            && area.width() >= LEAST_SIZE[0]
            && (LEAST_SIZE[1]..whole.bottom * 9 / 10).contains(&area.height())
            && 5 * pixels > 2 * blob.size())
        .then_some(area)
    };
    let mut panels: Vec<Area> = ops::blobs(&flat).into_iter().filter_map(floats).collect();
    panels.sort_by_key(|panel| panel.size());
    panels
}

/// Makes an optional `permission` step of each tap on a button that allows or denies, in a dialog
/// that offers the opposite too. The taps have their labels.
pub fn answer_permissions(drafts: &mut [Draft], film: &mut Film<'_>) -> Result<(), DetectError> {
    for draft in drafts {
        let answer = draft.step.label.as_deref().and_then(permission_answer);
        let (Some(answer), StepKind::Touch(Touch::Tap { .. })) = (answer, &draft.step.kind) else {
            continue;
        };
        let still = film.still(draft.before)?;
        let Some(&panel) = panels(&still).last() else {
            continue;
        };
        let lines = still.read_all(&still.lines(panel)?)?;
        let answers: Vec<_> = (lines.iter().map(|line| permission_answer(&line.text))).collect();
        if answers.iter().flatten().any(|other| *other != answer) {
            let mut question = lines;
            question.truncate(answers.iter().take_while(|it| it.is_none()).count());
            question.retain(|line| line.text.chars().count() > 1);
            let label = Some(joined(&question)).filter(|text| !text.is_empty());
            draft.recast(StepKind::Permission(answer), label);
            draft.step.optional = true;
        }
    }
    Ok(())
}
