//! Machines on developers' hosts, known by the digest of their token.

use devvm_protocol::Digest;
use jiff::Timestamp;

use crate::model::MachineRecord;
use crate::store::engine::{Reader, Result, Row, Writer, query, text};

fn record(row: Row) -> Result<MachineRecord> {
    Ok(MachineRecord {
        id: row.parsed("id")?,
        group: row.parsed("group_name")?,
        project: row.maybe("project")?,
        name: row.maybe("name")?,
        ticketed_at: row.maybe_time("ticketed_at")?,
        destroyed_at: row.maybe_time("destroyed_at")?,
        may_have_unknown_vm: row.number("may_have_unknown_vm")? == 1,
    })
}

impl Reader {
    pub async fn machine(&mut self, id: Digest) -> Result<Option<MachineRecord>> {
        let select = query("SELECT * FROM machines WHERE id = $1").bind(id.to_string());
        select
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }
}

impl Writer {
    pub async fn save_machine(&mut self, machine: &MachineRecord) -> Result<()> {
        query(
            "INSERT INTO machines (id, group_name, project, name, destroyed_at, ticketed_at,
                                   may_have_unknown_vm)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (id) DO UPDATE
             SET project = $3, name = $4, destroyed_at = $5, ticketed_at = $6,
                 may_have_unknown_vm = $7",
        )
        .bind(machine.id.to_string())
        .bind(machine.group.as_str())
        .bind(text(machine.project.as_ref()))
        .bind(text(machine.name.as_ref()))
        .bind(machine.destroyed_at.map(Timestamp::as_millisecond))
        .bind(machine.ticketed_at.map(Timestamp::as_millisecond))
        .bind(i64::from(machine.may_have_unknown_vm))
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
