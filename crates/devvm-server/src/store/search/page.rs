//! One page of the fleet page's table.
//!
//! SQL is put together here from constants, numbers and group names. What a user typed is bound.

use devvm_protocol::GroupName;
use devvm_protocol::health::Health;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::health::{HealthRule, VmHealth, rank};
use crate::store::engine::{Error, Query, Reader, Result, Row, query};
use crate::store::tables::Scope;

pub const PAGE_SIZE: u32 = 50;
const MOST_WORDS: usize = 8;
/// More milliseconds than any time has, so that a step of health outweighs the time last seen.
const ABOVE_ANY_TIME: i64 = 1 << 50;

/// The page's query string. An empty text lets every VM through.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    /// Words that must each be somewhere in the row.
    pub q: String,
    /// Words that must each be in the owner's name.
    pub owner: String,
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
    /// The worst first, and among equals the one last seen.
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
    pub vm_health: VmHealth,
    /// The reading of the lease clock at which it lapses, if it has a lease.
    pub lapses_on: Option<SignedDuration>,
}

impl Search {
    /// Adds the filters to a query that ends in a condition.
    fn narrow(&self, mut select: Query, rule: &HealthRule, like: &str) -> Query {
        select = select.then(match self.show {
            // With `<> 'removed'`, SQLite would read the table through an index, in no order.
            Show::Current => " AND state IN ('active', 'lapsed')",
            Show::Active => " AND state = 'active'",
            Show::Lapsed => " AND state = 'lapsed'",
            Show::Removed => " AND state = 'removed'",
            Show::All => "",
        });
        let fits = format!("{like} ? ESCAPE '!'");
        for pattern in patterns(&self.q) {
            // One pass over the machines costs less than looking up each VM's own.
            let condition = format!(
                " AND (vms.id {fits} OR owner {fits} OR vms.group_name {fits} OR machine_id IN (
                     SELECT id FROM machines WHERE project {fits} OR name {fits}))"
            );
            select = select.then_with(&condition, pattern);
        }
        for pattern in patterns(&self.owner) {
            select = select.then_with(&format!(" AND owner {fits}"), pattern);
        }
        for (column, value) in [
            ("vms.group_name", &self.group),
            ("agent_version", &self.agent),
            ("salt_version", &self.salt),
        ] {
            if !value.is_empty() {
                // PostgreSQL refuses a NUL, which no value has.
                select = select.then_with(&format!(" AND {column} = ?"), value.replace('\0', "\n"));
            }
        }
        match self.health {
            HealthChoice::Any => select,
            HealthChoice::Unwell => select.then(&format!(" AND {}", rule.is_unwell())),
            HealthChoice::Only(it) => select.then(&format!(" AND {} = {}", rule.sql(), rank(it))),
        }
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
    /// One page of the VMs that match, and how many match in all.
    pub async fn search(
        &mut self,
        scope: &Scope,
        search: &Search,
        rule: &HealthRule,
        leases: &[(&GroupName, SignedDuration)],
    ) -> Result<(Vec<SearchHit>, u32)> {
        let lapses_on = lapses_on(leases);
        let key = match search.sort {
            Sort::Id => "vms.id",
            Sort::Health => &format!("{} * {ABOVE_ANY_TIME} - seen_at", rule.sql()),
            Sort::Owner => "LOWER(owner)",
            Sort::Group => "vms.group_name",
            Sort::Project => "LOWER(project)",
            Sort::State => "state",
            Sort::Seen => "-seen_at",
            Sort::Lease => &lapses_on,
        };
        let direction = if search.reverse { "DESC" } else { "ASC" };
        let searched = match search.sort {
            Sort::Project => "vms LEFT JOIN machines ON machines.id = vms.machine_id",
            _ => "vms",
        };
        let offset = u64::from(search.page) * u64::from(PAGE_SIZE);

        // The table is read once. Only ids are sorted, so that a late page does not sort whole rows.
        let select = query(format!(
            "WITH found AS MATERIALIZED (SELECT vms.id AS vm, {key} AS place FROM {searched} WHERE true"
        ));
        let select = search.narrow(scope.narrow(select), rule, self.like());
        let select = select.then(&format!(
            "), page AS (SELECT * FROM found ORDER BY place {direction} NULLS LAST, vm
                         LIMIT {PAGE_SIZE} OFFSET {offset})
             SELECT {}, {lapses_on} AS lapses_on, matches
             FROM (SELECT COUNT(*) AS matches FROM found) AS total
                 LEFT JOIN page ON true LEFT JOIN vms ON vms.id = page.vm
                 LEFT JOIN machines ON machines.id = vms.machine_id
             ORDER BY place {direction} NULLS LAST, vm",
            rule.columns()
        ));
        let mut rows = select.once().fetch_all(self.connection()).await?;
        let matches = rows
            .first()
            .ok_or(Error::Missing("count"))?
            .count("matches")?;
        // A page without VMs still has one row, for the count.
        if u64::from(matches) <= offset {
            rows.clear();
        }
        let found = |row: Row| {
            Ok(SearchHit {
                vm_health: rule.vm_health(&row)?,
                lapses_on: row.maybe_reading("lapses_on")?,
            })
        };
        let page = rows.into_iter().map(found).collect::<Result<_>>()?;
        Ok((page, matches))
    }
}
