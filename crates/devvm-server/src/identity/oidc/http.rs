//! One request to a provider, within limits of time and size.

use std::path::PathBuf;
use std::time::Duration;

use devvm_client::http::{read_body, retry_after, root_cause, third_party_client};
use devvm_client::trust;
use devvm_local::Failure;
use reqwest::header::ACCEPT;
use reqwest::{Client, RequestBuilder, StatusCode, redirect};
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use url::Url;

use super::error::{Error, Result};
use crate::blocking::blocking;

/// While a client waits. It gives up after 15 s, and a sign-in takes several requests.
pub const PATIENCE: Duration = Duration::from_secs(5);
const BODY_LIMIT: usize = 1 << 20;

pub struct Http {
    ca_file: Option<PathBuf>,
    client: OnceCell<Client>,
}

pub struct Response {
    pub status: StatusCode,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

impl Http {
    pub fn new(ca_file: Option<PathBuf>) -> Self {
        Self {
            ca_file,
            client: OnceCell::new(),
        }
    }

    pub async fn client(&self) -> Result<&Client> {
        let ca_file = self.ca_file.clone();
        let build = move || {
            let trust = trust::given(None, ca_file.as_deref())?;
            let builder = third_party_client(&trust).map_err(Failure::new)?;
            let builder = builder
                .redirect(redirect::Policy::none())
                .user_agent("devvm-server");
            builder.build().map_err(Failure::new)
        };
        let built = self.client.get_or_try_init(|| blocking(build)).await;
        built.map_err(Error::BadFile)
    }

    /// `what` names the document in a message.
    pub async fn get<T: DeserializeOwned>(&self, url: &Url, what: &str) -> Result<T> {
        let request = self.client().await?.get(url.clone());
        let answer = send(request, PATIENCE).await?.success(what);
        // A document is the same for everyone, so a bad one says nothing about a person.
        answer.map_err(|error| match error {
            Error::BadAnswer(why) => Error::unavailable(why),
            other => other,
        })
    }
}

pub async fn send(request: RequestBuilder, patience: Duration) -> Result<Response> {
    let failed = |error| unanswered(&error, patience);
    let request = request.header(ACCEPT, "application/json").timeout(patience);
    let mut response = request.send().await.map_err(failed)?;
    let body = read_body(&mut response, BODY_LIMIT).await.map_err(failed)?;
    let body = body.ok_or_else(|| Error::BadAnswer("gave an answer of over 1 MiB".to_owned()))?;
    Ok(Response {
        status: response.status(),
        retry_after: retry_after(response.headers()),
        body,
    })
}

impl Response {
    /// The parser's message is dropped, since it may quote a token.
    pub fn json<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&self.body).ok()
    }

    /// Whether the status says that the provider could not look at the request. A 500 does not, since
    /// that is how some refuse a person.
    pub fn is_outage(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 429 | 502..)
    }

    pub fn success<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        if self.status.is_success() {
            return self.json().ok_or_else(|| Error::nonsense(what));
        }
        let why = format!(
            "answered HTTP {}, when asked for {what}",
            self.status.as_u16()
        );
        Err(match self.is_outage() {
            true => Error::Unavailable {
                why,
                retry_after: self.retry_after,
            },
            false => Error::BadAnswer(why),
        })
    }
}

fn unanswered(error: &reqwest::Error, patience: Duration) -> Error {
    if error.is_timeout() {
        return Error::unavailable(format!("did not answer within {patience:?}"));
    }
    Error::unavailable(format!("cannot be reached: {}", root_cause(error)))
}
