//! What the app does from shot to shot, for videos in which no dot tells of the touches.

use std::time::Duration;

use multiversion::multiversion;
use serde::Serialize;

use super::finder::{Look, Mark};
use super::window::View;
use crate::geometry::{VideoPoint, VideoRect, as_seconds};
use crate::picture::{Area, Plane};
use crate::vision::change::{Region, regions};
use crate::vision::scroll::slide;

/// The side of a cell in working pixels. Its mean shows faint tints and hides dither.
const CELL: usize = 4;
/// The least change of a cell's mean that counts, and the fewest cells.
const LEAST_TONE: u8 = 3;
const LEAST_CELLS: usize = 4;
/// An encoder refines a still picture in specks up to this faint, so so faint a change must be larger.
const NOISE: u8 = 4;
const LEAST_FAINT_CELLS: usize = 36;
/// Only the largest regions of a shot are kept.
const MOST_BLOTS: usize = 4;
/// How far a cursor reaches from its tip, in working pixels: left and up, right, and down.
const CURSOR_REACH: [f32; 3] = [4.0, 14.0, 20.0];

/// One connected change.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Blot {
    /// The box round it.
    #[serde(flatten)]
    pub rect: VideoRect,
    /// Its centre of mass.
    pub centre: VideoPoint,
    /// The share of the box that changed.
    pub fill: f32,
    /// The mean change of brightness.
    pub tone: f32,
    /// 1 when all of it got lighter or all darker, as under a tint; near 0 when content changed.
    pub evenness: f32,
}

impl Blot {
    /// The changed area, in square video pixels.
    pub fn area(&self) -> f32 {
        self.rect.size() * self.fill
    }
}

/// What changed in one shot, the mouse cursor aside.
#[derive(Debug, Clone, Serialize)]
pub struct Reaction {
    /// When.
    #[serde(serialize_with = "as_seconds")]
    pub at: Duration,
    /// The box round all of it.
    pub bounds: VideoRect,
    /// The changed area, in square video pixels.
    pub area: f32,
    /// The largest parts, largest first. Never empty.
    pub blots: Vec<Blot>,
    /// How far the content slid right and down, in video pixels.
    pub slide: Option<[f32; 2]>,
}

#[derive(Default)]
pub struct Reactions {
    pub list: Vec<Reaction>,
    /// Each cell's mean when it last counted as changed, so that slow fades add up.
    known: Option<Plane>,
    cursors: Vec<Area>,
}

impl Reactions {
    pub fn watch(&mut self, view: View<'_>, marks: &[Mark]) {
        let cells = cell_means(&view.now.image.luma);
        let cursors = marks
            .iter()
            .filter(|mark| mark.look == Look::Cursor)
            .map(|mark| {
                let cell = |at: f32, count: usize| (at as usize / CELL).min(count);
                let ([x, y], [back, right, down]) = (mark.place, CURSOR_REACH);
                Area {
                    left: cell(x - back, cells.width),
                    top: cell(y - back, cells.height),
                    right: cell(x + right + CELL as f32, cells.width),
                    bottom: cell(y + down + CELL as f32, cells.height),
                }
            });
        let earlier = std::mem::replace(&mut self.cursors, cursors.collect());
        let Some(known) = self
            .known
            .as_mut()
            .filter(|known| Area::of(known) == Area::of(&cells))
        else {
            self.known = Some(cells);
            return;
        };
        for cursor in earlier.iter().chain(&self.cursors) {
            for y in cursor.top..cursor.bottom {
                known.row_mut(y)[cursor.left..cursor.right]
                    .copy_from_slice(&cells.row(y)[cursor.left..cursor.right]);
            }
        }
        let data = known
            .data
            .iter()
            .zip(&cells.data)
            .map(|(old, new)| old.abs_diff(*new))
            .collect();
        let change = Plane { data, ..cells };
        let mut found = regions(&change, LEAST_TONE);
        found.retain(|Region { area, cells }| {
            let strong = (area.top..area.bottom)
                .flat_map(|y| &change.row(y)[area.left..area.right])
                .filter(|&&step| step > NOISE);
            *cells >= LEAST_FAINT_CELLS || (*cells >= LEAST_CELLS && 3 * strong.count() > *cells)
        });
        found.sort_by_key(|region| std::cmp::Reverse(region.cells));
        if let Some(bounds) = found.iter().map(|region| region.area).reduce(Area::union) {
            let [across, down] = view.now.scale();
            let slide = slide(
                &view.previous.image.luma,
                &view.now.image.luma,
                bounds.times(CELL),
            );
            self.list.push(Reaction {
                at: view.now.at,
                bounds: view.now.rect(bounds.times(CELL)),
                area: (found.iter().map(|region| region.cells).sum::<usize>() * CELL * CELL) as f32
                    * across
                    * down,
                blots: found
                    .iter()
                    .take(MOST_BLOTS)
                    .map(|region| blot(view, known, &cells, region.area))
                    .collect(),
                slide: slide.map(|[x, y]| [x * across, y * down]),
            });
        }
        for ((known, new), change) in known.data.iter_mut().zip(&cells.data).zip(&change.data) {
            *known = if *change >= LEAST_TONE { *new } else { *known };
        }
    }
}

fn blot(view: View<'_>, old: &Plane, new: &Plane, area: Area) -> Blot {
    let (mut count, mut tone, mut total, mut moment) = (0, 0, 0, [0, 0]);
    for y in area.top..area.bottom {
        for x in area.left..area.right {
            let step = i64::from(new.row(y)[x]) - i64::from(old.row(y)[x]);
            if step.abs() >= LEAST_TONE.into() {
                (count, tone, total) = (count + 1, tone + step, total + step.abs());
                moment = [moment[0] + x, moment[1] + y];
            }
        }
    }
    Blot {
        rect: view.now.rect(area.times(CELL)),
        centre: view
            .now
            .point(moment.map(|sum| (sum as f32 / count as f32 + 0.5) * CELL as f32)),
        fill: count as f32 / area.size() as f32,
        tone: tone as f32 / count as f32,
        evenness: tone.abs() as f32 / total as f32,
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn cell_means(luma: &Plane) -> Plane {
    let mut cells = Plane::filled(luma.width / CELL, luma.height / CELL, 0);
    let mut sums = vec![0_u32; cells.width];
    for (y, band) in luma.data.chunks_exact(CELL * luma.width).enumerate() {
        sums.fill(0);
        for row in band.chunks_exact(luma.width) {
            for (sum, four) in sums.iter_mut().zip(row.as_chunks::<CELL>().0) {
                let four = u32::from_le_bytes(*four);
                *sum += (four & 0x00ff_00ff) + ((four >> 8) & 0x00ff_00ff);
            }
        }
        for (cell, sum) in cells.row_mut(y).iter_mut().zip(&sums) {
            *cell = (((sum & 0xffff) + (sum >> 16) + 8) >> 4) as u8;
        }
    }
    cells
}
