//! Where a server is: one URL, several, or a way to find them.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Discovery, Invalid, ServerUrl};

/// For a discovery string without `port`.
const DEFAULT_PORT: u16 = 9999;

/// As text: URLs between commas, or a discovery string. `Display` masks the secrets of the latter.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Address {
    /// At least one URL, and all of one registry.
    Listed(Vec<ServerUrl>),
    Discovered(Discovery),
}

impl Address {
    /// The URLs that need no looking for.
    pub fn listed(&self) -> &[ServerUrl] {
        match self {
            Self::Listed(urls) => urls,
            Self::Discovered(_) => &[],
        }
    }

    /// Whether both name the same server. A list may have grown, and secrets may have changed.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.listed().iter().any(|url| other.listed().contains(url))
            || self.to_string() == other.to_string()
    }

    /// The server's name in messages.
    pub fn name(&self) -> String {
        self.to_string().replace("https://", "")
    }

    pub fn expose(&self) -> String {
        match self {
            Self::Listed(_) => self.to_string(),
            Self::Discovered(discovery) => discovery.expose(),
        }
    }
}

impl Discovery {
    /// The server at an address that this string has found.
    pub fn url_at(&self, address: IpAddr) -> ServerUrl {
        let socket = SocketAddr::new(address, self.port().unwrap_or(DEFAULT_PORT));
        socket
            .to_string()
            .parse()
            .expect("an address and a port are a URL")
    }
}

impl From<ServerUrl> for Address {
    fn from(url: ServerUrl) -> Self {
        Self::Listed(vec![url])
    }
}

impl FromStr for Address {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if Discovery::is_meant_by(text) {
            return text.parse().map(Self::Discovered);
        }
        text.split(',')
            .map(str::parse)
            .collect::<Result<_, _>>()
            .map(Self::Listed)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Listed(urls) => f.write_str(
                &urls
                    .iter()
                    .map(ServerUrl::as_str)
                    .collect::<Vec<_>>()
                    .join(","),
            ),
            Self::Discovered(discovery) => discovery.fmt(f),
        }
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.expose())
    }
}

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(
            untagged,
            expecting = "a server is a URL, a list of URLs or a discovery string"
        )]
        enum Written {
            One(String),
            Several(Vec<String>),
        }
        let parsed = match Written::deserialize(from)? {
            Written::One(text) => text.parse(),
            Written::Several(all)
                if all.len() > 1 && all.iter().any(|t| Discovery::is_meant_by(t)) =>
            {
                Err(invalid!(
                    "a discovery string cannot be one of several servers"
                ))
            }
            Written::Several(all) => all.join(",").parse(),
        };
        parsed.map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_found_address_gets_its_port_and_brackets() {
        let url = |more: &str, address: &str| {
            let discovery: Discovery = format!("provider=aws tag:a=b {more}").parse().unwrap();
            discovery.url_at(address.parse().unwrap()).to_string()
        };
        assert_eq!(url("", "2001:db8::1"), "https://[2001:db8::1]:9999");
        assert_eq!(url("port=8443", "10.0.0.1"), "https://10.0.0.1:8443");
    }

    #[test]
    fn a_list_reads_the_same_as_text_and_as_an_array() {
        let list: Address = serde_json::from_str(r#"["a:1", "https://B:2/"]"#).unwrap();
        assert_eq!("https://a:1, b:2".parse(), Ok(list.clone()));
        assert!(list.overlaps(&"b:2".parse().unwrap()) && !list.overlaps(&"b:1".parse().unwrap()));
    }
}
