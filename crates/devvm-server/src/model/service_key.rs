//! A service key as the database has it.

use devvm_protocol::{GroupName, KeyId, Label};
use jiff::Timestamp;
use serde::Serialize;

use super::person::PersonId;

#[derive(Debug, Clone, Serialize)]
pub struct KeyRecord {
    pub id: KeyId,
    pub group: GroupName,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub uses_left: Option<u32>,
    pub retired_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
    /// These two are set for a personal key.
    pub person_id: Option<PersonId>,
    pub person: Option<Label>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum KeyValidity {
    Active,
    UsedUp,
    Expired(Timestamp),
    Retired(Timestamp),
    Revoked(Timestamp),
}

impl KeyRecord {
    pub fn validity(&self, now: Timestamp) -> KeyValidity {
        match (self.revoked_at, self.retired_at, self.expires_at) {
            (Some(at), _, _) => KeyValidity::Revoked(at),
            (_, Some(at), _) => KeyValidity::Retired(at),
            (_, _, Some(at)) if at <= now => KeyValidity::Expired(at),
            _ if self.uses_left == Some(0) => KeyValidity::UsedUp,
            _ => KeyValidity::Active,
        }
    }
}
