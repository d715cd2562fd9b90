//! Service keys: how they are checked, and how the operator adds and ends them.

use std::sync::Arc;

use devvm_protocol::{Code, GroupName, KeyId, Label, ServiceKey};

use super::people::People;
use super::proofs::{UnrevokedKey, ValidKey};
use crate::audit::{Action, AuditEntry};
use crate::ca::LiveAuthorities;
use crate::clock::{Clock, minute};
use crate::model::{
    Actor, KeyRecord, KeyValidity, Operator, PersonKind, Policy, Refusal, Result, VmRecord,
};
use crate::settings::Period;
use crate::store::{Reader, Store, Writer};

const NEW_KEY: &str = "ask the server's operator for a current service key, and use that";

/// What a new key is limited to.
#[derive(Default)]
pub struct KeyTerms {
    pub life: Option<Period>,
    pub uses: Option<u32>,
    /// Makes the key a personal key. Keys with the same name, in any letter case, are one person's.
    pub person: Option<Label>,
}

#[derive(Clone)]
pub struct Keys {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) authorities: LiveAuthorities,
    pub(super) clock: Clock,
    pub(super) people: People,
}

impl Keys {
    pub async fn authenticate(&self, caller: &Actor, key: &ServiceKey) -> Result<ValidKey> {
        let record = self.known_key(key).await?;
        self.valid_key(caller, record)
    }

    /// For work that a key asked for earlier. The key must still be in force.
    pub(crate) async fn authenticate_earlier(
        &self,
        caller: &Actor,
        id: &KeyId,
    ) -> Result<ValidKey> {
        let record = self.store.read().await?.existing_key(id).await?;
        self.valid_key(caller, record)
    }

    pub async fn authenticate_unrevoked(
        &self,
        caller: &Actor,
        key: &ServiceKey,
    ) -> Result<UnrevokedKey> {
        let key = self.known_key(key).await?;
        let actor = caller.known_as(&key);
        if key.revoked_at.is_some() {
            self.check_in_force(&key)
                .map_err(|refusal| refusal.of(&actor))?;
        }
        Ok(UnrevokedKey { record: key, actor })
    }

    /// Counts one use. The key is read again under the write lock, so that nothing slips past a
    /// revocation or the number of uses.
    pub(crate) async fn count_use(&self, writer: &mut Writer, key: &ValidKey) -> Result<()> {
        let key = named_key(writer, &key.record.id).await?;
        self.check_has_a_use(&key)?;
        if key.uses_left.is_some() {
            writer.count_use(&key.id).await?;
        }
        Ok(())
    }

    /// `count_use` for a join. The retry of a `known` VM's join counts nothing, since the answer to a
    /// key's last use may have been lost.
    pub(crate) async fn spend_on_join(
        &self,
        writer: &mut Writer,
        key: &ValidKey,
        known: Option<&VmRecord>,
    ) -> Result<()> {
        let id = &key.record.id;
        match known.is_some_and(|known| known.credential.key_id() == Some(id)) {
            true => self.check_in_force(&named_key(writer, id).await?),
            false => self.count_use(writer, key).await,
        }
    }

    pub(crate) fn check_has_a_use(&self, key: &KeyRecord) -> Result<()> {
        self.check_in_force(key)?;
        if key.validity(self.clock.now()) == KeyValidity::UsedUp {
            return Err(refuse(key, Code::KeyUsedUp, "has no uses left"));
        }
        Ok(())
    }

    pub fn draw(&self) -> ServiceKey {
        let carries_pin = self.policy.settings().tls.is_none();
        ServiceKey::generate(self.authorities.get().signing.pin(), carries_pin)
    }

    /// Only the key's digest is kept.
    pub async fn add(
        &self,
        operator: &Operator,
        group: &GroupName,
        key: &ServiceKey,
        terms: KeyTerms,
    ) -> Result<KeyRecord> {
        self.policy.group(group)?;
        let now = self.clock.now();
        let mut record = KeyRecord {
            id: KeyId::of(key),
            group: group.clone(),
            created_at: now,
            expires_at: terms.life.map(|life| now + life.0),
            uses_left: terms.uses,
            retired_at: None,
            revoked_at: None,
            person_id: None,
            person: None,
        };
        let mut writer = self.store.write().await?;
        if let Some(name) = &terms.person {
            let known_by = name.as_str().to_lowercase();
            let kind = PersonKind::PersonalKey;
            let person = self
                .people
                .find_or_add(&mut writer, kind, &known_by, name)
                .await?;
            record.person_id = Some(person.id);
            record.person = Some(person.name);
        }
        if let Some(KeyRecord { id, group, .. }) = writer.key_by_digest(key.digest()).await? {
            return Err(Refusal::new(
                Code::InvalidRequest,
                format_args!("that key is already service key {id}, of group {group}"),
                "each group needs a key of its own",
            ));
        }
        writer.insert_key(key, &record).await?;
        AuditEntry::of_key(Action::AddKey, &record)
            .record(&mut writer, operator.actor(), now)
            .await?;
        writer.commit().await?;
        Ok(record)
    }

    pub async fn list(&self, _: &Operator) -> Result<Vec<(KeyRecord, KeyValidity)>> {
        let keys = self.store.read().await?.keys().await?;
        let now = self.clock.now();
        Ok(keys
            .into_iter()
            .map(|key| (key.clone(), key.validity(now)))
            .collect())
    }

    /// The key admits nobody new, and its logins live on.
    pub async fn retire(&self, operator: &Operator, id: &KeyId) -> Result<KeyRecord> {
        let mut writer = self.store.write().await?;
        let key = named_key(&mut writer, id).await?;
        let now = self.clock.now();
        writer.retire_key(id, now).await?;
        AuditEntry::of_key(Action::RetireKey, &key)
            .record(&mut writer, operator.actor(), now)
            .await?;
        writer.commit().await?;
        Ok(key)
    }

    /// The key, with the number of logins that its revocation would end.
    pub async fn get(&self, _: &Operator, id: &KeyId) -> Result<(KeyRecord, u32)> {
        let mut reader = self.store.read_for_report().await?;
        let key = named_key(&mut reader, id).await?;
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
        operator: &Operator,
        id: &KeyId,
    ) -> Result<()> {
        let key = named_key(writer, id).await?;
        let now = self.clock.now();
        writer.revoke_key(id, now).await?;
        let entry = AuditEntry::of_key(Action::RevokeKey, &key);
        entry.record(writer, operator.actor(), now).await
    }

    async fn known_key(&self, key: &ServiceKey) -> Result<KeyRecord> {
        if let Some(record) = self.store.read().await?.key_by_digest(key.digest()).await? {
            return Ok(record);
        }
        let authorities = self.authorities.get();
        if key.server().is_some_and(|pin| !authorities.is_ours(pin)) {
            return Err(Refusal::new(
                Code::AnotherServersKey,
                "that service key was made by another devvm server",
                "check the address, or use this server's key",
            ));
        }
        if key.server().is_none() {
            return Err(Refusal::new(
                Code::UnknownKey,
                "this server does not know that service key, which does not start with devvm_key_",
                "copy the whole key again; only one that was imported has another form",
            ));
        }
        Err(Refusal::new(
            Code::UnknownKey,
            "this server does not know that service key",
            NEW_KEY,
        ))
    }

    fn valid_key(&self, caller: &Actor, key: KeyRecord) -> Result<ValidKey> {
        let actor = caller.known_as(&key);
        self.check_in_force(&key)
            .map_err(|refusal| refusal.of(&actor))?;
        Ok(ValidKey { record: key, actor })
    }

    /// A key that has no uses left passes, since a retry needs none.
    fn check_in_force(&self, key: &KeyRecord) -> Result<()> {
        let (code, what, at) = match key.validity(self.clock.now()) {
            KeyValidity::Active | KeyValidity::UsedUp => return Ok(()),
            KeyValidity::Revoked(at) => (Code::KeyRevoked, "was revoked", at),
            KeyValidity::Retired(at) => (Code::KeyRetired, "was retired", at),
            KeyValidity::Expired(at) => (Code::KeyExpired, "expired", at),
        };
        Err(refuse(key, code, &format!("{what} on {}", minute(at))))
    }
}

fn refuse(KeyRecord { id, group, .. }: &KeyRecord, code: Code, why: &str) -> Refusal {
    Refusal::new(
        code,
        format_args!("the service key {id} of group {group} {why}"),
        NEW_KEY,
    )
}

async fn named_key(reader: &mut Reader, id: &KeyId) -> Result<KeyRecord> {
    reader.key(id).await?.ok_or_else(|| {
        let detail = format!("no service key has the id \"{id}\"");
        Refusal::new(
            Code::UnknownKey,
            detail,
            "`devvm-server key list` shows the ids",
        )
    })
}
