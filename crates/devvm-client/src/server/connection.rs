//! The connection to one address, and one try at a request on it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use devvm_protocol::{Announcement, Endpoint, Problem, ServerUrl, Trust};
use jiff::Timestamp;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Method, redirect};
use serde::Serialize;

use super::Fault;
use crate::http::tls::{self, Rejection};
use crate::http::{Proxy, date_of, read_body, retry_after};

/// A request, for whichever address takes it.
pub(super) struct Call {
    method: Method,
    path: String,
    headers: Vec<(&'static str, String)>,
    body: Option<Vec<u8>>,
    pub limit: usize,
}

impl Call {
    pub fn new(method: Method, path: impl Into<String>) -> Self {
        Self {
            method,
            path: path.into(),
            headers: Vec::new(),
            body: None,
            limit: 64 << 20,
        }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn json(self, body: &impl Serialize) -> Self {
        let body = Some(serde_json::to_vec(body).expect("a request is plain data"));
        Self { body, ..self }
    }
}

#[derive(Clone)]
pub(super) struct Connection {
    pub url: ServerUrl,
    http: reqwest::Client,
    last_rejection: tls::LastRejection,
    /// For `Announcement::PINS_HEADER`.
    trusted_pins: String,
    last_headers: Arc<Mutex<HeaderMap>>,
}

impl Connection {
    pub fn new(url: &ServerUrl, endpoint: &Endpoint, proxy: Option<&Proxy>) -> Result<Self, Fault> {
        let trust = &endpoint.trust;
        let (tls, last_rejection) =
            tls::configure(trust, &endpoint.announced.pins).map_err(Fault::Setup)?;
        let mut builder = reqwest::Client::builder().no_proxy();
        if let Some(proxy) = proxy {
            let url = proxy.url().map_err(Fault::Setup)?;
            // reqwest would demand the server's certificate of the proxy too.
            if url.scheme() == "https" && matches!(trust, Trust::Pin(_)) {
                return Err(Fault::Setup(format!(
                    "a pinned server cannot be reached through the https:// proxy {proxy}; use \
                     its http:// address, or list the server in NO_PROXY"
                )));
            }
            let proxy = reqwest::Proxy::all(url)
                .map_err(|error| Fault::Setup(error.without_url().to_string()))?;
            builder = builder.proxy(proxy);
        }
        let http = builder
            .tls_backend_preconfigured(tls)
            .redirect(redirect::Policy::none())
            .user_agent(concat!("devvm/", env!("CARGO_PKG_VERSION")))
            .build()
            .map_err(|error| Fault::Setup(error.to_string()))?;
        Ok(Self {
            url: url.clone(),
            http,
            last_rejection,
            trusted_pins: Announcement::header_value(&endpoint.pins()),
            last_headers: Arc::default(),
        })
    }

    pub fn last_date(&self) -> Option<Timestamp> {
        date_of(&locked(&self.last_headers))
    }

    pub fn last_announcement(&self) -> Option<Announcement> {
        let headers = locked(&self.last_headers);
        let text = |name| headers.get(name)?.to_str().ok();
        Announcement::from_headers(
            text(Announcement::URLS_HEADER)?,
            text(Announcement::PINS_HEADER)?,
        )
    }

    pub async fn send(&self, call: &Call) -> Result<Vec<u8>, Fault> {
        let mut request = self
            .http
            .request(call.method.clone(), format!("{}{}", self.url, call.path))
            .header(Announcement::PINS_HEADER, &self.trusted_pins);
        for (name, value) in &call.headers {
            request = request.header(*name, value);
        }
        if let Some(body) = &call.body {
            request = request
                .header(CONTENT_TYPE, "application/json")
                .body(body.clone());
        }
        let mut response = request.send().await.map_err(|error| self.explain(&error))?;
        locked(&self.last_headers).clone_from(response.headers());
        let status = response.status();
        let retry_after = retry_after(response.headers());
        let body = read_body(&mut response, call.limit).await;
        let body = body.map_err(|error| self.explain(&error))?.ok_or_else(|| {
            Fault::BadResponse(format!("its answer is over {} MiB", call.limit >> 20))
        })?;
        let problem = || serde_json::from_slice::<Problem>(&body).ok();
        // A proxy's own error page may have a request id too.
        if is_from_old_server(call, response.headers())
            && (status.is_success() || problem().is_some())
        {
            return Err(Fault::ServerTooOld);
        }
        if status.is_success() {
            return Ok(body);
        }
        Err(match problem() {
            Some(problem) => Fault::Refused {
                problem: Box::new(problem),
                retry_after,
            },
            None => Fault::Status {
                status: status.as_u16(),
                retry_after,
            },
        })
    }

    fn explain(&self, error: &reqwest::Error) -> Fault {
        match self.last_rejection.take() {
            Some(Rejection::NotPinned { issuer }) => Fault::NotPinned { issuer },
            Some(Rejection::Untrusted { issuer, why }) => Fault::Untrusted { issuer, why },
            None => Fault::from_transport(error),
        }
    }
}

/// Every devvm server gives a request id, and each that this program can work with also announces
/// itself. The routes of salt-api are another program's.
fn is_from_old_server(call: &Call, headers: &HeaderMap) -> bool {
    (call.path.starts_with("/v1/") || call.path == "/healthz")
        && headers.contains_key("x-request-id")
        && !headers.contains_key(Announcement::URLS_HEADER)
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
