//! The routes. Each parses, calls and renders, and decides nothing.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router, middleware};
use devvm_local::agent_binary::AgentBinary;
use devvm_protocol::message::{
    AgentInfo, AwsChallenge, AwsIdentity, AwsProof, ClaimRequest, Done, EnrolRequest, Enrolment,
    HookAnswer, HookRequest, LoginGrant, LoginRequest, Master, Membership, PageLink, Removal,
    TicketGrant, TicketRequest, VmList,
};
use devvm_protocol::{Arch, Code, VmId};

use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::envelope::{self, FailureLimit};
use super::extract::{Bearer, Body, FormOrBody, Segment};
use super::metrics::RequestMetrics;
use super::{openapi, page};
use crate::blocking::blocking;
use crate::registry::{Admission, EnrolledVm, KeyHolder, Owner, Refusal, Registry, Result, Viewer};

pub type Shared = State<Arc<Registry>>;

pub fn router(registry: Arc<Registry>, requests: RequestMetrics) -> Router {
    let no_route = async || {
        let hint = "check the address; if it is right, the server is older than this client";
        Refusal::new(Code::NoSuchRoute, "this server has no such route", hint)
    };
    let wrong_method = async || {
        Refusal::new(Code::WrongMethod, "this route does not take that method", "see `Allow`")
    };
    let (api, document) = api();
    let describe = async move || ([(CONTENT_TYPE, "application/json")], document);
    api.route("/v1/openapi.json", get(move || describe.clone()()))
        .merge(page::router())
        .fallback(no_route)
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(
            (registry.clone(), FailureLimit::new(), requests),
            envelope::wrap,
        ))
        .with_state(registry)
}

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

/// Whether a VM could enrol now. Anyone may ask, so a failure's cause is only in the log.
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = str)))]
async fn health(State(registry): Shared) -> Result<&'static str> {
    registry.timely_health().await.map(|()| "ok\n").map_err(|refusal| {
        tracing::error!(cause = refusal.for_the_log(), "unhealthy");
        Refusal::new(refusal.code, "the server cannot enrol VMs now", "its log has the cause")
    })
}

/// The webhook recipe's call, for a group with `hook = true`.
#[utoipa::path(post, path = "/hook/dev/service",
    request_body(content((HookRequest = "application/json"),
        (HookRequest = "application/x-www-form-urlencoded"))),
    responses((status = OK, body = HookAnswer)))]
async fn hook(
    State(registry): Shared,
    FormOrBody(request): FormOrBody<HookRequest>,
) -> Result<Json<HookAnswer>> {
    registry.hook(request).await.map(Json)
}

/// Checks a credential, and tells its group.
#[utoipa::path(get, path = "/v1/group", security(("service_key" = []), ("login" = [])),
    responses((status = OK, body = Membership)))]
async fn membership(State(registry): Shared, bearer: Bearer) -> Result<Json<Membership>> {
    let group = match bearer.parse() {
        Ok(login) => registry.owner(&login).await?.login().group.clone(),
        Err(_) => registry.key_holder(&bearer.parse()?).await?.key().group.clone(),
    };
    registry.membership(&group).map(Json)
}

/// Trades a service key for a login. Each call is a use of the key.
#[utoipa::path(post, path = "/v1/logins", request_body = LoginRequest,
    security(("service_key" = [])), responses((status = OK, body = LoginGrant)))]
async fn log_in(
    State(registry): Shared,
    holder: KeyHolder,
    Body(request): Body<LoginRequest>,
) -> Result<Json<LoginGrant>> {
    registry.log_in(&holder, request).await.map(Json)
}

/// A challenge to sign with an AWS identity.
#[utoipa::path(post, path = "/v1/aws/challenges", responses((status = OK, body = AwsChallenge)))]
async fn aws_challenge(State(registry): Shared) -> Result<Json<AwsChallenge>> {
    registry.aws_challenge().map(Json)
}

/// Who the signer is taken for. It uses the challenge up.
#[utoipa::path(post, path = "/v1/aws/identity", request_body = AwsProof,
    responses((status = OK, body = AwsIdentity)))]
async fn aws_identity(
    State(registry): Shared,
    Body(proof): Body<AwsProof>,
) -> Result<Json<AwsIdentity>> {
    registry.aws_identity(registry.verify(proof).await?).map(Json)
}

/// Trades a proof of identity for a login. It uses the challenge up.
#[utoipa::path(post, path = "/v1/aws/logins", request_body = AwsProof,
    responses((status = OK, body = LoginGrant)))]
async fn aws_log_in(
    State(registry): Shared,
    Body(proof): Body<AwsProof>,
) -> Result<Json<LoginGrant>> {
    registry.log_in_by_iam(registry.verify(proof).await?).await.map(Json)
}

/// Ends the login. Its VMs stay.
#[utoipa::path(delete, path = "/v1/login", security(("login" = [])),
    responses((status = OK, body = Done)))]
async fn log_out(State(registry): Shared, owner: Owner) -> Result<Json<Done>> {
    registry.log_out(&owner).await.map(|()| Json(Done {}))
}

/// A pass with which one machine's guest may enrol.
#[utoipa::path(post, path = "/v1/tickets", request_body = TicketRequest, security(("login" = [])),
    responses((status = OK, body = TicketGrant)))]
async fn ticket(
    State(registry): Shared,
    owner: Owner,
    Body(request): Body<TicketRequest>,
) -> Result<Json<TicketGrant>> {
    registry.issue_ticket(&owner, request).await.map(Json)
}

/// Takes over the VMs of an earlier login's machines.
#[utoipa::path(post, path = "/v1/machines/claim", request_body = ClaimRequest,
    security(("login" = [])), responses((status = OK, body = Done)))]
async fn claim(
    State(registry): Shared,
    owner: Owner,
    Body(request): Body<ClaimRequest>,
) -> Result<Json<Done>> {
    registry.claim(&owner, &request.machine_tokens).await.map(|()| Json(Done {}))
}

/// Removes the machine's VM, and voids its tickets.
#[utoipa::path(delete, path = "/v1/machine", security(("machine_token" = [])),
    responses((status = OK, body = Removal)))]
async fn destroy_machine(State(registry): Shared, bearer: Bearer) -> Result<Json<Removal>> {
    registry.destroy_machine(&bearer.parse()?).await.map(Json)
}

/// Enrols a VM, or brings it back. It answers once the first master accepts the key.
#[utoipa::path(post, path = "/v1/vms", request_body = EnrolRequest,
    security(("pass" = []), ("service_key" = []), ("login" = [])),
    responses((status = OK, body = Enrolment)))]
async fn enrol(
    State(registry): Shared,
    admission: Admission,
    Body(request): Body<EnrolRequest>,
) -> Result<Json<Enrolment>> {
    registry.enrol(&admission, request).await.map(Json)
}

/// The login's VMs that are not removed.
#[utoipa::path(get, path = "/v1/vms", security(("login" = [])),
    responses((status = OK, body = VmList)))]
async fn list(State(registry): Shared, owner: Owner) -> Result<Json<VmList>> {
    registry.vms_of(&owner).await.map(|vms| Json(VmList { vms }))
}

/// Removes one of the login's VMs.
#[utoipa::path(delete, path = "/v1/vms/{id}", params(("id" = VmId, Path)),
    security(("login" = [])), responses((status = OK, body = Removal)))]
async fn remove(
    State(registry): Shared,
    owner: Owner,
    Segment(id): Segment<VmId>,
) -> Result<Json<Removal>> {
    registry.remove_own(&owner, &id).await.map(Json)
}

/// How the calling VM stands.
#[utoipa::path(get, path = "/v1/vm", security(("vm_token" = [])),
    responses((status = OK, body = Enrolment)))]
async fn enrolment(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Enrolment>> {
    registry.enrolment(&guest).await.map(Json)
}

/// How one of the login's VMs stands.
#[utoipa::path(get, path = "/v1/vms/{id}", params(("id" = VmId, Path)), security(("login" = [])),
    responses((status = OK, body = Enrolment)))]
async fn show(
    State(registry): Shared,
    owner: Owner,
    Segment(id): Segment<VmId>,
) -> Result<Json<Enrolment>> {
    registry.own_enrolment(&owner, &id).await.map(Json)
}

/// What a minion needs to know of the masters.
#[utoipa::path(get, path = "/v1/master", security(("login" = [])),
    responses((status = OK, body = Master)))]
async fn master(State(registry): Shared, _: Owner) -> Result<Json<Master>> {
    registry.master().await.map(Json)
}

/// Renews the calling VM's lease.
#[utoipa::path(post, path = "/v1/vm/renew", security(("vm_token" = [])),
    responses((status = OK, body = Enrolment)))]
async fn renew(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Enrolment>> {
    registry.renew(&guest).await.map(Json)
}

/// Removes the calling VM.
#[utoipa::path(delete, path = "/v1/vm", security(("vm_token" = [])),
    responses((status = OK, body = Removal)))]
async fn leave(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Removal>> {
    registry.leave(&guest).await.map(Json)
}

/// A link that signs in to the fleet page, to see the login's VMs.
#[utoipa::path(post, path = "/v1/page-links", security(("login" = [])),
    responses((status = OK, body = PageLink)))]
async fn page_link(State(registry): Shared, owner: Owner) -> Result<Json<PageLink>> {
    registry.page_link(&Viewer::Developer(owner)).await.map(Json)
}

/// Trades a link's token for a session, in a cookie.
#[utoipa::path(post, path = "/v1/page-sessions", security(("page_link" = [])),
    responses((status = OK, body = Done)))]
async fn sign_in(State(registry): Shared, bearer: Bearer) -> Result<impl IntoResponse> {
    let session = registry.sign_in(&bearer.parse()?).await?;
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
    agent(&registry, &arch).await.map(|agent| Json(AgentInfo { sha256: agent.digest() }))
}

/// That agent.
#[utoipa::path(get, path = "/v1/agents/{arch}/binary", params(("arch" = Arch, Path)),
    security(("login" = [])), responses((status = OK, content_type = "application/octet-stream")))]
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
