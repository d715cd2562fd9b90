//! Getting a login through an identity provider.

use axum::Json;
use axum::extract::State;
use devvm_protocol::message::LoginGrant;
use devvm_protocol::sso::{
    BrowserFlow, DeviceFlow, FlowRequest, IdTokenLogin, SsoLoginRequest, SsoLoginResponse,
};
use utoipa_axum::routes;

use crate::http::caller::Caller;
use crate::http::extract::{Body, Routes, Shared};
use crate::identity::FlowStep;
use crate::model::Result;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(start_browser_flow))
        .routes(routes!(start_device_flow))
        .routes(routes!(end_flow))
        .routes(routes!(log_in_job))
}

/// Starts a sign-in whose browser comes back to a loopback port of the client.
#[utoipa::path(post, path = "/v1/sso/browser-flows", request_body = FlowRequest,
    responses((status = OK, body = BrowserFlow)))]
async fn start_browser_flow(
    State(registry): Shared,
    Body(request): Body<FlowRequest>,
) -> Result<Json<BrowserFlow>> {
    registry
        .identity
        .sso_flows
        .start_browser_flow(request)
        .await
        .map(Json)
}

/// Starts a sign-in by a code that the user types on any device.
#[utoipa::path(post, path = "/v1/sso/device-flows", request_body = FlowRequest,
    responses((status = OK, body = DeviceFlow)))]
async fn start_device_flow(
    State(registry): Shared,
    Body(request): Body<FlowRequest>,
) -> Result<Json<DeviceFlow>> {
    registry
        .identity
        .sso_flows
        .start_device_flow(request)
        .await
        .map(Json)
}

/// Trades a flow for a login. For a device flow, ask again until the answer has one.
#[utoipa::path(post, path = "/v1/sso/logins", request_body = SsoLoginRequest,
    responses((status = OK, body = SsoLoginResponse)))]
async fn end_flow(
    State(registry): Shared,
    caller: Caller,
    Body(end): Body<SsoLoginRequest>,
) -> Result<Json<SsoLoginResponse>> {
    let mut outcome = SsoLoginResponse::default();
    match registry
        .identity
        .sso_flows
        .end_flow(caller.actor(), &end)
        .await?
    {
        FlowStep::Waiting { slow_down } => outcome.slow_down = slow_down,
        FlowStep::Done(signed_in) => {
            let signed_in = caller.proved(*signed_in);
            outcome.login = Some(registry.vms.suspensions.log_in_person(&signed_in).await?);
        }
    }
    Ok(Json(outcome))
}

/// Trades a CI job's ID token for a login.
#[utoipa::path(post, path = "/v1/id-tokens/logins", request_body = IdTokenLogin,
    responses((status = OK, body = LoginGrant)))]
async fn log_in_job(
    State(registry): Shared,
    caller: Caller,
    Body(request): Body<IdTokenLogin>,
) -> Result<Json<LoginGrant>> {
    let identity = &registry.identity;
    let job = caller.proved(
        identity
            .id_token_logins
            .authenticate(caller.actor(), &request.id_token)
            .await?,
    );
    identity
        .id_token_logins
        .log_in(&job, &request)
        .await
        .map(Json)
}
