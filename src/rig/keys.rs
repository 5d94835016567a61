//! Text and keys → taps on the keyboard and the navigation bar that the screen shows.

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Rig;
use crate::convert::bar::{self, Button};
use crate::convert::still::{Still, middle, text_status};
use crate::convert::typing::{KeyRow, Keyboard, Keyboards, Meaning, Owner};
use crate::device::{Device, DeviceError, Key};
use crate::geometry::ScreenPoint;
use crate::picture::{Area, Picture};
use crate::touch::{Mapping, Release, Stroke, Touch};
use crate::vision::ModelError;

/// How long a keyboard or a bar may take to show.
const PATIENCE: Duration = Duration::from_secs(5);
/// Looks after which a screen that keeps changing, as with a caret, is read anyway.
const SETTLING_LOOKS: usize = 2;
/// Changes of page that are tried for one character: to symbols, more symbols, letters, capitals.
const MOST_TURNS: usize = 5;
/// The share of a keyboard's width at which Shift and the key to the symbols lie.
const TURNERS: f32 = 0.065;

/// A page of keys: what each does, and its place in pixels.
struct Page {
    keys: Vec<(Meaning, [f32; 2])>,
    /// Shift, or on a page of symbols the key to more of them; and the key between letters and symbols.
    turners: Option<[[f32; 2]; 2]>,
}

impl Page {
    fn read(keyboard: &Keyboard) -> Result<Self, ModelError> {
        let (rows, mut keys) = (&keyboard.rows, Vec::new());
        let places = rows
            .iter()
            .flat_map(|row| row.keys.iter().map(|key| [middle(*key)[0], row.y]));
        let full = keyboard.owner == Owner::Keyboard;
        let space_bar = full.then(|| [keyboard.screen.width as f32 / 2.0, rows[rows.len() - 1].y]);
        for place in space_bar.into_iter().chain(places) {
            keys.extend(keyboard.meaning_at(place)?.map(|meaning| (meaning, place)));
        }
        // Their icons are thin and may not be found, but every layout has them in the same place.
        let x = TURNERS * keyboard.screen.width as f32;
        let turners = [2, 1].map(|up| [x, rows[rows.len() - up].y]);
        let writes = |at: &[f32; 2]| matches!(keyboard.meaning_at(*at), Ok(Some(Meaning::Character(c))) if c.is_alphanumeric());
        let turners = Some(turners).filter(|it| full && !it.iter().any(writes));
        Ok(Self { keys, turners })
    }

    fn find(&self, test: impl Fn(Meaning) -> bool) -> Option<[f32; 2]> {
        self.keys
            .iter()
            .find(|(meaning, _)| test(*meaning))
            .map(|(_, at)| *at)
    }

    fn characters(&self) -> impl Iterator<Item = char> {
        self.keys.iter().filter_map(|(meaning, _)| match meaning {
            Meaning::Character(character) => Some(*character),
            _ => None,
        })
    }

    fn count(&self, test: fn(char) -> bool) -> usize {
        self.characters().filter(|it| test(*it)).count()
    }

    /// The key that leads towards `wanted`, after `turns` others have not.
    fn turner(&self, wanted: char, turns: usize) -> Option<[f32; 2]> {
        let [shift, symbols] = self.turners?;
        let has_letters = self.count(char::is_alphabetic) > 15;
        let other_case =
            |it| matches!(it, Meaning::Character(c) if c.to_lowercase().eq(wanted.to_lowercase()));
        let more_symbols = !has_letters && !wanted.is_alphabetic() && turns < 3;
        Some(if self.find(other_case).is_some() || more_symbols {
            shift
        } else {
            symbols
        })
    }
}

/// A camera may lose the thin marks in the space bar's row. Every key above would then be taken
/// for the one below it, so a keyboard that ends in letters is given that row, with its Enter key.
fn with_bottom_row(mut keyboard: Keyboard) -> Result<Keyboard, ModelError> {
    let (width, last) = (
        keyboard.screen.width as f32,
        keyboard.rows[keyboard.rows.len() - 1].y,
    );
    let middle = keyboard.meaning_at([width / 2.0, last])?;
    let (x, y, reach) = (
        (1.0 - TURNERS) * width,
        last + keyboard.pitch,
        keyboard.key_width / 4.0,
    );
    if keyboard.owner == Owner::Keyboard
        && matches!(middle, Some(Meaning::Character(it)) if it != ' ')
        && y + keyboard.pitch / 2.0 < keyboard.screen.height as f32
    {
        let [left, top, right, bottom] =
            [x - reach, y - reach, x + reach, y + reach].map(|it| it as usize);
        let keys = vec![
            Area {
                left,
                top,
                right,
                bottom,
            }
            .grown(0, &keyboard.screen),
        ];
        keyboard.rows.push(KeyRow {
            y,
            keys,
            labels: Default::default(),
        });
    }
    Ok(keyboard)
}

/// Why `key`, or with `None` any text, cannot be pressed, if it cannot.
pub fn objection(key: Option<Key>) -> Option<String> {
    match key {
        Some(Key::Back | Key::Home | Key::Recents) => None,
        None | Some(Key::Enter | Key::Search | Key::Next | Key::Delete) => {
            text_status().err().map(|error| error.to_string())
        }
        Some(_) => {
            Some("a robot can press only keys that are on the screen; write a tap instead".into())
        }
    }
}

/// What `read` finds on the screen once that is at rest.
fn await_on_screen<T>(
    rig: &mut Rig,
    what: &str,
    read: impl Fn(&mut Rig, Picture) -> Result<Option<T>, ModelError>,
) -> Result<T, DeviceError> {
    let deadline = Instant::now() + PATIENCE;
    let mut picture = rig.picture(Instant::now())?;
    loop {
        for _ in 0..SETTLING_LOOKS {
            if std::mem::replace(&mut picture, rig.picture(Instant::now())?) == picture {
                break;
            }
        }
        match read(rig, picture.clone()) {
            Ok(Some(found)) => return Ok(found),
            Ok(None) if Instant::now() < deadline => {}
            Ok(None) => {
                return Err(DeviceError::NotSent(format!(
                    "the camera sees no {what}; write taps instead"
                )));
            }
            Err(error) => return Err(DeviceError::NotSent(error.to_string())),
        }
    }
}

fn page(rig: &mut Rig) -> Result<Page, DeviceError> {
    await_on_screen(rig, "keyboard", |rig, picture| {
        let px_per_dp = rig.geometry().px_per_dp();
        let keyboard = Keyboards::default().on(&picture, px_per_dp)?;
        let keyboard = keyboard.and_then(Rc::into_inner);
        keyboard
            .map(|it| Page::read(&with_bottom_row(it)?))
            .transpose()
    })
}

fn play(rig: &mut Rig, touch: &Touch) -> Result<(), DeviceError> {
    let mapping = Mapping {
        recorded: None,
        target: rig.geometry(),
        long_press: rig.describe().long_press,
    };
    rig.perform(&crate::device::Action::Touch(mapping.compile(touch)))
}

fn tap(rig: &mut Rig, [x, y]: [f32; 2]) -> Result<(), DeviceError> {
    let screen = rig.geometry();
    let at = ScreenPoint {
        x: x / screen.width as f32,
        y: y / screen.height as f32,
    };
    play(rig, &Touch::Tap { at, hold: None })
}

/// Types `text`, looking again only when the keys may have changed. No error repeats the text.
pub fn type_text(rig: &mut Rig, text: &str) -> Result<(), DeviceError> {
    let mut known: Option<Page> = None;
    for (index, wanted) in text.chars().enumerate() {
        let is_key = |meaning| match meaning {
            Meaning::Character(shown) => shown == wanted,
            Meaning::Action(_) => wanted == '\n',
            _ => false,
        };
        for turns in 0.. {
            let keys = known.take().map_or_else(|| page(rig), Ok)?;
            if let Some(at) = keys.find(is_key) {
                tap(rig, at)?;
                // A capital lets Shift go, and a space or a sign may press it or leave the symbols.
                let stays = wanted.is_alphanumeric() && keys.count(char::is_uppercase) < 5;
                known = stays.then_some(keys);
                break;
            }
            let Some(turner) = keys.turner(wanted, turns).filter(|_| turns < MOST_TURNS) else {
                return Err(DeviceError::MaybeSent(format!(
                    "character {} of the text is on none of the keys that were read ({}); write taps for it",
                    index + 1,
                    keys.characters().collect::<String>()
                )));
            };
            tap(rig, turner)?;
        }
    }
    Ok(())
}

pub fn press(rig: &mut Rig, key: Key) -> Result<(), DeviceError> {
    let wanted: &[Button] = match key {
        Key::Back => &[Button::Back, Button::HideKeyboard],
        Key::Home => &[Button::Home],
        Key::Recents => &[Button::Recents],
        _ => {
            let is_key = |meaning| match meaning {
                Meaning::Delete => key == Key::Delete,
                Meaning::Action(_) => key != Key::Delete,
                _ => false,
            };
            let missing =
                || DeviceError::NotSent("the keyboard on the screen has no such key".to_owned());
            let at = page(rig)?.find(is_key).ok_or_else(missing)?;
            return tap(rig, at);
        }
    };
    let touch = await_on_screen(rig, "navigation bar with that key", |rig, picture| {
        let still = Still::new(Arc::new(picture), rig.geometry().px_per_dp());
        Ok(navigation(&still, wanted))
    })?;
    play(rig, &touch)
}

/// A tap on one of the `wanted` buttons or, where the phone goes back by gestures, that gesture.
fn navigation(still: &Still, wanted: &[Button]) -> Option<Touch> {
    let [width, height] = [still.whole().width(), still.whole().height()].map(|dp| dp as f32);
    let point = |[x, y]: [f32; 2]| ScreenPoint {
        x: x / width,
        y: y / height,
    };
    let Some(area) = bar::button_bar(still) else {
        let [from, to] = [5.0, 120.0].map(|x| point([x, 0.4 * height]));
        let stroke = Stroke {
            release: Release::Rest,
            ..Stroke::straight(from, to, Duration::from_millis(250))
        };
        return (wanted.contains(&Button::Back) && bar::has_handle(still))
            .then_some(Touch::Swipe(stroke));
    };
    let [x, y] = middle(area);
    let along = (0..area.width().max(area.height()))
        .step_by(4)
        .map(|dp| dp as f32);
    let places = along.map(|dp| {
        if area.width() > area.height() {
            [dp, y]
        } else {
            [x, dp]
        }
    });
    let on_button: Vec<_> = places
        .filter(|&at| bar::button_at(still, at).is_some_and(|it| wanted.contains(&it)))
        .collect();
    let at = point(*on_button.get(on_button.len() / 2)?);
    Some(Touch::Tap { at, hold: None })
}
