//! A server's URL, and host names.

use std::str::FromStr;

use url::Url;

use crate::Invalid;
use crate::text::{excerpt, unwrap_paste};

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
