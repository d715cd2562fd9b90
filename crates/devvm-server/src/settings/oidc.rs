//! `[oidc.NAME]`: an identity provider, for people or for CI jobs.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU16;
use std::path::PathBuf;

use devvm_local::{Failure, Result};
use devvm_protocol::GroupName;
use jiff::SignedDuration;
use serde::Deserialize;

use super::file::{Settings, yes};
use super::issuer::Issuer;
use super::rules::Rule;
use super::values::Period;

/// It also holds for the people of a provider that server.toml no longer has.
pub const GRACE: Period = Period(SignedDuration::from_hours(24));

/// Any customer of GitHub or GitLab can give their own jobs the same values of these as ours have.
const ANYONES_CLAIMS: [&str; 18] = [
    "aud",
    "base_ref",
    "deployment_tier",
    "environment",
    "environment_action",
    "environment_protected",
    "event_name",
    "head_ref",
    "iss",
    "pipeline_source",
    "project_visibility",
    "ref",
    "ref_path",
    "ref_protected",
    "ref_type",
    "repository_visibility",
    "runner_environment",
    "workflow",
];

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
    /// For a provider that takes only one exact address to send the browser back to.
    pub callback_port: Option<NonZeroU16>,
    /// Some providers give a refresh token only with `prompt=consent`.
    #[serde(default = "yes")]
    pub ask_consent: bool,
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

    /// What its tokens must name as their audience. For people, that is the client's id.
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

    fn check(&self, name: &ProviderName) -> Result<()> {
        if self.audience().is_empty() || (self.client_id.is_some() && self.audience.is_some()) {
            return Err(Failure::new(format_args!(
                "[oidc.{name}] needs either `client_id` or `audience`"
            ))
            .hint("give `client_id` for people's sign-in, and `audience` for CI jobs' ID tokens"));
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

impl Settings {
    pub fn providers_for(&self, purpose: Purpose) -> impl Iterator<Item = (&ProviderName, &Oidc)> {
        self.oidc
            .iter()
            .filter(move |(_, it)| it.purpose() == purpose)
    }

    /// No next check lies further ahead than this. It is also the pace for the people of a provider
    /// that server.toml no longer has.
    pub fn longest_recheck(&self) -> Period {
        let periods = self
            .providers_for(Purpose::People)
            .map(|(_, it)| it.recheck_every);
        periods
            .max_by_key(|period| period.0)
            .unwrap_or_else(recheck_every)
    }

    pub(super) fn check_providers_and_rules(&self) -> Result<()> {
        for (name, provider) in &self.oidc {
            provider.check(name)?;
            // A person is known by their issuer, so it can have only one client for people.
            let is_twin = |other: &Oidc| {
                (&other.issuer, other.purpose()) == (&provider.issuer, provider.purpose())
                    && (other.purpose() == Purpose::People
                        || other.audience() == provider.audience())
            };
            if let Some((other, _)) = self.oidc.range(..name).find(|(_, it)| is_twin(it)) {
                return Err(Failure::new(format_args!(
                    "[oidc.{other}] and [oidc.{name}] are the same provider"
                ))
                .hint("keep one, and tell people or jobs apart by the claims in the rules"));
            }
        }
        for (group, settings) in &self.groups {
            for rule in settings.rules() {
                if let Rule::Claims(provider, claims) = rule {
                    self.check_rule(group, provider, claims)?;
                }
            }
        }
        Ok(())
    }

    fn check_rule(
        &self,
        group: &GroupName,
        name: &ProviderName,
        claims: &BTreeMap<String, String>,
    ) -> Result<()> {
        let Some(provider) = self.oidc.get(name) else {
            let known = self.oidc.keys().map(ProviderName::as_str);
            let hint = match devvm_protocol::closest(name.as_str(), known) {
                Some(close) => format!("did you mean {close}?"),
                None => format!("add [oidc.{name}], or take the rule out"),
            };
            let what = format!(
                "a rule of group {group} names the provider {name}, and there is no [oidc.{name}]"
            );
            return Err(Failure::new(what).hint(hint));
        };
        let is_anyones = |claim: &String| ANYONES_CLAIMS.contains(&claim.as_str());
        let says_whose = !claims.keys().all(is_anyones);
        if provider.purpose() == Purpose::Jobs && !says_whose {
            return Err(Failure::new(format_args!(
                "a rule of group {group} has no claim that says whose job it is, so it would admit every customer of {}",
                provider.issuer
            ))
            .hint("add one, as in `claims = { repository_owner_id = \"4242\" }`"));
        }
        Ok(())
    }
}

/// Letter case and spaces around it do not count.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct ProviderName(String);

impl ProviderName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ProviderName {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let name = text.trim().to_ascii_lowercase();
        let fits = |b: u8| b.is_ascii_alphanumeric() || b"-_".contains(&b);
        if name.is_empty() || !name.bytes().all(fits) {
            return Err("a provider's name may hold only a-z, 0-9, '_' and '-'");
        }
        Ok(Self(name))
    }
}

impl fmt::Display for ProviderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn recheck_every() -> Period {
    Period(SignedDuration::from_mins(10))
}

fn grace() -> Period {
    GRACE
}
