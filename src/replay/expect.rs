//! Looks for a script's symptom on a target.

use std::time::Duration;

use super::clock::Timer;
use super::glance::looks_like;
use super::{Fault, Replay};
use crate::device::{Device, DeviceError};
use crate::script::Expectation;

/// Between two searches for a symptom.
const POLL: Duration = Duration::from_millis(200);

impl Replay<'_> {
    /// Whether the symptom shows before the timeout. The first `old_crashes` do not count.
    pub(super) fn shows(
        &self,
        symptom: &Expectation,
        old_crashes: usize,
        device: &mut dyn Device,
        timer: &mut Timer<'_>,
    ) -> Result<bool, Fault> {
        // Not knowing must not pass for "the symptom is gone".
        let unknown =
            |what: &str| DeviceError::NotSent(format!("{what}, so the symptom cannot be checked"));
        let deadline = timer.now() + self.options.timeout;
        loop {
            let asked = timer.now();
            let found = match symptom {
                Expectation::Crash => {
                    let crashes = device.crashes(self.script.app.as_deref())?;
                    crashes
                        .ok_or_else(|| unknown("the crash log is unreadable"))?
                        .len()
                        > old_crashes
                }
                Expectation::Text(text) | Expectation::NoText(text) => {
                    let shown = device
                        .text()?
                        .ok_or_else(|| unknown("the screen's text is unreadable"))?;
                    single_spaced(&shown)
                        .contains(&single_spaced(&text.expand(&self.options.variables)?))
                        == matches!(symptom, Expectation::Text(_))
                }
                Expectation::Frame(path) => {
                    let capture = timer.look(device)?;
                    if capture.hidden {
                        return Err(unknown("the target hides this screen from capture").into());
                    }
                    looks_like(&capture.picture, &path.load(&self.options.folder)?)
                }
            };
            if found || asked >= deadline {
                return Ok(found);
            }
            timer.sleep(POLL)?;
        }
    }
}

/// Layouts break lines and use no-break spaces where a person writes a plain one.
fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
