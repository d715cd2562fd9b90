//! Lists of VMs, events and masters.

use std::ops::RangeInclusive;
use std::sync::Arc;

use devvm_protocol::health::{ListedVm, VmList};
use devvm_protocol::message::{Enrolment, VmState};
use devvm_protocol::{GroupName, VmId};

use super::chore_board::ChoreBoard;
use super::diagnosis::Asker;
use crate::clock::Clock;
use crate::identity::{Access, EnrolledVm, Operator, Owner, not_your_vm};
use crate::masters::{Drift, MasterStatus, Reconciler};
use crate::model::{Policy, Refusal, Result, known_vm};
use crate::store::{Event, EventFilter, Scope, Store, VmFilter};

pub struct Reports {
    pub chores: ChoreBoard,
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) clock: Clock,
    pub(super) access: Arc<Access>,
    pub(super) reconciler: Arc<Reconciler>,
}

impl Reports {
    pub(crate) fn new(
        store: &Arc<Store>,
        policy: &Policy,
        clock: &Clock,
        access: &Arc<Access>,
        reconciler: &Arc<Reconciler>,
    ) -> Self {
        Self {
            chores: ChoreBoard::default(),
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            access: access.clone(),
            reconciler: reconciler.clone(),
        }
    }

    pub async fn own_vms(&self, owner: &Owner) -> Result<VmList> {
        let login = owner.login();
        let holder = login.holder();
        let mut reader = self.store.read().await?;
        let mut own = reader.vms_of(&holder, &login.group).await?;
        own.extend(reader.vms_taken_from(&holder, &login.group).await?);
        let ids: Vec<_> = own.into_iter().map(|vm| vm.id).collect();
        let examined = self.examine(&mut reader, &ids).await?;
        let listed = Asker::Developer(owner).diagnose_all(examined).into_iter();
        let (removed, vms) = listed.partition(|it| it.vm.state == VmState::Removed);
        Ok(VmList { vms, removed })
    }

    /// One page of those that are not removed, the oldest first.
    pub async fn group_vms(&self, owner: &Owner, after: Option<&VmId>) -> Result<Vec<ListedVm>> {
        owner.check_sees_whole_group()?;
        let mut reader = self.store.read_for_report().await?;
        let mut last = None;
        if let Some(id) = after {
            let record = reader.vm(id).await?.filter(|record| owner.sees(record));
            last = Some(record.ok_or_else(|| Refusal::unknown_vm(id))?.vm);
        }
        let group = &owner.login().group;
        let filter = VmFilter {
            group: Some(group.clone()),
            ..VmFilter::default()
        };
        let rule = self
            .health_rule(&mut reader, &Scope::Group(group.clone()))
            .await?;
        let page = reader.vms(&filter, &rule, last.as_ref()).await?;
        Ok(Asker::Developer(owner).diagnose_all(page))
    }

    /// For the VM's owner, or a lead or viewer of its group.
    pub async fn enrolment_of(&self, owner: &Owner, id: &VmId) -> Result<Enrolment> {
        let record = known_vm(&mut self.store.read().await?, id).await?;
        if !owner.sees(&record) {
            return Err(not_your_vm(&record));
        }
        self.reconciler.describe(record).await
    }

    /// Refuses a VM that could not renew, as that is what its guest needs to know.
    pub async fn enrolment(&self, guest: &EnrolledVm) -> Result<Enrolment> {
        let record = guest.record();
        self.access
            .check_sponsor(&mut self.store.read().await?, &record.sponsor)
            .await?;
        self.reconciler.describe(record.clone()).await
    }

    /// From the first event that the filter lets through to the last, if there is any.
    pub async fn event_numbers(
        &self,
        _: &Operator,
        filter: &EventFilter,
    ) -> Result<Option<RangeInclusive<i64>>> {
        let numbers = self
            .store
            .read_for_report()
            .await?
            .event_numbers(filter)
            .await?;
        if numbers.is_none() {
            self.check_no_typo(filter.group.as_ref())?;
        }
        Ok(numbers)
    }

    /// The first page of those among `numbers`.
    pub async fn events(
        &self,
        _: &Operator,
        filter: &EventFilter,
        numbers: &RangeInclusive<i64>,
    ) -> Result<Vec<Event>> {
        Ok(self
            .store
            .read_for_report()
            .await?
            .events(filter, numbers)
            .await?)
    }

    pub async fn masters(&self, _: &Operator) -> Result<Vec<MasterStatus>> {
        self.reconciler
            .heartbeat
            .masters(&mut self.store.read_for_report().await?)
            .await
    }

    pub async fn drift(&self, _: &Operator) -> Result<Drift> {
        self.reconciler.drift().await
    }

    /// A group that server.toml no longer has may still have rows. If it has none either, its name
    /// was most likely mistyped.
    pub(super) fn check_no_typo(&self, group: Option<&GroupName>) -> Result<()> {
        if let Some(name) = group {
            self.policy.group(name)?;
        }
        Ok(())
    }
}
