//! Finds a photo of a grid again: by its colours, or by its number when the album is another.

use super::Evidence;
use crate::picture::{Area, Picture};
use crate::vision::dp::{Rect, best_by};
use crate::vision::tiles::Tile;
use crate::vision::{Scene, ops};

/// The side of the thumbnails that are compared, in pixels.
const SIDE: usize = 10;
/// Thumbnails of one photo differ by less than this many levels.
const SAME: f32 = 14.0;
/// With less than this share of its photos on the target, the source shows another album.
const SAME_ALBUM: f32 = 0.25;

fn thumbnails(scene: &Scene) -> Vec<Picture> {
    let area = |tile: Rect| Area::from(tile.grown(-4.0, -4.0).within(scene.bounds));
    scene
        .tiles
        .iter()
        .map(|tile| ops::resized(&scene.picture, area(tile.whole), [SIDE; 2]))
        .collect()
}

/// The mean difference over the two thirds that agree best: a badge or a bar may cover the rest.
fn difference(a: &Picture, b: &Picture) -> f32 {
    let apart = |(a, b): (&image::Rgb<u8>, &image::Rgb<u8>)| {
        (0..3)
            .map(|colour| a[colour].abs_diff(b[colour]))
            .max()
            .unwrap_or(0)
    };
    let mut levels: Vec<u8> = a.pixels().zip(b.pixels()).map(apart).collect();
    levels.sort_unstable();
    let kept = &levels[..2 * levels.len() / 3];
    kept.iter().map(|&level| f32::from(level)).sum::<f32>() / kept.len() as f32
}

/// The target's tile for the source's tile `number`, with the evidence.
pub fn find_tile(source: &Scene, number: usize, target: &Scene) -> Option<(Tile, Evidence)> {
    let (ours, theirs) = (thumbnails(source), thumbnails(target));
    let twin = |from: usize| {
        // Of two copies of a photo, the one with the nearer number.
        let cost =
            |&to: &usize| difference(&ours[from], &theirs[to]) + 0.05 * from.abs_diff(to) as f32;
        best_by(0..theirs.len(), |to| -cost(to))
            .filter(|&to| difference(&ours[from], &theirs[to]) < SAME)
    };
    let shared = (0..ours.len()).filter_map(twin).count();
    match twin(number) {
        Some(to) => Some((target.tiles[to], Evidence::Look)),
        None if (shared as f32) < SAME_ALBUM * ours.len().min(theirs.len()) as f32 => {
            Some((*target.tiles.get(number)?, Evidence::Place))
        }
        None => None,
    }
}
