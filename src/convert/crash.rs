//! Finds the moment at which Android, or the app's crash handler, says that the app has crashed.

use std::ops::Range;
use std::time::Duration;

use super::bar::STATUS_BAR;
use super::dialog::panels;
use super::frames::{Draft, answers};
use super::still::{Still, joined};
use super::wording::{is_crash_dialog, says_stopped, tells_of_crash};
use super::{DetectError, Film};
use crate::picture::Area;
use crate::script::{Expectation, Step, StepKind, Touch};
use crate::vision::ModelError;

/// The lines in which a dialog has said what it is about, and the most that one about a crash has.
const TITLE_LINES: usize = 2;
const DIALOG_LINES: usize = 7;
/// A crash handler's page says so within this many lines, and this many dp of its top.
const PAGE_LINES: usize = 8;
const PAGE_DEPTH: usize = 450;
/// A change that begins lower than this many dp leaves the top of the screen to the page before.
const APP_BAR: usize = 120;
/// A narrower change, in dp, is no sign that a page begins there.
const WORD: usize = 40;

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
) -> Result<Option<Crash>, DetectError> {
    let Some(first) = drafts.first() else {
        return Ok(None);
    };
    let crash = |cause, shown, evidence| Crash {
        cause,
        shown,
        evidence,
        confidence: None,
    };
    let mut previous = film.still(first.before)?;
    let (mut old_panels, mut pages) = (panels(&previous), Vec::new());
    for (cause, draft) in drafts.iter().enumerate() {
        for shown in answers(draft, rests) {
            let still = film.still(shown)?;
            let (change, now) = (still.difference(&previous), panels(&still));
            let new = now.iter().copied().filter(|&panel| {
                let same =
                    |old: &Area| old.union(panel).size() * 10 < old.size().min(panel.size()) * 11;
                change.share_of(panel) > 0.1 || !old_panels.iter().any(same)
            });
            for area in new.take(2).chain(change.toast()) {
                if let Some(text) = message(&still, area)? {
                    return Ok(Some(crash(cause, shown, text)));
                }
            }
            let scrolls = matches!(draft.step.kind, StepKind::Touch(Touch::Swipe(_)));
            let wide = change
                .parts()
                .into_iter()
                .filter(|it| it.width() > WORD && it.bottom > 2 * STATUS_BAR);
            if let Some(top) = wide.map(|it| it.top).min()
                && change.is_new_screen()
                && !scrolls
            {
                pages.truncate(usize::from(top >= APP_BAR));
                pages.push((cause, shown, if top < APP_BAR { STATUS_BAR } else { top }));
            }
            (previous, old_panels) = (still, now);
        }
    }
    for (cause, shown, top) in pages {
        let (still, bottom) = (film.still(shown)?, top + PAGE_DEPTH);
        let mut lines = still.lines(Area {
            top,
            bottom,
            ..still.whole()
        })?;
        lines.truncate(PAGE_LINES);
        let lines = still.read_all(&lines)?;
        if let Some(last) = (0..lines.len()).find(|&last| tells_of_crash(&joined(&lines[..=last])))
        {
            return Ok(Some(crash(cause, shown, lines[last].text.clone())));
        }
    }
    Ok(None)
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
