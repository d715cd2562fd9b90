//! Adopting the keys that the master accepted before it had this server.

use std::collections::BTreeMap;

use devvm_protocol::{Code, GroupName, VmId};
use serde::Serialize;

use crate::audit::{Action, Entry};
use crate::identity::{Operator, Proof};
use crate::masters::IdLock;
use crate::model::{Actor, Ownership, Refusal, Result, VmRecord};
use crate::salt::{Keys, parse_key};
use crate::settings::Group;
use crate::store::PAGE;
use crate::vms::lifecycle::Lifecycle;
use crate::vms::transitions::Job;

#[derive(Serialize)]
pub struct Importable {
    pub group: GroupName,
    pub id: VmId,
}

impl Lifecycle {
    /// The accepted ids that have no record, and fit any group or the one named.
    pub async fn importable(
        &self,
        _: &Operator,
        only: Option<&GroupName>,
    ) -> Result<Vec<Importable>> {
        let groups = match only {
            Some(name) => [(name.clone(), self.policy.group(name)?)].into(),
            None => self.policy.settings().groups.clone(),
        };
        self.keys_without_record(&groups).await
    }

    pub(in crate::vms) async fn has_keys_without_record(&self, name: &GroupName) -> Result<bool> {
        let mut groups = self.policy.settings().groups.clone();
        groups.retain(|it, _| it == name);
        Ok(!self.keys_without_record(&groups).await?.is_empty())
    }

    async fn keys_without_record(
        &self,
        groups: &BTreeMap<GroupName, Group>,
    ) -> Result<Vec<Importable>> {
        let survey = self.reconciler.survey().await?;
        let mut found = BTreeMap::new();
        for id in survey.accepted.difference(&survey.rejected) {
            if let Some(name) = group_of(id, groups) {
                found.insert(id.clone(), name.clone());
            }
        }
        for page in Vec::from_iter(found.keys().cloned()).chunks(PAGE) {
            for known in self.store.read_for_report().await?.vms_by_id(page).await? {
                found.remove(&known.vm.id);
            }
        }
        Ok(found
            .into_iter()
            .map(|(id, group)| Importable { group, id })
            .collect())
    }

    /// The VMs have no agent, and so no lease. No quota applies, since their keys are there already.
    /// Returns a refusal for each that has failed.
    pub async fn import(&self, operator: &Operator, ids: &[VmId]) -> Result<Vec<Refusal>> {
        self.in_batches(operator.actor(), Job::Import, ids).await
    }

    pub(in crate::vms) async fn import_locked(
        &self,
        actor: &Actor,
        lock: &IdLock<'_>,
    ) -> Result<()> {
        let on_master = self.reconciler.keys_of_all(lock).await?;
        let mut writer = self.store.write().await?;
        for (id, keys) in lock.ids().iter().zip(on_master) {
            let new = self.imported_record(id, &keys)?;
            if writer.vm(id).await?.is_some() {
                continue;
            }
            writer.insert_vm(&new).await?;
            writer.owe_to_masters(id).await?;
            let entry = Entry::of_vm(Action::Import, &new.vm);
            entry.record(&mut writer, actor, new.vm.created_at).await?;
        }
        writer.commit_batch().await?;
        self.apply(actor, lock).await?;
        Ok(())
    }

    fn imported_record(&self, id: &VmId, keys: &Keys) -> Result<VmRecord> {
        let settings = self.policy.settings();
        let group = group_of(id, &settings.groups).ok_or_else(|| Refusal::unknown_vm(id))?;
        let Some(key) = keys.accepted.as_deref().and_then(parse_key) else {
            return Err(Refusal::new(
                Code::InvalidPublicKey,
                format_args!(
                    "the key of {id} is gone, or is no RSA key of 2048 to 8192 bits in Salt's own form"
                ),
                "leave that one to `salt-key`",
            ));
        };
        let owner = "imported".parse().expect("it is a name");
        let ownership = Ownership::imported(owner);
        Ok(VmRecord::new(id, group, key, ownership, self.clock.now()))
    }
}

fn group_of<'a>(id: &VmId, groups: &'a BTreeMap<GroupName, Group>) -> Option<&'a GroupName> {
    let prefix = id.prefix();
    let found = groups.iter().find(|(_, group)| group.prefix == prefix);
    found.map(|(name, _)| name)
}
