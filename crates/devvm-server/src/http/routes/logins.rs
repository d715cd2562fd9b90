//! Getting a login, using it to open the page, and ending it.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use devvm_protocol::GroupName;
use devvm_protocol::message::{
    AwsChallenge, AwsIdentity, AwsProof, Done, KeyLoginGrant, LoginGrant, LoginRequest, PageLink,
};
use devvm_protocol::people::{InheritRequest, MembershipDetails, TakeAlongRequest};
use serde::Deserialize;
use utoipa_axum::routes;

use crate::app::Registry;
use crate::http::authenticate::{Bearer, note_pins};
use crate::http::caller::Caller;
use crate::http::extract::{Body, QueryString, Routes, Shared};
use crate::http::page;
use crate::identity::{
    Authenticated, AwsCaller, Developer, IdentityServices, LoginToEnd, ValidKey, Visitor,
};
use crate::model::Result;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(membership))
        .routes(routes!(log_in))
        .routes(routes!(aws_challenge))
        .routes(routes!(aws_identity))
        .routes(routes!(aws_log_in))
        .routes(routes!(log_out))
        .routes(routes!(take_along))
        .routes(routes!(inherit))
        .routes(routes!(page_link))
        .routes(routes!(sign_in))
}

#[derive(Deserialize)]
struct WantedGroup {
    group: Option<GroupName>,
}

/// Checks a credential, and tells its group. For a login, it also tells whose it is. For a key with
/// several groups, `group` chooses one.
#[utoipa::path(get, path = "/v1/group", params(("group" = Option<GroupName>, Query)),
    security(("service_key" = []), ("login" = [])), responses((status = OK, body = MembershipDetails)))]
async fn membership(
    State(registry): Shared,
    caller: Caller,
    bearer: Bearer,
    headers: HeaderMap,
    QueryString(wanted): QueryString<WantedGroup>,
) -> Result<Json<MembershipDetails>> {
    let IdentityServices { keys, logins, .. } = &*registry.identity;
    let (membership, person) = match bearer.parse() {
        Ok(login) => {
            let developer = caller.proved(logins.authenticate(caller.actor(), &login).await?);
            let membership = logins.membership(&developer.login().group)?;
            note_pins(&registry, developer.login().id.as_str(), &headers).await;
            (membership, Some(developer.person()))
        }
        Err(_) => {
            let key = caller.proved(keys.authenticate(caller.actor(), &bearer.parse()?).await?);
            (
                logins.membership(keys.choose_group(&key, wanted.group.as_ref())?)?,
                None,
            )
        }
    };
    Ok(Json(MembershipDetails { membership, person }))
}

/// Trades a service key for a login. Each call is a use of the key.
#[utoipa::path(post, path = "/v1/logins", request_body = LoginRequest,
    security(("service_key" = [])), responses((status = OK, body = KeyLoginGrant)))]
async fn log_in(
    State(registry): Shared,
    key: ValidKey,
    Body(request): Body<LoginRequest>,
) -> Result<Json<KeyLoginGrant>> {
    registry
        .identity
        .key_logins
        .log_in(&key, request)
        .await
        .map(Json)
}

/// A challenge to sign with an AWS identity.
#[utoipa::path(post, path = "/v1/aws/challenges", responses((status = OK, body = AwsChallenge)))]
async fn aws_challenge(State(registry): Shared) -> Result<Json<AwsChallenge>> {
    registry.identity.aws_logins.challenge().map(Json)
}

/// Who the signer is taken for. It uses the challenge up.
#[utoipa::path(post, path = "/v1/aws/identity", request_body = AwsProof,
    responses((status = OK, body = AwsIdentity)))]
async fn aws_identity(
    State(registry): Shared,
    caller: Caller,
    Body(proof): Body<AwsProof>,
) -> Result<Json<AwsIdentity>> {
    let signer = signer_of(proof, &registry, &caller).await?;
    registry.identity.aws_logins.identity(&signer).map(Json)
}

/// Trades a proof of identity for a login. It uses the challenge up.
#[utoipa::path(post, path = "/v1/aws/logins", request_body = AwsProof,
    responses((status = OK, body = LoginGrant)))]
async fn aws_log_in(
    State(registry): Shared,
    caller: Caller,
    Body(proof): Body<AwsProof>,
) -> Result<Json<LoginGrant>> {
    let computer = proof.computer.clone();
    let signer = signer_of(proof, &registry, &caller).await?;
    registry
        .identity
        .aws_logins
        .log_in(&signer, computer.as_ref())
        .await
        .map(Json)
}

/// Asks STS who has signed the proof, and notes them as this request's caller.
async fn signer_of(proof: AwsProof, registry: &Registry, caller: &Caller) -> Result<AwsCaller> {
    let logins = &registry.identity.aws_logins;
    Ok(caller.proved(logins.authenticate(caller.actor(), proof).await?))
}

/// Ends the login. Its VMs stay.
#[utoipa::path(delete, path = "/v1/login", security(("login" = [])),
    responses((status = OK, body = Done)))]
async fn log_out(State(registry): Shared, login: LoginToEnd) -> Result<Json<Done>> {
    registry
        .identity
        .logins
        .log_out(&login)
        .await
        .map(|()| Json(Done {}))
}

/// If the login is a person's, it takes over the VMs of an earlier login of the same group.
#[utoipa::path(post, path = "/v1/login/take-along", request_body = TakeAlongRequest,
    security(("login" = [])), responses((status = OK, body = Done)))]
async fn take_along(
    State(registry): Shared,
    developer: Developer,
    Body(request): Body<TakeAlongRequest>,
) -> Result<Json<Done>> {
    let earlier = registry
        .identity
        .logins
        .authenticate(developer.actor(), &request.earlier_login)
        .await?;
    registry
        .vms
        .machines
        .take_along(&developer, &earlier)
        .await?;
    Ok(Json(Done {}))
}

/// Takes over the removed VMs, with their history, of a login of the same group that was logged out.
#[utoipa::path(post, path = "/v1/login/inherit", request_body = InheritRequest,
    security(("login" = [])), responses((status = OK, body = Done)))]
async fn inherit(
    State(registry): Shared,
    developer: Developer,
    Body(request): Body<InheritRequest>,
) -> Result<Json<Done>> {
    registry
        .vms
        .machines
        .inherit(&developer, request.ended_login)
        .await?;
    Ok(Json(Done {}))
}

/// A link that signs in to the fleet page, to see what the login may.
#[utoipa::path(post, path = "/v1/page-links", security(("login" = [])),
    responses((status = OK, body = PageLink)))]
async fn page_link(State(registry): Shared, developer: Developer) -> Result<Json<PageLink>> {
    registry
        .identity
        .page_sessions
        .link(&Visitor::Developer(developer.into()))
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
        .identity
        .page_sessions
        .sign_in(caller.actor(), &bearer.parse()?)
        .await?;
    Ok((page::session_cookie(Some(&session)), Json(Done {})))
}
