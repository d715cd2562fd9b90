//! How many VMs there are of each health, and with each version.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use devvm_protocol::GroupName;
use devvm_protocol::health::Health;

use super::lists::Reports;
use crate::model::Result;
use crate::store::{HEALTHS, Scope, Tally};

/// Of the VMs that are not removed.
pub struct Census(pub(super) Vec<Tally>);

impl Reports {
    /// Only numbers, so it takes no proof.
    pub async fn census(&self) -> Result<Census> {
        let mut reader = self.store.read_for_report().await?;
        let rule = self.health_rule(&mut reader, &Scope::Everyone).await?;
        Ok(Census(reader.census(&Scope::Everyone, &rule).await?))
    }
}

impl Census {
    pub fn all(&self) -> u32 {
        self.count(|_| true)
    }

    pub fn active(&self) -> u32 {
        self.count(|tally| tally.is_active)
    }

    pub fn unwell(&self) -> u32 {
        self.count(|tally| tally.health.is_unwell())
    }

    /// Each health, the worst first. With a group, only its VMs count.
    pub fn by_health(&self, group: Option<&GroupName>) -> [(Health, u32); HEALTHS.len()] {
        let is_in_group = |tally: &Tally| group.is_none_or(|name| tally.group == *name);
        HEALTHS.map(|health| {
            (
                health,
                self.count(|it| it.health == health && is_in_group(it)),
            )
        })
    }

    pub fn groups(&self) -> impl Iterator<Item = &GroupName> {
        self.0.iter().map(|tally| &tally.group)
    }

    pub fn agent_versions(&self) -> Vec<(Option<&str>, u32)> {
        self.versions(|tally| Some(tally.agent_version.as_ref()?.as_str()))
    }

    pub fn salt_versions(&self) -> Vec<(Option<&str>, u32)> {
        self.versions(|tally| Some(tally.salt_version.as_ref()?.as_str()))
    }

    /// Of the active VMs, the most common first. `None` is for those that have not reported one.
    fn versions(&self, version: fn(&Tally) -> Option<&str>) -> Vec<(Option<&str>, u32)> {
        let mut counts = BTreeMap::new();
        for tally in self.0.iter().filter(|tally| tally.is_active) {
            *counts.entry(version(tally)).or_default() += tally.count;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts
    }

    fn count(&self, is_counted: impl Fn(&Tally) -> bool) -> u32 {
        let counted = self.0.iter().filter(|tally| is_counted(tally));
        counted.map(|tally| tally.count).sum()
    }
}
