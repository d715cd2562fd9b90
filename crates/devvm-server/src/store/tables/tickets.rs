//! Tickets.

use devvm_protocol::{Digest, LoginId, VmId};
use jiff::Timestamp;

use crate::store::engine::{Reader, Result, Row, Writer, query};

#[derive(Debug, Clone)]
pub struct TicketRecord {
    pub digest: Digest,
    pub machine: Digest,
    pub login_id: LoginId,
    pub expires_at: Timestamp,
    pub spent_by: Option<VmId>,
}

fn record(row: Row) -> Result<TicketRecord> {
    Ok(TicketRecord {
        digest: row.parsed("digest")?,
        machine: row.parsed("machine_id")?,
        login_id: row.parsed("login_id")?,
        expires_at: row.time("expires_at")?,
        spent_by: row.maybe("spent_by")?,
    })
}

impl Reader {
    pub async fn ticket(&mut self, digest: Digest) -> Result<Option<TicketRecord>> {
        let select = query("SELECT * FROM tickets WHERE digest = $1").bind(digest.to_string());
        select
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }
}

impl Writer {
    pub async fn insert_ticket(&mut self, ticket: &TicketRecord) -> Result<()> {
        query("INSERT INTO tickets (digest, machine_id, login_id, expires_at) VALUES ($1, $2, $3, $4)")
            .bind(ticket.digest.to_string())
            .bind(ticket.machine.to_string())
            .bind(ticket.login_id.as_str())
            .bind(ticket.expires_at.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn spend_ticket(&mut self, digest: Digest, by: &VmId) -> Result<()> {
        let update = query("UPDATE tickets SET spent_by = $2 WHERE digest = $1");
        update
            .bind(digest.to_string())
            .bind(by.as_str())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
