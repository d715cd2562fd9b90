//! A VM as the database has it.

use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{Digest, GroupName, KeyId, Label, LoginId, PublicKey, VmId};
use jiff::Timestamp;

use super::cause::Cause;
use super::login::LoginRecord;
use crate::store::PersonId;

#[derive(Debug, Clone)]
pub struct VmRecord {
    pub vm: Vm,
    pub public_key: PublicKey,
    pub token: Option<Digest>,
    pub sponsor: Sponsor,
    pub person_id: Option<PersonId>,
    /// Why it is not active.
    pub cause: Option<Cause>,
    /// The key that it had before the hook took its id back, if this master may still hold that.
    pub former_key: Option<PublicKey>,
    /// The changes since this server's master was last made to match it.
    pub owed: i64,
    /// Whether its key has been taken off this master, and not been wanted there since.
    pub key_is_off: bool,
}

/// The credential that a VM depends on. Once that is revoked, the VM can no longer renew its lease.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Sponsor {
    Login(LoginId),
    /// It joined with a service key, and belongs to no login.
    Key(KeyId),
    /// The operator imported it.
    Nobody,
}

impl Sponsor {
    pub fn login_id(&self) -> Option<&LoginId> {
        match self {
            Self::Login(id) => Some(id),
            Self::Key(_) | Self::Nobody => None,
        }
    }

    pub fn key_id(&self) -> Option<&KeyId> {
        match self {
            Self::Key(id) => Some(id),
            Self::Login(_) | Self::Nobody => None,
        }
    }
}

/// Whom VMs count for, in a list and in a quota: a person, or a login that has none.
#[derive(Debug, Clone, PartialEq)]
pub enum Holder {
    Person(PersonId),
    Login(LoginId),
}

impl Holder {
    pub fn id(&self) -> &str {
        match self {
            Self::Person(id) => id.as_str(),
            Self::Login(id) => id.as_str(),
        }
    }

    /// The column of `vms` that has its id.
    pub(crate) fn column(&self) -> &'static str {
        match self {
            Self::Person(_) => "vms.person_id",
            Self::Login(_) => "vms.login_id",
        }
    }

    pub(crate) fn of(person_id: Option<&PersonId>, sponsor: &Sponsor) -> Option<Self> {
        let login = sponsor.login_id().cloned().map(Self::Login);
        person_id.cloned().map(Self::Person).or(login)
    }
}

/// Whom a VM belongs to.
pub struct Ownership {
    pub sponsor: Sponsor,
    pub person_id: Option<PersonId>,
    pub owner: Label,
    pub verified: bool,
}

impl Ownership {
    pub fn of_login(login: &LoginRecord) -> Self {
        Self {
            sponsor: Sponsor::Login(login.id.clone()),
            person_id: login.person_id.clone(),
            owner: login.owner.clone(),
            verified: login.is_verified(),
        }
    }

    pub fn imported(owner: Label) -> Self {
        Self {
            sponsor: Sponsor::Nobody,
            person_id: None,
            owner,
            verified: false,
        }
    }

    pub fn holder(&self) -> Option<Holder> {
        Holder::of(self.person_id.as_ref(), &self.sponsor)
    }

    /// `vm`, as it is shown once it has this owner.
    pub fn given(&self, vm: &Vm) -> Vm {
        Vm {
            owner: self.owner.clone(),
            verified: self.verified,
            ..vm.clone()
        }
    }
}

impl VmRecord {
    /// An active VM that has no agent or machine, and has yet to be seen.
    pub fn new(
        id: &VmId,
        group: &GroupName,
        key: PublicKey,
        ownership: Ownership,
        now: Timestamp,
    ) -> Self {
        let Ownership {
            sponsor,
            person_id,
            owner,
            verified,
        } = ownership;
        let vm = Vm {
            id: id.clone(),
            group: group.clone(),
            state: VmState::Active,
            owner,
            verified,
            project: None,
            name: None,
            machine_id: None,
            created_at: now,
            seen_at: None,
            has_agent: false,
            cause: None,
        };
        Self {
            vm,
            public_key: key,
            token: None,
            sponsor,
            person_id,
            cause: None,
            former_key: None,
            owed: 0,
            key_is_off: false,
        }
    }

    /// Absent if it joined directly with a shared key, or was imported.
    pub fn holder(&self) -> Option<Holder> {
        Holder::of(self.person_id.as_ref(), &self.sponsor)
    }

    pub fn is_active(&self) -> bool {
        self.vm.state == VmState::Active
    }

    /// Whether this server's master has yet to be made to match it.
    pub fn is_owed(&self) -> bool {
        self.owed > 0
    }

    /// Whether its id can never be used again. Some Vagrantfiles keep their id from one machine to
    /// the next, so the hook may take back an id that it removed itself.
    pub fn is_removed_for_good(&self) -> bool {
        self.vm.state == VmState::Removed && self.cause != Some(Cause::Unregistered)
    }
}
