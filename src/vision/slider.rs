//! Finds sliders: a level track with a thumb on it.

use super::Scene;
use super::dp::{PX_PER_DP, Rect};
use crate::picture::Area;

/// The thickest track, and the widest break that it leaves beside its thumb, in dp.
const THICKEST: f32 = 20.0;
const BREAK: f32 = 9.0;
/// A track differs from its ground by at least this much brightness.
const FAINTEST: u8 = 6;

#[derive(Debug, Clone, Copy)]
pub struct Slider {
    pub track: Rect,
    pub thumb: Rect,
}

impl Scene {
    pub(crate) fn sliders(&self) -> impl Iterator<Item = Slider> {
        let thumbs = self.elements.iter().filter(|element| {
            !element.wordy && !element.textured && (9.0..56.0).contains(&element.rect.height())
        });
        thumbs.filter_map(|element| {
            let thumb = element.rect;
            let within = |rule: &&Rect| {
                rule.gap_x(thumb) < BREAK
                    && rule.top > thumb.top + 1.0
                    && rule.bottom < thumb.bottom - 1.0
            };
            let sides = self
                .rules
                .level
                .iter()
                .filter(within)
                .copied()
                .reduce(Rect::union)?;
            let through_middle = (sides.centre().y - thumb.centre().y).abs() < 2.5;
            (through_middle && sides.height() < THICKEST).then(|| Slider {
                track: self.lengthened(sides.union(Rect {
                    top: sides.top,
                    bottom: sides.bottom,
                    ..thumb
                })),
                thumb: self.narrowed(thumb, sides),
            })
        })
    }

    /// The part of `element` that rises above the track: a short piece of track may have joined it.
    fn narrowed(&self, element: Rect, track: Rect) -> Rect {
        let area = Area::from(element);
        let row = self
            .luma
            .row((element.top.midpoint(track.top) * PX_PER_DP) as usize);
        let ground = row[area.left.saturating_sub(2)];
        let mut raised =
            (area.left..area.right).filter(|&x| row[x].abs_diff(ground) >= 2 * FAINTEST);
        match (raised.next(), raised.next_back()) {
            (Some(left), Some(right)) => Rect::from(Area {
                left,
                right,
                ..area
            })
            .grown(2.0, 0.0),
            _ => element,
        }
    }

    /// `part` of a track, with the pieces that were too short to count as rules.
    fn lengthened(&self, part: Rect) -> Rect {
        let area = Area::from(part).grown(2, &self.luma);
        let on_track = |x: &usize| {
            (area.top..area.bottom)
                .any(|y| self.luma.row(y)[*x].abs_diff(self.luma.row(area.top)[*x]) >= FAINTEST)
        };
        let reach = (BREAK * PX_PER_DP) as usize / 2;
        let left = std::iter::successors(Some(area.left + 2), |&x| {
            (x.saturating_sub(reach)..x).find(on_track)
        })
        .last();
        let right = std::iter::successors(Some(area.right - 2), |&x| {
            (x + 1..self.luma.width.min(x + reach)).rfind(on_track)
        })
        .last();
        let [left, right] = [left, right].map(|x| x.unwrap_or_default() as f32 / PX_PER_DP);
        Rect {
            left,
            right,
            ..part
        }
    }
}
