//! One request to a provider, within limits of time and size.

use std::path::PathBuf;
use std::time::Duration;

use devvm_client::http::{read_body, root_cause, third_party_client};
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
        send(request, PATIENCE).await?.success(what)
    }
}

pub async fn send(request: RequestBuilder, patience: Duration) -> Result<Response> {
    let failed = |error| unanswered(&error, patience);
    let request = request.header(ACCEPT, "application/json").timeout(patience);
    let mut response = request.send().await.map_err(failed)?;
    let body = read_body(&mut response, BODY_LIMIT).await.map_err(failed)?;
    let body = body.ok_or_else(|| Error::Unavailable("gave an answer of over 1 MiB".to_owned()))?;
    Ok(Response {
        status: response.status(),
        body,
    })
}

impl Response {
    /// The parser's message is dropped, since it may quote a token.
    pub fn json<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&self.body).ok()
    }

    pub fn success<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        if !self.status.is_success() {
            let status = self.status.as_u16();
            return Err(Error::Unavailable(format!(
                "answered HTTP {status}, when asked for {what}"
            )));
        }
        self.json().ok_or_else(|| Error::nonsense(what))
    }
}

fn unanswered(error: &reqwest::Error, patience: Duration) -> Error {
    if error.is_timeout() {
        return Error::Unavailable(format!("did not answer within {patience:?}"));
    }
    Error::Unavailable(format!("cannot be reached: {}", root_cause(error)))
}
