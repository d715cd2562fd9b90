//! The half of a join that talks to the server: which identity to bring, and what to do with the
//! answer.

use std::time::Duration;

use devvm_client::{Client, Proxy};
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::message::{EnrolRequest, Enrolment, Membership};
use devvm_protocol::{Code, Digest, Endpoint, PrivateKey, VmId, VmToken};

use super::plan::{Credential, JoinPlan};
use crate::identity::{Enrolled, Identity, IdentityFile, LastRenewal, inheritance, key};
use crate::minion::enrolment;
use crate::system::{Guest, JoinEnvironment};

/// What a server has confirmed.
struct Registration {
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

    fn new_identity(&self, guest: &Guest) -> Identity {
        self.identity(
            guest,
            VmId::generate(&self.membership.prefix),
            key::generate(),
        )
    }

    /// The id and key that the minion has already: from a join by the webhook, or from before it
    /// had an agent.
    fn inherit(&self, guest: &Guest, stored: &IdentityFile) -> Option<Identity> {
        let identity = match &stored.enrolled {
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

    /// `None` if this guest needs a new id, because the id of `identity` is removed for good, was
    /// inherited and is not its own, or is new to the server and lacks the shape that is demanded.
    fn send(
        &self,
        credential: &Credential,
        identity: &Identity,
        timeout: Duration,
    ) -> Result<Option<Registration>, devvm_client::Error> {
        let client = Client::new(&self.endpoint, timeout)?;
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
            Ok(enrolment) => Ok(Some(Registration {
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

/// The identities that this very guest has under `machine`, its name in another record on its host.
pub fn identities_of(machine: Digest, guest: &Guest, stored: &IdentityFile) -> Vec<Identity> {
    let is_of_it = |identity: &&Identity| {
        identity.machine == Some(machine) && !identity.is_from_other_hardware(guest)
    };
    stored.identities().filter(is_of_it).cloned().collect()
}

/// Takes the keys of `replaced` off the master, once the guest has a new id.
pub fn give_up(replaced: &[Identity], stored: &IdentityFile) {
    for identity in replaced {
        if stored.identities().any(|own| own.id == identity.id) {
            continue;
        }
        let client = stored.client(identity);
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

/// Leaves the guest enrolled in `stored`, on the disk too. Returns whether the server confirmed it.
pub fn register(guest: &Guest, stored: &mut IdentityFile, plan: &JoinPlan) -> Result<bool> {
    let own = stored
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
        match plan.send(credential, &identity, plan.timeout) {
            Ok(Some(answer)) => {
                return confirm(guest, stored, plan, identity, answer).map(|()| true);
            }
            Ok(None) => {}
            Err(error) if error.is_outage() => {
                identity.warn_of_outage(error);
                return Ok(false);
            }
            Err(error) => return Err(error.into()),
        }
    } else if let Some(Enrolled { identity, .. }) = &stored.enrolled
        && !identity.is_of_machine(plan.machine, guest)
    {
        terminal::note(format_args!(
            "{} is another machine's id, so this guest gets its own.",
            identity.id
        ));
    }

    // An identity that an earlier try stored comes first, since the server may have it already. A
    // new one is generated only if there is none, or the server refuses it.
    let earlier = stored
        .pending
        .clone()
        .filter(|identity| plan.fits(identity, guest));
    let first = earlier.or_else(|| plan.inherit(guest, stored));
    for identity in first
        .into_iter()
        .chain(std::iter::once_with(|| plan.new_identity(guest)))
    {
        stored.pending = Some(identity.clone());
        stored.write(guest)?;
        let step = format!(
            "Registering {} with {}",
            identity.id,
            plan.endpoint.address.name()
        );
        if let Some(answer) =
            terminal::step(step, || plan.send(credential, &identity, Client::TIMEOUT))?
        {
            return confirm(guest, stored, plan, identity, answer).map(|()| true);
        }
    }
    Err(Failure::new("the server calls a newly drawn id removed").hint("tell its operator"))
}

fn confirm(
    guest: &Guest,
    stored: &mut IdentityFile,
    plan: &JoinPlan,
    identity: Identity,
    Registration {
        enrolment,
        endpoint,
    }: Registration,
) -> Result<()> {
    let machine = plan.machine.or(identity.machine);
    stored.pending = None;
    stored.proxy = Proxy::from_environment();
    stored.environment = JoinEnvironment::of_this_process();
    let identity = Identity {
        endpoint,
        machine,
        inherited: false,
        ..identity
    };
    enrolment::store_from_server(guest, stored, identity, enrolment)?;
    LastRenewal::forget(guest)
}
