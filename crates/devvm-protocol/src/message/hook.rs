//! The call of the webhook recipe.

use serde::{Deserialize, Serialize};

use crate::{ServiceKey, VmId};

/// The webhook recipe's route, on salt-api and on a devvm server alike.
pub const HOOK_PATH: &str = "/hook/dev/service";

/// `POST /hook/dev/service`, as a form or as JSON.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HookRequest {
    pub id: VmId,
    pub key: ServiceKey,
    pub action: HookAction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum HookAction {
    Register,
    Unregister,
}

/// salt-api says `success` whatever happens. A devvm server says it only when it is true.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HookResponse {
    pub success: bool,
    /// The minion's key has yet to arrive, and will be accepted when it does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
}
