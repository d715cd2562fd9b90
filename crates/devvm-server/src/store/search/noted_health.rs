//! The health that was last noted of each VM, and how many VMs have each.

use devvm_protocol::health::Health;
use devvm_protocol::message::VmState;
use devvm_protocol::{GroupName, Label, VmId};
use jiff::Timestamp;

use super::health::{HealthRule, VmHealth, health_at, rank};
use crate::store::engine::{Reader, Result, Row, Value, Writer, query, text};
use crate::store::tables::Scope;

/// How many VMs are alike in all these ways.
pub struct VmCount {
    pub group: GroupName,
    pub health: Health,
    pub is_active: bool,
    pub agent_version: Option<Label>,
    pub salt_version: Option<Label>,
    pub count: u32,
}

/// What stands in for `vms` in a count of the scope's VMs, and how to count its rows. That table has
/// only the columns of `health_counts`, and no removed VM.
pub(super) fn counted(scope: &Scope) -> (&'static str, &'static str) {
    match scope {
        Scope::Everyone | Scope::Group(_) => (
            "health_counts AS vms",
            "CAST(COALESCE(SUM(vms.vms), 0) AS BIGINT)",
        ),
        Scope::Own(..) | Scope::These(_) => ("vms", "COUNT(*)"),
    }
}

impl Reader {
    /// Some of the VMs whose health may have changed since it was noted.
    pub async fn due_for_recheck(
        &mut self,
        scope: &Scope,
        now: Timestamp,
        most: usize,
    ) -> Result<Vec<VmId>> {
        let select = query("SELECT id FROM vms WHERE recheck_at <= $1").bind(now.as_millisecond());
        (scope.narrow(select))
            // In this order, PostgreSQL takes the index even if it expects most VMs to be due.
            .then(&format!(" ORDER BY recheck_at LIMIT {most}"))
            .try_map(|row: Row| row.parsed("id"))
            .fetch_all(self.connection())
            .await
    }

    /// The VMs whose health is another than was noted. This reads them all.
    pub async fn with_new_health(&mut self, rule: &HealthRule) -> Result<Vec<VmId>> {
        query(format!(
            "SELECT id FROM vms WHERE state IN ('active', 'lapsed') AND recheck_at IS DISTINCT FROM 0
               AND health_rank <> {}",
            rule.sql()
        ))
        .once()
        .try_map(|row: Row| row.parsed("id"))
        .fetch_all(self.connection())
        .await
    }

    /// Counts the VMs that are not removed.
    pub async fn counts(&mut self, scope: &Scope) -> Result<Vec<VmCount>> {
        let vm_count = |row: Row| {
            Ok(VmCount {
                group: row.parsed("group_name")?,
                health: health_at(row.count("health_rank")?),
                is_active: row.text("state")? == "active",
                agent_version: row.maybe("agent")?,
                salt_version: row.maybe("salt")?,
                count: row.count("alike")?,
            })
        };
        let (table, count) = counted(scope);
        let select = query(format!(
            "SELECT group_name, health_rank, state, NULLIF(agent_version, '') AS agent,
                    NULLIF(salt_version, '') AS salt, {count} AS alike
             FROM {table} WHERE state <> 'removed'"
        ));
        (scope.narrow(select))
            .then(" GROUP BY 1, 2, 3, 4, 5")
            .try_map(vm_count)
            .fetch_all(self.connection())
            .await
    }
}

impl Writer {
    /// Takes at least one VM.
    pub async fn note_health(&mut self, vms: &[VmHealth], rule: &HealthRule) -> Result<()> {
        let row = |it: &VmHealth| {
            let report = it.report.as_ref();
            let saltenvs = it.highstate().and_then(|last| last.saltenv.as_ref());
            let is_counted = it.vm.state != VmState::Removed;
            [
                Value::from(it.vm.id.as_str()),
                (rank(it.health) as i64).into(),
                it.health_since.unwrap_or(rule.now).as_millisecond().into(),
                rule.goes_offline_at(&it.vm)
                    .map(Timestamp::as_millisecond)
                    .into(),
                text(is_counted.then_some(it.vm.state)).into(),
                text(report.and_then(|it| it.agent_version.as_ref())).into(),
                text(report.and_then(|it| it.salt_version.as_ref())).into(),
                saltenvs.map(|names| format!(",{names},")).into(),
            ]
        };
        self.count_health(vms, -1).await?;
        query("WITH noted (id, health, since, recheck, state, agent, salt, saltenvs) AS (VALUES ")
            .then_rows(vms.iter().map(row))
            .then(
                ") UPDATE vms SET health_rank = health, health_since = since, recheck_at = recheck,
                     counted_state = noted.state, agent_version = agent, salt_version = salt,
                     saltenvs = noted.saltenvs
                 FROM noted WHERE vms.id = noted.id",
            )
            .execute(self.connection())
            .await?;
        self.count_health(vms, 1).await?;
        let delete = query("DELETE FROM health_counts WHERE vms = 0");
        delete.execute(self.connection()).await.map(drop)
    }

    /// Adds `more` for each VM, under what has been noted of it.
    async fn count_health(&mut self, vms: &[VmHealth], more: i64) -> Result<()> {
        query(
            "INSERT INTO health_counts
             SELECT group_name, counted_state, health_rank, COALESCE(agent_version, ''),
                    COALESCE(salt_version, ''), $1 * COUNT(*)
             FROM vms WHERE COALESCE(counted_state, '') <> '' AND id IN ",
        )
        .bind(more)
        .then_list(vms.iter().map(|it| it.vm.id.as_str()))
        .then(
            " GROUP BY 1, 2, 3, 4, 5
             ON CONFLICT (group_name, state, health_rank, agent_version, salt_version)
             DO UPDATE SET vms = health_counts.vms + excluded.vms",
        )
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
