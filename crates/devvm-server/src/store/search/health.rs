//! A VM's health at this moment. The database works it out, so that a list can choose by it.

use std::collections::{BTreeMap, HashSet};

use devvm_protocol::GroupName;
use devvm_protocol::health::Health;
use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::report::{Highstate, Report};
use jiff::{SignedDuration, Timestamp};

use crate::model::{Cause, Credential, OwnerId};
use crate::store::engine::{Reader, Result, Row, query};
use crate::store::tables::{FROM, SUMMARY, Scope, credential, depends_on_any, report, summary};

/// The worst first. In SQL, a health is its place in this list, so a change of it needs a migration.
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
    /// For each group, the longest silence after which a VM is not yet offline.
    pub offline_after: BTreeMap<GroupName, SignedDuration>,
    pub now: Timestamp,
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

impl VmHealth {
    pub fn highstate(&self) -> Option<&Highstate> {
        self.report.as_ref()?.highstate.as_ref()
    }
}

pub(super) fn rank(health: Health) -> usize {
    HEALTHS.iter().take_while(|it| **it != health).count()
}

pub(super) fn health_at(rank: u32) -> Health {
    HEALTHS.get(rank as usize).copied().unwrap_or_default()
}

impl HealthRule {
    /// An expression on `vms` that gives the rank of a VM's health.
    ///
    /// A VM whose lease ran out is most likely gone, and needs nobody. A VM of a group that
    /// server.toml no longer has cannot renew, so it is offline.
    pub(super) fn sql(&self) -> String {
        use Health::*;
        let [cut_off, key_lost, offline, unknown] = [CutOff, KeyLost, Offline, Unknown].map(rank);
        let is_cut_off = depends_on_any(&self.cut_off);
        let offline_before: String = (self.offline_after.iter())
            .map(|(group, silence)| {
                let moment = (self.now - *silence).as_millisecond();
                format!(" WHEN '{group}' THEN {moment}")
            })
            .collect();
        let reported = HEALTHS.map(|health| format!(" WHEN '{health}' THEN {}", rank(health)));
        format!(
            "CASE WHEN state = 'removed' OR cause_code = 'lease_ran_out' THEN {unknown}
                  WHEN cause_code IN ('owner_suspended', 'revoked')
                    OR {is_cut_off} THEN {cut_off}
                  WHEN state = 'lapsed'
                    OR EXISTS (SELECT 1 FROM placements WHERE vm_id = vms.id AND trouble = 'lost')
                    THEN {key_lost}
                  WHEN token_digest IS NULL THEN {unknown}
                  WHEN seen_at < CASE vms.group_name WHEN '' THEN 0{offline_before} ELSE {} END
                    THEN {offline}
                  ELSE CASE reported_health{} ELSE {unknown} END END",
            i64::MAX,
            reported.concat()
        )
    }

    /// When the VM will count as offline unless it calls, if that is still to come.
    pub(super) fn goes_offline_at(&self, vm: &Vm) -> Option<Timestamp> {
        let moment =
            vm.seen_at? + *self.offline_after.get(&vm.group)? + SignedDuration::from_millis(1);
        (vm.state == VmState::Active && vm.has_agent && moment > self.now).then_some(moment)
    }

    /// What `vm_health` reads, from `vms` joined with `machines`.
    pub(in crate::store) fn columns(&self) -> String {
        format!(
            "{SUMMARY}, login_id, key_id, cause_code, health_rank, health_since,
             CAST({} AS BIGINT) AS health,
             (SELECT body FROM reports WHERE reports.vm_id = vms.id) AS body",
            self.sql()
        )
    }

    pub(in crate::store) fn vm_health(&self, row: &Row) -> Result<VmHealth> {
        let credential = credential(row)?;
        let health = health_at(row.count("health")?);
        let is_noted = health_at(row.count("health_rank")?) == health;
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
}
