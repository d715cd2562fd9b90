//! The form that chooses which VMs the table shows.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::layout::health_name;
use super::query_string::{list_link, word};
use crate::fleet::FleetCounts;
use crate::model::FleetCause;
use crate::store::{HEALTHS, HealthChoice, Search, Show};

const SHOWN: [(Show, &str); 5] = [
    (Show::Current, "active or lapsed"),
    (Show::Active, "active"),
    (Show::Lapsed, "lapsed"),
    (Show::Removed, "removed"),
    (Show::All, "any"),
];

pub fn render(search: &Search, counts: &FleetCounts) -> Markup {
    let mut groups: BTreeSet<_> = counts.groups().map(|name| name.as_str()).collect();
    groups.insert(&search.group);
    groups.remove("");
    let broad = [
        (HealthChoice::Any, "any".to_owned()),
        (HealthChoice::Unwell, "needs attention".to_owned()),
    ];
    let exact = HEALTHS.map(|health| (HealthChoice::Only(health), health_name(health)));
    html! {
        // Without `autocomplete` and the script, Back would fill in a later search above these rows.
        form role="search" action="/search" autocomplete="off" {
            label.wide { "Search" input type="search" name="q" value=(search.q) placeholder="id, owner, group, project or failed state"; }
            label { "Owner" input type="text" name="owner" value=(search.owner); }
            label { "Group"
                select name="group" {
                    option value="" { "any" }
                    @for name in groups { option value=(name) selected[name == search.group] { (name) } }
                }
            }
            label { "Health"
                select name="health" {
                    @for (choice, name) in broad.iter().chain(&exact) {
                        option value=(word(choice)) selected[*choice == search.health] { (name) }
                    }
                }
            }
            label { "State"
                select name="show" {
                    @for (show, name) in SHOWN {
                        option value=(word(show)) selected[show == search.show] { (name) }
                    }
                }
            }
            input type="hidden" name="cause" value=(search.cause);
            input type="hidden" name="agent" value=(search.agent);
            input type="hidden" name="salt" value=(search.salt);
            input type="hidden" name="sort" value=(word(search.sort));
            input type="hidden" name="reverse" value=(search.reverse);
            button { "Search" }
        }
        script src="/search.js" {}
        (chosen_by_links(search))
    }
}

/// The filters that only a link sets.
fn chosen_by_links(search: &Search) -> Markup {
    let all = Search {
        cause: String::new(),
        agent: String::new(),
        salt: String::new(),
        page: 0,
        ..search.clone()
    };
    let cause = (search.cause.parse().as_ref()).map_or(search.cause.clone(), FleetCause::in_words);
    html! {
        @for (what, value) in [("the cause:", &cause), ("Salt", &search.salt), ("agent", &search.agent)] {
            @if !value.is_empty() {
                p { "Only those with " (what) " " strong { bdi { (value) } } ". " a href=(list_link(&all)) { "Show the others too" } }
            }
        }
    }
}
