//! A camera and a robot that know nothing of each other → a [`Config`].
//!
//! The stylus is watched against the lit screen on a grid of places, raised and then just above the
//! glass. Two heights give the parallax, and so the place that it would touch. It touches the screen
//! only while a person sets the depth.

use std::time::{Duration, Instant};

use super::arm::{Arm, Limits, Move};
use super::config::FORMAT;
use super::plan::{OVERTRAVEL, SHALLOWEST};
use super::sight::Backdrop;
use super::{Calibration, CameraSettings, Config, RigError, RobotSettings, ScreenSettings};
use crate::camera::plane::{Homography, MIDDLE, SQUARE, depth_within, least_squares};
use crate::camera::tip::Tip;
use crate::camera::{Camera, CameraError, View, Xy, find_screen, upright, view_at, xy};
use crate::stats::quantile;

/// What a camera's latency is taken to be until it is measured: on a cable, and on a network.
const LATENCY: [Duration; 2] = [Duration::from_millis(400), Duration::from_millis(2500)];
/// Added to the measured one, for the arm's last shake and a busier computer.
const LATENCY_MARGIN: Duration = Duration::from_millis(60);
/// The mm between the places of the search. A smaller screen than this can be missed.
const SEARCH_PITCH: f64 = 32.0;
/// The mm of the first steps from where the stylus is found.
const FIRST_STEP: f64 = 7.0;
/// The grid along the screen's shorter and longer side.
const GRID: [&[f64]; 2] = [&[0.2, 0.5, 0.8], &[0.1, 0.3, 0.5, 0.7, 0.9]];
const LEAST_SIGHTINGS: usize = 9;
/// The mm above the glass of the lower grid.
const NEAR: f64 = 1.0;
/// A worse residual, in mm, is refused.
const WORST_RESIDUAL: f64 = 0.5;
/// The mm between the screen and the parked stylus.
const PARKING_GAP: f64 = 12.0;
/// Phones have about 150 dp to an inch.
const DP_PER_MM: f64 = 5.9;

/// What must be known beforehand.
#[derive(Debug, Clone)]
pub struct Setup {
    /// What [`Camera::open`] takes.
    pub camera: String,
    /// The frame size to ask the camera for.
    pub size: [u32; 2],
    /// The robot.
    pub robot: RobotSettings,
    /// The corner of the robot's travel that is opposite its home, in mm.
    pub travel: Xy,
    /// The depth at which the stylus meets the glass. Without it, the [`Guide`] is asked.
    pub contact: Option<f64>,
    /// The screen's width in dp. Without it, a phone's usual density is assumed.
    pub width_dp: Option<u32>,
    /// The screen's corners in the frame, clockwise from its top left. Without them it is searched
    /// for, and its text says which way is up.
    pub corners: Option<[Xy; 4]>,
}

/// The person who calibrates.
pub trait Guide {
    /// Tells them what is going on.
    fn say(&mut self, news: &str);

    /// With the stylus at `depth`, asks by how many mm to lower it. Zero says that it just touches
    /// the glass, and `None` gives up.
    fn lower(&mut self, depth: f64) -> Option<f64>;
}

/// The stylus, seen with the robot at a place.
#[derive(Clone, Copy)]
struct Sighting {
    at: Xy,
    /// Where on the screen it seems to be.
    place: Xy,
    tip: Tip,
}

struct Session {
    arm: Arm,
    camera: Camera,
    view: View,
    backdrop: Backdrop,
}

fn failed<T>(why: &str) -> Result<T, RigError> {
    Err(RigError::Calibration(why.to_owned()))
}

/// Calibrates. The screen must be bright and still, and the arm at home and out of view.
pub fn calibrate(setup: &Setup, guide: &mut dyn Guide) -> Result<Config, RigError> {
    let latency = LATENCY[usize::from(Camera::is_remote(&setup.camera))];
    let camera = Camera::open(&setup.camera, setup.size, latency)?;
    let travel = bounds([Xy::default(), setup.travel]);
    let arm = Arm::open(
        &setup.robot,
        Limits {
            area: travel,
            screen: None,
            deepest: 0.0,
        },
    )?;
    let frame = camera.frame_after(Instant::now())?;
    let view = match setup.corners {
        Some(corners) => view_at(&frame, corners)?,
        None => match upright(&frame, &find_screen(&frame).ok_or(CameraError::NoScreen)?) {
            Some(view) => view,
            None => {
                return failed(
                    "no text shows which way up the screen is; show some, or give --corners",
                );
            }
        },
    };
    let backdrop = Backdrop::new(&frame, &view);
    let mut session = Session {
        arm,
        camera,
        view,
        backdrop,
    };

    guide.say("Found the screen. Searching for the stylus, which stays raised");
    let rough = session.bearings(setup.travel)?;
    guide.say("Watching the raised stylus");
    let high = session.grid(&rough, 0.0)?;
    let (raised, _) = fit(&high)?;
    let raised_mm = SQUARE.map(|corner| raised.apply(corner));
    session.arm.limits.screen = Some(raised_mm);
    let contact = session.contact(raised.apply(MIDDLE), setup.contact, guide)?;
    guide.say("Watching the stylus just above the glass");
    session.arm.limits.deepest = contact - NEAR;
    let low = session.grid(&raised, contact - NEAR)?;
    let (near, residual) = fit(&low)?;
    if residual > WORST_RESIDUAL {
        return failed(&format!(
            "the residual is {residual:.2} mm, over the limit of {WORST_RESIDUAL}; fasten the stylus \
             and the camera, and show a plainer, brighter screen"
        ));
    }

    let in_mm = |pixel: Xy| near.apply(view.place(pixel));
    // A ball looks round from anywhere, so its radius counts where the screen is not foreshortened.
    let radius = |it: &Sighting| {
        let ways = (0..12).map(|step| f64::from(step) * 15.0_f64.to_radians());
        let rims = ways.map(|way| in_mm(it.tip.centre + xy(way.cos(), way.sin()) * it.tip.radius));
        rims.map(|rim| (rim - in_mm(it.tip.centre)).length())
            .fold(f64::INFINITY, f64::min)
    };
    let radius = quantile(low.iter().map(radius), 0.5).unwrap_or_default();
    let beyond = (contact + radius) / (contact - NEAR);
    let corners_mm =
        SQUARE.map(|corner| rounded(raised.apply(corner).towards(near.apply(corner), beyond)));
    if !corners_mm
        .iter()
        .all(|corner| session.arm.limits.holds(*corner))
    {
        return failed(
            "the robot cannot reach all of the screen; move the device, or correct --travel",
        );
    }
    let shaft = |it: &Sighting| {
        in_mm(it.tip.centre - it.tip.pointing * it.tip.radius) - in_mm(it.tip.centre)
    };
    let park = session.parking(&raised_mm, Xy::mean(low.iter().map(shaft)).unit())?;
    let used = corners_mm.into_iter().chain([park, Xy::default()]);
    let calibration = Calibration {
        residual_mm: (residual * 1e3).round() / 1e3,
        bend: (view.bend() * 1e4).round() / 1e4,
        corners_px: view.corners().map(rounded),
        corners_mm,
        raised_mm: raised_mm.map(rounded),
        area_mm: bounds(used),
        park_mm: park,
        contact_mm: contact,
        depth_mm: contact + OVERTRAVEL,
    };
    let config = Config {
        rig: FORMAT,
        camera: CameraSettings {
            source: setup.camera.clone(),
            size: view.frame_size(),
            latency_ms: session.camera.latency.as_millis() as u64,
        },
        robot: setup.robot.clone(),
        screen: ScreenSettings {
            width_dp: setup
                .width_dp
                .unwrap_or((calibration.size_mm().x * DP_PER_MM) as u32),
            long_press_ms: 500,
        },
        calibration,
    };
    config.check().map_err(RigError::Calibration)?;
    Ok(config)
}

fn rounded(point: Xy) -> Xy {
    xy((point.x * 100.0).round(), (point.y * 100.0).round()) / 100.0
}

fn bounds(points: impl IntoIterator<Item = Xy>) -> [Xy; 2] {
    points
        .into_iter()
        .fold([Xy::default(); 2], |[least, most], Xy { x, y }| {
            [
                xy(least.x.min(x), least.y.min(y)),
                xy(most.x.max(x), most.y.max(y)),
            ]
        })
}

/// The map from the screen to the robot that fits all but the worst sightings, and its residual.
fn fit(sightings: &[Sighting]) -> Result<(Homography, f64), RigError> {
    let mut kept = sightings.to_vec();
    loop {
        let map = Homography::fit(kept.iter().map(|it| (it.place, it.at)));
        let Some(map) = map.filter(|_| kept.len() >= LEAST_SIGHTINGS) else {
            return failed(
                "the stylus was seen too seldom; show a plain, bright screen, and place the camera \
                 so that the arm does not hide the tip",
            );
        };
        let miss = |it: &Sighting| (map.apply(it.place) - it.at).length();
        kept.sort_by(|a, b| miss(a).total_cmp(&miss(b)));
        let [usual, worst] = [kept.len() / 2, kept.len() - 1].map(|rank| miss(&kept[rank]));
        if worst < (3.0 * usual).max(0.15) || kept.len() == LEAST_SIGHTINGS {
            let squares: f64 = kept.iter().map(|it| miss(it).powi(2)).sum();
            // The map's eight numbers have used up four of the points.
            return Ok((map, (squares / (kept.len() - 4) as f64).sqrt()));
        }
        kept.pop();
    }
}

impl Session {
    fn go(&mut self, at: Xy, depth: f64) -> Result<(), RigError> {
        let moves = [Move::to(at, self.arm.spot().depth), Move::to(at, depth)];
        self.arm.run(&moves, &|| Ok(self.camera.check()?))
    }

    fn sight(&mut self, at: Xy, depth: f64) -> Result<Option<Sighting>, RigError> {
        if !self.arm.limits.holds(at) {
            return Ok(None);
        }
        self.go(at, depth)?;
        let frame = self.camera.frame_after(Instant::now());
        let frame = frame.map_err(|error| self.arm.stop(error.into()))?;
        let sighting = |tip: Tip| Sighting {
            at,
            place: self.view.place(tip.centre),
            tip,
        };
        Ok(self.backdrop.stylus(&frame).map(sighting))
    }

    /// Searches the travel from its middle outwards, and returns a rough map from the screen.
    fn bearings(&mut self, travel: Xy) -> Result<Homography, RigError> {
        let counts = [travel.x, travel.y].map(|mm| (mm.abs() / SEARCH_PITCH).ceil() as usize);
        let share = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let mut places: Vec<Xy> = (0..counts[0] * counts[1])
            .map(|i| {
                xy(
                    travel.x * share(i % counts[0], counts[0]),
                    travel.y * share(i / counts[0], counts[1]),
                )
            })
            .collect();
        places.sort_by_key(|&at| (at - travel / 2.0).length() as u32);
        for at in places {
            let Some(first) = self.sight(at, 0.0)? else {
                continue;
            };
            let mut seen = vec![first];
            for way in [xy(1.0, 0.0), xy(0.0, 1.0), xy(-1.0, 0.0), xy(0.0, -1.0)] {
                seen.extend(self.sight(at + way * FIRST_STEP, 0.0)?);
            }
            let along = |of: fn(Xy) -> f64| {
                least_squares(
                    seen.iter()
                        .map(|it| ([it.place.x, it.place.y, 1.0], of(it.at))),
                )
            };
            let (Some(x), Some(y)) = (along(|at| at.x), along(|at| at.y)) else {
                continue;
            };
            let map = Homography([x, y, [0.0, 0.0, 1.0]]);
            if seen.len() > 3
                && seen
                    .iter()
                    .all(|it| (map.apply(it.place) - it.at).length() < 0.5)
            {
                self.measure_latency(&first)?;
                return Ok(map);
            }
        }
        failed(
            "the stylus was not seen over the screen; check --travel, and that the camera sees a dark \
             tip sticking out from the arm",
        )
    }

    /// Goes back to where the stylus was `seen`, and times the first frame that shows it there.
    fn measure_latency(&mut self, seen: &Sighting) -> Result<(), RigError> {
        self.go(seen.at, 0.0)?;
        let arrived = Instant::now();
        let mut after = arrived;
        while after < arrived + self.camera.latency {
            let shot = self
                .camera
                .shot_after(after)
                .map_err(|error| self.arm.stop(error.into()))?;
            after = shot.due;
            let tip = self.backdrop.stylus(&shot.picture());
            if tip.is_some_and(|tip| (tip.centre - seen.tip.centre).length() < 1.0) {
                break;
            }
        }
        self.camera.latency = (after - arrived).min(self.camera.latency) + LATENCY_MARGIN;
        Ok(())
    }

    fn grid(&mut self, map: &Homography, depth: f64) -> Result<Vec<Sighting>, RigError> {
        let (is_upright, mut seen) = (self.view.aspect() < 1.0, Vec::new());
        for (row, &along) in GRID[1].iter().enumerate() {
            for &across in GRID[0] {
                let across = if row % 2 == 0 { across } else { 1.0 - across };
                let place = if is_upright {
                    xy(across, along)
                } else {
                    xy(along, across)
                };
                seen.extend(self.sight(map.apply(place), depth)?);
            }
        }
        Ok(seen)
    }

    /// The depth of the glass: `given`, or else found by lowering the stylus at `at` as `guide` says.
    fn contact(
        &mut self,
        at: Xy,
        given: Option<f64>,
        guide: &mut dyn Guide,
    ) -> Result<f64, RigError> {
        let (mut depth, reach) = (0.0, self.arm.abilities().reach - OVERTRAVEL);
        self.go(at, 0.0)?;
        while given.is_none() {
            let step = guide.lower(depth).ok_or(RigError::Interrupted)?;
            if step == 0.0 {
                break;
            }
            depth = ((depth + step).clamp(0.0, reach) * 100.0).round() / 100.0;
            self.arm.limits.deepest = depth.max(self.arm.limits.deepest);
            self.go(at, depth)?;
        }
        self.go(at, 0.0)?;
        match given.unwrap_or(depth) {
            depth if (SHALLOWEST..=reach).contains(&depth) => Ok(depth),
            depth => failed(&format!(
                "the glass is {depth} mm below the raised stylus; mount that {SHALLOWEST} to {reach} mm above it"
            )),
        }
    }

    /// The nearest place towards the arm, which lies that `way`, from which it hides nothing.
    fn parking(&mut self, screen: &[Xy; 4], way: Xy) -> Result<Xy, RigError> {
        let mut outwards = (0..1000).map(|mm| rounded(Xy::mean(*screen) + way * f64::from(mm)));
        let beside = outwards.find(|&at| depth_within(screen, at) < -PARKING_GAP);
        let Some(at) = beside.filter(|&at| self.arm.limits.holds(at)) else {
            return Ok(Xy::default());
        };
        self.arm.travel(at, &|| Ok(self.camera.check()?))?;
        let frame = self.camera.frame_after(Instant::now());
        let frame = frame.map_err(|error| self.arm.stop(error.into()))?;
        Ok(if self.backdrop.is_clear(&frame) {
            at
        } else {
            Xy::default()
        })
    }
}
