//! The phone that Chromium emulates, as `--screen 360x800@3` names it.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde_json::{Value, json};

use crate::geometry::{BASE_DENSITY, Rotation, Screen};

/// From a watch to a large tablet.
const SIDE_DP: RangeInclusive<u32> = 100..=2000;

/// The pixels to a dp that real screens have, with some room.
const SCALE: RangeInclusive<f32> = 0.5..=5.0;

/// A phone's screen in its natural orientation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PhoneScreen {
    /// Across, in dp (CSS pixels).
    pub width: u32,
    /// Down, in dp.
    pub height: u32,
    /// Pixels to a dp.
    pub scale: f32,
}

impl Default for PhoneScreen {
    fn default() -> Self {
        Self {
            width: 360,
            height: 800,
            scale: 2.0,
        }
    }
}

impl PhoneScreen {
    fn size_dp(&self, rotation: Rotation) -> [u32; 2] {
        if rotation.is_sideways() {
            [self.height, self.width]
        } else {
            [self.width, self.height]
        }
    }

    pub(super) fn turned(&self, rotation: Rotation) -> Screen {
        let [width, height] = self
            .size_dp(rotation)
            .map(|dp| (dp as f32 * self.scale).round() as u32);
        Screen {
            width,
            height,
            density: self.scale * BASE_DENSITY,
            rotation,
        }
    }

    /// The parameters of `Emulation.setDeviceMetricsOverride`.
    pub(super) fn metrics(&self, rotation: Rotation) -> Value {
        let [width, height] = self.size_dp(rotation);
        let shape = if width > height {
            "landscape"
        } else {
            "portrait"
        };
        let way = if rotation as u32 >= 2 {
            "Secondary"
        } else {
            "Primary"
        };
        json!({
            "width": width,
            "height": height,
            "deviceScaleFactor": self.scale,
            "mobile": true,
            "screenOrientation": {"type": format!("{shape}{way}"), "angle": rotation as u32 * 90},
        })
    }
}

impl FromStr for PhoneScreen {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (size, scale) = text.split_once('@').unwrap_or((text, "1"));
            let (width, height) = size.split_once(['x', 'X', '×'])?;
            let side = |text: &str| text.trim().parse().ok().filter(|dp| SIDE_DP.contains(dp));
            Some(Self {
                width: side(width)?,
                height: side(height)?,
                scale: scale.trim().parse().ok().filter(|it| SCALE.contains(it))?,
            })
        };
        read().ok_or_else(|| {
            format!(
                "write WIDTHxHEIGHT@SCALE as in 360x800@3, with sides of {} to {} dp \
                 (not pixels) and a scale of {} to {}",
                SIDE_DP.start(),
                SIDE_DP.end(),
                SCALE.start(),
                SCALE.end()
            )
        })
    }
}

impl fmt::Display for PhoneScreen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}@{}", self.width, self.height, self.scale)
    }
}
