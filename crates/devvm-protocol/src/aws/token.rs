//! The proof of an IAM identity: a presigned `GetCallerIdentity`, in the form that EKS takes.
//!
//! A server is about to request a URL that a stranger chose, so all that is not needed is refused.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use data_encoding::BASE64URL_NOPAD;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use url::Url;

use crate::{Invalid, Region};

/// The signed header that binds a token to one server and challenge.
pub const AUDIENCE_HEADER: &str = "x-k8s-aws-id";
const PREFIX: &str = "k8s-aws-v1.";
/// As in EKS. A session token alone may have 4096 bytes, before it is encoded twice.
const LIMIT: usize = 16 << 10;
const LIFE: SignedDuration = SignedDuration::from_mins(15);
const PARAMETERS: [&str; 9] = [
    "Action",
    "Version",
    "X-Amz-Algorithm",
    "X-Amz-Credential",
    "X-Amz-Date",
    "X-Amz-Expires",
    "X-Amz-Security-Token",
    "X-Amz-Signature",
    "X-Amz-SignedHeaders",
];

/// `k8s-aws-v1.` and the URL in base64url. Serde writes it in the clear.
#[derive(Clone)]
pub struct AwsToken {
    url: Url,
    signed_at: Timestamp,
}

impl AwsToken {
    pub fn expose(&self) -> String {
        format!(
            "{PREFIX}{}",
            BASE64URL_NOPAD.encode(self.url.as_str().as_bytes())
        )
    }

    /// The checks that only a server can make, since they need its clock and the STS `endpoint` in
    /// its settings.
    pub fn check(&self, now: Timestamp, endpoint: Option<&Url>) -> Result<&Url, Invalid> {
        let Self { url, signed_at } = self;
        if endpoint.is_none_or(|own| own.origin() != url.origin()) {
            if url.scheme() != "https" || url.port().is_some() {
                return Err(refuse("is not plain https, or has a port"));
            }
            if !url.domain().is_some_and(is_sts) {
                return Err(refuse("does not name a host of STS"));
            }
        }
        if now.duration_since(*signed_at).abs() > LIFE {
            return Err(invalid!(
                "the token was signed at {signed_at}, over 15 minutes from the server's {now:.0}"
            ));
        }
        Ok(url)
    }

    pub fn from_url(text: &str) -> Result<Self, Invalid> {
        let url = Url::parse(text).map_err(|_| refuse("is no URL"))?;
        if !url.username().is_empty() || url.password().is_some() || url.fragment().is_some() {
            return Err(refuse("has a user or a fragment"));
        }
        if url.path() != "/" {
            return Err(refuse("has a path"));
        }
        // What is checked must be what is sent: no default port, backslash or dot segment.
        if url.as_str() != text && url.as_str().replacen("/?", "?", 1) != text {
            return Err(refuse("is not in its plain form, as with a port"));
        }
        let mut given = BTreeMap::new();
        for (name, value) in url.query_pairs() {
            if given.insert(name.to_ascii_lowercase(), value).is_some() {
                return Err(refuse("has a parameter twice"));
            }
        }
        // Some servers also split a query at a semicolon.
        let is_unknown = |(name, _): (std::borrow::Cow<str>, _)| !PARAMETERS.contains(&&*name);
        if url.query_pairs().any(is_unknown) || text.contains(';') {
            return Err(refuse("has an unknown parameter"));
        }
        let value = |name: &str| given.get(name).map_or("", |value| value.as_ref());
        if value("action") != "GetCallerIdentity" {
            return Err(refuse("has another action than GetCallerIdentity"));
        }
        if !value("x-amz-signedheaders")
            .split(';')
            .any(|header| header == AUDIENCE_HEADER)
        {
            return Err(refuse(
                "does not sign x-k8s-aws-id, and so would serve anywhere",
            ));
        }
        let signed_at = DateTime::strptime("%Y%m%dT%H%M%SZ", value("x-amz-date"))
            .and_then(|time| Offset::UTC.to_timestamp(time))
            .map_err(|_| refuse("has no X-Amz-Date"))?;
        Ok(Self { url, signed_at })
    }
}

impl FromStr for AwsToken {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.len() > LIMIT {
            return Err(invalid!("the token is over the limit of {LIMIT} bytes"));
        }
        let url = text
            .strip_prefix(PREFIX)
            .and_then(|body| BASE64URL_NOPAD.decode(body.as_bytes()).ok())
            .and_then(|bytes| String::from_utf8(bytes).ok());
        Self::from_url(&url.ok_or_else(|| invalid!("the token is not {PREFIX} and base64url"))?)
    }
}

impl fmt::Debug for AwsToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AwsToken(***)")
    }
}

serde_as_text!([] AwsToken, expose);

fn is_sts(host: &str) -> bool {
    let regional = || {
        let (service, rest) = host.split_once('.')?;
        let (name, domain) = rest.split_once('.')?;
        let region = name
            .parse::<Region>()
            .ok()
            .filter(|region| region.as_str() == name)?;
        let partition = region.partition()?;
        let domains = [partition.domain, partition.dual_stack_domain];
        Some(["sts", "sts-fips"].contains(&service) && domains.contains(&domain))
    };
    host == "sts.amazonaws.com" || regional() == Some(true)
}

fn refuse(why: &str) -> Invalid {
    invalid!("the token's request {why}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const QUERY: &str = "?Action=GetCallerIdentity&X-Amz-Date=19700101T000000Z&X-Amz-SignedHeaders=host%3Bx-k8s-aws-id";

    fn passed(start: &str) -> Option<Url> {
        let token = AwsToken::from_url(&format!("{start}{QUERY}")).ok()?;
        token.check(Timestamp::UNIX_EPOCH, None).ok().cloned()
    }

    #[test]
    fn each_partition_has_its_hosts_and_no_others() {
        for host in [
            "sts.amazonaws.com",
            "sts-fips.us-east-1.amazonaws.com",
            "sts.cn-north-1.amazonaws.com.cn",
            "sts.us-gov-west-1.amazonaws.com",
            "sts.us-iso-east-1.c2s.ic.gov",
            "sts.us-isob-east-1.sc2s.sgov.gov",
            "sts.eu-isoe-west-1.cloud.adc-e.uk",
            "sts.us-isof-south-1.csp.hci.ic.gov",
            "sts.eusc-de-east-1.amazonaws.eu",
            "sts.eu-west-1.api.aws",
            "sts-fips.us-east-1.api.aws",
            "sts.cn-north-1.api.amazonwebservices.com.cn",
        ] {
            assert!(passed(&format!("https://{host}/")).is_some(), "{host}");
        }
        // The first two look like STS, and are S3 buckets that anyone could own.
        for host in [
            "sts.s3.amazonaws.com",
            "sts.s3-us-west-1.amazonaws.com",
            "sts.us-east-1.amazonaws.com.cn",
            "sts.us-east-1.amazonaws.com.example.com",
            "sts.amazonaws.com.",
            "sts.cn-north-1.api.aws",
        ] {
            assert!(passed(&format!("https://{host}/")).is_none(), "{host}");
        }
    }

    #[test]
    fn the_longest_session_token_fits_and_much_more_does_not() {
        let parsed = |session: String| {
            let url = format!("https://sts.amazonaws.com/{QUERY}&X-Amz-Security-Token={session}");
            let token = format!("{PREFIX}{}", BASE64URL_NOPAD.encode(url.as_bytes()));
            token
                .parse::<AwsToken>()
                .map(drop)
                .map_err(|why| why.to_string())
        };
        assert_eq!(parsed("abc%2F".repeat(1024)), Ok(()));
        assert_eq!(
            parsed("a".repeat(13_000)),
            Err("the token is over the limit of 16384 bytes".to_owned())
        );
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn no_decoration_leads_elsewhere(
            start in r"https?://([a@:\\/#?.%]{0,3})sts\.amazonaws\.com([a@:\\/#?.%4]{0,4})"
        ) {
            if let Some(url) = passed(&start) {
                prop_assert_eq!(url.as_str(), format!("https://sts.amazonaws.com/{QUERY}"));
            }
        }
    }
}
