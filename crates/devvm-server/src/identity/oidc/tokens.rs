//! Asking a provider for a person's tokens, and finding out from them who that is.

use std::time::Duration;

use devvm_local::{Failure, input};
use jiff::Timestamp;
use reqwest::header::CONTENT_TYPE;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::error::{Error, Result};
use super::http::{self, PATIENCE};
use super::keys::TokenSource;
use super::provider::Provider;
use crate::blocking::blocking;
use crate::model::{Claims, PersonClaims};

/// Long, because a provider may have replaced the refresh token by the time that we give up.
const REFRESH_PATIENCE: Duration = Duration::from_secs(30);
const SECRET_FIELDS: [&str; 4] = ["code", "code_verifier", "device_code", "refresh_token"];

#[derive(Deserialize)]
pub struct Tokens {
    access_token: String,
    /// A refresh need not bring one.
    id_token: Option<String>,
    /// After a refresh, it is absent if the old one still serves.
    pub refresh_token: Option<String>,
}

#[derive(Deserialize)]
struct OAuthError {
    error: String,
    error_description: Option<String>,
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
            return Err(Error::Unavailable("gave no ID token".to_owned()));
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
            return Err(Error::Unavailable(
                "answered about another person".to_owned(),
            ));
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
                return Err(Error::Unavailable(
                    "answered about another person".to_owned(),
                ));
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
        self.post(url, form, "tokens", patience).await
    }

    /// Sends a form in the name of our client. `what` names the answer in a message.
    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        url: Url,
        form: &[(&str, &str)],
        what: &str,
        patience: Duration,
    ) -> Result<T> {
        let client_id = self.settings.audience();
        let secret = self.client_secret().await?;
        let secret = secret.as_ref().map(ExposeSecret::expose_secret);
        let mut request = self.http.client().await?.post(url);
        let mut fields = [form, &[("client_id", client_id)]].concat();
        match secret {
            Some(secret) if self.takes_basic_auth().await? => {
                request = request.basic_auth(form_encoded(client_id), Some(form_encoded(secret)));
            }
            Some(secret) => fields.push(("client_secret", secret)),
            None => {}
        }
        let body = serde_urlencoded::to_string(fields).expect("they are pairs of text");
        let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded");

        let answer = http::send(request.body(body), patience).await?;
        match answer.json::<OAuthError>() {
            Some(error) if matches!(answer.status.as_u16(), 400 | 401 | 403 | 428) => {
                let sent = form.iter().filter(|(name, _)| SECRET_FIELDS.contains(name));
                let secrets: Vec<_> = sent.map(|(_, value)| *value).chain(secret).collect();
                Err(Error::Refused {
                    code: without(&secrets, &error.error),
                    description: error.error_description.map(|text| without(&secrets, &text)),
                })
            }
            _ => answer.success(what),
        }
    }

    /// The secret's file is read at each use, so a new one needs no reload.
    pub(super) async fn client_secret(&self) -> Result<Option<SecretString>> {
        let Some(path) = self.settings.client_secret_file.clone() else {
            return Ok(None);
        };
        let read = move || match input::read_file(&path)?.trim() {
            "" => Err(Failure::new(format_args!("{} is empty", path.display()))),
            secret => Ok(Some(secret.into())),
        };
        blocking(read).await.map_err(Error::BadFile)
    }

    /// The standard makes it the default.
    async fn takes_basic_auth(&self) -> Result<bool> {
        let document = self.document().await?;
        let methods = document.token_endpoint_auth_methods_supported.as_ref();
        Ok(methods.is_none_or(|all| all.iter().any(|method| method == "client_secret_basic")))
    }
}

fn form_encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// The start of a provider's message, which may quote what we sent it.
fn without(secrets: &[&str], text: &str) -> String {
    let mut text = text.to_owned();
    for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
        text = text
            .replace(secret, "***")
            .replace(&form_encoded(secret), "***");
    }
    text.chars().filter(|c| !c.is_control()).take(300).collect()
}
