//! What a group has, and keeping server.toml from stranding its VMs.

use devvm_protocol::{Code, GroupName};

use super::service::Fleet;
use crate::model::{Operator, Refusal, Result};
use crate::settings::Settings;
use crate::store::GroupMembers;

impl Fleet {
    pub async fn members_of(&self, _: &Operator, group: &GroupName) -> Result<GroupMembers> {
        Ok(self
            .store
            .read_for_report()
            .await?
            .members_of(group)
            .await?)
    }

    /// A VM cannot renew once its group is gone, and cannot keep its id under another prefix.
    pub async fn check_strands_nobody(&self, settings: &Settings) -> Result<()> {
        let mut reader = self.store.read_for_report().await?;
        for (name, prefix, active) in reader.active_prefixes().await? {
            let (change, undo) = match settings.groups.get(&name) {
                Some(same) if same.prefix == prefix => continue,
                Some(_) => (
                    "has another prefix",
                    format!("put its prefix {prefix} back, and add a group for the new one"),
                ),
                None => ("is gone", format!("put it back, with the prefix {prefix}")),
            };
            let vms = devvm_local::terminal::count(active as usize, "active VM");
            return Err(Refusal::new(
                Code::InvalidRequest,
                format_args!("group {name} {change}, which would strand {vms}"),
                format_args!(
                    "{undo}; or end those VMs, with `devvm-server vm remove` or `group remove {name}`"
                ),
            ));
        }
        Ok(())
    }
}
