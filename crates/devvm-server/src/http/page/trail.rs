//! The audit trail, a page at a time.

use maud::{Markup, html};

use crate::audit::in_words;
use crate::clock::minute;
use crate::fleet::TrailPage;

pub fn render(page: &TrailPage) -> Markup {
    html! {
        h1 { "Audit trail" }
        nav aria-label="Pages" {
            span.quiet { @if page.events.is_empty() { "No event is on record." } @else { "The latest comes first." } }
            a href="/audit" { "Latest" }
            @if let Some(number) = page.next_before { a href={ "/audit?before=" (number) } { "Older" } }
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
                        td { (entry.what) }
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
