//! One identity provider, with what has been fetched from it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::discovery::Discovery;
use super::error::Result;
use super::http::Http;
use super::keys::Keys;
use crate::settings::{Oidc, ProviderName, Settings};

/// One provider, with what has been fetched from it. Nothing is fetched before it is needed.
pub struct Provider {
    pub name: ProviderName,
    pub settings: Oidc,
    pub(super) http: Http,
    pub(super) discovery: Discovery,
    pub(super) keys: Keys,
}

/// The providers of the settings in force. A reload starts each afresh.
#[derive(Default)]
pub struct Providers(Mutex<InUse>);

#[derive(Default)]
struct InUse {
    settings: Weak<Settings>,
    providers: BTreeMap<ProviderName, Arc<Provider>>,
}

impl Providers {
    /// `name` must be one of `settings`.
    pub fn get(&self, settings: &Arc<Settings>, name: &ProviderName) -> Arc<Provider> {
        let mut in_use = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !in_use.settings.ptr_eq(&Arc::downgrade(settings)) {
            in_use.settings = Arc::downgrade(settings);
            in_use.providers.clear();
        }
        let new = || Arc::new(Provider::new(name, &settings.oidc[name]));
        in_use
            .providers
            .entry(name.clone())
            .or_insert_with(new)
            .clone()
    }
}

impl Provider {
    fn new(name: &ProviderName, settings: &Oidc) -> Self {
        Self {
            name: name.clone(),
            settings: settings.clone(),
            http: Http::new(settings.ca_file.clone()),
            discovery: Discovery::default(),
            keys: Keys::new(),
        }
    }

    /// Whether its files can be read, and it answers with keys.
    pub async fn check(&self) -> Result<()> {
        self.client_secret().await?;
        self.load_keys().await.map(drop)
    }
}
