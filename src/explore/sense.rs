//! A screen's pixels, and its hierarchy if there is one → a view.

mod names;

use std::collections::BTreeSet;

use super::view::pattern;
use super::{ExploreError, Field, Options, View, Widget};
use crate::convert::bar;
use crate::convert::still::Still;
use crate::replay::Secrets;
use crate::replay::compare::says;
use crate::vision::dp::{Rect, best_by, disparity};
use crate::vision::{Node, Scene};
pub(super) use names::{ICON, Names, SHAPE};

/// What has less than this share of the brightest light lies behind a scrim.
const DIMMED: f32 = 0.72;
/// Dp between a line of text and an edge that hides a part of it.
const CUT: f32 = 1.5;
/// This many things in a column are a list.
const LIST: usize = 3;
/// Dp by which the things in a column may miss its line.
const ALIGNED: f32 = 2.5;
/// Lists whose lines lie in the same band of this many dp are one.
const BAND: f32 = 24.0;
/// A longer text is a sentence, and no button's label.
const LABEL_WORDS: usize = 5;
/// A field's label lies within this many dp above it.
const LABEL_GAP: f32 = 24.0;
const FIELD_CLASSES: [&str; 5] = [
    "EditText",
    "AutoCompleteTextView",
    "input",
    "textarea",
    "TextField",
];

/// Something seen, before it is sorted into a list.
struct Thing {
    name: String,
    rect: Rect,
    /// The brightness of its letters, if it is text.
    ink: Option<u8>,
    is_field: bool,
    /// All that it is called.
    labels: Vec<String>,
}

/// The view of `scene`, still without its picture. No word in it shows a secret.
pub(super) fn view(
    scene: &Scene,
    nodes: &[Node],
    names: &mut Names,
    options: &Options,
    secrets: &Secrets,
) -> Result<View, ExploreError> {
    // "Password" has letters in common with many a password, and must still name its field.
    let public = |label: &str| match secrets.shows_in(label) {
        true => Field::named_by(label, &options.fields).map(|field| field.name.clone()),
        false => Some(label.to_owned()),
    };
    let (mut things, mut words) = (Vec::<Thing>::new(), BTreeSet::new());
    let app = app_part(scene);
    for index in foreground(scene, app) {
        let (element, word) = (&scene.elements[index], names.of(scene, index)?);
        let word = public(&word).unwrap_or_else(|| "(a field's value)".to_owned());
        let (rect, is_text) = (element.rect, !word.starts_with(ICON));
        let continues = |above: &&mut Thing| {
            is_text
                && above.ink.is_some()
                && (above.rect.left - rect.left).abs() < ALIGNED
                && (0.0..0.8 * rect.height()).contains(&(rect.top - above.rect.bottom))
        };
        match things.iter_mut().find(continues) {
            Some(above) => {
                above.rect.bottom = rect.bottom;
                above.labels.push(word.clone());
            }
            None => things.push(Thing {
                name: pattern(&word),
                rect,
                ink: is_text.then_some(element.ink),
                is_field: false,
                labels: vec![word.clone()],
            }),
        }
        words.extend(Some(word).filter(|it| it != SHAPE));
    }
    add_nodes(
        &mut things,
        scene,
        nodes
            .iter()
            .filter(|it| app.contains(scene.rect(it.area).centre().into())),
        public,
    );
    let widget = |name: &str, kind: String, rect: Rect| {
        let (at, bounds) = (
            scene.point(rect.centre()),
            scene.screen_box(rect.grown(4.0, 4.0)),
        );
        let rounded = |share: f32| (share * 1e4).round() / 1e4;
        Widget {
            name: name.to_owned(),
            kind,
            at: [at.x, at.y].map(rounded),
            bounds: [
                bounds.top_left.x,
                bounds.top_left.y,
                bounds.bottom_right.x,
                bounds.bottom_right.y,
            ]
            .map(rounded),
            is_field: false,
            is_forbidden: false,
        }
    };
    let is_never = |label: &String| {
        label.split_whitespace().count() <= LABEL_WORDS
            && options.never.iter().any(|it| says(&[label], it))
    };
    let mut widgets = Vec::from_iter(things.iter().map(|thing| Widget {
        is_field: thing.is_field,
        is_forbidden: thing.labels.iter().any(is_never),
        ..widget(
            &thing.name,
            list_of(thing, &things).unwrap_or_else(|| thing.name.clone()),
            thing.rect,
        )
    }));
    let photos = scene
        .tiles
        .iter()
        .map(|tile| tile.shown)
        .filter(|it| it.height() > it.width() / 2.0);
    widgets.extend(photos.map(|tile| widget("photo", "grid".to_owned(), tile)));
    Ok(View {
        widgets,
        words,
        keyboard: scene.keyboard.is_some(),
        ..View::default()
    })
}

/// The screen without the system's bars.
fn app_part(scene: &Scene) -> Rect {
    let still = Still::new(scene.picture().clone().into(), scene.px_per_dp());
    scene.rect(still.bounds(bar::app_area(&still)))
}

/// The app's texts and icons from the top, without those behind a dialog.
fn foreground(scene: &Scene, app: Rect) -> Vec<usize> {
    let rect = |index: &usize| scene.elements[*index].rect;
    // A line that a bar cuts through reads differently at each scroll position.
    let is_cut = |index: &usize| {
        let line = rect(index);
        let bar = |rule: &Rect| rule.gap_y(line) < CUT && rule.width() > 0.9 * app.width();
        scene.elements[*index].wordy && scene.rules.level.iter().any(bar)
    };
    let is_shown = |index: &usize| {
        scene.is_content(*index) && app.contains(rect(index).centre().into()) && !is_cut(index)
    };
    let mut all = Vec::from_iter((0..scene.elements.len()).filter(is_shown));
    all.sort_by(|a, b| rect(a).top.total_cmp(&rect(b).top));
    let light = |index: &usize| scene.elements[*index].light();
    let brightest = all.iter().map(light).fold(0.0, f32::max);
    let (bright, dim): (Vec<usize>, Vec<usize>) =
        all.iter().partition(|it| light(it) >= DIMMED * brightest);
    let Some(panel) = bright.iter().map(rect).reduce(Rect::union) else {
        return all;
    };
    // An app's bar is never dim by itself.
    let in_bar = |index: &usize| scene.in_app_bar(rect(index));
    if dim.iter().any(in_bar) && !bright.iter().any(in_bar) {
        all.retain(|index| panel.contains(rect(index)));
    }
    all
}

/// Marks the fields, notes what screen readers call things, and adds what the pixels do not show.
fn add_nodes<'a>(
    things: &mut Vec<Thing>,
    scene: &Scene,
    nodes: impl Iterator<Item = &'a Node>,
    public: impl Fn(&str) -> Option<String>,
) {
    for node in nodes {
        let rect = scene.rect(node.area);
        let is_inside = |thing: &Thing| rect.contains(thing.rect.centre().into());
        let id = node.id.rsplit('/').next().unwrap_or_default();
        let labels = [&node.description, id, &node.text]
            .into_iter()
            .filter(|it| !it.is_empty());
        let labels = Vec::from_iter(labels.filter_map(&public));
        // A checkbox is an `input` too, and is about square.
        let is_field =
            FIELD_CLASSES.iter().any(|it| node.class.ends_with(it)) && rect.aspect() > 2.5;
        if is_field {
            let above = things.iter().filter(|it| {
                it.ink.is_some()
                    && !it.is_field
                    && it.rect.gap_x(rect) < 0.0
                    && (-1.0..LABEL_GAP).contains(&(rect.top - it.rect.bottom))
            });
            let caption = best_by(above, |it| it.rect.bottom).map(|it| it.name.clone());
            // Its text is a hint or its content, which changes.
            let own = labels
                .first()
                .filter(|it| **it != node.text || caption.is_none() || **it == node.description);
            let name = Vec::from_iter(caption.into_iter().chain(own.cloned())).join(": ");
            things.retain(|thing| !is_inside(thing));
            things.push(Thing {
                name: pattern(&name),
                rect,
                ink: None,
                is_field,
                labels: Vec::new(),
            });
        } else if things.iter().any(is_inside) {
            let own = things
                .iter_mut()
                .filter(|it| is_inside(it) && node.clickable);
            own.for_each(|thing| {
                thing
                    .labels
                    .extend(labels.iter().map(|it| it.replace('_', " ")))
            });
        } else if node.clickable {
            let name = pattern(labels.first().unwrap_or(&node.class));
            things.push(Thing {
                name,
                rect,
                ink: None,
                is_field,
                labels,
            });
        }
    }
}

/// The name of the list that `thing` is in: of texts that begin or end alike, or of icons of one size.
fn list_of(thing: &Thing, all: &[Thing]) -> Option<String> {
    if thing.is_field {
        return Some("fields".to_owned());
    }
    let is_peer = |other: &&Thing| match (thing.ink, other.ink) {
        _ if other.is_field => false,
        (Some(own), Some(theirs)) => own.abs_diff(theirs) < 90,
        (None, None) => disparity(thing.rect.height(), other.rect.height()) < 1.3,
        _ => false,
    };
    type Side = (&'static str, fn(Rect) -> f32);
    let lines: [Side; 3] = [
        ("left", |it| it.left),
        ("middle", |it| it.centre().x),
        ("right", |it| it.right),
    ];
    let in_line = |(_, line): &&Side| {
        all.iter()
            .filter(is_peer)
            .filter(|it| (line(it.rect) - line(thing.rect)).abs() < ALIGNED)
            .count()
            >= LIST
    };
    let (side, line) = lines[usize::from(thing.ink.is_none())..]
        .iter()
        .find(in_line)?;
    let what = if thing.ink.is_some() {
        "texts"
    } else {
        "icons"
    };
    Some(format!(
        "{what}, {side} {}",
        (line(thing.rect) / BAND).round()
    ))
}
