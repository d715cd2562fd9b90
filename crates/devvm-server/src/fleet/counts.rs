//! How many VMs there are of each health, and with each version.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use devvm_protocol::GroupName;
use devvm_protocol::health::Health;

use super::service::Fleet;
use crate::model::Result;
use crate::store::{HEALTHS, Scope, VmCount};

/// Of the VMs that are not removed.
pub struct FleetCounts(pub(super) Vec<VmCount>);

impl Fleet {
    /// The answer is only numbers, so this takes no proof.
    pub async fn counts(&self) -> Result<FleetCounts> {
        let mut reader = self.store.read_for_report().await?;
        let rule = self.health_rule(&mut reader, &Scope::Everyone).await?;
        Ok(FleetCounts(reader.counts(&Scope::Everyone, &rule).await?))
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
