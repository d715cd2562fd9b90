//! The id of whoever VMs belong to.

use devvm_protocol::LoginId;

use super::credential::Credential;
use super::person::PersonId;

/// Whom VMs count for, in a list and in a quota: a person, or a login that has none.
#[derive(Debug, Clone, PartialEq)]
pub enum OwnerId {
    Person(PersonId),
    Login(LoginId),
}

impl OwnerId {
    pub fn id(&self) -> &str {
        match self {
            Self::Person(id) => id.as_str(),
            Self::Login(id) => id.as_str(),
        }
    }

    /// The column of `vms` that has this id.
    pub(crate) fn column(&self) -> &'static str {
        match self {
            Self::Person(_) => "vms.person_id",
            Self::Login(_) => "vms.login_id",
        }
    }

    pub(crate) fn of(person_id: Option<&PersonId>, credential: &Credential) -> Option<Self> {
        let login = credential.login_id().cloned().map(Self::Login);
        person_id.cloned().map(Self::Person).or(login)
    }
}
