//! `devvm destroy`

use std::path::Path;
use std::time::Instant;

use devvm_client::Client;
use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::VmId;

use crate::login::Session;
use crate::machines::{choice, housekeeping, removal_queue};
use crate::state::{Home, HomePointer, MachineRecord, VagrantFolder};

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// One of your VMs, or as a lead any of your group. In a project, also a machine's name, or
    /// nothing if there is only one. The machine itself is left alone
    id: Option<String>,
    /// The provider's id of a machine that is gone. Succeeds even without the server
    #[arg(long, value_name = "REF")]
    machine: Option<String>,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    match args.machine {
        Some(reference) => by_machine(home, &reference),
        None => {
            let id = choice::vm(home, args.id.as_deref())?;
            housekeeping::run(home);
            by_id(home, &id).context(format_args!("cannot take the key of {id} off the master"))
        }
    }
}

fn by_machine(home: &Home, reference: &str) -> Result<()> {
    let own = MachineRecord::find(home, reference)?;
    if let Some(record) = &own {
        record.mark_destroyed(home)?;
    }
    let folder = VagrantFolder::of_caller();
    let pointer = (folder.as_ref()).and_then(|folder| HomePointer::find(folder, home, reference));
    match (pointer, own) {
        (Some(pointer), own) if own.as_ref().is_none_or(|own| own.id() != pointer.machine) => {
            by_other_home(home, &pointer)?;
        }
        (_, None) => terminal::note("This host has no VM on record for that machine."),
        _ => {}
    }
    if let Some(Err(failure)) = folder.as_ref().map(HomePointer::remove) {
        failure.warn();
    }
    let started = Instant::now();
    housekeeping::follow_moved_server_here(home, Client::SHORT_TIMEOUT / 2);
    removal_queue::flush_and_warn(
        home,
        Client::SHORT_TIMEOUT.saturating_sub(started.elapsed()),
    )
}

fn by_other_home(home: &Home, pointer: &HomePointer) -> Result<()> {
    if let Some(record) = pointer.record() {
        record.adopt(home)?;
        return record.mark_destroyed(home);
    }
    let other = terminal::or_dash(pointer.home.as_deref().map(Path::display));
    Failure::new("this machine's key may still be on the master")
        .cause(format_args!("its record is in {other}, and cannot be read"))
        .hint("run `devvm prune` as that folder's owner, with the folder as DEVVM_HOME")
        .warn();
    Ok(())
}

fn by_id(home: &Home, id: &VmId) -> Result<()> {
    let is_by_webhook =
        |record: &MachineRecord| record.joined_by.is_webhook() && record.vm.as_ref() == Some(id);
    if let Some(record) = MachineRecord::all(home)?.into_iter().find(is_by_webhook) {
        return by_machine(home, &record.reference);
    }
    Session::call_about(home, id, |session| {
        session.client.remove_vm(&session.token, id)
    })?;
    for record in MachineRecord::all(home)? {
        if record.vm.as_ref() == Some(id) {
            record.update(home, |record| (record.vm, record.ticketed) = (None, false))?;
        }
    }
    terminal::note(format_args!("Removed {id}: its key is off the master."));
    Ok(())
}
