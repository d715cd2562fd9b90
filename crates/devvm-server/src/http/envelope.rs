//! What surrounds every request: its id, its line in the log, the limit on failed
//! authentications, and the problem document.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use devvm_protocol::message::HOOK_PATH;
use devvm_protocol::{Code, Problem};
use governor::{DefaultKeyedRateLimiter, Quota};
use tracing::Instrument;

use super::extract::check_size;
use super::listener::Peer;
use super::metrics::RequestMetrics;
use super::page::{self, ForBrowser};
use crate::registry::audit::{self, Trail};
use crate::registry::{Refusal, Registry};

const FAILURES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(30).expect("not zero");

/// Counts only failures, so a valid credential behind the same NAT always works.
#[derive(Clone)]
pub struct FailureLimit(Arc<DefaultKeyedRateLimiter<IpAddr>>);

impl FailureLimit {
    pub fn new() -> Self {
        Self(DefaultKeyedRateLimiter::keyed(Quota::per_minute(FAILURES_PER_MINUTE)).into())
    }

    fn count(&self, peer: IpAddr, refusal: Refusal) -> Refusal {
        if self.0.len() > 1024 {
            self.0.retain_recent();
        }
        if status(refusal.code) != StatusCode::UNAUTHORIZED || self.0.check_key(&peer).is_ok() {
            return refusal;
        }
        Refusal::new(
            Code::TooManyFailures,
            format_args!(
                "over {FAILURES_PER_MINUTE} bad credentials a minute came from {peer}, this one too"
            ),
            "a valid credential still works; to learn what is wrong with this one, wait a moment",
        )
    }
}

/// Leaves the rendering to `wrap`, which knows the request's id.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}

pub async fn wrap(
    State((registry, limit, requests)): State<(Arc<Registry>, FailureLimit, RequestMetrics)>,
    Extension(connection): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let (started, peer) = (Instant::now(), connection.address);
    let id = format!("{:016x}", rand::random::<u64>());
    let span = tracing::info_span!("request", request_id = %id, %peer);
    // Neither the path nor any method, which are a stranger's text.
    let route = request.extensions().get::<MatchedPath>().map_or("-", MatchedPath::as_str);
    let method =
        Some(request.method().as_str()).filter(|name| ["GET", "POST", "DELETE"].contains(name));
    let call = format!("{} {route}", method.unwrap_or("OTHER"));

    let trail = Trail::of_request(peer, &id);
    let work = async move {
        let mut response = match check_size(&request) {
            Ok(()) => next.run(request).await,
            Err(refusal) => refusal.into_response(),
        };
        let ms = u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX);
        let refusal = response.extensions_mut().remove::<Refusal>().map(|it| limit.count(peer, it));
        let outcome = refusal.as_ref().map_or("ok".to_owned(), |refusal| refusal.code.to_string());
        requests.count(&call, outcome, started.elapsed());
        match refusal {
            Some(refusal) => {
                let (status, cause) = (status(refusal.code), refusal.for_the_log());
                tracing::warn!(status = status.as_u16(), code = %refusal.code, cause, ms, "{call}");
                // What a stranger can cause without limit stays out of the database.
                // Nor does a database that is failing get more to do.
                if status == StatusCode::UNAUTHORIZED
                    || (status != StatusCode::TOO_MANY_REQUESTS
                        && refusal.code != Code::DatabaseFailed
                        && audit::knows_caller())
                {
                    registry.note_refusal(&call, &refusal).await;
                }
                render(refusal, &id, call.ends_with(HOOK_PATH), &mut response);
            }
            None if call.ends_with("/healthz") => {}
            None => tracing::info!(status = response.status().as_u16(), ms, "{call}"),
        }
        response.headers_mut().extend(HeaderValue::try_from(id).ok().map(|id| (REQUEST_ID, id)));
        response
    };
    // In a task of its own, a request runs to its end even if the client hangs up.
    let finished = tokio::spawn(trail.follow(work).instrument(span)).await;
    connection.was_answered();
    finished.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

const REQUEST_ID: axum::http::HeaderName = axum::http::HeaderName::from_static("x-request-id");

fn render(
    Refusal { code, detail, hint, .. }: Refusal,
    request_id: &str,
    is_hook: bool,
    response: &mut Response,
) {
    let status = status(code);
    let title = status.canonical_reason().unwrap_or_default().to_owned();
    let request_id = request_id.to_owned();
    let problem = Problem { title, status: status.as_u16(), code, detail, hint, request_id };
    *response.status_mut() = status;
    let (kind, body) = if response.extensions().get::<ForBrowser>().is_some() {
        ("text/html; charset=utf-8", page::refusal(&problem))
    } else {
        let mut body = serde_json::json!(problem);
        if is_hook {
            // Whoever reads salt-api's answer looks for this.
            body["success"] = false.into();
        }
        ("application/problem+json", body.to_string())
    };
    *response.body_mut() = body.into();
    let headers = response.headers_mut();
    headers.remove(CONTENT_LENGTH);
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    match status {
        StatusCode::UNAUTHORIZED => {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
        }
        StatusCode::TOO_MANY_REQUESTS => headers.insert(RETRY_AFTER, HeaderValue::from(2)),
        _ => None,
    };
}

fn status(code: Code) -> StatusCode {
    use Code::*;
    match code {
        BadCredential | UnknownKey | AnotherServersKey | KeyRetired | KeyRevoked | KeyExpired
        | KeyUsedUp | UnknownLogin | LoginEnded | LoginRevoked | UnknownVmToken | UnknownTicket
        | TicketExpired | TicketSpent | TicketVoid | BadAwsToken | BadChallenge | NotMapped
        | NotSignedIn => StatusCode::UNAUTHORIZED,
        WrongGroup | UnknownGroup | IdOutsideGroup | NotYourVm | HookIsOff | AwsIsOff
        | KeyRejected => StatusCode::FORBIDDEN,
        NoSuchRoute | UnknownVm | NoAgent => StatusCode::NOT_FOUND,
        WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
        RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        IdTaken | QuotaExceeded | VmLapsed => StatusCode::CONFLICT,
        VmRemoved | MachineDestroyed => StatusCode::GONE,
        BodyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        InvalidRequest | InvalidId | InvalidPublicKey => StatusCode::UNPROCESSABLE_ENTITY,
        TooManyFailures => StatusCode::TOO_MANY_REQUESTS,
        KeyStoreFailed | DatabaseFailed | StsFailed | MasterNotFound => {
            StatusCode::SERVICE_UNAVAILABLE
        }
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
