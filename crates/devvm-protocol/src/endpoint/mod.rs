//! Where a server is, and how to know that it is the right one.

mod address;
mod announcement;
mod url;

use serde::{Deserialize, Serialize};

pub use self::address::Address;
pub use self::announcement::Announcement;
pub use self::url::{Host, ServerUrl};
use crate::Digest;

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

    /// The URLs that are known without a search.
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

    /// The server must have one of these pins. There are none if it is trusted in another way.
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
}
