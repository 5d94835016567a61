//! One report: its video, steps, replays, group and downloads.

use maud::{Markup, html};

use super::steps::{player, step_list};
use super::{Page, api, as_sentence, framed, moment, spoken, tag, title_of};
use crate::intake::error::Result;
use crate::intake::http::call::Call;
use crate::intake::http::formats;
use crate::intake::store::groups::{self, Match};
use crate::intake::store::replays::{self, Device, OUTPUTS, Replay};
use crate::intake::store::reports::{Report, State, Status};
use crate::intake::store::{steps, word};

pub async fn page(call: Call) -> Result<Page> {
    let (db, report) = (call.db(), call.report());
    let mut body = html! {};
    if let Some(reading) = steps::get(db, report.id).await? {
        let script = steps::parse(&reading.script)?;
        let devices = replays::devices(db, &report.project).await?;
        let replays = replays::list(db, report.id).await?;
        let sizes = groups::sizes(db, &report.project, vec![report.bug]).await?;
        let matches = groups::matches(db, report.id).await?;
        body = html! {
            (player(report, &reading.timeline))
            div.stack {
                (step_list(report, &script, reading.revision))
                (replay_list(report, reading.revision, &devices, &replays))
                (group(report, sizes.get(&report.bug).copied().unwrap_or(1), &matches))
                (downloads(report))
            }
        };
    }
    let main = html! {
        (heading(report))
        div.columns #body data-live data-version=(word(&report.state)) { (body) }
    };
    framed(&call, &format!("#{} {}", report.id, report.title), main)
}

fn heading(report: &Report) -> Markup {
    let is_reading = report.state == State::Reading;
    html! {
        section #heading data-live data-busy[is_reading] {
            div.heading {
                div.grow {
                    h1 { (title_of(&report.title)) }
                    p.faint {
                        "#" (report.id) " · " (moment(report.created))
                        @if let Some(verdict) = &report.verdict { " " (tag(verdict)) }
                    }
                }
                div.row {
                    form data-call={ "PATCH " (api(report)) } {
                        select name="status" aria-label="Status" data-submit {
                            @for status in Status::ALL {
                                option value=(word(&status)) selected[status == report.status] { (spoken(&word(&status))) }
                            }
                        }
                    }
                    form data-call={ "DELETE " (api(report)) } data-go={ "/projects/" (report.project) }
                        data-confirm="Delete this report, its video and its replays?" {
                        button.danger { "Delete" }
                    }
                }
            }
            @if is_reading { p { "The recording is being read." } progress {} }
            @if let Some(advice) = &report.advice { p.note.warn { b { "The reporter was told: " } (as_sentence(advice)) } }
        }
    }
}

fn replay_list(report: &Report, revision: i64, devices: &[Device], replays: &[Replay]) -> Markup {
    let is_waiting = replays.iter().any(|replay| replay.verdict.is_none());
    html! {
        section.card {
            h2 { "Replays" }
            div #approve data-live {
                @if devices.is_empty() {
                    p.faint { "No device is attached. Add " code { "--device NAME=TARGET" } " to " code { "reenact serve" } " or " code { "reenact worker" } "." }
                } @else {
                    form.row data-call={ "POST " (api(report)) "/replays" } {
                        input type="hidden" name="revision" value=(revision) data-number;
                        select name="device" aria-label="Device" {
                            @for device in devices {
                                option value=(device.name) { (device.name) @if !device.online { " (offline)" } }
                            }
                        }
                        button.primary { "Approve and replay" }
                    }
                    p.faint { "These are a stranger's steps. Read them before they touch a device." }
                }
            }
            ul.list #replays data-live data-busy[is_waiting] { @for replay in replays { li {
                div.grow {
                    b { (replay.device) } " " (tag(replay.verdict.as_deref().unwrap_or("waiting")))
                    @if let Some(reason) = &replay.reason { p { (as_sentence(reason)) } }
                    div.faint {
                        (moment(replay.created)) " · "
                        @match &replay.approved_by { Some(name) => { "approved by " (name) }, None => "automatic" }
                        @if replay.revision != revision { " · of earlier steps" }
                    }
                }
                @if replay.parcel.is_some() { div.links {
                    @for ((file, _), name) in OUTPUTS.iter().zip(["Report", "JSON", "JUnit", "Bundle"]) {
                        a href={ (api(report)) "/replays/" (replay.id) "/" (file) } { (name) }
                    }
                } }
            } } }
        }
    }
}

fn group(report: &Report, size: i64, matches: &[Match]) -> Markup {
    let merge = format!("POST {}/merge", api(report));
    html! {
        section.card #group data-live {
            h2 { "Same bug" }
            @if size > 1 {
                div.row {
                    p.grow { "This is one of " a href={ "/projects/" (report.project) "?bug=" (report.bug) } { (size) " reports of bug " (report.bug) } "." }
                    form data-call={ "POST " (api(report)) "/split" } { button { "Split off" } }
                }
            } @else {
                p.faint { "No other report is grouped with this one." }
            }
            ul.list { @for other in matches.iter().take(5) { li {
                div.grow {
                    a href={ "/reports/" (other.id) } { "#" (other.id) " " (title_of(&other.title)) }
                    div.faint { (other.percent) " % alike" @if other.bug == report.bug { " · in this group" } }
                }
                @if other.bug != report.bug {
                    form data-call=(merge) { input type="hidden" name="report" value=(other.id) data-number; button { "Merge" } }
                }
            } } }
            form.row data-call=(merge) {
                input name="report" type="number" min="1" required data-number placeholder="Report number" aria-label="Report number";
                button { "Merge with its group" }
            }
        }
    }
}

fn downloads(report: &Report) -> Markup {
    html! {
        section.card {
            h2 { "Download" }
            ul.downloads { @for (name, help) in formats() {
                li { a href={ (api(report)) "/exports/" (name) } download { (name) } div.faint { (help) } }
            } }
        }
    }
}
