//! Plane geometry for measuring: points, lines, projective maps and least squares.

use std::ops::{Add, Div, Mul, Neg, Sub};

use serde::{Deserialize, Serialize};

/// A point or a step in a plane. Whoever holds it says in which.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Xy {
    pub x: f64,
    pub y: f64,
}

/// Short for the struct's literal.
pub const fn xy(x: f64, y: f64) -> Xy {
    Xy { x, y }
}

/// The corners of a screen in fractions of it, clockwise from the top left.
pub const SQUARE: [Xy; 4] = [xy(0.0, 0.0), xy(1.0, 0.0), xy(1.0, 1.0), xy(0.0, 1.0)];
/// The middle of a screen, in fractions of it.
pub const MIDDLE: Xy = xy(0.5, 0.5);

impl Xy {
    /// Its distance from the origin.
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub(crate) fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub(crate) fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// Of length one, or zero for zero.
    pub(crate) fn unit(self) -> Self {
        self / self.length().max(1e-12)
    }

    /// Turned a quarter: clockwise where y points down.
    pub(crate) fn normal(self) -> Self {
        xy(-self.y, self.x)
    }

    pub(crate) fn towards(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    pub(crate) fn mean(points: impl IntoIterator<Item = Self>) -> Self {
        let add = |(sum, count): (Self, f64), point| (sum + point, count + 1.0);
        let (sum, count) = points.into_iter().fold((Self::default(), 0.0), add);
        sum / count.max(1.0)
    }
}

impl From<[f64; 2]> for Xy {
    fn from([x, y]: [f64; 2]) -> Self {
        xy(x, y)
    }
}

impl From<Xy> for [f64; 2] {
    fn from(point: Xy) -> Self {
        [point.x, point.y]
    }
}

impl Add for Xy {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        xy(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Xy {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        xy(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Xy {
    type Output = Self;
    fn neg(self) -> Self {
        xy(-self.x, -self.y)
    }
}

impl Mul<f64> for Xy {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        xy(self.x * factor, self.y * factor)
    }
}

impl Div<f64> for Xy {
    type Output = Self;
    fn div(self, divisor: f64) -> Self {
        xy(self.x / divisor, self.y / divisor)
    }
}

/// The weights that best give each row's value from its terms. `None` when the rows leave some open.
pub fn least_squares<const N: usize>(
    rows: impl IntoIterator<Item = ([f64; N], f64)>,
) -> Option<[f64; N]> {
    let (mut normal, mut right) = ([[0.0; N]; N], [0.0; N]);
    for (terms, value) in rows {
        for (i, term) in terms.iter().enumerate() {
            right[i] += term * value;
            (normal[i].iter_mut().zip(terms)).for_each(|(sum, other)| *sum += term * other);
        }
    }
    super::cv::solve(&normal, &right).filter(|weights| weights.iter().all(|it| it.is_finite()))
}

/// A straight line with a direction.
#[derive(Debug, Clone, Copy)]
pub struct Line {
    pub through: Xy,
    /// Of length one.
    pub along: Xy,
}

impl Line {
    pub fn between(from: Xy, to: Xy) -> Self {
        Self {
            through: from,
            along: (to - from).unit(),
        }
    }

    /// How far `point` lies on the side of the normal.
    pub fn offset(&self, point: Xy) -> f64 {
        self.along.cross(point - self.through)
    }

    pub fn at(&self, distance: f64) -> Xy {
        self.through + self.along * distance
    }

    /// How far along this line `other` crosses it.
    pub fn crossing(&self, other: &Self) -> f64 {
        (other.through - self.through).cross(other.along) / self.along.cross(other.along)
    }

    /// The line near this one that best fits points with weights.
    pub fn refitted(&self, points: impl Iterator<Item = (Xy, f64)>) -> Option<Self> {
        let [shift, slope] = least_squares(points.map(|(point, weight)| {
            let (weight, distance) = (weight.sqrt(), self.along.dot(point - self.through));
            ([weight, weight * distance], weight * self.offset(point))
        }))?;
        Some(Self {
            through: self.through + self.along.normal() * shift,
            along: (self.along + self.along.normal() * slope).unit(),
        })
    }
}

/// How far `point` lies inside a convex four-sided figure, either way round. Negative outside.
pub fn depth_within(corners: &[Xy; 4], point: Xy) -> f64 {
    let sense = (corners[1] - corners[0]).cross(corners[2] - corners[1]);
    let side = |i: usize| Line::between(corners[i], corners[(i + 1) % 4]).offset(point);
    (0..4).fold(f64::INFINITY, |least, i| {
        least.min(sense.signum() * side(i))
    })
}

/// Whether `corners` enclose a convex figure.
pub fn is_convex(corners: &[Xy; 4]) -> bool {
    let side = |i: usize| corners[(i + 1) % 4] - corners[i % 4];
    let turn = |i: usize| side(i).cross(side(i + 1));
    (0..4).all(|i| turn(i).is_finite() && turn(i) * turn(0) > 0.0)
}

/// A projective map between two planes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Homography(pub [[f64; 3]; 3]);

impl Homography {
    /// The map that best takes the first point of each pair to the second.
    pub fn fit(pairs: impl IntoIterator<Item = (Xy, Xy)>) -> Option<Self> {
        let rows = pairs.into_iter().flat_map(|(Xy { x, y }, to)| {
            [
                ([x, y, 1.0, 0.0, 0.0, 0.0, -x * to.x, -y * to.x], to.x),
                ([0.0, 0.0, 0.0, x, y, 1.0, -x * to.y, -y * to.y], to.y),
            ]
        });
        let [a, b, c, d, e, f, g, h] = least_squares(rows)?;
        Some(Self([[a, b, c], [d, e, f], [g, h, 1.0]]))
    }

    /// The map from [`SQUARE`] to `corners`, if they enclose a convex figure.
    pub fn onto(corners: [Xy; 4]) -> Option<Self> {
        Self::fit(SQUARE.into_iter().zip(corners)).filter(|_| is_convex(&corners))
    }

    pub fn apply(&self, point: Xy) -> Xy {
        let [x, y, w] = self.0.map(|[a, b, c]| a * point.x + b * point.y + c);
        xy(x, y) / w
    }

    pub fn inverse(&self) -> Self {
        let at = |row: usize, column: usize| self.0[row % 3][column % 3];
        Self(std::array::from_fn(|i| {
            std::array::from_fn(|j| {
                at(j + 1, i + 1) * at(j + 2, i + 2) - at(j + 1, i + 2) * at(j + 2, i + 1)
            })
        }))
    }
}
