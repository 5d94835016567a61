//! Finds a soft keyboard among a screen's elements, by its rows of evenly spread letters.

use super::dp::Rect;

/// The least keys in the three rows of letters; a calendar has at most eight in any row.
const KEYS: [usize; 3] = [9, 8, 6];
/// The distance between rows of keys, in dp.
const PITCH: std::ops::Range<f32> = 28.0..80.0;
/// The heights of elements that hold the outlines of keys.
const JOINED: std::ops::Range<f32> = 25.0..40.0;
/// The strip of suggestions and tools above the keys, in dp.
const STRIP: f32 = 40.0;

/// The part of `screen` that a keyboard with letters covers.
pub fn find(elements: impl Iterator<Item = Rect>, screen: Rect) -> Option<Rect> {
    let key = |rect: &Rect| {
        rect.centre().y > 0.3 * screen.bottom
            && rect.width() < screen.width() / 9.0
            && rect.height() > 7.0
            && rect.aspect() < 1.5
    };
    // In a compressed video, the faint outlines of keys join a few of them into one element.
    let parted = |rect: Rect| {
        let keys = (KEYS[0] as f32 * rect.width() / screen.width()).ceil();
        let is_joined = JOINED.contains(&rect.height()) && keys <= 3.0;
        let parts = if is_joined { keys } else { 1.0 };
        (0..parts as usize).map(move |part| {
            let [left, right] = [part, part + 1].map(|it| rect.at([it as f32 / parts, 0.0]).x);
            Rect {
                left,
                right,
                ..rect
            }
        })
    };
    let mut keys: Vec<_> = (elements.flat_map(parted).filter(key).map(Rect::centre)).collect();
    keys.sort_by(|a, b| a.x.total_cmp(&b.x));
    let count = |y: f32| {
        let mut row: Vec<f32> = keys
            .iter()
            .filter(|key| (key.y - y).abs() < 7.0)
            .map(|key| key.x)
            .collect();
        row.dedup_by(|next, kept| *next - *kept < screen.width() / 18.0);
        row.len()
    };
    let mut rows: Vec<f32> = keys
        .iter()
        .map(|key| key.y)
        .filter(|&y| count(y) >= KEYS[1])
        .collect();
    rows.sort_by(f32::total_cmp);
    rows.iter()
        .filter(|&&first| count(first) >= KEYS[0])
        .find_map(|&first| {
            let mut pitches = rows
                .iter()
                .map(|second| second - first)
                .filter(|pitch| PITCH.contains(pitch));
            let reaches_down = |pitch: f32| screen.bottom - first < 5.0 * pitch + 2.0 * STRIP;
            let pitch = pitches
                .find(|&pitch| count(first + 2.0 * pitch) >= KEYS[2] && reaches_down(pitch))?;
            Some(Rect {
                top: first - pitch / 2.0 - STRIP,
                ..screen
            })
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_compression_has_joined_still_make_a_keyboard() {
        let rect = |left: f32, y: f32, width: f32, height: f32| Rect {
            left,
            right: left + width,
            top: y - height / 2.0,
            bottom: y + height / 2.0,
        };
        let row = |y: f32, keys: std::ops::Range<u8>| {
            keys.map(move |key| rect(13.0 + 36.0 * f32::from(key), y, 10.0, 14.0))
        };
        let letters = row(590.0, 0..10)
            .chain(row(635.0, 0..6))
            .chain(row(680.0, 1..8));
        let (screen, joined) = (
            rect(0.0, 400.0, 360.0, 800.0),
            rect(222.0, 635.0, 96.0, 28.0),
        );
        assert!(find(letters.clone(), screen).is_none());
        assert!(find(letters.chain([joined]), screen).is_some());
    }
}
