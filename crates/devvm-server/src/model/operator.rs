//! The proof that the caller is the operator.

use devvm_protocol::Label;

use super::actor::{Actor, Who};

/// Someone who can read the server's folder, or who followed a link that such a person made.
pub struct Operator {
    actor: Actor,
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

    /// For a request with a page session that `user` opened at the command line.
    pub(crate) fn in_the_page(caller: &Actor, user: Option<Label>) -> Self {
        Self {
            actor: caller.known_as(Who::Operator(user)),
        }
    }

    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// The user who ran the command, if known.
    pub(crate) fn name(&self) -> Option<Label> {
        self.actor.who.name().map(|name| name.text)
    }
}
