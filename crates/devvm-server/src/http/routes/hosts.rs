//! What a developer's host asks about machines and VMs.

use axum::Json;
use axum::extract::State;
use devvm_local::agent_binary::AgentBinary;
use devvm_protocol::causes::CauseList;
use devvm_protocol::health::{VmDetails, VmList};
use devvm_protocol::message::{
    AgentInfo, ClaimRequest, Done, Enrolment, Master, Removal, TicketGrant, TicketRequest,
};
use devvm_protocol::{Arch, Code, VmId};
use serde::Deserialize;
use utoipa_axum::routes;

use crate::app::{Registry, agents};
use crate::blocking::blocking;
use crate::http::authenticate::Bearer;
use crate::http::caller::Caller;
use crate::http::extract::{Body, QueryString, Routes, Segment, Shared};
use crate::http::version::CallersVersion;
use crate::identity::{Developer, Visitor};
use crate::model::{Refusal, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(ticket))
        .routes(routes!(claim))
        .routes(routes!(destroy_machine))
        .routes(routes!(list))
        .routes(routes!(group_vms))
        .routes(routes!(causes))
        .routes(routes!(show, remove))
        .routes(routes!(details))
        .routes(routes!(master))
        .routes(routes!(agent_info))
        .routes(routes!(agent_binary))
}

/// A pass with which one machine's guest may enrol.
#[utoipa::path(post, path = "/v1/tickets", request_body = TicketRequest, security(("login" = [])),
    responses((status = OK, body = TicketGrant)))]
async fn ticket(
    State(registry): Shared,
    developer: Developer,
    Body(request): Body<TicketRequest>,
) -> Result<Json<TicketGrant>> {
    registry
        .vms
        .machines
        .issue_ticket(&developer, request)
        .await
        .map(Json)
}

/// Takes over the VMs of an earlier login's machines.
#[utoipa::path(post, path = "/v1/machines/claim", request_body = ClaimRequest,
    security(("login" = [])), responses((status = OK, body = Done)))]
async fn claim(
    State(registry): Shared,
    developer: Developer,
    Body(request): Body<ClaimRequest>,
) -> Result<Json<Done>> {
    registry
        .vms
        .machines
        .claim(&developer, &request.machine_tokens)
        .await
        .map(|()| Json(Done {}))
}

/// Removes the machine's VM, and voids its tickets.
#[utoipa::path(delete, path = "/v1/machine", security(("machine_token" = [])),
    responses((status = OK, body = Removal)))]
async fn destroy_machine(
    State(registry): Shared,
    caller: Caller,
    bearer: Bearer,
) -> Result<Json<Removal>> {
    registry
        .vms
        .machines
        .destroy(caller.actor(), &bearer.parse()?)
        .await
        .map(Json)
}

/// The login's VMs that are not removed.
#[utoipa::path(get, path = "/v1/vms", security(("login" = [])),
    responses((status = OK, body = VmList)))]
async fn list(State(registry): Shared, developer: Developer) -> Result<Json<VmList>> {
    registry.fleet.own_vms(&developer).await.map(Json)
}

#[derive(Deserialize)]
struct After {
    after: Option<VmId>,
}

/// For a lead or a viewer: up to 1000 VMs of the login's group, the oldest first. Ask for those
/// after the last, until none comes.
#[utoipa::path(get, path = "/v1/group/vms", params(("after" = Option<VmId>, Query)),
    security(("login" = [])), responses((status = OK, body = VmList)))]
async fn group_vms(
    State(registry): Shared,
    developer: Developer,
    QueryString(After { after }): QueryString<After>,
) -> Result<Json<VmList>> {
    let vms = registry.fleet.group_vms(&developer, after.as_ref()).await?;
    Ok(Json(VmList {
        vms,
        removed: Vec::new(),
    }))
}

/// What is wrong with the login's VMs, or for a lead or a viewer with those of its group: the 1000
/// commonest causes.
#[utoipa::path(get, path = "/v1/causes", security(("login" = [])),
    responses((status = OK, body = CauseList)))]
async fn causes(State(registry): Shared, developer: Developer) -> Result<Json<CauseList>> {
    let visitor = Visitor::Developer(developer.into());
    registry.fleet.causes_visible_to(&visitor).await.map(Json)
}

/// How one of the login's VMs stands, or for a lead or a viewer any of its group.
#[utoipa::path(get, path = "/v1/vms/{id}", params(("id" = VmId, Path)), security(("login" = [])),
    responses((status = OK, body = Enrolment)))]
async fn show(
    State(registry): Shared,
    developer: Developer,
    Segment(id): Segment<VmId>,
) -> Result<Json<Enrolment>> {
    registry.fleet.enrolment_of(&developer, &id).await.map(Json)
}

/// The health, the report and the history of such a VM.
#[utoipa::path(get, path = "/v1/vms/{id}/details", params(("id" = VmId, Path)),
    security(("login" = [])), responses((status = OK, body = VmDetails)))]
async fn details(
    State(registry): Shared,
    developer: Developer,
    Segment(id): Segment<VmId>,
) -> Result<Json<VmDetails>> {
    registry.fleet.details_of(developer, &id).await.map(Json)
}

/// Removes one of the login's VMs, or for a lead any of its group.
#[utoipa::path(delete, path = "/v1/vms/{id}", params(("id" = VmId, Path)),
    security(("login" = [])), responses((status = OK, body = Removal)))]
async fn remove(
    State(registry): Shared,
    developer: Developer,
    Segment(id): Segment<VmId>,
) -> Result<Json<Removal>> {
    registry
        .vms
        .removals
        .remove_by_login(&developer, &id)
        .await
        .map(Json)
}

/// What a minion needs to know of the masters.
#[utoipa::path(get, path = "/v1/master", security(("login" = [])),
    responses((status = OK, body = Master)))]
async fn master(State(registry): Shared, _: Developer) -> Result<Json<Master>> {
    registry.reconciler.master().await.map(Json)
}

/// The digest of the agent for such guests: of the caller's version if there is one, or else the newest.
#[utoipa::path(get, path = "/v1/agents/{arch}", params(("arch" = Arch, Path)),
    security(("login" = [])), responses((status = OK, body = AgentInfo)))]
async fn agent_info(
    State(registry): Shared,
    _: Developer,
    version: CallersVersion,
    Segment(arch): Segment<Arch>,
) -> Result<Json<AgentInfo>> {
    from_agent(&registry, &arch, version, |agent| agent.digest())
        .await
        .map(|sha256| Json(AgentInfo { sha256 }))
}

/// That agent.
#[utoipa::path(get, path = "/v1/agents/{arch}/binary", params(("arch" = Arch, Path)),
    security(("login" = [])), responses((status = OK, content_type = "application/octet-stream")))]
async fn agent_binary(
    State(registry): Shared,
    _: Developer,
    version: CallersVersion,
    Segment(arch): Segment<Arch>,
) -> Result<Vec<u8>> {
    from_agent(&registry, &arch, version, |agent| agent.bytes).await
}

/// Reads the agent, and runs `take` on it off the runtime's threads.
async fn from_agent<T: Send + 'static>(
    registry: &Registry,
    arch: &Arch,
    CallersVersion(version): CallersVersion,
    take: fn(AgentBinary) -> T,
) -> Result<T> {
    let folder = registry.folder().clone();
    let wanted = arch.clone();
    let read = move || Ok(agents::choose(&folder, &wanted, version.as_ref())?.map(take));
    let why = match blocking(read).await {
        Ok(Some(taken)) => return Ok(taken),
        Ok(None) => format!("this server has no agent for {arch} guests"),
        Err(failure) => format!("this server cannot read its agent for {arch} guests: {failure}"),
    };
    let hint = format!("ask the operator to put one at agents/{arch}/devvm-agent in its folder");
    Err(Refusal::new(Code::NoAgent, why, hint))
}
