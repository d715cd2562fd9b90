//! `devvm-agent renew`

use devvm_local::{Context, Failure, Result, terminal};

use crate::identity::{IdentityFile, LastRenewal};
use crate::join::set_up;
use crate::minion::{Jobs, enrolment};
use crate::report;
use crate::system::Guest;

pub fn run(guest: &Guest) -> Result<()> {
    // The agent that holds the lock may be waiting for the very job that runs this one.
    let lock = match Jobs::All.our_caller(guest) {
        Some(_) => guest.try_lock()?,
        None => Some(guest.lock()?),
    };
    let Some(_lock) = lock else {
        return Err(Failure::new("another devvm-agent is at work in this guest")
            .hint("try again once it has ended; it may be waiting for this Salt job"));
    };
    let mut stored = IdentityFile::read(guest)?;
    let enrolled = stored.require_enrolled()?;
    if enrolled.is_by_webhook() {
        terminal::note("This VM joined by the webhook, and has no lease to renew.");
        return Ok(());
    }
    enrolled.identity.check_is_own(guest)?;

    let result = renew(guest, &mut stored);
    if let Err(failure) = LastRenewal::note(guest, &result) {
        failure.warn();
    }
    result
}

fn renew(guest: &Guest, stored: &mut IdentityFile) -> Result<()> {
    let mut identity = stored.require_enrolled()?.identity.clone();
    let id = identity.id.clone();
    let client = stored.client(&identity)?;
    let answer = client
        .renew(&identity.token)
        .map_err(explain)
        .context(format_args!("cannot renew the lease of {id}"))?;
    identity.endpoint = client.latest_endpoint();
    let result = enrolment::store_from_server(guest, stored, identity, answer).and_then(|()| {
        terminal::note(format_args!("Renewed the lease of {id}."));
        set_up::finish_renewal(guest, stored)
    });
    // Also after a failure, such as a full disk. The server has seen this VM, and must not go on
    // believing an earlier report.
    report::send_or_warn(guest, stored);
    result
}

fn explain(error: devvm_client::Error) -> Failure {
    if error.is_another_server() {
        let hint = "if the server's CA was replaced, run `vagrant provision`, or `devvm-agent join` \
                    with a new service key; the VM keeps its id";
        return Failure::from(error).hint(hint);
    }
    error.into()
}
