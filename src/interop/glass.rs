//! What a user knows of a screen that a format measures in pixels or raw axis values.

use std::fmt;
use std::str::FromStr;

use crate::device::adb::{Axis, Touchscreen, Viewport};
use crate::geometry::{BASE_DENSITY, Rotation, Screen};
use crate::script::Orientation;

/// The longest side of a screen or an axis: 16 bits.
const MAX_SIDE: u32 = 1 << 16;

/// A width and a height, written `1080x2400`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub(super) width: u32,
    pub(super) height: u32,
}

impl Size {
    /// `None` when a side is zero, or longer than any screen's.
    pub fn new(width: u32, height: u32) -> Option<Self> {
        let fits = |side| (1..=MAX_SIDE).contains(&side);
        (fits(width) && fits(height)).then_some(Self { width, height })
    }

    /// A touchscreen whose axes count this many values from zero.
    pub(super) fn touchscreen(self) -> Touchscreen {
        let axis = |count: u32| Axis {
            min: 0,
            max: count as i32 - 1,
        };
        Touchscreen {
            axes: [self.width, self.height].map(axis),
            ..Touchscreen::square(0)
        }
    }

    /// The screen of this natural size, held in `orientation`.
    pub(super) fn held(self, orientation: Orientation, density: f32) -> Screen {
        let mut screen = Screen {
            width: self.width,
            height: self.height,
            density,
            rotation: Rotation::R0,
        };
        screen.rotation = orientation.rotation_on(&screen);
        if screen.rotation.is_sideways() {
            (screen.width, screen.height) = (self.height, self.width);
        }
        screen
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (width, height) = text.split_once(['x', 'X', '×'])?;
            Self::new(width.trim().parse().ok()?, height.trim().parse().ok()?)
        };
        read().ok_or_else(|| format!("write a size as 1080x2400, up to {MAX_SIDE} a side"))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A screen and its touchscreen, as far as they are known. Build it with `..Glass::default()`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Glass {
    /// The screen's pixels in its natural orientation, as `wm size` prints them.
    pub screen: Option<Size>,
    /// Its dots per inch.
    pub density: Option<f32>,
    /// How many values the touchscreen's X and Y axes take, counted from zero.
    pub axes: Option<Size>,
    /// How it is held. By default, in its natural orientation.
    pub orientation: Option<Orientation>,
}

impl Glass {
    /// The display of natural `size`, as it is held.
    pub(super) fn viewport(&self, size: Size) -> Viewport {
        let natural = Orientation::of_size(size.width, size.height);
        viewport_of(&size.held(self.orientation.unwrap_or(natural), BASE_DENSITY))
    }
}

/// A display that fills `screen`'s panel.
pub(super) fn viewport_of(screen: &Screen) -> Viewport {
    Viewport::whole([screen.width, screen.height], screen.rotation)
}
