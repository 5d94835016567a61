//! A script → what each step asks of another tool, after which pause and on which screen.

use std::collections::BTreeSet;
use std::time::Duration;

use super::ExportOptions;
use super::cue::{Act, Cue, Why};
use crate::geometry::BASE_DENSITY;
use crate::interop::Size;
use crate::script::{
    AppAction, Expectation, HIDE_KEYBOARD, Key, Orientation, Press, RecordedScreen, Script, Step,
    StepKind, Template, parse_link,
};
use crate::touch::Mapping;

/// The pause before a step that has no recorded time. Lower acts before slow apps have answered.
const UNTIMED_PAUSE: Duration = Duration::from_secs(1);

/// The longest default that Android and browsers have for the long-press timeout.
const LONG_PRESS: Duration = Duration::from_millis(500);

/// Stands in where a script names no screen.
const USUAL_SCREEN: RecordedScreen = RecordedScreen {
    width: 1080,
    height: 2400,
    density: None,
};

/// What an export cannot say, a line each.
#[derive(Default)]
pub(super) struct Gaps(pub Vec<String>);

impl Gaps {
    /// Notes that `cue` is missing, and returns the note.
    pub fn leave_out(&mut self, cue: &Cue, why: Why) -> String {
        self.0.push(format!("{} is left out: {why}", cue.name()));
        self.0[self.0.len() - 1].clone()
    }

    /// Notes that `cue` is there, but not quite as the script has it.
    pub fn change(&mut self, cue: &Cue, how: &str) {
        self.0.push(format!("{}: {how}", cue.name()));
    }
}

/// A whole script, ready for any format.
pub(super) struct Flow<'a> {
    pub script: &'a Script,
    pub options: &'a ExportOptions,
    /// The target's pixels in its natural orientation.
    pub size: Size,
    pub cues: Vec<Cue<'a>>,
}

impl<'a> Flow<'a> {
    pub fn new(script: &'a Script, options: &'a ExportOptions) -> Self {
        let recorded = script.screen.unwrap_or(USUAL_SCREEN);
        let (width, height) = (recorded.width, recorded.height);
        let size = options.glass.screen.unwrap_or(Size {
            width: width.min(height),
            height: width.max(height),
        });
        let as_many_dp = size.width.min(size.height) as f32 / recorded.size_dp(false)[0];
        let density = options.glass.density.unwrap_or(as_many_dp * BASE_DENSITY);
        let mut orientation = match script.screen {
            Some(_) => Orientation::of_size(width, height),
            None => Orientation::of_size(size.width, size.height),
        };
        let mapping = |orientation| Mapping {
            recorded: script.screen,
            target: size.held(orientation, density),
            long_press: LONG_PRESS,
        };
        let preparations = [
            script.app.is_some().then_some(Act::Launch),
            (width > height).then_some(Act::Rotate(orientation)),
        ];
        let mut cues: Vec<Cue> = (preparations.into_iter().flatten())
            .map(|act| Cue {
                step: None,
                act,
                pause: Duration::ZERO,
                essential: true,
                mapping: mapping(orientation),
            })
            .collect();
        let is_check = |step: &Step| matches!(step.kind, StepKind::Expect(_));
        let decisive = (script.steps.iter()).rposition(|step| is_check(step) && !step.optional);
        for (index, step) in script.steps.iter().enumerate() {
            let decides = decisive == Some(index);
            let act = match &step.kind {
                StepKind::Expect(_) if step.optional => {
                    Act::Impossible("it is optional, so it decides nothing")
                }
                StepKind::Expect(_) if options.fixed && !decides => {
                    Act::Impossible("only the last expectation is tested for a fix")
                }
                _ => act(script, step, !options.fixed),
            };
            let idle = step.optional || step.kind == StepKind::Unexplained;
            cues.push(Cue {
                step: Some((index + 1, step)),
                act,
                pause: pause(script.steps[..index].last(), step),
                essential: !idle && (!is_check(step) || (options.fixed && decides)),
                mapping: mapping(orientation),
            });
            if let StepKind::Rotate(turned) = step.kind {
                orientation = turned;
            }
        }
        Self {
            script,
            options,
            size,
            cues,
        }
    }

    /// The app without an activity.
    pub fn package(&self) -> Option<&str> {
        self.script.app.as_ref()?.split('/').next()
    }

    /// The names of the variables that the steps use.
    pub fn variables(&self) -> BTreeSet<&str> {
        let templates = self.cues.iter().filter_map(|cue| match &cue.act {
            Act::Type(text) | Act::Open(text) => Some(*text),
            Act::Shows(text, _) => Some(text),
            _ => None,
        });
        templates.flat_map(Template::variables).collect()
    }

    pub fn has(&self, is_wanted: impl Fn(&Act) -> bool) -> bool {
        self.cues.iter().any(|cue| is_wanted(&cue.act))
    }

    /// Whether a test should end by making sure that the app did not crash.
    pub fn forbids_crash(&self) -> bool {
        let is_crash = |step: &Step| step.kind == StepKind::Expect(Expectation::Crash);
        self.script.app.is_some() && !self.script.steps.iter().any(is_crash)
    }

    /// Says which screen a format's pixels are of, unless the user chose it.
    pub fn note_size(&self, gaps: &mut Gaps) {
        if self.options.glass.screen.is_none() {
            let size = self.size;
            (gaps.0).push(format!(
                "points are pixels of a {size} screen; for another, add --screen WxH"
            ));
        }
    }
}

/// `symptom` is whether an expectation must hold.
fn act<'a>(script: &Script, step: &'a Step, symptom: bool) -> Act<'a> {
    match &step.kind {
        StepKind::Touch(touch) => match Press::of(touch) {
            Some((press, at)) => Act::Press(press, Some(at)),
            None => Act::Stroke(touch),
        },
        StepKind::Press(press) => Act::Press(*press, None),
        StepKind::Type(text) => Act::Type(text),
        _ if hides_keyboard(step) => Act::HideKeyboard,
        StepKind::Key(key) => Act::Key(*key),
        StepKind::Rotate(orientation) => Act::Rotate(*orientation),
        StepKind::App(AppAction::Shortcut(_)) => Act::Impossible("only a launcher has shortcuts"),
        StepKind::App(_) if script.app.is_none() => Act::Impossible("the script names no `app`"),
        StepKind::App(AppAction::Start) => Act::Start,
        StepKind::App(AppAction::Close) => Act::Close,
        StepKind::Permission(answer) => Act::Permission(*answer),
        StepKind::Open(link) if may_open(link) => Act::Open(link),
        StepKind::Open(_) => Act::Impossible("a script may not open such a URL"),
        StepKind::Wait(_) => Act::Wait,
        StepKind::Expect(Expectation::Crash) => Act::Crashed(symptom),
        StepKind::Expect(Expectation::Text(text)) => Act::Shows(text.clone(), symptom),
        StepKind::Expect(Expectation::NoText(text)) => Act::Shows(text.clone(), !symptom),
        StepKind::Expect(Expectation::Frame(_)) => match &step.label {
            Some(text) => Act::Shows(Template::literal(text), symptom),
            None => Act::Impossible("only replay compares pictures; expect a text instead"),
        },
        StepKind::Unexplained => Act::Impossible("the recording does not show what was done"),
    }
}

pub(super) fn hides_keyboard(step: &Step) -> bool {
    step.kind == StepKind::Key(Key::Back) && step.label.as_deref() == Some(HIDE_KEYBOARD)
}

/// A scheme that comes from a variable is the choice of whoever runs the test.
fn may_open(link: &Template) -> bool {
    let source = link.source();
    let scheme = source.split(':').next().unwrap_or_default();
    (source.starts_with("${") && !scheme.contains(['/', ' ']))
        || parse_link(&format!("{scheme}://host")).is_ok()
}

fn pause(previous: Option<&Step>, step: &Step) -> Duration {
    match (previous, &step.kind) {
        (_, StepKind::Wait(time)) => *time,
        (None, _) => step.time.unwrap_or(UNTIMED_PAUSE),
        (Some(previous), _) if matches!(previous.kind, StepKind::Wait(_)) => Duration::ZERO,
        (Some(previous), _) => step.gap_after(previous).unwrap_or(UNTIMED_PAUSE),
    }
}
