//! One signed call to AWS. No route, no permission and throttling are three different outcomes.

use std::time::Duration;

use aws_sigv4::http_request::{
    SignableBody, SignableRequest, SigningInstructions, SigningSettings, sign,
};
use aws_sigv4::sign::v4::SigningParams;
use aws_smithy_async::time::TimeSource;
use backon::{BackoffBuilder, ExponentialBuilder};
use devvm_local::{Failure, Result};
use devvm_protocol::Region;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::time::Instant;
use url::Url;

use super::Aws;
use super::signer::Signer;
use super::transport::{Response, request};

/// The total time for all tries that get no answer. With the pauses between them, a call fails well
/// within 20 s.
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
const SILENT_TRIES: usize = 3;
const BODY_LIMIT: usize = 256 << 20;

pub(super) struct Call {
    pub service: &'static str,
    pub action: &'static str,
    headers: Vec<(&'static str, String)>,
    body: String,
    response_format: Format,
}

enum Format {
    Json,
    Xml,
}

/// What AWS says of a failure, in any of its three shapes.
#[derive(Default, Deserialize)]
pub(super) struct ApiError {
    #[serde(rename = "Code", alias = "__type")]
    pub code: String,
    #[serde(default, rename = "Message", alias = "message")]
    pub message: String,
}

impl Call {
    /// For EC2 and STS, which take a form and answer in XML.
    pub fn form(
        service: &'static str,
        version: &str,
        action: &'static str,
        fields: &[(String, String)],
    ) -> Self {
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        form.append_pair("Action", action)
            .append_pair("Version", version)
            .extend_pairs(fields);
        let headers = vec![(
            "content-type",
            "application/x-www-form-urlencoded".to_owned(),
        )];
        Self {
            service,
            action,
            headers,
            body: form.finish(),
            response_format: Format::Xml,
        }
    }

    pub fn json(
        service: &'static str,
        target: &str,
        action: &'static str,
        body: &serde_json::Value,
    ) -> Self {
        let headers = vec![
            ("content-type", "application/x-amz-json-1.1".to_owned()),
            ("x-amz-target", format!("{target}.{action}")),
        ];
        Self {
            service,
            action,
            headers,
            body: body.to_string(),
            response_format: Format::Json,
        }
    }

    pub fn read<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, String> {
        match self.response_format {
            Format::Json => serde_json::from_slice(body).map_err(|error| error.to_string()),
            Format::Xml => quick_xml::de::from_reader(body).map_err(|error| error.to_string()),
        }
    }
}

impl Aws {
    pub(super) async fn call<T: DeserializeOwned>(&self, call: &Call) -> Result<T> {
        let (region, _) = self.region().await?;
        let url = self.endpoint(call.service, region)?;
        let signer = self.signer().await?;
        let name = format!("{}:{}", call.service, call.action);
        let host = url.authority();
        let mut pauses = self.pauses();
        let mut silences = 0;
        let mut allowance = SILENCE_LIMIT;
        let mut may_sign_again = true;
        loop {
            let correction = self.transport.clock.correction();
            let started = Instant::now();
            if started >= self.deadline {
                let what = format!("ran out of time before {name}");
                return Err(Failure::new(what).hint("try again; for ECS, name the `ecs_cluster`"));
            }
            let error = match self.send(call, &url, region, allowance).await? {
                Ok(Response {
                    status: 200, body, ..
                }) => {
                    return call.read(&body).map_err(|why| {
                        let what = format!("{host} did not answer {name} as AWS does");
                        Failure::new(what)
                            .hint("check the endpoint and any proxy")
                            .cause(signer.mask(&why))
                    });
                }
                Ok(_) if may_sign_again && correction != self.transport.clock.correction() => {
                    may_sign_again = false;
                    continue;
                }
                Ok(answer) => {
                    let error = ApiError::of(&answer);
                    let said = signer.mask(&format!("{}: {}", error.code, error.message));
                    if !error.is_transient(answer.status) {
                        return Err(self.refusal(&name, &error).await.cause(said));
                    }
                    let what = format!("AWS is throttling or failing {name} in {region}");
                    Failure::new(what).hint("try again in a while").cause(said)
                }
                Err(why) => {
                    silences += 1;
                    allowance = allowance.saturating_sub(started.elapsed());
                    let hint = format!(
                        "from a private subnet, this needs a NAT gateway, or the VPC endpoint \
                         com.amazonaws.{region}.{} with port 443 open; elsewhere, check the network, \
                         the region and HTTPS_PROXY",
                        call.service
                    );
                    Failure::new(format_args!("cannot reach {host} for {name}"))
                        .hint(hint)
                        .cause(why)
                }
            };
            if silences == SILENT_TRIES
                || allowance.is_zero()
                || !self.wait(&mut pauses, &error).await
            {
                return Err(error);
            }
        }
    }

    /// One try. The inner error is why no answer came.
    pub(super) async fn send(
        &self,
        call: &Call,
        url: &Url,
        region: &Region,
        limit: Duration,
    ) -> Result<Result<Response, String>> {
        let own = || {
            call.headers
                .iter()
                .map(|(name, value)| (*name, value.as_str()))
        };
        let body = call.body.as_bytes();
        let signable = SignableRequest::new("POST", url.as_str(), own(), SignableBody::Bytes(body));
        let signed = self
            .sign(call.service, region, signable, SigningSettings::default())
            .await?;
        let limit = limit.min(self.deadline.saturating_duration_since(Instant::now()));
        Ok(
            match request(
                "POST",
                url.as_str(),
                own().chain(signed.headers()),
                body,
                limit,
            ) {
                Ok(request) => self.transport.send(request, BODY_LIMIT).await,
                Err(why) => Err(why),
            },
        )
    }

    pub(super) async fn sign(
        &self,
        service: &str,
        region: &Region,
        request: Result<SignableRequest<'_>, aws_sigv4::http_request::SigningError>,
        settings: SigningSettings,
    ) -> Result<SigningInstructions> {
        let Signer {
            credentials,
            description,
            ..
        } = self.signer().await?;
        let identity = credentials.clone().into();
        let attempt = || -> Result<_, Box<dyn std::error::Error>> {
            let params = SigningParams::builder()
                .identity(&identity)
                .region(region.as_str());
            let params = params
                .name(service)
                .time(self.transport.clock.now())
                .settings(settings)
                .build()?;
            Ok(sign(request?, &params.into())?.into_parts().0)
        };
        attempt().map_err(|error| {
            let what = format!("cannot sign with the credentials from {description}");
            Failure::new(what)
                .hint("look for stray characters in them")
                .cause(error)
        })
    }

    pub(super) fn pauses(&self) -> impl Iterator<Item = Duration> + use<> {
        let pauses = ExponentialBuilder::new().with_min_delay(Duration::from_millis(250));
        pauses
            .with_max_delay(Duration::from_secs(4))
            .without_max_times()
            .with_jitter()
            .build()
    }

    /// Says why, and sleeps. Returns false, at once, if no time would be left for another try.
    pub(super) async fn wait(
        &self,
        pauses: &mut impl Iterator<Item = Duration>,
        why: &(impl std::fmt::Display + Sync),
    ) -> bool {
        let in_time =
            |pause: &Duration| Instant::now() + *pause + Duration::from_secs(1) < self.deadline;
        let Some(pause) = pauses.next().filter(in_time) else {
            return false;
        };
        (self.on_retry)(&format!("Trying again in {pause:.1?}: {why}"));
        tokio::time::sleep(pause).await;
        true
    }

    async fn refusal(&self, action: &str, error: &ApiError) -> Failure {
        let source = self.source().await.unwrap_or_default();
        match error.code.as_str() {
            "UnauthorizedOperation" | "AccessDenied" | "AccessDeniedException" => Failure::new(format_args!("{} may not call {action}", self.identity().await)).hint(format_args!(
                    r#"add this statement to its IAM policy: {{"Effect": "Allow", "Action": "{action}", "Resource": "*"}}"#
                )),
            "ClusterNotFoundException" => Failure::new(format_args!("AWS refused {action}")).hint("check `ecs_cluster` and the region"),
            _ => Failure::new(format_args!("AWS refused {action}, signed by the credentials from {source}")).hint("check that they are current and for this region, and this machine's clock"),
        }
    }
}

impl ApiError {
    pub fn of(answer: &Response) -> Self {
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct Wrapped {
            errors: Option<Box<Wrapped>>,
            error: Option<ApiError>,
        }
        let in_xml = || {
            let outer: Wrapped = quick_xml::de::from_reader(&*answer.body).ok()?;
            outer.error.or_else(|| outer.errors?.error)
        };
        let found: Option<Self> = serde_json::from_slice(&answer.body).ok().or_else(in_xml);
        let Self { code, message } = found.unwrap_or_else(|| Self {
            code: format!("HTTP {}", answer.status),
            message: "and not in AWS's words".to_owned(),
        });
        // After its first line, an error about a signature quotes the whole request.
        let message = message
            .trim()
            .lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(400)
            .collect();
        Self {
            code: code
                .rsplit('#')
                .next()
                .unwrap_or_default()
                .chars()
                .take(80)
                .collect(),
            message,
        }
    }

    /// Whether waiting may mend this error.
    pub fn is_transient(&self, status: u16) -> bool {
        matches!(status, 429 | 500..)
            || self.code.contains("Throttl")
            || self.code == "RequestLimitExceeded"
    }
}
