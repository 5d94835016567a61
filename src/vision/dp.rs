//! Places on one screen in dp, the unit in which layouts are written.

use crate::picture::Area;

/// Scenes are worked on with this many pixels to a dp. Fewer run lines of small print together.
pub const PX_PER_DP: f32 = 1.35;

/// Dp from the screen's top-left corner.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot {
    pub x: f32,
    pub y: f32,
}

/// A rectangle in dp.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl From<Area> for Rect {
    fn from(area: Area) -> Self {
        let [left, top, right, bottom] =
            [area.left, area.top, area.right, area.bottom].map(|px| px as f32 / PX_PER_DP);
        Self {
            left,
            top,
            right,
            bottom,
        }
    }
}

impl From<Rect> for Area {
    fn from(rect: Rect) -> Self {
        let [left, top, right, bottom] = [rect.left, rect.top, rect.right, rect.bottom]
            .map(|dp| (dp * PX_PER_DP).round() as usize);
        Self {
            left,
            top,
            right,
            bottom,
        }
    }
}

impl From<Spot> for Rect {
    fn from(Spot { x, y }: Spot) -> Self {
        Self {
            left: x,
            top: y,
            right: x,
            bottom: y,
        }
    }
}

impl Rect {
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub fn longer_side(self) -> f32 {
        self.width().max(self.height())
    }

    pub fn size(self) -> f32 {
        self.width() * self.height()
    }

    /// Width over height.
    pub fn aspect(self) -> f32 {
        self.width() / self.height()
    }

    pub fn centre(self) -> Spot {
        self.at([0.5, 0.5])
    }

    /// The spot at these shares of the width and height.
    pub fn at(self, [across, down]: [f32; 2]) -> Spot {
        Spot {
            x: self.left + across * self.width(),
            y: self.top + down * self.height(),
        }
    }

    /// The shares of the width and height at which `spot` lies.
    pub fn shares(self, spot: Spot) -> [f32; 2] {
        [
            (spot.x - self.left) / self.width(),
            (spot.y - self.top) / self.height(),
        ]
    }

    /// The spot within that is nearest to `spot`.
    pub fn nearest(self, spot: Spot) -> Spot {
        Spot {
            x: spot.x.max(self.left).min(self.right),
            y: spot.y.max(self.top).min(self.bottom),
        }
    }

    /// The free width between the two; negative by as much as they overlap.
    pub fn gap_x(self, other: Self) -> f32 {
        self.left.max(other.left) - self.right.min(other.right)
    }

    /// The free height between the two; negative by as much as they overlap.
    pub fn gap_y(self, other: Self) -> f32 {
        self.top.max(other.top) - self.bottom.min(other.bottom)
    }

    /// The shortest way between the two; zero when they touch.
    pub fn distance(self, other: Self) -> f32 {
        self.gap_x(other).max(0.0).hypot(self.gap_y(other).max(0.0))
    }

    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn grown(self, across: f32, down: f32) -> Self {
        Self {
            left: self.left - across,
            top: self.top - down,
            right: self.right + across,
            bottom: self.bottom + down,
        }
    }

    /// The part of this that lies in `limits`.
    pub fn within(self, limits: Self) -> Self {
        let [first, last] = [[0.0; 2], [1.0; 2]].map(|corner| limits.nearest(self.at(corner)));
        Self::from(first).union(last.into())
    }
}

/// The greater of two sizes over the lesser.
pub fn disparity(a: f32, b: f32) -> f32 {
    (a / b).max(b / a)
}

/// The item whose `score` is highest; the first of equals.
pub fn best_by<T>(
    items: impl IntoIterator<Item = T>,
    mut score: impl FnMut(&T) -> f32,
) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    scored
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, item)| item)
}
