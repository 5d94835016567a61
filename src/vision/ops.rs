//! Image operations on our buffers, done by OpenCV.
//!
//! OpenCV refuses only empty or mismatched buffers, which callers rule out, so nothing here fails.

use std::sync::Once;

use opencv::boxed_ref::BoxedRef;
use opencv::core::{self, Mat, Rect, Size, Vec3b};
use opencv::imgproc;
use opencv::prelude::*;

use crate::picture::{Area, Picture, Plane};

fn run<T>(work: impl FnOnce() -> opencv::Result<T>) -> T {
    // The pictures are small: waking a pool of threads costs more than it saves.
    static ALONE: Once = Once::new();
    ALONE.call_once(|| drop(core::set_num_threads(0)));
    work().expect("OpenCV takes buffers that are not empty")
}

fn view(plane: &Plane) -> opencv::Result<BoxedRef<'_, Mat>> {
    Mat::new_rows_cols_with_data(plane.height as i32, plane.width as i32, &plane.data)
}

fn rect(area: Area) -> Rect {
    let [x, y, width, height] =
        [area.left, area.top, area.width(), area.height()].map(|n| n as i32);
    Rect::new(x, y, width, height)
}

fn scaled(source: &BoxedRef<'_, Mat>, area: Area, size: [usize; 2]) -> opencv::Result<Vec<u8>> {
    let method = match size[0] < area.width() {
        true => imgproc::INTER_AREA,
        false => imgproc::INTER_CUBIC,
    };
    let (size, mut out) = (Size::new(size[0] as i32, size[1] as i32), Mat::default());
    imgproc::resize(&source.roi(rect(area))?, &mut out, size, 0.0, 0.0, method)?;
    Ok(out.data_bytes()?.to_vec())
}

/// `area` of `picture`, scaled to `size`.
pub fn resized(picture: &Picture, area: Area, size: [usize; 2]) -> Picture {
    let (rows, columns) = (picture.height() as i32, picture.width() as i32);
    let data = run(|| {
        scaled(
            &Mat::new_rows_cols_with_bytes::<Vec3b>(rows, columns, picture)?,
            area,
            size,
        )
    });
    Picture::from_raw(size[0] as u32, size[1] as u32, data).expect("three bytes a pixel")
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
