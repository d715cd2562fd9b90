//! Secrets that the server must be able to read back, and nobody else: not a client that carries
//! one, and not someone with a copy of the database.

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use aws_lc_rs::hmac;
use data_encoding::BASE64URL_NOPAD;

use super::authorities::Authorities;
use super::authority::Ca;

/// A sealer has a key for each CA. It seals with the first, and opens with any.
pub struct Sealer(Vec<RandomizedNonceKey>);

impl Sealer {
    pub fn of(authorities: &Authorities) -> Self {
        Self(authorities.all().map(Ca::secret).map(derive).collect())
    }

    pub fn new(ca_key: &[u8]) -> Self {
        Self(vec![derive(ca_key)])
    }

    /// The sealed text opens only for the same `purpose`.
    pub fn seal(&self, purpose: &str, secret: &str) -> String {
        let mut sealed = secret.as_bytes().to_vec();
        let nonce = self.0[0].seal_in_place_append_tag(Aad::from(purpose), &mut sealed);
        let nonce = nonce.expect("the secret is short");
        BASE64URL_NOPAD.encode(&[nonce.as_ref().as_slice(), &sealed].concat())
    }

    pub fn open(&self, purpose: &str, text: &str) -> Option<String> {
        self.0.iter().find_map(|key| open_with(key, purpose, text))
    }
}

/// Each `purpose` gets a secret of its own from a CA's key.
pub fn derive_secret(ca_key: &[u8], purpose: &[u8]) -> hmac::Tag {
    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, ca_key), purpose)
}

fn derive(ca_key: &[u8]) -> RandomizedNonceKey {
    let derived = derive_secret(ca_key, b"devvm-sealing-v1");
    let key = RandomizedNonceKey::new(&AES_256_GCM, derived.as_ref());
    key.expect("SHA-256 gives a key of that length")
}

fn open_with(key: &RandomizedNonceKey, purpose: &str, text: &str) -> Option<String> {
    let mut bytes = BASE64URL_NOPAD.decode(text.as_bytes()).ok()?;
    let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
    let secret = key.open_in_place(Nonce::from(&*nonce), Aad::from(purpose), sealed);
    String::from_utf8(secret.ok()?.to_vec()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_opens_only_whole_for_its_purpose_and_with_its_ca() {
        let sealer = Sealer::new(b"ca");
        let sealed = sealer.seal("alice", "token");
        assert_eq!(Sealer::new(b"ca").open("alice", &sealed).unwrap(), "token");
        assert_eq!(sealer.open("bob", &sealed), None);
        assert_eq!(Sealer::new(b"another").open("alice", &sealed), None);
        for end in 0..sealed.len() {
            assert_eq!(sealer.open("alice", &sealed[..end]), None);
        }
    }

    /// Stored refresh tokens must open in every later release.
    #[test]
    fn what_version_1_sealed_still_opens() {
        let sealed = "AAECAwQFBgcICQoLjxGZys2mafPv3R-EsaOkMU9L9yGk";
        assert_eq!(
            Sealer::new(b"ca").open("0123456789ab", sealed).unwrap(),
            "token"
        );
    }
}
