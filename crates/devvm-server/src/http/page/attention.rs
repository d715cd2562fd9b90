//! The top of the first page: how the VMs are, which need attention, why, and what to do.

use devvm_protocol::health::ListedVm;
use maud::{Markup, html};

use super::layout::{health, number, owner, with_code};
use super::query_string::{list_link, vm_link};
use crate::fleet::FleetPage;
use crate::store::{HealthChoice, Search};

pub fn render(fleet: &FleetPage, search: &Search) -> Markup {
    let shown = fleet.in_need.len() as u32;
    let unwell = fleet.counts.unwell();
    let link = |health| {
        list_link(&Search {
            health,
            ..Search::default()
        })
    };
    html! {
        section #health {
            h1 {
                @match unwell.max(shown) {
                    0 if fleet.counts.all() == 0 => "No VMs",
                    0 => "No VM needs attention",
                    1 => "1 VM needs attention",
                    count => { (number(count)) " VMs need attention" }
                }
            }
            ul.counts {
                @for (kind, count) in fleet.counts.by_health(None) {
                    @if count > 0 {
                        li { a href=(link(HealthChoice::Only(kind))) { strong { (number(count)) } " " (health(kind)) } }
                    }
                }
            }
            @for listed in &fleet.in_need { (in_need(listed, search)) }
            @if unwell > shown {
                p { a href=(link(HealthChoice::Unwell)) { "Show all " (number(unwell)) } }
            }
        }
    }
}

fn in_need(listed: &ListedVm, search: &Search) -> Markup {
    let vm = &listed.vm;
    html! {
        div.trouble {
            p {
                a.id href=(vm_link(&vm.id, search)) { (vm.id) } " of " (owner(vm)) ": "
                strong { bdi { (listed.reason.as_deref().unwrap_or_default()) } }
            }
            @if let Some(step) = &listed.next_step { p { "What to do: " (with_code(step)) } }
        }
    }
}
