//! The proof that the caller may manage people.

use devvm_protocol::{Label, LoginId};

use super::actor::{Actor, Who};
use super::login::LoginRecord;

/// A person whom `admins` names, or the operator.
pub struct Admin {
    pub(super) actor: Actor,
}

impl Admin {
    /// For a login that has been found to be an admin's.
    pub(crate) fn with_login(caller: &Actor, login: &LoginRecord) -> Self {
        Self {
            actor: caller.known_as(Who::Admin(login.id.clone(), login.owner.clone())),
        }
    }

    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// The operator has none of an admin's limits.
    pub fn is_operator(&self) -> bool {
        self.login_id().is_none()
    }

    /// Absent for the operator.
    pub(crate) fn login_id(&self) -> Option<&LoginId> {
        match &self.actor.who {
            Who::Admin(login, _) => Some(login),
            _ => None,
        }
    }

    /// For the operator, the user who ran the command, if known.
    pub(crate) fn name(&self) -> Option<Label> {
        self.actor.who.name().map(|name| name.text)
    }
}
