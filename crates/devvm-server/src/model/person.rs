//! A person: someone who is known to be the same in all their logins.

use std::fmt;
use std::str::FromStr;

use devvm_protocol::{Invalid, Label, LoginId};
use jiff::Timestamp;
use serde::Serialize;

/// A person's id has the form of a login's id, since that stands in for it where a login has no
/// person.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct PersonId(LoginId);

#[derive(Debug, Clone)]
pub struct PersonRecord {
    pub id: PersonId,
    pub kind: PersonKind,
    pub name: Label,
    pub created_at: Timestamp,
    /// Set by `person remove`, and cleared by `person allow`.
    pub removed_at: Option<Timestamp>,
}

/// Who vouches for a person.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PersonKind {
    PersonalKey,
    Aws,
    Sso,
}

impl PersonId {
    pub fn draw() -> Self {
        let digits = format!("{:012x}", rand::random::<u64>() >> 16);
        digits.parse().expect("they are 12 hex digits")
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for PersonId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        text.parse().map(Self)
    }
}

impl fmt::Display for PersonId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl PersonKind {
    /// These words are stored and appear in JSON, so they never change.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::PersonalKey => "personal_key",
            Self::Aws => "aws",
            Self::Sso => "sso",
        }
    }
}
