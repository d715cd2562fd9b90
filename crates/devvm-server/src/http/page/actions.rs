//! Removing and restoring a VM in the page. A GET asks, and only the form's POST acts.

use axum::extract::State;
use axum::response::{Html, Redirect};
use devvm_protocol::VmId;
use devvm_protocol::message::Vm;
use maud::html;
use serde::Deserialize;

use super::layout::{self, last_seen, owner};
use super::query_string::{Query, list_link_after_change, vm_link};
use super::session::PageSession;
use crate::http::extract::{FormOrBody, Segment, Shared};
use crate::model::Result;
use crate::store::Search;

#[derive(Deserialize)]
pub struct Confirmation {
    #[serde(default)]
    form_token: String,
}

pub async fn ask_to_remove(
    State(registry): Shared,
    session: PageSession,
    Segment(id): Segment<VmId>,
    Query(search): Query<Search>,
) -> Result<Html<String>> {
    let vm = registry.fleet.vm_to_act_on(&session.visitor, &id).await?;
    let effect = "Its key leaves the master, and its id can never be used again. \
                  The machine itself is left alone, and its owner can enrol it under a new id.";
    Ok(question(&session, &vm, &search, "Remove", effect))
}

pub async fn ask_to_restore(
    State(registry): Shared,
    session: PageSession,
    Segment(id): Segment<VmId>,
    Query(search): Query<Search>,
) -> Result<Html<String>> {
    let vm = registry.fleet.vm_to_act_on(&session.visitor, &id).await?;
    (registry
        .vms
        .restores
        .check_may_restore(&session.visitor, &id))
    .await?;
    let effect = "The master accepts its key again, so whoever has that machine gets the group's \
                  states and pillar.";
    Ok(question(&session, &vm, &search, "Restore", effect))
}

pub async fn remove(
    State(registry): Shared,
    session: PageSession,
    Segment(id): Segment<VmId>,
    Query(search): Query<Search>,
    FormOrBody(form): FormOrBody<Confirmation>,
) -> Result<Redirect> {
    session.check_form_token(&form.form_token)?;
    registry
        .vms
        .removals
        .remove_in_page(&session.visitor, &id)
        .await?;
    Ok(Redirect::to(&list_link_after_change(&id, &search)))
}

pub async fn restore(
    State(registry): Shared,
    session: PageSession,
    Segment(id): Segment<VmId>,
    Query(search): Query<Search>,
    FormOrBody(form): FormOrBody<Confirmation>,
) -> Result<Redirect> {
    session.check_form_token(&form.form_token)?;
    registry
        .vms
        .restores
        .restore_in_page(&session.visitor, &id)
        .await?;
    Ok(Redirect::to(&list_link_after_change(&id, &search)))
}

/// The form goes to the address of this very page.
fn question(
    session: &PageSession,
    vm: &Vm,
    search: &Search,
    verb: &str,
    effect: &str,
) -> Html<String> {
    let content = html! {
        h1 { (verb) " " span.id { (vm.id) } "?" }
        p { "It belongs to " (owner(vm)) ". Last seen: " (last_seen(vm)) "." }
        p { (effect) }
        form method="post" {
            input type="hidden" name="form_token" value=(session.form_token());
            button { (verb) }
            a href=(vm_link(&vm.id, search)) { "Cancel" }
        }
    };
    let title = format!("{verb} {}?", vm.id);
    Html(layout::page(&title, Some(&session.visitor), content).into_string())
}
