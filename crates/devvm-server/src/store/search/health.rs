//! A VM's health. The database works it out at each question, so it is never out of date, and a
//! large fleet can be counted, filtered and sorted by it. Only the time of its last change is stored.

use std::collections::HashSet;

use devvm_protocol::health::Health;
use devvm_protocol::message::Vm;
use devvm_protocol::report::Report;
use devvm_protocol::{GroupName, Label, VmId};
use jiff::Timestamp;

use crate::model::{Cause, Credential, OwnerId};
use crate::store::engine::{Reader, Result, Row, Writer, query};
use crate::store::tables::{FROM, SUMMARY, Scope, credential, depends_on_any, report, summary};

/// The worst first. In SQL, a health is its place in this list.
pub const HEALTHS: [Health; 9] = [
    Health::CutOff,
    Health::KeyLost,
    Health::MinionDown,
    Health::NotConnected,
    Health::HighstateFailed,
    Health::NotConfigured,
    Health::Ok,
    Health::Offline,
    Health::Unknown,
];

/// What the database needs to be told, to work out the health of some VMs.
pub struct HealthRule {
    /// The logins and service keys whose VMs may not stay on the master.
    pub cut_off: Vec<Credential>,
    /// Those among `cut_off` that are only suspended.
    pub suspended: HashSet<Credential>,
    /// For each group, the moment before which a VM must have been last seen to be offline.
    pub offline_before: Vec<(GroupName, Timestamp)>,
}

/// A VM, with all that its diagnosis needs.
pub struct VmHealth {
    pub vm: Vm,
    pub health: Health,
    /// Absent if this health has yet to be noted.
    pub health_since: Option<Timestamp>,
    pub report: Option<Report>,
    pub cause: Option<Cause>,
    pub credential: Credential,
    pub owner_id: Option<OwnerId>,
    pub is_suspended: bool,
}

/// How many VMs are alike in all these ways.
pub struct VmCount {
    pub group: GroupName,
    pub health: Health,
    pub is_active: bool,
    pub agent_version: Option<Label>,
    pub salt_version: Option<Label>,
    pub count: u32,
}

pub(in crate::store) fn rank(health: Health) -> usize {
    HEALTHS.iter().take_while(|it| **it != health).count()
}

fn health(row: &Row) -> Result<Health> {
    let found = HEALTHS.get(row.count("health")? as usize);
    Ok(found.copied().unwrap_or_default())
}

impl HealthRule {
    /// An expression on `vms` that gives the rank of a VM's health.
    pub(in crate::store) fn sql(&self) -> String {
        self.sql_giving(|health| rank(health).to_string())
    }

    /// An expression on `vms` that gives the name of a VM's health.
    fn name_sql(&self) -> String {
        self.sql_giving(|health| format!("'{health}'"))
    }

    /// A VM whose lease ran out is most likely gone, and needs nobody. A VM of a group that
    /// server.toml no longer has cannot renew, so it is offline.
    fn sql_giving(&self, value: impl Fn(Health) -> String) -> String {
        use Health::*;
        let [cut_off, key_lost, offline, unknown] = [CutOff, KeyLost, Offline, Unknown].map(&value);
        let is_cut_off = depends_on_any(&self.cut_off);
        let offline_before: String = (self.offline_before.iter())
            .map(|(group, moment)| format!(" WHEN '{group}' THEN {}", moment.as_millisecond()))
            .collect();
        let reported = [
            Ok,
            Offline,
            NotConfigured,
            HighstateFailed,
            NotConnected,
            MinionDown,
        ];
        let reported = reported.map(|health| format!(" WHEN '{health}' THEN {}", value(health)));
        format!(
            "CASE WHEN state = 'removed' OR cause_code = 'lease_ran_out' THEN {unknown}
                  WHEN cause_code IN ('owner_suspended', 'revoked')
                    OR {is_cut_off} THEN {cut_off}
                  WHEN state = 'lapsed'
                    OR vms.id IN (SELECT vm_id FROM placements WHERE trouble = 'lost') THEN {key_lost}
                  WHEN token_digest IS NULL THEN {unknown}
                  WHEN seen_at < CASE vms.group_name WHEN '' THEN 0{offline_before} ELSE {} END
                    THEN {offline}
                  ELSE CASE reported_health{} ELSE {unknown} END END",
            i64::MAX,
            reported.concat()
        )
    }

    /// A condition on `vms`.
    pub(in crate::store) fn is_unwell(&self) -> String {
        format!("{} < {}", self.sql(), rank(Health::Ok))
    }

    /// What `vm_health` reads, from `vms` joined with `machines`.
    pub(in crate::store) fn columns(&self) -> String {
        format!(
            "{SUMMARY}, login_id, key_id, cause_code, noted_health, health_since,
             CAST({} AS BIGINT) AS health,
             (SELECT body FROM reports WHERE reports.vm_id = vms.id) AS body",
            self.sql()
        )
    }

    pub(in crate::store) fn vm_health(&self, row: &Row) -> Result<VmHealth> {
        let credential = credential(row)?;
        let health = health(row)?;
        let is_noted = row.maybe_text("noted_health")? == Some(&health.to_string());
        Ok(VmHealth {
            vm: summary(row)?,
            health,
            health_since: row.maybe_time("health_since")?.filter(|_| is_noted),
            report: report(row)?,
            cause: row.maybe_text("cause_code")?.and_then(Cause::from_code),
            owner_id: OwnerId::of(row.maybe("person_id")?.as_ref(), &credential),
            is_suspended: self.suspended.contains(&credential),
            credential,
        })
    }
}

impl Reader {
    /// All in the scope, the oldest first.
    pub async fn health_of(&mut self, scope: &Scope, rule: &HealthRule) -> Result<Vec<VmHealth>> {
        let select = query(format!("SELECT {} {FROM} WHERE true", rule.columns()));
        (scope.narrow(select))
            .then(" ORDER BY created_at, vms.id")
            .once()
            .try_map(|row| rule.vm_health(&row))
            .fetch_all(self.connection())
            .await
    }

    /// The VMs whose health is another than was last noted. Removed ones do not count.
    pub async fn with_new_health(&mut self, rule: &HealthRule) -> Result<Vec<VmId>> {
        query(format!(
            "SELECT id FROM vms
             WHERE state IN ('active', 'lapsed') AND COALESCE(noted_health, '') <> {}",
            rule.name_sql()
        ))
        .once()
        .try_map(|row: Row| row.parsed("id"))
        .fetch_all(self.connection())
        .await
    }

    /// Counts the VMs that are not removed.
    pub async fn counts(&mut self, scope: &Scope, rule: &HealthRule) -> Result<Vec<VmCount>> {
        let vm_count = |row: Row| {
            Ok(VmCount {
                group: row.parsed("group_name")?,
                health: health(&row)?,
                is_active: row.text("state")? == "active",
                agent_version: row.maybe("agent_version")?,
                salt_version: row.maybe("salt_version")?,
                count: row.count("vms")?,
            })
        };
        let select = query(format!(
            "SELECT CAST({} AS BIGINT) AS health, group_name, state, agent_version, salt_version,
                    COUNT(*) AS vms
             FROM vms WHERE state IN ('active', 'lapsed')",
            rule.sql()
        ));
        (scope.narrow(select))
            .then(" GROUP BY 1, 2, 3, 4, 5")
            .once()
            .try_map(vm_count)
            .fetch_all(self.connection())
            .await
    }
}

impl Writer {
    /// Stores the health of each VM in the scope whose health has changed, with `now`.
    pub async fn note_health(
        &mut self,
        scope: &Scope,
        rule: &HealthRule,
        now: Timestamp,
    ) -> Result<()> {
        let health = rule.name_sql();
        let update = query(format!(
            "UPDATE vms SET noted_health = {health}, health_since = $1
             WHERE COALESCE(noted_health, '') <> {health}"
        ));
        let update = scope.narrow(update.bind(now.as_millisecond()));
        update.once().execute(self.connection()).await?;
        Ok(())
    }
}
