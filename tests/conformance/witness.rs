//! What the app in front was given, as the app itself tells it.

use serde_json::Value;

use crate::phone::StandIn;
use crate::support::site::Site;

/// One finger's event, in pixels of the screen and milliseconds.
#[derive(Debug, Clone, PartialEq)]
pub struct Seen {
    pub phase: String,
    pub finger: i64,
    pub point: [f32; 2],
    pub ms: f64,
}

pub trait Witness {
    /// Every touch so far.
    fn touches(&self) -> Vec<Seen>;
    /// The focused field.
    fn text(&self) -> String;
}

impl Witness for StandIn {
    fn touches(&self) -> Vec<Seen> {
        let touches = self.state().touches.clone();
        let seen = touches.iter().map(|touch| Seen {
            phase: touch.phase.into(),
            finger: touch.finger,
            point: touch.point,
            ms: (touch.stamp - touches[0].stamp).as_secs_f64() * 1000.0,
        });
        seen.collect()
    }

    fn text(&self) -> String {
        self.state().text.clone()
    }
}

/// The probe page, in any browser.
pub struct Page<'a> {
    pub site: &'a Site,
    /// The screen's pixels in one of the page's.
    pub scale: f32,
    /// The page's top left corner on the screen.
    pub origin: [f32; 2],
}

impl<'a> Page<'a> {
    pub fn whole_screen(site: &'a Site, scale: f32) -> Self {
        Self {
            site,
            scale,
            origin: [0.0; 2],
        }
    }
}

impl Witness for Page<'_> {
    fn touches(&self) -> Vec<Seen> {
        let state = self.site.wait_for(|_| true);
        let seen = |touch: &Value| Seen {
            phase: touch["phase"].as_str().unwrap().into(),
            finger: touch["id"].as_i64().unwrap(),
            point: [("x", 0), ("y", 1)].map(|(name, axis)| {
                self.origin[axis] + touch[name].as_f64().unwrap() as f32 * self.scale
            }),
            ms: touch["t"].as_f64().unwrap(),
        };
        state["touches"]
            .as_array()
            .unwrap()
            .iter()
            .map(seen)
            .collect()
    }

    fn text(&self) -> String {
        self.site.wait_for(|_| true)["text"]
            .as_str()
            .unwrap()
            .into()
    }
}
