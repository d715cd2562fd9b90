//! Where a server is, and how to know that it is the right one.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::text::{excerpt, unwrap_paste};
use crate::{Address, Announcement, Digest, Invalid};

/// The common name of every server's own CA.
pub const CA_NAME: &str = "devvm-server CA";

/// A client with a pin offers this beside `http/1.1`, and gets the server's own certificate even
/// where the operator has added another. So adding one locks out no VM that is already enrolled.
pub const PINNED_ALPN: &[u8] = b"devvm-pinned";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Endpoint {
    pub address: Address,
    pub trust: Trust,
    /// What a discovery string last gave, so that a server that has not moved needs no AWS.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<ServerUrl>,
    /// What the server last said of itself.
    #[serde(default, skip_serializing_if = "Announcement::is_empty")]
    pub announced: Announcement,
}

impl Endpoint {
    pub fn new(address: impl Into<Address>, trust: Trust) -> Self {
        Self {
            address: address.into(),
            trust,
            found: Vec::new(),
            announced: Announcement::default(),
        }
    }

    /// Those that are known without a search.
    pub fn urls(&self) -> &[ServerUrl] {
        if self.found.is_empty() {
            self.address.listed()
        } else {
            &self.found
        }
    }

    /// `urls`, and then the others that the server has announced. A discovery string gets no
    /// others, since a search finds a server that has moved.
    pub fn urls_to_try(&self) -> Vec<ServerUrl> {
        let mut urls = self.urls().to_vec();
        if let Address::Listed(given) = &self.address {
            let announced = self.announced.urls.iter();
            urls.extend(announced.filter(|url| !given.contains(url)).cloned());
        }
        urls
    }

    /// The server must have one of these. There are none if it is trusted in another way.
    pub fn pins(&self) -> Vec<Digest> {
        let Trust::Pin(own) = self.trust else {
            return Vec::new();
        };
        let others = self.announced.pins.iter().filter(|pin| **pin != own);
        std::iter::once(own).chain(others.copied()).collect()
    }

    /// Takes in what the server has announced at the URL `reached`. A pin that it no longer
    /// announces is trusted no more.
    pub fn follow(&mut self, announced: Announcement, reached: &ServerUrl) {
        if let (Trust::Pin(pin), Some(signing)) = (&mut self.trust, announced.pins.first()) {
            *pin = *signing;
        }
        // The given address may be a tunnel or a NAT's, so it stays until another has had to serve.
        if let Address::Listed(given) = &mut self.address
            && !given.contains(reached)
        {
            *given = vec![reached.clone()];
        }
        self.announced = announced;
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// The digest of a public key (SPKI) in the server's chain. Names and dates are not checked.
    Pin(Digest),
    /// CA certificates, as PEM.
    Roots(String),
    /// The platform's trust store.
    Platform,
}

text_type! {
    /// `https://host[:port]`, in one spelling.
    ServerUrl
}

impl ServerUrl {
    pub fn host(&self) -> Host {
        Host::exactly(self.url().host_str().unwrap_or_default())
            .expect("checked when it was parsed")
    }

    pub fn port(&self) -> u16 {
        self.url().port().unwrap_or(443)
    }

    /// The host and port, as messages name a server.
    pub fn authority(&self) -> &str {
        self.0.trim_start_matches("https://")
    }

    fn url(&self) -> Url {
        Url::parse(&self.0).expect("checked when it was parsed")
    }
}

impl FromStr for ServerUrl {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let text = unwrap_paste(text);
        check_has_no_secret(text)?;
        let refuse = |why: &str| {
            invalid!(
                "{} is not a URL like https://salt.example.com:9999: {why}",
                excerpt(text)
            )
        };
        let scheme = if text.contains("://") { "" } else { "https://" };
        let url = Url::parse(&format!("{scheme}{text}")).map_err(|e| refuse(&e.to_string()))?;
        if url.scheme() != "https" {
            return Err(refuse("devvm speaks only https"));
        }
        if url.path() != "/" || url.query().is_some() || url.fragment().is_some() {
            return Err(refuse("it must end after the port"));
        }
        // Percent escapes in the host may decode to characters that are not allowed. The decoded
        // form is what is stored, so it is checked too.
        let origin = url.origin().ascii_serialization();
        check_has_no_secret(&origin)?;
        Host::exactly(url.host_str().unwrap_or_default())?;
        Ok(Self(origin))
    }
}

/// The error does not quote the text, which may hold a password.
fn check_has_no_secret(text: &str) -> Result<(), Invalid> {
    if text.contains(['@', '=']) || crate::redact(text) != text {
        return Err(invalid!(
            "a server's URL cannot hold a user name, password, key or query"
        ));
    }
    Ok(())
}

text_type! {
    /// A host name or an IP address, without brackets or a port.
    Host
}

impl From<std::net::IpAddr> for Host {
    fn from(address: std::net::IpAddr) -> Self {
        Self(address.to_string())
    }
}

impl FromStr for Host {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Self::exactly(unwrap_paste(text))
    }
}

impl Host {
    fn exactly(text: &str) -> Result<Self, Invalid> {
        let host = text.to_ascii_lowercase();
        if let Ok(address) = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>() {
            return Ok(address.into());
        }
        let fits = |b: u8| b.is_ascii_alphanumeric() || b".-_".contains(&b);
        if !(1..=253).contains(&host.len()) || !host.bytes().all(fits) {
            return Err(invalid!(
                "{} is not a host name or IP address alone",
                excerpt(text)
            ));
        }
        Ok(Self(host))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_follows_its_server_and_forgets_a_pin_that_is_withdrawn() {
        let [tunnel, first, second] =
            ["t:1", "a:1", "b:2"].map(|url| url.parse::<ServerUrl>().unwrap());
        let [old, new] = ["old", "new"].map(Digest::of);
        let mut endpoint = Endpoint::new(tunnel.clone(), Trust::Pin(old));

        let both = vec![first.clone(), second.clone()];
        endpoint.follow(Announcement::new(both, vec![old, new]), &tunnel);
        assert_eq!(endpoint.urls_to_try(), [tunnel, first, second.clone()]);
        assert_eq!(endpoint.pins(), [old, new]);

        endpoint.follow(Announcement::new(vec![second.clone()], vec![new]), &second);
        assert_eq!(endpoint.urls_to_try(), [second]);
        assert_eq!(endpoint.pins(), [new]);
    }

    #[test]
    fn announced_pins_mean_nothing_to_a_client_that_goes_by_none() {
        let url: ServerUrl = "a:1".parse().unwrap();
        let mut endpoint = Endpoint::new(url.clone(), Trust::Platform);
        endpoint.follow(
            Announcement::new(vec![url.clone()], vec![Digest::of("ca")]),
            &url,
        );
        assert_eq!((endpoint.pins(), endpoint.trust), (vec![], Trust::Platform));
    }

    #[test]
    fn one_server_has_one_spelling() {
        for text in [
            "https://salt.test:9999",
            " HTTPS://Salt.Test:9999/\r\n",
            "salt.test:9999",
        ] {
            assert_eq!(
                text.parse::<ServerUrl>().unwrap().as_str(),
                "https://salt.test:9999"
            );
        }
        let url: ServerUrl = "https://[::1]".parse().unwrap();
        assert_eq!((url.host().as_str(), url.port()), ("::1", 443));
    }

    #[test]
    fn a_url_is_https_and_holds_nothing_else() {
        for (text, why) in [
            ("http://salt.test", "only https"),
            ("https://salt.test/hook/dev/service", "end after the port"),
            ("https://me:hunter2@salt.test", "password"),
            ("https://salt.test:99999", "port"),
            ("https://%64evvm_key_hunter2aaaaaaaaaaaaaaaaaaaaaaaa", "key"),
            ("devvm_key_tǛaaaaaaaaaaaaaaaaaaaaaaaa", "key"),
            ("https://salt.test`:9999", "not a host name"),
            ("https://'salt.test':9999", "not a host name"),
            ("x\"\\", "not a host name"),
        ] {
            let error = text.parse::<ServerUrl>().unwrap_err().to_string();
            assert!(error.contains(why) && !error.contains("hunter2"), "{error}");
        }
    }
}
