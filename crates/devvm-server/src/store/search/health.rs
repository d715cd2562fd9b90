//! A VM's health. The database works it out at each question, so it is never out of date, and a
//! large fleet can be counted, filtered and sorted by it.

use std::collections::HashSet;

use devvm_protocol::health::Health;
use devvm_protocol::message::Vm;
use devvm_protocol::report::Report;
use devvm_protocol::{GroupName, Label, LoginId};

use crate::model::{Cause, Credential, OwnerId};
use crate::store::engine::{Reader, Result, Row, query};
use crate::store::tables::{FROM, SUMMARY, Scope, credential, depends_on_any, report, summary};

/// The worst first. In SQL, a health is its place in this list.
pub const HEALTHS: [Health; 6] = [
    Health::CutOff,
    Health::KeyLost,
    Health::MinionDown,
    Health::HighstateFailed,
    Health::Ok,
    Health::Unknown,
];

/// What the database needs to be told, to work out the health of some VMs.
pub struct HealthRule {
    /// The logins and service keys whose VMs may not stay on the master.
    pub cut_off: Vec<Credential>,
    /// The logins among `cut_off` that are only suspended.
    pub suspended: HashSet<LoginId>,
}

/// A VM, with all that its diagnosis needs.
pub struct VmHealth {
    pub vm: Vm,
    pub health: Health,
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
    /// An expression on `vms`. A VM whose lease ran out is most likely gone, and needs nobody.
    pub(in crate::store) fn sql(&self) -> String {
        let [
            cut_off,
            key_lost,
            minion_down,
            highstate_failed,
            ok,
            unknown,
        ] = HEALTHS.map(rank);
        let is_cut_off = depends_on_any(&self.cut_off);
        format!(
            "CASE WHEN state = 'removed' OR cause_code = 'lease_ran_out' THEN {unknown}
                  WHEN cause_code IN ('owner_suspended', 'revoked')
                    OR {is_cut_off} THEN {cut_off}
                  WHEN state = 'lapsed'
                    OR vms.id IN (SELECT vm_id FROM placements WHERE trouble = 'lost') THEN {key_lost}
                  WHEN reported_health = 'ok' THEN {ok}
                  WHEN reported_health = 'minion_down' THEN {minion_down}
                  WHEN reported_health = 'highstate_failed' THEN {highstate_failed}
                  ELSE {unknown} END"
        )
    }

    /// A condition on `vms`.
    pub(in crate::store) fn is_unwell(&self) -> String {
        format!("{} < {}", self.sql(), rank(Health::Ok))
    }

    /// What `vm_health` reads, from `vms` joined with `machines`.
    pub(in crate::store) fn columns(&self) -> String {
        format!(
            "{SUMMARY}, login_id, key_id, cause_code, CAST({} AS BIGINT) AS health,
             (SELECT body FROM reports WHERE reports.vm_id = vms.id) AS body",
            self.sql()
        )
    }

    pub(in crate::store) fn vm_health(&self, row: &Row) -> Result<VmHealth> {
        let credential = credential(row)?;
        Ok(VmHealth {
            vm: summary(row)?,
            health: health(row)?,
            report: report(row)?,
            cause: row.maybe_text("cause_code")?.and_then(Cause::from_code),
            owner_id: OwnerId::of(row.maybe("person_id")?.as_ref(), &credential),
            is_suspended: (credential.login_id()).is_some_and(|id| self.suspended.contains(id)),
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
