//! One row for each VM and master: whether that master is owed a change, and what has gone wrong
//! with the key there.

use devvm_protocol::{Digest, PublicKey, VmId};

use super::{Reader, Result, Row, Writer, query, text};

#[derive(Clone, Copy)]
pub enum KeyProblem {
    /// Its key went missing along with many others, and waits for `vm restore`.
    Lost,
    /// By `salt-key -r`.
    Banned,
}

/// An active VM whose key has been written to this server's master.
pub struct WrittenKey {
    pub id: VmId,
    pub is_lost: bool,
}

impl KeyProblem {
    fn as_str(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Banned => "banned",
        }
    }
}

impl Reader {
    pub async fn owed_vms(&mut self) -> Result<Vec<VmId>> {
        let select = query("SELECT vm_id FROM placements WHERE master = $1 AND owed > 0")
            .bind(self.master());
        Ok(select
            .try_map(|row: Row| row.parsed("vm_id"))
            .fetch_all(self.connection())
            .await?)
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

    pub async fn written_keys(&mut self) -> Result<Vec<WrittenKey>> {
        let written = |row: Row| {
            let trouble = row.maybe_text("trouble")?;
            let is_lost = trouble == Some(KeyProblem::Lost.as_str());
            Ok(WrittenKey {
                id: row.parsed("id")?,
                is_lost,
            })
        };
        let select = query(
            "SELECT id, trouble FROM vms JOIN placements ON vm_id = id
             WHERE master = $1 AND owed = 0 AND state = 'active'",
        );
        Ok(select
            .bind(self.master())
            .try_map(written)
            .fetch_all(self.connection())
            .await?)
    }

    pub async fn banned_here(&mut self) -> Result<Vec<VmId>> {
        let select = query("SELECT vm_id FROM placements WHERE master = $1 AND trouble = 'banned'");
        select
            .bind(self.master())
            .try_map(|row: Row| row.parsed("vm_id"))
            .fetch_all(self.connection())
            .await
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
    /// Notes that every master has yet to be made to match this VM. A key that was lost is then no
    /// longer so, since it will be written again.
    pub async fn owe_to_masters(&mut self, id: &VmId) -> Result<()> {
        let upsert = query(
            "INSERT INTO placements (vm_id, master, owed) SELECT $1, name, 1 FROM masters WHERE true
             ON CONFLICT (vm_id, master) DO UPDATE
             SET owed = placements.owed + 1, trouble = NULLIF(placements.trouble, 'lost')",
        );
        upsert.bind(id.as_str()).execute(self.connection()).await?;
        Ok(())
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

    /// Does nothing, and returns false, if the VM has changed again since `owed` was read.
    pub async fn mark_applied(&mut self, id: &VmId, owed: i64) -> Result<bool> {
        let update = query(
            "UPDATE placements SET owed = 0, former_key = NULL
             WHERE vm_id = $1 AND master = $2 AND owed = $3",
        );
        let update = update.bind(id.as_str()).bind(self.master()).bind(owed);
        Ok(update.execute(self.connection()).await? > 0)
    }

    pub async fn set_key_problem(&mut self, id: &VmId, problem: Option<KeyProblem>) -> Result<()> {
        let update = query("UPDATE placements SET trouble = $3 WHERE vm_id = $1 AND master = $2");
        let update = update
            .bind(id.as_str())
            .bind(self.master())
            .bind(text(problem.map(KeyProblem::as_str)));
        update.execute(self.connection()).await?;
        Ok(())
    }
}
