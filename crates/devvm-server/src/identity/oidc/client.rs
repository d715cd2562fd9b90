//! Sending a provider a form in the name of our client.

use std::time::Duration;

use devvm_local::{Failure, input};
use reqwest::header::CONTENT_TYPE;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::error::{Error, Result};
use super::http;
use super::provider::Provider;
use crate::blocking::blocking;

const SECRET_FIELDS: [&str; 4] = ["code", "code_verifier", "device_code", "refresh_token"];

/// Where a request has the client's id and secret. Okta refuses one that has them in both places.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClientAuth {
    Header,
    Form,
}

/// The other names are Okta's, for a client that it does not know.
#[derive(Deserialize)]
struct OAuthError {
    #[serde(alias = "errorCode")]
    error: String,
    #[serde(alias = "errorSummary")]
    error_description: Option<String>,
}

impl Provider {
    pub(super) async fn usual_auth(&self) -> Result<ClientAuth> {
        let has_secret = self.settings.client_secret_file.is_some();
        match has_secret
            && self
                .document()
                .await?
                .takes_auth_method("client_secret_basic")
        {
            true => Ok(ClientAuth::Header),
            false => Ok(ClientAuth::Form),
        }
    }

    /// `what` names the answer in a message.
    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        url: Url,
        form: &[(&str, &str)],
        auth: ClientAuth,
        what: &str,
        patience: Duration,
    ) -> Result<T> {
        let client_id = self.settings.audience();
        let secret = self.client_secret().await?;
        let secret = secret.as_ref().map(ExposeSecret::expose_secret);
        let mut request = self.http.client().await?.post(url);
        let mut fields = form.to_vec();
        match auth {
            ClientAuth::Header => {
                request = request.basic_auth(form_encoded(client_id), secret.map(form_encoded));
            }
            ClientAuth::Form => {
                fields.push(("client_id", client_id));
                fields.extend(secret.map(|secret| ("client_secret", secret)));
            }
        }
        let body = serde_urlencoded::to_string(fields).expect("they are pairs of text");
        let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded");

        let answer = http::send(request.body(body), patience).await?;
        match answer.json::<OAuthError>() {
            Some(error) if !answer.is_outage() && !answer.status.is_server_error() => {
                let sent = form.iter().filter(|(name, _)| SECRET_FIELDS.contains(name));
                let secrets: Vec<_> = sent.map(|(_, value)| *value).chain(secret).collect();
                Err(Error::Refused {
                    code: without(&secrets, &error.error),
                    description: error.error_description.map(|text| without(&secrets, &text)),
                    status: answer.status.as_u16(),
                })
            }
            None if matches!(answer.status.as_u16(), 401 | 403) => Err(Error::Refused {
                code: format!("HTTP {}", answer.status.as_u16()),
                description: None,
                status: answer.status.as_u16(),
            }),
            _ => answer.success(what),
        }
    }

    /// The secret's file is read at each use, so a new one needs no reload.
    async fn client_secret(&self) -> Result<Option<SecretString>> {
        let Some(path) = self.settings.client_secret_file.clone() else {
            return Ok(None);
        };
        let read = move || match input::read_file(&path)?.trim() {
            "" => Err(Failure::new(format_args!("{} is empty", path.display()))),
            secret => Ok(Some(secret.into())),
        };
        blocking(read).await.map_err(Error::BadFile)
    }
}

/// `~` means the same either way, and some providers do not decode the header.
fn form_encoded(text: &str) -> String {
    String::from_iter(form_urlencoded::byte_serialize(text.as_bytes())).replace("%7E", "~")
}

/// The start of a provider's message, which may quote what we sent it.
fn without(secrets: &[&str], text: &str) -> String {
    let mut text = text.to_owned();
    for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
        text = text
            .replace(secret, "***")
            .replace(&form_encoded(secret), "***")
            .replace(&form_encoded(secret).replace('~', "%7E"), "***");
    }
    text.chars().filter(|c| !c.is_control()).take(300).collect()
}
