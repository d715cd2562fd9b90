//! A service key as the database has it.

use devvm_protocol::{GroupName, KeyId, Label};
use jiff::{SignedDuration, Timestamp};

use super::person::PersonId;
use super::sign_in::SignInStatus;

#[derive(Debug, Clone)]
pub struct KeyRecord {
    pub id: KeyId,
    pub group: GroupName,
    /// Only a personal key has any.
    pub other_groups: Vec<GroupName>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub uses_left: Option<u32>,
    pub retired_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
    /// These two are set for a personal key.
    pub person_id: Option<PersonId>,
    pub person: Option<Label>,
    /// Absent unless the key's person signs in.
    pub sign_in: Option<Box<SignInStatus>>,
    /// The admin who made such a key has seen it, and may have kept it.
    pub by_admin: bool,
    /// The reading of the lease clock when the grace began of the VMs that joined directly with it.
    pub suspended_on: Option<SignedDuration>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum KeyValidity {
    Active,
    UsedUp,
    Expired(Timestamp),
    Retired(Timestamp),
    Revoked(Timestamp),
}

impl KeyValidity {
    /// These words appear in JSON, so they never change.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::UsedUp => "used_up",
            Self::Expired(_) => "expired",
            Self::Retired(_) => "retired",
            Self::Revoked(_) => "revoked",
        }
    }
}

impl KeyRecord {
    pub fn groups(&self) -> impl Iterator<Item = &GroupName> {
        std::iter::once(&self.group).chain(&self.other_groups)
    }

    /// Such as "group dev" or "groups dev, qa".
    pub fn groups_in_words(&self) -> String {
        GroupName::in_words(self.groups())
    }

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
