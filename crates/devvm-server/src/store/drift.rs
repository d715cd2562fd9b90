//! Which keys the master should have, and which of those it has lost.

use devvm_protocol::VmId;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query};

use super::{Columns, Result, Tx};

impl Tx {
    /// The active VMs whose key has been written, each with whether it is marked as lost.
    pub async fn written_vms(&mut self) -> Result<Vec<(VmId, bool)>> {
        query("SELECT id, lost FROM vms WHERE state = 'active' AND applied = 1")
            .try_map(|row: SqliteRow| Ok((row.parsed("id")?, row.try_get("lost")?)))
            .fetch_all(&mut *self.0)
            .await
    }

    pub async fn set_lost(&mut self, id: &VmId, lost: bool) -> Result<()> {
        let update = query("UPDATE vms SET lost = $2 WHERE id = $1");
        update.bind(id.as_str()).bind(lost).execute(&mut *self.0).await.map(drop)
    }
}
