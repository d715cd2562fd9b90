//! The CAs in force.

use std::sync::Arc;

use devvm_protocol::Digest;
use tokio::sync::watch;

use super::authority::Ca;

/// The CAs in force. There are two while one replaces the other.
pub struct Authorities {
    /// This CA signs the server's certificate, and new service keys carry its pin.
    pub signing: Ca,
    /// This CA vouches for `signing`, so that a client with either pin is served.
    pub vouching: Option<Ca>,
}

impl Authorities {
    pub fn only(signing: Ca) -> Self {
        Self {
            signing,
            vouching: None,
        }
    }

    /// The signing one first.
    pub fn all(&self) -> impl Iterator<Item = &Ca> {
        std::iter::once(&self.signing).chain(&self.vouching)
    }

    pub fn pins(&self) -> Vec<Digest> {
        self.all().map(Ca::pin).collect()
    }

    /// Whether that pin is in force, or is the first one, which names the server for ever.
    pub fn is_ours(&self, pin: Digest) -> bool {
        pin == self.signing.server_id() || self.pins().contains(&pin)
    }
}

/// The `Authorities` of a running server, which are replaced for all its parts at once.
#[derive(Clone)]
pub struct LiveAuthorities(watch::Sender<Arc<Authorities>>);

impl LiveAuthorities {
    pub fn new(authorities: Authorities) -> Self {
        Self(watch::Sender::new(authorities.into()))
    }

    pub fn get(&self) -> Arc<Authorities> {
        self.0.borrow().clone()
    }

    pub(super) fn replace(&self, authorities: Authorities) {
        self.0.send_replace(authorities.into());
    }
}
