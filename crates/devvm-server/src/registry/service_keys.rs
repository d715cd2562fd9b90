//! What the operator does with service keys.

use devvm_protocol::{Code, GroupName, KeyId, ServiceKey};

use super::audit::Subject;
use super::{Refusal, Registry, Result};
use crate::settings::Period;
use crate::store::{KeyRecord, Reader};

impl Registry {
    pub fn draw_key(&self) -> ServiceKey {
        ServiceKey::draw(self.server_id, self.settings().tls.is_none())
    }

    /// Only its digest is kept.
    pub async fn add_key(
        &self,
        group: &GroupName,
        key: ServiceKey,
        life: Option<Period>,
        uses: Option<u32>,
    ) -> Result<ServiceKey> {
        self.group(group)?;
        let record = KeyRecord {
            id: KeyId::of(&key),
            group: group.clone(),
            created_at: self.clock.now(),
            expires_at: life.map(|life| self.clock.now() + life.0),
            uses_left: uses,
            retired_at: None,
            revoked_at: None,
        };
        let mut tx = self.store.write().await?;
        if let Some(KeyRecord { id, group, .. }) = tx.key_by_digest(key.digest()).await? {
            let detail = format!("that key is already service key {id}, of group {group}");
            return Err(Refusal::new(
                Code::InvalidRequest,
                detail,
                "each group needs a key of its own",
            ));
        }
        tx.insert_key(key.digest(), &record).await?;
        self.note(&mut tx, "add_key", Subject::Key(&record), None).await?;
        tx.commit().await?;
        Ok(key)
    }

    pub async fn keys(&self) -> Result<Vec<KeyRecord>> {
        Ok(self.store.read().await?.keys().await?)
    }

    /// The key admits nobody new, and its logins live on.
    pub async fn retire_key(&self, id: &KeyId) -> Result<KeyRecord> {
        let mut tx = self.store.write().await?;
        let key = named_key(&mut tx, id).await?;
        tx.retire_key(&key.id, self.clock.now()).await?;
        self.note(&mut tx, "retire_key", Subject::Key(&key), None).await?;
        tx.commit().await?;
        Ok(key)
    }

    /// The key admits nobody new, and its logins end.
    pub async fn revoke_key(&self, id: &KeyId) -> Result<KeyRecord> {
        let mut tx = self.store.write().await?;
        let key = named_key(&mut tx, id).await?;
        tx.revoke_key(&key.id, self.clock.now()).await?;
        self.note(&mut tx, "revoke_key", Subject::Key(&key), None).await?;
        tx.commit().await?;
        Ok(key)
    }
}

async fn named_key(tx: &mut Reader, id: &KeyId) -> Result<KeyRecord> {
    tx.key(id).await?.ok_or_else(|| {
        let detail = format!("no service key has the id \"{id}\"");
        Refusal::new(Code::UnknownKey, detail, "`devvm-server key list` shows the ids")
    })
}
