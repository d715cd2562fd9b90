//! How many VMs an owner and a group may have. Only active ones count.

use devvm_local::terminal::minute;
use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{Code, GroupName};

use super::states::Transitions;
use crate::model::{Ownership, Refusal, Result};
use crate::store::Reader;

impl Transitions {
    /// Refuses one more VM. A VM that is tied to nobody counts only against its group.
    pub(in crate::vms) async fn check_quotas(
        &self,
        reader: &mut Reader,
        name: &GroupName,
        ownership: &Ownership,
    ) -> Result<()> {
        let group = self.policy.group(name)?;
        let owner_id = ownership.owner_id();
        let (who, setting, limit) = if let Some(owner_id) = &owner_id
            && reader.active_of(owner_id, name).await? >= group.vms_per_owner
        {
            (
                ownership.owner.to_string(),
                "vms_per_owner",
                group.vms_per_owner,
            )
        } else if reader.active_in_group(name).await? >= group.vms_per_group {
            (
                format!("group {name}"),
                "vms_per_group",
                group.vms_per_group,
            )
        } else {
            return Ok(());
        };
        let mut own = match &owner_id {
            Some(owner_id) => reader.vms_of(owner_id, name).await?,
            None => Vec::new(),
        };
        own.retain(|vm| vm.state == VmState::Active);
        Err(exceeded(&who, setting, limit, &own))
    }
}

/// Names the caller's VM that has been silent longest, as the one to give up.
fn exceeded(who: &str, setting: &str, limit: u32, own: &[Vm]) -> Refusal {
    let mut detail = format!("{who} has reached the limit of {limit} VMs");
    let mut hint = format!("ask the operator to raise `{setting}`");
    let seen = own.iter().filter_map(|vm| Some((vm.seen_at?, &vm.id)));
    if let Some((seen_at, id)) = seen.min_by_key(|(seen_at, _)| *seen_at) {
        detail += &format!("; your stalest is {id}, last seen on {}", minute(seen_at));
        hint = format!("if you no longer need it, run `devvm destroy {id}`; or {hint}");
    }
    Refusal::new(Code::QuotaExceeded, detail, hint)
}
