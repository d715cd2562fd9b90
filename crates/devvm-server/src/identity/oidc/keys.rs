//! A provider's signing keys, and the check of a token's signature.

use std::time::{Duration, Instant};

use devvm_local::{Failure, input};
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use serde::Deserialize;

use super::cache::CachedKeys;
use super::error::{Error, Result};
use super::provider::Provider;
use crate::blocking::blocking;
use crate::model::Claims;

/// After this, a key that the provider has withdrawn no longer counts.
const LIFE: Duration = Duration::from_secs(600);
const NOT_THE_ISSUERS: &str =
    "use a token as its issuer gave it; if the server has a `jwks_file`, that may be out of date";

/// Who has handed us a token.
#[derive(Clone, Copy, PartialEq)]
pub enum TokenSource {
    Provider,
    Stranger,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<serde_json::Value>,
}

impl Provider {
    /// The claims of a token that one of this provider's keys has signed. They are not checked yet.
    pub(super) async fn signed_claims(&self, token: &str, source: TokenSource) -> Result<Claims> {
        let header = header_of(token)?;
        if self.settings.jwks_file.is_some() {
            return verify(token, &header, &self.load_keys().await?);
        }
        let mut cache = self.keys.cache.lock().await;
        let by_cache = verify(token, &header, &cache.keys);
        if by_cache.is_ok() && cache.fetched_at.is_some_and(|at| at.elapsed() < LIFE) {
            return by_cache;
        }
        if source == TokenSource::Provider || self.keys.fetches.check().is_ok() {
            match self.load_keys().await {
                Ok(keys) => {
                    *cache = CachedKeys {
                        keys,
                        fetched_at: Some(Instant::now()),
                        failure: None,
                    }
                }
                // While the provider is down, the keys that we have still serve.
                Err(error) => cache.failure = Some(error),
            }
        }
        verify(token, &header, &cache.keys).map_err(|error| cache.failure.clone().unwrap_or(error))
    }

    pub(super) async fn load_keys(&self) -> Result<Vec<Jwk>> {
        let Some(path) = self.settings.jwks_file.clone() else {
            let url = self.address(self.document().await?.jwks_uri.as_ref(), "jwks_uri")?;
            let set = self.http.get(&url, "its keys").await?;
            return signing_keys(set).ok_or_else(|| Error::nonsense("its keys"));
        };
        let read = move || {
            let set = serde_json::from_str(&input::read_file(&path)?).ok();
            set.and_then(signing_keys).ok_or_else(|| {
                Failure::new(format_args!("{} holds no signing keys", path.display()))
                    .hint("save the JSON at the issuer's `jwks_uri` there")
            })
        };
        blocking(read).await.map_err(Error::BadFile)
    }
}

/// A key of a kind that we do not know is passed over. `None` if no key is left.
fn signing_keys(set: KeySet) -> Option<Vec<Jwk>> {
    let keys = set
        .keys
        .into_iter()
        .filter_map(|key| serde_json::from_value::<Jwk>(key).ok());
    let keys = keys.filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption));
    Some(Vec::from_iter(keys)).filter(|keys| !keys.is_empty())
}

/// Refuses a token that no published key could have signed.
fn header_of(token: &str) -> Result<Header> {
    if token.ends_with('.') {
        return Err(Error::bad_token("is unsigned", NOT_THE_ISSUERS));
    }
    let header = jsonwebtoken::decode_header(token).ok();
    // A shared secret would be one of the published keys, with which anyone could sign.
    let header = header.filter(|header| !AlgorithmFamily::Hmac.algorithms().contains(&header.alg));
    header
        .ok_or_else(|| Error::bad_token("is not signed with RSA, ECDSA or EdDSA", NOT_THE_ISSUERS))
}

fn verify(token: &str, header: &Header, keys: &[Jwk]) -> Result<Claims> {
    // `id_token` checks these, by the server's own clock and with messages that name the values.
    let mut only_the_signature = Validation::new(header.alg);
    only_the_signature.required_spec_claims.clear();
    only_the_signature.validate_exp = false;
    only_the_signature.validate_aud = false;

    let is_named = |key: &&Jwk| header.kid.is_none() || key.common.key_id == header.kid;
    let named: Vec<_> = keys.iter().filter(is_named).collect();
    let with_key = |key: &&Jwk| {
        let key = DecodingKey::from_jwk(key).ok()?;
        jsonwebtoken::decode(token, &key, &only_the_signature).ok()
    };
    match (named.iter().find_map(with_key), &header.kid) {
        (Some(token), _) => Ok(token.claims),
        (None, Some(id)) if named.is_empty() => Err(Error::bad_token(
            format_args!("is signed by the unknown key {id:.80}"),
            NOT_THE_ISSUERS,
        )),
        (None, _) => Err(Error::bad_token(
            "has a signature that its issuer's keys did not make",
            NOT_THE_ISSUERS,
        )),
    }
}
