//! Faults that no text tells of: a picture where the other screen is blank, a colour, a layout.

use image::imageops::{flip_horizontal, flip_vertical, rotate90, rotate180, rotate270};

use super::Item;
use super::anchors::{Anchors, Way};
use super::marks::is_in_body;
use crate::picture::{Area, Picture};
use crate::vision::dp::Rect;
use crate::vision::look::VIVID;
use crate::vision::widget::PICTURE;
use crate::vision::{ModelError, Scene, ops};

/// Pixels along the side of a cell: about 9 dp.
const CELL: usize = 12;

/// Steps in a channel, over two pixels, that are an outline for certain, and that may be one.
const SHARP: u8 = 30;
const FAINT: u8 = 14;

/// A cell holds an outline when this many of its pixels have such a step.
const FEW: u32 = 5;

/// The dp around a place that must be blank too, as the place is known only roughly.
const BLANK_AROUND: f32 = 16.0;

/// A picture has at least this many cells, as a small icon does, each this near the next.
const LEAST_CELLS: usize = 4;
const JOINED: f32 = 10.0;

/// Outlines, however faint, in this share of a screen are one picture. Lists have fewer.
const TEXTURED: f32 = 0.28;

/// A picture is missing when the other screen is blank under this share of its outlines.
const MISSING: f32 = 0.2;

/// The spread between a colour's channels under which it is grey.
const GREY: f32 = 14.0;

/// Lines whose edges are within the first of these dp are aligned, and beyond the second are not.
const ALIGNED: f32 = 2.5;
const ASKEW: f32 = 14.0;

/// Rows further apart than this many dp are not neighbours.
const NEIGHBOURS: f32 = 80.0;

/// This many lines with one left edge are a column. Two share an edge by chance.
const COLUMN: usize = 4;

/// Fonts and themes change the distance between two rows, against their size, by less than this.
const RESPACED: f32 = 1.9;

/// For each cell of a screen, whether a shape is there, and whether nothing at all is.
pub struct Outlines {
    columns: usize,
    shape: Vec<bool>,
    blank: Vec<bool>,
}

impl Outlines {
    pub fn of(scene: &Scene) -> Self {
        let picture = scene.picture();
        let (width, pixels) = (picture.width() as usize, picture.as_chunks::<3>().0);
        let (columns, rows) = (width / CELL, picture.height() as usize / CELL);
        let step = |a: usize, b: usize| {
            (0..3).fold(0, |most, c| pixels[a][c].abs_diff(pixels[b][c]).max(most))
        };
        let judge = |cell: usize| {
            let (mut sharp, mut faint) = (0, 0);
            let (left, top) = (cell % columns * CELL, cell / columns * CELL);
            for y in top.max(2)..top + CELL {
                for at in y * width + left.max(2)..y * width + left + CELL {
                    let step = step(at, at - 2).max(step(at, at - 2 * width));
                    sharp += u32::from(step > SHARP);
                    faint += u32::from(step > FAINT);
                }
            }
            (sharp >= FEW, faint < FEW)
        };
        let (shape, blank) = (0..columns * rows).map(judge).unzip();
        Self {
            columns,
            shape,
            blank,
        }
    }

    fn rect(&self, cell: usize) -> Rect {
        let (left, top) = (cell % self.columns * CELL, cell / self.columns * CELL);
        Area {
            left,
            top,
            right: left + CELL,
            bottom: top + CELL,
        }
        .into()
    }

    /// The pictures among the cells that `counts`: one that fills them, as a map does, or else
    /// each group of outlines.
    fn pictures(&self, counts: impl Fn(Rect) -> bool) -> Vec<Vec<Rect>> {
        let counted: Vec<usize> = (0..self.shape.len())
            .filter(|cell| counts(self.rect(*cell)))
            .collect();
        let having = |quality: &dyn Fn(usize) -> bool| -> Vec<Rect> {
            counted
                .iter()
                .filter(|cell| quality(**cell))
                .map(|cell| self.rect(*cell))
                .collect()
        };
        let texture = having(&|cell| !self.blank[cell]);
        if texture.len() as f32 > TEXTURED * self.shape.len() as f32 {
            return vec![texture];
        }
        let (mut cells, mut pictures) = (having(&|cell| self.shape[cell]), Vec::new());
        while let Some(first) = cells.pop() {
            let (mut picture, mut next) = (vec![first], 0);
            while let Some(&cell) = picture.get(next) {
                picture
                    .extend(cells.extract_if(.., |it| it.gap_x(cell).max(it.gap_y(cell)) < JOINED));
                next += 1;
            }
            pictures.push(picture);
        }
        pictures
    }

    fn is_blank(&self, rect: Rect) -> bool {
        let area = Area::from(rect.grown(BLANK_AROUND, BLANK_AROUND));
        let rows = area.top / CELL
            ..area
                .bottom
                .div_ceil(CELL)
                .min(self.blank.len() / self.columns.max(1));
        let across = area.left / CELL..area.right.div_ceil(CELL).min(self.columns);
        rows.into_iter().all(|row| {
            across
                .clone()
                .all(|column| self.blank[row * self.columns + column])
        })
    }

    /// A picture among those that `counts`, for which `other` is blank wherever it could lie.
    pub fn missing_on(
        &self,
        other: &Self,
        anchors: &Anchors<'_>,
        counts: impl Fn(Rect) -> bool,
    ) -> Option<Rect> {
        let is_text = |cell: Rect| {
            anchors
                .pairs
                .iter()
                .any(|(item, _)| item.wordy && item.rect.distance(cell) < 4.0)
        };
        for picture in
            self.pictures(|cell| counts(cell) && !is_text(cell) && !anchors.is_in_grid(cell))
        {
            let whole = picture.iter().copied().reduce(Rect::union)?;
            let is_missing = |way: &Way| {
                let in_view = picture
                    .iter()
                    .map(|cell| way.carry(*cell))
                    .filter(|it| anchors.is_in_view(*it));
                let (all, blank) = in_view.fold((0, 0), |(all, blank), it| {
                    (all + 1, blank + usize::from(other.is_blank(it)))
                });
                blank >= LEAST_CELLS && blank as f32 >= MISSING * all as f32
            };
            // Some themes draw no dividers.
            let is_divider = whole.width().min(whole.height()) < 2.0 * JOINED
                && whole.longer_side() > 6.0 * JOINED;
            if !is_divider && anchors.ways(whole).iter().all(is_missing) {
                return Some(whole);
            }
        }
        None
    }
}

/// A picture among those that `counts` which `target` shows too, but upside down, mirrored or on its side.
pub fn turned_over(
    recorded: &Scene,
    target: &Scene,
    outlines: &[Outlines; 2],
    counts: impl Fn(Rect) -> bool,
) -> Option<Rect> {
    const SIDE: usize = 12;
    let photos = |scene: &Scene, outlines: &Outlines| -> Vec<(Rect, Picture)> {
        let wholes = outlines
            .pictures(|cell| is_in_body(cell, scene))
            .into_iter()
            .filter_map(|it| it.into_iter().reduce(Rect::union));
        let large = wholes.filter(|it| it.width().min(it.height()) > PICTURE);
        large
            .map(|it| {
                (
                    it,
                    ops::resized(
                        scene.picture(),
                        it.grown(-JOINED, -JOINED).within(scene.bounds).into(),
                        [SIDE; 2],
                    ),
                )
            })
            .collect()
    };
    let apart = |a: &Picture, b: &Picture| {
        a.iter()
            .zip(b.iter())
            .map(|(a, b)| u32::from(a.abs_diff(*b)))
            .sum::<u32>()
    };
    let theirs = photos(target, &outlines[1]);
    let is_turned = |ours: &Picture| {
        let nearest =
            |picture: &Picture| theirs.iter().map(|(_, other)| apart(picture, other)).min();
        let turns = [
            flip_vertical(ours),
            flip_horizontal(ours),
            rotate90(ours),
            rotate180(ours),
            rotate270(ours),
        ];
        turns
            .iter()
            .filter_map(nearest)
            .min()
            .zip(nearest(ours))
            .is_some_and(|(turned, upright)| 2 * turned < upright)
    };
    let mut ours = photos(recorded, &outlines[0]).into_iter();
    ours.find(|(rect, picture)| counts(*rect) && is_turned(picture))
        .map(|(rect, _)| rect)
}

/// How two lines of text that `counts`, and that are the `same` on both screens, lie otherwise there.
pub fn rearranged<'a>(
    anchors: &Anchors<'a>,
    counts: impl Fn(Rect) -> bool,
    same: impl Fn(&Item<'a>, &Item<'a>) -> Result<bool, ModelError>,
) -> Result<Option<String>, ModelError> {
    let lines: Vec<_> = anchors
        .lines()
        .filter(|(item, partner)| item.is_in_body() && partner.is_in_body())
        .collect();
    let offset = |a: Rect, b: Rect| {
        let edges = [
            a.left - b.left,
            a.centre().x - b.centre().x,
            a.right - b.right,
        ];
        edges.into_iter().map(f32::abs).fold(f32::MAX, f32::min)
    };
    let flush = |a: Rect, b: Rect| (a.left - b.left).abs() < ALIGNED;
    for (upper, there) in &lines {
        for (lower, here) in &lines {
            let (a, b, c, d) = (upper.rect, lower.rect, there.rect, here.rect);
            let (was, is) = (b.centre().y - a.centre().y, d.centre().y - c.centre().y);
            let zoom = (c.width() + d.width()) / (a.width() + b.width());
            let peers = was.max(is) < NEIGHBOURS
                && (lines
                    .iter()
                    .filter(|(it, _)| flush(it.rect, a) && flush(it.rect, b))
                    .count()
                    >= COLUMN
                    || lines
                        .iter()
                        .filter(|(_, it)| flush(it.rect, c) && flush(it.rect, d))
                        .count()
                        >= COLUMN);
            let fault = if was < a.height() / 2.0 || !(counts(a) || counts(b)) {
                continue;
            } else if flush(a, b) && flush(c, d) && is < 0.0 {
                "comes after"
            } else if peers
                && is > 0.0
                && ((flush(c, d) && offset(a, b) > ASKEW) || (flush(a, b) && offset(c, d) > ASKEW))
            {
                "is aligned otherwise with"
            } else if flush(a, b)
                && flush(c, d)
                && was < 2.0 * a.height()
                && is > RESPACED * zoom.max(1.0) * was
                && !anchors.has_between(c, d)
            {
                "lies further from"
            } else {
                continue;
            };
            if same(upper, there)? && same(lower, here)? {
                let (upper, lower) = (&upper.reading()?.text, &lower.reading()?.text);
                return Ok(Some(format!("{upper:?} {fault} {lower:?}")));
            }
        }
    }
    Ok(None)
}

/// Whether one item is vivid and the other is grey or of an opposing hue. Themes change how
/// light a colour is, and hardly its hue.
pub fn differ_in_colour(a: &Item, b: &Item) -> bool {
    let [a, b] = [a, b].map(|item| item.scene.tint(item.rect));
    let (spread_a, spread_b) = (a[0].hypot(a[1]), b[0].hypot(b[1]));
    let (most, least) = (spread_a.max(spread_b), spread_a.min(spread_b));
    let agreement = (a[0] * b[0] + a[1] * b[1]) / (most * least).max(1.0);
    most > VIVID && (least < GREY || (least > VIVID / 2.0 && agreement < 0.3))
}

/// Whether a scrim has come over `old`: the brightest of its app bar has lost a quarter.
pub fn is_dimmed(old: &Scene, new: &Scene) -> bool {
    let brightest = |scene: &Scene| {
        let bar = Area::from(
            Rect {
                top: 30.0,
                bottom: 80.0,
                ..scene.bounds
            }
            .within(scene.bounds),
        );
        let rows = scene.picture().rows().take(bar.bottom).skip(bar.top);
        f32::from(
            rows.flatten()
                .flat_map(|pixel| pixel.0)
                .max()
                .unwrap_or_default(),
        )
    };
    brightest(new) < 0.75 * brightest(old)
}
