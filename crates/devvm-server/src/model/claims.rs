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
    pub fn has(&self, path: &str, wanted: &str) -> bool {
        let is_wanted = |value: &Value| as_text(value).is_some_and(|text| text == wanted);
        match find(&self.0, path) {
            Some(Value::Array(values)) => values.iter().any(is_wanted),
            Some(value) => is_wanted(value),
            None => false,
        }
    }

    /// `has`, for a rule. An `email` fits only if it is verified, and then in any letter case.
    pub fn fits(&self, path: &str, wanted: &str, provider: &Oidc) -> bool {
        match path {
            "email" => {
                (self.verified_email(provider)).is_some_and(|it| it.eq_ignore_ascii_case(wanted))
            }
            _ => self.has(path, wanted),
        }
    }

    /// Why no value of this claim could fit a rule, if none could.
    pub fn why_nothing_fits(&self, path: &str, provider: &Oidc) -> Option<String> {
        let is_elsewhere = self
            .0
            .get("_claim_names")
            .is_some_and(|names| names.get(path).is_some());
        let why = match find(&self.0, path) {
            None if is_elsewhere => {
                "the provider sent only a pointer to it, as Entra does beyond 200 groups"
            }
            None | Some(Value::Null) => "the provider sent no such claim",
            Some(Value::Object(_)) => "it holds further claims, and no value",
            Some(_) if path == "email" && self.verified_email(provider).is_none() => {
                return Some(
                    "`email` does not count, since the provider has not verified it".to_owned(),
                );
            }
            Some(_) => return None,
        };
        Some(format!("`{path}` leads nowhere, since {why}"))
    }

    /// Only if the provider has checked it. Many let their users type any address.
    pub fn verified_email(&self, provider: &Oidc) -> Option<&str> {
        let is_verified = provider.emails_verified || self.has("email_verified", "true");
        self.email().filter(|_| is_verified)
    }

    /// The name by which rules and personal keys may know a person who signs in.
    pub fn verified_name(&self, settings: &Settings) -> Option<&str> {
        let (_, provider) = self.provider(settings, Purpose::People)?;
        self.verified_email(provider)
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

/// A claim's own name may have dots too, as in `https://example.com/roles`, and then comes first.
fn find<'a>(claims: &'a Map<String, Value>, path: &str) -> Option<&'a Value> {
    let within = |(dot, _)| find(claims.get(&path[..dot])?.as_object()?, &path[dot + 1..]);
    claims
        .get(path)
        .or_else(|| path.match_indices('.').find_map(within))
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
    fn a_path_leads_into_claims_whose_names_may_have_dots() {
        let claims = claims(json!({
            "realm_access": { "roles": ["dev"] },
            "https://example.com/roles": "ops",
            "kubernetes.io": { "namespace": "ci" },
            "_claim_names": { "groups": "src1" },
        }));
        assert!(claims.has("realm_access.roles", "dev"));
        assert!(claims.has("https://example.com/roles", "ops"));
        assert!(claims.has("kubernetes.io.namespace", "ci"));
        for (path, why) in [
            ("realm_access.role", "no such claim"),
            ("realm_access.roles.dev", "no such claim"),
            ("realm_access", "further claims"),
            ("groups", "only a pointer"),
        ] {
            assert!(!claims.has(path, "dev"));
            let said = claims.why_nothing_fits(path, &provider(false)).unwrap();
            assert!(said.contains(why), "{said}");
        }
    }

    fn provider(emails_verified: bool) -> Oidc {
        let text = format!("issuer = 'https://id.test'\nemails_verified = {emails_verified}");
        toml::from_str(&text).unwrap()
    }

    #[test]
    fn an_email_fits_only_if_the_token_or_the_settings_say_that_it_is_verified() {
        for (verified, all_are, name, fits) in [
            (json!(true), false, "Ann@example.com", true),
            (json!("true"), false, "Ann@example.com", true),
            (json!(null), false, "Ann@example.com", false),
            (json!(null), true, "Ann@example.com", true),
            (json!(false), true, "u1", false),
            (json!("false"), false, "u1", false),
        ] {
            let claims = claims(
                json!({ "sub": "u1", "email": "Ann@example.com", "email_verified": verified }),
            );
            assert_eq!(claims.name().as_str(), name);
            assert_eq!(
                claims.fits("email", "ann@example.com", &provider(all_are)),
                fits
            );
        }
    }
}
