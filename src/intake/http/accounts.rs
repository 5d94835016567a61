//! Signing in and out, and tokens.

use axum::Json;
use axum::http::{HeaderName, header};
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::{COOKIE, Call};
use crate::intake::error::{IntakeError, Result};
use crate::intake::store::tokens::{self, Caller, NewToken, Role, SESSION_SECONDS, Token};

type Cookie = [(HeaderName, String); 1];

#[derive(Deserialize, JsonSchema)]
pub struct SignIn {
    token: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    /// Who or what will use it.
    name: String,
    role: Role,
}

fn cookie(call: &Call, value: &str, seconds: i64) -> Cookie {
    let secure = ["", "; Secure"][usize::from(call.front.site.behind_proxy)];
    let cookie = format!("{COOKIE}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax");
    [(header::SET_COOKIE, cookie + secure)]
}

pub async fn sign_in(call: Call) -> Result<Cookie> {
    call.require_own_page()?;
    let SignIn { token } = call.json().await?;
    match tokens::identify(call.db(), token.trim()).await? {
        Caller::Holder(token) if token.role >= Role::Member => {
            let session = tokens::start_session(call.db(), &token).await?;
            Ok(cookie(&call, &session, SESSION_SECONDS))
        }
        _ => Err(IntakeError::Forbidden(
            "this is not a member's token; ask an admin for one",
        )),
    }
}

pub async fn sign_out(call: Call) -> Result<Cookie> {
    tokens::end_session(call.db(), call.session().unwrap_or_default()).await?;
    Ok(cookie(&call, "", 0))
}

pub async fn tokens(call: Call) -> Result<Json<Vec<Token>>> {
    tokens::list(call.db(), call.scope()).await.map(Json)
}

pub async fn add_token(call: Call) -> Result<Json<NewToken>> {
    let Grant { name, role } = call.json().await?;
    (tokens::create(call.db(), call.scope(), role, &name).await).map(Json)
}

pub async fn revoke(call: Call) -> Result<()> {
    let id = call.param("token")?;
    if id == call.token()?.id {
        let refusal = "this is the token that you are using; end it with another";
        return Err(IntakeError::Conflict(refusal.to_owned()));
    }
    tokens::revoke(call.db(), call.scope(), id).await
}
