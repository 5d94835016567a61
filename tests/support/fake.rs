//! A target and a clock that exist only in memory, so that waiting costs no time.

use std::cell::Cell;
use std::time::{Duration, Instant};

use reenact::device::{Action, Capture, Crash, Description, Device, DeviceError, Key};
use reenact::geometry::{Rotation, Screen};
use reenact::picture::Picture;
use reenact::replay::Clock;

pub struct FakeClock {
    start: Instant,
    passed: Cell<Duration>,
}

impl Default for FakeClock {
    fn default() -> Self {
        Self {
            start: Instant::now(),
            passed: Cell::default(),
        }
    }
}

impl Clock for FakeClock {
    fn now(&self) -> Instant {
        self.start + self.passed.get()
    }

    fn sleep(&self, time: Duration) {
        self.passed.set(self.passed.get() + time);
    }
}

/// What a [`FakePhone`] has been through, from which a test decides what it shows.
#[derive(Clone, Copy)]
pub struct Moment {
    /// How many actions it has performed.
    pub actions: usize,
    /// Milliseconds since the last of them ended, or since the start.
    pub since_ms: u64,
}

/// A 180 x 400 dp phone with no Menu key. Each action changes its colour.
pub struct FakePhone<'a> {
    clock: &'a FakeClock,
    rotation: Rotation,
    last_ended: Instant,
    /// Each action, with the milliseconds between the end of the one before and its start.
    pub log: Vec<(u64, Action)>,
    /// How many actions the screen has answered.
    pub answered: fn(Moment) -> usize,
    /// The side, in dp, of a square that is in motion.
    pub moving: fn(Moment) -> u32,
    pub crashed: fn(Moment) -> bool,
    pub text: fn(Moment) -> Option<&'static str>,
    pub hidden: bool,
    pub turns: bool,
}

impl<'a> FakePhone<'a> {
    pub fn new(clock: &'a FakeClock) -> Self {
        Self {
            clock,
            rotation: Rotation::R0,
            last_ended: clock.now(),
            log: Vec::new(),
            answered: |at| at.actions,
            moving: |_| 0,
            crashed: |_| false,
            text: |_| Some(""),
            hidden: false,
            turns: true,
        }
    }

    fn moment(&self) -> Moment {
        Moment {
            actions: self.log.len(),
            since_ms: (self.clock.now() - self.last_ended).as_millis() as u64,
        }
    }
}

impl Device for FakePhone<'_> {
    fn describe(&self) -> Description {
        Description {
            name: "fake".into(),
            route: "memory".into(),
            long_press: Duration::from_millis(400),
        }
    }

    fn screen(&mut self) -> Result<Screen, DeviceError> {
        let (width, height) = if self.rotation.is_sideways() {
            (400, 180)
        } else {
            (180, 400)
        };
        Ok(Screen {
            width,
            height,
            density: 160.0,
            rotation: self.rotation,
        })
    }

    fn check(&self, action: &Action) -> Result<(), DeviceError> {
        match action {
            Action::Key(Key::Menu) => Err(DeviceError::Unsupported("no Menu key".into())),
            _ => Ok(()),
        }
    }

    fn look(&mut self, _: Instant) -> Result<Capture, DeviceError> {
        let (screen, at) = (self.screen()?, self.moment());
        let shade = ((self.answered)(at) * 40) as u8;
        let pixels = vec![shade; (screen.width * screen.height * 3) as usize];
        let mut picture = Picture::from_raw(screen.width, screen.height, pixels).unwrap();
        let side = (self.moving)(at) as usize;
        for row in picture
            .chunks_mut(screen.width as usize * 3)
            .skip(24)
            .take(side)
        {
            row[..side * 3].fill((self.clock.passed.get().as_millis() / 3) as u8);
        }
        Ok(Capture {
            picture,
            hidden: self.hidden,
        })
    }

    fn perform(&mut self, action: &Action) -> Result<(), DeviceError> {
        self.log.push((self.moment().since_ms, action.clone()));
        match action {
            Action::Touch(plan) => self.clock.sleep(plan.duration()),
            Action::Rotate(rotation) if self.turns => self.rotation = *rotation,
            _ => {}
        }
        self.last_ended = self.clock.now();
        Ok(())
    }

    fn crashes(&mut self, _: Option<&str>) -> Result<Option<Vec<Crash>>, DeviceError> {
        let crash = (self.crashed)(self.moment()).then(|| Crash {
            summary: "boom\x1b[2J".into(),
            trace: "at secret".into(),
        });
        Ok(Some(crash.into_iter().collect()))
    }

    fn text(&mut self) -> Result<Option<String>, DeviceError> {
        Ok((self.text)(self.moment()).map(str::to_owned))
    }
}
