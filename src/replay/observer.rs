//! Who follows a run, and may help it past a step that is stuck.

use crate::script::Step;
use crate::vision::Scene;

/// A step that cannot go on.
pub struct Stuck<'a> {
    /// Its index in the script.
    pub index: usize,
    /// The step, or what was last tried in its place.
    pub step: &'a Step,
    /// Why, in one line.
    pub reason: &'a str,
    /// The target's screen, which may show the values of variables.
    pub screen: Option<&'a Scene>,
}

/// What to do about a stuck step.
#[derive(Debug, Clone, PartialEq)]
pub enum Help {
    /// End the run as diverged.
    GiveUp,
    /// Try it again.
    Retry,
    /// Go on without it.
    Skip,
    /// Go on: it has been done by hand.
    Done,
    /// Do this in its place.
    Replace(Box<Step>),
}

/// Follows a run. A closure that takes a step's index is one.
pub trait Observer {
    /// The step at `index` begins.
    fn step_begins(&mut self, index: usize);

    /// A step is stuck. The run waits for the answer.
    fn help(&mut self, _stuck: &Stuck<'_>) -> Help {
        Help::GiveUp
    }
}

impl<F: FnMut(usize)> Observer for F {
    fn step_begins(&mut self, index: usize) {
        self(index);
    }
}
