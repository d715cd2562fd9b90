//! Finding the identity providers in the settings, and checking them together with the rules that
//! name them.

use std::collections::BTreeMap;

use devvm_local::{Failure, Result};
use devvm_protocol::GroupName;

use super::file::Settings;
use super::oidc::{Oidc, Purpose, recheck_every};
use super::provider_name::ProviderName;
use super::rules::Rule;
use super::values::Period;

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
