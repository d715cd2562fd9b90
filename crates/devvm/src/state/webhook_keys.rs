//! The service keys of webhooks, which have no logins. The keys are in a private file, since a
//! destroy needs one and must not wait for a keyring.

use devvm_local::Result;
use devvm_local::record::Record;
use devvm_protocol::{Address, GroupName, Label, ServiceKey};
use serde::{Deserialize, Serialize};

use super::home::Home;

const FILE: &str = "webhook-keys.json";

#[derive(Clone, Serialize, Deserialize)]
pub struct WebhookKey {
    pub server: Address,
    pub group: GroupName,
    pub owner: Label,
    pub key: ServiceKey,
}

#[derive(Default, Serialize, Deserialize)]
struct WebhookKeys {
    keys: Vec<WebhookKey>,
}

impl Record for WebhookKeys {
    const VERSION: u32 = 1;
}

impl WebhookKey {
    pub fn all(
        home: &Home,
        server: Option<&Address>,
        group: Option<&GroupName>,
    ) -> Result<Vec<Self>> {
        let mut keys = WebhookKeys::load(&home.path(FILE))?
            .unwrap_or_default()
            .keys;
        keys.retain(|key| key.is_for(server, group));
        Ok(keys)
    }

    /// Replaces any key for the same webhook and group. The caller holds the lock on logins.
    pub fn store(&self, home: &Home) -> Result<()> {
        let mut keys = Self::all(home, None, None)?;
        keys.retain(|old| !old.is_for(Some(&self.server), Some(&self.group)));
        keys.push(self.clone());
        WebhookKeys { keys }.save(&home.path(FILE))
    }

    /// Returns the keys that were dropped. The caller holds the lock on logins.
    pub fn forget(
        home: &Home,
        server: Option<&Address>,
        group: Option<&GroupName>,
    ) -> Result<Vec<Self>> {
        let (dropped, keys): (Vec<_>, _) = Self::all(home, None, None)?
            .into_iter()
            .partition(|key| key.is_for(server, group));
        if !dropped.is_empty() {
            WebhookKeys { keys }.save(&home.path(FILE))?;
        }
        Ok(dropped)
    }

    fn is_for(&self, server: Option<&Address>, group: Option<&GroupName>) -> bool {
        server.is_none_or(|url| url.overlaps(&self.server))
            && group.is_none_or(|name| *name == self.group)
    }
}
