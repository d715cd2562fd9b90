//! Where a guest is to join, and with what: a ticket, a service key, a CI job's ID token or an AWS
//! identity.

use std::time::Duration;

use devvm_client::iam::AwsProver;
use devvm_client::{Client, trust};
use devvm_local::{Failure, Result};
use devvm_protocol::message::{LoginGrant, Membership};
use devvm_protocol::{
    Code, Digest, Endpoint, GroupName, IdToken, Label, LoginToken, Pass, ServiceKey, Ticket, Trust,
};

use crate::identity::{Identity, IdentityFile};
use crate::system::Guest;

pub struct JoinPlan {
    pub endpoint: Endpoint,
    pub membership: Membership,
    pub machine: Option<Digest>,
    /// Absent if the server is away.
    pub credential: Option<Credential>,
    /// How long a guest that is enrolled already waits for the server.
    pub timeout: Duration,
    /// Whether the guest is new from its box, so that an id and key found in it are not its own.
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
    Key(ServiceKey, Option<Label>, Option<GroupName>),
    IdToken(IdToken, Option<GroupName>),
    Aws(AwsProver, Option<GroupName>),
}

impl JoinPlan {
    pub fn from_ticket(ticket: Ticket) -> Self {
        let Ticket {
            endpoint,
            server_id,
            group,
            prefix,
            machine,
            pass,
            active,
            fresh,
            ..
        } = ticket;
        let timeout = if active {
            Client::SHORT_TIMEOUT
        } else {
            Client::TIMEOUT
        };
        let membership = Membership {
            server_id,
            group,
            prefix,
        };
        Self {
            endpoint,
            membership,
            machine: Some(machine),
            credential: pass.map(Credential::Pass),
            timeout,
            fresh,
        }
    }

    /// Asks the server for the group. A guest that is enrolled there can do without an answer.
    pub fn direct(
        guest: &Guest,
        stored: &IdentityFile,
        endpoint: &Endpoint,
        presented: &DirectCredential,
        fresh: bool,
    ) -> Result<Self> {
        let own = stored
            .enrolled
            .as_ref()
            .filter(|enrolled| !enrolled.is_by_webhook());
        let own = own.map(|enrolled| &enrolled.identity);
        let own = own.filter(|identity| !identity.is_from_other_hardware(guest));
        let own_here = own.filter(|identity| presented.is_for_server_of(identity, endpoint));

        let timeout = Client::TIMEOUT;
        let client = Client::new(endpoint, timeout)?;
        let (membership, credential) = match (presented.present(&client, own_here)?, own_here) {
            (Ok((membership, credential)), _) => (membership, Some(credential)),
            (Err(error), Some(identity)) if error.is_outage() => {
                identity.warn_of_outage(error);
                (identity.membership(), None)
            }
            (Err(error), _) => return Err(presented.explain(error)),
        };
        let endpoint = client.latest_endpoint();
        let plan = Self {
            endpoint,
            membership,
            machine: None,
            credential,
            timeout,
            fresh,
        };

        if let Some(Identity {
            id,
            server_id,
            group,
            ..
        }) = own
            && (*server_id != plan.membership.server_id || *group != plan.membership.group)
        {
            plan.end();
            let what = format!(
                "this guest is already enrolled as {id}, and this join is for another group or server"
            );
            return Err(Failure::new(what).hint("to move it, run `devvm-agent leave` first"));
        }
        Ok(plan)
    }

    /// Ends the login that was made for this join, if there is one. Its VM renews all the same.
    pub fn end(self) {
        if let Some(Credential::Login(login)) = &self.credential
            && let Ok(client) = Client::new(&self.endpoint, Client::SHORT_TIMEOUT)
        {
            // A failure does no harm, since the token was never stored.
            let _ = client.log_out(login);
        }
    }
}

impl DirectCredential {
    /// Goes by the server's pin if one is known, and otherwise by its address.
    fn is_for_server_of(&self, identity: &Identity, endpoint: &Endpoint) -> bool {
        let in_key = match self {
            Self::Key(key, ..) => key.server(),
            Self::IdToken(..) | Self::Aws(..) => None,
        };
        match (in_key, &endpoint.trust) {
            (Some(pin), _) | (None, &Trust::Pin(pin)) => {
                pin == identity.server_id || identity.endpoint.pins().contains(&pin)
            }
            _ => identity.endpoint.address.overlaps(&endpoint.address),
        }
    }

    /// The inner error is the server's.
    fn present(
        &self,
        client: &Client,
        own: Option<&Identity>,
    ) -> Result<Result<(Membership, Credential), devvm_client::Error>> {
        let own_group = own.map(|identity| &identity.group);
        let by_login = |grant: LoginGrant| (grant.membership, Credential::Login(grant.token));
        match self {
            Self::Key(key, owner, group) => {
                let credential = Credential::Key(key.clone(), owner.clone());
                let answer = match client.membership_in(key, group.as_ref().or(own_group)) {
                    // The caller says why a guest cannot move to the key's own group.
                    Err(error) if group.is_none() && error.code() == Some(Code::WrongGroup) => {
                        client.membership(key)
                    }
                    answer => answer,
                };
                // An older server does not look at the group.
                if let (Ok(Membership { group: its, .. }), Some(wanted)) = (&answer, group)
                    && its != wanted
                {
                    let what = format!("that service key is for group {its}, not {wanted}");
                    return Err(Failure::new(what).hint("leave out --group"));
                }
                Ok(answer.map(|membership| (membership, credential)))
            }
            Self::IdToken(token, group) => {
                let answer = client.log_in_by_id_token(token, group.as_ref().or(own_group), None);
                Ok(answer.map(by_login))
            }
            Self::Aws(prover, group) => {
                let answer =
                    prover.present(client, group.as_ref().or(own_group), Client::aws_log_in)?;
                Ok(answer.map(by_login))
            }
        }
    }

    fn explain(&self, error: devvm_client::Error) -> Failure {
        match self {
            Self::Key(..) => trust::explain(error),
            Self::IdToken(..) => trust::explain_without_key(error),
            Self::Aws(prover, _) => prover.explain(error),
        }
    }
}
