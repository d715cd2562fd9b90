//! Adding, listing and retiring keys.

use devvm_protocol::admin::{AddedKey, ListedKey, NewKey, Page, RetiredKey};
use devvm_protocol::{KeyId, ServiceKey};

use super::direct_joins;
use super::service::{AdminServices, parse_after};
use crate::model::{Admin, KeyRecord, Result};
use crate::store::PAGE;

impl AdminServices {
    pub async fn add_key(
        &self,
        admin: &Admin,
        key: ServiceKey,
        terms: &NewKey,
    ) -> Result<AddedKey> {
        let record = self.identity.keys.add(admin, &key, terms).await?;
        Ok(AddedKey {
            key,
            listed: self.listed_key(record),
        })
    }

    /// An admin gets only the personal keys.
    pub async fn keys(&self, admin: &Admin, after: Option<&str>) -> Result<Page<ListedKey>> {
        let after = after.map(parse_after).transpose()?;
        let mut keys = self.identity.keys.list(admin, after.as_ref()).await?;
        let next = keys.get(PAGE - 1).map(|last| last.id.to_string());
        keys.retain(|key| admin.is_operator() || key.person.is_some());
        let items = keys.into_iter().map(|key| self.listed_key(key)).collect();
        Ok(Page { items, next })
    }

    pub async fn retire_key(&self, admin: &Admin, id: &KeyId) -> Result<RetiredKey> {
        let key = self.identity.keys.retire(admin, id).await?;
        let mut notes = vec![match key.revoked_at {
            Some(_) => format!("Key {id} is revoked already, and stays so."),
            None => format!(
                "Retired key {id} of {}. Its logins live on.",
                key.groups_in_words()
            ),
        }];
        if key.person.is_none() && key.revoked_at.is_none() {
            let vms = self.fleet.direct_joins(admin, Some(id)).await?;
            notes.extend(direct_joins::notes(&vms, "this key"));
        }
        Ok(RetiredKey {
            listed: self.listed_key(key),
            notes,
        })
    }

    fn listed_key(&self, key: KeyRecord) -> ListedKey {
        ListedKey {
            groups: key.groups().cloned().collect(),
            state: key.validity(self.clock.now()).as_str().to_owned(),
            id: key.id,
            group: key.group,
            created_at: key.created_at,
            expires_at: key.expires_at,
            uses_left: key.uses_left,
            retired_at: key.retired_at,
            revoked_at: key.revoked_at,
            person_id: key.person_id.map(|id| id.to_string()),
            person: key.person,
            by_admin: key.by_admin,
        }
    }
}
