//! The one HTTP client: pinned, with a deadline on everything, and retries where they are safe.

mod error;
mod routes;
mod salt_api;
mod tls;

use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::RETRY_AFTER;
use reqwest::{Method, RequestBuilder, Response, redirect};
use serde::de::DeserializeOwned;
use tokio::runtime::{Builder, Runtime};

pub use error::{Error, Fault};
pub use routes::Bearer;
pub use salt_api::SaltToken;

use crate::{Endpoint, Problem, ServerUrl};

const JSON_LIMIT: usize = 64 << 20;

/// A blocking client for one server. It honours `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY`.
pub struct Client {
    server: ServerUrl,
    http: reqwest::Client,
    witness: tls::Witness,
    patience: Duration,
    runtime: Option<Runtime>,
}

/// Whether a request may be sent again when it is not known to have failed.
#[derive(Clone, Copy, PartialEq)]
enum Repeat {
    Safe,
    OnlyIfUnsent,
}

impl Client {
    /// Time enough for a slow link.
    pub const PATIENT: Duration = Duration::from_secs(15);
    /// For work that can do without the server, and must not hold anyone up for 3 s.
    pub const HASTY: Duration = Duration::from_millis(2400);

    /// `patience` bounds each call, with its name look-up and its retries.
    pub fn new(endpoint: &Endpoint, patience: Duration) -> Result<Self, Error> {
        let setup = |why: String| Error::new(&endpoint.url, Fault::Setup(why));
        let (tls, witness) = tls::configure(&endpoint.trust).map_err(setup)?;
        let http = reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            .redirect(redirect::Policy::none())
            .user_agent(concat!("devvm/", env!("CARGO_PKG_VERSION")))
            .build()
            .map_err(|error| setup(error.to_string()))?;
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = Some(runtime.map_err(|error| setup(error.to_string()))?);
        Ok(Self { server: endpoint.url.clone(), http, witness, patience, runtime })
    }

    fn request(&self, method: Method, path: &str, bearer: &impl Bearer) -> RequestBuilder {
        self.http.request(method, format!("{}/v1/{path}", self.server)).bearer_auth(bearer.secret())
    }

    fn json<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
        repeat: Repeat,
    ) -> Result<T, Error> {
        let body = self.bytes(request, repeat, JSON_LIMIT)?;
        serde_json::from_slice(&body).map_err(|error| {
            Error::new(&self.server, Fault::Garbled(format!("its answer is not devvm's: {error}")))
        })
    }

    fn bytes(
        &self,
        request: RequestBuilder,
        repeat: Repeat,
        limit: usize,
    ) -> Result<Vec<u8>, Error> {
        let deadline = Instant::now() + self.patience;
        let mut pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(50))
            .with_max_times(3)
            .with_jitter()
            .build();
        let attempts = async {
            loop {
                let attempt = request.try_clone().expect("no request has a streamed body");
                let fault = match self.attempt(attempt, limit).await {
                    Ok(body) => return Ok(body),
                    Err(fault) => fault,
                };
                match pauses.next().and_then(|pause| pause_after(&fault, repeat, pause)) {
                    Some(pause) if pause < deadline.saturating_duration_since(Instant::now()) => {
                        tokio::time::sleep(pause).await;
                    }
                    _ => return Err(fault),
                }
            }
        };
        let runtime = self.runtime.as_ref().expect("taken only on drop");
        runtime
            .block_on(async { tokio::time::timeout_at(deadline.into(), attempts).await })
            .unwrap_or(Err(Fault::TimedOut(self.patience)))
            .map_err(|fault| Error::new(&self.server, fault))
    }

    async fn attempt(&self, request: RequestBuilder, limit: usize) -> Result<Vec<u8>, Fault> {
        let response = request.send().await.map_err(|error| self.explain(&error))?;
        let status = response.status();
        let retry_after = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok().map(Duration::from_secs));
        let body = self.read(response, limit).await?;
        if status.is_success() {
            return Ok(body);
        }
        Err(match serde_json::from_slice::<Problem>(&body) {
            Ok(problem) => Fault::Refused { problem: Box::new(problem), retry_after },
            Err(_) => Fault::Status { status: status.as_u16(), retry_after },
        })
    }

    async fn read(&self, mut response: Response, limit: usize) -> Result<Vec<u8>, Fault> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.explain(&error))? {
            if body.len() + chunk.len() > limit {
                return Err(Fault::Garbled(format!("its answer is over {} MiB", limit >> 20)));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    fn explain(&self, error: &reqwest::Error) -> Fault {
        self.witness.take().unwrap_or_else(|| Fault::from_transport(error))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // A plain drop would wait for a name look-up that has outlived the deadline.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// How long to wait before trying again, if that can help and can do no harm.
fn pause_after(fault: &Fault, repeat: Repeat, pause: Duration) -> Option<Duration> {
    match fault {
        Fault::Connect(_) => Some(pause),
        // A 429 comes only with a bad credential, which waiting does not mend.
        Fault::Refused { problem, retry_after } if problem.status == 503 => *retry_after,
        Fault::Status { status: 429 | 503, retry_after: Some(wait) } => Some(*wait),
        Fault::Lost(_) | Fault::Status { status: 502..=504, .. } => {
            (repeat == Repeat::Safe).then_some(pause)
        }
        _ => None,
    }
}
