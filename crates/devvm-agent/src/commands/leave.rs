//! `devvm-agent leave`

use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::{Code, VmId};

use crate::identity::IdentityFile;
use crate::join::undo;
use crate::minion::Jobs;
use crate::system::Guest;

#[derive(clap::Args)]
pub struct Args {
    /// Leave even if the server has no record of this VM, and so cannot take its key off the master
    #[arg(long)]
    force: bool,
}

pub fn run(guest: &Guest, args: &Args) -> Result<()> {
    Jobs::All.wait(guest)?;
    let _lock = guest.lock()?;
    let stored = IdentityFile::read(guest)?;
    // This includes an identity that is only pending: if a join's answer was lost, its key is on
    // the master.
    for identity in stored.identities() {
        let id = &identity.id;
        if identity.is_from_other_hardware(guest) {
            terminal::note(format_args!(
                "{id} is another machine's id, so its key stays."
            ));
            continue;
        }
        match stored.client(identity)?.leave(&identity.token) {
            Err(error) if error.code() == Some(Code::UnknownVmToken) => {
                let was_confirmed =
                    (stored.enrolled.as_ref()).is_some_and(|it| it.identity.id == *id);
                if was_confirmed && !args.force {
                    return Err(registry_may_be_lost(id));
                }
                terminal::note(format_args!("The server has no record of {id}."));
            }
            answer => {
                answer.context(format_args!("cannot give up {id}"))?;
                terminal::note(format_args!("Left as {id}: its key is off the master."));
            }
        }
    }
    match &stored.enrolled {
        Some(enrolled) if enrolled.is_by_webhook() => {
            let id = &enrolled.identity.id;
            Failure::new(format_args!(
                "{id} joined by the webhook, so its key is still on the master"
            ))
            .hint(format_args!(
                "run `devvm destroy {id}` on the host, which has the service key"
            ))
            .warn();
        }
        None if stored.pending.is_none() => terminal::note("This guest is not enrolled."),
        _ => {}
    }
    undo(guest, &stored)
}

/// This guest's token is all that can remove its key, once the registry is back.
fn registry_may_be_lost(id: &VmId) -> Failure {
    Failure::new(format_args!(
        "the server has no record of {id}, so its key may still be on the master"
    ))
    .hint(format_args!(
        "try again once the operator has restored the database; or have them run \
             `salt-key -d {id}`, and give --force"
    ))
}
