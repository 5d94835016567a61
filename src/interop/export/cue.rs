//! One step as other tools need it: what to do, and its gesture in their terms.

use std::time::Duration;

use crate::geometry::{Screen, ScreenPoint, VideoPoint};
use crate::gesture::{Sample, TouchTrack, release_speed, simplified};
use crate::script::{Answer, Key, Orientation, Press, Step, Template, Touch};
use crate::touch::{Mapping, Phase, TouchPlan};

/// The compiler moves a finger at least this often, so a longer gap is a rest.
const MOVE_INTERVAL: Duration = Duration::from_millis(8);

/// How far an exported path may stray from the compiled one. Higher blurs the speed of a fling.
const PATH_SLACK_DP: f32 = 0.75;

/// The speed of a straight swipe that must not fling: it coasts a few dp and turns no page.
/// Android's limit of 50 dp a second would make a swipe last ten seconds.
const GENTLE_DP_PER_S: f32 = 150.0;

/// A path this much longer than the straight way is no longer a thumb's natural arc.
const CURVED: f32 = 1.05;

/// The widest switch, check box or icon. Higher takes buttons with small print for such controls.
const CONTROL_DP: f32 = 64.0;

/// The width of a letter of body text.
const LETTER_DP: f32 = 7.0;

/// Why a step is left out.
pub(super) type Why = &'static str;

/// What a step asks of another tool.
pub(super) enum Act<'a> {
    /// A press on the step's label, on a place, or on whichever the tool can find.
    Press(Press, Option<ScreenPoint>),
    /// Fingers that move.
    Stroke(&'a Touch),
    Type(&'a Template),
    Key(Key),
    /// Back, but only while a keyboard shows.
    HideKeyboard,
    Rotate(Orientation),
    /// Stop the app if it runs, and start it.
    Launch,
    Start,
    Close,
    Permission(Answer),
    Open(&'a Template),
    /// Nothing but the pause.
    Wait,
    /// Whether this text shows must be as the flag says.
    Shows(Template, bool),
    /// Whether the app has crashed must be as the flag says.
    Crashed(bool),
    /// No format has it.
    Impossible(Why),
}

/// One step, ready for any format.
pub(super) struct Cue<'a> {
    /// The script's step and its number. Replay's own preparations have none.
    pub step: Option<(usize, &'a Step)>,
    pub act: Act<'a>,
    /// From the end of the step before.
    pub pause: Duration,
    /// Whether a test that lacks it proves nothing.
    pub essential: bool,
    /// Carries its gesture to the target as that is held now.
    pub mapping: Mapping,
}

/// A one-finger gesture for a tool that has only straight swipes at one speed.
pub(super) struct Straight {
    pub from: ScreenPoint,
    pub to: ScreenPoint,
    /// Chosen so that it lifts as fast as the script's does.
    pub duration: Duration,
    pub flings: bool,
    /// Whether the script's path is another.
    pub curved: bool,
}

impl Cue<'_> {
    /// How notes and comments refer to it.
    pub fn name(&self) -> String {
        match (self.step, &self.act) {
            (Some((number, step)), _) => format!("step {number} ({step})"),
            (None, Act::Launch) => "starting the app".to_owned(),
            (None, _) => "turning the screen as it was recorded".to_owned(),
        }
    }

    pub fn label(&self) -> Option<&str> {
        self.step?.1.label.as_deref()
    }

    /// Whether the label is too long for the widget's box, and so a caption beside it.
    /// Pressing a check box's caption may do nothing, or something else.
    pub fn has_caption(&self) -> bool {
        let widget = self.step.and_then(|(_, step)| step.widget);
        let (Act::Press(_, Some(_)), Some(widget), Some(label)) = (&self.act, widget, self.label())
        else {
            return false;
        };
        let screen_dp = self.screen().width as f32 / self.screen().px_per_dp();
        let width = (widget.bottom_right.x - widget.top_left.x) * screen_dp;
        width < CONTROL_DP.min(LETTER_DP * label.chars().count() as f32)
    }

    pub fn is_optional(&self) -> bool {
        self.step.is_some_and(|(_, step)| step.optional)
    }

    pub fn screen(&self) -> &Screen {
        &self.mapping.target
    }

    /// Its gesture in the target's pixels, for a format that holds nothing but touches.
    pub fn plan(&self) -> Result<TouchPlan, Why> {
        match self.act {
            Act::Press(press, Some(at)) => Ok(self.mapping.compile(&press.at(at))),
            Act::Stroke(touch) => Ok(self.mapping.compile(touch)),
            Act::Press(_, None) => Err("the format has no labels; give the step an `at`"),
            Act::Impossible(why) => Err(why),
            _ => Err("the format has no such step"),
        }
    }

    /// How long `press` lasts, where it is not just a tap or two.
    pub fn hold(&self, press: Press) -> Option<Duration> {
        let anywhere = press.at(ScreenPoint { x: 0.5, y: 0.5 });
        (!matches!(press, Press::Tap(None) | Press::DoubleTap))
            .then(|| self.mapping.compile(&anywhere).duration())
    }

    /// Each contact of its gesture in the target's pixels, moving evenly from sample to sample.
    pub fn contacts(&self) -> Result<Vec<Vec<Sample>>, Why> {
        let mut contacts: Vec<(u8, Vec<Sample>)> = Vec::new();
        for frame in self.plan()?.frames {
            for event in frame.events {
                let (x, y) = (event.point.x, event.point.y);
                let (at, point) = (frame.at, VideoPoint { x, y });
                let open = contacts.iter_mut().rfind(|(it, _)| *it == event.finger);
                let Some((_, path)) = open.filter(|_| event.phase != Phase::Down) else {
                    contacts.push((event.finger, vec![Sample { at, point }]));
                    continue;
                };
                let last = path[path.len() - 1];
                let rested = at - last.at > MOVE_INTERVAL;
                if rested && event.phase == Phase::Move {
                    let at = at - MOVE_INTERVAL;
                    path.push(Sample { at, ..last });
                }
                if rested || event.phase == Phase::Move {
                    path.push(Sample { at, point });
                }
            }
        }
        let slack = PATH_SLACK_DP * self.screen().px_per_dp();
        let thinned = |(_, path): (u8, Vec<Sample>)| simplified(&path, slack);
        Ok(contacts.into_iter().map(thinned).collect())
    }

    /// The fraction of the screen at a pixel of [`Self::contacts`].
    pub fn fraction(&self, point: VideoPoint) -> ScreenPoint {
        ScreenPoint {
            x: point.x / self.screen().width as f32,
            y: point.y / self.screen().height as f32,
        }
    }

    /// Its first finger as a straight swipe.
    pub fn straight(&self) -> Result<Straight, Why> {
        let track = TouchTrack::exact(self.contacts()?.swap_remove(0));
        let px_per_dp = self.screen().px_per_dp();
        let (from, to) = (track.down().point, track.up().point);
        let legs = track.samples.windows(2);
        let length: f32 = legs.map(|leg| leg[0].point.distance(leg[1].point)).sum();
        let speed = release_speed(&track, px_per_dp);
        let seconds = from.distance(to) / px_per_dp / speed.unwrap_or(GENTLE_DP_PER_S);
        Ok(Straight {
            from: self.fraction(from),
            to: self.fraction(to),
            duration: Duration::from_secs_f32(seconds).max(2 * MOVE_INTERVAL),
            flings: speed.is_some(),
            curved: length > CURVED * from.distance(to) + px_per_dp,
        })
    }
}
