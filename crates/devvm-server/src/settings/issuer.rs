//! An identity provider's address.

use std::fmt;

use serde::Deserialize;
use url::{Host, Url};

/// A URL in its plain form, without a slash at its end. Whoever answers there decides who logs in,
/// so it must be https unless it is on loopback.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Issuer {
    text: String,
    is_on_loopback: bool,
}

impl Issuer {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether `text` names this issuer.
    pub fn is(&self, text: &str) -> bool {
        Self::try_from(text.to_owned()).is_ok_and(|other| other == *self)
    }

    /// Whether the issuer's discovery document may send the server, or a browser, to `url`.
    pub fn may_name(&self, url: &Url) -> bool {
        url.scheme() == "https" || (self.is_on_loopback && is_on_loopback(url))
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
            is_on_loopback: is_on_loopback(&url),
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
