//! One appearance of the screen, as the things on it that can be touched.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Move, Verb};

/// A touch within this share of the screen's height of a forbidden label may be on its row.
const ROW: f32 = 0.03;

/// Something that can be touched.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Widget {
    /// Its text with `#` for each number, or `icon N`, or `photo`.
    pub name: String,
    /// What it shares with the others of its list. Outside a list, its name.
    pub kind: String,
    /// Where to touch it, in fractions of the screen.
    pub at: [f32; 2],
    /// Its left, top, right and bottom.
    pub bounds: [f32; 4],
    /// Whether it is known to take text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_field: bool,
    /// Whether it must not be touched.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_forbidden: bool,
}

impl Widget {
    /// Whether it is one of a list or a grid.
    pub fn is_listed(&self) -> bool {
        self.kind != self.name
    }

    /// How far `point` lies from it, in fractions of the screen.
    pub(super) fn distance(&self, [x, y]: [f32; 2]) -> f32 {
        let [left, top, right, bottom] = self.bounds;
        (left - x)
            .max(x - right)
            .max(0.0)
            .hypot((top - y).max(y - bottom).max(0.0))
    }
}

/// What a screen shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// From the top. What lies dimmed behind a dialog is left out.
    pub widgets: Vec<Widget>,
    /// Every line of text as it was read, and the name of every icon.
    pub words: BTreeSet<String>,
    /// Whether a soft keyboard shows.
    pub keyboard: bool,
    /// The Android activity, where the target names it.
    pub activity: Option<String>,
    /// Its picture, below the run's folder.
    pub picture: String,
}

impl View {
    /// The kinds of its widgets, by which it is told from other pages.
    pub(super) fn kinds(&self) -> BTreeSet<&str> {
        self.widgets.iter().map(|widget| &*widget.kind).collect()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.widgets.iter().any(|widget| widget.name == name)
    }

    /// The widget that a touch at `point` is on.
    pub fn widget_at(&self, point: [f32; 2]) -> Option<&Widget> {
        let off_centre = |it: &Widget| (it.at[0] - point[0]).hypot(it.at[1] - point[1]);
        let under = self.widgets.iter().filter(|it| it.distance(point) == 0.0);
        under.min_by(|a, b| off_centre(a).total_cmp(&off_centre(b)))
    }

    /// Whether a touch at `point` could reach a widget that must not be touched.
    pub fn forbids(&self, [_, y]: [f32; 2]) -> bool {
        (self.widgets.iter())
            .any(|it| it.is_forbidden && (it.bounds[1] - ROW..it.bounds[3] + ROW).contains(&y))
    }

    /// Every move that is worth making here, with a widget to make it on if it needs one.
    pub fn moves(&self) -> Vec<(Move, Option<&Widget>)> {
        use Verb::*;
        // Enter may press a form's main button.
        let may_submit = !self.widgets.iter().any(|it| it.is_forbidden);
        let typing = &[Type, Submit][..1 + usize::from(may_submit)];
        let mut moves = Vec::new();
        for widget in self.widgets.iter().filter(|it| !self.forbids(it.at)) {
            let verbs = if widget.is_field {
                typing
            } else {
                &[Tap, LongPress]
            };
            moves.extend(
                verbs
                    .iter()
                    .map(|&verb| (Move::on(verb, Some(widget)), Some(widget))),
            );
        }
        let anywhere = [ScrollDown, ScrollUp, Back, Rotate, Home].iter();
        let sideways = [SwipeLeft, SwipeRight]
            .iter()
            .filter(|_| !self.forbids([0.5; 2]));
        let verbs = anywhere
            .chain(sideways)
            .chain(typing.iter().filter(|_| self.keyboard));
        moves.extend(verbs.map(|&verb| (Move::on(verb, None), None)));
        moves
    }
}

/// `text` with `#` for each number. An icon's number is its name, and stays.
pub(super) fn pattern(text: &str) -> String {
    if text.starts_with(super::sense::ICON) {
        return text.to_owned();
    }
    let letters: Vec<char> = text.chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| if run[0].is_ascii_digit() { '#' } else { run[0] })
        .collect()
}
