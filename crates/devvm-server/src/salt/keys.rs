//! What a master holds under an id, and how that compares with a VM's key.

use std::collections::HashSet;

use devvm_protocol::message::KeyState;
use devvm_protocol::{PublicKey, VmId};
use serde::Deserialize;

/// The texts that the master holds under one id.
#[derive(Default, Deserialize)]
pub struct KeyFiles {
    pub accepted: Option<String>,
    pub pending: Option<String>,
    pub rejected: Option<String>,
    pub denied: Option<String>,
}

/// What the master holds under an id, compared with one key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyStatus {
    Absent,
    Accepted,
    /// Accepted, but on Salt 3008 a pending key of the same id wins.
    Shadowed,
    AnotherIsPending,
    AnotherIsAccepted,
    /// By `salt-key -r`, which wins over an accepted key.
    Rejected,
}

/// All that the master holds, by id alone. Ids of another form than ours are left out.
#[derive(Deserialize)]
pub struct KeyListing {
    pub accepted: HashSet<VmId>,
    pub rejected: HashSet<VmId>,
    /// Whether this store shows no trace of us, as after it was rebuilt.
    pub is_new: bool,
}

impl KeyStatus {
    /// Whether this key is among the accepted, even if a pending one is in its way.
    pub fn is_accepted(self) -> bool {
        matches!(self, Self::Accepted | Self::Shadowed)
    }
}

impl From<KeyStatus> for KeyState {
    fn from(status: KeyStatus) -> Self {
        match status {
            KeyStatus::Accepted | KeyStatus::Shadowed => Self::Accepted,
            KeyStatus::Absent | KeyStatus::AnotherIsPending => Self::Missing,
            KeyStatus::AnotherIsAccepted => Self::Replaced,
            KeyStatus::Rejected => Self::Rejected,
        }
    }
}

impl KeyFiles {
    pub fn status(&self, key: &PublicKey) -> KeyStatus {
        let accepted = self.accepted.as_ref().map(|text| is_same(text, key));
        // The master may be in the middle of writing a pending key.
        let may_be_it = |text: &String| is_same(text, key) || key.as_str().starts_with(text);
        match (
            &self.rejected,
            accepted,
            self.pending.as_ref().map(may_be_it),
        ) {
            (Some(_), _, _) => KeyStatus::Rejected,
            (_, Some(false), _) => KeyStatus::AnotherIsAccepted,
            (_, Some(true), None) => KeyStatus::Accepted,
            (_, Some(true), Some(_)) => KeyStatus::Shadowed,
            (_, None, Some(false)) => KeyStatus::AnotherIsPending,
            (_, None, _) => KeyStatus::Absent,
        }
    }
}

/// A key that a minion sent. It must be in our own form, or we could not write it back as the
/// minion sends it.
pub fn parse_key(text: &str) -> Option<PublicKey> {
    text.parse().ok().filter(|key| is_same(text, key))
}

/// Line by line, as Salt compares: it forgives CRLF, and no other wrapping.
pub(super) fn is_same(text: &str, key: &PublicKey) -> bool {
    text.trim().lines().eq(key.as_str().lines())
}
