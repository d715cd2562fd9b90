//! What is kept of a provider's answers: its discovery document and its signing keys.

use std::num::NonZeroU32;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Instant;

use governor::{DefaultDirectRateLimiter, Quota};
use jsonwebtoken::jwk::Jwk;
use serde::Deserialize;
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
