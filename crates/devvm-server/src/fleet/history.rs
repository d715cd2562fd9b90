//! Pages of the audit trail, for those who may see it.

use devvm_protocol::{Code, VmId};
use serde::{Deserialize, Serialize};

use super::service::Fleet;
use crate::identity::Visitor;
use crate::model::{Refusal, Result};
use crate::store::{Event, EventFilter};

const EVENTS_PER_PAGE: u32 = 100;

/// The query string of the trail's page. An empty text lets every event through.
#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct TrailSearch {
    pub vm: String,
    pub owner: String,
    pub group: String,
    pub refused: bool,
    /// The number of the event that the page is next to. Without either, the page is the latest.
    pub before: Option<i64>,
    pub after: Option<i64>,
}

pub struct TrailPage {
    /// The latest first.
    pub events: Vec<Event>,
    pub has_older: bool,
    pub has_newer: bool,
}

impl Fleet {
    /// The operator sees all of the trail, and a lead or a viewer their group's part.
    pub async fn trail(&self, visitor: &Visitor, search: &TrailSearch) -> Result<TrailPage> {
        let mut filter = EventFilter {
            vm: given("VM", &search.vm, VmId::from_pasted)?,
            owner: given("owner", &search.owner, str::parse)?,
            group: given("group", &search.group, str::parse)?,
            only_refusals: search.refused,
            limit: Some(EVENTS_PER_PAGE),
            ..visible_to(visitor)
        };
        if let Visitor::Developer(developer) = visitor {
            developer.check_sees_whole_group()?;
            filter.group = Some(developer.login().group.clone());
        }
        let mut reader = self.store.read_for_report().await?;
        let mut events = match search.after {
            Some(number) => reader.events_after(&filter, number).await?,
            None => (reader.events_before(&filter, search.before.unwrap_or(i64::MAX))).await?,
        };
        events.sort_by_key(|event| -event.number);

        filter.limit = Some(1);
        let (mut has_older, mut has_newer) = (false, false);
        if let (Some(latest), Some(oldest)) = (events.first(), events.last()) {
            has_older = !(reader.events_before(&filter, oldest.number).await?).is_empty();
            has_newer = !(reader.events_after(&filter, latest.number).await?).is_empty();
        }
        Ok(TrailPage {
            events,
            has_older,
            has_newer,
        })
    }
}

fn given<T>(
    what: &str,
    text: &str,
    parse: impl Fn(&str) -> std::result::Result<T, devvm_protocol::Invalid>,
) -> Result<Option<T>> {
    let text = text.trim();
    let parsed = (!text.is_empty()).then(|| parse(text)).transpose();
    parsed.map_err(|why| {
        let detail = format_args!("cannot search for that {what}: {why}");
        Refusal::new(Code::InvalidRequest, detail, "go back, and give it whole")
    })
}

/// A refusal names whoever was refused, who may be of another group.
pub(super) fn visible_to(visitor: &Visitor) -> EventFilter {
    EventFilter {
        without_refusals: matches!(visitor, Visitor::Developer(_)),
        ..EventFilter::default()
    }
}
