//! Working out VMs' health, and noting when it changes.
//!
//! A list works out each VM's health anew. Counts and causes go by what has been noted, so they
//! call `note_due` first.

use devvm_protocol::VmId;
use devvm_protocol::message::renewal_interval;
use jiff::SignedDuration;

use super::service::Fleet;
use super::{causes, health_history};
use crate::identity::Validity;
use crate::model::Result;
use crate::store::{HealthRule, PAGE, Reader, Scope, VmHealth, Writer};

/// Few enough for a join to wait for.
const NOTED_AT_ONCE: usize = 200;

impl Fleet {
    pub(super) async fn health_rule(
        &self,
        reader: &mut Reader,
        scope: &Scope,
    ) -> Result<HealthRule> {
        let settings = self.policy.settings();
        let invalid = Validity::all_invalid(reader, scope, &settings).await?;
        let suspended = invalid.iter().filter(|(_, it)| it.suspension().is_some());
        let offline_after = settings.groups.iter().map(|(name, group)| {
            let interval = renewal_interval(group.lease.0.as_secs().unsigned_abs());
            (name.clone(), SignedDuration::from_secs(2 * interval as i64))
        });
        Ok(HealthRule {
            now: self.clock.now(),
            offline_after: offline_after.collect(),
            suspended: suspended.map(|(it, _)| it.clone()).collect(),
            cut_off: invalid.into_iter().map(|(it, _)| it).collect(),
        })
    }

    /// The VMs among `ids` that have a record.
    pub(super) async fn health_of(
        &self,
        reader: &mut Reader,
        ids: &[VmId],
    ) -> Result<Vec<VmHealth>> {
        let mut found = Vec::new();
        for page in ids.chunks(PAGE) {
            let scope = Scope::These(page.to_vec());
            let rule = self.health_rule(reader, &scope).await?;
            found.extend(reader.health_of(&scope, &rule).await?);
        }
        Ok(found)
    }

    /// Notes the health of the VMs that have changed, or have been silent for too long.
    pub async fn note_due(&self, scope: &Scope) -> Result<()> {
        // Mostly none is due, which takes no write lock to see.
        let mut reader = self.store.read().await?;
        let mut has_more = !(reader.due_for_recheck(scope, self.clock.now(), 1).await?).is_empty();
        drop(reader);
        while has_more {
            // Chosen under the lock, so that two callers share the work.
            let mut writer = self.store.write().await?;
            let due = (writer.due_for_recheck(scope, self.clock.now(), NOTED_AT_ONCE)).await?;
            has_more = due.len() == NOTED_AT_ONCE;
            if !due.is_empty() {
                self.note_health_of(writer, &due).await?;
            }
        }
        Ok(())
    }

    /// Finds the changes that make no VM due, such as a new `lease` in server.toml.
    pub async fn note_other_changes(&self) -> Result<()> {
        let mut reader = self.store.read_for_chore().await?;
        let rule = self.health_rule(&mut reader, &Scope::Everyone).await?;
        let changed = reader.with_new_health(&rule).await?;
        drop(reader);
        for batch in changed.chunks(NOTED_AT_ONCE) {
            self.note_health_of(self.store.write().await?, batch)
                .await?;
        }
        Ok(())
    }

    async fn note_health_of(&self, mut writer: Writer, ids: &[VmId]) -> Result<()> {
        let scope = Scope::These(ids.to_vec());
        let rule = self.health_rule(&mut writer, &scope).await?;
        let vms = writer.health_of(&scope, &rule).await?;
        writer.note_health(&vms, &rule).await?;
        let causes = vms.iter().flat_map(|it| causes::of(it, rule.now));
        writer.set_causes(ids, &Vec::from_iter(causes)).await?;
        let histories = writer.health_histories(ids).await?;
        let histories = health_history::changed(histories, &vms, rule.now);
        writer.save_health_histories(&histories).await?;
        Ok(writer.commit_batch().await?)
    }
}
