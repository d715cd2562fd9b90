//! One row for each VM and master: whether that master is owed a change, and what has gone wrong
//! with the key there.

use devvm_protocol::{Digest, PublicKey, VmId};

use crate::model::VmRecord;
use crate::store::engine::{PAGE, Reader, Result, Row, Writer, query};

/// An active VM whose key has been written to this server's master.
pub struct WrittenKey {
    pub id: VmId,
    pub is_lost: bool,
}

impl Reader {
    /// One page of the VMs that this master is owed, by id.
    pub async fn owed_vms(&mut self, after: Option<&VmId>) -> Result<Vec<VmId>> {
        query(format!(
            "SELECT vm_id FROM placements WHERE master = $1 AND owed > 0 AND vm_id > $2
             ORDER BY vm_id LIMIT {PAGE}"
        ))
        .bind(self.master())
        .bind(after.map_or("", VmId::as_str))
        .try_map(|row: Row| row.parsed("vm_id"))
        .fetch_all(self.connection())
        .await
    }

    pub async fn owed_vms_of_machine(&mut self, machine: Digest) -> Result<Vec<VmId>> {
        query(
            "SELECT id FROM vms JOIN placements ON vm_id = id
             WHERE machine_id = $2 AND master = $1 AND owed > 0",
        )
        .bind(self.master())
        .bind(machine.to_string())
        .try_map(|row: Row| row.parsed("id"))
        .fetch_all(self.connection())
        .await
    }

    /// One page of the keys that were written to this master, by id.
    pub async fn written_keys(&mut self, after: Option<&VmId>) -> Result<Vec<WrittenKey>> {
        let written = |row: Row| {
            let is_lost = row.maybe_text("trouble")? == Some("lost");
            Ok(WrittenKey {
                id: row.parsed("id")?,
                is_lost,
            })
        };
        query(format!(
            "SELECT id, trouble FROM placements CROSS JOIN vms
             WHERE vm_id = id AND master = $1 AND owed = 0 AND state = 'active'
               AND vm_id > $2 AND id > $2
             ORDER BY vm_id LIMIT {PAGE}"
        ))
        .bind(self.master())
        .bind(after.map_or("", VmId::as_str))
        .try_map(written)
        .fetch_all(self.connection())
        .await
    }

    pub async fn banned_here(&mut self) -> Result<Vec<VmId>> {
        let select = query("SELECT vm_id FROM placements WHERE master = $1 AND trouble = 'banned'");
        select
            .bind(self.master())
            .try_map(|row: Row| row.parsed("vm_id"))
            .fetch_all(self.connection())
            .await
    }

    pub async fn is_lost_anywhere(&mut self, id: &VmId) -> Result<bool> {
        let select = query("SELECT master FROM placements WHERE vm_id = $1 AND trouble = 'lost'");
        let found = select
            .bind(id.as_str())
            .fetch_all(self.connection())
            .await?;
        Ok(!found.is_empty())
    }

    pub async fn is_banned_elsewhere(&mut self, id: &VmId) -> Result<bool> {
        let select = query(
            "SELECT master FROM placements WHERE vm_id = $1 AND master <> $2 AND trouble = 'banned'
             LIMIT 1",
        );
        let found = select
            .bind(id.as_str())
            .bind(self.master())
            .fetch_optional(self.connection())
            .await?;
        Ok(found.is_some())
    }
}

impl Writer {
    /// Notes that every master has yet to be made to match this VM, and may hold its key meanwhile.
    pub async fn owe_to_masters(&mut self, id: &VmId) -> Result<()> {
        self.owe(id, "0").await
    }

    /// The same for a VM that has lapsed or been removed. A key that is off a master stays so.
    pub async fn owe_removal_to_masters(&mut self, id: &VmId) -> Result<()> {
        self.owe(id, "placements.key_is_off").await
    }

    /// A key that was lost is no longer so, since it will be written again or is not wanted.
    async fn owe(&mut self, id: &VmId, key_is_off: &'static str) -> Result<()> {
        let upsert = query(format!(
            "INSERT INTO placements (vm_id, master, owed) SELECT $1, name, 1 FROM masters WHERE true
             ON CONFLICT (vm_id, master) DO UPDATE
             SET owed = placements.owed + 1, trouble = NULLIF(placements.trouble, 'lost'),
                 key_is_off = {key_is_off}"
        ));
        upsert.bind(id.as_str()).execute(self.connection()).await?;
        self.recheck(std::slice::from_ref(id)).await
    }

    /// A master that already has an older key on note keeps that, as it is the one that it may
    /// hold.
    pub async fn remember_former_key(&mut self, id: &VmId, key: &PublicKey) -> Result<()> {
        query("UPDATE placements SET former_key = $2 WHERE vm_id = $1 AND former_key IS NULL")
            .bind(id.as_str())
            .bind(key.as_str())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Does nothing, and returns false, if the VM has changed again since `record` was read.
    pub async fn mark_applied(&mut self, record: &VmRecord, has_other_key: bool) -> Result<bool> {
        let update = query(
            "UPDATE placements SET owed = 0, former_key = NULL, key_is_off = $4, has_other_key = $5
             WHERE vm_id = $1 AND master = $2 AND owed = $3",
        )
        .bind(record.vm.id.as_str())
        .bind(self.master())
        .bind(record.owed)
        .bind(i64::from(!record.is_active()))
        .bind(i64::from(has_other_key));
        Ok(update.execute(self.connection()).await? > 0)
    }

    pub async fn mark_banned(&mut self, id: &VmId) -> Result<()> {
        query("UPDATE placements SET trouble = 'banned' WHERE vm_id = $1 AND master = $2")
            .bind(id.as_str())
            .bind(self.master())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// These VMs' keys went missing along with many others, and wait for `vm restore`. A VM that
    /// has lapsed or been removed meanwhile is passed over.
    pub async fn mark_lost(&mut self, ids: &[VmId]) -> Result<()> {
        query(
            "UPDATE placements SET trouble = 'lost'
             WHERE master = $1 AND owed = 0 AND key_is_off = 0 AND vm_id IN ",
        )
        .bind(self.master())
        .then_list(ids.iter().map(VmId::as_str))
        .execute(self.connection())
        .await?;
        self.recheck(ids).await
    }

    /// These VMs' keys are no longer lost or banned.
    pub async fn mark_mended(&mut self, ids: &[VmId]) -> Result<()> {
        query("UPDATE placements SET trouble = NULL WHERE master = $1 AND vm_id IN ")
            .bind(self.master())
            .then_list(ids.iter().map(VmId::as_str))
            .execute(self.connection())
            .await?;
        self.recheck(ids).await
    }
}
