//! A login as the database has it.

use devvm_protocol::{GroupName, Label, LoginId};
use jiff::{SignedDuration, Timestamp};

use super::login_origin::{LoginOrigin, is_verified};
use super::owner_id::OwnerId;
use super::person::PersonId;
use super::sign_in::SignInStatus;

#[derive(Debug, Clone)]
pub struct LoginRecord {
    pub id: LoginId,
    pub origin: LoginOrigin,
    pub group: GroupName,
    pub owner: Label,
    /// Absent if the login is a person by itself.
    pub person_id: Option<PersonId>,
    /// Absent unless the login's person signs in.
    pub sign_in: Option<Box<SignInStatus>>,
    /// Whether the login was made with a key that an admin made.
    pub by_admin: bool,
    /// What the computer calls itself.
    pub computer: Option<Label>,
    pub created_at: Timestamp,
    pub logged_out_at: Option<Timestamp>,
    /// Whether the login's ephemeral group has logged it out.
    pub has_idled_out: bool,
    /// When the login or its service key was revoked, whichever came first.
    pub revoked_at: Option<Timestamp>,
    /// The reading of the lease clock when the grace of its VMs began.
    pub suspended_on: Option<SignedDuration>,
}

impl LoginRecord {
    /// Whether someone has vouched for `owner`. Otherwise it was typed.
    pub fn is_verified(&self) -> bool {
        is_verified(self.person_id.is_some(), Some(self.origin.kind()))
    }

    pub fn owner_id(&self) -> OwnerId {
        match &self.person_id {
            Some(id) => OwnerId::Person(id.clone()),
            None => OwnerId::Login(self.id.clone()),
        }
    }
}
