//! Which proxy a call goes through. The rules are curl's, and the system's own settings are not
//! read.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Url;

/// Of each list, the first variable that is set and not empty counts.
const PROXY_VARIABLES: [&str; 4] = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
const EXCEPTION_VARIABLES: [&str; 2] = ["no_proxy", "NO_PROXY"];

const SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];

/// A proxy, and the hosts that are reached without it. Its address may hold a password, which only
/// serializing reveals.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Proxy {
    /// The variable that named this proxy.
    variable: String,
    address: String,
    exceptions: String,
}

impl Proxy {
    /// The proxy that this process's environment names, if any.
    pub fn from_environment() -> Option<Self> {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// A proxy that was stored at a join. The exceptions of this process's environment count too.
    pub fn recalled(mut self) -> Self {
        self.variable += " at the last join";
        match first_set(&EXCEPTION_VARIABLES, |name| std::env::var(name).ok()) {
            Some((_, all)) if all == "*" => self.exceptions = all,
            Some((_, more)) if self.exceptions != "*" => self.exceptions += &format!(",{more}"),
            _ => {}
        }
        self
    }

    fn from_variables(look_up: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let (variable, address) = first_set(&PROXY_VARIABLES, &look_up)?;
        let (_, exceptions) = first_set(&EXCEPTION_VARIABLES, &look_up).unwrap_or_default();
        Some(Self {
            variable,
            address,
            exceptions,
        })
    }

    pub(crate) fn is_used_for(&self, host: &str) -> bool {
        let is_excepted = self.exceptions == "*"
            || (self.exceptions.split([',', ' ', '\t'])).any(|entry| covers(entry, host));
        !is_excepted
    }

    pub(crate) fn url(&self) -> Result<Url, String> {
        let with_scheme = if self.address.contains("://") {
            self.address.clone()
        } else {
            format!("http://{}", self.address)
        };
        let variable = &self.variable;
        let url: Url = (with_scheme.parse())
            .map_err(|error| format!("{variable} is not the URL of a proxy: {error}"))?;
        if !SCHEMES.contains(&url.scheme()) {
            let known = SCHEMES.join(", ");
            return Err(format!("{variable} must start with one of {known}"));
        }
        Ok(url)
    }
}

/// The name and the value of the first of these variables that is not empty.
fn first_set(names: &[&str], look_up: impl Fn(&str) -> Option<String>) -> Option<(String, String)> {
    names.iter().find_map(|name| {
        let value = look_up(name)?.trim().to_owned();
        (!value.is_empty()).then(|| (name.to_string(), value))
    })
}

/// Whether one entry of `NO_PROXY` names this host, a domain above it, or a network that holds it.
fn covers(entry: &str, host: &str) -> bool {
    let plain = |name: &str| name.trim_matches(['.', '[', ']']).to_ascii_lowercase();
    let entry = plain(entry);
    let host = plain(host);
    match host.parse::<IpAddr>() {
        Ok(address) => match entry.parse::<IpNet>() {
            Ok(network) => network.contains(&address),
            Err(_) => entry.parse() == Ok(address),
        },
        Err(_) => host == entry || host.ends_with(&format!(".{entry}")),
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Ok(url) = self.url() {
            let host_and_port = &url[url::Position::BeforeHost..url::Position::AfterPort];
            write!(f, "{host_and_port} ")?;
        }
        write!(f, "from {}", self.variable)
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Proxy({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(variables: &[(&str, &str)]) -> Option<Proxy> {
        Proxy::from_variables(|wanted| {
            let (_, value) = variables.iter().find(|(name, _)| *name == wanted)?;
            Some(value.to_string())
        })
    }

    #[test]
    fn lower_case_wins_and_an_empty_variable_is_not_set() {
        let chosen = |variables| proxy(variables).map(|proxy| proxy.to_string());
        let both = [("HTTPS_PROXY", "upper:1"), ("https_proxy", "lower:2")];
        assert_eq!(chosen(&both).unwrap(), "lower:2 from https_proxy");
        let empty = [("https_proxy", ""), ("ALL_PROXY", "socks5h://me:pw@all:3")];
        assert_eq!(chosen(&empty).unwrap(), "all:3 from ALL_PROXY");
        assert_eq!(chosen(&[("http_proxy", "plain:4")]), None);
    }

    #[test]
    fn exceptions_are_read_as_curl_reads_them() {
        for (exceptions, host, is_used) in [
            ("", "salt.example.com", true),
            ("*", "10.0.0.1", false),
            ("*", "salt", false),
            ("a, Example.COM", "salt.example.com", false),
            ("a .example.com", "example.com.", false),
            ("example.com", "badexample.com", true),
            ("10.0.0.0/8", "10.1.2.3", false),
            ("10.0.0.0/8", "11.1.2.3", true),
            ("0.1", "10.0.0.1", true),
            ("::1", "[::1]", false),
        ] {
            let proxy = proxy(&[("https_proxy", "p:1"), ("no_proxy", exceptions)]).unwrap();
            assert_eq!(proxy.is_used_for(host), is_used, "{exceptions} {host}");
        }
    }

    #[test]
    fn a_bad_address_is_refused_by_its_variable_without_its_password() {
        for address in ["ftp://me:secret@p", "http://me:secret@p:port"] {
            let why = proxy(&[("ALL_PROXY", address)]).unwrap().url().unwrap_err();
            assert!(
                why.contains("ALL_PROXY") && !why.contains("secret"),
                "{why}"
            );
        }
    }
}
