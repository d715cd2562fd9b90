//! Choosing and storing the identity with which a guest joins by the webhook.

use devvm_client::Client;
use devvm_local::Result;
use devvm_protocol::{HookTicket, Ticket, VmToken};

use super::call::WebhookCall;
use crate::identity::{Enrolled, Identity, IdentityFile, JoinedBy, NextStep, inheritance, key};
use crate::minion::{enrolment, sign_in};
use crate::system::Guest;

/// Returns the call for the rest of the join, and false if the webhook is away.
pub fn enrol(
    guest: &Guest,
    stored: &mut IdentityFile,
    ticket: &Ticket,
    hook: &HookTicket,
) -> Result<(WebhookCall, bool)> {
    let call = store_identity(guest, stored, ticket, hook)?;
    let Enrolled {
        identity,
        master,
        next_step,
        ..
    } = stored.require_enrolled()?;
    if *next_step == NextStep::Nothing {
        match call.once(Client::SHORT_TIMEOUT) {
            Err(error) if error.is_outage() => {
                identity.warn_of_outage(error);
                return Ok((call, false));
            }
            // The key was deleted, or a restored snapshot's id has had another key since.
            _ if sign_in::attempt(master, &identity.id, identity.key.public())
                .is_ok_and(|accepted| !accepted) =>
            {
                call.start_over()?;
                stored.set_next_step(guest, NextStep::Restart)?;
            }
            called => called?,
        }
    }
    Ok((call, true))
}

/// The master hears of the identity by the returned call.
fn store_identity(
    guest: &Guest,
    stored: &mut IdentityFile,
    ticket: &Ticket,
    hook: &HookTicket,
) -> Result<WebhookCall> {
    let own = stored
        .enrolled
        .as_ref()
        .map(|enrolled| &enrolled.identity)
        .filter(|identity| {
            identity.is_of_machine(Some(ticket.machine), guest)
                && identity.id.prefix() == ticket.prefix
        });
    let kept = own.map(|identity| (identity.id.clone(), identity.key.clone()));
    let inherited = || {
        inheritance::find(guest, &ticket.prefix)
            .filter(|_| !ticket.fresh && stored.enrolled.is_none())
    };
    let (id, key) = match kept.or_else(inherited) {
        Some(found) => found,
        None => {
            if hook.reissued {
                // As after a snapshot from before the enrolment: the id's old key is lost for good.
                WebhookCall::new(ticket, hook, &hook.id).start_over()?;
            }
            (hook.id.clone(), key::generate())
        }
    };
    let call = WebhookCall::new(ticket, hook, &id);
    let identity = Identity {
        id,
        key,
        // A server that knew this VM will know it again by its token.
        token: own.map_or_else(VmToken::generate, |identity| identity.token.clone()),
        endpoint: ticket.endpoint.clone(),
        server_id: ticket.server_id,
        group: ticket.group.clone(),
        machine: Some(ticket.machine),
        hardware: guest.hardware_id(),
        inherited: false,
    };
    stored.pending = None;
    enrolment::store(
        guest,
        stored,
        identity,
        hook.master.clone(),
        None,
        JoinedBy::Webhook,
    )
    .map(|()| call)
}
