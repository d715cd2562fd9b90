//! Naming the VMs that joined directly with a shared key. They have no login, so no command about a
//! person reaches them.

use devvm_local::terminal::{self, count};
use devvm_protocol::message::Vm;

const MOST_NAMED: usize = 50;

pub(super) fn notes(vms: &[Vm], key: &str) -> Vec<String> {
    if vms.is_empty() {
        return Vec::new();
    }
    let mut notes = vec![format!(
        "{} joined directly with {key}, and cannot be tied to anyone. These keep their keys:",
        count(vms.len(), "VM")
    )];
    for vm in vms.iter().take(MOST_NAMED) {
        notes.push(format!(
            "  {}  {}",
            vm.id,
            terminal::name(&vm.owner, vm.verified)
        ));
    }
    if vms.len() > MOST_NAMED {
        notes.push(format!("  and {} more", vms.len() - MOST_NAMED));
    }
    notes.push("`devvm-server vm remove` takes their ids, or the key's id as --owner.".to_owned());
    notes
}
