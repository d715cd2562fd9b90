//! `devvm-server audit`

use devvm_local::terminal::or_dash;
use devvm_local::{Listing, Result};
use devvm_protocol::{GroupName, Label, VmId};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::app::Registry;
use crate::model::Operator;
use crate::settings::Period;
use crate::store::{Event, EventFilter};

#[derive(clap::Args)]
pub struct Args {
    /// Only this VM's events
    #[arg(long, value_name = "ID", value_parser = VmId::from_pasted)]
    vm: Option<VmId>,
    /// Only this owner's; or give an id from `person list`
    #[arg(long, value_name = "NAME")]
    owner: Option<Label>,
    /// Only this group's
    #[arg(long)]
    group: Option<GroupName>,
    /// From this time on: an age such as 2h, or a date or time such as 2026-03-02T14:00 (UTC)
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Timestamp>,
    /// Only what was refused
    #[arg(long)]
    refused: bool,
    /// Only the latest N
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(registry: &Registry, operator: Operator, args: Args) -> Result<()> {
    let Args {
        vm,
        owner,
        group,
        since,
        until,
        refused,
        limit,
        json,
    } = args;
    let mut filter = EventFilter {
        vm,
        owner,
        group,
        since,
        until,
        only_refusals: refused,
        limit,
        ..EventFilter::default()
    };
    if let Some(given) = &filter.owner
        && let Some(owner) = registry
            .identity
            .people
            .find_by_id(&operator, given)
            .await?
    {
        filter.owner = Some(owner.name().clone());
        filter.owner_verified = Some(owner.is_verified());
    }
    let header = [
        "TIME", "ACTION", "VM", "OWNER", "GROUP", "BY", "FROM", "DETAIL",
    ];
    let mut listing = Listing::new(header, json);
    let mut left = registry.fleet.event_numbers(&operator, &filter).await?;
    while let Some(numbers) = left {
        let page = registry.fleet.events(&operator, &filter, &numbers).await?;
        listing.add(&page, cells)?;
        left = page.last().map(|last| last.number + 1..=*numbers.end());
    }
    listing.end()
}

fn cells(event: &Event) -> [String; 8] {
    let action = match event.refusal {
        Some(_) => format!("refused {}", event.action),
        None => event.action.clone(),
    };
    [
        format!("{:.0}", event.at),
        action,
        or_dash(event.vm.as_ref()),
        or_dash(event.shown_owner()),
        or_dash(event.group.as_ref()),
        event.by(),
        or_dash(event.address.as_ref()),
        or_dash(event.detail.as_ref()),
    ]
}

fn moment(text: &str) -> Result<Timestamp, String> {
    let text = text.trim();
    let in_utc = || {
        Offset::UTC
            .to_timestamp(text.parse::<DateTime>().ok()?)
            .ok()
    };
    let age = || text.parse::<Period>().map(|age| Timestamp::now() - age.0);
    let moment = text.parse().ok().or_else(in_utc).map_or_else(age, Ok);
    moment.map_err(|why| format!("{why}; or give a time such as 2026-03-02 or 2026-03-02T14:00"))
}
