//! Rows that are no longer needed, and forgetting them a batch at a time.
//!
//! A batch is found without the write lock, since that may read a whole table. Under the lock, only
//! its own rows are checked again.

use jiff::Timestamp;

use crate::store::engine::{Reader, Result, Row, Value, Writer, query};

const ROWS_AT_ONCE: usize = 500;

const LOGIN_HAS_ENDED: &str = "(logins.logged_out_at < $1 OR logins.revoked_at < $1
    OR logins.key_id IN (SELECT id FROM service_keys WHERE service_keys.revoked_at < $1))";

/// One kind of such rows.
pub struct StaleRows {
    table: &'static str,
    key: &'static str,
    /// `$1` in it is the `bound`.
    condition: String,
    bound: i64,
    /// The one column to clear, if the row itself stays.
    column: Option<&'static str>,
}

/// The keys of some stale rows.
pub struct StaleBatch(Vec<Value>);

impl StaleRows {
    pub fn events(before: Timestamp) -> Self {
        Self::rows("events", "number", "at < $1", before)
    }

    pub fn turnover(before: Timestamp) -> Self {
        Self::rows("turnover", "day", "day < $1", before)
    }

    pub fn refusals(up_to_number: i64) -> Self {
        Self {
            condition: "refusal IS NOT NULL AND number <= $1".to_owned(),
            bound: up_to_number,
            ..Self::events(Timestamp::MIN)
        }
    }

    pub fn tickets(expired_before: Timestamp) -> Self {
        Self::rows("tickets", "digest", "expires_at < $1", expired_before)
    }

    pub fn challenges(expired_before: Timestamp) -> Self {
        Self::rows(
            "spent_challenges",
            "challenge",
            "expires_at < $1",
            expired_before,
        )
    }

    pub fn page_tokens(expired_before: Timestamp) -> Self {
        Self::rows("page_tokens", "digest", "expires_at < $1", expired_before)
    }

    /// The machines that were destroyed, vanished from an ephemeral group, or got a ticket and never
    /// a VM. A removed VM's row stays, so it first lets go of its machine.
    ///
    /// Any other machine without a VM may still exist, and must be known when its host says that it
    /// was destroyed. So it loses only its project's path.
    pub fn machines(ended_before: Timestamp) -> [Self; 3] {
        let is_long_over = "NOT EXISTS (SELECT 1 FROM events WHERE vm = vms.id AND at >= $1)";
        let refers = format!(
            "state = 'removed' AND EXISTS (SELECT 1 FROM machines WHERE machines.id = machine_id
                 AND (destroyed_at < $1 OR (cause_code = 'vanished' AND {is_long_over})))"
        );
        let is_unused = format!(
            "project IS NOT NULL AND COALESCE(ticketed_at, 0) < $1 AND NOT EXISTS (SELECT 1 FROM vms
                 WHERE machine_id = machines.id AND NOT (state = 'removed' AND {is_long_over}))"
        );
        let has_ended = "COALESCE(destroyed_at, ticketed_at, 0) < $1
            AND NOT EXISTS (SELECT 1 FROM vms WHERE machine_id = machines.id)
            AND NOT EXISTS (SELECT 1 FROM tickets WHERE machine_id = machines.id)";
        [
            Self::column_of_vms("machine_id", &refers, ended_before),
            Self::rows("machines", "id", has_ended, ended_before),
            Self {
                column: Some("project"),
                ..Self::rows("machines", "id", &is_unused, ended_before)
            },
        ]
    }

    /// The logins that were logged out or revoked, and whose VMs are all removed.
    pub fn logins(ended_before: Timestamp) -> [Self; 2] {
        let refers = format!(
            "state = 'removed' AND EXISTS (
                 SELECT 1 FROM logins WHERE logins.id = login_id AND {LOGIN_HAS_ENDED})"
        );
        let has_ended = format!(
            "{LOGIN_HAS_ENDED}
             AND NOT EXISTS (SELECT 1 FROM vms WHERE login_id = logins.id)
             AND NOT EXISTS (SELECT 1 FROM tickets WHERE login_id = logins.id)
             AND NOT EXISTS (SELECT 1 FROM page_tokens WHERE login_id = logins.id)"
        );
        [
            Self::column_of_vms("login_id", &refers, ended_before),
            Self::rows("logins", "id", &has_ended, ended_before),
        ]
    }

    fn rows(table: &'static str, key: &'static str, condition: &str, before: Timestamp) -> Self {
        Self {
            table,
            key,
            condition: condition.to_owned(),
            bound: before.as_millisecond(),
            column: None,
        }
    }

    fn column_of_vms(column: &'static str, condition: &str, before: Timestamp) -> Self {
        Self {
            column: Some(column),
            ..Self::rows("vms", "id", condition, before)
        }
    }
}

impl Reader {
    /// `None` once there are no more.
    pub async fn some_of(&mut self, stale_rows: &StaleRows) -> Result<Option<StaleBatch>> {
        let StaleRows {
            table,
            key,
            condition,
            ..
        } = stale_rows;
        let keys = query(format!(
            "SELECT {key} FROM {table} WHERE {condition} LIMIT {ROWS_AT_ONCE}"
        ))
        .bind(stale_rows.bound)
        .once()
        .try_map(|row: Row| row.value(key).cloned())
        .fetch_all(self.connection())
        .await?;
        Ok((!keys.is_empty()).then_some(StaleBatch(keys)))
    }
}

impl Writer {
    pub async fn forget(&mut self, stale_rows: &StaleRows, batch: StaleBatch) -> Result<()> {
        let StaleRows {
            table,
            key,
            condition,
            ..
        } = stale_rows;
        let change = match stale_rows.column {
            Some(column) => format!("UPDATE {table} SET {column} = NULL"),
            None => format!("DELETE FROM {table}"),
        };
        query(format!("{change} WHERE {condition} AND {key} IN "))
            .bind(stale_rows.bound)
            .then_list(batch.0)
            .once()
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
