//! STS: asking who we are, proving it to a server, and the server's check of that proof.

use std::time::Duration;

use aws_sigv4::http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings};
use devvm_protocol::aws::AUDIENCE_HEADER;
use devvm_protocol::{Arn, IdentityToken, Region};
use serde::Deserialize;
use url::{Position, Url};

use super::api::{Call, Complaint};
use super::credentials::Source;
use super::transport::{Answer, Transport, request};
use super::{Aws, Error, Result};

const VERSION: &str = "2011-06-15";
const ACTION: &str = "GetCallerIdentity";
/// For looking up who the caller is, only to name them in an error. The subnet may have no route to
/// STS.
const ASIDE_LIMIT: Duration = Duration::from_secs(2);
const CHECK_LIMIT: Duration = Duration::from_secs(10);
const ANSWER_LIMIT: usize = 16 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Response {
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
        let response: Response = self.call(&Call::form("sts", VERSION, ACTION, &[])).await?;
        Ok(response.get_caller_identity_result.arn)
    }

    /// A proof that serves only with `audience` as its signed header. Nothing is sent to STS.
    pub async fn token(&self, audience: &str, region: Option<Region>) -> Result<IdentityToken> {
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
        IdentityToken::from_url(url.as_str())
            .map_err(|why| Error::new(why, "check the endpoint that is set for STS"))
    }

    /// Who signs, as well as can be told at once.
    pub(super) async fn identity(&self) -> String {
        let ask = async {
            let call = Call::form("sts", VERSION, ACTION, &[]);
            let (region, _) = self.region.get()?;
            let url = self.endpoint("sts", region).ok()?;
            read(
                &self
                    .send(&call, &url, region, ASIDE_LIMIT)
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

/// A server's way to STS. It needs no credentials.
#[derive(Default)]
pub struct Sts(Transport);

#[derive(Debug)]
pub enum Unverified {
    /// STS does not take the signature: its code and words.
    Refused(String),
    /// STS did not say.
    Unasked(String),
}

impl Sts {
    /// Sends the request at `url`, which `IdentityToken::check` has passed. It goes to `endpoint`,
    /// if there is one, under the host name that was signed.
    pub async fn verify(
        &self,
        url: &Url,
        audience: &str,
        endpoint: Option<&Url>,
    ) -> std::result::Result<Arn, Unverified> {
        let origin = endpoint.unwrap_or(url).origin().ascii_serialization();
        let target = format!("{origin}{}", &url[Position::BeforePath..]);
        let headers = [("host", url.authority()), (AUDIENCE_HEADER, audience)];
        let unasked = |why| Unverified::Unasked(format!("{origin}: {why}"));
        let request = request("GET", &target, headers, &[], CHECK_LIMIT).map_err(unasked)?;
        let answer = self.0.send(request, ANSWER_LIMIT).await.map_err(unasked)?;
        if let Some(arn) = read(&answer) {
            return Ok(arn);
        }
        let complaint = Complaint::of(&answer);
        let said = format!("{}: {}", complaint.code, complaint.message);
        Err(match answer.status {
            400..=403 if !complaint.passes(answer.status) => Unverified::Refused(said),
            _ => unasked(said),
        })
    }
}

fn read(answer: &Answer) -> Option<Arn> {
    let response: Response = quick_xml::de::from_reader(&*answer.body).ok()?;
    (answer.status == 200).then_some(response.get_caller_identity_result.arn)
}
