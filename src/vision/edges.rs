//! A screen → its long straight edges, and the connected marks that remain without them.

use std::iter::successors;
use std::ops::Range;

use multiversion::multiversion;

use super::crosshair::Crosshair;
use super::dp::{PX_PER_DP, Rect};
use super::ops;
use crate::picture::{Area, Picture, Plane};

/// The least step in any colour that outlines a mark. Lower lets compression noise in.
const FAINTEST_MARK: u8 = 12;
/// The least step along a rule. Its length vouches for it, so it may be fainter.
const FAINTEST_RULE: u8 = 5;
/// A step counts only within this factor of the strongest one nearby, which removes blur and ringing.
const NEARBY_CONTRAST: u8 = 4;
/// A straight edge of this many dp is a rule. Shorter ones belong to icons and letters.
const SHORTEST_RULE: f32 = 60.0;
/// Pixels of a rule that may be missing in a row, where another line crosses it.
const RULE_BREAK: usize = 3;
/// What is left of a crosshair makes steps of up to this.
const STAIN: u8 = 14;
/// An echo of ringing is thinner than this many pixels and fainter than this, and within this many
/// pixels of an edge that is this many times as strong.
const ECHO_SIZE: usize = 12;
const ECHO_STRENGTH: f32 = 40.0;
const ECHO_REACH: usize = 6;
const ECHO_CONTRAST: f32 = 2.4;
/// A mark's fringe is fainter than this share of its strongest edge, and at most this many pixels wide.
const FRINGE: f32 = 0.35;
const FRINGE_WIDTH: usize = 6;
/// A mark of fewer pixels is noise.
const LEAST_PIXELS: usize = 7;

/// Dividers, underlines, tracks and the sides of boxes.
#[derive(Debug, Clone)]
pub struct Rules {
    pub level: Vec<Rect>,
    pub upright: Vec<Rect>,
}

/// The rules of `picture`, and the boxes of its other marks.
pub fn trace(picture: &Picture, crosshair: Crosshair) -> (Rules, Vec<Rect>) {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let [mut across, mut down] = [3, 3 * width].map(|offset| Plane {
        width,
        height,
        data: steps(picture, offset),
    });
    (0..height).for_each(|y| across.row_mut(y)[width - 1] = 0);

    // What is left of a crosshair is no rule and no mark. Letters under it keep their other edges.
    crosshair.rows.clone().for_each(|y| {
        down.row_mut(y)
            .iter_mut()
            .for_each(|step| *step = step.saturating_sub(STAIN))
    });
    (0..height).for_each(|y| {
        across.row_mut(y)[crosshair.columns.clone()]
            .iter_mut()
            .for_each(|step| *step = step.saturating_sub(STAIN))
    });
    let level = straight(&down, &across, [height, width], [width, 1]);
    let upright = straight(&across, &down, [width, height], [1, width]);
    let both = |across: &Plane, down: &Plane| Plane {
        width,
        height,
        data: across
            .data
            .iter()
            .zip(&down.data)
            .map(|(a, b)| *a.max(b))
            .collect(),
    };
    let strongest = ops::dilated(&both(&across, &down), [9, 9]);
    for (steps, rules, window) in [(&mut down, &level, [1, 5]), (&mut across, &upright, [5, 1])] {
        let near = ops::dilated(rules, window);
        steps
            .data
            .iter_mut()
            .zip(near.data)
            .for_each(|(step, rule)| *step &= !rule);
    }
    let strength = both(&across, &down);
    let stands_out =
        |(&step, &most): (&u8, &u8)| u8::from(step >= FAINTEST_MARK.max(most / NEARBY_CONTRAST));
    let mask = Plane {
        width,
        height,
        data: strength
            .data
            .iter()
            .zip(&strongest.data)
            .map(stands_out)
            .collect(),
    };
    let boxes = |mask| {
        ops::blobs(mask)
            .into_iter()
            .filter(|blob| blob.1 >= LEAST_PIXELS)
            .map(|blob| blob.0)
    };
    let is_echo = |rule: Area, at: usize, stained: &Range<usize>| {
        !stained.is_empty()
            && at + ECHO_SIZE > stained.start
            && at < stained.end + ECHO_SIZE
            && strongest.row(rule.top.midpoint(rule.bottom))[rule.left.midpoint(rule.right)]
                < 2 * STAIN
    };
    let rules = Rules {
        level: boxes(&level)
            .filter(|rule| !is_echo(*rule, rule.top, &crosshair.rows))
            .map(Rect::from)
            .collect(),
        upright: boxes(&upright)
            .filter(|rule| !is_echo(*rule, rule.left, &crosshair.columns))
            .map(Rect::from)
            .collect(),
    };
    let real = boxes(&mask).filter(|&mark| !is_ringing(mark, &strength, &strongest));
    let marks = real
        .filter(|&mark| !(is_one_stroke(mark, &mask) && rules.end_in(mark.into())))
        .flat_map(|mark| unstuck(mark, &mask))
        .map(|mark| trimmed(mark, &strength).into())
        .collect();
    (rules, marks)
}

fn peak(plane: &Plane, area: Area) -> u8 {
    let row = |y| {
        plane.row(y)[area.left..area.right]
            .iter()
            .copied()
            .fold(0, u8::max)
    };
    (area.top..area.bottom).map(row).fold(0, u8::max)
}

/// Whether `mark` is a small, faint echo that compression has left near a strong edge.
fn is_ringing(mark: Area, strength: &Plane, strongest: &Plane) -> bool {
    let own = f32::from(peak(strength, mark));
    mark.width().min(mark.height()) < ECHO_SIZE
        && own < ECHO_STRENGTH
        && own * ECHO_CONTRAST < f32::from(peak(strongest, mark.grown(ECHO_REACH, strongest)))
}

/// Whether the middle row of `mark` crosses it at most once, as with an arc and unlike letters and icons.
fn is_one_stroke(mark: Area, mask: &Plane) -> bool {
    let row = &mask.row(mark.top.midpoint(mark.bottom))[mark.left..mark.right];
    let inked = row.iter().filter(|&&pixel| pixel > 0).count();
    inked <= 9
        || row.chunk_by(|a, b| a == b).filter(|run| run[0] > 0).count() <= 1
            && inked < row.len() / 2
}

/// The lines of text in `mark`, which blur joins wherever a tail reaches down to a tall letter.
fn unstuck(mark: Area, mask: &Plane) -> Vec<Area> {
    const LOWEST_LINE: usize = 9;
    let inked = |y: usize| {
        mask.row(y)[mark.left..mark.right]
            .iter()
            .filter(|&&pixel| pixel > 0)
            .count()
    };
    let dense = |part: &Area| 3 * (part.top..part.bottom).map(inked).sum::<usize>() > part.size();
    let between =
        (mark.top + LOWEST_LINE..mark.bottom.saturating_sub(LOWEST_LINE)).min_by_key(|&y| inked(y));
    let Some(y) =
        between.filter(|&y| 2 * mark.width() > 3 * mark.height() && 8 * inked(y) < mark.width())
    else {
        return vec![mark];
    };
    let tight = |part: Area| {
        let mut columns = (part.left..part.right)
            .filter(|&x| (part.top..part.bottom).any(|y| mask.row(y)[x] > 0));
        let left = columns.next().unwrap_or(part.left);
        Area {
            left,
            right: columns.next_back().unwrap_or(left) + 1,
            ..part
        }
    };
    let halves = [Area { bottom: y, ..mark }, Area { top: y + 1, ..mark }].map(tight);
    match halves.iter().all(dense) {
        true => halves
            .into_iter()
            .flat_map(|half| unstuck(half, mask))
            .collect(),
        false => vec![mark],
    }
}

/// `mark` without the faint fringe that blur, ringing and shadows add.
fn trimmed(mut mark: Area, strength: &Plane) -> Area {
    let floor = (f32::from(peak(strength, mark)) * FRINGE) as u8;
    let faint = |part| peak(strength, part) < floor;
    for _ in 0..FRINGE_WIDTH {
        mark.top += usize::from(faint(Area {
            bottom: mark.top + 1,
            ..mark
        }));
        mark.bottom -= usize::from(faint(Area {
            top: mark.bottom - 1,
            ..mark
        }));
        mark.left += usize::from(faint(Area {
            right: mark.left + 1,
            ..mark
        }));
        mark.right -= usize::from(faint(Area {
            left: mark.right - 1,
            ..mark
        }));
    }
    mark
}

/// For each pixel, its difference from the pixel `offset` bytes on.
/// Red and blue count half, since video smears them.
#[multiversion(targets("x86_64+avx2"))]
fn steps(bytes: &[u8], offset: usize) -> Vec<u8> {
    let mut out = vec![0; bytes.len() / 3];
    let pairs = bytes
        .as_chunks::<3>()
        .0
        .iter()
        .zip(bytes[offset..].as_chunks::<3>().0);
    for (step, (a, b)) in out.iter_mut().zip(pairs) {
        let [red, green, blue] = [0, 1, 2].map(|colour| a[colour].abs_diff(b[colour]));
        *step = green.max(red.max(blue) / 2);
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
                let run = extent(probe, length, |pixel| hit(at(pixel)));
                probe = run.end;
                if run.len() >= shortest
                    && 10 * run.clone().filter(|&pixel| hit(at(pixel))).count() >= 9 * run.len()
                {
                    // Once it is known to be a rule, it carries on through whatever roughens it.
                    let typical = over.data[at(run.start.midpoint(run.end))];
                    let whole = extent(run.start, length, |pixel| {
                        (FAINTEST_RULE..=typical.saturating_mul(3)).contains(&over.data[at(pixel)])
                    });
                    probe = probe.max(whole.end);
                    whole.for_each(|pixel| mask.data[at(pixel)] = 255);
                }
            }
            probe += shortest / 4;
        }
    }
    mask
}

/// The pixels around `start` that are `on`, but for short breaks.
fn extent(start: usize, length: usize, on: impl Fn(usize) -> bool) -> Range<usize> {
    let before =
        |&pixel: &usize| (pixel.saturating_sub(RULE_BREAK + 1)..pixel).rfind(|&next| on(next));
    let after =
        |&pixel: &usize| (pixel + 1..length.min(pixel + RULE_BREAK + 2)).find(|&next| on(next));
    successors(Some(start), before).last().unwrap_or(start)
        ..successors(Some(start), after).last().unwrap_or(start) + 1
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
