//! One VM, and its history.

use devvm_local::terminal::or_dash;
use devvm_protocol::message::{KeyState, VmState};
use maud::{Markup, html};

use super::layout::{ago, owner, state};
use crate::clock::minute;
use crate::registry::reports::VmHistory;

pub fn render(
    VmHistory {
        vm,
        key,
        events,
        may_act,
    }: &VmHistory,
) -> Markup {
    let can_come_back = *key == Some(KeyState::Missing);
    let key = match key {
        Some(KeyState::Accepted) => "accepted",
        Some(KeyState::Missing) => "none",
        Some(KeyState::Rejected) => "rejected",
        Some(KeyState::Replaced) => "another key is accepted under this id",
        _ => "the master cannot be asked",
    };
    html! {
        p { a href="/" { "← All VMs" } }
        h1.id { (vm.id) }
        dl {
            dt { "State" } dd { (state(vm)) @if let Some(cause) = &vm.cause { ": " (cause) } }
            dt { "Key on the master" } dd { (key) }
            dt { "Owner" } dd { (owner(vm)) }
            dt { "Group" } dd { (vm.group) }
            dt { "Project" } dd { bdi { (or_dash(vm.project.as_ref())) } }
            dt { "Machine" } dd { bdi { (or_dash(vm.name.as_ref())) } }
            dt { "Enrolled" } dd { (minute(vm.created_at)) }
            dt { "Last seen" } dd { @if vm.has_agent { (ago(vm.seen_at)) } @else { "it has no agent, and so no lease" } }
        }
        @if *may_act && vm.state != VmState::Removed {
            p.actions {
                @if can_come_back { a href={ "/vms/" (vm.id) "/restore" } { "Restore…" } }
                a href={ "/vms/" (vm.id) "/remove" } { "Remove…" }
            }
        }
        h2 { "History" }
        div.scroll { table {
            thead { tr { th { "Time" } th { "What" } th { "By" } th { "From" } th { "Detail" } } }
            tbody {
                @for event in events {
                    tr {
                        td { (minute(event.at)) }
                        td { @if event.refusal.is_some() { "refused " } (event.action.replace('_', " ")) }
                        td.text { bdi { (event.by()) } }
                        td { (or_dash(event.address.as_ref())) }
                        td.text { bdi { (or_dash(event.detail.as_ref())) } }
                    }
                }
            }
        } }
    }
}
