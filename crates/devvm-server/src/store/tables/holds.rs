//! The hook's calls that wait for their minion's key.

use devvm_protocol::{KeyId, VmId};
use jiff::Timestamp;

use crate::store::engine::{Reader, Result, Row, Writer, query};

impl Reader {
    /// Each with the id of the service key that asked.
    pub async fn holds(&mut self, now: Timestamp) -> Result<Vec<(VmId, KeyId)>> {
        query("SELECT vm_id, key_id FROM holds WHERE expires_at > $1")
            .bind(now.as_millisecond())
            .try_map(|row: Row| Ok((row.parsed("vm_id")?, row.parsed("key_id")?)))
            .fetch_all(self.connection())
            .await
    }
}

impl Writer {
    /// Also forgets the holds that have expired.
    pub async fn hold(
        &mut self,
        id: &VmId,
        key_id: &KeyId,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<()> {
        let expired = query("DELETE FROM holds WHERE expires_at <= $1").bind(now.as_millisecond());
        expired.execute(self.connection()).await?;
        query("INSERT INTO holds VALUES ($1, $2, $3) ON CONFLICT (vm_id) DO UPDATE SET key_id = $2, expires_at = $3")
            .bind(id.as_str())
            .bind(key_id.as_str())
            .bind(until.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Returns whether there was one.
    pub async fn release(&mut self, id: &VmId) -> Result<bool> {
        let delete = query("DELETE FROM holds WHERE vm_id = $1").bind(id.as_str());
        Ok(delete.execute(self.connection()).await? > 0)
    }
}
