//! `devvm detach`

use devvm_client::Client;
use devvm_local::{Failure, Result, terminal};

use crate::guest::Guest;
use crate::machines::attached;
use crate::machines::removal_queue as queue;
use crate::state::home::Home;
use crate::state::machine_record::MachineRecord;
use crate::tools::{Tools, Whereabouts};

#[derive(clap::Args)]
pub struct Args {
    /// What was attached, or the machine's name. It need not exist any longer
    #[arg(value_name = "TARGET | NAME")]
    machine: String,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let record = attached::find(home, &args.machine)?;
    // First, so that the minion does not knock at the master once its key is gone.
    if let Err(failure) = wipe_guest(&record) {
        failure
            .within("devvm's files stay in the guest")
            .hint("if it still exists, run `sudo devvm-agent leave` there")
            .warn();
    }
    record.mark_destroyed(home)?;
    terminal::note(format_args!("Detached {}.", record.description()));
    queue::deliver_and_tell(home, Client::SHORT_TIMEOUT)
}

fn wipe_guest(record: &MachineRecord) -> Result<()> {
    match Tools::default().locate(record) {
        Whereabouts::Here(machine) => {
            Guest::new(machine, record.attached.as_ref()).wipe(record.id())
        }
        Whereabouts::Gone => Ok(()),
        Whereabouts::CannotTell(why) => Err(Failure::new(why)),
    }
}
