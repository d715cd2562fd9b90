//! A login as the database has it.

use devvm_protocol::{Arn, GroupName, KeyId, Label, LoginId};
use jiff::{SignedDuration, Timestamp};

use super::claims::Claims;
use super::vm::Holder;
use crate::store::PersonId;

#[derive(Debug, Clone)]
pub struct LoginRecord {
    pub id: LoginId,
    pub origin: LoginOrigin,
    pub group: GroupName,
    pub owner: Label,
    /// Absent if the login is a person by itself.
    pub person_id: Option<PersonId>,
    pub created_at: Timestamp,
    pub logged_out_at: Option<Timestamp>,
    /// If so, it was its ephemeral group that logged it out.
    pub has_idled_out: bool,
    /// When it or its service key was revoked, whichever came first.
    pub revoked_at: Option<Timestamp>,
    /// The reading of the lease clock when the grace of its VMs began.
    pub suspended_on: Option<SignedDuration>,
}

/// What was shown to get a login.
#[derive(Debug, Clone)]
pub enum LoginOrigin {
    Key(KeyId),
    /// With who STS said that it was.
    Aws(Arn),
    /// With the claims of the CI job's token.
    IdToken(Claims),
    /// With what the provider last said about the person.
    Sso {
        claims: Claims,
        refused_at: Option<Timestamp>,
    },
}

impl LoginRecord {
    /// Whether someone has vouched for `owner`. Otherwise it was typed.
    pub fn is_verified(&self) -> bool {
        self.person_id.is_some() || self.origin.key_id().is_none()
    }

    /// What a login that is a person by itself was made with. These words appear in JSON, so they never change.
    pub fn way_in(&self) -> &'static str {
        match self.origin {
            LoginOrigin::Key(_) => "shared_key",
            LoginOrigin::Aws(_) => "aws",
            LoginOrigin::IdToken(_) => "id_token",
            LoginOrigin::Sso { .. } => "sso",
        }
    }

    pub fn holder(&self) -> Holder {
        match &self.person_id {
            Some(id) => Holder::Person(id.clone()),
            None => Holder::Login(self.id.clone()),
        }
    }
}

impl LoginOrigin {
    pub fn key_id(&self) -> Option<&KeyId> {
        match self {
            Self::Key(id) => Some(id),
            _ => None,
        }
    }

    pub fn aws_arn(&self) -> Option<&Arn> {
        match self {
            Self::Aws(arn) => Some(arn),
            _ => None,
        }
    }

    pub fn claims(&self) -> Option<&Claims> {
        match self {
            Self::IdToken(claims) | Self::Sso { claims, .. } => Some(claims),
            Self::Key(_) | Self::Aws(_) => None,
        }
    }
}
