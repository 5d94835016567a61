//! What every way of finding an indicator in one shot has in common.

use serde::Serialize;

use super::window::View;
use crate::picture::Area;
use crate::vision::ModelError;

/// A place in working pixels.
pub type Place = [f32; 2];

pub fn distance(a: Place, b: Place) -> f32 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// What was seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    /// Android's dot with a soft ring, 22 dp across.
    Legacy,
    /// Android's dot with a sharp ring, 18 dp across, with or without a shadow.
    Flat,
    /// An indicator whose look was learnt from the video.
    Learnt,
    /// A mouse cursor.
    Cursor,
}

impl Look {
    /// The diameter in dp, which is known for Android's looks.
    pub fn diameter_dp(self) -> Option<f32> {
        match self {
            Self::Legacy => Some(22.0),
            Self::Flat => Some(18.0),
            Self::Learnt | Self::Cursor => None,
        }
    }
}

/// An indicator in one shot.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub look: Look,
    /// The touched point: a dot's hotspot or a cursor's tip.
    pub place: Place,
    /// How sure the finder is, 0 to 1.
    pub score: f32,
    /// 1 while the finger is down, falling to 0 as the dot fades.
    pub opacity: f32,
    /// The opacity that fitting the artwork gives, where it fits well. Its scale depends on the
    /// video, but it follows a fade more closely.
    pub fitted: Option<f32>,
    pub diameter: f32,
}

impl Mark {
    /// Moves a mark from its artwork's centre to the touch: the legacy dot is drawn 0.3 dp off it.
    pub fn on_hotspot(self) -> Self {
        let off = if self.look == Look::Legacy {
            0.3 / 22.0 * self.diameter
        } else {
            0.0
        };
        Self {
            place: self.place.map(|at| at - off),
            ..self
        }
    }
}

/// A search in two steps: a cheap one over what changed, then a careful one at a few places.
pub trait Finder {
    /// How far from its place an indicator's arrival is sure to change some pixel.
    fn reach(&self) -> f32;
    /// Stops looking for cursors, since the video is known to show a dot.
    fn ignore_cursors(&mut self) {}

    /// Places in `area` that may hold an indicator, each with a rank; higher is likelier.
    fn propose(&mut self, view: View<'_>, area: Area) -> Result<Vec<(f32, Place)>, ModelError>;

    /// The indicators at or within a few pixels of `places`.
    fn judge(&mut self, view: View<'_>, places: &[Place]) -> Result<Vec<Mark>, ModelError>;
}
