//! The first page: warnings, health and its causes, versions, the charts, and the table of VMs.

use devvm_protocol::message::Vm;
use maud::{Markup, html};

use super::layout::{state, warning};
use super::query_string::vm_link;
use super::{attention, chart, search_form, table, versions};
use crate::fleet::FleetPage;
use crate::store::Search;

pub fn render(fleet: &FleetPage, search: &Search, changed: Option<&Vm>) -> Markup {
    html! {
        @for failure in &fleet.warnings { (warning(&failure.to_string(), failure.next_step())) }
        (attention::render(fleet, search))
        (versions::render(&fleet.counts))
        (chart::render(&fleet.days))
        section #vms {
            @if let Some(vm) = changed {
                p.trouble role="status" { a.id href=(vm_link(&vm.id, search)) { (vm.id) } " is now " (state(vm)) "." }
            }
            (search_form::render(search, &fleet.counts))
            (table::render(fleet, search))
        }
    }
}
