//! Checking a service key that a caller has shown.

use std::sync::Arc;

use devvm_local::terminal::minute;
use devvm_protocol::{Code, GroupName, KeyId, ServiceKey};

use super::people::People;
use super::proofs::{UnrevokedKey, ValidKey};
use super::standing::check_not_suspended;
use crate::ca::LiveAuthorities;
use crate::clock::Clock;
use crate::model::{Actor, KeyRecord, KeyValidity, Policy, Refusal, Result, VmRecord};
use crate::store::{Reader, Store, Writer};

const NEW_KEY: &str = "ask the server's operator for a current service key, and use that";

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

    /// Of the key's groups, the one that is wanted, or else the first that server.toml still has.
    pub fn choose_group<'a>(
        &self,
        key: &'a ValidKey,
        wanted: Option<&GroupName>,
    ) -> Result<&'a GroupName> {
        let (key, settings) = (&key.record, self.policy.settings());
        let Some(wanted) = wanted else {
            let first = key
                .groups()
                .find(|name| settings.groups.contains_key(*name));
            return Ok(first.unwrap_or(&key.group));
        };
        if let Some(group) = key.groups().find(|name| *name == wanted) {
            return Ok(group);
        }
        self.policy.group(wanted)?;
        Err(Refusal::new(
            Code::WrongGroup,
            format_args!(
                "that service key is for {}, not {wanted}",
                key.groups_in_words()
            ),
            format_args!("use the service key of group {wanted}"),
        ))
    }

    /// Counts one use, and returns the key as it is now. It is read again under the write lock, so
    /// that nothing slips past a revocation or the number of uses.
    pub(crate) async fn count_use(&self, writer: &mut Writer, key: &ValidKey) -> Result<KeyRecord> {
        let key = named_key(writer, &key.record.id).await?;
        self.check_has_a_use(&key)?;
        if key.uses_left.is_some() {
            writer.count_use(&key.id).await?;
        }
        Ok(key)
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
            false => self.count_use(writer, key).await.map(drop),
        }
    }

    pub(crate) fn check_has_a_use(&self, key: &KeyRecord) -> Result<()> {
        self.check_in_force(key)?;
        if key.validity(self.clock.now()) == KeyValidity::UsedUp {
            return Err(refuse(key, Code::KeyUsedUp, "has no uses left"));
        }
        Ok(())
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
            KeyValidity::Active | KeyValidity::UsedUp => {
                let what = format!("the personal key {}", key.id);
                return check_not_suspended(
                    &what,
                    key.sign_in.as_deref(),
                    key.by_admin,
                    &self.policy.settings(),
                );
            }
            KeyValidity::Revoked(at) => (Code::KeyRevoked, "was revoked", at),
            KeyValidity::Retired(at) => (Code::KeyRetired, "was retired", at),
            KeyValidity::Expired(at) => (Code::KeyExpired, "expired", at),
        };
        Err(refuse(key, code, &format!("{what} on {}", minute(at))))
    }
}

fn refuse(key: &KeyRecord, code: Code, why: &str) -> Refusal {
    Refusal::new(
        code,
        format_args!(
            "the service key {} of {} {why}",
            key.id,
            key.groups_in_words()
        ),
        NEW_KEY,
    )
}

pub(super) async fn named_key(reader: &mut Reader, id: &KeyId) -> Result<KeyRecord> {
    reader.key(id).await?.ok_or_else(|| {
        let detail = format!("no service key has the id \"{id}\"");
        Refusal::new(Code::UnknownKey, detail, "`key list` shows the ids")
    })
}
