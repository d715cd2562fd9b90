//! The table of VMs, to sort and page through.

use devvm_local::terminal::{or_dash, span};
use jiff::SignedDuration;
use maud::{Markup, html};

use super::layout::{counted, health, last_seen, number, owner, state};
use super::query_string::{list_link, vm_link};
use crate::fleet::FleetPage;
use crate::store::{PAGE_SIZE, Search, Show, Sort};

const COLUMNS: [(Sort, &str); 8] = [
    (Sort::Id, "Id"),
    (Sort::Health, "Health"),
    (Sort::Owner, "Owner"),
    (Sort::Group, "Group"),
    (Sort::Project, "Project"),
    (Sort::State, "State"),
    (Sort::Seen, "Last seen"),
    (Sort::Lease, "Lease"),
];

pub fn render(fleet: &FleetPage, search: &Search) -> Markup {
    html! {
        @if fleet.rows.is_empty() {
            p #empty { (why_empty(fleet, search)) }
        } @else {
            // Above the rows, so that the keyboard does not have to pass them.
            (pages(fleet.matches, search))
            (table(fleet, search))
        }
    }
}

fn table(fleet: &FleetPage, search: &Search) -> Markup {
    let direction = if search.reverse {
        "descending"
    } else {
        "ascending"
    };
    html! {
        div.scroll { table.cards {
            thead { tr {
                @for (sort, name) in COLUMNS {
                    @let is_on = sort == search.sort;
                    @let next = Search { sort, reverse: is_on && !search.reverse, page: 0, ..search.clone() };
                    th scope="col" aria-sort=[is_on.then_some(direction)] { a href=(list_link(&next)) { (name) } }
                }
            } }
            tbody {
                @for (listed, lease) in &fleet.rows {
                    @let vm = &listed.vm;
                    tr {
                        th scope="row" { a.id href=(vm_link(&vm.id, search)) { (vm.id) } }
                        td.why {
                            (health(listed.health))
                            @if let Some(why) = listed.trouble() { " " bdi.quiet { (why) } }
                        }
                        td.text { (owner(vm)) }
                        td { (vm.group) }
                        td.text { bdi { (or_dash(vm.project.as_ref())) } }
                        td { (state(vm)) }
                        td data-label="seen" { (last_seen(vm)) }
                        td data-label="lease" { (or_dash(lease.map(remaining))) }
                    }
                }
            }
        } }
    }
}

fn pages(matches: u32, search: &Search) -> Markup {
    let last = last_page(matches);
    let to = |page, name| html! { a href=(page_link(search, page)) { (name) } };
    html! {
        nav #pages aria-label="Pages" {
            span.quiet {
                (counted(matches, "VM"))
                @if last > 0 { ", page " (number(search.page + 1)) " of " (number(last + 1)) }
            }
            @if search.page > 0 { (to(0, "First")) (to(search.page - 1, "Previous")) }
            @if search.page < last { (to(search.page + 1, "Next")) (to(last, "Last")) }
        }
    }
}

fn why_empty(fleet: &FleetPage, search: &Search) -> Markup {
    let any_state = Search {
        show: Show::All,
        page: 0,
        ..search.clone()
    };
    let last = last_page(fleet.matches);
    html! {
        @if fleet.matches > 0 {
            "This list has only " (counted(last + 1, "page")) ". "
            a href=(page_link(search, last)) { "Go to its end" }
        } @else if fleet.matches_in_any_state > 0 {
            @if search.show == Show::Current { "Only removed VMs match. " } @else { "Only VMs in another state match. " }
            a href=(list_link(&any_state)) { "Show " (counted(fleet.matches_in_any_state, "VM")) }
        } @else if fleet.counts.all() == 0 {
            "There is no VM yet. " code { "vagrant up" } " or " code { "devvm attach" } " enrols one."
        } @else {
            "No VM matches, not even a removed one. " a href="/#vms" { "Clear the search" }
        }
    }
}

fn last_page(matches: u32) -> u32 {
    matches.saturating_sub(1) / PAGE_SIZE
}

/// The link leads to the pager, from where the keyboard reaches "Next" again at once.
fn page_link(search: &Search, page: u32) -> String {
    list_link(&Search {
        page,
        ..search.clone()
    })
    .replace("#vms", "#pages")
}

/// Leases are set in days, so weeks would be too coarse.
fn remaining(left: SignedDuration) -> String {
    match left.as_hours() / 24 {
        days @ 2.. => format!("{days}d left"),
        _ => format!("{} left", span(left)),
    }
}
