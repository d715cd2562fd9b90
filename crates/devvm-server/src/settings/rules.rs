//! The rules of a group's `admit`, `leads` and `viewers`.

use std::collections::BTreeMap;

use devvm_protocol::Label;
use serde::Deserialize;

use super::provider_name::ProviderName;

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Written")]
pub enum Rule {
    /// A person's id, or a name that cannot pass to someone else.
    Person(Label),
    /// Whoever that provider gives all of these claims.
    Claims(ProviderName, BTreeMap<String, String>),
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = r#"a rule, like { person = "alice" } or { oidc = "company" }"#
)]
struct Written {
    person: Option<Label>,
    oidc: Option<ProviderName>,
    claims: Option<BTreeMap<String, toml::Value>>,
}

impl TryFrom<Written> for Rule {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match (written.person, written.oidc, written.claims) {
            (Some(person), None, None) => Ok(Self::Person(person)),
            (Some(_), _, _) => Err("a rule has either `person`, or `oidc` and `claims`".to_owned()),
            (None, None, _) => Err("this rule names no provider; add `oidc = \"NAME\"`".to_owned()),
            (None, Some(provider), claims) => {
                let claims = claims.into_iter().flatten().map(as_text);
                Ok(Self::Claims(provider, claims.collect::<Result<_, _>>()?))
            }
        }
    }
}

/// Issuers disagree on whether an id is a number or a text, so all claims are compared as text.
fn as_text((name, value): (String, toml::Value)) -> Result<(String, String), String> {
    match value {
        toml::Value::String(text) => Ok((name, text.trim().to_owned())),
        toml::Value::Integer(_) | toml::Value::Boolean(_) => Ok((name, value.to_string())),
        _ => Err(format!(
            "the claim `{name}` needs one value; write a rule for each, and quote a name that has dots"
        )),
    }
}
