//! How a guest gets the Salt that its master has.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::text::{excerpt, unwrap_paste};

/// The answer to `GET /v1/vm/salt-installer`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SaltInstaller {
    /// The master's version, such as `3006.30`.
    pub version: String,
    /// Absent for Salt's own repository.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub mirror: Option<Mirror>,
    /// Salt's bootstrap script.
    pub script: String,
}

text_type! {
    /// The URL of a copy of Salt's package repository. Salt's bootstrap script puts it into
    /// commands unquoted, so it has only plain characters.
    Mirror
}

/// The key that signs the packages comes from the mirror too, so it must be reached over TLS.
const SCHEME: &str = "https://";

impl Mirror {
    pub fn without_scheme(&self) -> &str {
        &self.0[SCHEME.len()..]
    }
}

impl FromStr for Mirror {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let url = url::Url::parse(unwrap_paste(text));
        let url = url.map_err(|error| invalid!("{} is no URL: {error}", excerpt(text)))?;
        let url = url.as_str().trim_end_matches('/');
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._/:".contains(c);
        match url.strip_prefix(SCHEME) {
            Some(rest) if rest.chars().all(is_plain) => Ok(Self(url.to_owned())),
            Some(_) => Err(invalid!(
                "a mirror's URL may hold only letters, digits and -._/: and so no password"
            )),
            None => Err(invalid!(
                "a mirror's URL must start with {SCHEME}, since guests trust the key that it serves"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_mirror_is_a_plain_url_with_tls() {
        let mirror: Mirror = " HTTPS://Mirror.example.com:8443/salt/\r\n"
            .parse()
            .unwrap();
        assert_eq!(mirror.without_scheme(), "mirror.example.com:8443/salt");
        for text in ["http://a", "a/b", "https://me:secret@a", "https://a/$(b)"] {
            let error = text.parse::<Mirror>().unwrap_err();
            assert!(!error.0.contains("secret"), "{error}");
        }
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn no_shell_or_sed_would_act_on_a_mirror(rest in "a(/|b|#|&|\\PC){0,6}") {
            if let Ok(mirror) = format!("https://{rest}").parse::<Mirror>() {
                prop_assert!(!mirror.as_str().contains(|c| " #&$`'\"\\;|*".contains(c)));
            }
        }
    }
}
