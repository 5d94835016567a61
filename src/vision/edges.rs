//! A screen → its long straight edges, and the connected marks that remain without them.

use multiversion::multiversion;

use super::dp::{PX_PER_DP, Rect};
use super::ops;
use crate::picture::{Picture, Plane};

/// The least step in any colour that outlines a mark. Lower lets compression noise in.
const FAINTEST_MARK: u8 = 11;
/// The least step along a rule. Its length vouches for it, so it may be fainter.
const FAINTEST_RULE: u8 = 5;
/// A step counts only within this factor of the strongest one nearby, which removes blur and ringing.
const NEARBY_CONTRAST: u8 = 4;
/// A straight edge of this many dp is a rule. Shorter ones belong to icons and letters.
const SHORTEST_RULE: f32 = 60.0;
/// Pixels of a rule that may be missing in a row, where another line crosses it.
const RULE_BREAK: usize = 3;
/// A mark of fewer pixels is noise.
const LEAST_PIXELS: usize = 7;

/// Dividers, underlines, tracks and the sides of boxes.
#[derive(Debug, Clone)]
pub struct Rules {
    pub level: Vec<Rect>,
    pub upright: Vec<Rect>,
}

/// The rules of `picture`, and the boxes of its other marks.
pub fn trace(picture: &Picture) -> (Rules, Vec<Rect>) {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let [mut across, mut down] = [3, 3 * width].map(|offset| Plane {
        width,
        height,
        data: steps(picture, offset),
    });
    (0..height).for_each(|y| across.row_mut(y)[width - 1] = 0);
    let level = straight(&down, &across, [height, width], [width, 1]);
    let upright = straight(&across, &down, [width, height], [1, width]);
    for (steps, rules, window) in [(&mut down, &level, [1, 3]), (&mut across, &upright, [3, 1])] {
        let near = ops::dilated(rules, window);
        steps
            .data
            .iter_mut()
            .zip(near.data)
            .for_each(|(step, rule)| *step &= !rule);
    }
    let mut strength = across;
    strength
        .data
        .iter_mut()
        .zip(down.data)
        .for_each(|(step, other)| *step = other.max(*step));
    let strongest = ops::dilated(&strength, [7, 7]);
    for (step, most) in strength.data.iter_mut().zip(strongest.data) {
        *step = u8::from(*step >= FAINTEST_MARK.max(most / NEARBY_CONTRAST));
    }
    let boxes = |mask| {
        ops::blobs(mask)
            .into_iter()
            .filter(|blob| blob.1 >= LEAST_PIXELS)
            .map(|blob| Rect::from(blob.0))
    };
    let rules = Rules {
        level: boxes(&level).collect(),
        upright: boxes(&upright).collect(),
    };
    let marks = boxes(&strength)
        .filter(|&mark| !rules.end_in(mark))
        .collect();
    (rules, marks)
}

/// For each pixel, the greatest difference in a colour from the pixel `offset` bytes on.
#[multiversion(targets("x86_64+avx2"))]
fn steps(bytes: &[u8], offset: usize) -> Vec<u8> {
    let mut out = vec![0; bytes.len() / 3];
    let pairs = bytes
        .as_chunks::<3>()
        .0
        .iter()
        .zip(bytes[offset..].as_chunks::<3>().0);
    for (step, (a, b)) in out.iter_mut().zip(pairs) {
        *step = a[0]
            .abs_diff(b[0])
            .max(a[1].abs_diff(b[1]))
            .max(a[2].abs_diff(b[2]));
    }
    out
}

/// 255 on long runs where the picture steps `over` a line and hardly `along` it.
/// There are `lines` lines of `length` pixels; the strides lead to the next line and the next pixel.
fn straight(
    over: &Plane,
    along: &Plane,
    [lines, length]: [usize; 2],
    [to_line, to_pixel]: [usize; 2],
) -> Plane {
    let shortest = (SHORTEST_RULE * PX_PER_DP) as usize;
    let hit = |at: usize| over.data[at] >= FAINTEST_RULE && along.data[at] <= over.data[at] / 3 + 1;
    let mut mask = Plane::filled(over.width, over.height, 0);
    for line in 0..lines {
        let at = |pixel: usize| line * to_line + pixel * to_pixel;
        // A run that is long enough holds several of these probes, so most pixels are never read.
        let mut probe = 0;
        while probe < length {
            if hit(at(probe)) {
                let before = |&pixel: &usize| {
                    (pixel.saturating_sub(RULE_BREAK + 1)..pixel).rfind(|&next| hit(at(next)))
                };
                let after = |&pixel: &usize| {
                    (pixel + 1..length.min(pixel + RULE_BREAK + 2)).find(|&next| hit(at(next)))
                };
                let first = std::iter::successors(Some(probe), before)
                    .last()
                    .unwrap_or(probe);
                probe = std::iter::successors(Some(probe), after)
                    .last()
                    .unwrap_or(probe);
                let run = first..probe + 1;
                if run.len() >= shortest
                    && 10 * run.clone().filter(|&pixel| hit(at(pixel))).count() >= 9 * run.len()
                {
                    run.for_each(|pixel| mask.data[at(pixel)] = 255);
                }
            }
            probe += shortest / 4;
        }
    }
    mask
}

impl Rules {
    /// Whether `mark` carries a rule on round a corner: it is the rest of a box, and no content.
    fn end_in(&self, mark: Rect) -> bool {
        const TOUCHING: f32 = 3.0;
        let centre = mark.centre();
        let flush = |line: f32, first: f32, last: f32| {
            (line - first).abs().min((line - last).abs()) < TOUCHING
        };
        let beyond =
            |at: f32, first: f32, last: f32| !(first + TOUCHING..last - TOUCHING).contains(&at);
        let level = |rule: &Rect| {
            flush(rule.centre().y, mark.top, mark.bottom)
                && beyond(centre.x, rule.left, rule.right)
                && rule.gap_x(mark) < TOUCHING
        };
        let upright = |rule: &Rect| {
            flush(rule.centre().x, mark.left, mark.right)
                && beyond(centre.y, rule.top, rule.bottom)
                && rule.gap_y(mark) < TOUCHING
        };
        mark.width().min(mark.height()) < SHORTEST_RULE / 1.5
            && (self.level.iter().any(level) || self.upright.iter().any(upright))
    }
}
