//! Adopting the keys that the master accepted before it had this server.

use std::collections::BTreeMap;
use std::sync::Arc;

use devvm_protocol::{Code, GroupName, VmId};
use serde::Serialize;

use crate::clock::Clock;
use crate::masters::{IdLock, Reconciler};
use crate::model::{Actor, Operator, Ownership, Policy, Refusal, Result, VmRecord};
use crate::salt::{KeyFiles, parse_key};
use crate::settings::Group;
use crate::store::{PAGE, Store};
use crate::vms::transitions::Transitions;

#[derive(Serialize)]
pub struct Importable {
    pub group: GroupName,
    pub id: VmId,
}

#[derive(Clone)]
pub struct Imports {
    pub(in crate::vms) store: Arc<Store>,
    pub(in crate::vms) policy: Policy,
    pub(in crate::vms) clock: Clock,
    pub(in crate::vms) reconciler: Arc<Reconciler>,
    pub(in crate::vms) transitions: Transitions,
}

impl Imports {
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
        let listing = self.reconciler.list_keys().await?;
        let mut found = BTreeMap::new();
        for id in listing.accepted.difference(&listing.rejected) {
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
        let import = |lock| async move { self.import_locked(operator.actor(), &lock).await };
        self.transitions.in_batches(ids, import).await
    }

    async fn import_locked(&self, actor: &Actor, lock: &IdLock<'_>) -> Result<()> {
        let on_master = self.reconciler.keys_of_all(lock).await?;
        let mut writer = self.store.write().await?;
        for (id, keys) in lock.ids().iter().zip(on_master) {
            let new = self.imported_record(id, &keys)?;
            if writer.vm(id).await?.is_none() {
                self.transitions.import(&mut writer, actor, &new).await?;
            }
        }
        writer.commit_batch().await?;
        self.transitions.apply(actor, lock).await?;
        Ok(())
    }

    fn imported_record(&self, id: &VmId, keys: &KeyFiles) -> Result<VmRecord> {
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
