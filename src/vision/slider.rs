//! Finds sliders: a level track with a thumb on it.

use super::Scene;
use super::dp::{PX_PER_DP, Rect, best_by};
use crate::picture::Area;

/// The thickest track, and the widest break that it leaves beside its thumb, in dp.
const THICKEST: f32 = 20.0;
const BREAK: f32 = 9.0;
/// The thinnest track that has two sides, and the widths of thumbs.
const THINNEST: f32 = 5.0;
const THUMBS: std::ops::Range<f32> = 12.0..48.0;
/// The filled part of a track differs from the rest by at least this much brightness.
const FILLED: u8 = 50;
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
        let drawn = thumbs.filter_map(|element| {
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
            let through_middle = (sides.centre().y - thumb.centre().y).abs() < 4.0;
            (through_middle && sides.height() < THICKEST).then(|| Slider {
                track: self.lengthened(sides.union(Rect {
                    top: sides.top,
                    bottom: sides.bottom,
                    ..thumb
                })),
                thumb: self.narrowed(thumb, sides),
            })
        });
        drawn.chain(self.broken_tracks())
    }

    /// The sliders whose thumb has the colour of the ground, and shows only as a break between the
    /// track's filled part and the rest.
    fn broken_tracks(&self) -> Vec<Slider> {
        let level = &self.rules.level;
        let bars = level.iter().flat_map(|&upper| {
            let under = move |lower: &&Rect| {
                (THINNEST..THICKEST).contains(&(lower.top - upper.top))
                    && (lower.left - upper.left).abs() < BREAK
            };
            level
                .iter()
                .filter(under)
                .map(move |&lower| upper.union(lower))
        });
        let bars = Vec::from_iter(bars);
        let level_in = |rect: Rect| {
            self.luma.row((rect.centre().y * PX_PER_DP) as usize)
                [(rect.centre().x * PX_PER_DP) as usize]
        };
        let slider = |&rest: &Rect| {
            let pieces = bars.iter().copied().chain(
                self.elements
                    .iter()
                    .filter(|it| !it.wordy)
                    .map(|it| it.rect),
            );
            let filled = pieces.filter(|piece| {
                (piece.top - rest.top)
                    .abs()
                    .max((piece.bottom - rest.bottom).abs())
                    < THINNEST
                    && THUMBS.contains(&(rest.left - piece.right))
                    && level_in(*piece).abs_diff(level_in(rest)) > FILLED
            });
            let filled = best_by(filled, |piece| piece.right)?;
            let thumb = Rect {
                left: filled.right,
                right: rest.left,
                ..rest
            };
            Some(Slider {
                track: filled.union(rest),
                thumb,
            })
        };
        bars.iter().filter_map(slider).collect()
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
