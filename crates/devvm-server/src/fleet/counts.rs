//! How many VMs there are of each health, with each version, and with each cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use devvm_protocol::GroupName;
use devvm_protocol::causes::CauseList;
use devvm_protocol::health::Health;

use super::service::Fleet;
use crate::identity::Visitor;
use crate::model::{Operator, Result};
use crate::store::{HEALTHS, PAGE, Scope, VmCount};

/// Of the VMs that are not removed.
pub struct FleetCounts(pub(super) Vec<VmCount>);

impl Fleet {
    /// The answer is only numbers, so this takes no proof.
    pub async fn counts(&self) -> Result<FleetCounts> {
        self.note_due(&Scope::Everyone).await?;
        let mut reader = self.store.read_for_report().await?;
        Ok(FleetCounts(reader.counts(&Scope::Everyone).await?))
    }

    pub async fn causes(&self, _: &Operator, group: Option<GroupName>) -> Result<CauseList> {
        let scope = group.clone().map_or(Scope::Everyone, Scope::Group);
        let list = self.causes_in(&scope).await?;
        if list.causes.is_empty() {
            self.check_no_typo(group.as_ref())?;
        }
        Ok(list)
    }

    pub async fn causes_visible_to(&self, visitor: &Visitor) -> Result<CauseList> {
        self.causes_in(&visitor.scope()).await
    }

    /// For a monitor, which shows no credential, and so is not told the owners' names.
    pub async fn counts_and_causes(&self, most_causes: usize) -> Result<(FleetCounts, CauseList)> {
        // On a full disk, a chore raises the alarm, and the counts as last noted keep other alerts up.
        let _ = self.note_due(&Scope::Everyone).await;
        let mut reader = self.store.read_for_report().await?;
        let mut list = reader.causes(&Scope::Everyone, most_causes).await?;
        list.causes.iter_mut().for_each(|it| it.owner_names.clear());
        Ok((FleetCounts(reader.counts(&Scope::Everyone).await?), list))
    }

    async fn causes_in(&self, scope: &Scope) -> Result<CauseList> {
        self.note_due(scope).await?;
        Ok(self
            .store
            .read_for_report()
            .await?
            .causes(scope, PAGE)
            .await?)
    }
}

impl FleetCounts {
    pub fn all(&self) -> u32 {
        self.count(|_| true)
    }

    pub fn active(&self) -> u32 {
        self.count(|vm_count| vm_count.is_active)
    }

    pub fn unwell(&self) -> u32 {
        self.count(|vm_count| vm_count.health.is_unwell())
    }

    /// Each health, the worst first. With a group, only its VMs count.
    pub fn by_health(&self, group: Option<&GroupName>) -> [(Health, u32); HEALTHS.len()] {
        let is_in_group = |vm_count: &VmCount| group.is_none_or(|name| vm_count.group == *name);
        HEALTHS.map(|health| {
            (
                health,
                self.count(|it| it.health == health && is_in_group(it)),
            )
        })
    }

    pub fn groups(&self) -> impl Iterator<Item = &GroupName> {
        self.0.iter().map(|vm_count| &vm_count.group)
    }

    pub fn agent_versions(&self) -> Vec<(Option<&str>, u32)> {
        self.versions(|vm_count| Some(vm_count.agent_version.as_ref()?.as_str()))
    }

    pub fn salt_versions(&self) -> Vec<(Option<&str>, u32)> {
        self.versions(|vm_count| Some(vm_count.salt_version.as_ref()?.as_str()))
    }

    /// Of the active VMs, the most common first. `None` is for those that have not reported one.
    fn versions(&self, version: fn(&VmCount) -> Option<&str>) -> Vec<(Option<&str>, u32)> {
        let mut counts = BTreeMap::new();
        for vm_count in self.0.iter().filter(|vm_count| vm_count.is_active) {
            *counts.entry(version(vm_count)).or_default() += vm_count.count;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts
    }

    fn count(&self, is_counted: impl Fn(&VmCount) -> bool) -> u32 {
        let counted = self.0.iter().filter(|vm_count| is_counted(vm_count));
        counted.map(|vm_count| vm_count.count).sum()
    }
}
