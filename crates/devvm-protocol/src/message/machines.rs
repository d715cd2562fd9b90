//! What a host asks for its machines: tickets, and the agent to put in a guest.

use serde::{Deserialize, Serialize};

use crate::{Digest, Label, MachineToken, Pass, Prefix, VmId};

/// `POST /v1/tickets`
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TicketRequest {
    pub machine_token: MachineToken,
    pub project: Option<Label>,
    pub name: Option<Label>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TicketGrant {
    pub pass: Pass,
    pub prefix: Prefix,
    /// The machine's VM, if it has one.
    pub vm: Option<VmId>,
    /// Whether that VM is active.
    pub active: bool,
}

/// `POST /v1/machines/claim`: a new login takes over the machines of an earlier one.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ClaimRequest {
    pub machine_tokens: Vec<MachineToken>,
}

/// The answer to `GET /v1/agents/{arch}`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AgentInfo {
    pub sha256: Digest,
}
