//! Everyone's VMs, as `devvm-server vm list` and the plans of removals print them.

use devvm_protocol::health::ListedVm;

use crate::Result;
use crate::terminal::{self, Listing, age, or_dash};

/// So that a long list is never formatted whole.
const ROWS_AT_ONCE: usize = 1000;

pub const HEADER: [&str; 12] = [
    "ID", "GROUP", "STATE", "OWNER", "VERIFIED", "COMPUTER", "PROJECT", "MACHINE", "AGE", "SEEN",
    "HEALTH", "WHY",
];

pub fn print_vms(vms: &[ListedVm], json: bool) -> Result<()> {
    let mut listing = Listing::new(HEADER, json);
    for page in vms.chunks(ROWS_AT_ONCE) {
        listing.add(page, cells)?;
    }
    listing.end()
}

pub fn cells(listed: &ListedVm) -> [String; 12] {
    let vm = &listed.vm;
    [
        vm.id.to_string(),
        vm.group.to_string(),
        vm.state.to_string(),
        vm.owner.to_string(),
        terminal::yes_or_no(vm.verified),
        or_dash(vm.computer.as_ref()),
        or_dash(vm.project.as_ref()),
        or_dash(vm.name.as_ref()),
        age(vm.created_at),
        vm.seen_at.map_or("never".to_owned(), age),
        listed.health.to_string(),
        or_dash(listed.trouble()),
    ]
}
