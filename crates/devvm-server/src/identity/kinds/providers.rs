//! What single sign-on and CI tokens have in common: the providers, and how their failures read.

use std::sync::Arc;

use devvm_protocol::Code;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::identity::access::Access;
use crate::identity::oidc::{Error, Provider, Providers};
use crate::identity::proofs::Operator;
use crate::model::{Refusal, Result};
use crate::settings::ProviderName;

/// A stranger can have the server call a provider, so the calls under way are limited.
const CALLS_AT_ONCE: usize = 32;
pub(in crate::identity) const RECHECKS_AT_ONCE: u32 = 8;

pub(in crate::identity) struct OidcState {
    pub providers: Providers,
    pub rechecks: Arc<Semaphore>,
    calls: Semaphore,
}

impl OidcState {
    pub fn new() -> Self {
        Self {
            providers: Providers::default(),
            rechecks: Semaphore::new(RECHECKS_AT_ONCE as usize).into(),
            calls: Semaphore::new(CALLS_AT_ONCE),
        }
    }

    /// Hold it while calling a provider for a stranger.
    pub fn permit(&self) -> Result<SemaphorePermit<'_>> {
        self.calls.try_acquire().map_err(|_| {
            let detail = "too many sign-ins are being checked at once";
            Refusal::new(Code::ProviderFailed, detail, "try again")
        })
    }
}

impl Access {
    /// Calls each provider. Returns their names.
    pub async fn check_providers(&self, _: &Operator) -> Result<Vec<ProviderName>> {
        let settings = self.policy.settings();
        for name in settings.oidc.keys() {
            let provider = self.oidc.providers.get(&settings, name);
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
