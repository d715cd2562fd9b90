//! The bodies of the `/v1` routes that are about people: who a login is, and what it may see.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::message::Membership;
use crate::{Digest, Label, LoginToken};

/// The answer to `GET /v1/group`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MembershipDetails {
    #[serde(flatten)]
    pub membership: Membership,
    /// Absent for a service key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<Person>,
}

/// Who the server takes a login for.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Person {
    pub name: Label,
    /// False if the person typed the name.
    pub verified: bool,
    pub role: Role,
    /// False for a lead or a viewer whom the group does not admit.
    pub may_enrol: bool,
    /// Whether the person may use the `/v1/admin` routes.
    #[serde(default)]
    pub admin: bool,
}

/// What someone may do with the other VMs of a group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Neither see nor change them.
    Developer,
    /// See them.
    Viewer,
    /// See, remove and restore them.
    Lead,
    /// A role of a newer server.
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// `POST /v1/login/take-along`: a person takes the VMs of the login that theirs replaces.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TakeAlongRequest {
    pub earlier_login: LoginToken,
}

/// `POST /v1/login/inherit`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InheritRequest {
    /// The digest of the ended login's token.
    pub ended_login: Digest,
}
