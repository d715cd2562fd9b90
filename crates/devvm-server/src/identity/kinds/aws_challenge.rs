//! The one-time challenges that bind a proof of identity to this server.
//!
//! Anyone may ask for one, so none is stored until it is used. Each carries its own expiry, under a
//! MAC that every server with this CA can check.

use aws_lc_rs::hmac;
use data_encoding::HEXLOWER;
use jiff::{SignedDuration, Timestamp};

use crate::ca::derive_secret;

pub const LIFE: SignedDuration = SignedDuration::from_mins(10);
const MAC_BYTES: usize = 32;

pub struct Challenges(hmac::Key);

impl Challenges {
    pub fn new(ca_key: &[u8]) -> Self {
        let derived = derive_secret(ca_key, b"devvm-challenge-v1");
        Self(hmac::Key::new(hmac::HMAC_SHA256, derived.as_ref()))
    }

    pub fn issue(&self, now: Timestamp) -> String {
        let body = [(now + LIFE).as_second().to_be_bytes(), rand::random()].concat();
        HEXLOWER.encode(&[&body, hmac::sign(&self.0, &body).as_ref()].concat())
    }

    /// When the challenge expires, if it is one of ours.
    pub fn expiry(&self, challenge: &str) -> Option<Timestamp> {
        let bytes = HEXLOWER.decode(challenge.as_bytes()).ok()?;
        let (body, mac) = bytes.split_last_chunk::<MAC_BYTES>()?;
        hmac::verify(&self.0, body, mac).ok()?;
        Timestamp::from_second(i64::from_be_bytes(*body.first_chunk()?)).ok()
    }
}
