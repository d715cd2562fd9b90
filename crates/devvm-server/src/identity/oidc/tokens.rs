//! Asking a provider for a person's tokens, and finding out from them who that is.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use super::error::{Error, Result};
use super::http::{self, PATIENCE};
use super::keys::TokenSource;
use super::provider::Provider;
use crate::model::{Claims, PersonClaims};

/// Long, because a provider may have replaced the refresh token by the time that we give up.
const REFRESH_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
pub struct Tokens {
    access_token: String,
    /// A refresh need not bring one.
    id_token: Option<String>,
    /// After a refresh, it is absent if the old one still serves.
    pub refresh_token: Option<String>,
}

impl Provider {
    pub async fn refresh(&self, refresh_token: &str) -> Result<Tokens> {
        let form = [
            ("grant_type", "refresh_token"),
            ("refresh_token", refresh_token),
        ];
        self.ask_for_tokens(&form, REFRESH_PATIENCE).await
    }

    /// After a sign-in.
    pub async fn identify(
        &self,
        tokens: &Tokens,
        nonce: Option<&str>,
        now: Timestamp,
    ) -> Result<PersonClaims> {
        let Some(id_token) = &tokens.id_token else {
            return Err(Error::BadAnswer("gave no ID token".to_owned()));
        };
        let claims = self
            .check_token(id_token, TokenSource::Provider, nonce, now)
            .await?;
        self.add_userinfo(claims, tokens).await
    }

    /// After a refresh.
    pub async fn identify_again(
        &self,
        tokens: &Tokens,
        earlier: &PersonClaims,
        now: Timestamp,
    ) -> Result<PersonClaims> {
        let identity = match tokens.id_token {
            Some(_) => self.identify(tokens, None, now).await?,
            None => {
                self.add_userinfo(earlier.token_claims.clone(), tokens)
                    .await?
            }
        };
        if identity.claims.subject() != earlier.claims.subject() {
            return Err(Error::BadAnswer("answered about another person".to_owned()));
        }
        Ok(identity)
    }

    /// Some providers tell a person's groups only there.
    async fn add_userinfo(
        &self,
        mut token_claims: Claims,
        tokens: &Tokens,
    ) -> Result<PersonClaims> {
        let mut claims = Claims::default();
        if let Some(endpoint) = &self.document().await?.userinfo_endpoint {
            let url = self.address(Some(endpoint), "userinfo_endpoint")?;
            let request = self
                .http
                .client()
                .await?
                .get(url)
                .bearer_auth(&tokens.access_token);
            claims = http::send(request, PATIENCE)
                .await?
                .success("a person's claims")?;
            if claims.subject() != token_claims.subject() {
                return Err(Error::BadAnswer("answered about another person".to_owned()));
            }
            claims.forget_the_token();
        }
        let is_the_tokens = |name: &str| ["iss", "aud", "sub"].contains(&name);
        token_claims
            .0
            .retain(|name, _| is_the_tokens(name) || !claims.0.contains_key(name));
        claims.0.extend(token_claims.0.clone());
        Ok(PersonClaims {
            claims,
            token_claims,
        })
    }

    pub(super) async fn ask_for_tokens(
        &self,
        form: &[(&str, &str)],
        patience: Duration,
    ) -> Result<Tokens> {
        let url = self.address(
            self.document().await?.token_endpoint.as_ref(),
            "token_endpoint",
        )?;
        let auth = self.usual_auth().await?;
        self.post(url, form, auth, "tokens", patience).await
    }
}
