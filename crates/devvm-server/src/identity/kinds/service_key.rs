//! Logging in with a service key, shared or personal.

use std::sync::Arc;

use devvm_protocol::GroupName;
use devvm_protocol::message::{KeyLoginGrant, LoginRequest};

use crate::identity::keys::Keys;
use crate::identity::logins::Logins;
use crate::identity::proofs::{Authenticated, ValidKey};
use crate::identity::rules::Identity;
use crate::model::{LoginOrigin, Policy, Result};
use crate::store::Store;

pub struct KeyLogins {
    pub(in crate::identity) store: Arc<Store>,
    pub(in crate::identity) policy: Policy,
    pub(in crate::identity) keys: Keys,
    pub(in crate::identity) logins: Logins,
}

impl KeyLogins {
    /// This is one use of the key, however many logins it gives.
    pub async fn log_in(&self, key: &ValidKey, request: LoginRequest) -> Result<KeyLoginGrant> {
        let record = key.record();
        let group = self.keys.choose_group(key, request.group.as_ref())?;
        let identity = Identity {
            origin: &LoginOrigin::Key(record.id.clone()),
            name: record.person.as_ref().unwrap_or(&request.owner),
            person_id: record.person_id.as_ref(),
            claims_of_person: record.sign_in.as_ref().map(|it| &it.claims),
            by_admin: record.by_admin,
        };
        let (actor, computer) = (key.actor(), request.computer.as_ref());
        let settings = self.policy.settings();
        let is_wanted = |other: &&GroupName| {
            request.every_group && *other != group && settings.groups.contains_key(*other)
        };

        let mut writer = self.store.write().await?;
        let current = self.keys.count_use(&mut writer, key).await?;
        let login = self
            .logins
            .grant(&mut writer, actor, group, identity, computer)
            .await?;
        let mut other_logins = Vec::new();
        for other in current.groups().filter(is_wanted) {
            other_logins.push(
                self.logins
                    .grant(&mut writer, actor, other, identity, computer)
                    .await?,
            );
        }
        writer.commit().await?;
        Ok(KeyLoginGrant {
            login,
            other_logins,
        })
    }
}
