//! `devvm detach`

use devvm_client::Client;
use devvm_local::{Failure, Result, terminal};

use crate::guest::Guest;
use crate::machines::{attached, removal_queue};
use crate::state::{Home, MachineRecord};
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
    if let Err(failure) = seal_guest(&record) {
        failure
            .within("devvm's files stay in the guest")
            .hint("if it still exists, run `sudo devvm-agent leave` there")
            .warn();
    }
    record.mark_destroyed(home)?;
    terminal::note(format_args!("Detached {}.", record.description()));
    removal_queue::flush_and_warn(home, Client::SHORT_TIMEOUT)
}

fn seal_guest(record: &MachineRecord) -> Result<()> {
    match Locator::default().locate(record) {
        Location::Found(machine) => Guest::new(machine, record.attached.as_ref()).wipe(record.id()),
        Location::Gone => Ok(()),
        Location::Unknown(why) => Err(Failure::new(why)),
    }
}
