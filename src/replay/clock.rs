//! Time as a replay sees it, so that tests need not sleep.

use std::time::{Duration, Instant};

use super::Fault;
use crate::device::{Capture, Device};
use crate::interrupt;

/// The longest sleep before checking for a request to stop.
const NAP: Duration = Duration::from_millis(50);

/// A source of time.
pub trait Clock {
    /// The time now.
    fn now(&self) -> Instant;

    /// Lets `time` pass.
    fn sleep(&self, time: Duration);
}

/// Real time.
#[derive(Debug, Clone, Copy)]
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn sleep(&self, time: Duration) {
        std::thread::sleep(time);
    }
}

/// A clock that adds up the time spent waiting, so that the rest can be reported as overhead.
pub(super) struct Timer<'a> {
    clock: &'a dyn Clock,
    /// Time spent asleep or waiting for captures.
    pub waited: Duration,
}

impl<'a> Timer<'a> {
    pub fn new(clock: &'a dyn Clock) -> Self {
        Self {
            clock,
            waited: Duration::ZERO,
        }
    }

    pub fn now(&self) -> Instant {
        self.clock.now()
    }

    /// Sleeps until `moment`. Fails if a stop has been asked for, even when `moment` is past.
    pub fn sleep_until(&mut self, moment: Instant) -> Result<(), Fault> {
        while !interrupt::requested() {
            let now = self.now();
            if now >= moment {
                return Ok(());
            }
            self.clock.sleep((moment - now).min(NAP));
            self.waited += self.now() - now;
        }
        Err(Fault::Interrupted)
    }

    pub fn sleep(&mut self, time: Duration) -> Result<(), Fault> {
        self.sleep_until(self.now() + time)
    }

    /// A picture of the screen as it is now.
    pub fn look(&mut self, device: &mut dyn Device) -> Result<Capture, Fault> {
        let asked = self.now();
        let capture = device.look(asked)?;
        self.waited += self.now() - asked;
        Ok(capture)
    }
}
