//! A project's reports, with search and filters.

use maud::{Markup, html};

use super::{Page, counted, framed, moment, spoken, tag, title_of};
use crate::intake::error::Result;
use crate::intake::http::call::{Call, address};
use crate::intake::store::reports::{Report, State, Status};
use crate::intake::store::search::{self, Filter};
use crate::intake::store::{groups, word};
use crate::replay::Verdict;

const VERDICTS: [Verdict; 6] = [
    Verdict::Reproduced,
    Verdict::Completed,
    Verdict::NotReproduced,
    Verdict::Crashed,
    Verdict::Diverged,
    Verdict::Stopped,
];
const STATES: [State; 4] = [
    State::Ready,
    State::Reading,
    State::NoTouches,
    State::Failed,
];

pub async fn page(call: Call) -> Result<Page> {
    let (project, filter) = (call.project(), call.query::<Filter>()?);
    let found = search::find(call.db(), &project.name, &filter).await?;
    let bugs = found.reports.iter().map(|report| report.bug).collect();
    let sizes = groups::sizes(call.db(), &project.name, bugs).await?;
    let here = format!("/projects/{}", project.name);
    let older = found.next.map(|next| {
        let same = call.pairs().filter(|(name, _)| name != "before");
        address(&here, same.chain([("before".to_owned(), next.to_string())]))
    });
    let is_reading = found.reports.iter().any(|it| it.state == State::Reading);
    let main = html! {
        div.heading {
            h1 { @match filter.bug { Some(bug) => { "Reports of bug " (bug) }, None => "Reports" } }
            a.button href=(project.upload_page()) { "Upload page" }
        }
        form.filters action=(here) role="search" {
            input name="q" type="search" value=(filter.q) placeholder="Search descriptions and steps" aria-label="Search";
            (choice("status", "Status", &Status::ALL.map(|it| word(&it)), filter.status.as_ref().map(word)))
            (choice("verdict", "Verdict", &VERDICTS.map(|it| word(&it)), filter.verdict.clone()))
            (choice("state", "Upload", &STATES.map(|it| word(&it)), filter.state.as_ref().map(word)))
            label.check { input type="checkbox" name="distinct" value="true" checked[filter.distinct] data-submit; "One per bug" }
            button { "Search" }
        }
        section #reports data-live data-busy[is_reading] {
            @if !found.reports.is_empty() {
                ul.card.list { @for report in &found.reports {
                    (row(report, sizes.get(&report.bug).copied().unwrap_or(1), &here))
                } }
            } @else if call.pairs().next().is_some() {
                p.card.empty { "No report matches. " a href=(here) { "Show all" } }
            } @else {
                p.card.empty { "No reports yet. Give reporters the address of the " a href=(project.upload_page()) { "upload page" } "." }
            }
            @if let Some(older) = older { p { a.button href=(older) rel="next" { "Older reports" } } }
        }
    };
    framed(&call, &project.name, main)
}

fn choice(name: &str, any: &str, words: &[String], chosen: Option<String>) -> Markup {
    html! {
        select name=(name) aria-label=(any) data-submit {
            option value="" { (any) }
            @for word in words { option value=(word) selected[chosen.as_ref() == Some(word)] { (spoken(word)) } }
        }
    }
}

fn row(report: &Report, group_size: i64, here: &str) -> Markup {
    html! {
        li {
            div.grow {
                a.title href={ "/reports/" (report.id) } { (title_of(&report.title)) }
                div.faint {
                    "#" (report.id) " · " (moment(report.created))
                    @if report.state == State::Ready { " · " (counted(report.step_count, "step")) }
                    @if group_size > 1 {
                        " · " a.whole href={ (here) "?bug=" (report.bug) } { (group_size) " reports of this bug" }
                    }
                }
            }
            div.tags {
                @if report.state != State::Ready { (tag(&word(&report.state))) }
                @if let Some(verdict) = &report.verdict { (tag(verdict)) }
                (tag(&word(&report.status)))
            }
        }
    }
}
