//! What a VM depends on.

use devvm_protocol::{KeyId, LoginId};

/// The credential that a VM depends on. Revoking it takes the VM off the master.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Credential {
    Login(LoginId),
    /// The VM joined with a service key, and belongs to no login.
    Key(KeyId),
    /// The operator imported it.
    None,
}

impl Credential {
    pub fn login_id(&self) -> Option<&LoginId> {
        match self {
            Self::Login(id) => Some(id),
            Self::Key(_) | Self::None => None,
        }
    }

    pub fn key_id(&self) -> Option<&KeyId> {
        match self {
            Self::Key(id) => Some(id),
            Self::Login(_) | Self::None => None,
        }
    }
}
