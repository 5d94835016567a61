//! A rig without hardware: firmware on a pseudo-terminal, and a camera's stream on a named pipe.
//!
//! The real serial and camera code talks to it. It shares no geometry and no protocol code with
//! that, and it has faults that the calibration does not model: a second term of distortion, an
//! off-centre lens, skewed axes, backlash and an uneven bed.

mod ebb;
mod grbl;
mod machine;
mod optics;
mod phone;
mod stream;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use serialport::{SerialPort, TTYPort};

use super::{Config, Guide, Protocol, RigError, RobotSettings, Setup, calibrate};
use crate::camera::xy;
use crate::device::chrome::{self, Browser, PhoneScreen};
use crate::picture::Picture;
use crate::touch::Phase;
use optics::Pose;

/// The millimetres in a dp of the simulated phone.
pub const MM_PER_DP: f64 = 0.17;
/// The depth of its glass, in mm, and the robot's travel.
const GLASS: f64 = 6.0;
const TRAVEL: [f64; 2] = [300.0, 218.0];
const FRAME: [u32; 2] = [1280, 960];
/// How many times faster than real the robot moves while it is calibrated.
const HASTE: f64 = 8.0;

/// Something that goes wrong as soon as the stylus is next on the glass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    /// GRBL hits a limit switch; the EiBotBoard refuses a command.
    Alarm,
    /// The firmware answers nothing more until it is told to stop.
    Silence,
    /// The camera's stream ends.
    Unplugged,
}

/// One contact of the stylus with the screen.
#[derive(Debug, Clone, PartialEq)]
pub struct Contact {
    /// Seconds by the robot's clock, and places in dp.
    pub path: Vec<(f64, [f64; 2])>,
    /// Whether it has ended.
    pub lifted: bool,
}

/// What the robot has done.
#[derive(Debug, Clone, Default)]
pub struct Log {
    /// Every contact with the screen.
    pub contacts: Vec<Contact>,
    /// Where the stylus is: x, y and depth in mm.
    pub stylus: [f64; 3],
    /// What a real robot would have suffered, such as an overrun buffer or a crash into the frame.
    pub abuses: Vec<String>,
}

/// A touch for the browser: its phase, its place in dp, and when it happened.
type Touch = (Phase, [f64; 2], SystemTime);

enum Showing {
    Picture(Picture),
    /// From the browser, and decoded only if the camera gets to see it.
    Jpeg(String),
}

struct World {
    pose: Pose,
    log: Log,
    /// What the screen has shown since the camera last looked.
    showing: Option<Showing>,
    touches: Option<mpsc::Sender<Touch>>,
    haste: f64,
    mishap: Option<Mishap>,
    unplugged: bool,
    /// Until when the camera's frames are held up.
    stalled: Option<std::time::Instant>,
}

struct Shared {
    world: Mutex<World>,
    ended: AtomicBool,
}

impl Shared {
    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn goes_on(&self) -> bool {
        !self.ended.load(Ordering::Relaxed)
    }
}

/// A running simulation. Dropping it ends its threads and its browser.
pub struct Simulation {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
    setup: Setup,
    phone: PhoneScreen,
    /// Kept open, so that the terminal outlives each program that uses it.
    _terminal: TTYPort,
    _folder: tempfile::TempDir,
}

fn failed(error: impl std::fmt::Display) -> RigError {
    RigError::Simulation(error.to_string())
}

impl Simulation {
    /// `seed` places the phone, the camera and the lamp. The phone shows a page of text.
    pub fn start(protocol: Protocol, phone: PhoneScreen, seed: u64) -> Result<Self, RigError> {
        let folder = tempfile::tempdir().map_err(failed)?;
        let pipe = folder.path().join("camera");
        stream::make_pipe(&pipe).map_err(failed)?;
        let (board, terminal) = TTYPort::pair().map_err(failed)?;
        let world = World {
            pose: Pose::random(seed, [phone.width, phone.height].map(f64::from)),
            log: Log::default(),
            showing: Some(Showing::Picture(phone::text_page(phone))),
            touches: None,
            haste: 1.0,
            mishap: None,
            unplugged: false,
            stalled: None,
        };
        let shared = Arc::new(Shared {
            world: Mutex::new(world),
            ended: AtomicBool::new(false),
        });
        let setup = Setup {
            camera: pipe.to_string_lossy().into_owned(),
            size: FRAME,
            robot: RobotSettings {
                protocol,
                port: terminal.name().unwrap_or_default(),
                baud: 115_200,
            },
            travel: xy(TRAVEL[0], TRAVEL[1]),
            contact: None,
            width_dp: None,
            corners: None,
        };
        let (for_robot, for_camera) = (shared.clone(), shared.clone());
        let threads = vec![
            std::thread::spawn(move || match protocol {
                Protocol::Grbl => machine::run(grbl::Grbl::new(seed % 2 == 1), board, &for_robot),
                Protocol::Ebb => machine::run(ebb::Ebb::default(), board, &for_robot),
            }),
            std::thread::spawn(move || stream::run(&pipe, &for_camera)),
        ];
        Ok(Self {
            shared,
            threads,
            setup,
            phone,
            _terminal: terminal,
            _folder: folder,
        })
    }

    /// What to give [`calibrate`].
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Calibrates with a quickened robot, and a person who lowers the stylus by tenths of a mm.
    pub fn calibrate(&self, say: &mut dyn FnMut(&str)) -> Result<Config, RigError> {
        struct Person<'a>(&'a Simulation, &'a mut dyn FnMut(&str));
        impl Guide for Person<'_> {
            fn say(&mut self, news: &str) {
                (self.1)(news);
            }

            fn lower(&mut self, _depth: f64) -> Option<f64> {
                let gap = GLASS - self.0.log().stylus[2];
                Some(if gap <= 0.0 {
                    0.0
                } else {
                    (gap - 0.5).max(0.1)
                })
            }
        }
        self.set_haste(HASTE);
        let config = calibrate(&self.setup, &mut Person(self, say));
        self.set_haste(1.0);
        self.shared.world().log.contacts.clear();
        config
    }

    /// Lets the robot's clock run `haste` times as fast as the real one.
    pub fn set_haste(&self, haste: f64) {
        self.shared.world().haste = haste;
    }

    /// From now on the phone is Chromium, showing `page`.
    pub fn open_page(&mut self, page: &str) -> Result<(), RigError> {
        let options = chrome::Options {
            screen: Some(self.phone),
            ..Default::default()
        };
        let browser = Browser::open(page, &options).map_err(failed)?;
        let (shared, (touches, touched)) = (self.shared.clone(), mpsc::channel());
        let (shown, first_frame) = mpsc::channel();
        self.shared.world().touches = Some(touches);
        self.threads.push(std::thread::spawn(move || {
            phone::run(browser, &touched, &shown, &shared)
        }));
        first_frame
            .recv_timeout(Duration::from_secs(60))
            .map_err(|_| failed("Chromium shows nothing"))
    }

    /// Puts `picture` on the screen.
    pub fn show(&self, picture: Picture) {
        self.shared.world().showing = Some(Showing::Picture(picture));
    }

    /// Pushes the phone by so many mm along the robot's axes.
    pub fn push_phone(&self, [x, y]: [f64; 2]) {
        let pose = &mut self.shared.world().pose;
        pose.phone = [pose.phone[0] + x, pose.phone[1] + y];
    }

    /// The same for the camera.
    pub fn push_camera(&self, [x, y]: [f64; 2]) {
        let pose = &mut self.shared.world().pose;
        pose.eye = [pose.eye[0] + x, pose.eye[1] + y, pose.eye[2]];
    }

    /// Holds the camera's frames up for `time`, and then delivers them, old as they are.
    pub fn stall_camera(&self, time: Duration) {
        self.shared.world().stalled = Some(std::time::Instant::now() + time);
    }

    /// Lets `mishap` happen when the stylus is next on the glass.
    pub fn arrange(&self, mishap: Mishap) {
        self.shared.world().mishap = Some(mishap);
    }

    /// What the robot has done so far.
    pub fn log(&self) -> Log {
        self.shared.world().log.clone()
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        self.shared.ended.store(true, Ordering::Relaxed);
        self.threads
            .drain(..)
            .for_each(|thread| drop(thread.join()));
    }
}
