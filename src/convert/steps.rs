//! An analysis → the steps that the reporter meant, one stage after another.

use std::time::Duration;

use super::frames::{self, Draft};
use super::launcher::Outside;
use super::still::{Still, text_status};
use super::typing::{self, Entry, Typing};
use super::{Analysis, DetectError, Film, Indicator, Progress, Secret};
use super::{clicks, crash, dialog, navigation, save, symptom, touch_steps};
use crate::geometry::{Rotation, Viewport};
use crate::script::{Orientation, Script, Step, StepKind, Stroke, Touch};
use crate::vision::text::{READERS, preload, side_by_side};
use crate::vision::{ModelError, Scene};

const SHORTEST_PIN: usize = 4;

/// A script, and the frames of the video that each step comes from.
pub struct Conversion<'a> {
    /// The steps. They have no `before` and `after` until [`Conversion::save`] has written those.
    pub script: Script,
    /// Why no text could be read, if so. The steps are then bare touches.
    pub unread: Option<ModelError>,
    /// Whether some touches open or close an app, and stay touches only because none was named.
    pub wants_app: bool,
    pub(super) analysis: &'a Analysis,
    pub(super) film: Film<'a>,
    /// For each step, the moments of its `before` and `after`, unless it is secret.
    pub(super) moments: Vec<Option<[Duration; 2]>>,
}

impl<'a> Conversion<'a> {
    /// The steps for what `analysis` found, without the touches on the recorder's controls.
    /// `app` is the package of the app that the recording is about.
    pub fn new(
        analysis: &'a Analysis,
        app: Option<&str>,
        progress: Progress<'_>,
    ) -> Result<Self, DetectError> {
        let (mut film, unread) = (Film::new(analysis), text_status().err());
        let typing = rayon::in_place_scope(|scope| {
            scope.spawn(|_| preload());
            typing::read(analysis, &mut film)
        });
        let typing = match typing {
            Err(DetectError::Model(_)) if unread.is_some() => Typing::default(),
            typing => typing?,
        };
        film.conceal(typing.secrets);
        let (mut drafts, rests) = (
            drafts(analysis, typing.entries),
            frames::rests(&analysis.seen),
        );
        frames::choose(&mut drafts, analysis, &rests);
        if analysis.indicator == Indicator::Cursor {
            clicks::drop_blind(&mut drafts, &mut film)?;
        }

        let (touches, secrets, mut crash) = (drafts.clone(), film.secrets().to_vec(), Ok(None));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                let mut film = Film::new(analysis);
                film.conceal(secrets);
                crash = crash::announced(&touches, &rests, &mut film);
            });
            navigation::press_keys(&mut drafts, &mut film)?;
            if unread.is_none() {
                label(&mut drafts, &mut film, progress)?;
            }
            dialog::answer_permissions(&mut drafts, &mut film)
        })?;
        let mut crash = crash?;
        drafts.truncate(crash.as_ref().map_or(usize::MAX, |crash| crash.cause + 1));
        // Unread keys may be a password, which the places of the taps would give away.
        if let Some(error) = &unread
            && presses_keys(&drafts, &mut film)?
        {
            return Err(error.clone().into());
        }
        let mut outside = Outside::read(&drafts, &rests, app, analysis.indicator, &mut film)?;
        if let Some(vanishing) = outside.vanishing.take() {
            // What the phone says is better evidence, unless it is about a later crash.
            crash = crash
                .filter(|it| it.cause == vanishing.cause)
                .or(Some(vanishing));
        }
        let crashed = crash.map(|crash| crash.conclude(&mut drafts)).is_some();
        let wants_app = app.is_none() && outside.has_errands();
        if let Some(app) = app {
            outside.rewrite(&mut drafts, app);
        }
        if !crashed {
            symptom::drop_leaving(&mut drafts, &mut film)?;
            if let Some(last) = drafts
                .iter()
                .rfind(|draft| draft.step.kind != StepKind::Unexplained)
            {
                let last = Draft {
                    after: drafts[drafts.len() - 1].after,
                    ..last.clone()
                };
                let frame = save::unsaved_frame();
                drafts.extend(symptom::expectations(
                    &last, &rests, frame, analysis, &mut film,
                )?);
            }
        }

        let moments = drafts.iter().map(|draft| {
            let secret =
                matches!(&draft.step.kind, StepKind::Type(it) if it.variables().count() > 0);
            (!secret).then_some([draft.before, draft.after])
        });
        Ok(Self {
            moments: moments.collect(),
            script: Script {
                app: app.map(str::to_owned),
                screen: Some(analysis.screen()),
                steps: drafts.into_iter().map(|draft| draft.step).collect(),
                ..Script::default()
            },
            unread,
            wants_app,
            analysis,
            film,
        })
    }

    /// What the frames, the labels and the expectations leave out.
    pub fn secrets(&self) -> &[Secret] {
        self.film.secrets()
    }

    /// Whether any step is something that the reporter did on the screen.
    pub fn has_touches(&self) -> bool {
        use StepKind::{Expect, Rotate, Unexplained};
        (self.script.steps.iter()).any(|it| !matches!(it.kind, Unexplained | Rotate(_) | Expect(_)))
    }
}

/// The typing, the other touches, the rotations and the unexplained changes, in order.
fn drafts(analysis: &Analysis, entries: Vec<Entry>) -> Vec<Draft> {
    let (mut steps, mut unexplained) = (Vec::new(), analysis.unexplained.clone());
    let mut gestures: Vec<_> = analysis.gestures.iter().map(Some).collect();
    for entry in entries {
        entry
            .gestures
            .iter()
            .for_each(|&index| gestures[index] = None);
        if analysis.indicator == Indicator::Cursor {
            for gesture in &mut gestures {
                gesture.take_if(|click| clicks::is_echo(click, &entry));
            }
        }
        unexplained.retain(|at| !(entry.start..=entry.end).contains(at));
        steps.extend(entry.steps.into_iter().map(|step| {
            let time = step.time.or(Some(entry.start));
            (Step { time, ..step }, entry.end)
        }));
    }
    let gestures: Vec<_> = gestures
        .into_iter()
        .flatten()
        .filter(|it| !it.on_recorder)
        .collect();
    steps.extend(touch_steps(&gestures, &analysis.viewports));
    let mut note = |kind, label: Option<&str>, at| {
        let (time, label) = (Some(at), label.map(str::to_owned));
        steps.push((
            Step {
                time,
                label,
                ..Step::new(kind)
            },
            at,
        ));
    };
    for pair in analysis.viewports.windows(2) {
        if orientation(&pair[0]) != orientation(&pair[1]) {
            note(StepKind::Rotate(orientation(&pair[1])), None, pair[1].since);
        }
    }
    for at in unexplained {
        note(StepKind::Unexplained, Some("the screen changed"), at);
    }
    steps.sort_by_key(|(step, _)| step.time);
    steps.into_iter().map(Draft::new).collect()
}

/// Whether any tap lands on a keyboard with letters, or enough for a PIN land on one screen.
fn presses_keys(drafts: &[Draft], film: &mut Film<'_>) -> Result<bool, DetectError> {
    let presses = |draft: &Draft| match draft.step.kind {
        StepKind::Touch(Touch::Tap { .. }) => 1,
        StepKind::Touch(Touch::DoubleTap { .. }) => 2,
        _ => 0,
    };
    let mut in_a_row = 0;
    let mut earlier: Option<Still> = None;
    for draft in drafts {
        if presses(draft) == 0 {
            in_a_row *= usize::from(draft.step.kind == StepKind::Unexplained);
            continue;
        }
        let screen = film.still(draft.before)?;
        if earlier.is_some_and(|it| it.difference(&screen).is_new_screen()) {
            in_a_row = 0;
        }
        (in_a_row, earlier) = (in_a_row + presses(draft), Some(screen));
        if in_a_row >= SHORTEST_PIN {
            return Ok(true);
        }
        if let StepKind::Touch(Touch::Tap { at, .. }) = draft.step.kind {
            let scene = Scene::new(
                &*film.screen(draft.before)?,
                Some(film.px_per_dp(draft.before)),
            );
            if scene.keyboard().is_some_and(|keys| at.y > keys.top_left.y) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Gives each touch that begins with a press its widget's label and box.
fn label(
    drafts: &mut [Draft],
    film: &mut Film<'_>,
    progress: Progress<'_>,
) -> Result<(), DetectError> {
    let end = drafts.last().map_or(Duration::ZERO, |last| last.after);
    let mut presses: Vec<_> = (drafts.iter_mut())
        .filter_map(|draft| match draft.step.kind {
            StepKind::Touch(
                Touch::Tap { at, .. }
                | Touch::DoubleTap { at }
                | Touch::LongPress { at, .. }
                | Touch::Drag {
                    stroke: Stroke { from: at, .. },
                    ..
                },
            ) => Some((draft, at)),
            _ => None,
        })
        .collect();
    for batch in presses.chunks_mut(READERS) {
        let mut screens = Vec::new();
        for (draft, at) in &*batch {
            progress(draft.before, Some(end));
            screens.push((
                film.screen(draft.before)?,
                film.px_per_dp(draft.before),
                *at,
            ));
        }
        let widgets = side_by_side(&screens, |(picture, px_per_dp, at)| {
            Scene::new(picture, Some(*px_per_dp)).widget_at(*at)
        })?;
        for ((draft, _), widget) in batch.iter_mut().zip(widgets) {
            (draft.step.label, draft.step.widget) = (widget.label, Some(widget.bounds));
        }
    }
    Ok(())
}

fn orientation(viewport: &Viewport) -> Orientation {
    let [width, height] = viewport.size();
    match Orientation::of_size(width as u32, height as u32) {
        Orientation::Landscape if viewport.turn == Rotation::R270 => Orientation::ReverseLandscape,
        usual => usual,
    }
}
