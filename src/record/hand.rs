//! A phone that a person is touching → where they pressed.

use super::getevent::TouchLog;
use crate::device::DeviceError;
use crate::device::adb::{self, Connection, Viewport};
use crate::geometry::ScreenPoint;

/// A finger that ends within this share of the screen of where it landed has pressed, not swiped.
const SLOP: f32 = 0.03;

/// Watches the touchscreen while a person does one step.
pub struct Hand {
    log: TouchLog,
    viewport: Viewport,
    connection: Connection,
}

impl Hand {
    /// Begins to watch. `None` when the shell may read no touchscreen.
    pub fn watch(options: &adb::Options) -> Result<Option<Self>, DeviceError> {
        let mut connection = Connection::open(options)?;
        let viewport = Viewport::read(&mut connection, 0)?;
        Ok(TouchLog::start(&mut connection)?.map(|log| Self {
            log,
            viewport,
            connection,
        }))
    }

    /// The spot that was pressed, if all touches since then were presses of one spot.
    pub fn finish(mut self) -> Result<Option<ScreenPoint>, DeviceError> {
        let contacts = self.log.finish(&mut self.connection)?;
        let [width, height] = self.viewport.size.map(|side| side as f32);
        let mut points = contacts.iter().flat_map(|contact| {
            contact.path.iter().map(|&(_, raw)| {
                let point = contact.screen.point(&self.viewport, raw);
                ScreenPoint {
                    x: point.x / width,
                    y: point.y / height,
                }
            })
        });
        let first = points.next();
        Ok(first.filter(|first| points.all(|it| (it.x - first.x).hypot(it.y - first.y) < SLOP)))
    }
}
