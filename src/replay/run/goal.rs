//! What a step needs on a target's screen, and how far one screen is from that.

use std::rc::Rc;
use std::time::Duration;

use super::Run;
use crate::geometry::ScreenPoint;
use crate::locate::resemblance;
use crate::replay::compare::{Effect, Progress};
use crate::replay::dialogs::{only_dismisses, permission_button};
use crate::replay::place::{Gesture, Placed, on_label};
use crate::replay::watch::Sight;
use crate::replay::{Note, Placement};
use crate::script::{Answer, Press, Step, StepKind, Touch};
use crate::vision::{ModelError, Scene};

/// A recorded place within this many dp of a label's ends was on the label. Further off, it was
/// on something else in the label's row.
const BESIDE_LABEL: f32 = 48.0;

/// What a step has to find.
pub(super) enum Want<'a> {
    /// Nothing: it is no gesture.
    Nothing,
    /// Nothing: only its coordinates are known.
    Coordinates(&'a Touch),
    /// What the recorded screen shows under this gesture.
    Widget(&'a Touch),
    /// A label, near a place if the script gives one. That place also stands in for the label.
    Label(Press, &'a str, Option<ScreenPoint>),
    Permission(Answer),
}

/// All that is known about a step before looking at the target.
pub(super) struct Goal<'a> {
    /// The step's index, or one past the last for the end of the run.
    pub index: usize,
    pub want: Want<'a>,
    pub optional: bool,
    pub before: Option<Rc<Scene>>,
    after: Option<Rc<Scene>>,
    /// What the last action changed in the recording, while that is still awaited.
    pub effect: Option<Effect>,
    /// How long to wait where looking cannot tell: as long as the person in the recording did.
    pub patience: Duration,
}

/// How one appearance of the target's screen compares with a goal.
pub(super) struct Assessment {
    pub sight: Rc<Sight>,
    /// Its resemblance to the recorded screen.
    pub fit: Option<f32>,
    /// How much of the last action's effect it shows.
    pub progress: Option<Progress>,
    /// Whether a list has yet to shift as the recorded one did.
    pub lags: bool,
    /// What [`Goal::find`] gave, once that has been asked.
    pub placed: Option<Option<Placed>>,
}

impl<'a> Goal<'a> {
    /// The goal of waiting for the last action's answer, with nothing to do after it.
    pub fn rest(index: usize, patience: Duration) -> Self {
        Self {
            index,
            want: Want::Nothing,
            optional: false,
            before: None,
            after: None,
            effect: None,
            patience,
        }
    }

    pub fn gesture(&self) -> Option<Gesture<'_>> {
        match (&self.want, &self.before) {
            (Want::Widget(touch), Some(before)) => {
                Some(Gesture::new(touch, before, self.after.as_deref()))
            }
            _ => None,
        }
    }

    /// The recorded place of what is to be found.
    pub fn recorded_place(&self) -> Option<ScreenPoint> {
        match self.want {
            Want::Widget(touch) => Some(crate::replay::place::fingers(touch)[0][0]),
            _ => None,
        }
    }

    /// The gesture on `target`. `None` when what it needs is not there, or the step is no gesture.
    pub fn find(&self, target: &Scene) -> Result<Option<Placed>, ModelError> {
        match self.want {
            Want::Nothing => Ok(None),
            Want::Coordinates(touch) => Ok(Some(Placed::blindly(touch))),
            Want::Widget(_) => self.gesture().map_or(Ok(None), |it| it.place(target)),
            Want::Permission(answer) => permission_button(answer, target),
            Want::Label(press, label, None) => on_label(press, label, None, target),
            // Without the text models, such a step still has its coordinates.
            Want::Label(press, label, Some(at)) => {
                let found = on_label(press, label, Some(at), target).ok().flatten();
                Ok(found.and_then(|placed| placed.found).map(|mut found| {
                    if target.rect(found.bounds).gap_x(target.spot(at).into()) > BESIDE_LABEL {
                        found.point.x = at.x;
                    }
                    Placed::on(found, press, Placement::Label)
                }))
            }
        }
    }

    /// The gesture at the script's own coordinates, if it has any.
    pub fn coordinates(&self) -> Option<Placed> {
        match self.want {
            Want::Coordinates(touch) | Want::Widget(touch) => Some(Placed::blindly(touch)),
            Want::Label(press, _, at) => at.map(|at| Placed::blindly(&press.at(at))),
            Want::Nothing | Want::Permission(_) => None,
        }
    }

    pub fn assess(&self, sight: Rc<Sight>, earlier: Option<Rc<Sight>>) -> Assessment {
        let earlier = || earlier.as_ref().map(|earlier| earlier.scene());
        Assessment {
            fit: self
                .before
                .as_ref()
                .map(|before| resemblance(before, sight.scene())),
            progress: (self.effect.as_ref())
                .and_then(|effect| effect.progress(earlier(), sight.scene())),
            lags: (self.effect.as_ref().zip(earlier()))
                .is_some_and(|(effect, earlier)| effect.awaits_shift(earlier, sight.scene())),
            placed: None,
            sight,
        }
    }
}

impl Run<'_> {
    pub(super) fn goal<'s>(
        &mut self,
        index: usize,
        step: &'s Step,
        patience: Duration,
    ) -> Goal<'s> {
        let mut goal = Goal::rest(index, patience);
        let blind = self.replay.options.blind;
        // These steps leave whatever screen is showing, which in the recording was a launcher.
        if !blind && !matches!(step.kind, StepKind::App(_) | StepKind::Open(_)) {
            (goal.before, goal.after) =
                (self.frames.get(&step.before), self.frames.get(&step.after));
        }
        let label = step.label.as_deref();
        goal.want = match &step.kind {
            StepKind::Touch(touch) if goal.before.is_some() => Want::Widget(touch),
            StepKind::Touch(touch) => {
                if step.before.is_some() && !blind {
                    self.note(index, Note::NoFrame);
                }
                match (Press::of(touch), label.filter(|_| !blind)) {
                    (Some((press, at)), Some(label)) => Want::Label(press, label, Some(at)),
                    _ => Want::Coordinates(touch),
                }
            }
            StepKind::Press(press) => Want::Label(*press, label.unwrap_or_default(), None),
            StepKind::Permission(answer) => Want::Permission(*answer),
            _ => Want::Nothing,
        };
        let is_press = matches!(
            step.kind,
            StepKind::Press(_) | StepKind::Touch(Touch::Tap { .. })
        );
        goal.optional = step.optional || (is_press && !blind && only_dismisses(step, &self.rules));
        if let (Some(last), Some(new)) = (&self.last_action, &goal.before)
            && last.awaited
            && last.scrolled_down.is_none()
            && !matches!(
                last.step.kind,
                StepKind::Rotate(_) | StepKind::App(_) | StepKind::Open(_)
            )
        {
            // Where steps have been cut out, this step's screen also shows what those did.
            let own = self
                .frames
                .get(&last.step.after)
                .filter(|_| last.index + 1 == index);
            let new = own.unwrap_or_else(|| new.clone());
            goal.effect = (self.frames.get(&last.step.before)).map(|old| Effect::between(old, new));
        }
        goal
    }
}
