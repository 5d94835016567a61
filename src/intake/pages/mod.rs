//! The pages. They only show: every change is a form that `app.js` sends to the API.
//!
//! A form's `data-call` is its method and path. The script then fetches the page again, and replaces
//! each `data-live` part that differs. It does so by itself while any part is `data-busy`.

pub mod admin;
pub mod queue;
pub mod report;
pub mod reporter;
mod steps;

use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::error::{IntakeError, Result};
use super::http::call::Call;
use super::store::reports::Report;
use super::store::tokens::Role;

type Page = Html<String>;

pub async fn asset(call: Call) -> Result<Response> {
    let (media, text) = match &*call.param::<String>("name")? {
        "app.css" => ("text/css; charset=utf-8", include_str!("app.css")),
        "app.js" => ("text/javascript; charset=utf-8", include_str!("app.js")),
        _ => return Err(IntakeError::NotFound),
    };
    Ok(([(header::CONTENT_TYPE, media)], text).into_response())
}

fn document(title: &str, bar: Markup, main: Markup) -> Page {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                title { (title) }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="/assets/app.css";
                script src="/assets/app.js" defer {}
            }
            body {
                (bar)
                noscript { p.note.warn { "This page needs JavaScript to send anything." } }
                (main)
            }
        }
    };
    Html(page.into_string())
}

/// A page for someone who is not signed in.
fn plain(title: &str, main: Markup) -> Page {
    document(title, html! {}, html! { main.narrow { (main) } })
}

/// A page for the team, under the bar that leads around its project.
fn framed(call: &Call, title: &str, main: Markup) -> Result<Page> {
    let token = call.token()?;
    let bar = html! {
        header.bar {
            nav {
                a.brand href="/" { "reenact" }
                @if let Some(project) = call.scope() {
                    a href={ "/projects/" (project) } { (project) }
                    @if token.may(Role::Admin, Some(project)) {
                        a href={ "/projects/" (project) "/settings" } { "Settings" }
                    }
                }
            }
            form data-call="DELETE /api/session" data-go="/sign-in" {
                span.faint.wide-only { (token.name) }
                button.link { "Sign out" }
            }
        }
    };
    let title = format!("{title} · reenact");
    Ok(document(&title, bar, html! { main { (main) } }))
}

pub async fn sign_in(call: Call) -> Result<Page> {
    // Only a path of this site, or a link could lead a member anywhere.
    let is_local = |it: &str| {
        ["/projects/", "/reports/"]
            .iter()
            .any(|start| it.starts_with(start))
    };
    let next = call
        .pairs()
        .find(|(name, value)| name == "next" && is_local(value));
    let main = html! {
        h1 { "Sign in to reenact" }
        form.card.stack data-call="POST /api/session" data-go=(next.map_or("/".into(), |it| it.1)) {
            label { "Token" input name="token" type="password" required autofocus autocomplete="current-password"; }
            button.primary { "Sign in" }
        }
        p.faint {
            "An admin gives you a token. The first one is printed when " code { "reenact serve" }
            " first starts; " code.whole { "--new-admin-token" } " makes another."
        }
    };
    Ok(plain("Sign in · reenact", main))
}

pub fn problem(status: StatusCode, text: &str) -> Page {
    let title = status.canonical_reason().unwrap_or("Error");
    plain(title, html! { h1 { (title) } p { (as_sentence(text)) } })
}

/// A message, with its capital and its full stop.
fn as_sentence(text: &str) -> String {
    capitalised(text.trim_end_matches('.')) + "."
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// A state, a status or a verdict in a person's words.
fn spoken(word: &str) -> String {
    capitalised(&word.replace('_', " "))
}

/// The same, in its colour.
fn tag(word: &str) -> Markup {
    html! { span.tag data-word=(word) { (spoken(word)) } }
}

/// A moment, which the script shows in the reader's own zone.
fn moment(unix_seconds: i64) -> Markup {
    let time = chrono::DateTime::from_timestamp(unix_seconds, 0).unwrap_or_default();
    html! { time datetime=(time.to_rfc3339()) { (time.format("%Y-%m-%d %H:%M UTC").to_string()) } }
}

/// `1 step`, `2 steps`.
fn counted(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn title_of(title: &str) -> &str {
    if title.is_empty() {
        "No description"
    } else {
        title
    }
}

/// The path of `report` in the API.
fn api(report: &Report) -> String {
    format!("/api/reports/{}", report.id)
}
