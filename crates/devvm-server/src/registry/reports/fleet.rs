//! What the fleet page shows. A developer gets their own VMs, and no sign of others. A lead or a
//! viewer gets the whole group.

use devvm_connect::doctor::check_is_active;
use devvm_local::Failure;
use devvm_protocol::VmId;
use devvm_protocol::message::{KeyState, Vm, VmState};
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::Reports;
use crate::registry::access::{Operator, Owner, Visitor};
use crate::registry::{Refusal, Result, lease_clock};
use crate::store::{Event, Search, Turnover};

const CHART_DAYS: u8 = 30;
const HISTORY_LIMIT: u32 = 500;

pub struct Fleet {
    pub warnings: Vec<Failure>,
    pub days: Vec<Day>,
    /// Each with what is left of its lease.
    pub rows: Vec<(Vm, Option<SignedDuration>)>,
    pub matches: u32,
}

pub struct Day {
    pub date: Date,
    /// At its end.
    pub active: u32,
    pub turnover: Turnover,
}

pub struct VmHistory {
    pub vm: Vm,
    /// Absent if the master cannot be asked.
    pub key: Option<KeyState>,
    /// The latest first.
    pub events: Vec<Event>,
    /// Whether the visitor may remove and restore it.
    pub may_act: bool,
}

struct Overview {
    /// What the visitor's own `doctor` would warn of.
    warnings: Vec<Failure>,
    active: u32,
}

impl Reports {
    pub async fn fleet(&self, visitor: &Visitor, search: &Search) -> Result<Fleet> {
        let Overview { warnings, active } = match visitor {
            Visitor::Operator(operator) => self.operators_overview(operator).await?,
            Visitor::Developer(owner) => self.developers_overview(owner).await?,
        };
        let scope = visitor.scope();
        let groups = &self.policy.settings().groups;
        let leases: Vec<_> = groups
            .iter()
            .map(|(name, group)| (name, group.lease.0))
            .collect();

        let mut reader = self.store.read_for_report().await?;
        let clock = lease_clock::read(&mut reader, &self.clock).await?;
        let (listed, matches) = reader.search(&scope, search, &leases).await?;
        let time_left = |lapses_on| lapses_on - clock.reading;
        let rows = listed
            .into_iter()
            .map(|it| (it.vm, it.lapses_on.map(time_left)))
            .collect();
        let turnover = reader.turnover(&scope, clock.read_at, CHART_DAYS).await?;
        Ok(Fleet {
            warnings,
            days: days(turnover, clock.read_at, active),
            rows,
            matches,
        })
    }

    pub async fn vm_history(&self, visitor: &Visitor, id: &VmId) -> Result<VmHistory> {
        let mut reader = self.store.read().await?;
        let record = reader
            .vm(id)
            .await?
            .ok_or_else(|| Refusal::unknown_vm(id))?;
        visitor.check_sees(&record)?;
        let mut events = reader.history(id, HISTORY_LIMIT).await?;
        drop(reader);
        if let Visitor::Developer(_) = visitor {
            // A refusal names whoever was refused, who may be of another group.
            events.retain(|event| event.refusal.is_none());
        }
        let status = self.reconciler.key_status(id, &record.public_key).await;
        Ok(VmHistory {
            may_act: visitor.check_may_act_on(&record).is_ok(),
            vm: record.vm,
            key: status.ok().map(KeyState::from),
            events,
        })
    }

    /// The VM that the visitor is about to remove or restore.
    pub async fn vm_to_act_on(&self, visitor: &Visitor, id: &VmId) -> Result<Vm> {
        let record = self.store.read().await?.vm(id).await?;
        let record = record.ok_or_else(|| Refusal::unknown_vm(id))?;
        visitor.check_may_act_on(&record)?;
        Ok(record.vm)
    }

    async fn operators_overview(&self, operator: &Operator) -> Result<Overview> {
        let mut warnings = Vec::new();
        warnings.extend(self.health().await.err().map(Failure::from));
        warnings.extend(
            self.chores
                .check_none_has_stopped()
                .err()
                .map(Failure::from),
        );
        warnings.extend(
            self.warnings(operator)
                .await?
                .into_iter()
                .map(|(_, failure)| failure),
        );
        warnings.extend(self.reconciler.check_rotation().await.err());

        let mut sizes = self.store.read().await?.group_sizes().await?;
        sizes.retain(|size| size.state == VmState::Active);
        Ok(Overview {
            warnings,
            active: sizes.iter().map(|size| size.count).sum(),
        })
    }

    async fn developers_overview(&self, owner: &Owner) -> Result<Overview> {
        let mut warnings = Vec::new();
        if self.health().await.is_err() {
            warnings
                .push(Failure::new("the server cannot enrol VMs now").hint("tell its operator"));
        }
        let mut active = 0;
        for vm in self.own_vms(owner).await?.list.vms {
            match check_is_active(&vm) {
                Ok(()) => active += 1,
                Err(warning) => warnings.push(warning),
            }
        }
        if owner.sees_whole_group() {
            let group = &owner.login().group;
            active = self.store.read().await?.active_in_group(group).await?;
        }
        Ok(Overview { warnings, active })
    }
}

/// Only today's number of active VMs is on record, so the earlier ones are counted back from it.
fn days(turnover: Vec<Turnover>, now: Timestamp, mut active: u32) -> Vec<Day> {
    let mut date = Offset::UTC.to_datetime(now).date();
    let mut days = Vec::new();
    for turnover in turnover.into_iter().rev() {
        days.push(Day {
            date,
            active,
            turnover,
        });
        active = (active + turnover.removals).saturating_sub(turnover.joins);
        date = date.yesterday().unwrap_or(date);
    }
    days.reverse();
    days
}
