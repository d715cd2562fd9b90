//! The two ways to sign a person in: by a browser that returns to their host, and by a code that
//! they type on any device.

use std::collections::HashSet;

use aws_lc_rs::digest::{SHA256, digest};
use data_encoding::BASE64URL_NOPAD;
use devvm_protocol::sso::{BrowserFlow, CALLBACK_PATH, DeviceFlow};
use serde::{Deserialize, Serialize};

use super::cache::Document;
use super::client::ClientAuth;
use super::error::{Error, Result};
use super::http::PATIENCE;
use super::provider::Provider;
use super::tokens::Tokens;

const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
const OFFLINE_SCOPE: &str = "offline_access";
/// What the standard gives a device flow whose provider names none.
const INTERVAL_SECONDS: u64 = 5;

/// What the server needs to end a browser's flow.
#[derive(Serialize, Deserialize)]
pub struct BrowserSecrets {
    verifier: String,
    redirect_uri: String,
    pub nonce: String,
}

impl BrowserSecrets {
    pub(super) fn draw(redirect_uri: String) -> Self {
        Self {
            verifier: random_text(),
            redirect_uri,
            nonce: random_text(),
        }
    }
}

/// The same for a device flow.
#[derive(Serialize, Deserialize)]
pub struct DeviceSecrets {
    verifier: String,
    pub device_code: String,
    pub life_seconds: u32,
}

#[derive(Deserialize)]
struct DeviceAnswer {
    device_code: String,
    user_code: String,
    // Google's has this other name.
    #[serde(alias = "verification_url")]
    verification_uri: String,
    expires_in: u32,
    interval: Option<u64>,
}

impl Provider {
    /// The answer's `flow` is left for the caller to fill.
    pub async fn start_browser_flow(
        &self,
        wanted_port: u16,
    ) -> Result<(BrowserFlow, BrowserSecrets)> {
        // Fetched anew, so that a provider that is down is named now, and not by the browser.
        let document = self.fetch_document().await?;
        let mut url = self.address(
            document.authorization_endpoint.as_ref(),
            "authorization_endpoint",
        )?;
        let mut flow = BrowserFlow {
            state: random_text(),
            callback_port: self.callback_port(wanted_port),
            ..Default::default()
        };
        let secrets = BrowserSecrets::draw(self.redirect_uri(wanted_port));
        url.query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("client_id", self.settings.audience())
            .append_pair("redirect_uri", &secrets.redirect_uri)
            .append_pair("state", &flow.state)
            .append_pair("nonce", &secrets.nonce)
            .extend_pairs(self.wishes(&document, &secrets.verifier));
        flow.url = url.into();
        Ok((flow, secrets))
    }

    /// Where the browser is sent back to, for a client that listens on `wanted_port`.
    pub fn redirect_uri(&self, wanted_port: u16) -> String {
        format!(
            "http://127.0.0.1:{}{CALLBACK_PATH}",
            self.callback_port(wanted_port)
        )
    }

    fn callback_port(&self, wanted: u16) -> u16 {
        self.settings.callback_port.map_or(wanted, u16::from)
    }

    pub async fn redeem_code(&self, secrets: &BrowserSecrets, code: &str) -> Result<Tokens> {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", &secrets.verifier),
            ("redirect_uri", &secrets.redirect_uri),
        ];
        self.ask_for_tokens(&form, PATIENCE).await
    }

    /// `None` if the provider has no device flow. The answer's `flow` is left for the caller to fill.
    pub async fn start_device_flow(&self) -> Result<Option<(DeviceFlow, DeviceSecrets)>> {
        let document = self.fetch_document().await?;
        let Some(endpoint) = &document.device_authorization_endpoint else {
            return Ok(None);
        };
        let url = self.address(Some(endpoint), "device_authorization_endpoint")?;
        let verifier = random_text();
        let wishes = self.wishes(&document, &verifier);
        let form: Vec<_> = wishes
            .iter()
            .map(|(name, value)| (*name, value.as_str()))
            .collect();
        let ask =
            |auth| self.post::<DeviceAnswer>(url.clone(), &form, auth, "a device code", PATIENCE);
        // No document says how this endpoint wants the client, and Dex looks only in the form.
        let answer = match ask(ClientAuth::Form).await {
            Err(Error::Refused { .. }) if self.usual_auth().await? == ClientAuth::Header => {
                ask(ClientAuth::Header).await?
            }
            answer => answer?,
        };

        let flow = DeviceFlow {
            url: self
                .address(Some(&answer.verification_uri), "verification_uri")?
                .into(),
            user_code: answer.user_code,
            interval_seconds: answer.interval.unwrap_or(INTERVAL_SECONDS),
            ..Default::default()
        };
        let secrets = DeviceSecrets {
            verifier,
            device_code: answer.device_code,
            life_seconds: answer.expires_in,
        };
        Ok(Some((flow, secrets)))
    }

    /// Until the person has answered, the provider refuses with `authorization_pending`.
    pub async fn redeem_device_code(&self, secrets: &DeviceSecrets) -> Result<Tokens> {
        let form = [
            ("grant_type", DEVICE_GRANT),
            ("device_code", &secrets.device_code),
            ("code_verifier", &secrets.verifier),
        ];
        self.ask_for_tokens(&form, PATIENCE).await
    }

    /// What both flows ask for: the claims, a refresh token, and PKCE.
    fn wishes(&self, document: &Document, verifier: &str) -> Vec<(&'static str, String)> {
        let challenge = digest(&SHA256, verifier.as_bytes());
        let scopes = self.scopes(document);
        let mut wishes = vec![
            ("scope", scopes.join(" ")),
            ("code_challenge", BASE64URL_NOPAD.encode(challenge.as_ref())),
            ("code_challenge_method", "S256".to_owned()),
        ];
        if self
            .settings
            .ask_consent
            .unwrap_or(document.wants_consent())
        {
            wishes.push(("prompt", "consent".to_owned()));
        }
        if !scopes.contains(&OFFLINE_SCOPE) {
            // Google refuses that scope, and wants this in its place.
            wishes.push(("access_type", "offline".to_owned()));
        }
        wishes
    }

    fn scopes(&self, document: &Document) -> Vec<&str> {
        let is_offered = |scope: &&str| match &document.scopes_supported {
            Some(offered) => offered.iter().any(|it| it == scope),
            None => *scope != "groups",
        };
        let mut scopes = vec!["openid"];
        match &self.settings.scopes {
            Some(own) => scopes.extend(own.iter().flat_map(|text| text.split_whitespace())),
            None => {
                // Keycloak refuses a scope that its realm offers and the client lacks.
                let groups = self.needs_groups.then_some("groups");
                scopes.extend(
                    ["email", "profile"]
                        .into_iter()
                        .chain(groups)
                        .filter(is_offered),
                );
            }
        }
        scopes.extend(Some(OFFLINE_SCOPE).filter(is_offered));
        let mut seen = HashSet::new();
        scopes.retain(|scope| seen.insert(*scope));
        scopes
    }
}

fn random_text() -> String {
    BASE64URL_NOPAD.encode(&rand::random::<[u8; 32]>())
}
