//! What single sign-on and CI tokens have in common: the providers, and how their failures read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use devvm_protocol::Code;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::identity::oidc::{Error, Provider};
use crate::model::{Operator, Policy, Refusal, Result};
use crate::settings::{ProviderName, Settings};

/// A stranger can have the server call a provider, so the calls under way are limited.
const CALLS_AT_ONCE: usize = 32;

/// The providers of the settings in force. A reload starts each afresh.
pub struct Providers {
    policy: Policy,
    in_use: Mutex<InUse>,
    calls: Semaphore,
}

#[derive(Default)]
struct InUse {
    settings: Weak<Settings>,
    providers: BTreeMap<ProviderName, Arc<Provider>>,
}

impl Providers {
    pub(in crate::identity) fn new(policy: &Policy) -> Self {
        Self {
            policy: policy.clone(),
            in_use: Mutex::default(),
            calls: Semaphore::new(CALLS_AT_ONCE),
        }
    }

    /// `name` must be one of `settings`.
    pub(super) fn get(&self, settings: &Arc<Settings>, name: &ProviderName) -> Arc<Provider> {
        let mut in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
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

    /// Hold the permit while calling a provider for a stranger.
    pub(super) fn permit(&self) -> Result<SemaphorePermit<'_>> {
        self.calls.try_acquire().map_err(|_| {
            let detail = "too many sign-ins are being checked at once";
            Refusal::new(Code::ProviderFailed, detail, "try again")
        })
    }

    /// Calls each provider. Returns their names.
    pub async fn check_all(&self, _: &Operator) -> Result<Vec<ProviderName>> {
        let settings = self.policy.settings();
        for name in settings.oidc.keys() {
            let provider = self.get(&settings, name);
            provider
                .check()
                .await
                .map_err(|error| failed(&provider, error))?;
        }
        Ok(settings.oidc.keys().cloned().collect())
    }
}

pub(in crate::identity) fn failed(provider: &Provider, error: Error) -> Refusal {
    let name = &provider.name;
    let who = format!(
        "the identity provider {name} at {}",
        provider.settings.issuer
    );
    let check = format!("the server's operator can check [oidc.{name}] in server.toml");
    match error {
        Error::BadToken { why, hint } => {
            Refusal::new(Code::BadIdToken, format_args!("the ID token {why}"), hint)
        }
        Error::BadFile(failure) => {
            let detail = format!("the server cannot use a file that it needs for {who}");
            Refusal::new(Code::ProviderFailed, detail, check).because(failure)
        }
        Error::Refused { .. } => {
            Refusal::new(Code::SignInRefused, format_args!("{who} {error}"), check)
        }
        Error::Unavailable(why) => Refusal::new(
            Code::ProviderFailed,
            format_args!("{who} {why}"),
            format_args!("try again later; if it goes on, {check}"),
        ),
    }
}
