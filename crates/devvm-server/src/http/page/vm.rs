//! One VM: its health, its report and its history.

use devvm_local::terminal::{minute, or_dash};
use devvm_local::vm_details::{key_in_words, report_facts};
use devvm_protocol::health::{HistoryEntry, ListedVm};
use devvm_protocol::message::{KeyState, VmState};
use maud::{Markup, html};

use super::layout::{health, last_seen, owner, state, with_code};
use super::query_string::{list_link, text};
use crate::fleet::OneVm;
use crate::model::Result;
use crate::store::Search;

/// `search` is that of the list which led here.
pub fn render(
    OneVm { details, may_act }: &OneVm,
    may_restore: Result<()>,
    search: &Search,
) -> Markup {
    let listed = &details.listed;
    let vm = &listed.vm;
    let restore = (details.key == Some(KeyState::Missing)).then_some(may_restore);
    let action = |name| format!("/vms/{}/{name}{}", vm.id, text(search));
    html! {
        p { a href=(list_link(search)) { "← All VMs" } }
        h1.id { (vm.id) }
        (trouble(listed))
        div.columns {
            dl {
                dt { "Health" } dd { (health(listed.health)) @if let Some(since) = listed.health_since { " since " (minute(since)) } }
                dt { "State" } dd { (state(vm)) }
                dt { "Key on the master" } dd { (key_in_words(details.key)) }
                dt { "Owner" } dd { (owner(vm)) }
                dt { "Group" } dd { (vm.group) }
                dt { "Computer" } dd { bdi { (or_dash(vm.computer.as_ref())) } }
                dt { "Project" } dd { bdi { (or_dash(vm.project.as_ref())) } }
                dt { "Machine" } dd { bdi { (or_dash(vm.name.as_ref())) } }
                dt { "Enrolled" } dd { (minute(vm.created_at)) }
                dt { "Last seen" } dd { @if vm.has_agent { (last_seen(vm)) } @else { "it has no agent, and so no lease" } }
            }
            @if let Some(report) = &listed.report {
                dl #report {
                    @for (name, value) in report_facts(report) { dt { (name) } dd { bdi { (value) } } }
                }
            }
        }
        @if *may_act && vm.state != VmState::Removed {
            @if let Some(Err(refusal)) = &restore { p { "It cannot be restored: " (refusal.detail) "." } }
            p.actions {
                @if let Some(Ok(())) = restore { a href=(action("restore")) { "Restore…" } }
                a href=(action("remove")) { "Remove…" }
            }
        }
        h2 { "History" }
        (history(&details.history))
    }
}

fn trouble(listed: &ListedVm) -> Markup {
    html! {
        @if let Some(reason) = &listed.reason {
            div.trouble {
                p { "Why: " strong { bdi { (reason) } } }
                @if let Some(step) = &listed.next_step { p { "What to do: " (with_code(step)) } }
            }
        }
    }
}

fn history(entries: &[HistoryEntry]) -> Markup {
    html! {
        div.scroll { table.cards {
            thead { tr { th { "Time" } th { "What" } th { "By" } th { "From" } th { "Detail" } } }
            tbody {
                @for entry in entries {
                    tr {
                        td { (minute(entry.at)) }
                        td { (entry.what) }
                        td.text data-label="by" { bdi { (entry.by) } }
                        td data-label="from" { @if let Some(address) = &entry.address { (address) } }
                        td.text { @if let Some(detail) = &entry.detail { bdi { (detail) } } }
                    }
                }
            }
        } }
    }
}
