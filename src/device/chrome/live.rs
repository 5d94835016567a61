//! The browser as a bare touchscreen and display, for the simulated rig.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::json;

use super::{Browser, SCREENSHOT_QUALITY};
use crate::device::{DeviceError, web};
use crate::picture::Picture;
use crate::touch::Phase;

impl Browser {
    /// Has a frame sent whenever the page changes.
    pub(crate) fn start_streaming(&mut self) -> Result<(), DeviceError> {
        let params = json!({"format": "jpeg", "quality": SCREENSHOT_QUALITY});
        self.tab.send_only("Page.startScreencast", params)
    }

    /// The last frame that has come since this was last asked, for [`decode_frame`].
    pub(crate) fn newest_frame(&mut self) -> Result<Option<String>, DeviceError> {
        self.tab.catch_up()?;
        Ok(self.tab.happened.frame.take())
    }

    /// Sends one event of one finger, at a place in dp, without waiting.
    pub(crate) fn touch_at(
        &mut self,
        phase: Phase,
        [x, y]: [f64; 2],
        at: SystemTime,
    ) -> Result<(), DeviceError> {
        let (kind, points) = match phase {
            Phase::Down => ("touchStart", json!([{"x": x, "y": y}])),
            Phase::Move => ("touchMove", json!([{"x": x, "y": y}])),
            Phase::Up => ("touchEnd", json!([])),
        };
        let timestamp = at
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs_f64();
        let params = json!({"type": kind, "touchPoints": points, "timestamp": timestamp});
        self.tab.send_only("Input.dispatchTouchEvent", params)
    }
}

pub(crate) fn decode_frame(frame: String) -> Option<Picture> {
    Some(web::capture(&frame.into()).ok()?.picture)
}
