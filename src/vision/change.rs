//! Two pictures → which blocks differ, and the regions that those form.

use multiversion::multiversion;

use crate::picture::{Area, Plane};

/// The side of a block, in pixels. Pictures that are compared are a whole number of blocks.
pub const BLOCK: usize = 8;

/// For each block, the largest difference of any pixel.
#[multiversion(targets("x86_64+avx2"))]
pub fn block_differences(old: &Plane, new: &Plane) -> Plane {
    let mut blocks = Plane::filled(new.width / BLOCK, new.height / BLOCK, 0);
    let mut columns = vec![0; new.width];
    let band = BLOCK * new.width;
    let bands = old.data.chunks_exact(band).zip(new.data.chunks_exact(band));
    for (y, (old, new)) in bands.enumerate().filter(|(_, (old, new))| old != new) {
        columns.fill(0);
        for (old, new) in old
            .chunks_exact(columns.len())
            .zip(new.chunks_exact(columns.len()))
        {
            for ((most, old), new) in columns.iter_mut().zip(old).zip(new) {
                *most = old.abs_diff(*new).max(*most);
            }
        }
        for (block, columns) in blocks
            .row_mut(y)
            .iter_mut()
            .zip(columns.as_chunks::<BLOCK>().0)
        {
            *block = columns.iter().copied().fold(0, u8::max);
        }
    }
    blocks
}

/// The largest value among the `blocks` within `reach` pixels of a pixel.
pub fn most_near(blocks: &Plane, [x, y]: [f32; 2], reach: f32) -> u8 {
    let range = |at: f32, count: usize| {
        ((at - reach) as usize / BLOCK).min(count)..((at + reach) as usize / BLOCK + 1).min(count)
    };
    let rows = range(y, blocks.height).flat_map(|y| &blocks.row(y)[range(x, blocks.width)]);
    rows.copied().max().unwrap_or(0)
}

/// Cells that touch each other, sideways or at a corner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Region {
    /// The box round them.
    pub area: Area,
    /// How many they are.
    pub cells: usize,
}

/// The regions of cells that are at least `least`, which is above zero.
pub fn regions(cells: &Plane, least: u8) -> Vec<Region> {
    let (mut unseen, mut found, mut stack) = (cells.data.clone(), Vec::new(), Vec::new());
    let cell = |at: usize| {
        let (left, top) = (at % cells.width, at / cells.width);
        Area {
            left,
            top,
            right: left + 1,
            bottom: top + 1,
        }
    };
    for start in 0..unseen.len() {
        if unseen[start] < least {
            continue;
        }
        let mut region = Region {
            area: cell(start),
            cells: 0,
        };
        unseen[start] = 0;
        stack.push(start);
        while let Some(here) = stack.pop().map(cell) {
            region = Region {
                area: region.area.union(here),
                cells: region.cells + 1,
            };
            let around = here.grown(1, cells);
            for y in around.top..around.bottom {
                let row = y * cells.width + around.left..y * cells.width + around.right;
                stack.extend(row.filter(|&at| std::mem::take(&mut unseen[at]) >= least));
            }
        }
        found.push(region);
    }
    found
}

/// Few boxes that cover every cell of at least `least` with `margin` cells to spare.
/// Two are joined when that adds no more than `overhead` cells.
pub fn covering(cells: &Plane, least: u8, margin: usize, overhead: usize) -> Vec<Area> {
    let mut boxes: Vec<Area> = Vec::new();
    for region in regions(cells, least) {
        let mut area = region.area.grown(margin, cells);
        while let Some(index) = boxes
            .iter()
            .position(|other| area.union(*other).size() <= area.size() + other.size() + overhead)
        {
            area = area.union(boxes.swap_remove(index));
        }
        boxes.push(area);
    }
    boxes
}
