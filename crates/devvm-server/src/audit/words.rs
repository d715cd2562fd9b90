//! An event in plain words.

use devvm_protocol::health::HistoryEntry;

use super::action::action_in_words;
use crate::store::Event;

pub fn in_words(event: &Event) -> HistoryEntry {
    HistoryEntry {
        at: event.at,
        action: event.action.clone(),
        what: what(event),
        by: by(event),
        address: event.address.clone(),
        detail: event.detail.clone(),
    }
}

/// A refusal's action is the route that was called.
fn what(event: &Event) -> String {
    match event.refusal {
        Some(_) => format!("was refused: {}", event.action),
        None => action_in_words(&event.action).to_owned(),
    }
}

/// A person's name where one is known, in place of a credential's id.
fn by(event: &Event) -> String {
    let kind = event.actor.split(' ').next().unwrap_or_default();
    match (kind, event.shown_actor_name()) {
        ("operator", Some(name)) => format!("the operator ({name})"),
        ("admin", Some(name)) => format!("an admin ({name})"),
        (_, Some(name)) => name,
        ("operator" | "server", None) => format!("the {kind}"),
        ("machine", None) => "its owner's host".to_owned(),
        ("key", None) => format!("service {}", event.actor),
        // An event that was stored without a name is from when only an owner could act.
        ("login", None) => event.shown_owner().unwrap_or_else(|| event.actor.clone()),
        ("unknown", None) => "a stranger".to_owned(),
        (_, None) => event.actor.clone(),
    }
}
