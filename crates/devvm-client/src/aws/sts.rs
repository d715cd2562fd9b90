//! STS: asking who we are, proving it to a server, and the server's check of that proof.

use std::time::Duration;

use aws_sigv4::http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings};
use devvm_local::{Failure, Result};
use devvm_protocol::aws::AUDIENCE_HEADER;
use devvm_protocol::{Arn, AwsToken, Region};
use serde::Deserialize;
use url::{Position, Url};

use super::Aws;
use super::api::{ApiError, Call};
use super::signer::Source;
use super::transport::{Response, Transport, request};

const VERSION: &str = "2011-06-15";
const ACTION: &str = "GetCallerIdentity";
/// For looking up who the caller is, only to name them in an error. The subnet may have no route to
/// STS.
const NAMING_TIMEOUT: Duration = Duration::from_secs(2);
const CHECK_TIMEOUT: Duration = Duration::from_secs(10);
const BODY_LIMIT: usize = 16 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct CallerIdentity {
    get_caller_identity_result: Caller,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Caller {
    arn: Arn,
}

impl Aws {
    /// Who the credentials are, by STS's word.
    pub async fn caller(&self) -> Result<Arn> {
        let _ = self
            .region
            .set((self.any_region().await?, "the default".to_owned()));
        let response: CallerIdentity = self.call(&Call::form("sts", VERSION, ACTION, &[])).await?;
        Ok(response.get_caller_identity_result.arn)
    }

    /// A proof that serves only with `audience` as its signed header. Nothing is sent to STS.
    pub async fn token(&self, audience: &str, region: Option<Region>) -> Result<AwsToken> {
        let region = match region {
            Some(region) => region,
            None => self.any_region().await?,
        };
        let mut url = self.endpoint("sts", &region)?;
        url.query_pairs_mut()
            .append_pair("Action", ACTION)
            .append_pair("Version", VERSION);
        let mut settings = SigningSettings::default();
        settings.signature_location = SignatureLocation::QueryParams;
        settings.expires_in = Some(Duration::from_secs(60));
        let header = [(AUDIENCE_HEADER, audience)].into_iter();
        let signable = SignableRequest::new("GET", url.as_str(), header, SignableBody::Bytes(&[]));
        let signed = self.sign("sts", &region, signable, settings).await?;
        url.query_pairs_mut().extend_pairs(signed.params());
        AwsToken::from_url(url.as_str())
            .map_err(|why| Failure::new(why).hint("check the endpoint that is set for STS"))
    }

    /// Who signs, as well as can be told at once.
    pub(super) async fn identity(&self) -> String {
        let ask = async {
            let call = Call::form("sts", VERSION, ACTION, &[]);
            let (region, _) = self.region.get()?;
            let url = self.endpoint("sts", region).ok()?;
            read(
                &self
                    .send(&call, &url, region, NAMING_TIMEOUT)
                    .await
                    .ok()?
                    .ok()?,
            )
        };
        let arn = ask.await;
        let source = self.source().await.unwrap_or_default();
        let name = arn.map_or("a caller that STS did not name".to_owned(), |arn| {
            arn.to_string()
        });
        format!("{name} (credentials from {source})")
    }

    /// STS answers in any region of the partition. The metadata service is asked for the region
    /// only if the credentials came from there, since elsewhere it does not answer.
    async fn any_region(&self) -> Result<Region> {
        let is_known = self.configured_region()?.is_some()
            || matches!(
                self.signer().await?.source,
                Source::ContainerRole | Source::InstanceRole
            );
        if is_known && let Ok((region, _)) = self.region().await {
            return Ok(region.clone());
        }
        Ok("us-east-1".parse().expect("it is a region"))
    }
}

/// A server's way to STS. The server needs no credentials of its own.
#[derive(Default)]
pub struct Sts(Transport);

#[derive(Debug)]
pub enum Unverified {
    /// STS does not take the signature: its code and words.
    Refused(String),
    /// STS did not say.
    Unavailable(String),
}

impl Sts {
    /// Sends the request at `url`, which `AwsToken::check` has passed. It goes to `endpoint`,
    /// if there is one, under the host name that was signed.
    pub async fn verify(
        &self,
        url: &Url,
        audience: &str,
        endpoint: Option<&Url>,
    ) -> Result<Arn, Unverified> {
        let origin = endpoint.unwrap_or(url).origin().ascii_serialization();
        let target = format!("{origin}{}", &url[Position::BeforePath..]);
        let headers = [("host", url.authority()), (AUDIENCE_HEADER, audience)];
        let unavailable = |why| Unverified::Unavailable(format!("{origin}: {why}"));
        let request = request("GET", &target, headers, &[], CHECK_TIMEOUT).map_err(unavailable)?;
        let answer = self
            .0
            .send(request, BODY_LIMIT)
            .await
            .map_err(unavailable)?;
        if let Some(arn) = read(&answer) {
            return Ok(arn);
        }
        let error = ApiError::of(&answer);
        let said = format!("{}: {}", error.code, error.message);
        Err(match answer.status {
            400..=403 if !error.is_transient(answer.status) => Unverified::Refused(said),
            _ => unavailable(said),
        })
    }
}

fn read(answer: &Response) -> Option<Arn> {
    let response: CallerIdentity = quick_xml::de::from_reader(&*answer.body).ok()?;
    (answer.status == 200).then_some(response.get_caller_identity_result.arn)
}
