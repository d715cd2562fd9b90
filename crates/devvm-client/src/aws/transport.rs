//! HTTP for AWS, also for aws-config's own calls: one TLS stack, with proxies, and no redirects.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpConnector,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use devvm_protocol::Trust;
use reqwest::header::HeaderMap;
use reqwest::{Method, Request, redirect};
use tokio::sync::OnceCell;
use tokio::task::spawn_blocking;

use super::clock::Clock;
use super::environment::variable;
use crate::http::{date_of, read_body, root_cause, third_party_client};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
const BODY_LIMIT: usize = 64 << 20;

/// Each client is built when it is first needed, since reading the trust store takes time.
#[derive(Debug, Clone, Default)]
pub(super) struct Transport {
    pub clock: Clock,
    /// The profile's `ca_bundle`. `AWS_CA_BUNDLE` wins over it.
    ca_bundle: Option<String>,
    plain: Arc<OnceLock<Result<reqwest::Client, String>>>,
    secure: Arc<OnceCell<Result<reqwest::Client, String>>>,
}

pub(super) struct Response {
    pub status: u16,
    headers: HeaderMap,
    pub body: Vec<u8>,
}

/// One of aws-config's own calls got no answer.
#[derive(Debug, thiserror::Error)]
#[error("cannot reach {host}: {why}")]
pub(super) struct Unreachable {
    host: String,
    why: String,
}

impl Unreachable {
    pub fn is_behind(error: &(dyn std::error::Error + 'static)) -> bool {
        std::iter::successors(Some(error), |&cause| cause.source()).any(|cause| cause.is::<Self>())
    }
}

impl Transport {
    pub fn new(ca_bundle: Option<&str>) -> Self {
        Self {
            ca_bundle: ca_bundle.map(str::to_owned),
            ..Self::default()
        }
    }

    /// Fails, with the cause, only if no whole answer came.
    pub async fn send(&self, request: Request, body_limit: usize) -> Result<Response, String> {
        let client = match request.url().scheme() {
            "https" => {
                self.secure
                    .get_or_init(|| secure_off_the_runtime(self.ca_bundle.clone()))
                    .await
            }
            // The metadata services, whose credentials no proxy should see.
            _ => self
                .plain
                .get_or_init(|| build(reqwest::Client::builder().no_proxy().tls_certs_only([]))),
        };
        let why = |error: reqwest::Error| match error.is_timeout() {
            true => "it timed out".to_owned(),
            false => root_cause(&error.without_url()),
        };
        let mut response = client.clone()?.execute(request).await.map_err(why)?;
        if let Some(date) = date_of(response.headers()) {
            self.clock.follow(date);
        }
        let body = read_body(&mut response, body_limit).await.map_err(why)?;
        let body = body.ok_or_else(|| format!("its answer is over {} KiB", body_limit >> 10))?;
        Ok(Response {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body,
        })
    }
}

pub(super) fn request<'a>(
    method: &str,
    url: &str,
    headers: impl IntoIterator<Item = (&'a str, &'a str)>,
    body: &[u8],
    limit: Duration,
) -> Result<Request, String> {
    let build = || -> Result<_, Box<dyn std::error::Error>> {
        let mut request = Request::new(method.parse::<Method>()?, url.parse()?);
        for (name, value) in headers {
            request
                .headers_mut()
                .append(name.parse::<reqwest::header::HeaderName>()?, value.parse()?);
        }
        *request.body_mut() = (method != "GET").then(|| body.to_vec().into());
        *request.timeout_mut() = Some(limit);
        Ok(request)
    };
    build().map_err(|error| format!("the request cannot be written: {error}"))
}

async fn secure_off_the_runtime(ca_bundle: Option<String>) -> Result<reqwest::Client, String> {
    spawn_blocking(|| secure(ca_bundle))
        .await
        .map_err(|error| error.to_string())?
}

fn secure(ca_bundle: Option<String>) -> Result<reqwest::Client, String> {
    let by_variable = variable("AWS_CA_BUNDLE").map(|path| ("AWS_CA_BUNDLE", path));
    let trust = match by_variable.or(ca_bundle.map(|path| ("the profile's ca_bundle", path))) {
        Some((setting, path)) => Trust::Roots(
            std::fs::read_to_string(path).map_err(|error| format!("{setting}: {error}"))?,
        ),
        None => Trust::Platform,
    };
    build(third_party_client(&trust)?)
}

fn build(builder: reqwest::ClientBuilder) -> Result<reqwest::Client, String> {
    let builder = builder
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    builder.build().map_err(|error| root_cause(&error))
}

impl HttpClient for Transport {
    fn http_connector(
        &self,
        settings: &HttpConnectorSettings,
        _: &RuntimeComponents,
    ) -> SharedHttpConnector {
        let limit = settings
            .connect_timeout()
            .zip(settings.read_timeout())
            .map(|(a, b)| a + b);
        SharedHttpConnector::new(Connector(self.clone(), limit.unwrap_or(CONNECT_TIMEOUT)))
    }
}

#[derive(Debug)]
struct Connector(Transport, Duration);

impl HttpConnector for Connector {
    fn call(&self, wanted: HttpRequest) -> HttpConnectorFuture {
        let transport = self.0.clone();
        let body = wanted.body().bytes().unwrap_or_default();
        let request = request(
            wanted.method(),
            wanted.uri(),
            wanted.headers(),
            body,
            self.1,
        );
        HttpConnectorFuture::new(async move {
            let failed = |why: String| ConnectorError::io(why.into());
            let request = request.map_err(failed)?;
            let host = request.url().authority().to_owned();
            let Response {
                status,
                headers,
                body,
            } = (transport.send(request, BODY_LIMIT).await)
                .map_err(|why| ConnectorError::io(Unreachable { host, why }.into()))?;
            let status = status
                .try_into()
                .map_err(|_| failed("no HTTP status".to_owned()))?;
            let mut response = HttpResponse::new(status, body.into());
            *response.headers_mut() = headers.try_into().unwrap_or_default();
            Ok(response)
        })
    }
}
