//! The half of a join that talks to the server: which identity to bring, and what to do with the
//! answer.

use std::time::Duration;

use devvm_client::{Client, Proxy};
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::message::{EnrolRequest, Enrolment, Membership};
use devvm_protocol::{Code, Digest, Endpoint, PrivateKey, VmId, VmToken};

use super::plan::{Credential, JoinPlan, warn_of_outage};
use crate::identity::enrolled::{Enrolled, Identity};
use crate::identity::file::State;
use crate::identity::last_renewal::LastRenewal;
use crate::identity::{inheritance, key};
use crate::system::environment::JoinEnvironment;
use crate::system::guest::Guest;

/// A server's answer to a join.
struct Answer {
    enrolment: Enrolment,
    /// With what the server has announced.
    endpoint: Endpoint,
}

impl JoinPlan {
    /// Whether `identity` is this guest's own for this plan, and not that of a VM it was copied
    /// from.
    fn fits(&self, identity: &Identity, guest: &Guest) -> bool {
        let Membership {
            server_id,
            group,
            prefix,
        } = &self.membership;
        identity.is_of_machine(self.machine, guest)
            && (&identity.server_id, &identity.group, &identity.id.prefix())
                == (server_id, group, prefix)
    }

    fn draw(&self, guest: &Guest) -> Identity {
        self.identity(guest, VmId::generate(&self.membership.prefix), key::draw())
    }

    /// The id and key that the minion has already: from a join by the webhook, or from before it
    /// had an agent.
    fn inherit(&self, guest: &Guest, state: &State) -> Option<Identity> {
        let identity = match &state.enrolled {
            Some(own) if own.is_by_webhook() && own.identity.is_of_machine(self.machine, guest) => {
                let Identity { id, key, token, .. } = own.identity.clone();
                Identity {
                    token,
                    ..self.identity(guest, id, key)
                }
            }
            None if !self.fresh => {
                let (id, key) = inheritance::find(guest, &self.membership.prefix)?;
                self.identity(guest, id, key)
            }
            _ => return None,
        };
        (identity.id.prefix() == self.membership.prefix).then_some(Identity {
            inherited: true,
            ..identity
        })
    }

    fn identity(&self, guest: &Guest, id: VmId, key: PrivateKey) -> Identity {
        Identity {
            id,
            key,
            inherited: false,
            token: VmToken::generate(),
            endpoint: self.endpoint.clone(),
            server_id: self.membership.server_id,
            group: self.membership.group.clone(),
            machine: self.machine,
            hardware: guest.hardware_id(),
        }
    }

    /// `None` if this guest needs a new id: this one is removed for good, was inherited and is not
    /// its own, or is new to the server and lacks the shape that it demands.
    fn send(
        &self,
        credential: &Credential,
        identity: &Identity,
        patience: Duration,
    ) -> Result<Option<Answer>, devvm_client::Error> {
        let client = Client::new(&self.endpoint, patience)?;
        let mut request = EnrolRequest {
            id: identity.id.clone(),
            public_key: identity.key.public().clone(),
            vm_token: identity.token.clone(),
            proof: Some(identity.key.prove(&identity.id, &identity.token)),
            owner: None,
            inherited: identity.inherited,
        };
        let answer = match credential {
            Credential::Pass(pass) => client.enrol(pass, &request),
            Credential::Login(login) => client.enrol(login, &request),
            Credential::Key(key, owner) => {
                request.owner.clone_from(owner);
                client.enrol(key, &request)
            }
        };
        match answer {
            Ok(enrolment) => Ok(Some(Answer {
                enrolment,
                endpoint: client.latest_endpoint(),
            })),
            Err(error) if error.code() == Some(Code::VmRemoved) => {
                terminal::note(format_args!(
                    "{} was removed, so this guest gets a new id.",
                    identity.id
                ));
                Ok(None)
            }
            Err(error)
                if identity.inherited
                    && matches!(error.code(), Some(Code::IdTaken | Code::UnknownVm)) =>
            {
                Ok(None)
            }
            Err(error) if error.code() == Some(Code::InvalidId) && !identity.id.has_shape() => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

/// What this very guest has drawn as `machine`, which is its name in another record on its host.
pub fn identities_of(machine: Digest, guest: &Guest, state: &State) -> Vec<Identity> {
    let is_of_it = |identity: &&Identity| {
        identity.machine == Some(machine) && !identity.was_drawn_elsewhere(guest)
    };
    state.identities().filter(is_of_it).cloned().collect()
}

/// Takes their keys off the master, once the guest has a new id.
pub fn give_up(replaced: &[Identity], state: &State) {
    for identity in replaced {
        if state.identities().any(|own| own.id == identity.id) {
            continue;
        }
        let client = state.client(identity);
        if let Err(error) = client.and_then(|client| client.leave(&identity.token)) {
            let id = &identity.id;
            Failure::from(error)
                .within(format_args!(
                    "the key of {id}, this guest's earlier id, may stay"
                ))
                .hint(format_args!("its owner can run `devvm destroy {id}`"))
                .warn();
        }
    }
}

/// Leaves the guest enrolled in `state`, on the disk too. Returns whether the server confirmed it.
pub fn register(guest: &Guest, state: &mut State, plan: &JoinPlan) -> Result<bool> {
    let own = state
        .enrolled
        .as_ref()
        .filter(|enrolled| plan.fits(&enrolled.identity, guest));
    let own = own.map(|enrolled| enrolled.identity.clone());
    let Some(credential) = &plan.credential else {
        return own.map(|_| false).ok_or_else(|| {
            Failure::new("this guest is not enrolled, and the host could not get it a ticket")
                .hint("mend what the host's warning names, then run `vagrant up` again")
        });
    };

    if let Some(identity) = own {
        match plan.send(credential, &identity, plan.patience) {
            Ok(Some(answer)) => {
                return confirm(guest, state, plan, identity, answer).map(|()| true);
            }
            Ok(None) => {}
            Err(error) if error.is_outage() => {
                warn_of_outage(error, &identity.id);
                return Ok(false);
            }
            Err(error) => return Err(error.into()),
        }
    } else if let Some(Enrolled { identity, .. }) = &state.enrolled
        && !identity.is_of_machine(plan.machine, guest)
    {
        terminal::note(format_args!(
            "{} is another machine's id, so this guest gets its own.",
            identity.id
        ));
    }

    // An identity that an earlier try stored comes first, since the server may have it already. A
    // new one is drawn only if there is none, or the server refuses it.
    let earlier = state
        .drawn
        .clone()
        .filter(|identity| plan.fits(identity, guest));
    let first = earlier.or_else(|| plan.inherit(guest, state));
    for identity in first
        .into_iter()
        .chain(std::iter::once_with(|| plan.draw(guest)))
    {
        state.drawn = Some(identity.clone());
        state.write(guest)?;
        let step = format!(
            "Registering {} with {}",
            identity.id,
            plan.endpoint.address.name()
        );
        if let Some(answer) =
            terminal::step(step, || plan.send(credential, &identity, Client::TIMEOUT))?
        {
            return confirm(guest, state, plan, identity, answer).map(|()| true);
        }
    }
    Err(Failure::new("the server calls a newly drawn id removed").hint("tell its operator"))
}

fn confirm(
    guest: &Guest,
    state: &mut State,
    plan: &JoinPlan,
    identity: Identity,
    Answer {
        enrolment,
        endpoint,
    }: Answer,
) -> Result<()> {
    let machine = plan.machine.or(identity.machine);
    state.drawn = None;
    state.proxy = Proxy::from_environment();
    state.environment = JoinEnvironment::of_this_process();
    let identity = Identity {
        endpoint,
        machine,
        inherited: false,
        ..identity
    };
    state.confirm_by_server(guest, identity, enrolment)?;
    LastRenewal::forget(guest)
}
