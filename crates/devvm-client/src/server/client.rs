//! The one HTTP client: pinned, with a deadline on everything, and retries where they are safe.

use std::sync::Mutex;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use devvm_protocol::{Endpoint, ServerUrl};
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::connection::{Call, Connection, locked};
use super::{Error, Fault};
use crate::http::{BlockingRuntime, Proxy};

/// A blocking client for one server, at any of its addresses. It goes through the [`Proxy`] that
/// the environment names.
pub struct Client {
    pub(super) endpoint: Mutex<Endpoint>,
    /// The address in use, until it fails.
    connection: Mutex<Option<Connection>>,
    proxy: Option<Proxy>,
    timeout: Duration,
    runtime: BlockingRuntime,
}

/// Whether a request may be sent again when it is not known to have failed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repeat {
    Safe,
    OnlyIfUnsent,
}

impl Client {
    /// Time enough for a slow link.
    pub const TIMEOUT: Duration = Duration::from_secs(15);
    /// For work that can do without the server, and must not hold anyone up for 3 s.
    pub const SHORT_TIMEOUT: Duration = Duration::from_millis(2400);

    /// `timeout` bounds each call, with its search for the server and its retries.
    pub fn new(endpoint: &Endpoint, timeout: Duration) -> Result<Self, Error> {
        let setup = |error: std::io::Error| {
            Error::new(endpoint.address.name(), Fault::Setup(error.to_string()))
        };
        let runtime = BlockingRuntime::new().map_err(setup)?;
        Ok(Self {
            endpoint: endpoint.clone().into(),
            connection: None.into(),
            proxy: Proxy::from_environment(),
            timeout,
            runtime,
        })
    }

    /// Goes through this proxy, or none, whatever the environment says.
    pub fn with_proxy(mut self, proxy: Option<Proxy>) -> Self {
        self.proxy = proxy;
        self
    }

    /// The endpoint as it was given, with the addresses that any search has found since.
    pub fn endpoint(&self) -> Endpoint {
        locked(&self.endpoint).clone()
    }

    /// `endpoint`, with what the server has announced in its last answer. Store this one, for the
    /// next client. This client itself goes on trusting only what it was given.
    pub fn latest_endpoint(&self) -> Endpoint {
        let mut endpoint = self.endpoint();
        if let Some(connection) = &*locked(&self.connection)
            && let Some(announced) = connection.last_announcement()
        {
            endpoint.follow(announced, &connection.url);
        }
        endpoint
    }

    /// The address that took the last call, unless it was out of order.
    pub fn url(&self) -> Option<ServerUrl> {
        locked(&self.connection)
            .as_ref()
            .map(|connection| connection.url.clone())
    }

    /// When the server gave its last answer, by its own clock.
    pub fn server_time(&self) -> Option<jiff::Timestamp> {
        locked(&self.connection).as_ref()?.last_date()
    }

    pub(super) fn json<T: DeserializeOwned>(&self, call: Call, repeat: Repeat) -> Result<T, Error> {
        serde_json::from_slice(&self.bytes(call, repeat)?).map_err(|error| {
            self.error(Fault::BadResponse(format!(
                "its answer is not devvm's: {error}"
            )))
        })
    }

    pub(super) fn bytes(&self, call: Call, repeat: Repeat) -> Result<Vec<u8>, Error> {
        let deadline = Instant::now() + self.timeout;
        let attempts = self.attempts(&call, repeat, deadline);
        self.runtime
            .block_on(async { tokio::time::timeout_at(deadline, attempts).await })
            .unwrap_or_else(|_| {
                let error = self.error(Fault::TimedOut(self.timeout));
                locked(&self.connection).take();
                Err(error)
            })
    }

    async fn attempts(
        &self,
        call: &Call,
        repeat: Repeat,
        deadline: Instant,
    ) -> Result<Vec<u8>, Error> {
        let has_others = self.only_url().is_none();
        let mut pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(50))
            .with_max_times(3)
            .with_jitter()
            .build();
        loop {
            let started = Instant::now();
            let in_use = locked(&self.connection).clone();
            let connection = match in_use {
                Some(connection) => connection,
                None => self.choose(deadline).await?,
            };
            *locked(&self.connection) = Some(connection.clone());
            let error = match connection.send(call).await {
                Ok(body) => return Ok(body),
                Err(fault) => self.error(fault),
            };
            if error.is_outage() {
                locked(&self.connection).take();
            }
            match pauses
                .next()
                .and_then(|pause| pause_after(&error.fault, repeat, has_others, pause))
            {
                // Try again only if there is time for another try as slow as this one. Otherwise
                // the caller would see a time-out in place of this error.
                Some(pause)
                    if pause.saturating_add(started.elapsed())
                        < deadline.saturating_duration_since(Instant::now()) =>
                {
                    tokio::time::sleep(pause).await;
                }
                _ => return Err(error),
            }
        }
    }

    pub(super) fn error(&self, fault: Fault) -> Error {
        match self.url() {
            Some(url) => self.error_at(&url, fault),
            None => Error::new(self.endpoint().address.name(), fault),
        }
    }

    pub(super) fn error_at(&self, url: &ServerUrl, fault: Fault) -> Error {
        Error::new(url.authority(), fault).through(self.proxy_for(url))
    }

    pub(super) fn connect(&self, url: &ServerUrl) -> Result<Connection, Error> {
        Connection::new(url, &self.endpoint(), self.proxy_for(url))
            .map_err(|fault| self.error_at(url, fault))
    }

    fn proxy_for(&self, url: &ServerUrl) -> Option<&Proxy> {
        let host = url.host();
        (self.proxy.as_ref()).filter(|proxy| proxy.is_used_for(host.as_str()))
    }
}

/// How long to wait before trying again, if that can help and can do no harm.
fn pause_after(
    fault: &Fault,
    repeat: Repeat,
    has_others: bool,
    pause: Duration,
) -> Option<Duration> {
    match fault {
        Fault::Connect(_) => Some(pause),
        // A 429 is not retried: waiting mends no bad credential, and the agent paces its reports.
        Fault::Refused {
            problem,
            retry_after,
        } if problem.status == 503 => retry_after.or(has_others.then_some(pause)),
        Fault::Status {
            status: 429 | 503,
            retry_after: Some(wait),
        } => Some(*wait),
        Fault::Lost(_)
        | Fault::Status {
            status: 502..=504, ..
        } => (repeat == Repeat::Safe).then_some(pause),
        _ => None,
    }
}
