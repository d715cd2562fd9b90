//! `devvm-agent renew`

use devvm_local::{Context, Result, terminal};
use devvm_protocol::client::Client;

use crate::guest::Guest;
use crate::identity::JoinedBy;
use crate::set_up;
use crate::state::State;

pub fn run(guest: &Guest) -> Result<()> {
    let _lock = guest.lock()?;
    let mut state = State::read(guest)?;
    if state.require_enrolled()?.is_by_webhook() {
        terminal::note("This VM joined by the webhook, and has no lease to renew.");
        return Ok(());
    }
    let mut identity = state.require_enrolled()?.identity.clone();
    identity.check_is_own(guest)?;

    let id = identity.id.clone();
    let client = Client::new(&identity.endpoint, Client::PATIENT)?;
    let answer = client
        .renew(&identity.token)
        .context(format_args!("cannot renew the lease of {id}"))?;
    identity.endpoint = client.endpoint();
    state.confirm(
        guest,
        identity,
        answer.master,
        JoinedBy::Server {
            lease_seconds: answer.lease_seconds,
        },
    )?;
    terminal::note(format_args!("Renewed the lease of {id}."));
    set_up::finish(guest, &mut state, None).map(drop)
}
