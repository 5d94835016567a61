//! The device's kernel touchscreens, and the map between their raw axes and display pixels.

use super::connection::Connection;
use super::display::Viewport;
use super::{between, numbers};
use crate::device::DeviceError;
use crate::geometry::{DevicePoint, Rotation};
use crate::touch::MAX_FINGERS;

/// The values that a kernel axis takes, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Axis {
    pub(crate) min: i32,
    pub(crate) max: i32,
}

impl Axis {
    fn span(self) -> f32 {
        self.max as f32 - self.min as f32 + 1.0
    }
}

/// One touchscreen. Its axes stay with the glass when the display turns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Touchscreen {
    /// Such as `/dev/input/event2`.
    pub(crate) node: String,
    pub(crate) name: String,
    pub(crate) axes: [Axis; 2],
    /// How many fingers it tracks in slots. Zero for the older protocols, which have none.
    pub(crate) slots: u8,
    pub(crate) pressure: Option<Axis>,
    /// Whether it reports on the multi-touch axes at all.
    pub(crate) multi_touch: bool,
}

impl Touchscreen {
    /// A touchscreen of our own making, whose axes both run from zero to `max`.
    pub(crate) fn square(max: i32) -> Self {
        Self {
            node: String::new(),
            name: String::new(),
            axes: [Axis { min: 0, max }; 2],
            slots: MAX_FINGERS as u8,
            pressure: None,
            multi_touch: true,
        }
    }

    /// Every touchscreen that the shell can read, the main one first.
    pub(crate) fn all(connection: &mut Connection) -> Result<Vec<Self>, DeviceError> {
        Ok(Self::parse_all(&connection.ask("getevent -lp")?))
    }

    /// Every touchscreen in the output of `getevent -lp`, the main one first.
    pub(crate) fn parse_all(listing: &str) -> Vec<Self> {
        let mut all: Vec<Self> = listing
            .split("add device ")
            .filter_map(Self::parse)
            .collect();
        // An emulator has one for each display that it could have; `_1` is the main one's.
        all.sort_by_key(|screen| (!screen.name.ends_with("multi_touch_1"), screen.slots == 0));
        all
    }

    fn parse(block: &str) -> Option<Self> {
        let axis = |label: &str| match numbers(between(block, &format!("{label} "), "\n")?)[..] {
            [_value, min, max, ..] if max >= min => Some(Axis { min, max }),
            _ => None,
        };
        let pair = |x, y| Some([axis(x)?, axis(y)?]);
        let multi = pair("ABS_MT_POSITION_X", "ABS_MT_POSITION_Y");
        let single = || pair("ABS_X", "ABS_Y").filter(|_| block.contains("BTN_TOUCH"));
        // Emulators leave the direct property out, so only a declared touchpad is passed over.
        if block.contains("INPUT_PROP_POINTER") {
            return None;
        }
        Some(Self {
            node: between(block, ": ", "\n")?.trim().into(),
            name: between(block, "\"", "\"")?.into(),
            axes: multi.or_else(single)?,
            slots: axis("ABS_MT_SLOT").map_or(0, |slots| slots.max.clamp(0, 254) as u8 + 1),
            pressure: axis("ABS_MT_PRESSURE"),
            multi_touch: multi.is_some(),
        })
    }

    /// The raw values that Android turns into `point`.
    pub(crate) fn raw(&self, viewport: &Viewport, point: DevicePoint) -> [i32; 2] {
        let fractions = viewport.on_panel(point);
        let sources = sources(viewport.rotation);
        [0, 1].map(|raw| {
            let (axis, (shown, reversed)) = (self.axes[raw], sources[raw]);
            let steps = (fractions[shown] * axis.span()).round() as i32;
            let value = if reversed {
                axis.max - steps
            } else {
                axis.min + steps
            };
            value.clamp(axis.min, axis.max)
        })
    }

    /// The point that Android makes of the raw `values`.
    pub(crate) fn point(&self, viewport: &Viewport, values: [i32; 2]) -> DevicePoint {
        let mut fractions = [0.0; 2];
        for (raw, (shown, reversed)) in sources(viewport.rotation).into_iter().enumerate() {
            let axis = self.axes[raw];
            let origin = if reversed { axis.max } else { axis.min };
            let steps = values[raw] as f32 - origin as f32;
            fractions[shown] = if reversed { -steps } else { steps } / axis.span();
        }
        viewport.in_pixels(fractions)
    }
}

/// For raw X and raw Y: the display axis that it runs along, and whether backwards.
fn sources(rotation: Rotation) -> [(usize, bool); 2] {
    match rotation {
        Rotation::R0 => [(0, false), (1, false)],
        Rotation::R90 => [(1, true), (0, false)],
        Rotation::R180 => [(0, true), (1, true)],
        Rotation::R270 => [(1, false), (0, true)],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LISTING: &str = r#"add device 1: /dev/input/event4
  name:     "pad"
    ABS (0003): ABS_MT_POSITION_X     : value 0, min 0, max 99, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_Y     : value 0, min 0, max 99, fuzz 0, flat 0, resolution 0
  input props:
    INPUT_PROP_POINTER
add device 2: /dev/input/event3
  name:     "accelerometer"
    ABS (0003): ABS_X                 : value 0, min -512, max 512, fuzz 0, flat 0, resolution 0
                ABS_Y                 : value 0, min -512, max 512, fuzz 0, flat 0, resolution 0
add device 3: /dev/input/event2
  name:     "panel"
    ABS (0003): ABS_MT_SLOT           : value 0, min 0, max 9, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_X     : value 0, min 0, max 1079, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_Y     : value 0, min 0, max 2399, fuzz 0, flat 0, resolution 0
  input props:
    INPUT_PROP_DIRECT
"#;

    fn viewport(quarters: i32) -> Viewport {
        let rotation = Rotation::from_quarters(quarters);
        let size = if rotation.is_sideways() {
            [2400, 1080]
        } else {
            [1080, 2400]
        };
        Viewport::whole(size, rotation)
    }

    #[test]
    fn finds_only_the_touchscreen_and_turns_points_onto_it() {
        let [screen] = &Touchscreen::parse_all(LISTING)[..] else {
            panic!("expected one touchscreen");
        };
        assert_eq!((&*screen.node, screen.slots), ("/dev/input/event2", 10));
        let point = DevicePoint { x: 100.0, y: 200.0 };
        let raw = [0, 1, 2, 3].map(|quarters| screen.raw(&viewport(quarters), point));
        assert_eq!(raw, [[100, 200], [879, 100], [979, 2199], [200, 2299]]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_point_survives_the_raw_axes(quarters in 0..4, x in 0.0..1079_f32, y in 0.0..1079_f32) {
            let (screen, viewport) = (&Touchscreen::parse_all(LISTING)[0], viewport(quarters));
            let back = screen.point(&viewport, screen.raw(&viewport, DevicePoint { x, y }));
            prop_assert!((back.x - x).abs() < 0.51 && (back.y - y).abs() < 0.51);
        }
    }
}
