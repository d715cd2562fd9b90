//! Anyone who can have VMs: a person, or a login that is a person by itself.

use devvm_protocol::Label;
use jiff::Timestamp;

use super::login::LoginRecord;
use super::vm::Holder;
use crate::store::PersonRecord;

#[derive(Debug, Clone)]
pub enum Somebody {
    Person(PersonRecord),
    Login(LoginRecord),
}

impl Somebody {
    pub fn name(&self) -> &Label {
        match self {
            Self::Person(person) => &person.name,
            Self::Login(login) => &login.owner,
        }
    }

    pub fn is_verified(&self) -> bool {
        match self {
            Self::Person(_) => true,
            Self::Login(login) => login.is_verified(),
        }
    }

    /// How they get in. These words appear in JSON, so they never change.
    pub fn way_in(&self) -> &'static str {
        match self {
            Self::Person(person) => person.kind.as_str(),
            Self::Login(login) => login.way_in(),
        }
    }

    pub fn since(&self) -> Timestamp {
        match self {
            Self::Person(person) => person.created_at,
            Self::Login(login) => login.created_at,
        }
    }

    pub fn holder(&self) -> Holder {
        match self {
            Self::Person(person) => Holder::Person(person.id.clone()),
            Self::Login(login) => Holder::Login(login.id.clone()),
        }
    }
}
