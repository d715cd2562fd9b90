//! `devvm destroy`

use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::client::Client;
use devvm_protocol::{Code, VmId};

use crate::home::Home;
use crate::login::{self, Login};
use crate::machine_record::MachineRecord;
use crate::queue;
use crate::session::Session;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// One of your VMs, from `devvm list`. The machine itself is left alone
    id: Option<String>,
    /// The provider's id of a machine that is gone. Succeeds even without the server
    #[arg(long, value_name = "REF")]
    machine: Option<String>,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    match args.machine {
        Some(reference) => by_machine(home, &reference),
        None => {
            let id = VmId::from_pasted(&args.id.unwrap_or_default()).map_err(|error| {
                Failure::new(error).hint("give one whole id, from `devvm list`")
            })?;
            queue::deliver_in_passing(home, Client::HASTY);
            by_id(home, &id).context(format_args!("cannot remove {id}"))
        }
    }
}

fn by_machine(home: &Home, reference: &str) -> Result<()> {
    match MachineRecord::find(home, reference)? {
        Some(record) => record.mark_destroyed(home)?,
        None => terminal::note("This host has no VM on record for that machine."),
    }
    queue::deliver_and_tell(home, Client::HASTY)
}

/// An id tells its group but not its server, so each login that fits is tried.
fn by_id(home: &Home, id: &VmId) -> Result<()> {
    let is_by_webhook =
        |record: &MachineRecord| record.joined_by.is_webhook() && record.vm.as_ref() == Some(id);
    if let Some(record) = MachineRecord::all(home)?.into_iter().find(is_by_webhook) {
        return by_machine(home, &record.reference);
    }
    let (mut logins, others): (Vec<_>, Vec<_>) = Login::all(home, None, None)?
        .into_iter()
        .partition(|login| login.membership.prefix == id.prefix());
    if logins.is_empty() {
        logins = others;
    }
    let mut failure = None;
    for login in logins {
        let session = Session::open(login, Client::PATIENT)?;
        session.claim_machines(home)?;
        match session.client.remove_vm(&session.token, id) {
            Ok(_) => {
                for record in MachineRecord::all(home)?
                    .iter()
                    .filter(|record| record.vm.as_ref() == Some(id))
                {
                    record.update(home, |record| (record.vm, record.ticketed) = (None, false))?;
                }
                terminal::note(format_args!("Removed {id}: its key is off the master."));
                return Ok(());
            }
            Err(error) if error.code() == Some(Code::UnknownVm) && failure.is_some() => {}
            Err(error) => failure = Some(error.into()),
        }
    }
    Err(failure.unwrap_or_else(login::not_logged_in))
}
