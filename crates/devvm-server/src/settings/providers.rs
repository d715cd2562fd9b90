//! Finding the identity providers in the settings, and checking them together with the rules that
//! name them.

use devvm_local::{Failure, Result};
use devvm_protocol::Period;

use super::file::Settings;
use super::oidc::{Oidc, Purpose, recheck_every};
use super::provider_name::ProviderName;
use super::rules::{PlacedRule, RuleList};

impl Settings {
    pub fn providers_for(&self, purpose: Purpose) -> impl Iterator<Item = (&ProviderName, &Oidc)> {
        self.oidc
            .iter()
            .filter(move |(_, it)| it.purpose() == purpose)
    }

    /// Those of `admins`, and then each group's.
    pub fn rules(&self) -> impl Iterator<Item = PlacedRule<'_>> {
        let of_groups = self.groups.iter().flat_map(|(name, group)| {
            [
                (RuleList::Admit(name), &group.admit),
                (RuleList::Leads(name), &group.leads),
                (RuleList::Viewers(name), &group.viewers),
            ]
        });
        let lists = [(RuleList::Admins, &self.admins)]
            .into_iter()
            .chain(of_groups);
        lists.flat_map(|(list, rules)| rules.iter().map(move |rule| PlacedRule { rule, list }))
    }

    /// The names of the claims that rules ask of this provider. A name may come several times.
    pub fn claims_in_rules(&self, provider: &ProviderName) -> Vec<&str> {
        let rules = self
            .rules()
            .filter(|it| it.rule.provider() == Some(provider));
        rules.flat_map(|it| it.rule.claim_names()).collect()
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
                other.issuer.is(provider.issuer.as_str())
                    && other.purpose() == provider.purpose()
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
        self.rules().try_for_each(|rule| self.check_rule(rule))
    }

    fn check_rule(&self, placed: PlacedRule) -> Result<()> {
        let Some(name) = placed.rule.provider() else {
            return Ok(());
        };
        let Some(provider) = self.oidc.get(name) else {
            let known = self.oidc.keys().map(ProviderName::as_str);
            let hint = match devvm_protocol::closest(name.as_str(), known) {
                Some(close) => format!("did you mean {close}?"),
                None => format!("add [oidc.{name}], or take the rule out"),
            };
            let rule = placed.describe();
            let what = format!("{rule} names the provider {name}, and there is no [oidc.{name}]");
            return Err(Failure::new(what).hint(hint));
        };
        placed.check_is_safe(name, provider)
    }
}
