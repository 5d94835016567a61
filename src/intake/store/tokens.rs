//! Tokens, the sessions that browsers hold in their place, and who a secret belongs to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::db::{Db, sql};
use super::{now, one_line, secret, word};
use crate::intake::error::{IntakeError, Result};

pub const TOKEN: &str = "rt_";
pub const UPLOAD_KEY: &str = "ru_";
pub const RECEIPT: &str = "rr_";
pub const SESSION_SECONDS: i64 = 14 * 86_400;

/// What a token may do. From `reporter` on, each role includes the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads `/metrics`, and nothing else.
    Metrics,
    /// Uploads.
    Reporter,
    /// Reads, edits, replays and deletes reports.
    Member,
    /// Changes settings and tokens.
    Admin,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Token {
    pub id: i64,
    /// Null when it holds for the whole server.
    pub project: Option<String>,
    pub role: Role,
    /// Who or what uses it.
    pub name: String,
    /// Unix seconds.
    pub created: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct NewToken {
    pub id: i64,
    /// Shown this once.
    pub secret: String,
}

/// Who is asking.
#[derive(Debug, Clone)]
pub enum Caller {
    Anonymous,
    /// Has this project's upload link.
    Visitor(String),
    /// Has this report's receipt.
    Uploader(i64),
    Holder(Token),
}

impl Token {
    /// Whether it holds in `project`; with `None`, in the whole server.
    pub fn covers(&self, project: Option<&str>) -> bool {
        self.project.is_none() || self.project.as_deref() == project
    }

    pub fn may(&self, role: Role, project: Option<&str>) -> bool {
        self.role >= role && self.covers(project)
    }
}

/// Who holds `secret`.
pub async fn identify(db: &Db, secret: &str) -> Result<Caller> {
    let hash = secret::hash(secret);
    let caller = if secret.starts_with(UPLOAD_KEY) {
        let project = sql!("SELECT name FROM projects WHERE upload_key = $1", secret);
        db.row(project).await?.map(Caller::Visitor)
    } else if secret.starts_with(RECEIPT) {
        let report = sql!("SELECT id FROM reports WHERE receipt = $1", hash);
        db.row(report).await?.map(Caller::Uploader)
    } else {
        let token = sql!("SELECT * FROM tokens WHERE hash = $1", hash);
        db.row(token).await?.map(Caller::Holder)
    };
    Ok(caller.unwrap_or(Caller::Anonymous))
}

pub async fn has_operator(db: &Db) -> Result<bool> {
    let any = sql!("SELECT id FROM tokens WHERE project IS NULL AND role = 'admin'");
    Ok(db.row::<i64>(any).await?.is_some())
}

pub async fn create(db: &Db, project: Option<&str>, role: Role, name: &str) -> Result<NewToken> {
    let (name, secret) = (one_line("name", name, 80)?, secret::new(TOKEN));
    if name.is_empty() || (role == Role::Metrics && project.is_some()) {
        let refusal = "a token needs a name, and one for metrics is for the whole server";
        return Err(IntakeError::Invalid(refusal.to_owned()));
    }
    let insert = "INSERT INTO tokens (hash, project, role, name, created)
                  VALUES ($1, $2, $3, $4, $5) RETURNING id";
    let insert = sql!(
        insert,
        secret::hash(&secret),
        project,
        word(&role),
        name,
        now()
    );
    let mut tx = db.begin().await?;
    let id = tx.one(insert).await?;
    tx.commit().await.map(|()| NewToken { id, secret })
}

/// The tokens of `project`; with `None`, those for the whole server.
pub async fn list(db: &Db, project: Option<&str>) -> Result<Vec<Token>> {
    let select = "SELECT * FROM tokens WHERE COALESCE(project, '') = $1 ORDER BY id";
    db.rows(sql!(select, project.unwrap_or_default())).await
}

/// Ends a token of `project`, and its sessions.
pub async fn revoke(db: &Db, project: Option<&str>, id: i64) -> Result<()> {
    let delete = "DELETE FROM tokens WHERE COALESCE(project, '') = $1 AND id = $2";
    match db
        .run(sql!(delete, project.unwrap_or_default(), id))
        .await?
    {
        0 => Err(IntakeError::NotFound),
        _ => Ok(()),
    }
}

/// Makes the secret of a session cookie.
pub async fn start_session(db: &Db, token: &Token) -> Result<String> {
    let (session, expires) = (secret::new(""), now() + SESSION_SECONDS);
    let insert = "INSERT INTO sessions (hash, token, expires) VALUES ($1, $2, $3)";
    (db.run(sql!(insert, secret::hash(&session), token.id, expires))).await?;
    Ok(session)
}

pub async fn identify_session(db: &Db, session: &str) -> Result<Caller> {
    let select = "SELECT tokens.* FROM sessions JOIN tokens ON tokens.id = sessions.token
                  WHERE sessions.hash = $1 AND expires > $2";
    let token = db.row(sql!(select, secret::hash(session), now())).await?;
    Ok(token.map_or(Caller::Anonymous, Caller::Holder))
}

/// Ends `session`, and those that have run out.
pub async fn end_session(db: &Db, session: &str) -> Result<()> {
    let delete = "DELETE FROM sessions WHERE hash = $1 OR expires <= $2";
    let delete = sql!(delete, secret::hash(session), now());
    db.run(delete).await.map(drop)
}
