//! How many VMs an owner and a group may have.

use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{Code, GroupName};

use super::{Refusal, Registry, Result};
use crate::clock::minute;
use crate::store::{Ownership, Reader};

impl Registry {
    /// Only active VMs count. A VM without a login has no owner to count against.
    pub(super) async fn check_quotas(
        &self,
        tx: &mut Reader,
        name: &GroupName,
        holder: &Ownership,
    ) -> Result<()> {
        let group = self.group(name)?;
        let mut own = match holder.sponsor.login_id() {
            Some(login) => tx.vms_of_login(login).await?,
            None => Vec::new(),
        };
        own.retain(|vm| vm.state == VmState::Active);
        let (whose, setting, limit) =
            if holder.sponsor.login_id().is_some() && own.len() >= group.vms_per_owner as usize {
                (holder.owner.to_string(), "vms_per_owner", group.vms_per_owner)
            } else if tx.active_in_group(name).await? >= group.vms_per_group {
                (format!("group {name}"), "vms_per_group", group.vms_per_group)
            } else {
                return Ok(());
            };
        let mut detail = format!("{whose} has reached the limit of {limit} VMs");
        let mut hint = format!("ask the operator to raise `{setting}`");
        if let Some(Vm { id, seen_at, .. }) = own.iter().min_by_key(|vm| vm.seen_at) {
            detail += &format!("; your stalest is {id}, last seen on {}", minute(*seen_at));
            hint = format!("if you no longer need it, run `devvm destroy {id}`; or {hint}");
        }
        Err(Refusal::new(Code::QuotaExceeded, detail, hint))
    }
}
