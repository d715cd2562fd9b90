//! Anyone who can have VMs: a person, or a login that is a person by itself.

use devvm_protocol::Label;
use jiff::Timestamp;

use super::login::LoginRecord;
use super::login_origin::is_verified;
use super::owner_id::OwnerId;
use super::person::PersonRecord;

#[derive(Debug, Clone)]
pub enum Owner {
    Person(PersonRecord),
    Login(LoginRecord),
}

impl Owner {
    pub fn name(&self) -> &Label {
        match self {
            Self::Person(person) => &person.name,
            Self::Login(login) => &login.owner,
        }
    }

    pub fn is_verified(&self) -> bool {
        match self {
            Self::Person(_) => is_verified(true, None),
            Self::Login(login) => login.is_verified(),
        }
    }

    /// How the owner gets in. These words appear in JSON, so they never change.
    pub fn way_in(&self) -> &'static str {
        match self {
            Self::Person(person) => person.kind.as_str(),
            Self::Login(login) => login.origin.way_in(),
        }
    }

    pub fn since(&self) -> Timestamp {
        match self {
            Self::Person(person) => person.created_at,
            Self::Login(login) => login.created_at,
        }
    }

    pub fn owner_id(&self) -> OwnerId {
        match self {
            Self::Person(person) => OwnerId::Person(person.id.clone()),
            Self::Login(login) => OwnerId::Login(login.id.clone()),
        }
    }
}
