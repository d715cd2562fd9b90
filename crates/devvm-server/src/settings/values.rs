//! The kinds of value that server.toml has, each checked as it is read.

use std::fmt;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use devvm_protocol::{Discovery, Host};
use serde::Deserialize;
use url::{Position, Url};

/// `Display` leaves a password out.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Database {
    Sqlite(PathBuf),
    Postgres(Url),
}

impl Database {
    /// Whether other servers may use the database too.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    pub fn beneath(&self, folder: &Path) -> Self {
        match self {
            Self::Sqlite(path) => Self::Sqlite(folder.join(path)),
            Self::Postgres(_) => self.clone(),
        }
    }
}

impl TryFrom<String> for Database {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or_default();
        let database = match scheme.to_ascii_lowercase().as_str() {
            "sqlite" if !rest.is_empty() => Some(Self::Sqlite(rest.into())),
            "postgres" | "postgresql" => {
                // Unescaped, these characters would make a part of the password parse as the host
                // or the database's name, which messages show.
                let before_host = rest.rsplit_once('@').map_or("", |(before, _)| before);
                if before_host.contains(['/', '?', '#']) {
                    return Err(
                        "write / ? # and @ in a password or an option as %2F %3F %23 and %40",
                    );
                }
                text.parse().ok().map(Self::Postgres)
            }
            _ => None,
        };
        database.ok_or("the database must be like sqlite://devvm.db or postgres://USER@HOST/NAME")
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => {
                write!(
                    f,
                    "postgres://{}",
                    &url[Position::BeforeHost..Position::AfterPath]
                )
            }
        }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct MasterName(String);

impl MasterName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for MasterName {
    fn default() -> Self {
        Self("main".to_owned())
    }
}

impl TryFrom<String> for MasterName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let host = text
            .parse::<Host>()
            .map_err(|_| "`name` may hold only a-z, 0-9, '.', '_' and '-'")?;
        Ok(Self(host.to_string()))
    }
}

/// A list, or one entry alone.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "Texts")]
pub struct Masters(pub Vec<MasterAddress>);

#[derive(Debug, Clone, PartialEq)]
pub enum MasterAddress {
    Host(Host),
    Discovered(Discovery),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "this is a text in quotes, or a list of them")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

impl Texts {
    fn into_list(self) -> Vec<String> {
        match self {
            Self::One(text) => vec![text],
            Self::Several(texts) => texts,
        }
    }
}

/// At least one address with its port.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(try_from = "Texts")]
pub struct Sockets(pub Vec<SocketAddr>);

impl TryFrom<Texts> for Sockets {
    type Error = String;

    fn try_from(texts: Texts) -> Result<Self, String> {
        let texts = texts.into_list();
        if texts.is_empty() {
            return Err("the list needs an address, such as \"0.0.0.0:9999\"".to_owned());
        }
        let sockets = texts.iter().map(|text| text.trim().parse::<SocketAddr>());
        let sockets = sockets.collect::<Result<_, _>>();
        sockets.map(Self).map_err(|error| error.to_string())
    }
}

impl TryFrom<Texts> for Masters {
    type Error = String;

    fn try_from(texts: Texts) -> Result<Self, String> {
        let texts = texts.into_list();
        texts
            .iter()
            .map(|text| text.parse())
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl FromStr for MasterAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = match Discovery::is_meant_by(text) {
            true => text.parse().map(Self::Discovered),
            false => text.parse().map(Self::Host),
        };
        match parsed.map_err(|error| error.to_string())? {
            Self::Discovered(discovery) if discovery.port().is_some() => Err(
                "a master's ports are `ret_port` and `publish_port`, so leave `port` out"
                    .to_owned(),
            ),
            address => Ok(address),
        }
    }
}

impl fmt::Display for MasterAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host(host) => host.fmt(f),
            Self::Discovered(discovery) => discovery.fmt(f),
        }
    }
}

/// The scheme, host and port of an STS endpoint. Whoever answers there decides who logs in, so it
/// must be https unless it is on loopback.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Origin(pub Url);

impl TryFrom<String> for Origin {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_sound = |url: &Url| {
            let is_local = url
                .host_str()
                .is_some_and(|host| ["127.0.0.1", "[::1]"].contains(&host));
            (url.scheme() == "https" || is_local)
                && format!("{}/", url.origin().ascii_serialization()) == url.as_str()
        };
        let url = Url::parse(&text).ok().filter(is_sound);
        url.map(Self).ok_or(
            "the endpoint must be https and a host, like https://sts.us-east-1.amazonaws.com",
        )
    }
}

/// For serde, as the default of a switch.
pub(super) fn yes() -> bool {
    true
}
