//! Salt's RSA keys, in the one text form that Salt compares.

use std::str::FromStr;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::{self, KeyPair, KeySize, PublicEncryptingKey};
use aws_lc_rs::signature::{
    KeyPair as _, RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256, UnparsedPublicKey,
};
use data_encoding::{BASE64, HEXLOWER};
use pem::{EncodeConfig, LineEnding, Pem};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use crate::{Digest, Invalid, VmId, VmToken};

text_type! {
    /// An RSA public key of 2048 to 8192 bits. Salt compares keys as text, so whatever form was
    /// read, this is SPKI PEM with 64-column lines.
    PublicKey
}

impl PublicKey {
    /// The value of `master_finger` that makes a minion accept only this master.
    pub fn salt_finger(&self) -> String {
        let lines = self
            .0
            .split_inclusive('\n')
            .filter(|line| !line.starts_with("-----"));
        Digest::of(lines.collect::<String>())
            .0
            .map(|byte| HEXLOWER.encode(&[byte]))
            .join(":")
    }

    /// Whether `proof` was made with this key's private half, for this id and token.
    pub fn verifies(&self, proof: &Proof, id: &VmId, token: &VmToken) -> bool {
        let (Ok(key), Ok(signature)) = (pem::parse(&self.0), BASE64.decode(proof.0.as_bytes()))
        else {
            return false;
        };
        UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, key.contents())
            .verify(claim(id, token).as_bytes(), &signature)
            .is_ok()
    }

    fn from_rsa(key: &rsa::PublicKey) -> Option<Self> {
        let der = key.as_der().ok()?;
        // This parser is the one that holds a key to 2048 to 8192 bits.
        PublicEncryptingKey::from_der(der.as_ref()).ok()?;
        Some(Self(encode("PUBLIC KEY", der.as_ref())))
    }
}

impl FromStr for PublicKey {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let block = pem::parse(text).map_err(|_| invalid!("the public key is not whole PEM"))?;
        if block.tag().contains("PRIVATE") {
            return Err(invalid!(
                "this is a private key, where its public half belongs"
            ));
        }
        let key = rsa::PublicKey::from_der(block.contents()).ok();
        key.as_ref()
            .and_then(Self::from_rsa)
            .ok_or_else(|| invalid!("the public key is not an RSA key of 2048 to 8192 bits"))
    }
}

/// A minion's private key, as PKCS#8 PEM. It never leaves the guest.
#[derive(Debug, Clone)]
pub struct PrivateKey {
    pem: SecretString,
    public: PublicKey,
}

impl PrivateKey {
    /// Generates a key of 2048 bits, Salt's own default.
    pub fn generate() -> Self {
        let pair = KeyPair::generate(KeySize::Rsa2048).expect("the system has randomness");
        Self::from_pair(&pair).expect("a new key is a valid one")
    }

    pub fn expose(&self) -> &str {
        self.pem.expose_secret()
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    pub fn prove(&self, id: &VmId, token: &VmToken) -> Proof {
        let pair = read_pair(self.expose()).expect("checked when it was parsed");
        let mut signature = vec![0; pair.public_modulus_len()];
        pair.sign(
            &RSA_PKCS1_SHA256,
            &SystemRandom::new(),
            claim(id, token).as_bytes(),
            &mut signature,
        )
        .expect("the buffer has the key's size");
        Proof(BASE64.encode(&signature))
    }

    fn from_pair(pair: &KeyPair) -> Option<Self> {
        let pem = encode("PRIVATE KEY", pair.as_der().ok()?.as_ref()).into();
        Some(Self {
            pem,
            public: PublicKey::from_rsa(pair.public_key())?,
        })
    }
}

impl FromStr for PrivateKey {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let key = read_pair(text).as_ref().and_then(Self::from_pair);
        key.ok_or_else(|| invalid!("this is not an RSA private key in PEM"))
    }
}

serde_as_text!([] PrivateKey, expose);

/// Shows that whoever asks for an id holds the private key, and not just a copy of the public one:
/// base64 of a PKCS#1 v1.5 SHA-256 signature.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Proof(String);

fn claim(id: &VmId, token: &VmToken) -> String {
    format!("devvm-enrol-v1 {id} {}", token.digest())
}

fn read_pair(text: &str) -> Option<KeyPair> {
    let block = pem::parse(text).ok()?;
    match block.tag() {
        "RSA PRIVATE KEY" => KeyPair::from_der(block.contents()).ok(),
        _ => KeyPair::from_pkcs8(block.contents()).ok(),
    }
}

fn encode(tag: &str, der: &[u8]) -> String {
    pem::encode_config(
        &Pem::new(tag, der),
        EncodeConfig::new().set_line_ending(LineEnding::LF),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_in_any_wrapping_becomes_the_text_that_salt_compares() {
        let private = PrivateKey::generate();
        let clean = private.public();
        let pair = read_pair(private.expose()).unwrap();
        let pkcs1 = Pem::new("RSA PUBLIC KEY", pair.public_key().as_ref());
        let wide = pem::encode_config(&pkcs1, EncodeConfig::new().set_line_wrap(76));
        for text in [
            wide,
            format!("\u{feff}{}", clean.as_str().replace('\n', "\r\n")),
        ] {
            assert_eq!(text.parse::<PublicKey>().as_ref(), Ok(clean));
        }
        assert_eq!(clean.as_str().lines().nth(1).unwrap().len(), 64);
    }

    #[test]
    fn a_private_key_is_refused_without_being_quoted() {
        let error = PrivateKey::generate()
            .expose()
            .parse::<PublicKey>()
            .unwrap_err();
        assert_eq!(
            error.0,
            "this is a private key, where its public half belongs"
        );
    }

    #[test]
    fn a_proof_holds_for_one_key_id_and_token() {
        let prefix = "vm-".parse().unwrap();
        let key = PrivateKey::generate();
        let id = VmId::generate(&prefix);
        let token = VmToken::generate();
        let proof = key.prove(&id, &token);
        assert!(key.public().verifies(&proof, &id, &token));
        assert!(
            !key.public()
                .verifies(&proof, &VmId::generate(&prefix), &token)
        );
        assert!(!key.public().verifies(&proof, &id, &VmToken::generate()));
        assert!(
            !PrivateKey::generate()
                .public()
                .verifies(&proof, &id, &token)
        );
    }
}
