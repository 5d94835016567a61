//! Gestures → touches in the pixels of the film, each with the key that it pressed, if any.

use std::rc::Rc;
use std::time::Duration;

use super::keyboard::{Keyboard, Keyboards, Owner};
use super::keys::Meaning;
use crate::convert::{Analysis, DetectError, Film, Indicator};
use crate::detect::Look;
use crate::geometry::{VideoPoint, shifted};
use crate::gesture::Kind;
use crate::picture::Area;

/// No keyboard reaches above this share of the screen's height.
pub const HIGHEST_KEY: f32 = 0.3;
/// How far a mouse cursor reaches from its tip, in dp: left and up, right, and down.
const CURSOR_REACH: [f32; 3] = [5.0, 17.0, 24.0];
/// A finger that covers more than this many keys' widths writes a word.
const GLIDE_KEYS: f32 = 1.6;
/// The faint end of a dot's fade outlasts its last sighting by this long.
const FADE: Duration = Duration::from_millis(120);

/// One finger's gesture.
#[derive(Clone)]
pub struct Touch {
    /// Its index in [`Analysis::gestures`].
    pub gesture: usize,
    pub kind: Kind,
    pub down: Duration,
    pub up: Duration,
    /// Where it landed.
    pub point: [f32; 2],
    /// Whether it was deduced from the screen's answer, so that typed text may have faked it.
    pub guessed: bool,
    pub press: Option<Press>,
}

/// A touch on a keyboard.
#[derive(Clone)]
pub struct Press {
    pub keyboard: Rc<Keyboard>,
    pub meaning: Meaning,
}

impl Touch {
    /// What it meant to the keyboard; `None` when it went to the app.
    pub fn meaning(&self) -> Option<Meaning> {
        self.press.as_ref().map(|press| press.meaning)
    }

    pub fn is_on_app_pad(&self) -> bool {
        (self.press.as_ref()).is_some_and(|press| press.keyboard.owner == Owner::App)
    }

    /// Whether typing goes on across it.
    pub fn types(&self) -> bool {
        !matches!(self.meaning(), None | Some(Meaning::Action(_)))
    }
}

/// Every touch on the app or on a keyboard, in order.
pub fn read(analysis: &Analysis, film: &mut Film<'_>) -> Result<Vec<Touch>, DetectError> {
    let (mut keyboards, mut touches) = (Keyboards::default(), Vec::new());
    let gestures = analysis.gestures.iter().enumerate();
    for (index, gesture) in gestures.filter(|(_, gesture)| !gesture.on_recorder) {
        let down = gesture.down().at;
        let point = film.pixel(down, gesture.down().point);
        let mut press = None;
        if point[1] > HIGHEST_KEY * film.size(down)[1] as f32 {
            let screen = film.screen(shifted(down, -0.001))?;
            if let Some(keyboard) = keyboards.on(&screen, film.px_per_dp(down))? {
                let samples = gesture.fingers[0].samples.iter();
                let path: Vec<_> = samples.map(|at| film.pixel(down, at.point)).collect();
                let meaning = meaning_of(&path, &keyboard)?;
                press = meaning.map(|meaning| Press { keyboard, meaning });
            }
        }
        touches.push(Touch {
            gesture: index,
            kind: gesture.kind,
            down,
            up: gesture.end(),
            point,
            guessed: gesture.inferred() || analysis.indicator == Indicator::Cursor,
            press,
        });
    }
    Ok(touches)
}

fn meaning_of(path: &[[f32; 2]], keyboard: &Keyboard) -> Result<Option<Meaning>, DetectError> {
    let [x, y] = path[0];
    let reach = path.iter().map(|at| (at[0] - x).hypot(at[1] - y));
    let glides = reach.fold(0.0, f32::max) > GLIDE_KEYS * keyboard.key_width;
    Ok(match keyboard.meaning_at(path[0])? {
        Some(Meaning::Suggestion) if glides => None,
        // A slide from the side of the screen is the system's Back gesture.
        Some(_) if glides && !keyboard.is_clear_of_sides(x) => None,
        Some(Meaning::Character(_)) if glides => Some(Meaning::Glide),
        Some(Meaning::Character(' ') | Meaning::Action(_)) if glides => Some(Meaning::Other),
        meaning => meaning,
    })
}

/// The boxes that dots and the mouse cursor cover at `time`.
pub fn indicators<'a>(
    analysis: &'a Analysis,
    film: &'a Film<'_>,
    time: Duration,
) -> impl Iterator<Item = Area> + 'a {
    let seen = &analysis.seen;
    let dp = film.px_per_dp(time);
    let round = move |point: VideoPoint, [back, right, down]: [f32; 3]| {
        let [x, y] = film.pixel(time, point);
        Area {
            left: (x - back) as usize,
            top: (y - back) as usize,
            right: (x + right) as usize,
            bottom: (y + down) as usize,
        }
    };
    let tick = seen.showing(time) as u32;
    let recent = &seen.sightings[seen.sightings.partition_point(|s| s.tick + 1 < tick)..];
    let cursors = recent
        .iter()
        .take_while(move |sighting| sighting.tick <= tick)
        .filter(|sighting| sighting.look == Look::Cursor && analysis.indicator == Indicator::Cursor)
        .map(move |sighting| round(sighting.point, CURSOR_REACH.map(|reach| reach * dp)));
    let [width, height] = film.size(time);
    let radius = 0.7 * analysis.indicator_size * width.min(height) as f32;
    let gestures = &analysis.gestures;
    let begun = &gestures[..gestures.partition_point(|gesture| gesture.down().at <= time)];
    let dots = (begun.iter().rev().take(4).flat_map(|g| &g.fingers))
        .filter(move |finger| time < finger.shown_until + FADE)
        .filter(|_| matches!(analysis.indicator, Indicator::Dot | Indicator::Custom))
        .filter_map(move |finger| finger.samples.iter().rfind(|sample| sample.at <= time))
        .map(move |sample| round(sample.point, [radius; 3]));
    cursors.chain(dots)
}
