//! Which logins and VMs have learned the pin of the next CA.

use devvm_protocol::{GroupName, Label};
use jiff::Timestamp;
use serde::Serialize;

use super::logins::verified;
use crate::store::engine::{PAGE, Reader, Result, Row, Writer, query};

/// Whether a client would go on working without the old CA.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Readiness {
    Ready,
    /// The client learns the pin at its next call.
    Behind,
    /// The client was given ca.pem as a file, which somebody must replace.
    TrustsCaFile,
}

/// The values of the column `readiness`. They are stored, so they never change.
const CODES: [(Readiness, &str); 3] = [
    (Readiness::Ready, "ready"),
    (Readiness::Behind, "behind"),
    (Readiness::TrustsCaFile, "trusts_ca_file"),
];

/// A login or a VM that has yet to learn the pin.
#[derive(Clone, Serialize)]
pub struct ClientWithoutPin {
    pub id: String,
    pub group: GroupName,
    pub owner: Label,
    pub verified: bool,
    pub readiness: Readiness,
    /// Absent for a login.
    pub seen_at: Option<Timestamp>,
    /// Whether a developer's host can give it the pin, in a ticket.
    pub has_host: bool,
    #[serde(skip)]
    pub created_at: Timestamp,
}

fn readiness(row: &Row) -> Result<Option<Readiness>> {
    let code = row.maybe_text("readiness")?;
    let found = CODES.iter().find(|(_, known)| Some(*known) == code);
    Ok(found.map(|(readiness, _)| *readiness))
}

fn client(row: Row) -> Result<ClientWithoutPin> {
    Ok(ClientWithoutPin {
        id: row.parsed("id")?,
        group: row.parsed("group_name")?,
        owner: row.parsed("owner")?,
        verified: verified(&row)?,
        readiness: readiness(&row)?.unwrap_or(Readiness::Behind),
        seen_at: row.maybe_time("seen_at")?,
        has_host: row.maybe_text("machine_id")?.is_some(),
        created_at: row.time("created_at")?,
    })
}

impl Reader {
    pub async fn readiness_of(&mut self, id: &str) -> Result<Option<Readiness>> {
        let select = query("SELECT readiness FROM pin_checks WHERE id = $1").bind(id);
        let row = select.fetch_optional(self.connection()).await?;
        row.map_or(Ok(None), |row| readiness(&row))
    }

    /// One page of the logins that have not ended, the oldest first.
    pub async fn logins_without_pin(
        &mut self,
        after: Option<&ClientWithoutPin>,
    ) -> Result<Vec<ClientWithoutPin>> {
        let select = "SELECT logins.*, readiness, NULL AS seen_at, NULL AS machine_id, kind AS login_kind
             FROM logins LEFT JOIN pin_checks ON pin_checks.id = logins.id
                 LEFT JOIN service_keys ON service_keys.id = key_id
             WHERE logged_out_at IS NULL AND logins.revoked_at IS NULL AND service_keys.revoked_at IS NULL";
        self.without_pin(select, "logins", after).await
    }

    /// The same for the VMs that are not removed, and have an agent.
    pub async fn vms_without_pin(
        &mut self,
        after: Option<&ClientWithoutPin>,
    ) -> Result<Vec<ClientWithoutPin>> {
        let select =
            "SELECT vms.id, vms.group_name, vms.owner, vms.created_at, seen_at, machine_id,
                 readiness, vms.person_id, kind AS login_kind
             FROM vms LEFT JOIN pin_checks ON pin_checks.id = vms.id
                 LEFT JOIN logins ON logins.id = login_id
             WHERE state <> 'removed' AND token_digest IS NOT NULL";
        self.without_pin(select, "vms", after).await
    }

    async fn without_pin(
        &mut self,
        select: &str,
        table: &str,
        after: Option<&ClientWithoutPin>,
    ) -> Result<Vec<ClientWithoutPin>> {
        let order = format!("{table}.created_at, {table}.id");
        query(format!(
            "{select} AND readiness IS DISTINCT FROM 'ready' AND ({order}) > ($1, $2)
             ORDER BY {order} LIMIT {PAGE}"
        ))
        .bind(after.map_or(i64::MIN, |last| last.created_at.as_millisecond()))
        .bind(after.map_or("", |last| last.id.as_str()))
        .try_map(client)
        .fetch_all(self.connection())
        .await
    }
}

impl Writer {
    pub async fn save_readiness(&mut self, id: &str, readiness: Readiness) -> Result<()> {
        let found = CODES.iter().find(|(known, _)| *known == readiness);
        let (_, code) = found.expect("each has a code");
        query(
            "INSERT INTO pin_checks VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET readiness = $2",
        )
        .bind(id)
        .bind(*code)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn forget_readiness(&mut self) -> Result<()> {
        query("DELETE FROM pin_checks")
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
