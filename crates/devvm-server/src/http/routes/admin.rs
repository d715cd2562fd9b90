//! Managing keys, people and logins, for an admin.

use axum::Json;
use axum::extract::State;
use devvm_protocol::admin::{
    AddedKey, AllowedPerson, Ended, ListedKey, ListedLogin, ListedPerson, NewKey, Page, PersonName,
    PersonWithVms, Plan, RetiredKey, Target,
};
use devvm_protocol::{KeyId, Label};
use serde::Deserialize;
use utoipa_axum::routes;

use crate::http::extract::{Body, QueryString, Routes, Segment, Shared};
use crate::model::{Admin, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_keys, add_key))
        .routes(routes!(retire_key))
        .routes(routes!(list_people))
        .routes(routes!(show_person))
        .routes(routes!(allow_person))
        .routes(routes!(list_logins))
        .routes(routes!(plan))
        .routes(routes!(end))
}

#[derive(Deserialize)]
struct ListQuery {
    after: Option<String>,
    #[serde(default)]
    all: bool,
}

/// The personal keys.
#[utoipa::path(get, path = "/v1/admin/keys", params(("after" = Option<String>, Query)),
    security(("login" = [])), responses((status = OK, body = Page<ListedKey>)))]
async fn list_keys(
    State(registry): Shared,
    admin: Admin,
    QueryString(query): QueryString<ListQuery>,
) -> Result<Json<Page<ListedKey>>> {
    registry
        .admin
        .keys(&admin, query.after.as_deref())
        .await
        .map(Json)
}

/// Adds a personal key, for someone who has no role and does not sign in.
#[utoipa::path(post, path = "/v1/admin/keys", request_body = NewKey, security(("login" = [])),
    responses((status = OK, body = AddedKey)))]
async fn add_key(
    State(registry): Shared,
    admin: Admin,
    Body(terms): Body<NewKey>,
) -> Result<Json<AddedKey>> {
    let key = registry.identity.keys.draw();
    registry.admin.add_key(&admin, key, &terms).await.map(Json)
}

/// Stops such a key from admitting anyone new.
#[utoipa::path(post, path = "/v1/admin/keys/{key_id}/retire", params(("key_id" = KeyId, Path)),
    security(("login" = [])), responses((status = OK, body = RetiredKey)))]
async fn retire_key(
    State(registry): Shared,
    admin: Admin,
    Segment(id): Segment<KeyId>,
) -> Result<Json<RetiredKey>> {
    registry.admin.retire_key(&admin, &id).await.map(Json)
}

/// The persons, and then the logins that are each a person by themselves.
#[utoipa::path(get, path = "/v1/admin/people", params(("after" = Option<String>, Query)),
    security(("login" = [])), responses((status = OK, body = Page<ListedPerson>)))]
async fn list_people(
    State(registry): Shared,
    admin: Admin,
    QueryString(query): QueryString<ListQuery>,
) -> Result<Json<Page<ListedPerson>>> {
    registry
        .admin
        .people(&admin, query.after.as_deref())
        .await
        .map(Json)
}

/// One person's logins, keys and VMs, by name or id.
#[utoipa::path(get, path = "/v1/admin/person", params(("name" = Label, Query)),
    security(("login" = [])), responses((status = OK, body = PersonWithVms)))]
async fn show_person(
    State(registry): Shared,
    admin: Admin,
    QueryString(PersonName { name }): QueryString<PersonName>,
) -> Result<Json<PersonWithVms>> {
    registry.admin.person(&admin, &name).await.map(Json)
}

/// Lets someone who was removed have a key or sign in again.
#[utoipa::path(post, path = "/v1/admin/person/allow", request_body = PersonName,
    security(("login" = [])), responses((status = OK, body = AllowedPerson)))]
async fn allow_person(
    State(registry): Shared,
    admin: Admin,
    Body(PersonName { name }): Body<PersonName>,
) -> Result<Json<AllowedPerson>> {
    registry.admin.allow_person(&admin, &name).await.map(Json)
}

/// The logins that are in force or have VMs, or `all`.
#[utoipa::path(get, path = "/v1/admin/logins",
    params(("all" = Option<bool>, Query), ("after" = Option<String>, Query)),
    security(("login" = [])), responses((status = OK, body = Page<ListedLogin>)))]
async fn list_logins(
    State(registry): Shared,
    admin: Admin,
    QueryString(ListQuery { after, all }): QueryString<ListQuery>,
) -> Result<Json<Page<ListedLogin>>> {
    registry
        .admin
        .logins(&admin, all, after.as_deref())
        .await
        .map(Json)
}

/// What revoking a key or a login, or removing a person, would do. It changes nothing.
#[utoipa::path(post, path = "/v1/admin/plans", request_body = Target, security(("login" = [])),
    responses((status = OK, body = Plan)))]
async fn plan(
    State(registry): Shared,
    admin: Admin,
    Body(target): Body<Target>,
) -> Result<Json<Plan>> {
    registry.admin.plan(&admin, &target).await.map(Json)
}

/// Does that, and succeeds only once every master has dropped the VMs' keys.
#[utoipa::path(post, path = "/v1/admin/endings", request_body = Target, security(("login" = [])),
    responses((status = OK, body = Ended)))]
async fn end(
    State(registry): Shared,
    admin: Admin,
    Body(target): Body<Target>,
) -> Result<Json<Ended>> {
    registry.admin.end(&admin, &target).await.map(Json)
}
