//! What a viewer of the fleet page is shown. A developer gets one login's VMs, and no sign of others.

use devvm_local::Failure;
use devvm_protocol::VmId;
use devvm_protocol::message::{KeyState, Vm, VmState};
use jiff::SignedDuration;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::{Registry, Result, Viewer, removal};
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

pub struct Story {
    pub vm: Vm,
    /// Absent if the master cannot be asked.
    pub key: Option<KeyState>,
    /// The latest first.
    pub events: Vec<Event>,
}

impl Registry {
    pub async fn fleet(&self, viewer: &Viewer, search: &Search) -> Result<Fleet> {
        let (settings, scope) = (self.settings(), viewer.scope());
        let (warnings, mut active) = self.standing_of(viewer).await?;
        let leases: Vec<_> =
            settings.groups.iter().map(|(name, group)| (name, group.lease.0)).collect();
        let mut tx = self.store.read().await?;
        let reading = self.read_lease_clock(tx.lease_clock().await?).reading;
        let (listed, matches) = tx.search(&scope, search, &leases).await?;
        let rows =
            listed.into_iter().map(|it| (it.vm, it.lapses_on.map(|on| on - reading))).collect();

        // Only today's number is on record, so the others are counted back from it.
        let (mut days, mut date) = (Vec::new(), Offset::UTC.to_datetime(self.now()).date());
        for turnover in tx.turnover(&scope, self.now(), CHART_DAYS).await?.into_iter().rev() {
            days.insert(0, Day { date, active, turnover });
            active = (active + turnover.removals).saturating_sub(turnover.joins);
            date = date.yesterday().unwrap_or(date);
        }
        Ok(Fleet { warnings, days, rows, matches })
    }

    pub async fn story(&self, viewer: &Viewer, id: &VmId) -> Result<Story> {
        let mut tx = self.store.read().await?;
        let record = tx.vm(id).await?.filter(|record| match viewer {
            Viewer::Operator => true,
            Viewer::Developer(owner) => owner.check_owns(record).is_ok(),
        });
        let record = record.ok_or_else(|| removal::unknown_vm(id))?;
        let mut events = tx.history(id, HISTORY_LIMIT).await?;
        drop(tx);
        if let Viewer::Developer(_) = viewer {
            // A refusal tells of whoever was refused, who may be someone else.
            events.retain(|event| event.refusal.is_none());
        }
        let key = self.standing(id, &record.public_key).await.ok().map(KeyState::from);
        Ok(Story { vm: record.vm, key, events })
    }

    /// What the viewer's own `doctor` would warn of, and the number of active VMs.
    async fn standing_of(&self, viewer: &Viewer) -> Result<(Vec<Failure>, u32)> {
        let health = self.health().await.err();
        let Viewer::Developer(owner) = viewer else {
            let mut warnings = Vec::from_iter(health.map(Failure::from));
            warnings.extend(self.warnings().await?.into_iter().map(|(_, failure)| failure));
            warnings.extend(self.check_rotation().await.err());
            let sizes = self.group_sizes().await?.into_iter();
            return Ok((
                warnings,
                sizes.filter(|size| size.1 == VmState::Active).map(|size| size.2).sum(),
            ));
        };
        let unwell = health
            .map(|_| Failure::new("the server cannot enrol VMs now").hint("tell its operator"));
        let (mut warnings, mut active) = (Vec::from_iter(unwell), 0);
        for vm in self.vms_of(owner).await? {
            active += u32::from(vm.state == VmState::Active);
            warnings.extend(devvm_local::doctor::check_is_active(&vm).err());
        }
        Ok((warnings, active))
    }
}
