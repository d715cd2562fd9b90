//! Where a guest is to join, and with what: a ticket, a service key or an AWS identity.

use std::time::Duration;

use devvm_connect::iam::AwsProver;
use devvm_connect::trust;
use devvm_local::{Failure, Result};
use devvm_protocol::client::{self, Client};
use devvm_protocol::message::Membership;
use devvm_protocol::{
    Digest, Endpoint, GroupName, Label, LoginToken, Pass, ServiceKey, Ticket, Trust, VmId,
};

use crate::guest::Guest;
use crate::identity::Identity;
use crate::state::State;

pub struct JoinPlan {
    pub endpoint: Endpoint,
    pub membership: Membership,
    pub machine: Option<Digest>,
    /// Absent if the server is away.
    pub credential: Option<Credential>,
    /// For a guest that is enrolled already.
    pub patience: Duration,
    /// Whether an id and key in the guest can only be its box's.
    pub fresh: bool,
}

pub enum Credential {
    Pass(Pass),
    Key(ServiceKey, Option<Label>),
    /// Made for this one join, and never stored.
    Login(LoginToken),
}

/// What a guest shows that has no ticket.
pub enum DirectCredential {
    Key(ServiceKey, Option<Label>),
    Iam(AwsProver, Option<GroupName>),
}

impl JoinPlan {
    pub fn from_ticket(ticket: Ticket) -> Self {
        let Ticket { endpoint, server_id, group, prefix, machine, pass, active, fresh, .. } =
            ticket;
        let patience = if active { Client::HASTY } else { Client::PATIENT };
        let membership = Membership { server_id, group, prefix };
        Self {
            endpoint,
            membership,
            machine: Some(machine),
            credential: pass.map(Credential::Pass),
            patience,
            fresh,
        }
    }

    /// Asks the server for the group. A guest that is enrolled there can do without.
    pub fn direct(
        guest: &Guest,
        state: &State,
        endpoint: &Endpoint,
        shown: DirectCredential,
        fresh: bool,
    ) -> Result<Self> {
        let own = state.enrolled.as_ref().filter(|enrolled| !enrolled.is_by_webhook());
        let own = own.map(|enrolled| &enrolled.identity);
        let own = own.filter(|identity| !identity.was_drawn_elsewhere(guest));
        let server_id = match (&shown, &endpoint.trust) {
            (DirectCredential::Key(key, _), _) if key.server().is_some() => key.server(),
            (_, Trust::Pin(pin)) => Some(*pin),
            _ => None,
        };
        let here = own.filter(|own| {
            server_id
                .map_or(own.endpoint.address.overlaps(&endpoint.address), |id| id == own.server_id)
        });
        let patience = Client::PATIENT;
        let client = Client::new(endpoint, patience)?;
        let answer = match &shown {
            DirectCredential::Key(key, owner) => client
                .membership(key)
                .map(|membership| (membership, Credential::Key(key.clone(), owner.clone()))),
            DirectCredential::Iam(prover, group) => {
                let group = group.as_ref().or(here.map(|own| &own.group));
                let grant = prover.present(&client, group, Client::aws_log_in)?;
                grant.map(|grant| (grant.membership, Credential::Login(grant.token)))
            }
        };
        let (membership, credential) = match (answer, here, &shown) {
            (Ok((membership, credential)), ..) => (membership, Some(credential)),
            (Err(error), Some(Identity { server_id, group, id, .. }), _) if error.is_outage() => {
                warn_of_outage(error, id);
                let (server_id, group, prefix) = (*server_id, group.clone(), id.prefix());
                (Membership { server_id, group, prefix }, None)
            }
            (Err(error), _, DirectCredential::Key(..)) => return Err(trust::explain(error)),
            (Err(error), _, DirectCredential::Iam(prover, _)) => return Err(prover.explain(error)),
        };
        let plan = Self {
            endpoint: client.endpoint(),
            membership,
            machine: None,
            credential,
            patience,
            fresh,
        };
        match own.filter(|own| (own.server_id, &own.group) != (plan.membership.server_id, &plan.membership.group)) {
            Some(Identity { id, .. }) => Err(Failure::new(format_args!(
                "this guest is already enrolled as {id}, and this join is for another group or server"
            ))
            .hint("to move it, run `devvm-agent leave` first")),
            None => Ok(plan),
        }
    }
}

impl Drop for JoinPlan {
    fn drop(&mut self) {
        if let Some(Credential::Login(login)) = &self.credential {
            // Its VM renews all the same. If this fails, nobody holds the token either.
            let _ =
                Client::new(&self.endpoint, Client::HASTY).and_then(|client| client.log_out(login));
        }
    }
}

pub fn warn_of_outage(error: client::Error, id: &VmId) {
    Failure::from(error).within(format_args!("going on as {id}, without the server")).warn();
}
