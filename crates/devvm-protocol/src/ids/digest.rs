//! SHA-256 digests: certificate pins, stored credentials and checks on downloads.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::digest::{SHA256, digest};
use data_encoding::HEXLOWER;

use crate::Invalid;
use crate::text::{excerpt, unwrap_paste};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub(crate) [u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let mut sum = [0; 32];
        sum.copy_from_slice(digest(&SHA256, bytes.as_ref()).as_ref());
        Self(sum)
    }

    /// The first 12 hex digits: enough for a person to name a key or a login by.
    pub fn short(&self) -> String {
        HEXLOWER.encode(&self.0[..6])
    }
}

impl FromStr for Digest {
    type Err = Invalid;

    /// Takes 64 hex digits, also as OpenSSL and browsers show them.
    fn from_str(text: &str) -> Result<Self, Invalid> {
        let lower = unwrap_paste(text).to_ascii_lowercase();
        let digits = lower.trim_start_matches("sha256:").replace([':', ' '], "");
        let bytes = HEXLOWER
            .decode(digits.as_bytes())
            .ok()
            .and_then(|b| b.try_into().ok());
        bytes
            .map(Self)
            .ok_or_else(|| invalid!("{} is not a SHA-256 digest of 64 hex digits", excerpt(text)))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&HEXLOWER.encode(&self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

serde_as_text!(Digest);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pin_is_read_as_other_tools_print_it() {
        let digest = Digest::of("abc");
        assert!(digest.to_string().starts_with("ba7816bf8f01cfea"));
        let colons = digest.0.map(|byte| format!("{byte:02X}")).join(":");
        assert_eq!(format!(" SHA256:{colons}\r\n").parse(), Ok(digest));
        assert!(colons[3..].parse::<Digest>().is_err());
    }
}
