//! The bodies of the `/v1` routes that are about people: who a login is, and what it may see.

use serde::{Deserialize, Serialize};

use crate::LoginToken;

/// `POST /v1/login/take-along`: a person takes the VMs of the login that theirs replaces.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct TakeAlongRequest {
    pub earlier_login: LoginToken,
}
