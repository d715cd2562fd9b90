//! What surrounds every request: its id, the server's announcement, its line in the log and the
//! metrics, and the audit event of a refusal.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use devvm_protocol::message::HOOK_PATH;
use devvm_protocol::{Announcement, Code};
use tracing::Instrument;

use super::caller::Caller;
use super::extract::check_size;
use super::failure_limit::FailureLimit;
use super::listener::Peer;
use super::metrics::RequestMetrics;
use super::page::ForBrowser;
use super::problem::{self, Audience};
use super::version::CallersVersion;
use crate::app::Registry;
use crate::model::{Actor, Refusal};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const HEALTH_PATH: &str = "/healthz";

pub struct Envelope {
    registry: Arc<Registry>,
    metrics: RequestMetrics,
    failures: FailureLimit,
}

/// A request as the log, the metrics and the audit trail name it. It holds none of the caller's
/// text.
struct Route {
    method: &'static str,
    /// The pattern that matched, such as `/v1/vms/{id}`.
    path: Option<MatchedPath>,
}

pub async fn wrap(
    State(envelope): State<Arc<Envelope>>,
    Extension(connection): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let peer = connection.address;
    let id = format!("{:016x}", rand::random::<u64>());
    let span = tracing::info_span!("request", request_id = %id, %peer);
    let work = async move { envelope.answer(peer, &id, request, next).await };
    // In a task of its own, a request runs to its end even if the client hangs up.
    let finished = tokio::spawn(work.instrument(span)).await;
    connection.was_answered();
    finished.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

impl Envelope {
    pub fn new(registry: Arc<Registry>, metrics: RequestMetrics) -> Arc<Self> {
        Arc::new(Self {
            registry,
            metrics,
            failures: FailureLimit::new(),
        })
    }

    async fn answer(&self, peer: IpAddr, id: &str, mut request: Request, next: Next) -> Response {
        let started = Instant::now();
        let route = Route::of(&request);
        let caller = Caller::new(Actor::stranger(peer, id));
        request.extensions_mut().insert(caller.clone());
        let version = CallersVersion::of(request.headers());
        let mut response = match version.check_is_served().and(check_size(&request)) {
            Ok(()) => next.run(request).await,
            Err(refusal) => refusal.into_response(),
        };

        let refusal = response.extensions_mut().remove::<Refusal>();
        let refusal = refusal.map(|refusal| self.failures.count(peer, refusal));
        let name = route.name();
        let took = started.elapsed();
        let ms = u64::try_from(took.as_millis()).unwrap_or(u64::MAX);
        self.metrics
            .count(&name, refusal.as_ref().map(|refusal| refusal.code), took);
        if let Some(refusal) = refusal {
            let status = problem::status(refusal.code).as_u16();
            let cause = refusal.for_the_log();
            tracing::warn!(status, code = %refusal.code, cause, ms, "{name}");
            self.audit(&name, &caller, &refusal).await;
            problem::render(refusal, id, route.audience(&response), &mut response);
        } else if !route.is(HEALTH_PATH) {
            tracing::info!(status = response.status().as_u16(), ms, "{name}");
        }
        let id = HeaderValue::try_from(id).expect("it is hex digits");
        response.headers_mut().insert(REQUEST_ID, id);
        self.announce(&mut response);
        response
    }

    fn announce(&self, response: &mut Response) {
        let Announcement { urls, pins, .. } = self.registry.ca_rotation.announcement();
        for (name, value) in [
            (Announcement::URLS_HEADER, Announcement::header_value(&urls)),
            (Announcement::PINS_HEADER, Announcement::header_value(&pins)),
        ] {
            let value = value.try_into().expect("URLs and pins are visible ASCII");
            response.headers_mut().insert(name, value);
        }
    }

    async fn audit(&self, route: &str, caller: &Caller, refusal: &Refusal) {
        let actor = refusal.actor.as_deref().unwrap_or(caller.actor());
        let is_recorded = match refusal.code {
            // A flood must not reach the database, and one that is failing needs no more to do.
            Code::TooManyFailures | Code::TooManyReports | Code::DatabaseFailed => false,
            // Bad credentials are limited per address. A stranger's other refusals are not, and
            // could fill the database.
            code if problem::status(code) == StatusCode::UNAUTHORIZED => true,
            _ => !actor.is_stranger(),
        };
        if is_recorded {
            self.registry
                .audit
                .record_refusal(route, actor, refusal)
                .await;
        }
    }
}

impl Route {
    fn of(request: &Request) -> Self {
        let method = match *request.method() {
            Method::GET => "GET",
            Method::POST => "POST",
            Method::DELETE => "DELETE",
            _ => "OTHER",
        };
        Self {
            method,
            path: request.extensions().get().cloned(),
        }
    }

    fn name(&self) -> String {
        let path = self.path.as_ref().map_or("-", MatchedPath::as_str);
        format!("{} {path}", self.method)
    }

    fn is(&self, pattern: &str) -> bool {
        self.path
            .as_ref()
            .is_some_and(|path| path.as_str() == pattern)
    }

    fn audience(&self, response: &Response) -> Audience {
        if let Some(browser) = response.extensions().get::<ForBrowser>() {
            Audience::Browser(browser.clone())
        } else if self.is(HOOK_PATH) {
            Audience::Hook
        } else {
            Audience::Program
        }
    }
}
