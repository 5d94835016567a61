//! Proposes places for a shape: each edge pixel that changed votes for where its centre would be.

use std::f32::consts::PI;
use std::sync::LazyLock;

use super::finder::Place;
use super::sprite::{Outline, RAYS, along};
use crate::picture::{Area, Plane};

/// Edge directions that are told apart, over half a turn. Contrast and its sign do not count.
const DIRECTIONS: usize = 32;
/// The least gradient of an edge, and the least change of a pixel, that vote.
const LEAST_EDGE: i16 = 7;
const LEAST_CHANGE: u8 = 4;
/// The least votes for a place, per pixel of the outline.
const LEAST_VOTES: f32 = 0.5;

/// The direction of a gradient, by its two components as bytes.
static DIRECTION: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=u16::MAX)
        .map(|pair| direction(f32::from(pair as i8), f32::from((pair >> 8) as i8)) as u8)
        .collect()
});

fn direction(x: f32, y: f32) -> usize {
    (y.atan2(x).rem_euclid(PI) / PI * DIRECTIONS as f32).round() as usize % DIRECTIONS
}

/// The edge pixels of `area` that differ from `before`: column and row within it, and direction.
pub fn changed_edges(now: &Plane, before: &Plane, area: Area) -> Vec<[i16; 3]> {
    let (mut edges, directions) = (Vec::new(), &*DIRECTION);
    for y in area.top + 1..area.bottom - 1 {
        let (above, row, below, old) = (now.row(y - 1), now.row(y), now.row(y + 1), before.row(y));
        for x in
            (area.left + 1..area.right - 1).filter(|&x| row[x].abs_diff(old[x]) >= LEAST_CHANGE)
        {
            let step = |to: u8, from: u8| i16::from(to) - i16::from(from);
            let (across, down) = (step(row[x + 1], row[x - 1]), step(below[x], above[x]));
            if across.abs() + down.abs() >= LEAST_EDGE {
                let pair = usize::from((across / 2) as u8) | usize::from((down / 2) as u8) << 8;
                edges.push([
                    (x - area.left) as i16,
                    (y - area.top) as i16,
                    directions[pair].into(),
                ]);
            }
        }
    }
    edges
}

/// For each edge direction, the ways from such an edge of the outline to its centre.
pub struct Ballot {
    ways: Vec<Vec<[i16; 2]>>,
    length: f32,
}

impl Ballot {
    pub fn new(outline: &Outline) -> Self {
        let point = |turn: f32| {
            let ray = turn.rem_euclid(1.0) * RAYS as f32;
            let [from, to] = [0, 1].map(|next| outline.radii[(ray as usize + next) % RAYS]);
            let radius = from + (to - from) * ray.fract();
            along(ray, radius)
        };
        let mut ways = vec![Vec::<[i16; 2]>::new(); DIRECTIONS];
        for turn in (0..2 * DIRECTIONS).map(|step| step as f32 / (2 * DIRECTIONS) as f32) {
            let (before, after) = (point(turn - 0.02), point(turn + 0.02));
            ways[direction(after[1] - before[1], before[0] - after[0])]
                .push(point(turn).map(|at| -at.round() as i16));
        }
        Self {
            ways,
            length: PI * outline.diameter(),
        }
    }

    /// The places in `area` that `edges` elect, each with its votes per pixel of the outline.
    pub fn count(&self, edges: &[[i16; 3]], area: Area) -> Vec<(f32, Place)> {
        let (width, height) = (area.width() / 2, area.height() / 2);
        let mut cells = vec![0_u16; width * height];
        for [x, y, direction] in edges {
            for [dx, dy] in &self.ways[*direction as usize] {
                let (column, row) = (((x + dx) >> 1) as usize, ((y + dy) >> 1) as usize);
                if column < width && row < height {
                    cells[row * width + column] += 1;
                }
            }
        }
        let (least, mut elected) = ((LEAST_VOTES * self.length) as u16, Vec::new());
        for (row, rows) in cells.windows(2 * width).step_by(width).enumerate() {
            let squares = rows[..width]
                .windows(2)
                .zip(rows[width..].windows(2))
                .enumerate();
            for (column, (upper, lower)) in squares {
                let votes = upper[0] + upper[1] + lower[0] + lower[1];
                if votes > least {
                    let centre = |start: usize, far: u16| {
                        start as f32 + 1.0 + 2.0 * f32::from(far) / f32::from(votes)
                    };
                    let x = centre(area.left + 2 * column, upper[1] + lower[1]);
                    elected.push((
                        f32::from(votes) / self.length,
                        [x, centre(area.top + 2 * row, lower[0] + lower[1])],
                    ));
                }
            }
        }
        elected
    }
}
