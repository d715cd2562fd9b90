//! One identity provider, with what has been fetched from it.

use super::cache::{CachedDocument, SigningKeys};
use super::error::Result;
use super::http::Http;
use crate::settings::{Oidc, ProviderName};

/// One provider, with what has been fetched from it. Nothing is fetched before it is needed.
pub struct Provider {
    pub name: ProviderName,
    pub settings: Oidc,
    pub(super) http: Http,
    pub(super) discovery: CachedDocument,
    pub(super) keys: SigningKeys,
}

impl Provider {
    pub fn new(name: &ProviderName, settings: &Oidc) -> Self {
        Self {
            name: name.clone(),
            settings: settings.clone(),
            http: Http::new(settings.ca_file.clone()),
            discovery: CachedDocument::default(),
            keys: SigningKeys::new(),
        }
    }

    /// Whether the provider's files can be read, and it answers with keys.
    pub async fn check(&self) -> Result<()> {
        self.client_secret().await?;
        self.load_keys().await.map(drop)
    }
}
