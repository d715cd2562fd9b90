//! The audit trail.

use devvm_protocol::{GroupName, Label, VmId};
use jiff::Timestamp;
use serde::Serialize;

use super::{Reader, Result, Row, Writer, query, text};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Event {
    pub at: Timestamp,
    pub action: String,
    pub actor: String,
    pub address: Option<String>,
    pub request_id: Option<String>,
    pub vm: Option<VmId>,
    pub owner: Option<Label>,
    pub group: Option<GroupName>,
    pub detail: Option<String>,
    /// The code, if this was refused.
    pub refusal: Option<String>,
    /// What it added to the number of active VMs.
    #[serde(skip)]
    pub shift: i64,
}

#[derive(Default)]
pub struct EventFilter {
    pub vm: Option<VmId>,
    pub owner: Option<Label>,
    pub group: Option<GroupName>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub only_refusals: bool,
    /// Only this many, the latest.
    pub limit: Option<u32>,
}

fn event(row: Row) -> Result<Event> {
    Ok(Event {
        at: row.time("at")?,
        action: row.parsed("action")?,
        actor: row.parsed("actor")?,
        address: row.maybe("address")?,
        request_id: row.maybe("request_id")?,
        vm: row.maybe("vm")?,
        owner: row.maybe("owner")?,
        group: row.maybe("group_name")?,
        detail: row.maybe("detail")?,
        refusal: row.maybe("refusal")?,
        shift: row.number("shift")?,
    })
}

impl Reader {
    /// The oldest first.
    pub async fn events(&mut self, filter: EventFilter) -> Result<Vec<Event>> {
        query(
            "SELECT * FROM (
                 SELECT * FROM events
                 WHERE ($1 IS NULL OR vm = $1) AND ($2 IS NULL OR LOWER(owner) = LOWER($2))
                   AND ($3 IS NULL OR group_name = $3) AND at >= $4 AND at < $5
                   AND ($6 = 0 OR refusal IS NOT NULL)
                 ORDER BY number DESC LIMIT $7
             ) AS latest ORDER BY number",
        )
        .bind(text(filter.vm))
        .bind(text(filter.owner))
        .bind(text(filter.group))
        .bind(filter.since.unwrap_or(Timestamp::MIN).as_millisecond())
        .bind(filter.until.unwrap_or(Timestamp::MAX).as_millisecond())
        .bind(i64::from(filter.only_refusals))
        .bind(filter.limit.map_or(i64::MAX, i64::from))
        .try_map(event)
        .fetch_all(self.connection())
        .await
    }

    /// The latest first.
    pub async fn history(&mut self, id: &VmId, most: u32) -> Result<Vec<Event>> {
        let select = query("SELECT * FROM events WHERE vm = $1 ORDER BY number DESC LIMIT $2");
        Ok(select
            .bind(id.as_str())
            .bind(i64::from(most))
            .try_map(event)
            .fetch_all(self.connection())
            .await?)
    }
}

impl Writer {
    pub async fn insert_event(&mut self, event: Event) -> Result<()> {
        query(
            "INSERT INTO events (at, action, actor, address, request_id, vm, owner, group_name,
                                 detail, refusal, shift, number)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11,
                 (SELECT COALESCE(MAX(number), 0) + 1 FROM events))",
        )
        .bind(event.at.as_millisecond())
        .bind(event.action)
        .bind(event.actor)
        .bind(event.address)
        .bind(event.request_id)
        .bind(text(event.vm))
        .bind(text(event.owner))
        .bind(text(event.group))
        .bind(event.detail)
        .bind(event.refusal)
        .bind(event.shift)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn forget_events(&mut self, before: Timestamp) -> Result<()> {
        let delete = query("DELETE FROM events WHERE at < $1").bind(before.as_millisecond());
        delete.execute(self.connection()).await?;
        Ok(())
    }
}
