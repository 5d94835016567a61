//! A parsed file → the step model, with the checks that span several keys.

use std::time::Duration;

use serde_saphyr::Spanned;

use super::document::{self, App, AppWord, Document, Expect, STEP_WORDS, Shown, Target};
use super::scalars::Span;
use super::{
    AppAction, Expectation, Press, Script, ScriptError, Step, StepKind, Template, Variables,
    WidgetBox, parse_link,
};
use crate::geometry::ScreenPoint;
use crate::touch::{MAX_FINGERS, RecordedScreen, Release, Stroke, Touch, Waypoint};

/// The duration of a stroke that names none.
const DEFAULT_STROKE: Duration = Duration::from_millis(300);

/// The longest stroke or hold, which bounds the memory that one gesture's frames take.
const MAX_GESTURE: Duration = Duration::from_secs(3600);

pub(super) fn script(document: Document) -> Result<Script, ScriptError> {
    Ok(Script {
        app: document.app.map(|it| located(it, app)).transpose()?,
        screen: document.screen.map(|it| located(it, screen)).transpose()?,
        vars: (document.vars.into_iter())
            .map(|(name, value)| (name, value.0))
            .collect(),
        steps: (document.steps.into_iter())
            .map(|keys| {
                let line = Some(keys.referenced.line());
                located(keys, step).map(|step| Step { line, ..step })
            })
            .collect::<Result<_, _>>()?,
    })
}

/// Converts a value, and gives a refusal the value's position.
fn located<T, U>(value: Spanned<T>, convert: fn(T) -> Result<U, String>) -> Result<U, ScriptError> {
    convert(value.value).map_err(|message| ScriptError::new(message).at(value.referenced))
}

/// The name reaches a device's shell, so it is held to the characters of package names.
fn app(name: String) -> Result<String, String> {
    let valid = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && (name.chars()).all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if valid {
        Ok(name)
    } else {
        Err(format!(
            "{name:?} is not an app's package name, such as com.example.notes"
        ))
    }
}

fn screen(keys: document::Screen) -> Result<RecordedScreen, String> {
    if keys.width == 0 || keys.height == 0 || keys.density == Some(0) {
        return Err("the screen's width, height and density must be above 0".to_owned());
    }
    Ok(RecordedScreen {
        width: keys.width,
        height: keys.height,
        density: keys.density.map(|dpi| dpi as f32),
    })
}

fn step(mut keys: document::Step) -> Result<Step, String> {
    let kind = take_kind(&mut keys)?.ok_or_else(|| {
        format!(
            "this step does nothing; begin it with one of {}",
            STEP_WORDS.join(", ")
        )
    })?;
    if !matches!(take_kind(&mut keys), Ok(None)) {
        return Err("this step has two actions; begin the second with its own `- `".to_owned());
    }
    if keys.at.is_some() {
        return Err("`at` belongs to a tap, double_tap or long_press that has a label".to_owned());
    }
    if keys.hold.is_some() {
        return Err("`hold` belongs to a tap, long_press or drag".to_owned());
    }
    if keys.confidence.is_some_and(|it| !(0.0..=1.0).contains(&it)) {
        return Err("`confidence` must lie between 0 and 1".to_owned());
    }
    Ok(Step {
        kind,
        label: keys.label.map(|it| it.0).filter(|it| !it.is_empty()),
        time: keys.time.map(|it| it.0),
        widget: keys.r#box.map(widget).transpose()?,
        before: keys.before,
        after: keys.after,
        confidence: keys.confidence.map(|it| it as f32),
        inferred: keys.inferred.unwrap_or_default(),
        optional: keys.optional.unwrap_or_default(),
        line: None,
    })
}

/// Removes one action from `keys`, along with the keys that it uses.
fn take_kind(keys: &mut document::Step) -> Result<Option<StepKind>, String> {
    Ok(Some(if let Some((target, press)) = take_press(keys)? {
        place_press(target, press, keys)?
    } else if let Some(touch) = take_movement(keys)? {
        StepKind::Touch(touch)
    } else if let Some(text) = keys.r#type.take() {
        StepKind::Type(text)
    } else if let Some(key) = keys.key.take() {
        StepKind::Key(key)
    } else if let Some(orientation) = keys.rotate.take() {
        StepKind::Rotate(orientation)
    } else if let Some(action) = keys.app.take() {
        StepKind::App(app_action(action)?)
    } else if let Some(answer) = keys.permission.take() {
        StepKind::Permission(answer)
    } else if let Some(link) = keys.open.take() {
        // One with variables is checked when they have their values.
        if let Ok(text) = link.expand(&Variables::new()) {
            parse_link(&text)?;
        }
        StepKind::Open(link)
    } else if let Some(time) = keys.wait.take() {
        StepKind::Wait(time.0)
    } else if let Some(expect) = keys.expect.take() {
        StepKind::Expect(expectation(expect)?)
    } else if let Some(note) = keys.unexplained.take() {
        keys.label.get_or_insert(note);
        StepKind::Unexplained
    } else {
        return Ok(None);
    }))
}

fn take_hold(keys: &mut document::Step) -> Result<Option<Duration>, String> {
    keys.hold.take().map(gesture_time).transpose()
}

fn take_press(keys: &mut document::Step) -> Result<Option<(Target, Press)>, String> {
    Ok(Some(if let Some(target) = keys.tap.take() {
        (target, Press::Tap(take_hold(keys)?))
    } else if let Some(target) = keys.double_tap.take() {
        (target, Press::DoubleTap)
    } else if let Some(target) = keys.long_press.take() {
        (target, Press::LongPress(take_hold(keys)?))
    } else {
        return Ok(None);
    }))
}

fn take_movement(keys: &mut document::Step) -> Result<Option<Touch>, String> {
    Ok(Some(if let Some(finger) = keys.swipe.take() {
        Touch::Swipe(only_stroke(finger)?)
    } else if let Some(finger) = keys.drag.take() {
        Touch::Drag {
            hold: take_hold(keys)?,
            stroke: only_stroke(finger)?,
        }
    } else if let Some(fingers) = keys.multi.take() {
        if !(2..=MAX_FINGERS).contains(&fingers.len()) {
            return Err(format!(
                "`multi` takes 2 to {MAX_FINGERS} fingers; for one, use `swipe`"
            ));
        }
        Touch::Multi(fingers.into_iter().map(stroke).collect::<Result<_, _>>()?)
    } else {
        return Ok(None);
    }))
}

fn place_press(
    target: Target,
    press: Press,
    keys: &mut document::Step,
) -> Result<StepKind, String> {
    let label = match target {
        Target::Point(at) => return Ok(StepKind::Touch(press.at(point(at)))),
        Target::Label(label) => keys.label.get_or_insert(label),
    };
    match keys.at.take() {
        Some(at) => Ok(StepKind::Touch(press.at(point(at)))),
        None if label.0.trim().is_empty() => {
            Err("this step needs a label in quotes or a point such as [50%, 90%]".to_owned())
        }
        None => Ok(StepKind::Press(press)),
    }
}

fn app_action(action: App) -> Result<AppAction, String> {
    match action {
        App::Word(AppWord::Start) => Ok(AppAction::Start),
        App::Word(AppWord::Close) => Ok(AppAction::Close),
        App::Keys(keys) if keys.shortcut.0.trim().is_empty() => {
            Err("`shortcut` needs the label that the launcher shows".to_owned())
        }
        App::Keys(keys) => Ok(AppAction::Shortcut(keys.shortcut.0)),
    }
}

fn point(document::Point([x, y]): document::Point) -> ScreenPoint {
    ScreenPoint { x: x.0, y: y.0 }
}

fn widget(
    document::Edges([left, top, right, bottom]): document::Edges,
) -> Result<WidgetBox, String> {
    if left.0 > right.0 || top.0 > bottom.0 {
        return Err("`box` is left, top, right and bottom, in that order".to_owned());
    }
    Ok(WidgetBox {
        top_left: point(document::Point([left, top])),
        bottom_right: point(document::Point([right, bottom])),
    })
}

fn gesture_time(time: Span) -> Result<Duration, String> {
    if time.0 > MAX_GESTURE {
        return Err(format!("a touch may last an hour at most, not {time}"));
    }
    Ok(time.0)
}

fn only_stroke(keys: document::Stroke) -> Result<Stroke, String> {
    if keys.start.is_some() {
        return Err("`start` belongs to the fingers of a `multi`; use `wait` to pause".to_owned());
    }
    stroke(keys)
}

fn stroke(keys: document::Stroke) -> Result<Stroke, String> {
    let stroke = Stroke {
        start: keys.start.map_or(Ok(Duration::ZERO), gesture_time)?,
        from: point(keys.from),
        via: (keys.via.into_iter())
            .map(|document::Via((x, y, at))| Waypoint {
                at: at.0,
                point: point(document::Point([x, y])),
            })
            .collect(),
        to: point(keys.to),
        duration: keys.duration.map_or(Ok(DEFAULT_STROKE), gesture_time)?,
        release: keys.release.map_or(Release::AsPath, |it| it.0),
    };
    if !stroke.path().is_sorted_by_key(|waypoint| waypoint.at) {
        return Err(format!(
            "the times in `via` must rise, and stay within the duration of {}",
            Span(stroke.duration)
        ));
    }
    Ok(stroke)
}

fn expectation(expect: Expect) -> Result<Expectation, String> {
    let filled = |text: Template| match text.source().trim() {
        "" => Err("the expected text is empty, so it would always be found".to_owned()),
        _ => Ok(text),
    };
    let Expect::Keys(Shown {
        text,
        no_text,
        frame,
    }) = expect
    else {
        return Ok(Expectation::Crash);
    };
    match (text, no_text, frame) {
        (Some(text), None, None) => filled(text).map(Expectation::Text),
        (None, Some(text), None) => filled(text).map(Expectation::NoText),
        (None, None, Some(frame)) => Ok(Expectation::Frame(frame)),
        _ => Err(
            "`expect` takes one of `text`, `no_text` and `frame`; use a step for each".to_owned(),
        ),
    }
}
