//! The proof that the caller is the operator.

use std::ops::Deref;

use devvm_protocol::Label;

use super::actor::{Actor, Who};
use super::admin::Admin;

/// Someone who can read the server's folder, or who followed a link that such a person made.
pub struct Operator(Admin);

impl Operator {
    pub(crate) fn at_the_command_line() -> Self {
        // Under sudo, everyone would otherwise be root.
        let user = std::env::var("SUDO_USER")
            .ok()
            .and_then(|name| name.parse().ok());
        let user = user.or_else(|| whoami::username().ok()?.parse().ok());
        Self(Admin {
            actor: Actor::without_request(Who::Operator(user)),
        })
    }

    /// For a request with a page session that `user` opened at the command line.
    pub(crate) fn in_the_page(caller: &Actor, user: Option<Label>) -> Self {
        Self(Admin {
            actor: caller.known_as(Who::Operator(user)),
        })
    }
}

/// The operator may do all that an admin may.
impl Deref for Operator {
    type Target = Admin;

    fn deref(&self) -> &Admin {
        &self.0
    }
}
