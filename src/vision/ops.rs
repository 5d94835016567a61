//! Image operations on our buffers, done by OpenCV.
//!
//! OpenCV refuses only empty or mismatched buffers, which callers rule out, so nothing here fails.

use std::sync::Once;

use opencv::boxed_ref::BoxedRef;
use opencv::core::{self, Mat, Rect, Size, Vec3b};
use opencv::imgproc;
use opencv::prelude::*;

use crate::picture::{Area, Picture, Plane};

pub fn run<T>(work: impl FnOnce() -> opencv::Result<T>) -> T {
    // The pictures are small: waking a pool of threads costs more than it saves.
    static ALONE: Once = Once::new();
    ALONE.call_once(|| drop(core::set_num_threads(0)));
    work().expect("OpenCV takes buffers that are not empty")
}

pub fn view(plane: &Plane) -> opencv::Result<BoxedRef<'_, Mat>> {
    Mat::new_rows_cols_with_data(plane.height as i32, plane.width as i32, &plane.data)
}

fn rect(area: Area) -> Rect {
    let [x, y, width, height] =
        [area.left, area.top, area.width(), area.height()].map(|n| n as i32);
    Rect::new(x, y, width, height)
}

pub fn plane_of(mat: &Mat) -> opencv::Result<Plane> {
    Ok(Plane {
        width: mat.cols() as usize,
        height: mat.rows() as usize,
        data: mat.data_bytes()?.to_vec(),
    })
}

pub fn colour_view(picture: &Picture) -> opencv::Result<BoxedRef<'_, Mat>> {
    Mat::new_rows_cols_with_bytes::<Vec3b>(picture.height() as i32, picture.width() as i32, picture)
}

fn scaled(source: &BoxedRef<'_, Mat>, area: Area, size: [usize; 2]) -> opencv::Result<Mat> {
    // Averaging areas is several times slower, and needed only once interpolation would skip pixels.
    let method =
        match (area.width() as f32 / size[0] as f32).max(area.height() as f32 / size[1] as f32) {
            ..1.0 => imgproc::INTER_CUBIC,
            ..2.1 => imgproc::INTER_LINEAR,
            _ => imgproc::INTER_AREA,
        };
    let (size, mut out) = (Size::new(size[0] as i32, size[1] as i32), Mat::default());
    imgproc::resize(&source.roi(rect(area))?, &mut out, size, 0.0, 0.0, method)?;
    Ok(out)
}

/// `area` of `picture`, scaled to `size`.
pub fn resized(picture: &Picture, area: Area, size: [usize; 2]) -> Picture {
    let data = run(|| {
        Ok(scaled(&colour_view(picture)?, area, size)?
            .data_bytes()?
            .to_vec())
    });
    Picture::from_raw(size[0] as u32, size[1] as u32, data).expect("three bytes a pixel")
}

/// `area` of `plane`, scaled to `size`.
pub fn resized_plane(plane: &Plane, area: Area, size: [usize; 2]) -> Plane {
    run(|| plane_of(&scaled(&view(plane)?, area, size)?))
}

/// The brightness of `picture`.
pub fn luma(picture: &Picture) -> Plane {
    run(|| {
        let mut out = Mat::default();
        imgproc::cvt_color_def(&colour_view(picture)?, &mut out, imgproc::COLOR_RGB2GRAY)?;
        plane_of(&out)
    })
}

/// For each pixel, the greatest value in a window of `size` around it.
pub fn dilated(plane: &Plane, size: [i32; 2]) -> Plane {
    run(|| {
        let window =
            imgproc::get_structuring_element_def(imgproc::MORPH_RECT, Size::new(size[0], size[1]))?;
        let mut out = Mat::default();
        imgproc::dilate_def(&view(plane)?, &mut out, &window)?;
        plane_of(&out)
    })
}

/// The `count` places, apart from each other, where `patch` or its negative correlates best with
/// `area` of `plane`, and how well: 0 to 1.
pub fn best_matches(plane: &Plane, area: Area, patch: &Plane, count: usize) -> Vec<(Area, f32)> {
    if patch.width > area.width() || patch.height > area.height() {
        return Vec::new();
    }
    run(|| {
        let mut scores = Mat::default();
        imgproc::match_template_def(
            &view(plane)?.roi(rect(area))?,
            &view(patch)?,
            &mut scores,
            imgproc::TM_CCOEFF_NORMED,
        )?;
        let columns = scores.cols() as usize;
        let place = |at: usize| {
            let (left, top) = (area.left + at % columns, area.top + at / columns);
            Area {
                left,
                top,
                right: left + patch.width,
                bottom: top + patch.height,
            }
        };
        let scored = scores
            .data_typed::<f32>()?
            .iter()
            .map(|score| score.abs())
            .enumerate();
        let mut open: Vec<_> = scored
            .filter(|&(_, score)| score > 0.5)
            .map(|(at, score)| (place(at), score))
            .collect();
        let peaks = std::iter::from_fn(|| {
            let best = open.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1))?;
            open.retain(|(other, _)| other.shared_with(best.0).is_none());
            Some(best)
        });
        Ok(peaks.take(count).collect())
    })
}

/// The box of each connected group of pixels that are not zero, with the number of its pixels.
pub fn blobs(mask: &Plane) -> Vec<(Area, usize)> {
    run(|| {
        let [mut labels, mut stats, mut centres] = [(); 3].map(|()| Mat::default());
        imgproc::connected_components_with_stats_def(
            &view(mask)?,
            &mut labels,
            &mut stats,
            &mut centres,
        )?;
        let (rows, _) = stats.data_typed::<i32>()?.as_chunks::<5>();
        let blob = |row: &[i32; 5]| {
            let [left, top, width, height, pixels] = row.map(|n| n as usize);
            (
                Area {
                    left,
                    top,
                    right: left + width,
                    bottom: top + height,
                },
                pixels,
            )
        };
        Ok(rows[1..].iter().map(blob).collect())
    })
}
