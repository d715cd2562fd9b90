//! An identity provider's address.

use std::fmt;

use serde::Deserialize;
use url::{Host, Url};

/// The hosts of issuers at which anyone can get an account.
const PUBLIC_HOSTS: [&str; 21] = [
    "access.line.me",
    "accounts.google.com",
    "api.login.yahoo.com",
    "appleid.apple.com",
    "auth.atlassian.com",
    "codeberg.org",
    "discord.com",
    "gitea.com",
    "github.com",
    "gitlab.com",
    "huggingface.co",
    "id.twitch.tv",
    "login.live.com",
    "login.salesforce.com",
    "orcid.org",
    "slack.com",
    "test.salesforce.com",
    "www.dropbox.com",
    "www.facebook.com",
    "www.linkedin.com",
    "www.paypal.com",
];
/// The same for Microsoft, where the first part of the path names a tenant. The id is that of
/// personal accounts.
const PUBLIC_TENANTS: [&str; 4] = [
    "9188040d-6c67-4c5b-b112-36a304b66dad",
    "common",
    "consumers",
    "organizations",
];

/// A URL in its plain form, without a slash at its end. Whoever answers there decides who logs in,
/// so it must be https unless it is on loopback.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Issuer {
    text: String,
    url: Url,
}

impl Issuer {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn host(&self) -> &str {
        self.url
            .host_str()
            .unwrap_or_default()
            .trim_end_matches('.')
    }

    /// Whether anyone can get an account there.
    pub fn is_public(&self) -> bool {
        let is_public_tenant = |tenant| {
            PUBLIC_TENANTS
                .iter()
                .any(|it| it.eq_ignore_ascii_case(tenant))
        };
        match self.host() {
            "login.microsoftonline.com" | "sts.windows.net" => {
                self.url.path().split('/').any(is_public_tenant)
            }
            host => PUBLIC_HOSTS.contains(&host),
        }
    }

    /// Whether `text` names this issuer.
    pub fn is(&self, text: &str) -> bool {
        Self::try_from(text.to_owned()).is_ok_and(|other| other.text == self.text)
    }

    /// Whether the issuer's discovery document may send the server, or a browser, to `url`.
    pub fn may_name(&self, url: &Url) -> bool {
        url.scheme() == "https" || (is_on_loopback(&self.url) && is_on_loopback(url))
    }
}

impl TryFrom<String> for Issuer {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_sound = |url: &Url| {
            let plain = format!("{}{}", url.origin().ascii_serialization(), url.path());
            (url.scheme() == "https" || is_on_loopback(url)) && plain == url.as_str()
        };
        let url = Url::parse(&text).ok().filter(is_sound);
        let url = url.ok_or(
            "the issuer must be an https URL with no query, like https://login.example.com",
        )?;
        if url.path().contains("/.well-known/") {
            return Err(
                "this is the address of a document; the issuer is the part before /.well-known",
            );
        }
        Ok(Self {
            text: url.as_str().trim_end_matches('/').to_owned(),
            url,
        })
    }
}

impl fmt::Display for Issuer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

fn is_on_loopback(url: &Url) -> bool {
    let is_local = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    is_local && ["http", "https"].contains(&url.scheme())
}
