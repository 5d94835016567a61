//! The list of projects, and a project's settings.

use maud::{Markup, html};

use super::{Page, framed, moment, spoken};
use crate::intake::error::Result;
use crate::intake::http::call::Call;
use crate::intake::store::projects::{self, Project};
use crate::intake::store::tokens::{self, Role, Token};
use crate::intake::store::webhooks::{self, Webhook};
use crate::intake::store::{replays, word};

pub async fn home(call: Call) -> Result<Page> {
    let projects = projects::of(call.db(), call.token()?).await?;
    let is_operator = call.token()?.may(Role::Admin, None);
    let tokens = match is_operator {
        true => Some(tokens::list(call.db(), None).await?),
        false => None,
    };
    let main = html! { div.stack.medium {
        h1 { "Projects" }
        section.card #projects data-live {
            ul.list { @for project in &projects { li {
                div.grow {
                    a.title href={ "/projects/" (project.name) } { (project.name) }
                    div.faint { (project.settings.title) }
                }
                a href=(project.upload_page()) { "Upload page" }
            } } }
            @if is_operator {
                form.row data-call="POST /api/projects" {
                    input name="name" required pattern="[a-z0-9\\-]+" placeholder="short-name" aria-label="Name, in small letters";
                    input name="title" required placeholder="The app's name" aria-label="The app's name";
                    button { "Add a project" }
                }
            }
        }
        @if let Some(tokens) = &tokens {
            (token_list("Tokens for all projects", "/api", tokens, &[Role::Member, Role::Admin, Role::Metrics]))
        }
        p.faint { "Programs use the API that " a href="/api/openapi.json" { "the OpenAPI document" } " describes." }
    } };
    framed(&call, "Projects", main)
}

pub async fn settings(call: Call) -> Result<Page> {
    let (db, project) = (call.db(), call.project());
    let api = format!("/api/projects/{}", project.name);
    let tokens = tokens::list(db, Some(&project.name)).await?;
    let webhooks = match call.token()?.may(Role::Admin, None) {
        true => Some(webhooks::list(db, &project.name).await?),
        false => None,
    };
    let devices = replays::devices(db, &project.name).await?;
    let mut devices = Vec::from_iter(devices.into_iter().map(|device| device.name));
    devices.extend(project.settings.auto_replay.iter().cloned());
    devices.sort();
    devices.dedup();
    let main = html! { div.stack.medium {
        h1 { "Settings" }
        (general(project, &api, &devices))
        section.card #link data-live {
            h2 { "Upload link" }
            div.row {
                a.grow href=(project.upload_page()) data-spell {}
                form data-call={ "POST " (api) "/upload-key" } data-confirm="End this link and make another?" { button { "Replace" } }
            }
            p.faint { "Anyone who has it can upload, and sees only their own upload." }
        }
        (starting_state(project, &api))
        (token_list("Tokens", &api, &tokens, &[Role::Member, Role::Reporter, Role::Admin]))
        (webhook_list(&api, webhooks.as_deref()))
    } };
    framed(&call, "Settings", main)
}

fn general(project: &Project, api: &str, devices: &[String]) -> Markup {
    let settings = &project.settings;
    html! {
        form.card.stack #general data-call={ "PUT " (api) "/settings" } data-done="Saved." {
            label { "The app's name, for reporters" input name="title" required value=(settings.title); }
            label {
                "Package" input name="app" value=[&settings.app] placeholder="com.example.notes";
                small { "A replay on a phone erases this app's data first, and stops if the steps leave the app." }
            }
            label {
                "Set-up script"
                textarea.code name="setup" rows="4" spellcheck="false" placeholder="reenact: 1\nsteps:\n  - tap: \"Sign in\"" { (settings.setup.as_deref().unwrap_or_default()) }
                small { "Runs before every replay." }
            }
            label {
                "Delete reports after this many days"
                input name="keep_days" type="number" min="1" value=[settings.keep_days] placeholder="Never" data-number;
            }
            @if !devices.is_empty() { fieldset {
                legend { "Replay every upload, with nobody's approval, on" }
                @for device in devices {
                    label.check { input type="checkbox" name="auto_replay" value=(device) checked[settings.auto_replay.contains(device)]; (device) }
                }
            } }
            div { button.primary { "Save" } }
        }
    }
}

fn starting_state(project: &Project, api: &str) -> Markup {
    let set = format!("POST {api}/variables");
    html! {
        section.card #apk data-live {
            h2 { "APK" }
            @if project.apk.is_some() {
                form.row data-call={ "DELETE " (api) "/apk" } { p.grow { "An APK is installed before every replay." } button.link.danger { "Remove" } }
            } @else {
                p.faint { "With none, replays use the version that is on the device." }
            }
            form.row data-call={ "PUT " (api) "/apk" } {
                input type="file" accept=".apk" required aria-label="APK";
                button { "Upload" }
                progress hidden {}
            }
        }
        section.card #variables data-live {
            h2 { "Variables" }
            p.faint { "Values for " code { "${NAME}" } " in the set-up script and in approved steps, such as a test account's password." }
            ul.list { @for name in project.variables.keys() { li {
                code.grow { (name) }
                form data-call=(set) { input type="hidden" name="name" value=(name); button.link.danger { "Remove" } }
            } } }
            form.row data-call=(set) {
                input name="name" required placeholder="PASSWORD" aria-label="Name" autocomplete="off";
                input name="value" type="password" required placeholder="Value" aria-label="Value" autocomplete="new-password";
                button { "Set" }
            }
        }
    }
}

fn token_list(title: &str, api: &str, tokens: &[Token], roles: &[Role]) -> Markup {
    html! {
        section.card {
            h2 { (title) }
            ul.list #tokens data-live { @for token in tokens { li {
                div.grow { b { (token.name) } div.faint { (spoken(&word(&token.role))) " · " (moment(token.created)) } }
                form data-call={ "DELETE " (api) "/tokens/" (token.id) } data-confirm="End this token?" { button.link.danger { "Revoke" } }
            } } }
            form.row #grant data-call={ "POST " (api) "/tokens" } {
                input name="name" required placeholder="Who will use it" aria-label="Who will use it";
                select name="role" aria-label="Role" { @for role in roles { option value=(word(role)) { (spoken(&word(role))) } } }
                button { "Make a token" }
            }
        }
    }
}

fn webhook_list(api: &str, webhooks: Option<&[Webhook]>) -> Markup {
    html! {
        section.card {
            h2 { "Webhooks" }
            @if let Some(webhooks) = webhooks {
                ul.list #webhooks data-live { @for webhook in webhooks { li {
                    div.grow { (webhook.url) div.faint { "Last event: " (webhook.last_result.as_deref().unwrap_or("none yet")) } }
                    form data-call={ "DELETE " (api) "/webhooks/" (webhook.id) } { button.link.danger { "Remove" } }
                } } }
                form.row data-call={ "POST " (api) "/webhooks" } {
                    input name="url" type="url" required placeholder="https://" aria-label="Address";
                    button { "Add a webhook" }
                }
            } @else {
                p.faint { "An admin of the whole server sets these." }
            }
        }
    }
}
