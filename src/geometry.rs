//! Points typed by the space they are measured in, and the maps between those spaces.

use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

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

    /// The point `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        Self {
            x: self.x + (other.x - self.x) * share,
            y: self.y + (other.y - self.y) * share,
        }
    }
}

/// A rectangle in the pixels of [`VideoPoint`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct VideoRect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl VideoRect {
    /// The shorter side.
    pub fn short_side(self) -> f32 {
        self.width.min(self.height)
    }

    /// Width times height.
    pub fn size(self) -> f32 {
        self.width * self.height
    }

    /// The middle.
    pub fn centre(self) -> VideoPoint {
        VideoPoint {
            x: self.x + self.width / 2.0,
            y: self.y + self.height / 2.0,
        }
    }

    /// How far `point` lies outside; zero within.
    pub fn distance(self, point: VideoPoint) -> f32 {
        point.distance(VideoPoint {
            x: point.x.clamp(self.x, self.x + self.width),
            y: point.y.clamp(self.y, self.y + self.height),
        })
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self {
            x,
            y,
            width: (self.x + self.width).max(other.x + other.width) - x,
            height: (self.y + self.height).max(other.y + other.height) - y,
        }
    }
}

/// Where the phone's screen lies in the video, from some moment on.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Viewport {
    /// From when.
    #[serde(serialize_with = "as_seconds")]
    pub since: Duration,
    /// The screen's place.
    #[serde(flatten)]
    pub rect: VideoRect,
    /// How far clockwise the screen's content is turned in the picture.
    pub turn: Rotation,
}

impl Viewport {
    /// The one among `viewports`, which start at zero and are in order, that holds at `time`.
    pub fn at(viewports: &[Self], time: Duration) -> &Self {
        &viewports[viewports
            .partition_point(|viewport| viewport.since <= time)
            .max(1)
            - 1]
    }

    /// The screen's width and height in video pixels, as its user sees it.
    pub fn size(&self) -> [f32; 2] {
        let VideoRect { width, height, .. } = self.rect;
        if self.turn.is_sideways() {
            [height, width]
        } else {
            [width, height]
        }
    }

    /// The place on the phone's screen of a point of the video, never outside it.
    pub fn locate(&self, point: VideoPoint) -> ScreenPoint {
        let x = ((point.x - self.rect.x) / self.rect.width).clamp(0.0, 1.0);
        let y = ((point.y - self.rect.y) / self.rect.height).clamp(0.0, 1.0);
        let (x, y) = match self.turn {
            Rotation::R0 => (x, y),
            Rotation::R90 => (y, 1.0 - x),
            Rotation::R180 => (1.0 - x, 1.0 - y),
            Rotation::R270 => (1.0 - y, x),
        };
        ScreenPoint { x, y }
    }
}

/// Serialises a time as seconds, to the millisecond.
pub fn as_seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64((time.as_secs_f64() * 1000.0).round() / 1000.0)
}

/// Seconds from `earlier` to `later`; negative when they are the other way round.
pub fn seconds_between(earlier: Duration, later: Duration) -> f32 {
    (later.as_secs_f64() - earlier.as_secs_f64()) as f32
}

/// `time` moved by `seconds` either way, and never before zero.
pub fn shifted(time: Duration, seconds: f32) -> Duration {
    Duration::try_from_secs_f64(time.as_secs_f64() + f64::from(seconds)).unwrap_or_default()
}

/// Fractions, 0 to 1, of the phone's screen as its user sees it in the current rotation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScreenPoint {
    /// Fraction of the width, from the left.
    pub x: f32,
    /// Fraction of the height, from the top.
    pub y: f32,
}

/// A rectangle on the screen, such as a widget's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScreenBox {
    /// Its top-left corner.
    pub top_left: ScreenPoint,
    /// Its bottom-right corner.
    pub bottom_right: ScreenPoint,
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
