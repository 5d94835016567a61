//! Projects, their settings and their webhooks.

use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call::{Call, invalid};
use crate::intake::error::Result;
use crate::intake::store::projects::{self, Project, Settings};
use crate::intake::store::replays::{self, Device};
use crate::intake::store::webhooks::{self, NewWebhook, Webhook};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Project")]
pub struct View {
    name: String,
    /// Lets anyone upload. `/u/KEY` is the upload page.
    upload_key: String,
    settings: Settings,
    /// The names of its variables. Their values are never shown.
    variables: Vec<String>,
    has_apk: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "NewProject")]
pub struct New {
    /// For addresses: small letters, digits and hyphens.
    name: String,
    /// What reporters know the app as.
    title: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    name: String,
    /// Null removes it.
    value: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Address {
    url: String,
}

impl From<Project> for View {
    fn from(project: Project) -> Self {
        Self {
            name: project.name,
            upload_key: project.upload_key,
            settings: project.settings,
            variables: project.variables.into_keys().collect(),
            has_apk: project.apk.is_some(),
        }
    }
}

pub async fn list(call: Call) -> Result<Json<Vec<View>>> {
    let all = projects::of(call.db(), call.token()?).await?;
    Ok(Json(all.into_iter().map(View::from).collect()))
}

pub async fn create(call: Call) -> Result<Json<View>> {
    let New { name, title } = call.json().await?;
    Ok(Json(
        projects::create(call.db(), &name, &title).await?.into(),
    ))
}

pub async fn get(call: Call) -> Result<Json<View>> {
    Ok(Json(call.project().clone().into()))
}

pub async fn configure(call: Call) -> Result<()> {
    let (project, settings) = (call.project(), call.json::<Settings>().await?);
    let devices = replays::devices(call.db(), &project.name).await?;
    let known = || (devices.iter().map(|it| &it.name)).chain(&project.settings.auto_replay);
    match (settings.auto_replay.iter()).find(|name| !known().any(|it| it == *name)) {
        Some(name) => Err(invalid(format!(
            "no worker offers the device {name:?}; attach it first"
        ))),
        None => projects::configure(call.db(), &project.name, settings).await,
    }
}

pub async fn renew_key(call: Call) -> Result<Json<View>> {
    let name = &call.project().name;
    projects::renew_key(call.db(), name).await?;
    Ok(Json(projects::get(call.db(), name).await?.into()))
}

pub async fn delete_apk(call: Call) -> Result<()> {
    projects::set_apk(call.db(), &call.project().name, None).await
}

pub async fn set_variable(call: Call) -> Result<()> {
    let Variable { name, value } = call.json().await?;
    projects::set_variable(call.db(), &call.project().name, &name, value).await
}

pub async fn devices(call: Call) -> Result<Json<Vec<Device>>> {
    (replays::devices(call.db(), &call.project().name).await).map(Json)
}

pub async fn webhooks(call: Call) -> Result<Json<Vec<Webhook>>> {
    (webhooks::list(call.db(), &call.project().name).await).map(Json)
}

pub async fn add_webhook(call: Call) -> Result<Json<NewWebhook>> {
    let Address { url } = call.json().await?;
    (webhooks::create(call.db(), &call.project().name, &url).await).map(Json)
}

pub async fn delete_webhook(call: Call) -> Result<()> {
    webhooks::delete(call.db(), &call.project().name, call.param("webhook")?).await
}
