//! Adopting the keys that the master accepted before it had this server.

use devvm_protocol::{Code, GroupName, VmId};

use super::Lifecycle;
use crate::registry::access::{Operator, Proof};
use crate::registry::audit::{Action, Entry};
use crate::registry::{Refusal, Result};
use crate::salt::parse_key;
use crate::store::{Ownership, Sponsor, VmRecord};

impl Lifecycle {
    /// The accepted ids that have no record, and fit any group or the one named.
    pub async fn importable(
        &self,
        _: &Operator,
        only: Option<&GroupName>,
    ) -> Result<Vec<(VmId, GroupName)>> {
        let groups = match only {
            Some(name) => [(name.clone(), self.policy.group(name)?)].into(),
            None => self.policy.settings().groups.clone(),
        };
        let survey = self.reconciler.survey().await?;
        let mut reader = self.store.read().await?;
        let mut found = Vec::new();
        for id in survey.accepted.difference(&survey.rejected) {
            if let Some((name, _)) = groups.iter().find(|(_, group)| group.prefix == id.prefix())
                && reader.vm(id).await?.is_none()
            {
                found.push((id.clone(), name.clone()));
            }
        }
        found.sort();
        Ok(found)
    }

    /// The VM has no agent, and so no lease. No quota applies, since its key is there already.
    pub async fn import(&self, operator: &Operator, id: &VmId, group: &GroupName) -> Result<()> {
        let lock = self.reconciler.lock(id).await?;
        let keys = self.reconciler.keys(id).await?;
        let Some(key) = keys.accepted.as_deref().and_then(parse_key) else {
            return Err(Refusal::new(
                Code::InvalidPublicKey,
                format_args!(
                    "the key of {id} is gone, or is no RSA key of 2048 to 8192 bits in Salt's own form"
                ),
                "leave that one to `salt-key`",
            ));
        };
        let mut writer = self.store.write().await?;
        if writer.vm(id).await?.is_some() {
            return Ok(());
        }
        let now = self.clock.now();
        let owner = "imported".parse().expect("it is a name");
        let new = VmRecord::new(
            id,
            group,
            key,
            Ownership {
                sponsor: Sponsor::Nobody,
                owner,
            },
            now,
        );
        writer.insert_vm(&new).await?;
        writer.owe_to_masters(id).await?;
        Entry::of_vm(Action::Import, &new.vm)
            .record(&mut writer, operator.actor(), now)
            .await?;
        writer.commit().await?;
        self.apply(operator.actor(), &lock).await?;
        Ok(())
    }
}
