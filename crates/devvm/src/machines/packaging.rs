//! Ending a machine's id before `vagrant package` copies its disk.
//!
//! Sealing the guest is not enough, since deleted files linger in a disk's image, and a halted
//! guest cannot be sealed at all. So the id is removed on the server, and the machine gets a new
//! one.

use devvm_client::Client;
use devvm_local::{Failure, Result};
use devvm_protocol::MachineToken;

use super::{housekeeping, removal_queue};
use crate::state::{Home, HomePointer, MachineRecord, VagrantFolder};

/// Succeeds only if no id that the machine has had from this host still works.
pub fn remove_ids_of(home: &Home, reference: &str) -> Result<()> {
    let folder = VagrantFolder::of_caller();
    if let Some(folder) = &folder {
        HomePointer::adopt_record(folder, home)?;
    }
    housekeeping::follow_moved_server_here(home, Client::SHORT_TIMEOUT);
    let Some(mut record) = MachineRecord::find(home, reference)? else {
        return Err(Failure::new("this host has no record of the machine")
            .hint("run `vagrant up`, and then package it"));
    };
    // The guest may still have the id that it had in another group.
    for earlier in MachineRecord::destroyed(home)? {
        if earlier.reference == reference {
            removal_queue::remove_now(home, earlier.clone())?;
            earlier.forget(home)?;
        }
    }
    removal_queue::remove_now(home, record.clone())?;

    // Another token makes this another machine, to the server and to its guest's agent.
    let token = MachineToken::generate();
    record.update(home, |stored| {
        (stored.vm, stored.former, stored.ticketed) = (None, None, false);
        stored.token = token.clone();
    })?;
    record.token = token;
    folder.map_or(Ok(()), |folder| HomePointer::write(&folder, home, &record))
}
