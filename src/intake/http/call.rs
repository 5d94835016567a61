//! A request → who asks, about what, and whether they may.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Query, Request};
use axum::http::request::Parts;
use axum::http::{Method, Uri};
use serde::de::DeserializeOwned;

use super::Front;
use crate::intake::error::{IntakeError, Result};
use crate::intake::store::db::Db;
use crate::intake::store::projects::{self, Project};
use crate::intake::store::reports::{self, Report};
use crate::intake::store::tokens::{self, Caller, Role, Token};

pub const COOKIE: &str = "reenact_session";
/// Pages send this with every change. Another site cannot, since no other origin is allowed.
const PAGE_HEADER: &str = "x-reenact-page";
const LARGEST_JSON: usize = 1_000_000;
/// How long a client may send nothing in the middle of a body.
pub const SILENCE: Duration = Duration::from_secs(60);

/// Who may use a route. The project is the one in its path, or its report's, or else the whole server.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Anyone,
    /// A member of any project.
    Team,
    /// A holder of the project's upload link, or a reporter's token.
    Uploader,
    /// A holder of the report's receipt, or a member.
    Owner,
    Member,
    Admin,
    /// An admin of the whole server.
    Operator,
    /// A metrics token, or an admin of the whole server.
    Monitor,
}

/// A request that is allowed.
pub struct Call {
    pub front: Arc<Front>,
    pub caller: Caller,
    pub address: IpAddr,
    parts: Parts,
    params: HashMap<String, String>,
    body: Mutex<Body>,
    project: Option<Project>,
    report: Option<Report>,
}

/// Finds what the path names, and checks that the caller has `access` to it.
pub async fn admit(
    front: Arc<Front>,
    access: Access,
    peer: SocketAddr,
    params: HashMap<String, String>,
    request: Request,
) -> Result<Call> {
    let (parts, body) = request.into_parts();
    let mut call = Call {
        front,
        caller: Caller::Anonymous,
        address: peer.ip(),
        parts,
        params,
        body: Mutex::new(body),
        project: None,
        report: None,
    };
    if call.front.site.behind_proxy {
        // Only the last entry is the proxy's own word.
        let lines = call.parts.headers.get_all("x-forwarded-for");
        let last = (lines.iter().next_back()).and_then(|it| it.to_str().ok()?.rsplit(',').next());
        call.address = (last.and_then(|it| it.trim().parse().ok())).unwrap_or(peer.ip());
    }
    if access == Access::Anyone {
        return Ok(call);
    }
    call.caller = call.identify().await?;
    if matches!(call.caller, Caller::Anonymous) {
        return Err(IntakeError::Anonymous);
    }
    let mut project = call.params.get("project").cloned();
    if call.params.contains_key("report") {
        call.report = Some(reports::get(call.db(), call.param("report")?).await?);
    } else if let (Caller::Uploader(id), true) = (&call.caller, call.params.contains_key("receipt"))
    {
        call.report = Some(reports::get(call.db(), *id).await?);
    } else if let (Caller::Visitor(name), true) = (&call.caller, call.params.contains_key("key")) {
        project = Some(name.clone());
    }
    let project = project.or(call.report.as_ref().map(|it| it.project.clone()));
    let report = call.report.as_ref().map(|it| it.id);
    allow(&call.caller, access, project.as_deref(), report)?;
    if let Some(name) = project {
        call.project = Some(projects::get(call.db(), &name).await?);
    }
    Ok(call)
}

fn allow(
    caller: &Caller,
    access: Access,
    project: Option<&str>,
    report: Option<i64>,
) -> Result<()> {
    use Access::*;
    let (may_know, may) = match caller {
        Caller::Anonymous => (false, false),
        Caller::Visitor(own) => (project == Some(own) && report.is_none(), access == Uploader),
        Caller::Uploader(own) => (report == Some(*own), access == Owner),
        Caller::Holder(token) => {
            let may = match access {
                Anyone => true,
                Team => token.role >= Role::Member,
                Uploader => token.may(Role::Reporter, project),
                Owner | Member => token.may(Role::Member, project),
                Admin => token.may(Role::Admin, project),
                Operator => token.may(Role::Admin, None),
                Monitor => token.role == Role::Metrics || token.may(Role::Admin, None),
            };
            let sees_reports = report.is_none() || token.role >= Role::Member;
            (
                project.is_none() || (token.covers(project) && sees_reports),
                may,
            )
        }
    };
    match (may_know, may) {
        (true, true) => Ok(()),
        (true, false) => Err(IntakeError::Forbidden(
            "this token may not do that; ask an admin for one that may",
        )),
        (false, _) => Err(IntakeError::NotFound),
    }
}

impl Call {
    async fn identify(&self) -> Result<Caller> {
        // A reporter's page is opened by its address alone.
        for (name, prefix) in [("key", tokens::UPLOAD_KEY), ("receipt", tokens::RECEIPT)] {
            if let Some(secret) = self.params.get(name) {
                return match tokens::identify(self.db(), secret).await? {
                    Caller::Anonymous => Err(IntakeError::NotFound),
                    _ if !secret.starts_with(prefix) => Err(IntakeError::NotFound),
                    caller => Ok(caller),
                };
            }
        }
        let bearer = self
            .header("authorization")
            .and_then(|it| it.split_once(' '));
        if let Some((_, secret)) = bearer.filter(|it| it.0.eq_ignore_ascii_case("bearer")) {
            return tokens::identify(self.db(), secret.trim()).await;
        }
        let Some(session) = self.session() else {
            return Ok(Caller::Anonymous);
        };
        if !matches!(self.parts.method, Method::GET | Method::HEAD) {
            self.require_own_page()?;
        }
        tokens::identify_session(self.db(), session).await
    }

    pub fn require_own_page(&self) -> Result<()> {
        let refusal = "only the service's own pages may act with its cookie; send a token instead";
        (self.header(PAGE_HEADER).map(drop)).ok_or(IntakeError::Forbidden(refusal))
    }

    pub fn session(&self) -> Option<&str> {
        let mut cookies = self.header("cookie")?.split(';');
        cookies.find_map(|it| it.trim().strip_prefix(COOKIE)?.strip_prefix('='))
    }

    pub fn db(&self) -> &Db {
        &self.front.service.db
    }

    pub fn project(&self) -> &Project {
        self.project.as_ref().expect("the route names a project")
    }

    /// The project in the path; `None` for a route of the whole server.
    pub fn scope(&self) -> Option<&str> {
        self.project.as_ref().map(|project| project.name.as_str())
    }

    pub fn report(&self) -> &Report {
        self.report.as_ref().expect("the route names a report")
    }

    pub fn token(&self) -> Result<&Token> {
        match &self.caller {
            Caller::Holder(token) => Ok(token),
            _ => Err(IntakeError::Anonymous),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.parts.headers.get(name)?.to_str().ok()
    }

    /// A part of the path.
    pub fn param<T: FromStr>(&self, name: &str) -> Result<T> {
        (self.params.get(name).and_then(|it| it.parse().ok())).ok_or(IntakeError::NotFound)
    }

    /// The query's names and values, without the empty ones that a form sends.
    pub fn pairs(&self) -> impl Iterator<Item = (String, String)> {
        let query = self.parts.uri.query().unwrap_or_default();
        let pairs = url::form_urlencoded::parse(query.as_bytes()).into_owned();
        pairs.filter(|(_, value)| !value.is_empty())
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T> {
        let uri = Uri::try_from(address("/", self.pairs())).map_err(invalid)?;
        let query = Query::try_from_uri(&uri).map_err(|it| invalid(it.body_text()))?;
        Ok(query.0)
    }

    pub fn take_body(&self) -> Body {
        std::mem::take(&mut self.body.lock().expect("nothing panics with the body"))
    }

    pub async fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let whole = axum::body::to_bytes(self.take_body(), LARGEST_JSON);
        let bytes = tokio::time::timeout(SILENCE, whole)
            .await
            .map_err(invalid)?;
        let bytes = bytes.map_err(|_| IntakeError::TooLarge(LARGEST_JSON as u64))?;
        serde_json::from_slice(&bytes).map_err(|it| invalid(format!("in the JSON body: {it}")))
    }
}

/// `path` with a query of `pairs`.
pub fn address(path: &str, pairs: impl Iterator<Item = (String, String)>) -> String {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    format!("{path}?{}", query.extend_pairs(pairs).finish())
}

pub fn invalid(why: impl ToString) -> IntakeError {
    IntakeError::Invalid(why.to_string())
}
