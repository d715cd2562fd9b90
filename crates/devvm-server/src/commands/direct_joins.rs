//! Naming the VMs that joined directly with a shared key. They have no login, so no command about a
//! person reaches them.

use devvm_local::terminal::{self, count};
use devvm_protocol::health::ListedVm;
use devvm_protocol::message::VmState;

pub(crate) const MOST_NAMED: usize = 50;

pub fn name(vms: &[ListedVm], key: &str) {
    let vms = Vec::from_iter(vms.iter().filter(|it| it.vm.state == VmState::Active));
    if vms.is_empty() {
        return;
    }
    terminal::note(format_args!(
        "{} joined directly with {key}, and cannot be tied to anyone. These keep their keys:",
        count(vms.len(), "VM")
    ));
    for ListedVm { vm, .. } in vms.iter().take(MOST_NAMED) {
        let owner = terminal::name(&vm.owner, vm.verified);
        terminal::note(format_args!("  {}  {owner}", vm.id));
    }
    if vms.len() > MOST_NAMED {
        terminal::note(format_args!("  and {} more", vms.len() - MOST_NAMED));
    }
    terminal::note("`vm remove` takes their ids, or the key's id as --owner.");
}
