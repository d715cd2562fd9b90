//! `devvm prune`

use devvm_client::Client;
use devvm_local::terminal::{self, Consent, or_dash};
use devvm_local::{Failure, Result};
use devvm_protocol::Address;

use crate::machines::{Inventory, Presence, predecessors, removal_queue};
use crate::state::{Home, MachineRecord};
use crate::tools::{Location, Locator};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    consent: Consent,
    /// Print the VMs to remove as JSON, in the form of `list`
    #[arg(long)]
    json: bool,
    /// Give up the removals that are queued, for a server that is gone for good
    #[arg(long, conflicts_with = "json")]
    drop_queued: bool,
    /// With --drop-queued: only this server's
    #[arg(long, value_name = "URL", requires = "drop_queued")]
    server: Option<Address>,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    if args.drop_queued {
        return drop_queued(home, args.server.as_ref(), &args.consent);
    }
    ask_tools(home)?;
    let Inventory {
        rows, unanswered, ..
    } = Inventory::take(home)?;
    for (group, error) in unanswered {
        Failure::from(error)
            .within(format_args!(
                "going by what this host knows of group {group}"
            ))
            .warn();
    }
    let (gone, kept): (Vec<_>, Vec<_>) = rows
        .into_iter()
        .partition(|row| row.presence == Presence::Gone);
    for row in &kept {
        if let (Some(id), Some(why)) = (&row.id, row.doubt) {
            terminal::note(predecessors::note_on_keeping(id, why));
        }
    }
    if args.json {
        terminal::json(&gone)?;
    } else if !gone.is_empty() {
        let cells = gone.iter().map(|row| {
            [
                or_dash(row.id.as_ref()),
                or_dash(row.place()),
                or_dash(row.name.as_ref()),
            ]
        });
        terminal::table(["TO REMOVE", "PROJECT", "MACHINE"], cells)?;
    }
    if gone.is_empty() {
        terminal::note("No VM is provably gone.");
        return Ok(());
    }
    if !args.consent.is_given("Take their keys off the master?")? {
        terminal::note("Removed nothing.");
        return Ok(());
    }
    for record in MachineRecord::all(home)? {
        if gone.iter().any(|row| row.machine_id == Some(record.id())) {
            record.mark_destroyed(home)?;
        }
    }
    removal_queue::flush_and_warn(home, Client::TIMEOUT)
}

fn drop_queued(home: &Home, server: Option<&Address>, consent: &Consent) -> Result<()> {
    let mut queued = MachineRecord::destroyed(home)?;
    queued.retain(|record| server.is_none_or(|it| it.overlaps(&record.endpoint.address)));
    if queued.is_empty() {
        terminal::note("No removal is queued.");
        return Ok(());
    }
    let cells = |record: &MachineRecord| {
        [
            or_dash(record.vm.as_ref()),
            or_dash(record.name.as_ref()),
            record.endpoint.address.name(),
        ]
    };
    terminal::table(
        ["TO GIVE UP", "MACHINE", "SERVER"],
        queued.iter().map(cells),
    )?;
    if !consent.is_given("Give them up? Any keys that they have stay on the master.")? {
        terminal::note("Gave up nothing.");
        return Ok(());
    }
    queued.iter().try_for_each(|record| record.forget(home))?;
    terminal::note(format_args!("Removals given up: {}.", queued.len()));
    Ok(())
}

/// A machine that its tool last saw may have been deleted since, as in Vagrant's hypervisor.
fn ask_tools(home: &Home) -> Result<()> {
    let locator = Locator::default();
    for record in MachineRecord::all(home)? {
        let Location::Found(machine) = locator.locate(&record) else {
            continue;
        };
        let name = record.description();
        let Err(failure) = terminal::step(format!("Asking about {name}"), || machine.refresh())
        else {
            continue;
        };
        let mut failure = failure.within(format_args!("keeping {name}, unchecked"));
        if record.attached.is_some() {
            let name = or_dash(record.name);
            failure = failure.hint(format_args!("if it is gone, run `devvm detach {name}`"));
        }
        failure.warn();
    }
    Ok(())
}
