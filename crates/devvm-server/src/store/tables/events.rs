//! The audit trail.

use std::ops::RangeInclusive;

use devvm_local::terminal;
use devvm_protocol::{GroupName, Label, VmId};
use jiff::Timestamp;
use serde::Serialize;

use crate::store::engine::{PAGE, Query, Reader, Result, Row, Writer, query, text};

pub(in crate::store) const DAY_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Event {
    /// The event's place in the trail, which it gets when it is stored.
    #[serde(skip)]
    pub number: i64,
    pub at: Timestamp,
    pub action: String,
    /// The credential that was used, or `operator` or `server`.
    pub actor: String,
    /// The person behind that credential, or the operator's user name.
    pub actor_name: Option<Label>,
    pub actor_verified: Option<bool>,
    pub address: Option<String>,
    pub request_id: Option<String>,
    pub vm: Option<VmId>,
    pub owner: Option<Label>,
    /// Absent without an owner, and in events that were stored without it.
    pub owner_verified: Option<bool>,
    pub group: Option<GroupName>,
    pub detail: Option<String>,
    /// The code, if this was refused.
    pub refusal: Option<String>,
    /// What the event added to the number of active VMs.
    #[serde(skip)]
    pub shift: i64,
}

impl Event {
    /// The actor, for people to read.
    pub fn by(&self) -> String {
        match self.shown_actor_name() {
            Some(name) => format!("{}: {name}", self.actor),
            None => self.actor.clone(),
        }
    }

    pub fn shown_actor_name(&self) -> Option<String> {
        Some(marked(self.actor_name.as_ref()?, self.actor_verified))
    }

    pub fn shown_owner(&self) -> Option<String> {
        Some(marked(self.owner.as_ref()?, self.owner_verified))
    }
}

fn marked(name: &Label, verified: Option<bool>) -> String {
    terminal::name(name, verified != Some(false))
}

#[derive(Default)]
pub struct EventFilter {
    pub vm: Option<VmId>,
    pub owner: Option<Label>,
    /// An event that does not say passes either way.
    pub owner_verified: Option<bool>,
    pub group: Option<GroupName>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub only_refusals: bool,
    pub without_refusals: bool,
    /// Leaves out the joins that changed nothing, as at each `vagrant up`.
    pub without_routine: bool,
    /// Only this many, the latest.
    pub limit: Option<u32>,
}

fn event(row: Row) -> Result<Event> {
    Ok(Event {
        number: row.number("number")?,
        at: row.time("at")?,
        action: row.parsed("action")?,
        actor: row.parsed("actor")?,
        actor_name: row.maybe("actor_name")?,
        actor_verified: row.maybe_number("actor_verified")?.map(|flag| flag == 1),
        address: row.maybe("address")?,
        request_id: row.maybe("request_id")?,
        vm: row.maybe("vm")?,
        owner: row.maybe("owner")?,
        owner_verified: row.maybe_number("owner_verified")?.map(|flag| flag == 1),
        group: row.maybe("group_name")?,
        detail: row.maybe("detail")?,
        refusal: row.maybe("refusal")?,
        shift: row.number("shift")?,
    })
}

impl EventFilter {
    /// Adds the filter to a query that ends in a condition.
    fn narrow(&self, mut select: Query) -> Query {
        if let Some(vm) = &self.vm {
            select = select.then_with(" AND vm = ?", vm.as_str());
        }
        if let Some(owner) = &self.owner {
            select = select.then_with(" AND LOWER(owner) = LOWER(?)", owner.as_str());
        }
        if let Some(verified) = self.owner_verified {
            let opposite = i64::from(!verified);
            select = select.then_with(" AND COALESCE(owner_verified, -1) <> ?", opposite);
        }
        if let Some(group) = &self.group {
            select = select.then_with(" AND group_name = ?", group.as_str());
        }
        // `+ 0` rules out the index of times, with which every page would sort all that match.
        if let Some(since) = self.since {
            select = select.then_with(" AND at + 0 >= ?", since.as_millisecond());
        }
        if let Some(until) = self.until {
            select = select.then_with(" AND at + 0 < ?", until.as_millisecond());
        }
        if self.only_refusals {
            select = select.then(" AND refusal IS NOT NULL");
        }
        if self.without_refusals {
            select = select.then(" AND refusal IS NULL");
        }
        if self.without_routine {
            select = select.then(" AND NOT (action = 'rejoin' AND detail IS NULL)");
        }
        select.once()
    }
}

impl Reader {
    /// From the first event that the filter lets through to the last, if there is any.
    pub async fn event_numbers(
        &mut self,
        filter: &EventFilter,
    ) -> Result<Option<RangeInclusive<i64>>> {
        let select = query(
            "SELECT MIN(number) AS first, MAX(number) AS last
             FROM (SELECT number FROM events WHERE true",
        );
        let limit = filter.limit.map_or(i64::MAX, i64::from);
        let select = filter.narrow(select);
        let select = select.then_with(" ORDER BY number DESC LIMIT ?) AS latest", limit);
        let row = select.fetch_one(self.connection()).await?;
        let ends = row.maybe_number("first")?.zip(row.maybe_number("last")?);
        Ok(ends.map(|(first, last)| first..=last))
    }

    /// The first page of the events among `numbers`, the oldest first.
    pub async fn events(
        &mut self,
        filter: &EventFilter,
        numbers: &RangeInclusive<i64>,
    ) -> Result<Vec<Event>> {
        let select = query("SELECT * FROM events WHERE number BETWEEN $1 AND $2");
        let select = select.bind(*numbers.start()).bind(*numbers.end());
        let limit = filter.limit.map_or(PAGE, |limit| PAGE.min(limit as usize));
        let select = filter
            .narrow(select)
            .then(&format!(" ORDER BY number LIMIT {limit}"));
        select.try_map(event).fetch_all(self.connection()).await
    }

    /// The number of the refusal that has `later` others after it.
    pub async fn refusal_before(&mut self, later: u32) -> Result<Option<i64>> {
        query(
            "SELECT number FROM events WHERE refusal IS NOT NULL
             ORDER BY number DESC LIMIT 1 OFFSET $1",
        )
        .bind(i64::from(later))
        .try_map(|row: Row| row.number("number"))
        .fetch_optional(self.connection())
        .await
    }

    /// The events before the event with that number, the latest first.
    pub async fn events_before(&mut self, filter: &EventFilter, number: i64) -> Result<Vec<Event>> {
        let select = query("SELECT * FROM events WHERE number < $1").bind(number);
        let limit = filter.limit.map_or(PAGE as i64, i64::from);
        (filter.narrow(select))
            .then_with(" ORDER BY number DESC LIMIT ?", limit)
            .try_map(event)
            .fetch_all(self.connection())
            .await
    }

    /// The events after the event with that number, the oldest first.
    pub async fn events_after(&mut self, filter: &EventFilter, number: i64) -> Result<Vec<Event>> {
        self.events(filter, &(number.saturating_add(1)..=i64::MAX))
            .await
    }
}

impl Writer {
    pub async fn insert_event(&mut self, event: Event) -> Result<()> {
        if event.shift != 0 {
            query(
                "INSERT INTO turnover VALUES ($1, $2, $3, $4)
                 ON CONFLICT (day, group_name, action) DO UPDATE SET shift = turnover.shift + $4",
            )
            .bind(event.at.as_millisecond() / DAY_MS * DAY_MS)
            .bind(text(event.group.as_ref()).unwrap_or_default())
            .bind(event.action.as_str())
            .bind(event.shift)
            .execute(self.connection())
            .await?;
        }
        query(
            "INSERT INTO events (at, action, actor, address, request_id, vm, owner, group_name,
                                 detail, refusal, shift, actor_name, actor_verified,
                                 owner_verified, number)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,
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
        .bind(text(event.actor_name))
        .bind(event.actor_verified.map(i64::from))
        .bind(event.owner_verified.map(i64::from))
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
