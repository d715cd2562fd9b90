//! Which versions of the agent and of Salt the active VMs run.

use maud::{Markup, html};

use super::layout::number;
use super::query_string::list_link;
use crate::fleet::FleetCounts;
use crate::store::{Search, Show};

/// A guest can claim any version, so the list needs an end.
const MOST: usize = 8;

pub fn render(counts: &FleetCounts) -> Markup {
    let active = || Search {
        show: Show::Active,
        ..Search::default()
    };
    html! {
        @if counts.active() > 0 {
            dl #versions {
                dt { "Salt" }
                dd { (list(&counts.salt_versions(), |salt| Search { salt, ..active() })) }
                dt { "Agent" }
                dd { (list(&counts.agent_versions(), |agent| Search { agent, ..active() })) }
            }
        }
    }
}

fn list(versions: &[(Option<&str>, u32)], search_for: impl Fn(String) -> Search) -> Markup {
    let others: u32 = versions.iter().skip(MOST).map(|(_, count)| count).sum();
    html! {
        ul.inline {
            @for (version, count) in versions.iter().take(MOST) {
                li {
                    @match version {
                        Some(name) => a href=(list_link(&search_for(name.to_string()))) { bdi { (name) } },
                        None => "not reported",
                    }
                    span.quiet { " on " (number(*count)) }
                }
            }
            @if others > 0 { li { "others" span.quiet { " on " (number(others)) } } }
        }
    }
}
