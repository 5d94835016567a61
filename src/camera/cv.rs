//! What the camera's code needs of OpenCV, on our buffers.

use opencv::core::{self, Mat, Point, Scalar, Size, Vec3b, Vec4f, Vector};
use opencv::imgproc;
use opencv::prelude::*;

use super::{Xy, xy};
use crate::picture::{Picture, Plane};
use crate::vision::ops::{colour_view, plane_of, resized, run, view};

/// A colour to draw with.
pub type Colour = [u8; 3];

fn picture_of(mat: &Mat) -> opencv::Result<Picture> {
    let data = mat.data_bytes()?.to_vec();
    Ok(Picture::from_raw(mat.cols() as u32, mat.rows() as u32, data).expect("three bytes a pixel"))
}

/// The `x` for which `matrix · x = right`, if there is just one.
pub fn solve<const N: usize>(matrix: &[[f64; N]; N], right: &[f64; N]) -> Option<[f64; N]> {
    run(|| {
        let matrix = Mat::new_rows_cols_with_data(N as i32, N as i32, matrix.as_flattened())?;
        let (right, mut out) = (
            Mat::new_rows_cols_with_data(N as i32, 1, right)?,
            Mat::default(),
        );
        if !core::solve_def(&matrix, &right, &mut out)? {
            return Ok(None);
        }
        Ok(out.data_typed::<f64>()?.try_into().ok())
    })
}

/// For each pixel of a new picture, where it lies in another.
pub struct Warp([Mat; 2]);

impl Warp {
    /// `source` takes the middle of a new pixel to its place.
    pub fn new([width, height]: [usize; 2], source: impl Fn(Xy) -> Xy) -> Self {
        let mut places = Vec::with_capacity(width * height);
        for y in 0..height {
            places.extend((0..width).map(|x| {
                let place = source(xy(x as f64 + 0.5, y as f64 + 0.5));
                core::Vec2f::from([place.x as f32 - 0.5, place.y as f32 - 0.5])
            }));
        }
        run(|| {
            let places = Mat::new_rows_cols_with_data(height as i32, width as i32, &places)?;
            let [mut whole, mut parts] = [Mat::default(), Mat::default()];
            let (none, kind) = (core::no_array(), core::CV_16SC2);
            imgproc::convert_maps_def(&places, &none, &mut whole, &mut parts, kind)?;
            Ok(Self([whole, parts]))
        })
    }

    /// The new picture. What lies outside `picture` is black.
    pub fn apply(&self, picture: &Picture) -> Picture {
        run(|| {
            let ([whole, parts], mut out) = (&self.0, Mat::default());
            let method = imgproc::INTER_LINEAR;
            imgproc::remap_def(&colour_view(picture)?, &mut out, whole, parts, method)?;
            picture_of(&out)
        })
    }
}

/// The colours of a planar 4:2:0 frame with sides that are even.
pub fn from_i420(data: &[u8], [width, height]: [u32; 2]) -> Picture {
    run(|| {
        let planes = Mat::new_rows_cols_with_data(height as i32 * 3 / 2, width as i32, data)?;
        let mut out = Mat::default();
        imgproc::cvt_color_def(&planes, &mut out, imgproc::COLOR_YUV2RGB_I420)?;
        picture_of(&out)
    })
}

/// The mean of a square of `side` pixels round each.
pub fn blurred(picture: &Picture, side: i32) -> Picture {
    run(|| {
        let mut out = Mat::default();
        imgproc::blur_def(&colour_view(picture)?, &mut out, Size::new(side, side))?;
        picture_of(&out)
    })
}

/// `picture` without the ripples that are fainter than `contrast`, and with its edges as
/// sharp as they were before the lens.
pub fn flattened(picture: &Picture, contrast: f64) -> Picture {
    run(|| {
        let mut out = Mat::default();
        imgproc::bilateral_filter_def(&colour_view(picture)?, &mut out, 5, 3.0 * contrast, 3.0)?;
        let [mut soft, mut sharp] = [Mat::default(), Mat::default()];
        imgproc::gaussian_blur_def(&out, &mut soft, Size::new(5, 5), 1.2)?;
        core::add_weighted_def(&out, 2.0, &soft, -1.0, 0.0, &mut sharp)?;
        picture_of(&sharp)
    })
}

/// For each pixel, the least value in a square of `side` round it.
pub fn eroded(plane: &Plane, side: i32) -> Plane {
    run(|| {
        let window = Size::new(side, side);
        let window = imgproc::get_structuring_element_def(imgproc::MORPH_RECT, window)?;
        let mut out = Mat::default();
        imgproc::erode_def(&view(plane)?, &mut out, &window)?;
        plane_of(&out)
    })
}

/// For each pixel, how far the nearest zero is.
pub fn distances(mask: &Plane) -> Vec<f32> {
    run(|| {
        let (mut out, exact) = (Mat::default(), imgproc::DIST_MASK_PRECISE);
        imgproc::distance_transform_def(&view(mask)?, &mut out, imgproc::DIST_L2, exact)?;
        Ok(out.data_typed::<f32>()?.to_vec())
    })
}

/// The indices of the pixels of each connected group that is not zero.
pub fn groups(mask: &Plane) -> Vec<Vec<usize>> {
    run(|| {
        let mut labels = Mat::default();
        let count = imgproc::connected_components_def(&view(mask)?, &mut labels)?;
        let mut groups = vec![Vec::new(); count as usize - 1];
        for (index, &label) in labels.data_typed::<i32>()?.iter().enumerate() {
            if label > 0 {
                groups[label as usize - 1].push(index);
            }
        }
        Ok(groups)
    })
}

/// The ends of the straight pieces of edge in `plane`.
pub fn segments(plane: &Plane) -> Vec<[Xy; 2]> {
    run(|| {
        let mut found = Vector::<Vec4f>::new();
        imgproc::create_line_segment_detector_def()?.detect_def(&view(plane)?, &mut found)?;
        let end = |x: f32, y: f32| xy(f64::from(x) + 0.5, f64::from(y) + 0.5);
        let ends = |it: Vec4f| [end(it[0], it[1]), end(it[2], it[3])];
        Ok(found.iter().map(ends).collect())
    })
}

fn draw(
    picture: &mut Picture,
    [red, green, blue]: Colour,
    paint: impl FnOnce(&mut opencv::boxed_ref::BoxedRefMut<'_, Mat>, Scalar) -> opencv::Result<()>,
) {
    let (rows, columns) = (picture.height() as i32, picture.width() as i32);
    run(|| {
        let mut canvas = Mat::new_rows_cols_with_bytes_mut::<Vec3b>(rows, columns, picture)?;
        paint(
            &mut canvas,
            Scalar::new(red.into(), green.into(), blue.into(), 0.0),
        )
    });
}

fn pixel(point: Xy) -> Point {
    Point::new(point.x as i32, point.y as i32)
}

/// Draws straight lines from each point to the next, with round ends.
pub fn draw_path(picture: &mut Picture, points: &[Xy], colour: Colour, width: i32) {
    draw(picture, colour, |canvas, colour| {
        points.windows(2).try_for_each(|ends| {
            let (from, to) = (pixel(ends[0]), pixel(ends[1]));
            imgproc::line(canvas, from, to, colour, width, imgproc::LINE_AA, 0)
        })
    });
}

/// Writes ASCII `text` with its baseline starting at `at`.
pub fn draw_text(picture: &mut Picture, text: &str, at: Xy, colour: Colour) {
    draw(picture, colour, |canvas, colour| {
        let (font, smooth) = (imgproc::FONT_HERSHEY_SIMPLEX, imgproc::LINE_AA);
        imgproc::put_text(canvas, text, pixel(at), font, 0.5, colour, 1, smooth, false)
    });
}

/// `right` beside `left`, scaled to its height.
pub fn side_by_side(left: &Picture, right: &Picture) -> Picture {
    let (height, width) = (
        left.height(),
        right.width() * left.height() / right.height(),
    );
    let size = [width.max(1), height].map(|side| side as usize);
    let right = resized(right, crate::picture::Area::of_picture(right), size);
    let mut both = Picture::new(left.width() + right.width(), height);
    image::imageops::replace(&mut both, left, 0, 0);
    image::imageops::replace(&mut both, &right, left.width().into(), 0);
    both
}
