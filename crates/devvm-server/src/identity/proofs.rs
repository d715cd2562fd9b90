//! The proof values. To hold one is to have passed its check.

use devvm_protocol::{Digest, GroupName, Label, VmId};
use jiff::Timestamp;

use super::rules::Rights;
use super::standing::check_vouched_for;
use crate::model::{
    Actor, Credential, KeyRecord, LoginRecord, Operator, Ownership, Policy, Result, VmRecord,
    is_verified,
};
use crate::settings::Settings;
use crate::store::{PageUser, Scope, TicketRecord};

const NEW_VM: &str = "enrol a new VM";

pub trait Authenticated {
    /// Whom the audit trail names for what is done with this proof.
    fn actor(&self) -> &Actor;
}

/// A service key that was shown, and is in force.
pub struct ValidKey {
    pub(super) record: KeyRecord,
    pub(super) actor: Actor,
}

/// A service key that was shown, and may be retired or expired. Such a key can still remove its VMs.
pub struct UnrevokedKey {
    pub(super) record: KeyRecord,
    pub(super) actor: Actor,
}

/// A developer who showed a login that is in force.
pub struct Developer {
    pub(super) login: LoginRecord,
    pub(super) rights: Rights,
    pub(super) actor: Actor,
}

/// A login that may be suspended, which its developer can still log out of.
pub struct LoginToEnd {
    pub(super) login: LoginRecord,
    pub(super) actor: Actor,
}

/// A guest that showed its VM token. The VM may be in any state.
pub struct EnrolledVm {
    pub(super) record: VmRecord,
    pub(super) actor: Actor,
}

/// The right to enrol a VM.
pub enum Admission {
    Key(ValidKey),
    Login(Developer),
    Ticket(TicketRecord, Developer),
}

/// Someone who may see the fleet page.
pub enum Visitor {
    Operator(Operator),
    Developer(Box<Developer>),
}

impl ValidKey {
    pub fn record(&self) -> &KeyRecord {
        &self.record
    }

    /// For a VM that belongs to no login. A personal key names its owner. Otherwise `typed` does,
    /// or else the key's id stands in.
    pub(crate) fn ownership(&self, typed: Option<Label>) -> Ownership {
        let KeyRecord {
            id,
            person_id,
            person,
            ..
        } = &self.record;
        let unnamed = || format!("key {id}").parse().expect("a key's id is hex");
        Ownership {
            credential: Credential::Key(id.clone()),
            person_id: person_id.clone(),
            owner: person.clone().or(typed).unwrap_or_else(unnamed),
            verified: is_verified(person_id.is_some(), None),
            computer: None,
        }
    }
}

impl UnrevokedKey {
    pub fn record(&self) -> &KeyRecord {
        &self.record
    }
}

impl Developer {
    pub fn login(&self) -> &LoginRecord {
        &self.login
    }

    pub(crate) fn ownership(&self) -> Ownership {
        Ownership::of_login(&self.login)
    }

    pub(crate) fn check_may_add_a_vm(&self, settings: &Settings, now: Timestamp) -> Result<()> {
        check_vouched_for(
            &self.login.owner,
            NEW_VM,
            self.login.sign_in.as_deref(),
            settings,
            now,
        )
    }
}

impl EnrolledVm {
    pub fn record(&self) -> &VmRecord {
        &self.record
    }
}

impl Admission {
    /// The group that a VM with this id would join.
    pub(crate) fn group(&self, policy: &Policy, id: &VmId) -> &GroupName {
        match self {
            Self::Key(key) => policy.group_of_key(&key.record, id),
            Self::Login(developer) | Self::Ticket(_, developer) => &developer.login.group,
        }
    }

    /// For a VM that is not on the master yet.
    pub(crate) fn check_may_add_a_vm(&self, settings: &Settings, now: Timestamp) -> Result<()> {
        match self {
            Self::Key(ValidKey { record, .. }) => record.person.as_ref().map_or(Ok(()), |name| {
                check_vouched_for(name, NEW_VM, record.sign_in.as_deref(), settings, now)
            }),
            Self::Login(developer) | Self::Ticket(_, developer) => {
                developer.check_may_add_a_vm(settings, now)
            }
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
            Self::Developer(developer) if developer.sees_whole_group() => {
                Scope::Group(developer.login.group.clone())
            }
            Self::Developer(developer) => {
                Scope::Own(developer.login.owner_id(), developer.login.group.clone())
            }
        }
    }

    /// The command that makes them a link.
    pub fn open_command(&self) -> &'static str {
        self.page_user().open_command()
    }

    pub(super) fn page_user(&self) -> PageUser {
        match self {
            Self::Operator(operator) => PageUser::Operator(operator.name()),
            Self::Developer(developer) => PageUser::Login(developer.login.id.clone()),
        }
    }
}

macro_rules! with_own_actor {
    ($($proof:ty),*) => {$(
        impl Authenticated for $proof {
            fn actor(&self) -> &Actor {
                &self.actor
            }
        }
    )*};
}

with_own_actor!(ValidKey, UnrevokedKey, Developer, LoginToEnd, EnrolledVm);

impl Authenticated for Admission {
    fn actor(&self) -> &Actor {
        match self {
            Self::Key(key) => key.actor(),
            Self::Login(developer) | Self::Ticket(_, developer) => developer.actor(),
        }
    }
}

impl Authenticated for Visitor {
    fn actor(&self) -> &Actor {
        match self {
            Self::Operator(operator) => operator.actor(),
            Self::Developer(developer) => developer.actor(),
        }
    }
}
