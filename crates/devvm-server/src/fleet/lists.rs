//! Lists of VMs, events and masters.

use std::ops::RangeInclusive;

use devvm_protocol::VmId;
use devvm_protocol::health::{ListedVm, VmList};
use devvm_protocol::message::{Enrolment, VmState};

use super::diagnosis::Requester;
use super::service::Fleet;
use crate::identity::{Developer, EnrolledVm, not_your_vm};
use crate::masters::{Drift, MasterStatus};
use crate::model::{Operator, Refusal, Result};
use crate::store::{Event, EventFilter};

impl Fleet {
    pub async fn own_vms(&self, developer: &Developer) -> Result<VmList> {
        let login = developer.login();
        let owner_id = login.owner_id();
        let mut reader = self.store.read().await?;
        let mut own = reader.vms_of(&owner_id, &login.group).await?;
        own.extend(reader.vms_taken_from(&owner_id, &login.group).await?);
        let ids: Vec<_> = own.into_iter().map(|vm| vm.id).collect();
        let found = self.health_of(&mut reader, &ids).await?;
        let listed = Requester::Developer(developer)
            .diagnose_all(found)
            .into_iter();
        let (removed, vms) = listed.partition(|it| it.vm.state == VmState::Removed);
        Ok(VmList { vms, removed })
    }

    /// One page of the group's VMs that are not removed, the oldest first.
    pub async fn group_vms(
        &self,
        developer: &Developer,
        after: Option<&VmId>,
    ) -> Result<Vec<ListedVm>> {
        developer.check_sees_whole_group()?;
        let mut reader = self.store.read_for_report().await?;
        let mut last = None;
        if let Some(id) = after {
            let record = reader.vm(id).await?.filter(|record| developer.sees(record));
            last = Some(record.ok_or_else(|| Refusal::unknown_vm(id))?.vm);
        }
        let ids = (reader.ids_in_group(&developer.login().group, last.as_ref())).await?;
        let page = self.health_of(&mut reader, &ids).await?;
        Ok(Requester::Developer(developer).diagnose_all(page))
    }

    /// For the VM's owner, or a lead or viewer of its group.
    pub async fn enrolment_of(&self, developer: &Developer, id: &VmId) -> Result<Enrolment> {
        let record = self.store.read().await?.known_vm(id).await?;
        if !developer.sees(&record) {
            return Err(not_your_vm(&record));
        }
        self.reconciler.describe(record).await
    }

    /// Refuses a VM that could not renew, as that is what its guest needs to know.
    pub async fn enrolment(&self, guest: &EnrolledVm) -> Result<Enrolment> {
        let record = guest.record();
        self.identity
            .vm_tokens
            .check_may_renew(&mut self.store.read().await?, &record.credential)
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

    /// The first page of the events among `numbers`.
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
}
