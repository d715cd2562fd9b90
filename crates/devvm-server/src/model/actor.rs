//! Who is acting, for the audit trail. An actor gives no rights: the proof values of `identity` do,
//! and each of them carries its actor.

use std::fmt;
use std::net::IpAddr;

use devvm_protocol::message::Vm;
use devvm_protocol::{Arn, Digest, GroupName, KeyId, Label, LoginId, VmId};

use super::login::LoginRecord;
use super::machine::MachineRecord;
use super::service_key::KeyRecord;
use crate::settings::ProviderName;

#[derive(Debug, Clone)]
pub struct Actor {
    pub(crate) who: Who,
    /// Absent for a chore or a command.
    pub(crate) request: Option<Request>,
}

#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub address: IpAddr,
    pub id: String,
}

#[derive(Debug, Clone)]
pub(crate) enum Who {
    /// A caller who has shown no credential that we know.
    Stranger,
    Server,
    /// With the user who ran the command, if known.
    Operator(Option<Label>),
    /// With the login that they used, and their name.
    Admin(LoginId, Label),
    Aws(Arn),
    /// A person or a job for whom that provider has just vouched.
    Oidc(ProviderName, Label),
    Key {
        id: KeyId,
        group: GroupName,
        person: Option<Label>,
    },
    Login {
        id: LoginId,
        group: GroupName,
        owner: Name,
    },
    Machine {
        id: Digest,
        group: GroupName,
    },
    Vm {
        id: VmId,
        group: GroupName,
        owner: Name,
    },
}

/// Someone's name, and whether anyone has vouched for it.
#[derive(Debug, Clone)]
pub(crate) struct Name {
    pub text: Label,
    pub is_verified: bool,
}

impl Name {
    pub fn of_login(login: &LoginRecord) -> Self {
        Self {
            text: login.owner.clone(),
            is_verified: login.is_verified(),
        }
    }

    pub fn of_owner(vm: &Vm) -> Self {
        Self {
            text: vm.owner.clone(),
            is_verified: vm.verified,
        }
    }

    pub fn verified(text: Label) -> Self {
        Self {
            text,
            is_verified: true,
        }
    }
}

impl Who {
    /// The person behind the credential.
    pub fn name(&self) -> Option<Name> {
        match self {
            Self::Login { owner, .. } => Some(owner.clone()),
            Self::Operator(name) | Self::Key { person: name, .. } => {
                name.clone().map(Name::verified)
            }
            Self::Oidc(_, name) | Self::Admin(_, name) => Some(Name::verified(name.clone())),
            _ => None,
        }
    }
}

impl Actor {
    /// The running server, at its chores.
    pub fn server() -> Self {
        Self::without_request(Who::Server)
    }

    pub(crate) fn without_request(who: Who) -> Self {
        Self { who, request: None }
    }

    /// The sender of a request, before any credential has been looked at.
    pub fn stranger(address: IpAddr, request_id: &str) -> Self {
        let request = Request {
            address,
            id: request_id.to_owned(),
        };
        Self {
            who: Who::Stranger,
            request: Some(request),
        }
    }

    pub fn is_stranger(&self) -> bool {
        matches!(self.who, Who::Stranger)
    }

    /// The same request, now that its credential has shown who sent it.
    pub(crate) fn known_as(&self, who: impl Into<Who>) -> Self {
        Self {
            who: who.into(),
            request: self.request.clone(),
        }
    }
}

impl From<&KeyRecord> for Who {
    fn from(key: &KeyRecord) -> Self {
        Self::Key {
            id: key.id.clone(),
            group: key.group.clone(),
            person: key.person.clone(),
        }
    }
}

impl From<&LoginRecord> for Who {
    fn from(login: &LoginRecord) -> Self {
        Self::Login {
            id: login.id.clone(),
            group: login.group.clone(),
            owner: Name::of_login(login),
        }
    }
}

impl From<&MachineRecord> for Who {
    fn from(machine: &MachineRecord) -> Self {
        Self::Machine {
            id: machine.id,
            group: machine.group.clone(),
        }
    }
}

impl From<&Vm> for Who {
    fn from(vm: &Vm) -> Self {
        Self::Vm {
            id: vm.id.clone(),
            group: vm.group.clone(),
            owner: Name::of_owner(vm),
        }
    }
}

/// As `devvm-server audit` shows it.
impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stranger => f.write_str("unknown"),
            Self::Server => f.write_str("server"),
            Self::Operator(_) => f.write_str("operator"),
            Self::Admin(login, _) => write!(f, "admin {login}"),
            Self::Aws(arn) => write!(f, "{arn}"),
            Self::Oidc(provider, _) => write!(f, "provider {provider}"),
            Self::Key { id, .. } => write!(f, "key {id}"),
            Self::Login { id, .. } => write!(f, "login {id}"),
            Self::Machine { id, .. } => write!(f, "machine {}", id.short()),
            Self::Vm { .. } => f.write_str("the VM"),
        }
    }
}
