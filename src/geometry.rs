//! Points typed by the space they are measured in, and the maps between those spaces.

use serde::{Deserialize, Serialize};

/// The density at which one dp is one pixel.
pub const BASE_DENSITY: f32 = 160.0;

/// Pixels of the video as a player shows it. The top-left pixel covers 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct VideoPoint {
    /// Pixels from the left.
    pub x: f32,
    /// Pixels from the top.
    pub y: f32,
}

impl VideoPoint {
    /// The distance to `other`, in pixels.
    pub fn distance(self, other: Self) -> f32 {
        (self.x - other.x).hypot(self.y - other.y)
    }
}

/// Fractions, 0 to 1, of the phone's screen as its user sees it in the current rotation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScreenPoint {
    /// Fraction of the width, from the left.
    pub x: f32,
    /// Fraction of the height, from the top.
    pub y: f32,
}

/// Pixels of a target's screen in its current rotation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct DevicePoint {
    /// Pixels from the left.
    pub x: f32,
    /// Pixels from the top.
    pub y: f32,
}

/// A display's rotation from its natural orientation, numbered as Android numbers it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
pub enum Rotation {
    /// The natural orientation: upright on a phone.
    #[default]
    R0 = 0,
    /// The device is turned a quarter anticlockwise.
    R90 = 1,
    /// Upside down.
    R180 = 2,
    /// The device is turned a quarter clockwise.
    R270 = 3,
}

impl Rotation {
    /// The rotation that is `quarters` quarter turns from natural; any number wraps round.
    pub fn from_quarters(quarters: i32) -> Self {
        [Self::R0, Self::R90, Self::R180, Self::R270][quarters.rem_euclid(4) as usize]
    }

    /// Whether width and height change places.
    pub fn is_sideways(self) -> bool {
        matches!(self, Self::R90 | Self::R270)
    }
}

/// A target's screen as it is now.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Screen {
    /// Pixels across, in the current rotation.
    pub width: u32,
    /// Pixels down, in the current rotation.
    pub height: u32,
    /// Dots per inch; 160 is one pixel per dp.
    pub density: f32,
    /// The current rotation.
    pub rotation: Rotation,
}

impl Screen {
    /// Pixels in one dp.
    pub fn px_per_dp(&self) -> f32 {
        self.density / BASE_DENSITY
    }

    /// The place of `point` on this screen, never outside it.
    pub fn place(&self, point: ScreenPoint) -> DevicePoint {
        let along = |fraction: f32, pixels: u32| {
            (fraction * pixels as f32).clamp(0.0, pixels.saturating_sub(1) as f32)
        };
        DevicePoint {
            x: along(point.x, self.width),
            y: along(point.y, self.height),
        }
    }
}
