//! The ids by which people and the database name a service key or a login. Each is the first 12 hex
//! digits of the credential's digest, so it is no secret.

use std::str::FromStr;

use crate::text::{excerpt, unwrap_paste};
use crate::{Invalid, LoginToken, ServiceKey};

text_type! {
    /// Names a service key. People paste these, so letter case and surrounding spaces do not count.
    KeyId
}

text_type! {
    /// Names a login. People paste these, so letter case and surrounding spaces do not count.
    LoginId
}

impl KeyId {
    pub fn of(key: &ServiceKey) -> Self {
        Self(key.digest().short())
    }
}

impl LoginId {
    pub fn of(token: &LoginToken) -> Self {
        Self(token.digest().short())
    }
}

impl FromStr for KeyId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        twelve_digits("service key", text).map(Self)
    }
}

impl FromStr for LoginId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        twelve_digits("login", text).map(Self)
    }
}

fn twelve_digits(kind: &str, text: &str) -> Result<String, Invalid> {
    let id = unwrap_paste(text).to_ascii_lowercase();
    if id.len() != 12 || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(invalid!(
            "no {kind} has the id {}: an id is 12 hex digits",
            excerpt(text)
        ));
    }
    Ok(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_id_is_the_clean_id() {
        let id = LoginId::of(&LoginToken::generate());
        let pasted = format!("\u{feff} {}\r\n", id.as_str().to_uppercase());
        assert_eq!(pasted.parse(), Ok(id));
    }

    #[test]
    fn a_credential_in_place_of_its_id_is_refused_and_not_quoted() {
        let token = LoginToken::generate();
        let error = token.expose().parse::<LoginId>().unwrap_err().to_string();
        assert!(error.contains("12 hex digits"), "{error}");
        assert!(!error.contains(&token.expose()[12..]), "{error}");
    }
}
