//! What a guest asks about itself, by its agent or by the webhook recipe.

use axum::Json;
use axum::extract::State;
use devvm_protocol::message::{
    Done, EnrolRequest, Enrolment, HookAction, HookRequest, HookResponse, Removal, SaltInstaller,
};
use devvm_protocol::report::Report;
use utoipa_axum::routes;

use crate::http::caller::Caller;
use crate::http::extract::{Body, FormOrBody, Routes, Shared};
use crate::identity::{Admission, EnrolledVm};
use crate::model::Result;
use crate::store::Scope;
use crate::vms::Registered;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(enrol))
        .routes(routes!(renew))
        .routes(routes!(report))
        .routes(routes!(enrolment, leave))
        .routes(routes!(salt_installer))
        .routes(routes!(hook))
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
    registry
        .vms
        .enrolments
        .enrol(&admission, &request)
        .await
        .map(Json)
}

/// Renews the calling VM's lease.
#[utoipa::path(post, path = "/v1/vm/renew", security(("vm_token" = [])),
    responses((status = OK, body = Enrolment)))]
async fn renew(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Enrolment>> {
    registry.vms.leases.renew(&guest).await.map(Json)
}

/// Replaces the calling VM's report.
#[utoipa::path(post, path = "/v1/vm/report", request_body = Report, security(("vm_token" = [])),
    responses((status = OK, body = Done)))]
async fn report(
    State(registry): Shared,
    guest: EnrolledVm,
    Body(report): Body<Report>,
) -> Result<Json<Done>> {
    if registry.vms.reports.take(&guest, report).await? {
        let id = guest.record().vm.id.clone();
        registry.fleet.note_due(&Scope::These(vec![id])).await?;
    }
    Ok(Json(Done {}))
}

/// How the calling VM stands.
#[utoipa::path(get, path = "/v1/vm", security(("vm_token" = [])),
    responses((status = OK, body = Enrolment)))]
async fn enrolment(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Enrolment>> {
    registry.fleet.enrolment(&guest).await.map(Json)
}

/// What installs the master's version of Salt in the calling VM.
#[utoipa::path(get, path = "/v1/vm/salt-installer", security(("vm_token" = [])),
    responses((status = OK, body = SaltInstaller)))]
async fn salt_installer(State(registry): Shared, _: EnrolledVm) -> Result<Json<SaltInstaller>> {
    registry.reconciler.salt_installer().await.map(Json)
}

/// Removes the calling VM.
#[utoipa::path(delete, path = "/v1/vm", security(("vm_token" = [])),
    responses((status = OK, body = Removal)))]
async fn leave(State(registry): Shared, guest: EnrolledVm) -> Result<Json<Removal>> {
    registry.vms.removals.leave(&guest).await.map(Json)
}

/// The webhook recipe's call, for a group with `hook = true`.
#[utoipa::path(post, path = "/hook/dev/service",
    request_body(content((HookRequest = "application/json"),
        (HookRequest = "application/x-www-form-urlencoded"))),
    responses((status = OK, body = HookResponse)))]
async fn hook(
    State(registry): Shared,
    caller: Caller,
    FormOrBody(HookRequest { id, key, action }): FormOrBody<HookRequest>,
) -> Result<Json<HookResponse>> {
    let held = match action {
        HookAction::Register => {
            let key = caller.proved(
                registry
                    .identity
                    .keys
                    .authenticate(caller.actor(), &key)
                    .await?,
            );
            registry.vms.webhook.register(key, &id).await? == Registered::Held
        }
        HookAction::Unregister => {
            let key = caller.proved(
                registry
                    .identity
                    .keys
                    .authenticate_unrevoked(caller.actor(), &key)
                    .await?,
            );
            registry.vms.webhook.unregister(&key, &id).await?;
            false
        }
    };
    Ok(Json(HookResponse {
        success: true,
        held,
    }))
}
