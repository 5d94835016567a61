//! A report's video with its touches, and its steps with their editors.

use maud::{Markup, html};

use super::{api, tag};
use crate::convert::DOUBTFUL_BELOW;
use crate::geometry::ScreenPoint;
use crate::intake::store::reports::Report;
use crate::intake::store::steps::{Timeline, frame_name, source};
use crate::interop::sentence;
use crate::script::{Script, Step, StepKind, Touch};

fn percent(fraction: f32) -> String {
    format!("{:.2}%", 100.0 * fraction)
}

pub fn player(report: &Report, timeline: &Timeline) -> Markup {
    let along = |seconds: f32| percent(seconds / timeline.seconds.max(0.1));
    let touches = serde_json::to_string(&timeline.touches).unwrap_or_default();
    html! {
        section.player #player data-live data-busy[report.upload.is_some()] {
            @if report.film.is_some() {
                div.screen {
                    video src={ (api(report)) "/video" } controls muted playsinline preload="auto" data-touches=(touches) {}
                    svg.marks aria-hidden="true" {}
                }
                svg.timeline data-seconds=(timeline.seconds) role="img" aria-label="When the screen was touched" {
                    @for blank in &timeline.blanks {
                        rect.blank x=(along(blank.seconds[0])) width=(along(blank.seconds[1] - blank.seconds[0])) height="100%" {}
                    }
                    @for way in timeline.touches.iter().filter(|way| !way.is_empty()) {
                        line.touch x1=(along(way[0][0])) x2=(along(way[way.len() - 1][0])) y1="50%" y2="50%" {}
                    }
                    line.now x1="0" x2="0" y2="100%" {}
                }
                p.faint { "Touches over time." @if !timeline.blanks.is_empty() { " In the grey stretch, a secret is blanked." } }
            } @else if report.upload.is_some() {
                div.card.empty { p { "The video is being prepared." } progress {} }
            } @else {
                p.card.empty { "The video could not be made safe to show, so it was not kept." }
            }
        }
    }
}

pub fn step_list(report: &Report, script: &Script, revision: i64) -> Markup {
    let call = |method: &str, number: usize| format!("{method} {}/steps/{number}", api(report));
    let editor = |call: String, yaml: &str, verb: &str| {
        html! {
            form.editor.stack data-call=(call) hidden {
                input type="hidden" name="revision" value=(revision) data-number;
                textarea name="yaml" required spellcheck="false" autocapitalize="off" aria-label="The step, in YAML"
                    rows=(yaml.lines().count().clamp(2, 10)) { (yaml) }
                small {
                    "Such as " code { "tap: \"Save\"" } ", " code { "type: \"milk\"" } ", " code { "key: back" } ", "
                    code { "expect: crash" } " or " code { "expect: {text: \"Error\"}" } "."
                }
                div.row { button.primary { (verb) } button type="reset" data-close { "Cancel" } }
            }
        }
    };
    html! {
        section.card #steps data-live {
            div.heading {
                h2 { "Steps" }
                button.link data-open="first" { "Add a first step" }
            }
            div #first { (editor(call("POST", 1), "", "Add")) }
            ol.list.steps { @for (number, step) in (1..).zip(&script.steps) { li {
                span.number { (number) }
                (thumbnail(report, step))
                div.grow {
                    span.sentence { (sentence(step)) }
                    @if step.inferred { " " (tag("guess")) }
                    @else if step.confidence.is_some_and(|it| it < DOUBTFUL_BELOW) { " " (tag("unsure")) }
                    div.links {
                        @if let Some(time) = step.time {
                            button.link data-seek=(time.as_secs_f32()) title="Show in the video" { (format!("{:.1} s", time.as_secs_f32())) }
                        }
                        button.link data-open={ "edit-" (number) } { "Edit" }
                        button.link data-open={ "after-" (number) } title="Add a step after this one" { "Add" }
                        form data-call={ (call("DELETE", number)) "?revision=" (revision) }
                            data-confirm={ "Delete step " (number) "?" } { button.link.danger { "Delete" } }
                    }
                }
                div.below #{ "edit-" (number) } { (editor(call("PUT", number), &source(step), "Save")) }
                div.below #{ "after-" (number) } { (editor(call("POST", number + 1), "", "Add")) }
            } } }
        }
    }
}

/// The step's screen, with each finger's way.
fn thumbnail(report: &Report, step: &Step) -> Markup {
    let (frame, ways): (_, Vec<[ScreenPoint; 2]>) = match &step.kind {
        StepKind::Touch(touch) => (&step.before, ways(touch)),
        _ => (&step.after, Vec::new()),
    };
    html! {
        @if let Some(name) = frame.as_ref().and_then(frame_name) {
            @let address = format!("{}/frames/{name}", api(report));
            a.screen.thumbnail href=(address) {
                img src=(address) alt="The screen at this step" loading="lazy";
                svg.marks aria-hidden="true" { @for [from, to] in ways {
                    line x1=(percent(from.x)) y1=(percent(from.y)) x2=(percent(to.x)) y2=(percent(to.y)) {}
                    circle cx=(percent(from.x)) cy=(percent(from.y)) r="6" {}
                } }
            }
        } @else {
            span.thumbnail {}
        }
    }
}

fn ways(touch: &Touch) -> Vec<[ScreenPoint; 2]> {
    match touch {
        Touch::Tap { at, .. } | Touch::DoubleTap { at } | Touch::LongPress { at, .. } => {
            vec![[*at; 2]]
        }
        Touch::Swipe(stroke) | Touch::Drag { stroke, .. } => vec![[stroke.from, stroke.to]],
        Touch::Multi(strokes) => strokes.iter().map(|it| [it.from, it.to]).collect(),
    }
}
