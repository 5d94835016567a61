//! Finds the moment at which Android, or the app's crash handler, says that the app has crashed.

use std::ops::Range;
use std::time::Duration;

use super::dialog::panels;
use super::frames::{Draft, answers};
use super::still::{Still, joined};
use super::wording::{is_crash_dialog, says_stopped, tells_of_crash};
use super::{DetectError, Film, Progress};
use crate::picture::Area;
use crate::script::{Expectation, Step, StepKind, Touch};
use crate::vision::ModelError;

/// The lines in which a dialog has said what it is about, and the most that one about a crash has.
const TITLE_LINES: usize = 2;
const DIALOG_LINES: usize = 7;
/// A crash handler's page says so within this many lines, and this many dp of the top.
const PAGE_LINES: usize = 8;
const PAGE_DEPTH: Range<usize> = 24..480;

/// A crash, as the video shows it.
pub struct Crash {
    /// The index of the step that brings it about.
    pub cause: usize,
    /// When it shows.
    pub shown: Duration,
    /// What shows.
    pub evidence: String,
    pub confidence: Option<f32>,
}

impl Crash {
    /// Puts `expect: crash` in place of the steps that follow the crash.
    pub fn conclude(self, drafts: &mut Vec<Draft>) {
        drafts.truncate(self.cause + 1);
        drafts[self.cause].after = self.shown;
        let before = drafts[self.cause].before;
        let step = Step {
            time: Some(self.shown),
            label: Some(self.evidence),
            confidence: self.confidence,
            ..Step::new(StepKind::Expect(Expectation::Crash))
        };
        drafts.push(Draft {
            before,
            ..Draft::new((step, self.shown))
        });
    }
}

/// The first crash that a dialog or a toast tells of, or else the last page that the app opened.
/// Only those parts of the screen are read, since reading a whole one costs as much as decoding
/// ten seconds.
pub fn announced(
    drafts: &[Draft],
    rests: &[Range<Duration>],
    film: &mut Film<'_>,
    progress: Progress<'_>,
) -> Result<Option<Crash>, DetectError> {
    let Some((first, last)) = drafts.first().zip(drafts.last()) else {
        return Ok(None);
    };
    let crash = |cause, shown, evidence| Crash {
        cause,
        shown,
        evidence,
        confidence: None,
    };
    let (mut previous, mut page) = (film.still(first.before)?, None);
    for (cause, draft) in drafts.iter().enumerate() {
        progress(draft.start() / 2, Some(last.after));
        for shown in answers(draft, rests) {
            let still = film.still(shown)?;
            let change = still.difference(&previous);
            let mut new = panels(&still);
            new.retain(|panel| change.share_of(*panel) > 0.2);
            for area in new.into_iter().take(2).chain(change.toast()) {
                if let Some(text) = message(&still, area)? {
                    return Ok(Some(crash(cause, shown, text)));
                }
            }
            let scrolls = matches!(draft.step.kind, StepKind::Touch(Touch::Swipe(_)));
            if change.is_new_screen() && !scrolls {
                page = Some((cause, shown, still.clone()));
            }
            previous = still;
        }
    }
    let Some((cause, shown, still)) = page else {
        return Ok(None);
    };
    let mut lines = still.lines(Area {
        top: PAGE_DEPTH.start,
        bottom: PAGE_DEPTH.end,
        ..still.whole()
    })?;
    lines.truncate(PAGE_LINES);
    let lines = still.read_all(&lines)?;
    let told = (1..=lines.len()).find(|&end| tells_of_crash(&joined(&lines[..end])));
    Ok(told.map(|end| crash(cause, shown, lines[end - 1].text.clone())))
}

/// The text in `area`, when it says that the app has crashed.
fn message(still: &Still, area: Area) -> Result<Option<String>, ModelError> {
    let mut lines = still.lines(area)?;
    // The icons beside a dialog's buttons pass for letters.
    lines.retain(|line| 2 * line.width() > 3 * line.height());
    if lines.len() > DIALOG_LINES {
        return Ok(None);
    }
    let (title, rest) = lines.split_at(lines.len().min(TITLE_LINES));
    let mut read = still.read_all(title)?;
    let title = joined(&read);
    if !says_stopped(&title) {
        return Ok(tells_of_crash(&title).then_some(title));
    }
    let title = joined(&read[..if says_stopped(&read[0].text) { 1 } else { 2 }]);
    read.extend(still.read_all(rest)?);
    let texts: Vec<&str> = read.iter().map(|line| line.text.as_str()).collect();
    Ok(is_crash_dialog(&texts).then_some(title))
}
