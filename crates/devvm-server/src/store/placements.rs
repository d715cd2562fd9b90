//! How each VM stands with each master: what is owed to it, and what has gone wrong there.

use devvm_protocol::VmId;
use sqlx::any::AnyRow;
use sqlx::{Row, query, query_scalar};

use super::{Columns, Result, Tx};

#[derive(Clone, Copy)]
pub enum Trouble {
    /// Its key went missing along with many others, and waits for `vm restore`.
    Lost,
    /// By `salt-key -r`.
    Banned,
}

impl Trouble {
    fn as_str(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Banned => "banned",
        }
    }
}

impl Tx {
    /// Notes that every master has to follow this VM's record.
    pub async fn owe(&mut self, id: &VmId) -> Result<()> {
        let upsert = query(
            "INSERT INTO placements (vm_id, master, owed) SELECT $1, name, 1 FROM masters WHERE true
             ON CONFLICT (vm_id, master) DO UPDATE
             SET owed = placements.owed + 1, trouble = NULLIF(placements.trouble, 'lost')",
        );
        upsert.bind(id.as_str()).execute(&mut *self.0).await.map(drop)
    }

    /// Does nothing, and returns false, if the record has changed since `owed` was read.
    pub async fn mark_applied(&mut self, id: &VmId, owed: i64) -> Result<bool> {
        let update = query(
            "UPDATE placements SET owed = 0, former_key = NULL
             WHERE vm_id = $1 AND master = $2 AND owed = $3",
        );
        Ok(update
            .bind(id.as_str())
            .bind(&*self.1)
            .bind(owed)
            .execute(&mut *self.0)
            .await?
            .rows_affected()
            > 0)
    }

    pub async fn vms_to_apply(&mut self) -> Result<Vec<VmId>> {
        let select =
            query("SELECT vm_id FROM placements WHERE master = $1 AND owed > 0").bind(&*self.1);
        select.try_map(|row: AnyRow| row.parsed("vm_id")).fetch_all(&mut *self.0).await
    }

    pub async fn vms_of_machine_to_apply(
        &mut self,
        machine: devvm_protocol::Digest,
    ) -> Result<Vec<VmId>> {
        query(
            "SELECT id FROM vms JOIN placements ON vm_id = id
             WHERE machine_id = $2 AND master = $1 AND owed > 0",
        )
        .bind(&*self.1)
        .bind(machine.to_string())
        .try_map(|row: AnyRow| row.parsed("id"))
        .fetch_all(&mut *self.0)
        .await
    }

    /// The active VMs whose key has been written, each with whether it is marked as lost.
    pub async fn written_vms(&mut self) -> Result<Vec<(VmId, bool)>> {
        query(
            "SELECT id, trouble FROM vms JOIN placements ON vm_id = id
             WHERE master = $1 AND owed = 0 AND state = 'active'",
        )
        .bind(&*self.1)
        .try_map(|row: AnyRow| {
            Ok((row.parsed("id")?, row.try_get::<Option<&str>, _>("trouble")? == Some("lost")))
        })
        .fetch_all(&mut *self.0)
        .await
    }

    pub async fn set_trouble(&mut self, id: &VmId, trouble: Option<Trouble>) -> Result<()> {
        let update = query("UPDATE placements SET trouble = $3 WHERE vm_id = $1 AND master = $2");
        let update = update.bind(id.as_str()).bind(&*self.1).bind(trouble.map(Trouble::as_str));
        update.execute(&mut *self.0).await.map(drop)
    }

    pub async fn banned_here(&mut self) -> Result<Vec<VmId>> {
        let select = query("SELECT vm_id FROM placements WHERE master = $1 AND trouble = 'banned'");
        select
            .bind(&*self.1)
            .try_map(|row: AnyRow| row.parsed("vm_id"))
            .fetch_all(&mut *self.0)
            .await
    }

    pub async fn is_banned_elsewhere(&mut self, id: &VmId) -> Result<bool> {
        let select = query_scalar(
            "SELECT master FROM placements WHERE vm_id = $1 AND master <> $2 AND trouble = 'banned'",
        );
        let found: Option<String> =
            select.bind(id.as_str()).bind(&*self.1).fetch_optional(&mut *self.0).await?;
        Ok(found.is_some())
    }
}
