//! The end of a group. Nothing would ever take the keys of its VMs off the master afterwards, so
//! they go first.

use devvm_protocol::{Code, GroupName};

use super::Lifecycle;
use super::bulk::Job;
use crate::registry::access::{Operator, Proof};
use crate::registry::audit::{Action, Entry};
use crate::registry::{Refusal, Result};
use crate::settings::Settings;
use crate::store::{Cause, GroupMembers};

impl Lifecycle {
    pub async fn members_of(&self, _: &Operator, group: &GroupName) -> Result<GroupMembers> {
        Ok(self
            .store
            .read_for_report()
            .await?
            .members_of(group)
            .await?)
    }

    /// Revokes its keys and logins, and then removes its VMs. Returns how many VMs it had, and a
    /// refusal for each that has failed.
    pub async fn empty_group(
        &self,
        operator: &Operator,
        group: &GroupName,
    ) -> Result<(usize, Vec<Refusal>)> {
        let now = self.clock.now();
        let mut writer = self.store.write().await?;
        if writer.revoke_all_of(group, now).await? {
            let entry = Entry::of_group(Action::RemoveGroup, group);
            entry.record(&mut writer, operator.actor(), now).await?;
        }
        writer.commit().await?;

        let ids = self.members_of(operator, group).await?.vms;
        let reason = Cause::RemovedByOperator.worded("the operator removed its group");
        let refusals = self
            .in_batches(operator.actor(), Job::Remove(&reason), &ids)
            .await?;
        Ok((ids.len(), refusals))
    }

    /// A VM cannot renew once its group is gone, and cannot keep its id under another prefix.
    pub(in crate::registry) async fn check_strands_nobody(&self, new: &Settings) -> Result<()> {
        for (name, group) in &self.policy.settings().groups {
            let (change, undo) = match new.groups.get(name) {
                Some(same) if same.prefix == group.prefix => continue,
                Some(_) => (
                    "has another prefix",
                    "put its prefix back, and add a group for the new one",
                ),
                None => ("is gone", "put it back"),
            };
            let active = self.store.read().await?.active_in_group(name).await?;
            if active > 0 {
                let vms = devvm_local::terminal::count(active as usize, "active VM");
                return Err(Refusal::new(
                    Code::InvalidRequest,
                    format_args!("group {name} {change}, which would strand {vms}"),
                    format_args!(
                        "{undo}; `devvm-server group remove {name}` ends a group with its VMs"
                    ),
                ));
            }
        }
        Ok(())
    }
}
