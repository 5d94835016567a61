//! Small helpers for grey pictures.

use std::ops::Range;

use image::Rgb;

use crate::picture::{Area, Picture, Plane};
use crate::vision::ModelError;
use crate::vision::text::{Line, read_line};

/// A copy of `area`, which lies within `plane`.
pub fn cropped(plane: &Plane, area: Area) -> Plane {
    Plane {
        width: area.width(),
        height: area.height(),
        data: Vec::from_iter(rows(plane, area)).concat(),
    }
}

/// The rows of `area`.
pub fn rows(plane: &Plane, area: Area) -> impl Iterator<Item = &[u8]> {
    (area.top..area.bottom).map(move |y| &plane.row(y)[area.left..area.right])
}

/// The pixels of `area`, row after row.
pub fn pixels(plane: &Plane, area: Area) -> impl Iterator<Item = u8> + '_ {
    rows(plane, area).flatten().copied()
}

/// The area of these columns and rows.
pub fn area(columns: Range<usize>, rows: Range<usize>) -> Area {
    Area {
        left: columns.start,
        top: rows.start,
        right: columns.end.max(columns.start),
        bottom: rows.end.max(rows.start),
    }
}

/// The middle of `area`.
pub fn centre(area: Area) -> [f32; 2] {
    [area.left + area.right, area.top + area.bottom].map(|sum| sum as f32 / 2.0)
}

/// The commonest brightness in `area`, give or take noise.
pub fn background(plane: &Plane, area: Area) -> u8 {
    let mut counts = [0_usize; 256];
    pixels(plane, area).for_each(|value| counts[usize::from(value)] += 1);
    let votes = |&value: &u8| {
        let near = usize::from(value.saturating_sub(3))..=usize::from(value.saturating_add(3));
        counts[near].iter().sum::<usize>() + counts[usize::from(value)]
    };
    (0..=u8::MAX).max_by_key(votes).unwrap_or(0)
}

/// The runs of `columns` that pass `test`.
pub fn runs(columns: Range<usize>, test: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for x in columns.filter(|&x| test(x)) {
        match found.last_mut().filter(|run| run.end == x) {
            Some(run) => run.end += 1,
            None => found.push(x..x + 1),
        }
    }
    found
}

/// Reads a line that is given as contrast, with 0 for its background.
pub fn read_contrast(contrast: &Plane) -> Result<Line, ModelError> {
    let peak = u32::from(contrast.data.iter().copied().fold(1, u8::max));
    let picture = Picture::from_fn(contrast.width as u32, contrast.height as u32, |x, y| {
        let ink = u32::from(contrast.row(y as usize)[x as usize]);
        Rgb([(255 - ink * 240 / peak) as u8; 3])
    });
    read_line(&picture, Area::of(contrast))
}
