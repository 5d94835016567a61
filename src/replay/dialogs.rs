//! Finds the buttons of dialogs: a permission's by meaning, and others by the user's rules.

use super::Placement;
use super::compare::{Item, items};
use super::place::Placed;
use crate::convert::wording::permission_answer;
use crate::geometry::ScreenBox;
use crate::locate::{Evidence, Found};
use crate::script::{Answer, Press, Step};
use crate::vision::dp::disparity;
use crate::vision::text::likeness;
use crate::vision::{ModelError, Scene};

/// Buttons that only put a dialog away. A recorded tap on one is not missed if the dialog is.
const DISMISSIVE: [&str; 8] = [
    "Not now",
    "Later",
    "Maybe later",
    "Remind me later",
    "No thanks",
    "Got it",
    "Dismiss",
    "Skip",
];

/// The ends of the resource names of Android's permission buttons, the widest grant first.
const PERMISSION_IDS: [(&str, Answer); 6] = [
    ("permission_allow_foreground_only_button", Answer::Allow),
    ("permission_allow_button", Answer::Allow),
    ("permission_allow_all_button", Answer::Allow),
    ("permission_allow_one_time_button", Answer::Allow),
    ("permission_deny_button", Answer::Deny),
    ("permission_deny_and_dont_ask_again_button", Answer::Deny),
];

/// A button's text is at most this many times as long as it is high. Longer lines are not read.
const LONGEST_BUTTON: f32 = 22.0;
/// What is this many times as long is no icon.
const WORD: f32 = 2.0;

fn tap(bounds: ScreenBox, evidence: Evidence, target: &Scene) -> Placed {
    let point = target.point(target.rect(bounds).centre());
    Placed::on(
        Found {
            point,
            bounds,
            evidence,
            score: 1.0,
        },
        Press::Tap(None),
        Placement::Label,
    )
}

fn could_be_button(item: &Item<'_>) -> bool {
    // A camera runs the letters of small print together.
    let is_word = item.wordy || item.rect.aspect() > WORD;
    is_word && item.rect.aspect() < LONGEST_BUTTON
}

/// Whether `step` taps a button that only dismisses a dialog, by its wording or by one of `rules`.
pub(super) fn only_dismisses(step: &Step, rules: &[String]) -> bool {
    let mut labels = rules.iter().map(String::as_str).chain(DISMISSIVE);
    (step.label.as_ref()).is_some_and(|label| labels.any(|it| likeness(it, label) == 1.0))
}

/// A tap on the button that gives `answer`, if `target` shows a permission dialog.
pub(super) fn permission_button(
    answer: Answer,
    target: &Scene,
) -> Result<Option<Placed>, ModelError> {
    for (name, _) in PERMISSION_IDS.iter().filter(|(_, means)| *means == answer) {
        if let Some(node) = target.nodes.iter().find(|node| node.id.ends_with(name)) {
            return Ok(Some(tap(node.area, Evidence::Hierarchy, target)));
        }
    }
    let mut buttons = Vec::new();
    let stands_alone = |item: &Item<'_>| {
        let adjoins = |other: Item<'_>| {
            other.index != item.index
                && other.rect.gap_y(item.rect) < 0.0
                && (0.0..item.rect.height()).contains(&other.rect.gap_x(item.rect))
        };
        !items(target).any(adjoins)
    };
    // The question begins with "Allow" too, and the app's name follows in another type.
    for item in items(target).filter(could_be_button).filter(stands_alone) {
        buttons.extend(permission_answer(&item.reading()?.text).map(|means| (means, item.rect)));
    }
    buttons.sort_by(|a, b| a.1.top.total_cmp(&b.1.top));
    // A lone "Allow" is a switch's label.
    let is_dialog = [Answer::Allow, Answer::Deny]
        .iter()
        .all(|it| buttons.iter().any(|(means, _)| means == it));
    let button = buttons
        .iter()
        .find(|(means, _)| is_dialog && *means == answer);
    Ok(button.map(|(_, rect)| tap(target.screen_box(*rect), Evidence::Text, target)))
}

/// A tap that dismisses a dialog, with its button's text: on the one of `candidates` that a rule
/// names, or with `answer` if one is a permission's button. What `recorded` shows too is no dialog.
pub(super) fn dismissal(
    rules: &[&str],
    answer: Option<Answer>,
    candidates: &[Item<'_>],
    recorded: Option<&Scene>,
) -> Result<Option<(String, Placed)>, ModelError> {
    for item in candidates.iter().filter(|item| could_be_button(item)) {
        let (text, target) = (&item.reading()?.text, item.scene);
        let rule = rules.iter().find(|rule| likeness(rule, text) == 1.0);
        let found = match (rule, answer) {
            (Some(rule), _) => Some((
                rule.to_string(),
                tap(target.screen_box(item.rect), Evidence::Text, target),
            )),
            (None, Some(answer)) if permission_answer(text).is_some() => {
                permission_button(answer, target)?.map(|placed| (answer.to_string(), placed))
            }
            _ => None,
        };
        let mut is_new = found.is_some();
        for line in recorded.into_iter().flat_map(items).filter(could_be_button) {
            let alike = disparity(line.rect.aspect(), item.rect.aspect()) < 1.5;
            is_new = is_new && !(alike && likeness(&line.reading()?.text, text) == 1.0);
        }
        if is_new {
            return Ok(found);
        }
    }
    Ok(None)
}
