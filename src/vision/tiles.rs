//! Finds a grid of square pictures across a screen, by its evenly spaced seams.

use super::dp::{Rect, best_by};
use super::edges::Rules;
use super::ops;
use crate::picture::{Area, Plane};

/// Dp by which a seam may miss the even division of the screen.
const SEAM: f32 = 5.0;
/// The least side of a tile in dp. Keypads and calendars have smaller cells.
const SMALLEST: f32 = 64.0;
/// A picture has no one brightness on more than this share of it. Keys and cards have.
const PLAIN_SHARE: f32 = 0.62;

/// With this many times more upright lines than seams, those are some of the streets of a map.
const STREETS: f32 = 3.0;
/// Seams show along at least this share of a grid. Two photos of one colour hide theirs.
const DRAWN: f32 = 0.5;

/// One picture of a grid.
#[derive(Debug, Clone, Copy)]
pub struct Tile {
    /// Its square, which may reach under a bar or beyond the screen.
    pub whole: Rect,
    /// The part of that which shows.
    pub shown: Rect,
}

/// The tiles in reading order; none when there is no such grid.
pub fn find(luma: &Plane, rules: &Rules) -> Vec<Tile> {
    let screen = Rect::from(Area::of(luma));
    let seam_length = |x: f32| {
        rules
            .upright
            .iter()
            .filter(|rule| (rule.centre().x - x).abs() < SEAM)
            .map(|rule| rule.height())
            .sum::<f32>()
    };
    let side = |columns: usize| screen.width() / columns as f32;
    let has_seams = |&columns: &usize| {
        (1..columns).all(|number| seam_length(number as f32 * side(columns)) > 0.7 * side(columns))
    };
    let Some(columns) = (2..=(screen.width() / SMALLEST) as usize).rfind(has_seams) else {
        return Vec::new();
    };
    let side = side(columns);
    let in_step = |&first: &f32| {
        let on_seam = |rule: &&Rect| (rule.centre().y - first + SEAM).rem_euclid(side) < 2.0 * SEAM;
        rules
            .level
            .iter()
            .filter(on_seam)
            .map(|rule| rule.width())
            .sum()
    };
    let Some(seam) = best_by(rules.level.iter().map(|rule| rule.centre().y), in_step) else {
        return Vec::new();
    };
    let tops = (0..)
        .map(|row| seam % side + (row as f32 - 1.0) * side)
        .take_while(|&top| top < screen.bottom);
    let row = |top: f32| {
        (0..columns).map(move |column| Rect {
            left: column as f32 * side,
            right: (column + 1) as f32 * side,
            top,
            bottom: top + side,
        })
    };
    let seams = || {
        (rules.upright.iter()).filter(|rule| (rule.centre().x + SEAM).rem_euclid(side) < 2.0 * SEAM)
    };
    let parted = |&top: &f32| {
        let band = Rect {
            top,
            bottom: top + side,
            ..screen
        };
        seams()
            .map(|rule| (-rule.gap_y(band)).max(0.0))
            .sum::<f32>()
            > 0.4 * side
    };
    // The bars begin where the seams end.
    let grid = seams().copied().reduce(Rect::union).unwrap_or(screen);
    let grid = Rect {
        top: grid.top,
        bottom: grid.bottom,
        ..screen
    };
    let drawn: f32 = seams().map(|it| it.height()).sum();
    if rules.upright.iter().map(|it| it.height()).sum::<f32>() > STREETS * drawn
        || drawn < DRAWN * (columns - 1) as f32 * grid.height()
    {
        return Vec::new();
    }
    let tiles: Vec<Tile> = tops
        .filter(parted)
        .flat_map(row)
        .filter(|&tile| is_picture(luma, tile))
        .map(|whole| Tile {
            whole,
            shown: whole.within(grid),
        })
        .collect();
    if tiles.len() > 2 { tiles } else { Vec::new() }
}

fn is_picture(luma: &Plane, tile: Rect) -> bool {
    let middle = Area::from(tile.grown(-tile.width() / 8.0, -tile.width() / 8.0))
        .shared_with(Area::of(luma));
    middle.is_some_and(|middle| {
        let mut levels = ops::resized_plane(luma, middle, [16, 16]).data;
        levels.sort_unstable();
        !levels
            .windows((PLAIN_SHARE * levels.len() as f32) as usize)
            .any(|run| run[run.len() - 1] - run[0] < 5)
    })
}
