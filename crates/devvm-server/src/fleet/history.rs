//! The audit trail in plain words, for those who may see it.

use devvm_protocol::health::HistoryEntry;

use super::lists::Reports;
use crate::audit::action;
use crate::identity::Visitor;
use crate::model::Result;
use crate::store::{Event, EventFilter};

const EVENTS_PER_PAGE: usize = 100;

pub struct TrailPage {
    /// The latest first.
    pub events: Vec<Event>,
    /// What to ask with for the next page, if there is one.
    pub next_before: Option<i64>,
}

impl Reports {
    /// The operator sees all of the trail, and a lead or a viewer their group's part.
    pub async fn trail(&self, visitor: &Visitor, before: Option<i64>) -> Result<TrailPage> {
        let mut filter = visible_to(visitor);
        if let Visitor::Developer(owner) = visitor {
            owner.check_sees_whole_group()?;
            filter.group = Some(owner.login().group.clone());
        }
        filter.limit = Some(EVENTS_PER_PAGE as u32 + 1);
        let mut reader = self.store.read_for_report().await?;
        let mut events = reader
            .events_before(&filter, before.unwrap_or(i64::MAX))
            .await?;
        let has_more = events.len() > EVENTS_PER_PAGE;
        events.truncate(EVENTS_PER_PAGE);
        let next_before = events.last().filter(|_| has_more).map(|last| last.number);
        Ok(TrailPage {
            events,
            next_before,
        })
    }
}

/// A refusal names whoever was refused, who may be of another group.
pub(super) fn visible_to(visitor: &Visitor) -> EventFilter {
    EventFilter {
        without_refusals: matches!(visitor, Visitor::Developer(_)),
        ..EventFilter::default()
    }
}

pub fn in_words(event: &Event) -> HistoryEntry {
    HistoryEntry {
        at: event.at,
        action: event.action.clone(),
        what: what(event).to_owned(),
        by: by(event),
        address: event.address.clone(),
        detail: event.detail.clone(),
    }
}

fn what(event: &Event) -> &str {
    match event.refusal {
        Some(_) => "was refused",
        None => action::in_words(&event.action),
    }
}

/// A person's name where one is known, in place of a credential's id.
fn by(event: &Event) -> String {
    let kind = event.actor.split(' ').next().unwrap_or_default();
    match (kind, event.shown_actor_name()) {
        ("operator", Some(name)) => format!("the operator ({name})"),
        (_, Some(name)) => name,
        ("operator" | "server", None) => format!("the {kind}"),
        ("machine", None) => "its owner's host".to_owned(),
        ("key", None) => format!("service {}", event.actor),
        // devvm 0.1 stored no names, and let only an owner act.
        ("login", None) => event.shown_owner().unwrap_or_else(|| event.actor.clone()),
        ("unknown", None) => "a stranger".to_owned(),
        (_, None) => event.actor.clone(),
    }
}
