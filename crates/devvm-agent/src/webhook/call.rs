//! Joining a master that has only the webhook recipe.
//!
//! Its answer means nothing, and a call that comes before the minion's key is lost. So the call is
//! repeated until a real `test.ping` passes. The service key is held in memory only.

use std::time::{Duration, Instant};

use devvm_client::{Client, Fault};
use devvm_local::{Context, Result};
use devvm_protocol::message::{HookAction, HookRequest};
use devvm_protocol::{Endpoint, HookTicket, ServiceKey, Ticket, VmId, VmToken};

use crate::identity::enrolled::{Identity, JoinedBy};
use crate::identity::file::State;
use crate::identity::{inheritance, key};
use crate::system::guest::Guest;

/// The reactor takes a second or two, and more on a busy master.
const PATIENCE: Duration = Duration::from_secs(60);
/// The least time from one call to the next, for a proof that is quicker than `test.ping`.
const PACE: Duration = Duration::from_millis(500);

/// The means to call the hook for one id.
pub struct WebhookCall {
    endpoint: Endpoint,
    key: ServiceKey,
    id: VmId,
}

/// Settles the guest's identity, and stores it. The master hears of it by the `WebhookCall`.
pub fn enrol(
    guest: &Guest,
    state: &mut State,
    ticket: &Ticket,
    hook: &HookTicket,
) -> Result<WebhookCall> {
    let own = state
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
            .filter(|_| !ticket.fresh && state.enrolled.is_none())
    };
    let (id, key) = match kept.or_else(inherited) {
        Some(found) => found,
        None => {
            if hook.reissued {
                // As after a snapshot from before the enrolment: the id's old key is lost for good.
                WebhookCall::new(ticket, hook, &hook.id).start_over()?;
            }
            (hook.id.clone(), key::draw())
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
    state.drawn = None;
    state
        .confirm(
            guest,
            identity,
            hook.master.clone(),
            None,
            JoinedBy::Webhook,
        )
        .map(|()| call)
}

impl WebhookCall {
    fn new(ticket: &Ticket, hook: &HookTicket, id: &VmId) -> Self {
        Self {
            endpoint: ticket.endpoint.clone(),
            key: hook.key.clone(),
            id: id.clone(),
        }
    }

    pub fn once(&self, patience: Duration) -> Result<(), devvm_client::Error> {
        self.call(HookAction::Register, patience)
    }

    /// Has the master drop whatever key it has for this id.
    pub fn start_over(&self) -> Result<(), devvm_client::Error> {
        self.call(HookAction::Unregister, Client::TIMEOUT)
    }

    /// A failed `proof` leaves the key pending, for the next call to accept.
    pub fn until(&self, proof: impl Fn() -> Result<()>) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let next = Instant::now() + PACE;
            match self.once(Client::TIMEOUT) {
                // salt-api does this under a burst.
                Err(error) if matches!(error.fault, Fault::Status { status: 500.., .. }) => {}
                called => called.context("cannot call the webhook")?,
            }
            match proof() {
                Err(failure) if Instant::now() >= deadline => {
                    let what = format!("the master did not accept {} within {PATIENCE:?}", self.id);
                    let hint = "the webhook answers success to anything: check the service key, \
                                the group's prefix, and the reactor in the master's log";
                    return Err(failure.within(what).hint(hint));
                }
                Err(_) => std::thread::sleep(next.saturating_duration_since(Instant::now())),
                Ok(()) => return Ok(()),
            }
        }
    }

    fn call(&self, action: HookAction, patience: Duration) -> Result<(), devvm_client::Error> {
        let request = HookRequest {
            id: self.id.clone(),
            key: self.key.clone(),
            action,
        };
        Client::new(&self.endpoint, patience)?
            .hook(&request)
            .map(drop)
    }
}
