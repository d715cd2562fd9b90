//! The table of causes. Each row leads to its VMs.

use devvm_protocol::causes::{CauseList, ListedCause};
use maud::{Markup, html};

use super::layout::{ago, counted, number};
use super::query_string::list_link;
use crate::store::Search;

/// The others are folded away, so that the list of VMs stays near.
const UNFOLDED: usize = 6;

pub fn render(list: &CauseList) -> Markup {
    let (first, others) = list.causes.split_at(UNFOLDED.min(list.causes.len()));
    html! {
        @if !first.is_empty() {
            div #causes {
                (table(first))
                @if !others.is_empty() {
                    details {
                        summary { (counted(others.len() as u32 + list.more, "rarer cause")) }
                        (table(others))
                        @if list.more > 0 { p.quiet { "The rarest " (number(list.more)) " are left out." } }
                    }
                }
            }
        }
    }
}

fn table(causes: &[ListedCause]) -> Markup {
    html! {
        div.scroll { table.cards {
            thead { tr { th { "Cause" } th { "VMs" } th { "Since" } th { "Owners" } } }
            tbody {
                @for it in causes {
                    @let search = Search { cause: format!("{}:{}", it.kind, it.name), ..Search::default() };
                    tr {
                        th.text scope="row" { a href=(list_link(&search)) { bdi { (it.cause) } } }
                        td data-label="VMs" { (number(it.vms)) }
                        td data-label="since" { (ago(it.since)) }
                        td.text data-label="owners" { bdi { (it.whose()) } }
                    }
                }
            }
        } }
    }
}
