//! A choice → the steps of a script that carry it out.

use std::time::Duration;

use super::{Choice, Verb, View};
use crate::convert::wording::permission_answer;
use crate::geometry::{Screen, ScreenPoint};
use crate::script::{
    AppAction, Key, Orientation, Press, Release, Step, StepKind, Stroke, Template, Touch,
};
use crate::vision::text::folded;

/// What is typed where a strategy names no text.
const SOME_TEXT: &str = "hello";
/// The shares of the screen between which a finger moves to scroll, and to swipe.
const SCROLL: [f32; 2] = [0.7, 0.3];
const SWIPE: [f32; 2] = [0.8, 0.2];
const STROKE: Duration = Duration::from_millis(220);

/// A fixed value for the fields whose label, hint or id holds `name`.
#[derive(Debug, Clone)]
pub struct Field {
    /// Case, spaces and punctuation do not count.
    pub name: String,
    /// It is kept out of everything that the run writes.
    pub value: String,
}

impl Field {
    /// The first of `fields` whose name `label` holds.
    pub(super) fn named_by<'a>(label: &str, fields: &'a [Self]) -> Option<&'a Self> {
        fields
            .iter()
            .find(|field| folded(label).contains(&folded(&field.name)))
    }

    /// The variable that stands for the value of the field `name` in scripts.
    pub fn variable(name: &str) -> String {
        let letter = |it: char| {
            if it.is_ascii_alphanumeric() {
                it.to_ascii_uppercase()
            } else {
                '_'
            }
        };
        format!(
            "FIELD_{}",
            String::from_iter(name.trim().chars().map(letter))
        )
    }
}

/// The steps for `choice` on `view`. `focus` names the widget that was last tapped.
/// `None` when it needs a place and has none, or may touch what is forbidden.
pub(super) fn steps(
    choice: &Choice,
    view: &View,
    focus: &str,
    fields: &[Field],
    screen: &Screen,
) -> Option<Vec<Step>> {
    let widget = choice.at.and_then(|at| view.widget_at(at));
    let allowed =
        |at: &[f32; 2]| !view.forbids(*at) && at.iter().all(|it| (0.0..=1.0).contains(it));
    let press = |press: Press| {
        let [x, y] = choice.at.filter(allowed)?;
        let name = widget.map(|it| &it.name);
        Some(Step {
            label: name
                .filter(|it| view.words.contains(*it) && !it.starts_with(super::sense::ICON))
                .cloned(),
            ..Step::new(StepKind::Touch(press.at(ScreenPoint { x, y })))
        })
    };
    // A thrown list or map never stops at the same place twice.
    let stroke = |ends: [[f32; 2]; 2]| {
        let [from, to] = ends.map(|[x, y]| ScreenPoint { x, y });
        StepKind::Touch(Touch::Swipe(Stroke {
            release: Release::Rest,
            ..Stroke::straight(from, to, STROKE)
        }))
    };
    let scroll = |ys: [f32; 2]| stroke(ys.map(|y| [0.5, if view.keyboard { 0.6 * y } else { y }]));
    let swipe = |xs: [f32; 2]| {
        let [_, y] = Some(choice.at.unwrap_or([0.5; 2])).filter(allowed)?;
        Some(stroke(xs.map(|x| [x, y])))
    };
    let kinds = match choice.verb {
        Verb::Tap => return Some(vec![press(Press::Tap(None))?]),
        Verb::LongPress => return Some(vec![press(Press::LongPress(None))?]),
        Verb::Submit if view.widgets.iter().any(|it| it.is_forbidden) => return None,
        Verb::Type | Verb::Submit => {
            let text = match Field::named_by(widget.map_or(focus, |it| &it.name), fields) {
                Some(field) => format!("${{{}}}", Field::variable(&field.name))
                    .parse()
                    .ok()?,
                None => Template::literal(choice.text.as_deref().unwrap_or(SOME_TEXT)),
            };
            let mut steps = Vec::from_iter(
                choice
                    .at
                    .map(|_| press(Press::Tap(None)).ok_or(()))
                    .transpose()
                    .ok()?,
            );
            steps.push(Step::new(StepKind::Type(text)));
            steps.extend(
                (choice.verb == Verb::Submit).then(|| Step::new(StepKind::Key(Key::Enter))),
            );
            return Some(steps);
        }
        Verb::ScrollDown => vec![scroll(SCROLL)],
        Verb::ScrollUp => vec![scroll([SCROLL[1], SCROLL[0]])],
        Verb::SwipeLeft => vec![swipe(SWIPE)?],
        Verb::SwipeRight => vec![swipe([SWIPE[1], SWIPE[0]])?],
        Verb::Back => vec![StepKind::Key(Key::Back)],
        Verb::Home => vec![StepKind::Key(Key::Home), StepKind::App(AppAction::Start)],
        Verb::Rotate => [[screen.height, screen.width], [screen.width, screen.height]]
            .map(|[width, height]| StepKind::Rotate(Orientation::of_size(width, height)))
            .into(),
        Verb::Reset | Verb::Wait => Vec::new(),
    };
    Some(kinds.into_iter().map(Step::new).collect())
}

/// `step` as a script keeps it. A permission is asked for only once, so its answer is optional.
pub(super) fn for_script(step: Step, view: &View) -> Step {
    let answers = Vec::from_iter(view.words.iter().filter_map(|it| permission_answer(it)));
    let is_dialog = answers.iter().any(|answer| *answer != answers[0]);
    match (
        &step.kind,
        step.label.as_deref().and_then(permission_answer),
    ) {
        (StepKind::Touch(Touch::Tap { .. }), Some(answer)) if is_dialog => Step {
            kind: StepKind::Permission(answer),
            label: None,
            optional: true,
            ..step
        },
        _ => step,
    }
}
