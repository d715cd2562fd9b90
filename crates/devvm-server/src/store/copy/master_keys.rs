//! The ids that a master accepts, beside the new registry of a restore. They are in a table of the
//! new registry, a SQLite file, so that a large fleet takes no more memory than a small one.

use std::path::Path;

use devvm_protocol::{Prefix, VmId};
use rusqlite::Connection;

use crate::store::engine::{Reader, Result, Row, query};

/// The ids that a master accepts, in a scratch table of a SQLite file. The methods block.
pub struct MasterKeys(Connection);

impl MasterKeys {
    pub fn begin(registry: &Path) -> Result<Self> {
        let connection = Connection::open(registry)?;
        connection
            .execute_batch("BEGIN; CREATE TABLE on_master (id TEXT PRIMARY KEY) WITHOUT ROWID")?;
        Ok(Self(connection))
    }

    pub fn add(&self, id: &VmId) -> Result<()> {
        let mut insert = (self.0).prepare_cached("INSERT OR IGNORE INTO on_master VALUES (?1)")?;
        Ok(insert.execute([id.as_str()]).map(drop)?)
    }

    /// How many of the master's ids have one of these prefixes and no record, and the first `most`
    /// of those.
    pub fn without_record(&self, prefixes: &[Prefix], most: usize) -> Result<(usize, Vec<VmId>)> {
        let select = "SELECT id FROM on_master WHERE id NOT IN (SELECT id FROM vms)";
        let mut select = self.0.prepare(select)?;
        let (mut all, mut first) = (0, Vec::new());
        for text in select.query_map([], |row| row.get::<_, String>(0))? {
            if let Some(id) =
                (text?.parse::<VmId>().ok()).filter(|id| prefixes.contains(&id.prefix()))
            {
                all += 1;
                first.extend((all <= most).then_some(id));
            }
        }
        Ok((all, first))
    }

    /// Also marks each machine that may have got a new id since the backup: any but those whose VM's key
    /// is still there.
    pub fn finish(self) -> Result<()> {
        Ok(self.0.execute_batch(
            "UPDATE machines SET may_have_unknown_vm = NOT EXISTS (
                 SELECT 1 FROM vms JOIN on_master USING (id)
                 WHERE machine_id = machines.id AND state = 'active')
             WHERE destroyed_at IS NULL;
             COMMIT",
        )?)
    }

    pub fn forget(registry: &Path) -> Result<()> {
        Ok(Connection::open(registry)?.execute_batch("DROP TABLE on_master")?)
    }
}

impl Reader {
    /// The next `most` active VMs whose keys are not among the `MasterKeys`.
    pub async fn off_master(&mut self, after: Option<&VmId>, most: usize) -> Result<Vec<VmId>> {
        query(
            "SELECT id FROM vms WHERE id > $1 AND state = 'active'
               AND id NOT IN (SELECT id FROM on_master)
             ORDER BY id LIMIT $2",
        )
        .bind(after.map_or("", VmId::as_str))
        .bind(most as i64)
        .try_map(|row: Row| row.parsed("id"))
        .fetch_all(self.connection())
        .await
    }
}
