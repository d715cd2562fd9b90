//! The checks of an ID token.

use devvm_protocol::IdToken;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::error::{Error, Result};
use super::keys::TokenSource;
use super::provider::Provider;
use crate::model::Claims;
use crate::settings::Purpose;

/// For an issuer whose clock differs from ours.
const LEEWAY: SignedDuration = SignedDuration::from_secs(30);
const GET_ANOTHER: &str = "get a new token; if this one is new, check the server's clock";
const ASK_THE_OPERATOR: &str =
    "ask the server's operator to compare server.toml with the provider's settings";

/// What a token says of itself. That serves only to choose the provider that is to check it.
pub fn unchecked_claims(token: &IdToken) -> Option<Claims> {
    jsonwebtoken::dangerous::insecure_decode_claims(token.expose()).ok()
}

impl Provider {
    /// For a token that a CI job has sent.
    pub async fn check_job_token(&self, token: &IdToken, now: Timestamp) -> Result<Claims> {
        self.check_token(token.expose(), TokenSource::Stranger, None, now)
            .await
    }

    pub(super) async fn check_token(
        &self,
        token: &str,
        source: TokenSource,
        nonce: Option<&str>,
        now: Timestamp,
    ) -> Result<Claims> {
        let mut claims = self.signed_claims(token, source).await?;
        self.check_parties(&claims)?;
        check_times(&claims, now)?;
        if nonce.is_some() && claims.text("nonce") != nonce {
            return Err(Error::bad_token(
                "has another nonce than this sign-in's",
                "sign in again, by the very link that devvm shows",
            ));
        }
        claims.forget_the_token();
        claims
            .0
            .insert("iss".to_owned(), self.settings.issuer.as_str().into());
        claims
            .0
            .insert("aud".to_owned(), self.settings.audience().into());
        Ok(claims)
    }

    fn check_parties(&self, claims: &Claims) -> Result<()> {
        let issuer = &self.settings.issuer;
        if !issuer.is(claims.issuer()) {
            let why = format!("is from the issuer {}, and not {issuer}", claims.issuer());
            return Err(Error::bad_token(why, ASK_THE_OPERATOR));
        }
        let audience = self.settings.audience();
        if !claims.has("aud", audience) {
            let seen = claims.0.get("aud").unwrap_or(&Value::Null);
            let why = format!("is for the audience {seen}, and not {audience:?}");
            return Err(Error::bad_token(
                why,
                "ask the issuer for a token with that audience",
            ));
        }
        if let Some(client) = claims.text("azp")
            && self.settings.purpose() == Purpose::People
            && client != audience
        {
            return Err(Error::bad_token(
                format_args!("was given to the client {client}"),
                ASK_THE_OPERATOR,
            ));
        }
        if claims.subject().is_empty() || claims.subject().contains(char::is_control) {
            return Err(Error::bad_token("names no subject", ASK_THE_OPERATOR));
        }
        Ok(())
    }
}

fn check_times(claims: &Claims, now: Timestamp) -> Result<()> {
    let Some(expiry) = time(claims, "exp")? else {
        return Err(Error::bad_token("has no expiry", ASK_THE_OPERATOR));
    };
    if expiry < now - LEEWAY {
        return Err(Error::bad_token(
            format_args!("expired at {expiry}"),
            GET_ANOTHER,
        ));
    }
    if let Some(start) = time(claims, "nbf")?.max(time(claims, "iat")?)
        && start > now + LEEWAY
    {
        let why = format!("is not valid before {start}, and the server's time is {now:.0}");
        return Err(Error::bad_token(
            why,
            "check the server's clock, and the issuer's",
        ));
    }
    Ok(())
}

fn time(claims: &Claims, name: &str) -> Result<Option<Timestamp>> {
    let read = |value: &Value| {
        let time = value
            .as_f64()
            .and_then(|seconds| Timestamp::from_second(seconds as i64).ok());
        time.ok_or_else(|| {
            Error::bad_token(
                format_args!("has an `{name}` that is no time"),
                ASK_THE_OPERATOR,
            )
        })
    };
    claims.0.get(name).map(read).transpose()
}
