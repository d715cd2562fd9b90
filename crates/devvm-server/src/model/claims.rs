//! What a provider says about a person or a job.

use std::fmt;
use std::str::FromStr;

use devvm_protocol::Label;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::settings::{Oidc, ProviderName, Purpose, Settings};

/// These claims say something about one token, and nothing about its owner.
const OF_THE_TOKEN: [&str; 12] = [
    "at_hash",
    "auth_time",
    "azp",
    "c_hash",
    "exp",
    "iat",
    "jti",
    "nbf",
    "nonce",
    "rt_hash",
    "s_hash",
    "sid",
];
/// What a claim in a suggested rule should be: ids that survive a renaming, the narrowest first.
const LASTING_IDS: [&str; 3] = ["repository_id", "project_id", "sub"];

/// Once a token has been checked, `iss` and `aud` are as server.toml spells them. As text, it is
/// JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Claims(pub(crate) Map<String, Value>);

impl Claims {
    pub fn issuer(&self) -> &str {
        self.text("iss").unwrap_or_default()
    }

    /// The provider in server.toml that has these claims' issuer and audience.
    pub fn provider<'a>(
        &self,
        settings: &'a Settings,
        purpose: Purpose,
    ) -> Option<(&'a ProviderName, &'a Oidc)> {
        let mut providers = settings.providers_for(purpose);
        providers
            .find(|(_, it)| it.issuer.as_str() == self.issuer() && self.has("aud", it.audience()))
    }

    pub fn subject(&self) -> &str {
        self.text("sub").unwrap_or_default()
    }

    /// Whether the claim is `wanted`, or is a list that holds it.
    pub fn has(&self, name: &str, wanted: &str) -> bool {
        if name == "email" {
            return self
                .email()
                .is_some_and(|email| email.eq_ignore_ascii_case(wanted));
        }
        let is_wanted = |value: &Value| as_text(value).is_some_and(|text| text == wanted);
        match self.0.get(name) {
            Some(Value::Array(values)) => values.iter().any(is_wanted),
            Some(value) => is_wanted(value),
            None => false,
        }
    }

    /// Only if the provider says that it has checked it. Many let their users type any address.
    pub fn verified_email(&self) -> Option<&str> {
        self.email().filter(|_| self.has("email_verified", "true"))
    }

    /// What to show for a person.
    pub fn name(&self) -> Label {
        first_label([
            self.email(),
            self.text("preferred_username"),
            self.text("sub"),
        ])
    }

    /// What to show for a job. Its subject names the repository and the branch.
    pub fn job_name(&self) -> Label {
        first_label([self.text("sub")])
    }

    /// The claim that a rule could admit them by, and its value.
    pub fn lasting_id(&self) -> (&'static str, String) {
        let with_value = |name| Some((name, as_text(self.0.get(name)?)?));
        let found = LASTING_IDS.into_iter().find_map(with_value);
        found.expect("a checked token has a subject")
    }

    /// For people to read, with the claims in `first` before the others.
    pub fn describe(&self, first: &[&str]) -> String {
        let mut claims: Vec<_> = self.0.iter().collect();
        claims.retain(|(name, _)| *name != "iss" && *name != "aud");
        claims.sort_by_key(|(name, _)| !first.contains(&name.as_str()));
        let shown = claims
            .iter()
            .map(|(name, value)| format!("{name} = {value}"));
        shown.collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub(crate) fn forget_the_token(&mut self) {
        self.0
            .retain(|name, _| !OF_THE_TOKEN.contains(&name.as_str()));
    }

    /// Unless the provider says that it has not checked it.
    fn email(&self) -> Option<&str> {
        self.text("email")
            .filter(|_| !self.has("email_verified", "false"))
    }
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn first_label<const N: usize>(texts: [Option<&str>; N]) -> Label {
    let mut texts = texts.into_iter().flatten().chain(["unnamed"]);
    let label = texts.find_map(|text| Label::from_tail(text).ok());
    label.expect("the last one is a name")
}

impl FromStr for Claims {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }
}

impl fmt::Display for Claims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde_json::json!(self).fmt(f)
    }
}

/// Who a person is, as of their last sign-in or refresh.
#[derive(Debug, Clone)]
pub struct PersonClaims {
    /// The claims of the ID token and of the userinfo endpoint together.
    pub claims: Claims,
    /// The claims that only the ID token had. They stand until a refresh brings another.
    pub token_claims: Claims,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn claims(json: Value) -> Claims {
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn a_claim_matches_whole_as_text_or_as_a_member_of_a_list() {
        let claims =
            claims(json!({ "groups": ["dev-ops"], "id": 42, "protected": "true", "x": null }));
        for (name, wanted, fits) in [
            ("groups", "dev-ops", true),
            ("groups", "dev", false),
            ("groups", "Dev-Ops", false),
            ("id", "42", true),
            ("protected", "true", true),
            ("x", "null", false),
            ("absent", "", false),
        ] {
            assert_eq!(claims.has(name, wanted), fits, "{name} {wanted}");
        }
    }

    #[test]
    fn an_email_counts_as_far_as_the_provider_has_checked_it() {
        for (verified, name, is_lasting) in [
            (json!(true), "Ann@example.com", true),
            (json!(null), "Ann@example.com", false),
            (json!(false), "u1", false),
            (json!("false"), "u1", false),
        ] {
            let claims = claims(
                json!({ "sub": "u1", "email": "Ann@example.com", "email_verified": verified }),
            );
            assert_eq!(claims.name().as_str(), name);
            assert_eq!(claims.has("email", "ann@example.com"), name != "u1");
            assert_eq!(claims.verified_email().is_some(), is_lasting);
        }
    }
}
