//! Talking to OpenID Connect providers. This finds out who someone is, and the registry decides
//! what they may do.
//!
//! Only an issuer that server.toml names is called, at the addresses in its own discovery document.
//! No address in a token or a request is ever fetched, and no redirect is followed.

mod claims;
mod discovery;
mod error;
mod flows;
mod http;
mod id_token;
mod keys;
mod tokens;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

pub use self::claims::Claims;
pub use self::error::{Error, Result};
pub use self::flows::{BrowserSecrets, DeviceSecrets};
pub use self::id_token::unchecked_claims;
pub use self::tokens::{Identity, Tokens};

use self::discovery::Discovery;
use self::http::Http;
use self::keys::Keys;
use crate::settings::{Oidc, ProviderName, Settings};

/// One provider, with what has been fetched from it. Nothing is fetched before it is needed.
pub struct Provider {
    pub name: ProviderName,
    pub settings: Oidc,
    http: Http,
    discovery: Discovery,
    keys: Keys,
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
