//! The silhouette of a finger or a stylus → the circle that its rounded end makes.

use super::{Xy, cv, xy};
use crate::picture::Plane;

/// Rays from the middle of an end that measure its outline, and how far round they reach.
const RAYS: i32 = 10;
const FAN: f64 = 1.45;

/// A rounded end, in the pixels of its silhouette.
#[derive(Debug, Clone, Copy)]
pub struct Tip {
    pub centre: Xy,
    pub radius: f64,
    /// The way it points, of length one.
    pub pointing: Xy,
}

/// The middle of the pixel at `index` in a plane of `width`.
pub fn pixel_at(index: usize, width: usize) -> Xy {
    xy((index % width) as f64 + 0.5, (index / width) as f64 + 0.5)
}

/// The end of the silhouette in `cover` that reaches furthest at `extreme`. `cover` runs from 0
/// outside to 255 inside. `None` for an end with a radius over `largest`, or one that widens
/// by more than `bluntest` degrees.
pub fn round_end(cover: &Plane, extreme: Xy, largest: f64, bluntest: f64) -> Option<Tip> {
    let reach = 3.0 * largest;
    let (left, top) = ((extreme.x - reach) as usize, (extreme.y - reach) as usize);
    let right = cover.width.min((extreme.x + reach) as usize + 1);
    let rows = top..cover.height.min((extreme.y + reach) as usize + 1);
    let inside = rows.clone().flat_map(|y| &cover.row(y)[left..right]);
    let mask = Plane {
        width: right - left,
        height: rows.len(),
        data: inside.map(|&it| u8::from(it > 127)).collect(),
    };
    let place = |index: usize| pixel_at(index, mask.width) + xy(left as f64, top as f64);
    // The largest circle within the silhouette that reaches the extreme.
    let circles = cv::distances(&mask).into_iter().map(f64::from).enumerate();
    let (index, radius) = circles
        .filter(|&(index, radius)| {
            radius > 0.0 && (place(index) - extreme).length() < 1.15 * radius + 1.0
        })
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .filter(|(_, radius)| (2.0..largest).contains(radius))?;
    let (mut centre, mut radius) = (place(index), radius);

    let covered = |at: Xy| {
        cover
            .sample(at.x as f32, at.y as f32)
            .map_or(0.0, f64::from)
    };
    let round = (0..48).map(|step| f64::from(step) / 48.0 * std::f64::consts::TAU);
    let round = round.map(|angle| xy(angle.cos(), angle.sin()));
    let shaft: Vec<Xy> = round
        .filter(|&way| covered(centre + way * (2.6 * radius)) > 127.0)
        .collect();
    if shaft.len() as f64 / 48.0 * 360.0 > bluntest {
        return None;
    }
    let pointing = match shaft.is_empty() {
        true => (extreme - centre).unit(),
        false => -Xy::mean(shaft).unit(),
    };
    for _ in 0..3 {
        let edge = |ray: i32| {
            let angle = FAN * f64::from(ray) / f64::from(RAYS);
            let way = pointing * angle.cos() + pointing.normal() * angle.sin();
            let mut steps = (4..16).map(|step| f64::from(step) * radius / 10.0);
            let past = steps.find(|&out| covered(centre + way * out) < 127.5)?;
            let [a, b] = [past - radius / 10.0, past].map(|out| covered(centre + way * out));
            let out = past - radius / 10.0 * ((127.5 - b) / (a - b).max(1.0)).min(1.0);
            let weight = 1.0 / (1.0 + ((out - radius) / (0.15 * radius)).powi(2)).sqrt();
            Some(([way.x, way.y, 1.0].map(|term| term * weight), out * weight))
        };
        let rows: Vec<_> = (-RAYS..=RAYS).filter_map(edge).collect();
        let enough = rows.len() as i32 > 3 * RAYS / 2;
        let Some([x, y, fitted]) = super::plane::least_squares(rows).filter(|_| enough) else {
            break;
        };
        (centre, radius) = (centre + xy(x, y), fitted);
    }
    Some(Tip {
        centre,
        radius,
        pointing,
    })
}
