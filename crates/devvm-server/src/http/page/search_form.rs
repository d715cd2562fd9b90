//! The form that chooses which VMs the table shows.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::layout::health_name;
use super::query_string::{list_link, word};
use crate::fleet::FleetCounts;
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
        form role="search" action="/#vms" autocomplete="off" {
            label.wide { "Search" input type="search" name="q" value=(search.q) placeholder="id, owner, group or project"; }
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
            input type="hidden" name="agent" value=(search.agent);
            input type="hidden" name="salt" value=(search.salt);
            input type="hidden" name="sort" value=(word(search.sort));
            input type="hidden" name="reverse" value=(search.reverse);
            button { "Search" }
        }
        script src="/search.js" {}
        (chosen_versions(search))
    }
}

fn chosen_versions(search: &Search) -> Markup {
    let any_version = Search {
        agent: String::new(),
        salt: String::new(),
        page: 0,
        ..search.clone()
    };
    html! {
        @for (program, version) in [("Salt", &search.salt), ("agent", &search.agent)] {
            @if !version.is_empty() {
                p { "Only those with " (program) " " bdi { (version) } ". " a href=(list_link(&any_version)) { "Any version" } }
            }
        }
    }
}
