//! An OpenID Connect ID token, such as a CI system gives each job.

use std::str::FromStr;

use secrecy::{ExposeSecret, SecretString};

use crate::Invalid;
use crate::text::unwrap_paste;

/// Text in the form of a JWT. Only a server checks more than that. Serde writes it in the clear.
#[derive(Clone, Debug)]
pub struct IdToken(SecretString);

impl IdToken {
    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

impl FromStr for IdToken {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let text = unwrap_paste(text);
        // A token that is copied from a header starts with that word.
        let words = text.split_whitespace();
        let words = words.skip_while(|word| word.eq_ignore_ascii_case("bearer"));
        let word: String = words.collect();
        let fits = |b: u8| b.is_ascii_alphanumeric() || b"-_.".contains(&b);
        if word.split('.').count() != 3 || !word.bytes().all(fits) {
            return Err(invalid!(
                "this is not an ID token, which is three parts in base64url with dots between them"
            ));
        }
        Ok(Self(word.into()))
    }
}

serde_as_text!([] IdToken, expose);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_token_is_the_clean_one_and_is_never_quoted() {
        let token: IdToken = "\u{feff}\"aGVhZA.Ym9k\r\neQ.c2ln\"\r\n".parse().unwrap();
        assert_eq!(token.expose(), "aGVhZA.Ym9keQ.c2ln");
        let from_header: IdToken = "Bearer aGVhZA.Ym9keQ.c2ln".parse().unwrap();
        assert_eq!(from_header.expose(), token.expose());
        assert!(!format!("{token:?}").contains("c2ln"));
        for text in ["null", "aGVhZA.c2ln", "{\"value\":\"a.b.c2ln\"}"] {
            let why = text.parse::<IdToken>().unwrap_err().to_string();
            assert!(
                why.contains("three parts") && !why.contains("c2ln"),
                "{why}"
            );
        }
    }
}
