//! Service keys: how they are checked, and how the operator adds and ends them.

use devvm_protocol::{Code, GroupName, KeyId, Label, ServiceKey};

use super::access::Access;
use super::proofs::{KeyHolder, Operator, UnrevokedKey};
use crate::audit::{Action, Entry};
use crate::clock::minute;
use crate::model::{Actor, Refusal, Result};
use crate::settings::Period;
use crate::store::{self, KeyLife, KeyRecord, PersonKind, Reader, Writer};

const NEW_KEY: &str = "ask the server's operator for a current service key, and use that";

/// What a new key is limited to.
#[derive(Default)]
pub struct KeyTerms {
    pub life: Option<Period>,
    pub uses: Option<u32>,
    /// Makes it a personal key. Keys with the same name, in any letter case, are one person's.
    pub person: Option<Label>,
}

impl Access {
    pub async fn key_holder(&self, caller: &Actor, key: &ServiceKey) -> Result<KeyHolder> {
        let record = self.known_key(key).await?;
        self.holder_of(caller, record)
    }

    /// For work that a key asked for earlier. The key must still be in force.
    pub(crate) async fn earlier_key_holder(&self, caller: &Actor, id: &KeyId) -> Result<KeyHolder> {
        let record = self.store.read().await?.key(id).await?;
        self.holder_of(caller, record.ok_or(store::Error::Missing("service key"))?)
    }

    pub async fn unrevoked_key(&self, caller: &Actor, key: &ServiceKey) -> Result<UnrevokedKey> {
        let key = self.known_key(key).await?;
        let actor = caller.known_as(&key);
        if key.revoked_at.is_some() {
            self.check_in_force(&key)
                .map_err(|refusal| refusal.of(&actor))?;
        }
        Ok(UnrevokedKey { key, actor })
    }

    /// Counts one use. The key is read again under the write lock, so that nothing slips past a
    /// revocation or the number of uses.
    pub(crate) async fn use_key(&self, writer: &mut Writer, holder: &KeyHolder) -> Result<()> {
        let key = named_key(writer, &holder.key.id).await?;
        self.check_has_a_use(&key)?;
        if key.uses_left.is_some() {
            writer.count_use(&key.id).await?;
        }
        Ok(())
    }

    /// `use_key` for the retry of a join. It counts nothing, since the answer to a key's last use
    /// may have been lost.
    pub(crate) async fn use_key_again(
        &self,
        reader: &mut Reader,
        holder: &KeyHolder,
    ) -> Result<()> {
        self.check_in_force(&named_key(reader, &holder.key.id).await?)
    }

    pub(crate) fn check_has_a_use(&self, key: &KeyRecord) -> Result<()> {
        self.check_in_force(key)?;
        if key.life(self.clock.now()) == KeyLife::UsedUp {
            return Err(refuse(key, Code::KeyUsedUp, "has no uses left"));
        }
        Ok(())
    }

    pub fn draw_key(&self) -> ServiceKey {
        let carries_pin = self.policy.settings().tls.is_none();
        ServiceKey::generate(self.policy.authorities().signing.pin(), carries_pin)
    }

    /// Only its digest is kept.
    pub async fn add_key(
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
                .person_known_by(&mut writer, kind, &known_by, name)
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
        Entry::of_key(Action::AddKey, &record)
            .record(&mut writer, &operator.actor, now)
            .await?;
        writer.commit().await?;
        Ok(record)
    }

    pub async fn keys(&self, _: &Operator) -> Result<Vec<(KeyRecord, KeyLife)>> {
        let keys = self.store.read().await?.keys().await?;
        let now = self.clock.now();
        Ok(keys
            .into_iter()
            .map(|key| (key.clone(), key.life(now)))
            .collect())
    }

    /// The key admits nobody new, and its logins live on.
    pub async fn retire_key(&self, operator: &Operator, id: &KeyId) -> Result<KeyRecord> {
        let mut writer = self.store.write().await?;
        let key = named_key(&mut writer, id).await?;
        let now = self.clock.now();
        writer.retire_key(id, now).await?;
        Entry::of_key(Action::RetireKey, &key)
            .record(&mut writer, &operator.actor, now)
            .await?;
        writer.commit().await?;
        Ok(key)
    }

    /// With the number of its logins that its revocation would end.
    pub async fn key(&self, _: &Operator, id: &KeyId) -> Result<(KeyRecord, u32)> {
        let mut reader = self.store.read_for_report().await?;
        let key = named_key(&mut reader, id).await?;
        let logins = match key.revoked_at {
            Some(_) => 0,
            None => reader.count_logins_of_key(id).await?,
        };
        Ok((key, logins))
    }

    /// The key admits nobody new, and its logins end. Its VMs are left to the caller.
    pub(crate) async fn revoke_key(
        &self,
        writer: &mut Writer,
        operator: &Operator,
        id: &KeyId,
    ) -> Result<()> {
        let key = named_key(writer, id).await?;
        let now = self.clock.now();
        writer.revoke_key(id, now).await?;
        let entry = Entry::of_key(Action::RevokeKey, &key);
        entry.record(writer, &operator.actor, now).await
    }

    async fn known_key(&self, key: &ServiceKey) -> Result<KeyRecord> {
        if let Some(record) = self.store.read().await?.key_by_digest(key.digest()).await? {
            return Ok(record);
        }
        let authorities = self.policy.authorities();
        if key.server().is_some_and(|pin| !authorities.is_ours(pin)) {
            return Err(Refusal::new(
                Code::AnotherServersKey,
                "that service key was made by another devvm server",
                "check the address, or use this server's key",
            ));
        }
        Err(Refusal::new(
            Code::UnknownKey,
            "this server does not know that service key",
            NEW_KEY,
        ))
    }

    fn holder_of(&self, caller: &Actor, key: KeyRecord) -> Result<KeyHolder> {
        let actor = caller.known_as(&key);
        self.check_in_force(&key)
            .map_err(|refusal| refusal.of(&actor))?;
        Ok(KeyHolder { key, actor })
    }

    /// A key that has no uses left passes, since a retry needs none.
    fn check_in_force(&self, key: &KeyRecord) -> Result<()> {
        let (code, what, at) = match key.life(self.clock.now()) {
            KeyLife::Active | KeyLife::UsedUp => return Ok(()),
            KeyLife::Revoked(at) => (Code::KeyRevoked, "was revoked", at),
            KeyLife::Retired(at) => (Code::KeyRetired, "was retired", at),
            KeyLife::Expired(at) => (Code::KeyExpired, "expired", at),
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
