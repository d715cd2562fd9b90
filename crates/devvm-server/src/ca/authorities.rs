//! The CAs in force.

use std::time::{Duration, SystemTime};

use devvm_protocol::Digest;
use rcgen::{CertificateParams, DnType};

use super::authority::Ca;

pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// The CAs in force. There are two while one replaces the other.
pub struct Authorities {
    /// It signs the server's certificate, and new service keys carry its pin.
    pub signing: Ca,
    /// It vouches for `signing`, so that a client with either pin is served.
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

pub(super) fn parameters(
    name: &str,
    hosts: &[String],
    days: u32,
) -> Result<CertificateParams, rcgen::Error> {
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name.push(DnType::CommonName, name);
    params.not_before = (SystemTime::now() - DAY).into();
    params.not_after = (SystemTime::now() + DAY * days).into();
    Ok(params)
}
