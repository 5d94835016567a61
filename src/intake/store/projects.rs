//! Projects and their settings.

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};

use super::db::{Db, Tx, sql};
use super::{files, one_line, secret, tokens};
use crate::intake::error::{IntakeError, Result};
use crate::script::{Script, Template, Variables};

/// The name of the app's file in its parcel.
pub const APK: &str = "app.apk";

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// What reporters know the app as.
    pub title: String,
    /// The app's package. Replays on a phone touch no other.
    pub app: Option<String>,
    /// A script in YAML that runs before each replay, such as one that signs in.
    pub setup: Option<String>,
    /// Devices that replay every upload with nobody's approval.
    pub auto_replay: Vec<String>,
    /// Reports are deleted this many days after their upload. Null keeps them.
    pub keep_days: Option<u32>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Project {
    pub name: String,
    /// Lets its holder upload and nothing else. It is meant to be published, so it is not hashed.
    pub upload_key: String,
    #[serde(deserialize_with = "from_json")]
    pub settings: Settings,
    /// Never sent to a client.
    #[serde(deserialize_with = "from_json")]
    pub variables: Variables,
    /// The parcel that holds [`APK`].
    pub apk: Option<String>,
}

/// Reads a TEXT column that holds JSON.
pub fn from_json<'a, D: Deserializer<'a>, T: DeserializeOwned>(text: D) -> Result<T, D::Error> {
    serde_json::from_str(&String::deserialize(text)?).map_err(D::Error::custom)
}

impl Project {
    pub fn upload_page(&self) -> String {
        format!("/u/{}", self.upload_key)
    }
}

impl Settings {
    fn checked(mut self) -> Result<Self> {
        let invalid = |why: String| Err(IntakeError::Invalid(why));
        self.title = one_line("title", &self.title, 80)?;
        self.setup = self.setup.filter(|setup| !setup.trim().is_empty());
        self.auto_replay.sort();
        self.auto_replay.dedup();
        if self.title.is_empty() {
            return invalid("the title is empty; give the name that reporters know".to_owned());
        }
        if self.keep_days == Some(0) {
            return invalid("keep reports for at least a day, or leave the days empty".to_owned());
        }
        if let Some(Err(error)) = self.setup.as_deref().map(Script::parse) {
            return invalid(format!("in the set-up script, {error}"));
        }
        let is_part = |part: &str| Template::is_name(&part.replace('-', "_"));
        if (self.app.as_ref()).is_some_and(|app| app.len() > 255 || !app.split('.').all(is_part)) {
            return invalid("the app is a package name, such as com.example.notes".to_owned());
        }
        Ok(self)
    }
}

pub async fn all(db: &Db) -> Result<Vec<Project>> {
    db.rows(sql!("SELECT * FROM projects ORDER BY name")).await
}

/// Those that `token` holds in.
pub async fn of(db: &Db, token: &tokens::Token) -> Result<Vec<Project>> {
    let mut projects = all(db).await?;
    projects.retain(|project| token.covers(Some(&project.name)));
    Ok(projects)
}

pub async fn get(db: &Db, name: &str) -> Result<Project> {
    let project = sql!("SELECT * FROM projects WHERE name = $1", name);
    db.row(project).await?.ok_or(IntakeError::NotFound)
}

/// Reads a project, and makes every other transaction that does so wait for this one.
/// Whatever changes groups, or deletes a report, begins with this.
pub async fn lock(tx: &mut Tx, name: &str) -> Result<Project> {
    let touch = "UPDATE projects SET apk = apk WHERE name = $1 RETURNING *";
    tx.one(sql!(touch, name)).await
}

pub async fn create(db: &Db, name: &str, title: &str) -> Result<Project> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if !(1..=40).contains(&name.len()) || !name.chars().all(is_plain) {
        let refusal = "a project's name is up to 40 small letters, digits and hyphens";
        return Err(IntakeError::Invalid(refusal.to_owned()));
    }
    let settings = Settings {
        title: title.to_owned(),
        ..Settings::default()
    };
    let settings = serde_json::to_string(&settings.checked()?)?;
    let insert = "INSERT INTO projects (name, upload_key, settings, variables)
                  VALUES ($1, $2, $3, '{}') ON CONFLICT DO NOTHING";
    let key = secret::new(tokens::UPLOAD_KEY);
    if db.run(sql!(insert, name, key, settings)).await? == 0 {
        let refusal = format!("there is a project called {name}; choose another name");
        return Err(IntakeError::Conflict(refusal));
    }
    get(db, name).await
}

pub async fn configure(db: &Db, name: &str, settings: Settings) -> Result<()> {
    let settings = serde_json::to_string(&settings.checked()?)?;
    let update = "UPDATE projects SET settings = $2 WHERE name = $1";
    db.run(sql!(update, name, settings)).await.map(drop)
}

/// Ends the upload link and makes another.
pub async fn renew_key(db: &Db, name: &str) -> Result<()> {
    let update = "UPDATE projects SET upload_key = $2 WHERE name = $1";
    let key = secret::new(tokens::UPLOAD_KEY);
    db.run(sql!(update, name, key)).await.map(drop)
}

/// Sets a variable, or with `None` removes it.
pub async fn set_variable(db: &Db, project: &str, name: &str, value: Option<String>) -> Result<()> {
    if !Template::is_name(name) {
        let refusal = "a variable's name is letters, digits and _, with no digit first";
        return Err(IntakeError::Invalid(refusal.to_owned()));
    }
    let mut tx = db.begin().await?;
    let mut variables = lock(&mut tx, project).await?.variables;
    match value {
        Some(value) => variables.insert(name.to_owned(), value),
        None => variables.remove(name),
    };
    let update = "UPDATE projects SET variables = $2 WHERE name = $1";
    (tx.run(sql!(update, project, serde_json::to_string(&variables)?))).await?;
    tx.commit().await
}

/// Replaces the app with the one in `parcel`, or with none.
pub async fn set_apk(db: &Db, name: &str, parcel: Option<&str>) -> Result<()> {
    let mut tx = db.begin().await?;
    let old = lock(&mut tx, name).await?.apk;
    files::release(&mut tx, old.as_deref()).await?;
    if let Some(parcel) = parcel {
        files::keep(&mut tx, parcel, None).await?;
    }
    let update = "UPDATE projects SET apk = $2 WHERE name = $1";
    tx.run(sql!(update, name, parcel)).await?;
    tx.commit().await
}
