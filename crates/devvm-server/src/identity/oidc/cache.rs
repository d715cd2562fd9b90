//! What is kept of a provider's answers: its discovery document and its signing keys.

use std::num::NonZeroU32;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Instant;

use governor::{DefaultDirectRateLimiter, Quota};
use jsonwebtoken::jwk::Jwk;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::Mutex;

use super::error::Error;

/// Anyone can send a token with an unknown key, and so make us fetch the keys again.
const FETCHES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(6).expect("not zero");

#[derive(Default)]
pub struct CachedDocument(std::sync::Mutex<Option<(Instant, Arc<Document>)>>);

/// An issuer of CI tokens has only keys.
#[derive(Deserialize)]
pub struct Document {
    pub issuer: String,
    pub jwks_uri: Option<String>,
    pub authorization_endpoint: Option<String>,
    pub device_authorization_endpoint: Option<String>,
    pub token_endpoint: Option<String>,
    pub userinfo_endpoint: Option<String>,
    pub scopes_supported: Option<Vec<String>>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
    prompt_values_supported: Option<Vec<String>>,
    /// Only Entra has these two.
    cloud_instance_name: Option<IgnoredAny>,
    tenant_region_scope: Option<IgnoredAny>,
}

impl Document {
    pub fn is_entras(&self) -> bool {
        self.cloud_instance_name.is_some()
            || self.tenant_region_scope.is_some()
            || self.issuer.trim_end_matches('/').ends_with("/v2.0")
    }

    /// The standard gives a refresh token only with `prompt=consent`. Entra gives one without, and
    /// with it shuts out the users of a tenant where only admins may consent.
    pub fn wants_consent(&self) -> bool {
        let prompts = self.prompt_values_supported.as_ref();
        !self.is_entras() && prompts.is_none_or(|all| all.iter().any(|it| it == "consent"))
    }

    /// Without a list, the standard has a provider take only `client_secret_basic`.
    pub fn takes_auth_method(&self, method: &str) -> bool {
        match &self.token_endpoint_auth_methods_supported {
            Some(all) => all.iter().any(|it| it == method),
            None => method == "client_secret_basic",
        }
    }
}

pub struct SigningKeys {
    pub cache: Mutex<CachedKeys>,
    pub fetches: DefaultDirectRateLimiter,
}

#[derive(Default)]
pub struct CachedKeys {
    pub keys: Vec<Jwk>,
    pub fetched_at: Option<Instant>,
    /// Why the last fetch failed, if it did.
    pub failure: Option<Error>,
}

impl CachedDocument {
    pub fn cached(&self) -> MutexGuard<'_, Option<(Instant, Arc<Document>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SigningKeys {
    pub fn new() -> Self {
        Self {
            cache: Mutex::default(),
            fetches: DefaultDirectRateLimiter::direct(Quota::per_minute(FETCHES_PER_MINUTE)),
        }
    }
}
