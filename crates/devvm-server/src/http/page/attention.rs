//! The top of the first page: how the VMs are, what is wrong, and for one's own what to do.

use devvm_protocol::health::ListedVm;
use maud::{Markup, html};

use super::causes;
use super::layout::{health, number, owner, with_code};
use super::query_string::{list_link, vm_link};
use crate::fleet::FleetPage;
use crate::store::{HealthChoice, Search};

const MOST_CARDS: usize = 5;

pub fn render(fleet: &FleetPage, search: &Search) -> Markup {
    let in_need = (fleet.counts.unwell()).max(fleet.own_in_need.len() as u32);
    let link = |health| {
        list_link(&Search {
            health,
            ..Search::default()
        })
    };
    html! {
        section #health {
            h1 {
                @match in_need {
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
            (causes::render(&fleet.causes))
            @for listed in fleet.own_in_need.iter().take(MOST_CARDS) { (card(listed, search)) }
            @if let more @ 1.. = fleet.own_in_need.len().saturating_sub(MOST_CARDS) {
                p { a href=(list_link(&Search::default())) { (more) " more in the list" } }
            }
        }
    }
}

fn card(listed: &ListedVm, search: &Search) -> Markup {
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
