//! Every route: who may use it, what it takes and gives, and its handler.
//! The router, the access check and the OpenAPI document are all made from this table.

use axum::response::{IntoResponse, Response};
use futures::future::BoxFuture;
use schemars::{Schema, SchemaGenerator};

use super::call::{Access, Call};
use super::{accounts, downloads, metrics, openapi, projects, reports, uploads};
use crate::intake::error::Result;
use crate::intake::pages;
use crate::intake::store::groups::Match;
use crate::intake::store::replays::{Device, Replay};
use crate::intake::store::reports::{Receipt, Report};
use crate::intake::store::search::{Filter, Page};
use crate::intake::store::tokens::{NewToken, Token};
use crate::intake::store::webhooks::{NewWebhook, Webhook};

type Describe = fn(&mut SchemaGenerator) -> Schema;

/// One thing that a route takes or gives.
pub enum Part {
    Query(Describe),
    Takes(Describe),
    TakesFile(&'static str),
    Gives(Describe),
    GivesFile(&'static str),
}

pub struct Route {
    /// `METHOD /path`.
    pub line: &'static str,
    pub access: Access,
    pub summary: &'static str,
    pub parts: &'static [Part],
    pub handler: fn(Call) -> BoxFuture<'static, Result<Response>>,
}

impl Route {
    pub fn method(&self) -> &'static str {
        self.line.split_once(' ').unwrap_or_default().0
    }

    pub fn path(&self) -> &'static str {
        self.line.split_once(' ').unwrap_or_default().1
    }
}

macro_rules! part {
    (Query $type:ty) => {
        Part::Query(<$type as schemars::JsonSchema>::json_schema)
    };
    (File $media:literal) => {
        Part::GivesFile($media)
    };
    (TakesFile $media:literal) => {
        Part::TakesFile($media)
    };
    ($part:ident $type:ty) => {
        Part::$part(SchemaGenerator::subschema_for::<$type>)
    };
}

macro_rules! routes {
    ($($line:literal $access:ident $handler:path, $summary:literal $([$($part:tt)+])*;)*) => {
        &[$(Route {
            line: $line,
            access: Access::$access,
            summary: $summary,
            parts: &[$(part!($($part)+)),*],
            handler: |call| Box::pin(async { $handler(call).await.map(IntoResponse::into_response) }),
        }),*]
    };
}

pub static ALL: &[Route] = routes! {
    "GET /healthz" Anyone metrics::health, "Whether the database and the file store answer" [File "text/plain"];
    "GET /metrics" Monitor metrics::render, "Prometheus metrics" [File "text/plain"];
    "GET /api/openapi.json" Anyone openapi::document, "This document" [File "application/json"];

    "POST /api/session" Anyone accounts::sign_in, "Trade a token for a page's cookie" [Takes accounts::SignIn];
    "DELETE /api/session" Team accounts::sign_out, "End the cookie's session";
    "GET /api/tokens" Operator accounts::tokens, "List the tokens for the whole server" [Gives Vec<Token>];
    "POST /api/tokens" Operator accounts::add_token, "Make a token for the whole server"
        [Takes accounts::Grant] [Gives NewToken];
    "DELETE /api/tokens/{token}" Operator accounts::revoke, "End a token for the whole server";

    "GET /api/projects" Team projects::list, "List the caller's projects" [Gives Vec<projects::View>];
    "POST /api/projects" Operator projects::create, "Make a project" [Takes projects::New] [Gives projects::View];
    "GET /api/projects/{project}" Member projects::get, "Show a project" [Gives projects::View];
    "PUT /api/projects/{project}/settings" Admin projects::configure, "Replace the settings"
        [Takes crate::intake::store::projects::Settings];
    "POST /api/projects/{project}/upload-key" Admin projects::renew_key, "End the upload link and make another"
        [Gives projects::View];
    "PUT /api/projects/{project}/apk" Admin uploads::put_apk, "Set the app that replays install"
        [TakesFile "application/vnd.android.package-archive"];
    "DELETE /api/projects/{project}/apk" Admin projects::delete_apk, "Remove that app";
    "POST /api/projects/{project}/variables" Admin projects::set_variable, "Set or remove a variable of replays"
        [Takes projects::Variable];
    "GET /api/projects/{project}/devices" Member projects::devices, "List the devices" [Gives Vec<Device>];
    "GET /api/projects/{project}/tokens" Admin accounts::tokens, "List a project's tokens" [Gives Vec<Token>];
    "POST /api/projects/{project}/tokens" Admin accounts::add_token, "Make a token for a project"
        [Takes accounts::Grant] [Gives NewToken];
    "DELETE /api/projects/{project}/tokens/{token}" Admin accounts::revoke, "End a project's token";
    "GET /api/projects/{project}/webhooks" Operator projects::webhooks, "List the webhooks" [Gives Vec<Webhook>];
    "POST /api/projects/{project}/webhooks" Operator projects::add_webhook, "Add a webhook"
        [Takes projects::Address] [Gives NewWebhook];
    "DELETE /api/projects/{project}/webhooks/{webhook}" Operator projects::delete_webhook, "Remove a webhook";

    "POST /api/projects/{project}/reports" Uploader uploads::post_video, "Upload a recording, as the whole body"
        [Query uploads::About] [TakesFile "application/octet-stream"] [Gives Receipt];
    "GET /api/projects/{project}/reports" Member reports::list, "Search the reports" [Query Filter] [Gives Page];
    "GET /api/reports/{report}" Member reports::get, "Show a report" [Gives Report];
    "PATCH /api/reports/{report}" Member reports::set_status, "Set the status" [Takes reports::Decision];
    "DELETE /api/reports/{report}" Owner reports::delete, "Delete a report and all its files";
    "GET /api/reports/{report}/progress" Owner reports::progress, "What its reporter sees" [Gives reports::Progress];
    "GET /api/reports/{report}/steps" Member reports::steps, "The steps and the touches" [Gives reports::Steps];
    "PUT /api/reports/{report}/steps/{step}" Member reports::replace_step, "Correct a step" [Takes reports::NewStep];
    "POST /api/reports/{report}/steps/{step}" Member reports::insert_step, "Add a step with this number"
        [Takes reports::NewStep];
    "DELETE /api/reports/{report}/steps/{step}" Member reports::delete_step, "Delete a step" [Query reports::Revision];
    "GET /api/reports/{report}/video" Member downloads::video, "The video, with secrets blanked" [File "video/mp4"];
    "GET /api/reports/{report}/frames/{frame}" Member downloads::frame, "A key frame" [File "image/webp"];
    "GET /api/reports/{report}/exports/{format}" Member downloads::export,
        "The steps as `yaml`, `json`, `tar` (with frames), or a format of `reenact export`" [File "*/*"];
    "GET /api/reports/{report}/replays" Member reports::replays, "List the replays" [Gives Vec<Replay>];
    "POST /api/reports/{report}/replays" Member reports::approve, "Approve the steps and replay them"
        [Takes reports::Approval] [Gives Replay];
    "GET /api/reports/{report}/replays/{replay}/{file}" Member downloads::output,
        "`report.html`, `result.json`, `junit.xml` or `bundle.tar.gz`" [File "*/*"];
    "GET /api/reports/{report}/matches" Member reports::matches, "Reports that look alike" [Gives Vec<Match>];
    "POST /api/reports/{report}/merge" Member reports::merge, "Merge two groups" [Takes reports::Other];
    "POST /api/reports/{report}/split" Member reports::split, "Take a report out of its group";

    "GET /assets/{name}" Anyone pages::asset, "The pages' style and script" [File "*/*"];
    "GET /sign-in" Anyone pages::sign_in, "Sign in" [File "text/html"];
    "GET /u/{key}" Uploader pages::reporter::upload, "A project's upload page" [File "text/html"];
    "GET /r/{receipt}" Owner pages::reporter::receipt, "A reporter's own upload" [File "text/html"];
    "GET /" Team pages::admin::home, "The projects" [File "text/html"];
    "GET /projects/{project}" Member pages::queue::page, "The queue" [Query Filter] [File "text/html"];
    "GET /projects/{project}/settings" Admin pages::admin::settings, "The settings" [File "text/html"];
    "GET /reports/{report}" Member pages::report::page, "A report" [File "text/html"];
};
