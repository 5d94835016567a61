//! Requests → pages and JSON. Every route is a row of [`routes::ALL`], and passes [`call::admit`].

mod accounts;
pub mod call;
mod downloads;
mod metrics;
mod openapi;
mod projects;
pub mod reports;
mod routes;
mod uploads;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{ConnectInfo, RawPathParams, Request};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, on};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use schemars::JsonSchema;
use serde::Serialize;

use super::error::{IntakeError, Result};
use super::{Service, pages};
pub use downloads::formats;
use routes::Route;

/// Pages run only the service's own script and style, and no other site may frame them.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// What uploads may be.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The largest video.
    pub megabytes: u64,
    /// The longest video.
    pub seconds: u64,
    /// Uploads in an hour by one address, with a project's link.
    pub per_address: u32,
    /// Uploads in an hour to one project.
    pub per_project: u32,
}

/// How the service faces the network.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    /// What uploads may be.
    pub limits: Limits,
    /// Whether a proxy in front speaks HTTPS, and adds the client to `X-Forwarded-For`.
    pub behind_proxy: bool,
}

/// What all requests share.
pub struct Front {
    pub service: Service,
    pub site: Site,
    gate: uploads::Gate,
    tally: metrics::Tally,
}

/// Why a request failed.
#[derive(Serialize, JsonSchema)]
struct Problem {
    /// The cause and the next step.
    error: String,
}

pub async fn answer(service: Service, listener: TcpListener, site: Site) -> Result<()> {
    let front = Arc::new(Front {
        service,
        site,
        gate: uploads::Gate::default(),
        tally: metrics::Tally::default(),
    });
    let mut router = Router::new();
    for route in routes::ALL {
        let front = front.clone();
        let method = route.method().parse::<axum::http::Method>().ok();
        let method = method.and_then(|it| MethodFilter::try_from(it).ok());
        let handler = move |peer, params, request| respond(front, route, peer, params, request);
        router = router.route(route.path(), on(method.expect("a known method"), handler));
    }
    let router = router.fallback(|request: Request| async move {
        guarded(failure(IntakeError::NotFound, request.uri().path()))
    });
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let make = router.into_make_service_with_connect_info::<SocketAddr>();
    Ok(axum::serve(listener, make).await?)
}

async fn respond(
    front: Arc<Front>,
    route: &'static Route,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    params: RawPathParams,
    request: Request,
) -> Response {
    let (start, uri) = (Instant::now(), request.uri().clone());
    let params = params
        .iter()
        .map(|(name, value)| (name.into(), value.into()));
    let call = call::admit(front.clone(), route.access, peer, params.collect(), request);
    let answer = match call.await {
        Ok(call) => (route.handler)(call).await,
        Err(refusal) => Err(refusal),
    };
    let place = uri.path_and_query().map_or("/", |it| it.as_str());
    let response = guarded(answer.unwrap_or_else(|error| failure(error, place)));
    (front.tally).count(route.line, response.status(), start.elapsed());
    response
}

/// Adds the headers that every answer has, unless it has its own.
fn guarded(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The addresses of the reporters' pages are secrets.
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        let headers = response.headers_mut();
        headers
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// The answer to a request for `place` that failed: JSON for programs, and a page for people.
fn failure(error: IntakeError, place: &str) -> Response {
    use IntakeError::*;
    let is_page = !["/api/", "/metrics", "/healthz"]
        .iter()
        .any(|it| place.starts_with(it));
    let (mut text, mut retry) = (error.to_string(), None);
    let status = match error {
        Anonymous if is_page => {
            let next = url::form_urlencoded::byte_serialize(place.as_bytes());
            return Redirect::to(&format!("/sign-in?next={}", String::from_iter(next)))
                .into_response();
        }
        Anonymous => StatusCode::UNAUTHORIZED,
        Forbidden(_) => StatusCode::FORBIDDEN,
        NotFound => StatusCode::NOT_FOUND,
        Invalid(_) => StatusCode::BAD_REQUEST,
        Conflict(_) => StatusCode::CONFLICT,
        TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
        NotVideo => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        TooMany(seconds) => {
            retry = Some([(header::RETRY_AFTER, seconds.to_string())]);
            StatusCode::TOO_MANY_REQUESTS
        }
        Database(_) | Storage(_) | Io(_) | Corrupt(_) | Setup(_) => {
            tracing::error!("a request failed: {error}");
            text = "the service cannot do this just now; try again in a minute".to_owned();
            StatusCode::SERVICE_UNAVAILABLE
        }
    };
    match is_page {
        true => (status, retry, pages::problem(status, &text)).into_response(),
        false => (status, retry, Json(Problem { error: text })).into_response(),
    }
}
