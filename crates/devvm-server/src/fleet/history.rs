//! Pages of the audit trail, for those who may see it.

use super::service::Fleet;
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

impl Fleet {
    /// The operator sees all of the trail, and a lead or a viewer their group's part.
    pub async fn trail(&self, visitor: &Visitor, before: Option<i64>) -> Result<TrailPage> {
        let mut filter = visible_to(visitor);
        if let Visitor::Developer(developer) = visitor {
            developer.check_sees_whole_group()?;
            filter.group = Some(developer.login().group.clone());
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
