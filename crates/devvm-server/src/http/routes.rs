//! The routes. Each parses, calls and renders, and decides nothing.

use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Json, Router};
use devvm_local::agent_binary::AgentBinary;
use devvm_protocol::message::{
    AgentInfo, AwsChallenge, AwsIdentity, AwsProof, ClaimRequest, Done, EnrolRequest, HookAction,
    HookAnswer, HookRequest, LoginGrant, LoginRequest, Master, Membership, OwnVms, PageLink,
    Removal, TicketGrant, TicketRequest,
};
use devvm_protocol::people::TakeAlongRequest;
use devvm_protocol::{Arch, Code, MinionEnrolment, VmId};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::authenticate::Bearer;
use super::caller::Caller;
use super::extract::{Body, FormOrBody, IsOldAgent, Segment, Shared};
use super::{openapi, page};
use crate::blocking::blocking;
use crate::registry::access::{Admission, EnrolledVm, KeyHolder, Owner, Proof, Viewer};
use crate::registry::lifecycle::Registered;
use crate::registry::{Refusal, Registry, Result};

/// The routes, and the OpenAPI document that describes them.
pub fn api() -> (Router<Arc<Registry>>, String) {
    let (router, document) = OpenApiRouter::with_openapi(openapi::Start::openapi())
        .routes(routes!(health))
        .routes(routes!(hook))
        .routes(routes!(membership))
        .routes(routes!(log_in))
        .routes(routes!(aws_challenge))
        .routes(routes!(aws_identity))
        .routes(routes!(aws_log_in))
        .routes(routes!(log_out))
        .routes(routes!(take_along))
        .routes(routes!(ticket))
        .routes(routes!(claim))
        .routes(routes!(destroy_machine))
        .routes(routes!(enrol, list))
        .routes(routes!(show, remove))
        .routes(routes!(master))
        .routes(routes!(renew))
        .routes(routes!(enrolment, leave))
        .routes(routes!(agent_info))
        .routes(routes!(agent_binary))
        .routes(routes!(page_link))
        .routes(routes!(sign_in))
        .split_for_parts();
    (router, openapi::finish(document))
}

/// Whether a VM could enrol now, and no chore has stopped. Anyone may ask, so a failure's cause is
/// only in the log.
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = str)))]
async fn health(State(registry): Shared) -> Result<&'static str> {
    registry
        .reports
        .clone()
        .health_in_time()
        .await
        .map_err(|refusal| {
            let hint = "its log has the cause";
            Refusal::new(refusal.code, "the server cannot enrol VMs now", hint)
                .because(refusal.for_the_log())
        })?;
    registry.reports.chores.check_none_has_stopped()?;
    Ok("ok\n")
}

/// The webhook recipe's call, for a group with `hook = true`.
#[utoipa::path(post, path = "/hook/dev/service",
    request_body(content((HookRequest = "application/json"),
        (HookRequest = "application/x-www-form-urlencoded"))),
    responses((status = OK, body = HookAnswer)))]
async fn hook(
    State(registry): Shared,
    caller: Caller,
    FormOrBody(HookRequest { id, key, action }): FormOrBody<HookRequest>,
) -> Result<Json<HookAnswer>> {
    let held = match action {
        HookAction::Register => {
            let holder = caller.proved(registry.access.key_holder(caller.actor(), &key).await?);
            registry.lifecycle.register(holder, &id).await? == Registered::Held
        }
        HookAction::Unregister => {
            let key = caller.proved(registry.access.unrevoked_key(caller.actor(), &key).await?);
            registry.lifecycle.unregister(&key, &id).await?;
            false
        }
    };
    Ok(Json(HookAnswer {
        success: true,
        held,
    }))
}

/// Checks a credential, and tells its group.
#[utoipa::path(get, path = "/v1/group", security(("service_key" = []), ("login" = [])),
    responses((status = OK, body = Membership)))]
async fn membership(
    State(registry): Shared,
    caller: Caller,
    bearer: Bearer,
) -> Result<Json<Membership>> {
    let access = &registry.access;
    let admission = match bearer.parse() {
        Ok(login) => Admission::Login(access.owner(caller.actor(), &login).await?),
        Err(_) => Admission::Key(access.key_holder(caller.actor(), &bearer.parse()?).await?),
    };
    access
        .membership(caller.proved(admission).group())
        .map(Json)
}

/// Trades a service key for a login. Each call is a use of the key.
#[utoipa::path(post, path = "/v1/logins", request_body = LoginRequest,
    security(("service_key" = [])), responses((status = OK, body = LoginGrant)))]
async fn log_in(
    State(registry): Shared,
    holder: KeyHolder,
    Body(request): Body<LoginRequest>,
) -> Result<Json<LoginGrant>> {
    registry.access.log_in(&holder, request).await.map(Json)
}

/// A challenge to sign with an AWS identity.
#[utoipa::path(post, path = "/v1/aws/challenges", responses((status = OK, body = AwsChallenge)))]
async fn aws_challenge(State(registry): Shared) -> Result<Json<AwsChallenge>> {
    registry.access.aws_challenge().map(Json)
}

/// Who the signer is taken for. It uses the challenge up.
#[utoipa::path(post, path = "/v1/aws/identity", request_body = AwsProof,
    responses((status = OK, body = AwsIdentity)))]
async fn aws_identity(
    State(registry): Shared,
    caller: Caller,
    Body(proof): Body<AwsProof>,
) -> Result<Json<AwsIdentity>> {
    let identity = caller.proved(registry.access.aws_caller(caller.actor(), proof).await?);
    registry.access.aws_identity(&identity).map(Json)
}

/// Trades a proof of identity for a login. It uses the challenge up.
#[utoipa::path(post, path = "/v1/aws/logins", request_body = AwsProof,
    responses((status = OK, body = LoginGrant)))]
async fn aws_log_in(
    State(registry): Shared,
    caller: Caller,
    Body(proof): Body<AwsProof>,
) -> Result<Json<LoginGrant>> {
    let identity = caller.proved(registry.access.aws_caller(caller.actor(), proof).await?);
    registry.access.log_in_by_aws(&identity).await.map(Json)
}

/// Ends the login. Its VMs stay.
#[utoipa::path(delete, path = "/v1/login", security(("login" = [])),
    responses((status = OK, body = Done)))]
async fn log_out(State(registry): Shared, owner: Owner) -> Result<Json<Done>> {
    registry
        .access
        .log_out(&owner)
        .await
        .map(|()| Json(Done {}))
}

/// If the login is a person's, it takes over the VMs of an earlier login of the same group.
#[utoipa::path(post, path = "/v1/login/take-along", request_body = TakeAlongRequest,
    security(("login" = [])), responses((status = OK, body = Done)))]
async fn take_along(
    State(registry): Shared,
    owner: Owner,
    Body(request): Body<TakeAlongRequest>,
) -> Result<Json<Done>> {
    let earlier = registry
        .access
        .owner(owner.actor(), &request.earlier_login)
        .await?;
    registry.lifecycle.take_along(&owner, &earlier).await?;
    Ok(Json(Done {}))
}

/// A pass with which one machine's guest may enrol.
#[utoipa::path(post, path = "/v1/tickets", request_body = TicketRequest, security(("login" = [])),
    responses((status = OK, body = TicketGrant)))]
async fn ticket(
    State(registry): Shared,
    owner: Owner,
    Body(request): Body<TicketRequest>,
) -> Result<Json<TicketGrant>> {
    registry
        .lifecycle
        .issue_ticket(&owner, request)
        .await
        .map(Json)
}

/// Takes over the VMs of an earlier login's machines.
#[utoipa::path(post, path = "/v1/machines/claim", request_body = ClaimRequest,
    security(("login" = [])), responses((status = OK, body = Done)))]
async fn claim(
    State(registry): Shared,
    owner: Owner,
    Body(request): Body<ClaimRequest>,
) -> Result<Json<Done>> {
    registry
        .lifecycle
        .claim(&owner, &request.machine_tokens)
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
        .lifecycle
        .destroy_machine(caller.actor(), &bearer.parse()?)
        .await
        .map(Json)
}

/// Enrols a VM, or brings it back. It answers once the first master accepts the key.
#[utoipa::path(post, path = "/v1/vms", request_body = EnrolRequest,
    security(("pass" = []), ("service_key" = []), ("login" = [])),
    responses((status = OK, body = MinionEnrolment)))]
async fn enrol(
    State(registry): Shared,
    admission: Admission,
    IsOldAgent(is_old): IsOldAgent,
    Body(request): Body<EnrolRequest>,
) -> Result<Json<MinionEnrolment>> {
    if is_old {
        registry
            .lifecycle
            .check_old_agent_will_do(&request.id)
            .await?;
    }
    registry
        .lifecycle
        .enrol(&admission, &request)
        .await
        .map(Json)
}

/// The login's VMs that are not removed.
#[utoipa::path(get, path = "/v1/vms", security(("login" = [])),
    responses((status = OK, body = OwnVms)))]
async fn list(State(registry): Shared, owner: Owner) -> Result<Json<OwnVms>> {
    registry.reports.own_vms(&owner).await.map(Json)
}

/// Removes one of the login's VMs.
#[utoipa::path(delete, path = "/v1/vms/{id}", params(("id" = VmId, Path)),
    security(("login" = [])), responses((status = OK, body = Removal)))]
async fn remove(
    State(registry): Shared,
    owner: Owner,
    Segment(id): Segment<VmId>,
) -> Result<Json<Removal>> {
    registry.lifecycle.remove_own(&owner, &id).await.map(Json)
}

/// How the calling VM stands.
#[utoipa::path(get, path = "/v1/vm", security(("vm_token" = [])),
    responses((status = OK, body = MinionEnrolment)))]
async fn enrolment(State(registry): Shared, guest: EnrolledVm) -> Result<Json<MinionEnrolment>> {
    registry.reports.enrolment(&guest).await.map(Json)
}

/// How one of the login's VMs stands.
#[utoipa::path(get, path = "/v1/vms/{id}", params(("id" = VmId, Path)), security(("login" = [])),
    responses((status = OK, body = MinionEnrolment)))]
async fn show(
    State(registry): Shared,
    owner: Owner,
    Segment(id): Segment<VmId>,
) -> Result<Json<MinionEnrolment>> {
    registry.reports.own_enrolment(&owner, &id).await.map(Json)
}

/// What a minion needs to know of the masters.
#[utoipa::path(get, path = "/v1/master", security(("login" = [])),
    responses((status = OK, body = Master)))]
async fn master(State(registry): Shared, _: Owner) -> Result<Json<Master>> {
    registry.reconciler.master().await.map(Json)
}

/// Renews the calling VM's lease.
#[utoipa::path(post, path = "/v1/vm/renew", security(("vm_token" = [])),
    responses((status = OK, body = MinionEnrolment)))]
async fn renew(
    State(registry): Shared,
    guest: EnrolledVm,
    IsOldAgent(is_old): IsOldAgent,
) -> Result<Json<MinionEnrolment>> {
    let renewed = registry.lifecycle.renew(&guest).await?;
    // Only now, so that the VM does not lapse while it waits for its upgrade.
    if is_old {
        let id = &renewed.enrolment.vm.id;
        registry.lifecycle.check_old_agent_will_do(id).await?;
    }
    Ok(Json(renewed))
}

/// Removes the calling VM.
#[utoipa::path(delete, path = "/v1/vm", security(("vm_token" = [])),
    responses((status = OK, body = Removal)))]
async fn leave(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Removal>> {
    registry.lifecycle.leave(&guest).await.map(Json)
}

/// A link that signs in to the fleet page, to see the login's VMs.
#[utoipa::path(post, path = "/v1/page-links", security(("login" = [])),
    responses((status = OK, body = PageLink)))]
async fn page_link(State(registry): Shared, owner: Owner) -> Result<Json<PageLink>> {
    registry
        .access
        .page_link(&Viewer::Developer(owner))
        .await
        .map(Json)
}

/// Trades a link's token for a session, in a cookie.
#[utoipa::path(post, path = "/v1/page-sessions", security(("page_link" = [])),
    responses((status = OK, body = Done)))]
async fn sign_in(
    State(registry): Shared,
    caller: Caller,
    bearer: Bearer,
) -> Result<impl IntoResponse> {
    let session = registry
        .access
        .sign_in(caller.actor(), &bearer.parse()?)
        .await?;
    Ok((page::session_cookie(Some(&session)), Json(Done {})))
}

/// The digest of the agent for such guests.
#[utoipa::path(get, path = "/v1/agents/{arch}", params(("arch" = Arch, Path)),
    security(("login" = [])), responses((status = OK, body = AgentInfo)))]
async fn agent_info(
    State(registry): Shared,
    _: Owner,
    Segment(arch): Segment<Arch>,
) -> Result<Json<AgentInfo>> {
    from_agent(&registry, &arch, |agent| agent.digest())
        .await
        .map(|sha256| Json(AgentInfo { sha256 }))
}

/// That agent.
#[utoipa::path(get, path = "/v1/agents/{arch}/binary", params(("arch" = Arch, Path)),
    security(("login" = [])), responses((status = OK, content_type = "application/octet-stream")))]
async fn agent_binary(
    State(registry): Shared,
    _: Owner,
    Segment(arch): Segment<Arch>,
) -> Result<Vec<u8>> {
    from_agent(&registry, &arch, |agent| agent.bytes).await
}

/// Reads the agent, and runs `take` on it off the runtime's threads.
async fn from_agent<T: Send + 'static>(
    registry: &Registry,
    arch: &Arch,
    take: fn(AgentBinary) -> T,
) -> Result<T> {
    let folder = registry.folder().clone();
    let wanted = arch.clone();
    let read = move || Ok(AgentBinary::read(folder.agent(&wanted))?.map(take));
    let why = match blocking(read).await {
        Ok(Some(taken)) => return Ok(taken),
        Ok(None) => format!("this server has no agent for {arch} guests"),
        Err(failure) => format!("this server cannot read its agent for {arch} guests: {failure}"),
    };
    let hint = format!("ask the operator to put one at agents/{arch}/devvm-agent in its folder");
    Err(Refusal::new(Code::NoAgent, why, hint))
}
