//! What the last step changed on the app's screen → `expect` steps.
//!
//! A video does not say which part of that change is the bug, so all of it is expected: as text
//! when it is one line, and else as the frame within a box.

use std::ops::Range;
use std::time::Duration;

use super::frames::{Draft, answers};
use super::still::{Difference, Still, Words, round};
use super::wording::names_fault;
use super::{Analysis, DetectError, Film, bar};
use crate::picture::Area;
use crate::script::{Expectation, FramePath, Key, Step, StepKind, Template, Touch};
use crate::vision::text::likeness;
use crate::vision::{ModelError, Scene};

/// What ends within this many dp of the top is in a status bar that a camera's cut-out has deepened.
const DEEP_STATUS_BAR: usize = 40;
/// Text read with less confidence is not expected: icons are read as letters below it.
const LEGIBLE: f32 = 0.92;
/// The most new lines that are read for one to name the symptom by.
const LINES_READ: usize = 6;
/// How far a recorder's bubble, or a mouse cursor, reaches in dp.
const BUBBLE: f32 = 56.0;
const CURSOR: f32 = 36.0;
/// "Pointer location" leaves a speck within this many dp of a tap.
const SPECK: f32 = 14.0;
/// A caret's cells are at most this wide, and this high.
const CARET: [usize; 2] = [16, 48];
/// A change this long after a touch may be no answer to it.
const SETTLED: Duration = Duration::from_millis(700);
/// A video that ends sooner after the last touch may end before the answer.
const TIME_TO_ANSWER: Duration = Duration::from_millis(300);
/// The most steps that it takes to stop a recorder in the notification shade.
const SHADE_STEPS: usize = 4;
/// A button's highlight reaches this many dp from the finger, and changes a channel by less than this.
const BUTTON: f32 = 56.0;
const TINT: u8 = 56;

/// Drops the last steps where they only leave the app, as a reporter does to stop the recorder.
pub fn drop_leaving(drafts: &mut Vec<Draft>, film: &mut Film<'_>) -> Result<(), DetectError> {
    let Some(end) = drafts.last().map(|last| last.after) else {
        return Ok(());
    };
    for index in drafts.len().saturating_sub(SHADE_STEPS).max(1)..drafts.len() {
        let draft = &drafts[index];
        let leaves = match &draft.step.kind {
            StepKind::Key(Key::Home | Key::Recents) => index + 1 == drafts.len(),
            StepKind::Touch(Touch::Swipe(pull)) if pull.from.y < 0.05 && pull.to.y > 0.1 => {
                let (app, last) = (film.still(draft.before)?, film.still(end)?);
                let shade = film.still(draft.after)?;
                // A notification that opens something is part of the report.
                let stays = |still: &Still| !still.difference(&last).is_new_screen();
                shade.difference(&app).is_new_screen() && (stays(&app) || stays(&shade))
            }
            _ => false,
        };
        if leaves {
            drafts.truncate(index);
            break;
        }
    }
    Ok(())
}

/// The `expect` steps for what `last` brought about. `frame` stands for the path of its answer.
pub fn expectations(
    last: &Draft,
    rests: &[Range<Duration>],
    frame: FramePath,
    analysis: &Analysis,
    film: &mut Film<'_>,
) -> Result<Vec<Draft>, DetectError> {
    let (before, after) = (film.still(last.before)?, film.still(last.after)?);
    let expect = |expectation, label, area, shown| {
        let step = Step {
            time: Some(shown),
            label,
            widget: Some(after.bounds(area)),
            ..Step::new(StepKind::Expect(expectation))
        };
        Draft {
            before: last.before,
            ..Draft::new((step, shown))
        }
    };
    let text = |words: &Words| Expectation::Text(Template::literal(&words.text));
    let (mut found, app) = (Vec::new(), app_area(&after));
    let mut change = after.difference(&before);

    // A toast may be gone by the end, and each Android draws it differently: only its text counts.
    for shown in answers(last, rests).into_iter().take(8) {
        let still = film.still(shown)?;
        let fleeting = still.difference(&after).toast();
        let over_keys = || {
            change
                .toast()
                .filter(|it| shown == last.after && it.top >= app.bottom)
        };
        let new = |toast: &Area| still.difference(&before).share_of(*toast) > 0.5;
        if let Some(toast) = fleeting.or_else(over_keys).filter(new) {
            let lines = still.read_all(&still.lines(toast)?)?;
            if let Some(line) = lines.iter().find(|line| is_telling(line)) {
                found.push(expect(text(line), None, line.area, shown));
                change.ignore(toast);
                break;
            }
        }
    }

    let parts = app_changes(change, app, last, &after, analysis, film);
    let resting = rests.iter().any(|rest| rest.contains(&last.after));
    if last.after < last.end + TIME_TO_ANSWER && (parts.is_empty() || !resting) {
        return Ok(found);
    }
    let changed = parts.iter().copied().reduce(Area::union);
    let is_tint = changed.is_some_and(|area| only_tints_button(last, area, &before, &after));
    let Some(changed) = changed.filter(|_| !is_tint) else {
        if found.is_empty() {
            // The app did nothing, which may be the bug; or the reporter was pointing at it.
            let mut stays = expect(Expectation::Frame(frame), None, app, last.after);
            stays.before = if is_tint { last.after } else { last.before };
            found.push(stays);
        }
        return Ok(found);
    };
    let band = Area {
        top: changed.top.saturating_sub(16).max(app.top),
        bottom: (changed.bottom + 16).min(app.bottom),
        ..app
    };
    let mut lines = after.lines(band)?;
    lines.retain(|line| parts.iter().any(|part| part.shared_with(*line).is_some()));
    let one_line = matches!(lines[..], [line] if covers(line, changed));
    // Headings first, and otherwise from the top.
    let usual = lines.iter().map(|line| line.height()).sum::<usize>() / lines.len().max(1);
    lines.sort_by_key(|line| std::cmp::Reverse((4 * line.height() / usual.max(1)).max(4)));
    lines.truncate(LINES_READ);
    let summary = summary(&lines, &before, &after)?;
    found.push(match summary {
        Some(line) if one_line => expect(text(&line), None, line.area.union(changed), last.after),
        _ => {
            let label = summary.map(|line| line.text);
            expect(Expectation::Frame(frame), label, changed, last.after)
        }
    });
    Ok(found)
}

/// Whether all that `changed` is the faint highlight that a tap leaves on its button.
fn only_tints_button(last: &Draft, changed: Area, before: &Still, after: &Still) -> bool {
    let StepKind::Touch(Touch::Tap { at, .. }) = last.step.kind else {
        return false;
    };
    let button = round(after.place(at), [BUTTON; 2]);
    changed.union(button) == button && after.most_apart(before, changed) < TINT
}

/// The screen without the system's bars and the keyboard.
fn app_area(still: &Still) -> Area {
    let mut app = bar::app_area(still);
    if let Some(keys) = Scene::new(&still.picture, Some(still.px_per_dp)).keyboard() {
        app.bottom = app.bottom.min(still.place(keys.top_left)[1] as usize);
    }
    app
}

/// The changed parts of the app, without the recorder, the cursor, and what moves by itself.
fn app_changes(
    mut change: Difference,
    app: Area,
    last: &Draft,
    after: &Still,
    analysis: &Analysis,
    film: &Film<'_>,
) -> Vec<Area> {
    let (seen, whole) = (&analysis.seen, after.whole());
    let place = |time, point| after.place(analysis.viewport(time).locate(point));
    let mut overlays: Vec<Area> = (analysis.gestures.iter())
        .filter(|gesture| gesture.on_recorder)
        .map(|gesture| round(place(last.after, gesture.down().point), [BUBBLE; 2]))
        .collect();
    if let StepKind::Touch(Touch::Tap { at, .. }) = last.step.kind {
        overlays.push(round(after.place(at), [SPECK; 2]));
    }
    for time in [last.before, last.after] {
        for blank in film.blanked(time) {
            change.ignore(after.area(blank));
        }
        let cursor = seen.cursor_at(time);
        overlays.extend(cursor.map(|point| round(place(time, point), [CURSOR; 2])));
    }
    for outside in [
        Area {
            bottom: app.top,
            ..whole
        },
        Area {
            top: app.bottom,
            ..whole
        },
        Area {
            right: app.left,
            ..whole
        },
        Area {
            left: app.right,
            ..whole
        },
    ] {
        change.ignore(outside);
    }
    let mut parts = change.parts();
    parts.retain(|part| {
        let caret = part.width() <= CARET[0] && part.height() <= CARET[1];
        let beats = unprompted(after.pixels(*part), last, analysis, film);
        let restless = beats >= if caret { 2 } else { 3 };
        let overlaid = overlays
            .iter()
            .any(|it| it.shared_with(*part) == Some(*part));
        !(restless || overlaid || part.bottom <= DEEP_STATUS_BAR)
    });
    parts
}

/// How often, round the `last` step, just these `pixels` change long after any touch, when they go
/// on doing so to the end: as a clock, a caret or a spinner does.
fn unprompted(pixels: Area, last: &Draft, analysis: &Analysis, film: &Film<'_>) -> usize {
    let prompted = |at: Duration| {
        let begun = analysis.gestures.partition_point(|it| it.down().at <= at);
        analysis.gestures[..begun]
            .last()
            .is_some_and(|it| at < it.end() + SETTLED)
    };
    let alike = |area: Area| {
        let [less, more] = [
            area.size().min(pixels.size()),
            area.size().max(pixels.size()),
        ];
        area.shared_with(pixels).is_some() && more < 6 * less
    };
    let changes = film.changes(last.before.saturating_sub(4 * SETTLED), last.after);
    let mut times: Vec<Duration> = changes
        .filter(|it| alike(it.area) && !prompted(it.at))
        .map(|it| it.at)
        .collect();
    times.dedup_by(|later, earlier| *later - *earlier < SETTLED / 2);
    let goes_on = times
        .last()
        .is_some_and(|at| *at + 2 * SETTLED > last.after);
    if goes_on { times.len() } else { 0 }
}

/// Whether `changed`, which is counted in cells, lies within a line.
fn covers(line: Area, changed: Area) -> bool {
    const SLACK: usize = 8;
    // A longer text before it leaves a change beside the line.
    line.top <= changed.top + SLACK
        && changed.bottom <= line.bottom + SLACK
        && line.left <= changed.left + 4 * SLACK
        && changed.right <= line.right + 4 * SLACK
}

/// The new line that best names a change: one that tells of a fault, or else the largest.
fn summary(lines: &[Area], before: &Still, after: &Still) -> Result<Option<Words>, ModelError> {
    let mut read = after.read_all(lines)?;
    read.retain(is_telling);
    read.sort_by_key(|line| !names_fault(&line.text));
    for line in read {
        let old = before.read(line.area)?.text;
        if old != line.text && (lines.len() == 1 || likeness(&old, &line.text) < 1.0) {
            return Ok(Some(line));
        }
    }
    Ok(None)
}

/// Whether a line is surely read, and will say the same at another time of day.
fn is_telling(line: &Words) -> bool {
    let clock = |it: &[u8]| it[1] == b':' && [0, 2, 3].iter().all(|&at| it[at].is_ascii_digit());
    line.confidence >= LEGIBLE
        && (line.text.chars().filter(|it| it.is_alphanumeric()).count() > 1
            || line.text.chars().any(|it| it.is_ascii_digit()))
        && !line.text.as_bytes().windows(4).any(clock)
}
