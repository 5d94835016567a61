//! A place on a keyboard → what a press there means, from the labels and icons of its keys.

use std::collections::HashSet;

use super::grey::{area, background, centre, cropped, pixels, read_contrast, runs};
use super::keyboard::{Keyboard, Owner};
use crate::picture::{Area, Plane};
use crate::script::Key;
use crate::vision::{ModelError, ops};

/// The space bar covers at least these shares of the width.
const SPACE_BAR: std::ops::Range<f32> = 0.38..0.64;
/// The strip of suggestions is at most this high, in rows of keys.
const STRIP: f32 = 0.9;
/// The most that the strip's brightness differs from the keyboard's.
const STRIP_CONTRAST: u8 = 28;

/// What a press does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Character(char),
    /// A character whose label cannot be read.
    Unreadable,
    /// A slide across letters, which writes a word.
    Glide,
    /// A touch just above the keys, where suggestions may be.
    Suggestion,
    Delete,
    /// Enter, or what the field has put in its place.
    Action(Key),
    /// Shift, a change of page, or anything else that only the keyboard notices.
    Other,
}

impl Keyboard {
    /// `None` where the touch goes to the app or to the navigation bar.
    pub fn meaning_at(&self, [x, y]: [f32; 2]) -> Result<Option<Meaning>, ModelError> {
        let keys = self.area();
        if y < keys.top as f32 || y >= keys.bottom as f32 {
            return Ok(self.has_strip_at([x, y]).then_some(Meaning::Suggestion));
        }
        let nearest = |offsets: Vec<f32>| {
            (0..offsets.len()).min_by(|&a, &b| offsets[a].abs().total_cmp(&offsets[b].abs()))
        };
        let row = nearest(self.rows.iter().map(|row| row.y - y).collect()).unwrap_or(0);
        let labels = &self.rows[row].keys;
        let key = nearest(labels.iter().map(|key| centre(*key)[0] - x).collect());
        let key = key.filter(|&key| (centre(labels[key])[0] - x).abs() < 0.8 * self.key_width);
        if self.owner == Owner::Keyboard && row == self.rows.len() - 1 {
            let middle = SPACE_BAR.contains(&(x / self.screen.width as f32));
            if key.is_none() || (middle && labels.len() < 8) {
                return Ok(Some(Meaning::Character(' ')));
            }
        }
        let Some(key) = key else {
            return Ok((self.owner != Owner::App).then_some(Meaning::Other));
        };
        Ok(Some(match self.function(row, key) {
            Some(Meaning::Action(_)) => Meaning::Action(self.action(labels[key])?),
            Some(function) => function,
            None => match self.labels(row)?[key] {
                Some(letter) => Meaning::Character(letter),
                None => self.read_alone(row, labels[key])?,
            },
        }))
    }

    /// Whether its first row says what a keyboard's does, and is no calendar, puzzle or toolbar.
    pub(super) fn reads_as_keys(&self) -> Result<bool, ModelError> {
        let text: String = self.labels(0)?.iter().flatten().collect();
        let kinds =
            |test: fn(&char) -> bool| text.chars().filter(test).collect::<HashSet<_>>().len();
        Ok(match self.owner {
            Owner::Keyboard => {
                kinds(|c| c.is_alphabetic()) >= 7
                    || kinds(char::is_ascii_punctuation) >= 4
                    || (text.contains("345") && text.contains('0'))
                    || (text.contains("123") && kinds(char::is_ascii_punctuation) >= 2)
            }
            _ => text.starts_with("123"),
        })
    }

    /// The row that ends in the Delete key's icon: a wide label with a tip at its left.
    pub(super) fn delete_row(&self) -> Option<usize> {
        let is_delete = |key: &Area| {
            let shape = self.shape(*key);
            let extent = |share: f32| {
                let x = (share * shape.width as f32) as usize;
                let ink = runs(0..shape.height, |y| shape.row(y)[x] > 0);
                let ends = ink.first().zip(ink.last());
                ends.map_or(0.0, |(a, b)| (b.end - a.start) as f32 / shape.height as f32)
            };
            (1.1..1.9).contains(&(key.width() as f32 / key.height() as f32))
                && key.height() as f32 > 0.15 * self.pitch
                && extent(0.12) < 0.55
                && extent(0.45).min(extent(0.8)) > 0.65
        };
        (self.rows.iter()).position(|row| row.keys.last().is_some_and(is_delete))
    }

    /// What a key that writes nothing does. On every common layout, Enter lies below Delete.
    fn function(&self, row: usize, key: usize) -> Option<Meaning> {
        let (keys, last_row) = (&self.rows[row].keys, self.rows.len() - 1);
        let across = centre(keys[key])[0] / self.screen.width as f32;
        let full = self.owner == Owner::Keyboard;
        let delete = self.delete_row().or(full.then_some(last_row - 1));
        let at_side = full
            && (1.0 - across) * self.screen.width as f32 <= 1.2 * self.key_width
            && delete < Some(row);
        let rightmost =
            (key + 1 == keys.len() || at_side) && (full || key >= 3 || delete == Some(row));
        let word = 2 * keys[key].width() > 3 * keys[key].height()
            && keys[key].height() as f32 > 0.15 * self.pitch;
        match delete {
            Some(delete) if rightmost && row == delete => Some(Meaning::Delete),
            Some(delete) if rightmost && row == delete + 1 => Some(Meaning::Action(Key::Enter)),
            Some(delete) if rightmost && row > delete => Some(Meaning::Other),
            _ if full && row + 1 >= last_row && (across < 0.12 || word) => Some(Meaning::Other),
            _ => None,
        }
    }

    /// For a small mark that the reading of its row passed over.
    fn read_alone(&self, row: usize, key: Area) -> Result<Meaning, ModelError> {
        let (y, reach) = (self.rows[row].y, 0.28 * self.pitch);
        let line = key.union(area(
            key.left..key.right,
            (y - reach) as usize..(y + reach) as usize,
        ));
        let text =
            read_contrast(&self.contrast(line.grown((reach / 3.0) as usize, &self.screen)))?.text;
        Ok(text
            .parse()
            .ok()
            .filter(char::is_ascii_graphic)
            .map_or(Meaning::Unreadable, Meaning::Character))
    }

    /// Tells Search by its lens, and Next by its word or by an arrow that points right.
    fn action(&self, key: Area) -> Result<Key, ModelError> {
        if key.width() > 2 * key.height() {
            let word = read_contrast(&self.contrast(key.grown(3, &self.screen)))?.text;
            return Ok(match word.to_lowercase().as_str() {
                "search" => Key::Search,
                "next" => Key::Next,
                _ => Key::Enter,
            });
        }
        let key = self.icon_in(key);
        let shape = self.shape(key);
        let data = shape.data.iter().map(|&ink| u8::from(ink == 0)).collect();
        let gaps = ops::blobs(&Plane { data, ..shape });
        let lens = |(gap, count): &(Area, usize)| {
            let inside = gap.left.min(gap.top) > 0 && gap.right < shape.width;
            inside && gap.bottom < shape.height && 12 * count > key.size()
        };
        let ink = |x: usize, y: usize| shape.row(y)[x] > 0;
        let cells = || (0..shape.height).flat_map(|y| (0..shape.width).map(move |x| (x, y)));
        let mirrored = |&(x, y): &(usize, usize)| {
            let y = shape.height - 1 - y;
            (y.saturating_sub(1)..shape.height.min(y + 2)).any(|y| ink(x, y))
        };
        let inked = || cells().filter(|&(x, y)| ink(x, y));
        let symmetric = 10 * inked().filter(mirrored).count() >= 9 * inked().count();
        Ok(match () {
            () if gaps.iter().any(lens) && !symmetric => Key::Search,
            () if symmetric => Key::Next,
            () => Key::Enter,
        })
    }

    /// The icon on a key whose label is a filled disc; any other label as it is.
    fn icon_in(&self, key: Area) -> Area {
        let shape = self.shape(key);
        let filled = shape.data.iter().filter(|&&ink| ink > 0).count();
        let rim = key.height().min(key.width()) / 6;
        if 2 * filled < key.size() || (key.height() as f32) < 0.45 * self.pitch {
            return key;
        }
        let inner = area(
            key.left + rim..key.right - rim,
            key.top + rim..key.bottom - rim,
        );
        let shape = self.shape(inner);
        let central = |part: &Area| part.size() > shape.data.len() / 40;
        let icon = ops::blobs(&shape)
            .into_iter()
            .map(|blob| blob.0)
            .filter(central)
            .reduce(Area::union);
        icon.map_or(key, |it| {
            area(
                inner.left + it.left..inner.left + it.right,
                inner.top + it.top..inner.top + it.bottom,
            )
        })
    }

    /// Where its suggestions are, if it has any.
    pub fn strip(&self) -> Area {
        let keys = self.area();
        Area {
            top: keys.top.saturating_sub((STRIP * self.pitch) as usize),
            bottom: keys.top,
            ..keys
        }
    }

    fn has_strip_at(&self, [x, y]: [f32; 2]) -> bool {
        let (keys, reach) = (self.area(), (self.key_width / 2.0) as usize);
        let round = area(x as usize..x as usize + 1, y as usize..y as usize + 1);
        let tone = |part: Area| background(&self.screen, part);
        let strip = tone(round.grown(reach, &self.screen));
        // Keys with borders have a colour of their own; the keyboard's shows above them.
        let rim = Area {
            bottom: keys.top + 2,
            ..keys
        };
        self.owner == Owner::Keyboard
            && self.strip().shared_with(round).is_some()
            && [keys, rim]
                .iter()
                .any(|&part| tone(part).abs_diff(strip) <= STRIP_CONTRAST)
    }

    /// How far each pixel of `part` is from the colour of its key.
    fn contrast(&self, part: Area) -> Plane {
        let round = part.grown(1, &self.screen);
        let sides = [
            Area {
                bottom: round.top + 1,
                ..round
            },
            Area {
                top: round.bottom - 1,
                ..round
            },
            Area {
                right: round.left + 1,
                ..round
            },
            Area {
                left: round.right - 1,
                ..round
            },
        ];
        let mut rim: Vec<u8> = sides
            .into_iter()
            .flat_map(|side| pixels(&self.screen, side))
            .collect();
        rim.sort_unstable();
        let tone = rim[rim.len() / 2];
        let mut plane = cropped(&self.screen, part);
        (plane.data.iter_mut()).for_each(|value| *value = value.abs_diff(tone));
        plane
    }

    /// The pixels of a key's icon, as 1 and 0.
    fn shape(&self, key: Area) -> Plane {
        let mut plane = self.contrast(key);
        let peak = plane.data.iter().copied().fold(0, u8::max);
        (plane.data.iter_mut()).for_each(|value| *value = u8::from(*value > peak / 2));
        plane
    }

    /// The characters of a row's keys. They are set side by side and read as one word, which is
    /// faster than one by one, and shows the reader their size and height.
    fn labels(&self, row: usize) -> Result<&[Option<char>], ModelError> {
        let keys = &self.rows[row];
        if let Some(labels) = keys.labels.get() {
            return Ok(labels);
        }
        let plain = |&key: &usize| self.function(row, key).is_none();
        let plain: Vec<usize> = (0..keys.keys.len()).filter(plain).collect();
        let mut labels = vec![None; keys.keys.len()];
        if let Some(all) = plain.iter().map(|&key| keys.keys[key]).reduce(Area::union) {
            let gap = 1 + all.height() / 6;
            let width: usize = plain.iter().map(|&key| keys.keys[key].width() + gap).sum();
            let mut word = Plane::filled(width + gap, all.height() + 2 * gap, 0);
            let mut ends = Vec::new();
            for key in plain.iter().map(|&key| keys.keys[key]) {
                let (label, left) = (self.contrast(key), ends.last().unwrap_or(&0) + gap);
                for y in 0..label.height {
                    word.row_mut(gap + key.top - all.top + y)[left..][..label.width]
                        .copy_from_slice(label.row(y));
                }
                ends.push(left + label.width);
            }
            let line = read_contrast(&word)?;
            let read = line.text.chars().zip(line.lefts);
            let read: Vec<(char, f32)> = read.filter(|(letter, _)| *letter != ' ').collect();
            let count = |test: fn(char) -> bool| read.iter().filter(|(c, _)| test(*c)).count();
            let capitals = count(char::is_uppercase) > count(char::is_lowercase);
            let letters = 2 * count(char::is_alphabetic) > read.len();
            for (index, &(letter, x)) in read.iter().enumerate() {
                let place = ends.partition_point(|&end| (end as f32) < x);
                let index = if read.len() == plain.len() {
                    index
                } else {
                    place
                };
                if let Some(&key) = plain.get(index) {
                    labels[key] = Some(if letters {
                        as_letter(letter, capitals)
                    } else {
                        letter
                    });
                }
            }
        }
        Ok(keys.labels.get_or_init(|| labels))
    }
}

/// What was read on a row of letters, which are all of one case.
fn as_letter(read: char, capital: bool) -> char {
    let letter = match (read, capital) {
        ('0', _) => 'o',
        ('1' | '|' | 'l', true) => 'i',
        ('1' | '|' | 'I', false) => 'l',
        _ => read,
    };
    match capital {
        true => letter.to_uppercase().next().unwrap_or(letter),
        false => letter.to_lowercase().next().unwrap_or(letter),
    }
}
