//! Two screens of one device → where they differ, beyond what compression does.

use crate::picture::Area;
use crate::vision::Scene;
use crate::vision::dp::Rect;

/// Pixels along the side of a cell: about 6 dp.
const CELL: usize = 8;

/// A cell differs when this many of its pixels differ by over [`SHARP`] in a channel.
const FEW: u32 = 4;
const SHARP: u8 = 56;

/// It also differs when its mean colour does by more than this, as when a row is highlighted.
const FAINT: i32 = 12;

/// The dp at the top that are left out: the status bar.
const STATUS_BAR: f32 = 26.0;

/// The cells that differ, outside the status bar and any keyboard.
pub struct Difference(Vec<Rect>);

impl Difference {
    /// Screens of different shapes differ everywhere.
    pub fn between(old: &Scene, new: &Scene) -> Self {
        let (a, b) = (old.picture(), new.picture());
        if a.dimensions() != b.dimensions() {
            return Self(vec![new.bounds]);
        }
        let width = a.width() as usize;
        let keyboards = [old, new].into_iter().filter_map(|scene| scene.keyboard);
        let bottom = keyboards.fold(new.bounds.bottom, |bottom, keys| bottom.min(keys.top));
        let (a, b) = (a.as_chunks::<3>().0, b.as_chunks::<3>().0);
        let differs = |cell: &Area| {
            let (mut sharp, mut drift) = (0, [0_i32; 3]);
            for y in cell.top..cell.bottom {
                let run = y * width + cell.left..y * width + cell.right;
                for (a, b) in a[run.clone()].iter().zip(&b[run]) {
                    sharp += u32::from((0..3).any(|c| a[c].abs_diff(b[c]) > SHARP));
                    (0..3).for_each(|c| drift[c] += i32::from(a[c]) - i32::from(b[c]));
                }
            }
            sharp >= FEW
                || drift
                    .iter()
                    .any(|sum| sum.abs() > FAINT * cell.size() as i32)
        };
        let columns = width / CELL;
        let cells = (0..columns * (a.len() / width / CELL)).map(|index| {
            let (left, top) = (index % columns * CELL, index / columns * CELL);
            Area {
                left,
                top,
                right: left + CELL,
                bottom: top + CELL,
            }
        });
        let shown = |cell: &Area| {
            let rect = Rect::from(*cell);
            rect.top >= STATUS_BAR && rect.bottom <= bottom
        };
        Self(
            cells
                .filter(shown)
                .filter(differs)
                .map(Rect::from)
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether anything differs within `rect`.
    pub fn touches(&self, rect: Rect) -> bool {
        (self.0.iter()).any(|cell| cell.gap_x(rect) < 0.0 && cell.gap_y(rect) < 0.0)
    }

    /// The smallest rectangle that holds all of it.
    pub fn bounds(&self) -> Option<Rect> {
        self.0.iter().copied().reduce(Rect::union)
    }

    /// The total height of the rows that differ anywhere and whose middle `counts`.
    pub fn height_where(&self, counts: impl Fn(f32) -> bool) -> f32 {
        let rows = self.0.chunk_by(|a, b| a.top == b.top).map(|row| row[0]);
        rows.filter(|row| counts(row.centre().y))
            .map(Rect::height)
            .sum()
    }
}
