//! The first page: warnings, health, versions, the charts, and the table of VMs.

use maud::{Markup, html};

use super::layout::warning;
use super::{attention, chart, search_form, table, versions};
use crate::fleet::FleetPage;
use crate::store::Search;

pub fn render(fleet: &FleetPage, search: &Search) -> Markup {
    html! {
        @for failure in &fleet.warnings { (warning(&failure.to_string(), failure.next_step())) }
        (attention::render(fleet, search))
        (versions::render(&fleet.counts))
        (chart::render(&fleet.days))
        section #vms {
            (search_form::render(search, &fleet.counts))
            (table::render(fleet, search))
        }
    }
}
