//! The routes. Each parses, calls and renders, and decides nothing.

use std::sync::Arc;

use axum::extract::State;
use axum::routing::{delete, get, post};
use axum::{Json, Router, middleware};
use devvm_local::agent_binary::AgentBinary;
use devvm_protocol::message::{
    AgentInfo, AwsChallenge, AwsIdentity, AwsProof, ClaimRequest, Done, EnrolRequest, Enrolment,
    HOOK_PATH, HookAnswer, HookRequest, LoginGrant, LoginRequest, Master, Membership, Removal,
    TicketGrant, TicketRequest, VmList,
};
use devvm_protocol::{Arch, Code, VmId};

use super::envelope::{self, FailureLimit};
use super::extract::{Bearer, Body, FormOrBody, Segment};
use crate::registry::{
    Admission, EnrolledVm, KeyHolder, Owner, Refusal, Registry, Result, blocking,
};

type Shared = State<Arc<Registry>>;

pub fn router(registry: Arc<Registry>) -> Router {
    let no_route = async || {
        let hint = "check the address; if it is right, the server is older than this client";
        Refusal::new(Code::NoSuchRoute, "this server has no such route", hint)
    };
    let wrong_method = async || {
        Refusal::new(Code::WrongMethod, "this route does not take that method", "see `Allow`")
    };
    Router::new()
        .route("/healthz", get(health))
        .route(HOOK_PATH, post(hook))
        .route("/v1/group", get(membership))
        .route("/v1/logins", post(log_in))
        .route("/v1/aws/challenges", post(aws_challenge))
        .route("/v1/aws/identity", post(aws_identity))
        .route("/v1/aws/logins", post(aws_log_in))
        .route("/v1/login", delete(log_out))
        .route("/v1/tickets", post(ticket))
        .route("/v1/machines/claim", post(claim))
        .route("/v1/machine", delete(destroy_machine))
        .route("/v1/vms", post(enrol).get(list))
        .route("/v1/vms/{id}", get(show).delete(remove))
        .route("/v1/master", get(master))
        .route("/v1/vm/renew", post(renew))
        .route("/v1/vm", get(enrolment).delete(leave))
        .route("/v1/agents/{arch}", get(agent_info))
        .route("/v1/agents/{arch}/binary", get(agent_binary))
        .fallback(no_route)
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(
            (registry.clone(), FailureLimit::new()),
            envelope::wrap,
        ))
        .with_state(registry)
}

/// Anyone may ask, so the cause goes to the log alone.
async fn health(State(registry): Shared) -> Result<&'static str> {
    registry.health().await.map(|()| "ok\n").map_err(|refusal| {
        tracing::error!(cause = ?refusal.detail, "unhealthy");
        Refusal::new(refusal.code, "the server cannot enrol VMs now", "its log has the cause")
    })
}

async fn hook(
    State(registry): Shared,
    FormOrBody(request): FormOrBody<HookRequest>,
) -> Result<Json<HookAnswer>> {
    registry.hook(request).await.map(Json)
}

async fn membership(State(registry): Shared, bearer: Bearer) -> Result<Json<Membership>> {
    let group = match bearer.parse() {
        Ok(login) => registry.owner(&login).await?.login().group.clone(),
        Err(_) => registry.key_holder(&bearer.parse()?).await?.key().group.clone(),
    };
    registry.membership(&group).map(Json)
}

async fn log_in(
    State(registry): Shared,
    holder: KeyHolder,
    Body(request): Body<LoginRequest>,
) -> Result<Json<LoginGrant>> {
    registry.log_in(&holder, request).await.map(Json)
}

async fn aws_challenge(State(registry): Shared) -> Result<Json<AwsChallenge>> {
    registry.aws_challenge().map(Json)
}

async fn aws_identity(
    State(registry): Shared,
    Body(proof): Body<AwsProof>,
) -> Result<Json<AwsIdentity>> {
    registry.aws_identity(registry.verify(proof).await?).map(Json)
}

async fn aws_log_in(
    State(registry): Shared,
    Body(proof): Body<AwsProof>,
) -> Result<Json<LoginGrant>> {
    registry.log_in_by_iam(registry.verify(proof).await?).await.map(Json)
}

async fn log_out(State(registry): Shared, owner: Owner) -> Result<Json<Done>> {
    registry.log_out(&owner).await.map(|()| Json(Done {}))
}

async fn ticket(
    State(registry): Shared,
    owner: Owner,
    Body(request): Body<TicketRequest>,
) -> Result<Json<TicketGrant>> {
    registry.issue_ticket(&owner, request).await.map(Json)
}

async fn claim(
    State(registry): Shared,
    owner: Owner,
    Body(request): Body<ClaimRequest>,
) -> Result<Json<Done>> {
    registry.claim(&owner, &request.machine_tokens).await.map(|()| Json(Done {}))
}

async fn destroy_machine(State(registry): Shared, bearer: Bearer) -> Result<Json<Removal>> {
    registry.destroy_machine(&bearer.parse()?).await.map(Json)
}

async fn enrol(
    State(registry): Shared,
    admission: Admission,
    Body(request): Body<EnrolRequest>,
) -> Result<Json<Enrolment>> {
    registry.enrol(&admission, request).await.map(Json)
}

async fn list(State(registry): Shared, owner: Owner) -> Result<Json<VmList>> {
    registry.vms_of(&owner).await.map(|vms| Json(VmList { vms }))
}

async fn remove(
    State(registry): Shared,
    owner: Owner,
    Segment(id): Segment<VmId>,
) -> Result<Json<Removal>> {
    registry.remove_own(&owner, &id).await.map(Json)
}

async fn enrolment(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Enrolment>> {
    registry.enrolment(&guest).await.map(Json)
}

async fn show(
    State(registry): Shared,
    owner: Owner,
    Segment(id): Segment<VmId>,
) -> Result<Json<Enrolment>> {
    registry.own_enrolment(&owner, &id).await.map(Json)
}

async fn master(State(registry): Shared, _: Owner) -> Result<Json<Master>> {
    registry.master().await.map(Json)
}

async fn renew(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Enrolment>> {
    registry.renew(&guest).await.map(Json)
}

async fn leave(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Removal>> {
    registry.leave(&guest).await.map(Json)
}

async fn agent_info(
    State(registry): Shared,
    _: Owner,
    Segment(arch): Segment<Arch>,
) -> Result<Json<AgentInfo>> {
    agent(&registry, &arch).await.map(|agent| Json(AgentInfo { sha256: agent.digest() }))
}

async fn agent_binary(
    State(registry): Shared,
    _: Owner,
    Segment(arch): Segment<Arch>,
) -> Result<Vec<u8>> {
    agent(&registry, &arch).await.map(|agent| agent.bytes)
}

async fn agent(registry: &Registry, arch: &Arch) -> Result<AgentBinary> {
    let path = registry.folder().agent(arch);
    let why = match blocking(|| AgentBinary::read(path)).await {
        Ok(Some(agent)) => return Ok(agent),
        Ok(None) => format!("this server has no agent for {arch} guests"),
        Err(failure) => format!("this server cannot read its agent for {arch} guests: {failure}"),
    };
    let hint = format!("ask the operator to put one at agents/{arch}/devvm-agent in its folder");
    Err(Refusal::new(Code::NoAgent, why, hint))
}
