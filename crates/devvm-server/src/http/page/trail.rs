//! The audit trail, a page at a time.

use devvm_local::terminal::minute;
use maud::{Markup, html};

use super::query_string::text;
use crate::audit::in_words;
use crate::fleet::{TrailPage, TrailSearch};
use crate::identity::Visitor;

pub fn render(page: &TrailPage, search: &TrailSearch, visitor: &Visitor) -> Markup {
    let link = |before, after| {
        let search = TrailSearch {
            before,
            after,
            ..search.clone()
        };
        format!("/audit{}", text(&search))
    };
    let (latest, oldest) = (page.events.first(), page.events.last());
    html! {
        h1 { "Audit trail" }
        form role="search" action="/audit" autocomplete="off" {
            label.wide { "VM" input type="text" name="vm" value=(search.vm); }
            label { "Owner" input type="text" name="owner" value=(search.owner); }
            @if let Visitor::Operator(_) = visitor {
                label { "Group" input type="text" name="group" value=(search.group); }
                label.check { input type="checkbox" name="refused" value="true" checked[search.refused]; "Only refusals" }
            }
            button { "Search" }
        }
        script src="/search.js" {}
        nav aria-label="Pages" {
            span.quiet { @if page.events.is_empty() { "No such event is on record." } @else { "The latest comes first." } }
            a href=(link(None, None)) { "Latest" }
            @if page.has_newer { a href=(link(None, latest.map(|it| it.number))) { "Newer" } }
            @if page.has_older { a href=(link(oldest.map(|it| it.number), None)) { "Older" } }
        }
        div.scroll { table.cards {
            thead { tr {
                @for name in ["Time", "What", "VM or group", "Owner", "By", "From", "Detail"] { th { (name) } }
            } }
            tbody {
                @for event in &page.events {
                    @let entry = in_words(event);
                    tr {
                        td { (minute(entry.at)) }
                        td.text { (entry.what) }
                        td {
                            @if let Some(id) = &event.vm { a.id href={ "/vms/" (id) } { (id) } }
                            @else if let Some(group) = &event.group { (group) }
                        }
                        td.text data-label="of" { @if let Some(owner) = event.shown_owner() { bdi { (owner) } } }
                        td.text data-label="by" { bdi { (entry.by) } }
                        td data-label="from" { @if let Some(address) = entry.address { (address) } }
                        td.text { @if let Some(detail) = entry.detail { bdi { (detail) } } }
                    }
                }
            }
        } }
    }
}
