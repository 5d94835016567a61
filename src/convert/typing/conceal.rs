//! A secret passage → the parts of the film that could give it away.

use std::time::Duration;

use super::burst::LAG;
use super::grey::{area, background, cropped};
use super::passage::Passage;
use super::touches::Touch;
use crate::convert::{Analysis, Film, Secret, box_of};
use crate::geometry::shifted;
use crate::picture::{Area, Plane};
use crate::video::VideoError;
use crate::vision::ops;

/// A press may show this long before it is timed, and its pop-up this long after its dot.
const BEFORE_LANDING: Duration = Duration::from_millis(100);
const AFTER_FADE: Duration = Duration::from_millis(120);
/// The field, or its surroundings, are found again above this correlation.
const FOUND: f32 = 0.8;
/// A field that correlates less than this with its masked self may have been unmasked.
const SAME_TEXT: f32 = 0.93;
/// A frame in which more than this share changes leads to another screen.
const NEW_SCREEN: f32 = 0.3;
/// A screen takes this long to make way for the next.
const TRANSITION: Duration = Duration::from_millis(500);
/// The field is looked for until it has been away for this many touches.
const MOST_AWAY: usize = 12;

/// What to blank for `passage`: everything while keys are pressed, since pop-ups and crosshairs
/// reach anywhere; then the keyboard; and the field for as long as it shows.
pub fn secrets(
    passage: &Passage,
    touches: &[Touch],
    analysis: &Analysis,
    film: &mut Film<'_>,
) -> Result<Vec<Secret>, VideoError> {
    let [start, end] = passage.span();
    let size = film.size(start);
    let screen = area(0..size[0] as usize, 0..size[1] as usize);
    let secret = |start, end, part| Secret {
        start,
        end,
        areas: vec![box_of(part, size)],
    };
    let later = &touches[touches.partition_point(|touch| touch.down <= end)..];
    let next = later
        .first()
        .map_or(analysis.seen.length, |touch| touch.down);
    let mut secrets = Vec::new();
    if let Some(last) = passage.presses.last() {
        // The still frames before the first press and after the last belong to other steps.
        let seen = &analysis.seen;
        let first = seen
            .span(seen.showing(start.saturating_sub(BEFORE_LANDING)))
            .end;
        let faded = analysis.gestures[last.gesture].shown_until().max(last.up) + AFTER_FADE;
        let quiet = shifted(seen.span(seen.showing(faded)).start, -0.001).max(last.up);
        secrets.push(secret(first.min(last.up), quiet, screen));
        // Pointer location leaves a trail on the last key until the next touch.
        let keys = last.press.iter().map(|press| press.keyboard.area());
        secrets.extend(keys.map(|keys| secret(quiet, next, keys)));
    }
    let Some(burst) = passage.bursts.last() else {
        // With no field to blank, a letter that shows briefly could be anywhere.
        secrets.push(secret(start, next.min(end + 2 * LAG), screen));
        return Ok(secrets);
    };
    for burst in &passage.bursts {
        secrets.push(secret(start, end, burst.line));
    }
    let (line, text) = (burst.line, &burst.last().text);
    // Letters are wider than bullets, and centred text grows both ways.
    let spread = text.len().max(line.height()) * 2;
    let centred = burst.states[0].text.end > text.start + line.height();
    let left = text
        .start
        .saturating_sub(if centred { spread } else { line.height() / 3 });
    let field = area(
        left..line.right.min(text.end + spread),
        line.top.saturating_sub(2)..screen.bottom.min(line.bottom + 2),
    );
    let times = later.iter().map(|touch| shifted(touch.down, -0.001));
    let typed = ops::luma(&*film.shown(burst.end())?);
    let mut tracker = Tracker {
        field,
        text: cropped(&typed, field),
        screen: typed,
    };
    let strip = passage
        .presses
        .iter()
        .find_map(|touch| touch.press.as_ref())
        .map(|press| press.keyboard.strip());
    let (mut since, mut place, mut away) = (start, Some(field), 0);
    for time in times.chain([analysis.seen.length]) {
        let found = tracker.find(&ops::luma(&*film.shown(time)?));
        if since == start {
            tracker.text = cropped(&tracker.screen, tracker.field);
        }
        // A keyboard may offer unmasked text as a suggestion.
        if let Some(strip) = strip.filter(|_| found.is_some() && tracker.has_new_text()) {
            secrets.push(secret(since.max(end), time + TRANSITION, strip));
        }
        let ticks = &analysis.seen.ticks[analysis.seen.showing(since.max(end)) + 1..];
        let mut ticks = ticks.iter().take_while(|tick| tick.at <= time);
        let left = ticks
            .find(|tick| tick.changed > NEW_SCREEN)
            .filter(|_| found.is_none());
        let until = left.map_or(time, |tick| time.min(tick.at + TRANSITION));
        secrets.extend(place.map(|part| secret(since, until, part)));
        secrets.extend(
            found
                .filter(|_| found != place)
                .map(|part| secret(since, time, part)),
        );
        (since, place) = (time, found.or(place.filter(|_| left.is_none())));
        away = if place.is_some() { 0 } else { away + 1 };
        if away > MOST_AWAY {
            break;
        }
    }
    Ok(secrets)
}

/// Follows a field up and down the screen: by its text, or by its surroundings once that has changed.
struct Tracker {
    field: Area,
    /// The field as it was left, and the screen on which it was last found.
    text: Plane,
    screen: Plane,
}

impl Tracker {
    fn has_new_text(&self) -> bool {
        let matches = ops::best_matches(&self.screen, self.field, &self.text, 1);
        matches.first().is_none_or(|(_, score)| *score < SAME_TEXT)
    }

    fn find(&mut self, screen: &Plane) -> Option<Area> {
        if Area::of(screen) != Area::of(&self.screen) {
            return None;
        }
        let (field, height) = (self.field, self.field.height());
        let round = Area {
            left: 0,
            right: screen.width,
            ..field.grown(2 * height, screen)
        };
        let mut without_text = self.screen.clone();
        let tone = background(&self.screen, field);
        (field.top..field.bottom)
            .for_each(|y| without_text.row_mut(y)[field.left..field.right].fill(tone));
        let looks = [
            (&self.screen, round),
            (&without_text, round),
            (&self.screen, field),
        ];
        // A form's fields look alike, so the old place comes first.
        let here = looks.map(|(old, part)| (old, part, part));
        let anywhere = looks.map(|(old, part)| {
            (
                old,
                part,
                Area {
                    top: 0,
                    bottom: screen.height,
                    ..part
                },
            )
        });
        let shift = here
            .into_iter()
            .chain(anywhere)
            .find_map(|(old, part, within)| {
                let (at, score) =
                    ops::best_matches(screen, within, &cropped(old, part), 1).pop()?;
                (FOUND..=1.01)
                    .contains(&score)
                    .then_some(at.top + field.top - part.top)
            })?;
        self.field = Area {
            top: shift,
            bottom: shift + height,
            ..field
        };
        self.screen = screen.clone();
        Some(self.field)
    }
}
