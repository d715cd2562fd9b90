//! `devvm detach`

use devvm_client::Client;
use devvm_local::{Failure, Result, terminal};

use crate::guest::{AgentSource, Guest};
use crate::machines::{attached, removal_queue};
use crate::state::{Home, MachineRecord, Project};
use crate::tools::{Location, Locator};

#[derive(clap::Args)]
pub struct Args {
    /// What was attached, or the machine's name. It need not exist any longer
    #[arg(value_name = "TARGET | NAME")]
    machine: String,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let record = attached::find(home, &args.machine)?;
    // First, so that the minion does not knock at the master once its key is gone.
    if let Err(failure) = seal_guest(home, &record) {
        failure
            .within("devvm's files stay in the guest")
            .hint("if it still exists, run `sudo devvm-agent leave` there")
            .warn();
    }
    record.mark_destroyed(home)?;
    terminal::note(format_args!("Detached {}.", record.description()));
    removal_queue::flush_and_warn(home, Client::SHORT_TIMEOUT)
}

/// Takes devvm's files out, unless the guest is another machine by now.
fn seal_guest(home: &Home, record: &MachineRecord) -> Result<()> {
    let guest = match Locator::default().locate(record) {
        Location::Found(machine) => Guest::of(machine, record.attached.as_ref()),
        Location::Gone => return Ok(()),
        Location::Unknown(why) => return Err(Failure::new(why)),
    };
    let agents = AgentSource {
        home,
        project: &Project::of_record(record),
        path: None,
    };
    if guest.inspect(&agents)?.machines.contains(&record.id()) {
        guest.uninstall()?;
    }
    Ok(())
}
