//! What single sign-on and CI tokens have in common: the providers, and how their failures read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use devvm_protocol::Code;
use devvm_protocol::sso::CALLBACK_PORT;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::identity::oidc::{Error, Provider};
use crate::model::{Operator, Policy, Refusal, Result};
use crate::settings::{ProviderName, Purpose, Settings};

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
        let new = || Arc::new(Provider::new(name, settings));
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

    /// Calls each provider. Returns a sentence on each.
    pub async fn check_all(&self, _: &Operator) -> Result<Vec<String>> {
        let settings = self.policy.settings();
        let mut found = Vec::new();
        for name in settings.oidc.keys() {
            let provider = self.get(&settings, name);
            let rest = check(&provider).await.map_err(|error| {
                if error.code().is_none() {
                    return failed(&provider, error);
                }
                let (client, address) =
                    (client_settings(name), provider.redirect_uri(CALLBACK_PORT));
                let hint = format!(
                    "check {client}, and that the client has the redirect address {address}"
                );
                failed(&provider, error).with_hint(&hint)
            })?;
            found.push(format!("the identity provider {name} has keys{rest}"));
        }
        Ok(found)
    }
}

async fn check(provider: &Provider) -> std::result::Result<String, Error> {
    provider.check_keys().await?;
    if provider.settings.purpose() == Purpose::Jobs {
        return Ok(String::new());
    }
    let client = match provider.check_client().await? {
        true => "and takes the client",
        false => "but only a sign-in can tell whether it takes the client",
    };
    let address = provider.redirect_uri(CALLBACK_PORT);
    Ok(format!(
        ", {client}; the redirect address to register is {address}"
    ))
}

/// The settings to check if a provider refuses our client.
pub(in crate::identity) fn client_settings(name: &ProviderName) -> String {
    format!("`client_id` and `client_secret_file` of [oidc.{name}] in server.toml")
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
        Error::Refused { .. } => Refusal::new(
            Code::SignInRefused,
            format_args!("{who} {error}"),
            format_args!("the server's operator can check {}", client_settings(name)),
        ),
        Error::Unavailable { why, .. } | Error::BadAnswer(why) => Refusal::new(
            Code::ProviderFailed,
            format_args!("{who} {why}"),
            format_args!("try again later; if it goes on, {check}"),
        ),
    }
}
