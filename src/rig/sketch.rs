//! A script → a drawing of the moves that it would make. Neither camera nor robot is opened.

use std::time::Duration;

use super::arm::{Abilities, Axis, Move, Spot};
use super::plan::{Planner, screen_of};
use super::{Config, RigError, device};
use crate::camera::cv::{Colour, draw_path, draw_text};
use crate::camera::plane::Homography;
use crate::camera::{CameraError, Xy, xy};
use crate::device::Action;
use crate::picture::Picture;
use crate::script::{Script, StepKind};
use crate::touch::Mapping;

/// The pixels along the drawing's longer side, and round it.
const SIDE: f64 = 1100.0;
const MARGIN: f64 = 40.0;
const FAINT: Colour = [190, 190, 190];
const INK: Colour = [30, 30, 30];
const TOUCHING: Colour = [215, 40, 40];
/// The robot is not asked, so it is taken to be a quick one.
const USUAL: Abilities = Abilities {
    across: Axis {
        speed: 200.0,
        acceleration: 1500.0,
    },
    down: Axis {
        speed: 50.0,
        acceleration: 800.0,
    },
    reach: f64::INFINITY,
};

/// A dry run.
pub struct Sketch {
    /// The robot's area from above: travel in grey, touches in red, each with its step's number.
    pub picture: Picture,
    /// For each step, what would happen; `Err` where the rig would refuse it.
    pub steps: Vec<Result<String, String>>,
}

/// Draws `script`'s gestures at their recorded places. A replay moves each onto its widget.
pub fn sketch(config: &Config, script: &Script) -> Result<Sketch, RigError> {
    let (found, size) = (&config.calibration, config.calibration.size_mm());
    let screen = screen_of(config, [size.x, size.y].map(|mm| (10.0 * mm) as u32));
    let planner = Planner {
        calibration: found,
        abilities: USUAL,
        screen,
        to_robot: Homography::onto(found.corners_mm).ok_or(CameraError::BadCorners)?,
    };
    let long_press = Duration::from_millis(config.screen.long_press_ms);
    let mapping = Mapping {
        recorded: script.screen,
        target: screen,
        long_press,
    };

    let ([least, most], [a, b, c, d]) = (found.area_mm, found.corners_mm);
    let scale = SIDE / (most - least).x.max((most - least).y);
    let extent = (most - least) * scale + xy(2.0, 2.0) * MARGIN;
    // Whichever way the robot's axes run, the screen is not drawn mirrored.
    let mirrored = (b - a).cross(c - b) < 0.0;
    let pixel = |at: Xy| {
        let Xy { x, y } = (at - least) * scale + xy(MARGIN, MARGIN);
        xy(x, if mirrored { extent.y - y } else { y })
    };
    let mut picture = Picture::from_pixel(extent.x as u32, extent.y as u32, [255; 3].into());
    let area = [least, xy(most.x, least.y), most, xy(least.x, most.y), least];
    draw_path(&mut picture, &area.map(pixel), FAINT, 2);
    draw_path(&mut picture, &[a, b, c, d, a].map(pixel), INK, 2);
    for (at, name) in [
        (Xy::default(), "home"),
        (found.park_mm, "park"),
        (a, "top left"),
    ] {
        draw_path(&mut picture, &[pixel(at); 2], INK, 7);
        draw_text(&mut picture, name, pixel(at) + xy(-30.0, -10.0), INK);
    }

    let (mut steps, mut numbered) = (Vec::new(), Vec::<Xy>::new());
    for (number, step) in (1..).zip(&script.steps) {
        let action = match &step.kind {
            StepKind::Touch(touch) => Action::Touch(mapping.compile(touch)),
            StepKind::Key(key) => Action::Key(*key),
            StepKind::Type(_) | StepKind::Press(_) | StepKind::Permission(_) => {
                Action::Text(String::new())
            }
            StepKind::Rotate(orientation) => Action::Rotate(orientation.rotation_on(&screen)),
            StepKind::App(_) | StepKind::Open(_) => Action::Resume(String::new()),
            StepKind::Wait(_) | StepKind::Expect(_) | StepKind::Unexplained => {
                steps.push(Ok("no move".to_owned()));
                continue;
            }
        };
        let mut outcome = || {
            device::check(&planner, config, &action).map_err(|why| why.to_string())?;
            let Action::Touch(plan) = &action else {
                return Ok("placed by what the camera sees".to_owned());
            };
            let mut from = Spot {
                at: found.park_mm,
                depth: 0.0,
            };
            let moves = planner.moves(from, plan).concat();
            found
                .limits()
                .check(from, &moves)
                .map_err(|why| why.to_string())?;
            let mut touched = Vec::new();
            for step in moves {
                let Move::To(to, _) = step else { continue };
                let (colour, width) = if to.depth > found.contact_mm {
                    (TOUCHING, 3)
                } else {
                    (FAINT, 1)
                };
                draw_path(&mut picture, &[from.at, to.at].map(pixel), colour, width);
                touched.extend((colour == TOUCHING).then_some(to.at));
                from = to;
            }
            let start = touched.first().copied().unwrap_or(from.at);
            let earlier = numbered
                .iter()
                .filter(|&&it| (it - start).length() * scale < 16.0)
                .count();
            numbered.push(start);
            draw_path(&mut picture, &[pixel(start); 2], TOUCHING, 11);
            let beside = pixel(start) + xy(10.0 + 22.0 * earlier as f64, 5.0);
            draw_text(&mut picture, &format!("{number}"), beside, INK);
            Ok(format!("touches at {:.1}, {:.1} mm", start.x, start.y))
        };
        steps.push(outcome().or_else(|why: String| match step.optional {
            true => Ok(format!("skipped: {why}")),
            false => Err(why),
        }));
    }
    Ok(Sketch { picture, steps })
}
