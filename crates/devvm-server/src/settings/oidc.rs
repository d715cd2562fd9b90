//! `[oidc.NAME]`: an identity provider, for people or for CI jobs.

use std::num::NonZeroU16;
use std::path::PathBuf;

use devvm_local::{Failure, Result};
use devvm_protocol::Period;
use jiff::SignedDuration;
use serde::Deserialize;

use super::issuer::Issuer;
use super::provider_name::ProviderName;

/// The default grace. It also holds for the people of a provider that server.toml no longer has.
pub const GRACE: Period = Period(SignedDuration::from_hours(24));

#[derive(Debug, Clone, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table with a name, like [oidc.company]"
)]
pub struct Oidc {
    pub issuer: Issuer,
    /// Exactly one of these two is set: the first for people, the second for CI jobs' ID tokens.
    client_id: Option<String>,
    audience: Option<String>,
    pub client_secret_file: Option<PathBuf>,
    pub ca_file: Option<PathBuf>,
    /// The issuer's keys, in place of fetching them.
    pub jwks_file: Option<PathBuf>,
    pub scopes: Option<Vec<String>>,
    /// The one port to which the provider may send the browser back.
    pub callback_port: Option<NonZeroU16>,
    /// Whether to send `prompt=consent`. Without this setting, the discovery document decides.
    pub ask_consent: Option<bool>,
    /// Whether people cannot choose their own `email`, for a provider that sends no `email_verified`.
    #[serde(default)]
    pub emails_verified: bool,
    #[serde(default = "sign_in_lasts")]
    pub sign_in_lasts: Period,
    #[serde(default = "recheck_every")]
    pub recheck_every: Period,
    #[serde(default = "grace")]
    pub grace: Period,
}

/// Whom a provider is for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    People,
    Jobs,
}

impl Oidc {
    pub fn purpose(&self) -> Purpose {
        match self.client_id {
            Some(_) => Purpose::People,
            None => Purpose::Jobs,
        }
    }

    /// What the provider's tokens must name as their audience. For people, that is the client's id.
    pub fn audience(&self) -> &str {
        let given = self.client_id.as_ref().or(self.audience.as_ref());
        given.map_or("", |text| text.trim())
    }

    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let paths = [
            &mut self.client_secret_file,
            &mut self.ca_file,
            &mut self.jwks_file,
        ];
        paths.into_iter().flatten()
    }

    pub(super) fn check(&self, name: &ProviderName) -> Result<()> {
        if self.audience().is_empty() || (self.client_id.is_some() && self.audience.is_some()) {
            return Err(Failure::new(format_args!(
                "[oidc.{name}] needs either `client_id` or `audience`"
            ))
            .hint("give `client_id` for people's sign-in, and `audience` for CI jobs' ID tokens"));
        }
        if self.emails_verified && self.issuer.is_public() {
            return Err(Failure::new(format_args!(
                "[oidc.{name}] cannot have `emails_verified`, since anyone can have an account at {}",
                self.issuer
            ))
            .hint("take it out; the provider's own `email_verified` then counts"));
        }
        let only_for_people = [
            ("client_secret_file", self.client_secret_file.is_some()),
            ("scopes", self.scopes.is_some()),
            ("callback_port", self.callback_port.is_some()),
        ];
        match only_for_people.into_iter().find(|(_, is_set)| *is_set) {
            Some((setting, _)) if self.purpose() == Purpose::Jobs => Err(Failure::new(
                format_args!("`{setting}` has no use beside `audience` in [oidc.{name}]"),
            )
            .hint("take it out, or give `client_id` in place of `audience`")),
            _ => Ok(()),
        }
    }
}

pub(super) fn recheck_every() -> Period {
    Period(SignedDuration::from_mins(10))
}

fn sign_in_lasts() -> Period {
    Period(SignedDuration::from_hours(24 * 30))
}

fn grace() -> Period {
    GRACE
}
