//! A screen → the keyboard or number pad on it, found by its rows of evenly spread marks.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::grey::{area, centre, pixels};
use super::touches::HIGHEST_KEY;
use crate::picture::{Area, Picture, Plane};
use crate::vision::{ModelError, ops};

/// The least step of brightness round a key's label. The borders of keys are mostly fainter.
const LABEL_CONTRAST: u8 = 44;
/// The largest mark on a key, in dp. Outlines of whole keys are larger.
const LARGEST_DP: f32 = 34.0;
/// The least height of a letter or digit, in dp.
const SMALLEST_DP: f32 = 7.5;
/// Marks less than this many dp apart form one label.
const LABEL_GAP_DP: f32 = 3.5;
/// The least keys in the first two rows. A calendar has at most eight in any.
const KEYS: [usize; 2] = [9, 7];
/// The distance between rows in dp: of a keyboard, and of a number pad.
const PITCH_DP: Range<f32> = 28.0..80.0;
const PAD_PITCH_DP: Range<f32> = 34.0..120.0;
/// A lower row has a key within this share of the width from each side; a navigation bar has not.
const SIDE: f32 = 0.17;
/// A keyboard still shows while at most this share of its labels is hidden, as by a key's pop-up.
const MOST_HIDDEN: f32 = 0.25;
/// The pages of keyboards that are remembered.
const REMEMBERED: usize = 6;

/// Whose keys they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// The system's keyboard, with letters or symbols.
    Keyboard,
    /// The system's number pad.
    NumberPad,
    /// A dialler or PIN pad that is part of the app.
    App,
}

/// One row of keys.
pub struct KeyRow {
    pub y: f32,
    /// The box of each key's label, from the left.
    pub keys: Vec<Area>,
    /// What each says, once it has been read.
    pub labels: OnceCell<Vec<Option<char>>>,
}

/// One page of a keyboard.
pub struct Keyboard {
    pub owner: Owner,
    /// From the top.
    pub rows: Vec<KeyRow>,
    /// The distance between rows, and between keys.
    pub pitch: f32,
    pub key_width: f32,
    /// The screen on which it was found.
    pub screen: Plane,
}

/// The pages seen so far, so that each is read once.
#[derive(Default)]
pub struct Keyboards(Vec<Rc<Keyboard>>);

impl Keyboards {
    /// The keyboard that `picture` shows.
    pub fn on(&mut self, picture: &Picture, dp: f32) -> Result<Option<Rc<Keyboard>>, ModelError> {
        let screen = ops::luma(picture);
        let hidden = self.0.iter().map(|known| (known.hidden_on(&screen), known));
        let likest = hidden.min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, known)) = likest.filter(|(hidden, _)| *hidden <= MOST_HIDDEN) {
            return Ok(Some(known.clone()));
        }
        let marks = marks(&screen, dp);
        let Some(mut found) =
            full_keyboard(&marks, &screen, dp).or_else(|| pad(&marks, &screen, dp))
        else {
            return Ok(None);
        };
        let same_place = |known: &Rc<Keyboard>| {
            (known.owner, found.owner) == (Owner::Keyboard, Owner::Keyboard)
                && (known.rows[0].y - found.rows[0].y).abs() < 0.15 * found.pitch
                && (known.pitch - found.pitch).abs() < 0.15 * found.pitch
        };
        if !self.0.iter().any(same_place) && !found.reads_as_keys()? {
            return Ok(None);
        }
        if found.owner == Owner::App && found.is_docked_pad() {
            found.owner = Owner::NumberPad;
        }
        self.0.truncate(REMEMBERED - 1);
        self.0.insert(0, Rc::new(found));
        Ok(self.0.first().cloned())
    }
}

impl Keyboard {
    /// All its keys.
    pub fn area(&self) -> Area {
        let [top, bottom] = [self.rows[0].y, self.rows[self.rows.len() - 1].y];
        let rows = (top - self.pitch / 2.0) as usize..(bottom + self.pitch / 2.0) as usize;
        area(0..self.screen.width, rows).grown(0, &self.screen)
    }

    /// Whether `x` is further from the screen's sides than an edge gesture begins.
    pub fn is_clear_of_sides(&self, x: f32) -> bool {
        x.min(self.screen.width as f32 - x) > 0.2 * self.key_width
    }

    /// The share of its labels that look otherwise on `screen`.
    fn hidden_on(&self, screen: &Plane) -> f32 {
        if Area::of(screen) != Area::of(&self.screen) {
            return 1.0;
        }
        let differs = |key: &&Area| {
            let pairs = pixels(screen, **key).zip(pixels(&self.screen, **key));
            8 * pairs
                .filter(|(a, b)| a.abs_diff(*b) > LABEL_CONTRAST)
                .count()
                > key.size()
        };
        let keys = self.rows.iter().flat_map(|row| &row.keys);
        keys.clone().filter(differs).count() as f32 / keys.count() as f32
    }

    /// The system's pads fill the width at the foot of the screen. Those with three columns are
    /// flatter than an app's, and those with more have their own Delete key at the right.
    fn is_docked_pad(&self) -> bool {
        let (width, height) = (self.screen.width as f32, self.screen.height as f32);
        let low = height - self.rows[3].y < 2.2 * self.pitch;
        let flat = self.key_width > 0.3 * width && self.key_width > 2.1 * self.pitch;
        let side_keys = self.delete_row().is_some_and(|row| row < 3);
        low && (flat || side_keys)
    }
}

/// The boxes of the small marks on the lower part of `screen`.
fn marks(screen: &Plane, dp: f32) -> Vec<Area> {
    let top = (HIGHEST_KEY * screen.height as f32) as usize;
    let mut edges = Plane::filled(screen.width, screen.height - top - 1, 0);
    for y in 0..edges.height {
        let (row, below) = (screen.row(top + y), screen.row(top + y + 1));
        let steps = row.iter().zip(&row[1..]).zip(below);
        for (edge, ((here, right), below)) in edges.row_mut(y).iter_mut().zip(steps) {
            *edge = u8::from(here.abs_diff(*right).max(here.abs_diff(*below)) >= LABEL_CONTRAST);
        }
    }
    let blobs = ops::blobs(&edges).into_iter();
    blobs
        .filter(|(mark, pixels)| {
            *pixels >= 4 && mark.width().max(mark.height()) as f32 <= LARGEST_DP * dp
        })
        .map(|(mark, _)| {
            area(
                mark.left..mark.right + 1,
                top + mark.top..top + mark.bottom + 1,
            )
        })
        .map(|mark| mark.grown(0, screen))
        .collect()
}

/// `marks` from the left, with close neighbours joined.
fn labels(marks: impl Iterator<Item = Area>, dp: f32) -> Vec<Area> {
    let mut labels: Vec<Area> = marks.collect();
    labels.sort_by_key(|mark| mark.left);
    labels.dedup_by(|next, kept| {
        let close = (next.left as f32) < kept.right as f32 + LABEL_GAP_DP * dp;
        *kept = if close { kept.union(*next) } else { *kept };
        close
    });
    labels
}

/// The keys at height `y`, without the small hints in their corners.
fn key_row(marks: &[Area], y: f32, pitch: f32, dp: f32) -> KeyRow {
    let on_row = |mark: &Area| (-0.2..0.28).contains(&((centre(*mark)[1] - y) / pitch));
    KeyRow {
        y,
        keys: labels(marks.iter().copied().filter(on_row), dp),
        labels: OnceCell::new(),
    }
}

/// The heights at which many lone marks stand side by side, from the top, each with their number.
fn crowded_rows(marks: &[Area], width: f32, dp: f32) -> Vec<(f32, usize)> {
    let seeds = marks
        .iter()
        .filter(|m| m.height() as f32 >= SMALLEST_DP * dp);
    let mut heights: Vec<usize> = seeds.map(|mark| (mark.top + mark.bottom) / 2).collect();
    heights.sort_unstable();
    heights.dedup();
    let mut rows = Vec::new();
    for y in heights {
        let crossing = marks.iter().filter(|m| (m.top..m.bottom).contains(&y));
        let mut keys = labels(crossing.copied(), dp);
        keys.retain(|key| key.width() as f32 <= (LARGEST_DP * dp).min(width / 12.0));
        keys.dedup_by(|next, kept| centre(*next)[0] - centre(*kept)[0] < width / 20.0);
        if keys.len() >= KEYS[1] && (keys[keys.len() - 1].right - keys[0].left) as f32 > width / 2.0
        {
            let mut middles: Vec<f32> = keys.iter().map(|key| centre(*key)[1]).collect();
            middles.sort_by(f32::total_cmp);
            let weight: usize = keys.iter().map(|key| key.height()).sum();
            rows.push((weight, middles[middles.len() / 2], keys.len()));
        }
    }
    rows.sort_by_key(|(weight, ..)| std::cmp::Reverse(*weight));
    let mut kept: Vec<(f32, usize)> = Vec::new();
    for (_, y, keys) in rows {
        if kept
            .iter()
            .all(|row| (row.0 - y).abs() > 0.8 * PITCH_DP.start * dp)
        {
            kept.push((y, keys));
        }
    }
    kept.sort_by(|a, b| a.0.total_cmp(&b.0));
    kept
}

fn full_keyboard(marks: &[Area], screen: &Plane, dp: f32) -> Option<Keyboard> {
    let width = screen.width as f32;
    let crowded = crowded_rows(marks, width, dp);
    let pair = |pair: &[(f32, usize)]| {
        let [(first, keys), (second, _)] = [pair[0], pair[1]];
        let mut pitch = second - first;
        if keys < KEYS[0] || !PITCH_DP.contains(&(pitch / dp)) {
            return None;
        }
        let mut rows = Vec::from([first, second].map(|y| key_row(marks, y, pitch, dp)));
        while rows.len() < 5 {
            let above = rows[rows.len() - 1].y;
            let mut seen = crowded.iter().map(|row| row.0);
            let seen = seen.find(|y| (y - above - pitch).abs() < 0.3 * pitch);
            pitch = seen.map_or(pitch, |y| pitch.max(y - above));
            let row = key_row(marks, seen.unwrap_or(above + pitch), pitch, dp);
            let spans = match &row.keys[..] {
                [left, _, .., right] => {
                    (left.left as f32) < SIDE * width && right.right as f32 > (1.0 - SIDE) * width
                }
                _ => false,
            };
            if !spans && rows.len() >= 4 {
                break;
            }
            rows.push(row);
        }
        let docked = screen.height as f32 - rows[rows.len() - 1].y < 2.5 * pitch + 20.0 * dp;
        (docked && rows[2].keys.len() >= 5).then(|| Keyboard {
            owner: Owner::Keyboard,
            key_width: width / keys as f32,
            rows,
            pitch,
            screen: screen.clone(),
        })
    };
    crowded.windows(2).find_map(pair)
}

/// Nine digits of one size in a square grid, and the row below them.
fn pad(marks: &[Area], screen: &Plane, dp: f32) -> Option<Keyboard> {
    let alike = |a: Area, b: Area| 5 * a.height().abs_diff(b.height()) <= a.height();
    let level = |a: Area, b: Area| alike(a, b) && (centre(a)[1] - centre(b)[1]).abs() < 4.0 * dp;
    let tall = |mark: &Area| mark.height() as f32 >= 1.3 * SMALLEST_DP * dp;
    let tall: Vec<Area> = marks.iter().copied().filter(tall).collect();
    let alone = |&a: &Area| {
        let beside = |&b: &Area| a != b && level(a, b) && a.left.abs_diff(b.left) < 2 * a.height();
        a.width() < a.height() && !tall.iter().any(beside)
    };
    let digits: Vec<Area> = tall.iter().copied().filter(alone).collect();
    let grid = |one: Area, five: Area| {
        let ([x, y], [x5, y5]) = (centre(one), centre(five));
        let (across, pitch) = (x5 - x, y5 - y);
        let filled = |cell: usize| {
            let [x, y] = [
                x + (cell % 3) as f32 * across,
                y + (cell / 3) as f32 * pitch,
            ];
            digits.iter().any(|&digit| {
                let at = centre(digit);
                alike(one, digit)
                    && (at[0] - x).abs() < 0.25 * across
                    && (at[1] - y).abs() < 5.0 * dp
            })
        };
        let fits = across > 0.12 * screen.width as f32 && PAD_PITCH_DP.contains(&(pitch / dp));
        (fits && (0..9).all(filled)).then(|| {
            let row = |index: usize| {
                let mut row = key_row(marks, y + index as f32 * pitch, pitch, dp);
                // The letters beside or below a digit are no key of their own.
                row.keys.retain(|&key| centre(key)[0] > x - across / 2.0);
                row.keys
                    .dedup_by(|next, kept| centre(*next)[0] - centre(*kept)[0] < across / 2.0);
                row
            };
            Keyboard {
                owner: Owner::App,
                rows: (0..4).map(row).collect(),
                pitch,
                key_width: across,
                screen: screen.clone(),
            }
        })
    };
    (digits.iter()).find_map(|&one| digits.iter().find_map(|&five| grid(one, five)))
}
