//! The bodies of the `/v1/admin` routes, by which an admin manages keys, people and logins. The
//! operator's own commands get the same answers without a route.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::health::ListedVm;
use crate::{Arn, GroupName, KeyId, Label, LoginId, Period, ServiceKey, VmId};

/// A part of a list. It may be empty, and still not be the last.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Page<T> {
    pub items: Vec<T>,
    /// What to send as `after` for the next part. Absent after the last.
    pub next: Option<String>,
}

/// `POST /v1/admin/keys`
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewKey {
    /// Only a personal key can have several.
    pub groups: Vec<GroupName>,
    /// Makes it a personal key. Keys with the same name, in any letter case, are one person's.
    pub person: Option<Label>,
    pub expires: Option<Period>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<u32>, minimum = 1))]
    pub uses: Option<std::num::NonZeroU32>,
}

impl NewKey {
    /// A shared key without limits.
    pub fn of_group(group: GroupName) -> Self {
        Self {
            groups: vec![group],
            person: None,
            expires: None,
            uses: None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AddedKey {
    /// The server cannot show it again.
    pub key: ServiceKey,
    #[serde(flatten)]
    pub listed: ListedKey,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ListedKey {
    pub id: KeyId,
    /// The first of `groups`.
    pub group: GroupName,
    pub groups: Vec<GroupName>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub uses_left: Option<u32>,
    pub retired_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
    pub person_id: Option<String>,
    pub person: Option<Label>,
    /// A key that an admin made carries no role, and stops once its person signs in.
    pub by_admin: bool,
    /// `active`, `used_up`, `expired`, `retired` or `revoked`.
    pub state: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RetiredKey {
    #[serde(flatten)]
    pub listed: ListedKey,
    /// Sentences for people.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ListedLogin {
    pub id: LoginId,
    pub key_id: Option<KeyId>,
    pub aws_arn: Option<Arn>,
    pub group: GroupName,
    pub owner: Label,
    pub verified: bool,
    pub person_id: Option<String>,
    /// What the computer calls itself. It proves nothing.
    pub computer: Option<Label>,
    pub created_at: Timestamp,
    pub logged_out_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
    /// `active`, `logged_out`, `unmapped`, `suspended` or `revoked`.
    pub state: String,
    pub vms: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ListedPerson {
    pub id: String,
    pub name: Label,
    pub verified: bool,
    /// Who vouches for the person, such as `personal_key` or `sso`.
    pub by: String,
    /// `active`, `suspended` or `removed`; for a login that is a person by itself, that login's state.
    pub state: String,
    /// The groups in which the person has a login that is in force.
    pub groups: Vec<GroupName>,
    pub vms: usize,
    pub created_at: Timestamp,
}

/// The answer to `GET /v1/admin/person`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PersonWithVms {
    pub person: PersonDetails,
    /// The claims, for people to read.
    pub provider_says: Option<String>,
    /// The newest 1000 of `person.vm_ids`.
    pub vms: Vec<ListedVm>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PersonDetails {
    #[serde(flatten)]
    pub listed: ListedPerson,
    /// What an identity provider last said about them.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub claims: Option<serde_json::Value>,
    pub logins: Vec<LoginOfPerson>,
    /// The person's personal keys that are not revoked.
    pub keys: Vec<KeyId>,
    pub vm_ids: Vec<VmId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LoginOfPerson {
    pub id: LoginId,
    pub group: GroupName,
    pub computer: Option<Label>,
    pub state: String,
    pub created_at: Timestamp,
}

/// `GET /v1/admin/person` and `POST /v1/admin/person/allow`
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PersonName {
    /// Or an id.
    pub name: Label,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AllowedPerson {
    #[serde(flatten)]
    pub listed: ListedPerson,
    /// Sentences for people.
    pub notes: Vec<String>,
}

/// `POST /v1/admin/plans` and `POST /v1/admin/endings`: what is to be revoked or removed.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Key(KeyId),
    Login(LoginId),
    /// By name or id.
    Person(Label),
}

/// What ending a target would do.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Plan {
    /// By its id, so that it cannot come to mean someone else.
    pub target: Target,
    /// Such as "login 0123456789ab of alice".
    pub what: String,
    pub vms: Vec<ListedVm>,
    /// Sentences for people.
    pub notes: Vec<String>,
}

/// No master accepts the keys of these VMs any more.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ended {
    pub vm_ids: Vec<VmId>,
    /// Sentences for people.
    pub notes: Vec<String>,
    /// Whether the VMs can read jobs until the master restarts, since it cannot be asked for a new AES key.
    pub can_read_jobs: bool,
}
