//! Working out VMs' health, and noting when it changes.

use devvm_protocol::VmId;
use devvm_protocol::message::renewal_interval;
use jiff::SignedDuration;

use super::service::Fleet;
use crate::identity::Validity;
use crate::model::Result;
use crate::store::{HealthRule, PAGE, Reader, Scope, VmHealth};

impl Fleet {
    pub(super) async fn health_rule(
        &self,
        reader: &mut Reader,
        scope: &Scope,
    ) -> Result<HealthRule> {
        let settings = self.policy.settings();
        let invalid = Validity::all_invalid(reader, scope, &settings).await?;
        let suspended = invalid.iter().filter(|(_, it)| it.suspension().is_some());
        let now = self.clock.now();
        let offline_before = settings.groups.iter().map(|(name, group)| {
            let interval = renewal_interval(group.lease.0.as_secs().unsigned_abs());
            let two_renewals = SignedDuration::from_secs(2 * interval as i64);
            (name.clone(), now - two_renewals)
        });
        Ok(HealthRule {
            offline_before: offline_before.collect(),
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

    /// Finds the changes that no report has brought, such as a VM that has gone silent.
    pub async fn note_changes_of_health(&self) -> Result<()> {
        let mut reader = self.store.read_for_chore().await?;
        let rule = self.health_rule(&mut reader, &Scope::Everyone).await?;
        let changed = reader.with_new_health(&rule).await?;
        drop(reader);
        for page in changed.chunks(PAGE) {
            self.note_health_of(page).await?;
        }
        Ok(())
    }

    /// Takes at least one id, and at most a page.
    pub async fn note_health_of(&self, ids: &[VmId]) -> Result<()> {
        let scope = Scope::These(ids.to_vec());
        let mut writer = self.store.write().await?;
        let rule = self.health_rule(&mut writer, &scope).await?;
        writer.note_health(&scope, &rule, self.clock.now()).await?;
        Ok(writer.commit_batch().await?)
    }
}
