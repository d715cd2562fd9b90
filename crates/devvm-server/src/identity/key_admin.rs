//! Adding, listing and ending service keys, for the operator and for admins.

use std::collections::HashSet;

use devvm_protocol::admin::NewKey;
use devvm_protocol::{Code, GroupName, KeyId, ServiceKey};

use super::admin_limits::{check_may_handle_key, check_may_handle_key_for};
use super::keys::{Keys, named_key};
use crate::audit::{Action, AuditEntry};
use crate::model::{Admin, KeyRecord, Refusal, Result};
use crate::store::{Reader, Writer};

impl Keys {
    pub fn draw(&self) -> ServiceKey {
        let carries_pin = self.policy.settings().tls.is_none();
        ServiceKey::generate(self.authorities.get().signing.pin(), carries_pin)
    }

    /// The shared key with which a new group starts.
    pub async fn add_first(&self, admin: &Admin, group: GroupName) -> Result<ServiceKey> {
        let key = self.draw();
        self.add(admin, &key, &NewKey::of_group(group)).await?;
        Ok(key)
    }

    /// Only the key's digest is kept.
    pub async fn add(&self, admin: &Admin, key: &ServiceKey, terms: &NewKey) -> Result<KeyRecord> {
        let mut writer = self.store.write().await?;
        let (settings, name) = (self.policy.settings(), terms.person.as_ref());
        check_may_handle_key_for(&mut writer, admin, name, &settings).await?;
        let mut record = self.new_record(admin, key, terms)?;
        if let Some(name) = name {
            let person = self.people.find_or_add_for_key(&mut writer, name).await?;
            record.person_id = Some(person.id);
            record.person = Some(person.name);
        }
        if let Some(twin) = writer.key_by_digest(key.digest()).await? {
            return Err(Refusal::new(
                Code::InvalidRequest,
                format_args!(
                    "that key is already service key {}, of {}",
                    twin.id,
                    twin.groups_in_words()
                ),
                "each group needs a key of its own",
            ));
        }
        writer.insert_key(key, &record).await?;
        AuditEntry::of_key(Action::AddKey, &record)
            .record(&mut writer, admin.actor(), record.created_at)
            .await?;
        writer.commit().await?;
        Ok(record)
    }

    /// One page of keys, shared ones too.
    pub(crate) async fn list(&self, _: &Admin, after: Option<&KeyId>) -> Result<Vec<KeyRecord>> {
        let mut reader = self.store.read_for_report().await?;
        let last = match after {
            Some(id) => Some(named_key(&mut reader, id).await?),
            None => None,
        };
        Ok(reader.keys(last.as_ref()).await?)
    }

    /// The shared keys that admit anyone now.
    pub(crate) async fn active_shared(&self, _: &Admin) -> Result<Vec<KeyRecord>> {
        let mut reader = self.store.read_for_report().await?;
        Ok(reader.active_shared_keys(self.clock.now()).await?)
    }

    /// The key admits nobody new, and its logins live on.
    pub async fn retire(&self, admin: &Admin, id: &KeyId) -> Result<KeyRecord> {
        let mut writer = self.store.write().await?;
        let key = self.key_to_handle(&mut writer, admin, id).await?;
        let now = self.clock.now();
        writer.retire_key(id, now).await?;
        AuditEntry::of_key(Action::RetireKey, &key)
            .record(&mut writer, admin.actor(), now)
            .await?;
        let key = writer.existing_key(id).await?;
        writer.commit().await?;
        Ok(key)
    }

    /// The key, with the number of logins that its revocation would end.
    pub async fn get(&self, admin: &Admin, id: &KeyId) -> Result<(KeyRecord, u32)> {
        let mut reader = self.store.read_for_report().await?;
        let key = self.key_to_handle(&mut reader, admin, id).await?;
        let logins = match key.revoked_at {
            Some(_) => 0,
            None => reader.count_logins_of_key(id).await?,
        };
        Ok((key, logins))
    }

    /// The key admits nobody new, and its logins end. Its VMs are left to the caller.
    pub(crate) async fn revoke(
        &self,
        writer: &mut Writer,
        admin: &Admin,
        id: &KeyId,
    ) -> Result<()> {
        let key = self.key_to_handle(writer, admin, id).await?;
        let now = self.clock.now();
        writer.revoke_key(id, now).await?;
        let entry = AuditEntry::of_key(Action::RevokeKey, &key);
        entry.record(writer, admin.actor(), now).await
    }

    async fn key_to_handle(
        &self,
        reader: &mut Reader,
        admin: &Admin,
        id: &KeyId,
    ) -> Result<KeyRecord> {
        let key = named_key(reader, id).await?;
        check_may_handle_key(reader, admin, &key, &self.policy.settings()).await?;
        Ok(key)
    }

    /// The record has no person yet.
    fn new_record(&self, admin: &Admin, key: &ServiceKey, terms: &NewKey) -> Result<KeyRecord> {
        let mut seen = HashSet::new();
        let mut groups = terms
            .groups
            .iter()
            .filter(|name| seen.insert(*name))
            .cloned();
        let invalid = |detail, hint| Refusal::new(Code::InvalidRequest, detail, hint);
        let group = groups
            .next()
            .ok_or_else(|| invalid("a key needs a group", "name at least one"))?;
        let now = self.clock.now();
        let record = KeyRecord {
            id: KeyId::of(key),
            group,
            other_groups: groups.collect(),
            created_at: now,
            expires_at: terms.expires.map(|life| now + life.0),
            uses_left: terms.uses.map(u32::from),
            retired_at: None,
            revoked_at: None,
            person_id: None,
            person: None,
            sign_in: None,
            by_admin: !admin.is_operator(),
            suspended_on: None,
        };
        for name in record.groups() {
            self.policy.group(name)?;
        }
        if terms.person.is_none() && !record.other_groups.is_empty() {
            return Err(invalid(
                "only a personal key can serve several groups",
                "give --person NAME, or add a shared key for each group",
            ));
        }
        Ok(record)
    }
}
