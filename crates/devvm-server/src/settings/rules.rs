//! The rules of `admins`, and of a group's `admit`, `leads` and `viewers`.

use std::collections::BTreeMap;

use devvm_protocol::{GroupName, Label};
use serde::Deserialize;

use super::provider_name::ProviderName;

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Written")]
pub enum Rule {
    /// A person's id, or a name that cannot pass to someone else.
    Person(Label),
    /// Whoever that provider gives all of these claims. A name with dots may be a path.
    Claims(ProviderName, BTreeMap<String, String>),
    /// Everyone who can sign in at that provider.
    Anyone(ProviderName),
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = r#"a rule, like { person = "alice" } or { oidc = "company", claims = { groups = "engineering" } }"#
)]
struct Written {
    person: Option<Label>,
    oidc: Option<ProviderName>,
    claims: Option<toml::Table>,
    #[serde(default)]
    anyone: bool,
}

impl Rule {
    pub fn provider(&self) -> Option<&ProviderName> {
        match self {
            Self::Claims(provider, _) | Self::Anyone(provider) => Some(provider),
            Self::Person(_) => None,
        }
    }

    /// The names of the claims that the rule goes by.
    pub fn claim_names(&self) -> impl Iterator<Item = &str> {
        let claims = match self {
            Self::Claims(_, claims) => Some(claims),
            Self::Person(_) | Self::Anyone(_) => None,
        };
        claims.into_iter().flatten().map(|(name, _)| name.as_str())
    }
}

/// A rule, and where in server.toml it stands.
#[derive(Clone, Copy)]
pub struct PlacedRule<'a> {
    pub rule: &'a Rule,
    pub list: RuleList<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RuleList<'a> {
    Admins,
    Admit(&'a GroupName),
    Leads(&'a GroupName),
    Viewers(&'a GroupName),
}

impl<'a> PlacedRule<'a> {
    pub fn group(&self) -> Option<&'a GroupName> {
        match self.list {
            RuleList::Admins => None,
            RuleList::Admit(group) | RuleList::Leads(group) | RuleList::Viewers(group) => {
                Some(group)
            }
        }
    }

    /// What the rule makes someone, such as "a lead of group qa". To be admitted is no role.
    pub fn role(&self) -> Option<String> {
        match self.list {
            RuleList::Admins => Some("an admin".to_owned()),
            RuleList::Admit(_) => None,
            RuleList::Leads(group) => Some(format!("a lead of group {group}")),
            RuleList::Viewers(group) => Some(format!("a viewer of group {group}")),
        }
    }

    /// Such as "a rule in `leads` of group qa".
    pub fn describe(&self) -> String {
        let group = self.group().map(|name| format!(" of group {name}"));
        format!("a rule in `{}`{}", self.key(), group.unwrap_or_default())
    }

    pub(super) fn key(&self) -> &'static str {
        match self.list {
            RuleList::Admins => "admins",
            RuleList::Admit(_) => "admit",
            RuleList::Leads(_) => "leads",
            RuleList::Viewers(_) => "viewers",
        }
    }
}

impl TryFrom<Written> for Rule {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match (written.person, written.oidc, written.claims, written.anyone) {
            (Some(person), None, None, false) => Ok(Self::Person(person)),
            (Some(_), ..) => Err("a rule has either `person`, or `oidc` and `claims`".to_owned()),
            (None, None, ..) => {
                Err("this rule names no provider; add `oidc = \"NAME\"`".to_owned())
            }
            (None, Some(provider), None, true) => Ok(Self::Anyone(provider)),
            (None, Some(_), Some(_), true) => {
                Err("a rule has either `claims` or `anyone = true`".to_owned())
            }
            (None, Some(provider), written, false) => {
                let mut claims = BTreeMap::new();
                add_claims("", written.unwrap_or_default(), &mut claims)?;
                Ok(Self::Claims(provider, claims))
            }
        }
    }
}

/// TOML reads `a.b = 1` as a table in a table, which here becomes the path `a.b` again. Issuers
/// disagree on whether an id is a number or a text, so all claims are compared as text.
fn add_claims(
    start: &str,
    table: toml::Table,
    claims: &mut BTreeMap<String, String>,
) -> Result<(), String> {
    for (name, value) in table {
        let path = format!("{start}{}", name.trim());
        if path.split('.').any(str::is_empty) {
            return Err(format!(
                "the claim's path `{path}` leads nowhere, since a part of it is empty; write it like `realm_access.roles`"
            ));
        }
        let text = match value {
            toml::Value::String(text) => text.trim().to_owned(),
            toml::Value::Integer(_) | toml::Value::Boolean(_) => value.to_string(),
            toml::Value::Table(inner) if !inner.is_empty() => {
                add_claims(&format!("{path}."), inner, claims)?;
                continue;
            }
            _ => {
                return Err(format!(
                    "the claim `{path}` needs one value; write a rule for each"
                ));
            }
        };
        if text.is_empty() {
            return Err(format!(
                "the claim `{path}` needs one value, and this is empty"
            ));
        }
        if claims.insert(path.clone(), text).is_some() {
            return Err(format!("the rule has the claim `{path}` twice"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_path_means_the_same_with_and_without_quotes(path in r"[a-z_]{1,8}(\.[a-z_]{1,8}){0,4}") {
            for key in [path.clone(), format!("{path:?}")] {
                let rule: Rule = toml::from_str(&format!("oidc = 'a'\nclaims = {{ {key} = 1 }}")).unwrap();
                prop_assert_eq!(Vec::from_iter(rule.claim_names()), [&path]);
            }
        }
    }
}
