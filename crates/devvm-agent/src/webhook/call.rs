//! Calling the webhook for one id.
//!
//! The webhook's answer means nothing, and a call that comes before the minion's key is lost. So
//! the call is repeated until a real `test.ping` passes. The service key is held in memory only.

use std::time::{Duration, Instant};

use devvm_client::{Client, Fault, master};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::message::{HookAction, HookRequest};
use devvm_protocol::{Endpoint, HookTicket, ServiceKey, Ticket, VmId};

use crate::identity::Enrolled;
use crate::minion::sign_in;

/// The reactor takes a second or two, and more on a busy master.
const ACCEPT_TIMEOUT: Duration = Duration::from_secs(60);
/// The least time from one call to the next, for a proof that is quicker than `test.ping`.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// The means to call the hook for one id.
pub struct WebhookCall {
    endpoint: Endpoint,
    key: ServiceKey,
    id: VmId,
}

impl WebhookCall {
    pub(super) fn new(ticket: &Ticket, hook: &HookTicket, id: &VmId) -> Self {
        Self {
            endpoint: ticket.endpoint.clone(),
            key: hook.key.clone(),
            id: id.clone(),
        }
    }

    pub fn once(&self, timeout: Duration) -> Result<(), devvm_client::Error> {
        self.call(HookAction::Register, timeout)
    }

    /// Has the master drop whatever key it has for this id.
    pub fn start_over(&self) -> Result<(), devvm_client::Error> {
        self.call(HookAction::Unregister, Client::TIMEOUT)
    }

    /// Calls the webhook until `proof` passes. A failed `proof` leaves the key pending, for the
    /// next call to accept.
    pub fn until(&self, proof: impl Fn() -> Result<()>) -> Result<()> {
        let deadline = Instant::now() + ACCEPT_TIMEOUT;
        loop {
            let next = Instant::now() + RETRY_INTERVAL;
            match self.once(Client::TIMEOUT) {
                // salt-api does this under a burst.
                Err(error) if matches!(error.fault, Fault::Status { status: 500.., .. }) => {}
                called => called.context("cannot call the webhook")?,
            }
            match proof() {
                Err(failure) if Instant::now() >= deadline => {
                    let what = format!(
                        "the master did not accept {} within {ACCEPT_TIMEOUT:?}",
                        self.id
                    );
                    let hint = "the webhook answers success to anything: check the service key, \
                                the group's prefix, and the reactor in the master's log";
                    return Err(failure.within(what).hint(hint));
                }
                Err(_) => std::thread::sleep(next.saturating_duration_since(Instant::now())),
                Ok(()) => return Ok(()),
            }
        }
    }

    /// The webhook accepts only a key that the master has seen. With no minion to show it, the
    /// agent does: Vagrant's `:salt` provisioner gives up unless the key is accepted once Salt is
    /// installed.
    pub fn until_accepted_without_salt(&self, enrolled: &Enrolled) -> Result<()> {
        let Enrolled {
            identity, master, ..
        } = enrolled;
        master::reach(master)?;
        self.until(|| {
            if sign_in::attempt(master, &identity.id, identity.key.public())? {
                return Ok(());
            }
            Err(Failure::new(
                "the master has the key, and has not accepted it",
            ))
        })
    }

    fn call(&self, action: HookAction, timeout: Duration) -> Result<(), devvm_client::Error> {
        let request = HookRequest {
            id: self.id.clone(),
            key: self.key.clone(),
            action,
        };
        Client::new(&self.endpoint, timeout)?
            .hook(&request)
            .map(drop)
    }
}
