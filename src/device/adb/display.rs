//! A display's size, density and rotation, and where its pixels lie on the touch panel.

use std::time::Duration;

use super::connection::{Connection, Undo};
use super::{between, complaint, numbers};
use crate::device::DeviceError;
use crate::geometry::{DevicePoint, Rotation};

/// How long a display gets to turn. Slow emulators need two seconds.
const TURN_LIMIT: Duration = Duration::from_secs(5);

/// The first API level with `wm user-rotation`.
const USER_ROTATION_API: u32 = 31;

/// How one logical display is shown on its panel. Every size is in the current rotation.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Viewport {
    /// The logical display's number.
    pub(super) id: u32,
    /// The panel's number for `screencap -d`. Virtual displays and Android before 10 have none.
    pub(super) panel_id: Option<u64>,
    pub(super) external: bool,
    pub(crate) rotation: Rotation,
    /// What apps see, after any `wm size` override.
    pub(crate) size: [u32; 2],
    /// Left, top, width and height of the part of the panel that is used. An override of
    /// another shape leaves bars.
    pub(super) shown: [u32; 4],
    pub(super) panel: [u32; 2],
}

impl Viewport {
    /// Every display.
    pub(super) fn all(connection: &mut Connection) -> Result<Vec<Self>, DeviceError> {
        let mut all: Vec<Self> = Vec::new();
        let dump = connection.ask("dumpsys input")?;
        // Android's own list comes last. The copies before it, one for each touchscreen, can be stale.
        let lines = || dump.lines().rev().filter(|line| line.contains("Viewport"));
        // A folded panel, or the only one while it sleeps, is listed as inactive.
        let active = |line: &&str| !line.contains("isActive=[0]") && !line.contains("isActive=[f");
        let ordered = lines().filter(active).chain(lines());
        for viewport in ordered.filter_map(Self::parse) {
            if all.iter().all(|known| known.id != viewport.id) {
                all.push(viewport);
            }
        }
        all.sort_by_key(|viewport| viewport.id);
        Ok(all)
    }

    /// The display numbered `id`.
    pub(crate) fn read(connection: &mut Connection, id: u32) -> Result<Self, DeviceError> {
        let all = Self::all(connection)?;
        if let Some(viewport) = all.iter().find(|viewport| viewport.id == id) {
            return Ok(viewport.clone());
        }
        if id == 0 {
            return Self::from_window_manager(connection);
        }
        let ids: Vec<String> = all.iter().map(|viewport| viewport.id.to_string()).collect();
        Err(DeviceError::NotSent(format!(
            "{} has no display {id}; choose from {}",
            connection.serial(),
            ids.join(", ")
        )))
    }

    pub(super) fn parse(line: &str) -> Option<Self> {
        let field = |name: &str, close| between(line, name, close).map(numbers);
        let rectangle = |name| match field(name, "]")?[..] {
            [left, top, right, bottom] if right > left && bottom > top => {
                Some([left, top, right - left, bottom - top].map(|n| n.max(0) as u32))
            }
            _ => None,
        };
        let [_, _, width, height] = rectangle("logicalFrame=")?;
        let [panel_width @ (1..), panel_height @ (1..)] = field("deviceSize=", "]")?[..] else {
            return None;
        };
        Some(Self {
            id: (*field("displayId=", ",")?.first()?).try_into().ok()?,
            panel_id: between(line, "uniqueId=local:", ",").and_then(|id| id.parse().ok()),
            external: line.contains("Viewport EXTERNAL"),
            rotation: rotation(between(line, "orientation=", ",")?)?,
            size: [width, height],
            shown: rectangle("physicalFrame=")?,
            panel: [panel_width as u32, panel_height as u32],
        })
    }

    /// For devices whose input dump lists no viewport, such as old ones with no touchscreen.
    fn from_window_manager(connection: &mut Connection) -> Result<Self, DeviceError> {
        let sizes = connection.ask("wm size")?;
        let [.., width @ (1..), height @ (1..)] = numbers(&sizes)[..] else {
            return Err(unreadable("size", &sizes));
        };
        let windows = connection.ask("dumpsys window")?;
        let rotation = between(&windows, "mRotation=", " ").and_then(rotation);
        let rotation = rotation.unwrap_or_default();
        let mut size = [width as u32, height as u32];
        if rotation.is_sideways() {
            size.reverse();
        }
        Ok(Self::whole(size, rotation))
    }

    /// A main display that fills its panel.
    pub(crate) fn whole(size: [u32; 2], rotation: Rotation) -> Self {
        Self {
            id: 0,
            panel_id: None,
            external: false,
            rotation,
            size,
            shown: [0, 0, size[0], size[1]],
            panel: size,
        }
    }

    /// Dots per inch, after any `wm density` override.
    pub(crate) fn density(&self, connection: &mut Connection) -> Result<f32, DeviceError> {
        let densities = connection.ask(&format!("wm density{}", self.option("-d")))?;
        match numbers(&densities)[..] {
            [.., density @ (1..)] if densities.contains("density:") => Ok(density as f32),
            _ => Err(unreadable("density", &densities)),
        }
    }

    /// ` FLAG ID` for a command that must be told of any display but the main one.
    pub(super) fn option(&self, flag: &str) -> String {
        match self.id {
            0 => String::new(),
            id => format!(" {flag} {id}"),
        }
    }

    /// Where `point` is on the panel, as fractions of it in the current rotation.
    pub(super) fn on_panel(&self, point: DevicePoint) -> [f32; 2] {
        let point = [point.x, point.y];
        [0, 1].map(|axis| {
            let scale = self.shown[axis + 2] as f32 / self.size[axis] as f32;
            (self.shown[axis] as f32 + point[axis] * scale) / self.panel[axis] as f32
        })
    }

    /// The reverse of [`Self::on_panel`].
    pub(super) fn in_pixels(&self, fractions: [f32; 2]) -> DevicePoint {
        let [x, y] = [0, 1].map(|axis| {
            let scale = self.size[axis] as f32 / self.shown[axis + 2] as f32;
            (fractions[axis] * self.panel[axis] as f32 - self.shown[axis] as f32) * scale
        });
        DevicePoint { x, y }
    }

    /// Arms the return of the rotation lock to what it is now.
    pub(super) fn keep_rotation_lock(
        &self,
        connection: &mut Connection,
    ) -> Result<Undo, DeviceError> {
        let command = if connection.api >= USER_ROTATION_API {
            let tool = format!("wm user-rotation{}", self.option("-d"));
            match numbers(&connection.ask(&tool)?)[..] {
                [locked] => format!("{tool} lock {locked}"),
                _ => format!("{tool} free"),
            }
        } else {
            let lock = connection.setting_restorer("user_rotation")?;
            let sensor = connection.setting_restorer("accelerometer_rotation")?;
            format!("{lock}; {sensor}")
        };
        Undo::arm(connection, &command)
    }

    /// Locks the display at `wanted` and waits until it has turned.
    pub(super) fn turn(
        &mut self,
        connection: &mut Connection,
        wanted: Rotation,
    ) -> Result<(), DeviceError> {
        let quarters = wanted as u8;
        connection.run(&if connection.api >= USER_ROTATION_API {
            format!("wm user-rotation{} lock {quarters}", self.option("-d"))
        } else {
            format!(
                "settings put system accelerometer_rotation 0; settings put system user_rotation {quarters}"
            )
        })?;
        let turned = connection.poll(TURN_LIMIT, |connection| {
            *self = Self::read(connection, self.id)?;
            Ok(self.rotation == wanted)
        })?;
        turned.then_some(()).ok_or_else(|| {
            DeviceError::Unsupported(
                "the display did not turn, because the app in front fixes its orientation; \
                 remove the rotate step, or open a screen that can turn"
                    .into(),
            )
        })
    }
}

/// Reads `1`, `ROTATION_90` or `Rotation90`.
fn rotation(word: &str) -> Option<Rotation> {
    let number = *numbers(word).first()?;
    Some(Rotation::from_quarters(if number < 90 {
        number
    } else {
        number / 90
    }))
}

fn unreadable(what: &str, output: &str) -> DeviceError {
    DeviceError::NotSent(format!(
        "cannot read the screen's {what} ({}); wait until Android has started",
        complaint(output)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_old_new_and_unset_viewports() {
        let old = "  Viewport: displayId=0, orientation=1, logicalFrame=[0, 0, 640, 320], \
                   physicalFrame=[0, 0, 640, 320], deviceSize=[640, 320]";
        let old = Viewport::parse(old).unwrap();
        assert_eq!(
            (old.size, old.rotation, old.panel_id),
            ([640, 320], Rotation::R90, None)
        );

        let barred = "Viewport INTERNAL: displayId=0, uniqueId=local:4619827259835644672, port=0, \
                      orientation=Rotation270, logicalFrame=[0, 0, 480, 360], \
                      physicalFrame=[160, 0, 1120, 720], deviceSize=[1280, 720], isActive=[1]";
        let barred = Viewport::parse(barred).unwrap();
        assert_eq!(barred.rotation, Rotation::R270);
        assert_eq!(barred.panel_id, Some(4_619_827_259_835_644_672));
        assert_eq!(
            barred.on_panel(DevicePoint { x: 0.0, y: 180.0 }),
            [0.125, 0.5]
        );

        let unset = "Viewport INTERNAL: displayId=-1, uniqueId=, orientation=0, \
                     logicalFrame=[0, 0, 0, 0], physicalFrame=[0, 0, 0, 0], deviceSize=[0, 0]";
        assert_eq!(Viewport::parse(unset), None);
    }
}
