//! `devvm-agent renew`

use devvm_local::{Context, Failure, Result, terminal};

use crate::identity::file::State;
use crate::identity::last_renewal::LastRenewal;
use crate::join::set_up;
use crate::report::send;
use crate::system::guest::Guest;

pub fn run(guest: &Guest) -> Result<()> {
    let _lock = guest.lock()?;
    let mut state = State::read(guest)?;
    let enrolled = state.require_enrolled()?;
    if enrolled.is_by_webhook() {
        terminal::note("This VM joined by the webhook, and has no lease to renew.");
        return Ok(());
    }
    enrolled.identity.check_is_own(guest)?;

    let outcome = renew(guest, &mut state);
    if let Err(failure) = LastRenewal::note(guest, &outcome) {
        failure.warn();
    }
    outcome
}

fn renew(guest: &Guest, state: &mut State) -> Result<()> {
    let mut identity = state.require_enrolled()?.identity.clone();
    let id = identity.id.clone();
    let client = state.client(&identity)?;
    let answer = client
        .renew(&identity.token)
        .map_err(explain)
        .context(format_args!("cannot renew the lease of {id}"))?;
    identity.endpoint = client.latest_endpoint();
    state.confirm_by_server(guest, identity, answer)?;
    terminal::note(format_args!("Renewed the lease of {id}."));
    let outcome = set_up::finish_renewal(guest, state);
    send::send_or_warn(guest, state);
    outcome
}

fn explain(error: devvm_client::Error) -> Failure {
    if error.is_another_server() {
        let hint = "if the server's CA was replaced, run `vagrant provision`, or `devvm-agent join` \
                    with a new service key; the VM keeps its id";
        return Failure::from(error).hint(hint);
    }
    error.into()
}
