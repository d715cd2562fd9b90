//! How a machine joined: under a login, or by a webhook.

use devvm_protocol::{Invalid, LoginId, ServiceKey};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub enum JoinedBy {
    /// The login that last presented the machine's token.
    Login(LoginId),
    /// With the service key that its removal will need.
    Webhook(ServiceKey),
}

/// The two fields of a machine record, in version 1 of its format. Beside a `hook_key`, that format
/// has an empty `login`.
#[derive(Serialize, Deserialize)]
struct Stored {
    login: String,
    hook_key: Option<ServiceKey>,
}

impl JoinedBy {
    pub fn is_webhook(&self) -> bool {
        matches!(self, Self::Webhook(_))
    }

    pub fn is_login(&self, id: &LoginId) -> bool {
        matches!(self, Self::Login(own) if own == id)
    }
}

impl TryFrom<Stored> for JoinedBy {
    type Error = Invalid;

    fn try_from(stored: Stored) -> Result<Self, Invalid> {
        match stored.hook_key {
            Some(key) => Ok(Self::Webhook(key)),
            None => stored.login.parse().map(Self::Login),
        }
    }
}

impl From<JoinedBy> for Stored {
    fn from(joined_by: JoinedBy) -> Self {
        match joined_by {
            JoinedBy::Login(id) => Self {
                login: id.to_string(),
                hook_key: None,
            },
            JoinedBy::Webhook(key) => Self {
                login: String::new(),
                hook_key: Some(key),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn both_kinds_are_stored_as_version_1_has_them() {
        let by_login = json!({ "login": "0123456789ab", "hook_key": null });
        let by_webhook = json!({ "login": "", "hook_key": "a-key-of-the-recipe" });
        for (stored, is_webhook) in [(by_login, false), (by_webhook, true)] {
            let joined_by: JoinedBy = serde_json::from_value(stored.clone()).unwrap();
            assert_eq!(joined_by.is_webhook(), is_webhook);
            assert_eq!(json!(joined_by), stored);
        }
    }
}
