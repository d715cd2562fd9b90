//! One page of the fleet page's table.
//!
//! SQL is put together here from constants, numbers and group names. What a user typed is bound.

use devvm_protocol::health::Health;
use devvm_protocol::{GroupName, VmId};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::health::rank;
use super::noted_health::counted;
use crate::store::engine::{Query, Reader, Result, Row, query};
use crate::store::tables::Scope;

pub const PAGE_SIZE: u32 = 50;
const MOST_WORDS: usize = 8;

/// The page's query string. An empty text lets every VM through.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    /// Words that must each be somewhere in the row, or in a failed state's id.
    pub q: String,
    /// The whole name, in any letter case.
    pub owner: String,
    /// The text of a `FleetCause`.
    pub cause: String,
    pub group: String,
    pub health: HealthChoice,
    /// Versions.
    pub agent: String,
    pub salt: String,
    pub show: Show,
    pub sort: Sort,
    pub reverse: bool,
    /// From 0.
    pub page: u32,
}

#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HealthChoice {
    #[default]
    Any,
    Unwell,
    #[serde(untagged)]
    Only(Health),
}

#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Show {
    #[default]
    Current,
    Active,
    Lapsed,
    Removed,
    All,
}

#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Id,
    /// The worst first, and among equals the newest.
    #[default]
    Health,
    Owner,
    Group,
    Project,
    State,
    Seen,
    Lease,
}

pub struct SearchHit {
    pub id: VmId,
    /// The reading of the lease clock at which it lapses, if it has a lease.
    pub lapses_on: Option<SignedDuration>,
}

impl Search {
    /// Adds the filters to a query that ends in a condition.
    fn narrow(&self, mut select: Query) -> Query {
        select = select.then(match self.show {
            // With `<> 'removed'`, SQLite would read the table through an index, in no order.
            Show::Current => " AND state IN ('active', 'lapsed')",
            Show::Active => " AND state = 'active'",
            Show::Lapsed => " AND state = 'lapsed'",
            Show::Removed => " AND state = 'removed'",
            Show::All => "",
        });
        for pattern in patterns(&self.q) {
            // Ids and groups are in lowercase. One pass over the machines costs less than looking
            // up each VM's own.
            let fits = "LIKE LOWER(?) ESCAPE '!'";
            let condition = format!(
                " AND (vms.id {fits} OR vms.group_name {fits} OR LOWER(owner) {fits}
                     OR machine_id IN (SELECT id FROM machines
                         WHERE LOWER(project) {fits} OR LOWER(name) {fits})
                     OR vms.id IN (SELECT vm_id FROM vm_causes WHERE cause IN (
                         SELECT cause FROM cause_counts
                         WHERE LOWER(cause) LIKE 'state:' || LOWER(?) ESCAPE '!')))"
            );
            select = select.then_with(&condition, pattern);
        }
        for (condition, value) in [
            (" AND LOWER(owner) = LOWER(?)", self.owner.trim()),
            (
                " AND vms.id IN (SELECT vm_id FROM vm_causes WHERE cause = ?)",
                &self.cause,
            ),
            (" AND vms.group_name = ?", &self.group),
            (" AND agent_version = ?", &self.agent),
            (" AND salt_version = ?", &self.salt),
        ] {
            if !value.is_empty() {
                // PostgreSQL refuses a NUL, which no value has.
                select = select.then_with(condition, value.replace('\0', "\n"));
            }
        }
        match self.health {
            HealthChoice::Any => select,
            HealthChoice::Unwell => {
                select.then(&format!(" AND health_rank < {}", rank(Health::Ok)))
            }
            HealthChoice::Only(it) => select.then(&format!(" AND health_rank = {}", rank(it))),
        }
    }

    /// Whether the counts of health tell how many VMs match.
    fn is_counted(&self) -> bool {
        let texts = [&self.q, &self.owner, &self.cause];
        texts.iter().all(|text| text.is_empty()) && !matches!(self.show, Show::Removed | Show::All)
    }

    fn order(&self, lapses_on: &str) -> String {
        let (up, down) = if self.reverse {
            ("DESC", "ASC")
        } else {
            ("ASC", "DESC")
        };
        let key = match self.sort {
            Sort::Health => return format!("health_rank {up}, created_at {down}"),
            Sort::Id => "vms.id",
            Sort::Owner => "LOWER(owner)",
            Sort::Group => "vms.group_name",
            Sort::Project => "(SELECT LOWER(project) FROM machines WHERE machines.id = machine_id)",
            Sort::State => "state",
            Sort::Seen => "-seen_at",
            Sort::Lease => lapses_on,
        };
        format!("{key} {up} NULLS LAST")
    }
}

/// For each word of `text`, the pattern that finds it anywhere.
fn patterns(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words = words.filter(|word| !word.is_empty()).take(MOST_WORDS);
    words.map(|word| {
        let literal = word
            .replace('!', "!!")
            .replace('%', "!%")
            .replace('_', "!_");
        format!("%{literal}%")
    })
}

fn lapses_on(leases: &[(&GroupName, SignedDuration)]) -> String {
    let arm =
        |(name, lease): &(_, SignedDuration)| format!(" WHEN '{name}' THEN {}", lease.as_millis());
    format!(
        "CASE WHEN state = 'active' AND token_digest IS NOT NULL
         THEN renewed_on + CASE vms.group_name WHEN '' THEN 0{} END END",
        leases.iter().map(arm).collect::<String>()
    )
}

impl Reader {
    pub async fn count_matches(&mut self, scope: &Scope, search: &Search) -> Result<u32> {
        let (table, count) = match search.is_counted() {
            true => counted(scope),
            false => ("vms", "COUNT(*)"),
        };
        let select = query(format!("SELECT {count} AS matches FROM {table} WHERE true"));
        let select = search.narrow(scope.narrow(select)).once();
        select.fetch_one(self.connection()).await?.count("matches")
    }

    /// One page of the VMs that match, by what has been noted of their health.
    pub async fn search(
        &mut self,
        scope: &Scope,
        search: &Search,
        leases: &[(&GroupName, SignedDuration)],
    ) -> Result<Vec<SearchHit>> {
        let lapses_on = lapses_on(leases);
        let order = search.order(&lapses_on);
        let offset = u64::from(search.page) * u64::from(PAGE_SIZE);
        let hit = |row: Row| {
            Ok(SearchHit {
                id: row.parsed("id")?,
                lapses_on: row.maybe_reading("lapses_on")?,
            })
        };
        // This lets the database use an index of health, which would only slow other searches.
        let is_wide = matches!(scope, Scope::Everyone | Scope::Group(_));
        let by_index = match is_wide && search.is_counted() && search.sort == Sort::Health {
            true => "counted_state IS NOT NULL",
            false => "true",
        };
        let select = query(format!(
            "SELECT id, {lapses_on} AS lapses_on FROM vms WHERE {by_index}"
        ));
        (search.narrow(scope.narrow(select)))
            .then(&format!(
                " ORDER BY {order}, id LIMIT {PAGE_SIZE} OFFSET {offset}"
            ))
            .once()
            .try_map(hit)
            .fetch_all(self.connection())
            .await
    }
}
