//! `devvm-agent leave`

use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::Code;

use crate::guest::Guest;
use crate::set_up;
use crate::state::State;

pub fn run(guest: &Guest) -> Result<()> {
    let _lock = guest.lock()?;
    let state = State::read(guest)?;
    // This includes an identity that was only drawn: if a join's answer was lost, its key is on the
    // master.
    for identity in state.identities() {
        let id = &identity.id;
        if identity.was_drawn_elsewhere(guest) {
            terminal::note(format_args!(
                "{id} is another machine's id, so its key stays."
            ));
            continue;
        }
        match state.client(identity)?.leave(&identity.token) {
            Err(error) if error.code() == Some(Code::UnknownVmToken) => {
                terminal::note(format_args!("The server has no record of {id}."));
            }
            answer => {
                answer.context(format_args!("cannot give up {id}"))?;
                terminal::note(format_args!("Left as {id}: its key is off the master."));
            }
        }
    }
    match &state.enrolled {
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
        None if state.drawn.is_none() => terminal::note("This guest is not enrolled."),
        _ => {}
    }
    set_up::undo(guest, &state)
}
