//! The first page: warnings, the chart, and the table to search, sort and page through.

use devvm_local::terminal::{or_dash, span};
use jiff::SignedDuration;
use maud::{Markup, html};

use super::chart;
use super::layout::{ago, number, owner, state, warning};
use crate::registry::reports::Fleet;
use crate::store::{PAGE_SIZE, Search, Show, Sort};

const COLUMNS: [(Sort, &str); 7] = [
    (Sort::Id, "Id"),
    (Sort::Owner, "Owner"),
    (Sort::Group, "Group"),
    (Sort::Project, "Project"),
    (Sort::State, "State"),
    (Sort::Seen, "Last seen"),
    (Sort::Lease, "Lease"),
];
const SHOWN: [(Show, &str); 5] = [
    (Show::Current, "Active and lapsed"),
    (Show::Active, "Active"),
    (Show::Lapsed, "Lapsed"),
    (Show::Removed, "Removed"),
    (Show::All, "All"),
];

pub fn render(fleet: &Fleet, search: &Search) -> Markup {
    html! {
        @for failure in &fleet.warnings { (warning(&failure.to_string(), failure.next_step())) }
        (chart::render(&fleet.days))
        section #vms {
            form role="search" action="/#vms" {
                label { "Search " input type="search" name="q" value=(search.q) placeholder="id, owner, group or project"; }
                label { "Show "
                    select name="show" {
                        @for (show, name) in SHOWN {
                            option value=(word(show)) selected[show == search.show] { (name) }
                        }
                    }
                }
                input type="hidden" name="sort" value=(word(search.sort));
                input type="hidden" name="reverse" value=(search.reverse);
                button { "Search" }
            }
            @if fleet.rows.is_empty() { p.quiet { "No VM matches." } } @else { (table(fleet, search)) }
            (pages(fleet.matches, search))
        }
    }
}

fn table(fleet: &Fleet, search: &Search) -> Markup {
    let direction = if search.reverse {
        "descending"
    } else {
        "ascending"
    };
    html! {
        div.scroll { table {
            thead { tr {
                @for (sort, name) in COLUMNS {
                    @let is_on = sort == search.sort;
                    @let next = Search { sort, reverse: is_on && !search.reverse, page: 0, ..search.clone() };
                    th scope="col" aria-sort=[is_on.then_some(direction)] { a href=(link(&next)) { (name) } }
                }
            } }
            tbody {
                @for (vm, lease) in &fleet.rows {
                    tr {
                        th scope="row" { a.id href={ "/vms/" (vm.id) } { (vm.id) } }
                        td.text { (owner(vm)) }
                        td { (vm.group) }
                        td.text { bdi { (or_dash(vm.project.as_ref())) } }
                        td { (state(vm)) }
                        td { (ago(vm.seen_at)) }
                        td { (or_dash(lease.map(remaining))) }
                    }
                }
            }
        } }
    }
}

fn pages(matches: u32, search: &Search) -> Markup {
    let last = matches.saturating_sub(1) / PAGE_SIZE;
    let to =
        |page: u32, name| html! { a href=(link(&Search { page, ..search.clone() })) { (name) } };
    html! {
        nav aria-label="Pages" {
            span.quiet {
                (number(matches)) @if matches == 1 { " VM" } @else { " VMs" }
                @if last > 0 { ", page " (number(search.page.saturating_add(1))) " of " (number(last + 1)) }
            }
            @if search.page > 0 { (to(0, "First")) (to((search.page - 1).min(last), "Previous")) }
            @if search.page < last { (to(search.page + 1, "Next")) (to(last, "Last")) }
        }
    }
}

/// Leases are set in days, so weeks would be too coarse.
fn remaining(left: SignedDuration) -> String {
    match left.as_hours() / 24 {
        days @ 2.. => format!("{days}d left"),
        _ => format!("{} left", span(left)),
    }
}

fn link(search: &Search) -> String {
    format!(
        "/?{}#vms",
        serde_urlencoded::to_string(search).unwrap_or_default()
    )
}

/// A choice as the query string spells it.
fn word(choice: impl serde::Serialize) -> String {
    serde_json::json!(choice)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}
