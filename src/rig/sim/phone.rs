//! The simulated phone: a page of text to calibrate on, and then Chromium.

use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use super::{Shared, Showing, Touch};
use crate::camera::cv::draw_text;
use crate::camera::xy;
use crate::device::DeviceError;
use crate::device::chrome::{Browser, PhoneScreen};
use crate::picture::Picture;

const POLL: Duration = Duration::from_millis(15);
const LINES: [&str; 6] = [
    "Network and internet",
    "Connected devices",
    "Battery and storage",
    "Sound and vibration",
    "Security and privacy",
    "About this phone",
];

/// A page like that of a phone's settings.
pub fn text_page(phone: PhoneScreen) -> Picture {
    let tone = |_, y| if y < 80 { [215, 222, 235] } else { [250; 3] }.into();
    let mut page = Picture::from_fn(phone.width, phone.height, tone);
    for (y, line) in (56..phone.height).step_by(64).zip(LINES.iter().cycle()) {
        draw_text(&mut page, line, xy(24.0, y.into()), [20; 3]);
    }
    page
}

/// Passes touches to `browser`, and its frames to the camera. Tells `shown` of each.
pub fn run(mut browser: Browser, touches: &Receiver<Touch>, shown: &Sender<()>, shared: &Shared) {
    let mut relay = || -> Result<(), DeviceError> {
        browser.start_streaming()?;
        while shared.goes_on() {
            for (phase, place, at) in touches
                .recv_timeout(POLL)
                .into_iter()
                .chain(touches.try_iter())
            {
                browser.touch_at(phase, place, at)?;
            }
            if let Some(frame) = browser.newest_frame()? {
                shared.world().showing = Some(Showing::Jpeg(frame));
                let _ = shown.send(());
            }
        }
        Ok(())
    };
    // A browser that has died is a phone whose screen has frozen.
    let _ = relay();
}
