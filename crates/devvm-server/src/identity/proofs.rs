//! The proof values. To hold one is to have passed its check.

use devvm_protocol::{Arn, Digest, GroupName, Label};

use super::oidc::Identity;
use super::rules::Rights;
use crate::model::{Actor, Claims, LoginRecord, Ownership, Sponsor, VmRecord};
use crate::store::{KeyRecord, PageUser, Scope, TicketRecord};

pub trait Proof {
    /// Whom the audit trail names for what is done with this proof.
    fn actor(&self) -> &Actor;
}

/// Someone who can read the server's folder, or who followed a link that such a person made.
pub struct Operator {
    pub(super) actor: Actor,
}

/// Someone who showed a service key that is in force.
pub struct KeyHolder {
    pub(super) key: KeyRecord,
    pub(super) actor: Actor,
}

/// Someone who showed a service key that may be retired or expired. It can still remove its VMs.
pub struct UnrevokedKey {
    pub(super) key: KeyRecord,
    pub(super) actor: Actor,
}

/// A developer who showed a login that is in force.
pub struct Owner {
    pub(super) login: LoginRecord,
    pub(super) rights: Rights,
    pub(super) actor: Actor,
}

/// A developer who showed a login that may be suspended. It can still be ended.
pub struct LeavingOwner {
    pub(super) login: LoginRecord,
    pub(super) actor: Actor,
}

/// A guest that showed its VM token. The VM may be in any state.
pub struct EnrolledVm {
    pub(super) record: VmRecord,
    pub(super) actor: Actor,
}

/// Someone for whom STS has vouched. No group need list them.
pub struct AwsCaller {
    pub(super) arn: Arn,
    pub(super) wanted_group: Option<GroupName>,
    pub(super) actor: Actor,
}

/// A CI job whose ID token has passed its checks. No group need admit it.
pub struct JobCaller {
    pub(super) claims: Claims,
    pub(super) actor: Actor,
}

/// A person who has just signed in at an identity provider. No group need admit them.
pub struct SignedIn {
    pub(super) identity: Identity,
    pub(super) refresh_token: Option<String>,
    pub(super) wanted_group: Option<GroupName>,
    pub(super) actor: Actor,
}

/// The right to enrol a VM.
pub enum Admission {
    Key(KeyHolder),
    Login(Owner),
    Ticket(TicketRecord, Owner),
}

/// Someone who may see the fleet page.
pub enum Visitor {
    Operator(Operator),
    Developer(Box<Owner>),
}

impl Operator {
    pub(crate) fn at_the_command_line() -> Self {
        // Under sudo, everyone would otherwise be root.
        let user = std::env::var("SUDO_USER")
            .ok()
            .and_then(|name| name.parse().ok());
        let user = user.or_else(|| whoami::username().ok()?.parse().ok());
        Self {
            actor: Actor::operator(user),
        }
    }

    /// The user who ran the command, if known.
    pub(crate) fn name(&self) -> Option<Label> {
        self.actor.who.name().map(|name| name.text)
    }
}

impl KeyHolder {
    pub fn key(&self) -> &KeyRecord {
        &self.key
    }

    /// For a VM that belongs to no login. A personal key names its owner. Otherwise `typed` does,
    /// or else the key's id stands in.
    pub(crate) fn ownership(&self, typed: Option<Label>) -> Ownership {
        let KeyRecord {
            id,
            person_id,
            person,
            ..
        } = &self.key;
        let unnamed = || format!("key {id}").parse().expect("a key's id is hex");
        Ownership {
            sponsor: Sponsor::Key(id.clone()),
            person_id: person_id.clone(),
            owner: person.clone().or(typed).unwrap_or_else(unnamed),
            verified: person_id.is_some(),
        }
    }
}

impl UnrevokedKey {
    pub fn key(&self) -> &KeyRecord {
        &self.key
    }
}

impl Owner {
    pub fn login(&self) -> &LoginRecord {
        &self.login
    }

    pub(crate) fn ownership(&self) -> Ownership {
        Ownership::of_login(&self.login)
    }
}

impl EnrolledVm {
    pub fn record(&self) -> &VmRecord {
        &self.record
    }
}

impl Admission {
    pub fn group(&self) -> &GroupName {
        match self {
            Self::Key(holder) => &holder.key.group,
            Self::Login(owner) | Self::Ticket(_, owner) => &owner.login.group,
        }
    }

    /// The machine that a ticket is for.
    pub(crate) fn machine(&self) -> Option<Digest> {
        match self {
            Self::Ticket(ticket, _) => Some(ticket.machine),
            Self::Key(_) | Self::Login(_) => None,
        }
    }
}

impl Visitor {
    pub(crate) fn scope(&self) -> Scope {
        match self {
            Self::Operator(_) => Scope::Everyone,
            Self::Developer(owner) if owner.sees_whole_group() => {
                Scope::Group(owner.login.group.clone())
            }
            Self::Developer(owner) => Scope::Own(owner.login.holder(), owner.login.group.clone()),
        }
    }

    /// The command that makes them a link.
    pub fn open_command(&self) -> &'static str {
        self.page_user().open_command()
    }

    pub(super) fn page_user(&self) -> PageUser {
        match self {
            Self::Operator(operator) => PageUser::Operator(operator.name()),
            Self::Developer(owner) => PageUser::Login(owner.login.id.clone()),
        }
    }
}

macro_rules! with_own_actor {
    ($($proof:ty),*) => {$(
        impl Proof for $proof {
            fn actor(&self) -> &Actor {
                &self.actor
            }
        }
    )*};
}

with_own_actor!(
    Operator,
    KeyHolder,
    UnrevokedKey,
    Owner,
    LeavingOwner,
    EnrolledVm,
    AwsCaller,
    JobCaller,
    SignedIn
);

impl Proof for Admission {
    fn actor(&self) -> &Actor {
        match self {
            Self::Key(holder) => holder.actor(),
            Self::Login(owner) | Self::Ticket(_, owner) => owner.actor(),
        }
    }
}

impl Proof for Visitor {
    fn actor(&self) -> &Actor {
        match self {
            Self::Operator(operator) => operator.actor(),
            Self::Developer(owner) => owner.actor(),
        }
    }
}
